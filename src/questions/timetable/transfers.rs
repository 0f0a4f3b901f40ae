//! What does the feed say about changing here?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::excluded::excluded_rows;
use super::shared::find_stop::{self, STOP, TO};
use super::shared::places::Place;
use super::shared::routes::Routes;
use super::shared::stops::{Stop, StopName};
use super::shared::versions::{self, TransferVersions};
use crate::answer::argument::{CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::{TIMETABLE, TRANSFERS};
use crate::model::rounding::minutes;
use crate::model::words::{count, list, number};
use crate::store::sql;
use crate::store::statement::json_list;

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
    arguments: TransferRules::arguments,
    needs: &[TIMETABLE, TRANSFERS],
    shows: &[Show::List {
        title: "",
        path: "transfers",
        columns: &[
            ("From", "from/stop_name"),
            ("Stop", "from/stop_id"),
            ("To", "to/stop_name"),
            ("Stop", "to/stop_id"),
            ("Kind", "kind"),
            ("Minutes", "min_transfer_min"),
            ("From line", "from_line"),
            ("To line", "to_line"),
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
    /// What riders call the two routes.
    from_line: Option<String>,
    to_line: Option<String>,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct TransferRules {
        stop: Option<String> = STOP.meaning(
            "Where the change starts: a stop or station's id, code or name. Without it, anywhere."
        ).positional(),
        to_stop: Option<String> = TO,
        ..[LIMIT, CURSOR],
    }
}

impl Question for TransferRules {
    const TOOL: Declaration = TOOL;
    type Body = TransferList;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<TransferList>> {
        let mut remarks = Remarks::default();

        let from = find_stop::optional(cx, self.stop.as_deref(), None)?;
        let to = find_stop::optional(cx, self.to_stop.as_deref(), None)?;
        let mut ranges = vec![1..=u32::MAX];
        if let Some(from) = &from {
            ranges.clear();
            for stop_no in related(from) {
                ranges.extend(Stop::numbered(cx, stop_no)?.transfers);
            }
        }
        let routes = Routes::of(cx)?;
        let line = |route_no: Option<u32>| Some(routes.numbered(route_no?)?.name().to_owned());
        let versions = TransferVersions::of(cx)?;
        let latest = cx.data.versions.number_on(None);
        let page = cx.page;
        let mut total = 0;
        let mut by_kind = [0; KINDS.len()];
        let mut longest_s = None;
        let mut transfers = Vec::new();
        for numbers in ranges {
            let range = [
                (":first_transfer_no", (*numbers.start()).into()),
                (":last_transfer_no", (*numbers.end()).into()),
                (
                    ":to_stop_nos",
                    to.as_ref().map(related).map(json_list).into(),
                ),
            ];
            cx.rows(sql!("timetable/transfers.sql"), &range, |row| {
                if versions.number(row.get("transfer_no")?) != latest {
                    return Ok(());
                }
                let transfer_type = row.get::<_, usize>("transfer_type")?.min(KINDS.len() - 1);
                let min_transfer_s: Option<i64> = row.get("min_transfer_time")?;
                longest_s = longest_s.max(min_transfer_s);
                if page.holds(total) {
                    transfers.push(Transfer {
                        from: StopName::read(row, 0)?,
                        to: StopName::read(row, 2)?,
                        from_route_id: row.get("from_route_id")?,
                        to_route_id: row.get("to_route_id")?,
                        from_trip_id: row.get("from_trip_id")?,
                        to_trip_id: row.get("to_trip_id")?,
                        transfer_type,
                        kind: KINDS[transfer_type],
                        min_transfer_s,
                        min_transfer_min: min_transfer_s.map(minutes),
                        source_line: row.get("source_line")?,
                        from_line: line(row.get("from_route_no")?),
                        to_line: line(row.get("to_route_no")?),
                    });
                }
                by_kind[transfer_type] += 1;
                total += 1;
                Ok(())
            })?;
        }
        remarks.is_page_of("transfers", total);

        let end = |word, stop: Option<Place>| {
            stop.map(|stop| format!(" {word} {}", stop.spoken()))
                .unwrap_or_default()
        };
        let between = end("from", from) + &end("to", to);
        let summary = summary(&between, by_kind, longest_s);
        remarks.extend(excluded_rows(cx));
        remarks.extend(versions::named(cx, None));
        let found = TransferList { total, transfers };
        Ok(remarks.reply(summary, found))
    }
}

fn summary(between: &str, by_kind: [u64; KINDS.len()], longest_s: Option<i64>) -> String {
    let kinds = KINDS.iter().zip(by_kind).filter(|&(_, rules)| rules > 0);
    let kinds = list(
        kinds.map(|(kind, rules)| {
            format!(
                "{} {}",
                number(rules),
                kind.replace('_', " ").replace("minimum", "with a minimum")
            )
        }),
        KINDS.len(),
    );
    let longest = longest_s
        .map(|seconds| format!(", by which a change needs up to {} min", minutes(seconds)));
    match by_kind.iter().sum() {
        0 => {
            format!(
                "The feed has no transfer rule{between}. That does not mean that a change is impossible."
            )
        }
        total => format!(
            "The feed has {}{between}: {kinds}{}.",
            count(total, "transfer rule"),
            longest.unwrap_or_default()
        ),
    }
}

/// A station's rules hold for its platforms, and its platforms' rules are part of changing there.
fn related(place: &Place) -> Vec<u32> {
    let members = place.members.iter().map(|member| member.stop_no);
    let stations = place.members.iter().filter_map(|member| member.parent_no);
    let mut seen = foldhash::HashSet::default();
    members
        .chain(place.calling_points.iter().copied())
        .chain(stations)
        .filter(|&stop_no| seen.insert(stop_no))
        .collect()
}
