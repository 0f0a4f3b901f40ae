//! Nothing is lost when things go wrong.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::export::{day_of, export};
use crate::support::mcp::{Client, call};
use crate::support::{Folder, assert_has, assert_says, repo};

/// The sample sealed as `trips.db`, beside an export big enough to be caught in the middle of.
fn with_city() -> Folder {
    let folder = Folder::sample();
    crate::generate::city::write_city(
        20_000,
        false,
        std::fs::File::create(folder.path("city.csv")).unwrap(),
    )
    .unwrap();
    folder
}

fn start_ingest(folder: &Folder, flags: &[&str]) -> std::process::Child {
    folder
        .command(&[&["ingest", "city.csv", "--force"], flags].concat())
        .stdout(Stdio::null())
        .spawn()
        .unwrap()
}

/// Waits until `name` holds `bytes`, or the ingest has ended.
fn wait_for(folder: &Folder, child: &mut std::process::Child, name: &str, bytes: u64) {
    while !folder
        .path(name)
        .metadata()
        .is_ok_and(|file| file.len() >= bytes)
        && child.try_wait().unwrap().is_none()
    {
        std::thread::sleep(Duration::from_micros(200));
    }
}

#[test]
fn a_killed_ingest_leaves_a_whole_file_and_the_next_run_tidies_up() {
    let folder = with_city();
    let (old, mut caught) = (folder.read("trips.db"), 0);
    for (name, bytes) in [
        (".trips.db.lock", 0),
        (".trips.db.partial", 0),
        (".trips.db.partial", 100_000),
        (".trips.db.partial", 1_000_000),
        (".trips.db.partial", 2_200_000),
    ] {
        let _ = std::fs::remove_file(folder.path(name));
        let mut child = start_ingest(&folder, &[]);
        wait_for(&folder, &mut child, name, bytes);
        child.kill().unwrap();
        child.wait().unwrap();
        folder.run(&["verify"]).ok();
        caught += usize::from(folder.read("trips.db") == old && folder.path(name).exists());
    }
    assert!(caught > 0, "every ingest finished before it was killed");
    folder.run(&["ingest", "city.csv", "--force"]).ok();
    assert_eq!(folder.listing(), ["city.csv", "trips.db"]);
}

#[test]
#[cfg(unix)]
fn an_interrupted_ingest_leaves_nothing() {
    let folder = with_city();
    let old = folder.read("trips.db");
    let mut child = start_ingest(&folder, &[]);
    wait_for(&folder, &mut child, ".trips.db.lock", 0);
    crate::support::Run::of(
        &mut folder.program("sh", &["-c", &format!("kill -INT {}", child.id())]),
        b"",
    )
    .ok();
    match child.wait().unwrap().code() {
        Some(130) => assert!(folder.read("trips.db") == old),
        code => assert_eq!(code, Some(0), "it may only have finished first"),
    }
    assert_eq!(folder.listing(), ["city.csv", "trips.db"]);
}

/// A limit on file size makes writes fail as a full disk does, at any point that is chosen.
#[test]
#[cfg(unix)]
fn a_full_disk_changes_nothing() {
    let folder = with_city();
    let old = folder.read("trips.db");
    folder.run(&["ingest", "city.csv", "--db", "whole.db"]).ok();
    let blocks = folder.read("whole.db").len() / 512;
    for limit in [1, 60, blocks / 2, blocks - 8] {
        let script =
            format!("trap '' XFSZ; ulimit -f {limit}; exec \"$0\" ingest city.csv --force");
        let run = crate::support::Run::of(
            &mut folder.program("sh", &["-c", &script, crate::support::BINARY]),
            b"",
        );
        run.fails(1, &["cannot write trips.db", "free space"]);
        assert!(folder.read("trips.db") == old);
        assert_eq!(folder.listing(), ["city.csv", "trips.db", "whole.db"]);
    }
}

#[test]
#[cfg(unix)]
fn every_command_that_writes_meets_a_full_disk_with_one_message_and_no_litter() {
    let folder = with_city();
    folder.run(&["ingest", "city.csv", "--force"]).ok();
    for (command, message) in [
        ("sample", "error: cannot write trips.csv"),
        (
            "report --output review.html",
            "error: cannot write review.html",
        ),
        ("pack --source city.csv", "error: cannot write audit.zip"),
        (
            "ingest - --force < city.csv",
            "error: cannot copy standard input to the temporary folder",
        ),
    ] {
        let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" {command}");
        let run = crate::support::Run::of(
            &mut folder.program("sh", &["-c", &script, crate::support::BINARY]),
            b"",
        );
        let run = run.fails(1, &["free space"]);
        assert!(run.err.starts_with(message), "{}", run.err);
        assert_eq!(folder.listing(), ["city.csv", "trips.db"], "{command}");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_drive_with_no_locks_or_syncs_stops_no_seal_and_a_failed_sync_does() {
    let ingest = |calls: &str, error: &str| {
        let folder = Folder::new();
        let script = format!(
            "strace -f -o calls -e trace={calls} -e inject={calls}:error={error} tripseal ingest '{}'",
            repo("data/trips.csv")
        );
        (crate::support::outside::bash(&folder, &script), folder)
    };
    for (calls, error) in [("flock,fsync,fdatasync", "EOPNOTSUPP"), ("flock", "ENOLCK")] {
        let (run, folder) = ingest(calls, error);
        run.ok();
        folder.run(&["verify"]).ok();
        assert!(String::from_utf8_lossy(&folder.read("calls")).contains("INJECTED"));
        assert_eq!(folder.listing(), ["calls", "trips.db"]);
    }
    let (run, folder) = ingest("fsync", "EIO");
    run.fails(1, &["cannot write trips.db"]);
    assert_eq!(folder.listing(), ["calls"]);
}

#[test]
#[ignore = "needs strace"]
fn the_file_and_its_folder_are_synced_before_success_is_reported() {
    let folder = Folder::new();
    let script = format!(
        "strace -fy -o calls -e trace=fsync,write,/^rename tripseal ingest '{}'",
        repo("data/trips.csv")
    );
    crate::support::outside::bash(&folder, &script).ok();
    let calls = String::from_utf8_lossy(&folder.read("calls")).into_owned();
    let last = |call: &str, on: &str| {
        calls
            .lines()
            .collect::<Vec<_>>()
            .iter()
            .rposition(|line| line.contains(call) && line.contains(on))
            .unwrap()
    };
    let root = format!("{}>", folder.root().canonicalize().unwrap().display());
    let order = [
        last("write(", ".partial>"),
        last("fsync(", ".partial>"),
        last("rename", "trips.db"),
        last("fsync(", &root),
        last("write(1<", ""),
    ];
    assert!(order.is_sorted(), "{calls}");
}

#[test]
#[cfg(windows)]
fn a_file_that_another_program_holds_open_stays_as_it_was() {
    let folder = Folder::sample();
    let old = folder.read("trips.db");
    let again = [
        "ingest",
        &repo("data/trips.csv"),
        "--threshold",
        "5",
        "--force",
    ];
    let auditor = rusqlite::Connection::open(folder.path("trips.db")).unwrap();
    folder
        .run(&again)
        .fails(1, &["another program has it open"]);
    assert!(folder.read("trips.db") == old);
    assert!(
        folder
            .path("trips.db")
            .metadata()
            .unwrap()
            .permissions()
            .readonly()
    );
    assert_eq!(folder.listing(), ["trips.db"]);
    drop(auditor);
    folder.run(&again).ok();
}

#[test]
fn ingests_to_one_path_take_turns() {
    let folder = with_city();
    let children =
        ["5", "6", "7"].map(|threshold| start_ingest(&folder, &["--threshold", threshold]));
    assert!(children.map(|mut child| child.wait().unwrap().success()) == [true; 3]);
    folder.run(&["verify", "--source", "city.csv"]).ok();
    assert_eq!(folder.listing(), ["city.csv", "trips.db"]);
}

#[test]
fn the_output_never_overwrites_an_input() {
    let folder = Folder::new();
    let csv = export(&day_of("R", 0, &[1]));
    folder.write("in/trips.csv", &csv);
    folder.write("notes.txt", "rain");
    folder.write(
        "p.toml",
        std::fs::read(repo("data/profiles/standard.toml")).unwrap(),
    );
    std::fs::hard_link(folder.path("in/trips.csv"), folder.path("link.db")).unwrap();
    for output in [
        "in/trips.csv",
        "in/../in/trips.csv",
        "link.db",
        "notes.txt",
        "p.toml",
    ] {
        folder
            .run(&[
                "ingest",
                "in",
                "--notes",
                "notes.txt",
                "--profile",
                "p.toml",
                "--force",
                "--db",
                output,
            ])
            .fails(1, &["never overwritten"]);
    }
    let mut redirected = folder.command(&["ingest", "-", "--force", "--db", "in/trips.csv"]);
    let output = redirected
        .stdin(std::fs::File::open(folder.path("in/trips.csv")).unwrap())
        .output()
        .unwrap();
    assert_says(
        &String::from_utf8_lossy(&output.stderr),
        &["never overwritten"],
    );
    assert_eq!(folder.read("in/trips.csv"), csv.as_bytes());
}

#[test]
fn while_the_file_is_replaced_each_answer_comes_from_one_file() {
    let folder = Folder::new();
    let mut late_by_seal = BTreeMap::new();
    for (name, delay, late) in [("a.csv", 0, 0), ("b.csv", 20, 10)] {
        folder.write(name, export(&day_of("R", 0, &[delay; 10])));
        folder.run(&["ingest", name, "--force"]).ok();
        late_by_seal.insert(folder.seal(), late);
    }
    let mut client = Client::start(&folder, &[]);
    let mut ask = || {
        let answer = client.ask("list_trip_details", json!({}));
        let late = late_by_seal[answer["provenance"]["seal"].as_str().unwrap()];
        assert_has!(answer, { "late_count": late, "trips": vec![json!({ "is_late": late > 0 }); 10] });
        late
    };
    std::thread::scope(|scope| {
        let replacing = scope.spawn(|| {
            (0..11).for_each(|turn| {
                drop(
                    folder
                        .run(&["ingest", ["a.csv", "b.csv"][turn % 2], "--force"])
                        .ok(),
                )
            })
        });
        while !replacing.is_finished() {
            ask();
        }
    });
    assert_eq!(ask(), 0);

    let whole = folder.read("trips.db");
    std::fs::write(folder.unlock(), &whole[..5000]).unwrap();
    assert_says(&client.error("rank_routes", json!({})), &["cut short"]);
    std::fs::remove_file(folder.path("trips.db")).unwrap();
    assert_says(&client.error("rank_routes", json!({})), &["does not exist"]);
    folder.write("trips.db", whole);
    assert_has!(client.ask("rank_routes", json!({}))["network"], { "trip_count": 10 });
}

#[test]
fn ten_thousand_pipelined_calls_are_each_answered_once() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &[]);
    let is_cancelled = |id: u64| id % 50 == 7;
    for id in 100..10_100 {
        let arguments = if id % 10 == 3 {
            json!({ "bogus": id })
        } else {
            json!({ "route_id": "12" })
        };
        client.send(call(id, "get_route_performance", arguments));
        if is_cancelled(id) {
            client.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }));
        } else if id % 20 == 0 {
            client.send(
                [
                    "{\"jsonrpc\":",
                    "",
                    "[1,2]",
                    "\u{0}garbage",
                    "{\"jsonrpc\":\"2.0\",\"result\":{},\"id\":0}",
                ][id as usize / 20 % 5],
            );
        }
    }
    client.send("x".repeat(2 << 20));
    client.close_input();
    let mut replies: BTreeMap<u64, Value> = BTreeMap::new();
    while let Some(mut reply) = client.receive() {
        // What answers a malformed line has no id, and is a list where the line was one.
        if reply.get("id").is_none_or(Value::is_null) {
            assert!(reply.get(0).unwrap_or(&reply)["error"].is_object());
            continue;
        }
        let brief = json!([
            reply["result"]["isError"].take(),
            reply["result"]["structuredContent"]["late_count"].take()
        ]);
        assert!(
            replies
                .insert(reply["id"].as_u64().unwrap(), brief)
                .is_none()
        );
    }
    for id in (100..10_100).filter(|&id| !is_cancelled(id)) {
        assert_eq!(
            replies.get(&id),
            Some(&if id % 10 == 3 {
                json!([true, null])
            } else {
                json!([false, 6])
            }),
            "call {id}"
        );
    }
    assert!(client.child.wait().unwrap().success());
}
