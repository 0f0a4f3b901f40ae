//! Random contracts against a plain calculation that goes trip by trip and counts steps one at a time.
//! Delays, shares and caps are drawn from few values, so that they often fall exactly on an edge.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{INGEST, OPENING, Owned, ask, owned, prepared, run};
use crate::support::outside::sqlite3;
use crate::support::{Folder, assert_has};

const EXCEPTED_DAY: i64 = 1;
const PARTIES: [&str; 3] = ["A", "B", "C"];

/// In paise, or in hundredths of a percent of the fee.
#[derive(Debug, Clone, Copy)]
enum Sum {
    Paise(i64),
    Share(i64),
}

#[derive(Debug, Clone)]
enum Rule {
    /// Each band is its first minute and its amount.
    Bands {
        event: &'static str,
        bands: Vec<(i64, i64)>,
    },
    Flat {
        event: &'static str,
        paise: i64,
    },
    Target(Target),
}

#[derive(Debug, Clone)]
struct Target {
    measure: &'static str,
    /// A percentage of the run, and the most minutes. Without it, late starts at 5 minutes and early at 2.
    grace: Option<(i64, i64)>,
    cancelled_against: bool,
    unmeasured_against: bool,
    pct: i64,
    bonus_from_pct: i64,
    step_pct: i64,
    part_steps: bool,
    min_trips: i64,
    penalty: Sum,
    bonus: Sum,
    bonus_cap: Option<Sum>,
}

#[derive(Debug, Clone)]
struct Clause {
    rule: Rule,
    limit: usize,
    cap: Option<Sum>,
}

type Limit = (&'static str, fn(&Owned) -> bool);
const LIMITS: [Limit; 10] = [
    ("", |_| true),
    ("", |_| true),
    ("", |_| true),
    ("where = [\"route=r1\"]", |own| own.trip.route == "R1"),
    (
        "where = [\"vehicle=V0\", \"vehicle=V1\", \"operator=a\"]",
        |own| own.trip.vehicle != "V2" && own.operator == "A",
    ),
    ("without = [\"vehicle=V0\", \"date=2026-06-17\"]", |own| {
        own.trip.vehicle != "V0" && own.trip.day != 2
    }),
    ("time_of_day = \"06:30-09:30\"", |own| {
        (390..570).contains(&own.trip.departure_min)
    }),
    ("time_of_day = \"11:00-06:30\"", |own| {
        !(390..660).contains(&own.trip.departure_min)
    }),
    ("weekday = [\"sun\", \"mon\"]", |own| {
        [6, 0].contains(&(own.trip.day % 7))
    }),
    ("from = 2026-06-16\nto = 2026-06-22", |own| {
        (1..=7).contains(&own.trip.day)
    }),
];

fn one_of<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn any_trips(random: &mut Rng) -> Vec<Owned> {
    let mut trips = Vec::new();
    for (day, route, slot) in [0, 1, 2, 6, 7, 8]
        .into_iter()
        .flat_map(|day| (0..10).map(move |n| (day, n / 5, n % 5)))
    {
        let mut own = owned(one_of(random, &PARTIES), &format!("R{route}"), day, slot, 0)
            .on(&format!("V{}", random.u8(..3)));
        let mut near = |minutes: &[i64]| 60 * one_of(random, minutes) + random.i64(-1..=1);
        own.trip.delay_s = Some(near(&[-2, 0, 0, 0, 4, 5, 6, 10, 20]));
        own.trip.left_late_s = near(&[-10, -5, -2, 0, 0, 0, 5, 10]);
        own.trip.run_min = one_of(random, &[40, 50, 60, 80]);
        trips.push(match random.u8(..12) {
            0 => own.cancelled(),
            1 => own.unmeasured(),
            _ => own,
        });
    }
    trips
}

fn any_sum(random: &mut Rng) -> Sum {
    one_of(
        random,
        &[
            Sum::Paise(1),
            Sum::Paise(20_000),
            Sum::Paise(40_000),
            Sum::Share(5),
            Sum::Share(100),
            Sum::Share(250),
        ],
    )
}

fn any_cap(random: &mut Rng) -> Option<Sum> {
    random.bool().then(|| any_sum(random))
}

fn any_clause(random: &mut Rng) -> Clause {
    let rule = match random.u8(..5) {
        0 | 1 => Rule::Bands {
            event: one_of(
                random,
                &["late_arrival", "late_departure", "early_departure"],
            ),
            bands: [5, 10, 20][random.usize(..3)..]
                .iter()
                .map(|&minute| (minute, one_of(random, &[7, 10_000, 20_000])))
                .collect(),
        },
        2 => Rule::Flat {
            event: one_of(random, &["cancelled", "unmeasured"]),
            paise: 20_000,
        },
        _ => {
            let measure = one_of(random, &["arrival", "departure", "operated"]);
            let pct = one_of(random, &[25, 50, 60, 75, 80]);
            Rule::Target(Target {
                measure,
                grace: (measure == "arrival" && random.bool()).then_some((10, 6)),
                cancelled_against: random.bool(),
                unmeasured_against: random.bool(),
                pct,
                bonus_from_pct: pct + one_of(random, &[0, 0, 10]),
                step_pct: one_of(random, &[1, 5, 10, 25]),
                part_steps: random.bool(),
                min_trips: one_of(random, &[1, 1, 5]),
                penalty: any_sum(random),
                bonus: any_sum(random),
                bonus_cap: any_cap(random),
            })
        }
    };
    Clause {
        rule,
        limit: random.usize(..LIMITS.len()),
        cap: any_cap(random),
    }
}

fn hundredths(number: i64) -> String {
    format!(
        "{}{}.{:02}",
        if number < 0 { "-" } else { "" },
        number.abs() / 100,
        number.abs() % 100
    )
}

/// Its line of TOML. `key` has `{}` where a share's key has `_pct`.
fn written(key: &str, sum: Option<Sum>) -> String {
    match sum {
        Some(Sum::Paise(paise)) => format!("{} = {}\n", key.replace("{}", ""), hundredths(paise)),
        Some(Sum::Share(share)) => {
            format!("{} = {}\n", key.replace("{}", "_pct"), hundredths(share))
        }
        None => String::new(),
    }
}

impl Sum {
    /// Rounded half up.
    fn times(self, steps: i64, fee: i64) -> i64 {
        match self {
            Self::Paise(paise) => steps * paise,
            Self::Share(share) => (steps * share * fee + 5000) / 10_000,
        }
    }
}

fn capped(amount: i64, cap: Option<Sum>, bonus_cap: Option<Sum>, fee: i64) -> i64 {
    amount.clamp(
        bonus_cap.map_or(i64::MIN, |cap| -cap.times(1, fee)),
        cap.map_or(i64::MAX, |cap| cap.times(1, fee)),
    )
}

/// What is made of a trip that could not be measured.
#[derive(Clone, Copy, PartialEq)]
enum Unmeasured {
    AsAgreed,
    OnTime,
    AtWorst,
}

/// How often the draw fell on each kind of edge.
type Edges = BTreeMap<&'static str, u32>;

impl Clause {
    fn toml(&self, number: usize) -> String {
        let body = match &self.rule {
            Rule::Bands { event, bands } => {
                let bands: Vec<_> = bands
                    .iter()
                    .map(|(from, paise)| {
                        format!("{{ from_min = {from}, amount = {} }}", hundredths(*paise))
                    })
                    .collect();
                format!(
                    "[[trip_charge]]\nevent = \"{event}\"\nbands = [{}]\n",
                    bands.join(", ")
                )
            }
            Rule::Flat { event, paise } => format!(
                "[[trip_charge]]\nevent = \"{event}\"\namount = {}\n",
                hundredths(*paise)
            ),
            Rule::Target(target) => target.toml(),
        };
        format!(
            "{body}clause = {number}\n{}\n{}",
            LIMITS[self.limit].0,
            written("cap{}", self.cap)
        )
    }

    /// Its count and its amount.
    fn line(
        &self,
        trips: &[&Owned],
        fee: i64,
        unmeasured: Unmeasured,
        edges: &mut Edges,
    ) -> (i64, i64) {
        let trips = trips
            .iter()
            .copied()
            .filter(|own| LIMITS[self.limit].1(own));
        let (count, amount, bonus_cap) = match &self.rule {
            Rule::Target(target) => {
                let verdicts: Vec<bool> = trips
                    .filter_map(|own| target.is_met_by(own, unmeasured))
                    .collect();
                let met = verdicts.iter().filter(|&&is_met| is_met).count() as i64;
                (
                    verdicts.len() as i64 - met,
                    target.amount(met, verdicts.len() as i64, fee, edges),
                    target.bonus_cap,
                )
            }
            _ => {
                let charges: Vec<i64> = trips
                    .filter_map(|own| self.charge(own, unmeasured, edges))
                    .collect();
                (charges.len() as i64, charges.iter().sum(), None)
            }
        };
        *edges.entry("exactly a cap").or_default() +=
            u32::from(self.cap.is_some_and(|cap| cap.times(1, fee) == amount));
        (count, capped(amount, self.cap, bonus_cap, fee))
    }

    fn charge(&self, own: &Owned, unmeasured: Unmeasured, edges: &mut Edges) -> Option<i64> {
        match (&self.rule, own.trip.delay_s) {
            (
                Rule::Flat {
                    event: "cancelled",
                    paise,
                },
                _,
            ) => own.is_cancelled.then_some(*paise),
            _ if own.is_cancelled => None,
            (Rule::Flat { paise, .. }, None) => {
                (unmeasured != Unmeasured::OnTime).then_some(*paise)
            }
            (Rule::Bands { bands, .. }, None) => bands
                .iter()
                .map(|band| band.1)
                .max()
                .filter(|_| unmeasured == Unmeasured::AtWorst),
            (Rule::Bands { event, bands }, Some(delay_s)) => {
                let off_s = match *event {
                    "late_arrival" => delay_s,
                    "late_departure" => own.trip.left_late_s,
                    _ => -own.trip.left_late_s,
                };
                *edges.entry("exactly a band").or_default() +=
                    u32::from(bands.iter().any(|band| 60 * band.0 == off_s));
                bands
                    .iter()
                    .rfind(|band| off_s >= 60 * band.0)
                    .map(|band| band.1)
            }
            _ => None,
        }
    }
}

impl Target {
    fn toml(&self) -> String {
        let Self {
            measure,
            pct,
            bonus_from_pct,
            step_pct,
            part_steps,
            min_trips,
            ..
        } = self;
        let window = match self.grace {
            Some((share, most)) => format!("grace_pct_of_run = {share}\ngrace_max_min = {most}"),
            None if *measure == "operated" => "not_run_from_min = 20".into(),
            None => "late_from_min = 5\nearly_over_min = 2".into(),
        };
        let [cancelled, unmeasured] = [self.cancelled_against, self.unmeasured_against]
            .map(|against| if against { "against" } else { "apart" });
        format!(
            "[[target]]\nmeasure = \"{measure}\"\n{window}\ncancelled = \"{cancelled}\"\nunmeasured = \"{unmeasured}\"\n\
             target_pct = {pct}\nbonus_from_pct = {bonus_from_pct}\nstep_pct = {step_pct}\npart_steps = {part_steps}\n\
             min_trips = {min_trips}\n{}{}{}",
            written("penalty{}_per_step", Some(self.penalty)),
            written("bonus{}_per_step", Some(self.bonus)),
            written("bonus_cap{}", self.bonus_cap),
        )
    }

    /// `None` for a trip that is left out.
    fn is_met_by(&self, own: &Owned, unmeasured: Unmeasured) -> Option<bool> {
        if own.is_cancelled {
            return self.cancelled_against.then_some(false);
        }
        let Some(delay_s) = own.trip.delay_s else {
            return match unmeasured {
                Unmeasured::OnTime => Some(true),
                Unmeasured::AtWorst => Some(false),
                Unmeasured::AsAgreed if self.unmeasured_against => Some(false),
                Unmeasured::AsAgreed => (self.measure == "operated").then_some(true),
            };
        };
        Some(match (self.measure, self.grace) {
            (_, Some((share, most))) => {
                delay_s <= (60 * own.trip.run_min * share / 100).min(60 * most)
            }
            ("operated", _) => delay_s < 1200,
            ("arrival", _) => (-120..300).contains(&delay_s),
            _ => (-120..300).contains(&own.trip.left_late_s),
        })
    }

    fn amount(&self, met: i64, judged: i64, fee: i64, edges: &mut Edges) -> i64 {
        if judged < self.min_trips {
            return 0;
        }
        let against = |pct: i64| (100 * met).cmp(&(pct * judged));
        let short = match self.part_steps {
            true => (0..)
                .take_while(|steps| against(self.pct - steps * self.step_pct).is_lt())
                .count(),
            false => (1..)
                .take_while(|steps| against(self.pct - steps * self.step_pct).is_le())
                .count(),
        } as i64;
        let over = (1..)
            .take_while(|steps| against(self.bonus_from_pct + steps * self.step_pct).is_ge())
            .count() as i64;
        *edges.entry("exactly a target").or_default() += u32::from(against(self.pct).is_eq());
        *edges.entry("exactly a step short").or_default() +=
            u32::from(short > 0 && against(self.pct - short * self.step_pct).is_eq());
        *edges.entry("exactly a step over").or_default() +=
            u32::from(over > 0 && against(self.bonus_from_pct + over * self.step_pct).is_eq());
        self.penalty.times(short, fee) - self.bonus.times(over, fee)
    }
}

/// A sealed file, and the statements that it must give.
fn draw(seed: u64, edges: &mut Edges) -> (Folder, Vec<Value>) {
    let random = &mut Rng::with_seed(seed);
    let trips = any_trips(random);
    let clauses: Vec<Clause> = (0..6).map(|_| any_clause(random)).collect();
    // A share of the first ends in exactly half a paisa.
    let fees = [1_000_050, 2_000_000, random.i64(1..1_000_000_000_000)];
    let [cap, bonus_cap] = [(); 2].map(|()| any_cap(random));
    let named: Vec<String> = PARTIES
        .iter()
        .zip(fees)
        .map(|(party, fee)| format!("{party} = {}", hundredths(fee)))
        .collect();
    let mut contract = OPENING.replace("month", "week");
    contract += &format!(
        "[fee]\namounts = {{ {} }}\n{}{}",
        named.join(", "),
        written("cap{}", cap),
        written("bonus_cap{}", bonus_cap)
    );
    contract.extend(
        clauses
            .iter()
            .enumerate()
            .map(|(number, clause)| clause.toml(number)),
    );
    let folder = prepared(&trips, &contract);
    folder.write(
        "waived.csv",
        "dates,reason,approver\n2026-06-16,Flood,Ops\n",
    );
    run(&folder, &format!("{INGEST} --exceptions waived.csv")).ok();

    let mut expected = Vec::new();
    for ((party, fee), week) in PARTIES
        .into_iter()
        .zip(fees)
        .flat_map(|party| [(party, 0), (party, 1)])
    {
        let own: Vec<&Owned> = trips
            .iter()
            .filter(|own| own.operator == party && own.trip.day / 7 == week)
            .collect();
        let unexcepted: Vec<&Owned> = own
            .iter()
            .copied()
            .filter(|own| own.trip.day != EXCEPTED_DAY)
            .collect();
        let mut lines = Vec::new();
        let [mut official, mut after, mut least, mut most] = [0; 4];
        for (number, clause) in clauses.iter().enumerate() {
            let (count, amount) = clause.line(&own, fee, Unmeasured::AsAgreed, edges);
            let aside = &mut Edges::new();
            official += amount;
            after += clause.line(&unexcepted, fee, Unmeasured::AsAgreed, aside).1;
            least += clause
                .line(&own, fee, Unmeasured::OnTime, aside)
                .1
                .min(amount);
            most += clause
                .line(&own, fee, Unmeasured::AtWorst, aside)
                .1
                .max(amount);
            if party == "A" || !LIMITS[clause.limit].0.contains("operator") {
                lines.push(json!({ "clause": number.to_string(), "count": count, "amount": hundredths(amount) }));
            }
        }
        let total = |amount| hundredths(capped(amount, cap, bonus_cap, fee));
        let mut statement = json!({
            "party": party,
            "period": format!("2026-W{}", 25 + week),
            "deduction": total(official),
            "capped": total(official) != hundredths(official),
            "deduction_at_least": total(least),
            "deduction_at_most": total(most),
            "lines": lines,
        });
        if unexcepted.len() < own.len() {
            statement["deduction_after_exceptions"] = total(after).into();
        }
        expected.push(statement);
    }
    (folder, expected)
}

#[test]
#[ignore = "slow without optimisation"]
fn statements_agree_with_a_plain_calculation() {
    let mut edges = Edges::new();
    for seed in 0..30 {
        let (folder, expected) = draw(seed, &mut edges);
        assert_has!(ask(&folder, "")["statements"], expected);
    }
    assert!(
        edges.len() == 5 && edges.values().all(|&times| times >= 5),
        "{edges:?}"
    );
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn so_does_the_stock_shell() {
    for seed in 100..130 {
        let (folder, expected) = draw(seed, &mut Edges::new());
        let rows = sqlite3(&folder, &run(&folder, "statement --sql").ok());
        for mut statement in expected {
            let own: Vec<_> = rows
                .iter()
                .filter(|row| {
                    row["party"] == statement["party"] && row["period"] == statement["period"]
                })
                .collect();
            assert_has!(
                json!(own),
                statement.as_object_mut().unwrap().remove("lines")
            );
            statement["capped"] = u8::from(statement["capped"] == true).into();
            assert_has!(own[0], statement);
        }
    }
}
