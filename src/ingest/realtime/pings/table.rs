//! Tables of pings: TIDES `vehicle_locations`, flattened VehiclePositions, or any layout that a profile describes.

use std::ops::ControlFlow;

use super::headings;
use super::ping::{Report, point};
use crate::error::Result;
use crate::ingest::Progress;
use crate::ingest::layout::profile::PingColumns;
use crate::ingest::options::ReadOptions;
use crate::ingest::parse::date::{DateOrder, WrittenDate};
use crate::ingest::parse::{is_null_marker, number, time};
use crate::ingest::read::batch::Record;
use crate::ingest::read::input::Input;
use crate::ingest::read::limits::MAX_LINES_ABOVE_HEADER;
use crate::ingest::realtime::message::unix_seconds;
use crate::ingest::realtime::schedule::Named;
use crate::model::archive::Fate;
use crate::model::clock::{Clock, day_of, parse_time};
use crate::model::day::Day;
use crate::model::id::squash;
use crate::model::words::{self, list, quoted};

/// The values of `schedule_relationship` for a trip that the timetable lacks, by number and by name.
const ADDED: [&str; 6] = ["1", "6", "8", "ADDED", "DUPLICATED", "NEW"];

struct Layout<'a> {
    width: usize,
    /// Several are joined, as a date and a clock are.
    time: Vec<usize>,
    latitude: usize,
    longitude: usize,
    /// Of several, the first that a row fills.
    vehicle: Vec<usize>,
    trip: Vec<usize>,
    date: Option<usize>,
    start: Option<usize>,
    route: Option<usize>,
    direction: Option<usize>,
    relationship: Option<usize>,
    pattern: Option<&'a str>,
    date_order: Option<DateOrder>,
    /// For times with no offset.
    clock: Clock,
}

type Take<'a> = dyn FnMut(Result<Report<'_>, Fate>) -> Result<()> + 'a;

/// Gives `take` each row, or why it is none.
pub fn read(
    input: &Input,
    options: &ReadOptions,
    clock: Clock,
    progress: Progress<'_>,
    take: &mut Take<'_>,
) -> Result<()> {
    let container = options.open(input, None)?;
    let part = container.parts.first().map_or("", String::as_str);
    let profile = options.profile.as_ref();
    let usual = PingColumns::default();
    let columns = profile
        .and_then(|profile| profile.pings.as_ref())
        .unwrap_or(&usual);
    let date_order = options
        .date_order
        .or(profile.and_then(|profile| profile.settings.date_order));
    let heads = container.heads(part)?;
    let lines = || {
        heads.iter().flat_map(|head| {
            head.records
                .records()
                .take(MAX_LINES_ABOVE_HEADER + 1)
                .map(|record| (head.delimiter, record))
        })
    };
    let bind = |record| Layout::bind(record, columns, date_order, clock);
    let Some((delimiter, header_line, layout)) =
        lines().find_map(|(delimiter, record)| Some((delimiter, record.line, bind(record).ok()?)))
    else {
        let Some((_, header)) = lines().min_by_key(|(_, record)| std::cmp::Reverse(record.width()))
        else {
            return Err(input
                .problem("it is empty. Export the pings again, or take it out of the archive."));
        };
        return Err(input.problem(format!(
            "as a table of pings it lacks {}. Its columns are {}. Name the right one under [pings] in a --profile.",
            bind(header).err().unwrap_or_default(),
            list(header.cells().map(quoted), 12)
        )));
    };
    let mut outcome = Ok(());
    container.stream(part, delimiter, layout.width, &mut |batch| {
        let line = batch.records().next().map_or(0, |record| record.line);
        progress(&format!(
            "reading {}, line {}",
            input.name,
            words::number(line.into())
        ));
        let mut rows = batch
            .records()
            .filter(|record| record.line > header_line && !record.cells().all(str::is_empty));
        outcome = rows.try_for_each(|record| take(layout.report(record)));
        if outcome.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    outcome
}

/// Whether `line` names a time, a latitude and a longitude.
pub fn is_header(line: Record<'_>, named: Option<&PingColumns>) -> bool {
    let usual = PingColumns::default();
    let mut tried = named.into_iter().chain([&usual]);
    tried.any(|columns| Layout::bind(line, columns, None, Clock::default()).is_ok())
}

impl<'a> Layout<'a> {
    /// `Err` names a column that `header` lacks.
    fn bind(
        header: Record<'_>,
        named: &'a PingColumns,
        date_order: Option<DateOrder>,
        clock: Clock,
    ) -> Result<Self, String> {
        let squashed: Vec<String> = header.cells().map(squash).collect();
        let place = |name: &str| squashed.iter().position(|heading| *heading == squash(name));
        let given = |name: &String| {
            place(name).ok_or_else(|| format!("the profile's column {}", quoted(name)))
        };
        let each = |own: Option<&String>, usual: &[&str]| match own {
            Some(name) if name.is_empty() => Ok(Vec::new()),
            Some(name) => given(name).map(|column| vec![column]),
            None => Ok(usual.iter().filter_map(|name| place(name)).collect()),
        };
        let find = |own, usual| each(own, usual).map(|columns| columns.first().copied());
        let needed = |what: &str, own, usual| {
            find(own, usual)?.ok_or_else(|| format!("a column for the {what}"))
        };
        Ok(Self {
            width: header.width(),
            time: match &named.time[..] {
                [] => vec![needed("time", None, headings::TIME)?],
                several => several.iter().map(given).collect::<Result<_, _>>()?,
            },
            latitude: needed("latitude", named.latitude.as_ref(), headings::LATITUDE)?,
            longitude: needed("longitude", named.longitude.as_ref(), headings::LONGITUDE)?,
            vehicle: each(named.vehicle.as_ref(), headings::VEHICLE)?,
            trip: each(named.trip_id.as_ref(), headings::TRIP)?,
            date: find(named.service_date.as_ref(), headings::DATE)?,
            start: find(named.start_time.as_ref(), headings::START)?,
            route: find(named.route_id.as_ref(), headings::ROUTE)?,
            direction: find(named.direction_id.as_ref(), headings::DIRECTION)?,
            relationship: find(None, headings::RELATIONSHIP)?,
            pattern: named.pattern.as_deref(),
            date_order,
            clock,
        })
    }

    fn report<'r>(&self, record: Record<'r>) -> Result<Report<'r>, Fate> {
        if record.open_quote || (record.width() != self.width && !record.in_sheet) {
            return Err(Fate::Unreadable);
        }
        let cell = |column: Option<usize>| {
            column
                .map(|column| record.cell(column))
                .filter(|text| !is_null_marker(text))
                .unwrap_or_default()
        };
        let filled = |column| Some(cell(column)).filter(|text| !text.is_empty());
        let degrees = |column: usize| {
            let text = record.cell(column);
            text.parse()
                .ok()
                .or_else(|| text.replace(',', ".").parse().ok())
        };
        let at = match self.time[..] {
            [only] => self.instant(record.cell(only)),
            _ => {
                let parts = Vec::from_iter(self.time.iter().map(|&column| record.cell(column)));
                self.instant(&parts.join(" "))
            }
        };
        let relationship = cell(self.relationship);
        Ok(Report {
            at: at.ok_or(Fate::NoTime)?,
            point: degrees(self.latitude)
                .zip(degrees(self.longitude))
                .and_then(|(lat, lon)| point(lat, lon)),
            vehicle: [0, 1, 2].map(|place| cell(self.vehicle.get(place).copied())),
            trip: Named {
                trip_id: self
                    .trip
                    .iter()
                    .find_map(|&column| filled(Some(column)))
                    .unwrap_or_default(),
                route_id: cell(self.route),
                direction: filled(self.direction).and_then(|text| number::whole(whole_part(text))),
                day: filled(self.date).and_then(|text| self.day(text)),
                start_s: parse_time(cell(self.start)),
            },
            is_added: ADDED.contains(&whole_part(relationship)),
        })
    }

    fn day(&self, text: &str) -> Option<Day> {
        whole_part(text)
            .parse()
            .ok()
            .and_then(day_of)
            .or_else(|| self.in_order(time::time(text)?.date?))
    }

    /// The order of a date such as 06/07/2026 is never guessed.
    fn in_order(&self, date: WrittenDate) -> Option<Day> {
        match date {
            WrittenDate::Known(day) => Some(day),
            _ => date.in_order(self.date_order?),
        }
    }

    fn instant(&self, text: &str) -> Option<u32> {
        let since_1970 = || {
            let (whole, _) = text.split_once('.').unwrap_or((text, ""));
            unix_seconds(whole.parse().ok()?)
        };
        let written = match self.pattern {
            Some(pattern) => time::by_pattern(text, pattern)?,
            None => match since_1970() {
                Some(at) => return Some(at),
                None => time::time(text)?,
            },
        };
        let local_s = self.in_order(written.date?)?.midnight_s() + i64::from(written.clock_s?);
        let at = match written.offset_min {
            Some(offset_min) => local_s - 60 * i64::from(offset_min),
            None => {
                let mut readings = self.clock.readings(local_s);
                readings.next().filter(|_| readings.next().is_none())?
            }
        };
        u64::try_from(at).ok().and_then(unix_seconds)
    }
}

/// Data frames write whole numbers as `1.0`.
fn whole_part(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}
