//! Finds the columns that a profile names in a header.

use super::cell_reader::{BoundStops, BoundTest, CellReader, Cells};
use super::profile::{RowTest, Source, Stops};
use crate::model::id::squash;
use crate::model::trip::Field;

/// Why a profile does not fit a header.
#[derive(Debug, Clone, Default)]
pub struct Misfit {
    pub found: usize,
    pub missing: Vec<String>,
    pub repeated: Vec<String>,
}

pub struct HeaderLookup {
    /// Each header cell, squashed: whole, and without a note in brackets at its end.
    pub names: Vec<[String; 2]>,
    pub used: Vec<usize>,
    pub misfit: Misfit,
}

/// `Arrival (local)` as `Arrival` and `local`.
pub fn split_note(name: &str) -> (&str, &str) {
    name.strip_suffix([')', ']'])
        .and_then(|open| open.rsplit_once(['(', '[']))
        .unwrap_or((name, ""))
}

impl HeaderLookup {
    fn find(&mut self, wanted: &[String]) -> Option<usize> {
        let mut attempts = [0, 1]
            .into_iter()
            .flat_map(|form| wanted.iter().map(move |name| (form, name)));
        let (name, form, column) = attempts.find_map(|(form, name)| {
            let squashed = Some(squash(name)).filter(|squashed| !squashed.is_empty())?;
            Some((
                name,
                form,
                self.names
                    .iter()
                    .position(|header| header[form] == squashed)?,
            ))
        })?;
        if self.names[column + 1..]
            .iter()
            .any(|other| other[form] == self.names[column][form])
        {
            self.misfit.repeated.push(name.clone());
        }
        self.misfit.found += 1;
        self.used.push(column);
        Some(column)
    }

    fn require(&mut self, wanted: &[String]) -> Option<usize> {
        let found = self.find(wanted);
        if found.is_none() {
            self.misfit.missing.extend(wanted.first().cloned());
        }
        found
    }

    fn named(&mut self, name: Option<&String>) -> Option<usize> {
        self.require(std::slice::from_ref(name?))
    }

    pub fn field(
        &mut self,
        field: Field,
        source: &Source,
        everywhere_null: &[String],
    ) -> CellReader {
        let may_lack =
            source.value.is_some() || (source.optional && !Field::REQUIRED.contains(&field));
        let cells = if source.join.is_empty() {
            let column = if may_lack {
                self.find(&source.column)
            } else {
                self.require(&source.column)
            };
            column
                .map(Cells::Column)
                .or(source.value.clone().map(Cells::Constant))
                .unwrap_or_default()
        } else {
            let columns = source
                .join
                .iter()
                .filter_map(|name| self.named(Some(name)))
                .collect();
            Cells::Joined(columns, source.with.clone().unwrap_or("-".into()))
        };
        CellReader {
            cells,
            null: [&source.null, everywhere_null].concat(),
            date: self
                .named(source.date.as_ref())
                .or_else(|| self.find(source.date_if_present.as_slice())),
            offset: self.named(source.offset.as_ref()),
            encoding: source.encoding,
            pattern: source.pattern.clone(),
        }
    }

    pub fn stops(&mut self, stops: &Stops) -> BoundStops {
        BoundStops {
            sequence: self.named(stops.sequence.as_ref()),
            starts_at: stops.starts_at,
            scheduled_sequence: self.find(stops.scheduled_sequence.as_slice()),
            pattern: self.find(stops.pattern.as_slice()),
            name: self.find(stops.name.as_slice()),
            timepoint: self.test(stops.timepoint.as_ref()),
            first: self.test(stops.first.as_ref()),
            last: self.test(stops.last.as_ref()),
            skipped: self.test(stops.skipped.as_ref()),
            added: self.test(stops.added.as_ref()),
        }
    }

    pub fn test(&mut self, test: Option<&RowTest>) -> Option<BoundTest> {
        let test = test?;
        let column = if test.optional {
            self.find(&test.column)
        } else {
            self.require(&test.column)
        };
        Some(BoundTest {
            column: column?,
            test: test.clone(),
        })
    }
}
