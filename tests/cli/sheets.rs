//! Workbooks and archives: what their cells hold, and which of their parts are read.

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use crate::support::export::{day_of, export};
use crate::support::packed::{refused, rezipped, workbook, zip};
use crate::support::{Folder, Run, assert_has, assert_says, column};

/// 15 June 2026 at 18:00, as a spreadsheet counts.
const DUE: f64 = 46_188.75;

/// Five trips due at [`DUE`] and three minutes late, before `change`.
fn five_trips(format: &str, change: impl Fn(&mut Worksheet, &Format)) -> Vec<u8> {
    let (mut book, format) = (Workbook::new(), Format::new().set_num_format(format));
    let sheet = book.add_worksheet();
    sheet
        .write_row(0, 0, ["trip", "route", "sta", "ata"])
        .unwrap();
    for row in 1..=5 {
        sheet
            .write_row(row, 0, [format!("T{row}"), "R".into()])
            .unwrap();
        sheet
            .write_row_with_format(row, 2, [DUE, DUE + 3.0 / 1440.0], &format)
            .unwrap();
    }
    change(sheet, &format);
    book.save_to_buffer().unwrap()
}

const DATED: &str = "yyyy-mm-dd hh:mm";

#[test]
fn a_zero_among_dated_times_is_not_midnight() {
    for zeros in [2, 5] {
        let book = five_trips(DATED, |sheet, format| {
            (1..=zeros).for_each(|row| {
                _ = sheet
                    .write_formula_with_format(row, 3, "=Z99", format)
                    .unwrap()
            });
        });
        let folder = Folder::with_export(book, &[]);
        assert_has!(folder.json(&["route", "R"]), { "trip_count": 5 - zeros, "late_count": 0, "flagged_count": zeros });
    }
    let rows = |arrivals: &[&str]| {
        let row = |(n, arrival)| format!("T{n},2026-06-15,R,19:30,{arrival}\n");
        format!(
            "trip,date,route,sta,ata\n{}",
            arrivals.iter().enumerate().map(row).collect::<String>()
        )
    };
    let dated = "2026-06-15 19:31";
    for (arrivals, zeros) in [
        ([dated, dated, dated, "19:31", "00:00:00"], 1),
        (["00:00:00"; 5], 5),
    ] {
        assert_has!(Folder::with_export(rows(&arrivals), &[]).json(&["route", "R"]), { "late_count": 0, "flagged_count": zeros });
    }
    let clocks = "trip,route,sta,ata\nA,R,2026-06-15 23:45,00:00\nB,R,2026-06-15 23:50,23:51\n";
    assert_eq!(
        column(
            &Folder::with_export(clocks, &[]).json(&["trips"])["trips"],
            "arrival_delay_s"
        ),
        ["900", "60"]
    );
}

#[test]
fn a_formula_with_no_result_stops_ingest_only_where_it_is_read() {
    let with_formula = |column, cell: &'static str| {
        let book = five_trips(DATED, |sheet, _| {
            sheet
                .write_formula(2, column, Formula::new("=C3").set_result("77"))
                .unwrap();
        });
        rezipped(&book, |text| text.replace("><f>C3</f><v>77</v>", cell))
    };
    refused(
        with_formula(3, "><f>C3</f><v></v>"),
        &["line 3, column ata", "never calculated"],
    );
    assert_has!(Folder::with_export(with_formula(7, "><f>C3</f>"), &[]).json(&["quality"]), { "clean_count": 5 });
    let empty_text = Folder::with_export(with_formula(3, " t=\"str\"><f>C3</f><v></v>"), &[]);
    assert_has!(empty_text.json(&["quality"])["flagged_trips"], [{ "flags": ["missing_timestamp"] }]);
}

#[test]
fn a_note_beside_the_table_excludes_nothing() {
    let book = five_trips(DATED, |sheet, _| {
        sheet
            .write(1, 8, "driver says traffic")
            .unwrap()
            .write(9, 8, "checked")
            .unwrap();
    });
    assert_has!(Folder::with_export(book, &[]).json(&["quality"]), { "rows_read": 5, "clean_count": 5 });
}

#[test]
fn serial_numbers_count_from_the_workbooks_own_year() {
    for format in [DATED, "General"] {
        let book = rezipped(&five_trips(format, |_, _| {}), |text| {
            text.replace("<workbookPr ", "<workbookPr date1904=\"1\" ")
        });
        // 46,188 days after 1 January 1904.
        assert_has!(Folder::with_export(book, &[]).json(&["describe"]), { "clean_count": 5, "dates": { "from": "2030-06-16" } });
    }
}

#[test]
fn an_iso_cell_just_short_of_the_second_is_rounded() {
    let book = five_trips(DATED, |sheet, _| _ = sheet.write(1, 3, 77).unwrap());
    let book = rezipped(&book, |text| {
        text.replace("><v>77</v>", " t=\"d\"><v>2026-06-15T18:09:59.999</v>")
    });
    assert_has!(Folder::with_export(book, &[]).json(&["route", "R"]), { "late_count": 1 });
}

fn week(first_day: i64) -> String {
    export(&day_of("R", first_day, &[1, 20, 3]))
}

#[test]
fn several_sheets_are_sealed_together_on_request() {
    let (first, second) = (week(0), week(7));
    let header_only = first.lines().next().unwrap();
    let book = workbook(&[("W25", &first), ("Template", header_only), ("W26", &second)]);
    let archive = zip(&[
        ("W26", second.as_bytes()),
        ("Template", header_only.as_bytes()),
        ("W25", first.as_bytes()),
    ]);
    for bytes in [book, archive] {
        let folder = refused(
            bytes,
            &["\"W25\" and \"W26\" each hold trips", "--all-sheets"],
        );
        assert_says(
            &folder.run(&["ingest", "in", "--sheet", "w26"]).ok(),
            &["from W26", "also holds", "W25"],
        );
        for tool in ["describe", "quality"] {
            assert_says(&folder.json(&[tool])["caveats"], &["W25", "not read"]);
        }
        folder.run(&["verify", "--source", "in"]).ok();

        folder
            .run(&["ingest", "in", "--all-sheets", "--force"])
            .ok();
        assert_eq!(
            column(&folder.json(&["trips", "--late-only"])["trips"], "source"),
            ["W25 in in", "W26 in in"]
        );
        let caveats = folder.json(&["describe"])["caveats"].to_string();
        assert!(
            caveats.contains("Template") && !caveats.contains("W2"),
            "{caveats}"
        );
        folder.run(&["verify", "--source", "in"]).ok();
        folder
            .run(&[
                "pack",
                "--include-unread",
                "--source",
                "in",
                "-o",
                "pack.zip",
            ])
            .ok();
        let pack = zip::ZipArchive::new(std::io::Cursor::new(folder.read("pack.zip"))).unwrap();
        assert_eq!(
            pack.file_names()
                .flatten()
                .filter(|name| name.contains("sources/"))
                .count(),
            1
        );
        assert_says(
            &folder
                .run(&["ingest", "in", "--sheet", "W25", "--sheet", "W26"])
                .ok(),
            &["already holds"],
        );
    }
}

#[test]
fn a_part_that_looks_like_trips_is_never_passed_over() {
    let (first, second) = (week(0), week(7));
    let (renamed, headless) = (
        second.replace("actual_arrival", "got there"),
        second.split_once('\n').unwrap().1,
    );
    let book = workbook(&[("W26", &second)]);
    for (name, bytes) in [
        ("b.csv", renamed.as_bytes()),
        ("b.csv", headless.as_bytes()),
        ("b.xlsx", &book),
    ] {
        let folder = refused(
            zip(&[("a.csv", first.as_bytes()), (name, bytes)]),
            &["\"a.csv\" holds trips", name, "may too"],
        );
        folder
            .run(&["ingest", "in", "--all-sheets"])
            .fails(1, &[&format!("in, \"{name}\":")]);
        assert_says(
            &folder.run(&["ingest", "in", "--sheet", "a.csv"]).ok(),
            &[name, "not read"],
        );
    }
    let two = workbook(&[("Shown", &first), ("Raw", &second)]);
    refused(
        rezipped(&two, |text| {
            text.replace("name=\"Raw\"", "name=\"Raw\" state=\"veryHidden\"")
        }),
        &["\"Raw\" (hidden)"],
    );
}

#[test]
fn an_archive_that_cannot_be_opened_says_why() {
    let archive = zip(&[("a.csv", week(0).as_bytes())]);
    let entry = archive
        .windows(4)
        .position(|mark| mark == b"PK\x01\x02")
        .unwrap();
    // The directory entry's flags, and its method.
    for (offset, value, cause) in [(8, 1, "password"), (10, 12, "other than deflate")] {
        let mut changed = archive.clone();
        changed[entry + offset] = value;
        refused(changed, &[cause, "Unpack it first"]);
    }
    refused(
        [&[0; 257][..], b"ustar\0", &[0; 249], week(0).as_bytes()].concat(),
        &["Unpack it first"],
    );
}

#[test]
fn what_plainly_holds_no_trips_stops_nothing() {
    for other in [
        "Route,Average delay,Worst\nR,0:08:00,0:20:00\nS,0:01:00,0:02:00\n",
        "Exported from 2026-06-15 00:00, to 2026-06-19 23:59, by ops, weekly\n",
        "plate,device,route,capacity\nBUS-1,D-1,R,40\n",
        "trip,route,sta,ata,capacity\nTotal,,,,0\n",
    ] {
        let folder = Folder::with_export(
            zip(&[("a.csv", week(0).as_bytes()), ("b.csv", other.as_bytes())]),
            &[],
        );
        assert_says(&folder.json(&["quality"])["caveats"], &["b.csv"]);
    }
}

#[test]
fn exceptions_are_found_on_any_one_sheet() {
    let table = |approver| format!("route,reason,approver\nR,Flood,{approver}\n");
    let sealed_with = |sheets: &[&str]| {
        let (mut book, folder) = (Workbook::new(), Folder::new());
        for csv in sheets {
            let rows = csv.lines().map(|line| line.split(','));
            book.add_worksheet().write_row_matrix(0, 0, rows).unwrap();
        }
        let uncalculated = |text: &str| text.replace(" t=\"s\"><v>5</v>", "><f>Z1</f>");
        let bytes = book.save_to_buffer().unwrap();
        folder.write(
            "e.xlsx",
            if sheets[0].contains("FORMULA") {
                rezipped(&bytes, uncalculated)
            } else {
                bytes
            },
        );
        folder.write("trips.csv", week(0));
        folder.run(&["ingest", "trips.csv", "--exceptions", "e.xlsx"])
    };
    assert_says(
        &sealed_with(&["Cover", &table("Operations")]).ok(),
        &["1 exception"],
    );
    sealed_with(&[&table("Operations"), &table("Depot")]).fails(1, &["each hold exceptions"]);
    sealed_with(&[&table("FORMULA")]).fails(1, &["line 2", "never calculated"]);
}

#[test]
fn a_piped_workbook_is_read_sheet_after_sheet() {
    let (book, folder) = (
        workbook(&[("W25", &week(0)), ("W26", &week(7))]),
        Folder::new(),
    );
    Run::of(&mut folder.command(&["ingest", "-", "--all-sheets"]), &book).ok();
    assert_has!(folder.json(&["route", "R"]), { "trip_count": 6, "late_count": 2 });
}

#[test]
fn only_an_empty_sheet_goes_unnamed() {
    let mut book = Workbook::new();
    book.add_worksheet()
        .write_row_matrix(0, 0, week(0).lines().map(|line| line.split(',')))
        .unwrap();
    book.add_worksheet();
    book.add_worksheet()
        .write(0, 0, " ")
        .unwrap()
        .write(50, 0, "Note")
        .unwrap();
    let folder = Folder::with_export(book.save_to_buffer().unwrap(), &[]);
    assert_eq!(
        folder.json(&["quality"])["caveats"][0],
        "trips.csv also holds \"Sheet3\", which was not read."
    );
}

#[test]
fn a_file_zipped_from_the_current_folder_is_not_hidden() {
    let archive = zip(&[
        ("a.csv", week(0).as_bytes()),
        ("./b.csv", week(7).as_bytes()),
        ("./.c.csv", week(14).as_bytes()),
    ]);
    assert_has!(Folder::with_export(archive, &["--all-sheets"]).json(&["route", "R"]), { "trip_count": 6 });
}
