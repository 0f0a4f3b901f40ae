//! The proposal along the stops: which segments get the added time, and whether buses would then run early.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::retime::plan::Plan;
use crate::model::retime::spread;
use crate::model::rounding::{minutes, percent};
use crate::questions::stops::line;
use crate::store::sql;
use crate::store::statement::json_list;

/// A stop, and which of a trip's calls there.
type Call = (String, u32);

#[derive(Clone, Serialize, JsonSchema)]
pub struct LongerSegment {
    pub from_stop_id: String,
    pub from_stop_name: Option<String>,
    pub to_stop_id: String,
    pub to_stop_name: Option<String>,
    /// From leaving the one to leaving the other, or reaching it at the end.
    pub scheduled_min: f64,
    pub proposed_min: f64,
    #[serde(skip)]
    pub to_call_no: u32,
    #[serde(skip)]
    pub added_s: i64,
}

#[derive(Default)]
pub struct AlongStops {
    /// By departure.
    pub segments: BTreeMap<usize, Vec<LongerSegment>>,
    /// In the later weeks, as they ran and on the proposed times.
    pub early_pct: [Option<f64>; 2],
}

struct Visit {
    call: Call,
    due_unix: i64,
    delay_s: Option<i64>,
}

impl AlongStops {
    pub fn of(cx: &Context<'_>, plan: &Plan<'_>) -> Result<Self> {
        let (service, changes) = (plan.replay.service, &plan.replay.changes);
        let changed = Vec::from_iter((0..changes.len()).filter(|&own| changes[own].is_any()));
        let trips = changed
            .iter()
            .flat_map(|&own| &service.departures[own].trips);
        let visits = read(
            cx,
            trips.map(|&place| service.trips[place].row_id).collect(),
        )?;
        let visits_of = |place: usize| {
            visits
                .get(&service.trips[place].row_id)
                .map_or(&[][..], Vec::as_slice)
        };

        let mut found = Self::default();
        let (mut measured, mut early) = (0, [0; 2]);
        for own in changed {
            let trips = service.departures[own].trips.iter().copied();
            let fullest = trips
                .clone()
                .max_by_key(|&place| (visits_of(place).len(), service.trips[place].day));
            let line = fullest.map_or(&[][..], visits_of);
            let stops: HashMap<&Call, usize> =
                line.iter().map(|visit| &visit.call).zip(0..).collect();
            // What a trip had lost since its start, at each stop of the line where it was measured.
            let losses = |place: usize| {
                let (stops, left_late_s) = (&stops, service.trips[place].left_late_s);
                let visits = visits_of(place).iter();
                visits.filter_map(move |visit| {
                    Some((*stops.get(&visit.call)?, visit.delay_s? - left_late_s))
                })
            };
            let mut lost = vec![Vec::new(); line.len()];
            for (stop, lost_s) in plan.evidence[own].iter().flat_map(|&place| losses(place)) {
                lost[stop].push(lost_s);
            }
            let added = spread::over_stops(changes[own].longer_s, &lost);
            found.segments.insert(own, longer_segments(line, &added));

            for place in
                trips.filter(|&place| service.is_later(place) && !service.trips[place].is_excused)
            {
                let Some(replayed) = plan.replay.trip(place) else {
                    continue;
                };
                for (stop, lost_s) in losses(place).filter(|(stop, _)| stop + 1 < line.len()) {
                    let starts = [
                        service.trips[place].left_late_s,
                        replayed.own_start_s + replayed.wait_s - added[stop],
                    ];
                    measured += 1;
                    for (count, start_s) in early.iter_mut().zip(starts) {
                        *count += u64::from(
                            -(start_s + lost_s) > i64::from(cx.policy.stop_window.early_s),
                        );
                    }
                }
            }
        }
        found.early_pct = early.map(|count| percent(count, measured));
        found.name(cx)?;
        Ok(found)
    }

    fn name(&mut self, cx: &Context<'_>) -> Result<()> {
        let segments = self.segments.values().flatten();
        let ids: BTreeSet<&str> = segments
            .flat_map(|own| [&*own.from_stop_id, &*own.to_stop_id])
            .collect();
        let names = line::names_of(cx, &ids)?;
        for segment in self.segments.values_mut().flatten() {
            segment.from_stop_name = names.get(&segment.from_stop_id).cloned();
            segment.to_stop_name = names.get(&segment.to_stop_id).cloned();
        }
        Ok(())
    }
}

/// By trip.
fn read(cx: &Context<'_>, row_ids: BTreeSet<i64>) -> Result<HashMap<i64, Vec<Visit>>> {
    let mut visits = HashMap::<i64, Vec<Visit>>::default();
    cx.rows(
        sql!("retime/visits.sql"),
        &[(":row_ids", json_list(row_ids))],
        |row| {
            visits.entry(row.get(0)?).or_default().push(Visit {
                call: (row.get(1)?, row.get(2)?),
                due_unix: row.get(3)?,
                delay_s: row.get(4)?,
            });
            Ok(())
        },
    )?;
    Ok(visits)
}

/// `added` is the time added by each stop of the `line`.
fn longer_segments(line: &[Visit], added: &[i64]) -> Vec<LongerSegment> {
    let segment = |(ends, added): (&[Visit], &[i64])| {
        let (scheduled_s, added_s) = (ends[1].due_unix - ends[0].due_unix, added[1] - added[0]);
        (added_s > 0).then(|| LongerSegment {
            from_stop_id: ends[0].call.0.clone(),
            from_stop_name: None,
            to_stop_id: ends[1].call.0.clone(),
            to_stop_name: None,
            scheduled_min: minutes(scheduled_s),
            proposed_min: minutes(scheduled_s + added_s),
            to_call_no: ends[1].call.1,
            added_s,
        })
    };
    line.windows(2)
        .zip(added.windows(2))
        .filter_map(segment)
        .collect()
}

impl LongerSegment {
    pub fn in_words(&self) -> String {
        format!(
            "{} min more from {} to {}",
            self.added_s / 60,
            line::in_words(&self.from_stop_id, &self.from_stop_name),
            line::in_words(&self.to_stop_id, &self.to_stop_name),
        )
    }
}
