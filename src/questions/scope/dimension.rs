//! What trips can be grouped or filtered by. Each is declared here once, and serves every tool, the command
//! line and the reference.

use std::cmp::Ordering;

use super::{kept, value_name};
use crate::answer::argument::{Argument, unreadable};
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::model::capability::{Capability, DEVICES, SEATS, VEHICLES};
use crate::model::day::WEEKDAYS;
use crate::model::id::{natural_order, squash};
use crate::model::times::{BAND_HOURS, BANDS, Weekdays, Window};
use crate::model::words::{clip, count, list};
use crate::store::grouping::{RowRun, Term};
use crate::store::kept::KeptColumn;
use crate::store::sql;
use crate::store::statement::Parameter;

#[derive(Clone, Copy)]
pub struct Dimension<'a> {
    pub name: &'a str,
    column: &'static str,
    /// The key, with `{}` for the column.
    sql: fn() -> String,
    /// The keys in order, where that is not their natural one.
    order: &'static [&'static str],
    needs: Option<Capability>,
    filter: Option<(Argument, Match)>,
    pub kept: Option<&'a KeptColumn>,
}

/// How a filter's text chooses rows.
#[derive(Clone, Copy)]
enum Match {
    /// It names one of the values in a table.
    Listed(Listed),
    Weekdays,
    Window,
}

#[derive(Clone, Copy)]
struct Listed {
    table: &'static str,
    parameter: &'static str,
    /// What one of its values is called.
    called: &'static str,
    /// Comes between "trips" and the value.
    preposition: &'static str,
}

const fn key<'a>(name: &'a str, column: &'static str, sql: fn() -> String) -> Dimension<'a> {
    Dimension {
        name,
        column,
        sql,
        order: &[],
        needs: None,
        filter: None,
        kept: None,
    }
}

const fn as_it_is<'a>(name: &'a str, column: &'static str) -> Dimension<'a> {
    key(name, column, || "{}".into())
}

pub static ROUTE: Dimension = as_it_is("route", "route_id");

pub static DAY: Dimension = as_it_is("day", "service_date");

/// An ISO week belongs to the year of its Thursday.
pub static WEEK: Dimension = key("week", "service_date", || {
    "strftime('%Y-W', {}, '-3 days', 'weekday 4')
               || substr(100 + (strftime('%j', {}, '-3 days', 'weekday 4') + 6) / 7, 2)"
        .into()
});

/// A week by its first day, for arithmetic.
pub static MONDAY: Dimension = key("monday", "service_date", || {
    "date({}, '-6 days', 'weekday 1')".into()
});
pub static MONTH: Dimension = key("month", "service_date", || "substr({}, 1, 7)".into());

pub static WEEKDAY: Dimension = Dimension {
    order: &WEEKDAYS,
    filter: Some((
        Argument::text(
            "Only these days: mon, mon-fri or weekend.\nAlso monday, \"mon,wed\" and weekdays.",
        )
        .named("weekday"),
        Match::Weekdays,
    )),
    ..key("weekday", "service_date", || {
        let cases = (1..)
            .zip(WEEKDAYS)
            .map(|(day, name)| format!("WHEN '{}' THEN '{name}' ", day % 7));
        format!("CASE strftime('%w', {{}}) {}END", cases.collect::<String>())
    })
};

pub static HOUR: Dimension = key("hour", "local_minute", || {
    "substr(100 + {} / 60, 2) || ':00'".into()
});

/// The minute at which a trip is first scheduled.
pub static DEPARTURE: Dimension = key("departure", "local_minute", || {
    "substr(100 + {} / 60, 2) || ':' || substr(100 + {} % 60, 2)".into()
});
pub static TIME_OF_DAY: Dimension = Dimension {
    order: &BANDS,
    filter: Some((
        Argument::text("Only trips due out at 08:05, in 07:00-10:00, or in the morning or evening.\nThe parts of the day are early \
             (00-06), morning (06-10), midday (10-16), evening (16-20) and night (20-24).").named("time_of_day"),
        Match::Window,
    )),
    ..key("time_of_day", "local_minute", || {
        let latest_first = BANDS.iter().zip(BAND_HOURS).rev();
        let cases =
            latest_first.map(|(name, hour)| format!("WHEN {{}} >= {} THEN '{name}' ", 60 * hour));
        format!("CASE {}END", cases.collect::<String>())
    })
};

pub static VEHICLE: Dimension = Dimension {
    needs: Some(VEHICLES),
    filter: Some((
        Argument::text("Only this vehicle's trips, by plate.").named("vehicle"),
        Match::Listed(Listed {
            table: "vehicles",
            parameter: ":vehicle",
            called: "plate",
            preposition: "by",
        }),
    )),
    ..as_it_is("vehicle", "vehicle_plate")
};

pub static DEVICE: Dimension = Dimension {
    needs: Some(DEVICES),
    filter: Some((
        Argument::text("Only this tracker's trips, by id.").named("device"),
        Match::Listed(Listed {
            table: "devices",
            parameter: ":device",
            called: "id",
            preposition: "from",
        }),
    )),
    ..as_it_is("device", "device_id")
};

const LOADS: [&str; 5] = ["0-24%", "25-49%", "50-74%", "75-99%", "100% or more"];

/// Booked seats over capacity.
static LOAD: Dimension = Dimension {
    order: &LOADS,
    needs: Some(SEATS),
    ..key("load", "seats_pct", || {
        let cases = LOADS
            .iter()
            .enumerate()
            .map(|(quarters, name)| format!("WHEN {quarters} THEN '{name}' "));
        format!("CASE min(4, {{}} / 25) {}END", cases.collect::<String>())
    })
};

/// Those that a caller may name.
pub static DIMENSIONS: [&Dimension; 11] = [
    &DAY,
    &WEEK,
    &MONTH,
    &WEEKDAY,
    &HOUR,
    &TIME_OF_DAY,
    &DEPARTURE,
    &ROUTE,
    &VEHICLE,
    &DEVICE,
    &LOAD,
];

/// One condition on the rows of a scope.
#[derive(Debug, Clone)]
pub struct Filter {
    pub term: Term,
    pub parameters: Vec<Parameter>,
    /// To follow "trips"; `None` for one that the answer states itself.
    pub words: Option<String>,
    /// Where it allows only some routes, their rows, in order. It saves reading the rest.
    pub route_runs: Option<Vec<RowRun>>,
}

impl<'a> Dimension<'a> {
    pub fn kept(column: &'a KeptColumn) -> Self {
        Self {
            kept: Some(column),
            ..as_it_is(&column.name, column.slot())
        }
    }

    /// A built-in one or a kept column. `others` are what else `argument` takes.
    pub fn named(cx: &Context<'a>, argument: &str, others: &[&str], name: &str) -> Outcome<Self> {
        let wanted = squash(name);
        let is_it = |own: &&Dimension| [own.name, own.column].map(squash).contains(&wanted);
        let built_in: Vec<&str> = DIMENSIONS
            .iter()
            .map(|own| own.name)
            .chain(others.iter().copied())
            .collect();
        let found = DIMENSIONS
            .into_iter()
            .find(is_it)
            // An export may have a load of its own.
            .filter(|own| own.name != LOAD.name || kept::column(cx, name).is_none())
            .copied()
            .or_else(|| kept::column(cx, name).map(Self::kept));
        found.ok_or_else(|| kept::unknown(cx, argument, &built_in, name))
    }

    pub fn term(&self) -> Term {
        Term::new(self.column, &(self.sql)())
    }

    /// Rows that lack the key come first.
    pub fn compare(&self, a: Option<&str>, b: Option<&str>) -> Ordering {
        let place = |key: &str| self.order.iter().position(|known| *known == key);
        match (a, b) {
            (Some(a), Some(b)) => place(a).cmp(&place(b)).then_with(|| natural_order(a, b)),
            _ => a.cmp(&b),
        }
    }

    /// "3 days", "2 times of day".
    pub fn counted(&self, groups: u64) -> String {
        match self.name.split_once('_') {
            Some(_) if self.kept.is_some() => {
                count(groups, &self.name.trim_end_matches("_id").replace('_', " "))
            }
            Some((noun, rest)) => format!("{} {}", count(groups, noun), rest.replace('_', " ")),
            None => count(groups, self.name),
        }
    }

    /// Refuses, saying what is `possible`, where the export lacks it.
    pub fn check(&self, cx: &Context<'_>, possible: &str) -> Outcome<()> {
        match self.needs.filter(|&need| !cx.data.capabilities.has(need)) {
            Some(lacking) if self.name == LOAD.name => {
                Err(Refusal::new(lacking.without, possible).into())
            }
            Some(_) => {
                Err(Refusal::new(format!("The export names no {}s.", self.name), possible).into())
            }
            None => Ok(()),
        }
    }

    pub fn argument(&self) -> Option<Argument> {
        Some(self.filter.as_ref()?.0)
    }

    /// Whether its filter says who ran a trip, and not when.
    pub fn is_listed(&self) -> bool {
        self.listed().is_some()
    }

    /// The condition that its argument's `text` asks for.
    pub fn filter(&self, cx: &Context<'_>, text: &str) -> Outcome<Option<Filter>> {
        let Some((_, how)) = &self.filter else {
            return Ok(None);
        };
        let (term, parameters, words) = match how {
            Match::Listed(listed) => {
                let value = self.find(cx, &self.values(cx)?, text)?;
                let words = format!("{} {}", listed.preposition, clip(&value));
                (
                    self.term().within(&format!("{{}} = {}", listed.parameter)),
                    vec![(listed.parameter, value.into())],
                    words,
                )
            }
            Match::Weekdays => {
                let days = Weekdays::parse(text)
                    .ok_or_else(|| unreadable(self.name, text, Weekdays::FORMS))?;
                let names = list(days.names(), WEEKDAYS.len());
                let words = format!("on {names}");
                (
                    self.term().within("instr(:weekdays, {}) > 0"),
                    vec![(":weekdays", names.into())],
                    words,
                )
            }
            Match::Window => {
                let window = Window::parse(text)
                    .ok_or_else(|| unreadable(self.name, text, Window::FORMS))?;
                (
                    Term::new(self.column, "({} - :from_minute + 1440) % 1440 < :minutes"),
                    vec![
                        (":from_minute", window.from_minute.into()),
                        (":minutes", window.minutes.into()),
                    ],
                    format!("scheduled {}", window.in_words()),
                )
            }
        };
        Ok(Some(Filter {
            term,
            parameters,
            words: Some(words),
            route_runs: None,
        }))
    }

    fn listed(&self) -> Option<Listed> {
        match self.filter? {
            (_, Match::Listed(listed)) => Some(listed),
            _ => None,
        }
    }

    /// Of a vehicle, a device or a kept column.
    pub fn values(&self, cx: &Context<'_>) -> Outcome<Vec<String>> {
        self.check(cx, &format!("Ask without a {}.", self.name))?;
        let (column, table) = match (self.listed(), self.kept) {
            (Some(listed), _) => (self.column, listed.table.into()),
            (None, kept) => (
                "value",
                format!(
                    "kept_values WHERE column_no = {}",
                    kept.map_or(0, |kept| kept.number)
                ),
            ),
        };
        let values = sql!("scope/values.sql")
            .fill("column", column)
            .fill("table", &table);
        Ok(cx.rows(values, &[], |row| row.get("value"))?)
    }

    /// The one of its `values` that `text` means.
    pub fn find(&self, cx: &Context<'_>, values: &[String], text: &str) -> Outcome<String> {
        value_name::find(
            cx,
            self.name,
            self.listed().map_or("value", |listed| listed.called),
            values,
            text,
        )
    }
}
