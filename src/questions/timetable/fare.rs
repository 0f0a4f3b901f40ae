//! What does this ride cost?

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::excluded::excluded_rows;
use super::shared::fares::{self, Fare};
use super::shared::find_stop::{self, FROM, TO};
use super::shared::routes::{self, ROUTE};
use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::error::misuse;
use crate::model::capability::{FARES, TIMETABLE};
use crate::model::rounding::price;
use crate::model::words::{count, list, quoted};
use crate::store::sql;

const TOOL: Declaration = Declaration {
    name: "get_fare",
    command: "fare",
    title: "What a ride costs",
    description: "Gives the fares that the feed's rules allow between two stops, cheapest first, by route, zones at \
                  each end and zones passed. With no stops, it lists the fares of a route, or all of them. It does \
                  not add up several tickets: for a journey with changes, ask for each leg.",
    example: "\"Central Depot\" \"Harbour Gate\"",
    arguments: || vec![FROM, TO, ROUTE, LIMIT, CURSOR],
    needs: &[TIMETABLE, FARES],
    shows: &[Show::List {
        title: "",
        path: "fares",
        columns: &[
            ("Fare", "fare_id"),
            ("Price", "price"),
            ("Currency", "currency"),
            ("Pay", "payment"),
            ("Changes", "changes_allowed"),
            ("Routes", "route_ids"),
        ],
    }],
};

#[derive(Serialize, JsonSchema)]
pub struct FareList {
    total: usize,
    /// No one trip makes the journey, so the fares are only those that could hold.
    needs_a_change: bool,
    fares: Vec<Fare>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct GetFare {
    from_stop: Option<String>,
    to_stop: Option<String>,
    route_id: Option<String>,
}

impl Question for GetFare {
    const TOOL: Declaration = TOOL;
    type Body = FareList;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<FareList>> {
        let mut remarks = Remarks::default();

        let route = routes::optional(cx, self.route_id.as_deref())?;
        let route_no = route.as_ref().map(|route| route.route_no);
        let mut subject = route
            .map(|route| format!(" on {}", route.spoken()))
            .unwrap_or_default();
        let (mut fares, mut needs_a_change) = (fares::all(cx)?, false);
        let valid: BTreeSet<u32> = match (
            find_stop::optional(cx, self.from_stop.as_deref())?,
            find_stop::optional(cx, self.to_stop.as_deref())?,
        ) {
            (Some(from), Some(to)) => {
                subject += &format!(" from {} to {}", from.name.spoken(), to.name.spoken());
                let rides = fares::rides(cx, &from, &to, route_no)?;
                needs_a_change = rides.is_empty();
                if needs_a_change && (route_no.is_some() || from.stop_no == to.stop_no) {
                    let reason = format!("No trip runs{subject}.");
                    return Err(Refusal::new(
                        reason,
                        "find_journey gives the legs; ask for each one's fare.",
                    )
                    .into());
                }
                match needs_a_change {
                    true => fares::with_a_change(cx, [&from, &to], &fares)?,
                    false => fares::price_rides(cx, &mut remarks, &rides, &mut fares)?,
                }
            }
            (None, None) => {
                remarks.caveat(
                "Which of these holds may depend on the stops; give from_stop and to_stop for one ride.",
            );
                let route = [(":route_no", route_no.into())];
                cx.rows(sql!("timetable/route_fares.sql"), &route, |row| row.get(0))?
                    .into_iter()
                    .collect()
            }
            _ => misuse!("get_fare needs both from_stop and to_stop, or neither."),
        };
        let mut fares: Vec<Fare> = valid
            .iter()
            .filter_map(|fare_no| fares.remove(fare_no))
            .collect();
        fares.sort_by_cached_key(|fare| (fare.currency.clone(), price(&fare.price)));

        let spoken = |fare: &Fare| {
            format!(
                "{} {} ({})",
                fare.price,
                fare.currency,
                quoted(&fare.fare_id)
            )
        };
        let summary = match fares.as_slice() {
            [] => {
                let reason = format!(
                    "The feed has no single fare{subject}. That does not mean that it is free."
                );
                let possible = "Where the journey has changes, find_journey gives the legs; ask for each one's fare.";
                return Err(Refusal::new(reason, possible).into());
            }
            _ if needs_a_change => {
                remarks.caveat(
                "These allow a change and fit both ends. Check their routes, zones and limits against the journey \
                 from find_journey, if it finds one.",
            );
                let fares = list(fares.iter().map(spoken), 4);
                format!(
                    "No one trip runs{subject}, so the fare depends on the journey. What may cover one with changes: {fares}."
                )
            }
            [only] => format!("The fare{subject} is {}.", spoken(only)),
            _ => format!(
                "The feed has {}{subject}: {}.",
                count(fares.len() as u64, "fare"),
                list(fares.iter().map(spoken), 4)
            ),
        };
        remarks.extend(excluded_rows(cx));
        let found = FareList {
            total: fares.len(),
            needs_a_change,
            fares: remarks.page_of(cx.page, "fares", fares),
        };
        Ok(remarks.reply(summary, found))
    }
}
