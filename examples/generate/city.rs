//! A large operator's year: 200 routes, times to the second, and one row in 200 faulty or repeated.

use std::io::{self, Write};

use tripseal::synthetic::Day;
use tripseal::synthetic::{Fault, Trip, write_export};

const ROUTES: u64 = 200;
const DAYS: u64 = 365;
/// 1 January 2026.
const FIRST_DAY: Day = Day(20_454);
const SERVICE_S: u64 = 17 * 3600;
const LONGEST_TURN_S: u64 = 5400;

/// Writes `rows` rows, in day order or shuffled. Both orders hold the same rows.
pub fn write_city(rows: u32, shuffled: bool, out: impl Write) -> io::Result<()> {
    let mut order: Vec<u32> = (0..rows).collect();
    if shuffled {
        fastrand::Rng::with_seed(1).shuffle(&mut order);
    }
    write_export(
        order
            .into_iter()
            .map(|number| row(number.into(), rows.into())),
        out,
    )
}

/// Each row depends on its number alone, so no order needs the rows in memory.
fn row(number: u64, rows: u64) -> Trip {
    let trip_id = format!("TRIP_{:08}", number + 1);
    let faults = [
        Fault::ArrivesBeforeLeaving,
        Fault::ImpossibleClock,
        Fault::ArrivalInUtc,
        Fault::NoScheduledArrival,
    ];
    match fastrand::Rng::with_seed(!number).u32(..1000) as usize {
        kind @ 0..4 => Trip {
            trip_id,
            fault: Some(faults[kind]),
            ..sound_trip(number, rows)
        },
        4 => Trip {
            trip_id,
            ..sound_trip(number.saturating_sub(1), rows)
        },
        _ => Trip {
            trip_id,
            ..sound_trip(number, rows)
        },
    }
}

fn sound_trip(number: u64, rows: u64) -> Trip {
    let day = number * DAYS / rows;
    let in_day = number - (day * rows).div_ceil(DAYS);
    let route = in_day % ROUTES;
    let slot = in_day / ROUTES;
    let headway_s = (SERVICE_S / rows.div_ceil(DAYS * ROUTES)).max(1);
    let buses = LONGEST_TURN_S / headway_s + 2;

    let mut random = fastrand::Rng::with_seed(number);
    let departure_delay_s = random.i32(-90..240);
    // Most trips lose a few minutes; some lose many, and more of them on some routes and days.
    let weather = fastrand::Rng::with_seed(day << 32).u32(..8);
    let is_held_up = random.u32(..100) < 2 + route as u32 % 25 + weather;
    let on_the_road_s = random.i32(-240..180)
        + random.i32(0..240)
        + if is_held_up { random.i32(240..1500) } else { 0 };
    Trip {
        trip_id: String::new(),
        day: FIRST_DAY.plus(day as i32),
        route: route as u32 + 1,
        vehicle: (route * buses + slot % buses) as u32 + 1,
        departure_s: (5 * 3600 + slot * headway_s + route % 10 * 60) as i32,
        run_s: 60 * (35 + route as i32 % 45),
        departure_delay_s,
        arrival_delay_s: departure_delay_s + on_the_road_s,
        booked_seats: random.u32(5..=40),
        fault: None,
    }
}
