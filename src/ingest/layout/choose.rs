//! Chooses among a workbook's sheets or an archive's files. None that may hold trips is passed over unasked.

use super::find::Part;
use super::profile::Profile;
use crate::error::Result;
use crate::ingest::read::container::Container;
use crate::model::words::{agree, list, quoted};

/// The part named, or else the only one that may hold trips.
pub fn one(container: &Container<'_>, profiles: &[Profile], name: Option<&str>) -> Result<Part> {
    let examine = |name: &String| Part::examine(container, name, profiles);
    if let Some(name) = name.filter(|_| container.has_parts()) {
        return Ok(examine(&container.parts[place_of(container, name)?]));
    }
    let parts: Vec<Part> = container.parts.iter().map(examine).collect();
    refuse_several(container, &parts)?;
    let best = parts.into_iter().rev().max_by_key(Part::merit);
    best.ok_or_else(|| container.input.problem("it is empty. Export it again."))
}

/// Letter case counts only where it tells two parts apart.
pub fn place_of(container: &Container<'_>, name: &str) -> Result<usize> {
    let find = |is_same: fn(&str, &str) -> bool| {
        container.parts.iter().position(|part| is_same(part, name))
    };
    find(str::eq)
        .or_else(|| find(str::eq_ignore_ascii_case))
        .ok_or_else(|| {
            let names = list(
                container.parts.iter().map(|part| container.describe(part)),
                20,
            );
            container.input.problem(format!(
                "--sheet {} is not in it. It has {names}.",
                quoted(name)
            ))
        })
}

fn refuse_several(container: &Container<'_>, parts: &[Part]) -> Result<()> {
    let (read, unread): (Vec<_>, Vec<_>) = parts
        .iter()
        .filter(|part| part.may_hold_trips)
        .partition(|part| part.is_recognised());
    let names = |parts: &[&Part]| list(parts.iter().map(|part| container.describe(&part.name)), 20);
    let problem = match (read.len(), unread.len()) {
        (0, _) | (1, 0) => return Ok(()),
        (_, 0) => format!(
            "{} each hold trips. Choose with --sheet NAME, or seal them all with `ingest --all-sheets`.",
            names(&read)
        ),
        (count, _) => format!(
            "{} {} trips. {} may too, but cannot be read in the same way; `tripseal inspect FILE --sheet NAME` says \
             why. Mend that, or pass --sheet NAME for each that you want.",
            names(&read),
            agree(count as u64, "holds", "hold"),
            names(&unread)
        ),
    };
    Err(container.input.problem(problem))
}
