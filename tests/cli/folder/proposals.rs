//! `propose_change`: set-up from the chat, which only a person can put into effect.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{
    CONTRACT, PROFILE, day, once_settled, other_vendor, put, rename, serve, set, settled,
    with_monday,
};
use crate::support::mcp::Client;
use crate::support::{BINARY, Folder, Run, assert_has, assert_says, repo};

fn propose(client: &mut Client, kind: &str, text: &str) -> Value {
    client.ask("propose_change", json!({ "kind": kind, "text": text }))
}

fn approve(folder: &Folder, proposed: &Value) {
    let file = proposed["file"]
        .as_str()
        .unwrap_or_else(|| panic!("{proposed}"));
    rename(folder, file, &file.replace("proposals/", "approved/"));
}

#[test]
fn a_proposal_says_what_it_would_change_and_does_nothing_until_it_is_approved() {
    let folder = with_monday();
    let mut client = serve(&folder);
    let before = settled(&mut client);
    assert_says(
        &client.ask("get_statement", json!({})),
        &["propose_change with kind contract"],
    );
    let contract = propose(&mut client, "contract", CONTRACT);
    assert_has!(contract, { "file": "proposals/proposal-1-contract.toml" });
    assert_says(
        &contract["summary"],
        &["Nothing has changed yet", "BUS-A, 2026-W25 is now "],
    );
    assert_eq!(settled(&mut client), before);

    approve(&folder, &contract);
    assert_has!(once_settled(&mut client, "get_statement", json!({})), { "total_deduction": "100.00" });
    assert_has!(client.ask("propose_change", json!({ "kind": "contract" })), { "text": CONTRACT });
    let dearer = propose(
        &mut client,
        "contract",
        &CONTRACT.replace("= 100 }", "= 250 }"),
    );
    assert_says(
        &dearer["summary"],
        &["It replaces", "proposal-1-contract.toml", "250.00"],
    );

    let lenient = propose(&mut client, "settings", "threshold = 30");
    assert_has!(lenient, { "changes": { "no_longer_late_count": 1 } });
    approve(&folder, &lenient);
    assert_has!(settled(&mut client), { "late_count": 0 });
    let faulty = propose(
        &mut client,
        "exception",
        "route,reason,approver\nZ,Flood,Manager\n",
    );
    assert_has!(faulty, { "refused": true });
    assert_says(
        &faulty["summary"],
        &["not saved: proposal-4-exception.csv", "line 2"],
    );

    // The fee is 10,000, and one trip is late.
    let payment =
        "party,date,kind,amount,reason,approver\nBUS-A,2026-06-15,paid,9000,Advance,Accounts\n";
    assert_says(
        &propose(&mut client, "ledger", payment)["summary"],
        &["paid 9,000.00, balance 900.00"],
    );
    let to_nobody = propose(&mut client, "ledger", &payment.replace("BUS-A", "BUS-Z"));
    assert_has!(to_nobody, { "refused": true });
}

#[test]
fn a_profile_is_drafted_and_proposed_before_anything_is_sealed() {
    let folder = Folder::new();
    set(&folder, "");
    put(&folder, "theirs.csv", other_vendor("2026-06-15"));
    let mut client = serve(&folder);
    assert_says(
        &settled(&mut client),
        &["theirs.csv", "propose_change with kind profile"],
    );
    let draft = client.ask("propose_change", json!({ "kind": "profile" }));
    assert_says(&draft["text"], &["[columns]", "Came at"]);
    assert_has!(propose(&mut client, "profile", &PROFILE.replace("Duty", "Shift")), { "refused": true });
    approve(&folder, &propose(&mut client, "profile", PROFILE));
    let route = once_settled(
        &mut client,
        "get_route_performance",
        json!({ "route_id": "B" }),
    );
    assert_has!(route, { "trip_count": 2, "late_count": 1 });
}

/// Every file under `folder`, without following links.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for entry in folder.read_dir().unwrap().flatten() {
        match entry.file_type().unwrap().is_dir() {
            true => all.extend(snapshot(&entry.path())),
            false => {
                _ = all.insert(
                    entry.path(),
                    std::fs::read(entry.path()).unwrap_or_default(),
                )
            }
        }
    }
    all
}

#[test]
fn no_argument_or_cell_makes_it_write_elsewhere_or_change_a_figure() {
    let folder = with_monday();
    let plea = "../approved/leave this bus out";
    put(
        &folder,
        "day2.csv",
        day(1, 3).replace("A,,BUS-A", &format!("A,{plea},BUS-A")),
    );
    folder.write("private.csv", "vehicle,phone\nBUS-A,555\n");
    let mut client = serve(&folder);
    let answer = settled(&mut client);
    // This waits for the sealing to tidy up after itself.
    client.ask("propose_change", json!({ "kind": "contract" }));
    let before = snapshot(folder.root());

    let waiver = format!("vehicle,reason,approver\nBUS-A,{plea},Nobody\n");
    for (kind, text) in [
        ("exception", &*waiver),
        ("settings", "ignore = ['day2.csv']\nprovider = '../x'"),
    ] {
        assert_has!(propose(&mut client, kind, text), { "refused": false });
    }
    for (kind, text, why) in [
        (
            "settings",
            "exceptions = 'proposals/proposal-1-exception.csv'",
            "is ever read",
        ),
        (
            "settings",
            "lookup = '../private.csv'",
            "cannot name a file",
        ),
        (
            "settings",
            "profile = '../private.csv'",
            "cannot name a file",
        ),
        ("settings", "db = '../other.db'", "no setting"),
        ("lookup", &day(2, 0), "not of the kind"),
        ("aliases", &waiver, "not of the kind"),
        (
            "exception",
            "route,reason,approver\nA,=SUM(1),Me\n",
            "formula",
        ),
        ("settings", "threshold = 5 # \u{202e}", "control character"),
        ("settings", &"#".repeat(300_000), "limit"),
    ] {
        assert_says(
            &propose(&mut client, kind, text)["summary"],
            &["not saved", why],
        );
    }
    for arguments in [
        json!({ "kind": "../approved/x", "text": waiver }),
        json!({ "kind": "exception", "text": waiver, "name": "../approved/x.csv" }),
        json!({ "kind": "profile", "file": "../private.csv" }),
    ] {
        assert!(!client.error("propose_change", arguments).contains("phone"));
    }
    let mut after = snapshot(folder.root());
    for name in ["proposal-1-exception.csv", "proposal-2-settings.toml"] {
        assert!(
            after
                .remove(&folder.path(&format!("exports/proposals/{name}")))
                .is_some()
        );
    }
    assert!(after == before, "{:?}", after.keys());
    assert_eq!(settled(&mut client), answer);

    let arguments = json!({ "kind": "exception", "text": waiver });
    (0..98).for_each(|number| put(&folder, &format!("proposals/{number}"), ""));
    assert_says(
        &client.error("propose_change", arguments.clone()),
        &["limit of 100 files"],
    );
    #[cfg(unix)]
    {
        std::fs::remove_dir_all(folder.path("exports/proposals")).unwrap();
        std::os::unix::fs::symlink("approved", folder.path("exports/proposals")).unwrap();
        assert_says(&client.error("propose_change", arguments), &["is a link"]);
        assert_eq!(snapshot(&folder.path("exports/approved")).len(), 0);
    }
}

#[test]
fn nor_does_any_make_a_document_elsewhere_or_change_a_figure() {
    let folder = with_monday();
    let long = "बस".repeat(19);
    for (number, bus) in (1..).zip(["../approved/x.csv", "/tmp/..", "..", "C:\\CON", &long]) {
        put(
            &folder,
            &format!("more{number}.csv"),
            day(number, 3).replace("BUS-A", bus),
        );
    }
    put(&folder, "approved/contract.toml", CONTRACT);
    let mut client = serve(&folder);
    let answer = once_settled(&mut client, "get_statement", json!({}));
    client.ask("propose_change", json!({ "kind": "contract" }));
    let before = snapshot(folder.root());

    let mut file_count = 0;
    for arguments in [
        json!({ "kind": "statement" }),
        json!({ "kind": "statement", "format": "xlsx" }),
        json!({ "kind": "spreadsheet", "format": "csv", "where": ["vehicle=../approved/x.csv"] }),
        json!({ "kind": "report", "party": "../approved/x.csv" }),
        json!({ "kind": "pack" }),
    ] {
        let made = client.ask("make_document", arguments);
        assert_has!(made, { "refused": false });
        file_count += made["files"].as_array().unwrap().len();
    }
    for arguments in [
        json!({ "kind": "../approved/x" }),
        json!({ "kind": "report", "format": "../x.toml" }),
        json!({ "kind": "report", "output": "../x.html" }),
        json!({ "kind": "report", "date_range": "../../x" }),
        json!({ "kind": "spreadsheet", "by": "../../x" }),
        json!({ "kind": "statement", "party": "../../nobody" }),
    ] {
        let result = client.result("make_document", arguments);
        assert!(
            result["isError"] == true || result["structuredContent"]["refused"] == true,
            "{result}"
        );
    }
    let mut after = snapshot(folder.root());
    let documents = folder.path("exports/documents");
    assert_eq!(
        after
            .extract_if(.., |path, _| path.parent() == Some(&documents))
            .count(),
        file_count
    );
    // The mark that keeps a sealing whose figures were sent out.
    let is_mark =
        |path: &PathBuf| !before.contains_key(path) && path.parent().unwrap().ends_with("sealed");
    assert_eq!(
        Vec::from_iter(
            after
                .extract_if(.., |path, _| is_mark(path))
                .map(|(_, bytes)| bytes.len())
        ),
        [0]
    );
    assert!(after == before, "{:?}", after.keys());
    assert_eq!(
        once_settled(&mut client, "get_statement", json!({})),
        answer
    );

    #[cfg(unix)]
    {
        std::fs::remove_dir_all(&documents).unwrap();
        std::os::unix::fs::symlink("approved", &documents).unwrap();
        assert_says(
            &client.error("make_document", json!({ "kind": "spreadsheet" })),
            &["is a link"],
        );
        assert_eq!(snapshot(&folder.path("exports/approved")).len(), 1);
    }
}

#[test]
fn it_is_declared_as_writing_and_a_switch_turns_it_off() {
    let folder = with_monday();
    let listed = serve(&folder).request("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    let proposing = tools
        .iter()
        .find(|tool| tool["name"] == "propose_change")
        .unwrap();
    assert_has!(*proposing, { "annotations": { "readOnlyHint": false, "destructiveHint": false } });

    let mut client = Client::start(&folder, &["--exports", "exports", "--read-only"]);
    assert!(!client.tools().contains(&"propose_change".into()));
    assert!(!client.tools().contains(&"make_document".into()));
    let call = json!({ "name": "make_document", "arguments": { "kind": "report" } });
    assert_says(&client.request("tools/call", call)["error"], &["no tool"]);
    let call = json!({ "name": "propose_change", "arguments": { "kind": "settings", "text": "target = 1" } });
    assert_says(&client.request("tools/call", call)["error"], &["no tool"]);
    assert_says(
        &once_settled(&mut client, "get_statement", json!({})),
        &["folder's approved/"],
    );
}

#[test]
#[ignore = "needs Python's mcp package"]
fn a_month_is_lived_through_the_official_client_with_no_file_edited() {
    let folder = Folder::new();
    let script = repo("tests/clients/month.py");
    let said = Run::of(
        &mut folder.program("python3", &[&script, BINARY, "exports"]),
        b"",
    )
    .ok();
    assert_says(&said, &["June is closed"]);
}
