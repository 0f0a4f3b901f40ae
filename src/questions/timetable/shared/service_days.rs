//! The timetable's routes and days that a question about trips touches, as its queries take them.

use super::delivered::{Subject, compared_part};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::capability::SERVICE_DELIVERED;
use crate::model::clock::date_number;
use crate::model::day::{DateRange, Day};
use crate::store::routes::Route;
use crate::store::statement::{Parameter, json_list};

/// `:routes`: the numbers of those that a route of the export stands for, or of all.
pub fn routes(cx: &Context<'_>, route: Option<&Route>) -> Result<Parameter> {
    let Some(route) = route.filter(|_| cx.data.capabilities.has(SERVICE_DELIVERED)) else {
        return Ok(every_route(cx));
    };
    let numbers = Subject::linked_to(cx, &route.id)?.map(|subject| subject.route_numbers);
    Ok((":routes", json_list(numbers.unwrap_or_default())))
}

pub fn every_route(cx: &Context<'_>) -> Parameter {
    (":routes", json_list(Subject::network(cx).route_numbers))
}

/// `:days`: each one's date, its first instant on the export's clock, and its weekday.
pub fn days(cx: &Context<'_>, dates: Option<DateRange>) -> Parameter {
    let is_wall_clock = cx.meta.parsed("wall_clock") == Some(true);
    let clock = cx.meta.feed_clock();
    let day = |day: Day| {
        let origin = match is_wall_clock {
            true => day.midnight_s(),
            false => clock.origin(day),
        };
        [date_number(day), origin, day.weekday() as i64]
    };
    let days = dates.into_iter().flat_map(DateRange::days).map(day);
    (":days", json_list(Vec::from_iter(days)))
}

/// The compared days that may hold trips of the export's `dates`. A night trip may be under the day before or after.
pub fn around(cx: &Context<'_>, dates: Option<DateRange>) -> Option<DateRange> {
    let dates = dates.filter(|_| cx.data.capabilities.has(SERVICE_DELIVERED))?;
    let wider = DateRange {
        from: dates.from.plus(-1),
        to: dates.to.plus(1),
    };
    Some(compared_part(cx, wider))
}
