//! What a contract's clauses can tell trips apart by. Trips that agree in all of it are judged once, for speed.

use std::collections::BTreeSet;

use crate::model::contract::clause::{Clause, End, Subject};
use crate::store::contract::Terms;
use crate::store::kept::SLOTS;

/// A trip's value of a column of `described`, as SQL over `trips`.
pub fn value_of(column: &str) -> String {
    match SLOTS.contains(&column) {
        true => of_kept("value", column),
        false => format!("trips.{column}"),
    }
}

/// `what` is SQL over a row of `kept_values`.
pub fn of_kept(what: &str, slot: &str) -> String {
    format!(
        "(SELECT {what} FROM kept_trips JOIN kept_values ON value_no = {slot} WHERE row_id = trips.row_id)"
    )
}

/// A list of expressions over a trip, and over its row of `kept_trips` as `kept`.
pub fn of_trips(terms: &Terms) -> String {
    let clauses = || terms.clauses().map(|own| own.item);
    let mut classes = BTreeSet::new();
    for end in End::ALL {
        let delay = format!("{end}_delay_s");
        let readers = || clauses().filter(|clause| clause.reads() == Some(*end));
        classes.insert(between(&delay, readers().flat_map(edges)));
        let graces = readers().filter_map(|clause| clause.grace_ppm);
        classes.extend(graces.map(|ppm| {
            format!("(1000000 * {delay} > {ppm} * coalesce(scheduled_run_s, 0)) + 2 * (scheduled_run_s IS NULL)")
        }));
    }
    let windows = clauses().filter_map(|clause| clause.limits.window);
    let minutes = windows.flat_map(|own| [own.from_minute, (own.from_minute + own.minutes) % 1440]);
    classes.insert(between("local_minute", minutes.map(i64::from)));
    // Values that no clause names are all alike.
    const NAMED: &str = "(SELECT value FROM contract_conditions)";
    for condition in clauses().flat_map(|clause| &clause.limits.conditions) {
        let (value, named) = match terms.column(&condition.name) {
            slot if SLOTS.contains(&slot) => (
                format!("kept.{slot}"),
                format!("(SELECT value_no FROM kept_values WHERE value IN {NAMED})"),
            ),
            own => (format!("trips.{own}"), NAMED.into()),
        };
        classes.insert(format!(
            "iif({value} IN {named}, {value}, -({value} IS NULL))"
        ));
    }
    // A function takes only so many arguments.
    let classes = Vec::from_iter(classes);
    match classes.len() {
        ..=64 => classes.join(",\n               "),
        _ => "row_id".into(),
    }
}

/// The same over a visit.
pub fn of_visits(terms: &Terms) -> String {
    let clauses = terms.clauses().map(|own| own.item);
    let edges: Vec<i64> = clauses
        .filter(|own| own.subject == Subject::Stops)
        .flat_map(edges)
        .collect();
    ["delay_s - give_s", "delay_s + give_s"]
        .map(|delay| between(delay, edges.iter().copied()))
        .join(", ")
}

/// Each delay at which one of its bands starts, or has just ended.
fn edges(clause: &Clause) -> impl Iterator<Item = i64> {
    let delays = clause
        .bands
        .iter()
        .filter_map(|band| band.delays_s.as_ref());
    delays.flat_map(|delays_s| [*delays_s.start(), delays_s.end() + 1])
}

/// Which of the spans between `edges` a value is in; NULL for no value.
fn between(value: &str, edges: impl Iterator<Item = i64>) -> String {
    let edges = BTreeSet::from_iter(edges.filter(|edge| edge.abs() < 1 << 32));
    let spans = edges.iter().enumerate();
    let spans: String = spans
        .map(|(place, edge)| format!("WHEN {value} < {edge} THEN {place} "))
        .collect();
    format!("CASE {spans}WHEN {value} NOT NULL THEN -1 END")
}
