//! Each limit is named where it is hit.

use crate::support::export::{HEADER, day_of, export, trip};
use crate::support::packed::{gzip, refused, zip};
use crate::support::{Folder, assert_has, assert_says};

#[test]
fn lines_above_the_header() {
    let titled = |lines| "A title\n".repeat(lines) + &export(&day_of("K", 0, &[1]));
    assert_has!(Folder::with_export(titled(100), &[]).json(&["quality"]), { "clean_count": 1 });
    refused(
        titled(101),
        &["line 102", "limit of 100 lines above a header"],
    );
}

#[test]
fn years() {
    let in_2126 = |trips| export(&day_of("K", 0, &vec![1; trips])).replace("2026-", "2126-");
    refused(in_2126(20), &["years are limited to 1970 to 2105"]);
    let one = Folder::with_export(in_2126(1), &[]).json(&["trips"]);
    assert_says(&one["trips"][0]["reason"], &["1970 to 2105"]);
}

#[test]
fn a_profiles_size() {
    let folder = Folder::new();
    folder.write("t.csv", export(&day_of("K", 0, &[1])));
    folder.write("p.toml", "# a comment\n".repeat(100_000));
    folder
        .run(&["ingest", "t.csv", "--profile", "p.toml"])
        .fails(1, &["p.toml", "limit of 1 MiB"]);
}

#[test]
fn files_in_an_archive() {
    let names: Vec<String> = (0..1001).map(|n| format!("{n}.csv")).collect();
    let members: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    refused(zip(&members), &["limit of 1,000 files", "give the folder"]);
}

#[test]
fn lines_with_no_readable_time() {
    let json = r#"{"trip_id":1,"route_id":1,"scheduled_arrival":null,"actual_arrival":null}"#;
    for (start, line) in [
        (HEADER, "x\n"),
        (HEADER, "1\n"),
        (HEADER, "\"1,\n"),
        (json, "{\n"),
    ] {
        let text = format!("{start}\n{}", line.repeat(300_000));
        refused(gzip(text.as_bytes()), &["limit of 100,000"]);
    }
}

#[test]
fn junk_below_the_limit_is_accounted_for_line_by_line() {
    let text = export(&[trip("K", 0, 0, 1)]) + &"x\n".repeat(5000);
    let folder = Folder::with_export(text, &[]);
    assert_eq!(
        folder.select::<i64>("SELECT count(*) FROM skipped_lines"),
        5000
    );
}
