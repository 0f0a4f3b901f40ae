//! What does the feed say about changing here?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::excluded::excluded_rows;
use super::shared::find_stop::{self, STOP, TO};
use super::shared::stops::{Stop, StopName};
use crate::answer::argument::{Argument, CURSOR, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::{TIMETABLE, TRANSFERS};
use crate::model::rounding::minutes;
use crate::model::words::{count, list, number};
use crate::store::sql;

/// By `transfer_type`.
const KINDS: [&str; 6] = [
    "recommended",
    "timed",
    "minimum_time",
    "not_possible",
    "in_seat",
    "not_in_seat",
];

const TOOL: Declaration = Declaration {
    name: "get_transfers",
    command: "transfers",
    title: "The feed's rules for changing at a stop",
    description: "Lists the transfer rules that start at a stop, its station or its platforms: recommended, timed, \
                  needing a minimum time, not possible, or staying on board. No rule does not mean no change; \
                  find_journey works out actual connections.",
    example: "\"Central Depot\"",
    arguments: || {
        vec![
        Argument {
            help: "Where the change starts: a stop or station's id, code or name. Without it, anywhere.",
            ..STOP
        }
        .positional(),
        TO,
        LIMIT,
        CURSOR,
    ]
    },
    needs: &[TIMETABLE, TRANSFERS],
    shows: &[Show::List {
        title: "",
        path: "transfers",
        columns: &[
            ("From", "from/stop_id"),
            ("To", "to/stop_id"),
            ("Kind", "kind"),
            ("Minutes", "min_transfer_min"),
            ("From route", "from_route_id"),
            ("To route", "to_route_id"),
            ("From trip", "from_trip_id"),
            ("To trip", "to_trip_id"),
        ],
    }],
};

#[derive(Serialize, JsonSchema)]
pub struct TransferList {
    total: usize,
    transfers: Vec<Transfer>,
}

#[derive(Serialize, JsonSchema)]
struct Transfer {
    from: StopName,
    to: StopName,
    /// Null for any; likewise the next three.
    from_route_id: Option<String>,
    to_route_id: Option<String>,
    from_trip_id: Option<String>,
    to_trip_id: Option<String>,
    transfer_type: usize,
    kind: &'static str,
    min_transfer_s: Option<i64>,
    min_transfer_min: Option<f64>,
    /// In transfers.txt.
    source_line: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct TransferRules {
    stop: Option<String>,
    to_stop: Option<String>,
}

impl Question for TransferRules {
    const TOOL: Declaration = TOOL;
    type Body = TransferList;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<TransferList>> {
        let mut remarks = Remarks::default();

        let (from, to) = (
            find_stop::optional(cx, self.stop.as_deref())?,
            find_stop::optional(cx, self.to_stop.as_deref())?,
        );
        let ranges = from
            .as_ref()
            .map_or(Ok(vec![(1, u32::MAX)]), |stop| rule_ranges(cx, stop))?;
        let (page, mut total, mut by_kind, mut transfers) =
            (cx.page, 0, [0; KINDS.len()], Vec::new());
        for (first, last) in ranges {
            let to_stop_no = to.as_ref().map(|stop| stop.stop_no);
            let range = [
                (":first_transfer_no", first.into()),
                (":last_transfer_no", last.into()),
                (":to_stop_no", to_stop_no.into()),
            ];
            cx.rows(sql!("timetable/transfers.sql"), &range, |row| {
                let transfer_type = row.get::<_, usize>(8)?.min(KINDS.len() - 1);
                if page.holds(total) {
                    let min_transfer_s: Option<i64> = row.get(9)?;
                    transfers.push(Transfer {
                        from: StopName::read(row, 0)?,
                        to: StopName::read(row, 2)?,
                        from_route_id: row.get(4)?,
                        to_route_id: row.get(5)?,
                        from_trip_id: row.get(6)?,
                        to_trip_id: row.get(7)?,
                        transfer_type,
                        kind: KINDS[transfer_type],
                        min_transfer_s,
                        min_transfer_min: min_transfer_s.map(minutes),
                        source_line: row.get(10)?,
                    });
                }
                by_kind[transfer_type] += 1;
                total += 1;
                Ok(())
            })?;
        }
        remarks.is_page_of("transfers", total);

        let end = |word, stop: Option<Stop>| {
            stop.map(|stop| format!(" {word} {}", stop.name.spoken()))
                .unwrap_or_default()
        };
        let between = end("from", from) + &end("to", to);
        let kinds = KINDS.iter().zip(by_kind).filter(|kind| kind.1 > 0);
        let kinds = list(
            kinds.map(|(kind, rules)| format!("{} {}", number(rules), kind.replace('_', " "))),
            KINDS.len(),
        );
        let summary = match total {
            0 => {
                format!(
                    "The feed has no transfer rule{between}. That does not mean that a change is impossible."
                )
            }
            _ => format!(
                "The feed has {}{between}: {kinds}.",
                count(total as u64, "transfer rule")
            ),
        };
        remarks.extend(excluded_rows(cx));
        let found = TransferList { total, transfers };
        Ok(remarks.reply(summary, found))
    }
}

/// A station's rules hold for its platforms, and its platforms' rules are part of changing there.
fn rule_ranges(cx: &Context<'_>, stop: &Stop) -> Outcome<Vec<(u32, u32)>> {
    let mut ranges = Vec::from_iter(stop.transfers);
    for related in stop
        .platforms(cx)?
        .into_iter()
        .map(|platform| platform.0)
        .chain(stop.parent_no)
    {
        ranges.extend(Stop::numbered(cx, related)?.transfers);
    }
    Ok(ranges)
}
