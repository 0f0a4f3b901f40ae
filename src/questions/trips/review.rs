//! What changed, and what needs attention?

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::review_items::{Findings, Item, Kind};
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::TRIPS;
use crate::model::day::{DateRange, WEEKDAYS};
use crate::model::id::natural_order;
use crate::model::policy::VerdictCounts;
use crate::model::stats::Share;
use crate::model::stats::days::Days;
use crate::model::stats::drift::{History, Search};
use crate::model::words::{agree, count, list, route_in_words};
use crate::questions::figures::counts::LateShare;
use crate::questions::figures::disclose::{Summary, judge, scan};
use crate::questions::figures::measures::{Figures, Grouped};
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dates::Dates;
use crate::questions::scope::dimension::{ROUTE, WEEKDAY};
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, Selection, WHERE, WITHOUT};
use crate::store::grouping::{Grouping, Measure};
use crate::store::statement::json_list;

/// The default baseline is this long, or as long as the period.
const BASELINE_DAYS: i32 = 56;
/// Fewer days before cannot show what is usual.
const LEAST_BASELINE_DAYS: u64 = 3;
const ROUTES_NAMED: usize = 8;

const TOOL: Declaration = Declaration {
    name: "review_period",
    command: "review",
    title: "What changed, and what needs attention?",
    description: "One call for the whole network: routes that are worse or better than their own recent weeks, that missed \
        the target, cancelled, left early, lack data or raise a doubt. The most pressing comes first, with the call that shows more.",
    example: "--date-range \"last week\"",
    arguments: ReviewPeriod::arguments,
    needs: &[TRIPS],
    shows: &[Show::List {
        title: "",
        path: "items",
        columns: &[
            ("Kind", "kind"),
            ("What", "explanation"),
            ("For more", "command"),
        ],
    }],
};

#[derive(Serialize, JsonSchema)]
pub struct Review {
    network: Figures,
    /// Null where the file has no earlier trips.
    pub baseline: Option<Baseline>,
    /// Routes with trips enough in both periods to be found worse or better.
    routes_compared: usize,
    item_count: usize,
    pub items: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
pub struct Baseline {
    dates: Option<DateRange>,
    #[serde(flatten)]
    share: LateShare,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct ReviewPeriod {
        ..[DATE_RANGE.meaning("The period to review. Default: this week.")],
        pub baseline: Option<String> = Argument::text("The dates to judge it against. Default: the eight weeks before."),
        ..[WHERE, WITHOUT, LIMIT, CURSOR],
    } with {
        #[serde(flatten)]
        pub selection: Selection,
    }
}

impl Question for ReviewPeriod {
    const TOOL: Declaration = TOOL;
    type Body = Review;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Review>> {
        let date_range = self
            .selection
            .date_range
            .clone()
            .or(Some("this week".into()));
        let scope = Scope::choose(
            cx,
            &Selection {
                date_range,
                ..self.selection.clone()
            },
        )?;
        let ([by_route, daily], mut disclosures) = judge(
            cx,
            &scope,
            [Measure::Measured, Measure::Daily].map(Grouping::by_route),
        )?;
        let Grouped {
            total: network,
            groups,
        } = by_route.figures(cx, &disclosures, ["network", "each route"])?;
        if network.row_count() == 0 {
            let reason = format!(
                "{} has no row{}, so there is nothing to review.",
                scope.subject(),
                scope.when()
            );
            return Err(scope.refusal(reason, "break_down by week shows which periods have trips."));
        }
        let mut routes: Vec<(String, Figures)> = groups
            .into_iter()
            .filter_map(|([id, _], figures)| Some((id?, figures)))
            .collect();
        routes.sort_by(|(a, _), (b, _)| natural_order(a, b));
        let now = daily.days_by_route(cx)?;

        let earlier = match &self.baseline {
            Some(text) => Some(scope.baseline(cx, Dates::parse(cx.meta, "baseline", text)?)?),
            None => recent_weeks(cx, &scope)?,
        };
        let mut before = HashMap::default();
        if let Some(earlier) = &earlier {
            let ([daily], of_baseline) = scan(cx, earlier, [Grouping::by_route(Measure::Daily)])?;
            before = daily.days_by_route(cx)?;
            disclosures = disclosures.and(of_baseline);
        }
        let earlier = earlier.as_ref().filter(|_| !before.is_empty());

        let mut findings = Findings {
            policy: &cx.policy,
            selection: Selection {
                date_range: scope.dates.map(DateRange::as_argument),
                ..self.selection.clone()
            },
            scope: &scope,
            baseline: earlier,
            is_last_week: false,
            items: Vec::new(),
        };
        let last_week = (scope.covered.and_then(DateRange::last_week)).filter(|week| {
            self.baseline.is_none()
                && scope
                    .covered
                    .is_some_and(|all| all.from.plus(7) <= week.from)
        });
        let looks = 1 + usize::from(last_week.is_some());
        let evidence: Vec<_> = routes
            .iter()
            .map(|(id, figures)| (id.clone(), figures.evidence))
            .collect();
        let routes_compared = weigh_changes(cx, &mut findings, &evidence, [&now, &before], looks)?;
        if let Some(week) = last_week {
            weigh_last_week(cx, &mut findings, week)?;
        }
        for (id, figures) in &routes {
            findings.weigh_figures(id, figures)?;
        }
        note_silences(cx, &mut findings, &routes, &before)?;
        disclosures
            .doubts()
            .iter()
            .try_for_each(|doubt| findings.note_doubt(doubt))?;
        let items = findings.most_pressing_first();

        let baseline = earlier.map(|earlier| Baseline {
            dates: earlier.covered,
            share: before
                .values()
                .fold(Share::default(), |sum, days| sum.plus(days.share))
                .into(),
        });
        let against = earlier
            .zip(baseline.as_ref())
            .map(|(earlier, baseline)| format!(", against {}{}", baseline.share, earlier.when()));
        let mut summary = in_words(&items, routes_compared, self.baseline.is_some());
        summary.rest += &format!(
            " {} was late on {}{}{}.{}",
            scope.subject(),
            network.late_in_words(),
            scope.when(),
            against.unwrap_or_default(),
            network.official_in_words()
        );
        let mut remarks = Remarks::default();
        remarks.extend(network.caveats(&scope));
        let review = Review {
            network,
            baseline,
            routes_compared,
            item_count: items.len(),
            items: remarks.page_of(cx.page, "items", items),
        };
        Ok(disclosures.reply(cx, remarks, summary, review)?)
    }
}

/// The default baseline. `None` where the file has nothing before the period.
fn recent_weeks<'a>(cx: &Context<'_>, scope: &Scope<'a>) -> Outcome<Option<Scope<'a>>> {
    let Some((dates, covered)) = scope.dates.zip(scope.covered) else {
        return Ok(None);
    };
    let recent = DateRange {
        from: dates.from.plus(-dates.day_count().max(BASELINE_DAYS)),
        to: dates.from.plus(-1),
    };
    let Some(range) = cx.meta.dates().and_then(|held| recent.overlap(held)) else {
        return Ok(None);
    };
    let earlier = scope.baseline(
        cx,
        Dates {
            range,
            caveats: Vec::new(),
        },
    )?;
    // A Monday is judged against Mondays.
    let weekdays = covered.days().take(7).map(|day| WEEKDAYS[day.weekday()]);
    let is_among = WEEKDAY
        .term()
        .within("{} IN (SELECT value FROM json_each(:period_weekdays))");
    Ok(Some(earlier.narrowed(
        is_among,
        &[(":period_weekdays", json_list(weekdays.collect::<Vec<_>>()))],
    )))
}

/// A route that collapsed at the end of a long period hardly shows in the whole of it.
fn weigh_last_week(cx: &Context<'_>, findings: &mut Findings<'_>, week: DateRange) -> Outcome<()> {
    let scope = findings.scope.on(cx, Some(week))?;
    let Some(earlier) = recent_weeks(cx, &scope)? else {
        return Ok(());
    };
    let days =
        |scope: &Scope<'_>| Tally::new(scope, Grouping::by_route(Measure::Daily)).days_by_route(cx);
    let by_route = Tally::new(&scope, Grouping::counted([ROUTE.term()]));
    let routes = by_route.counts::<String>(cx, "each route's last week")?;
    let routes: Vec<_> = routes
        .into_iter()
        .map(|route| (route.key, route.evidence))
        .collect();
    let mut of_week = Findings {
        policy: findings.policy,
        selection: Selection {
            date_range: Some(week.as_argument()),
            ..findings.selection.clone()
        },
        scope: &scope,
        baseline: Some(&earlier),
        is_last_week: true,
        items: Vec::new(),
    };
    weigh_changes(
        cx,
        &mut of_week,
        &routes,
        [&days(&scope)?, &days(&earlier)?],
        2,
    )?;
    let is_known = |item: &Item| {
        (findings.items.iter())
            .any(|known| (known.kind, &known.route_id) == (item.kind, &item.route_id))
    };
    of_week
        .items
        .retain(|item| item.kind == Kind::Worse && !is_known(item));
    findings.items.extend(of_week.items);
    Ok(())
}

/// Gives how many routes could be set against their own past.
fn weigh_changes(
    cx: &Context<'_>,
    findings: &mut Findings<'_>,
    routes: &[(String, VerdictCounts)],
    [now, before]: [&HashMap<String, Days>; 2],
    looks: usize,
) -> Result<usize> {
    let min_trips = findings.policy.min_trips;
    let is_enough = |days: &&Days| days.share.total >= min_trips;
    let history = |id: &String| {
        let before = before
            .get(id)
            .filter(is_enough)
            .filter(|days| days.count >= LEAST_BASELINE_DAYS);
        Some(History {
            now: *now.get(id).filter(is_enough)?,
            before: *before?,
        })
    };
    let histories: Vec<History> = routes.iter().filter_map(|(id, _)| history(id)).collect();
    let search = Search::among(&histories, looks);
    for (id, evidence) in routes {
        if let Some(history) = history(id) {
            findings.weigh_change(cx, id, *evidence, &history, &search)?;
        }
    }
    Ok(histories.len())
}

/// `routes` are those that have a row now, in natural order.
fn note_silences(
    cx: &Context<'_>,
    findings: &mut Findings<'_>,
    routes: &[(String, Figures)],
    before: &HashMap<String, Days>,
) -> Result<()> {
    let most_days = before.values().map(|days| days.count).max().unwrap_or(0);
    for route in &cx.data.routes.all {
        let is_silent = routes
            .binary_search_by(|(id, _)| natural_order(id, &route.id))
            .is_err();
        if let Some(days) = before
            .get(route.id.as_str())
            .filter(|days| is_silent && 2 * days.count > most_days)
        {
            findings.note_silence(&route.id, days.share)?;
        }
    }
    Ok(())
}

fn in_words(items: &[Item], compared: usize, has_baseline: bool) -> Summary {
    let routes = |kind| {
        let mut routes: Vec<&str> = items
            .iter()
            .filter(|item| item.kind == kind)
            .filter_map(|item| item.route_id.as_deref())
            .collect();
        routes.dedup();
        routes
    };
    let names = |kind| list(routes(kind).into_iter().map(route_in_words), ROUTES_NAMED);
    let before = if has_baseline {
        "the baseline"
    } else {
        "recent weeks"
    };
    let lead = match (compared, routes(Kind::Worse).len() as u64) {
        (0, 0) => {
            "No route can be set against its own past: there are too few earlier trips.".into()
        }
        (_, 0) => format!(
            "Of {}, none is worse than in {before} by more than chance.",
            count(compared as u64, "route")
        ),
        (_, worse) => format!(
            "{} {} worse than in {before}: {}.",
            count(worse, "route"),
            agree(worse, "is", "are"),
            names(Kind::Worse)
        ),
    };
    // Every summary gives the doubts in their own words.
    let leads = [
        (Kind::MissedTarget, "Missed the target"),
        (Kind::Cancellations, "Cancelling"),
        (Kind::EarlyRunning, "Leaving early"),
        (Kind::Coverage, "Short of data"),
        (Kind::BetterOnPaper, "Only on paper, by a new timetable"),
        (Kind::Better, "Better"),
    ];
    let others = leads
        .into_iter()
        .map(|(kind, lead)| (lead, names(kind)))
        .filter(|(_, names)| !names.is_empty());
    let rest = others
        .map(|(lead, names)| format!(" {lead}: {names}."))
        .collect();
    Summary { lead, rest }
}
