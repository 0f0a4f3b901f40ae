//! Which routes of the timetable a route of the export stands for. Names suggest them, and trips decide:
//! one agency's route id may be another route's number.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use rusqlite::Connection;

use super::export_trip::ExportTrip;
use super::schedule::Schedule;
use crate::error::Result;
use crate::model::id::fold;
use crate::model::place_name::{plain, route_key};
use crate::store::rows;

type Routes = BTreeSet<u32>;

/// For each route of the export, routes of the timetable.
pub type Links = Vec<Routes>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Id,
    Name,
    LooseName,
    LooseId,
}

/// A feed may split one public route into several, which then have one agency and one name.
type Families = BTreeMap<(Option<u32>, String), Routes>;

/// `trips` must be in order of route.
pub fn find(
    connection: &Connection,
    schedule: &Schedule,
    route_ids: &[String],
    trips: &[ExportTrip],
) -> Result<Links> {
    let index = index(connection)?;
    let query = "SELECT coalesce(route_label, '') FROM routes ORDER BY route_no";
    let labels: Vec<String> = rows(connection, query, [], |row| row.get(0))?;
    let mut links = vec![Routes::new(); route_ids.len()];
    for trips in trips.chunk_by(|a, b| a.route == b.route) {
        let Some(route) = trips[0].route.map(|route| route as usize) else {
            continue;
        };
        let id = &route_ids[route];
        let label = &labels[route];
        let keys = [
            (Key::Id, fold(id)),
            (Key::Name, plain(id)),
            (Key::LooseName, route_key(id)),
            (Key::LooseName, route_key(label)),
            (Key::LooseId, route_key(id)),
        ];
        let named = keys
            .iter()
            .filter_map(|key| index.get(key))
            .flat_map(Families::values);
        links[route] = choose(schedule, trips, named);
    }
    Ok(links)
}

fn index(connection: &Connection) -> Result<HashMap<(Key, String), Families>> {
    let mut index = HashMap::<_, Families>::default();
    let query =
        "SELECT route_no, agency_no, route_id, route_short_name, route_long_name FROM gtfs_routes";
    rows(connection, query, [], |row| {
        let route_no = row.get(0)?;
        let agency_no = row.get(1)?;
        let text = |column| {
            row.get_ref(column)
                .map(|value| value.as_str().unwrap_or_default())
        };
        let id = text(2)?;
        let names = [text(3)?, text(4)?];
        let of_names = names.map(|name| {
            [
                (Key::Name, plain(name), name),
                (Key::LooseName, route_key(name), name),
            ]
        });
        let of_id = [(Key::Id, fold(id), id), (Key::LooseId, route_key(id), id)];
        for (kind, key, name) in of_names
            .into_iter()
            .chain([of_id])
            .flatten()
            .filter(|(_, key, _)| !key.is_empty())
        {
            index
                .entry((kind, key))
                .or_default()
                .entry((agency_no, plain(name)))
                .or_default()
                .insert(route_no);
        }
        Ok(())
    })?;
    Ok(index)
}

/// `named` comes best name first, and a later one must fit clearly more of the trips to take its place.
fn choose<'a>(
    schedule: &Schedule,
    trips: &[ExportTrip],
    named: impl Iterator<Item = &'a Routes>,
) -> Routes {
    let shown_by_id: Routes = trips
        .iter()
        .flat_map(|trip| schedule.with_id_and_time(trip))
        .map(|(_, run)| run.route_no)
        .collect();
    let mut candidates: Vec<&Routes> = Vec::new();
    for routes in named {
        candidates.extend((!candidates.contains(&routes)).then_some(routes));
    }
    if let [only] = candidates[..]
        && shown_by_id.is_subset(only)
    {
        return only.clone();
    }
    let fits = candidates
        .into_iter()
        .map(|routes| Fit::of(schedule, trips, routes));
    match fits.reduce(|best, other| if other.beats(&best) { other } else { best }) {
        // A few rows put under the wrong route must not bring in the whole of the right one.
        Some(best) if 2 * best.points >= Fit::of(schedule, trips, &shown_by_id).points => {
            best.routes.clone()
        }
        _ => shown_by_id,
    }
}

struct Fit<'a> {
    routes: &'a Routes,
    points: usize,
    /// Trips that agree in more than a departure, which routes on a clock-face timetable share.
    sure_trips: usize,
}

impl<'a> Fit<'a> {
    fn of(schedule: &Schedule, trips: &[ExportTrip], routes: &'a Routes) -> Self {
        let mut fit = Self {
            routes,
            points: 0,
            sure_trips: 0,
        };
        for trip in trips {
            let by_id = schedule
                .with_id_and_time(trip)
                .any(|(_, run)| routes.contains(&run.route_no));
            let in_slot = routes
                .iter()
                .flat_map(|&route_no| schedule.in_slot(trip, route_no));
            let by_times =
                in_slot.map(|(day, run)| 1 + usize::from(schedule.arrives_alike(trip, day, run)));
            let points = 2 * usize::from(by_id) + by_times.max().unwrap_or(0);
            fit.points += points;
            fit.sure_trips += usize::from(points > 1);
        }
        fit
    }

    /// One trip is enough to show that a route's variant belongs with it.
    fn beats(&self, other: &Self) -> bool {
        10 * self.points > 11 * other.points
            || (self.routes.is_superset(other.routes) && self.sure_trips > other.sure_trips)
    }
}
