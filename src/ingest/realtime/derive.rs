//! Reads one archive from end to end, against the timetable.

use rusqlite::Connection;

use super::duties::Duties;
use super::files::{Archive, Content};
use super::gather::{Gathered, Gatherer};
use super::refusal::{misfitting, nothing_seen};
use super::rows;
use super::schedule::Schedule;
use super::survey::Survey;
use super::table;
use super::tables::Record;
use super::times::Times;
use crate::error::Result;
use crate::ingest::Progress;
use crate::ingest::export::HowRead;
use crate::ingest::ledger::Ledger;
use crate::ingest::options::ReadOptions;
use crate::model::archive::Item;
use crate::model::clock::Clock;
use crate::model::policy::RowPolicy;
use crate::model::words::number;
use crate::store::source::{ArchiveNotes, Source, SourceKind};

/// An archive in a plan.
pub struct Realtime {
    pub archive: Archive,
    pub options: ReadOptions,
    /// There is an export, which stays official.
    pub is_witness: bool,
}

pub struct Derived {
    pub source: Source,
    pub how_read: HowRead,
    /// Empty for a witness.
    pub ledger: Ledger,
    pub record: Record,
    pub survey: Survey,
}

impl Realtime {
    pub fn kind(&self) -> SourceKind {
        if self.is_witness {
            SourceKind::Witness
        } else {
            SourceKind::Trips
        }
    }

    /// `file` holds the timetable and, for a witness, the exports as they were set against it.
    pub fn derive(
        &self,
        id: u16,
        file: &Connection,
        policy: &RowPolicy,
        progress: Progress<'_>,
    ) -> Result<Derived> {
        let Self {
            archive,
            options,
            is_witness,
        } = self;
        let mut schedule = Schedule::read(file)?;
        let times = Times {
            clock: policy.timezone.map_or(schedule.clock, Clock),
            ..Times::on(schedule.clock)
        };
        let covered = schedule
            .calendar
            .dates()
            .map_or("no date".into(), |dates| dates.to_string());
        let duties = if *is_witness {
            Duties::read(file, &mut schedule, id)?
        } else {
            Duties::default()
        };
        let mut gatherer = Gatherer::new(&mut schedule, duties)?;
        let mut unused_columns = std::collections::BTreeSet::new();
        let digest = archive.read(&mut |content| match content {
            Content::Snapshot(bytes) => {
                progress(&format!(
                    "reading {}, snapshot {}",
                    archive.name,
                    number(gatherer.account.read_count(Item::Snapshot) + 1)
                ));
                gatherer.snapshot(bytes)
            }
            Content::Table(input) => table::read(input, options, times, progress, &mut gatherer)
                .map(|unread| unused_columns.extend(unread)),
        })?;
        let Gathered {
            sightings,
            added,
            account,
            is_empty,
        } = gatherer.finish(progress)?;
        let refusal = misfitting(&account, &covered, options.accept_faults, is_empty)
            .or_else(|| is_empty.then(|| nothing_seen(&account, *is_witness)));
        if let Some(why) = refusal.as_ref().filter(|_| !options.is_inspection) {
            return Err(archive.problem(why));
        }
        let survey = Survey::of(&account, &sightings, *is_witness, refusal);

        // As with duties, a later export cannot change what a witness leaves in the file.
        let query =
            "SELECT EXISTS (SELECT 1 FROM stop_visits WHERE source_id < ? AND role = 'between')";
        let has_stops = *is_witness && file.query_row(query, [id], |row| row.get(0))?;
        let record = Record::new(id, &account, &sightings, &mut schedule, has_stops)?;
        let has_cancellation = sightings.iter().any(|sighting| sighting.is_cancelled);
        let ledger = match is_witness {
            true => Ledger::default(),
            false => rows::ledger(id, sightings, added, &mut schedule, policy)?,
        };
        let role = match is_witness {
            true => "positions are a witness, and change no figure",
            false => "times are derived from what the buses reported, and from the timetable",
        };
        let how_read = HowRead {
            reading: vec![role.into()],
            marks_cancellations: has_cancellation,
            could_mark_cancellations: account.read_count(Item::TripUpdate) > 0,
            kept: ledger
                .cells
                .columns
                .iter()
                .map(|column| (column.name.clone(), column.name.clone()))
                .collect(),
            unused_columns: unused_columns.into_iter().collect(),
            ..HowRead::of_archive(ArchiveNotes {
                paths: archive.path_names.clone(),
                file_count: digest.file_count,
                snapshot: account.read_count(Item::Snapshot),
                trip_update: account.read_count(Item::TripUpdate),
                ping: account.read_count(Item::Ping),
            })
        };
        let source = Source {
            trip_count: ledger.rows.len() as u64,
            how_read: serde_json::to_string(&how_read)?,
            read_options: serde_json::to_string(options)?,
            profile: options
                .profile
                .as_ref()
                .map(|profile| profile.text.clone())
                .unwrap_or_default(),
            ..Source::plain(
                id,
                self.kind(),
                &archive.name,
                digest.sha256,
                digest.size_bytes,
                ledger.calls.row_count() as u64,
            )
        };
        Ok(Derived {
            source,
            how_read,
            ledger,
            record,
            survey,
        })
    }
}
