//! What an answer must say of trips that were derived from an archive.

use crate::answer::caveat::Caveat;
use crate::answer::context::Context;
use crate::error::Result;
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
