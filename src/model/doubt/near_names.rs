//! Names that look like one name, written two ways.

use foldhash::HashMap;

use crate::model::aliases::plate_key;
use crate::model::id::{fold, route_key};

/// Words that one clerk adds to a firm's name and another leaves out.
const TRADE_WORDS: [&str; 21] = [
    "and",
    "bus",
    "buses",
    "co",
    "coaches",
    "company",
    "gmbh",
    "inc",
    "limited",
    "llc",
    "llp",
    "ltd",
    "messrs",
    "private",
    "pvt",
    "services",
    "the",
    "tours",
    "transport",
    "travel",
    "travels",
];
/// In a shorter word, one letter makes another name: JFK-LAX and JFK-LAS.
const SHORTEST_MISTYPED: usize = 4;
/// A longer one is a remark.
const LONGEST_NAME: usize = 80;

/// The surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// `R-1` and `R-01`.
    SameNumber,
    /// `Gamma` and `Gamma Travels Ltd`, or `Gamma` and `Gmama`.
    Close,
    /// `Alp` and `Alpha`, or `R-1` and `R-1X`.
    Extended,
}

/// Each pair once, as two places in `names`, the lower first. Of several that are alike, each is paired with the first.
pub fn pairs(names: &[&str], are_routes: bool) -> Vec<([usize; 2], Likeness)> {
    let short = || {
        let all = names.iter().copied().enumerate();
        all.filter(|(_, name)| name.chars().count() <= LONGEST_NAME)
    };
    let mut first_with = HashMap::<(u8, String), usize>::default();
    let mut other_with = |kind: u8, form: String, place: usize| {
        let first = *first_with.entry((kind, form.clone())).or_insert(place);
        (first != place && !form.is_empty()).then_some([first, place])
    };
    let keys: Vec<String> = names.iter().map(|name| plate_key(name)).collect();
    let mut found = Vec::new();
    for (place, name) in short() {
        let (stem, likeness) = match are_routes {
            true => (route_key(name), Likeness::SameNumber),
            false => (without_trade_words(name), Likeness::Close),
        };
        found.extend(other_with(0, stem, place).map(|pair| (pair, likeness)));
        // Two names are one slip apart only if dropping a letter from one, or from each, makes them equal.
        let slips = with_a_letter_dropped(name).filter_map(|form| other_with(1, form, place));
        let is_slip = |&[a, b]: &[usize; 2]| strsim::osa_distance(&keys[a], &keys[b]) == 1;
        found.extend(slips.filter(is_slip).map(|pair| (pair, Likeness::Close)));
    }
    let by_key: HashMap<&str, usize> = short().map(|(place, _)| (&*keys[place], place)).collect();
    for (place, _) in short() {
        let shorter = beginnings(&keys[place]).filter_map(|start| by_key.get(start));
        found.extend(
            shorter.map(|&other| ([place.min(other), place.max(other)], Likeness::Extended)),
        );
    }
    found.sort_unstable();
    found.dedup_by_key(|(pair, _)| *pair);
    found
}

/// In lower case. `OwnerA` is two words.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let is_within = |a: &char, b: &char| {
        a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
            || a.is_numeric() && b.is_numeric()
    };
    let words = letters.chunk_by(is_within);
    words
        .filter(|word| word[0].is_alphanumeric())
        .map(|word| fold(&String::from_iter(word)))
        .collect()
}

fn without_trade_words(name: &str) -> String {
    let mut words = words(name);
    words.retain(|word| !TRADE_WORDS.contains(&word.as_str()));
    words.join(" ")
}

/// The name itself too. A word keeps its first letter, which is seldom mistyped: Beta is not Zeta.
fn with_a_letter_dropped(name: &str) -> impl Iterator<Item = String> {
    let words = words(name);
    let mut forms = vec![words.concat()];
    for (place, word) in words.iter().enumerate() {
        if word.chars().filter(|c| c.is_alphabetic()).count() >= SHORTEST_MISTYPED {
            forms.extend(word.char_indices().skip(1).map(|(at, _)| {
                let mut words = words.clone();
                words[place].remove(at);
                words.concat()
            }));
        }
    }
    forms.into_iter()
}

/// Never part of a number: `Owner 1` does not begin `Owner 12`.
fn beginnings(key: &str) -> impl Iterator<Item = &str> {
    let splits = key.char_indices().skip(1).map(|(at, _)| key.split_at(at));
    splits
        .filter(|(start, rest)| {
            !(start.ends_with(char::is_numeric) && rest.starts_with(char::is_numeric))
        })
        .map(|(start, _)| start)
}
