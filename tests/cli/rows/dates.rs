use super::{case, case_text, counts, flagged};
use crate::support::{Folder, assert_has, assert_says};

fn dates(folder: &Folder) -> String {
    folder.select("SELECT group_concat(value, ' ') FROM meta WHERE key LIKE '%st_service_date'")
}

#[test]
fn this_week_may_be_wholly_cancelled() {
    let folder = Folder::ingested(&[&case("this-week.csv")]);
    assert_has!(folder.json(&["route", "R-1", "--date-range", "this week"]), {
        "trip_count": 0, "cancelled_count": 14, "verdict": "missed_target",
    });
}

#[test]
fn a_lone_far_date_is_flagged_and_stretches_nothing() {
    for date in ["2027-06-14", "1970-01-02", "2026-07-14"] {
        let folder = Folder::with_export(
            case_text("this-week-typo.csv").replace("2027-06-14", date),
            &[],
        );
        assert_eq!(flagged(&folder, "lone_date"), "T1", "{date}");
        assert_eq!(dates(&folder), "2026-06-15 2026-06-21");
        assert_says(&folder.json(&["review"]), &["2026-06-15"]);
        folder.run(&["verify", "--source", "trips.csv"]).ok();
    }
    let export = case_text("this-week-typo.csv").replace("2027-06-14", "1970-01-01");
    let folder = Folder::with_export(export, &[]);
    assert_eq!(
        (counts(&folder), &*dates(&folder)),
        ([14, 1, 0], "2026-06-15 2026-06-21")
    );
}

#[test]
fn any_number_of_rows_dated_1970_are_flagged() {
    let export = case_text("next-week.csv").replace("2026-06", "1970-01");
    let folder = Folder::new();
    folder.write("reset.csv", export);
    folder
        .run(&["ingest", &case("honest.csv"), "reset.csv"])
        .ok();
    assert_eq!(
        (counts(&folder), &*dates(&folder)),
        ([14, 14, 0], "2026-06-15 2026-06-21")
    );
}

#[test]
fn a_lone_date_is_cleared_once_other_exports_join_it() {
    let folder = Folder::ingested(&[&case("this-week-typo.csv")]);
    folder.write(
        "later.csv",
        case_text("honest.csv").replace("2026-", "2027-"),
    );
    folder
        .run(&["ingest", "trips.db", "later.csv", "--db", "both.db"])
        .ok();
    assert_has!(folder.json(&["quality", "--db", "both.db"]), { "clean_count": 29 });
}

#[test]
fn a_service_that_runs_seldom_has_no_lone_dates() {
    let row = |date| format!("T,{date},R,09:00,09:01\n");
    for days in [
        &["01-05", "02-02", "03-02", "04-06", "05-04", "07-06"][..],
        &["06-01", "06-02", "06-03", "06-04", "06-05", "07-20"],
    ] {
        let rows: String = days.iter().map(|day| row(format!("2026-{day}"))).collect();
        let folder = Folder::with_export(format!("trip,date,route,sta,ata\n{rows}"), &[]);
        assert_eq!(counts(&folder), [6, 0, 0]);
    }
}

#[test]
fn a_daytime_trip_cannot_be_moved_to_the_next_date_or_the_last() {
    let row = |id, date, hour| {
        format!(
            "{id},2026-06-{date},R,2026-06-21 {hour}:00,2026-06-21 {hour}:30,2026-06-21 {hour}:55\n"
        )
    };
    let rows = [
        row("Next", 22, "11"),
        row("Last", 20, "11"),
        row("Eve", 22, "23"),
        row("Night", 20, "01"),
    ];
    let folder = Folder::with_export(
        format!("trip,date,route,std,sta,ata\n{}", rows.concat()),
        &[],
    );
    assert_eq!(flagged(&folder, "date_mismatch"), "Next Last");
}

#[test]
fn an_exception_for_ids_that_run_on_several_dates_needs_its_date() {
    let [week, next_week, exceptions] = ["honest.csv", "next-week.csv", "undated.csv"].map(case);
    let words = ["line 2", "\"T2\" runs on 2026-06-15 and on 2026-06-22"];
    Folder::new()
        .run(&["ingest", &week, &next_week, "--exceptions", &exceptions])
        .fails(1, &words);
    let folder = Folder::ingested(&[&week, "--exceptions", &exceptions]);
    folder
        .run(&["ingest", "trips.db", &next_week, "--db", "both.db"])
        .fails(1, &words);
}

#[test]
fn later_wins_stops_where_the_order_may_be_a_shells() {
    let folder = Folder::new();
    let [week_9, week_10] = ["order/week9.csv", "order/week10.csv"].map(case_text);
    let run = |files: &[&str]| {
        folder.run(&[&["ingest", "--force", "--corrections", "later-wins"], files].concat())
    };
    for [old, new] in [["week9.csv", "week10.csv"], ["june.csv", "june fixed.csv"]] {
        folder.write(old, &week_9);
        folder.write(new, &week_10);
        run(&[new, old]).fails(1, &["by its name it is the older", "in the order"]);
        run(&[old, new]).ok();
        assert_has!(folder.json(&["route", "R-1"]), { "late_count": 0 });
    }

    folder.write("30-06.csv", week_9.replace("06-21", "06-14"));
    folder.write("01-07.csv", &week_10);
    run(&["01-07.csv", "30-06.csv"]).fails(1, &["by its dates it is the older"]);

    run(&["week10.csv", "--db", "first.db"]).ok();
    run(&["first.db", "week9.csv"]).ok();
    folder
        .run(&["verify", "--source", "week10.csv", "--source", "week9.csv"])
        .ok();
}
