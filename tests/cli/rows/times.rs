use super::{case, case_text, counts, flagged};
use crate::support::{Folder, assert_has, assert_says, verdict_case};

#[test]
fn impossible_times_are_flagged() {
    for (name, code, ids, clean) in [
        ("am-pm.csv", "impossibly_early", "T1 T2 T3", 4),
        ("cut-off.csv", "impossibly_early", "T21", 6),
        ("arrival-equals-departure.csv", "implausible_run", "T8", 7),
        ("zero-time.csv", "invalid_timestamp", "T8 T9 T10", 7),
    ] {
        let folder = Folder::ingested(&[&case(name)]);
        assert_eq!(
            (&*flagged(&folder, code), counts(&folder)[0]),
            (ids, clean),
            "{name}"
        );
    }
}

#[test]
fn each_limit_on_a_rows_times_spares_what_a_bus_can_do() {
    // Due out, left, due in and arrived, on 15 June.
    let rows = [
        ("08:00,08:00,09:00,08:30", ""),
        ("08:00,07:48,08:10,07:58", ""),
        ("08:00,08:00,08:02,08:00", ""),
        ("02:00,02:00,22:00,19:30", ""),
        (",,09:00,07:30", ""),
        ("23:00,23:02,23:55,00:00", ""),
        (",,09:00,07:29", "impossibly_early"),
        ("08:00,07:20,08:30,07:55", "impossibly_early"),
        ("08:00,06:20,09:00,09:25", "impossibly_early"),
        ("08:00,08:20,09:00,08:26", "implausible_run"),
        ("08:00,,09:00,08:00", "implausible_run"),
        (",08:55,09:00,08:55", "implausible_run"),
    ];
    let line = |(n, (times, _)): (usize, &(&str, &str))| format!("{n},2026-06-15,R,{times}\n");
    let lines: String = rows.iter().enumerate().map(line).collect();
    let folder = Folder::with_export(format!("trip,date,route,std,atd,sta,ata\n{lines}"), &[]);
    for (n, (times, code)) in rows.into_iter().enumerate() {
        let query = format!(
            "SELECT coalesce(group_concat(code), '') FROM flags WHERE trip_id = '{n}' AND severity = 'exclude'"
        );
        assert_eq!(folder.select::<String>(&query), code, "{times}");
    }
}

#[test]
fn a_delay_across_a_change_of_the_clocks_needs_a_zone() {
    let folder = Folder::new();
    let export = case("clock-change.csv");
    assert_says(
        &folder.run(&["ingest", &export]).ok(),
        &["clock_change", "Ingest with --timezone"],
    );
    assert_eq!(counts(&folder), [0, 6, 0]);
    let folder = Folder::ingested(&[&export, "--timezone", "Europe/London"]);
    assert_has!(folder.json(&["route", "N1"]), { "trip_count": 6, "max_delay_min": 6 });

    let export = "trip,route,sta,ata\n\
        Autumn,R,2026-10-25 01:50,2026-10-25 01:15\nSmall,R,2026-10-25 01:20,2026-10-25 01:32\n\
        Noon,R,2026-10-25 12:00,2026-10-25 13:06\nMonday,R,2026-10-26 00:54,2026-10-26 02:00\n";
    assert_eq!(
        flagged(&Folder::with_export(export, &[]), "clock_change"),
        "Autumn"
    );
}

#[test]
fn a_trip_that_is_renamed_total_is_still_a_trip() {
    let export = "trip,date,route,sta,ata\nT1,2026-06-15,R,09:00,09:01\nTotal,2026-06-15,R,10:00,10:25\nTotal,,,19:00,19:26\n";
    assert_has!(Folder::with_export(export, &[]).json(&["route", "R"]), { "trip_count": 2, "late_count": 1, "flagged_count": 0 });
}

#[test]
fn a_schedule_in_another_zone_does_not_hide_a_delay() {
    let honest = case_text("honest.csv");
    for (start, ids) in [("15T", "T2"), ("T", "T2 T4 T6 T8 T10 T12 T14")] {
        let export = ["11:00", "12:00"]
            .iter()
            .fold(honest.clone(), |export, clock| {
                export.replace(
                    &format!("{start}{clock}:00+05"),
                    &format!("{start}{clock}:00+04"),
                )
            });
        assert_eq!(
            flagged(&Folder::with_export(&export, &[]), "offset_mismatch"),
            ids
        );
        let repaired = Folder::with_export(&export, &["--odd-offset", "wall-clock"]);
        assert_has!(repaired.json(&["route", "R-1"]), { "trip_count": 14, "late_count": 7 });
    }
}

#[test]
fn a_late_arrival_is_not_excused_by_a_garbled_departure() {
    let export = case_text("garbled-departure.csv");
    let folder = Folder::with_export(&export, &[]);
    let answer = folder.json(&["route", "R-1"]);
    assert_has!(answer, { "trip_count": 7, "flagged_count": 7, "verdict": "missed_target" });
    assert_says(
        &answer["summary"],
        &["7 flagged trips arrived late too, so at least 7 of 14"],
    );
    assert_says(
        &folder.json(&["rank"])["summary"],
        &["R-1 (with 7 flagged trips that arrived late)"],
    );
    assert_has!(folder.json(&["route", "R-1", "--threshold", "30"]), { "verdict": "undetermined" });
    assert_says(
        &folder.json(&["review"])["summary"],
        &["Missed the target: R-1"],
    );
    // Two late trips of 14 would meet the target, and the third latest is 26 minutes late.
    assert_has!(folder.json(&["challenge", "R-1"]), { "holds_for_thresholds": { "to_min": 26 } });

    // This arrival is late too, but may be of anywhere.
    let unclear = export
        .replace("No GPS", "")
        .replace("+05:30,Completed\nT3", "+05:30,Breakdown\nT3");
    let folder = Folder::with_export(unclear, &["--target", "55"]);
    assert_has!(folder.json(&["route", "R-1"]), { "late_count": 6, "verdict": "undetermined" });
}

#[test]
fn a_row_with_no_route_is_not_on_time_by_an_impossible_arrival() {
    let export = case_text("am-pm.csv").replace("R-1,Alpha,2026-06-15", ",Alpha,2026-06-15");
    let export = export
        .replace(" 06:22", " 18:02")
        .replace(" 06:23", " 18:03");
    let folder = Folder::with_export(export, &["--target", "90"]);
    assert_has!(folder.json(&["route", "R-1"]), { "trip_count": 6, "verdict": "undetermined" });
}

#[test]
fn doctored_times_that_cannot_be_real_are_flagged_row_by_row() {
    for (name, rows) in [
        ("zero-run-time", 84),
        ("clock-hours-slow", 200),
        ("midnight-placeholder", 3),
    ] {
        assert_eq!(
            counts(&Folder::ingested(&[&verdict_case(name)]))[1],
            rows,
            "{name}"
        );
    }
}
