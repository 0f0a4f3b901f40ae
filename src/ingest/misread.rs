//! What to say of an export that is mostly unreadable, and so is probably being read in the wrong way.

use super::layout::find::Recognised;
use super::ledger::{Flag, Ledger};
use super::read::limits::MAX_UNREADABLE_LINES;
use crate::model::flag::Code;
use crate::model::trip::Field;
use crate::model::words::{number, quoted};

/// From this many rows, a majority of unreadable ones means that the file was misread.
const MIN_ROWS_TO_SUSPECT: usize = 20;

/// For a file whose reading was given up near `line`.
pub fn swamped(line: u32, cause: Option<String>) -> String {
    format!(
        "by line {}, lines with no readable time outnumber those with one by more than the limit of {}. {}",
        number(line.into()),
        number(MAX_UNREADABLE_LINES),
        cause.unwrap_or(
            "Check that this is a trip export, or pass --accept-faults to read it all.".into()
        )
    )
}

/// `None` unless most of its rows are unreadable.
pub fn misread(ledger: &Ledger, table: &Recognised) -> Option<String> {
    let mut unreadable = ledger.rows.iter().filter_map(|row| {
        let is_unreadable =
            |flag: &&Flag| matches!(flag.code, Code::InvalidTimestamp | Code::MalformedRow);
        Some((row.line, ledger.flags_of(row).iter().find(is_unreadable)?))
    });
    let total = ledger.rows.len();
    let is_most = |count: &usize| total >= MIN_ROWS_TO_SUSPECT && count * 2 > total;
    // Most exports have so few flags that their rows need not be read.
    Some(ledger.flag_count()).filter(is_most)?;
    let count = Some(unreadable.clone().count()).filter(is_most)?;
    let alike = |field: Option<Field>| {
        unreadable
            .clone()
            .filter(|(_, flag)| flag.field == field)
            .count()
    };
    let commonest = Field::ALL
        .iter()
        .copied()
        .map(Some)
        .chain([None])
        .max_by_key(|&field| alike(field))?;
    let (line, flag) = unreadable.find(|(_, flag)| flag.field == commonest)?;
    let cause = match flag.field {
        Some(field) if has_odd_year(&flag.text) => format!(
            "line {line}, column {}, reads {}, and years are limited to 1970 to 2105. If the \
             date is only a placeholder, give the column an encoding or a pattern in a --profile",
            table.layout.column_name(field),
            quoted(&flag.text)
        ),
        Some(field) => format!(
            "line {line}, column {}, reads {}, which is no date or time that tripseal knows. Check --date-order, or \
             give the column an encoding or a pattern in a --profile",
            table.layout.column_name(field),
            quoted(&flag.text)
        ),
        None => format!(
            "line {line} does not have the header's {} cells. Check the delimiter and the quotes",
            table.layout.header.len()
        ),
    };
    Some(format!(
        "{} of {} rows are {}, so the file is probably being misread: {cause}. To seal it as it is, pass \
         --accept-faults.",
        number(count as u64),
        number(total as u64),
        flag.code
    ))
}

fn has_odd_year(text: &str) -> bool {
    let is_odd = |part: &str| {
        part.len() == 4
            && part
                .parse()
                .is_ok_and(|year: u32| !(1970..=2105).contains(&year))
    };
    text.len() >= 8 && text.split(['-', '/', '.', ' ', 'T']).take(3).any(is_odd)
}
