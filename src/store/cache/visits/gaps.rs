//! What sql/stops/awaited.sql and sql/stops/gaps.sql give.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::visit::{Key, Place, Position, Text, Texts, Visit};
use crate::model::visit::VisitStatus;
use crate::store::cache::stand_in::StandIn;

/// A longer gap in the timetable is a break in service.
const LONGEST_GAP_S: i64 = 5400;

const COLUMNS: [&str; 18] = [
    "key",
    "due_count",
    "seen_count",
    "cancelled_count",
    "orders",
    "scheduled_gaps",
    "scheduled_sum",
    "scheduled_squares",
    "gap_count",
    "actual_sum",
    "actual_squares",
    "unsure_gap_count",
    "sure_sum",
    "sure_squares",
    "bunched_count",
    "long_gap_count",
    "judged_gaps",
    "regular_gaps",
];

struct Bus {
    key: Key,
    place: Place,
    due: i64,
    /// When it passed, or else when it was due.
    at: i64,
    /// These two settle a tie.
    row_id: i64,
    stop_order: i64,
    status: VisitStatus,
    scheduled_gap_s: Option<i64>,
}

#[derive(Default)]
struct Squares {
    count: i64,
    sum: i64,
    squares: i64,
}

impl Squares {
    fn add(&mut self, gap_s: i64) {
        self.count += 1;
        self.sum += gap_s;
        self.squares = self.squares.saturating_add(gap_s.saturating_mul(gap_s));
    }
}

#[derive(Default)]
struct Sums {
    due: i64,
    seen: i64,
    cancelled: i64,
    orders: i64,
    scheduled: Squares,
    actual: Squares,
    sure: Squares,
    bunched: i64,
    long: i64,
    judged: i64,
    regular: i64,
}

impl Sums {
    /// A spell is the buses due at one stop with no break in service. They come in the order in which they were due.
    fn add_spell(&mut self, buses: &mut [Bus]) {
        let mut due_before = None;
        for bus in buses.iter_mut() {
            bus.scheduled_gap_s = due_before.replace(bus.due).map(|before| bus.due - before);
            self.due += 1;
            self.seen += i64::from(bus.status == VisitStatus::Clean);
            self.cancelled += i64::from(bus.status == VisitStatus::Skipped);
            self.orders += bus.stop_order;
            if let Some(gap_s) = bus.scheduled_gap_s {
                self.scheduled.add(gap_s);
            }
        }
        buses.sort_unstable_by_key(|bus| (bus.at, bus.row_id, bus.stop_order));
        let mut seen_before = None;
        let mut is_sure = true;
        for bus in buses {
            match bus.status {
                VisitStatus::Skipped => {}
                VisitStatus::Clean => {
                    if let Some(before) = seen_before.replace(bus.at) {
                        self.add_gap(bus.at - before, bus.scheduled_gap_s, is_sure);
                    }
                    is_sure = true;
                }
                _ => is_sure = false,
            }
        }
    }

    fn add_gap(&mut self, actual_s: i64, scheduled_s: Option<i64>, is_sure: bool) {
        self.actual.add(actual_s);
        if is_sure {
            self.sure.add(actual_s);
        }
        let Some(scheduled_s) = scheduled_s else {
            return;
        };
        self.bunched += i64::from(4 * actual_s < scheduled_s);
        if is_sure {
            self.judged += 1;
            self.long += i64::from(actual_s >= 2 * scheduled_s && scheduled_s > 0);
            self.regular += i64::from(2 * (actual_s - scheduled_s).abs() <= scheduled_s);
        }
    }

    fn row(&self, key: Option<String>) -> Value {
        json!([
            key,
            self.due,
            self.seen,
            self.cancelled,
            self.orders,
            self.scheduled.count,
            (self.scheduled.count > 0).then_some(self.scheduled.sum),
            self.scheduled.squares,
            self.actual.count,
            self.actual.sum,
            self.actual.squares,
            self.actual.count - self.sure.count,
            self.sure.sum,
            self.sure.squares,
            self.bunched,
            self.long,
            self.judged,
            self.regular
        ])
    }
}

/// It holds one route's day at a time.
#[derive(Default)]
pub struct Gaps {
    route_and_date: [Option<Text>; 2],
    buses: Vec<Bus>,
    by_key: HashMap<Key, Sums>,
}

impl Gaps {
    /// Nobody waits at a last stop, so it counts only where a stop was asked for.
    pub fn add(&mut self, visit: &Visit, is_stop_named: bool) {
        let is_awaited = visit.is_chosen
            && visit.place.stop.is_some()
            && (visit.position != Position::End || is_stop_named);
        let Some(due) = visit.due.filter(|_| is_awaited) else {
            return;
        };
        let route_and_date = [visit.trip.route, visit.trip.date];
        if route_and_date != self.route_and_date {
            self.end_day();
            self.route_and_date = route_and_date;
        }
        self.buses.push(Bus {
            key: visit.key,
            place: visit.place,
            due,
            at: due + visit.delay_s().unwrap_or(0),
            row_id: visit.trip.row_id,
            stop_order: visit.stop_order,
            status: visit.status,
            scheduled_gap_s: None,
        });
    }

    fn end_day(&mut self) {
        self.buses
            .sort_unstable_by_key(|bus| (bus.place, bus.due, bus.row_id, bus.stop_order));
        let is_one_spell = |a: &Bus, b: &Bus| a.place == b.place && b.due - a.due <= LONGEST_GAP_S;
        for spell in self.buses.chunk_by_mut(is_one_spell) {
            self.by_key
                .entry(spell[0].key)
                .or_default()
                .add_spell(spell);
        }
        self.buses.clear();
    }

    pub fn finish(&mut self, texts: &Texts) -> StandIn {
        self.end_day();
        let row = |(&key, sums): (&Key, &Sums)| sums.row(texts.key(key));
        let rows: Vec<Value> = self.by_key.iter().map(row).collect();
        StandIn::default().with_table("gap_sums", COLUMNS, &rows)
    }
}
