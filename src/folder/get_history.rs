//! Each sealing of the folder: what was added, and what changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::history::{Listed, Sealing, Store};
use super::notices::files_changed;
use super::revision::Revision;
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::answer::tool::Tool;
use crate::model::day::{DateRange, Day};
use crate::model::words::{count, list, number};
use crate::questions::scope::dates::Dates;

const NAMES_LISTED: usize = 20;

pub static TOOL: Tool = Tool::of::<GetHistory>();

arguments! {
    #[derive(Serialize, Deserialize)]
    pub struct GetHistory {
        date_range: Option<String> = Argument::text("Only the sealings that added or changed trips of these dates."),
        ..[LIMIT, CURSOR],
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Sealings {
    sealing_count: usize,
    /// The latest first.
    sealings: Vec<Entry>,
}

#[derive(Serialize, JsonSchema)]
struct Entry {
    /// For as_of.
    number: u32,
    sealed_on: Option<Day>,
    file: String,
    /// If not, as_of seals it again.
    is_kept: bool,
    seal: String,
    /// Of all its trips.
    dates: Option<DateRange>,
    explanation: String,
    /// The first few sources' names. One that was changed is in both lists.
    added: Vec<String>,
    removed: Vec<String>,
    /// Null where it only added to the sealing before. Each list holds its first few.
    changes: Option<Revision>,
}

impl Question for GetHistory {
    const TOOL: Declaration = Declaration {
        name: "get_history",
        command: "history",
        title: "Each sealing of the folder, and what it changed",
        description: "Lists each sealing of the served folder, the latest first: the files that were added or removed, \
                      the earlier trips that changed, and what that did to verdicts and amounts. Pass a sealing's number \
                      as as_of to any other tool for the figure as it was then.",
        example: "exports/",
        arguments: GetHistory::arguments,
        needs: &[],
        shows: &[Show::List {
            title: "Sealings",
            path: "sealings",
            columns: &[
                ("No.", "number"),
                ("Sealed on", "sealed_on"),
                ("Trips to", "dates/to"),
                ("Kept", "is_kept"),
                ("What changed", "explanation"),
            ],
        }],
    };
    type Body = Sealings;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Sealings>> {
        let store = Store::around(&cx.data.sealed.path);
        let history = store.history();
        if history
            .sealings
            .iter()
            .all(|own| own.seal != cx.data.sealed.seal)
        {
            let reason = "This file is not one of a served folder's, so it has no history.";
            return Err(
                Refusal::new(reason, "`tripseal diff` compares any two sealed files.").into(),
            );
        }
        let asked = self
            .date_range
            .as_ref()
            .map(|text| Dates::parse(cx.meta, "date_range", text));
        let asked = asked.transpose()?.map(|dates| dates.range);
        let touches = |own: &&Sealing| {
            let changed = own.revision.iter().flat_map(|revision| &revision.dates);
            asked.is_none_or(|asked| {
                own.added_dates
                    .iter()
                    .chain(changed)
                    .any(|&dates| asked.overlap(dates).is_some())
            })
        };
        let all = Vec::from_iter(history.sealings.iter().rev().filter(touches));
        let revised = all.iter().filter(|own| {
            own.revision
                .as_ref()
                .is_some_and(|revision| revision.trip_count() > 0)
        });
        let mut summary = format!(
            "The folder has {}{}, of which {} changed earlier trips.",
            count(all.len() as u64, "sealing"),
            asked
                .map(|dates| format!(" with trips of {dates}"))
                .unwrap_or_default(),
            number(revised.count() as u64)
        );
        if let Some(latest) = all.first() {
            summary += &format!(
                " The latest is number {}. {}",
                latest.number,
                explanation(latest)
            );
        }
        let files = store.files();
        let names = |all: &[Listed]| {
            all.iter()
                .take(NAMES_LISTED)
                .map(|source| source.name.clone())
                .collect()
        };
        let entry = |own: &Sealing| Entry {
            number: own.number,
            sealed_on: own.sealed_on,
            file: own.file_name(),
            is_kept: files.contains_key(&own.number),
            seal: own.seal.clone(),
            dates: own.dates,
            explanation: explanation(own),
            added: names(&own.added),
            removed: names(&own.removed),
            changes: own.revision.clone().map(|mut revision| {
                revision.shorten(NAMES_LISTED);
                revision
            }),
        };
        let mut remarks = Remarks::default();
        let body = Sealings {
            sealing_count: all.len(),
            sealings: remarks
                .page_of(cx.page, "sealings", all)
                .into_iter()
                .map(entry)
                .collect(),
        };
        Ok(remarks.reply(summary, body))
    }
}

fn explanation(sealing: &Sealing) -> String {
    if sealing.release.is_none() {
        return "What it changed was not recorded.".into();
    }
    let mut text = files_changed(sealing);
    if !sealing.added_dates.is_empty() {
        text += &format!(
            " The exports that came cover {}.",
            list(&sealing.added_dates, 3)
        );
    }
    if !sealing.set_aside.is_empty() {
        text += &format!(
            " Set aside: {}.",
            super::notices::names(sealing.set_aside.iter().map(|file| file.name.as_str()))
        );
    }
    text.extend(
        sealing
            .revision
            .iter()
            .map(|revision| format!(" {}", revision.in_words())),
    );
    text.trim_start().into()
}
