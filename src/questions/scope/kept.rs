//! Finds a kept column by what a person calls it.

use crate::answer::argument::unreadable;
use crate::answer::context::Context;
use crate::answer::refusal::{Halt, Refusal};
use crate::model::id::squash;
use crate::model::kept::{MAX_COLUMNS, standard_name};
use crate::model::words::{clip, list, quoted, shell_word};
use crate::store::kept::KeptColumn;

/// By its name; else `driver` finds `driver_id`, and `owner` finds `operator`.
pub fn column<'a>(cx: &Context<'a>, name: &str) -> Option<&'a KeptColumn> {
    let wanted = squash(name);
    let ways: [&dyn Fn(&str) -> bool; 4] = [
        &|own| own == name,
        &|own| squash(own) == wanted,
        &|own| {
            ["_id", "_name"].iter().any(|ending| {
                own.strip_suffix(ending)
                    .is_some_and(|stem| squash(stem) == wanted)
            })
        },
        &|own| standard_name(own).is_some() && standard_name(own) == standard_name(name),
    ];
    let matching = |fits: &&dyn Fn(&str) -> bool| {
        cx.data
            .kept
            .iter()
            .filter(|column| fits(&column.name))
            .collect::<Vec<_>>()
    };
    let found = ways
        .iter()
        .map(matching)
        .find(|columns| !columns.is_empty())?;
    (found.len() == 1).then(|| found[0])
}

/// For a `name` that `argument` does not know. It takes the `built_in` ones and the kept columns.
pub fn unknown(cx: &Context<'_>, argument: &str, built_in: &[&str], name: &str) -> Halt {
    let kept = || cx.data.kept.iter().map(|column| column.name.as_str());
    let unread = cx
        .data
        .sources
        .iter()
        .flat_map(|source| source.keepable_columns())
        .find(|heading| [squash(name), squash(name) + "id"].contains(&squash(heading)));
    let (reason, remedy) = match (unread, standard_name(name)) {
        (Some(heading), _) => (
            format!(
                "The export has a column {}, but it was not kept in the sealed file.",
                quoted(&heading)
            ),
            format!(
                "Ingest the export again with --keep {}.",
                shell_word(&clip(&heading))
            ),
        ),
        (None, Some(standard)) => (
            format!("The file keeps no {standard}."),
            format!(
                "Ingest with --keep COLUMN={standard} if the export has it under another heading, or with a --lookup that gives it."
            ),
        ),
        (None, None) => {
            let names: Vec<&str> = built_in.iter().copied().chain(kept()).collect();
            let accepts = format!("one of {}", names.join(", "));
            return unreadable(argument, name, &accepts).into();
        }
    };
    let others = if cx.data.kept.is_empty() {
        String::new()
    } else {
        format!(" The file keeps {}.", list(kept(), MAX_COLUMNS))
    };
    Refusal::new(reason, remedy + &others)
        .with_candidates(kept().map(|name| (name, "")))
        .into()
}
