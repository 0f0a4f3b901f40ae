//! A contract that is wrong, or that the file cannot measure, stops ingest. One that is sealed cannot be changed.

use super::{INGEST, LATE, OPENING, ask, month, owned, prepared, run, sealed};
use crate::seal::seal_anew;
use crate::support::{Folder, assert_has, assert_says, repo};

const TARGET: &str = "[[target]]\nclause = 2\nmeasure = \"arrival\"\nlate_from_min = 5\ntarget_pct = 80\nstep_pct = 1\npenalty_per_step = 1\n";

#[test]
fn each_fault_is_named_with_its_line_and_remedy() {
    let good = format!("{OPENING}[fee]\namounts = {{ A = 1, B = 1 }}\n{LATE}{TARGET}");
    let folder = prepared(&[owned("A", "R", 0, 0, 0), owned("B", "R", 0, 1, 0)], &good);
    for (old, new, line, words) in [
        ("period = \"month\"", "period = month", 4, "not TOML"),
        (
            "\"month\"",
            "\"fortnight\"",
            4,
            "one of week, four_weeks, month",
        ),
        ("\"month\"", "\"four_weeks\"", 4, "from = 2026-06-01"),
        ("currency", "curency", 2, "Did you mean currency?"),
        ("\"INR\"", "\"rupees\"", 2, "three letters"),
        ("\"operator\"", "\"owner_group\"", 3, "--keep or --lookup"),
        (
            ", B = 1",
            "",
            6,
            "the operator \"B\" has no fee. Add each to amounts",
        ),
        (", B = 1", ", a = 1", 6, "named twice"),
        (
            "[fee]",
            "[fee]\ncap_percent = 10",
            6,
            "which takes amount, amounts, cap, cap_pct",
        ),
        (
            "200 }",
            "200 }, { from_min = 10, amount = 1 }",
            10,
            "overlaps the one before it",
        ),
        (
            "200 }",
            "200, to_min = 30 },\n{ from_min = 20, amount = 1 }",
            11,
            "overlaps the one before it",
        ),
        ("from_min = 10", "from_min = 0", 10, "exactly on time"),
        ("200", "-200", 10, "an amount from 0"),
        ("200", "0.125", 10, "at most 2 decimals"),
        ("200", "1e300", 10, "an amount from 0"),
        (
            "late_arrival\"",
            "late_arrival\"\namount = 5",
            10,
            "\"amount\" is not a key of clause \"1\"",
        ),
        ("clause = 2", "clause = 1", 11, "on line 7 too"),
        (
            "\"arrival\"",
            "\"stops\"",
            11,
            "does not have a row for each stop",
        ),
        ("late_from_min = 5\n", "", 11, "needs late_from_min"),
        ("step_pct = 1", "step_pct = 0", 16, "from 0.01 to 100"),
        (
            "penalty_per_step = 1",
            "penalty_per_step = 1\npenalty_pct_per_step = 1",
            18,
            "Keep one",
        ),
        ("penalty_per_step = 1", "", 11, "needs penalty_pct_per_step"),
        (
            "target_pct = 80",
            "target_pct = 80\nbonus_from_pct = 70",
            16,
            "below target_pct",
        ),
        (
            "clause = 2",
            "clause = 2\nwhere = [\"route=Q\"]",
            13,
            "the nearest is \"R\"",
        ),
        (
            "clause = 2",
            "clause = 2\nwhere = [\"route\"]",
            13,
            "a list such as",
        ),
        (
            "clause = 2",
            "clause = 2\nwhere = [\"make=Diesel\"]",
            13,
            "no column \"make\"",
        ),
        (
            "clause = 2",
            "clause = 2\nweekday = \"someday\"",
            13,
            "mon-fri",
        ),
        (
            "clause = 2",
            "clause = 2\nfrom = 2026-07-01\nto = 2026-06-01",
            14,
            "before from",
        ),
        (
            "clause = 2",
            "clause = 2\nabsent = \"against\"",
            11,
            "Ingest with --gtfs",
        ),
    ] {
        assert!(good.contains(old), "{old}");
        folder.write("contract.toml", good.replacen(old, new, 1));
        run(&folder, INGEST).fails(1, &[&format!("contract.toml, line {line}: "), words]);
        assert_eq!(folder.listing(), ["contract.toml", "trips.csv"]);
    }
    folder.write(
        "contract.toml",
        format!(
            "{OPENING}{}",
            TARGET.replace("penalty_per", "penalty_pct_per")
        ),
    );
    run(&folder, INGEST).fails(1, &["line 11", "the contract has none"]);
    folder.write(
        "contract.toml",
        good.replace("[fee]", "to = 2020-01-01\n[fee]"),
    );
    run(&folder, INGEST).fails(1, &["holds on none of the trips' dates"]);
    folder.write("contract.toml", &good);
    run(&folder, &format!("{INGEST} --contract contract.toml"))
        .fails(1, &["hold on the same dates"]);
}

#[test]
fn a_clause_that_the_file_cannot_measure_is_refused() {
    let folder = Folder::new();
    folder.write(
        "trips.csv",
        "trip,route,sta,ata\nA,1,2026-06-15 09:00,2026-06-15 09:20\n",
    );
    for (clause, why) in [
        (
            "[[trip_charge]]\nevent = \"cancelled\"\namount = 1",
            "marks cancellations",
        ),
        (
            "[[trip_charge]]\nevent = \"early_departure\"\nbands = [{ from_min = 1, amount = 1 }]",
            "no scheduled and actual departures",
        ),
        (
            "[[bus_day_charge]]\nbuses = 1\namount = 1",
            "names no vehicles",
        ),
    ] {
        folder.write(
            "contract.toml",
            format!(
                "{}{clause}\nclause = 9\n",
                OPENING.replace("operator", "route")
            ),
        );
        run(&folder, INGEST).fails(1, &["line 5: clause \"9\" cannot be measured", why]);
    }
    run(
        &folder,
        &format!(
            "ingest --gtfs {} --contract contract.toml",
            repo("data/gtfs")
        ),
    )
    .fails(1, &["no dated trips"]);

    // With a status column, no cancellation is a result.
    let good_month = sealed(
        &[owned("A", "R", 0, 0, 0)],
        "[[trip_charge]]\nclause = 9\nevent = \"cancelled\"\namount = 1",
    );
    assert_says(
        &ask(&good_month, "")["caveats"],
        &["No trip in the file is marked cancelled"],
    );
}

#[test]
fn it_is_read_however_an_editor_saved_it() {
    let text = format!("{OPENING}{}", LATE.replace("\"1\"", "4.10")).replace('\n', "\r\n");
    let utf_16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf_16] {
        let folder = prepared(&[owned("A", "R", 0, 0, 10)], "");
        folder.write("contract.toml", bytes);
        assert_says(
            &run(&folder, INGEST).ok(),
            &["Read contract.toml: a contract of 1 clause"],
        );
        assert_has!(ask(&folder, "")["statements"][0]["lines"], [{ "clause": "4.10", "amount": "200.00" }]);
    }
}

#[test]
fn an_edit_to_its_tables_is_caught_though_sealed_anew() {
    for (table, edit) in [
        ("contracts", "UPDATE contracts SET cap_ppm = 1"),
        ("contracts", "UPDATE contracts SET text = 'x'"),
        (
            "contract_bands",
            "UPDATE contracts SET text = replace(text, '= 200', '= 100')",
        ),
        (
            "contract_bands",
            "UPDATE contract_bands SET from_s = 601 WHERE from_s = 600",
        ),
        (
            "contract_periods",
            "DELETE FROM contract_periods WHERE period = '2026-07'",
        ),
        (
            "contract_parties",
            "UPDATE contract_parties SET fee_minor = 1",
        ),
        (
            "contract_clauses",
            "UPDATE contract_clauses SET weekdays = 1",
        ),
        (
            "contract_conditions",
            "INSERT INTO contract_conditions VALUES (1, 1, 'route', 'R-05')",
        ),
        (
            "contract_buses",
            "INSERT INTO contract_buses VALUES (1, 'Alpha', 0)",
        ),
        (
            "contract_clauses",
            "UPDATE contract_clauses SET unmeasured = 'apart'",
        ),
        (
            "contract_rates",
            "INSERT INTO contract_rates VALUES (1, 'Alpha', 1, NULL)",
        ),
        ("meta", "DELETE FROM contracts"),
    ] {
        let folder = month();
        folder.edit(edit);
        seal_anew(&folder);
        run(&folder, "statement").fails(4, &[&format!("in {table},")]);
    }
}

#[test]
fn an_edit_to_text_and_tables_alike_is_caught_by_its_source() {
    let folder = sealed(&[owned("A", "R", 0, 0, 10)], LATE);
    run(&folder, "verify --source trips.csv contract.toml").ok();
    folder.edit("UPDATE contracts SET text = replace(text, '200', '100'); UPDATE contract_bands SET amount_minor = 10000");
    seal_anew(&folder);
    run(&folder, "verify").ok();
    run(&folder, "verify --source trips.csv contract.toml").fails(4, &["contract_bands differs"]);
}
