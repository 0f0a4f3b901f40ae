//! Whoever can write to the folder can take a late trip out of an export. Answers then say so.

use std::path::Path;

use crate::error::Result;
use crate::model::words::{agree, count, list, number, quoted};
use crate::questions::diff::{Kind, for_each_change};
use crate::store::dataset::Dataset;

const NAMES_SHOWN: usize = 5;

/// What a change to `files` did to the trips of the sealed file `earlier`. `None` if it only added to them.
pub fn describe(earlier: &Path, draft: &Path, files: &[&str]) -> Result<Option<String>> {
    // A broken file has no figure that could have been quoted.
    let Ok(old) = Dataset::open(earlier) else {
        return Ok(None);
    };
    let mut gone = 0;
    let mut changed = 0;
    let mut no_longer_late = 0;
    for_each_change(&old, &Dataset::open(draft)?, |trip| {
        match trip.change {
            Kind::Added => {}
            Kind::Gone | Kind::LateGone => gone += 1,
            _ => changed += 1,
        }
        no_longer_late += u64::from(matches!(
            trip.change,
            Kind::LateGone | Kind::LateToOnTime | Kind::LateToExcluded
        ));
        Ok(())
    })?;
    let cause = match files {
        [] => String::new(),
        names => format!(
            " Added, changed or removed in the folder: {}.",
            list(names.iter().map(|name| quoted(name)), NAMES_SHOWN)
        ),
    };
    Ok((gone + changed > 0).then(|| {
        format!(
            "Of the trips in the sealed file before this one, {}, {} {} gone and {} changed; {} no longer {} as late.{cause} \
             That file is kept, and `tripseal diff` lists the trips.",
            earlier.file_name().unwrap_or_default().display(),
            number(gone),
            agree(gone, "is", "are"),
            number(changed),
            count(no_longer_late, "late trip"),
            agree(no_longer_late, "counts", "count"),
        )
    }))
}
