//! The routes and parties that an answer shows, and so the doubts and aliases that it must state.

use foldhash::HashSet;

use super::search::{ROUTE_ID, VEHICLE_PLATE};
use super::{missing, renamed};
use crate::answer::context::Context;
use crate::answer::reply::Doubt;
use crate::error::Result;
use crate::model::aliases::{Alias, ROUTE, VEHICLE};
use crate::model::day::DateRange;
use crate::model::doubt::absences::MEMORY_WEEKS;
use crate::model::kept::{OPERATOR, standard_name};
use crate::model::words::{clip, count, list, quoted};
use crate::questions::figures::tally::Tally;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::{Grouping, Term};
use crate::store::sql;

const ALIASES_NAMED: usize = 3;

#[derive(Debug)]
pub struct Shown<'a> {
    scope: &'a Scope<'a>,
    /// Those of sql/scope/described.sql that it is grouped or filtered by, and the route.
    columns: Vec<&'static str>,
}

impl<'a> Shown<'a> {
    pub fn of(scope: &'a Scope<'a>, groupings: &[Grouping]) -> Self {
        let keys = groupings.iter().flat_map(|grouping| grouping.keys.clone());
        let terms = keys.chain(scope.terms(true));
        Self {
            scope,
            columns: terms.map(|term| term.column).chain([ROUTE_ID]).collect(),
        }
    }

    /// For an answer that gives each row's kept values.
    pub fn add_kept(&mut self, cx: &Context<'_>) {
        self.columns
            .extend(cx.data.kept.iter().map(|kept| kept.slot()));
    }

    /// Those of `items` whose `name` in `column` is among the rows asked about. Names are compared as they are clipped.
    fn only_shown<T>(
        &self,
        cx: &Context<'_>,
        column: &'static str,
        mut items: Vec<T>,
        name: impl Fn(&T) -> String,
    ) -> Result<Vec<T>> {
        let names: HashSet<String> = match self.scope.route {
            _ if items.is_empty() || !self.columns.contains(&column) => return Ok(Vec::new()),
            Some(route) if column == ROUTE_ID => HashSet::from_iter([clip(&route.id)]),
            // A route that has lost all of its rows is still part of the network.
            None if column == ROUTE_ID && !self.scope.is_filtered() => return Ok(items),
            _ => cx.unnoted(|cx| {
                let tally = Tally::new(self.scope, Grouping::rows([Term::column(column)]));
                let names = tally.rows(cx, sql!("doubts/shown.sql"), &[], |row| {
                    Ok(clip(row.get_ref("key")?.as_str()?))
                })?;
                Ok(HashSet::from_iter(names))
            })?,
        };
        items.retain(|item| names.contains(&name(item)));
        Ok(items)
    }

    pub fn doubts(&self, cx: &Context<'_>) -> Result<Vec<Doubt>> {
        let Some(dates) = self.scope.covered else {
            return Ok(Vec::new());
        };
        // Patterns and baselines look back, and a name's last weeks matter as much as its successor's first.
        let around = DateRange {
            from: dates.from.plus(-7 * MEMORY_WEEKS),
            to: dates.to.plus(7 * MEMORY_WEEKS),
        };
        let mut of_routes = renamed::of(cx, ROUTE_ID, around)?;
        let route = self.scope.route.map(|route| route.id.as_str());
        of_routes.extend(missing::of_routes(cx, route, dates)?);
        let mut doubts =
            self.only_shown(cx, ROUTE_ID, of_routes, |doubt| doubt.route_id.clone())?;
        for column in party_columns(cx).filter(|column| self.columns.contains(column)) {
            let party = |doubt: &Doubt| doubt.party.clone().unwrap_or_default();
            doubts.extend(self.only_shown(cx, column, renamed::of(cx, column, around)?, party)?);
        }
        Ok(doubts)
    }

    /// It names the aliases of what is shown, and only counts the others, which may be another party's.
    pub fn aliases(&self, cx: &Context<'_>) -> Result<Option<String>> {
        let aliases = &cx.data.aliases;
        let all: Vec<&Alias> = aliases.joining().collect();
        let kept = cx
            .data
            .kept
            .iter()
            .map(|kept| (kept.name.as_str(), kept.slot()));
        let mut shown = Vec::new();
        for (called, column) in [(ROUTE, ROUTE_ID), (VEHICLE, VEHICLE_PLATE)]
            .into_iter()
            .chain(kept)
        {
            let own = all.iter().copied().filter(|line| line.column == called);
            let name = |line: &&Alias| clip(aliases.resolve(called, &line.name));
            shown.extend(self.only_shown(cx, column, own.collect(), name)?);
        }
        let each = shown.iter().map(|line| {
            format!(
                "{} {} counts as {}",
                line.column,
                quoted(&line.alias),
                quoted(&line.name)
            )
        });
        let others = all.iter().filter(|line| line.column != ROUTE).count() as u64;
        let said = match (shown.len(), others) {
            (0, 0) => return Ok(None),
            (0, _) => format!(
                "Sealed aliases make {} count as another",
                count(others, "name")
            ),
            _ => format!("By the sealed aliases, {}", list(each, ALIASES_NAMED)),
        };
        Ok(Some(format!("{said}; the table aliases has them all.")))
    }
}

/// The kept columns that say who is paid.
fn party_columns<'a>(cx: &Context<'a>) -> impl Iterator<Item = &'static str> + use<'a> {
    let of_contract = cx.data.terms.as_ref().map(|terms| terms.party_column());
    let kept = cx.data.kept.iter();
    kept.filter(move |kept| {
        standard_name(&kept.name) == Some(OPERATOR) || of_contract == Some(kept.slot())
    })
    .map(|kept| kept.slot())
}
