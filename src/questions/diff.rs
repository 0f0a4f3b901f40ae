//! What changed between two sealed files: trips, sources, settings, exceptions and verdicts.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Peekable;

use rusqlite::types::Value as Cell;
use serde::Serialize;

use super::diff_digest::rows_that_may_differ;
use super::figures::measures::{Figures, Keys};
use super::figures::tally::Tally;
use super::scope::rows::Scope;
use super::{contract, timetable};
use crate::answer::context::{CallOptions, Context, read};
use crate::answer::page::Page;
use crate::answer::reply::Exception;
use crate::error::{Error, Result};
use crate::model::aliases::{plate_key, value_key};
use crate::model::capability::STOPS;
use crate::model::day::DateRange;
use crate::model::id::fold;
use crate::model::named_enum;
use crate::model::rounding::minutes;
use crate::model::words::quoted;
use crate::model::words::{agree, count, number};
use crate::questions::figures::disclose::exceptions;
use crate::store::dataset::Dataset;
use crate::store::grouping::{Grouping, Measure};
use crate::store::meta::Meta;
use crate::store::source::Source;
use crate::store::sql;
use crate::store::threads::side_by_side;

const HASH_DIGITS: usize = 16;

/// The columns of `standing_trips.sql`, from the fourth.
const COMPARED: [&str; 11] = [
    "route_id",
    "status",
    "arrival_delay",
    "vehicle_plate",
    "device_id",
    "booked_seats",
    "scheduled_departure",
    "actual_departure",
    "scheduled_arrival",
    "actual_arrival",
    "stop_visits",
];

named_enum! {
    /// In the order in which they are listed: what flatters the new file comes first.
    Kind {
        LateToOnTime = "late_to_on_time",
        LateToExcluded = "late_to_excluded",
        LateGone = "late_gone",
        BecameLate = "became_late",
        Changed = "changed",
        Gone = "gone",
        Added = "added",
    }
}

#[derive(Serialize)]
pub struct Diff {
    pub summary: String,
    old_seal: String,
    new_seal: String,
    /// `changed` counts every trip in both files that differs.
    added_count: u64,
    gone_count: u64,
    changed_count: u64,
    late_to_on_time_count: u64,
    trips: Vec<TripChange>,
    /// By kind and name, with the start of each hash.
    sources_changed: Vec<Change>,
    settings_changed: Vec<Change>,
    verdicts_changed: Vec<Change>,
    exceptions_changed: Vec<Change>,
    /// By route.
    timetable_changed: Vec<Change>,
    /// Clauses and fees, in words.
    contract_changed: Vec<Change>,
    deductions_changed: Vec<Change>,
    pub caveats: Vec<String>,
}

#[derive(Clone, Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Change {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Serialize)]
pub struct TripChange {
    pub change: Kind,
    trip_id: Option<String>,
    pub service_date: String,
    route_id: Option<String>,
    /// Given where the trip was on another route.
    old_route_id: Option<String>,
    changed_fields: Vec<String>,
    /// Each as `name: old → new`.
    changed_values: Vec<String>,
    old_status: Option<String>,
    new_status: Option<String>,
    old_delay_min: Option<f64>,
    new_delay_min: Option<f64>,
}

/// The rows under one date and id: several where they conflict.
struct Trip {
    key: (String, String),
    trip_id: Option<String>,
    route_id: Option<String>,
    status: String,
    delay_s: Option<i64>,
    is_late: bool,
    cells: Vec<Cell>,
    /// Of the columns that both files keep.
    kept: BTreeMap<String, String>,
}

/// Lists at most `limit` trips, and counts them all.
pub fn diff(old: &Dataset, new: &Dataset, limit: usize) -> Result<Diff> {
    let (mut trips, mut counts): ([Vec<TripChange>; Kind::ALL.len()], [u64; Kind::ALL.len()]) =
        Default::default();
    for_each_change(old, new, None, |change| {
        counts[change.change as usize] += 1;
        if trips[change.change as usize].len() < limit {
            trips[change.change as usize].push(change);
        }
        Ok(())
    })?;
    let total = |kinds: &[Kind]| kinds.iter().map(|&kind| counts[kind as usize]).sum::<u64>();
    let between = |read: fn(&Dataset) -> Result<BTreeMap<String, String>>| {
        let (old, new) = side_by_side(|| read(old), || read(new));
        Ok::<_, Error>(changes(old?, new?))
    };
    let [old_routes, new_routes] = timetable::changes::routes(old, new)?;
    let mut found = Diff {
        summary: String::new(),
        old_seal: old.sealed.seal.clone(),
        new_seal: new.sealed.seal.clone(),
        added_count: total(&[Kind::Added]),
        gone_count: total(&[Kind::Gone, Kind::LateGone]),
        changed_count: total(&[
            Kind::LateToOnTime,
            Kind::LateToExcluded,
            Kind::BecameLate,
            Kind::Changed,
        ]),
        late_to_on_time_count: total(&[Kind::LateToOnTime]),
        trips: trips.into_iter().flatten().take(limit).collect(),
        sources_changed: between(sources)?,
        settings_changed: between(settings)?,
        verdicts_changed: verdict_changes(old, new, None)?,
        exceptions_changed: between(approvals)?,
        timetable_changed: changes(old_routes, new_routes),
        contract_changed: between(contract::changes::terms)?,
        deductions_changed: between(contract::changes::deductions)?,
        caveats: Vec::new(),
    };
    found.summary = format!(
        "{} went from late to on time, and {} late {} now excluded or gone. In all, {} added, {} gone and {} changed; {}, {}, {} and {} changed.",
        count(found.late_to_on_time_count, "trip"),
        number(total(&[Kind::LateToExcluded, Kind::LateGone])),
        agree(
            total(&[Kind::LateToExcluded, Kind::LateGone]),
            "one is",
            "ones are"
        ),
        count(found.added_count, "trip"),
        number(found.gone_count),
        number(found.changed_count),
        count(found.sources_changed.len() as u64, "source"),
        count(found.settings_changed.len() as u64, "setting"),
        count(found.exceptions_changed.len() as u64, "exception"),
        count(found.verdicts_changed.len() as u64, "verdict"),
    );
    if !found.timetable_changed.is_empty() {
        let routes = count(found.timetable_changed.len() as u64, "route");
        found.summary += &format!(" The later timetable changes {routes}.");
    }
    if old.terms.is_some() || new.terms.is_some() {
        found.summary += &format!(
            " Under the contract, {} and {} changed.",
            count(found.contract_changed.len() as u64, "term"),
            count(found.deductions_changed.len() as u64, "deduction")
        );
    }
    if total(Kind::ALL) > found.trips.len() as u64 {
        found.caveats.push(format!(
            "{} of {} are listed; raise --limit for more.",
            found.trips.len(),
            count(total(Kind::ALL), "trip")
        ));
    }
    if old.sealed.meta.dates() != new.sealed.meta.dates() && !found.verdicts_changed.is_empty() {
        found.caveats.push(
            "Each verdict is over its whole file, and the files cover different dates.".into(),
        );
    }
    Ok(found)
}

/// A route keeps its verdict however its id is spelt.
pub fn verdict_changes(
    old: &Dataset,
    new: &Dataset,
    dates: Option<DateRange>,
) -> Result<Vec<Change>> {
    let (old, new) = side_by_side(|| verdicts(old, dates), || verdicts(new, dates));
    let (old, new) = (old?, new?);
    let spellings: BTreeMap<_, _> = new.keys().map(|id| (fold(id), id.clone())).collect();
    let respelt = old
        .into_iter()
        .map(|(id, verdict)| (spellings.get(&fold(&id)).cloned().unwrap_or(id), verdict));
    Ok(changes(respelt.collect(), new))
}

pub fn changes(
    mut old: BTreeMap<String, String>,
    mut new: BTreeMap<String, String>,
) -> Vec<Change> {
    let names: BTreeSet<String> = old.keys().chain(new.keys()).cloned().collect();
    let all = names.into_iter().map(|name| Change {
        old: old.remove(&name),
        new: new.remove(&name),
        name,
    });
    all.filter(|change| change.old != change.new).collect()
}

/// How the exports were read counts as one, because it can change any figure.
pub fn settings(data: &Dataset) -> Result<BTreeMap<String, String>> {
    let sealed = Meta::SETTINGS
        .iter()
        .filter_map(|&key| Some((key.into(), data.sealed.meta.text(key)?.into())));
    let readings: BTreeSet<_> = data.sources.iter().flat_map(Source::reading).collect();
    let reading =
        (!readings.is_empty()).then(|| ("reading".into(), Vec::from_iter(readings).join("; ")));
    let kept = data
        .kept
        .iter()
        .map(|column| column.name.as_str())
        .collect::<Vec<_>>()
        .join(", ");
    Ok(sealed
        .chain(reading)
        .chain((!kept.is_empty()).then(|| ("kept_columns".into(), kept)))
        .collect())
}

/// New notes change no trip, and show only here.
fn sources(data: &Dataset) -> Result<BTreeMap<String, String>> {
    let mut hashes = BTreeMap::<_, Vec<String>>::new();
    for source in &data.sources {
        let hash = source.sha256.chars().take(HASH_DIGITS).collect();
        hashes
            .entry(format!("{}: {}", source.kind, source.name))
            .or_default()
            .push(hash);
    }
    Ok(hashes
        .into_iter()
        .map(|(name, hashes)| (name, hashes.join(", ")))
        .collect())
}

fn verdicts(data: &Dataset, dates: Option<DateRange>) -> Result<BTreeMap<String, String>> {
    let of_routes = |cx: &Context<'_>| {
        let scope = Scope::unfiltered(cx, None, dates)?;
        Tally::new(&scope, Grouping::by_route(Measure::Standing)).standings(cx)
    };
    let (routes, _) = read(
        data,
        &CallOptions::bulk(),
        data.policy,
        Page::WHOLE,
        of_routes,
    )?;
    let verdict =
        |([route, _], figures): (Keys, Figures)| Some((route?, figures.verdict.to_string()));
    Ok(routes.into_iter().filter_map(verdict).collect())
}

pub fn approvals(data: &Dataset) -> Result<BTreeMap<String, String>> {
    let (all, _) = read(data, &CallOptions::bulk(), data.policy, Page::WHOLE, |cx| {
        exceptions(cx, None)
    })?;
    let approval = |exception: Exception| {
        (
            format!("{}: {}", exception.scope, exception.reason),
            format!("approved by {}", exception.approver),
        )
    };
    Ok(all.into_iter().map(approval).collect())
}

/// Walks both files in step, over the trips that may differ. Among `dates`, an empty one stands for no date.
pub fn for_each_change(
    old: &Dataset,
    new: &Dataset,
    dates: Option<&[String]>,
    mut visit: impl FnMut(TripChange) -> Result<()>,
) -> Result<()> {
    let connections = [old.sealed.connect()?, new.sealed.connect()?];
    let shared: Vec<&String> = old
        .kept
        .iter()
        .map(|column| &column.name)
        .filter(|name| new.kept.iter().any(|own| own.name == **name))
        .collect();
    let kept = if shared.is_empty() {
        "NULL"
    } else {
        sql!("trips/kept_values.sql").text
    };
    let has_visits = [old, new].iter().all(|data| data.capabilities.has(STOPS));
    let visits = if has_visits {
        sql!("file/visits_as_text.sql").text
    } else {
        "NULL"
    };
    let statement = sql!("file/standing_trips.sql").fill("visits", visits);
    let dates = dates.map(serde_json::to_string).transpose()?;
    let [old_ids, new_ids] =
        rows_that_may_differ([old, new], &statement, dates.as_deref(), &shared)?;
    let query = &statement
        .fill("kept_values", kept)
        .when("chosen", true)
        .text()?;
    let (mut old_rows, mut new_rows) = (
        connections[0].prepare(query)?,
        connections[1].prepare(query)?,
    );
    let mut old_rows = old_rows
        .query_map((&dates, &old_ids), reader(old, &shared))?
        .peekable();
    let mut new_rows = new_rows
        .query_map((&dates, &new_ids), reader(new, &shared))?
        .peekable();
    let (mut before, mut after) = (next_trip(&mut old_rows)?, next_trip(&mut new_rows)?);
    while let Some(key) = before
        .iter()
        .chain(&after)
        .map(|trip| trip.key.clone())
        .min()
    {
        let (was, is) = (
            before.take_if(|trip| trip.key == key),
            after.take_if(|trip| trip.key == key),
        );
        if was.is_some() {
            before = next_trip(&mut old_rows)?;
        }
        if is.is_some() {
            after = next_trip(&mut new_rows)?;
        }
        compare(was, is).into_iter().try_for_each(&mut visit)?;
    }
    Ok(())
}

fn reader(
    data: &Dataset,
    shared: &[&String],
) -> impl Fn(&rusqlite::Row<'_>) -> rusqlite::Result<Trip> {
    let late_from_s = i64::from(data.policy.late_from_s());
    let in_any_spelling = |name: &str, cell: Cell| match cell {
        Cell::Text(text) if name == "vehicle_plate" => Cell::Text(plate_key(&text)),
        Cell::Text(text) => Cell::Text(fold(&text)),
        other => other,
    };
    move |row| {
        let (status, delay_s): (String, Option<i64>) = (row.get(4)?, row.get(5)?);
        let values: Vec<String> = row
            .get_ref("kept_value_list")?
            .as_str_or_null()?
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default();
        let kept = values
            .iter()
            .filter_map(|pair| pair.split_once('='))
            .filter(|(name, _)| shared.iter().any(|own| own == name));
        Ok(Trip {
            kept: kept
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            key: (row.get(0)?, row.get(1)?),
            trip_id: row.get(2)?,
            route_id: row.get(3)?,
            is_late: status == "clean" && delay_s >= Some(late_from_s),
            cells: (3..)
                .zip(COMPARED)
                .map(|(column, name)| row.get(column).map(|cell| in_any_spelling(name, cell)))
                .collect::<Result<_, _>>()?,
            status,
            delay_s,
        })
    }
}

fn next_trip(
    rows: &mut Peekable<impl Iterator<Item = rusqlite::Result<Trip>>>,
) -> Result<Option<Trip>> {
    let Some(mut trip) = rows.next().transpose()? else {
        return Ok(None);
    };
    while let Some(Ok(rival)) =
        rows.next_if(|rival| rival.as_ref().is_ok_and(|rival| rival.key == trip.key))
    {
        trip.cells.extend(rival.cells);
        trip.delay_s = None;
    }
    Ok(Some(trip))
}

fn compare(old: Option<Trip>, new: Option<Trip>) -> Option<TripChange> {
    let mut values = old
        .as_ref()
        .zip(new.as_ref())
        .map(|(old, new)| changes(old.kept.clone(), new.kept.clone()))
        .unwrap_or_default();
    values
        .retain(|value| value.old.as_deref().map(value_key) != value.new.as_deref().map(value_key));
    let change = match (&old, &new) {
        (Some(old), Some(new)) if old.is_late && !new.is_late && new.status == "clean" => {
            Kind::LateToOnTime
        }
        (Some(old), Some(new)) if old.is_late && !new.is_late => Kind::LateToExcluded,
        (Some(old), Some(new)) if new.is_late && !old.is_late => Kind::BecameLate,
        (Some(old), Some(new)) => {
            (old.cells != new.cells || !values.is_empty()).then_some(Kind::Changed)?
        }
        (Some(old), None) if old.is_late => Kind::LateGone,
        (Some(_), None) => Kind::Gone,
        (None, _) => Kind::Added,
    };
    let [(old_status, old_delay_min), (new_status, new_delay_min)] = [&old, &new].map(|trip| {
        (
            trip.as_ref().map(|trip| trip.status.clone()),
            trip.as_ref().and_then(|trip| trip.delay_s).map(minutes),
        )
    });
    let both = old.as_ref().zip(new.as_ref());
    let differs = |&(place, _): &(usize, &str)| {
        both.is_some_and(|(old, new)| old.cells[place] != new.cells[place])
    };
    let changed_fields = COMPARED
        .into_iter()
        .enumerate()
        .filter(differs)
        .map(|(_, field)| field.into())
        .chain(values.iter().map(|value| value.name.clone()))
        .collect();
    let or_none = |value: &Option<String>| value.as_deref().map_or("none".into(), quoted);
    let changed_values = values
        .iter()
        .map(|value| {
            format!(
                "{}: {} → {}",
                value.name,
                or_none(&value.old),
                or_none(&value.new)
            )
        })
        .collect();
    let old_route_id = both
        .filter(|(old, new)| old.cells[0] != new.cells[0])
        .and_then(|(old, _)| old.route_id.clone());
    let Trip {
        trip_id,
        route_id,
        key: (service_date, _),
        ..
    } = new.or(old)?;
    Some(TripChange {
        change,
        old_route_id,
        changed_fields,
        changed_values,
        trip_id,
        service_date,
        route_id,
        old_status,
        new_status,
        old_delay_min,
        new_delay_min,
    })
}
