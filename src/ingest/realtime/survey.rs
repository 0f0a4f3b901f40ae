//! How an archive was read and matched, for `inspect`.

use serde::Serialize;

use super::account::{Account, MatchedBy};
use super::refusal::remedy;
use super::sighting::Sighting;
use crate::model::archive::{Fate, Item};
use crate::model::words::clip;

#[derive(Serialize)]
pub struct Survey {
    /// Why `ingest` would refuse it.
    pub refusal: Option<String>,
    /// Timetabled trips that it shows, and those whose arrival it shows.
    trip_count: usize,
    arrival_count: usize,
    matched: Vec<Matched>,
    items: Vec<Items>,
}

#[derive(Serialize)]
struct Matched {
    by: MatchedBy,
    report_count: u64,
}

#[derive(Serialize)]
struct Items {
    item: Item,
    fate: Fate,
    item_count: u64,
    explanation: &'static str,
    example_trip_id: Option<String>,
    /// Given where a tenth of its kind met this fate, and something could be done about it.
    remedy: Option<&'static str>,
}

impl Survey {
    pub(super) fn of(
        account: &Account,
        sightings: &[Sighting],
        is_witness: bool,
        refusal: Option<String>,
    ) -> Self {
        let matched = MatchedBy::ALL
            .iter()
            .zip(account.matched)
            .filter(|found| found.1 > 0);
        let items = |(item, fate, item_count): (Item, Fate, u64)| {
            let is_usual = matches!(
                fate,
                Fate::NotUnderWay | Fate::ForecastOnly | Fate::AddedTrip
            );
            let is_common = 10 * item_count >= account.read_count(item);
            Items {
                item,
                fate,
                item_count,
                explanation: fate.explanation(),
                example_trip_id: Some(clip(account.example(fate))).filter(|id| !id.is_empty()),
                remedy: Some(remedy(fate, is_witness))
                    .filter(|remedy| is_common && !is_usual && !remedy.is_empty()),
            }
        };
        Self {
            refusal,
            trip_count: sightings.len(),
            arrival_count: sightings.iter().filter_map(Sighting::arrival).count(),
            matched: matched
                .map(|(&by, report_count)| Matched { by, report_count })
                .collect(),
            items: account.fates().map(items).collect(),
        }
    }
}
