//! Merged cells, hidden rows, and workbooks of every kind.

use rust_xlsxwriter::{Format, Workbook};

use super::{case, delays, trips};
use crate::support::packed::{refused, rezipped};
use crate::support::{Folder, assert_has, assert_says, column};

#[test]
fn a_merged_cell_holds_for_all_its_rows() {
    let week = Folder::ingested(&[&case("merged-route-week.xlsx")]);
    assert_has!(week.json(&["rank"])["network"], { "trip_count": 30, "late_count": 20 });
    let status = Folder::ingested(&[&case("merged-status.xlsx")]);
    assert_has!(status.json(&["quality"]), { "cancelled_count": 3, "flagged_count": 0 });
}

#[test]
fn an_empty_cell_below_a_merged_one_stays_empty() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet
        .write_row(
            0,
            0,
            ["route_id", "trip_id", "scheduled_arrival", "actual_arrival"],
        )
        .unwrap();
    sheet.merge_range(1, 0, 2, 0, "K", &Format::new()).unwrap();
    for row in 1..=3 {
        let cells = [&format!("T{row}"), "2026-06-15 08:00", "2026-06-15 08:12"];
        sheet.write_row(row, 1, cells).unwrap();
    }
    let folder = Folder::with_export(book.save_to_buffer().unwrap(), &[]);
    assert_has!(trips(&folder), [
        { "trip_id": "T3", "route_id": null, "flags": ["missing_id"] },
        { "trip_id": "T1", "route_id": "K" },
        { "trip_id": "T2", "route_id": "K" },
    ]);
}

#[test]
fn workbooks_that_other_programs_write_are_ordinary() {
    for name in ["other-name", "backslashes", "duration-format"] {
        let folder = Folder::ingested(&[&case(&format!("workbook-{name}.xlsx"))]);
        assert_has!(trips(&folder), [
            { "status": "clean", "actual_arrival": "2026-06-15T09:00:00", "arrival_delay_min": 10 },
            { "status": "clean", "actual_arrival": "2026-06-16T00:00:00", "arrival_delay_min": 10 },
        ]);
    }
}

/// Each holds the same six trips. In the workbooks a route is one merged cell, and the third trip is hidden.
#[test]
fn every_format_gives_the_same_six_trips_whatever_its_name() {
    for name in [
        "six.xlsx",
        "six.xls",
        "six.xlsb",
        "six.ods",
        "six.parquet",
        "six-utc.parquet",
    ] {
        let folder = Folder::with_export(std::fs::read(case(name)).unwrap(), &[]);
        assert_eq!(
            delays(&folder),
            [12.0, 0.0, 25.0, 3.0, 10.0, -2.0].map(Some),
            "{name}"
        );
        assert_eq!(
            column(&trips(&folder), "route_id"),
            ["K", "K", "K", "L", "L", "L"],
            "{name}"
        );
        let zone = if name.contains("utc") { "+00:00" } else { "" };
        assert_eq!(
            trips(&folder)[0]["actual_arrival"],
            format!("2031-04-07T08:22:00{zone}"),
            "{name}"
        );
        folder.run(&["verify", "--source", "trips.csv"]).ok();
    }
}

#[test]
fn hidden_rows_are_read_and_that_is_said() {
    const WARNING: &str = "1 hidden row was read like any other";
    for name in ["six.xlsx", "six.ods"] {
        let folder = Folder::new();
        assert_says(&folder.run(&["inspect", &case(name)]).ok(), &[WARNING]);
        assert_says(&folder.run(&["ingest", &case(name)]).ok(), &[WARNING]);
        assert_says(&folder.json(&["describe"])["caveats"], &[WARNING]);
    }
    let none = Folder::ingested(&[&case("merged-status.xlsx")]).json(&["describe"]);
    assert!(!none.to_string().contains("hidden"));
}

#[test]
fn a_damaged_file_of_any_format_is_an_error_and_never_a_crash() {
    for name in ["six.xlsx", "six.xls", "six.xlsb", "six.ods", "six.parquet"] {
        let whole = std::fs::read(case(name)).unwrap();
        refused(&whole[..whole.len() / 2], &["in: "]);
        let folder = Folder::new();
        let mut random = fastrand::Rng::with_seed(13);
        for _ in 0..40 {
            let mut bytes = whole.clone();
            for _ in 0..3 {
                bytes[random.usize(8..whole.len())] = random.u8(..);
            }
            folder.write("in", bytes);
            let run = folder.run(&["inspect", "in"]);
            assert!(
                matches!(run.code, Some(0 | 1)) && !run.err.contains("panicked"),
                "{name}: {run:?}"
            );
        }
    }
}

#[test]
fn a_small_ods_that_repeats_a_cell_without_end_is_refused() {
    let book = std::fs::read(case("six.ods")).unwrap();
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(book)).unwrap();
    let content = std::io::read_to_string(archive.by_name("content.xml").unwrap()).unwrap();
    let small = crate::support::packed::zip(&[
        (
            "mimetype",
            b"application/vnd.oasis.opendocument.spreadsheet",
        ),
        ("content.xml", content.as_bytes()),
    ]);
    let vast = rezipped(&small, |xml| {
        let row = r#"<table:table-row table:number-rows-repeated="1000000"><table:table-cell
            table:number-columns-repeated="1000" office:value-type="float" office:value="1"/></table:table-row>"#;
        xml.replace("</table:table>", &format!("{row}</table:table>"))
    });
    refused(vast, &["limit of 10 million cells"]);
}
