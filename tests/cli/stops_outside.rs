//! Visits, segments and waits in files that others published, against figures computed without tripseal.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::audit::check;
use crate::clients::typescript_answers;
use crate::support::outside::{data, sqlite3};
use crate::support::{Folder, assert_has, line, words};

const TIMEPOINTS: &str = "mbta-timepoints-2018-10-01.csv.gz";

fn sealed(file: &str, profile: &str) -> Folder {
    Folder::ingested(&[&data(file), "--profile", profile])
}

/// The network, the waits at Hynes, and the segment that leads there.
fn mbta_answers(folder: &Folder, route: &str, direction: &str) -> Vec<Value> {
    typescript_answers(
        folder,
        &json!([
            ["get_stop_performance", {}],
            ["get_headways", { "route_id": route, "direction": direction, "stop": "79", "time_of_day": "07:00-19:00" }],
            ["get_stop_performance", { "route_id": route, "direction": direction, "stop": "79" }],
        ]),
    )
}

#[test]
#[ignore = "needs Node with tests/clients installed, and the outside data"]
fn mbta_timepoints() {
    let answers = mbta_answers(&sealed(TIMEPOINTS, "mbta-timepoints"), "1", "inbound");
    // The reference counts every row with a time. Those on lines 383, 385, 2209, 2210, 7815 and 7819 run backwards.
    assert_has!(answers[0], { "measured_count": 9413 - 6, "on_time_count": 4900 - 2, "early_count": 708 - 1, "late_count": 3805 - 3, "unmeasured_count": 587 });
    assert_has!(answers[1], {
        "due_count": 67, "seen_count": 63, "scheduled_wait_s": 342.4, "actual_wait_s": 547.2, "excess_wait_s": 204.7, "unsure_gap_count": 3, "sure_wait_s": 485.3,
    });
    assert_has!(answers[2]["segments"], [{ "from_stop_name": "mit", "actual_median_s": 310, "trip_count": 105 }]);
}

#[test]
#[ignore = "needs Node with tests/clients installed, and the outside data"]
fn mbta_crossings() {
    let answers = mbta_answers(
        &sealed("mbta-crossings-2024-08-11.csv.gz", "mbta-crossings"),
        "01",
        "3",
    );
    // Eight pairs of rows run backwards.
    assert_has!(answers[0], { "measured_count": 37_487 - 16, "on_time_count": 18_965 - 5, "early_count": 3688 - 8, "late_count": 14_834 - 3 });
    assert_has!(answers[1], { "due_count": 53, "seen_count": 53, "scheduled_wait_s": 412.9, "actual_wait_s": 463.9, "excess_wait_s": 51 });
    assert_has!(answers[2]["segments"], [{ "from_stop_id": "75", "actual_median_s": 275.5, "trip_count": 82 }]);
}

#[test]
#[ignore = "needs the sqlite3 shell and the outside data"]
fn gaps_in_order_of_passing_are_the_mbtas_own_headways() {
    let gaps = sqlite3(
        &sealed(TIMEPOINTS, "mbta-timepoints"),
        "SELECT v.source_line AS line, passed_unix - lag(passed_unix) OVER (PARTITION BY direction, stop_id ORDER BY passed_unix) AS gap
         FROM stop_visits AS v JOIN trips USING (row_id) JOIN trip_directions USING (row_id)
         WHERE route_id = '1' AND (v.status = 'clean' OR fault = 'times_run_backwards')",
    );
    let text = flate2::read::GzDecoder::new(std::fs::File::open(data(TIMEPOINTS)).unwrap());
    let rows: Vec<HashMap<String, String>> = csv::Reader::from_reader(text)
        .deserialize()
        .map(Result::unwrap)
        .collect();
    let agrees = |gap: &Value| {
        Some(
            rows[gap["line"].as_u64()? as usize - 2]["headway"]
                .parse::<f64>()
                .ok()?
                == gap["gap"].as_f64()?,
        )
    };
    let compared: Vec<bool> = gaps.iter().filter_map(agrees).collect();
    assert_eq!(
        (
            compared.iter().filter(|&&agrees| agrees).count(),
            compared.len()
        ),
        (1842, 1844)
    );
}

#[test]
#[ignore = "needs Node with tests/clients installed, and the outside data"]
fn rail_arrivals_at_three_stations() {
    let folder = sealed("hsp-london-norwich-2022.csv.gz", "national-rail-hsp");
    let arrivals = |condition: &str| {
        folder.select::<u64>(&format!("SELECT count(*) FROM stop_visits WHERE status = 'clean' AND actual_arrival_unix - scheduled_arrival_unix {condition}"))
    };
    for (stop, measured, late) in [("COL", 1542, 32), ("DIS", 1542, 45), ("NRW", 1545, 45)] {
        assert_eq!(
            [
                arrivals(&format!("NOT NULL AND stop_id = '{stop}'")),
                arrivals(&format!(">= 600 AND stop_id = '{stop}'"))
            ],
            [measured, late],
            "{stop}"
        );
    }
    let answers = typescript_answers(
        &folder,
        &json!([["get_stop_performance", { "stop": "NRW" }], ["get_stop_performance", { "route_id": "rail" }]]),
    );
    assert_has!(answers[0], { "measured_count": 1545 });
    assert_has!(answers[1]["stops"][0], { "direction": "LST to NRW", "stop_id": "LST" });
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn each_script_gives_the_same_in_the_stock_shell() {
    let folder = line::sample();
    for (line, must) in [
        ("along", "on_time_count median_delay_s p90_delay_s"),
        (
            "along 12 --stop market --without date=2026-06-02",
            "late_count",
        ),
        (
            "headways 7 --direction 0 --time-of-day 07:30-09:00",
            "excess_wait_s sure_wait_s bunched_count regular_pct",
        ),
        ("benchmark uk-bus", "on_time_count"),
    ] {
        check(&folder, &words(line), &words(must));
    }
    let rows = sqlite3(&folder, &folder.run(&words("along 12 --sql")).ok());
    for segment in folder.json(&words("along 12"))["segments"]
        .as_array()
        .unwrap()
    {
        let key = json!([
            segment["direction"],
            segment["from_stop_id"],
            1,
            segment["to_stop_id"],
            1
        ])
        .to_string();
        let row = rows.iter().find(|row| row["key"] == key).unwrap();
        assert_has!(segment, { "actual_median_s": row["actual_median_s"], "mean_lost_s": row["mean_lost_s"], "dwell_median_s": row["dwell_median_s"] });
    }
}
