//! Seals the current folder once, and records what that changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant, UNIX_EPOCH};

use sha2::{Digest, Sha256};

use super::history::{Current, History, Listed, RELEASE, Sealing, Store, without};
use super::listing::{Hashes, Inputs, Listing};
use super::revision::{Reach, Revision};
use super::settings::{Flags, Settings};
use crate::answer::context::DatedNote;
use crate::error::Result;
use crate::ingest::build;
use crate::ingest::export::HowRead;
use crate::ingest::folder::files::Found;
use crate::ingest::folder::survey::Survey;
use crate::ingest::folder::unused::Unused;
use crate::model::day::{DateRange, Day};
use crate::model::words::{agree, count, hex, quoted};
use crate::store::dataset::Dataset;
use crate::store::meta::Meta;
use crate::store::open::Sealed;
use crate::store::source::{Source, SourceKind};
use crate::store::{rows, sql};

/// Seals `files` into `target`, and says what was left out.
pub fn ingest(files: &[Found], settings: &Settings, target: &Path) -> Result<(Dataset, Unused)> {
    let mut request = settings.request()?;
    request.is_order_known = true;
    let mut survey = Survey::default();
    survey.add(files, &mut request);
    let mut plan = survey.plan(request)?;
    let ingested = survey.seal(&mut plan, &|_| {}, |plan| {
        build::ingest(plan, target, true, &|_| {})
    })?;
    Ok((Dataset::new(ingested.sealed)?, survey.unused))
}

/// Does nothing unless the folder holds exactly `inputs` from the start until it has been quiet for `wait` more. The
/// work is done during that wait.
pub fn seal(
    flags: &'static Flags,
    inputs: Inputs,
    mut hashes: Hashes,
    wait: Duration,
) -> Result<()> {
    let settled_at = Instant::now() + wait;
    let folder = Path::new(".");
    let store = Store::of(folder);
    let turn = store.take_turn()?;
    let mut history = store.history();
    let settings = Settings::of(folder, flags)?;
    let listing = Listing::of(folder, &settings, &mut hashes)?;
    let newest = store.newest();
    let is_sealed = history
        .current
        .as_ref()
        .is_some_and(|current| current.is_of(&inputs, newest.as_ref().map(|(number, _)| *number)));
    if listing.inputs != inputs || is_sealed {
        return Ok(());
    }
    // Release 0.2 went by name, and its folders must keep their order.
    let by_time = !history.seen.is_empty() || history.sealings.is_empty();
    listing.note_arrivals(&mut history.seen, by_time);
    let outcome = ingest(&listing.in_order(&history.seen), &settings, &turn.draft).and_then(
        |(data, unused)| {
            let sealing = describe(&data, &history, newest.as_ref())?;
            Ok((
                conflicts(&data)?,
                unused,
                sealing,
                was_read_whole(&data, &inputs),
            ))
        },
    );

    std::thread::sleep(settled_at.saturating_duration_since(Instant::now()));
    let mut after = hashes.clone();
    if Listing::of(folder, &settings, &mut after)?.inputs != inputs
        || !after.has_versions_of(&hashes)
    {
        return Ok(());
    }
    let (conflicts, unused, sealing) = match outcome {
        Ok((_, _, _, false)) => return Ok(()),
        Ok((conflicts, unused, sealing, true)) => (conflicts, unused, sealing),
        Err(error) => return turn.write(&history).and(Err(error)),
    };
    history.sealings.extend(sealing);
    let Some(last) = history.sealings.last() else {
        return Ok(());
    };
    history.current = Some(Current {
        number: last.number,
        release: RELEASE.into(),
        inputs,
        unused,
        conflicts,
    });
    // The record goes first: a file that lacked it would hide what it changed.
    turn.write(&history)?;
    if newest.is_none_or(|(number, _)| number != last.number) {
        turn.publish(last)?;
    }
    if !settings.keeps_all {
        turn.prune(&history);
    }
    Ok(())
}

/// A subfolder that was away for a moment leaves no mark on its files.
fn was_read_whole(data: &Dataset, inputs: &Inputs) -> bool {
    let mut missed = data.set_aside.iter().filter(|file| file.sha256.is_none());
    missed.all(|file| inputs.get(&file.name).is_none_or(Option::is_none))
}

fn short_hash(text: &str) -> String {
    hex(&Sha256::digest(text)[..8])
}

pub fn listed(source: &Source) -> Listed {
    Listed {
        kind: source.kind,
        name: source.name.clone(),
        sha256: source.sha256.clone(),
        reading: short_hash(&[&*source.read_options, &source.profile].concat()),
    }
}

/// `None` where the last sealing has this very seal, and its file is whole or gone.
fn describe(
    new: &Dataset,
    history: &History,
    newest: Option<&(u32, std::path::PathBuf)>,
) -> Result<Option<Sealing>> {
    let last = history.sealings.last();
    let is_same = last.is_some_and(|last| {
        last.seal == new.sealed.seal
            && newest
                .is_none_or(|(number, path)| *number != last.number || Sealed::verify(path).is_ok())
    });
    if is_same {
        return Ok(None);
    }
    let before = history.sources(history.sealings.len());
    let now = Vec::from_iter(new.sources.iter().map(listed));
    let settings = Meta::SETTINGS.map(|key| new.sealed.meta.text(key).unwrap_or_default());
    let mut sealing = Sealing {
        number: last.map_or(1, |last| last.number.saturating_add(1)),
        seal: new.sealed.seal.clone(),
        release: Some(RELEASE.into()),
        sealed_on: Some(today(new)),
        dates: new.sealed.meta.dates(),
        clean_count: new.sealed.meta.count("clean_count"),
        added: without(now.clone(), &before),
        removed: without(before, &now),
        set_aside: new.set_aside.clone(),
        settings: short_hash(&settings.join("\n")),
        ..Sealing::default()
    };
    // A file that was only renamed changes nothing.
    let unnamed = |all: &[Listed]| {
        Vec::from_iter(all.iter().map(|own| Listed {
            name: String::new(),
            ..own.clone()
        }))
    };
    let added = without(unnamed(&sealing.added), &unnamed(&sealing.removed));
    let removed = without(unnamed(&sealing.removed), &unnamed(&sealing.added));
    let added_rows = dates_of(new, &added)?;
    let added_days: BTreeSet<Day> = added_rows
        .iter()
        .flat_map(|(date, _)| Day::parse(date))
        .collect();
    sealing.added_dates = DateRange::runs(added_days.iter().copied());
    let Some((last, (number, path))) = last.zip(newest) else {
        return Ok(Some(sealing));
    };

    let is_any = |is_it: fn(SourceKind) -> bool| {
        added
            .iter()
            .chain(&removed)
            .any(|source| is_it(source.kind))
    };
    let rules_changed = (&last.settings, &last.release) != (&sealing.settings, &sealing.release)
        || is_any(|kind| !matches!(kind, SourceKind::Trips | SourceKind::Witness));
    let revised = history.revised_dates();
    let is_earlier = |day: &&Day| {
        last.dates
            .iter()
            .chain(&revised)
            .any(|dates| dates.contains(**day))
    };
    let mut dates = Vec::from_iter(added_days.iter().filter(is_earlier).map(Day::to_string));
    let is_all_new = removed.is_empty() && dates.is_empty();
    let added_clean: u64 = added_rows.iter().map(|(_, clean)| clean).sum();
    let reaches_all = rules_changed
        || *number != last.number
        || is_any(|kind| kind == SourceKind::Witness)
        || (is_all_new && last.clean_count + added_clean != sealing.clean_count);
    // The usual case, a new day, needs no comparison.
    if is_all_new && !reaches_all {
        return Ok(Some(sealing));
    }
    // A broken file has no figure that could have been quoted.
    if let Ok(old) = Dataset::open(path) {
        dates.extend(dates_of(&old, &removed)?.into_iter().map(|(date, _)| date));
        let dates = (!reaches_all).then_some(dates);
        let added_to = if rules_changed {
            Vec::new()
        } else {
            sealing.added_dates.clone()
        };
        let revision = Revision::between(
            &old,
            new,
            &Reach {
                dates,
                revised,
                added_to,
            },
        )?;
        // A witness changes no trip, but it can release what was held.
        let changes_figures = revision.trip_count() > 0 || !revision.amounts_changed.is_empty();
        sealing.revision = (rules_changed || changes_figures).then_some(revision);
    }
    Ok(Some(sealing))
}

/// Of the rows that came from `sources`, each with its clean ones; empty text for those with none.
fn dates_of(data: &Dataset, sources: &[Listed]) -> Result<Vec<(String, u64)>> {
    let hashes =
        serde_json::to_string(&Vec::from_iter(sources.iter().map(|source| &source.sha256)))?;
    let query = sql!("file/dates_of_sources.sql");
    data.with_connection(|connection| {
        Ok(rows(connection, query.text, [hashes], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })?)
    })
}

/// The program knows no local zone, so it takes the offset of the latest export.
fn today(data: &Dataset) -> Day {
    let offset = |source: &Source| {
        serde_json::from_str::<HowRead>(&source.how_read)
            .ok()?
            .usual_offset_min
    };
    let offset_min = data.sources.iter().rev().find_map(offset).unwrap_or(0);
    let now = UNIX_EPOCH
        .elapsed()
        .map_or(0, |since| since.as_secs() as i64);
    Day::containing(now + 60 * i64::from(offset_min))
}

/// A note for each pair of exports that disagree about trips.
fn conflicts(data: &Dataset) -> Result<Vec<DatedNote>> {
    let mut pairs = BTreeMap::<(String, String), (u64, BTreeSet<Day>)>::new();
    data.with_connection(|connection| {
        Ok(rows(
            connection,
            sql!("file/conflicts_between_sources.sql").text,
            [],
            |row| {
                let (trips, days) = pairs
                    .entry((row.get("earlier")?, row.get("later")?))
                    .or_default();
                *trips += 1;
                days.extend(Day::parse(row.get_ref("service_date")?.as_str()?));
                Ok(())
            },
        )?)
    })?;
    let note = |((earlier, later), (trips, days)): ((String, String), (u64, BTreeSet<Day>))| {
        DatedNote {
            dates: DateRange::runs(days),
            text: format!(
                "{} and the later {} disagree about {}, which {} left out. If the later one is a correction, accept it \
             with --corrections later-wins; if not, take it out of the folder.",
                quoted(&earlier),
                quoted(&later),
                count(trips, "trip"),
                agree(trips, "is", "are"),
            ),
        }
    };
    Ok(pairs.into_iter().map(note).collect())
}
