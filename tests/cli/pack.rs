//! `tripseal pack`: what goes in, what is refused, and that its page's checks pass and can fail.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use serde_json::Value;

use crate::support::export::{day_of, export, lines};
use crate::support::{Folder, Run, assert_has, assert_says, case, line, outside, repo};

/// Each file of `audit.zip`, by its path within the pack's one folder.
pub fn contents(folder: &Folder) -> BTreeMap<String, Vec<u8>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(folder.read("audit.zip"))).unwrap();
    let (top, count) = (format!("audit-{}", &folder.seal()[..8]), zip.len());
    let entry = |place| {
        let (mut file, mut bytes) = (zip.by_index(place).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        let path = file.enclosed_name().unwrap();
        (
            path.strip_prefix(&top)
                .unwrap()
                .to_str()
                .unwrap()
                .replace('\\', "/"),
            bytes,
        )
    };
    (0..count).map(entry).collect()
}

fn packed(folder: Folder, sources: &[&str]) -> Folder {
    folder
        .run(&[&["pack", "--include-unread", "--source"], sources].concat())
        .ok();
    folder
}

const SOURCES: [&str; 4] = [
    "week 1's.csv",
    "later/week 1's.csv",
    "waived.csv",
    "log.txt",
];

/// Two exports of one name, notes, and exceptions that cover part of route A and all of route B.
fn several_sources() -> Folder {
    let folder = Folder::new();
    folder.write(
        SOURCES[0],
        export(&[day_of("A", 0, &[20, 15, 0, 0, 0]), day_of("B", 0, &[11])].concat()),
    );
    folder.write(
        SOURCES[1],
        export(&[day_of("A", 1, &[0, 0, 30]), day_of("C", 1, &[1, 2])].concat()),
    );
    folder.write(
        SOURCES[2],
        "dates,reason,approver\n2026-06-15,Flooding,Head of operations\n",
    );
    folder.write(SOURCES[3], "Route A was diverted.\n");
    folder
        .run(&[
            "ingest",
            SOURCES[0],
            SOURCES[1],
            "--exceptions",
            SOURCES[2],
            "--notes",
            SOURCES[3],
        ])
        .ok();
    folder
}

#[test]
fn it_holds_the_sealed_file_its_sources_the_sql_and_the_results() {
    let folder = packed(several_sources(), &SOURCES);
    let pack = contents(&folder);
    assert!(pack["trips.db"] == folder.read("trips.db"));
    assert!(pack["sql/seal.sql"] == std::fs::read(repo("sql/seal.sql")).unwrap());
    assert!(pack["sources/1-week_1_s.csv"] == folder.read(SOURCES[0]));
    assert!(pack["sources/2-week_1_s.csv"] == folder.read(SOURCES[1]));
    assert_eq!(
        pack.keys()
            .filter(|name| name.starts_with("sources/"))
            .count(),
        4
    );

    let expected =
        |name| serde_json::from_slice::<Value>(&pack[&format!("expected/{name}.json")]).unwrap();
    assert_has!(expected("network"), [{ "trip_count": 11, "late_count": 4, "late_pct": 36.4 }]);
    assert_has!(expected("routes-adjusted"), [{ "key": "A", "trip_count": 3, "late_count": 1 }, { "key": "C" }]);
    let sums = String::from_utf8_lossy(&pack["SHA256SUMS"]);
    let mut listed: Vec<&str> = sums
        .lines()
        .map(|line| &line[66..])
        .chain(["SHA256SUMS"])
        .collect();
    listed.sort_unstable();
    assert_eq!(listed, pack.keys().collect::<Vec<_>>());
}

#[test]
fn its_bytes_depend_on_no_name_order_or_clock() {
    let (first, second) = (packed(several_sources(), &SOURCES), several_sources());
    second.write("renamed.csv", second.read(SOURCES[0]));
    second.write("other.db", second.read("trips.db"));
    second
        .run(&[
            "pack",
            "--db",
            "other.db",
            "-o",
            "b.zip",
            "--source",
            SOURCES[3],
            SOURCES[2],
            SOURCES[1],
            "renamed.csv",
        ])
        .ok();
    assert!(first.read("audit.zip") == second.read("b.zip"));
    let mut zip = zip::ZipArchive::new(Cursor::new(first.read("audit.zip"))).unwrap();
    assert_eq!(
        zip.by_index(0).unwrap().last_modified().unwrap().year(),
        1980
    );
}

#[test]
fn a_missing_or_changed_source_is_refused() {
    let folder = several_sources();
    let pack = |sources: &[&str]| folder.run(&[&["pack", "--source"], sources].concat());
    let log = folder.read("log.txt");
    folder.write("log.txt", "Route B was diverted.\n");
    pack(&SOURCES[..3]).fails(3, &["log.txt", "Add it to --source"]);
    folder.write("log.txt", log);
    folder.write("stray.csv", "a,b\n");
    pack(&[&SOURCES[..], &["stray.csv"]].concat()).fails(1, &["stray.csv", "not among"]);
    folder.write(
        SOURCES[2],
        "dates,reason,approver\n2026-06-15,Flooding,Nobody\n",
    );
    pack(&SOURCES).fails(
        3,
        &["waived.csv is not the file that was sealed", "SHA-256"],
    );
    folder.edit("DELETE FROM notes");
    pack(&SOURCES).fails(4, &["seal"]);
    assert!(!folder.listing().iter().any(|name| name.contains("audit")));
}

#[test]
fn sources_beside_the_sealed_file_are_found_under_any_name() {
    let given = packed(several_sources(), &SOURCES);
    let folder = several_sources();
    std::fs::rename(folder.path("log.txt"), folder.path("later/diary")).unwrap();
    let db = folder.path("trips.db");
    let elsewhere = Folder::new();
    elsewhere.run(&["pack", "--db", db.to_str().unwrap()]).ok();
    assert!(elsewhere.read("audit.zip") == given.read("audit.zip"));
    folder.run(&["pack"]).ok();
    assert!(folder.read("audit.zip") == given.read("audit.zip"));
}

#[test]
fn it_never_replaces_evidence() {
    let folder = Folder::with_export(export(&day_of("A", 0, &[0])), &[]);
    for name in ["trips.db", "trips.csv"] {
        let before = folder.read(name);
        folder
            .run(&["pack", "--source", ".", "--output", name])
            .fails(1, &[name, "never overwritten"]);
        assert!(folder.read(name) == before);
    }
}

/// An auditor's folder: the pack unzipped by another program.
pub fn unzipped(folder: &Folder) -> Folder {
    let (audit, zip) = (Folder::new(), folder.path("audit.zip"));
    outside::bash(
        &audit,
        &format!("unzip -q '{}' && mv audit-*/* .", zip.display()),
    )
    .ok();
    audit
}

/// The commands of the pack's page, from one heading to the next.
pub fn commands_under(audit: &Folder, heading: &str) -> Vec<String> {
    let page = String::from_utf8(audit.read("README.txt")).unwrap();
    let lines = page.lines().skip_while(|line| *line != heading).skip(2);
    let section = lines.take_while(|line| !line.starts_with("-----"));
    section
        .filter_map(|line| line.strip_prefix("    "))
        .map(Into::into)
        .collect()
}

/// Runs the page's checks as written, with nothing on the path but the programs that it names.
pub fn checks(audit: &Folder) -> Vec<Run> {
    let only_those = r#"mkdir -p bin; for name in sqlite3 sha256sum tr; do [ -e bin/$name ] || ln -s "$(command -v $name)" bin; done; PATH="$PWD/bin""#;
    let commands = commands_under(audit, "Checking this audit pack").into_iter();
    commands
        .map(|command| outside::bash(audit, &format!("{only_those}; {command}")))
        .collect()
}

/// Gives what the checks printed.
#[track_caller]
pub fn assert_checks_pass(folder: &Folder) -> String {
    let audit = unzipped(folder);
    let printed: Vec<String> = checks(&audit).into_iter().map(Run::ok).collect();
    assert_says(&printed[0], &["trips.db: OK"]);
    assert_says(&printed[1], &[&folder.seal()]);
    assert_says(
        &String::from_utf8_lossy(&audit.read("README.txt")),
        &[&folder.seal()],
    );
    assert_says(&printed[2], &["sources/1-", ": OK"]);
    assert_says(&printed[3], &[" delays compared, 0 differ\n"]);
    assert_says(&printed[4], &[" figures compared, 0 differ\n"]);
    printed.concat()
}

#[test]
#[ignore = "needs sqlite3, sha256sum, unzip and the outside data"]
fn the_checks_pass_for_the_mumbai_week() {
    let folder = packed(outside::mumbai(), &[&outside::mumbai_csv()]);
    // 7 counts of rows; 17 figures for the network, each of 7 routes and each of 5 days; 3 for each route's week.
    assert_says(
        &assert_checks_pass(&folder),
        &["249 figures compared", "13.5", "16.6", "TRIP_090"],
    );
    let routes: Value = serde_json::from_slice(&contents(&folder)["expected/routes.json"]).unwrap();
    assert_has!(routes[0], { "key": "R-12", "trip_count": 8, "late_count": 6, "p90_delay_min": 16.6 });
}

#[test]
#[ignore = "needs sqlite3, sha256sum and unzip"]
fn the_checks_pass_for_awkward_files() {
    assert_checks_pass(&packed(several_sources(), &SOURCES));
    for name in [
        "text-stays-text",
        "tracker-outage",
        "leading-zeros",
        "reused-ids",
    ] {
        assert_checks_pass(&packed(Folder::ingested(&[&case(name)]), &[&case(name)]));
    }
    let odd_routes = [
        "'; --",
        "\"\"\"\n.shell x\"",
        "मार्ग\u{202e}",
        "1e3",
        "[1]",
        "R\0a",
        "R\0bc",
    ]
    .map(|route| {
        format!(
            "T{},2026-06-15,{route},,,,,,2026-06-15T09:00:00+05:30,2026-06-15T09:25:00+05:30,,",
            route.len()
        )
    });
    let rows = odd_routes
        .iter()
        .map(String::as_str)
        .chain(["U1,,R-1,,,,,,,,,", "U2,,,,,,,,,,,"]);
    let flags = ["--accept-faults", "--provider", "x\n    false"];
    assert_checks_pass(&packed(
        Folder::with_export(lines(rows), &flags),
        &["trips.csv"],
    ));
}

#[test]
#[ignore = "needs sqlite3, sha256sum and unzip"]
fn each_check_catches_its_own_tampering() {
    let folder = packed(several_sources(), &SOURCES);

    let audit = unzipped(&folder);
    audit.edit("UPDATE trips SET arrival_delay_s = 0 WHERE arrival_delay_s = 1800");
    let mut runs = checks(&audit).into_iter();
    runs.next().unwrap().fails(1, &["trips.db: FAILED"]);
    assert!(!runs.next().unwrap().ok().contains(&folder.seal()));
    runs.nth(1).unwrap().fails(
        1,
        &[
            "has a delay of 0 s, and its times are 1800 s apart",
            "1 differ",
        ],
    );
    runs.next().unwrap().fails(
        1,
        &[
            "routes \"A\" late_count is 2 in trips.db and 3 in expected/",
            "route-weeks \"A 2026-W25\" late_count is 2",
        ],
    );

    let audit = unzipped(&folder);
    audit.write("sources/1-week_1_s.csv", "edited");
    audit.write("expected/days.json", "[]");
    let mut runs = checks(&audit).into_iter().skip(2);
    runs.next()
        .unwrap()
        .fails(1, &["sources/1-week_1_s.csv: FAILED"]);
    runs.nth(1).unwrap().fails(
        1,
        &[
            "days \"2026-06-15\" trip_count is 6 in trips.db and NULL",
            "34 differ",
        ],
    );
}

#[test]
fn a_timetable_given_as_a_folder_is_named_as_left_out() {
    let (export, feed) = (repo("data/trips.csv"), repo("data/gtfs"));
    let folder = packed(
        Folder::ingested(&[&export, "--gtfs", &feed]),
        &[&export, &feed],
    );
    assert_says(
        &String::from_utf8_lossy(&contents(&folder)["README.txt"]),
        &["Not included: the timetable"],
    );
}

#[test]
#[ignore = "needs sqlite3, sha256sum and unzip"]
fn the_checks_pass_where_sqlite3_ends_its_lines_as_on_windows() {
    let folder = packed(several_sources(), &SOURCES);
    let audit = unzipped(&folder);
    let wrap = r#"mkdir bin; printf '#!%s\nset -o pipefail; %s "$@" | %s "s/$/\\r/"\n' $(command -v bash sqlite3 sed) > bin/sqlite3; chmod +x bin/sqlite3"#;
    outside::bash(&audit, wrap).ok();
    let printed: Vec<String> = checks(&audit).into_iter().map(Run::ok).collect();
    assert_says(&printed[1], &[&folder.seal()]);
    assert_says(&printed[4], &["0 differ\r\n"]);
}

#[test]
#[ignore = "needs sqlite3, sha256sum and unzip"]
fn a_doctored_checker_shows_against_the_published_one() {
    let folder = packed(several_sources(), &SOURCES);
    let in_pack = |script: &str| {
        outside::bash(
            &folder,
            &format!("[ -e pack ] || (unzip -q audit.zip; mv audit-*/ pack); cd pack; {script}"),
        )
    };
    let commands =
        commands_under(&unzipped(&folder), "Are these the published scripts?").join("\n");
    let published = std::fs::read_to_string(repo("docs/auditing.md")).unwrap();
    let printed = in_pack(&commands).ok();
    assert_says(&published, &[&printed[..64]]);
    assert_says(&printed, &["checks/figures.sql: OK"]);

    in_pack("echo \"SELECT '.quit';\" >> sql/seal.sql; echo 'SELECT 1;' > checks/figures.sql").ok();
    let run = in_pack(&commands).fails(1, &["sql/seal.sql: FAILED", "checks/figures.sql: FAILED"]);
    assert!(!published.contains(&run.out[..64]));
}

#[test]
#[ignore = "needs sqlite3, sha256sum and unzip"]
fn the_pack_checks_each_routes_visits() {
    let trip = line::calls("A", 0, 480, "XYZ", &line::measured(&[0, 400, 100]));
    let folder = packed(line::sealed(&trip), &["trips.csv"]);
    assert_checks_pass(&folder);
    let audit = unzipped(&folder);
    audit.edit("UPDATE stop_visits SET actual_departure_unix = scheduled_departure_unix WHERE stop_id = 'Y'");
    checks(&audit).remove(4).fails(
        1,
        &["visits \"A\" late_count is 0 in trips.db and 1 in expected/"],
    );
}
