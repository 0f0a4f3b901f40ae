//! A proposal in words.

use std::collections::BTreeSet;

use super::backtest::{Backtest, EARLY_S, Tested};
use super::departures::{Finding, ProposedDeparture, ProposedRoute};
use super::read::{AsRun, overlaps};
use crate::model::contract::money::grouped;
use crate::model::policy::Policy;
use crate::model::stats::Share;
use crate::model::words::{agree, count, list, route_in_words};

const NAMED: usize = 4;

/// The parts of an answer, over all its pages.
pub struct Proposed<'a> {
    pub run: &'a AsRun<'a>,
    pub policy: &'a Policy,
    /// Only those that change.
    pub changed: &'a [ProposedDeparture],
    pub routes: &'a [ProposedRoute],
    pub backtest: &'a Backtest,
    pub added_bus_minutes: i64,
}

fn pct(share: Option<f64>) -> String {
    format!("{}%", share.unwrap_or_default())
}

impl Proposed<'_> {
    pub fn summary(&self) -> String {
        let Tested {
            trip_count,
            late_pct,
            proposed_late_pct,
            proposed_late_count,
            ..
        } = self.backtest.tested;
        let (earlier, later, trips) = (self.run.earlier, self.run.later, count(trip_count, "trip"));
        let Some(worst) = self.routes.first() else {
            return String::new();
        };
        let name = route_in_words(&worst.route_id);
        if self.changed.is_empty() {
            let finding = match self.run.asked {
                Some(_) => format!("No change is proposed: {name} {}.", worst.finding.in_words()),
                None => "No change is proposed: nothing is plainly late in both the earlier weeks and the later.".into(),
            };
            return format!(
                "{finding} The earlier weeks are {earlier}. In the later, {later}, {} of {trips} were late.",
                pct(late_pct)
            );
        }
        let routes = self
            .routes
            .iter()
            .filter(|route| route.changed_count > 0)
            .count() as u64;
        let opening = match self.run.asked {
            Some(_) => format!("On {name},"),
            None if routes == 1 => format!("Change only {name}:"),
            None => format!(
                "Change {} on {}. On {name}, the worst,",
                count(self.changed.len() as u64, "departure"),
                count(routes, "route"),
            ),
        };
        let mut effect = format!(
            "its late share from {} to {}",
            pct(worst.tested.late_pct),
            pct(worst.tested.proposed_late_pct)
        );
        if self.run.asked.is_none() && self.routes.len() > 1 {
            effect += &format!(
                ", and the network's from {} to {}",
                pct(late_pct),
                pct(proposed_late_pct)
            );
        }
        let shortfall = match self
            .policy
            .meets_target(Share::new(proposed_late_count, trip_count))
        {
            true => "",
            false => " That still misses the target.",
        };
        let money = self.backtest.deductions.as_ref().map_or(String::new(), |own| {
            let [before, after] = [&own.deduction, &own.proposed_deduction].map(|amount| grouped(amount, &own.currency));
            format!(" The deductions for {} would have been {} {after}, against the official {before}.", own.dates, own.currency)
        });
        format!(
            "{opening} {}. Replayed on later weeks, that takes {effect}.{shortfall} It adds {} a day.{money} \
             A longer run time gets nobody there sooner: it only changes what is called late.",
            self.changes_on(worst),
            count(self.added_bus_minutes as u64, "bus-minute"),
        )
    }

    /// "give the 07:05 21 min longer, and move 2 later departures to wait for the bus".
    fn changes_on(&self, route: &ProposedRoute) -> String {
        let own = || {
            self.changed
                .iter()
                .filter(|own| own.route_id == route.route_id)
        };
        let each = |seconds: fn(&ProposedDeparture) -> i64, words: &str, for_many: &str| {
            let those = own().filter(|own| seconds(own) > 0);
            let (many, most_s) = (
                those.clone().count(),
                those.clone().map(seconds).max().unwrap_or(0),
            );
            if many > NAMED {
                return format!(
                    "{} {for_many} {} min",
                    count(many as u64, "departure"),
                    most_s / 60
                );
            }
            list(
                those.map(|own| format!("the {} {words} {} min", own.departure, seconds(own) / 60)),
                NAMED,
            )
        };
        let mut parts = Vec::new();
        for (verb, those) in [
            (
                "give",
                each(|own| own.change.longer_s, "another", "up to another"),
            ),
            (
                "put back",
                each(
                    |own| own.change.later_s() * i64::from(own.change.pushed_by.is_none()),
                    "by",
                    "by up to",
                ),
            ),
        ] {
            parts.extend((!those.is_empty()).then(|| format!("{verb} {those}")));
        }
        let pushed = own().filter(|own| own.change.pushed_by.is_some()).count() as u64;
        parts.extend((pushed > 0).then(|| {
            format!(
                "move {} to wait for the bus",
                count(pushed, "later departure")
            )
        }));
        let elsewhere = (self.changed.len() - own().count()) as u64;
        if self.run.asked.is_some() && elsewhere > 0 {
            parts.push(format!(
                "change {} that its buses run on other routes",
                count(elsewhere, "departure")
            ));
        }
        match parts.split_last() {
            Some((last, others @ [_, ..])) => format!("{}, and {last}", others.join(", ")),
            _ => parts.concat(),
        }
    }

    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if !self.changed.is_empty() {
            caveats.push(format!(
                "The proposal was made from {} and replayed on {} from {}. Trips that arrive {} min early or more go \
                 from {} to {}.",
                self.run.earlier,
                count(self.backtest.tested.trip_count, "trip"),
                self.run.later,
                EARLY_S / 60,
                pct(self.backtest.early_pct),
                pct(self.backtest.proposed_early_pct),
            ));
            caveats.push(
                "The replay gives each trip the time on the road that it really took, at whatever time it now leaves. \
                 Connections, gaps between buses and drivers' hours are not checked."
                    .into(),
            );
        }
        if self.changed.iter().any(|own| own.change.for_start_s > 0) {
            caveats.push(
                "A later start helps only if the bus then leaves no later than it does now.".into(),
            );
        }
        if self
            .backtest
            .deductions
            .as_ref()
            .is_some_and(|own| own.has_stop_clauses)
        {
            caveats.push(
                "Clauses on visits to stops are not replayed, and cost the same both ways.".into(),
            );
        }
        for finding in [
            Finding::LateOnlyEarlier,
            Finding::LateOnlyLater,
            Finding::NotPlainlyLate,
            Finding::TooFewTrips,
        ] {
            let those = self
                .routes
                .iter()
                .filter(|route| route.finding == finding && self.run.asked.is_none());
            let those = list(those.map(|route| route_in_words(&route.route_id)), NAMED);
            caveats.extend((!those.is_empty()).then(|| {
                format!(
                    "No change is proposed for a route that {}: {those}.",
                    finding.in_words()
                )
            }));
        }
        caveats.extend(self.left_out());
        caveats.extend(overlaps(&self.run.service, self.run.asked));
        let unknown = self.run.trips().filter(|trip| trip.bus.is_none()).count() as u64;
        caveats.extend((unknown > 0).then(|| {
            format!(
                "No bus is named for {}, so what was inherited, and whether a later trip must move, cannot be told there.",
                count(unknown, "trip")
            )
        }));
        let clashes = self.backtest.clash_count;
        caveats.extend((clashes > 0).then(|| {
            format!(
                "In the later weeks, {} followed a trip that {} seldom, and would have needed another bus.",
                count(clashes, "trip"),
                agree(clashes, "it follows", "they follow")
            )
        }));
        caveats
    }

    fn left_out(&self) -> Vec<String> {
        let floods: BTreeSet<_> = self
            .run
            .trips()
            .filter(|trip| trip.is_flooded)
            .map(|trip| trip.day)
            .collect();
        let excused = self.run.trips().filter(|trip| trip.is_excused).count() as u64;
        let cancelled = self.run.cancelled_count;
        let caveats = [
            (!floods.is_empty()).then(|| {
                format!(
                    "Nothing is planned for days far worse than a route's usual: {}. Those in the later weeks still count in the test.",
                    list(floods, NAMED)
                )
            }),
            (excused > 0).then(|| format!("The proposal and its test leave out {} under an exception.", count(excused, "trip"))),
            (cancelled > 0).then(|| {
                format!("The shares leave out {}, which no run time would cure.", count(cancelled, "cancelled trip"))
            }),
        ];
        caveats.into_iter().flatten().collect()
    }
}
