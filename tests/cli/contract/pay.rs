//! Pay by the km, the trip and the bus-day, against a plain calculation.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use super::random::{PARTIES, any_trips, hundredths};
use super::{INGEST, LATE, OPENING, Owned, ask, owned, prepared, run};
use crate::support::outside::sqlite3;
use crate::support::{Folder, assert_has, column};

const ROUTES: &str = "route,km\nR0,12.345\nR1,30\n";

fn metres(own: &Owned) -> i128 {
    if own.trip.route == "R0" {
        12_345
    } else {
        30_000
    }
}

/// A sealed file, and what each party's first week must give.
fn draw(seed: u64) -> (Folder, Vec<serde_json::Value>) {
    let random = &mut Rng::with_seed(seed);
    let trips = any_trips(random);
    let [by_km, by_trip, by_day] = [0; 3].map(|_| random.i64(1..100_000));
    let [assured, shortfall, excess] = [
        random.i64(150..350),
        random.i64(0..=100),
        random.i64(0..=120),
    ];
    let contract = format!(
        "{}[[rate]]\nclause = 1\nper = \"km\"\namount = {}\nassured = {assured}\nshortfall_pct = {shortfall}\nexcess_pct = {excess}\n\
         [[rate]]\nclause = 2\nper = \"trip\"\namounts = {{ a = {} }}\n\
         [[rate]]\nclause = 3\nper = \"bus_day\"\namount = {}\n\
         [[target]]\nclause = 4\nmeasure = \"km_operated\"\ntarget_pct = 98\nstep_pct = 2\npenalty_pct_per_step = 1\n",
        OPENING.replace("month", "week"),
        hundredths(by_km),
        hundredths(by_trip),
        hundredths(by_day)
    );
    let folder = prepared(&trips, &contract);
    folder.write("routes.csv", ROUTES);
    run(&folder, &format!("{INGEST} --lookup routes.csv")).ok();

    let statement = |party: &str| {
        let own: Vec<&Owned> = trips
            .iter()
            .filter(|own| own.operator == party && own.trip.day < 7)
            .collect();
        let ran = || own.iter().filter(|own| !own.is_cancelled);
        let bus_days =
            BTreeSet::from_iter(ran().map(|own| (own.trip.day, &own.trip.vehicle))).len() as i64;
        // The fee, and the penalty on it, if these trips are the ones that ran.
        let pay = |paid: Vec<&&Owned>| {
            let (run, assured): (i128, _) = (
                paid.iter().map(|own| metres(own)).sum(),
                i128::from(assured) * 1000,
            );
            let weighted = 100 * run.min(assured)
                + i128::from(shortfall) * (assured - run).max(0)
                + i128::from(excess) * (run - assured).max(0);
            let for_trips = if party == "A" {
                by_trip * paid.len() as i64
            } else {
                0
            };
            let fee = ((weighted * i128::from(by_km) + 50_000) / 100_000) as i64
                + for_trips
                + by_day * bus_days;
            let due: i128 = own.iter().map(|own| metres(own)).sum();
            let steps = (1..)
                .take_while(|steps| 100 * run <= (98 - 2 * steps) * due)
                .count() as i64;
            (fee, (steps * fee + 50) / 100)
        };
        let (fee, deduction) = pay(ran().collect());
        let (sure_fee, worst) = pay(ran().filter(|own| own.trip.delay_s.is_some()).collect());
        let payable = sure_fee - worst.max(deduction);
        json!({ "party": party, "fee": hundredths(fee), "deduction": hundredths(deduction),
                "held": hundredths(fee - deduction - payable), "payable": hundredths(payable) })
    };
    (folder, PARTIES.map(statement).into())
}

#[test]
fn pay_agrees_with_a_plain_calculation() {
    for seed in 0..8 {
        let (folder, expected) = draw(seed);
        assert_has!(
            ask(&folder, "--date-range 2026-W25")["statements"],
            expected
        );
    }
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn so_does_the_stock_shell() {
    let (folder, expected) = draw(8);
    let mut rows = sqlite3(
        &folder,
        &run(&folder, "statement --date-range 2026-W25 --sql").ok(),
    );
    rows.retain(|row| row["clause"] == "4");
    assert_has!(json!(rows), expected);
}

#[test]
fn a_rate_on_km_that_the_export_lacks_stops_ingest() {
    let contract = format!("{OPENING}[[rate]]\nclause = 1\nper = \"km\"\namount = 45\n");
    let folder = prepared(&[owned("A", "R", 0, 0, 0)], &contract);
    run(&folder, INGEST).fails(1, &["no trip has a distance", "--keep COLUMN=km"]);
}

#[test]
fn periods_may_be_half_months_quarters_and_half_years() {
    let trips = Vec::from_iter((0..18).map(|day| owned("A", "R", day, 0, 10)));
    for (period, names) in [
        (
            "half_month",
            &[
                "2026-06-01..2026-06-15",
                "2026-06-16..2026-06-30",
                "2026-07-01..2026-07-15",
            ][..],
        ),
        ("quarter", &["2026-Q2", "2026-Q3"]),
        ("half_year", &["2026-H1", "2026-H2"]),
    ] {
        let folder = prepared(&trips, &(OPENING.replace("month", period) + LATE));
        run(&folder, INGEST).ok();
        assert_eq!(column(&ask(&folder, "")["statements"], "period"), names);
    }
}

#[test]
fn a_target_says_how_many_more_late_trips_cost_the_next_step() {
    let target = "[[target]]\nclause = 1\nmeasure = \"arrival\"\nlate_from_min = 10\ntarget_pct = 80\nstep_pct = 10\npenalty_per_step = 1\n";
    let trips = Vec::from_iter(
        (0..10).map(|slot| owned("A", "R", 0, slot, if slot == 0 { 20 } else { 0 })),
    );
    // Nine of ten are on time. Nine of 11 is under 90%, of 12 under 80%, and of 13 under 70%.
    for (more, trips_to_next_step) in [("bonus_per_step = 1", 1), ("part_steps = true", 2), ("", 3)]
    {
        let folder = super::sealed(&trips, &format!("{target}{more}"));
        assert_has!(ask(&folder, "")["statements"][0]["lines"], [{ "target": { "trips_to_next_step": trips_to_next_step } }]);
    }
}
