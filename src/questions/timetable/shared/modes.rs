//! The `mode` argument.

use crate::answer::argument::{Argument, unreadable};
use crate::error::Result;
use crate::model::mode::Modes;

pub const MODE: Argument = Argument::text("Only this kind of vehicle: bus, tram, train, S-Bahn, U-Bahn, metro, ferry and so on, or several with commas between.").named("mode");

pub fn optional(text: Option<&str>) -> Result<Option<Modes>> {
    let parse = |text| Modes::parse(text).ok_or_else(|| unreadable(MODE.name, text, Modes::FORMS));
    text.map(parse).transpose()
}

/// ` by bus`, or nothing.
pub fn by(modes: Option<&Modes>) -> String {
    modes
        .map(|modes| format!(" by {}", modes.spoken()))
        .unwrap_or_default()
}
