//! Timetable questions as people ask them.
