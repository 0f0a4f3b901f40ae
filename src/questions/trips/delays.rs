//! A scope's delays, from which its verdict at any threshold follows.

use serde::Deserialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::policy::{Policy, VerdictCounts};
use crate::questions::figures::tally::{Tally, believable};
use crate::store::row::{self, Row};
use crate::store::sql;

#[derive(Deserialize)]
struct Delay {
    #[serde(rename = "arrival_delay_s")]
    seconds: i64,
    /// Only a derived time has any.
    uncertainty_s: i64,
    trip_count: u64,
}

impl Delay {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        row::read(row)
    }
}

pub struct Delays {
    clean: Vec<Delay>,
    /// Of the flagged trips whose arrival can be believed.
    flagged: Vec<Delay>,
}

impl Delays {
    pub fn of(cx: &Context<'_>, by_delay: &Tally<'_>) -> Result<Self> {
        let scope = by_delay.scope;
        let clean = match scope.is_derived {
            true => scope.rows(cx, sql!("archive/delays.sql"), &[], &[], Delay::read)?,
            false => by_delay.rows(cx, sql!("trips/delays.sql"), &[], Delay::read)?,
        };
        let flagged = scope.rows(
            cx,
            sql!("trips/flagged_delays.sql"),
            &[],
            &[believable()],
            Delay::read,
        )?;
        Ok(Self { clean, flagged })
    }

    /// `evidence` as it would be at the threshold of `policy`.
    pub fn judged_by(&self, policy: &Policy, evidence: VerdictCounts) -> VerdictCounts {
        let late_among = |delays: &[Delay], way: i64| {
            let is_late = |delay: &&Delay| {
                delay.seconds + way * delay.uncertainty_s >= policy.late_from_s().into()
            };
            delays
                .iter()
                .filter(is_late)
                .map(|delay| delay.trip_count)
                .sum::<u64>()
        };
        let [surely, late, possibly] = [-1, 0, 1].map(|way| late_among(&self.clean, way));
        VerdictCounts {
            late,
            close_on_time: possibly - late,
            close_late: late - surely,
            seen_late: late_among(&self.flagged, 0),
            ..evidence
        }
    }
}
