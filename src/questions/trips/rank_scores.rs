//! Every route's place in a ranking. Only those that the answer shows are measured in full.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::rank_order::{Order, Scored};
use super::rank_summary::{DESCRIBED, WORST};
use crate::answer::context::Context;
use crate::error::{Error, Result};
use crate::model::stats::days::Days;
use crate::questions::figures::disclose::{Disclosures, judge};
use crate::questions::figures::measures::{Figures, Keys};
use crate::questions::figures::tally::Tally;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::{Grouping, Measure};

type Wanted = [Option<String>; 1];

pub struct Scores<'a> {
    pub network: Figures,
    /// In order of id.
    pub routes: Vec<Scored<'a>>,
    pub disclosures: Disclosures<'a>,
}

pub fn of<'a>(
    cx: &Context<'a>,
    scope: &'a Scope<'a>,
    order: Order,
    top: Option<usize>,
) -> Result<Scores<'a>> {
    let by_route = |measure| Tally::new(scope, Grouping::by_route(measure));
    let most_shown = top.unwrap_or(usize::MAX).min(cx.page.limit);
    let measures_all = most_shown >= cx.data.routes.all.len() || !order.goes_by_counts();
    let ((network, measured, disclosures), standings) = cx.both(
        scope.row_count(),
        |cx| {
            let ([measured], disclosures) =
                judge(cx, scope, [Grouping::by_route(Measure::Measured)])?;
            Ok((
                measured.figures_in_all(cx, &disclosures, "network")?,
                measured,
                disclosures,
            ))
        },
        |cx| match measures_all {
            true => Ok(Vec::new()),
            false => by_route(Measure::Standing).standings(cx),
        },
    )?;
    let mut routes = BTreeMap::new();
    let add = |routes: &mut BTreeMap<_, _>,
               groups: Vec<(Keys, Figures)>,
               days: &HashMap<String, Days>| {
        routes.extend(groups.into_iter().filter_map(|([id, _], figures)| {
            let (id, route) = id
                .as_ref()
                .and_then(|id| Some((id, cx.data.routes.with_id(id)?)))?;
            Some((
                route.number,
                Scored::new(route, figures, days.get(id), order, &cx.policy),
            ))
        }));
    };
    let measure = |routes: &mut BTreeMap<_, _>, wanted: Option<&[Wanted]>| {
        let (groups, days) = cx.both(
            scope.row_count(),
            |cx| {
                measured.clone().wanting(wanted).figures_of_each(
                    cx,
                    &disclosures,
                    "ranked|unranked.*",
                )
            },
            |cx| by_route(Measure::Daily).wanting(wanted).days_by_route(cx),
        )?;
        add(routes, groups, &days);
        Ok::<_, Error>(())
    };
    add(&mut routes, standings, &HashMap::default());
    if measures_all {
        measure(&mut routes, None)?;
    } else {
        let shown = shown(cx, in_order(cx, routes.values(), order), order, top);
        measure(&mut routes, Some(&shown))?;
        let rivals = may_be_firmest(&in_order(cx, routes.values(), order)[0]);
        if !rivals.is_empty() {
            measure(&mut routes, Some(&rivals))?;
        }
    }
    Ok(Scores {
        network,
        routes: routes.into_values().collect(),
        disclosures,
    })
}

/// Those that are ranked, worst first; and the rest, led by those with too few trips.
pub fn in_order<'a, 'b>(
    cx: &Context<'_>,
    routes: impl Iterator<Item = &'a Scored<'b>>,
    order: Order,
) -> [Vec<&'a Scored<'b>>; 2] {
    let has_enough = |own: &Scored<'_>| !own.has_too_few(&cx.policy);
    let (mut ranked, mut unranked): (Vec<_>, Vec<_>) =
        routes.partition(|own| has_enough(own) && own.share.late > 0);
    ranked.sort_by(|a, b| order.worse_first(a, b));
    unranked.sort_by_key(|own| (has_enough(own), Reverse(own.share.late)));
    [ranked, unranked]
}

/// The routes on the page or in the summary, and any that tie with them until their medians are known.
fn shown(
    cx: &Context<'_>,
    [ranked, unranked]: [Vec<&Scored<'_>>; 2],
    order: Order,
    top: Option<usize>,
) -> Vec<Wanted> {
    let mut wanted = Vec::new();
    // Where these ties start, and where those before them did.
    let (mut place, mut before) = (0_usize, 0);
    for ties in ranked.chunk_by(|a, b| order.worse_first(a, b).is_eq()) {
        // Each is set against the next, and `top` ends where a tie does.
        let is_shown =
            |place: usize| cx.page.holds(place) || place < WORST || top == Some(place + 1);
        if top.is_none_or(|top| before < top.max(WORST))
            && (place.saturating_sub(1)..place + ties.len()).any(is_shown)
        {
            wanted.extend(ties.iter().map(key));
        }
        (place, before) = (place + ties.len(), place);
    }
    let is_listed = |(place, _): &(usize, _)| cx.page.holds(*place) || *place < DESCRIBED;
    let listed = unranked.iter().enumerate().filter(is_listed);
    wanted.extend(listed.map(|(_, own)| key(own)));
    wanted
}

/// Those not yet measured that could be the worst on firm evidence. Knowing a route's days only makes it less firm.
fn may_be_firmest(ranked: &[&Scored<'_>]) -> Vec<Wanted> {
    let (known, others): (Vec<&&Scored<'_>>, Vec<_>) =
        ranked.iter().partition(|own| own.is_measured());
    let firmest = known
        .iter()
        .map(|own| own.least_share())
        .fold(0.0, f64::max);
    let rivals = others
        .into_iter()
        .filter(|own| own.least_share() >= firmest);
    rivals.map(key).collect()
}

fn key(own: &&Scored<'_>) -> Wanted {
    [Some(own.route.id.to_string())]
}
