//! The same export, saved in other ways, gives the same figures.

use chrono::{DateTime, NaiveDate};
use serde_json::{Value, json};

use crate::support::export::{HEADER, day_of, export, lines, trip};
use crate::support::outside::{bash, mumbai_csv};
use crate::support::packed::{as_serials, each_cell, gzip, refused, workbook, zip};
use crate::support::{Folder, Run, assert_has, assert_says, column, repo};

/// Everything that does not depend on where a row stood or how a time was spelled.
fn figures(folder: &Folder) -> Value {
    let (rank, quality) = (folder.json(&["rank"]), folder.json(&["quality"]));
    let days = folder.json(&["breakdown", "hour"]);
    json!([
        rank["network"],
        rank["ranked"],
        rank["unranked"],
        rank["dates"],
        quality["observations"],
        quality["rows_read"],
        days["groups"]
    ])
}

/// Dates and times in other strftime patterns. A time that is not real stays as it is.
fn restyled(csv: &str, date: &str, time: &str) -> String {
    let quoted = |text: String| {
        if text.contains(',') {
            format!("\"{text}\"")
        } else {
            text
        }
    };
    each_cell(csv, |_, cell| {
        let as_time = DateTime::parse_from_rfc3339(cell)
            .map(|at| at.format(&format!("{date}{time}")).to_string());
        as_time
            .or_else(|_| {
                cell.parse::<NaiveDate>()
                    .map(|day| day.format(date).to_string())
            })
            .ok()
            .map(quoted)
    })
}

fn forms_with_offsets(csv: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("{mark}{csv}")
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let reversed: String = csv
        .lines()
        .map(|line| line.split(',').rev().collect::<Vec<_>>().join(",") + ",extra\n")
        .collect();
    let synonyms = "Trip,Date,ROUTE,Route Name,Bus No.,Tracker,Planned Departure,Actual Departure Time,Sched Arr,Arrived At,Passengers,Capacity";
    let texts = [
        ("BOM", format!("\u{feff}{csv}")),
        ("CRLF", csv.replace('\n', "\r\n")),
        ("CR", csv.replace('\n', "\r")),
        ("semicolons", csv.replace(',', ";")),
        ("tabs", csv.replace(',', "\t")),
        ("pipes", csv.replace(',', " | ")),
        ("sep line", format!("sep=^\n{}", csv.replace(',', "^"))),
        (
            "quotes",
            csv.lines()
                .map(|line| format!("\"{}\"\n", line.replace(',', "\", \"")))
                .collect(),
        ),
        (
            "titles and totals",
            format!(
                "Trips, week 25\n,,\n{}\n,,,,,,,,,,,\nTotal,,,,,,,,,,3851,4980\nPrinted 2026-06-20 09:00\n",
                csv.replacen("\n", "\n\n", 9)
            ),
        ),
        ("repeated header", format!("{csv}{HEADER}\n")),
        ("synonyms", csv.replace(HEADER, synonyms)),
        ("reversed, with an extra column", reversed),
        (
            "12.0",
            each_cell(csv, |at, cell| (at >= 10).then(|| format!("{cell}.0"))),
        ),
        ("+0530", restyled(csv, "%Y-%m-%d", " %H:%M:%S%z")),
        (
            "fractions",
            restyled(csv, "%Y/%m/%d", "T%H:%M:%S.250%:z").replace("+00:00", "Z"),
        ),
        ("day first", restyled(csv, "%d/%m/%Y", " %H:%M %:z")),
        (
            "month first",
            restyled(csv, "%-m/%-d/%y", " %-I:%M:%S %p %z"),
        ),
    ];
    let packed = [
        ("UTF-16LE", utf16("\u{feff}", u16::to_le_bytes)),
        ("UTF-16BE with no mark", utf16("", u16::to_be_bytes)),
        ("gzip", gzip(csv.as_bytes())),
        (
            "zip",
            zip(&[
                ("__MACOSX/._t.csv", b"\0\x05"),
                ("readme.txt", b"hello"),
                ("week/t.csv", csv.as_bytes()),
            ]),
        ),
    ];
    texts
        .map(|(name, text)| (name, text.into_bytes()))
        .into_iter()
        .chain(packed)
        .collect()
}

fn check_every_form(csv: &str) {
    let expected = figures(&Folder::with_export(csv, &[]));
    for (name, bytes) in forms_with_offsets(csv) {
        assert_eq!(
            figures(&Folder::with_export(bytes, &[])),
            expected,
            "{name}"
        );
    }
    let piped = Folder::new();
    Run::of(&mut piped.command(&["ingest", "-"]), csv.as_bytes()).ok();
    assert_eq!(figures(&piped), expected);

    // These drop the offsets, so the one odd offset can no longer be seen, and its clock is believed.
    let expected = figures(&Folder::with_export(csv, &["--odd-offset", "wall-clock"]));
    for (name, bytes) in [
        ("dots", restyled(csv, "%d.%m.%Y", " %H:%M").into_bytes()),
        (
            "month names",
            restyled(csv, "%d-%b-%y", " %H:%M:%S").into_bytes(),
        ),
        (
            "long",
            restyled(csv, "%A, %B %-d, %Y", " %-I:%M %P").into_bytes(),
        ),
        (
            "bare clocks",
            each_cell(csv, |at, cell| {
                cell.get(11..16)
                    .filter(|_| (6..10).contains(&at))
                    .map(Into::into)
            })
            .into_bytes(),
        ),
        ("serials", as_serials(csv, 5).into_bytes()),
        ("workbook", workbook(&[("Trips", csv)])),
    ] {
        assert_eq!(
            figures(&Folder::with_export(bytes, &[])),
            expected,
            "{name}"
        );
    }
}

#[test]
fn the_sample_in_every_form() {
    check_every_form(&std::fs::read_to_string(repo("data/trips.csv")).unwrap());
}

#[test]
#[ignore = "needs the outside data"]
fn the_mumbai_week_in_every_form() {
    check_every_form(&std::fs::read_to_string(mumbai_csv()).unwrap());
}

#[test]
#[ignore = "needs LibreOffice and the outside data"]
fn the_mumbai_week_through_libreoffice() {
    let folder = Folder::with_export(std::fs::read(mumbai_csv()).unwrap(), &[]);
    let expected = figures(&folder);
    bash(
        &folder,
        "soffice -env:UserInstallation=file://$PWD/profile --headless --convert-to xlsx trips.csv",
    )
    .ok();
    folder.run(&["ingest", "trips.xlsx", "--force"]).ok();
    assert_eq!(figures(&folder), expected);
}

#[test]
fn legacy_encodings_keep_their_accents() {
    let with_route = |route: &[u8]| {
        [
            b"trip,route,sta,ata\nA,".as_slice(),
            route,
            b",2026-06-15 09:00,2026-06-15 09:01\n",
        ]
        .concat()
    };
    assert_has!(Folder::with_export(with_route(b"Caf\xe9 \x80"), &[]).json(&["route", "cafe\u{301} €"]), { "route_id": "Café €" });
    assert_has!(Folder::with_export(with_route(b"\x93\x8c"), &["--encoding", "shift_jis"]).json(&["route", "東"]), { "trip_count": 1 });
}

#[test]
fn skipped_lines_are_listed_and_a_cut_row_is_not_one() {
    let folder = Folder::with_export(
        format!(
            "Week 25\n{}\n\nTotal,,,,,,,,,,20,40\nR-9,2026-06-15,R,,BU",
            export(&day_of("R", 0, &[1]))
        ),
        &[],
    );
    let quality = folder.json(&["quality"]);
    assert_eq!(
        column(&quality["skipped_lines"], "kind"),
        ["above_header", "empty", "not_a_trip"]
    );
    assert_has!(quality, { "skipped_line_count": 4, "flagged_trips": [{ "route_id": "R", "flags": ["malformed_row"], "source_line": 7 }] });
}

#[test]
fn a_stray_quote_costs_one_row() {
    for quoted in [vec![1], vec![1, 4], vec![5]] {
        let row = |slot| {
            trip("R", 0, slot, 1).line().replacen(
                ",,",
                if quoted.contains(&slot) {
                    ",\"Ring Rd,"
                } else {
                    ",,"
                },
                1,
            )
        };
        let quality = Folder::with_export(lines((0..6).map(row)), &[]).json(&["quality"]);
        assert_has!(quality, { "rows_read": 6, "flagged_count": quoted.len() });
    }
    let two_lines = trip("R", 0, 0, 1)
        .line()
        .replacen(",,", ",\"Ring\r\n\"\"Rd\"\"\",", 1);
    let folder = Folder::with_export(lines([two_lines, trip("R", 0, 1, 1).line()]), &[]);
    assert_has!(folder.json(&["route", "R"]), { "trip_count": 2, "route_label": "Ring\r\n\"Rd\"" });
    assert_eq!(
        column(&folder.json(&["trips"])["trips"], "source_line"),
        ["2", "4"]
    );
}

#[test]
fn what_is_ambiguous_is_named_with_its_flag() {
    let days = |days: std::ops::Range<i64>| {
        export(
            &days
                .flat_map(|day| day_of("R", day, &[1, 2, 3]))
                .collect::<Vec<_>>(),
        )
    };
    let (june, july) = (days(0..3), days(16..19));
    refused(restyled(&july, "%d/%m/%Y", " %H:%M"), &["--date-order"]);
    refused(
        restyled(&june, "%y-%m-%d", " %H:%M"),
        &["year may be first or last"],
    );
    refused(
        restyled(&june, "%d/%m/%Y", " %H:%M").replacen("16/06", "06/16", 1),
        &["disagree", "line 5"],
    );
    refused(as_serials(&june, 2), &["serial number rounded"]);
    let half_zoned = each_cell(&june, |at, cell| {
        (at == 6 || at == 8).then(|| cell[..19].into())
    });
    refused(&half_zoned, &["has UTC offsets", "--timezone"])
        .run(&["ingest", "in", "--timezone", "Asia/Kolkata"])
        .ok();
    let two = refused(
        workbook(&[("June", &june), ("July", &july)]),
        &["\"June\" and \"July\"", "--sheet"],
    );
    assert_says(
        &two.run(&["ingest", "in", "--sheet", "july"]).ok(),
        &["from July", "wall-clock"],
    );
    assert_has!(two.json(&["describe"])["dates"], { "from": "2026-07-01" });
}

#[test]
fn date_order_is_found_wherever_the_evidence_is() {
    // Far enough down to be past the first block that is read.
    let trips: Vec<_> = (0..4000)
        .map(|n| trip(&format!("R{n}"), if n < 3999 { 17 } else { 28 }, 0, 1))
        .collect();
    let folder = Folder::with_export(restyled(&export(&trips), "%m/%d/%Y", " %H:%M"), &[]);
    assert_has!(folder.json(&["describe"]), { "clean_count": 4000, "dates": { "from": "2026-07-02", "to": "2026-07-13" } });
    let beside_iso = export(&trips[..1]).replacen("2026-07-02", "07/02/2026", 1);
    assert_has!(Folder::with_export(beside_iso, &[]).json(&["trips"])["trips"], [{ "service_date": "2026-07-02", "status": "clean" }]);
}

#[test]
fn a_misread_file_stops_but_empty_arrivals_do_not() {
    let twenty = export(&(0..20).map(|day| trip("R", day, 0, 1)).collect::<Vec<_>>());
    let folder = refused(
        restyled(&twenty, "%Y-%m-%d", " %Hh%M"),
        &["20 of 20 rows", "05h00", "--accept-faults"],
    );
    assert_says(
        &folder.run(&["ingest", "in", "--accept-faults"]).ok(),
        &["20 flagged"],
    );
    assert_has!(Folder::with_export(each_cell(&twenty, |at, _| (at == 9).then(String::new)), &[]).json(&["quality"]), { "flagged_count": 20 });
}

#[test]
fn input_past_a_limit_is_refused() {
    refused(
        format!("{HEADER}\n{}", "x".repeat(3 << 20)),
        &["line 2", "limit of 1 MiB"],
    );
    refused(
        format!("{HEADER}{}", ",".repeat(5000)),
        &["limit of 4096 columns"],
    );
    let blank = format!("{}\n", " ".repeat(1 << 19)).repeat(2);
    let bomb = [
        gzip(format!("{HEADER}\n").as_bytes()),
        gzip(blank.as_bytes()).repeat(70),
    ]
    .concat();
    refused(bomb, &["unpacks to more than the limit of 64 MiB"]);
    refused(
        zip(&[
            ("xl/workbook.xml", b"<x/>"),
            ("xl/sharedStrings.xml", &vec![b' '; 65 << 20]),
        ]),
        &["unpacks to more than"],
    );
}

#[test]
fn footers_are_told_from_odd_trips() {
    let rows = "Total,,12,05:00,05:24\nGenerated on,2026-06-20,by ops\nTrip 7,2026-06-1\nSum 1,2026-06-15,12,09:00,\nA1,2026-06-15,12,09:00,33:05\n";
    let quality =
        Folder::with_export(format!("trip,date,route,sta,ata\n{rows}"), &[]).json(&["quality"]);
    assert_eq!(column(&quality["skipped_lines"], "source_line"), ["2", "3"]);
    assert_has!(quality, { "rows_read": 3, "flagged_count": 3 });
}

#[test]
fn annotated_headers_date_columns_and_trimmed_rows() {
    for csv in [
        "Trip,Date (MM/DD/YYYY),Route,Scheduled Arrival (IST),Actual Arrival (IST),Notes\nA,07/06/2026,R,23:50,00:10",
        "Trip,Route,Scheduled Arrival Date,Scheduled Arrival Time,Actual Arrival Date,Actual Arrival Time\nA,R,2026-07-06,23:50,2026-07-07,00:10",
    ] {
        assert_has!(Folder::with_export(csv, &[]).json(&["trips"])["trips"], [{ "service_date": "2026-07-06", "is_late": true, "arrival_delay_min": 20 }]);
    }
    refused(
        "Trip,Route,STA (local),ATA (UTC)\nA,R,2026-07-06 09:00,2026-07-06 08:00",
        &["different zones"],
    );
    refused(
        "trip,route,sta,ata\nA,R,46188,46188\n",
        &["serial number rounded"],
    );
    refused(
        "trip,route,sta,ata\nA,R,2026-07-06 09:00,2026-07-06 09:20\ntrip,route,ata,sta\n",
        &["line 3 is a second header"],
    );
}

#[test]
fn a_two_digit_year_that_may_come_first_is_not_guessed() {
    for dates in [
        ["25/12/30", "25/12/31", "26/01/02"],
        ["25-Dec-30", "25-Dec-31", "26-Jan-02"],
    ] {
        let csv = dates
            .iter()
            .fold("trip,date,route,sta,ata\n".to_owned(), |csv, date| {
                format!("{csv}A1,{date},R,09:00,09:01\n")
            });
        let folder = refused(csv, &["year may be first or last"]);
        folder.run(&["ingest", "in", "--date-order", "ymd"]).ok();
        assert_has!(folder.json(&["describe"])["dates"], { "from": "2025-12-30", "to": "2026-01-02" });
    }
}

#[test]
fn subtotals_are_not_trips_even_with_a_count_under_the_ids() {
    let rows = [
        "Route,Date,Trip,Scheduled Arrival,Actual Arrival",
        "12,2026-06-15,A1,09:00,09:01",
        "12 Count,,1,,",
        "Mean Street,2026-06-15,A2,,",
        "Grand Count,,2,,",
        "Total,,2,,",
    ];
    assert_has!(Folder::with_export(rows.join("\n"), &[]).json(&["quality"]), {
        "rows_read": 2, "skipped_line_count": 3, "flagged_trips": [{ "trip_id": "A2" }],
    });
}

#[test]
fn a_cancellation_may_give_its_reason_and_an_assumed_status_is_named() {
    let statuses = [
        "Cancelled",
        "Cancelled - breakdown",
        "CANCELED (no driver)",
        "Not operated",
        "Not cancelled",
        "Ran",
        "Kesz",
        "Kesz",
    ];
    let row = |(n, status)| format!("T{n},R,2026-06-15 09:00,2026-06-15 09:00,{status}\n");
    let folder = Folder::new();
    folder.write(
        "trips.csv",
        format!(
            "trip,route,sta,ata,status\n{}",
            statuses.iter().enumerate().map(row).collect::<String>()
        ),
    );
    assert_says(
        &folder.run(&["ingest", "trips.csv"]).ok(),
        &["status \"Kesz\" to have run"],
    );
    assert_has!(folder.json(&["route", "R"]), { "cancelled_count": 4, "trip_count": 4 });
}
