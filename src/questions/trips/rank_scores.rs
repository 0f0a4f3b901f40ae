//! Every route's place in a ranking. Only those that the answer shows are measured in full.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::rank_order::{Order, Scored};
use super::rank_summary::{DESCRIBED, WORST};
use crate::answer::context::Context;
use crate::error::Result;
use crate::questions::figures::disclose::Disclosures;
use crate::questions::figures::measures::{Figures, Grouped, Keys};
use crate::questions::figures::tally::Tally;
use crate::store::grouping::{Grouping, Measure};

const PATHS: [&str; 2] = ["network", "ranked|unranked.*"];

/// The network's figures, and the routes in order of id.
pub fn of<'a>(
    cx: &Context<'a>,
    measured: Tally<'_>,
    disclosures: &Disclosures<'_>,
    order: Order,
    top: Option<usize>,
) -> Result<(Figures, Vec<Scored<'a>>)> {
    let scope = measured.scope;
    let by_route = |measure| Tally::new(scope, Grouping::by_route(measure));
    let most_shown = top.unwrap_or(usize::MAX).min(cx.page.limit);
    let measures_all = most_shown >= cx.data.routes.all.len() || !order.goes_by_counts();
    let ((network, groups), days) = cx.both(
        scope.row_count(),
        |cx| match measures_all {
            true => measured
                .figures(cx, disclosures, PATHS)
                .map(|all| (Some(all.total), all.groups)),
            false => Ok((None, by_route(Measure::Standing).standings(cx)?)),
        },
        |cx| by_route(Measure::Daily).days_by_route(cx),
    )?;
    let score = |([id, _], figures): (Keys, Figures)| {
        let id = id?;
        let route = cx.data.routes.with_id(&id)?;
        Some(Scored::new(
            route,
            figures,
            days.get(&id),
            order,
            &cx.policy,
        ))
    };
    let mut routes: Vec<Scored<'_>> = groups.into_iter().filter_map(score).collect();
    routes.sort_by_key(|scored| scored.route.number);
    if let Some(network) = network {
        return Ok((network, routes));
    }

    let shown = shown(cx, &routes, order, top);
    let Grouped { total, groups } =
        measured
            .wanting(Some(&shown))
            .figures(cx, disclosures, PATHS)?;
    let mut in_full: HashMap<_, _> = groups
        .into_iter()
        .filter_map(|([id, _], own)| Some((id?, own)))
        .collect();
    for own in &mut routes {
        if let Some(figures) = in_full.remove(own.route.id.as_str()) {
            own.figures = figures;
        }
    }
    Ok((total, routes))
}

/// Those that are ranked, worst first; and the rest, led by those with too few trips.
pub fn in_order<'a, 'b>(
    cx: &Context<'_>,
    routes: &'a [Scored<'b>],
    order: Order,
) -> [Vec<&'a Scored<'b>>; 2] {
    let has_enough = |own: &Scored<'_>| own.share.total >= cx.policy.min_trips;
    let (mut ranked, mut unranked): (Vec<_>, Vec<_>) = routes
        .iter()
        .partition(|own| has_enough(own) && own.share.late > 0);
    ranked.sort_by(|a, b| order.worse_first(a, b));
    unranked.sort_by_key(|own| (has_enough(own), Reverse(own.share.late)));
    [ranked, unranked]
}

/// The routes on the page or in the summary, and any that tie with them until their medians are known.
fn shown(
    cx: &Context<'_>,
    routes: &[Scored<'_>],
    order: Order,
    top: Option<usize>,
) -> Vec<[Option<String>; 1]> {
    let [ranked, unranked] = in_order(cx, routes, order);
    let mut wanted = Vec::<&Scored<'_>>::new();
    let mut place = 0;
    for ties in ranked.chunk_by(|a, b| order.worse_first(a, b).is_eq()) {
        // Each is set against the next, and `top` ends where a tie does.
        let is_shown =
            |place: usize| cx.page.holds(place) || place < WORST || top == Some(place + 1);
        let is_within_top = top.is_none_or(|top| place <= top.max(WORST));
        if is_within_top && (place.saturating_sub(1)..place + ties.len()).any(is_shown) {
            wanted.extend(ties);
        }
        place += ties.len();
    }
    let firmer = |a: &Scored<'_>, b: &Scored<'_>| Order::FirmEvidence.worse_first(a, b);
    if let Some(firmest) = ranked.iter().min_by(|a, b| firmer(a, b)) {
        wanted.extend(ranked.iter().filter(|own| own.share == firmest.share));
    }
    let listed = (0..)
        .zip(unranked)
        .filter(|(place, _)| cx.page.holds(*place) || *place < DESCRIBED);
    wanted.extend(listed.map(|(_, own)| own));
    wanted
        .into_iter()
        .map(|own| [Some(own.route.id.to_string())])
        .collect()
}
