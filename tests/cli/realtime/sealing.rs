//! An archive as a source: its hash, its order, chains of files, and edits.

use std::io::Write;

use flate2::write::GzEncoder;
use tripseal::synthetic::Town;

use super::street::{EIGHT, fates, ingest, recorded, sealed, visits};
use super::town::{witnessed, written};
use super::wire::{Message, snapshot, stop, trip, update};
use crate::seal::seal_anew;
use crate::support::outside::{bash, sqlite3};
use crate::support::{Folder, assert_has, assert_says, words};

/// The feed corrects the arrival that it first gave.
fn snapshots(id: &str, due_out: i64) -> [Message; 3] {
    [(60, 1, 10), (600, 5, 500), (660, 5, 520)].map(|(at, sequence, time)| {
        snapshot(
            due_out + at,
            &[update(
                trip(id),
                Some(due_out + at),
                &[stop(sequence, due_out + time)],
            )],
        )
    })
}

const VISITS: &str = "10r ? ? ? 40r";

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn order_repeats_and_packing_change_nothing() {
    let [a, b, c] = snapshots("day", EIGHT);
    let folder = sealed(&[a.clone(), b.clone(), c.clone()]);
    assert_eq!(visits(&folder, "day"), VISITS);
    assert_eq!(
        folder.read("trips.db"),
        sealed(&[c.clone(), a.clone(), b.clone()]).read("trips.db")
    );

    folder.write(
        "all.zip",
        zipped(&[("1.pb.gz", &gzipped(&c.0)), ("in/2", &b.0), ("3.pb", &b.0)]),
    );
    folder.write("first.pb.gz", gzipped(&a.0));
    ingest(&folder, "--realtime all.zip first.pb.gz").ok();
    assert_eq!(visits(&folder, "day"), VISITS);
    assert_eq!(
        folder.select::<i64>("SELECT count(*) FROM sources WHERE kind = 'trips'"),
        1
    );
    folder
        .run(&words("verify --source first.pb.gz gtfs all.zip"))
        .ok();

    ingest(&folder, "--realtime feed ./feed feed/1.pb").ok();
    assert_eq!(fates(&folder, "snapshot"), "3 used");
    for sources in ["feed", "feed feed/1.pb"] {
        folder
            .run(&words(&format!("verify --source gtfs {sources}")))
            .ok();
    }
}

#[test]
fn so_do_the_order_of_pings_and_a_zip_around_them() {
    let folder = written(Town {
        days: 1,
        ..Town::default()
    });
    let all =
        "SELECT group_concat(concat_ws(' ', stop_id, passed_unix, uncertainty_s)) FROM stop_visits";
    ingest(&folder, "--realtime pings.csv").ok();
    let in_order: String = folder.select(all);
    let text = String::from_utf8(folder.read("pings.csv")).unwrap();
    let mut lines: Vec<&str> = text.lines().collect();
    fastrand::Rng::with_seed(1).shuffle(&mut lines[1..]);
    folder.write(
        "pings.zip",
        zipped(&[
            ("a.csv.gz", &gzipped(lines.join("\n").as_bytes())),
            ("b.csv", lines[..500].join("\n").as_bytes()),
        ]),
    );
    ingest(&folder, "--realtime pings.zip").ok();
    assert!(folder.select::<String>(all) == in_order);
}

#[test]
fn a_chain_keeps_each_archive_and_verify_derives_them_again() {
    let folder = sealed(&snapshots("day", EIGHT));
    for (number, snapshot) in snapshots("loop", EIGHT + 14_400).iter().enumerate() {
        folder.write(&format!("later/{number}.pb"), snapshot);
    }
    folder
        .run(&words("ingest trips.db --realtime later --db both.db"))
        .ok();
    assert_has!(folder.json(&words("coverage --db both.db")), { "seen_count": 2, "arrival_count": 2 });
    folder
        .run(&words("verify --db both.db --source later feed gtfs"))
        .ok();
    folder
        .run(&words("verify --db both.db --source feed"))
        .fails(1, &["later"]);

    folder.write(
        "trips.csv",
        "trip_id,route_id,scheduled_arrival,actual_arrival\n",
    );
    folder
        .run(&words("ingest trips.db trips.csv --db other.db"))
        .fails(1, &["witness"]);
    folder
        .run(&words("ingest --realtime feed --db other.db"))
        .fails(2, &["Add --gtfs"]);
    ingest(&folder, "--realtime feed --db feed/0.pb").fails(1, &["inside the archive"]);
    folder.write(
        "gtfs/routes.txt",
        "route_id,route_short_name,route_type\nr,10,3",
    );
    folder
        .run(&words("ingest trips.db --gtfs gtfs --db other.db"))
        .fails(1, &["cannot be replaced"]);

    std::fs::remove_file(folder.path("feed/2.pb")).unwrap();
    folder
        .run(&words("verify --source feed"))
        .fails(4, &["is not the archive that was sealed"]);
}

#[test]
fn a_witness_outlives_a_correction_to_the_export() {
    let folder = witnessed(Town {
        days: 1,
        ..Town::default()
    });
    let header =
        "trip_id,service_date,route_id,scheduled_departure,scheduled_arrival,actual_arrival";
    folder.write("fix.csv", format!("{header}\n1-0,2026-06-15,1,2026-06-15T06:00:00+01:00,2026-06-15T06:25:00+01:00,2026-06-15T06:10:00+01:00"));
    folder
        .run(&words(
            "ingest trips.db fix.csv --corrections later-wins --db fixed.db",
        ))
        .ok();
    assert_has!(folder.json(&words("witness --db fixed.db"))["trips"], [{ "trip_id": "1-0", "source_id": 4 }]);
    folder
        .run(&words(
            "verify --db fixed.db --source trips.csv fix.csv pings.csv gtfs",
        ))
        .ok();
}

#[test]
fn an_edit_is_caught_though_the_file_is_sealed_anew() {
    let derived = sealed(&snapshots("day", EIGHT)).read("trips.db");
    let witnessed = witnessed(Town {
        days: 1,
        routes: 1,
        ..Town::default()
    })
    .read("trips.db");
    for (file, table, edit) in [
        (
            &derived,
            "archive_items",
            "UPDATE archive_items SET item_count = 2 WHERE item = 'snapshot'",
        ),
        (
            &derived,
            "archive_trips",
            "UPDATE archive_trips SET arrival_unix = arrival_unix + 1",
        ),
        (
            &derived,
            "archive_trips",
            "UPDATE stop_visits SET uncertainty_s = 0 WHERE basis NOT NULL",
        ),
        (
            &derived,
            "stop_visits",
            "UPDATE stop_visits SET basis = 'export' WHERE basis NOT NULL",
        ),
        (
            &derived,
            "archive_spans",
            "UPDATE archive_spans SET source_id = 1",
        ),
        (
            &derived,
            "meta",
            "UPDATE meta SET value = json_remove(value, '$.derived') WHERE key = 'capabilities'",
        ),
        (
            &witnessed,
            "witness_links",
            "DELETE FROM witness_links WHERE row_id = 3",
        ),
        (
            &witnessed,
            "witness_links",
            "UPDATE witness_links SET sighting_no = 1",
        ),
        (
            &witnessed,
            "archive_trips",
            "UPDATE archive_trips SET arrival_uncertainty_s = NULL",
        ),
    ] {
        let folder = Folder::new();
        folder.write("trips.db", file);
        folder.edit(edit);
        seal_anew(&folder);
        let run = folder.run(&["verify"]).fails(4, &[]);
        assert_says(&run.err.replace('\n', " "), &[&format!("in {table},")]);
    }
}

#[test]
fn a_snapshot_that_unpacks_past_the_limit_is_refused() {
    let folder = recorded(&snapshots("day", EIGHT));
    folder.write("feed/large.pb.gz", gzipped(&vec![0; 1 << 20]).repeat(70));
    ingest(&folder, "--realtime feed").fails(1, &["large.pb.gz", "limit of 200 times"]);
}

/// The question's script gives each of `fields` in the stock shell as its answer does.
fn check(folder: &Folder, question: &[&str], fields: &[&str]) {
    let answer = folder.json(question);
    let rows = sqlite3(folder, &folder.run(&[question, &["--sql"]].concat()).ok());
    for &field in fields {
        let row = rows
            .iter()
            .find(|row| row["part"] == "answer" && !row[field].is_null());
        assert_eq!(row.expect(field)[field], answer[field], "{field}");
    }
}

#[test]
#[ignore = "needs bash, sha256sum and the sqlite3 shell"]
fn an_auditor_gets_the_same_hash_and_figures() {
    let folder = sealed(&snapshots("day", EIGHT));
    let sealed: String = folder.select("SELECT sha256 FROM sources WHERE kind = 'trips'");
    assert_says(
        &bash(
            &folder,
            "find feed -type f -exec sha256sum {} + | cut -c1-64 | sort -u | sha256sum",
        )
        .ok(),
        &[&sealed],
    );
    folder.run(&["pack"]).ok();
    let unpacked = format!("unzip -qo audit.zip && cd audit-{:.8}", folder.seal());
    let check_archive = "grep '^    test ' README.txt | bash";
    let checked = bash(&folder, &format!("{unpacked} && {check_archive}"));
    assert_eq!(checked.ok(), "OK\n");
    let packed = format!("audit-{:.8}/sources/2-feed", folder.seal());
    folder.run(&["verify", "--source", &packed, "gtfs"]).ok();
    let thinned = format!("{unpacked} && rm sources/2-feed/*1.pb && {check_archive}");
    bash(&folder, &thinned).fails(1, &[]);

    std::fs::remove_file(folder.path("feed/2.pb")).unwrap();
    folder
        .run(&words("pack --source feed"))
        .fails(3, &["is not the archive"]);
    assert_says(&folder.run(&["pack"]).ok(), &["lacks the realtime archive"]);

    let folder = witnessed(Town {
        moved: 3,
        ..Town::default()
    });
    check(
        &folder,
        &["witness"],
        &["witnessed_count", "contradicted_count", "hidden_late_count"],
    );
    check(
        &folder,
        &["coverage"],
        &["timetabled_count", "in_gap_count", "arrival_count"],
    );
    ingest(&folder, "--realtime pings.csv").ok();
    check(&folder, &["route", "2"], &["late_count", "too_close_count"]);
    check(&folder, &["along", "2"], &["on_time_count"]);
    folder.run(&["report"]).ok();
    folder.run(&words("pack --include-unread -o pack.zip")).ok();
    bash(&folder, "unzip -q pack.zip && cd audit-*/ && cmp sources/2-pings.csv ../pings.csv && sqlite3 -readonly trips.db < checks/figures.sql").ok();
}

#[test]
#[ignore = "needs Node with tests/clients installed"]
fn the_strictest_client_accepts_both_tools() {
    let folder = witnessed(Town {
        moved: 3,
        ..Town::default()
    });
    let calls = serde_json::json!([
        ["check_against_positions", {}],
        ["get_archive_coverage", {}]
    ]);
    let answers = crate::clients::typescript_answers(&folder, &calls);
    assert_has!(answers[0], { "contradicted_count": 3 });
    assert_has!(answers[1], { "timetabled_count": 96, "seen_count": 96 });
}
