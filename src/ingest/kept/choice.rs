//! Which of an export's columns are kept. Only the standard ones are without being named, so that nobody's name or
//! phone number is sealed by accident.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ingest::layout::fitted::Layout;
use crate::model::id::squash;
use crate::model::kept::{STANDARD, column_name, fault_in_name, is_kept_unasked};
use crate::model::words::{list, quoted};

/// In TIDES it is the driver.
const NOT_THE_OPERATOR: (&str, &str) = ("trip_id_performed", "operator_id");

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Keep {
    pub column: String,
    /// Empty for a column that is not to be kept.
    pub name: String,
    /// It comes from an earlier file, and this export may lack it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_inherited: bool,
}

pub struct Chosen {
    pub name: String,
    pub column: usize,
    pub heading: String,
    /// The user named it for this export, so a fault in it stops ingest.
    pub is_asked_for: bool,
    pub is_only_if_filled: bool,
}

impl Keep {
    /// `COLUMN`, `COLUMN=NAME`, or `COLUMN=` for one that is not to be kept.
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.rsplit_once('=') {
            Some((column, name)) if name.trim().is_empty() => Ok(Self {
                column: column.trim().into(),
                name: String::new(),
                is_inherited: false,
            }),
            Some((column, name)) => Self::named(column, name),
            None => Self::named(text, text),
        }
    }

    pub fn named(column: &str, name: &str) -> Result<Self, String> {
        let name = column_name(name);
        match fault_in_name(&name) {
            Some(fault) => Err(format!(
                "{} cannot be kept under that name: {fault}. Give it another, as in COLUMN=NAME",
                quoted(column)
            )),
            None => Ok(Self {
                column: column.trim().into(),
                name,
                is_inherited: false,
            }),
        }
    }
}

/// Flags come before the profile's `[keep]`, that before an earlier file's choice, and the standard columns last.
pub fn choose(layout: &Layout, keeps: &[Keep]) -> Result<Vec<Chosen>, String> {
    let place = |heading: &str| {
        let header = || layout.header.iter();
        let is_alike = |own: &String| !squash(own).is_empty() && squash(own) == squash(heading);
        header()
            .position(|own| own == heading)
            .or_else(|| header().position(is_alike))
    };
    let of_profile = layout
        .profile
        .keep
        .iter()
        .map(|(name, column)| Keep::named(column.0.as_deref().unwrap_or(name), name));
    let of_profile = of_profile.collect::<Result<Vec<_>, _>>()?;
    let (inherited, flags): (Vec<&Keep>, Vec<_>) = keeps.iter().partition(|keep| keep.is_inherited);
    if let Some(twice) = flags.iter().find(|a| {
        flags
            .iter()
            .any(|b| !a.name.is_empty() && a.name == b.name && a.column != b.column)
    }) {
        return Err(format!(
            "two columns would be kept as {}. Give one another name, as in --keep COLUMN=NAME.",
            twice.name
        ));
    }

    let mut chosen = BTreeMap::new();
    let mut spoken_for = Vec::new();
    if place(NOT_THE_OPERATOR.0).is_some() {
        spoken_for.extend(place(NOT_THE_OPERATOR.1));
    }
    let mut refused = Vec::new();
    for keep in flags.into_iter().chain(&of_profile).chain(inherited) {
        let column = place(&keep.column);
        match column {
            _ if keep.name.is_empty() => refused.push(column_name(&keep.column)),
            _ if refused.contains(&keep.name) || refused.contains(&column_name(&keep.column)) => {}
            Some(column) => {
                _ = chosen
                    .entry(keep.name.clone())
                    .or_insert((column, !keep.is_inherited))
            }
            None if keep.is_inherited => {}
            None => {
                let columns = list(layout.header.iter().map(|heading| quoted(heading)), 40);
                return Err(format!(
                    "it has no column {} to keep. Its columns are {columns}.",
                    quoted(&keep.column)
                ));
            }
        }
        spoken_for.extend(column);
    }
    for names in STANDARD
        .iter()
        .filter(|names| !refused.iter().any(|name| name == names[0]))
    {
        let mut columns = names
            .iter()
            .filter(|name| is_kept_unasked(name))
            .filter_map(|name| place(name));
        if let Some(column) = columns.find(|column| !spoken_for.contains(column)) {
            chosen.entry(names[0].into()).or_insert((column, false));
        }
    }
    let if_filled = Vec::from_iter(
        layout
            .profile
            .keep_if_filled
            .iter()
            .map(|name| column_name(name)),
    );
    for name in &if_filled {
        let column = place(name).filter(|column| !spoken_for.contains(column));
        if let Some(column) =
            column.filter(|_| !refused.contains(name) && fault_in_name(name).is_none())
        {
            chosen.entry(name.clone()).or_insert((column, false));
        }
    }
    let one = |(name, (column, is_asked_for)): (String, (usize, bool))| Chosen {
        is_only_if_filled: !is_asked_for && if_filled.contains(&name),
        name,
        column,
        heading: layout.header[column].clone(),
        is_asked_for,
    };
    Ok(chosen.into_iter().map(one).collect())
}
