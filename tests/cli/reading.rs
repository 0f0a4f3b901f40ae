//! Exports that were once misread or refused. The small files are in `tests/cases/reading/`.

mod earlier_rules;
