//! The ways in which a typed name may be written in a feed, from `data/spellings.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::place_name::plain;

const MAX_WORDS: usize = 16;
/// Of one word's keys, and of one name's.
const MAX_KEYS: usize = 32;
/// So that "hbf" is not "h" with the ending "bf".
const SHORTEST_STEM: usize = 3;

#[derive(Default, Deserialize)]
struct Lists {
    words: Vec<Vec<String>>,
    endings: Vec<Vec<String>>,
    loose_endings: Vec<String>,
    streets: Vec<String>,
    letters: BTreeMap<String, String>,
}

static LISTS: LazyLock<Lists> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/spellings.toml")).unwrap_or_default());

/// How much of a name's word a typed word must be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Whole,
    Start,
}

/// Something to look for among the [`plain`] words of names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    pub text: String,
    pub fit: Fit,
    /// "koln" for "koeln": it counts only where the name turns out to have an ö there.
    pub is_guess: bool,
}

/// One typed word, as all the keys that may stand for it.
#[derive(Debug, Clone)]
pub struct Word(pub Vec<Key>);

/// One way to divide a typed name into words. It has at least one.
#[derive(Debug, Clone)]
pub struct Wording(pub Vec<Word>);

/// A word in [`plain`] form, and the same with "oe" for ö and so on.
#[derive(Clone)]
struct Forms {
    plain: String,
    typed_out: String,
}

/// The words of a name in the feed.
pub struct Name(Vec<Forms>);

impl Name {
    pub fn new(name: &str) -> Self {
        let simple = plain(name);
        let typed_out = if name.is_ascii() {
            simple.clone()
        } else {
            plain(&type_out(name))
        };
        let words = simple.split_whitespace().zip(typed_out.split_whitespace());
        Self(
            words
                .map(|(plain, typed_out)| Forms {
                    plain: plain.into(),
                    typed_out: typed_out.into(),
                })
                .collect(),
        )
    }
}

fn type_out(name: &str) -> String {
    let lower: String = name.to_lowercase().nfc().collect();
    LISTS
        .letters
        .iter()
        .fold(lower, |name, (letter, typed)| name.replace(letter, typed))
}

impl Wording {
    /// As typed, and then with "Linden Str." joined or "Lindenstr." divided. None if `typed` has no word.
    pub fn all(typed: &str, fit: Fit) -> Vec<Self> {
        let mut words = Name::new(typed).0;
        words.truncate(MAX_WORDS);
        let others = [joined(&words), divided(&words)]
            .into_iter()
            .filter(|other| other.len() != words.len());
        let wording =
            |words: &[Forms], fit| Self(words.iter().map(|word| Word::new(word, fit)).collect());
        let as_typed = (!words.is_empty()).then(|| wording(&words, fit));
        as_typed
            .into_iter()
            .chain(others.map(|other| wording(&other, Fit::Whole)))
            .collect()
    }

    /// Whether `name` has each word, in any order.
    pub fn is_in(&self, name: &Name) -> bool {
        self.0
            .iter()
            .all(|word| name.0.iter().any(|own| word.fits(own)))
    }

    /// Whether `name` has the words in a row, and not as the name of a street.
    pub fn is_town_in(&self, name: &Name) -> bool {
        name.0.windows(self.0.len()).enumerate().any(|(at, own)| {
            let next = name.0.get(at + own.len());
            self.0.iter().zip(own).all(|(word, own)| word.fits(own))
                && next.is_none_or(|next| !LISTS.streets.contains(&next.plain))
        })
    }

    /// The whole names, in [`plain`] form, that it may stand for.
    pub fn whole_names(&self) -> Vec<String> {
        self.0.iter().fold(vec![String::new()], |starts, word| {
            let longer = starts.iter().flat_map(|start| {
                word.0
                    .iter()
                    .map(move |key| format!("{start} {}", key.text).trim_start().to_owned())
            });
            longer.take(MAX_KEYS).collect()
        })
    }
}

fn joined(words: &[Forms]) -> Vec<Forms> {
    let mut joined = Vec::<Forms>::new();
    for word in words {
        match joined.last_mut() {
            Some(stem) if LISTS.loose_endings.contains(&word.plain) => {
                stem.plain += &word.plain;
                stem.typed_out += &word.typed_out;
            }
            _ => joined.push(word.clone()),
        }
    }
    joined
}

fn divided(words: &[Forms]) -> Vec<Forms> {
    let parts = |word: &Forms| {
        LISTS.loose_endings.iter().find_map(|ending| {
            let stem = Forms {
                plain: stem(&word.plain, ending)?.into(),
                typed_out: stem(&word.typed_out, ending)?.into(),
            };
            Some(vec![
                stem,
                Forms {
                    plain: ending.clone(),
                    typed_out: ending.clone(),
                },
            ])
        })
    };
    words
        .iter()
        .flat_map(|word| parts(word).unwrap_or_else(|| vec![word.clone()]))
        .collect()
}

fn stem<'a>(word: &'a str, ending: &str) -> Option<&'a str> {
    word.strip_suffix(ending)
        .filter(|stem| stem.len() >= SHORTEST_STEM)
}

impl Word {
    fn new(forms: &Forms, fit: Fit) -> Self {
        let mut word = Self(Vec::new());
        for text in [&forms.plain, &forms.typed_out] {
            word.add(text.clone(), fit, false);
        }
        // "St" must not find every word that starts so, when "Street" was typed.
        for text in [&forms.plain, &forms.typed_out] {
            equivalents(text).for_each(|other| word.add(other, Fit::Whole, false));
        }
        let mut next = 0;
        while let Some(key) = word.0.get(next).cloned() {
            with_one_accent(&key.text).for_each(|other| word.add(other, key.fit, true));
            next += 1;
        }
        word
    }

    fn add(&mut self, text: String, fit: Fit, is_guess: bool) {
        if self.0.len() < MAX_KEYS && self.0.iter().all(|key| key.text != text) {
            self.0.push(Key {
                text,
                fit,
                is_guess,
            });
        }
    }

    fn fits(&self, own: &Forms) -> bool {
        let mut keys = self.0.iter().filter(|key| !key.is_guess);
        keys.any(|key| key.fits(&own.plain) || key.fits(&own.typed_out))
    }
}

impl Key {
    pub fn fits(&self, word: &str) -> bool {
        match self.fit {
            Fit::Whole => word == self.text,
            Fit::Start => word.starts_with(&self.text),
        }
    }
}

fn equivalents(word: &str) -> impl Iterator<Item = String> {
    let whole = LISTS
        .words
        .iter()
        .filter(move |list| list.iter().any(|known| known == word));
    let by_ending = LISTS.endings.iter().filter_map(move |list| {
        let stem = list.iter().find_map(|ending| stem(word, ending))?;
        Some(list.iter().map(move |ending| format!("{stem}{ending}")))
    });
    whole.flatten().cloned().chain(by_ending.flatten())
}

/// The plain forms that `word` would have if one "oe" or the like in it stood for a letter.
fn with_one_accent(word: &str) -> impl Iterator<Item = String> {
    LISTS.letters.iter().flat_map(move |(letter, typed)| {
        word.match_indices(typed.as_str()).map(move |(at, _)| {
            format!(
                "{}{}{}",
                &word[..at],
                plain(letter),
                &word[at + typed.len()..]
            )
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(typed: &str, name: &str) -> bool {
        Wording::all(typed, Fit::Start)
            .iter()
            .any(|wording| wording.is_in(&Name::new(name)))
    }

    #[test]
    fn other_spellings_work_both_ways() {
        for [one, other] in [
            ["Köln Hbf", "Koeln Hauptbahnhof"],
            ["Mühlenstr.", "Muehlen Straße"],
            ["St Mary's Rd", "Saint Marys Road"],
        ] {
            assert!(finds(one, other) && finds(other, one), "{one}");
        }
    }

    #[test]
    fn another_spelling_is_not_the_start_of_any_word() {
        assert!(!finds("High Street", "High Stadium"));
        assert!(!finds("Sue", "Sun Gate"));
    }
}
