//! Gathers the exports, exceptions and notes, and compares their rows.

use std::collections::BTreeMap;

use foldhash::HashSet;
use rusqlite::Connection;

use super::aliases::{self, AliasFiles};
use super::dealings::{self, Dealings};
use super::exceptions::coverage::Coverage;
use super::exceptions::{self, Exception};
use super::export::{self, HowRead};
use super::folder::subfolders::{self, Subfolders};
use super::gtfs::last_stops::flag_short_trips;
use super::kept::{self, values::Gathered};
use super::ledger::Ledger;
use super::lone_dates;
use super::notes::{self, Note};
use super::options::ReadOptions;
use super::parse::date::DateOrder;
use super::read::container::Container;
use super::read::input::Input;
use super::settled::Settled;
use super::visits;
use super::{Progress, dedupe, from_sealed};
use crate::error::{Result, fail};
use crate::model::policy::Policy;
use crate::store::contract::dealings::entries;
use crate::store::kept::lookup_entries;
use crate::store::source::{Source, SourceKind};

/// Everything read so far.
pub struct Intake<'a> {
    policy: Policy,
    progress: Progress<'a>,
    ledger: Ledger,
    exports: Vec<(String, HowRead)>,
    export_hashes: HashSet<String>,
    last_opened: Option<Container<'a>>,
    exceptions: Vec<Exception>,
    exception_files: Vec<(u16, &'a Input)>,
    notes: Vec<Note>,
    kept: Gathered,
    aliases: AliasFiles,
    dealings: Dealings,
    /// By source, where nobody has said whether subfolders are zones.
    possible_zones: BTreeMap<u16, String>,
    carried_ledger: bool,
}

impl<'a> Intake<'a> {
    pub fn new(policy: Policy, progress: Progress<'a>) -> Self {
        Self {
            policy,
            progress,
            ledger: Ledger::default(),
            exports: Vec::new(),
            export_hashes: HashSet::default(),
            last_opened: None,
            exceptions: Vec::new(),
            exception_files: Vec::new(),
            notes: Vec::new(),
            kept: Gathered::default(),
            aliases: AliasFiles::default(),
            dealings: Dealings::default(),
            possible_zones: BTreeMap::new(),
            carried_ledger: false,
        }
    }

    pub fn add_export(
        &mut self,
        id: u16,
        input: &'a Input,
        options: &ReadOptions,
    ) -> Result<Source> {
        let container = options.open(input, self.last_opened.take())?;
        let read = || export::read(&container, options, &self.policy.rows, id, self.progress);
        let mut export = container.guessing_keys(read)?;
        if !self.export_hashes.insert(export.digest.sha256.clone()) {
            export.how_read.other_sheets.clear();
        }
        self.last_opened = Some(container);
        let mut ledger = export.ledger;
        if let Some(folder) = &options.folder {
            let lines = ledger.rows.iter().map(|row| row.line);
            ledger.cells.add_constant(subfolders::COLUMN, folder, lines);
            match (subfolders::zone(folder), options.subfolders) {
                (Some(zone), Some(Subfolders::Zones)) => ledger.put_in_zone(zone),
                (Some(zone), None) => _ = self.possible_zones.insert(id, zone.into()),
                _ => {}
            }
        }
        self.kept
            .cells
            .insert(id, std::mem::take(&mut ledger.cells));
        if ledger.rows.is_empty() {
            return Err(
                input.problem("it has a header but no trips. Export it again with its rows.")
            );
        }
        let rows_read = if export.how_read.row_per_stop {
            ledger.calls.row_count()
        } else {
            ledger.rows.len()
        };
        let digest = export.digest;
        let source = Source {
            trip_count: ledger.rows.len() as u64,
            skipped_lines: ledger
                .skipped
                .iter()
                .map(|run| u64::from(run.line_count))
                .sum(),
            how_read: serde_json::to_string(&export.how_read)?,
            read_options: serde_json::to_string(options)?,
            profile: export.profile_text,
            ..Source::plain(
                id,
                SourceKind::Trips,
                &input.name,
                digest.sha256,
                digest.size_bytes,
                rows_read as u64,
            )
        };
        self.exports.push((input.name.clone(), export.how_read));
        self.ledger.append(ledger);
        Ok(source)
    }

    /// Whether it could join the exports that were tried before it. Its rows are not kept.
    pub fn try_export(&mut self, input: &'a Input, options: &ReadOptions) -> Result<()> {
        self.add_export(1, input, options)?;
        self.ledger = Ledger::default();
        self.check_clocks_compare().map_err(|error| {
            self.exports.pop();
            input.problem(error)
        })
    }

    /// Trips that were derived from an archive stand where an export's would.
    pub fn add_derived(&mut self, source: &Source, how_read: HowRead, mut ledger: Ledger) {
        self.kept
            .cells
            .insert(source.id, std::mem::take(&mut ledger.cells));
        self.exports.push((source.name.clone(), how_read));
        self.ledger.append(ledger);
    }

    pub fn add_exceptions(
        &mut self,
        id: u16,
        input: &'a Input,
        options: &ReadOptions,
    ) -> Result<Source> {
        let file = exceptions::read(input, id, options.date_order)?;
        let mut source = plain_source(id, SourceKind::Exceptions, input, file.exceptions.len())?;
        source.read_options = sealed_order(file.date_order);
        source.how_read = serde_json::to_string(&file.unread)?;
        self.exceptions.extend(file.exceptions);
        self.exception_files.push((id, input));
        Ok(source)
    }

    pub fn add_lookup(&mut self, id: u16, input: &Input, options: &ReadOptions) -> Result<Source> {
        let file = kept::lookup::read(input, id, options.date_order, &options.keep)?;
        self.kept.entries.extend(file.entries);
        self.kept.file_names.insert(id, input.name.clone());
        let mut how_read = serde_json::to_value(&file.unread)?;
        how_read["kept"] = serde_json::to_value(&file.asked_for)?;
        Ok(Source {
            how_read: how_read.to_string(),
            read_options: sealed_order(file.date_order),
            ..plain_source(id, SourceKind::Lookup, input, file.row_count)?
        })
    }

    pub fn add_aliases(&mut self, id: u16, input: &Input) -> Result<Source> {
        let (line_count, unread) = self.aliases.read(input, id)?;
        Ok(Source {
            how_read: serde_json::to_string(&unread)?,
            ..plain_source(id, SourceKind::Aliases, input, line_count)?
        })
    }

    pub fn add_ledger(&mut self, id: u16, input: &Input, options: &ReadOptions) -> Result<Source> {
        let file = dealings::ledger::read(input, id, options.date_order)?;
        let source = Source {
            how_read: serde_json::to_string(&file.unread)?,
            read_options: sealed_order(file.date_order),
            ..plain_source(id, SourceKind::Ledger, input, file.entries.len())?
        };
        self.dealings.entries.extend(file.entries);
        Ok(source)
    }

    pub fn add_notes(&mut self, id: u16, input: &Input) -> Result<Source> {
        let notes = notes::read(input, id)?;
        let source = plain_source(id, SourceKind::Notes, input, notes.len())?;
        self.notes.extend(notes);
        Ok(source)
    }

    /// Takes a source from an earlier sealed file. Its exports come all together or not at all.
    pub fn carry(&mut self, source: &Source, earlier: &Connection) -> Result<()> {
        match source.kind {
            SourceKind::Trips => {
                if !std::mem::replace(&mut self.carried_ledger, true) {
                    (self.progress)("reading the earlier sealed file");
                    self.ledger.append(from_sealed::ledger(earlier)?);
                    self.kept.cells.extend(kept::from_sealed::cells(earlier)?);
                    self.aliases.hold_to(earlier)?;
                }
                self.export_hashes.insert(source.sha256.clone());
                self.exports
                    .push((source.name.clone(), serde_json::from_str(&source.how_read)?));
            }
            SourceKind::Exceptions => self
                .exceptions
                .extend(from_sealed::exceptions(earlier, source.id)?),
            SourceKind::Lookup => {
                self.kept.entries.extend(
                    lookup_entries(earlier)?
                        .into_iter()
                        .filter(|entry| entry.source == source.id),
                );
                self.kept.file_names.insert(source.id, source.name.clone());
            }
            SourceKind::Aliases => self.aliases.carry(source, earlier)?,
            SourceKind::Ledger => {
                let entries = entries(earlier)?.into_iter();
                self.dealings
                    .entries
                    .extend(entries.filter(|entry| entry.source == source.id));
            }
            SourceKind::Notes => self.notes.extend(from_sealed::notes(earlier, source.id)?),
            _ => {}
        }
        Ok(())
    }

    /// `feed` is a file that holds the timetable's tables.
    pub fn hold_against_timetable(&mut self, feed: &Connection) -> Result<()> {
        flag_short_trips(feed, &mut self.ledger)?;
        visits::timetable::complete(feed, &mut self.ledger)
    }

    fn check_clocks_compare(&self) -> Result<()> {
        let export = |wall_clock: bool| {
            self.exports
                .iter()
                .find(|(_, how)| how.wall_clock == wall_clock)
        };
        if let (Some((bare, _)), Some((zoned, _))) = (export(true), export(false)) {
            fail!(
                "{zoned} has UTC offsets and {bare} has none, so their trips cannot be compared. Ingest the exports \
                 with --timezone."
            );
        }
        let with_offset = |is_wanted: fn(i16) -> bool| {
            self.exports
                .iter()
                .find(|(_, how)| how.usual_offset_min.is_some_and(is_wanted))
        };
        // An hour apart may be one city's winter and summer.
        if let (Some((utc, _)), Some((local, _)), None) = (
            with_offset(|offset| offset == 0),
            with_offset(|offset| offset.abs() > 60),
            self.policy.rows.timezone,
        ) {
            fail!(
                "{utc} has its times in UTC and {local} in local time, so their hours and dates would not compare. \
                 Ingest the exports with --timezone."
            );
        }
        Ok(())
    }

    /// Compares the rows with each other and with the exceptions.
    pub fn settle(mut self) -> Result<Settled> {
        self.check_clocks_compare()?;
        let wall_clock = self.exports.iter().any(|(_, how)| how.wall_clock);
        // A timetable vouches for the dates of trips that were derived from an archive.
        if self.exports.iter().all(|(_, how)| how.archive.is_none()) {
            lone_dates::flag(&mut self.ledger);
        }
        (self.progress)("sorting");
        let aliases = self.aliases.settle(&Vec::from_iter(self.kept.names()))?;
        self.ledger.sort(&aliases);
        subfolders::check_none_clash(&self.ledger, &self.possible_zones)?;
        aliases::respell(&aliases, &self.ledger, &mut self.kept, &mut self.exceptions);
        let kept = self.kept.settle(&self.ledger, &aliases)?;
        (self.progress)("finding duplicates");
        let resolution = dedupe::resolve(&mut self.ledger, &kept, self.policy.corrections);
        visits::status::flag_by_trip(
            &mut self.ledger,
            &resolution.conflicts,
            &resolution.duplicates,
            self.policy.corrections,
        );
        let exceptions = self.exceptions.into_iter();
        let (plain, waivers) = exceptions.partition(|own| own.terms.waiver.is_none());
        let [coverage, waived] = [plain, waivers].map(|own| Coverage::new(own, &self.ledger));
        for &(source, input) in &self.exception_files {
            for own in [&coverage, &waived] {
                own.check_each_covers_something(source, input, &self.ledger)
                    .map_err(|error| error.in_source(source))?;
            }
        }
        waived.check_ids_have_dates(&self.ledger)?;
        waived.check_ids_have_routes(&self.ledger)?;
        self.dealings.waivers = waived
            .exceptions
            .into_iter()
            .zip(waived.row_counts)
            .collect();
        Ok(Settled {
            marks_cancellations: self.exports.iter().any(|(_, how)| how.marks_cancellations)
                && self
                    .exports
                    .iter()
                    .all(|(_, how)| how.could_mark_cancellations),
            wall_clock,
            policy: self.policy,
            ledger: self.ledger,
            dealings: self.dealings,
            resolution,
            kept,
            aliases,
            coverage,
            notes: self.notes,
        })
    }
}

fn sealed_order(order: Option<DateOrder>) -> String {
    order.map_or("{}".into(), |order| {
        serde_json::json!({ "date_order": order }).to_string()
    })
}

fn plain_source(id: u16, kind: SourceKind, input: &Input, rows: usize) -> Result<Source> {
    let digest = input.digest()?;
    Ok(Source::plain(
        id,
        kind,
        &input.name,
        digest.sha256,
        digest.size_bytes,
        rows as u64,
    ))
}
