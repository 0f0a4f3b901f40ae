//! Owners, depots or drivers, each set against the others on the same routes in the same hours, so that nobody is
//! blamed for having the hard work.

use std::collections::BTreeMap;

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::members::Members;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::named_enum;
use crate::model::policy::VerdictCounts;
use crate::model::stats::peers::{Member, Part, day_effect, few_days_factor};
use crate::model::stats::{SIGNIFICANCE, Share};
use crate::model::words::{agree, clip, list, number};
use crate::questions::figures::counts::clean;
use crate::questions::figures::tally::{Tally, late_share, routes_of_each};
use crate::questions::scope::dimension::{DAY, Dimension, HOUR, ROUTE};
use crate::questions::scope::rows::Scope;
use crate::store::columns::Groups;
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
        RestsOnExcluded = "rests_on_excluded_trips",
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct AgainstPeers {
    /// Its late trips, were it late as often as everyone on the same routes in the same hours.
    pub expected_late_count: f64,
    /// Worse or better only where chance cannot explain it, allowing for how many were compared.
    pub against_expected: Standing,
}

/// One that would stand out if each of its trips told as much as any other.
struct Suspect {
    standing: Standing,
    /// For one that looks better, with late and on time swapped.
    member: Member,
}

pub struct Judged<'a> {
    pub key: &'a str,
    pub late_count: u64,
    pub standing: Standing,
}

/// By key.
pub fn judge(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    by: &Dimension,
) -> Result<BTreeMap<String, Standing>> {
    let mut found = BTreeMap::new();
    let mut suspects = BTreeMap::new();
    for (key, member) in entrants(cx, scope, by)? {
        if member.comparable_trips() < cx.policy.min_trips.max(LEAST_TRIPS) {
            found.insert(key, Standing::NoPeers);
            continue;
        }
        suspects.extend(Suspect::of(member).map(|suspect| (key.clone(), suspect)));
        found.insert(key, Standing::Chance);
    }
    let compared = found
        .values()
        .filter(|own| **own == Standing::Chance)
        .count();
    // Each may be found worse or better, and all of that shares half of the one time in twenty. The other half
    // is a margin, as how much days vary is only an estimate.
    let level = SIGNIFICANCE / (4 * compared.max(1)) as f64;
    suspects.retain(|_, suspect| suspect.member.chance(1.0) <= level);
    if suspects.is_empty() {
        return Ok(found);
    }
    let scope = scope.binding(&[(":suspects", json_list(Vec::from_iter(suspects.keys())))]);
    let each_suspect = by
        .term()
        .within("CASE WHEN {} IN (SELECT value FROM json_each(:suspects)) THEN {} ELSE '' END");
    let days = Members::read(cx, &scope, each_suspect, &DAY)?;
    let excluded = excluded_beyond_usual(cx, &scope, by)?;
    for (key, suspect) in suspects {
        if suspect.stands_out(&days.parts(&key), level) {
            let standing = suspect.allowing_for(excluded.get(&key).copied().unwrap_or(0.0));
            found.insert(key, standing);
        }
    }
    Ok(found)
}

/// By key, how many more of its trips were flagged or cancelled than if all groups had the same share of them.
fn excluded_beyond_usual(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    by: &Dimension,
) -> Result<HashMap<String, f64>> {
    let tally = Tally::new(scope, Grouping::counted([by.term()]));
    let groups = tally.counts::<String>(cx, "each one's flagged and cancelled trips")?;
    let share = |own: &VerdictCounts| {
        let excluded = own.flagged_trips + own.cancelled;
        Share::new(excluded, excluded + own.clean)
    };
    let all = groups
        .iter()
        .fold(Share::default(), |all, own| all.plus(share(&own.evidence)));
    let usual = all.late as f64 / all.total.max(1) as f64;
    let beyond = |own: Share| own.late as f64 - usual * own.total as f64;
    Ok(groups
        .into_iter()
        .map(|own| (own.key, beyond(share(&own.evidence))))
        .collect())
}

fn by_route_and_hour<'a>(scope: &'a Scope<'a>, by: &Dimension) -> Tally<'a> {
    Tally::new(
        scope,
        Grouping::counted([by.term(), ROUTE.term(), HOUR.term()]).only([clean()]),
    )
}

/// Each group, with its trips by route and hour. Where nobody else ran, they tell nothing.
fn entrants(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    by: &Dimension,
) -> Result<impl Iterator<Item = (String, Member)> + use<>> {
    let Groups {
        values: [keys, ..],
        each: mut cells,
    } = by_route_and_hour(scope, by).groups::<3>(cx, "for the test of chance")?;
    let mut alike = HashMap::<[u32; 2], Share>::default();
    for cell in &cells {
        let all = alike.entry([cell.keys[1], cell.keys[2]]).or_default();
        *all = all.plus(late_share(cell));
    }
    // One member is made at a time, as there may be a cell for every trip.
    cells.sort_unstable_by_key(|cell| cell.keys[0]);
    Ok((0..).zip(keys).filter_map(move |(place, key)| {
        let before = |place: u32| cells.partition_point(|cell| cell.keys[0] < place);
        let own = Some(&cells[before(place)..before(place + 1)]).filter(|own| !own.is_empty())?;
        let parts = own.iter().map(|cell| Part {
            own: late_share(cell),
            all: alike[&[cell.keys[1], cell.keys[2]]],
        });
        Some((
            key?,
            Member(
                parts
                    .filter(|part| part.own.total < part.all.total)
                    .collect(),
            ),
        ))
    }))
}

/// By key, the late trips expected of the `wanted` groups, or of all.
pub fn expected(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    by: &Dimension,
    wanted: Option<&[[Option<String>; 1]]>,
) -> Result<HashMap<String, f64>> {
    let mut scope = scope.clone();
    if let Some(wanted) = wanted {
        // No other route can add to it.
        let routes = routes_of_each(cx, &scope, by.term())?;
        let theirs = wanted
            .iter()
            .flatten()
            .flatten()
            .filter_map(|key| routes.get(key));
        let mut runs = Vec::from_iter(theirs.flatten().copied());
        runs.push(cx.data.routes.rows_of_none());
        runs.sort_unstable_by_key(|run| run.first);
        runs.dedup_by_key(|run| run.first);
        scope = scope.within(runs);
    }
    let tally = by_route_and_hour(&scope, by).wanting(wanted);
    let each = tally.rows(cx, sql!("trips/expected.sql"), &[], |row| {
        Ok((row.get("key")?, row.get("expected_late_count")?))
    })?;
    Ok(each.into_iter().collect())
}

impl Suspect {
    fn of(member: Member) -> Option<Self> {
        let (standing, member) = match member.score() {
            LEAST_SCORE.. => (Standing::Worse, member),
            score if score <= -LEAST_SCORE => (Standing::Better, member.mirrored()),
            _ => return None,
        };
        Some(Self { standing, member })
    }

    /// One that hides its late trips looks better, and makes the others look worse.
    fn allowing_for(&self, excluded_beyond_usual: f64) -> Standing {
        let gap = self.member.share().late as f64 - self.member.expected();
        let explained = match self.standing {
            Standing::Better => excluded_beyond_usual,
            _ => -excluded_beyond_usual,
        };
        if 2.0 * explained >= gap {
            Standing::RestsOnExcluded
        } else {
            self.standing
        }
    }

    /// Whether it still does, allowing for trips of one day being alike.
    fn stands_out(&self, days: &[Part], level: f64) -> bool {
        let own_days = days.iter().filter(|day| day.own.total > 0).count();
        own_days >= LEAST_DAYS
            && self
                .member
                .chance(day_effect(days) * few_days_factor(own_days, level))
                <= level
    }
}

/// The keys whose expected late trips [`in_words`] gives.
pub fn named<'a>(groups: &[Judged<'a>]) -> Vec<&'a str> {
    let first = |standing| {
        groups
            .iter()
            .filter(move |own| own.standing == standing)
            .take(NAMED)
    };
    first(Standing::Worse)
        .chain(first(Standing::Better))
        .map(|own| own.key)
        .collect()
}

/// Sentences, each with a space before it.
pub fn in_words(groups: &[Judged<'_>], expected: &HashMap<String, f64>) -> String {
    let those = |standing| groups.iter().filter(move |own| own.standing == standing);
    let stated = |standing, how: &str| {
        let each = those(standing).map(|own| {
            format!(
                "{} ({} late, against {} expected)",
                clip(own.key),
                number(own.late_count),
                expected.get(own.key).copied().unwrap_or_default()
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
        text = format!(" Allowing for routes and hours, {text}, by more than chance.");
    }
    if those(Standing::Chance).next().is_some() {
        text += if text.is_empty() {
            " Allowing for each one's routes and hours, the differences could be chance."
        } else {
            " The other differences could be chance."
        };
    }
    let unsure = list(
        those(Standing::RestsOnExcluded).map(|own| clip(own.key)),
        NAMED,
    );
    if !unsure.is_empty() {
        text += &format!(
            " For {unsure}, flagged and cancelled trips could explain half of the difference or more."
        );
    }
    let alone = list(those(Standing::NoPeers).map(|own| clip(own.key)), NAMED);
    if !alone.is_empty() && groups.len() > 1 {
        text += &format!(
            " {alone} cannot be compared fairly, as others seldom run the same routes at the same hours."
        );
    }
    text
}
