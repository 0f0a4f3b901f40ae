//! What must hold for any export.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::export::{Trip, export, lines, trip};
use crate::support::{Folder, assert_has, messy};

fn figures(folder: &Folder) -> Value {
    let (rank, quality, buses) = (
        folder.json(&["rank"]),
        folder.json(&["quality"]),
        folder.json(&["breakdown", "vehicle"]),
    );
    json!([
        rank["ranked"],
        rank["unranked"],
        rank["network"],
        quality["flag_counts"],
        quality["observations"],
        buses["groups"]
    ])
}

/// PERCENTILE.INC, in floating point, as a spreadsheet's documentation gives it.
fn percentile_min(sorted: &[i64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (
        sorted[place.floor() as usize] as f64,
        sorted[place.ceil() as usize] as f64,
    );
    (below + place.fract() * (above - below)) / 60.0
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn statuses_add_up_and_row_order_changes_no_figure(seed: u64, count in 1_usize..120) {
        let mut rows = messy::rows(seed, count);
        let folder = Folder::with_export(lines(&rows), &["--accept-faults"]);
        let quality = folder.json(&["quality"]);
        let statuses = ["clean_count", "flagged_count", "duplicate_count"].map(|field| quality[field].as_u64().unwrap());
        prop_assert_eq!(statuses.iter().sum::<u64>(), count as u64);
        prop_assert_eq!(folder.select::<usize>("SELECT count(DISTINCT source_line) FROM trips"), count);
        let unexplained = "SELECT count(*) FROM trips WHERE status <> 'clean' AND row_id NOT IN
                           (SELECT row_id FROM flags WHERE severity = 'exclude' UNION SELECT row_id FROM duplicates)";
        prop_assert_eq!(folder.select::<usize>(unexplained), 0);

        fastrand::Rng::with_seed(seed).shuffle(&mut rows);
        prop_assert_eq!(figures(&Folder::with_export(lines(&rows), &["--accept-faults"])), figures(&folder));
    }

    #[test]
    fn percentiles_equal_a_plain_calculation(mut delays in prop::collection::vec(-1500_i64..9000, 1..2500)) {
        let trips: Vec<Trip> = (0..).zip(&delays).map(|(n, &delay_s)| Trip { delay_s: Some(delay_s), ..trip("R", n / 10, n % 10, 0) }).collect();
        let folder = Folder::with_export(export(&trips), &[]);
        let answer = folder.json(&["route", "R"]);
        delays.sort_unstable();
        assert_has!(answer, { "trip_count": delays.len(), "late_count": delays.iter().filter(|&&delay| delay >= 600).count() });
        for (field, share) in [("median_delay_min", 0.5), ("p90_delay_min", 0.9), ("max_delay_min", 1.0)] {
            let expected = percentile_min(&delays, share);
            let in_sql: f64 = folder.select(&format!("SELECT {field} FROM route_summary"));
            prop_assert!((in_sql - expected).abs() < 1e-9, "{} is {} in SQL, not {}", field, in_sql, expected);
            prop_assert!((answer[field].as_f64().unwrap() - expected).abs() < 0.05 + 1e-9);
        }
    }
}
