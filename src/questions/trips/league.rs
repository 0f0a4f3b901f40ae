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

/// A group, with its trips by route and hour.
struct Entrant {
    key: String,
    expected_late_count: f64,
    member: Member,
}

/// One that would stand out if each of its trips told as much as any other.
struct Suspect {
    standing: Standing,
    /// For one that looks better, with late and on time swapped.
    member: Member,
}

pub struct Judged {
    pub name: String,
    pub late_count: u64,
    pub peers: AgainstPeers,
}

/// By key.
pub fn judge(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    by: &Dimension,
) -> Result<BTreeMap<String, AgainstPeers>> {
    let entrants = entrants(cx, scope, by)?;
    let has_peers =
        |member: &Member| member.comparable_trips() >= cx.policy.min_trips.max(LEAST_TRIPS);
    let compared = entrants.iter().filter(|own| has_peers(&own.member)).count();
    // Each may be found worse or better, and all of that shares half of the one time in twenty. The other half
    // is a margin, as how much days vary is only an estimate.
    let level = SIGNIFICANCE / (4 * compared.max(1)) as f64;
    let mut found = BTreeMap::new();
    let mut suspects = BTreeMap::new();
    for Entrant {
        key,
        expected_late_count,
        member,
    } in entrants
    {
        let against_expected = if has_peers(&member) {
            suspects.extend(Suspect::of(member, level).map(|suspect| (key.clone(), suspect)));
            Standing::Chance
        } else {
            Standing::NoPeers
        };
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
    let each_suspect = by
        .term()
        .within("CASE WHEN {} IN (SELECT value FROM json_each(:suspects)) THEN {} ELSE '' END");
    let days = Members::read(cx, &scope, each_suspect, &DAY)?;
    for (key, suspect) in suspects {
        if suspect.stands_out(&days.parts(&key), level) {
            found
                .entry(key)
                .and_modify(|own| own.against_expected = suspect.standing);
        }
    }
    Ok(found)
}

fn entrants(cx: &Context<'_>, scope: &Scope<'_>, by: &Dimension) -> Result<Vec<Entrant>> {
    let grouping = Grouping::counted([by.term(), ROUTE.term(), HOUR.term()]).only([clean()]);
    Tally::of(cx, scope, grouping)?.rows(cx, sql!("trips/expected.sql"), &[], |row| {
        let cells: Vec<[u64; 4]> =
            serde_json::from_str(row.get_ref("cell_list")?.as_str()?).unwrap_or_default();
        let part = |[own_late, own, late, all]: [u64; 4]| Part {
            own: Share::new(own_late, own),
            all: Share::new(late, all),
        };
        Ok(Entrant {
            key: row.get("key")?,
            expected_late_count: row.get("expected_late_count")?,
            member: Member(cells.into_iter().map(part).collect()),
        })
    })
}

impl Suspect {
    fn of(member: Member, level: f64) -> Option<Self> {
        let suspect = match member.score() {
            LEAST_SCORE.. => Self {
                standing: Standing::Worse,
                member,
            },
            score if score <= -LEAST_SCORE => Self {
                standing: Standing::Better,
                member: member.mirrored(),
            },
            _ => return None,
        };
        (suspect.member.chance(1.0) <= level).then_some(suspect)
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

/// Sentences, each with a space before it.
pub fn in_words(groups: &[Judged]) -> String {
    let those = |standing| {
        groups
            .iter()
            .filter(move |own| own.peers.against_expected == standing)
    };
    let stated = |standing, how: &str| {
        let each = those(standing).map(|own| {
            format!(
                "{} ({} late, against {} expected)",
                own.name,
                number(own.late_count),
                own.peers.expected_late_count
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
    let alone = list(those(Standing::NoPeers).map(|own| &own.name), NAMED);
    if !alone.is_empty() && groups.len() > 1 {
        text += &format!(
            " {alone} cannot be compared fairly, as others seldom run the same routes at the same hours."
        );
    }
    text
}
