//! A profile, a contract or settings, as a word processor or Windows leaves them.

use crate::support::{Folder, repo};

#[test]
fn a_fault_is_named_by_its_cause_in_a_profile_and_a_contract() {
    let folder = Folder::new();
    for (line, cause) in [
        ("name = “Owners’ terms”", "curly quotes"),
        ("name = \"Owners' terms”", "curly quotes"),
        ("```toml", "Remove those lines"),
        ("name = ‘terms’", "curly quotes"),
        ("name\u{a0}= \"terms\"", "non-breaking space"),
        (r#"name = "C:\Users\ops\terms""#, "backslash"),
        (r#"name = "terms\""#, "backslash"),
        ("name = \"Owners’ terms\" too # “these”", "this is not TOML"),
    ] {
        folder.write("t.toml", format!("# Saved by hand\r\n{line}\r\n"));
        for flag in ["--profile", "--contract"] {
            folder
                .run(&["ingest", &repo("data/trips.csv"), flag, "t.toml"])
                .fails(1, &["t.toml", "line 2", cause]);
        }
    }
}
