//! What answers say of the folder.

use super::history::{History, Listed, Sealing};
use super::settings::Flags;
use crate::answer::context::DatedNote;
use crate::ingest::folder::files::{APPROVED, SETTINGS_FILE};
use crate::ingest::folder::kind::Rule;
use crate::model::words::{list, quoted};

const NAMES_SHOWN: usize = 5;

pub fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    list(names.into_iter().map(quoted), NAMES_SHOWN)
}

/// What became of its sources, with a space before each sentence.
pub fn files_changed(sealing: &Sealing) -> String {
    let has = |all: &[Listed], name: &str| all.iter().any(|source| source.name == name);
    let [added, removed] =
        [&sealing.added, &sealing.removed].map(|all| all.iter().map(|source| source.name.as_str()));
    let (changed, added): (Vec<_>, Vec<_>) = added.partition(|name| has(&sealing.removed, name));
    let removed = Vec::from_iter(removed.filter(|name| !has(&sealing.added, name)));
    let lists = [("Added", added), ("Changed", changed), ("Removed", removed)].into_iter();
    let sentence = |(what, all): (&str, Vec<&str>)| {
        (!all.is_empty()).then(|| format!(" {what}: {}.", names(all)))
    };
    lists.filter_map(sentence).collect()
}

/// Each change to earlier trips up to sealing `number`, the latest first.
pub fn revisions(history: &History, number: u32) -> impl Iterator<Item = DatedNote> {
    let sealings = history
        .sealings
        .iter()
        .rev()
        .filter(move |sealing| sealing.number <= number);
    sealings.filter_map(|sealing| {
        let revision = sealing
            .revision
            .as_ref()
            .filter(|revision| revision.trip_count() > 0)?;
        Some(DatedNote {
            dates: match &revision.dates[..] {
                [] => Vec::from_iter(sealing.dates),
                dates => dates.into(),
            },
            text: format!(
                "Sealing {} changed earlier trips.{} {} Ask with as_of {} for the figure before.",
                sealing.number,
                files_changed(sealing),
                revision.in_words(),
                sealing.number.saturating_sub(1)
            ),
        })
    })
}

/// How to do in a folder what a message says to do with a flag. Only the flag's name is taken from the message, which
/// may quote a file.
pub fn instead_of_flag(flags: &Flags, may_propose: bool, message: &str) -> Option<String> {
    // One that opens a bracket only says what was done.
    let words = message.split(|c: char| !c.is_ascii_alphanumeric() && !"-(".contains(c));
    let flag = words
        .filter_map(|word| word.strip_prefix("--"))
        .find_map(|name| flags.named(name))?;
    let name = flag.name.as_str();
    let kind = match name {
        "map" => Some(Rule::Profile),
        _ => Rule::from_name(name).or(Rule::from_name(name.trim_end_matches('s'))),
    };
    let remedy = match kind {
        Some(kind) if may_propose => format!(
            "call propose_change with kind {kind}; with no text, it gives one to start from"
        ),
        Some(kind) => format!("put a file of the kind {kind} in the folder's {APPROVED}/"),
        None if ["gtfs", "realtime"].contains(&name) => "put the file in the folder".into(),
        None if may_propose && !flag.is_path => format!(
            "call propose_change with kind settings and the text {}",
            flag.as_setting()
        ),
        None => format!(
            "add a line to the folder's {SETTINGS_FILE}: {}",
            flag.as_setting()
        ),
    };
    Some(format!("In place of --{name}, {remedy}."))
}
