//! The rows that a question is about.

use super::filters::{Weekdays, Window};
use super::fleet::{Vehicle, find_vehicle};
use super::routes::Route;
use crate::answer::ask::Ask;
use crate::answer::refusal::{Halt, Outcome, Refusal};
use crate::error::Error;
use crate::model::day::{DateRange, Day, WEEKDAYS};
use crate::model::words::{agree, clip, count, list};

#[derive(Debug, Clone, Default)]
pub struct Scope<'a> {
    pub route: Option<&'a Route>,
    /// As asked for, which may reach outside the data.
    pub dates: Option<DateRange>,
    pub vehicle: Option<Vehicle>,
    pub weekdays: Option<Weekdays>,
    pub window: Option<Window>,
    /// Row ids in order, where nothing else is wanted.
    pub only_rows: Option<&'a [i64]>,
}

/// The range in the argument `name`, checked against the file's dates.
pub fn date_range(ask: &mut Ask<'_>, name: &str) -> Outcome<Option<DateRange>> {
    let Some(text) = ask.arguments.text(name) else {
        return Ok(None);
    };
    let meta = &ask.data.sealed.meta;
    let Some(held) = meta.dates() else {
        return Err(Refusal::new(
            "No row of the file has a usable date.",
            format!("Ask without {name}."),
        )
        .into());
    };
    let latest = meta.day("last_clean_date").unwrap_or(held.to);
    let range = DateRange::parse(text, Some(latest)).ok_or_else(|| {
        Error::Usage(format!(
            "{} The file covers {held}.",
            ask.arguments.unreadable(name, DateRange::FORMS)
        ))
    })?;
    if text.to_lowercase().contains("week") {
        ask.caveat(format!(
            "\"{text}\" is taken as {range}, counted from the file's last clean trip on {latest}."
        ));
    }
    check_dates(ask, range).map(Some)
}

/// Refuses dates wholly outside the data, and notes those partly outside.
pub fn check_dates(ask: &mut Ask<'_>, range: DateRange) -> Outcome<DateRange> {
    let held = ask.data.sealed.meta.dates().unwrap_or(range);
    match range.overlap(held) {
        None => {
            let reason = format!("The file has no trips for {range}. It covers {held}.");
            Err(Refusal::new(
                reason,
                format!("Ask about {held}, or ingest an export for those dates."),
            )
            .into())
        }
        Some(covered) => {
            if covered != range {
                ask.caveat(format!(
                    "The file covers only {covered} of the dates asked for, {range}."
                ));
            }
            Ok(range)
        }
    }
}

impl<'a> Scope<'a> {
    /// From the call's arguments. It sets the answer's dates, and the caveats that the choice brings.
    pub fn of(ask: &mut Ask<'a>) -> Outcome<Self> {
        let (data, arguments) = (ask.data, ask.arguments);
        let weekdays = |text| {
            Weekdays::parse(text).ok_or_else(|| arguments.unreadable("weekday", Weekdays::FORMS))
        };
        let window = |text| {
            Window::parse(text).ok_or_else(|| arguments.unreadable("time_of_day", Window::FORMS))
        };
        let scope = Self {
            weekdays: arguments.text("weekday").map(weekdays).transpose()?,
            window: arguments.text("time_of_day").map(window).transpose()?,
            dates: date_range(ask, "date_range")?,
            route: arguments
                .text("route_id")
                .map(|name| data.routes.find(name))
                .transpose()
                .map_err(Halt::Refused)?,
            vehicle: arguments
                .text("vehicle")
                .map(|name| find_vehicle(ask, name))
                .transpose()?,
            only_rows: None,
        };
        ask.dates = scope.covered(ask);
        if let Some(filters) = scope.filters_in_words() {
            ask.caveat(format!(
                "Only trips {filters} are counted, so this is not the whole service."
            ));
        }
        let alike = list(
            scope
                .route
                .into_iter()
                .flat_map(|route| data.routes.alike(route))
                .map(Route::name),
            5,
        );
        if !alike.is_empty() {
            ask.caveat(format!(
                "The file also has trips under {alike}, which are not counted here. If that is the same route, its id \
                 was written in two ways, as when a spreadsheet drops a leading zero."
            ));
        }
        scope.note_unplaced(ask);
        Ok(scope)
    }

    /// For a tool whose route argument is required.
    pub fn of_route(ask: &mut Ask<'a>) -> Outcome<(Self, &'a Route)> {
        let scope = Self::of(ask)?;
        let route = scope
            .route
            .ok_or_else(|| Error::Usage("route_id is required.".into()))?;
        Ok((scope, route))
    }

    /// The dates asked for that the file holds.
    pub fn covered(&self, ask: &Ask<'_>) -> Option<DateRange> {
        let held = ask.data.sealed.meta.dates()?;
        self.dates.map_or(Some(held), |dates| dates.overlap(held))
    }

    fn filters_in_words(&self) -> Option<String> {
        let vehicle = self
            .vehicle
            .as_ref()
            .map(|vehicle| format!("by {}", clip(&vehicle.plate)));
        let weekdays = self
            .weekdays
            .map(|days| format!("on {}", list(days.days().map(|day| WEEKDAYS[day]), 7)));
        let window = self.window.map(|window| format!("scheduled {window}"));
        Some(
            [vehicle, weekdays, window]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" "),
        )
        .filter(|words| !words.is_empty())
    }

    /// "R-12", or "The network (trips on Monday)", to open a sentence.
    pub fn subject(&self) -> String {
        let name = self.route.map_or("The network".into(), Route::name);
        let name = if name.starts_with(char::is_numeric) {
            format!("Route {name}")
        } else {
            name
        };
        self.filters_in_words()
            .map_or(name.clone(), |filters| format!("{name} (trips {filters})"))
    }

    /// " from 2026-06-15 to 2026-06-19", or nothing where the file has no dates.
    pub fn when(&self, ask: &Ask<'_>) -> String {
        match self.covered(ask) {
            Some(dates) if dates.from == dates.to => format!(" on {dates}"),
            Some(dates) => format!(" from {dates}"),
            None => String::new(),
        }
    }

    pub fn note_unplaced(&self, ask: &mut Ask<'_>) {
        let could_be_here = |&&(route_no, day_no, _): &&(u32, i32, u64)| {
            (route_no == 0 || self.route.is_none_or(|route| route.number == route_no))
                && (day_no == 0 || self.dates.is_none_or(|dates| dates.contains(Day(day_no))))
        };
        let rows: u64 = ask
            .data
            .routes
            .unplaced
            .iter()
            .filter(could_be_here)
            .map(|entry| entry.2)
            .sum();
        if rows > 0 {
            ask.caveat(format!(
                "{} {} no usable route or date, and could belong to any route or day here; see \
                 get_data_quality_report.",
                count(rows, "flagged row"),
                agree(rows, "has", "have"),
            ));
        }
    }

    pub fn row_ids(&self) -> (i64, i64) {
        self.route.map_or((1, i64::MAX), |route| {
            (route.first_row_id, route.last_row_id)
        })
    }

    /// Day 0 stands for no date, so it is in only when no dates were asked for.
    pub fn day_numbers(&self) -> (i32, i32) {
        self.dates
            .map_or((0, i32::MAX), |dates| (dates.from.0.max(1), dates.to.0))
    }
}
