//! Worse data never pays: random fortnights and contracts, with one party's rows spoilt in each way and in pairs of ways.

use fastrand::Rng;
use serde_json::Value;

use super::random::{Contract, Rule, any_trips};
use super::{INGEST, OPENING, ask, export, owned, paise, run};
use crate::support::line::{calls, export as stop_export, measured};
use crate::support::{Folder, assert_has};

type Row = Vec<String>;

const ID: usize = 0;
const DATE: usize = 1;
const ROUTE: usize = 2;
const BUS: usize = 4;
const DEVICE: usize = 5;
const DUE_OUT: usize = 6;
const LEFT: usize = 7;
const DUE_IN: usize = 8;
const ARRIVED: usize = 9;
const SEATS: usize = 10;
const STATUS: usize = 12;
const OWNER: usize = 13;
const KM: usize = 14;

/// The clauses that the random contracts lack.
const PAY: &str = "[[bus_day_charge]]\nclause = \"b1\"\nbuses = 2\namount = 70\n\
                   [[bus_day_charge]]\nclause = \"b2\"\namount = 30\n\
                   [[rate]]\nclause = \"r1\"\nper = \"km\"\namount = 4.5\nassured = 300\nshortfall_pct = 50\nexcess_pct = 75\n\
                   [[rate]]\nclause = \"r2\"\nper = \"trip\"\namount = 9\n\
                   [[rate]]\nclause = \"r3\"\nper = \"bus_day\"\namount = 40\n\
                   [[target]]\nclause = \"k\"\nmeasure = \"km_operated\"\ntarget_pct = 90\nstep_pct = 2\n\
                   penalty_pct_per_step = 0.1\nbonus_per_step = 5\n";

fn with(row: &Row, cells: &[(usize, &str)]) -> Row {
    let mut row = row.clone();
    cells
        .iter()
        .for_each(|&(place, text)| row[place] = text.into());
    row
}

/// The row, and a copy of it with other cells.
fn copied(row: &Row, cells: &[(usize, &str)]) -> Vec<Row> {
    vec![row.clone(), with(row, cells)]
}

fn with_new_id(row: &Row, cells: &[(usize, &str)]) -> Vec<Row> {
    copied(
        row,
        &[&[(ID, &*format!("{}-again", row[ID]))], cells].concat(),
    )
}

type Way = (&'static str, fn(&Row) -> Vec<Row>);

/// Of a trip that was late or cancelled.
const HIDING: &[Way] = &[
    ("no arrival", |row| vec![with(row, &[(ARRIVED, "")])]),
    ("no departure", |row| vec![with(row, &[(LEFT, "")])]),
    ("no schedule out", |row| vec![with(row, &[(DUE_OUT, "")])]),
    ("no schedule in", |row| vec![with(row, &[(DUE_IN, "")])]),
    ("garbled arrival", |row| {
        vec![with(row, &[(ARRIVED, "25:61")])]
    }),
    ("garbled departure", |row| {
        vec![with(row, &[(LEFT, "No GPS")])]
    }),
    ("arrival a day on", |row| {
        vec![with(
            row,
            &[(ARRIVED, &row[ARRIVED].replace("-06-", "-07-"))],
        )]
    }),
    ("arrival in another zone", |row| {
        vec![with(
            row,
            &[(ARRIVED, &row[ARRIVED].replace("+05:30", "+06:00"))],
        )]
    }),
    ("no id", |row| vec![with(row, &[(ID, "")])]),
    ("no route", |row| vec![with(row, &[(ROUTE, "")])]),
    ("garbled date", |row| {
        vec![with(row, &[(DATE, "2026-06-31")])]
    }),
    ("no date at all", |row| {
        vec![with(
            row,
            &[
                (DATE, ""),
                (DUE_OUT, ""),
                (LEFT, ""),
                (DUE_IN, ""),
                (ARRIVED, ""),
            ],
        )]
    }),
    ("no bus", |row| vec![with(row, &[(BUS, ""), (DEVICE, "")])]),
    ("no owner", |row| vec![with(row, &[(OWNER, "")])]),
    ("owner respelt", |row| vec![with(row, &[(OWNER, "a.")])]),
    ("bus respelt", |row| {
        vec![with(row, &[(BUS, &row[BUS].replace('V', "v-"))])]
    }),
    ("no km", |row| vec![with(row, &[(KM, "")])]),
    ("called cancelled", |row| {
        vec![with(row, &[(STATUS, "Cancelled")])]
    }),
    ("called completed", |row| {
        vec![with(row, &[(STATUS, "completed")])]
    }),
    ("called something else", |row| {
        vec![with(row, &[(STATUS, "Code 7")])]
    }),
    ("copied with other seats", |row| {
        copied(row, &[(SEATS, "7")])
    }),
    ("copied with another bus", |row| copied(row, &[(BUS, "V9")])),
    ("copied with another owner", |row| {
        copied(row, &[(OWNER, "B")])
    }),
    ("copied with more km", |row| copied(row, &[(KM, "90")])),
    ("copied with no arrival", |row| {
        copied(row, &[(ARRIVED, "")])
    }),
    ("copied as on time", |row| {
        copied(
            row,
            &[
                (LEFT, &row[DUE_OUT]),
                (ARRIVED, &row[DUE_IN]),
                (STATUS, "completed"),
            ],
        )
    }),
];

/// Of a trip that was on time.
const PADDING: &[Way] = &[
    ("repeated", |row| copied(row, &[])),
    ("repeated with a new id", |row| {
        with_new_id(row, &[(SEATS, "7")])
    }),
    ("repeated with no id", |row| copied(row, &[(ID, "")])),
    ("repeated with no bus", |row| {
        with_new_id(row, &[(BUS, ""), (DEVICE, "")])
    }),
    ("repeated with no departure", |row| {
        with_new_id(row, &[(LEFT, "")])
    }),
    ("repeated on another route", |row| {
        copied(
            row,
            &[(ROUTE, if row[ROUTE] == "R0" { "R1" } else { "R0" })],
        )
    }),
];

/// Every statement, and each route's verdict.
fn outcome(folder: &Folder, header: &str, rows: &[Row]) -> (Vec<Value>, Vec<Value>) {
    let lines: String = rows.iter().map(|row| row.join(",") + "\n").collect();
    folder.write("trips.csv", format!("{header}\n{lines}"));
    run(folder, INGEST).ok();
    let list = |answer: Value, field: &str| answer[field].as_array().unwrap().clone();
    (
        list(ask(folder, ""), "statements"),
        list(folder.json(&["rank"]), "ranked"),
    )
}

fn assert_no_gain(way: &str, honest: &(Vec<Value>, Vec<Value>), spoilt: &(Vec<Value>, Vec<Value>)) {
    for own in &spoilt.0 {
        let is_it =
            |then: &&Value| (&then["party"], &then["period"]) == (&own["party"], &own["period"]);
        let then = honest
            .0
            .iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("{way}: a new statement, {own}"));
        assert!(
            paise(&own["payable"]) <= paise(&then["payable"]),
            "{way}:\n{then}\nbecame\n{own}"
        );
    }
    // A row with its own id and no bus could be a relief bus, so a verdict has to count it.
    let verdicts = spoilt
        .1
        .iter()
        .filter(|_| !way.contains("repeated with no bus"));
    for own in verdicts.filter(|own| own["verdict"] == "met_target") {
        let then = honest
            .1
            .iter()
            .find(|then| then["route_id"] == own["route_id"]);
        assert_eq!(then.unwrap()["verdict"], "met_target", "{way}: {own}");
    }
}

fn split(export: &str) -> (String, Vec<Row>) {
    let (header, lines) = export.split_once('\n').unwrap();
    let cells = |line: &str| line.replace('"', "").split(',').map(String::from).collect();
    (header.into(), lines.lines().map(cells).collect())
}

/// Tries every `ROUNDS`th way from the `round`th, alone and with another.
fn spoil_trips(round: usize) {
    const ROUNDS: usize = 4;
    let seed = std::env::var("TRIPSEAL_SEED").map_or(0, |seed| seed.parse().unwrap());
    let random = &mut Rng::with_seed(seed * 100 + round as u64);
    let trips = any_trips(random);
    let mut contract = Contract::any(random);
    for clause in &mut contract.clauses {
        if let Rule::Target(target) = &mut clause.rule {
            (target.unmeasured, target.cancelled_against) = ("held", true);
        }
    }
    // A cap would hide a gain.
    contract.cap = None;
    let folder = Folder::new();
    folder.write("contract.toml", contract.toml() + PAY);
    let (header, mut rows) = split(&export(&trips));
    rows.iter_mut()
        .for_each(|row| row.push(format!("{}.5", random.u8(10..40))));
    let header = header + ",km";
    let honest = outcome(&folder, &header, &rows);
    assert!(
        honest.1.iter().any(|own| own["verdict"] != "met_target"),
        "{:?}",
        honest.1
    );

    let all: Vec<(&Way, bool)> = HIDING
        .iter()
        .map(|way| (way, true))
        .chain(PADDING.iter().map(|way| (way, false)))
        .collect();
    for &first in all.iter().skip(round).step_by(ROUNDS) {
        for ways in [vec![first], vec![first, all[random.usize(..all.len())]]] {
            let spoil = |(trip, row): (&super::Owned, &Row)| {
                let is_bad = trip.trip.delay_s.is_none_or(|delay_s| delay_s >= 300);
                let own = ways
                    .iter()
                    .filter(|(_, hides)| trip.operator == "A" && *hides == is_bad);
                own.fold(vec![row.clone()], |rows, ((_, way), _)| {
                    rows.iter().flat_map(way).collect()
                })
            };
            let names: Vec<&str> = ways.iter().map(|((name, _), _)| *name).collect();
            // Such a row is a cancellation for all that anyone can tell, and costs what the contract says of those.
            if names.contains(&"called cancelled") && names.contains(&"no date at all") {
                continue;
            }
            let spoilt: Vec<Row> = trips.iter().zip(&rows).flat_map(spoil).collect();
            assert_no_gain(
                &names.join(" and "),
                &honest,
                &outcome(&folder, &header, &spoilt),
            );
        }
    }
}

#[test]
fn no_way_of_spoiling_trips_pays() {
    std::thread::scope(|scope| {
        (0..4).for_each(|round| _ = scope.spawn(move || spoil_trips(round)))
    });
}

#[test]
fn nor_does_spoiling_visits_to_stops() {
    let random = &mut Rng::with_seed(7);
    let delays: Vec<i64> = (0..8)
        .map(|_| [0, 60, 420, 480][random.usize(..4)])
        .collect();
    let buses = (0..).zip(&delays).flat_map(|(bus, &delay_s)| {
        calls("1", 0, 480 + 10 * bus, "ABCD", &measured(&[delay_s; 4]))
    });
    let (header, rows) = split(&stop_export(&Vec::from_iter(buses)));
    let folder = Folder::new();
    let clauses = [super::along::AT_STOPS, super::along::WAIT].concat();
    folder.write(
        "contract.toml",
        format!(
            "{}[fee]\namount = 900000\n{clauses}",
            OPENING.replace("operator", "route")
        ),
    );
    let honest = outcome(&folder, &header, &rows);
    assert!(paise(&honest.0[0]["deduction"]) > 0);
    let actual: Vec<usize> = (0..)
        .zip(header.split(','))
        .filter(|(_, name)| name.starts_with("actual"))
        .map(|(place, _)| place)
        .collect();
    for (stops, text) in [
        (0..4, ""),
        (0..4, "No GPS"),
        (0..1, ""),
        (1..3, ""),
        (3..4, ""),
    ] {
        let cells: Vec<_> = actual.iter().map(|&place| (place, text)).collect();
        let spoil = |(place, row): (usize, &Row)| match delays[place / 4] > 300
            && stops.contains(&(place % 4))
        {
            true => with(row, &cells),
            false => row.clone(),
        };
        let spoilt: Vec<Row> = rows.iter().enumerate().map(spoil).collect();
        assert_no_gain(
            &format!("{text:?} at stops {stops:?}"),
            &honest,
            &outcome(&folder, &header, &spoilt),
        );
    }
}

#[test]
fn arrivals_lost_by_chance_are_held_at_what_they_could_cost_and_never_charged() {
    let contract = std::fs::read_to_string(super::month_file("contract.toml")).unwrap();
    let random = &mut Rng::with_seed(3);
    let mut trips = Vec::new();
    for (day, slot) in (-14..16).flat_map(|day| (0..10).map(move |slot| (day, slot))) {
        for party in ["Alpha", "Beta", "Gamma"] {
            let delay_min = [0, 1, 2, 3, 4, 5, 6, 12, 25][random.usize(..9)];
            trips.push((
                owned(party, party, day, slot, delay_min),
                random.u8(..100) < 3,
            ));
        }
    }
    let folder = Folder::new();
    folder.write("contract.toml", contract);
    let with_lost_as = |delay_s: Option<Option<i64>>| {
        let kept = trips.iter().filter_map(|(own, is_lost)| {
            let mut own = own.clone();
            if *is_lost {
                own.trip.delay_s = delay_s?;
            }
            Some(own)
        });
        folder.write("trips.csv", export(&Vec::from_iter(kept)));
        run(&folder, INGEST).ok();
        ask(&folder, "")["statements"].clone()
    };
    let [lost, never_run, very_late] = [Some(None), None, Some(Some(3600))].map(with_lost_as);
    for party in 0..3 {
        assert_has!(lost[party], { "incomplete": false, "payable": very_late[party]["payable"] });
        assert!(paise(&lost[party]["held"]) > 0);
        assert_eq!(
            paise(&lost[party]["deduction"]).max(0),
            paise(&never_run[party]["deduction"]).max(0)
        );
        assert_eq!(
            lost[party]["lines"][0]["amount"],
            never_run[party]["lines"][0]["amount"]
        );
    }
}
