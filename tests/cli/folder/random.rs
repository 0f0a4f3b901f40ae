//! Whatever is dropped in, rewritten, renamed or removed, and whenever the server is killed, an answer is right or says
//! what it lacks.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{OLDER, day, once_settled, other_vendor, put, remove, rename, serve, set};
use crate::support::Folder;

#[derive(Clone, PartialEq)]
enum Holds {
    Day { day: i64, late: usize },
    UnreadableTrips,
    Invoice,
    UnapprovedWaiver,
}

impl Holds {
    fn any(random: &mut fastrand::Rng) -> Self {
        match random.u8(..10) {
            0 => Self::UnreadableTrips,
            1 => Self::Invoice,
            2 => Self::UnapprovedWaiver,
            _ => Self::Day {
                day: random.i64(0..4),
                late: random.usize(..=5),
            },
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Day { day: number, late } => day(*number, *late),
            Self::UnreadableTrips => other_vendor("2026-06-15"),
            Self::Invoice => "Invoice no,Item,Amount\n17,Diesel,4000\n".into(),
            Self::UnapprovedWaiver => "route,reason,approver\nA,Flood,Owner\n".into(),
        }
    }
}

/// The trips on which a day's files agree, and the late ones among them.
fn expected(files: &BTreeMap<String, Holds>) -> Value {
    let mut days = BTreeMap::<i64, (usize, usize)>::new();
    for holds in files.values() {
        if let Holds::Day { day, late } = *holds {
            let (least, most) = days.entry(day).or_insert((late, late));
            (*least, *most) = (late.min(*least), late.max(*most));
        }
    }
    let trips: usize = days.values().map(|(least, most)| 5 - (most - least)).sum();
    json!([trips, days.values().map(|(least, _)| least).sum::<usize>()])
}

fn run(seed: u64, steps: usize) {
    let mut random = fastrand::Rng::with_seed(seed);
    let folder = Folder::new();
    set(&folder, "");
    // This one stays, so that there is always a trip to ask about.
    let mut files = BTreeMap::from([("~first.csv".to_owned(), Holds::Day { day: 4, late: 1 })]);
    put(&folder, "~first.csv", day(4, 1));
    let mut client = serve(&folder);
    let question = json!({ "route_id": "A" });
    let figures = |answer: &Value| json!([answer["trip_count"], answer["late_count"]]);
    for step in 0..steps {
        for _ in 0..random.usize(1..4) {
            let [name, other] = [(); 2].map(|()| format!("{}.csv", random.u8(..6)));
            match (random.u8(..4), files.remove(&name)) {
                (0, Some(_)) => remove(&folder, &name),
                (1, Some(holds)) => {
                    rename(&folder, &name, &other);
                    files.insert(other, holds);
                }
                _ => {
                    let holds = Holds::any(&mut random);
                    put(&folder, &name, holds.text());
                    files.insert(name, holds);
                }
            }
            std::thread::sleep(std::time::Duration::from_millis(random.u64(..200)));
            if random.u8(..4) == 0 {
                client = serve(&folder);
            }
        }
        let place = format!("seed {seed}, step {step}");
        let first = client.result("get_route_performance", question.clone());
        let is_right = figures(&first["structuredContent"]) == expected(&files);
        assert!(
            is_right || first.to_string().contains(OLDER),
            "{place}: {first}"
        );

        let answer = once_settled(&mut client, "get_route_performance", question.clone());
        assert_eq!(figures(&answer), expected(&files), "{place}: {answer}");
        let lacks_trips = files.values().any(|holds| *holds == Holds::UnreadableTrips);
        let says_so = answer["summary"]
            .as_str()
            .unwrap()
            .contains("Trips may be missing");
        assert_eq!(says_so, lacks_trips, "{place}: {answer}");
        assert!(answer.get("exceptions").is_none(), "{place}");
        folder.run(&["ingest", "exports", "--force"]).ok();
        assert_eq!(answer["provenance"]["seal"], folder.seal(), "{place}");
        for (name, holds) in &files {
            assert!(folder.read(&format!("exports/{name}")) == holds.text().as_bytes());
        }
    }
}

#[test]
fn every_answer_is_that_of_a_fresh_ingest() {
    let seeds = std::env::var("TRIPSEAL_FOLDERS").map_or(2, |seeds| seeds.parse().unwrap());
    (0..seeds).for_each(|seed| run(seed, 15));
}
