//! A feed's rows in memory, before its trips are grouped into patterns.

use std::ops::Index;

use foldhash::HashSet;

use super::account::Account;
use super::fare_spec::*;
use super::file::FeedFile;
use super::spec::*;
use super::value::{Kind, Space};
use crate::model::clock::day_of;
use crate::model::day::Day;
use crate::store::versions::Version;

/// Every file that can be imported.
pub const SPECS: [&Spec; 24] = [
    &AGENCY,
    &STOPS,
    &ROUTES,
    &CALENDAR,
    &CALENDAR_DATES,
    &SHAPES,
    &TRIPS,
    &STOP_TIMES,
    &FREQUENCIES,
    &TRANSFERS,
    &FARE_ATTRIBUTES,
    &FARE_RULES,
    &FEED_INFO,
    &ATTRIBUTIONS,
    &TRANSLATIONS,
    &AREAS,
    &STOP_AREAS,
    &NETWORKS,
    &ROUTE_NETWORKS,
    &TIMEFRAMES,
    &RIDER_CATEGORIES,
    &FARE_MEDIA,
    &FARE_PRODUCTS,
    &FARE_LEG_RULES,
];

/// One feed, or several versions merged.
#[derive(Default)]
pub struct Tables {
    /// One for each of [`SPECS`].
    pub files: Vec<FeedFile>,
    pub account: Account,
    pub service_ids: Vec<String>,
    pub shape_ids: Vec<String>,
    /// The trips that frequencies.txt names, even on excluded rows.
    pub by_headway: HashSet<i64>,
    /// Empty for one feed.
    pub versions: Vec<Version>,
    /// The number of each transfer rule's version; empty for one feed.
    pub transfer_versions: Vec<u32>,
}

/// What the numbers of a field stand for, where it holds numbers in place of ids.
pub fn space_of(spec: &Spec, field: &Field) -> Option<Space> {
    match (field.kind(), field.name()) {
        (Kind::Reference(space), _) => Some(space),
        (_, "parent_station") => Some(Space::Stop),
        (_, "service_id") => Some(Space::Service),
        (_, "shape_id") if spec.file == SHAPES.file => Some(Space::Shape),
        _ => None,
    }
}

/// The first date that `calendar` and `dates` give to a service that `is_used`, by its number.
pub fn first_date([calendar, dates]: [&FeedFile; 2], is_used: impl Fn(i64) -> bool) -> Option<Day> {
    let weekdays = &calendar.columns[1..=7];
    let weekly = calendar
        .rows()
        .filter(|&row| weekdays.iter().any(|day| day.at(row) == 1))
        .map(|row| {
            (
                calendar["service_id"].at(row),
                calendar["start_date"].at(row),
            )
        });
    let added = dates
        .rows()
        .filter(|&row| dates["exception_type"].at(row) == 1)
        .map(|row| (dates["service_id"].at(row), dates["date"].at(row)));
    let used = weekly
        .chain(added)
        .filter(|&(service_no, _)| is_used(service_no));
    day_of(used.map(|(_, date)| date).min()?)
}

impl Tables {
    fn place(&self, spec: &Spec) -> usize {
        let place = self
            .files
            .iter()
            .position(|file| file.spec.file == spec.file);
        place.unwrap_or(usize::MAX)
    }

    pub fn file_mut(&mut self, spec: &Spec) -> &mut FeedFile {
        let place = self.place(spec);
        &mut self.files[place]
    }

    /// One feed as a version. `None` if it runs no trip on any date.
    pub fn as_version(&self, source_id: u16) -> Option<Version> {
        let trips = &self[&TRIPS];
        let timed = trips.rows().filter(|&trip| !trips.range(trip).is_empty());
        let used: HashSet<i64> = timed.map(|trip| trips["service_id"].at(trip)).collect();
        let calendars = [&self[&CALENDAR], &self[&CALENDAR_DATES]];
        let mut names = self[&FEED_INFO].all_texts("feed_version");
        Some(Version {
            source_id,
            feed_version: names.find(|name| !name.is_empty()).map(Into::into),
            first_date: first_date(calendars, |service_no| used.contains(&service_no))?,
            last_date: None,
            services: 1..=self.service_ids.len() as u32,
            trips: 1..=trips.lines.len() as u32,
        })
    }

    /// Gives each trip its range of stop times, and each stop its range of transfer rules.
    pub fn derive_ranges(&mut self) {
        for (owners, owned, field) in [
            (&TRIPS, &STOP_TIMES, "trip_id"),
            (&STOPS, &TRANSFERS, "from_stop_id"),
        ] {
            let places = [self.place(owners), self.place(owned)];
            if let Ok([owners, owned]) = self.files.get_disjoint_mut(places) {
                owners.derive_ranges(owned.rows().map(|row| owned[field].target(row)));
            }
        }
    }
}

impl Index<&Spec> for Tables {
    type Output = FeedFile;

    fn index(&self, spec: &Spec) -> &FeedFile {
        &self.files[self.place(spec)]
    }
}
