//! Reads one file of a feed, checking each cell against its field.

use ecow::EcoString;
use foldhash::HashMap;

use super::archive::Archive;
use super::fare_spec::FARE_LEG_RULES;
use super::fault::{Code, Fault};
use super::file::{FeedFile, Reading};
use super::spec::{Field, Need, STOP_TIMES, Spec};
use super::value::{Ids, Kind, Value};
use crate::error::Result;
use crate::ingest::read::batch::Record;
use crate::model::flag::Severity;
use crate::model::words::{clip, list};

/// Columns of stop_times.txt that give a window or an area in place of a time or a stop.
const ON_DEMAND: [&str; 4] = [
    "location_id",
    "location_group_id",
    "start_pickup_drop_off_window",
    "end_pickup_drop_off_window",
];

/// The table is empty if the feed lacks the file. `seen` is told of every row, excluded or not.
pub fn read(
    archive: &Archive<'_>,
    spec: &'static Spec,
    ids: &Ids,
    mut seen: impl FnMut(&[Option<i64>]),
) -> Result<FeedFile> {
    let mut table = FeedFile::new(spec);
    if !archive.has(spec.file) {
        return Ok(table);
    }
    let mut reading = Reading::default();
    let mut reader = None::<RowReader<'_>>;
    reading.digest = archive.stream(spec.file, |record| {
        if record.cells().all(str::is_empty) {
            reading.blank_lines += 1;
        } else if let Some(reader) = &mut reader {
            reading.rows_read += 1;
            reader.read(record, &mut table);
            seen(&reader.values);
        } else {
            let bound = RowReader::bind(spec, record, ids, &mut reading);
            reader = Some(bound.map_err(|why| archive.problem(spec.file, why))?);
        }
        Ok(())
    })?;
    table.reading = Some(reading);
    if let Some(reader) = reader {
        sort_texts(&mut table, reader.texts);
    }
    Ok(table)
}

struct RowReader<'a> {
    ids: &'a Ids,
    width: usize,
    /// The fields worth looking at, each with its column in the file.
    bound: Vec<(usize, Option<usize>)>,
    on_demand_columns: Vec<usize>,
    /// Columns that are not imported, and could narrow a fare rule.
    unread_conditions: Vec<usize>,
    texts: HashMap<EcoString, u32>,
    /// The row last read.
    values: Vec<Option<i64>>,
}

impl<'a> RowReader<'a> {
    fn bind(
        spec: &Spec,
        header: Record<'_>,
        ids: &'a Ids,
        reading: &mut Reading,
    ) -> Result<Self, String> {
        let mut bound = Vec::new();
        let mut missing = Vec::new();
        for (place, Field(name, _, need)) in spec.fields.iter().enumerate() {
            let mut columns = (0..header.width()).filter(|&column| header.cell(column) == *name);
            let column = columns.next();
            if columns.next().is_some() {
                return Err(format!(
                    "line {} names the column {name} twice. Remove one.",
                    header.line
                ));
            }
            reading.fields.extend(column.map(|_| name));
            reading.columns.extend(column);
            if column.is_none() && *need == Need::Required {
                missing.push(name);
            }
            if column.is_some() || matches!(need, Need::Required | Need::Expected) {
                bound.push((place, column));
            }
        }
        if spec.required && !missing.is_empty() {
            return Err(format!(
                "the header on line {} lacks {}. GTFS needs these names, in lower case and between commas.",
                header.line,
                list(missing, 9)
            ));
        }
        reading.columns.sort_unstable();
        let is_ignored =
            |name: &&str| !name.is_empty() && spec.fields.iter().all(|field| field.name() != *name);
        reading.ignored_columns = header.cells().filter(is_ignored).map(clip).collect();
        let values = vec![None; spec.fields.len()];
        let is_on_demand = |&column: &usize| {
            spec.file == STOP_TIMES.file && ON_DEMAND.contains(&header.cell(column))
        };
        let on_demand_columns = (0..header.width()).filter(is_on_demand).collect();
        let is_condition =
            |&column: &usize| spec.file == FARE_LEG_RULES.file && is_ignored(&header.cell(column));
        let unread_conditions = (0..header.width()).filter(is_condition).collect();
        Ok(Self {
            ids,
            unread_conditions,
            width: header.width(),
            bound,
            on_demand_columns,
            texts: HashMap::default(),
            values,
        })
    }

    #[inline]
    fn read(&mut self, record: Record<'_>, table: &mut FeedFile) {
        let mut is_kept = true;
        let mut fault = |code, field: Option<usize>, excludes: bool| {
            let severity = if excludes {
                Severity::Exclude
            } else {
                Severity::Warn
            };
            table.faults.push(Fault {
                line: record.line,
                field: field.map(|field| field as u8),
                code,
                severity,
            });
            is_kept &= !excludes;
        };
        let is_filled = |column: usize| !record.cell(column).is_empty();
        if record.open_quote || (self.width..record.width()).any(is_filled) {
            self.values.fill(None);
            return fault(Code::MalformedRow, None, true);
        }
        if self.on_demand_columns.iter().copied().any(is_filled) {
            self.values.fill(None);
            return fault(Code::OnDemand, None, true);
        }
        if self.unread_conditions.iter().copied().any(is_filled) {
            fault(Code::UnreadCondition, None, false);
        } else if record.width() < self.width {
            fault(Code::ShortRow, None, false);
        }
        for &(place, column) in &self.bound {
            let Field(_, kind, need) = table.spec.fields[place];
            let cell = column.map_or("", |column| record.cell(column));
            self.values[place] = None;
            if cell.is_empty() {
                if matches!(need, Need::Required | Need::Expected) {
                    fault(Code::MissingValue, Some(place), need == Need::Required);
                }
                continue;
            }
            match kind.read(cell, self.ids) {
                Some(Value::Number(number)) => self.values[place] = Some(number),
                Some(Value::Text) => {
                    if cell.contains('\n') {
                        fault(Code::LineBreak, Some(place), false);
                    } else if has_stray_quote(cell) {
                        fault(Code::StrayQuote, Some(place), false);
                    }
                    let known = self.texts.get(cell).copied();
                    let next = self.texts.len() as u32;
                    let number =
                        known.unwrap_or_else(|| *self.texts.entry(cell.into()).or_insert(next));
                    self.values[place] = Some(number.into());
                }
                None => {
                    let is_reference = matches!(kind, Kind::Reference(_));
                    let code = if is_reference {
                        Code::UnknownReference
                    } else {
                        Code::InvalidValue
                    };
                    fault(
                        code,
                        Some(place),
                        matches!(need, Need::Required | Need::Decisive),
                    );
                }
            }
        }
        if is_kept {
            for &(place, _) in &self.bound {
                self.values[place]
                    .into_iter()
                    .for_each(|value| table.columns[place].set(table.lines.len(), value));
            }
            table.lines.push(record.line);
        }
    }
}

/// The reader leaves the outer quotes on a cell such as `"The "Old" Mill"`.
fn has_stray_quote(cell: &str) -> bool {
    let inside = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside.is_some_and(|inside| inside.contains('"'))
}

/// Renumbers the texts in their own order, so that comparing numbers compares texts.
fn sort_texts(table: &mut FeedFile, texts: HashMap<EcoString, u32>) {
    let mut texts: Vec<_> = texts.into_iter().collect();
    texts.sort_unstable();
    let mut ranks = vec![0; texts.len()];
    for (rank, (_, number)) in (0..).zip(&texts) {
        ranks[*number as usize] = rank;
    }
    let rows = table.rows();
    for (column, _) in table
        .columns
        .iter_mut()
        .zip(&table.is_text)
        .filter(|&(_, &is_text)| is_text)
    {
        *column = rows
            .clone()
            .map(|row| column.get(row).map(|number| ranks[number as usize]))
            .collect();
    }
    table.texts = texts.into_iter().map(|(text, _)| text).collect();
}

/// Fetches the text of the rows with faults. Some faults show only once other files are read, and
/// a second pass costs less than keeping every row's text until then.
pub fn recall_faulty_rows(archive: &Archive<'_>, table: &mut FeedFile) -> Result<()> {
    let Some(reading) = table.reading.as_mut().filter(|_| !table.faults.is_empty()) else {
        return Ok(());
    };
    table
        .faults
        .sort_by_key(|fault| (fault.line, fault.field, fault.severity));
    // An unreadable value is stored as empty, which a later check may report again.
    table
        .faults
        .dedup_by_key(|fault| (fault.line, fault.field, fault.severity));
    let mut wanted = table
        .faults
        .chunk_by(|a, b| a.line == b.line)
        .map(|faults| &faults[0])
        .peekable();
    let digest = archive.stream(table.spec.file, |record| {
        if let Some(fault) = wanted.next_if(|fault| fault.line == record.line) {
            // No text of another column is sealed, and in a malformed row any cell may be from one.
            let columns = reading
                .columns
                .iter()
                .filter(|_| fault.code != Code::MalformedRow);
            let cells = Vec::from_iter(columns.map(|&column| record.cell(column)));
            reading
                .faulty_rows
                .push(cells.join(",").trim_end_matches(',').into());
        }
        Ok(())
    })?;
    if digest != reading.digest {
        return Err(archive.problem(
            table.spec.file,
            "it changed while it was being read. Try again.",
        ));
    }
    Ok(())
}
