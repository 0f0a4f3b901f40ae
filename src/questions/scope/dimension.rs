//! What trips can be grouped or filtered by. Each is declared here once, and serves every tool, the command
//! line and the reference.

use std::cmp::Ordering;

use super::times::{BAND_HOURS, BANDS, Weekdays, Window};
use crate::answer::argument::{Argument, Kind, unreadable};
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::model::capability::{Capability, DEVICES, VEHICLES};
use crate::model::day::WEEKDAYS;
use crate::model::id::{fold, natural_order, squash};
use crate::model::words::{clip, count, list, quoted};
use crate::store::grouping::Term;
use crate::store::sql;
use crate::store::statement::Parameter;

pub struct Dimension {
    pub name: &'static str,
    column: &'static str,
    /// The key, with `{}` for the column.
    sql: fn() -> String,
    /// The keys in order, where that is not their natural one.
    order: &'static [&'static str],
    needs: Option<Capability>,
    filter: Option<(Argument, Match)>,
}

/// How a filter's text chooses rows.
enum Match {
    /// It names one of the values in a table.
    Listed(Listed),
    Weekdays,
    Window,
}

struct Listed {
    table: &'static str,
    parameter: &'static str,
    /// What one of its values is called.
    called: &'static str,
    /// Comes between "trips" and the value.
    preposition: &'static str,
}

const fn key(name: &'static str, column: &'static str, sql: fn() -> String) -> Dimension {
    Dimension {
        name,
        column,
        sql,
        order: &[],
        needs: None,
        filter: None,
    }
}

const fn as_it_is(name: &'static str, column: &'static str) -> Dimension {
    key(name, column, || "{}".into())
}

const fn text(name: &'static str, flag: &'static str, help: &'static str) -> Argument {
    Argument::new(name, flag, Kind::Text, help)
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

static WEEKDAY: Dimension = Dimension {
    order: &WEEKDAYS,
    filter: Some((
        text(
            "weekday",
            "weekday",
            "Only these days: monday, \"mon,wed\", mon-fri, weekdays or weekend.",
        ),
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

pub static TIME_OF_DAY: Dimension = Dimension {
    order: &BANDS,
    filter: Some((
        text(
            "time_of_day",
            "time-of-day",
            "Only trips first scheduled in this local window: 07:00-10:00, or early (00-06), morning (06-10), midday \
             (10-16), evening (16-20) or night (20-24).",
        ),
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
        text("vehicle", "vehicle", "Only this vehicle's trips, by plate."),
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
        text("device", "device", "Only this tracker's trips, by id."),
        Match::Listed(Listed {
            table: "devices",
            parameter: ":device",
            called: "id",
            preposition: "from",
        }),
    )),
    ..as_it_is("device", "device_id")
};

/// Those that a caller may name.
pub static DIMENSIONS: [&Dimension; 8] = [
    &DAY,
    &WEEK,
    &MONTH,
    &WEEKDAY,
    &HOUR,
    &TIME_OF_DAY,
    &VEHICLE,
    &DEVICE,
];

/// One condition on the rows of a scope.
#[derive(Debug, Clone)]
pub struct Filter {
    pub term: Term,
    pub parameters: Vec<Parameter>,
    /// To follow "trips"; `None` for one that the answer states itself.
    pub words: Option<String>,
}

impl Dimension {
    pub fn named(name: &str) -> Option<&'static Self> {
        DIMENSIONS
            .into_iter()
            .find(|dimension| dimension.name == name)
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
            Some((noun, rest)) => format!("{} {}", count(groups, noun), rest.replace('_', " ")),
            None => count(groups, self.name),
        }
    }

    /// Refuses, saying what is `possible`, where the export lacks it.
    pub fn check(&self, cx: &Context<'_>, possible: &str) -> Outcome<()> {
        match self.needs.filter(|&need| !cx.data.capabilities.has(need)) {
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
        matches!(self.filter, Some((_, Match::Listed(_))))
    }

    /// The condition that its argument's `text` asks for.
    pub fn filter(&self, cx: &Context<'_>, text: &str) -> Outcome<Option<Filter>> {
        let Some((_, how)) = &self.filter else {
            return Ok(None);
        };
        let (term, parameters, words) = match how {
            Match::Listed(listed) => {
                let value = self.find(cx, listed, text)?;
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
                    format!("scheduled {window}"),
                )
            }
        };
        Ok(Some(Filter {
            term,
            parameters,
            words: Some(words),
        }))
    }

    /// The exact value, else the only one that differs in nothing but punctuation.
    fn find(&self, cx: &Context<'_>, listed: &Listed, text: &str) -> Outcome<String> {
        let name = self.name;
        self.check(cx, &format!("Ask without a {name}."))?;
        let values = sql!("scope/values.sql")
            .fill("column", self.column)
            .fill("table", listed.table);
        let mut all: Vec<String> = cx.rows(values, &[], |row| row.get("value"))?;
        let folded = fold(text);
        let squashed = squash(text);
        let mut alike: Vec<String> = all
            .extract_if(.., |value| squash(value) == squashed)
            .collect();
        if let Some(place) = alike
            .iter()
            .position(|value| alike.len() == 1 || fold(value) == folded)
        {
            return Ok(alike.swap_remove(place));
        }
        let reason = if alike.is_empty() {
            all.sort_by_cached_key(|value| !squash(value).contains(&squashed));
            alike = all;
            format!("No {name} matches {}.", quoted(text))
        } else {
            format!("{} could mean more than one {name}.", quoted(text))
        };
        let possible = format!(
            "Ask again with a {name}'s exact {}; see candidates.",
            listed.called
        );
        Err(Refusal::new(reason, possible)
            .with_candidates(alike.iter().map(|value| (value, "")))
            .into())
    }
}
