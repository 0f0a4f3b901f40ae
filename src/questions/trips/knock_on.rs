//! Knock-on delay: a trip that starts late because its bus came in late.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::capability::{DEPARTURES, VEHICLES};
use crate::model::day::DateRange;
use crate::model::words::{count, decimal, number};
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dimension::{ROUTE, VEHICLE};
use crate::questions::scope::rows::Scope;
use crate::questions::scope::statement::in_runs;
use crate::store::grouping::{Grouping, Term};
use crate::store::row::{self, Row};
use crate::store::sql;
use crate::store::statement::{Parameter, Sql, json_list};

/// The trips of a scope's buses on every route, which sql/trips/linked.sql needs.
pub struct Duties<'a> {
    scope: &'a Scope<'a>,
    parameters: [Parameter; 2],
}

impl<'a> Duties<'a> {
    pub fn of(cx: &Context<'_>, scope: &'a Scope<'a>) -> Result<Self> {
        let keys = |scope: &Scope<'_>, key: Term, purpose| -> Result<Vec<String>> {
            let groups = Tally::new(scope, Grouping::counted([key])).counts(cx, purpose)?;
            Ok(groups.into_iter().map(|group| group.key).collect())
        };
        let buses = (
            ":buses",
            json_list(keys(scope, VEHICLE.term(), "the buses to follow")?),
        );
        let dates = scope.dates.map(|dates| DateRange {
            from: dates.from.plus(-1),
            to: dates.to.plus(1),
        });
        let is_among = VEHICLE
            .term()
            .within("{} IN (SELECT value FROM json_each(:buses))");
        let everywhere =
            Scope::unfiltered(cx, None, dates)?.narrowed(is_among, std::slice::from_ref(&buses));
        // Flagged rows with no route took a bus's time too.
        let no_route = cx.data.routes.rows_of_none();
        let mut runs = vec![[no_route.first, no_route.last]];
        for id in keys(&everywhere, ROUTE.term(), "the routes that they run")? {
            let own = Scope::unfiltered(cx, cx.data.routes.with_id(&id), dates)?;
            runs.extend(own.runs.iter().map(|run| [run.first, run.last]));
        }
        Ok(Self {
            scope,
            parameters: [buses, (":duty_runs", json_list(runs))],
        })
    }

    /// Runs `sql`, which has `{trips/linked}`.
    pub fn rows<T>(
        &self,
        cx: &Context<'_>,
        sql: Sql,
        keys: &[Term],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let sql = sql.fill("duty_rows", &in_runs(":duty_runs"));
        cx.rows(
            self.scope.statement(sql, keys, &[]),
            &self.scope.parameters(cx, &self.parameters),
            read,
        )
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct KnockOn {
    /// Late trips with both departure times.
    late_count: u64,
    /// Those whose bus ended its previous trip after they were due out; null where that cannot be told.
    after_late_inbound_count: Option<u64>,
    /// Those that would have been on time without what they inherited.
    late_only_by_inheritance_count: Option<u64>,
    /// Those whose bus has overlapping trips, so that its previous trip is not known.
    overlapping_count: u64,
    /// Those that name no bus, or whose bus's previous trip is flagged.
    unknown_inbound_count: u64,
    /// Of their late starts, the minutes spent waiting for the bus to come in, and the rest.
    inherited_min: Option<f64>,
    own_min: Option<f64>,
    /// The median scheduled layover before those that waited.
    layover_min: Option<f64>,
    /// The layover that would have absorbed the late inbound bus for nine in ten of them.
    layover_to_absorb_min: Option<i64>,
    #[serde(skip_deserializing)]
    pub explanation: String,
}

impl KnockOn {
    pub fn of(cx: &Context<'_>, duties: &Duties<'_>) -> Result<Self> {
        let found = duties.rows(cx, sql!("trips/knock_on.sql"), &[], row::read::<Self>)?;
        let found = found.into_iter().next().unwrap_or_default();
        let explanation = found.obstacle(cx).map_or_else(
            || found.explain(),
            |why| format!("Knock-on delay cannot be told: {why}."),
        );
        Ok(Self {
            explanation,
            ..found
        })
    }

    fn obstacle(&self, cx: &Context<'_>) -> Option<&'static str> {
        match () {
            () if !cx.data.capabilities.has(DEPARTURES) => {
                Some("the export has no scheduled and actual departures")
            }
            () if !cx.data.capabilities.has(VEHICLES) => Some("the export names no vehicles"),
            () if self.after_late_inbound_count.is_some() => None,
            () if self.overlapping_count >= self.unknown_inbound_count => {
                Some("the buses' trips overlap, so which came before which is not known")
            }
            () => Some("most late trips name no bus, or follow a trip that was not measured"),
        }
    }

    fn explain(&self) -> String {
        let untold = match self.overlapping_count + self.unknown_inbound_count {
            0 => String::new(),
            trips => format!(
                " For {}, the bus's previous trip is not known.",
                count(trips, "late trip")
            ),
        };
        let (Some(knocked @ 1..), Some(layover)) =
            (self.after_late_inbound_count, self.layover_min)
        else {
            return format!("No late trip is known to have waited for its bus to come in.{untold}");
        };
        format!(
            "{} Of the late starts, {} min were inherited in that way and {} were not. \
             The layover is {layover} min.{untold}",
            self.waits_in_words(knocked),
            decimal(self.inherited_min.unwrap_or_default()),
            decimal(self.own_min.unwrap_or_default()),
        )
    }

    /// Nearly every late trip waited for its bus, and that was most of its late start.
    pub fn explains_late_starts(&self) -> bool {
        let waited = self.after_late_inbound_count.unwrap_or(0);
        waited > 0 && 20 * waited >= 19 * self.late_count && self.inherited_min >= self.own_min
    }

    /// For a summary, with a space before it, or nothing. A few such trips among many are no finding.
    pub fn sentence(&self) -> String {
        match self.after_late_inbound_count {
            Some(knocked @ 1..) if 5 * knocked >= self.late_count => {
                format!(" {}", self.waits_in_words(knocked))
            }
            None if self.overlapping_count > 0 => format!(" {}", self.explanation),
            _ => String::new(),
        }
    }

    fn waits_in_words(&self, knocked: u64) -> String {
        format!(
            "{} of {} followed a bus that came in after they were due out.",
            number(knocked),
            count(self.late_count, "late trip")
        )
    }
}
