//! Takes the kept columns back out of a sealed file, so that a chain of ingests goes on keeping them.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::cells::Cells;
use super::choice::Keep;
use crate::error::Result;
use crate::model::kept::{is_kept_unasked, standard_name};
use crate::store::kept::KeptColumn;
use crate::store::rows;
use crate::store::source::Source;

/// By source. What look-ups gave is worked out afresh.
pub fn cells(connection: &Connection) -> Result<BTreeMap<u16, Cells>> {
    let mut columns = KeptColumn::read_all(connection)?;
    columns.retain(|column| column.lookup_key.is_none());
    let mut by_source = BTreeMap::new();
    if columns.is_empty() {
        return Ok(by_source);
    }
    let values: Vec<String> = rows(
        connection,
        "SELECT value FROM kept_values ORDER BY value_no",
        [],
        |row| row.get(0),
    )?;
    let slots: Vec<&str> = columns.iter().map(KeptColumn::slot).collect();
    let query = format!(
        "SELECT source_id, source_line, {} FROM trips JOIN kept_trips USING (row_id) ORDER BY 1, 2",
        slots.join(", ")
    );
    rows(connection, &query, [], |row| {
        let value = |place| {
            row.get::<_, usize>(2 + place)
                .ok()
                .and_then(|number| values.get(number - 1))
                .map_or("", String::as_str)
        };
        let own = by_source
            .entry(row.get(0)?)
            .or_insert_with(|| Cells::new(columns.iter().map(|column| &column.name)));
        own.push(row.get(1)?, (0..columns.len()).map(value));
        Ok(())
    })?;
    Ok(by_source)
}

/// What was chosen for `sources`, beyond the standard columns. The latest choice comes first.
pub fn choices<'a>(sources: impl DoubleEndedIterator<Item = &'a Source>) -> Vec<Keep> {
    #[derive(Default, serde::Deserialize)]
    struct Options {
        keep: Vec<Keep>,
    }

    let mut found = Vec::new();
    for source in sources.rev() {
        let options: Options = serde_json::from_str(&source.read_options).unwrap_or_default();
        let refused = options.keep.into_iter().filter(|keep| keep.name.is_empty());
        let kept = source.notes().kept.into_iter().filter(|(name, column)| {
            standard_name(column) != Some(name) || !is_kept_unasked(column)
        });
        for (name, column) in kept.chain(refused.map(|keep| (keep.name, keep.column))) {
            let keep = Keep {
                column,
                name,
                is_inherited: true,
            };
            if !found.contains(&keep) {
                found.push(keep);
            }
        }
    }
    found
}
