//! Chooses what the report says, and gathers the answers that say it.

use std::cmp::Reverse;

use serde::Serialize;

use super::columns::Columns;
use super::heatmap::{Cell, Frame, Heatmap};
use super::late_route::Section;
use super::management::{Attention, leagues, money, operator, trend};
use super::scale::{Delays, ShareScale};
use crate::answer::caveat::{Caveat, Pointer};
use crate::answer::envelope::{Answer, Provenance, Question, ask};
use crate::answer::page::Page;
use crate::answer::refusal::{Outcome, Refusal, or_refusal};
use crate::answer::reply::{Doubt, Exception, LeftOut, Remarks};
use crate::answer::watch::Watch;
use crate::error::Result;
use crate::model::day::DateRange;
use crate::model::words::shell_word;
use crate::questions::contract::statement::Settlement;
use crate::questions::describe::{Describe, Description};
use crate::questions::figures::doubts;
use crate::questions::figures::measures::Figures;
use crate::questions::scope::selection::Selection;
use crate::questions::timetable::delivered::{Delivered, ServiceDelivered};
use crate::questions::trips::break_down::{BreakDown, Breakdown, DELAY};
use crate::questions::trips::compare::{ComparePeriods, Comparison};
use crate::questions::trips::quality::{AccountForRows, Quality};
use crate::questions::trips::rank::{RankRoutes, Standing};
use crate::store::dataset::Dataset;
use crate::store::threads::{self, side_by_side};

/// As many as leave room on the first page for both charts of them.
const FRONT_ROUTES: usize = 10;
/// Late routes after these are only listed: nobody reads hundreds of paragraphs, and each takes several queries.
const MOST_EXPLAINED: usize = 200;
/// Of each kind. The page shows fewer of a list that it cannot show whole.
const EXCLUDED_ROWS_LISTED: usize = 30;

/// All that the templates read.
#[derive(Serialize)]
pub struct Brief {
    version: &'static str,
    /// What a command needs to cover the same trips.
    flags: String,
    operator: Option<String>,
    money: Option<Answer<Settlement>>,
    only: Vec<String>,
    left_out: Option<LeftOut>,
    attention: Option<Attention>,
    trend: Option<Columns>,
    leagues: Vec<Breakdown>,
    dates: Option<DateRange>,
    provenance: Provenance,
    network: Figures,
    lead: String,
    exceptions: Vec<Exception>,
    doubts: Vec<Doubt>,
    caveats: Vec<String>,
    late_in_words: String,
    target_in_words: String,
    treatments_in_words: String,
    front_count: usize,
    unexplained_count: usize,
    share_scale: ShareScale,
    routes: Vec<RouteLine>,
    heatmap: Frame,
    #[serde(flatten)]
    delays: Delays,
    change: Change,
    delivery: Option<Delivery>,
    quality: Answer<Quality>,
    dataset: Description,
}

#[derive(Serialize)]
struct RouteLine {
    #[serde(flatten)]
    standing: Standing,
    strip: Vec<Cell>,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<Section>,
}

/// The period against the one before, or else what can be compared within it.
#[derive(Serialize)]
struct Change {
    /// Why the period itself has no comparison.
    refusal: Option<String>,
    comparison: Option<Comparison>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Delivery {
    Compared(Box<Delivered>),
    Refused(Box<Refusal>),
}

pub fn gather(data: &Dataset, selection: &Selection) -> Outcome<Brief> {
    let (brief, money) = side_by_side(|| all_but_money(data, selection), || money(data, selection));
    let brief = brief?;
    Ok(Brief {
        money: money?,
        ..brief
    })
}

fn all_but_money(data: &Dataset, selection: &Selection) -> Outcome<Brief> {
    let Answer {
        body: mut ranking,
        envelope,
        ..
    } = ask(
        &RankRoutes {
            selection: selection.clone(),
            ..RankRoutes::default()
        },
        data,
        Page::WHOLE,
    )?;
    if ranking.network.row_count() == 0 {
        let reason = format!(
            "The file has no trips for {}.",
            selection.date_range.as_deref().unwrap_or("any date")
        );
        return Err(Refusal::new(
            reason,
            "`tripseal breakdown day` shows which dates have some.",
        )
        .into());
    }
    let heatmap = Heatmap::of(data, selection, &Watch::default())?;
    let change = change(data, selection, envelope.dates)?;
    let delays = ask(&BreakDown::by(DELAY, selection), data, Page::WHOLE)?
        .body
        .delays;
    let quality = ask(
        &AccountForRows {
            selection: selection.clone(),
        },
        data,
        Page::first(EXCLUDED_ROWS_LISTED),
    )?;
    let dataset = ask(
        &Describe {
            selection: selection.clone(),
        },
        data,
        Page::WHOLE,
    )?
    .body;

    let standings = ranking.take_standings();
    let front_count = standings.len().min(FRONT_ROUTES);
    let share_scale = ShareScale::of(&standings[..front_count], data.policy.target_pct());
    let to_explain = standings
        .iter()
        .filter(|own| own.figures().needs_explaining());
    let to_explain = Vec::from_iter((1..).zip(to_explain.map(Standing::route_id)));
    let unexplained_count = to_explain.len().saturating_sub(MOST_EXPLAINED);
    let to_explain = &to_explain[..to_explain.len() - unexplained_count];
    let sections = threads::map(to_explain, |&(number, route_id)| {
        let of_route = Selection {
            route_id: Some(route_id.into()),
            ..selection.clone()
        };
        Section::of(data, &of_route, number, change.refusal.is_none())
    });
    let mut sections = sections.into_iter();
    let mut strips = heatmap.strips(data, selection)?;
    let mut routes = Vec::new();
    for standing in standings {
        let is_explained = standing.figures().needs_explaining();
        routes.push(RouteLine {
            strip: strips.remove(standing.route_id()).unwrap_or_default(),
            section: is_explained
                .then(|| sections.next())
                .flatten()
                .transpose()?,
            standing,
        });
    }
    let mut doubted = envelope.doubts.unwrap_or_default();
    // The doubts have a place of their own.
    let network = &heatmap.network.envelope;
    let lead = network.summary.replace(
        &doubts::in_words(network.doubts.as_deref().unwrap_or_default()),
        "",
    );
    let mut caveats = caveats(envelope.caveats.iter().chain(&quality.envelope.caveats));
    caveats.retain(|caveat| !lead.contains(caveat));
    Ok(Brief {
        version: env!("CARGO_PKG_VERSION"),
        flags: flags(selection, envelope.dates),
        operator: operator(data),
        money: None,
        only: selection.only.clone(),
        left_out: envelope.left_out,
        attention: envelope
            .dates
            .map(|dates| Attention::of(data, selection, dates))
            .transpose()?
            .flatten(),
        trend: envelope
            .dates
            .map(|dates| trend(data, selection, dates, &Watch::default()))
            .transpose()?
            .flatten(),
        leagues: leagues(data, selection, &mut doubted)?,
        caveats,
        dates: envelope.dates,
        provenance: envelope.provenance,
        exceptions: envelope.exceptions,
        doubts: doubted,
        network: ranking.network,
        late_in_words: data.policy.late_in_words(),
        target_in_words: data.policy.target_in_words(),
        treatments_in_words: data.policy.treatments_in_words(),
        front_count,
        unexplained_count,
        share_scale,
        routes,
        heatmap: heatmap.frame(),
        lead,
        delays: Delays::of(delays, data.policy.threshold_min()),
        change,
        delivery: delivery(data, selection)?,
        quality,
        dataset,
    })
}

fn flags(selection: &Selection, dates: Option<DateRange>) -> String {
    let dates = dates
        .filter(|_| selection.date_range.is_some())
        .map(|dates| format!(" --date-range {}", dates.as_argument()));
    let only = selection
        .only
        .iter()
        .map(|pair| format!(" --where {}", shell_word(pair)));
    let without = selection
        .without
        .iter()
        .map(|pair| format!(" --without {}", shell_word(pair)));
    dates.into_iter().chain(only).chain(without).collect()
}

/// The routes with the most absent trips come first.
fn delivery(data: &Dataset, selection: &Selection) -> Result<Option<Delivery>> {
    // The timetable knows nothing of owners or depots.
    if ServiceDelivered::TOOL.lacks(&data.capabilities).is_some() || !selection.only.is_empty() {
        return Ok(None);
    }
    let question = ServiceDelivered {
        route_id: None,
        date_range: selection.date_range.clone(),
    };
    let every_route = Page::first(data.sealed.meta.count("feed_route_count") as usize + 1);
    Ok(Some(match or_refusal(ask(&question, data, every_route))? {
        Ok(Answer {
            body: mut delivered,
            ..
        }) => {
            delivered
                .routes
                .retain(|route| route.counts.absent_count > 0);
            delivered
                .routes
                .sort_by_key(|route| Reverse(route.counts.absent_count));
            Delivery::Compared(delivered.into())
        }
        Err(refusal) => Delivery::Refused(refusal),
    }))
}

fn change(data: &Dataset, selection: &Selection, dates: Option<DateRange>) -> Result<Change> {
    let Some(dates) = dates else {
        return Ok(Change {
            refusal: Some("No row of the file has a usable date.".into()),
            comparison: None,
        });
    };
    let compare = |dates: DateRange| {
        let selection = Selection {
            date_range: Some(dates.as_argument()),
            ..selection.clone()
        };
        or_refusal(
            ask(
                &ComparePeriods {
                    selection,
                    baseline: None,
                },
                data,
                Page::WHOLE,
            )
            .map(|answer| answer.body),
        )
    };
    // As asked for, so that a month is set against the whole month before.
    let whole = selection
        .date_range
        .as_ref()
        .and_then(|text| DateRange::parse(text, data.sealed.meta.day("last_service_date")))
        .unwrap_or(dates);
    Ok(match compare(whole)? {
        Ok(comparison) => Change {
            refusal: None,
            comparison: Some(comparison),
        },
        Err(refusal) => Change {
            refusal: Some(refusal.reason),
            comparison: dates
                .last_week()
                .map(compare)
                .transpose()?
                .and_then(Result::ok),
        },
    })
}

/// Each once, pointing to the report's own sections instead of to tools.
fn caveats<'a>(all: impl Iterator<Item = &'a Caveat>) -> Vec<String> {
    let mut once = Remarks::default();
    once.extend(all.cloned());
    let ending = |pointer| match pointer {
        Pointer::WhyExcluded | Pointer::WhyEachExcluded => "; “Excluded rows” says why.",
        Pointer::UnplacedRows => "; see “Excluded rows”.",
        Pointer::ReadingRule => ". “The seal” gives the rule.",
        Pointer::EveryException => "; “Exceptions” lists every one.",
        Pointer::AbsentTrips => ". `tripseal delivered` lists them.",
        Pointer::ArchiveGaps | Pointer::FeedFaults | Pointer::NextPage => ".",
    };
    once.caveats
        .iter()
        .map(|caveat| caveat.worded(ending))
        .collect()
}
