//! The charts of one route, of the ranking, and of the review.

use serde::Serialize;

use super::card::{Asked, Drawn};
use crate::answer::refusal::Outcome;
use crate::questions::scope::selection::Selection;
use crate::questions::trips::break_down::{BreakDown, DELAY};
use crate::questions::trips::rank::{RankRoutes, Ranking, Standing};
use crate::questions::trips::rank_order::Order;
use crate::questions::trips::review::{Review, ReviewPeriod};
use crate::questions::trips::route::{Performance, RoutePerformance};
use crate::report::columns::Columns;
use crate::report::heatmap::{Frame, Heatmap};
use crate::report::management::trend;
use crate::report::scale::{Axis, Delays, ShareScale};

const ROUTES_SHOWN: usize = 15;

#[derive(Serialize)]
struct RouteChart {
    route: Performance,
    heatmap: Frame,
    #[serde(flatten)]
    delays: Delays,
}

impl Drawn for RoutePerformance {
    fn draw(&self, route: Performance, asked: &Asked<'_>) -> Outcome<String> {
        let by_delay = asked.also(&BreakDown::by(DELAY, &self.selection))?;
        let chart = RouteChart {
            route,
            heatmap: Heatmap::of(asked.data, &self.selection, asked.watch)?.frame(),
            delays: Delays::of(by_delay.delays, asked.policy.threshold_min()),
        };
        asked.lay_out("route.html", chart)
    }
}

#[derive(Serialize)]
struct RankingChart {
    #[serde(flatten)]
    ranking: Ranking,
    routes: Vec<Standing>,
    route_count: usize,
    share_scale: ShareScale,
    /// For an order that does not go by lateness: each route's amount.
    amounts: Vec<u64>,
    axis: Axis,
}

impl Drawn for RankRoutes {
    fn draw(&self, mut ranking: Ranking, asked: &Asked<'_>) -> Outcome<String> {
        let amount = |route: &Standing| {
            let figures = route.figures();
            match self.order_by.unwrap_or_default() {
                Order::Cancellations => Some(figures.cancelled_count.unwrap_or(0)),
                Order::EarlyDepartures => Some(figures.riders.early_departure_count.unwrap_or(0)),
                Order::RiderMinutes => Some(figures.riders.sizes.rider_minutes_lost.unwrap_or(0)),
                Order::LateShare | Order::NotOnTime | Order::FirmEvidence => None,
            }
        };
        // Under the worst three, the routes with nothing late would seem to be the next worst.
        if ranking.ranked.len() < ranking.ranked_count {
            ranking.unranked.clear();
        }
        let mut routes = ranking.take_standings();
        routes.truncate(ROUTES_SHOWN);
        let amounts: Vec<u64> = routes.iter().filter_map(amount).collect();
        let chart = RankingChart {
            route_count: ranking.ranked_count + asked.total("unranked"),
            share_scale: ShareScale::of(&routes, asked.policy.target_pct()),
            axis: Axis::over(amounts.iter().map(|&amount| amount as f64), 4.0),
            amounts,
            routes,
            ranking,
        };
        asked.lay_out("ranking.html", chart)
    }
}

#[derive(Serialize)]
struct ReviewChart {
    review: Review,
    trend: Option<Columns>,
    /// Where there are too few weeks for a trend.
    heatmap: Option<Frame>,
}

impl Drawn for ReviewPeriod {
    fn draw(&self, review: Review, asked: &Asked<'_>) -> Outcome<String> {
        let mut chart = ReviewChart {
            review,
            trend: None,
            heatmap: None,
        };
        if let Some(dates) = asked.envelope().dates {
            let period = Selection {
                date_range: Some(dates.as_argument()),
                ..self.selection.clone()
            };
            chart.trend = trend(asked.data, &period, dates, asked.watch)?;
            if chart.trend.is_none() {
                chart.heatmap = Some(Heatmap::of(asked.data, &period, asked.watch)?.frame());
            }
        }
        asked.lay_out("review.html", chart)
    }
}
