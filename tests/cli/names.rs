//! One party, bus or route is one however it is spelt, or whatever the aliases call it.

use crate::seal::seal_anew;
use crate::support::export::{Trip, day_of, export_with};
use crate::support::{Folder, assert_has, assert_says, column, repo, words};

pub fn case(name: &str) -> String {
    repo(&format!("tests/cases/defaults/{name}"))
}

/// A trip on route R for each of these plates and owners, late by 20 minutes.
fn folder_of(trips: &[(&str, &str)]) -> Folder {
    let with_plate = |(trip, (plate, _)): (Trip, &(&str, &str))| Trip {
        vehicle: (*plate).into(),
        ..trip
    };
    let day = day_of("R", 0, &vec![20; trips.len()]);
    let day: Vec<Trip> = day.into_iter().zip(trips).map(with_plate).collect();
    let owner = |trip: &Trip| trips[trip.id[2..].parse::<usize>().unwrap()].1.into();
    let folder = Folder::new();
    folder.write("trips.csv", export_with("operator", &day, owner));
    folder
}

fn keys(folder: &Folder, by: &str) -> Vec<String> {
    column(&folder.json(&["breakdown", by])["groups"], "key")
}

const CONTRACT: &str = "name = 'Made up'\ncurrency = 'INR'\nparty = 'operator'\nperiod = 'week'\n\
    [[trip_charge]]\nclause = '1'\nevent = 'late_arrival'\nbands = [{ from_min = 10, amount = 500 }]\n[fee]\n";

#[test]
fn an_owner_or_a_bus_that_is_spelt_two_ways_pays_as_one() {
    for (export, contract, deduction) in [
        ("owner-two-ways.csv", "c.toml", "6400.00"),
        ("bus-day-spelt.csv", "bus-day.toml", "35000.00"),
    ] {
        let folder = Folder::ingested(&[&case(export), "--contract", &case(contract)]);
        let answer = folder.json(&["statement"]);
        assert_has!(answer["statements"], [{ "party": "Alpha", "deduction": deduction }]);
    }
}

#[test]
fn only_case_spaces_and_punctuation_are_passed_over() {
    let owners = [
        "A.B. Buses",
        "AB Buses",
        "a-b buses.",
        "3.2",
        "32",
        "-32",
        "B+",
        "B",
        "क्",
        "क",
    ];
    let plates = ["MH 01 AB 1234", "MH-01-AB-1234", "mh01ab1234", "MH01AB1243"];
    let trips: Vec<_> = plates.into_iter().cycle().zip(owners).collect();
    let folder = folder_of(&trips);
    folder.run(&["ingest", "trips.csv"]).ok();
    assert_eq!(
        keys(&folder, "operator"),
        ["-32", "3.2", "32", "AB Buses", "B", "B+", "क", "क्"]
    );
    assert_eq!(keys(&folder, "vehicle"), ["MH 01 AB 1234", "MH01AB1243"]);
}

#[test]
fn look_ups_contracts_exceptions_and_arguments_take_any_spelling_or_alias() {
    let folder = folder_of(&[
        ("BUS-1", "Gamma"),
        ("Old 7", "Gamma Travels"),
        ("BUS-2", "Beta"),
    ]);
    folder.write(
        "aliases.csv",
        "column,alias,name\nowner,gamma travels.,Gamma\nvehicle,OLD-7,BUS-1\nroute,Ring,R\n",
    );
    folder.write("fleet.csv", "vehicle,make\nold7,Volvo\nbus 2,Volvo.\n");
    folder.write(
        "excused.csv",
        "vehicle,route,reason,approver\nBus.2,ring,Flood,Ops\n",
    );
    folder.write(
        "c.toml",
        format!("{CONTRACT}amounts = {{ 'Gamma Travels' = 9000, 'BETA.' = 7000 }}"),
    );
    let sources =
        "--aliases aliases.csv --lookup fleet.csv --exceptions excused.csv --contract c.toml";
    folder
        .run(&words(&format!("ingest trips.csv {sources}")))
        .ok();

    assert_has!(folder.json(&["breakdown", "make"])["groups"], [{ "key": "Volvo", "trip_count": 3 }]);
    assert_has!(folder.json(&["route", "ring"]), { "exceptions": [{ "row_count": 1 }] });
    assert_has!(folder.json(&words("route R --vehicle old7")), { "trip_count": 2 });
    assert_has!(folder.json(&words("route R --where owner=gammatravels")), { "trip_count": 2 });
    let answer = folder.json(&["statement", "Gamma Travels"]);
    assert_has!(answer["statements"], [{ "party": "Gamma", "fee": "9000.00", "deduction": "1000.00" }]);
    let again = "verify --source trips.csv --source aliases.csv --source fleet.csv --source excused.csv --source c.toml";
    folder.run(&words(again)).ok();

    folder.write(
        "c.toml",
        format!("{CONTRACT}amounts = {{ 'Gamma Travels' = 1, Gamma = 2, Beta = 3 }}"),
    );
    let run = folder.run(&words(&format!("ingest trips.csv --force {sources}")));
    run.fails(1, &["c.toml, line", "named twice"]);
}

#[test]
fn an_alias_makes_two_routes_one_and_a_chain_keeps_it() {
    let folder = Folder::new();
    folder.write("aliases.csv", "column,alias,name\nroute,R-01,R-1\n");
    let export = case("route-two-ways.csv");
    folder
        .run(&["ingest", &export, "--aliases", "aliases.csv"])
        .ok();
    let joined = folder.json(&["rank"]);
    assert_has!(joined, { "ranked": [{ "route_id": "R-1", "trip_count": 14, "late_count": 7 }], "doubts": [] });

    let later = std::fs::read_to_string(&export)
        .unwrap()
        .replace("2026-06-", "2026-07-");
    folder.write("later.csv", later);
    std::fs::rename(folder.path("trips.db"), folder.path("june.db")).unwrap();
    folder.run(&words("ingest june.db later.csv")).ok();
    assert_has!(folder.json(&["route", "R-01"]), { "route_id": "R-1", "trip_count": 28 });
    folder
        .run(&[
            "verify",
            "--source",
            &export,
            "--source",
            "later.csv",
            "--source",
            "aliases.csv",
        ])
        .ok();

    folder.write("aliases.csv", "column,alias,name\n");
    let run = folder.run(&words("ingest june.db --aliases aliases.csv --force"));
    run.fails(1, &["\"R-01\"", "no longer"]);

    // An alias that the rows do not bear out.
    folder.edit("UPDATE aliases SET alias = 'R-1', name = 'R-2'");
    seal_anew(&folder);
    folder.run(&["verify"]).fails(4, &["is an alias"]);
}

#[test]
fn a_bad_alias_is_named_by_its_line() {
    let folder = folder_of(&[("BUS-1", "Gamma")]);
    for (lines, said) in [
        ("depot,East,West", "line 2: the trips have no column"),
        ("operator,,Gamma", "line 2: the alias is empty"),
        ("operator,G,Gamma\noperator,G.,Beta", "one name"),
        ("operator,G,Gamma\noperator,Gamma,Beta", "one name"),
    ] {
        folder.write("aliases.csv", format!("column,alias,name\n{lines}\n"));
        let run = folder
            .run(&words("ingest trips.csv --aliases aliases.csv"))
            .fails(1, &[]);
        assert_says(&run.err.replace('\n', " "), &["aliases.csv", said]);
    }
}

#[test]
fn a_route_that_cancels_most_of_its_trips_ranks_first() {
    let answer = Folder::ingested(&[&case("rank.csv")]).json(&["rank"]);
    assert_has!(answer, { "order_by": "not_on_time" });
    assert_has!(answer["ranked"][0], { "route_id": "R-2", "late_count": 0, "cancelled_count": 9 });
}
