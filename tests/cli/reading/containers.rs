//! Folders, archives, JSON Lines, and formats that are only named.

use super::{case, delays, trip};
use crate::support::export::{day_of, export};
use crate::support::packed::{gzip, refused, zip};
use crate::support::{Folder, assert_has, assert_says, column, repo};

const JSON_LINES: &str = r#"{"trip_id": 1, "route_id": "K", "scheduled": {"arrival": "2031-04-07T08:10Z"}, "actual_arrival": "2031-04-07T08:22Z"}
{"actual_arrival": null, "scheduled": {"arrival": "2031-04-07T09:10Z"}, "route_id": "K", "trip_id": 2}

{"trip_id": 3, "route_id": "K", "scheduled": {"arrival": "2031-04-07T10:10Z"}, "actual_arrival": "2031-04-07T10:
{"trip_id": 4, "route_id": "K", "scheduled": {"arrival": "2031-04-07T11:10Z"}, "actual_arrival": "2031-04-07T11:09Z", "vehicle": "B-1"}
"#;

#[test]
fn json_lines_may_order_nest_and_leave_out_keys() {
    let plain = JSON_LINES.as_bytes();
    for bytes in [plain.to_vec(), gzip(plain), zip(&[("t.jsonl", plain)])] {
        let folder = Folder::with_export(bytes, &[]);
        assert_has!(trip(&folder, "1"), { "arrival_delay_min": 12, "source_line": 1 });
        assert_has!(trip(&folder, "2"), { "flags": ["missing_timestamp"] });
        assert_has!(trip(&folder, "4"), { "arrival_delay_min": -1, "vehicle_plate": "B-1", "source_line": 5 });
        let cut_line =
            "SELECT source_line FROM flags JOIN trips USING (row_id) WHERE code = 'malformed_row'";
        assert_eq!(folder.select::<i64>(cut_line), 4);
    }
}

#[test]
fn json_lines_may_open_with_a_line_that_is_no_object() {
    for first in ["# exported 2031-04-08", r#"val": "2031-04-07T07:22Z"}"#] {
        let folder = Folder::with_export(format!("{first}\n{JSON_LINES}"), &["--accept-faults"]);
        assert_has!(trip(&folder, "1"), { "arrival_delay_min": 12, "source_line": 2 });
        assert_has!(trip(&folder, "4"), { "arrival_delay_min": -1, "source_line": 6 });
    }
}

#[test]
fn json_lines_of_many_batches_lose_no_row() {
    let line = |n| {
        format!(
            "{{\"trip_id\":{n},\"route_id\":\"K\",\"scheduled_arrival\":\"2031-04-07T08:10Z\",\"actual_arrival\":\"2031-04-07T08:22Z\"}}\n"
        )
    };
    let wide: String = (0..200).map(|key| format!("\"k{key}\":1,")).collect();
    let text =
        line(0).replacen('{', &format!("{{{wide}"), 1) + &(1..5000).map(line).collect::<String>();
    assert_has!(Folder::with_export(text, &[]).json(&["route", "K"]), { "late_count": 5000 });
}

#[test]
fn a_key_may_first_show_long_after_the_first_lines() {
    let line = |n: u32, more: &str| {
        format!(
            "{{\"trip_id\":{n},\"route_id\":\"K\",\"scheduled_arrival\":\"2031-04-07T08:10Z\"{more}}}\n"
        )
    };
    let arrived = ",\"actual_arrival\":\"2031-04-07T08:22Z\"";
    let last = line(5000, &format!("{arrived},\"vehicle\":\"B-9\""));
    // Without the second, the first lines are no export at all.
    for earlier in [arrived, ""] {
        let text = String::from_iter((0..5000).map(|n| line(n, earlier))) + &last;
        let folder = Folder::with_export(text, &["--accept-faults"]);
        assert_has!(trip(&folder, "5000"), { "arrival_delay_min": 12, "vehicle_plate": "B-9", "source_line": 5001 });
        assert_eq!(folder.select::<i64>("SELECT count(*) FROM trips"), 5001);
    }
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let document = zip(&[("word/document.xml", b"<w:document/>")]);
    let workbook = gzip(&std::fs::read(case("six.xlsx")).unwrap());
    let files: [(&[u8], &str); 9] = [
        (b"<html><body><table><tr><td>trip_id</td></tr></table></body></html>", "a web page (HTML)"),
        (b"<?xml version=\"1.0\"?>\n<Workbook xmlns=\"urn:schemas-microsoft-com:office:spreadsheet\">", "a spreadsheet in XML"),
        (b"<?xml version=\"1.0\"?>\n<Siri/>", "it is XML"),
        (b"[\n  {\"trip_id\": 1},\n  {\"trip_id\": 2}\n]\n", "not JSON Lines"),
        (b"{\"trips\": [{\"trip_id\": 1}]}\n", "not JSON Lines"),
        (b"%PDF-1.7\n1 0 obj\n", ".pdf"),
        (b"7z\xbc\xaf\x27\x1c\0\x04", "Unpack it first"),
        (&document, "a Word document"),
        (&workbook, "Unpack it first"),
    ];
    for (bytes, name) in files {
        refused(bytes, &[name]);
    }
}

fn nested() -> Folder {
    let folder = Folder::new();
    folder.write("in/2026/10/a.csv", export(&day_of("K", 2, &[3])));
    folder.write("in/2026/9/a.csv", export(&day_of("K", 1, &[2])));
    folder.write(
        "in/1.csv.gz",
        gzip(export(&day_of("K", 0, &[1])).as_bytes()),
    );
    folder.write("in/.old/a.csv", export(&day_of("K", 3, &[4])));
    folder.write("in/2026/readme.md", "Exports by month");
    folder
}

#[test]
fn folders_within_folders_are_read_in_natural_order() {
    let folder = nested();
    assert_says(
        &folder.run(&["ingest", "in"]).ok(),
        &["not read:", "readme.md"],
    );
    assert_eq!(delays(&folder), [1.0, 2.0, 3.0].map(Some));
    assert_eq!(
        folder.select::<i64>("SELECT source_id FROM trips WHERE arrival_delay_s = 180"),
        3
    );
    folder.run(&["verify", "--source", "in"]).ok();
}

#[cfg(unix)]
#[test]
fn a_named_pipe_or_a_circular_link_in_a_folder_is_passed_over() {
    let folder = nested();
    assert!(
        folder
            .program("mkfifo", &["in/pipe.csv"])
            .status()
            .unwrap()
            .success()
    );
    std::os::unix::fs::symlink(folder.path("in"), folder.path("in/2026/again")).unwrap();
    assert_says(&folder.run(&["ingest", "in"]).ok(), &["pipe.csv", "again"]);
    assert_eq!(delays(&folder).len(), 3);
}

#[test]
fn inspect_takes_whatever_ingest_takes_and_counts_as_it_does() {
    let folder = nested();
    let sample = repo("data/trips.csv");
    let day = |day| export(&day_of("K", day, &[1, 20]));
    folder.write(
        "days.zip",
        zip(&[("1.csv", day(0).as_bytes()), ("2.csv", day(1).as_bytes())]),
    );
    folder.run(&["ingest", "in", "--db", "old.db"]).ok();
    let (feed, exceptions) = (repo("data/gtfs"), case("exceptions-day-first.csv"));
    let requests: [(&[&str], u64); 4] = [
        (&["in"], 3),
        (&["days.zip", "--all-sheets"], 4),
        (&["old.db", &sample], 138),
        (
            &[&sample, "--gtfs", &feed, "--exceptions", &exceptions],
            135,
        ),
    ];
    for (arguments, rows) in requests {
        let before = folder.listing();
        let found = folder.json(&[&["inspect"], arguments].concat());
        assert_eq!(folder.listing(), before);
        assert_has!(found["accounting"], { "rows_read": rows });
        folder
            .run(&[&["ingest", "--force"], arguments].concat())
            .ok();
        let described = folder.json(&["describe"]);
        assert!(crate::support::holds(&described, &found["accounting"]));
        assert_eq!(
            column(&found["sources"], "name"),
            column(&described["sources"], "name")
        );
    }
    assert_says(
        &folder.run(&["inspect", "--gtfs", &feed]).ok(),
        &["timetable rows"],
    );
}

#[test]
fn a_zip_may_hold_a_year_of_days() {
    let days: Vec<(String, String)> = (0..366)
        .map(|day| {
            (
                format!("2026/day{day}.csv"),
                export(&day_of("K", day, &[1])),
            )
        })
        .collect();
    let members: Vec<(&str, &[u8])> = days
        .iter()
        .map(|(name, text)| (name.as_str(), text.as_bytes()))
        .collect();
    let folder = Folder::with_export(zip(&members), &["--all-sheets"]);
    assert_has!(folder.json(&["route", "K"]), { "trip_count": 366, "service_days": 366 });
}
