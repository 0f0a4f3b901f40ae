//! Reads what the searches for missing departures and renamed names need. They depend only on the file, so each is
//! made once for as long as it is open, and reads the rows only where the counts give cause.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::Day;
use crate::model::doubt::run::Run;
use crate::model::stats::Share;
use crate::questions::figures::tally::Tally;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::{Grouping, Term};
use crate::store::sql;

pub const ROUTE_ID: &str = "route_id";
pub const VEHICLE_PLATE: &str = "vehicle_plate";

/// What `make` gives for a `column` of sql/scope/described.sql, under the sealed settings.
pub fn once<T: Send + Sync + 'static>(
    cx: &Context<'_>,
    column: &'static str,
    make: impl FnOnce(&Context<'_>) -> Result<T>,
) -> Result<Arc<T>> {
    let by_column = (cx.data.memo).get(|| Ok(Mutex::new(HashMap::<&str, Arc<T>>::default())))?;
    let mut by_column = by_column.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = by_column.get(column) {
        return Ok(known.clone());
    }
    let made = Arc::new(cx.official().unnoted(make)?);
    by_column.insert(column, made.clone());
    Ok(made)
}

/// By name, and then by the last day of a period.
pub struct Counts(pub BTreeMap<String, BTreeMap<Day, Share>>);

impl Counts {
    /// A party's are by day. A route's are by week, which is a seventh of the work, and the last week is a whole one.
    pub fn of(cx: &Context<'_>, column: &'static str) -> Result<Arc<Self>> {
        once(cx, column, |cx| {
            let period = match cx.meta.dates() {
                Some(dates) if column == ROUTE_ID => {
                    format!("date({{}}, 'weekday {}')", (dates.to.weekday() + 1) % 7)
                }
                _ => "{}".into(),
            };
            let keys = [Term::column(column), Term::new("service_date", &period)];
            let scope = Scope::choose_all(cx)?;
            let mut counts = BTreeMap::<String, BTreeMap<Day, Share>>::new();
            Tally::of(cx, &scope, Grouping::rows(keys))?.rows(
                cx,
                sql!("doubts/counts.sql"),
                &[],
                |row| {
                    let share = Share::new(row.get("late_count")?, row.get("row_count")?);
                    let day = Day::parse(row.get_ref("key_2")?.as_str()?);
                    counts
                        .entry(row.get("key")?)
                        .or_default()
                        .extend(day.map(|day| (day, share)));
                    Ok(())
                },
            )?;
            Ok(Self(counts))
        })
    }
}

/// Every dated trip, in order of route and date. Its `name` is one more than the place of its `column` among `names`.
pub fn runs<'a>(
    cx: &Context<'_>,
    column: &'static str,
    names: impl Iterator<Item = &'a str>,
) -> Result<Vec<Run>> {
    let names: HashMap<&str, u32> = names.zip(1..).collect();
    let routes = cx.data.routes.all.iter();
    let routes: HashMap<&str, u32> = routes
        .map(|route| (route.id.as_str(), route.number))
        .collect();
    let mut vehicles = HashMap::from_iter([(String::new(), 0)]);
    let keys = [Term::column(column)];
    Scope::choose_all(cx)?.rows(cx, sql!("doubts/runs.sql"), &keys, &[], |row| {
        let text = |place: usize| -> rusqlite::Result<&str> {
            Ok(row.get_ref(place)?.as_str_or_null()?.unwrap_or_default())
        };
        // Where each bus is a party, having buses of its own says nothing.
        let plate = if column == VEHICLE_PLATE {
            ""
        } else {
            text(3)?
        };
        if !vehicles.contains_key(plate) {
            vehicles.insert(plate.into(), vehicles.len() as u32);
        }
        Ok(Run {
            name: names.get(text(1)?).copied().unwrap_or(0),
            route: routes.get(text(2)?).copied().unwrap_or(0),
            vehicle: vehicles[plate],
            day: Day::parse(text(4)?).ok_or(rusqlite::Error::InvalidColumnIndex(4))?,
            minute: row.get(5)?,
            is_late: row.get::<_, Option<bool>>(6)?.unwrap_or(false),
            is_plain: row.get(7)?,
        })
    })
}

/// Empty for 0.
pub fn route_id<'a>(cx: &Context<'a>, route_no: u32) -> &'a str {
    let route = cx.data.routes.all.get((route_no as usize).wrapping_sub(1));
    route.map_or("", |route| route.id.as_str())
}
