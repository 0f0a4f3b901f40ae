//! Makes one timetable of its versions, so that a question about a date needs no case for them. The head of
//! `migrations/V12__timetable_versions.sql` says what becomes of each table.
//!
//! Merging a merged timetable with a later version gives what merging them all at once does.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::column::Column;
use super::file::FeedFile;
use super::spec::*;
use super::tables::{SPECS, Tables, space_of};
use super::value::Space;
use crate::model::clock::date_number;

/// Rows of the part at a place.
type Pick = (usize, Range<usize>);

/// For one part, by [`Space`]: what each of its numbers becomes. Those of an empty list stay.
type Numbers = [Vec<i64>; 7];

/// `parts` are in order of time, and each has its `versions`.
pub fn merge(mut parts: Vec<Tables>) -> Tables {
    let mut merged = Tables::default();
    let mut numbers = vec![Numbers::default(); parts.len()];
    let mut picks = BTreeMap::new();
    for (spec, space) in [
        (&AGENCY, Space::Agency),
        (&STOPS, Space::Stop),
        (&ROUTES, Space::Route),
    ] {
        picks.insert(spec.file, by_id(&parts, spec, space, &mut numbers));
    }
    for spec in [&SHAPES, &TRIPS, &STOP_TIMES, &FREQUENCIES] {
        let whole = parts.iter().map(|part| part[spec].rows());
        picks.insert(spec.file, whole.enumerate().collect());
    }
    cut_off(&mut parts);
    for (spec, field) in [(&CALENDAR, "start_date"), (&CALENDAR_DATES, "date")] {
        picks.insert(spec.file, in_force(&parts, spec, field));
    }
    let mut rules = Vec::new();
    for (place, (part, numbers)) in parts.iter_mut().zip(&mut numbers).enumerate() {
        let versions_before = merged.versions.len() as u32;
        let transfers = &part[&TRANSFERS];
        rules.extend(transfers.rows().map(|row| {
            let stop = transfers["from_stop_id"].target(row);
            let version_no = part.transfer_versions.get(row).unwrap_or(&1);
            let stop_no = stop.map(|stop| numbers[Space::Stop as usize][stop]);
            (stop_no, versions_before + version_no, place, row)
        }));
        append(&mut merged, part, numbers);
    }
    rules.sort_unstable();
    merged.transfer_versions = rules.iter().map(|rule| rule.1).collect();
    let rules = rules
        .into_iter()
        .map(|(.., place, row)| (place, row..row + 1));
    picks.insert(TRANSFERS.file, rules.collect());

    for spec in SPECS {
        // Each is freed as soon as it is copied.
        let take = |part: &mut Tables| std::mem::replace(part.file_mut(spec), FeedFile::new(spec));
        let files = Vec::from_iter(parts.iter_mut().map(take));
        let latest = files.iter().map(FeedFile::rows).enumerate().next_back();
        let picks = picks.remove(spec.file).unwrap_or(Vec::from_iter(latest));
        merged.files.push(join(spec, &files, &picks, &numbers));
    }
    merged.file_mut(&FEED_INFO)["feed_start_date"] = Column::EMPTY;
    merged.derive_ranges();
    merged
}

/// Ends each part where the next begins.
fn cut_off(parts: &mut [Tables]) {
    for next in 1..parts.len() {
        let last_date = parts[next].versions[0].first_date.plus(-1);
        let part = &mut parts[next - 1];
        let calendar = part.file_mut(&CALENDAR);
        let ends = calendar.rows().map(|row| calendar["end_date"].at(row));
        calendar["end_date"] = ends
            .map(|end| Some(end.min(date_number(last_date))))
            .collect();
        let prefixes = Vec::from_iter(part.versions.iter().map(|version| version.file_prefix()));
        if let Some((own, earlier)) = prefixes.split_last() {
            let names = part.account.file_names();
            names
                .filter(|name| !earlier.iter().any(|prefix| name.starts_with(prefix)))
                .for_each(|name| name.insert_str(0, own));
        }
        if let Some(version) = part.versions.last_mut() {
            version.last_date = Some(last_date);
        }
    }
}

/// The rows whose date in `field` is not after their part's last.
fn in_force(parts: &[Tables], spec: &Spec, field: &str) -> Vec<Pick> {
    let mut picks = Vec::new();
    for (place, part) in parts.iter().enumerate() {
        let last_date = part.versions.last().and_then(|version| version.last_date);
        let holds = |row: &usize| {
            last_date.is_none_or(|last| part[spec][field].at(*row) <= date_number(last))
        };
        picks.extend(
            part[spec]
                .rows()
                .filter(holds)
                .map(|row| (place, row..row + 1)),
        );
    }
    picks
}

/// The latest row for each id, in order of id. It notes the number that each id gets.
fn by_id(parts: &[Tables], spec: &Spec, space: Space, numbers: &mut [Numbers]) -> Vec<Pick> {
    let field = spec.fields[0].name();
    let mut latest = BTreeMap::new();
    for (place, part) in parts.iter().enumerate() {
        let rows = part[spec].all_texts(field).enumerate();
        latest.extend(rows.map(|(row, id)| (id, (place, row..row + 1))));
    }
    let ids = Vec::from_iter(latest.keys().copied());
    for (part, numbers) in parts.iter().zip(numbers) {
        let number = |id: &str| ids.partition_point(|&other| other <= id) as i64;
        numbers[space as usize] = part[spec].all_texts(field).map(number).collect();
    }
    latest.into_values().collect()
}

/// Numbers the part's services, shapes and trips after those that `merged` has, and moves all but its files there.
fn append(merged: &mut Tables, part: &mut Tables, numbers: &mut Numbers) {
    let services = merged.service_ids.len() as u32;
    let trips = merged.versions.last().map_or(0, |last| *last.trips.end());
    for (space, before, count) in [
        (Space::Service, services, part.service_ids.len()),
        (
            Space::Shape,
            merged.shape_ids.len() as u32,
            part.shape_ids.len(),
        ),
        (Space::Trip, trips, part[&TRIPS].lines.len()),
    ] {
        numbers[space as usize] = (i64::from(before) + 1..).take(count).collect();
    }
    for mut version in part.versions.drain(..) {
        for (range, before) in [
            (&mut version.services, services),
            (&mut version.trips, trips),
        ] {
            *range = range.start() + before..=range.end() + before;
        }
        merged.versions.push(version);
    }
    let by_headway = part.by_headway.iter();
    merged
        .by_headway
        .extend(by_headway.map(|trip_no| trip_no + i64::from(trips)));
    merged.service_ids.append(&mut part.service_ids);
    merged.shape_ids.append(&mut part.shape_ids);
    merged.account.append(std::mem::take(&mut part.account));
}

/// The `picks` of each part's file, with their numbers changed.
fn join(spec: &'static Spec, files: &[FeedFile], picks: &[Pick], numbers: &[Numbers]) -> FeedFile {
    let rows = || {
        let picks = picks.iter().cloned();
        picks.flat_map(|(place, rows)| rows.map(move |row| (place, row)))
    };
    let mut joined = FeedFile::new(spec);
    let mut texts_before = Vec::new();
    for file in files {
        texts_before.push(joined.texts.len() as i64);
        joined.texts.extend_from_slice(&file.texts);
    }
    joined.is_text.clone_from(&files[0].is_text);
    joined.lines = rows().map(|(place, row)| files[place].lines[row]).collect();
    let column = |field: usize| -> Column {
        let space = space_of(spec, &spec.fields[field]);
        let value = |(place, row): (usize, usize)| {
            let value = files[place].columns[field].get(row)?;
            Some(match space {
                Some(space) => {
                    *(numbers[place][space as usize].get(value as usize - 1)).unwrap_or(&value)
                }
                None if files[place].is_text[field] => value + texts_before[place],
                None => value,
            })
        };
        rows().map(value).collect()
    };
    joined.columns = (0..spec.fields.len()).into_par_iter().map(column).collect();
    // Two derived columns are a range of rows elsewhere, which is made again.
    if files[0].derived.len() == 1 {
        let values = rows().map(|(place, row)| files[place].derived[0].get(row));
        joined.derived.push(values.collect());
    }
    joined
}
