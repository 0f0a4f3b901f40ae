//! The parts of the report that she manages by: what needs attention, the trend, the money, and the owners and depots.

use serde::Serialize;

use super::columns::{Columns, Period};
use super::filters::day_and_month;
use crate::answer::envelope::{Answer, ask, ask_watched};
use crate::answer::page::Page;
use crate::answer::refusal::{Outcome, or_refusal};
use crate::answer::reply::Doubt;
use crate::answer::watch::Watch;
use crate::error::Result;
use crate::model::day::DateRange;
use crate::model::kept::{DEPOT, OPERATOR, column_name, standard_name};
use crate::questions::contract::statement::{GetStatement, Settlement};
use crate::questions::scope::selection::Selection;
use crate::questions::trips::break_down::{BreakDown, Breakdown};
use crate::questions::trips::review::{Review, ReviewPeriod};
use crate::store::dataset::Dataset;

/// The trend of a shorter period reaches back this far.
const TREND_WEEKS: i32 = 13;
const LEAST_WEEKS: usize = 3;
const MEMBERS_LISTED: usize = 25;

#[derive(Serialize)]
pub struct Attention {
    /// It is about the last week only, as the whole period has nothing before it.
    last_week: Option<DateRange>,
    #[serde(flatten)]
    review: Review,
}

impl Attention {
    pub fn of(data: &Dataset, selection: &Selection, dates: DateRange) -> Outcome<Option<Self>> {
        let review = |dates: DateRange| {
            let selection = Selection {
                date_range: Some(dates.as_argument()),
                ..selection.clone()
            };
            or_refusal(ask(
                &ReviewPeriod {
                    selection,
                    baseline: None,
                },
                data,
                Page::WHOLE,
            ))
            .map(|found| found.ok().map(|answer| answer.body))
        };
        let has_past = data
            .sealed
            .meta
            .dates()
            .is_some_and(|held| held.from < dates.from);
        let last_week = dates.last_week().filter(|_| !has_past);
        Ok(review(last_week.unwrap_or(dates))?.map(|review| Self { last_week, review }))
    }
}

/// The weeks up to the end of `dates`. `None` of too few.
pub fn trend(
    data: &Dataset,
    selection: &Selection,
    dates: DateRange,
    watch: &Watch,
) -> Outcome<Option<Columns>> {
    let shown = DateRange {
        from: dates
            .from
            .week()
            .from
            .min(dates.to.week().from.plus(-7 * (TREND_WEEKS - 1))),
        to: dates.to,
    };
    let selection = Selection {
        date_range: Some(shown.as_argument()),
        ..selection.clone()
    };
    let groups = ask_watched(&BreakDown::by("week", &selection), data, watch, Page::WHOLE)?
        .body
        .groups;
    let with_trips = groups
        .iter()
        .filter(|group| group.figures.basis.not_on_time_pct.is_some());
    let weeks = Vec::from_iter(with_trips.filter_map(|group| {
        let days = DateRange::parse(group.key.as_ref()?, None)?;
        Some(Period {
            label: day_and_month(days.from),
            is_marked: days.overlap(dates).is_some(),
            measures: &group.figures.asked,
        })
    }));
    Ok((weeks.len() >= LEAST_WEEKS).then(|| Columns::of("week", weeks, data.policy.target_pct())))
}

/// By owner, and then by depot, where those are kept. Any doubt about their names is added to `doubts`.
pub fn leagues(
    data: &Dataset,
    selection: &Selection,
    doubts: &mut Vec<Doubt>,
) -> Outcome<Vec<Breakdown>> {
    let kept = [OPERATOR, DEPOT].into_iter().filter_map(|name| {
        data.kept
            .iter()
            .find(|column| standard_name(&column.name) == Some(name))
    });
    let league = |name: &str| {
        ask(
            &BreakDown {
                worst_first: true,
                ..BreakDown::by(name, selection)
            },
            data,
            Page::first(MEMBERS_LISTED),
        )
    };
    let mut leagues = Vec::new();
    for column in kept {
        let answer = league(&column.name)?;
        for doubt in answer.envelope.doubts.into_iter().flatten() {
            if doubt.party.is_some()
                && doubts
                    .iter()
                    .all(|known| known.explanation != doubt.explanation)
            {
                doubts.push(doubt);
            }
        }
        leagues.push(answer.body);
    }
    Ok(leagues)
}

/// Whoever issues the statements, or else provided the data.
pub fn operator(data: &Dataset) -> Option<String> {
    let contracts = data.terms.iter().flat_map(|terms| terms.contracts());
    let issuer = contracts
        .filter_map(|own| own.letterhead.issuer.as_deref())
        .last();
    issuer.or(data.sealed.meta.text("provider")).map(Into::into)
}

/// `None` of a report on other trips than all, or one party's: no statement is of just those.
pub fn money(data: &Dataset, selection: &Selection) -> Result<Option<Answer<Settlement>>> {
    let Some(terms) = data.terms.as_ref().filter(|_| selection.without.is_empty()) else {
        return Ok(None);
    };
    let pairs = Vec::from_iter(selection.only.iter().map(|pair| pair.split_once('=')));
    let party = match pairs[..] {
        [] => None,
        [Some((name, party))] if column_name(name) == terms.first().party.value => {
            Some(party.trim().into())
        }
        _ => return Ok(None),
    };
    let question = GetStatement {
        party,
        date_range: selection.date_range.clone(),
        ..GetStatement::default()
    };
    Ok(or_refusal(ask(&question, data, Page::first(MEMBERS_LISTED)))?.ok())
}
