//! What sql/stops/counted.sql gives.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::quantiles::{self, Samples};
use super::visit::{Key, Position, Texts, Visit};
use crate::model::visit::{StopWindow, VisitStatus};
use crate::store::cache::stand_in::StandIn;

const COLUMNS: [&str; 10] = [
    "kind",
    "key",
    "measured_count",
    "on_time_count",
    "early_count",
    "late_count",
    "unmeasured_count",
    "flagged_count",
    "skipped_count",
    "mean_order",
];

#[derive(Default)]
struct Counts {
    by_status: [i64; VisitStatus::ALL.len()],
    early: i64,
    late: i64,
    orders: i64,
    delays: Samples,
}

impl Counts {
    fn add(&mut self, visit: &Visit, window: StopWindow) {
        self.by_status[visit.status as usize] += 1;
        self.orders += visit.stop_order;
        self.delays.add(visit.delay_s());
        if let Some(delay_s) = visit.delay_s() {
            self.early += i64::from(delay_s < -i64::from(window.early_s));
            self.late += i64::from(delay_s > window.late_s.into());
        }
    }

    fn row(&self, kind: &str, key: &str) -> Option<Value> {
        let of = |status: VisitStatus| self.by_status[status as usize];
        let measured = of(VisitStatus::Clean);
        let mean_order = (1000 * self.orders).checked_div(self.by_status.iter().sum())?;
        Some(json!([
            kind,
            key,
            measured,
            measured - self.early - self.late,
            self.early,
            self.late,
            of(VisitStatus::Unmeasured),
            of(VisitStatus::Flagged),
            of(VisitStatus::Skipped),
            mean_order
        ]))
    }
}

#[derive(Default)]
pub struct Counted {
    all: Counts,
    by_position: [Counts; Position::NAMES.len()],
    by_key: HashMap<Key, Counts>,
}

impl Counted {
    pub fn add(&mut self, visit: &Visit, window: StopWindow) {
        if visit.is_chosen {
            self.all.add(visit, window);
            self.by_position[visit.position as usize].add(visit, window);
            self.by_key.entry(visit.key).or_default().add(visit, window);
        }
    }

    pub fn finish(&self, texts: &Texts) -> StandIn {
        let mut counts = Vec::new();
        let mut spreads = Vec::new();
        let mut add = |kind, key: &str, own: &Counts| {
            counts.extend(own.row(kind, key));
            spreads.extend(own.delays.quantiles(kind, key));
        };
        add("all", "all", &self.all);
        for (name, own) in Position::NAMES.into_iter().zip(&self.by_position) {
            add("position", name, own);
        }
        for (&key, own) in &self.by_key {
            if let Some(key) = texts.key(key) {
                add("group", &key, own);
            }
        }
        StandIn::default()
            .with_table("counts", COLUMNS, &counts)
            .with_table("quantiles", quantiles::COLUMNS, &spreads)
    }
}
