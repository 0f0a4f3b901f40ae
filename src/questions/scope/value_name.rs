//! Finds a vehicle, a device or a kept value by what a person calls it.

use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::model::id::squash;
use crate::model::kept::{fold_value, thousandths};
use crate::model::words::quoted;

/// What a search box would take for "not". Loose matching drops punctuation, and would select the very thing.
const NEGATIONS: [&str; 8] = ["!", "~", "^", "≠", "<>", "-", "not ", "except "];

/// For `text` that is no exact match.
pub fn refuse_negation(name: &str, text: &str) -> Outcome<()> {
    let lower = text.trim().to_ascii_lowercase();
    let Some(mark) = NEGATIONS.iter().find(|mark| lower.starts_with(**mark)) else {
        return Ok(());
    };
    let meant = text.trim()[mark.len()..].trim_start_matches(['=', ' ']);
    Err(Refusal::new(
        format!(
            "No {name} is called {}, and a filter cannot be negated in that way.",
            quoted(text)
        ),
        format!(
            "To leave it out as a what-if, pass without {}.",
            quoted(&format!("{name}={meant}"))
        ),
    )
    .into())
}

/// The exact value among `all`, else the one that `text` is an alias or another spelling of.
pub fn find(
    cx: &Context<'_>,
    name: &str,
    called: &str,
    all: &[String],
    text: &str,
) -> Outcome<String> {
    let folded = fold_value(text);
    let squashed = squash(text);
    let mut alike: Vec<&String> = all
        .iter()
        .filter(|value| squash(value) == squashed)
        .collect();
    if let Some(exact) = alike.iter().find(|value| fold_value(value) == folded) {
        return Ok((*exact).clone());
    }
    refuse_negation(name, text)?;
    let aliases = &cx.data.aliases;
    let key = aliases.key(name, text);
    if let Some(same) = all.iter().find(|value| aliases.key(name, value) == key) {
        return Ok(same.clone());
    }
    // 3.2 is not 32.
    let is_decimal = |text: &str| text.contains(['.', ',']) && thousandths(text).is_some();
    let reason = match alike[..] {
        [only] if !is_decimal(text) && !is_decimal(only) => return Ok(only.clone()),
        [] | [_] => {
            alike = all.iter().collect();
            alike.sort_by_cached_key(|value| unlikeness(&squash(value), &squashed));
            format!("No {name} matches {}.", quoted(text))
        }
        _ => format!("{} could mean more than one {name}.", quoted(text)),
    };
    let possible = format!("Ask again with the {name}'s exact {called}; see candidates.");
    Err(Refusal::new(reason, possible)
        .with_candidates(alike.iter().map(|value| (value, "")))
        .into())
}

/// Values that hold what was typed sort first, and then those within two typing slips of it.
fn unlikeness(value: &str, typed: &str) -> impl Ord + use<> {
    const LONGEST: usize = 100;
    let start: String = typed.chars().take(LONGEST).collect();
    let is_far = value.len() > LONGEST || strsim::osa_distance(value, &start) > 2;
    (!value.contains(typed), is_far)
}
