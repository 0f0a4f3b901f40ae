//! A first draft of a profile, from a header.

use std::fmt::Write;

use super::profile::{Encoding, Profile};
use crate::error::Result;
use crate::model::id::squash;
use crate::model::trip::Field;

/// Known synonyms are filled in. Any other field is left for the user, with the nearest column as a hint.
pub fn starter_profile(columns: &[String]) -> Result<String> {
    let standard = Profile::load("standard")?;
    // JSON's string syntax is TOML's too, and always stays on one line.
    let string = |text: &str| {
        serde_json::json!(text)
            .to_string()
            .replace('\x7f', "\\u007f")
    };
    let mut text =
        String::from("# Complete this, then pass it to --profile. The export's columns:\n");
    text.extend(
        columns
            .iter()
            .map(|column| format!("#   {}\n", string(column))),
    );
    text += "name = \"my-export\"\n# null = [\"NA\"]\n\n[columns]\n";

    let mut fields = Field::ALL.to_vec();
    fields.rotate_left(Field::TIMES.len());
    for field in fields {
        let synonyms = standard
            .columns
            .get(&field)
            .map_or(&[][..], |source| &source.column);
        let likeness = |column: &&String| {
            let scores = synonyms
                .iter()
                .map(|name| strsim::sorensen_dice(&squash(name), &squash(column)));
            (scores.fold(0.0, f64::max) * 100.0) as u32
        };
        let need = if Field::REQUIRED.contains(&field) {
            "required"
        } else {
            "optional"
        };
        let _ = match columns
            .iter()
            .rev()
            .max_by_key(likeness)
            .map(|column| (likeness(&column), string(column)))
        {
            Some((100, column)) => writeln!(text, "{field} = {column}"),
            Some((60.., column)) => writeln!(text, "# {field} = {column}  # {need}; only a guess"),
            _ => writeln!(text, "# {field} = \"\"  # {need}"),
        };
    }
    let _ = write!(
        text,
        "\n# Instead of a name: {{ join = [\"a\", \"b\"] }}, {{ value = \"constant\" }}, or for a time\n\
         # {{ column = \"a\", encoding = \"hhmm\" }}. Encodings: {}.\n\n\
         # [stops]  # where there is a row per stop\n# sequence = \"stop_sequence\"\n\n\
         # [rows]\n# cancelled = {{ column = \"state\", is = [\"cancelled\"] }}\n",
        Encoding::NAMES.join(", ")
    );
    Ok(text)
}
