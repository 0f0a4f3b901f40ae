//! A contract's statements, worked out trip by trip, with steps counted one at a time.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Owned;
use super::random::{Clause, Contract, PARTIES, Rule, Sum, Target, hundredths};

/// The day that an exception covers, and that exception.
const EXCEPTED_DAY: i64 = 1;
pub const EXCEPTIONS: &str = "dates,reason,approver\n2026-06-16,Flood,Ops\n";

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
pub type Edges = BTreeMap<&'static str, u32>;

struct Line {
    count: i64,
    amount: i64,
}

impl Clause {
    fn line(&self, trips: &[&Owned], fee: i64, unmeasured: Unmeasured, edges: &mut Edges) -> Line {
        let trips = trips.iter().copied().filter(|own| (self.limit.covers)(own));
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
        Line {
            count,
            amount: capped(amount, self.cap, bonus_cap, fee),
        }
    }

    fn charge(&self, own: &Owned, unmeasured: Unmeasured, edges: &mut Edges) -> Option<i64> {
        let reads_departure =
            matches!(self.rule, Rule::Bands { event, .. } if event != "late_arrival");
        match (
            &self.rule,
            own.trip.delay_s.or(reads_departure.then_some(0)),
        ) {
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
                .map(|band| band.paise)
                .max()
                .filter(|_| unmeasured == Unmeasured::AtWorst),
            (Rule::Bands { event, bands }, Some(delay_s)) => {
                let off_s = match *event {
                    "late_arrival" => delay_s,
                    "late_departure" => own.trip.left_late_s,
                    _ => -own.trip.left_late_s,
                };
                *edges.entry("exactly a band").or_default() +=
                    u32::from(bands.iter().any(|band| 60 * band.from_min == off_s));
                bands
                    .iter()
                    .rfind(|band| off_s >= 60 * band.from_min)
                    .map(|band| band.paise)
            }
            _ => None,
        }
    }
}

impl Target {
    /// `None` for a trip that is left out.
    fn is_met_by(&self, own: &Owned, unmeasured: Unmeasured) -> Option<bool> {
        if own.is_cancelled {
            return self.cancelled_against.then_some(false);
        }
        let Some(delay_s) = own
            .trip
            .delay_s
            .or((self.measure == "departure").then_some(0))
        else {
            return match unmeasured {
                Unmeasured::OnTime => Some(true),
                Unmeasured::AtWorst => Some(false),
                Unmeasured::AsAgreed if self.unmeasured == "against" => Some(false),
                Unmeasured::AsAgreed => (self.measure == "operated").then_some(true),
            };
        };
        Some(match (self.measure, self.grace) {
            (_, Some(grace)) => {
                delay_s <= (60 * own.trip.run_min * grace.pct_of_run / 100).min(60 * grace.most_min)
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

impl Contract {
    /// By party, and then by week.
    pub fn statements(&self, trips: &[Owned], edges: &mut Edges) -> Vec<Value> {
        let mut all = Vec::new();
        for (party, fee) in PARTIES.into_iter().zip(self.fees) {
            all.extend([0, 1].map(|week| self.statement(trips, party, fee, week, edges)));
        }
        all
    }

    fn statement(
        &self,
        trips: &[Owned],
        party: &str,
        fee: i64,
        week: i64,
        edges: &mut Edges,
    ) -> Value {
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
        let [mut official, mut after, mut worst, mut least, mut most] = [0; 5];
        for (number, clause) in self.clauses.iter().enumerate() {
            let Line {
                count,
                amount: firm,
            } = clause.line(&own, fee, Unmeasured::AsAgreed, edges);
            let of = |trips: &[&Owned], unmeasured| {
                clause
                    .line(trips, fee, unmeasured, &mut Edges::new())
                    .amount
            };
            let is_apart =
                matches!(&clause.rule, Rule::Target(target) if target.unmeasured == "apart");
            // What is deducted, and that with what is held.
            let settle = |trips: &[&Owned]| {
                let firm = of(trips, Unmeasured::AsAgreed);
                let worst = if is_apart {
                    firm
                } else {
                    firm.max(of(trips, Unmeasured::AtWorst))
                };
                [if firm < 0 { worst.min(0) } else { firm }, worst]
            };
            let [amount, _] = settle(&own);
            official += amount;
            after += settle(&unexcepted)[0];
            worst += settle(&unexcepted)[1];
            least += of(&own, Unmeasured::OnTime).min(firm);
            most += of(&own, Unmeasured::AtWorst).max(amount);
            if party == "A" || !clause.limit.toml.contains("operator") {
                lines.push(json!({ "clause": number.to_string(), "count": count, "amount": hundredths(amount) }));
            }
        }
        let within_caps = |amount| capped(amount, self.cap, self.bonus_cap, fee);
        let total = |amount| hundredths(within_caps(amount));
        let mut statement = json!({
            "party": party,
            "period": format!("2026-W{}", 25 + week),
            "deduction": total(official),
            "capped": total(official) != hundredths(official),
            "deduction_at_least": total(least),
            "deduction_at_most": total(most),
            "held": hundredths(within_caps(worst) - within_caps(after)),
            "payable": hundredths(fee - within_caps(worst)),
            "lines": lines,
        });
        if unexcepted.len() < own.len() {
            statement["deduction_after_exceptions"] = total(after).into();
        }
        statement
    }
}
