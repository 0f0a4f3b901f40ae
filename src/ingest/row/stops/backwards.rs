//! Flags the times at which a bus reaches a stop before it has left an earlier one.

use crate::ingest::ledger::{Flag, Ledger};
use crate::ingest::row::rules::add_flag;
use crate::ingest::visits::calls::Call;
use crate::model::flag::Code;
use crate::model::trip::{Field, iso_time};
use crate::model::visit::{Fault, StopRole};

/// Times at stops that are close together may cross by this much, through rounding and drifting clocks.
const SLACK_S: i64 = 120;

/// `ledger` is one export's.
pub fn flag(ledger: &mut Ledger) {
    for place in 0..ledger.rows.len() {
        let row = &ledger.rows[place];
        let Some(arrived) = flag_visits(ledger.calls.of_mut(row.origin())) else {
            continue;
        };
        let is_told = |flag: &Flag| flag.code == Code::ArrivalBeforeDeparture;
        if !ledger.flags_of(row).iter().any(is_told) {
            let text = iso_time(arrived, row.offset_min.map(|offset| offset.get().into()));
            let flag = Flag::new(Code::TimesRunBackwards, Some(Field::ActualArrival), &text);
            add_flag(ledger, place, flag);
        }
    }
}

/// Of two visits that cross, either may be wrong, so both are flagged. Gives the trip's arrival, if that comes before
/// the bus left any earlier stop.
fn flag_visits(calls: &mut [Call]) -> Option<i64> {
    let mut previous: Option<(&mut Call, i64)> = None;
    let mut latest = i64::MIN;
    let mut early_arrival = None;
    for call in calls
        .iter_mut()
        .filter(|call| !call.is_repeat && !call.is_skipped)
    {
        let arrived = call.time(Field::ActualArrival);
        if call.role == StopRole::Last {
            early_arrival = arrived.filter(|arrived| arrived + SLACK_S < latest);
        }
        let Some(left) = call.passed().filter(|_| call.fault.is_none()) else {
            continue;
        };
        if let Some((before, left_before)) = previous
            && arrived.unwrap_or(left) + SLACK_S < left_before
        {
            before.fault = Some(Fault::TimesRunBackwards);
            call.fault = Some(Fault::TimesRunBackwards);
        }
        latest = latest.max(left);
        previous = Some((call, left));
    }
    early_arrival
}
