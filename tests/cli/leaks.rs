//! Marked text is planted wherever an export or a look-up may name somebody, and sought in every byte that goes out.

use std::io::{Cursor, Read};

use crate::support::export::{day_of, export_with};
use crate::support::packed::zip;
use crate::support::{Folder, assert_has, assert_says, case, column, repo, words};

/// A name, and a phone number.
const MARKS: [&str; 2] = ["PLANTED", "0000012345"];

fn has_mark(bytes: &[u8]) -> bool {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else {
        let text = String::from_utf8_lossy(bytes).to_uppercase();
        return MARKS.iter().any(|mark| text.contains(mark));
    };
    (0..archive.len()).any(|index| {
        let mut member = Vec::new();
        archive
            .by_index(index)
            .unwrap()
            .read_to_end(&mut member)
            .unwrap();
        has_mark(&member)
    })
}

/// Unread columns stand first, among the others and last.
fn planted_export() -> String {
    let row = |id: u32, driver: &str, note: &str, remark: &str, last: &str| {
        let day = format!("2026-06-{}", 10 + id % 20);
        format!(
            "{driver},T{id},{day},R-1,{note},BUS-1,{day} 08:00,{day} 08:01,{day} 09:00,{day} 09:25,{remark},Alpha,{last}"
        )
    };
    let [name, phone] = MARKS;
    let sound = (0..12).map(|id| row(id + 20, name, phone, "PLANTED was ill", "PLANTED asked"));
    let damaged = [
        row(10, "Kumar, PLANTED", "", "", name),
        row(11, "Kumar, PLANTED", "", "", ""),
        row(12, name, "rang,0000012345", "", ""),
        row(13, name, "", "tyre, PLANTED told", ""),
        row(14, name, "", "", "ill, PLANTED"),
        row(15, "\"PLANTED", "", "", ""),
        row(16, name, phone, name, name).replace(",BUS-1", ""),
        row(17, name, phone, name, name).replace(',', ";"),
        "Contact,PLANTED,,0000012345,,,,,,,,,".into(),
        ",0000012345,,,,,,,,,,,".into(),
        ",Printed,2026-06-30,PLANTED,,,,,,,,,".into(),
    ];
    let header = "driver,trip_id,service_date,route_id,note,vehicle_plate,scheduled_departure,actual_departure,\
                  scheduled_arrival,actual_arrival,remarks,operator,reason";
    let above = ["Prepared by PLANTED,0000012345", header].map(String::from);
    let below = ["Total for PLANTED,17", "Call PLANTED on 0000012345"].map(String::from);
    let lines = above.into_iter().chain(sound).chain(damaged).chain(below);
    lines.map(|line| line + "\n").collect()
}

const FLEET: &str = "Kept by PLANTED\n\
    vehicle,make,Driver Name,DriverPhone,Remarks,col_a,col_b,col_c,\n\
    BUS-1,Tata,PLANTED,PLANTED,PLANTED,+91 0000012345,planted@example.com,Mr PLANTED,PLANTED\n";

fn planted() -> Folder {
    let folder = Folder::new();
    folder.write("trips.csv", planted_export());
    folder.write("fleet.csv", FLEET);
    folder.write(
        "waived.csv",
        "By PLANTED\ndates,reason,approver\n2026-06-10,Fog,Ops\n",
    );
    folder.write(
        "names.csv",
        "column,alias,name,note\nroute,R-01,R-1,PLANTED\n",
    );
    std::fs::copy(
        repo("tests/cases/defaults/late.toml"),
        folder.path("late.toml"),
    )
    .unwrap();
    folder
}

#[test]
fn no_planted_text_is_in_the_sealed_file_or_any_output() {
    let folder = planted();
    for line in [
        "ingest trips.csv --lookup fleet.csv --exceptions waived.csv --aliases names.csv --contract late.toml",
        "describe --json",
        "quality --json",
        "trips --json",
        "review --json",
        "verify --source trips.csv fleet.csv waived.csv names.csv late.toml",
        "report -o out.html",
        "statement Alpha -o out-alpha.html",
        "statement Alpha -o out-alpha.xlsx",
        "export -o out.csv",
        "export -o out.xlsx",
        "export -o out.parquet",
        "export -o out-tides.csv --tides",
        "pack -o out.zip",
    ] {
        let said = folder.run(&words(line)).ok();
        assert!(!has_mark(said.as_bytes()), "{line}: {said}");
    }
    for name in folder.listing() {
        let is_planted =
            ["trips.csv", "fleet.csv", "waived.csv", "names.csv"].contains(&name.as_str());
        assert_eq!(has_mark(&folder.read(&name)), is_planted, "{name}");
    }
    assert_has!(folder.json(&["quality"]), { "clean_count": 12, "flagged_count": 11, "skipped_line_count": 3 });
    let ids = "SELECT group_concat(trip_id) FROM (SELECT * FROM trips WHERE status = 'flagged' ORDER BY source_line)";
    assert_eq!(folder.select::<String>(ids), "T12,T13,T14,T15,T16");
    assert_eq!(
        folder.select::<String>("SELECT group_concat(name) FROM kept_columns"),
        "make,operator"
    );
}

#[test]
fn nor_from_a_workbook_json_lines_or_a_timetable() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    let export = planted_export();
    let lines = Vec::from_iter(export.lines());
    // A sheet's cells cannot shift.
    for (row, line) in (0..).zip(lines[..14].iter().chain(&lines[22..])) {
        sheet.write_row(row, 0, line.split(',')).unwrap();
    }
    book.add_worksheet().write(0, 0, "PLANTED").unwrap();
    let object = r#"{"trip_id":"T1","route_id":"R","driver":{"name":"PLANTED"},"scheduled_arrival":"2026-06-15 09:00","actual_arrival":"2026-06-15 09:01"}"#;
    let objects = format!("{object}\n{}\nBy PLANTED\n", object.trim_end_matches('}'));
    for export in [
        book.save_to_buffer().unwrap(),
        zip(&[("a.jsonl", objects.as_bytes())]),
    ] {
        let folder = Folder::with_export(export, &[]);
        folder.run(&["pack"]).ok();
        assert!(!has_mark(&folder.read("audit.zip")));
    }

    let folder = Folder::new();
    for entry in std::fs::read_dir(repo("data/gtfs")).unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        let mut text = std::fs::read_to_string(entry.path()).unwrap();
        if name == "trips.txt" {
            text = text
                .replace('\n', ",PLANTED\n")
                .replacen("PLANTED", "driver", 1);
            text += "X,X,X1,,,,PLANTED\nX,X,X2,,,,Kumar,PLANTED\n";
        }
        folder.write(&format!("feed/{name}"), text);
    }
    folder.run(&words("ingest --gtfs feed")).ok();
    assert_eq!(
        folder.select::<i64>(
            "SELECT count(DISTINCT source_line) FROM gtfs_faults WHERE file = 'trips.txt'"
        ),
        2
    );
    assert!(!has_mark(&folder.read("trips.db")));
}

#[test]
fn what_is_asked_for_is_kept_and_stays_so() {
    let folder = planted();
    let line = "ingest trips.csv --lookup fleet.csv --keep reason=delay_reason --keep driver_name=at_the_wheel";
    assert_says(
        &folder.run(&words(line)).ok(),
        &["not using DriverPhone, Remarks, col_a, col_b and col_c"],
    );
    folder
        .run(&words("verify --source trips.csv fleet.csv"))
        .ok();
    folder.write("fleet.csv", FLEET.replace("Tata", "Volvo"));
    folder
        .run(&words("ingest trips.db --lookup fleet.csv --db next.db"))
        .ok();
    for (key, value) in [
        ("delay_reason", "PLANTED asked"),
        ("at_the_wheel", "PLANTED"),
    ] {
        let groups = folder.json(&["breakdown", key, "--db", "next.db"])["groups"].take();
        assert!(column(&groups, "key").contains(&value.into()), "{groups}");
    }
}

#[test]
fn a_pack_names_what_it_leaves_out_and_holds_it_when_told() {
    let folder = Folder::ingested(&[&case("defaults/personal")]);
    let sha256: String = folder.select("SELECT sha256 FROM sources");
    let words_said = [sha256.as_str(), "\"driver_name\"", "text outside its table"];
    assert_says(&folder.run(&["pack"]).ok(), &words_said);
    let pack = crate::pack::contents(&folder);
    assert_says(&String::from_utf8_lossy(&pack["README.txt"]), &words_said);
    assert!(!pack.keys().any(|name| name.starts_with("sources/")));

    let said = folder.run(&[
        "pack",
        "--include-unread",
        "--source",
        &case("defaults/personal"),
    ]);
    assert_says(&said.ok(), &["the pack has", "\"driver_phone\""]);
    assert!(crate::pack::contents(&folder).contains_key("sources/1-personal.csv"));

    let unheaded = export_with("", &day_of("K", 0, &[1]), |_| "PLANTED".into());
    let folder = Folder::with_export(unheaded, &[]);
    folder.run(&["pack"]).ok();
    assert!(!has_mark(&folder.read("audit.zip")));
}

#[test]
fn a_partys_page_shows_no_reason_that_may_be_about_another() {
    let folder = Folder::new();
    // Beta has no row on the 20th: its bus never ran.
    folder.write(
        "waived.csv",
        "trip_ids,route,dates,reason,public_reason,approver\n\
         ,,2026-06-16,PLANTED fell ill,,Ops\n\
         ,,2026-06-20,PLANTED stayed at home,,Ops\n\
         T6,,2026-06-17,Stuck behind Beta and PLANTED,,Ops\n\
         T8,,2026-06-18,PLANTED crashed,Road blocked,Ops\n\
         ,R-1,2026-06-19,Burst tyre,,Ops\n",
    );
    let [export, contract] = [
        case("defaults/two-owners"),
        repo("tests/cases/defaults/late.toml"),
    ];
    folder
        .run(&[
            "ingest",
            &export,
            "--contract",
            &contract,
            "--exceptions",
            "waived.csv",
            "--db",
            "first.db",
        ])
        .ok();
    folder.run(&words("ingest first.db")).ok();
    for page in ["alpha.html", "alpha.xlsx"] {
        folder.run(&["statement", "Alpha", "-o", page]).ok();
        assert!(!has_mark(&folder.read(page)), "{page}");
    }
    let answer = folder.json(&["statement", "Alpha"]);
    assert!(!has_mark(answer.to_string().as_bytes()));
    let withheld = "Not shown, as it may concern another party";
    assert_eq!(
        column(&answer["exceptions"], "reason"),
        [withheld, withheld, withheld, "Road blocked", "Burst tyre"]
    );
    assert_says(
        &folder.json(&["statement"])["exceptions"],
        &["PLANTED fell ill"],
    );
}

#[test]
fn a_pack_leaves_out_pings_that_name_their_drivers() {
    let folder = Folder::new();
    folder.run(&words("sample --pings")).ok();
    let pings = String::from_utf8(folder.read("town/pings.csv")).unwrap();
    let pings = pings
        .replace('\n', ",PLANTED\n")
        .replacen("PLANTED", "driver", 1);
    folder.write("town/pings.csv", pings);
    folder
        .run(&words("ingest --gtfs town/gtfs --realtime town/pings.csv"))
        .ok();
    assert_says(
        &folder.run(&["pack"]).ok(),
        &["lacks \"pings.csv\"", "\"driver\""],
    );
    assert!(!has_mark(&folder.read("audit.zip")));
}
