//! Input that is small to send and vast to read, and a machine that lets tripseal down. Each runs in 1 GB.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::export::{HEADER, day_of, export, trip};
use crate::support::mcp::{initialize, request};
use crate::support::{BINARY, Folder, Run};

fn limited(folder: &Folder, setting: &str, command: &str) -> Run {
    let script = format!("ulimit -v 1000000; {setting} exec \"$0\" {command}");
    let run = Run::of(&mut folder.program("sh", &["-c", &script, BINARY]), b"");
    assert!(
        !run.err.contains("panicked") && run.err.len() < 10_000,
        "{}",
        run.err
    );
    run
}

fn ingest(contents: impl AsRef<[u8]>) -> Run {
    let folder = Folder::new();
    folder.write("in", contents);
    limited(&folder, "", "ingest in")
}

#[test]
fn json_lines_whose_keys_multiply() {
    let leaves = Vec::from_iter((0..4000).map(|leaf| format!("\"k{leaf}\":1"))).join(",");
    ingest(format!("{{\"{}\":{{{leaves}}}}}\n", "x".repeat(400_000)))
        .fails(1, &["line 1", "names of its keys"]);
    ingest(format!("{{{leaves}}}\n") + &"{\"k1\":1}\n".repeat(100_000))
        .fails(1, &["one in 50 of its keys"]);
}

#[test]
fn a_workbook_with_a_far_cell_in_each_row() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, HEADER.split(',')).unwrap();
    for row in 1..3000 {
        let line = trip("K", row.into(), 0, 1).line();
        sheet.write_row(row, 0, line.split(',')).unwrap();
        sheet.write(row, 4055, "x").unwrap();
    }
    ingest(book.save_to_buffer().unwrap()).fails(1, &["column EYZ", "stray cells"]);
}

#[test]
fn a_deeply_nested_profile_or_contract() {
    let folder = Folder::new();
    folder.write("t.csv", export(&day_of("K", 0, &[1])));
    folder.write(
        "deep.toml",
        format!("name = {}{}", "[".repeat(100_000), "]".repeat(100_000)),
    );
    for flag in ["--profile", "--contract"] {
        limited(&folder, "", &format!("ingest t.csv {flag} deep.toml")).fails(1, &["deep.toml"]);
    }
}

#[test]
fn a_workbook_is_written_with_no_temporary_folder_and_refused_on_a_full_disk() {
    let folder = Folder::sample();
    for ending in ["xlsx", "parquet", "csv"] {
        let export = format!("export -o out.{ending}");
        limited(&folder, "trap '' XFSZ; ulimit -f 4;", &export).fails(1, &["cannot write out."]);
        assert_eq!(folder.listing(), ["trips.db"]);
    }
    limited(&folder, "export TMPDIR=nowhere;", "export -o out.xlsx").ok();
}

#[test]
fn serve_ends_when_its_client_has_gone_and_left_replies_unread() {
    let folder = Folder::sample();
    let mut serve = folder.program("timeout", &["60", BINARY, "serve"]);
    let mut child = serve
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    writeln!(
        input,
        "{}",
        request(0, "initialize", initialize("2025-11-25"))
    )
    .unwrap();
    for id in 1..50 {
        writeln!(input, "{}", request(id, "tools/list", json!({}))).unwrap();
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
