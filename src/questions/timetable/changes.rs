//! What changed between two versions of a timetable, route by route.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::error::Result;
use crate::model::capability::TIMETABLE;
use crate::model::words::{count, number};
use crate::store::dataset::Dataset;
use crate::store::{rows, sql};

/// A route's departures, by their time, weekdays and first stop, each with a hash of every way that it is run.
type Departures = BTreeMap<String, BTreeSet<u64>>;

/// The routes that differ, in words: as they were, and as they are. Two files are compared by their latest versions,
/// and a file with itself by its last two.
pub fn routes(old: &Dataset, new: &Dataset) -> Result<[BTreeMap<String, String>; 2]> {
    let [mut old_no, new_no] = [old, new].map(|data| data.versions.number_on(None));
    let [old_hash, new_hash] = [old, new].map(|data| data.sealed.meta.text("feed_sha256"));
    let both_have_one = old.capabilities.has(TIMETABLE) && new.capabilities.has(TIMETABLE);
    if old.sealed.seal == new.sealed.seal && old_no > 1 {
        old_no -= 1;
    } else if old_hash == new_hash || !both_have_one {
        return Ok(Default::default());
    }
    let (before, after) = (departures(old, old_no)?, departures(new, new_no)?);
    let in_all = |own: &Departures| count(own.len() as u64, "departure");
    let were = before
        .iter()
        .filter(|(route, own)| after.get(*route) != Some(own));
    let are = after
        .iter()
        .filter(|(route, own)| before.get(*route) != Some(own));
    let now = |route: &String, own: &Departures| match before.get(route) {
        Some(was) => format!("{}: {}", in_all(own), differences(was, own)),
        None => in_all(own),
    };
    Ok([
        were.map(|(route, own)| (route.clone(), in_all(own)))
            .collect(),
        are.map(|(route, own)| (route.clone(), now(route, own)))
            .collect(),
    ])
}

fn differences(was: &Departures, is: &Departures) -> String {
    let only_in = |own: &Departures, other: &Departures| {
        number(own.keys().filter(|key| !other.contains_key(*key)).count() as u64)
    };
    let altered = is
        .iter()
        .filter(|(key, calls)| was.get(*key).is_some_and(|old| old != *calls));
    format!(
        "{} new, {} gone, {} with other stops or times",
        only_in(is, was),
        only_in(was, is),
        number(altered.count() as u64)
    )
}

fn departures(data: &Dataset, version_no: usize) -> Result<BTreeMap<String, Departures>> {
    let mut by_route = BTreeMap::<String, Departures>::new();
    let services = data.versions.services(version_no).into_inner();
    let query = sql!("file/departures_as_text.sql").text;
    rows(&data.sealed.connect()?, query, services, |row| {
        let calls = FixedState::default().hash_one(row.get_ref(2)?.as_str()?);
        let departures = by_route.entry(row.get(0)?).or_default();
        departures.entry(row.get(1)?).or_default().insert(calls);
        Ok(())
    })?;
    Ok(by_route)
}
