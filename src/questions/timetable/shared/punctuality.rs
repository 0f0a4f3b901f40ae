//! How often a timetabled trip has been late, in a file that also holds an export.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::capability::SERVICE_DELIVERED;
use crate::model::words::number;
use crate::store::row;
use crate::store::sql;
use crate::store::statement::json_list;

/// Of the export's measured trips of this route, start time and ends.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Punctuality {
    trip_count: u64,
    late_count: u64,
    late_pct: f64,
}

impl Punctuality {
    /// By run number. A run with fewer trips than a verdict takes has none.
    pub fn of_runs(
        cx: &Context<'_>,
        remarks: &mut Remarks,
        run_nos: BTreeSet<u32>,
    ) -> Result<BTreeMap<u32, Self>> {
        if run_nos.is_empty() || !cx.data.capabilities.has(SERVICE_DELIVERED) {
            return Ok(BTreeMap::new());
        }
        let parameters = [
            (":run_nos", json_list(run_nos)),
            (":late_from_s", cx.policy.late_from_s().into()),
            (":min_trips", (cx.policy.min_trips as i64).into()),
        ];
        let found = cx.rows(sql!("timetable/punctuality.sql"), &parameters, |row| {
            Ok((row.get(0)?, row::read(row)?))
        })?;
        if !found.is_empty() {
            remarks.caveat(format!(
                "punctuality counts the export's measured trips that were late by {} at their \
                 last stop, where there are at least {}. It is not a forecast for this stop.",
                cx.policy.late_in_words(),
                cx.policy.min_trips
            ));
        }
        Ok(found.into_iter().collect())
    }

    /// `late on 2 of its 5 measured trips`.
    pub fn spoken(self) -> String {
        format!(
            "late on {} of its {} measured trips",
            number(self.late_count),
            number(self.trip_count)
        )
    }
}
