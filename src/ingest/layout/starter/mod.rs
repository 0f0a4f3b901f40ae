//! A first draft of a profile, from a table's header and first rows.

mod column;
mod draft;
mod line;
mod marks;
mod reading;
mod times;

use self::column::Column;
use self::draft::{Draft, Stops};
use self::line::{Line, Toml, string};
use super::profile::{Encoding, OPEN, Profile};
use crate::error::Result;
use crate::model::trip::Field;
use crate::model::words::clip_to;

/// Without a header, `names` only says how many columns there are.
pub fn starter_profile(has_header: bool, names: &[String], rows: &[Vec<String>]) -> Result<String> {
    let columns = names
        .iter()
        .enumerate()
        .map(|(place, name)| Column::new(place, if has_header { name } else { "" }, rows));
    let columns: Vec<Column<'_>> = columns
        .filter(|column| !has_header || !column.name.is_empty())
        .collect();
    let draft = Draft::of(&columns, &Profile::load("standard")?);
    let mut lines = vec![
        "# Check this, then pass it to --profile. The export's columns, and a value of each:"
            .to_owned(),
    ];
    lines.extend(columns.iter().map(|column| {
        let example = column
            .filled()
            .next()
            .map(|cell| format!(": {}", string(&clip_to(cell, 40))));
        format!("#   {}{}", column.toml(), example.unwrap_or_default())
    }));
    lines.push("name = \"my-export\"".into());
    lines.extend((!has_header).then(|| "header = false".into()));
    lines.push("# null = [\"NA\"]\n\n[columns]".into());
    let mut fields = Field::ALL.to_vec();
    fields.rotate_left(Field::TIMES.len());
    lines.extend(fields.into_iter().map(|field| field_line(&draft, field)));
    lines.push(format!(
        "\n# Instead of a name: {{ join = [\"a\", \"b\"] }}, {{ value = \"constant\" }}, or for a time\n\
         # {{ column = \"a\", encoding = \"hhmm\" }}. Encodings: {}.\n",
        Encoding::NAMES.join(", ")
    ));
    lines.extend(stop_lines(draft.stops));
    lines.push("\n[rows]".into());
    lines.extend(draft.tests.iter().map(|(key, line)| line.text(key)));
    if draft.tests.is_empty() {
        lines.push("# cancelled = { column = \"state\", is = [\"cancelled\"] }".into());
    }
    Ok(lines.join("\n") + "\n")
}

fn field_line(draft: &Draft<'_>, field: Field) -> String {
    match draft.fields.get(&field) {
        Some(line) => line.text(field.name()),
        None if field == Field::RouteId => {
            format!("{field} = {{ value = \"all trips\" }}  # no column looks like a route")
        }
        None if Field::REQUIRED.contains(&field) => {
            format!("{field} = \"{OPEN}\"  # no column looks like one")
        }
        None => format!("# {field} = \"\"  # optional"),
    }
}

fn stop_lines(stops: Option<Stops<'_>>) -> Vec<String> {
    let Some(stops) = stops else {
        return vec![
            "# [stops]  # where there is a row per stop\n# sequence = \"stop_sequence\"".into(),
        ];
    };
    let mut lines = vec!["[stops]  # a guess: each trip has several rows on one date".to_owned()];
    if !stops.is_sure {
        lines.push(format!(
            "sequence = \"{OPEN}\"  # no column names a stop. If the rows are stops, remove this \
             line. If they are trips, remove [stops] too, and give a trip_id that tells them apart"
        ));
    }
    for (key, column) in [("sequence", stops.sequence), ("name", stops.name)] {
        lines.extend(column.map(|column| format!("{key} = {}  # a guess", column.toml())));
    }
    let ends = stops.ends.into_iter().flatten().zip(["first", "last"]);
    lines.extend(ends.map(|(test, key)| Line::Guess(test).text(key)));
    lines.push("# whole_trips = true  # if every trip has a row for each of its stops".into());
    lines
}
