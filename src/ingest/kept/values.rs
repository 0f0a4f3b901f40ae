//! Every row's kept values, as numbers that the order of the input cannot change.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::cells::Cells;
use crate::error::{Result, fail};
use crate::ingest::ledger::{Ledger, Origin, Row};
use crate::ingest::names::Names;
use crate::model::aliases::Aliases;
use crate::model::kept::{MAX_COLUMNS, MAX_VALUES, spelling};
use crate::model::lookup::{Entry, LookupKey, Timelines};
use crate::model::policy::Corrections;
use crate::model::words::{clip, list, number, quoted};

/// What the sources hold, until the rows are in order.
#[derive(Default)]
pub struct Gathered {
    pub cells: BTreeMap<u16, Cells>,
    pub entries: Vec<Entry>,
    /// Of the look-ups, by source.
    pub file_names: BTreeMap<u16, String>,
}

#[derive(Default)]
pub struct Kept {
    /// In order of name.
    pub columns: Vec<Column>,
    pub entries: Vec<Entry>,
}

pub struct Column {
    pub name: String,
    pub lookup_key: Option<LookupKey>,
    /// In natural order.
    pub values: Vec<String>,
    pub first_value_no: u32,
    /// By place in the ledger; 0 for none.
    pub value_nos: Vec<u32>,
}

impl Gathered {
    /// Of the columns that will be kept.
    pub fn names(&self) -> BTreeSet<&str> {
        let of_exports = self
            .cells
            .values()
            .flat_map(|cells| &cells.columns)
            .map(|column| &column.name);
        let of_lookups = self.entries.iter().map(|entry| &entry.name);
        of_exports.chain(of_lookups).map(String::as_str).collect()
    }

    /// The ledger must be sorted.
    pub fn settle(self, ledger: &Ledger, aliases: &Aliases) -> Result<Kept> {
        let names = self.names();
        if names.len() > MAX_COLUMNS {
            fail!(
                "{} columns would be kept, and the limit is {MAX_COLUMNS}: {}. Keep fewer, or \
                 take some out of a look-up.",
                names.len(),
                list(&names, 40)
            );
        }
        let origins: Vec<Origin> = match names.is_empty() {
            true => Vec::new(),
            false => ledger.rows.par_iter().map(Row::origin).collect(),
        };
        let made: Vec<_> = names
            .par_iter()
            .map(|name| self.column(name, ledger, &origins, aliases))
            .collect();
        let mut columns = made.into_iter().collect::<Result<Vec<_>>>()?;
        let mut values_before = 0;
        for column in &mut columns {
            column.first_value_no += values_before;
            for number in &mut column.value_nos {
                *number += if *number == 0 { 0 } else { values_before };
            }
            values_before += column.values.len() as u32;
        }
        Ok(Kept {
            columns,
            entries: self.entries,
        })
    }

    /// With its values numbered from 1. `origins` are those of the ledger's rows.
    fn column(
        &self,
        name: &str,
        ledger: &Ledger,
        origins: &[Origin],
        aliases: &Aliases,
    ) -> Result<Column> {
        let lookup_key = self
            .entries
            .iter()
            .find(|entry| entry.name == name)
            .map(|entry| entry.key);
        let (spellings, mut value_nos) = match lookup_key {
            Some(key) => self
                .looked_up(name, key, ledger)
                .map_err(|error| error.in_source(self.last_to_give(name)))?,
            None => self.exported(name, origins),
        };
        let values = renumber(&spellings, &mut value_nos, aliases, name);
        if values.len() > MAX_VALUES {
            fail!(
                "the kept column {name} has more than the limit of {} different values. Seal fewer exports in one file.",
                number(MAX_VALUES as u64)
            );
        }
        Ok(Column {
            name: name.into(),
            lookup_key,
            values,
            first_value_no: 1,
            value_nos,
        })
    }

    /// Spellings, and for each row one more than the place of its own.
    fn exported(&self, name: &str, rows: &[Origin]) -> (Vec<String>, Vec<u32>) {
        let mut spellings = Vec::new();
        let mut by_source = vec![
            None;
            self.cells
                .keys()
                .last()
                .map_or(0, |&last| usize::from(last) + 1)
        ];
        for (&source, cells) in &self.cells {
            if let Some(column) = cells.columns.iter().find(|column| column.name == name) {
                by_source[usize::from(source)] =
                    Some((cells, &column.by_line, spellings.len() as u32));
                spellings.extend_from_slice(&column.spellings);
            }
        }
        let number = |row: &Origin| {
            let (cells, by_line, before) = (*by_source.get(usize::from(row.source))?)?;
            Some(by_line[cells.place_of(row.line)?])
                .filter(|&own| own != 0)
                .map(|own| before + own)
        };
        (
            spellings,
            rows.iter().map(|row| number(row).unwrap_or(0)).collect(),
        )
    }

    fn looked_up(
        &self,
        name: &str,
        key: LookupKey,
        ledger: &Ledger,
    ) -> Result<(Vec<String>, Vec<u32>)> {
        let own = || self.entries.iter().filter(|entry| entry.name == name);
        let file = |entry| self.file_name(entry);
        let files = list(own().map(file).collect::<BTreeSet<_>>(), 5);
        if self
            .cells
            .values()
            .flat_map(|cells| &cells.columns)
            .any(|column| column.name == name)
        {
            fail!(
                "{files} gives {name}, and so does an export. Rename that column of the look-up, \
                 or pass --keep {name}= to leave the export's out."
            );
        }
        if own().any(|entry| entry.key != key) {
            fail!("{files} give {name} by different keys. Rename that column in one of them.");
        }
        let subjects = if key == LookupKey::Vehicle {
            &ledger.vehicles
        } else {
            &ledger.routes
        };
        let mut spellings = Vec::new();
        let add = |value: &str| {
            spellings.extend((!value.is_empty()).then(|| spelling(value)));
            if value.is_empty() {
                0
            } else {
                spellings.len() as u32
            }
        };
        let timelines = match Timelines::new(own(), |subject| subjects.find(subject), add) {
            Ok(timelines) => timelines,
            Err([a, b]) => fail!("{}", self.overlap(a, b)),
        };
        let subject_no =
            |row: &Row| timelines.subject_no(key, row.vehicle, row.route, &row.trip_id);
        let number = |row: &Row| timelines.value_no(subject_no(row), row.service_day());
        let numbers: Vec<u32> = ledger.rows.par_iter().map(number).collect();
        // Holidays may lie outside a week's export, but no fleet list is wholly of other buses.
        let example = ledger.rows.first().and_then(|first| match key {
            LookupKey::Date => None,
            LookupKey::Trip => ledger
                .rows
                .iter()
                .all(|row| subject_no(row) == 0)
                .then(|| quoted(&first.trip_id)),
            _ => own()
                .all(|entry| subjects.find(&entry.subject).is_none())
                .then(|| quoted(subjects.name(1))),
        });
        if let Some(example) = example {
            fail!(
                "{files} covers no trip. Write each {key} as the export does, such as {example}."
            );
        }
        Ok((spellings, numbers))
    }

    /// The source of the last look-up that has the column `name`.
    fn last_to_give(&self, name: &str) -> u16 {
        let own = self.entries.iter().filter(|entry| entry.name == name);
        own.map(|entry| entry.source).max().unwrap_or(1)
    }

    fn file_name(&self, entry: &Entry) -> String {
        let name = self.file_names.get(&entry.source);
        name.map(|name| clip(name)).unwrap_or_default()
    }

    /// What to say of two entries that give one column a value on the same date.
    fn overlap(&self, a: &Entry, b: &Entry) -> String {
        let whose = match a.key {
            LookupKey::Date => String::new(),
            _ => format!(" of {}", quoted(&a.subject)),
        };
        let (other, remedy) = match a.source == b.source {
            true => (
                String::new(),
                "Set their from and to so that no date is in both.",
            ),
            false => (
                format!("{}, ", self.file_name(b)),
                "To replace a look-up of an earlier sealed file, give the new one its name.",
            ),
        };
        format!(
            "{}, line {}, and {other}line {} overlap: both give the {}{whose} on the same date. {remedy}",
            self.file_name(a),
            a.line,
            b.line,
            a.name
        )
    }
}

/// Gives the values that rows have, each once and in natural order, and numbers the rows by them.
fn renumber(
    spellings: &[String],
    value_nos: &mut [u32],
    aliases: &Aliases,
    column: &str,
) -> Vec<String> {
    let mut is_used = vec![false; spellings.len() + 1];
    value_nos
        .iter()
        .for_each(|&number| is_used[number as usize] = true);
    let mut names = Names::default();
    let number =
        |(spelling, is_used): (&String, &bool)| if *is_used { names.number(spelling) } else { 0 };
    let unsorted: Vec<u32> = std::iter::once(0)
        .chain(spellings.iter().zip(&is_used[1..]).map(number))
        .collect();
    let sorted = names.sort(aliases, column);
    let renumbered = Vec::from_iter(unsorted.iter().map(|&old| sorted[old as usize]));
    value_nos
        .iter_mut()
        .for_each(|number| *number = renumbered[*number as usize]);
    names.iter().map(|(_, value)| value.to_owned()).collect()
}

impl Kept {
    /// A row's number for each column, or 0.
    pub fn values_of(&self, place: u32) -> impl Iterator<Item = u32> {
        let columns = self.columns.iter();
        columns.map(move |column| column.value_nos[place as usize])
    }

    /// Of copies of one trip that differ in a kept value, puts first the one that is to stand: the latest export's
    /// where later wins, and then the fullest. Copies that agree stay as they are.
    pub fn put_best_first(&self, copies: &mut [u32], rows: &[Row], corrections: Corrections) {
        let values = |place: u32| self.values_of(place);
        if copies
            .iter()
            .any(|&copy| values(copy).ne(values(copies[0])))
        {
            copies.sort_by_cached_key(|&copy| {
                let row = &rows[copy as usize];
                (
                    row.status,
                    row.age(corrections),
                    values(copy).filter(|&number| number == 0).count(),
                    Vec::from_iter(values(copy)),
                )
            });
        }
    }
}
