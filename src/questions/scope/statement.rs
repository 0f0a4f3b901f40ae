//! The SQL that selects a scope's rows.

use crate::store::grouping::{MAX_KEYS, Term};
use crate::store::kept::SLOTS;
use crate::store::sql;
use crate::store::statement::Query;

const ONE_RUN: &str =
    "trips WHERE row_id BETWEEN coalesce(:first_row_id, 1) AND coalesce(:last_row_id, 1 << 62)";

/// The runs of rows that a parameter lists. Left to itself, SQLite may index the whole table first.
pub fn in_runs(parameter: &str) -> String {
    format!(
        "json_each(coalesce({parameter}, json_array(json_array(1, 1 << 62)))) AS run
    CROSS JOIN trips NOT INDEXED ON row_id BETWEEN run.value ->> 0 AND run.value ->> 1"
    )
}

/// `sql`, with `{scoped}` as the rows that pass all `terms`, under `keys`; and `{strays}` as those that may.
pub fn fill(sql: Query, keys: &[Term], terms: &[Term], has_many_runs: bool) -> Query {
    let mut key_sql = ["'all'", "NULL", "NULL"];
    for (slot, key) in key_sql.iter_mut().zip(keys) {
        *slot = &key.sql;
    }
    let [key, key_2, key_3]: [&str; MAX_KEYS] = key_sql;
    let conditions: Vec<String> = terms.iter().map(|term| format!("({})", term.sql)).collect();
    let conditions = if conditions.is_empty() {
        "true".into()
    } else {
        conditions.join("\n      AND ")
    };
    let is_used = |slot: &&str| keys.iter().chain(terms).any(|term| term.column == *slot);
    // A file of format 1 has no table for them.
    let kept: String = SLOTS
        .into_iter()
        .filter(is_used)
        .map(|slot| format!("{{scope/kept_value({slot})}}, "))
        .collect();
    let runs = if has_many_runs {
        in_runs(":row_runs")
    } else {
        ONE_RUN.into()
    };
    let keys = format!("{key} AS key, {key_2} AS key_2, {key_3} AS key_3");
    sql.fill("scoped", sql!("scope/scoped.sql").text)
        .fill("strays", sql!("scope/strays.sql").text)
        .fill("kept", &kept)
        .fill("runs", &runs)
        .fill("stray_runs", &in_runs(":stray_runs"))
        .fill("key", key)
        .fill("keys", &keys)
        .fill("filters", &conditions)
}
