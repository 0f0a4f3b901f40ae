//! A first draft of a profile, from a table's header and first rows.

mod column;
mod draft;
mod times;

use self::column::Column;
use self::draft::{Choice, Draft};
use super::profile::{Encoding, Profile};
use crate::error::Result;
use crate::model::trip::Field;
use crate::model::words::clip_to;

/// JSON's string syntax is TOML's too, and always stays on one line.
fn string(text: &str) -> String {
    serde_json::json!(text)
        .to_string()
        .replace('\x7f', "\\u007f")
}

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
    let name = |column: &Column<'_>| {
        if has_header {
            string(column.name)
        } else {
            (column.place + 1).to_string()
        }
    };
    let mut lines = vec![
        "# Check this, then pass it to --profile. The export's columns, and a value of each:"
            .to_owned(),
    ];
    lines.extend(columns.iter().map(|column| {
        let example = column
            .filled()
            .next()
            .map(|cell| format!(": {}", string(&clip_to(cell, 40))));
        format!("#   {}{}", name(column), example.unwrap_or_default())
    }));
    lines.push("name = \"my-export\"".into());
    lines.extend((!has_header).then(|| "header = false".into()));
    lines.push("# null = [\"NA\"]\n\n[columns]".into());
    let mut fields = Field::ALL.to_vec();
    fields.rotate_left(Field::TIMES.len());
    lines.extend(
        fields
            .into_iter()
            .map(|field| match draft.fields.get(&field) {
                Some(choice) => format!(
                    "{field} = {}{}",
                    source(choice, name),
                    if choice.is_guess { "  # a guess" } else { "" }
                ),
                None if field == Field::RouteId => {
                    format!("{field} = {{ value = \"all trips\" }}  # no column looks like a route")
                }
                None if Field::REQUIRED.contains(&field) => format!("# {field} = \"\"  # required"),
                None => format!("# {field} = \"\"  # optional"),
            }),
    );
    lines.push(format!(
        "\n# Instead of a name: {{ join = [\"a\", \"b\"] }}, {{ value = \"constant\" }}, or for a time\n\
         # {{ column = \"a\", encoding = \"hhmm\" }}. Encodings: {}.\n",
        Encoding::NAMES.join(", ")
    ));
    lines.push(match draft.has_row_per_stop {
        true => "[stops]  # a guess: each trip has several rows on one date".into(),
        false => "# [stops]  # where there is a row per stop".into(),
    });
    lines.push(
        draft
            .sequence
            .map_or("# sequence = \"stop_sequence\"".into(), |column| {
                format!("sequence = {}  # a guess", name(column))
            }),
    );
    lines.push("\n# [rows]\n# cancelled = { column = \"state\", is = [\"cancelled\"] }\n".into());
    Ok(lines.join("\n"))
}

fn source(choice: &Choice<'_>, name: impl Fn(&Column<'_>) -> String) -> String {
    let names: Vec<String> = choice.columns.iter().map(|column| name(column)).collect();
    match (names.as_slice(), choice.encoding) {
        ([column], Encoding::Auto) => column.clone(),
        ([column], encoding) => format!("{{ column = {column}, encoding = \"{encoding}\" }}"),
        _ => format!("{{ join = [{}] }}", names.join(", ")),
    }
}
