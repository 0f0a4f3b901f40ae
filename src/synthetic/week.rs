//! The sample week: four punctual routes by chance, and the cases that the README shows by design.

use super::trip::{Fault, Trip};
use crate::model::day::Day;

/// Monday 15 June 2026.
const MONDAY: Day = Day(20_619);
/// Each with its bus and run time in minutes.
const PUNCTUAL_ROUTES: [(u32, u32, i32); 4] =
    [(4, 11, 55), (9, 12, 65), (15, 13, 50), (33, 14, 60)];
const DEPARTURES_MIN: [i32; 6] = [360, 630, 750, 870, 990, 1230];

/// Route, bus, weekday, departure in minutes, then minutes late leaving and arriving.
const PLANTED: [(u32, u32, i32, i32, i32, i32); 14] = [
    // Late on six of eight, with route 15's bus, which is punctual there.
    (12, 13, 0, 480, 1, 14),
    (12, 13, 0, 1110, 3, 17),
    (12, 13, 1, 480, 2, 11),
    (12, 13, 2, 480, 1, 21),
    (12, 13, 2, 1110, 2, 13),
    (12, 13, 3, 480, 4, 15),
    (12, 13, 4, 480, 0, 2),
    (12, 13, 4, 1110, 1, 5),
    // One bus, which runs nothing else, late twice.
    (27, 15, 0, 510, 0, 1),
    (27, 15, 1, 510, 3, 22),
    (27, 15, 2, 510, 1, 3),
    (27, 15, 3, 510, 2, 26),
    (27, 15, 4, 510, 0, -1),
    // A single trip.
    (21, 16, 2, 1020, 31, 38),
];

/// By route, weekday and place in the day.
const FAULTS: [((u32, i32, usize), Fault); 4] = [
    ((33, 1, 1), Fault::ArrivesBeforeLeaving),
    ((33, 2, 4), Fault::ImpossibleClock),
    ((9, 1, 2), Fault::ArrivalInUtc),
    ((15, 0, 3), Fault::NoScheduledArrival),
];

/// The trips of `data/trips.csv`.
pub fn sample_week() -> Vec<Trip> {
    let mut random = fastrand::Rng::with_seed(12);
    let mut trip = |route,
                    vehicle,
                    weekday,
                    departure_min: i32,
                    run_min: i32,
                    delays_min: Option<(i32, i32)>| {
        let left_min = random.i32(-1..=3);
        let (left_min, arrived_min) =
            delays_min.unwrap_or((left_min, left_min + random.i32(-4..=5)));
        Trip {
            trip_id: String::new(),
            day: MONDAY.plus(weekday),
            route,
            vehicle,
            departure_s: departure_min * 60,
            run_s: run_min * 60,
            departure_delay_s: left_min * 60,
            arrival_delay_s: arrived_min * 60,
            booked_seats: random.u32(18..=40),
            fault: None,
        }
    };
    let mut trips = Vec::new();
    for (route, vehicle, run_min) in PUNCTUAL_ROUTES {
        for (weekday, slot) in
            (0..5).flat_map(|weekday| (0..DEPARTURES_MIN.len()).map(move |slot| (weekday, slot)))
        {
            let fault = FAULTS
                .iter()
                .find_map(|&(at, fault)| (at == (route, weekday, slot)).then_some(fault));
            trips.push(Trip {
                fault,
                ..trip(route, vehicle, weekday, DEPARTURES_MIN[slot], run_min, None)
            });
        }
    }
    for (route, vehicle, weekday, departure_min, left_min, arrived_min) in PLANTED {
        trips.push(trip(
            route,
            vehicle,
            weekday,
            departure_min,
            70,
            Some((left_min, arrived_min)),
        ));
    }
    // One of route 9's trips is exported twice, under two ids.
    trips.push(trips[52].clone());
    trips.sort_by_key(|trip| (trip.day, trip.departure_s, trip.route));
    (1..)
        .zip(trips)
        .map(|(number, trip)| Trip {
            trip_id: format!("T-{number:03}"),
            ..trip
        })
        .collect()
}
