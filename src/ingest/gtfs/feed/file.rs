//! One file of a feed in memory, by column. Every value is an integer: text is its place in a sorted list.

use std::cmp::Ordering;
use std::ops::{Index, IndexMut, Range};

use ecow::EcoString;
use rayon::prelude::*;

use super::column::Column;
use super::fault::{Code, Fault};
use super::spec::Spec;
use crate::ingest::read::input::FileDigest;
use crate::model::flag::Severity;

pub struct FeedFile {
    pub spec: &'static Spec,
    /// One for each field.
    pub columns: Vec<Column>,
    /// Whether each column holds places in `texts`.
    pub is_text: Vec<bool>,
    pub texts: Vec<EcoString>,
    pub lines: Vec<u32>,
    /// The table's columns after `source_line`.
    pub derived: Vec<Column>,
    pub faults: Vec<Fault>,
    /// `None` if the feed lacks the file.
    pub reading: Option<Reading>,
}

#[derive(Default)]
pub struct Reading {
    pub digest: FileDigest,
    pub rows_read: u64,
    pub blank_lines: u64,
    pub ignored_columns: Vec<String>,
    /// The fields that its header names.
    pub fields: Vec<&'static str>,
    /// Their places in it, in order.
    pub columns: Vec<usize>,
    /// Those cells of each row with a fault, in order of line.
    pub faulty_rows: Vec<Box<str>>,
}

/// What a check finds in a row: the fault, and the field that has it.
pub type Finding = Option<(Code, &'static str)>;

impl FeedFile {
    pub fn new(spec: &'static Spec) -> Self {
        Self {
            spec,
            columns: vec![Column::EMPTY; spec.fields.len()],
            is_text: spec
                .fields
                .iter()
                .map(|field| field.kind().is_text())
                .collect(),
            texts: Vec::new(),
            lines: Vec::new(),
            derived: Vec::new(),
            faults: Vec::new(),
            reading: None,
        }
    }

    pub fn rows(&self) -> Range<usize> {
        0..self.lines.len()
    }

    pub fn has_column(&self, field: &str) -> bool {
        self.reading
            .as_ref()
            .is_some_and(|reading| reading.fields.contains(&field))
    }

    /// Empty for null.
    pub fn text(&self, field: &str, row: usize) -> &str {
        self[field]
            .get(row)
            .map_or("", |place| &self.texts[place as usize])
    }

    pub fn all_texts(&self, field: &'static str) -> impl Iterator<Item = &str> {
        self.rows().map(move |row| self.text(field, row))
    }

    /// Turns a column of ids into the numbers of the rows that they name.
    pub fn number(&mut self, field: &str, number: impl Fn(&Self, usize) -> Option<i64>) {
        self[field] = self.rows().map(|row| number(self, row)).collect();
        if let Some(place) = self.spec.place(field) {
            self.is_text[place] = false;
        }
    }

    /// An empty `field` stands for the whole row.
    pub fn fault(&self, row: usize, code: Code, field: &str, severity: Severity) -> Fault {
        Fault {
            line: self.lines[row],
            field: self.spec.place(field).map(|place| place as u8),
            code,
            severity,
        }
    }

    fn findings(
        &self,
        severity: Severity,
        check: impl Fn(&Self, usize) -> Finding,
    ) -> Vec<(usize, Fault)> {
        let found = |row| {
            check(self, row).map(|(code, field)| (row, self.fault(row, code, field, severity)))
        };
        self.rows().filter_map(found).collect()
    }

    pub fn warn_where(&mut self, check: impl Fn(&Self, usize) -> Finding) {
        let findings = self.findings(Severity::Warn, check);
        self.faults
            .extend(findings.into_iter().map(|(_, fault)| fault));
    }

    pub fn exclude_where(&mut self, check: impl Fn(&Self, usize) -> Finding) {
        self.exclude(self.findings(Severity::Exclude, check));
    }

    /// `findings` are in order of row.
    pub fn exclude(&mut self, findings: Vec<(usize, Fault)>) {
        if findings.is_empty() {
            return;
        }
        let mut excluded = findings.iter().map(|&(row, _)| row).peekable();
        let kept = self.rows().filter(|row| excluded.next_if_eq(row).is_none());
        self.gather(&kept.map(|row| row as u32).collect::<Vec<_>>());
        self.faults
            .extend(findings.into_iter().map(|(_, fault)| fault));
    }

    fn gather(&mut self, rows: &[u32]) {
        self.columns
            .par_iter_mut()
            .chain(&mut self.derived)
            .for_each(|column| column.gather(rows));
        self.lines = rows.iter().map(|&row| self.lines[row as usize]).collect();
    }

    fn compare(&self, fields: usize, a: usize, b: usize) -> Ordering {
        let mut orders = self.columns[..fields]
            .iter()
            .map(|column| column.get(a).cmp(&column.get(b)));
        orders
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    }

    /// Sorts by key and leaves one row for each. Where rows with one key differ, all are excluded:
    /// keeping the first would let the order of lines decide.
    pub fn settle_keys(&mut self) {
        let keys = self.spec.key_fields;
        let all = self.columns.len();
        let order = self.order_of_keys();
        let mut kept = Vec::with_capacity(order.len());
        let mut faults = Vec::new();
        for group in order.chunk_by(|&a, &b| self.compare(keys, a as usize, b as usize).is_eq()) {
            let agree = group[1..]
                .iter()
                .all(|&row| self.compare(all, group[0] as usize, row as usize).is_eq());
            let (code, excluded) = if agree {
                (Code::DuplicateRow, &group[1..])
            } else {
                (Code::ConflictingKey, group)
            };
            kept.extend(agree.then_some(group[0]));
            faults.extend(
                excluded
                    .iter()
                    .map(|&row| self.fault(row as usize, code, "", Severity::Exclude)),
            );
        }
        // A country's stop times leave no memory to spare.
        drop(order);
        self.faults.extend(faults);
        self.gather(&kept);
    }

    /// Rows with one key stay in order of line.
    fn order_of_keys(&self) -> Vec<u32> {
        let mut order: Vec<u32> = self.rows().map(|row| row as u32).collect();
        order.par_sort_by(|&a, &b| self.compare(self.spec.key_fields, a as usize, b as usize));
        order
    }

    /// The stretches of rows that share a value of `field`.
    pub fn groups(&self, field: &str) -> Vec<Range<usize>> {
        let column = &self[field];
        let mut groups = Vec::<Range<usize>>::new();
        for row in self.rows() {
            match groups.last_mut() {
                Some(group) if column.get(group.start) == column.get(row) => group.end += 1,
                _ => groups.push(row..row + 1),
            }
        }
        groups
    }

    /// Derives two columns: the first and last number of the rows elsewhere that belong to each row here.
    pub fn derive_ranges(&mut self, owners: impl Iterator<Item = Option<usize>>) {
        let mut first = Column::EMPTY;
        let mut last = Column::EMPTY;
        for (owner, number) in owners
            .zip(1..)
            .filter_map(|(owner, number)| Some((owner?, number)))
        {
            if first.get(owner).is_none() {
                first.set(owner, number);
            }
            last.set(owner, number);
        }
        self.derived.extend([first, last]);
    }

    /// The rows elsewhere that belong to `row`, once [`Self::derive_ranges`] has run.
    pub fn range(&self, row: usize) -> Range<usize> {
        self.derived[0]
            .target(row)
            .map_or(0..0, |first| first..self.derived[1].at(row) as usize)
    }
}

/// Field names come from this program, never from a feed.
impl Index<&str> for FeedFile {
    type Output = Column;

    fn index(&self, field: &str) -> &Column {
        &self.columns[self.spec.place(field).unwrap_or(usize::MAX)]
    }
}

impl IndexMut<&str> for FeedFile {
    fn index_mut(&mut self, field: &str) -> &mut Column {
        let place = self.spec.place(field).unwrap_or(usize::MAX);
        &mut self.columns[place]
    }
}
