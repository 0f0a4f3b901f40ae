//! `serve --exports`: a folder that is sealed as it changes.

use std::io::Write;

use serde_json::{Value, json};

use super::{OLDER, day, put, serve, set, settled, shelved, with_monday};
use crate::support::{Folder, assert_has, assert_says};

#[test]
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
fn a_failure_comes_with_its_remedy_while_the_older_file_answers() {
    let folder = with_monday();
    let mut client = serve(&folder);
    settled(&mut client);
    let ambiguous = "trip_id,route_id,scheduled_arrival,actual_arrival\nX,A,12/06/2026 09:00,12/06/2026 09:30\n";
    put(&folder, "friday.csv", ambiguous);
    let partial = settled(&mut client);
    assert_has!(partial, { "trip_count": 5 });
    assert_says(&partial["summary"], &["Trips may be missing"]);
    assert_says(
        &partial["caveats"],
        &["Set aside", "friday.csv", "date-order ="],
    );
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
        let stale = settled(&mut client);
        assert!(stale["summary"].as_str().unwrap().starts_with(OLDER));
        assert_says(&stale["caveats"][0], &words);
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
    folder.write("exports/sealed/.history.json.lock", "");
    let turn = std::fs::File::options()
        .write(true)
        .open(folder.path("exports/sealed/.history.json.lock"))
        .unwrap();
    turn.lock().unwrap();
    let mut clients = [serve(&folder), serve(&folder)];
    assert!(clients[0].tools().contains(&"rank_routes".into()));
    let instructions = clients[0].greeting["instructions"].as_str().unwrap();
    assert!(instructions.len() < 2000 && instructions.contains("as_of"));
    assert_eq!(shelved(&folder), [""; 0]);
    drop(turn);
    for client in &mut clients {
        assert_has!(settled(client), { "trip_count": 5 });
    }
    assert_eq!(shelved(&folder).len(), 1);

    // With nothing changed, starting again needs no sealing, so it answers with the lock held.
    drop(clients);
    let turn = std::fs::File::create(folder.path("exports/sealed/.history.json.lock")).unwrap();
    turn.lock().unwrap();
    assert_has!(serve(&folder).ask("rank_routes", json!({})), { "caveats": [] });
}

#[test]
fn an_empty_folder_lists_every_tool_and_says_what_to_do() {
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

    let tools = client.tools();
    for tool in [
        "find_journey",
        "get_statement",
        "get_headways",
        "get_history",
    ] {
        assert!(tools.contains(&tool.into()), "{tool}");
    }

    // Each example in the file that it left is a real setting.
    let starter = String::from_utf8(folder.read("exports/tripseal.toml")).unwrap();
    let is_example = |line: &&str| line.split(' ').nth(2) == Some("=");
    let examples: Vec<&str> = starter
        .lines()
        .filter(is_example)
        .map(|line| &line[2..])
        .collect();
    assert!(examples.len() > 6);
    set(&folder, &examples.join("\n"));
    put(&folder, "day1.csv", day(0, 1));
    assert_says(&settled(&mut client), &["no column", "driver_id"]);
}

#[test]
fn a_file_rewritten_with_its_size_and_time_kept_is_noticed() {
    let folder = with_monday();
    let path = folder.path("exports/day1.csv");
    let rewrite = |late| {
        let modified = path.metadata().unwrap().modified().unwrap();
        assert_eq!(day(0, late).len(), day(0, 1).len());
        let mut file = std::fs::File::options().write(true).open(&path).unwrap();
        file.write_all(day(0, late).as_bytes()).unwrap();
        file.set_modified(modified).unwrap();
    };
    let mut client = serve(&folder);
    settled(&mut client);
    if cfg!(unix) {
        rewrite(2);
        assert_has!(settled(&mut client), { "late_count": 2 });
    }
    drop(client);
    rewrite(3);
    assert_has!(settled(&mut serve(&folder)), { "late_count": 3 });
}

#[test]
fn a_whole_export_with_no_last_line_end_is_sealed_at_once() {
    let folder = with_monday();
    put(&folder, "day2.csv", day(1, 3).trim_end());
    let mut client = serve(&folder);
    assert_has!(settled(&mut client), { "trip_count": 10, "caveats": [] });

    put(&folder, "empty.csv", "");
    assert_says(
        &settled(&mut client)["caveats"][0],
        &["not read", "empty.csv"],
    );

    // Cut within its last cell, which is a time.
    let whole = super::other_vendor("2026-06-17");
    put(&folder, "day3.csv", &whole[..whole.len() - 11]);
    assert_says(
        &settled(&mut client),
        &[OLDER, "stops in the middle of a line"],
    );
}

#[test]
#[cfg(unix)]
fn a_folder_reached_by_a_link_may_name_its_own_files_in_full() {
    let folder = with_monday();
    std::os::unix::fs::symlink("exports", folder.path("link")).unwrap();
    put(
        &folder,
        "excused.csv",
        "route,reason,approver\nA,Flood,Manager\n",
    );
    set(
        &folder,
        &format!(
            "exceptions = '{}'",
            folder.path("exports/excused.csv").display()
        ),
    );
    let mut client = crate::support::mcp::Client::start(&folder, &["--exports", "link"]);
    assert_has!(settled(&mut client), { "exceptions": [{ "reason": "Flood" }] });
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
