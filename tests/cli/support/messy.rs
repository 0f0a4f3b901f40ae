//! Seeded exports that are crowded with repeats, conflicts, overlaps and faults.

use super::export::{Trip, trip};

/// Rows in the standard layout. Ids, buses and times come from small pools, so that they collide.
pub fn rows(seed: u64, count: usize) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut rows: Vec<String> = Vec::new();
    while rows.len() < count {
        let route = ["R-1", "r-1", "R-2", "O'Neil; --"][random.usize(..4)];
        let sound = Trip {
            id: format!(
                "{}{}",
                ["T", "t"][random.usize(..2)],
                random.usize(..count / 2 + 1)
            ),
            vehicle: format!("B{}", random.u8(..3)),
            run_min: random.i64(30..200),
            left_late_s: random.i64(-200..400),
            delay_s: Some(
                [
                    random.i64(-300..1500),
                    random.i64(597..604),
                    random.i64(-10..10) * 3,
                ][random.usize(..3)],
            ),
            ..trip(route, random.i64(194..206), random.i64(0..13), 0)
        };
        let earlier = random.choice(&rows).cloned().unwrap_or(sound.line());
        let mut cells: Vec<String> = if random.u8(..5) == 0 {
            earlier
        } else {
            sound.line()
        }
        .split(',')
        .map(Into::into)
        .collect();
        let at = random.usize(..cells.len());
        match random.u8(..16) {
            0 | 1 => cells[at].clear(),
            2 => cells[0] = sound.id,
            3 => cells[at] = cells[at].replace("+05:30", "+05:00"),
            4 => cells[at] = cells[at].replace(":00+", ":60+"),
            5 if cells.len() == 12 => cells.truncate(9),
            _ => {}
        }
        rows.push(cells.join(","));
    }
    rows
}
