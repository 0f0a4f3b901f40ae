//! Finds the earlier sealing that a call asks for, and makes its file again if that was not kept.

use std::path::Path;

use super::history::{History, Sealing, Store, without};
use super::listing::{Hashes, Listing};
use super::sealing::listed;
use super::settings::{Flags, Settings};
use crate::error::{Result, fail, misuse};
use crate::ingest::folder::survey::timetable_around;
use crate::ingest::part::Part;
use crate::ingest::plan::Plan;
use crate::ingest::read::input::Input;
use crate::ingest::realtime::files::Archive;
use crate::ingest::{build, gtfs};
use crate::model::day::{DateRange, Day};
use crate::model::words::quoted;
use crate::store::open::Sealed;
use crate::store::source::{Source, SourceKind};

/// The sealing that `text` names: by its number, or the last that had been made by a date. For a date before any was
/// made, it is the last whose trips end by then.
pub fn find<'a>(history: &'a History, text: &str, today: Day) -> Result<&'a Sealing> {
    let latest_first = || history.sealings.iter().rev();
    let found = match (
        text.trim_start_matches('#').parse::<u32>(),
        DateRange::parse(text, Some(today)),
    ) {
        (Ok(number), _) => latest_first().find(|own| own.number == number),
        (_, Some(dates)) => {
            let is_by_then = |day: Option<Day>| day.is_some_and(|day| day <= dates.to);
            let made = latest_first().find(|own| is_by_then(own.sealed_on));
            made.or_else(|| latest_first().find(|own| is_by_then(own.dates.map(|own| own.to))))
        }
        _ => misuse!(
            "as_of accepts the number of a sealing, or a date such as 2026-06-19 or \"last Friday\"; not {}.",
            quoted(text)
        ),
    };
    match found {
        Some(sealing) => Ok(sealing),
        None => misuse!(
            "the folder has no sealing as of {}. get_history lists those that it has.",
            quoted(text)
        ),
    }
}

/// Seals the sources of sealing `number` again, as the next file that was kept read them. Only the very seal will do.
pub fn restore(flags: &'static Flags, number: u32, mut hashes: Hashes) -> Result<()> {
    let folder = Path::new(".");
    let store = Store::of(folder);
    let turn = store.take_turn()?;
    let history = store.history();
    let place = history.sealings.iter().position(|own| own.number == number);
    let (Some(place), Some((next, path))) = (place, store.files().split_off(&number).pop_first())
    else {
        fail!("no later file is left to go by.");
    };
    if next == number {
        return Ok(());
    }
    let sealing = &history.sealings[place];
    let listing = Listing::of(folder, &Settings::of(folder, flags)?, &mut hashes)?;
    let later = Sealed::verify(&path)?;
    let later_sources = Source::read_all(&later.connect()?)?;
    let mut wanted = history.sources(place);
    let mut parts = Vec::new();
    for mut source in later_sources {
        let now = listed(&source);
        let alike = wanted
            .iter()
            .filter(|old| (&old.sha256, &old.reading) == (&now.sha256, &now.reading));
        // It may have been renamed since.
        if let Some(old) = alike.min_by_key(|old| old.name != now.name).cloned() {
            source.name.clone_from(&old.name);
            wanted = without(wanted, &[old]);
            parts.push(find_again(&source, &listing)?);
        }
    }
    if let Some(lost) = wanted.first() {
        fail!("{} has changed or gone since.", quoted(&lost.name));
    }
    let plan = Plan {
        parts,
        earlier: None,
        set_aside: sealing.set_aside.clone(),
        ..Plan::carrying(later)?
    };
    if build::ingest(&plan, &turn.draft, true, &|_| {})?
        .sealed
        .seal
        != sealing.seal
    {
        fail!("its sources no longer give its seal, as may happen under another release.");
    }
    turn.publish(sealing)
}

fn find_again(source: &Source, listing: &Listing) -> Result<Part> {
    let all = || listing.files.iter().chain(&listing.named);
    if let Some(notes) = source.notes().archive {
        // The seal shows whether these are the right files.
        let is_its = |path: &&Path| {
            path.file_name()
                .is_some_and(|name| notes.paths.iter().any(|own| **own == *name))
        };
        let mut paths = Vec::from_iter(
            all()
                .flat_map(|file| file.path.ancestors().find(is_its))
                .map(Path::to_owned),
        );
        paths.dedup();
        if !paths.is_empty() {
            return Part::rereading_archive(source, Archive::open(&paths)?);
        }
    }
    if let Some(file) = listing.with_hash(&source.sha256) {
        return Part::rereading(source, Input::open(&file.path)?);
    }
    if source.kind == SourceKind::Gtfs {
        let landmarks = all().filter(|file| file.name.ends_with("stop_times.txt"));
        for feed in landmarks.filter_map(timetable_around) {
            let input = Input::open(&feed.path)?;
            if gtfs::folder_digest(&input)?.sha256 == source.sha256 {
                return Part::rereading(source, input);
            }
        }
    }
    fail!("{} has changed or gone since.", quoted(&source.name))
}
