//! What only a whole file can show: its date order and its usual offsets.
//!
//! Rows are read under a guess at these while the evidence is gathered. If the evidence says
//! otherwise the file is read again, so the result never depends on which rows came first.

use std::collections::BTreeSet;

use crate::ingest::layout::fitted::Layout;
use crate::ingest::parse::date::{DateOrder, WrittenDate};
use crate::ingest::parse::time::WrittenTime;
use crate::model::day::Day;
use crate::model::id::squash;
use crate::model::trip::Field;
use crate::model::words::quoted;

/// A smaller source has no usual offset for a column.
const MIN_ROWS_FOR_USUAL: u64 = 5;
/// Against this many dates that could go either way, one that cannot may be a slip.
const MANY_AMBIGUOUS: u64 = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Conventions {
    pub date_order: Option<DateOrder>,
    /// For each time column, the offset that over 90% of it uses.
    pub column_offsets: [Option<i16>; 4],
    /// The offset most used in the file.
    pub usual_offset: Option<i16>,
    /// For each time column, whether a bare midnight is a zero: what a spreadsheet makes of a
    /// formula that points at an empty cell.
    pub midnight_is_zero: [bool; 4],
    /// It has a row per stop, and none of them has an arrival.
    pub has_only_departures: bool,
}

/// The cell being read.
#[derive(Debug, Clone, Copy)]
pub struct Place<'a> {
    pub line: u32,
    pub field: Field,
    pub text: &'a str,
}

#[derive(Debug, Default)]
struct Sightings {
    count: u64,
    first: Option<(u32, Field, String)>,
}

impl Sightings {
    fn note(&mut self, place: Place<'_>) {
        self.count += 1;
        self.first
            .get_or_insert_with(|| (place.line, place.field, place.text.to_owned()));
    }

    fn describe(&self, layout: &Layout) -> String {
        let describe = |(line, field, text): &(u32, Field, String)| {
            format!(
                "line {line}, column {}, reads {}",
                layout.column_name(*field),
                quoted(text)
            )
        };
        self.first.as_ref().map(describe).unwrap_or_default()
    }
}

#[derive(Debug)]
struct OffsetUses {
    offset_min: i16,
    count: u64,
}

/// What an export's statuses turned out to be.
#[derive(Debug, Default)]
pub struct StatusesRead {
    /// The headings of the columns that count.
    pub columns: Vec<String>,
    /// Words that are not known, and were taken to mean that the trip ran.
    pub assumed: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub struct FormatClues {
    pub rows: u64,
    pub other_header_line: Option<u32>,
    /// A title, a footer, a malformed line or a cell under no heading.
    pub has_other_text: bool,
    /// Its line, and the header's.
    pub trip_above_header: Option<(u32, u32)>,
    /// The line and column of a formula with no saved result.
    pub uncalculated: Option<(u32, String)>,
    pub has_dated_time: bool,
    pub has_stop_arrival: bool,
    pub statuses: StatusesRead,
    /// Bare midnights that are too far from their schedule to be times.
    pub far_midnights: [u64; 4],
    bare_midnights: [u64; 4],
    other_bare_clocks: [u64; 4],
    day_first: Sightings,
    month_first: Sightings,
    either_order: Sightings,
    short_years: Sightings,
    /// The first and last numbers of dates with a two-digit year, as sets of bits.
    short_year_ends: [u128; 2],
    offsets: [Vec<OffsetUses>; 4],
    without_offset: [u64; 4],
    serial_decimals: u8,
    serials_off_the_minute: Sightings,
    serials_without_time: Sightings,
}

impl FormatClues {
    pub fn note_date(&mut self, date: WrittenDate, place: Place<'_>) {
        let (WrittenDate::Numbers([first, _, last]) | WrittenDate::MonthBetween([first, _, last])) =
            date
        else {
            return;
        };
        match (date.in_order(DateOrder::Dmy), date.in_order(DateOrder::Mdy)) {
            (Some(_), None) => self.day_first.note(place),
            (None, Some(_)) => self.month_first.note(place),
            (Some(a), Some(b)) if a != b => self.either_order.note(place),
            _ => {}
        }
        if first < 100 && last < 100 {
            self.short_years.note(place);
            self.short_year_ends[0] |= 1 << first;
            self.short_year_ends[1] |= 1 << last;
        }
    }

    /// A service date that could go either way, beside a time whose date cannot.
    pub fn note_agreement(&mut self, date: WrittenDate, sure: Day, place: Place<'_>) {
        let agrees = |order| {
            date.in_order(order)
                .is_some_and(|day| (day.0 - sure.0).abs() <= 1)
        };
        match (agrees(DateOrder::Dmy), agrees(DateOrder::Mdy)) {
            (true, false) => self.day_first.note(place),
            (false, true) => self.month_first.note(place),
            _ => {}
        }
    }

    #[inline]
    pub fn note_time(&mut self, time: &WrittenTime, place: Place<'_>) {
        self.note_offset(place.field, time.offset_min);
        match (time.date, time.clock_s) {
            (Some(_), _) => self.has_dated_time = true,
            (None, Some(0)) => self.bare_midnights[place.field as usize] += 1,
            (None, _) => self.other_bare_clocks[place.field as usize] += 1,
        }
        if let Some(decimals) = time.serial_decimals {
            self.serial_decimals = self.serial_decimals.max(decimals);
            if decimals == 0 {
                self.serials_without_time.note(place);
            } else if time.clock_s.is_some_and(|clock| clock % 60 != 0) {
                self.serials_off_the_minute.note(place);
            }
        }
    }

    #[inline]
    pub fn note_offset(&mut self, field: Field, offset_min: Option<i16>) {
        let Some(offset) = offset_min else {
            return self.without_offset[field as usize] += 1;
        };
        let seen = &mut self.offsets[field as usize];
        match seen.iter_mut().find(|uses| uses.offset_min == offset) {
            Some(uses) => uses.count += 1,
            None => seen.push(OffsetUses {
                offset_min: offset,
                count: 1,
            }),
        }
    }

    pub fn has_time_without_offset(&self) -> bool {
        self.without_offset.iter().any(|&times| times > 0)
    }

    fn with_offset(&self, column: usize) -> u64 {
        self.offsets[column].iter().map(|uses| uses.count).sum()
    }

    fn midnight_is_zero(&self, field: Field) -> bool {
        let column = field as usize;
        let midnights = self.bare_midnights[column];
        let clocks = self.other_bare_clocks[column];
        let dated = self.with_offset(column) + self.without_offset[column] - midnights - clocks;
        // A timetable may have one departure, at midnight, but no bus keeps to the second every time.
        let is_actual = matches!(field, Field::ActualDeparture | Field::ActualArrival);
        let is_all_zero =
            clocks == 0 && (self.has_dated_time || (is_actual && midnights >= MIN_ROWS_FOR_USUAL));
        let some_are_zero = 10 * self.far_midnights[column] >= midnights;
        midnights > 0 && (dated > clocks || is_all_zero || some_are_zero)
    }

    /// The best reading of the evidence so far; [`Self::doubt`] says whether it is good enough.
    pub fn conventions(&self, given_order: Option<DateOrder>, layout: &Layout) -> Conventions {
        let shown_order = match (self.day_first.count, self.month_first.count) {
            (0, 0) => order_in_header(layout),
            (day_first, month_first) => Some(if day_first >= month_first {
                DateOrder::Dmy
            } else {
                DateOrder::Mdy
            }),
        };
        let column_offset = |column: usize| {
            let times = self.with_offset(column) + self.without_offset[column];
            let usual = self.offsets[column]
                .iter()
                .find(|uses| uses.count * 10 > times * 9)?;
            (self.rows >= MIN_ROWS_FOR_USUAL).then_some(usual.offset_min)
        };
        let all = self.offsets.iter().flatten();
        let use_count = |offset: i16| {
            all.clone()
                .filter(|uses| uses.offset_min == offset)
                .map(|uses| uses.count)
                .sum::<u64>()
        };
        Conventions {
            date_order: given_order.or(shown_order),
            has_only_departures: layout.profile.stops.is_some() && !self.has_stop_arrival,
            column_offsets: std::array::from_fn(column_offset),
            midnight_is_zero: Field::TIMES.map(|field| self.midnight_is_zero(field)),
            usual_offset: all
                .clone()
                .map(|uses| uses.offset_min)
                .max_by_key(|&offset| (use_count(offset), offset)),
        }
    }

    /// What the file leaves ambiguous, and the flag that settles it.
    pub fn doubt(
        &self,
        given_order: Option<DateOrder>,
        has_timezone: bool,
        layout: &Layout,
    ) -> Option<String> {
        let has_zone = has_timezone || layout.has_offset_column();
        self.doubt_about_lines()
            .or_else(|| self.doubt_about_zones(layout))
            .or_else(|| {
                self.doubt_about_dates(layout)
                    .filter(|_| given_order.is_none())
            })
            .or_else(|| self.doubt_about_offsets(layout).filter(|_| !has_zone))
            .or_else(|| self.doubt_about_serials(layout))
    }

    fn doubt_about_lines(&self) -> Option<String> {
        if let Some((line, column)) = &self.uncalculated {
            return Some(format!(
                "line {line}, column {column}, is a formula that was never calculated. Open the workbook in a \
                 spreadsheet, and save it."
            ));
        }
        if let Some((line, header_line)) = self.trip_above_header {
            return Some(format!(
                "line {line} looks like a trip, but the header is below it, on line {header_line}. Move the header to \
                 the top, or remove the line if it is no trip."
            ));
        }
        let line = self.other_header_line?;
        Some(format!(
            "line {line} is a second header with other columns. Ingest the two exports as separate files."
        ))
    }

    fn doubt_about_zones(&self, layout: &Layout) -> Option<String> {
        let [a, b] = layout.differently_noted_times()?;
        (self.has_time_without_offset() && layout.profile.name == "standard").then(|| {
            format!(
                "columns {a} and {b} may be in different zones. If they are not, give them the same \
                 note in brackets."
            )
        })
    }

    fn doubt_about_serials(&self, layout: &Layout) -> Option<String> {
        let suspects = match self.serial_decimals {
            0 => &self.serials_without_time,
            1..=4 => &self.serials_off_the_minute,
            // Five decimals of a day are finer than a second.
            _ => return None,
        };
        (suspects.count > 0).then(|| {
            format!(
                "{}: a serial number rounded so far that the time is lost. Format the column as a date and \
                 time, and save it again.",
                suspects.describe(layout)
            )
        })
    }

    fn doubt_about_dates(&self, layout: &Layout) -> Option<String> {
        const REMEDY: &str = "Pass --date-order dmy or --date-order mdy.";
        let proofs = self.day_first.count + self.month_first.count;
        let too_little = proofs == 0 || (proofs == 1 && self.either_order.count >= MANY_AMBIGUOUS);
        let [firsts, lasts] = self.short_year_ends.map(u128::count_ones);
        // Years change less often than days do.
        if lasts > firsts && self.month_first.count == 0 {
            Some(format!(
                "{}, and the year may be first or last. Pass --date-order ymd, dmy or mdy.",
                self.short_years.describe(layout)
            ))
        } else if self.day_first.count > 0 && self.month_first.count > 0 {
            Some(format!(
                "the dates disagree: {}, day first, but {}, month first. {REMEDY} Dates that do not fit will be \
                 flagged.",
                self.day_first.describe(layout),
                self.month_first.describe(layout)
            ))
        } else if self.either_order.count > 0 && too_little && order_in_header(layout).is_none() {
            Some(format!(
                "{}, and the file does not show whether the day or the month comes first. {REMEDY}",
                self.either_order.describe(layout)
            ))
        } else {
            None
        }
    }

    fn doubt_about_offsets(&self, layout: &Layout) -> Option<String> {
        let column = |test: &dyn Fn(u64, u64) -> bool| {
            let passes = |field: &Field| {
                test(
                    self.with_offset(*field as usize),
                    self.without_offset[*field as usize],
                )
            };
            Field::TIMES
                .into_iter()
                .find(passes)
                .map(|field| layout.column_name(field))
        };
        let bare = column(&|with, without| without > 9 * with)?;
        let zoned = column(&|with, without| with > without)?;
        Some(format!(
            "column {zoned} has UTC offsets and column {bare} has none, so they cannot be compared. Pass \
             --timezone with the zone of {bare}."
        ))
    }
}

/// A header such as `Date (MM/DD/YYYY)` says it outright.
fn order_in_header(layout: &Layout) -> Option<DateOrder> {
    let names = layout.mapping().into_values().map(|name| squash(&name));
    names.into_iter().find_map(|name| {
        [("ddmmyy", DateOrder::Dmy), ("mmddyy", DateOrder::Mdy)]
            .into_iter()
            .find_map(|(hint, order)| name.contains(hint).then_some(order))
    })
}
