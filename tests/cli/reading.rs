//! Faults that real exports and the specifications have shown.
