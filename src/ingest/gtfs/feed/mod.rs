//! From a GTFS feed to the timetable's tables. A bad row becomes a fault; `Err` means that what is left
//! is not a timetable.

mod account;
pub mod archive;
pub mod carry;
mod checks;
mod column;
pub mod describe;
mod fare_spec;
mod fares_v2;
mod fault;
mod file;
mod look_ups;
pub mod merge;
mod patterns;
mod read;
pub mod rewrite;
mod spec;
mod stop_times;
pub mod tables;
pub mod value;
pub mod write;

use std::collections::BTreeSet;

use foldhash::HashSet;

use self::account::Account;
use self::archive::Archive;
use self::file::FeedFile;
use self::spec::Spec;
use self::tables::Tables;
use self::value::{Ids, Space};
use crate::error::Result;
use crate::ingest::Progress;
use crate::ingest::read::input::Input;
use crate::model::day::Day;
use crate::model::flag::Severity;
use crate::model::words::list;
use crate::store::source::{Source, SourceKind};

/// Reads and checks one feed.
pub fn read(id: u16, input: &Input, progress: Progress<'_>) -> Result<(Tables, Source)> {
    let archive = Archive::open(input)?;
    let mut feed = Reader::new(&archive, progress)?.read_all()?;
    feed.files.sort_by_key(|table| table.spec.file);
    feed.files
        .iter_mut()
        .try_for_each(|table| read::recall_faulty_rows(&archive, table))?;
    feed.account = Account::of(&archive.files, &feed.files);

    let digest = archive.digest(|file| {
        let table = feed.files.iter().find(|table| table.spec.file == file)?;
        Some(table.reading.as_ref()?.digest.clone())
    })?;
    let readings = feed.files.iter().flat_map(|table| &table.reading);
    let rows_read = readings.map(|reading| reading.rows_read).sum();
    let how_read = match &archive.zip_folder {
        Some(folder) => serde_json::json!({ "format": "zip", "folder": folder }),
        None => serde_json::json!({ "format": "folder" }),
    };
    let source = Source {
        how_read: how_read.to_string(),
        ..Source::plain(
            id,
            SourceKind::Gtfs,
            &input.name,
            digest.sha256,
            digest.size_bytes,
            rows_read,
        )
    };
    Ok((feed, source))
}

/// Its first service date and its time zone, without reading its stop times.
pub fn start_and_zone(input: &Input) -> Result<(Option<Day>, String)> {
    let archive = Archive::open(input)?;
    let mut reader = Reader::new(&archive, &|_| {})?;
    let zone = zone(&reader.keyed(&spec::AGENCY)?).to_owned();
    let (calendars, _) = reader.services()?;
    let place = spec::TRIPS.place("service_id");
    let mut used = HashSet::default();
    read::read(&archive, &spec::TRIPS, &reader.ids, |values| {
        used.extend(place.and_then(|place| values[place]))
    })?;
    let is_used = |service_no| used.contains(&service_no);
    Ok((tables::first_date(calendars.each_ref(), is_used), zone))
}

fn zone(agency: &FeedFile) -> &str {
    agency.text("agency_timezone", 0)
}

pub fn zone_of(feed: &Tables) -> &str {
    zone(&feed[&spec::AGENCY])
}

fn check_required_files(archive: &Archive<'_>) -> Result<()> {
    let required = [
        spec::AGENCY,
        spec::STOPS,
        spec::ROUTES,
        spec::TRIPS,
        spec::STOP_TIMES,
    ]
    .map(|spec| spec.file);
    let mut missing: Vec<&str> = required
        .into_iter()
        .filter(|file| !archive.has(file))
        .collect();
    if !archive.has(spec::CALENDAR.file) && !archive.has(spec::CALENDAR_DATES.file) {
        missing.push("calendar.txt or calendar_dates.txt");
    }
    if missing.is_empty() {
        return Ok(());
    }
    let missing = list(missing, 6);
    Err(archive.input.problem(format!(
        "it lacks {missing}, which a GTFS feed must have. Name the whole feed."
    )))
}

/// Reads the files in an order in which each refers only to those before it.
struct Reader<'a> {
    archive: &'a Archive<'a>,
    ids: Ids,
    progress: Progress<'a>,
}

impl<'a> Reader<'a> {
    fn new(archive: &'a Archive<'a>, progress: Progress<'a>) -> Result<Self> {
        check_required_files(archive)?;
        Ok(Self {
            archive,
            ids: Ids::default(),
            progress,
        })
    }

    fn read_all(mut self) -> Result<Tables> {
        let mut agency = self.declaring(&spec::AGENCY, Space::Agency)?;
        self.check_one_timezone(&agency)?;
        let mut stops = self.declaring(&spec::STOPS, Space::Stop)?;
        checks::stops(&mut stops, &self.ids);
        let mut routes = self.declaring(&spec::ROUTES, Space::Route)?;
        checks::routes(&mut routes);

        let ([calendar, dates], service_ids) = self.services()?;
        let mut shapes = self.keyed(&spec::SHAPES)?;
        let shape_ids = self.gather_ids(Space::Shape, "shape_id", &mut [&mut shapes]);

        let mut trips = self.declaring(&spec::TRIPS, Space::Trip)?;
        let mut stop_times = self.keyed(&spec::STOP_TIMES)?;
        stop_times::settle(&mut stop_times, &mut trips, &stops);
        self.check_not_empty(&stop_times)?;
        let (mut frequencies, by_headway) = self.noting(&spec::FREQUENCIES, "trip_id")?;
        checks::frequencies(&mut frequencies);

        let mut transfers = read::read(self.archive, &spec::TRANSFERS, &self.ids, |_| {})?;
        checks::transfers(&mut transfers, &stops, &trips, &stop_times);
        transfers.settle_keys();
        stops.derive_ranges(
            transfers
                .rows()
                .map(|row| transfers["from_stop_id"].target(row)),
        );

        let mut fares = self.declaring(&spec::FARE_ATTRIBUTES, Space::Fare)?;
        // A fare whose rules were all excluded must not become a fare for everywhere.
        let (mut fare_rules, ruled) = self.noting(&spec::FARE_RULES, "fare_id")?;
        checks::fare_rules(&mut fare_rules, &stops);
        checks::fares(&mut fares);
        let fares_v2 = fares_v2::read(|spec| self.keyed(spec), &routes)?;
        fares.derived.push(
            fares
                .rows()
                .map(|row| Some(ruled.contains(&(row as i64 + 1)).into()))
                .collect(),
        );
        let agency_count = agency.lines.len();
        for table in [&mut agency, &mut routes, &mut fares] {
            checks::agency_named(table, agency_count);
        }

        patterns::check_run_count(&frequencies)
            .map_err(|why| self.archive.problem(spec::FREQUENCIES.file, why))?;

        let mut tables = vec![
            agency,
            stops,
            routes,
            calendar,
            dates,
            shapes,
            trips,
            stop_times,
            frequencies,
        ];
        tables.extend([
            transfers,
            fares,
            fare_rules,
            self.keyed(&spec::FEED_INFO)?,
            self.keyed(&spec::ATTRIBUTIONS)?,
            self.translations()?,
        ]);
        tables.extend(fares_v2);
        Ok(Tables {
            files: tables,
            service_ids,
            shape_ids,
            by_headway,
            ..Tables::default()
        })
    }

    /// calendar.txt and calendar_dates.txt, and the ids of the services that they name.
    fn services(&mut self) -> Result<([FeedFile; 2], Vec<String>)> {
        let mut calendar = self.keyed(&spec::CALENDAR)?;
        let mut dates = self.keyed(&spec::CALENDAR_DATES)?;
        checks::calendar(&mut calendar);
        let service_ids = self.gather_ids(
            Space::Service,
            "service_id",
            &mut [&mut calendar, &mut dates],
        );
        if service_ids.is_empty() {
            self.check_not_empty(if calendar.faults.is_empty() && dates.reading.is_some() {
                &dates
            } else {
                &calendar
            })?;
        }
        Ok(([calendar, dates], service_ids))
    }

    fn keyed(&self, spec: &'static Spec) -> Result<FeedFile> {
        (self.progress)(&format!("reading {}", spec.file));
        let mut table = read::read(self.archive, spec, &self.ids, |_| {})?;
        table.settle_keys();
        if spec.required {
            self.check_not_empty(&table)?;
        }
        Ok(table)
    }

    /// A file in the form that came before the reference's is only listed: its rows are not faults.
    fn translations(&self) -> Result<FeedFile> {
        let table = self.keyed(&spec::TRANSLATIONS)?;
        Ok(if table.has_column("table_name") {
            table
        } else {
            FeedFile::new(&spec::TRANSLATIONS)
        })
    }

    /// A file whose first field is an id that later files refer to.
    fn declaring(&mut self, spec: &'static Spec, space: Space) -> Result<FeedFile> {
        let table = self.keyed(spec)?;
        self.ids
            .declare(space, table.all_texts(spec.fields[0].name()));
        Ok(table)
    }

    /// A file, and every row that its `field` refers to, even from rows that are excluded.
    fn noting(&self, spec: &'static Spec, field: &str) -> Result<(FeedFile, HashSet<i64>)> {
        let place = spec.place(field);
        let mut named = HashSet::default();
        let note = |values: &[Option<i64>]| named.extend(place.and_then(|place| values[place]));
        let mut table = read::read(self.archive, spec, &self.ids, note)?;
        table.settle_keys();
        Ok((table, named))
    }

    /// Numbers the ids that exist only by being used in `field`.
    fn gather_ids(
        &mut self,
        space: Space,
        field: &'static str,
        tables: &mut [&mut FeedFile],
    ) -> Vec<String> {
        let mut ids = BTreeSet::new();
        for table in tables.iter() {
            ids.extend(
                table
                    .groups(field)
                    .iter()
                    .map(|rows| table.text(field, rows.start).to_owned()),
            );
        }
        self.ids.declare(space, ids.iter().map(String::as_str));
        for table in tables {
            table.number(field, |table, row| {
                self.ids.number(space, table.text(field, row))
            });
        }
        ids.into_iter().collect()
    }

    fn check_not_empty(&self, table: &FeedFile) -> Result<()> {
        if !table.lines.is_empty() {
            return Ok(());
        }
        let excluding = table
            .faults
            .iter()
            .filter(|fault| fault.severity == Severity::Exclude);
        let why = match excluding
            .min_by_key(|fault| (fault.code == fault::Code::UnusableTrip, fault.line))
        {
            Some(fault) => {
                format!(
                    "no row can be used. On line {}, {}",
                    fault.line,
                    fault.reason(table.spec)
                )
            }
            None => "it has no rows".into(),
        };
        Err(self.archive.problem(
            table.spec.file,
            format!("{why}. Correct the feed, or fetch it again."),
        ))
    }

    fn check_one_timezone(&self, agency: &FeedFile) -> Result<()> {
        let zones: BTreeSet<&str> = agency.all_texts("agency_timezone").collect();
        if zones.len() == 1 {
            return Ok(());
        }
        let why = format!(
            "its agencies are in {}, so its times have no one meaning. Give all one zone.",
            list(zones, 4)
        );
        Err(self.archive.problem(agency.spec.file, why))
    }
}
