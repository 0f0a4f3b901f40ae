//! A ranking in words. A route's place in it must never hide that it missed the target, or cannot be judged.

use super::rank_order::{Order, Scored};
use crate::model::policy::{Policy, Verdict};
use crate::model::words::{agree, count, list, number};

/// How many routes a sentence describes before it counts the rest.
pub const DESCRIBED: usize = 12;
/// And how many it names.
const NAMED: usize = 48;
/// The most whose figures it states, however many `top` asks for.
pub const WORST: usize = 5;

pub fn worst(order: Order, ranked: &[&Scored<'_>], shown: usize, top: Option<usize>) -> String {
    let fault = order.fault();
    let Some(first) = ranked.first() else {
        return format!("No route with enough trips had {fault}, so none is ranked.");
    };
    let stated = if top.is_some() { WORST } else { 2 };
    let each: Vec<String> = ranked[..shown]
        .iter()
        .take(stated)
        .map(|own| order.in_words(own))
        .collect();
    let mut text = format!("Worst first: {}", each.join("; "));
    text += &if shown > stated {
        format!("; and {} more.", shown - stated)
    } else {
        ".".into()
    };
    if top > Some(ranked.len()) {
        let next = ["second", "third", "fourth", "fifth"]
            .get(ranked.len() - 1)
            .unwrap_or(&"other");
        text += &format!(" There is no {next}: no other route with enough trips had {fault}.");
    }
    if let Some(second) = ranked
        .get(1)
        .filter(|second| first.gap_to(second).includes_zero())
    {
        text += &format!(
            " {} and {} are too close to say which is worse.",
            first.route.name(),
            second.route.name()
        );
    }
    // Many routes of like size are all firm, and the firmest of them is no news.
    let firmest = ranked
        .iter()
        .min_by(|a, b| Order::FirmEvidence.worse_first(a, b));
    if let Some(firmest) = firmest.filter(|firmest| firmest.share.total >= 2 * first.share.total)
        && matches!(order, Order::LateShare | Order::NotOnTime)
    {
        text += &format!(
            " On firm evidence the worst is {}.",
            order.in_words(firmest)
        );
    }
    text
}

/// Those that missed by cancelling come first, since their late share gives no sign of it.
pub fn missed(policy: &Policy, routes: &[&Scored<'_>]) -> Option<String> {
    let (by_lateness, otherwise): (Vec<&Scored<'_>>, Vec<_>) = routes
        .iter()
        .partition(|own| own.figures.basis.measured_verdict == Verdict::MissedTarget);
    let with_cause = otherwise.iter().map(|own| {
        format!(
            "{} (with {})",
            own.route.name(),
            own.figures.other_causes_in_words(policy)
        )
    });
    let names = list(
        with_cause.chain(by_lateness.iter().map(|own| own.route.name())),
        NAMED,
    );
    (!routes.is_empty()).then(|| {
        format!(
            "{} missed the target: {names}.",
            count(routes.len() as u64, "route")
        )
    })
}

pub fn undetermined(routes: &[&Scored<'_>]) -> Option<String> {
    let names = list(routes.iter().map(|own| own.route.name()), NAMED);
    let total = routes.len() as u64;
    let meet = routes
        .iter()
        .filter(|own| own.figures.basis.measured_verdict == Verdict::MetTarget)
        .count() as u64;
    let measured = match (total, meet) {
        (0, _) => return None,
        (1, 0) => "it does not meet".into(),
        (1, _) => "it meets".into(),
        _ => format!("{} of them {}", number(meet), agree(meet, "meets", "meet")),
    };
    Some(format!(
        "{names} {} undetermined: trips of unknown outcome could tip the verdict. On measured trips alone, {measured} \
         the target.",
        agree(total, "is", "are")
    ))
}

pub fn too_few(routes: &[&Scored<'_>]) -> Option<String> {
    let each = routes.iter().map(
        |Scored { route, figures, .. }| match figures.max_delay_min {
            Some(worst) => {
                format!(
                    "{} ({} of {} late, worst {worst:+} min)",
                    route.name(),
                    figures.late_count,
                    figures.trip_count
                )
            }
            None => format!(
                "{} (no measured trip, {})",
                route.name(),
                count(figures.flagged_or_excluded_count, "excluded row")
            ),
        },
    );
    (!routes.is_empty()).then(|| format!("Too few trips to rank: {}.", list(each, DESCRIBED)))
}

pub fn early_running(routes: &[Scored<'_>]) -> Option<String> {
    let each = routes.iter().filter_map(|Scored { route, figures, .. }| {
        let early = figures.far_early_departures()?;
        Some(format!(
            "{} on {} of {}",
            route.name(),
            number(early),
            count(figures.trip_count, "trip")
        ))
    });
    Some(list(each, DESCRIBED))
        .filter(|names| !names.is_empty())
        .map(|names| format!("Left 5 min or more early: {names}."))
}
