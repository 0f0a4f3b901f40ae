//! The docs say what the program does. `TRIPSEAL_BLESS=1` rewrites the generated parts.

use std::fs;

use crate::support::outside::bash;
use crate::support::words;
use crate::support::{Folder, Run, assert_has, assert_says, check_or_bless, repo};

fn read(page: &str) -> String {
    fs::read_to_string(repo(page)).unwrap_or_default()
}

/// The bodies of a page's fenced blocks in one language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    read(page)
        .split("```")
        .filter_map(|part| part.strip_prefix(language)?.strip_prefix('\n'))
        .map(Into::into)
        .collect()
}

/// The page, with what each `$ ` line of its console blocks really prints.
fn rerun(page: &str, run: impl Fn(&str) -> String) -> String {
    let renew = |part: &str| match part.strip_prefix("console\n") {
        Some(block) => block
            .lines()
            .filter_map(|line| line.strip_prefix("$ "))
            .fold("console\n".into(), |text, line| {
                format!("{text}$ {line}\n{}", run(line))
            }),
        None => part.to_owned(),
    };
    assert!(!blocks(page, "console").is_empty());
    read(page)
        .split("```")
        .map(renew)
        .collect::<Vec<_>>()
        .join("```")
}

/// What a `tripseal` command line prints in a window as wide as the page.
fn printed(folder: &Folder, line: &str) -> String {
    Run::of(folder.command(&words(line)[1..]).env("COLUMNS", "90"), b"").ok()
}

#[test]
fn the_reference_is_current() {
    for page in ["commands", "tools", "flags"] {
        check_or_bless(
            &format!("docs/reference/{page}.md"),
            Folder::new().run(&["reference", page]).ok(),
        );
    }
}

#[test]
fn the_readme_shows_real_output() {
    let folder = Folder::sample();
    check_or_bless(
        "README.md",
        rerun("README.md", |line| printed(&folder, line)),
    );
}

/// Runs the page's commands in turn, and renews what they print.
fn worked_through(page: &str) -> Folder {
    let folder = Folder::new();
    for line in blocks(page, "sh").concat().lines() {
        printed(&folder, line.split('#').next().unwrap());
    }
    check_or_bless(page, rerun(page, |line| printed(&folder, line)));
    folder
}

#[test]
fn the_stops_page_shows_real_output() {
    worked_through("docs/stops.md");
}

#[test]
fn the_retiming_page_shows_real_output() {
    worked_through("docs/retiming.md");
}

#[test]
fn the_realtime_page_shows_real_output() {
    worked_through("docs/realtime.md");
}

#[test]
fn the_managing_page_shows_real_output() {
    let page = "docs/managing.md";
    let folder = worked_through(page);
    folder.select::<String>(&blocks(page, "sql")[0]);
    folder.write("fleet.csv", &blocks(page, "csv")[0]);
    printed(
        &folder,
        "tripseal ingest month.csv --lookup fleet.csv --force",
    );
}

#[test]
#[ignore = "needs bash"]
fn the_timetable_page_shows_real_output() {
    let folder = crate::timetable_support::sample();
    // The notes and the seal would bury the example.
    let run = |line: &str| {
        bash(&folder, &format!("COLUMNS=110 {line} | sed '/^Note:/,$d'"))
            .ok()
            .trim_end()
            .to_owned()
            + "\n"
    };
    check_or_bless("docs/timetable.md", rerun("docs/timetable.md", run));
}

#[test]
#[ignore = "needs the sqlite3 shell, sha256sum and ssh-keygen"]
fn the_auditing_page_runs_as_written() {
    let folder = Folder::with_export(read("data/trips.csv"), &[]);
    folder.write("seal.sql", read("sql/seal.sql"));
    check_or_bless(
        "docs/auditing.md",
        rerun("docs/auditing.md", |line| bash(&folder, line).ok()),
    );
    let [seals, ranking] = <[String; 2]>::try_from(blocks("docs/auditing.md", "sh"))
        .unwrap()
        .map(|script| bash(&folder, &script).ok());
    assert_eq!(seals, format!("{0}  -\n{0}\n", folder.seal()));
    assert_says(&ranking, &["R-12", "missed_target", "13.5"]);
    let signing = bash(&folder, &blocks("docs/auditing.md", "bash")[0]).ok();
    assert_says(
        &signing,
        &["Signed by operations", "Good \"tripseal\" signature"],
    );
}

#[test]
fn the_example_profile_and_exceptions_work() {
    let folder = Folder::new();
    folder.write("depot.toml", &blocks("docs/exports.md", "toml")[0]);
    folder.write("depot.csv", "duty;leg;day;bus;due out;minutes;in;in date;state;source;kind\n4;1;01.07.2026;?;2330;25;00:07;2026-07-02;;GPS;\n");
    folder
        .run(&["ingest", "depot.csv", "--profile", "depot.toml"])
        .ok();
    assert_has!(folder.json(&["trips"])["trips"], [{ "trip_id": "4/1", "arrival_delay_min": 12, "vehicle_plate": null }]);

    folder.write("exceptions.csv", &blocks("docs/weekly.md", "csv")[0]);
    folder
        .run(&[
            "ingest",
            &repo("data/trips.csv"),
            "--exceptions",
            "exceptions.csv",
            "--force",
        ])
        .ok();
    assert_has!(folder.json(&["describe"])["all_exceptions"], [{ "row_count": 5 }, { "row_count": 3 }, { "row_count": 2 }]);
}

#[test]
fn the_example_contract_gives_what_its_page_shows() {
    let folder = Folder::new();
    folder.write("contract.toml", &blocks("docs/contracts.md", "toml")[0]);
    folder
        .run(&[
            "ingest",
            &repo("data/trips.csv"),
            "--contract",
            "contract.toml",
        ])
        .ok();
    let run = |line: &str| {
        Run::of(
            folder
                .command(&line.split(' ').skip(1).collect::<Vec<_>>())
                .env("COLUMNS", "110"),
            b"",
        )
        .ok()
    };
    check_or_bless("docs/contracts.md", rerun("docs/contracts.md", run));
}

#[test]
fn links_lead_somewhere() {
    let docs = fs::read_dir(repo("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in docs
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([repo("README.md").into()])
    {
        let text = fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.starts_with("http"))
        {
            assert!(
                page.with_file_name(link).exists(),
                "{} links to {link}",
                page.display()
            );
        }
    }
}
