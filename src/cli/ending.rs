//! How a command ends.

/// How a command ended, short of an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done = 0,
    Refused = 3,
}

/// Ctrl-C removes any unfinished file on its way out.
pub fn clean_up_on_interrupt() {
    let _ = ctrlc::set_handler(|| crate::store::staging::abandon_all(130));
}
