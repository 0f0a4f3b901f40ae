//! Random trips and contracts, and a contract's TOML. Delays, shares and caps are drawn from few
//! values, so that they often fall exactly on an edge.

use fastrand::Rng;

use super::{OPENING, Owned, owned};

pub const PARTIES: [&str; 3] = ["A", "B", "C"];

/// In paise, or in hundredths of a percent of the fee.
#[derive(Debug, Clone, Copy)]
pub enum Sum {
    Paise(i64),
    Share(i64),
}

#[derive(Debug, Clone)]
pub enum Rule {
    Bands {
        event: &'static str,
        bands: Vec<Band>,
    },
    Flat {
        event: &'static str,
        paise: i64,
    },
    Target(Target),
}

#[derive(Debug, Clone)]
pub struct Target {
    pub measure: &'static str,
    /// Without it, late starts at 5 minutes and early at 2.
    pub grace: Option<Grace>,
    pub cancelled_against: bool,
    pub unmeasured: &'static str,
    pub pct: i64,
    pub bonus_from_pct: i64,
    pub step_pct: i64,
    pub part_steps: bool,
    pub min_trips: i64,
    pub penalty: Sum,
    pub bonus: Sum,
    pub bonus_cap: Option<Sum>,
}

#[derive(Debug, Clone)]
pub struct Clause {
    pub rule: Rule,
    pub limit: Limit,
    pub cap: Option<Sum>,
}

#[derive(Debug, Clone)]
pub struct Band {
    pub from_min: i64,
    pub paise: i64,
}

#[derive(Debug, Clone, Copy)]
pub struct Grace {
    pub pct_of_run: i64,
    pub most_min: i64,
}

#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub toml: &'static str,
    pub covers: fn(&Owned) -> bool,
}

pub struct Contract {
    pub clauses: Vec<Clause>,
    /// For each of [`PARTIES`].
    pub fees: [i64; 3],
    pub cap: Option<Sum>,
    pub bonus_cap: Option<Sum>,
}

const fn limit(toml: &'static str, covers: fn(&Owned) -> bool) -> Limit {
    Limit { toml, covers }
}

const LIMITS: [Limit; 10] = [
    limit("", |_| true),
    limit("", |_| true),
    limit("", |_| true),
    limit("where = [\"route=r1\"]", |own| own.trip.route == "R1"),
    limit(
        "where = [\"vehicle=V0\", \"vehicle=V1\", \"operator=a\"]",
        |own| own.trip.vehicle != "V2" && own.operator == "A",
    ),
    limit("without = [\"vehicle=V0\", \"date=2026-06-17\"]", |own| {
        own.trip.vehicle != "V0" && own.trip.day != 2
    }),
    limit("time_of_day = \"06:30-09:30\"", |own| {
        (390..570).contains(&own.trip.departure_min)
    }),
    limit("time_of_day = \"11:00-06:30\"", |own| {
        !(390..660).contains(&own.trip.departure_min)
    }),
    limit("weekday = [\"sun\", \"mon\"]", |own| {
        [6, 0].contains(&(own.trip.day % 7))
    }),
    limit("from = 2026-06-16\nto = 2026-06-22", |own| {
        (1..=7).contains(&own.trip.day)
    }),
];

fn one_of<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn any_trips(random: &mut Rng) -> Vec<Owned> {
    let mut trips = Vec::new();
    for (day, route, slot) in (0..14).flat_map(|day| (0..6).map(move |n| (day, n % 2, n))) {
        // Each party runs every day, so that no statement is incomplete.
        let party = PARTIES
            .get(slot as usize)
            .copied()
            .unwrap_or(one_of(random, &PARTIES));
        let mut own =
            owned(party, &format!("R{route}"), day, slot, 0).on(&format!("V{}", random.u8(..3)));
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
                .map(|&minute| Band {
                    from_min: minute,
                    paise: one_of(random, &[7, 10_000, 20_000]),
                })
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
                grace: (measure == "arrival" && random.bool()).then_some(Grace {
                    pct_of_run: 10,
                    most_min: 6,
                }),
                cancelled_against: random.bool(),
                unmeasured: one_of(random, &["held", "held", "apart", "against"]),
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
        limit: one_of(random, &LIMITS),
        cap: any_cap(random),
    }
}

pub fn hundredths(number: i64) -> String {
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

impl Contract {
    pub fn any(random: &mut Rng) -> Self {
        Self {
            clauses: (0..6).map(|_| any_clause(random)).collect(),
            // A share of the first ends in exactly half a paisa.
            fees: [1_000_050, 2_000_000, random.i64(1..1_000_000_000_000)],
            cap: any_cap(random),
            bonus_cap: any_cap(random),
        }
    }

    pub fn toml(&self) -> String {
        let fees: Vec<String> = PARTIES
            .iter()
            .zip(self.fees)
            .map(|(party, fee)| format!("{party} = {}", hundredths(fee)))
            .collect();
        let mut text = OPENING.replace("month", "week");
        text += &format!(
            "[fee]\namounts = {{ {} }}\n{}{}",
            fees.join(", "),
            written("cap{}", self.cap),
            written("bonus_cap{}", self.bonus_cap)
        );
        text.extend(
            self.clauses
                .iter()
                .zip(0..)
                .map(|(clause, number)| clause.toml(number)),
        );
        text
    }
}

impl Clause {
    fn toml(&self, number: usize) -> String {
        let body = match &self.rule {
            Rule::Bands { event, bands } => {
                let bands: Vec<_> = bands
                    .iter()
                    .map(|Band { from_min, paise }| {
                        format!(
                            "{{ from_min = {from_min}, amount = {} }}",
                            hundredths(*paise)
                        )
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
            self.limit.toml,
            written("cap{}", self.cap)
        )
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
            unmeasured,
            ..
        } = self;
        let window = match self.grace {
            Some(Grace {
                pct_of_run,
                most_min,
            }) => format!("grace_pct_of_run = {pct_of_run}\ngrace_max_min = {most_min}"),
            None if *measure == "operated" => "not_run_from_min = 20".into(),
            None => "late_from_min = 5\nearly_over_min = 2".into(),
        };
        let cancelled = if self.cancelled_against {
            "against"
        } else {
            "apart"
        };
        format!(
            "[[target]]\nmeasure = \"{measure}\"\n{window}\ncancelled = \"{cancelled}\"\nunmeasured = \"{unmeasured}\"\n\
             target_pct = {pct}\nbonus_from_pct = {bonus_from_pct}\nstep_pct = {step_pct}\npart_steps = {part_steps}\n\
             min_trips = {min_trips}\n{}{}{}",
            written("penalty{}_per_step", Some(self.penalty)),
            written("bonus{}_per_step", Some(self.bonus)),
            written("bonus_cap{}", self.bonus_cap),
        )
    }
}
