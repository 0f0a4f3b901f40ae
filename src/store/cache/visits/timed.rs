//! What sql/stops/timed.sql gives.

use foldhash::HashMap;
use serde_json::json;

use super::quantiles::{self, Samples};
use super::visit::{Place, Position, Text, Texts, Visit};
use crate::model::visit::VisitStatus;
use crate::store::cache::stand_in::StandIn;

#[derive(Default)]
struct Segment {
    scheduled: Samples,
    actual: Samples,
    dwell: Samples,
    /// In order of date.
    days: Vec<Loss>,
}

struct Loss {
    date: Option<Text>,
    lost_s: i64,
    trips: i64,
}

impl Segment {
    fn add(&mut self, before: &Visit, here: &Visit) {
        let between = |from: Option<i64>, to: Option<i64>| Some(to? - from?);
        self.scheduled.add(between(
            before.due_out.or(before.due_in),
            here.due_in.or(here.due_out),
        ));
        self.dwell.add(dwell_s(here));
        let actual_s = between(
            before.went_out.or(before.came_in),
            here.came_in.or(here.went_out),
        );
        let lost_s = between(before.delay_s(), here.delay_s());
        let (Some(0..), Some(lost_s)) = (actual_s, lost_s) else {
            return;
        };
        self.actual.add(actual_s);
        let date = here.trip.date;
        match self.days.last_mut().filter(|day| day.date == date) {
            Some(day) => {
                day.lost_s += lost_s;
                day.trips += 1;
            }
            None => self.days.push(Loss {
                date,
                lost_s,
                trips: 1,
            }),
        }
    }
}

fn dwell_s(visit: &Visit) -> Option<i64> {
    Some(visit.went_out? - visit.came_in?)
        .filter(|_| visit.status == VisitStatus::Clean && visit.position == Position::Middle)
}

/// Of one route.
#[derive(Default)]
pub struct Timed {
    by_ends: HashMap<[Place; 2], Segment>,
    dwell: Samples,
}

impl Timed {
    /// `before` is the visit before `here` in its trip.
    pub fn add(&mut self, before: &Visit, here: &Visit) {
        if here.is_chosen && here.place.stop.is_some() && before.place.stop.is_some() {
            let segment = self.by_ends.entry([before.place, here.place]).or_default();
            segment.add(before, here);
            self.dwell.add(dwell_s(here));
        }
    }

    pub fn finish(&self, texts: &Texts) -> StandIn {
        let mut steps = Vec::new();
        let mut spreads = Vec::from_iter(self.dwell.quantiles("dwell", "all"));
        let mut losses = Vec::new();
        for ([from, to], own) in &self.by_ends {
            let [direction, from_stop, to_stop] =
                [to.direction, from.stop, to.stop].map(|text| texts.of(text));
            let key = json!([direction, from_stop, from.call_no, to_stop, to.call_no]).to_string();
            spreads.extend(own.scheduled.quantiles("scheduled", &key));
            spreads.extend(own.actual.quantiles("actual", &key));
            spreads.extend(own.dwell.quantiles("dwell", &key));
            let row = |day: &Loss| (key.clone(), texts.of(day.date), day.lost_s, day.trips);
            losses.extend(own.days.iter().map(row));
            steps.push([key]);
        }
        StandIn::default()
            .with_table("steps", ["key"], &steps)
            .with_table("quantiles", quantiles::COLUMNS, &spreads)
            .with_table(
                "daily_losses",
                ["key", "service_date", "lost_s", "trips"],
                &losses,
            )
    }
}
