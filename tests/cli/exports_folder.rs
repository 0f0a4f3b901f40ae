//! `serve --exports`: a folder that is sealed as it changes.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::export::{day_of, export};
use crate::support::mcp::Client;
use crate::support::{Folder, assert_has, assert_says, repo};

const OLDER: &str = "This comes from an older sealed file";

/// Five trips of route A on one day, the first `late` of them late.
fn day(day: i64, late: usize) -> String {
    let delays: Vec<i64> = (0..5)
        .map(|trip| if trip < late { 20 } else { 0 })
        .collect();
    export(&day_of("A", day, &delays))
}

/// Whole, as a copy that has finished. No pause is needed to tell, so these tests ask for none.
fn put(folder: &Folder, name: &str, contents: impl AsRef<[u8]>) {
    folder.write(&format!("exports/.{name}"), contents);
    let [from, to] = [".", ""].map(|dot| folder.path(&format!("exports/{dot}{name}")));
    std::fs::rename(from, to).unwrap();
}

fn set(folder: &Folder, settings: &str) {
    put(
        folder,
        "tripseal.toml",
        format!("settle-seconds = 0\n{settings}\n"),
    );
}

fn with_monday() -> Folder {
    let folder = Folder::new();
    set(&folder, "");
    put(&folder, "day1.csv", day(0, 1));
    folder
}

fn serve(folder: &Folder) -> Client {
    Client::start(folder, &["--exports", "exports"])
}

/// Route A's answer, or the error's text, once the server has done all that it will.
fn settled(client: &mut Client) -> Value {
    loop {
        let mut result = client.result("get_route_performance", json!({ "route_id": "A" }));
        if !["being sealed now", "once it is closed"]
            .iter()
            .any(|words| result.to_string().contains(words))
        {
            let answer = result.as_object_mut().unwrap().remove("structuredContent");
            return answer.unwrap_or(result["content"][0]["text"].take());
        }
    }
}

fn shelved(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("exports/sealed")).unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

#[test]
#[ignore = "slow without optimisation"]
fn a_dropped_file_changes_the_answer_and_the_earlier_one_can_be_reprinted() {
    let folder = with_monday();
    let mut client = serve(&folder);
    let before = settled(&mut client);
    assert_has!(before, { "trip_count": 5, "late_count": 1, "caveats": [] });
    let first = folder.read("exports/sealed/0001-to-2026-06-15.db");

    put(&folder, "day2.csv", day(1, 3));
    assert_has!(settled(&mut client), { "trip_count": 10, "late_count": 4, "caveats": [] });
    assert_eq!(
        shelved(&folder),
        ["0001-to-2026-06-15.db", "0002-to-2026-06-16.db"]
    );
    assert!(folder.read("exports/sealed/0001-to-2026-06-15.db") == first);
    assert_eq!(
        folder.json(&["route", "A", "--db", "exports/sealed/0001-to-2026-06-15.db"]),
        before
    );

    // Saving a file again as it was makes no third.
    put(&folder, "day2.csv", day(1, 3));
    assert_has!(settled(&mut client), { "trip_count": 10, "caveats": [] });
    assert_eq!(shelved(&folder).len(), 2);
}

#[test]
#[ignore = "slow without optimisation"]
fn trips_that_are_taken_back_are_told_of() {
    let folder = with_monday();
    put(&folder, "day2.csv", day(1, 3));
    let mut client = serve(&folder);
    settled(&mut client);

    put(&folder, "day2.csv", day(1, 2));
    let edited = [
        "0001-to-2026-06-16.db, 0 are gone and 1 changed; 1 late trip no longer counts as late",
        "day2.csv",
    ];
    assert_says(&settled(&mut client)["caveats"][0], &edited);

    // Neither starting again nor saving a file as it was makes it forget.
    drop(client);
    put(&folder, "day1.csv", day(0, 1));
    let mut client = serve(&folder);
    assert_says(&settled(&mut client)["caveats"][0], &edited);

    set(&folder, "ignore = 'day2.csv'");
    assert_says(
        &settled(&mut client)["caveats"][0],
        &["5 are gone and 0 changed; 2 late trips", "tripseal.toml"],
    );

    // An export that only grows takes nothing back.
    let longer = [day_of("A", 0, &[20, 0, 0, 0, 0]), day_of("A", 2, &[0; 5])];
    put(&folder, "day1.csv", export(&longer.concat()));
    assert_has!(settled(&mut client), { "trip_count": 10, "caveats": [] });

    // One that disputes a late trip does.
    put(&folder, "fix.csv", day(0, 0));
    assert_says(
        &settled(&mut client)["caveats"][0],
        &["1 late trip no longer", "fix.csv"],
    );
}

#[test]
fn its_settings_give_the_very_file_that_the_same_flags_would() {
    let folder = with_monday();
    put(
        &folder,
        "excused.csv",
        "route,reason,approver\nA,Flood,Manager\n",
    );
    put(&folder, "draft.csv", day(2, 5));
    put(&folder, "memo.pdf", "");
    set(
        &folder,
        "threshold = 25\nexport_date = 2026-06-20\nexceptions = ['excused.csv']\naccept-faults = true\n\
         all-sheets = false\nignore = 'Draft*'\nprovider = '--force'\n[map]\ndevice_id = ''",
    );
    let answer = settled(&mut serve(&folder));
    assert_has!(answer, { "trip_count": 5, "late_count": 0, "exceptions": [{ "reason": "Flood" }] });
    assert_says(
        answer["caveats"][0].as_str().unwrap(),
        &["not read: \"memo.pdf\"."],
    );
    let flags = "ingest exports/day1.csv --threshold 25 --export-date 2026-06-20 --exceptions exports/excused.csv \
                 --accept-faults --provider=--force --map device_id=";
    folder.run(&crate::support::words(flags)).ok();
    assert!(folder.read("trips.db") == folder.read("exports/sealed/0001-to-2026-06-15.db"));
}

#[test]
#[ignore = "slow without optimisation"]
fn a_failure_comes_with_its_remedy_while_the_older_file_answers() {
    let folder = with_monday();
    let mut client = serve(&folder);
    settled(&mut client);
    let ambiguous = "trip_id,route_id,scheduled_arrival,actual_arrival\nX,A,06/07/2026 09:00,06/07/2026 09:30\n";
    put(&folder, "july.csv", ambiguous);
    let stale = settled(&mut client);
    assert_has!(stale, { "trip_count": 5 });
    assert!(stale["summary"].as_str().unwrap().starts_with(OLDER));
    assert_says(
        &stale["caveats"][0],
        &[
            "older file 0001-to-2026-06-15.db",
            "july.csv",
            "could not be sealed",
            "tripseal.toml in that folder: date-order =",
        ],
    );
    let pings = "timestamp,lat,lon,trip_id\n2026-06-15T08:00:00Z,51,0,A\n";
    put(&folder, "gps.csv", pings);
    assert_says(
        settled(&mut client)["caveats"][0].as_str().unwrap(),
        &["realtime = \"gps.csv\"", "ignore = [\"gps.csv\"]"],
    );
    std::fs::remove_file(folder.path("exports/gps.csv")).unwrap();
    for (mistake, words) in [
        (
            "date-ordre = 'dmy'",
            ["line 2: there is no setting", "first, are date-order,"],
        ),
        (
            "date-order = 'european'",
            ["line 2: invalid value 'european'", "dmy"],
        ),
        ("date-order = “dmy”", ["line 2: ", "straight quotes"]),
        (r#"gtfs = "feeds\new""#, ["line 2: ", "backslash"]),
        (r#"gtfs = "C:\GTFS""#, ["line 2: ", "backslash"]),
        ("\naccept-faults = 'yes'", ["line 3: ", "true or false"]),
        ("db = '../other.db'", ["line 2: ", "there is no setting"]),
    ] {
        set(&folder, mistake);
        assert_says(&settled(&mut client)["caveats"][0], &words);
    }
    set(&folder, "date-order = 'dmy'\ntimezone = 'Asia/Kolkata'");
    let mended = settled(&mut client);
    assert_has!(mended, { "trip_count": 6, "late_count": 2 });
    assert!(!mended.to_string().contains("older"));
}

#[test]
fn nothing_is_sealed_until_the_folder_has_settled() {
    let folder = with_monday();
    let mut client = serve(&folder);
    settled(&mut client);
    put(&folder, "tripseal.toml", "settle-seconds = 60000");
    put(&folder, "day2.csv", day(1, 3));
    // Time enough for a sealing that did not wait, without a clock: another folder's, from the start.
    let other = with_monday();
    settled(&mut serve(&other));
    let stale = client.ask("get_route_performance", json!({ "route_id": "A" }));
    assert_has!(stale, { "trip_count": 5 });
    assert_says(&stale, &[OLDER, "day2.csv", "once its files stop changing"]);
}

#[test]
#[ignore = "slow without optimisation"]
fn a_half_copied_file_is_not_sealed() {
    let folder = with_monday();
    let mut client = serve(&folder);
    settled(&mut client);
    let whole = day(1, 3);
    put(&folder, "day2.csv", &whole[..whole.len() - 100]);
    let stale = settled(&mut client);
    assert_has!(stale, { "trip_count": 5 });
    assert_says(&stale, &[OLDER, "stops in the middle of a line"]);

    // Stalled at the end of a line, it looks whole. Only the system knows better.
    let (head, last_line) = whole.split_at(whole.trim_end().rfind('\n').unwrap() + 1);
    let path = folder.path("exports/day2.csv");
    let mut copy = std::fs::File::options().append(true).open(&path).unwrap();
    if cfg!(any(target_os = "linux", windows)) {
        drop(copy);
        copy = std::fs::File::create(&path).unwrap();
        copy.write_all(head.as_bytes()).unwrap();
        let mut answers =
            std::iter::repeat_with(|| client.ask("rank_routes", json!({})).to_string());
        let answer = answers.find(|answer| !answer.contains("being sealed now"));
        assert_says(&answer.unwrap(), &[OLDER, "once it is closed"]);
        copy.write_all(last_line.as_bytes()).unwrap();
    } else {
        copy.write_all(&whole.as_bytes()[whole.len() - 100..])
            .unwrap();
    }
    assert_eq!(shelved(&folder).len(), 1);
    drop(copy);
    assert_has!(settled(&mut client), { "trip_count": 10, "late_count": 4 });
    assert_eq!(shelved(&folder).len(), 2);
}

#[test]
#[cfg(unix)]
#[ignore = "slow without optimisation"]
fn a_sealed_file_that_was_edited_gives_no_figure_until_it_is_moved_out() {
    let folder = with_monday();
    let mut client = serve(&folder);
    settled(&mut client);
    let sealed = folder.path("exports/sealed/0001-to-2026-06-15.db");
    std::fs::copy(&sealed, folder.path("trips.db")).unwrap();
    folder.edit("UPDATE trips SET booked_seats = 1");
    std::fs::rename(folder.path("trips.db"), &sealed).unwrap();
    assert_says(&settled(&mut client), &["is broken", "move that file out"]);
    std::fs::rename(&sealed, folder.path("edited.db")).unwrap();
    assert_has!(settled(&mut client), { "seats_on_late_trips": 20, "caveats": [] });
}

#[test]
fn the_handshake_does_not_wait_and_two_servers_seal_once() {
    let folder = with_monday();
    // While this is held no sealing can end, so a handshake that waited for one would hang.
    folder.write("exports/sealed/..inputs.json.lock", "");
    let turn = std::fs::File::options()
        .write(true)
        .open(folder.path("exports/sealed/..inputs.json.lock"))
        .unwrap();
    turn.lock().unwrap();
    let mut clients = [serve(&folder), serve(&folder)];
    assert!(clients[0].tools().contains(&"rank_routes".into()));
    let instructions = clients[0].greeting["instructions"].as_str().unwrap();
    assert!(instructions.len() < 2000 && instructions.contains("tripseal.toml"));
    assert_eq!(shelved(&folder), [""; 0]);
    drop(turn);
    for client in &mut clients {
        assert_has!(settled(client), { "trip_count": 5 });
    }
    assert_eq!(shelved(&folder).len(), 1);

    // With nothing changed, starting again needs no sealing, so it answers with the lock held.
    drop(clients);
    let turn = std::fs::File::create(folder.path("exports/sealed/..inputs.json.lock")).unwrap();
    turn.lock().unwrap();
    assert_has!(serve(&folder).ask("rank_routes", json!({})), { "caveats": [] });
}

#[test]
fn an_empty_folder_says_what_to_do_and_gains_tools_with_a_timetable() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("exports")).unwrap();
    let mut client = serve(&folder);
    while !folder
        .path("exports/tripseal.toml")
        .metadata()
        .is_ok_and(|starter| starter.len() > 0)
    {
        std::thread::yield_now();
    }
    assert_says(
        &settled(&mut client),
        &["no sealed file to answer from", "holds no export"],
    );

    // Each example in the file that it left is a real setting.
    let starter = String::from_utf8(folder.read("exports/tripseal.toml")).unwrap();
    let is_example = |line: &&str| line.split(' ').nth(2) == Some("=");
    let examples: Vec<&str> = starter
        .lines()
        .filter(is_example)
        .map(|line| &line[2..])
        .collect();
    assert!(examples.len() > 8);
    set(&folder, &examples.join("\n"));
    put(&folder, "day1.csv", day(0, 1));
    assert_says(&settled(&mut client), &["cannot read", "exceptions.csv"]);

    std::fs::remove_file(folder.path("exports/day1.csv")).unwrap();
    set(&folder, &format!("gtfs = '{}'", repo("data/gtfs")));
    settled(&mut client);
    assert!(client.tools().contains(&"find_journey".into()));
}

#[test]
fn bad_usage_is_refused_at_the_start() {
    let folder = with_monday();
    folder
        .run(&["serve", "--exports", "exports/day1.csv"])
        .fails(1, &["is not a folder"]);
    folder
        .run(&["serve", "--exports", "exports", "--db", "a.db"])
        .fails(2, &["takes no --db"]);
    let set_up: Value = serde_json::from_str(
        &folder
            .run(&["config", "cursor", "--exports", "exports"])
            .ok(),
    )
    .unwrap();
    let arguments = &set_up["mcpServers"]["tripseal"]["args"];
    assert_eq!(arguments[1], "--exports");
    assert!(
        std::path::Path::new(arguments[2].as_str().unwrap())
            .join("day1.csv")
            .is_file()
    );
}
