//! Owners, depots or drivers, each set against the others on the same routes in the same hours, so that nobody is
//! blamed for having the hard work.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::members::Members;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::named_enum;
use crate::model::stats::peers::{Member, Part, day_effect, few_days_factor};
use crate::model::stats::{SIGNIFICANCE, Share};
use crate::model::words::{agree, list, number};
use crate::questions::figures::counts::clean;
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dimension::{DAY, Dimension, HOUR, ROUTE};
use crate::questions::scope::rows::Scope;

use crate::store::grouping::Grouping;
use crate::store::sql;
use crate::store::statement::json_list;

/// Whatever `--min-trips` is, nobody is judged on fewer.
const LEAST_TRIPS: u64 = 5;
/// Fewer cannot show how much days vary.
const LEAST_DAYS: usize = 3;
/// Nearer than this many standard deviations to what was expected, no test could find anything.
const LEAST_SCORE: f64 = 1.5;

const NAMED: usize = 5;

named_enum! {
    Standing {
        Worse = "worse",
        Better = "better",
        Chance = "could_be_chance",
        NoPeers = "cannot_be_compared",
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct AgainstPeers {
    /// Its late trips, were it late as often as everyone on the same routes in the same hours.
    pub expected_late_count: f64,
    /// Worse or better only where chance cannot explain it, allowing for how many were compared.
    pub against_expected: Standing,
}

/// By key.
pub fn judge(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    by: &Dimension,
) -> Result<BTreeMap<String, AgainstPeers>> {
    let cells = Tally::of(
        cx,
        scope,
        Grouping::counted([by.term(), ROUTE.term(), HOUR.term()]).only([clean()]),
    )?;
    let members = cells.rows(cx, sql!("trips/expected.sql"), &[], |row| {
        let cells: Vec<[u64; 4]> =
            serde_json::from_str(row.get_ref("cell_list")?.as_str()?).unwrap_or_default();
        let part = |[own_late, own, late, all]: [u64; 4]| Part {
            own: Share::new(own_late, own),
            all: Share::new(late, all),
        };
        Ok((
            row.get::<_, String>("key")?,
            row.get("expected_late_count")?,
            Member(cells.into_iter().map(part).collect()),
        ))
    })?;
    let has_peers =
        |member: &Member| member.comparable_trips() >= cx.policy.min_trips.max(LEAST_TRIPS);
    // Each may be found worse or better, and all of that shares half of the one time in twenty. The other half
    // is a margin, as how much days vary is only an estimate.
    let level = SIGNIFICANCE
        / (4 * members
            .iter()
            .filter(|own| has_peers(&own.2))
            .count()
            .max(1)) as f64;

    let mut found = BTreeMap::new();
    let mut suspects = BTreeMap::new();
    for (key, expected_late_count, member) in members {
        let against_expected = if has_peers(&member) {
            Standing::Chance
        } else {
            Standing::NoPeers
        };
        if has_peers(&member) && member.score().abs() >= LEAST_SCORE {
            let (standing, side) = if member.score() > 0.0 {
                (Standing::Worse, member)
            } else {
                (Standing::Better, member.mirrored())
            };
            suspects.extend((side.chance(1.0) <= level).then(|| (key.clone(), (standing, side))));
        }
        found.insert(
            key,
            AgainstPeers {
                expected_late_count,
                against_expected,
            },
        );
    }
    if suspects.is_empty() {
        return Ok(found);
    }
    let scope = scope.binding(&[(":suspects", json_list(Vec::from_iter(suspects.keys())))]);
    let suspect = by
        .term()
        .within("CASE WHEN {} IN (SELECT value FROM json_each(:suspects)) THEN {} ELSE '' END");
    let days = Members::read(cx, &scope, suspect, &DAY)?;
    for (key, (standing, side)) in suspects {
        let parts = days.parts(&key);
        let own_days = parts.iter().filter(|day| day.own.total > 0).count();
        if own_days >= LEAST_DAYS
            && side.chance(day_effect(&parts) * few_days_factor(own_days, level)) <= level
        {
            found
                .entry(key)
                .and_modify(|own| own.against_expected = standing);
        }
    }
    Ok(found)
}

/// Of each group's name, late trips and standing: sentences, each with a space before it.
pub fn in_words(groups: &[(String, u64, AgainstPeers)]) -> String {
    let those = |standing| {
        groups
            .iter()
            .filter(move |own| own.2.against_expected == standing)
    };
    let stated = |standing, how: &str| {
        let each = those(standing).map(|(name, late, peers)| {
            format!(
                "{name} ({} late, against {} expected)",
                number(*late),
                peers.expected_late_count
            )
        });
        let verb = agree(those(standing).count() as u64, "is", "are");
        Some(list(each, NAMED))
            .filter(|names| !names.is_empty())
            .map(|names| format!("{names} {verb} {how}"))
    };
    let found = [
        stated(Standing::Worse, "worse"),
        stated(Standing::Better, "better"),
    ];
    let mut text = found
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", and ");
    if !text.is_empty() {
        text = format!(
            " Set against others on the same routes at the same hours, {text}, by more than chance."
        );
    }
    if those(Standing::Chance).next().is_some() {
        text += if text.is_empty() {
            " Allowing for each one's routes and hours, the differences could be chance."
        } else {
            " The other differences could be chance."
        };
    }
    let alone = list(those(Standing::NoPeers).map(|own| &own.0), NAMED);
    if !alone.is_empty() && groups.len() > 1 {
        text += &format!(
            " {alone} cannot be compared fairly, as others seldom run the same routes at the same hours."
        );
    }
    text
}
