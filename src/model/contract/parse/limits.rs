//! The keys that limit a clause to some trips.

use crate::model::contract::clause::{Condition, Limits};
use crate::model::contract::fields::{Field, Fields, Read};
use crate::model::day::Day;
use crate::model::kept::column_name;
use crate::model::times::{Weekdays, Window};

pub fn read(fields: &Fields<'_>) -> Read<Limits> {
    let mut conditions = Vec::new();
    for (key, is_without) in [("where", false), ("without", true)] {
        for item in fields.get(key).into_iter().flat_map(Field::items) {
            add(&mut conditions, item, is_without)?;
        }
    }
    let window = fields.optional("time_of_day", |field| {
        field.parsed(Window::FORMS, Window::parse)
    })?;
    let weekdays = fields.optional("weekday", |field| {
        let names: Read<Vec<String>> = field.items().into_iter().map(Field::words).collect();
        Weekdays::parse(&names?.join(",")).map_or_else(|| field.unreadable(Weekdays::FORMS), Ok)
    })?;
    let (from, to) = dates(fields)?;
    Ok(Limits {
        from,
        to,
        weekdays: weekdays.unwrap_or(Weekdays::ALL),
        window,
        conditions,
        may_match_nothing: fields.optional("may_match_nothing", Field::switch)? == Some(true),
    })
}

pub fn dates(fields: &Fields<'_>) -> Read<(Option<Day>, Option<Day>)> {
    let from = fields.optional("from", Field::day)?;
    let to = fields.optional("to", |field| match field.day()? {
        to if Some(to) < from => field.fault("is before from. Put the earlier date in from."),
        to => Ok(to),
    })?;
    Ok((from, to))
}

fn add(conditions: &mut Vec<Condition>, item: Field<'_>, is_without: bool) -> Read<()> {
    const FORM: &str = "a list such as [\"route=R-12\", \"depot=East\"]";
    item.parsed(FORM, |text| text.split_once('='))?;
    let text = item.words()?;
    let (name, value) = text.split_once('=').unwrap_or_default();
    let name = column_name(name);
    let value = match name.as_str() {
        "date" => Day::parse(value).map(|day| day.to_string()),
        _ => Some(value.trim().to_owned()).filter(|value| !value.is_empty() && !name.is_empty()),
    };
    let Some(value) = value else {
        return item.unreadable(&format!("{FORM}, with any date as date=2026-07-08"));
    };
    match conditions
        .iter_mut()
        .find(|known| known.is_without == is_without && known.name == name)
    {
        Some(known) => known.values.push(value),
        None => conditions.push(Condition {
            line: item.line(),
            is_without,
            name,
            values: vec![value],
        }),
    }
    Ok(())
}
