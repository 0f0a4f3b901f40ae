//! What sql/stops/awaited.sql and sql/stops/gaps.sql give.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::visit::{Absent, Key, Place, Position, Text, Texts, Visit};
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

#[derive(Clone, Copy)]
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

/// Where the first or last bus of a spell was cancelled: when one more would have been due, before or after it.
#[derive(Default)]
struct Edges {
    opening: Option<i64>,
    closing: Option<i64>,
    usual_gap_s: i64,
}

impl Edges {
    /// `buses` are in the order in which they were due.
    fn of(buses: &[Bus]) -> Self {
        let [first, .., last] = buses else {
            return Self::default();
        };
        let usual_gap_s = (last.due - first.due) / (buses.len() as i64 - 1);
        let mut run = buses
            .iter()
            .filter(|bus| bus.status != VisitStatus::Skipped);
        let opening = first.due - usual_gap_s;
        let closing = last.due + usual_gap_s;
        let is_open = run
            .clone()
            .all(|bus| first.due < bus.due && opening < bus.at);
        let is_unclosed = run.all(|bus| last.due > bus.due && closing > bus.at);
        Self {
            opening: (is_open && usual_gap_s > 0).then_some(opening),
            closing: (is_unclosed && usual_gap_s > 0).then_some(closing),
            usual_gap_s,
        }
    }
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
    fn add_spell(&mut self, buses: &mut [Bus], edges: &Edges) {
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
        for _ in edges.opening.iter().chain(&edges.closing) {
            self.scheduled.add(edges.usual_gap_s);
        }
        buses.sort_unstable_by_key(|bus| (bus.at, bus.row_id, bus.stop_order));
        let mut seen_before = edges.opening;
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
        if let Some((before, closing)) = seen_before.zip(edges.closing) {
            self.add_gap(closing - before, Some(edges.usual_gap_s), is_sure);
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
    /// When the buses that the export lacks were due, by route and date, and place.
    absent: HashMap<([Option<Text>; 2], Place), Vec<i64>>,
    by_key: HashMap<Key, Sums>,
}

impl Gaps {
    /// Before any visit is added.
    pub fn add_absent(&mut self, bus: Absent) {
        let key = ([bus.route, bus.date], bus.place);
        self.absent.entry(key).or_default().push(bus.due);
    }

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
            let sums = self.by_key.entry(spell[0].key).or_default();
            let edges = Edges::of(spell);
            match self.absent.get(&(self.route_and_date, spell[0].place)) {
                Some(dues) => sums.add_spell(&mut with_absent(spell, dues), &edges),
                None => sums.add_spell(spell, &edges),
            }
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

/// With an unmeasured bus for each of `dues` that falls within it.
fn with_absent(spell: &[Bus], dues: &[i64]) -> Vec<Bus> {
    let during = spell[0].due..=spell[spell.len() - 1].due;
    let stop_order = spell.iter().map(|bus| bus.stop_order).min().unwrap_or(0);
    let unmeasured = |&due: &i64| Bus {
        due,
        at: due,
        row_id: 0,
        stop_order,
        status: VisitStatus::Unmeasured,
        ..spell[0]
    };
    let absent = dues.iter().filter(|due| during.contains(due));
    let mut buses = Vec::from_iter(spell.iter().copied().chain(absent.map(unmeasured)));
    buses.sort_unstable_by_key(|bus| (bus.due, bus.row_id, bus.stop_order));
    buses
}
