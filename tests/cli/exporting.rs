//! `tripseal export`, read back by other programs.

use calamine::{Data, Reader, Xlsx};
use serde_json::{Value, json};

use crate::support::export::{day_of, export_with};
use crate::support::outside::{bash, data};
use crate::support::{Folder, assert_has, assert_says, column, words};

fn small() -> Folder {
    let export = export_with("depot,badge,km", &day_of("007", 0, &[15, 1]), |_| {
        "=1+1,0042,12.5".into()
    });
    Folder::with_export(export, &words("--keep badge --keep km"))
}

#[test]
fn a_workbook_has_real_dates_and_numbers_text_as_text_and_the_seal() {
    let folder = small();
    folder.run(&words("export -o out.xlsx")).ok();
    let mut book: Xlsx<_> = calamine::open_workbook(folder.path("out.xlsx")).unwrap();
    let trips = book.worksheet_range("Trips").unwrap();
    let header = trips.headers().unwrap();
    let cell = |name: &str| trips[(1, header.iter().position(|own| own == name).unwrap())].clone();
    for (name, text) in [("route_id", "007"), ("depot", "=1+1"), ("badge", "0042")] {
        assert_eq!(cell(name), Data::String(text.into()));
    }
    assert_eq!(
        [cell("km"), cell("arrival_delay_s"), cell("is_late")],
        [Data::Float(12.5), Data::Float(900.0), Data::Bool(true)]
    );
    let Data::DateTime(arrived) = cell("actual_arrival") else {
        panic!("{:?}", cell("actual_arrival"))
    };
    assert_eq!(arrived.to_ymd_hms_milli(), (2026, 6, 15, 6, 15, 0, 0));
    assert_eq!(
        book.worksheet_range("Seal").unwrap()[(0, 1)],
        Data::String(folder.seal())
    );

    let first = folder.read("out.xlsx");
    folder.run(&words("export -o out.xlsx")).ok();
    assert!(first == folder.read("out.xlsx"));
}

#[test]
fn csv_is_disarmed_and_nothing_is_overwritten_or_half_written() {
    let folder = small();
    folder
        .run(&words(
            "export -o out.csv --by depot --then-by day --sum km",
        ))
        .ok();
    let text = String::from_utf8(folder.read("out.csv")).unwrap();
    assert!(
        text.starts_with("depot,day,verdict,trip_count,late_count"),
        "{text}"
    );
    assert_says(
        &text,
        &["sum_scheduled", "\n'=1+1,2026-06-15,too_few_trips,2,1,50,"],
    );
    folder
        .run(&words("export -o trips.csv"))
        .fails(1, &["is a source"]);
    folder
        .run(&words("export -o out.pdf"))
        .fails(2, &[".parquet"]);
    folder
        .run(&words("export -o none.csv --where depot=West"))
        .fails(3, &["No depot matches"]);
    assert_eq!(folder.listing(), ["out.csv", "trips.csv", "trips.db"]);
}

#[test]
fn tides_trips_go_back_in_with_the_same_figures() {
    let folder = Folder::month();
    let figures = |db: &str| folder.json(&["breakdown", "route", "--db", db])["groups"].take();
    for output in ["tides.csv", "tides.parquet"] {
        folder
            .run(&words(&format!("export -o {output} --tides")))
            .ok();
        folder
            .run(&words(&format!(
                "ingest {output} --timezone Asia/Kolkata --db again.db --force"
            )))
            .ok();
        for field in [
            "trip_count",
            "late_count",
            "cancelled_count",
            "p90_delay_min",
        ] {
            assert_eq!(
                column(&figures("again.db"), field),
                column(&figures("trips.db"), field),
                "{output} {field}"
            );
        }
    }
}

#[test]
#[ignore = "needs the outside data"]
fn tides_has_the_fields_values_and_key_of_its_schema() {
    let schema: Value =
        serde_json::from_slice(&std::fs::read(data("tides-trips_performed.schema.json")).unwrap())
            .unwrap();
    let folder = Folder::sample();
    assert_says(
        &folder.run(&words("export --tides -o tides.csv")).ok(),
        &["Wrote 134 rows", ": 1 row.", "without actual times: 3 rows"],
    );
    let mut reader = csv::Reader::from_path(folder.path("tides.csv")).unwrap();
    assert_eq!(
        *reader.headers().unwrap(),
        column(&schema["fields"], "name")
    );
    for record in reader.records() {
        for (cell, field) in record
            .unwrap()
            .iter()
            .zip(schema["fields"].as_array().unwrap())
        {
            let rules = &field["constraints"];
            let is_allowed = rules["enum"]
                .as_array()
                .is_none_or(|allowed| allowed.contains(&json!(cell)));
            assert!(
                if cell.is_empty() {
                    rules["required"] != true
                } else {
                    is_allowed
                },
                "{cell} in {}",
                field["name"]
            );
        }
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn libreoffice_shows_the_workbook_as_it_was_meant() {
    let folder = small();
    folder.run(&words("export -o out.xlsx")).ok();
    bash(
        &folder,
        "soffice -env:UserInstallation=file://$PWD/profile --headless --convert-to csv out.xlsx",
    )
    .ok();
    assert_says(
        &String::from_utf8(folder.read("out.csv")).unwrap(),
        &[
            ",2026-06-15,007,clean,",
            ",2026-06-15 06:15:00,",
            ",0042,=1+1,12.5",
        ],
    );
}

#[test]
#[ignore = "needs Python's duckdb package"]
fn duckdb_reads_the_parquet_with_its_types_and_seal() {
    let folder = Folder::month();
    folder
        .run(&words("export -o july.parquet --date-range 2026-07"))
        .ok();
    folder.write("read.py", r#"
import duckdb, json
rows = lambda query: duckdb.sql(query).fetchall()
print(json.dumps([
    rows("SELECT operator, count(*) FILTER (is_late), count(is_late) FROM 'july.parquet' GROUP BY 1 ORDER BY 1"),
    rows("SELECT DISTINCT typeof(service_date), typeof(actual_arrival), typeof(km), typeof(driver_id) FROM 'july.parquet'"),
    rows("SELECT count(*) FROM 'july.parquet' WHERE epoch(actual_arrival) - epoch(scheduled_arrival) <> arrival_delay_s"),
    rows("SELECT decode(value) FROM parquet_kv_metadata('july.parquet') WHERE key = 'tripseal.seal'"),
]))"#);
    let found: Value = serde_json::from_str(&bash(&folder, "python3 read.py").ok()).unwrap();
    assert_has!(
        found,
        [
            [["Alpha", 111, 655], ["Beta", 91, 644], ["Gamma", 180, 824]],
            [["DATE", "TIMESTAMP WITH TIME ZONE", "DOUBLE", "VARCHAR"]],
            [[0]],
            [[folder.seal()]],
        ]
    );
}

#[test]
fn a_long_export_has_every_row_once_and_in_order() {
    let rows = 2 * 4096 + 1;
    let row = |n| {
        format!(
            "T{n},R,2026-06-15 09:00:00,2026-06-15 09:01:00,Depot {}\n",
            n % 7
        )
    };
    let export = (1..=rows)
        .map(row)
        .fold("trip,route,sta,ata,depot\n".to_owned(), |csv, row| {
            csv + &row
        });
    let folder = Folder::with_export(export, &[]);
    folder.run(&words("export -o out.csv")).ok();
    let written = String::from_utf8(folder.read("out.csv")).unwrap();
    let listed =
        ["trips --csv", "trips --csv --worst-first"].map(|line| folder.run(&words(line)).ok());
    for csv in listed.iter().chain([&written]) {
        assert_eq!(csv.lines().count(), rows + 1);
        for (n, line) in csv.lines().enumerate().skip(1) {
            assert!(line.starts_with(&format!("{n},T{n},")), "{line}");
            assert!(line.ends_with(&format!("Depot {}", n % 7)), "{line}");
        }
    }
}
