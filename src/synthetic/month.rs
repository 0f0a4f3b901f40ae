//! The second sample: six weeks of five routes, with owners, depots and something for a review to find.

use std::io::{self, Write};

use fastrand::Rng;

use super::trip::{Fault, HEADER, Trip};
use crate::model::day::Day;

/// Monday 1 June 2026.
const FIRST_DAY: Day = Day(20_605);
const DAYS: i32 = 40;
const FLOOD_DAY: i32 = 16;
const LAST_WEEK: i32 = 35;

/// Each with its depot, run time in minutes, kilometres, and usual percentage of trips held up.
const ROUTES: [(u32, &str, i32, f32, u32); 5] = [
    (4, "North", 55, 18.5, 4),
    (9, "North", 65, 24.0, 6),
    (12, "South", 60, 21.0, 5),
    (15, "South", 50, 16.5, 14),
    (27, "South", 70, 27.5, 6),
];
const CANCELLING_ROUTE: u32 = 9;
/// Its first trip of the day overruns, and delays the next.
const OVERRUNNING_ROUTE: u32 = 12;
/// In the last week.
const COLLAPSING_ROUTE: u32 = 27;

/// Each has a bus on every route, and adds this percentage of trips held up.
const OWNERS: [(&str, u32); 3] = [("Amber", 0), ("Cobalt", 0), ("Jade", 12)];
/// The buses take turns at three duties of four trips, which start at these minutes.
const DUTIES: [i32; 3] = [420, 720, 1020];
const TRIPS_A_DUTY: i32 = 4;
const LAYOVER_MIN: i32 = 8;

/// Writes it as an export with the operator's own columns.
pub fn write_month(mut out: impl Write) -> io::Result<()> {
    let mut random = Rng::with_seed(6);
    writeln!(out, "{HEADER},status,operator,depot,direction,driver_id,km")?;
    for day in (0..DAYS).filter(|day| day % 7 < 5) {
        for (route, depot, run_min, km, usual_pct) in ROUTES {
            for (duty, start_min) in (0..).zip(DUTIES) {
                let owner_no = (day + duty) as usize % OWNERS.len();
                let (owner, owners_pct) = OWNERS[owner_no];
                let vehicle = 10 * route + owner_no as u32;
                let mut inbound_delay_s = 0;
                for leg in 0..TRIPS_A_DUTY {
                    let held_up_pct = match route {
                        _ if day == FLOOD_DAY => 70,
                        COLLAPSING_ROUTE if day >= LAST_WEEK => 55,
                        OVERRUNNING_ROUTE if duty == 0 && leg == 0 => 90,
                        _ => usual_pct + owners_pct,
                    };
                    let departure_delay_s = random
                        .i32(-30..120)
                        .max(inbound_delay_s - 60 * LAYOVER_MIN + 30);
                    let on_the_road_s = if random.u32(..100) < held_up_pct {
                        random.i32(480..1380)
                    } else {
                        random.i32(-240..240)
                    };
                    let is_cancelled = route == CANCELLING_ROUTE && random.u32(..100) < 10;
                    inbound_delay_s = if is_cancelled {
                        0
                    } else {
                        departure_delay_s + on_the_road_s
                    };
                    let trip = Trip {
                        trip_id: format!("T-{route:02}-{:02}", duty * TRIPS_A_DUTY + leg + 1),
                        day: FIRST_DAY.plus(day),
                        route,
                        vehicle,
                        departure_s: 60 * (start_min + leg * (run_min + LAYOVER_MIN)),
                        run_s: 60 * run_min,
                        departure_delay_s,
                        arrival_delay_s: inbound_delay_s,
                        booked_seats: random.u32(12..=40),
                        fault: is_cancelled.then_some(Fault::NeverRan),
                    };
                    let status = if is_cancelled { "Cancelled" } else { "" };
                    let direction = if leg % 2 == 0 { "out" } else { "back" };
                    trip.write(
                        &mut out,
                        &format!(
                            ",{status},{owner},{depot},{direction},DR-{vehicle}-{},{km}",
                            day % 2
                        ),
                    )?;
                }
            }
        }
    }
    out.flush()
}
