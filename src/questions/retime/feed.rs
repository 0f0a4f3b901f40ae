//! A proposal as changes to the sealed timetable's stop times.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::departures::ProposedDeparture;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::id::fold;
use crate::store::sql;
use crate::store::statement::json_list;

#[derive(Default)]
pub struct FeedChanges<'a> {
    /// The seconds to add, by `stop_time_no`.
    pub shifts: HashMap<i64, i64>,
    pub trip_count: u64,
    /// Those for which the timetable has no trip of their own.
    pub unmatched: Vec<&'a ProposedDeparture>,
}

impl<'a> FeedChanges<'a> {
    pub fn of(cx: &Context<'_>, changed: &'a [ProposedDeparture]) -> Result<Self> {
        let row_ids = Vec::from_iter(changed.iter().flat_map(|own| &own.row_ids));
        let matches = cx.rows(
            sql!("retime/feed_trips.sql"),
            &[(":row_ids", json_list(row_ids))],
            |row| Ok((row.get("row_id")?, row.get("trip_no")?)),
        )?;
        let matches = HashMap::<i64, i64>::from_iter(matches);
        let mut found = Self::default();
        for departure in changed {
            let trips = departure
                .row_ids
                .iter()
                .filter_map(|row_id| matches.get(row_id));
            let trips = BTreeSet::from_iter(trips);
            if trips.is_empty() {
                found.unmatched.push(departure);
            }
            for &trip_no in trips {
                let calls = cx.rows(
                    sql!("retime/feed_calls.sql"),
                    &[(":trip_no", trip_no.into())],
                    |row| Ok((row.get("stop_time_no")?, row.get("stop_id")?)),
                )?;
                found.retime(departure, &calls);
            }
        }
        Ok(found)
    }

    /// Time that no segment claims goes to the last stop, where no rider can miss a bus for its being early.
    fn retime(&mut self, departure: &ProposedDeparture, calls: &[(i64, String)]) {
        let mut shift_s = departure.change.later_s();
        let mut call_numbers = HashMap::<String, u32>::default();
        for (place, (stop_time_no, stop_id)) in calls.iter().enumerate() {
            let stop_id = fold(stop_id).to_string();
            let call_no = call_numbers.entry(stop_id.clone()).or_default();
            *call_no += 1;
            let segments = departure
                .segments
                .iter()
                .filter(|own| own.to_call_no == *call_no);
            let ending_here = segments.filter(|own| place > 0 && fold(&own.to_stop_id) == stop_id);
            shift_s += ending_here.map(|own| own.added_s).sum::<i64>();
            if place + 1 == calls.len() {
                shift_s = departure.change.end_s();
            }
            self.shifts.insert(*stop_time_no, shift_s);
        }
        self.trip_count += 1;
    }
}
