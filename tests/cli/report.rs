//! `tripseal report`: what the page says.

mod browser;
mod in_chromium;

use crate::support::export::{Trip, day_of, export, lines, trip};
use crate::support::{Folder, assert_says, case};

#[track_caller]
fn report(folder: &Folder, flags: &[&str]) -> String {
    folder
        .run(&[&["report", "--output", "review.html"], flags].concat())
        .ok();
    String::from_utf8(folder.read("review.html")).unwrap()
}

/// The words of the element with `id`, without markup.
#[track_caller]
fn part(page: &str, id: &str) -> String {
    let (before, after) = page.split_once(&format!(" id=\"{id}\"")).expect(id);
    let end = format!("</{}>", before.rsplit('<').next().unwrap());
    let pieces = after
        .split(&end)
        .next()
        .unwrap()
        .split('<')
        .filter_map(|piece| piece.split_once('>'));
    let words = pieces.flat_map(|(_, text)| text.split_whitespace());
    words.collect::<Vec<_>>().join(" ").replace("&#x2f;", "/")
}

/// Route A on each of `days`, with these delays.
fn days(days: std::ops::Range<i64>, delays_min: &[i64]) -> Vec<Trip> {
    days.flat_map(|day| day_of("A", day, delays_min)).collect()
}

fn city() -> Folder {
    let mut city = Vec::new();
    crate::generate::city::write_city(73_000, false, &mut city).unwrap();
    Folder::with_export(city, &[])
}

/// Markup, terminal and bidi controls, and 200 KB, in every cell that the page shows.
fn hostile() -> Folder {
    let text = format!(
        "<img src=/planted onerror=x>\u{1b}[31m\u{202e}{{{{7*7}}}}{}",
        "W".repeat(200_000)
    );
    let row = |id: &str, hour: &str| {
        let times = format!(
            "2026-06-15T{hour}:00:00+05:30,,2026-06-15T{hour}:10:00+05:30,2026-06-15T{hour}:40:00+05:30"
        );
        // The first route's id is too long to be an argument.
        let route = if id == "0" { &text } else { &text[..5000] };
        format!("{id}{text},2026-06-15,{route},{text},{text},{text},{times},20,40")
    };
    let hours = [
        ("0", "07"),
        ("1", "08"),
        ("2", "09"),
        ("3", "10"),
        ("4", "11"),
        ("5", "12"),
        ("6", "12"),
        ("7", "<i>"),
    ];
    let folder = Folder::new();
    folder.write("trips.csv", lines(hours.map(|(id, hour)| row(id, hour))));
    folder.write(
        "waived.csv",
        format!("dates,reason,approver\n2026-06-15,{text},{text}\n"),
    );
    folder
        .run(&[
            "ingest",
            "trips.csv",
            "--exceptions",
            "waived.csv",
            "--provider",
            "<i>\u{202e}",
        ])
        .ok();
    folder
}

#[test]
fn it_states_the_verdict_and_explains_each_late_route() {
    let mut trips = [
        day_of("A", 0, &[30, 12, 0]),
        day_of("A", 1, &[20, 0, 0]),
        day_of("B", 0, &[0, 1, 2, 3, 9]),
    ]
    .concat();
    trips[0].left_late_s = 7 * 60;
    let folder = Folder::with_export(
        export(&trips),
        &["--provider", "Example Transit", "--license", "CC0-1.0"],
    );
    let page = report(&folder, &[]);

    assert_says(
        &part(&page, "verdict"),
        &[
            "15 to 16 Jun 2026",
            "A missed the target",
            "3 of 11 trips (27.3%)",
        ],
    );
    // Two days of three trips are worth 6 / (1.182 × 2.007) = 2.53. Wilson's interval for half of those is
    // 0.5 ± 1.96 / (2 √(2.53 + 3.84)).
    assert_says(
        &part(&page, "ranking"),
        &["1 A 3 of 6 50% 11.2 to 88.8% +6 ▲ Missed", "B 0 of 5 0%"],
    );
    assert_says(
        &part(&page, "heatmap"),
        &[
            "Mon 15 Tue 16",
            "2026-06-15: 2 of 3 late",
            "2026-06-16: 1 of 3 late",
        ],
    );
    assert_says(
        &part(&page, "histogram"),
        &[
            "Late from 10 min",
            "between +9 and +12 min",
            "1 near miss came",
        ],
    );
    assert_says(
        &part(&page, "route-1"),
        &[
            "62 late minutes 7 min before leaving 55 min on the road",
            "any threshold up to 20 min",
            "2 trips would have to be wrong",
            "A-0 15 Jun 2026 BUS-A 06:00 06:30 +7 +30 2 A-0 16 Jun 2026 BUS-A 06:00 06:20 0 +20 5 A-1",
        ],
    );
    assert!(!page.contains("id=\"route-2\""), "B met the target");
    assert_says(
        &part(&page, "seal"),
        &[&folder.seal(), "Example Transit; CC0-1.0"],
    );
}

#[test]
fn the_same_file_gives_the_same_bytes() {
    assert!(report(&Folder::sample(), &[]) == report(&Folder::sample(), &[]));
}

#[test]
fn it_compares_with_the_period_before_where_there_is_one() {
    let trips = [
        days(0..5, &[0; 8]),
        days(7..12, &[15, 15, 15, 15, 15, 15, 0, 0]),
    ]
    .concat();
    let folder = Folder::with_export(export(&trips), &[]);
    let change = |flags| part(&report(&folder, flags), "change");

    let second_week = [
        "Worse",
        "0% late, 0 of 40",
        "75% late, 30 of 40",
        "+75 points",
    ];
    assert_says(&change(&["--date-range", "this week"][..]), &second_week);
    assert_says(
        &part(&report(&folder, &["--date-range", "this week"]), "route-1"),
        &["Against 0 of 40", "worse"],
    );
    assert_says(
        &change(&["--date-range", "2026-W25"]),
        &["No comparison can be made", "no trips for 2026-06-08"],
    );
    assert_says(
        &change(&[]),
        &[&second_week[..], &["the last week against the week before"]].concat(),
    );
}

#[test]
fn the_worst_of_many_late_trips_are_listed() {
    let trips: Vec<Trip> = (0..30).map(|day| trip("A", day, 0, 11 + day)).collect();
    let listed = part(
        &report(&Folder::with_export(export(&trips), &[]), &[]),
        "route-1",
    );
    assert_says(
        &listed,
        &[
            "The worst 10 of its 30 late trips",
            "14 Jul 2026 BUS-A 06:00 06:40",
            "06:31 0 +31",
        ],
    );
    assert!(!listed.contains("+30"), "{listed}");
}

#[test]
fn a_dead_tracker_is_not_good_news() {
    let page = report(&Folder::ingested(&[&case("tracker-outage")]), &[]);
    assert_says(
        &part(&page, "verdict"),
        &[
            "No route can be judged",
            "tip the verdict: R-12",
            "to judge : R-40",
        ],
    );
    assert_says(
        &part(&page, "late-routes"),
        &[
            "all late, 4 of 9 were late",
            "needs 5 measured trips, and it has 0",
        ],
    );
    assert_says(
        &part(&page, "excluded"),
        &[
            "10 rows on 2026-06-15: 5 measured and 5 flagged",
            "A6 R-12",
            "line 7",
        ],
    );
}

#[test]
fn an_exception_stands_beside_the_official_figure() {
    let folder = Folder::new();
    folder.write(
        "trips.csv",
        export(&[day_of("A", 0, &[20; 5]), day_of("A", 1, &[0; 5])].concat()),
    );
    folder.write(
        "waived.csv",
        "route,dates,reason,approver\nA,2026-06-15,Bridge closed,Head of operations\n",
    );
    folder
        .run(&["ingest", "trips.csv", "--exceptions", "waived.csv"])
        .ok();

    let page = report(&folder, &[]);
    assert_says(
        &part(&page, "verdict"),
        &["A missed the target", "(0% adjusted) 50%"],
    );
    assert_says(&part(&page, "ranking"), &["5 of 10 50% 0% adjusted"]);
    let beside = "A 5 of 10 (50%) ▲ Missed 0 of 5 (0%) ● Met";
    assert_says(
        &part(&page, "exceptions"),
        &["Bridge closed Head of operations", beside],
    );
    let next_day = report(&folder, &["--date-range", "2026-06-16"]);
    assert_says(
        &part(&next_day, "exceptions"),
        &["No exception covers", "1 exception in all"],
    );
}

#[test]
fn a_long_period_is_drawn_by_week_or_month() {
    let folder = Folder::with_export(export(&days(0..500, &[15, 0])), &[]);
    let heatmap = |dates| part(&report(&folder, &["--date-range", dates]), "heatmap");
    assert_says(
        &heatmap("2026-07..2026-08"),
        &["Day by day", "2026-08-31: 1 of 2 late"],
    );
    assert_says(
        &heatmap("2026-07..2027-06"),
        &["Week by week", "2026-W53: 7 of 14 late"],
    );
    assert_says(
        &heatmap("2026-06..2027-10"),
        &["Month by month", "2027-02: 28 of 56 late"],
    );
}

#[test]
fn two_hundred_routes_are_all_listed_and_each_that_missed_is_explained() {
    let folder = city();
    let page = report(&folder, &[]);
    assert_says(&part(&page, "ranking"), &["10 of 200"]);
    let (listed, explained) = (
        part(&page, "all-routes"),
        part(&page, "late-routes") + &part(&page, "other-late-routes"),
    );
    assert_eq!(listed.matches(" R-").count(), 200);
    let missed =
        "SELECT count(*) FROM (SELECT 1 FROM trips WHERE status IN ('clean', 'flagged') GROUP BY route_id
                  HAVING 5 * sum(status = 'clean' AND arrival_delay_s >= 600) > count(*))";
    let missed: usize = folder.select(missed);
    assert!(missed > 10);
    assert_eq!(explained.matches("▲ Missed").count(), missed);
    assert_says(
        &part(&page, "verdict"),
        &[&format!("{missed} of 200 routes missed the target")],
    );
}

#[test]
fn late_routes_past_the_two_hundredth_are_listed_and_counted() {
    let late = (0..203).map(|route| trip(&format!("R-{route}"), 0, 0, 15).line());
    let folder = Folder::with_export(lines(late), &["--min-trips", "1"]);
    let page = report(&folder, &[]);
    assert_eq!(part(&page, "all-routes").matches(" R-").count(), 203);
    let explained = part(&page, "late-routes") + &part(&page, "other-late-routes");
    assert_eq!(explained.matches("▲ Missed").count(), 200);
    assert_says(&explained, &["3 more late routes"]);
}

#[test]
fn rows_with_nothing_measured_still_get_their_account() {
    let folder = Folder::with_export(
        lines(["T1,,R-1,,,,,,,,,", "T2,,,,,,,,,,,"]),
        &["--accept-faults"],
    );
    let page = report(&folder, &[]);
    assert_says(&part(&page, "verdict"), &["No route can be judged"]);
    assert_says(&part(&page, "histogram"), &["no measured trip"]);
    assert_says(
        &part(&page, "excluded"),
        &["has 2 flagged rows", "T1", "T2"],
    );
}

#[test]
fn text_from_the_data_is_escaped_and_clipped() {
    let page = report(&hostile(), &[]);
    assert_says(&page, &["&lt;img src=", r"\u{1b}[31m\u{202e}{{7*7}}"]);
    for live in ["<img", "<i>", "\u{1b}", "\u{202e}", &"W".repeat(600)] {
        assert!(!page.contains(live), "{live:?} reached the page");
    }
    assert!(page.len() < 60_000, "{} bytes", page.len());
}

#[test]
fn a_period_with_no_trips_is_refused_and_nothing_is_written() {
    let folder = Folder::with_export(export(&[trip("A", 0, 0, 0), trip("A", 2, 0, 0)]), &[]);
    folder
        .run(&["report", "--date-range", "2026-06-16"])
        .fails(3, &["no trips for 2026-06-16"]);
    folder
        .run(&["report", "--date-range", "2020-01"])
        .fails(3, &["It covers 2026-06-15 to 2026-06-17"]);
    folder
        .run(&["report", "--date-range", "soon"])
        .fails(2, &["an ISO week"]);
    folder.edit("UPDATE trips SET arrival_delay_s = 1");
    folder.run(&["report"]).fails(4, &["seal"]);
    assert_eq!(folder.listing(), ["trips.csv", "trips.db"]);
}

#[test]
fn it_never_replaces_evidence() {
    let folder = Folder::with_export(export(&days(0..1, &[0])), &[]);
    folder.write("older.db", folder.read("trips.db"));
    for (name, why) in [
        ("trips.db", "is an input"),
        ("trips.csv", "is a source"),
        ("older.db", "is a database"),
    ] {
        let before = folder.read(name);
        folder
            .run(&["report", "--output", name])
            .fails(1, &[name, why]);
        assert!(folder.read(name) == before);
    }
}

#[test]
fn the_printed_page_and_the_terminal_speak_without_codes() {
    let folder = Folder::sample();
    let page = report(&folder, &[]);
    let sections = ["verdict", "ranking", "heatmap", "late-routes", "excluded"];
    let mut texts = sections.map(|id| part(&page, id)).to_vec();
    for command in [
        "route 12",
        "rank",
        "review",
        "quality",
        "trips --status flagged",
    ] {
        texts.push(folder.run(&command.split(' ').collect::<Vec<_>>()).ok());
    }
    assert!(!texts[4].contains("--timezone"));
    for text in texts {
        for jargon in [
            "clean",
            "percentile",
            "p90",
            "95% interval",
            "_target",
            "too_few",
            "arrival_before",
            "_timestamp",
        ] {
            assert!(!text.contains(jargon), "{jargon} is in: {text}");
        }
    }
}
