//! How values are written on the page.

use chrono::Datelike;
use minijinja::{Environment, Value};

use super::scale::along;
use crate::model::contract::money::grouped;
use crate::model::day::{Day, MONTHS};
use crate::model::words::{clip_to, count, duration, inert, list, number, route_in_words};

/// Room for the longest sentence that a tool writes. Templates clip ids and labels much shorter.
const MAX_TEXT_CHARS: usize = 1000;
const MISSING: &str = "–";

/// Escaping stops markup, but not text that reorders a line or runs for pages.
pub fn disarm(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::String(text) => *text = inert(&clip_to(text, MAX_TEXT_CHARS)),
        serde_json::Value::Array(items) => items.iter_mut().for_each(disarm),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(disarm),
        _ => {}
    }
}

pub fn register(environment: &mut Environment<'_>) {
    environment.add_filter("figure", |value: Value| figure(&value, "", ""));
    environment.add_filter("signed", |value: Value| figure(&value, "+", ""));
    environment.add_filter("percent", |value: Value| figure(&value, "", "%"));
    environment.add_filter("counted", |n: u64, noun: &str| count(n, noun));
    environment.add_filter("listed", |names: Vec<String>, most: usize| {
        list(names, most)
    });
    environment.add_filter("clip", |text: Option<&str>, most: usize| {
        clip_to(text.unwrap_or(MISSING), most)
    });
    environment.add_filter("route", |id: &str| route_in_words(&clip_to(id, 24)));
    environment.add_filter("clock", |time: Option<&str>| {
        time.and_then(|time| time.get(11..16))
            .unwrap_or(MISSING)
            .to_owned()
    });
    environment.add_filter("date", |text: Option<&str>| {
        text.and_then(Day::parse).map_or(MISSING.into(), date)
    });
    environment.add_filter("money", |amount: Option<&str>, currency: &str| {
        amount.map_or(MISSING.into(), |amount| {
            grouped(amount, currency).replace('-', "−")
        })
    });
    environment.add_filter("duration", duration);
    environment.add_filter("along", along);
    environment.add_function("period", period);
}

/// `1,234.5`, with `plus` before it if it is above zero.
fn figure(value: &Value, plus: &str, unit: &str) -> String {
    let Ok(value) = f64::try_from(value.clone()) else {
        return MISSING.into();
    };
    let sign = match value {
        ..0.0 => "−",
        0.0 => "",
        _ => plus,
    };
    let digits = value.abs().to_string();
    let fraction = digits.find('.').map_or("", |point| &digits[point..]);
    format!("{sign}{}{fraction}{unit}", number(value.abs() as u64))
}

/// "15 Jun".
pub fn day_and_month(day: Day) -> String {
    let month = MONTHS[day.date().month0() as usize];
    format!(
        "{} {}{}",
        day.date().day(),
        month[..1].to_uppercase(),
        &month[1..3]
    )
}

fn date(day: Day) -> String {
    format!("{} {}", day_and_month(day), day.date().year())
}

/// "15 to 19 Jun 2026": the first date leaves out what the second repeats.
fn period(dates: Value) -> String {
    let end = |name| {
        dates
            .get_attr(name)
            .ok()
            .and_then(|end| Day::parse(end.as_str()?))
    };
    let Some((from, to)) = end("from").zip(end("to")) else {
        return "undated trips".into();
    };
    let start = match () {
        () if from == to => return date(to),
        () if from.month() == to.month() => from.date().day().to_string(),
        () if from.date().year() == to.date().year() => day_and_month(from),
        () => date(from),
    };
    format!("{start} to {}", date(to))
}
