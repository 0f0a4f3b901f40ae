//! A profile fitted to one file's header, ready to take fields out of its records.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::cell_reader::{BoundStops, BoundTest, CellReader, Cells, unless_null};
use super::header_lookup::{HeaderLookup, Misfit, split_note};
use super::profile::{Encoding, Profile, RowTest};
use super::raw::{FIELDS, Forecast, RawTrip, StopMarks};
use super::statuses::StatusColumn;
use crate::ingest::parse::is_null_marker;
use crate::ingest::parse::number;
use crate::ingest::parse::status::Heading;
use crate::ingest::read::batch::Record;
use crate::ingest::read::workbook::cell::UNCALCULATED;
use crate::model::flag::Code;
use crate::model::id::squash;
use crate::model::trip::{Field, Status};
use crate::model::words::quoted;

#[derive(Debug, Clone)]
pub struct Layout {
    pub profile: Profile,
    pub header: Vec<String>,
    /// Up to the last column that is read. Some programs leave off empty cells at a row's end.
    used_width: usize,
    used: Vec<usize>,
    bindings: [CellReader; FIELDS],
    /// Each field that is present, with its column, where all can be taken as they stand.
    plain_columns: Option<Vec<(usize, usize)>>,
    /// No date or time has an encoding or a pattern.
    pub has_plain_times: bool,
    /// What to add to a serial number's date: some workbooks count from 1904.
    pub serial_shift_days: i32,
    pub statuses: Vec<StatusColumn>,
    cancelled: Option<BoundTest>,
    forecast: Option<BoundTest>,
    forecast_departure: Option<BoundTest>,
    not_in_service: Option<BoundTest>,
    unscheduled: Option<BoundTest>,
    stops: BoundStops,
}

impl Layout {
    pub fn bind(profile: &Profile, header: Record<'_>) -> Result<Self, Misfit> {
        let names = header
            .cells()
            .map(|name| [squash(name), squash(split_note(name).0)])
            .collect();
        let mut binder = HeaderLookup {
            names,
            used: Vec::new(),
            misfit: Misfit::default(),
        };
        let mut bindings: [CellReader; FIELDS] = Default::default();
        for (&field, source) in &profile.columns {
            bindings[field as usize] = binder.field(field, source, &profile.null);
        }
        let field_columns = binder.used.clone();
        let unmapped = Field::REQUIRED
            .iter()
            .filter(|field| !profile.columns.contains_key(field));
        binder
            .misfit
            .missing
            .extend(unmapped.map(ToString::to_string));
        let stops = profile
            .stops
            .as_ref()
            .map(|stops| binder.stops(stops))
            .unwrap_or_default();
        let cancelled = binder.test(profile.rows.cancelled.as_ref());
        let forecast = binder.test(profile.rows.forecast.as_ref());
        let forecast_departure = binder.test(profile.rows.forecast_departure.as_ref());
        let not_in_service = binder.test(profile.rows.not_in_service.as_ref());
        let unscheduled = binder.test(profile.rows.unscheduled.as_ref());
        if !binder.misfit.missing.is_empty() || !binder.misfit.repeated.is_empty() {
            return Err(binder.misfit);
        }
        let plain_columns = (0..)
            .zip(&bindings)
            .filter(|(_, binding)| !matches!(binding.cells, Cells::Absent))
            .map(|(field, binding)| Some((field, binding.plain_column()?)))
            .collect();
        let header: Vec<String> = header.cells().map(Into::into).collect();
        let tests = [
            &cancelled,
            &forecast,
            &forecast_departure,
            &not_in_service,
            &unscheduled,
            &stops.first,
            &stops.last,
            &stops.skipped,
            &stops.added,
        ];
        let tests: Vec<&BoundTest> = tests.into_iter().flatten().collect();
        let statuses =
            StatusColumn::find_all(&header, &field_columns, &tests, &profile.status_words);
        let sure = statuses.iter().filter(|status| status.heading.is_sure);
        binder.used.extend(sure.map(|status| status.column));
        Ok(Self {
            profile: profile.clone(),
            used_width: binder.used.iter().max().map_or(0, |last| last + 1),
            used: binder.used,
            header,
            plain_columns,
            has_plain_times: bindings
                .iter()
                .all(|binding| binding.encoding.is_none() && binding.pattern.is_none()),
            bindings,
            serial_shift_days: 0,
            statuses,
            cancelled,
            forecast,
            forecast_departure,
            not_in_service,
            unscheduled,
            stops,
        })
    }

    #[inline]
    pub fn binding(&self, field: Field) -> &CellReader {
        &self.bindings[field as usize]
    }

    #[inline]
    pub fn has(&self, field: Field) -> bool {
        !matches!(self.binding(field).cells, Cells::Absent)
    }

    /// Two time columns that are headed as being in different zones, such as `(local)` and `(UTC)`.
    pub fn differently_noted_times(&self) -> Option<[String; 2]> {
        let is_clock = |field: &Field| self.has(*field) && self.binding(*field).encoding.is_none();
        let names: Vec<String> = Field::TIMES
            .into_iter()
            .filter(is_clock)
            .map(|field| self.column_name(field))
            .collect();
        let note = |name: &str| squash(split_note(name).1);
        names
            .array_windows()
            .find(|[a, b]| note(a) != note(b))
            .cloned()
    }

    pub fn is_given_as_delay(&self, field: Field) -> bool {
        matches!(
            self.binding(field).encoding,
            Some(Encoding::DelayMinutes | Encoding::DelaySeconds)
        )
    }

    pub fn has_route_column(&self) -> bool {
        !matches!(self.binding(Field::RouteId).cells, Cells::Constant(_))
    }

    pub fn has_offset_column(&self) -> bool {
        self.bindings.iter().any(|binding| binding.offset.is_some())
    }

    /// Each test that found its column, with what it marks and that column's name.
    pub fn row_tests(&self) -> impl Iterator<Item = (&str, &str, &RowTest)> {
        [
            ("cancelled", &self.cancelled),
            ("a forecast", &self.forecast),
            ("a forecast departure", &self.forecast_departure),
            ("not in service", &self.not_in_service),
            ("unscheduled", &self.unscheduled),
            ("a first stop", &self.stops.first),
            ("a last stop", &self.stops.last),
            ("a skipped stop", &self.stops.skipped),
            ("an added stop", &self.stops.added),
            ("a timepoint", &self.stops.timepoint),
        ]
        .into_iter()
        .filter_map(|(marks, bound)| {
            bound
                .as_ref()
                .map(|bound| (marks, &*self.header[bound.column], &bound.test))
        })
    }

    /// A trip that skips every stop is cancelled too.
    fn cancellation_tests(&self) -> impl Iterator<Item = &BoundTest> {
        self.cancelled.iter().chain(&self.stops.skipped)
    }

    pub fn could_mark_cancellations(&self) -> bool {
        let mut headings = self.statuses.iter().map(|status| status.heading);
        self.cancellation_tests().next().is_some()
            || headings.any(Heading::could_mark_cancellations)
    }

    /// Whether a trip that is not marked is known to have run, even where none is marked.
    pub fn always_marks_cancellations(&self) -> bool {
        let mut headings = self.statuses.iter().map(|status| status.heading);
        self.cancellation_tests()
            .any(|bound| !bound.test.only_if_seen)
            || headings.any(Heading::is_for_cancellations)
    }

    /// Whether the record has a cell for each column that is read, and nothing beyond the header.
    #[inline]
    pub fn fits(&self, record: Record<'_>) -> bool {
        let nothing_beyond =
            || (self.header.len()..record.width()).all(|column| record.cell(column).is_empty());
        record.in_sheet
            || (!record.open_quote && record.width() >= self.used_width && nothing_beyond())
    }

    /// The name of a column that is read, where the record has a formula with no saved result.
    pub fn uncalculated(&self, record: Record<'_>) -> Option<&str> {
        let column = self
            .used
            .iter()
            .find(|&&column| record.cell(column) == UNCALCULATED)?;
        Some(&self.header[*column])
    }

    #[inline(always)]
    pub fn extract<'a>(&'a self, record: Record<'a>) -> RawTrip<'a> {
        let passes = |test: &Option<BoundTest>| {
            test.as_ref()
                .is_some_and(|test| test.passes(record, &self.profile.null))
        };
        let is_unscheduled = passes(&self.unscheduled);
        let is_forecast = passes(&self.forecast);
        let declared = if is_unscheduled || passes(&self.not_in_service) {
            Some(Status::NotInService)
        } else {
            passes(&self.cancelled).then_some(Status::Cancelled)
        };
        let mut fields = [const { Cow::Borrowed("") }; FIELDS];
        match &self.plain_columns {
            Some(columns) => {
                for &(field, column) in columns {
                    fields[field] = record.cell(column).into();
                }
            }
            None => fields = std::array::from_fn(|field| self.bindings[field].text(record)),
        }
        RawTrip {
            fields,
            declared,
            forecast: Forecast {
                departure: match self.forecast_departure {
                    Some(_) => passes(&self.forecast_departure),
                    None => is_forecast,
                },
                arrival: is_forecast,
            },
            remark: is_unscheduled.then_some(Code::UnscheduledTrip),
        }
    }

    pub fn has_sequence(&self) -> bool {
        self.stops.sequence.is_some()
    }

    /// `None` where its sequence is not a number.
    pub fn stop_marks(&self, record: Record<'_>) -> Option<StopMarks> {
        let stops = &self.stops;
        let whole = |column: usize| number::whole(record.cell(column));
        let passes = |test: &Option<BoundTest>| {
            test.as_ref()
                .map(|test| test.passes(record, &self.profile.null))
        };
        let sequence = stops.sequence.map_or(Some(record.line), whole)?;
        let by_sequence = stops
            .sequence
            .and(stops.starts_at)
            .map(|start| sequence <= start);
        Some(StopMarks {
            sequence,
            scheduled_sequence: stops
                .scheduled_sequence
                .and_then(whole)
                .and_then(nonmax::NonMaxU32::new),
            is_first: passes(&stops.first).or(by_sequence),
            is_last: passes(&stops.last),
            is_timepoint: passes(&stops.timepoint),
            is_skipped: passes(&stops.skipped) == Some(true),
            is_added: passes(&stops.added) == Some(true),
        })
    }

    /// Empty where the export names none.
    pub fn pattern<'a>(&self, record: Record<'a>) -> &'a str {
        self.optional_cell(record, self.stops.pattern)
    }

    /// Empty where the export names none.
    pub fn stop_name<'a>(&self, record: Record<'a>) -> &'a str {
        self.optional_cell(record, self.stops.name)
    }

    fn optional_cell<'a>(&self, record: Record<'a>, column: Option<usize>) -> &'a str {
        let cell = column.map(|column| unless_null(record.cell(column), &self.profile.null));
        cell.filter(|cell| !is_null_marker(cell)).unwrap_or("")
    }

    /// The header's own name for a field's column, for messages.
    pub fn column_name(&self, field: Field) -> String {
        match &self.binding(field).cells {
            Cells::Absent => field.to_string(),
            Cells::Column(column) => self.header[*column].clone(),
            Cells::Joined(columns, _) => columns
                .iter()
                .map(|&column| self.header[column].as_str())
                .collect::<Vec<_>>()
                .join(" + "),
            Cells::Constant(value) => format!("always {}", quoted(value)),
        }
    }

    pub fn mapping(&self) -> BTreeMap<Field, String> {
        Field::ALL
            .iter()
            .filter(|&&field| self.has(field))
            .map(|&field| (field, self.column_name(field)))
            .collect()
    }

    pub fn reads(&self, column: usize) -> bool {
        self.used.contains(&column)
    }

    pub fn unused_columns(&self) -> Vec<String> {
        let unused = self
            .header
            .iter()
            .enumerate()
            .filter(|(column, name)| !self.used.contains(column) && !name.is_empty());
        unused.map(|(_, name)| name.clone()).collect()
    }
}
