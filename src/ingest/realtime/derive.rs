//! Reads one archive from end to end, against the timetable.

use rusqlite::Connection;

use super::account::Account;
use super::duties::Duties;
use super::files::{Archive, Content};
use super::gather::{Gathered, Gatherer};
use super::pings::table;
use super::rows;
use super::schedule::Schedule;
use super::tables::Record;
use crate::error::Result;
use crate::ingest::Progress;
use crate::ingest::export::HowRead;
use crate::ingest::ledger::Ledger;
use crate::ingest::options::ReadOptions;
use crate::model::archive::{Fate, Item};
use crate::model::clock::Clock;
use crate::model::policy::RowPolicy;
use crate::model::words::{count, list, number, quoted};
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
        let clock = policy.timezone.map_or(schedule.clock, Clock);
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
        let digest = archive.read(&mut |content| match content {
            Content::Snapshot(bytes) => {
                progress(&format!(
                    "reading {}, snapshot {}",
                    archive.name,
                    number(gatherer.account.read_count(Item::Snapshot) + 1)
                ));
                gatherer.snapshot(bytes)
            }
            Content::Table(input) => table::read(input, options, clock, progress, &mut |report| {
                gatherer.row(report)
            }),
        })?;
        let misfit = gatherer.misfit.take();
        let Gathered {
            sightings,
            added,
            account,
        } = gatherer.finish(progress)?;
        if let Some(why) = misfitting(
            &account,
            misfit.as_deref(),
            &covered,
            options.accept_faults,
            sightings.is_empty(),
        ) {
            return Err(archive.problem(why));
        }
        if sightings.is_empty() {
            return Err(archive.problem(nothing_seen(&account, *is_witness)));
        }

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
        })
    }
}

/// Why the archive and the timetable are not of one service: under half of the reports that name a trip fit it.
fn misfitting(
    account: &Account,
    example: Option<&str>,
    covered: &str,
    is_accepted: bool,
    is_empty: bool,
) -> Option<String> {
    use Fate::*;
    let misfits = account.reports(&[UnknownTrip, NotThatDay, FarFromSchedule, UnknownStops]);
    let fits = account.reports(&[
        Used,
        Repeated,
        ForecastOnly,
        Jumped,
        Stalled,
        OffRoute,
        NotUnderWay,
    ]);
    let off_route = account.count(Item::Ping, OffRoute);
    if is_accepted && !is_empty {
        return None;
    }
    let otherwise = if is_empty {
        ""
    } else {
        " If the timetable is meant to cover only a part, pass --accept-faults."
    };
    if misfits > fits {
        let example = example
            .filter(|id| !id.is_empty())
            .map(|id| format!(" One trip that does not is {}.", quoted(id)));
        let zone = match 2 * account.reports(&[FarFromSchedule]) > misfits {
            true => {
                " If the pings' times name no zone and are not local, pass --timezone, such as UTC."
            }
            false => "",
        };
        return Some(format!(
            "only {}% of the reports that name a trip ({} of {}) fit the timetable, which covers {covered}. The rest are {}.{}{zone} \
             Give --gtfs the feed that was in force when the archive was recorded.{otherwise}",
            100 * fits / (fits + misfits),
            number(fits),
            number(fits + misfits),
            commonest(
                account,
                &[UnknownTrip, NotThatDay, FarFromSchedule, UnknownStops]
            ),
            example.unwrap_or_default(),
        ));
    }
    (10 * off_route > 9 * fits).then(|| {
        format!(
            "only {}% of the pings of timetabled trips ({} of {}) lie on those trips' paths. Check that latitude and longitude are not \
             swapped, and that this is the operator's own feed.{otherwise}",
            100 * (fits - off_route) / fits,
            number(fits - off_route),
            number(fits)
        )
    })
}

fn commonest(account: &Account, among: &[Fate]) -> String {
    let mut found: Vec<_> = account
        .fates()
        .filter(|(_, fate, _)| among.contains(fate))
        .collect();
    found.sort_by_key(|found| std::cmp::Reverse(found.2));
    list(
        found.iter().map(|(item, fate, items)| {
            format!("{} set aside as {fate}", count(*items, item.noun()))
        }),
        4,
    )
}

fn nothing_seen(account: &Account, is_witness: bool) -> String {
    let worst = account
        .fates()
        .filter(|found| found.1 != Fate::Used)
        .max_by_key(|found| found.2);
    let remedy = match worst.map(|found| found.1) {
        Some(Fate::NoTrip) if is_witness => {
            "The export must name each trip's vehicle or device as the pings do."
        }
        Some(Fate::NoTrip) => {
            "Pings with no trip id need an export that says which bus ran which trip; or name the column under [pings] in a --profile."
        }
        Some(Fate::ForecastOnly) => "Record the feed every 30 seconds while the buses run.",
        Some(Fate::NoTime) => {
            "For a table, check --date-order, or give a pattern under [pings] in a --profile."
        }
        _ => {
            "Give --realtime snapshots of TripUpdates or VehiclePositions in protocol buffers, or a table of pings whose name ends in .csv."
        }
    };
    match worst {
        Some((_, fate, _)) => format!(
            "it shows no timetabled trip, with {}. {} {remedy}",
            commonest(account, &Fate::ALL[1..]),
            fate.explanation()
        ),
        None => format!("it holds no trip update and no ping. {remedy}"),
    }
}
