//! What cancelled, flagged and early trips do to a verdict and to a ranking.

use crate::support::export::{Trip, day_of, export, trip};
use crate::support::{Folder, assert_has, assert_says, column, repo, verdict_case};

fn case(name: &str, flags: &[&str]) -> Folder {
    Folder::ingested(&[&[verdict_case(name).as_str()], flags].concat())
}

#[test]
fn a_route_that_cancels_most_trips_misses_and_is_named() {
    let folder = case("mostly-cancelled", &[]);
    let route = folder.json(&["route", "GOOD"]);
    assert_has!(route, { "verdict": "missed_target", "measured_verdict": "met_target", "cancelled_count": 139, "trip_count": 61 });
    assert_says(
        &route["summary"],
        &["With 139 cancelled trips", "of 200 were not on time"],
    );
    let ranking = folder.json(&["rank"]);
    assert_has!(ranking, { "missed_routes": ["BAD", "GOOD"] });
    assert_says(
        &ranking["summary"],
        &["2 routes missed the target: GOOD (with 139 cancelled trips) and BAD"],
    );
    for order in ["not_on_time", "cancellations"] {
        assert_has!(folder.json(&["rank", "--order-by", order])["ranked"][0], { "route_id": "GOOD" });
    }
    assert_has!(folder.json(&["challenge", "GOOD"]), { "shape": "chronic", "trips_to_change_verdict": null });
    folder.run(&["report"]).ok();
    assert_says(
        &String::from_utf8(folder.read("report.html")).unwrap(),
        &["GOOD and BAD missed the target", "(139 cancelled)"],
    );

    for (treatment, verdict) in [("apart", "met_target"), ("doubtful", "undetermined")] {
        assert_has!(case("mostly-cancelled", &["--cancelled", treatment]).json(&["route", "GOOD"]), { "verdict": verdict });
    }
}

#[test]
fn a_route_that_ran_nothing_misses() {
    let rows = (10..16).map(|hour| format!("T{hour},R,2026-06-15 {hour}:00,,cancelled\n"));
    let folder = Folder::with_export(
        format!("trip,route,sta,ata,status\n{}", rows.collect::<String>()),
        &[],
    );
    assert_has!(folder.json(&["route", "R"]), { "verdict": "missed_target", "late_pct": null, "not_on_time_pct": 100 });
    assert_has!(folder.json(&["rank"]), { "missed_routes": ["R"] });
    folder.run(&["report"]).ok();
}

#[test]
fn a_file_of_format_1_is_asked_under_todays_sql_and_says_that_it_is_older() {
    let folder = Folder::new();
    folder.write(
        "trips.db",
        std::fs::read(repo("tests/formats/format-1-cancelled.db")).unwrap(),
    );
    for answer in [folder.json(&["route", "GOOD"]), folder.json(&["rank"])] {
        assert_says(
            &answer["caveats"],
            &["release 0.1", "Sealing its sources again"],
        );
    }
    assert_has!(folder.json(&["route", "GOOD"]), { "verdict": "undetermined" });
    // Its other routes hide late trips under one id, and behind the schedule.
    assert_has!(folder.json(&["route", "ONE-ID", "--date-range", "2026-06"]), { "verdict": "undetermined" });
    assert_has!(folder.json(&["route", "COPIED"])["doubts"], [{ "code": "copied_schedule" }]);
}

#[test]
fn an_undetermined_verdict_leads_with_what_is_known() {
    // Of 40 trips, 5 are late and 4 have no arrival. Eight may be late, so it takes all four.
    let mut trips: Vec<Trip> = (0..40)
        .map(|n| trip("R", n / 10, n % 10, if n < 5 { 20 } else { n % 9 }))
        .collect();
    trips[36..].iter_mut().for_each(|trip| trip.delay_s = None);
    let answer = Folder::with_export(export(&trips), &[]).json(&["route", "R"]);
    assert_has!(answer, {
        "verdict": "undetermined", "measured_verdict": "met_target", "coverage_pct": 90, "on_time_pct": 86.1,
        "unmeasured_count": 4, "late_unmeasured_to_miss": 4,
    });
    assert_says(
        &answer["summary"],
        &[
            "90% of those that ran, meet the default target",
            "If 4 of them had been late",
        ],
    );
    for (treatment, verdict, not_on_time) in
        [("apart", "met_target", 5), ("against", "missed_target", 9)]
    {
        let answer =
            Folder::with_export(export(&trips), &["--unmeasured", treatment]).json(&["route", "R"]);
        assert_has!(answer, { "verdict": verdict, "not_on_time_count": not_on_time, "late_count": 5 });
    }
}

#[test]
fn flagged_rows_buy_no_pass() {
    assert_has!(case("one-id-a-day", &[]).json(&["route", "BAD"]), { "verdict": "undetermined", "unmeasured_count": 84 });
    let folder = case("blank-route", &[]);
    for dates in ["2026-06", "2026-W24"] {
        assert_has!(folder.json(&["route", "BAD", "--date-range", dates]), { "verdict": "undetermined" });
    }
    assert_has!(folder.json(&["rank"]), { "undetermined_routes": ["BAD", "GOOD"] });
    assert_eq!(
        column(
            &folder.json(&["breakdown", "week", "BAD"])["groups"],
            "verdict"
        ),
        ["undetermined"; 4]
    );
    assert_says(
        &folder.json(&["route", "BAD"])["summary"],
        &["84 rows with no route or date could tip it"],
    );
}

#[test]
fn a_row_with_no_route_or_date_counts_only_where_it_could_belong() {
    let stray = |day, slot, delay_min| Trip {
        route: String::new(),
        ..trip("X", day, slot, delay_min)
    };
    let days = (0..3).flat_map(|day| day_of("R", day, &[1, 2, 3, 4, 5]));
    let trips: Vec<Trip> = days
        .chain([
            stray(0, 0, 20),
            stray(0, 1, 20),
            stray(1, 0, 2),
            stray(1, 1, 2),
        ])
        .collect();
    let folder = Folder::with_export(export(&trips), &[]);
    assert_eq!(
        column(
            &folder.json(&["breakdown", "day", "R"])["groups"],
            "verdict"
        ),
        ["undetermined", "met_target", "met_target"]
    );
    assert_has!(folder.json(&["route", "R", "--weekday", "tue"]), { "verdict": "met_target" });

    let undated = export(&day_of("R", 0, &[1, 2, 3, 4, 5])) + "U1,,R,,,,,,,,,\nU2,,R,,,,,,,,,\n";
    assert_has!(Folder::with_export(undated, &[]).json(&["route", "R", "--date-range", "this week"]), { "verdict": "undetermined" });
}

#[test]
fn a_cancelled_trip_that_arrived_is_counted() {
    let answer = case("part-cancelled", &[]).json(&["route", "K"]);
    assert_has!(answer, { "verdict": "met_target", "cancelled_arrived_count": 1, "cancelled_max_delay_min": 90 });
    assert_says(
        &answer["summary"],
        &["1 cancelled trip has an arrival all the same, 90 min late"],
    );
}

#[test]
fn a_small_route_stays_first_but_the_firm_one_is_named() {
    let folder = case("small-route-first", &[]);
    let ranking = folder.json(&["rank"]);
    assert_has!(ranking["ranked"], [{ "trip_count": 5, "close_call_with_next": true }, { "trip_count": 200 }]);
    assert_says(
        &ranking["summary"],
        &["On firm evidence the worst is", "70 of 200"],
    );
    assert_has!(folder.json(&["rank", "--order-by", "firm_evidence"])["ranked"][0], { "trip_count": 200 });
    assert_has!(folder.json(&["rank", "--order-by", "rider_minutes"]), { "refused": true });
}

#[test]
fn early_departures_and_riders_minutes_are_stated_and_can_be_ranked_by() {
    let early = (0..9).map(|slot| Trip {
        left_late_s: [-300, -420, 0][slot as usize % 3],
        ..trip("EARLY", 0, slot, 0)
    });
    let trips = [
        early.collect(),
        day_of("LONG", 0, &[60, 0, 0, 0, 0]),
        day_of("OFTEN", 0, &[11, 12, 0, 0, 0]),
    ];
    let folder = Folder::with_export(export(&trips.concat()), &[]);
    let answer = folder.json(&["route", "EARLY"]);
    assert_has!(answer, { "verdict": "met_target", "left_5_min_early_count": 6, "early_departure_mean_min": 6, "early_departure_max_min": 7 });
    assert_says(
        &answer["summary"],
        &["6 trips left early, by 6 min on average and 7 at most"],
    );
    assert_says(
        &folder.json(&["rank"])["summary"],
        &["Left 5 min or more early: EARLY on 6 of 9 trips"],
    );
    assert_has!(folder.json(&["rank", "--order-by", "early_departures"])["ranked"], [{ "route_id": "EARLY" }]);
    // Twenty seats are booked on each trip.
    assert_has!(folder.json(&["rank", "--order-by", "rider_minutes"])["ranked"], [
        { "route_id": "LONG", "rider_minutes_lost": 1200 }, { "route_id": "OFTEN", "rider_minutes_lost": 460 },
    ]);
}

#[test]
fn a_what_if_carries_the_official_figure() {
    let folder = Folder::with_export(export(&day_of("R", 0, &[12, 13, 14, 30, 0])), &[]);
    let official = serde_json::json!({ "verdict": "missed_target", "late_count": 4, "late_pct": 80, "on_time_pct": 20 });
    let what_if = |question: &[&str]| folder.json(&[question, &["--threshold", "15"]].concat());
    for tool in ["route", "explain", "challenge"] {
        let answer = what_if(&[tool, "R"]);
        assert_has!(answer, { "verdict": "met_target", "late_count": 1, "official": official });
        assert_says(
            &answer["summary"],
            &["The official figure is 4 of 5 trips (80%) late: missed target"],
        );
    }
    assert_has!(what_if(&["rank"])["ranked"], [{ "official": official }]);
    assert_has!(what_if(&["breakdown", "day"])["groups"], [{ "official": official }]);
    assert_has!(what_if(&["trips"]), { "late_count": 1, "official_late_count": 4 });
    assert!(folder.json(&["route", "R"]).get("official").is_none());
}

/// SciPy gives these: Wilson's interval on 50 / 3.34 trips, where the days vary 1.67 times as much as they should.
#[test]
fn an_interval_allows_for_days_being_alike() {
    let day = |(day, late)| {
        (0..10).map(move |slot| trip("R", day, slot, if slot < late { 20 } else { 0 }))
    };
    let trips: Vec<Trip> = (0..).zip([2, 1, 5, 2, 5]).flat_map(day).collect();
    let folder = Folder::with_export(export(&trips), &[]);
    assert_has!(folder.json(&["route", "R"])["late_pct_interval"], { "low": 13.0, "high": 55.2 });
    assert_has!(folder.json(&["rank"])["ranked"][0]["late_pct_interval"], { "low": 13.0, "high": 55.2 });
}

#[test]
fn a_route_whose_id_is_a_number_is_not_mistaken_for_a_count() {
    let trips = [
        day_of("3", 0, &[20, 20, 20, 0, 0]),
        day_of("1", 0, &[20, 20, 0, 0, 0]),
    ];
    let folder = Folder::with_export(export(&trips.concat()), &[]);
    for command in ["rank", "review"] {
        assert_says(&folder.json(&[command])["summary"], &["Route 3", "Route 1"]);
    }
}
