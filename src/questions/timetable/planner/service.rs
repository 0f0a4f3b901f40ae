//! What one call may use of the network: the patterns of its modes that run in its window, and its terms for a change.

use std::borrow::Cow;
use std::sync::Arc;

use super::heading::Heading;
use super::network::{Network, bounded};
use super::running_day::RunningDay;
use super::runs::Runs;
use super::through::Through;
use super::ways::{MOST_WAYS, Way, Ways};
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::mode::Modes;
use crate::model::words::{number, quoted};
use crate::questions::timetable::shared::routes::Routes;
use crate::questions::timetable::shared::stops::Stop;
use crate::questions::timetable::shared::window::Window;
use crate::store::sql;

/// What holds where transfers.txt says nothing.
#[derive(Clone, Copy)]
pub struct SearchOptions {
    pub min_change_s: i32,
    pub max_walk_m: f64,
}

pub struct Service<'a> {
    pub cx: &'a Context<'a>,
    pub network: &'a Network,
    pub min_change_s: i32,
    /// In order.
    pub days: Vec<RunningDay>,
    /// Of the window.
    pub length_s: i32,
    /// For each pattern.
    is_usable: Vec<bool>,
    pub(super) through: Through,
    ways: Arc<Ways>,
}

impl<'a> Service<'a> {
    pub fn new(
        cx: &'a Context<'a>,
        network: &'a Network,
        window: Window,
        modes: Option<&Modes>,
        terms: SearchOptions,
    ) -> Result<Self> {
        let mut days = Vec::new();
        for day in window.service_days() {
            let running: Vec<usize> = cx.rows(
                sql!("timetable/running_services.sql"),
                &day.parameters,
                |row| row.get(0),
            )?;
            let mut runs = vec![false; running.iter().max().map_or(0, |last| last + 1)];
            running
                .into_iter()
                .for_each(|service_no| runs[service_no] = true);
            days.push(RunningDay {
                day: day.day,
                origin: bounded(day.origin - window.from),
                runs,
            });
        }
        let length_s = bounded(window.until - window.from);
        let routes = Routes::of(cx)?;
        let is_usable = network
            .patterns
            .iter()
            .map(|pattern| {
                let is_under_way = |day: &RunningDay| {
                    day.runs(pattern.service_no)
                        && day.origin + pattern.end_s >= 0
                        && day.origin + pattern.start_s <= length_s
                };
                days.iter().any(is_under_way)
                    && routes
                        .numbered(pattern.route_no)
                        .is_some_and(|route| route.is_by(modes))
            })
            .collect();
        Ok(Self {
            cx,
            network,
            min_change_s: terms.min_change_s,
            through: Through::on(cx, network, &days)?,
            days,
            length_s,
            is_usable,
            ways: Ways::of(
                cx,
                terms.max_walk_m,
                cx.data.versions.number_on(Some(window.day)),
            )?,
        })
    }

    #[inline]
    pub fn is_usable(&self, pattern: u32) -> bool {
        self.is_usable[pattern as usize]
    }

    /// `day` is a place in `days`.
    #[inline]
    pub(super) fn runs(&self, pattern: u32, day: u32, heading: Heading) -> Result<Runs<'a>> {
        Ok(Runs {
            heading,
            origin: self.days[day as usize].origin,
            times: self.network.times(self.cx, pattern)?,
            count: self.network.pattern(pattern).runs.len(),
            calls: self.network.calls(pattern),
        })
    }

    #[inline]
    pub(super) fn ways(&self, stop_no: u32, heading: Heading) -> Outcome<Cow<'_, [Way]>> {
        match self.ways.from(self.network, stop_no, heading) {
            Some(ways) => Ok(ways),
            None => Err(self.too_crowded(stop_no)?.into()),
        }
    }

    fn too_crowded(&self, stop_no: u32) -> Result<Refusal> {
        Ok(Refusal::new(
            format!(
                "Over {} stops are within a walk of stop {}, or share its station: too many to try \
                 every change between them.",
                number(MOST_WAYS as u64),
                quoted(&Stop::numbered(self.cx, stop_no)?.name.stop_id)
            ),
            "Ask again with a smaller max_walk_m, or 0. If the feed gives many stops one position \
             or one station, mend its stops.txt.",
        ))
    }
}
