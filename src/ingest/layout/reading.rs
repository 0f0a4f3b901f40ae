//! Says how a layout differs from reading each standard column as it stands.
//!
//! A profile or `--map` can change any figure, so this is sealed, and shown wherever the settings are.
//! `verify --source` writes it again and compares: new wording is a new version of the rules.

use super::fitted::Layout;
use super::profile::RowTest;
use crate::model::id::squash;
use crate::model::trip::Field;
use crate::model::words::{clip, list, quoted};

const VALUES_SHOWN: usize = 20;

/// `status_columns` are the headings under which statuses were found.
pub fn in_words(layout: &Layout, status_columns: &[String]) -> Vec<String> {
    let profile = &layout.profile;
    let mut words: Vec<String> = profile
        .columns
        .keys()
        .filter_map(|&field| field_in_words(layout, field))
        .collect();
    words.extend(
        (!profile.null.is_empty())
            .then(|| format!("any cell is empty where it reads {}", values(&profile.null))),
    );
    words.extend(layout.row_tests().map(|(marks, column, test)| {
        format!(
            "a row is {marks} where {} {}",
            quoted(column),
            test_in_words(test)
        )
    }));
    words.extend(statuses_in_words(layout, status_columns));
    let has_whole_trips = profile
        .stops
        .as_ref()
        .is_some_and(|stops| stops.whole_trips);
    words.extend(has_whole_trips.then(|| "a trip's last row is its last stop".into()));
    words
}

fn statuses_in_words(layout: &Layout, columns: &[String]) -> Option<String> {
    let given = &layout.profile.status_words;
    if columns.is_empty() {
        return (!given.is_empty())
            .then(|| "--status is not used, as no column has a usual heading for a status".into());
    }
    let meanings = given
        .iter()
        .map(|(word, meaning)| format!(", where {} means {meaning}", quoted(word)));
    Some(format!(
        "a row's status is in {}{}",
        values(columns),
        String::from_iter(meanings)
    ))
}

fn values(values: &[String]) -> String {
    list(values.iter().map(|value| quoted(value)), VALUES_SHOWN)
}

fn field_in_words(layout: &Layout, field: Field) -> Option<String> {
    let source = layout
        .profile
        .columns
        .get(&field)
        .filter(|_| layout.has(field))?;
    let column = layout.column_name(field);
    let mut details = Vec::new();
    details.extend(source.encoding.map(|encoding| format!("as {encoding}")));
    details.extend(
        source
            .pattern
            .as_ref()
            .map(|pattern| format!("as {}", quoted(pattern))),
    );
    details.extend(
        source
            .date
            .as_ref()
            .map(|date| format!("with the date in {}", quoted(date))),
    );
    details.extend(
        source
            .offset
            .as_ref()
            .map(|offset| format!("with the offset in {}", quoted(offset))),
    );
    details.extend(
        (!source.null.is_empty()).then(|| format!("empty where it reads {}", values(&source.null))),
    );
    let is_plain = details.is_empty() && squash(&column) == squash(field.name());
    (!is_plain).then(|| {
        [vec![format!("{field} is {}", clip(&column))], details]
            .concat()
            .join(", ")
    })
}

fn test_in_words(test: &RowTest) -> String {
    let parts = [
        ("is one of", &test.is),
        ("starts with one of", &test.starts_with),
        ("is none of", &test.is_not),
    ];
    let given = parts.iter().filter(|(_, among)| !among.is_empty());
    given
        .map(|(verb, among)| format!("{verb} {}", values(among)))
        .collect::<Vec<_>>()
        .join(", or ")
}
