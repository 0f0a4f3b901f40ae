//! What an answer must say of trips that were derived from an archive.

use crate::answer::caveat::Caveat;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::policy::{Evidence, Policy};
use crate::model::words::{agree, count};
use crate::questions::scope::rows::Scope;
use crate::store::sql;

pub fn caveats(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<Caveat>> {
    if !scope.is_derived {
        return Ok(Vec::new());
    }
    let counts = scope.rows(cx, sql!("archive/remarks.sql"), &[], &[], |row| {
        Ok((row.get("replaced_count")?, row.get("headway_count")?))
    })?;
    let (replaced, by_headway): (u64, u64) = counts.into_iter().next().unwrap_or_default();
    let replaced = (replaced > 0).then(|| {
        format!(
            "The feed replaced or modified {} here, which {} judged against the timetable all the same.",
            count(replaced, "trip"),
            agree(replaced, "is", "are")
        )
    });
    let by_headway = (by_headway > 0).then(|| {
        format!(
            "{} here ran to a headway, with no time to be late against. Ask about headways for riders' waits.",
            count(by_headway, "trip")
        )
    });
    Ok(replaced
        .into_iter()
        .chain(by_headway)
        .map(Caveat::from)
        .collect())
}

/// Each delay and its uncertainty, with the number of clean trips that have them.
pub struct Delays(Vec<(i32, i32, u64)>);

impl Delays {
    /// `None` for an export's, which state no uncertainty.
    pub fn of(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Option<Self>> {
        let read = || {
            scope.rows(cx, sql!("archive/delays.sql"), &[], &[], |row| {
                Ok((
                    row.get("arrival_delay_s")?,
                    row.get("uncertainty_s")?,
                    row.get("trip_count")?,
                ))
            })
        };
        Ok(scope.is_derived.then(read).transpose()?.map(Self))
    }

    /// `evidence` as it would be at the threshold of `policy`.
    pub fn judged_by(&self, policy: &Policy, evidence: Evidence) -> Evidence {
        let [surely, late, possibly] = [-1, 0, 1].map(|way| {
            let late = self.0.iter().filter(|(delay_s, uncertainty_s, _)| {
                delay_s + way * uncertainty_s >= policy.late_from_s()
            });
            late.map(|delays| delays.2).sum::<u64>()
        });
        Evidence {
            late,
            close_on_time: possibly - late,
            close_late: late - surely,
            ..evidence
        }
    }
}
