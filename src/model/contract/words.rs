//! A contract in plain words. They name no party, so that any party may read them, and they hold every term, so
//! that `diff` sees any change.

use super::Contract;
use super::clause::{
    Aim, Band, Breach, ByParty, Clause, ClauseKind, ENDLESS_S, End, Rate, Subject, Target,
    Unmeasured,
};
use super::money::{Caps, Currency, Sum, percentage, units};
use crate::model::times::Weekdays;
use crate::model::words::{count, duration, list};

impl Contract {
    /// `own` is the party that is to read it, where only one is.
    pub fn clause_in_words(&self, clause: &Clause, own: Option<&str>) -> String {
        let mut text = match (clause.target, &clause.rate) {
            (Some(target), _) => self.target_in_words(clause, target),
            (_, Some(rate)) => self.rate_in_words(clause, rate, own),
            _ => {
                let each = clause.bands.iter().map(|band| {
                    format!(
                        "{} for each {}",
                        self.currency.spoken(band.amount_minor),
                        band_in_words(clause, band)
                    )
                });
                format!("{}.", each.collect::<Vec<_>>().join("; "))
            }
        };
        if clause.kind == ClauseKind::BusDayCharge {
            text += &format!(" {}", buses_in_words(clause, own));
        }
        text += match clause.unmeasured {
            Unmeasured::Apart => " Nothing is held for what could not be measured.",
            Unmeasured::Against if clause.kind == ClauseKind::TripCharge => {
                " A trip that could not be measured is charged at the worst that its row allows."
            }
            _ => "",
        };
        if !clause.holds_absent {
            text += " Nothing is held for a timetabled trip absent from the export.";
        }
        text + &caps_in_words(clause.caps, &self.currency) + &self.limits_in_words(clause, own)
    }

    /// Sentences, each with a space before it.
    pub fn caps_in_words(&self) -> String {
        caps_in_words(self.caps, &self.currency)
    }

    fn rate_in_words(&self, clause: &Clause, rate: &Rate, own: Option<&str>) -> String {
        let unit = clause.subject.name().replace('_', "-");
        let amounts = by_party_in_words(&rate.minor, own, |minor| self.currency.spoken(minor));
        let assured = by_party_in_words(&rate.assured, own, units);
        let text = format!("Paid for each {unit} run: {amounts}.");
        if assured.is_empty() {
            return text;
        }
        format!(
            "{text} Assured in a period: {assured}. Those not run are paid at {} of the rate, and any beyond them at {}.",
            percentage(rate.shortfall_ppm),
            percentage(rate.excess_ppm)
        )
    }

    fn target_in_words(&self, clause: &Clause, target: Target) -> String {
        let mut text = aim_in_words(clause, target.aim);
        if clause.timepoints_only {
            text += " Only timepoints count.";
        }
        if let Some(penalty) = target.penalty {
            let way = match target.aim {
                Aim::Share { .. } => "short",
                Aim::Wait { .. } => "over",
            };
            let steps = match target.part_steps {
                true => format!("step {way}, or part of one"),
                false => format!("whole step {way}"),
            };
            text += &format!(
                " {} is deducted for each {steps}.",
                sum_in_words(penalty, &self.currency)
            );
        }
        if let Some(bonus) = target.bonus {
            text += &format!(
                " {} is added for each whole step {}.",
                sum_in_words(bonus, &self.currency),
                bonus_edge_in_words(target.aim)
            );
        }
        if target.min_trips > 1 {
            text += &format!(
                " It takes {} to judge.",
                count(target.min_trips as u64, clause.subject.unit())
            );
        }
        text
    }

    fn limits_in_words(&self, clause: &Clause, own: Option<&str>) -> String {
        let limits = &clause.limits;
        let shown = limits
            .conditions
            .iter()
            .filter(|condition| own.is_none() || condition.name != self.party.value);
        let mut each: Vec<String> = shown
            .map(|condition| {
                let is = if condition.is_without { "is not" } else { "is" };
                format!(
                    "whose {} {is} {}",
                    condition.name,
                    condition.values.join(" or ")
                )
            })
            .collect();
        each.extend(limits.window.map(|window| format!("scheduled {window}")));
        each.extend(
            (limits.weekdays != Weekdays::ALL)
                .then(|| format!("on {}", list(limits.weekdays.names(), 7))),
        );
        each.extend(limits.from.map(|from| format!("from {from}")));
        each.extend(limits.to.map(|to| format!("until {to}")));
        if each.is_empty() {
            String::new()
        } else {
            format!(" Only trips {}.", each.join(", "))
        }
    }
}

fn aim_in_words(clause: &Clause, aim: Aim) -> String {
    match aim {
        Aim::Wait {
            target_s, step_s, ..
        } => format!(
            "Riders' excess wait must be at most {}. A gap in which an unmeasured bus was due is {}. A step is {}.",
            duration(target_s as i32),
            if clause.counts(Breach::Unmeasured) {
                "counted"
            } else {
                "left out"
            },
            duration(step_s as i32)
        ),
        Aim::Share {
            target_ppm,
            step_ppm,
            ..
        } => {
            let must = match clause.subject {
                Subject::Arrival => "trips must arrive on time",
                Subject::Departure => "trips must leave on time",
                Subject::Stops => "stop visits must be on time",
                Subject::KmOperated => "scheduled km must be run",
                _ => "trips must be run",
            };
            let against = clause
                .bands
                .iter()
                .map(|band| format!("a {}", band_in_words(clause, band)));
            let points = percentage(step_ppm).replace('%', "");
            format!(
                "{} of {must}. What counts against that: {}. A step is {points} percentage {}.",
                percentage(target_ppm),
                list(against, 9),
                if points == "1" { "point" } else { "points" }
            )
        }
    }
}

/// "over 90%".
pub fn bonus_edge_in_words(aim: Aim) -> String {
    match aim {
        Aim::Share { bonus_from_ppm, .. } => format!("over {}", percentage(bonus_from_ppm)),
        Aim::Wait { bonus_below_s, .. } => format!("under {}", duration(bonus_below_s as i32)),
    }
}

/// "trip that arrives 10 min to under 20 min late".
pub fn band_in_words(clause: &Clause, band: &Band) -> String {
    let unit = clause.subject.unit();
    let Some(delays_s) = &band.delays_s else {
        return match band.breach {
            Breach::Cancelled => format!("cancelled {unit}"),
            Breach::Absent => "timetabled trip absent from the export".into(),
            Breach::BusDay => "bus-day not run".into(),
            _ => format!("{unit} that could not be measured"),
        };
    };
    let verb = match clause.reads() {
        Some(End::Departure) => "leaves",
        Some(End::Arrival) => "arrives",
        None => "is",
    };
    let (first_s, last_s) = match band.breach {
        Breach::Early => (-delays_s.end(), -delays_s.start()),
        _ => (*delays_s.start(), *delays_s.end()),
    };
    let time = |seconds: i64| duration(seconds as i32);
    // Minutes are given in steps of 3 seconds, and "over" starts one second later.
    let is_over = first_s % 3 == 1;
    let start = if is_over {
        format!("over {}", time(first_s - 1))
    } else {
        time(first_s)
    };
    let span = match clause
        .grace_ppm
        .filter(|_| band.breach == Breach::Late)
        .map(percentage)
    {
        Some(share) if first_s == ENDLESS_S => format!("over {share} of its scheduled run time"),
        Some(share) => format!(
            "over {share} of its scheduled run time, or over {},",
            time(first_s - 1)
        ),
        None if last_s == ENDLESS_S && is_over => start,
        None if last_s == ENDLESS_S => format!("{start} or more"),
        None if last_s % 3 == 0 => format!("{start} to {}", time(last_s)),
        None => format!("{start} to under {}", time(last_s + 1)),
    };
    format!("{unit} that {verb} {span} {}", band.breach)
}

/// "5 for Alpha, 6"; empty where it has no number for `own`.
fn by_party_in_words(
    numbers: &ByParty,
    own: Option<&str>,
    words: impl Fn(i64) -> String,
) -> String {
    let named = numbers.named.iter();
    let named = named.filter(|(party, _)| own.is_none_or(|own| own == party));
    let mut each: Vec<String> = named
        .map(|(party, number)| format!("{} for {party}", words(*number)))
        .collect();
    if own.is_none() || each.is_empty() {
        each.extend(numbers.each.map(&words));
    }
    each.join(", ")
}

fn buses_in_words(clause: &Clause, own: Option<&str>) -> String {
    let due = by_party_in_words(&clause.buses, own, |buses| count(buses as u64, "bus"));
    match due.is_empty() {
        true => "A bus is due on each day that it has a trip listed.".into(),
        false => format!("Due each day: {due}."),
    }
}

fn sum_in_words(sum: Sum, currency: &Currency) -> String {
    match sum {
        Sum::Minor(minor) => currency.spoken(minor),
        Sum::PpmOfFee(ppm) => format!("{} of the fee", percentage(ppm)),
    }
}

fn caps_in_words(caps: Caps, currency: &Currency) -> String {
    let cap = |(sum, done): (Option<Sum>, &str)| {
        Some(format!(
            " At most {} is {done} in a period.",
            sum_in_words(sum?, currency)
        ))
    };
    [(caps.deduction, "deducted"), (caps.bonus, "added")]
        .into_iter()
        .filter_map(cap)
        .collect()
}
