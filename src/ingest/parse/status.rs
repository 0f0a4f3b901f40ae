//! The usual words for what became of a trip, and the headings that they stand under, from `data/statuses.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::model::named_enum;

named_enum! {
    /// What a status says of its row.
    Meaning {
        Ran = "ran",
        /// It has left, so only its arrival is a forecast.
        UnderWay = "under_way",
        Forecast = "forecast",
        Cancelled = "cancelled",
        /// It may not have reached its last stop.
        Unclear = "unclear",
    }
}

/// What `--status` says that words mean.
pub type GivenWords = BTreeMap<String, Meaning>;

#[derive(Default, Deserialize)]
struct Vocabulary {
    filler: Vec<String>,
    words: Glossary,
    columns: BTreeMap<String, ColumnKind>,
    answers: Answers,
}

#[derive(Default, Deserialize)]
struct Answers {
    yes: Vec<String>,
    no: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ColumnKind {
    is_about_times: bool,
    headings: Vec<String>,
    other_headings: Vec<String>,
    /// What "yes" and "no" mean in it.
    yes: Option<Meaning>,
    no: Option<Meaning>,
    words: Glossary,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/statuses.toml")).unwrap_or_default()
});

/// One of the usual headings of a column that says whether a trip ran, or whether its times were observed.
#[derive(Debug, Clone, Copy)]
pub struct Heading {
    kind: &'static ColumnKind,
    /// If not, the column may be about something else, as "state" may be.
    pub is_sure: bool,
}

impl Heading {
    pub fn find(text: &str) -> Option<Self> {
        static BY_KEY: LazyLock<BTreeMap<String, Heading>> = LazyLock::new(|| {
            let mut by_key = BTreeMap::new();
            for kind in VOCABULARY.columns.values() {
                for (names, is_sure) in [(&kind.headings, true), (&kind.other_headings, false)] {
                    by_key.extend(
                        names
                            .iter()
                            .map(|name| (key(name), Heading { kind, is_sure })),
                    );
                }
            }
            by_key
        });
        BY_KEY.get(&key(text)).copied()
    }

    pub fn could_mark_cancellations(self) -> bool {
        self.is_sure && !self.kind.is_about_times
    }

    /// Even where no trip is marked, such a column shows that none was cancelled.
    pub fn is_for_cancellations(self) -> bool {
        self.kind.yes == Some(Meaning::Cancelled)
    }

    /// What `text` means under this heading, if it is known.
    pub fn meaning(self, text: &str) -> Option<Meaning> {
        let Answers { yes, no } = &VOCABULARY.answers;
        let answer = |words: &[String], meaning: Option<Meaning>| {
            meaning.filter(|_| words.contains(&text.to_lowercase()))
        };
        answer(yes, self.kind.yes)
            .or_else(|| answer(no, self.kind.no))
            .or_else(|| self.kind.words.meaning(text).filter(|_| self.is_sure))
            .or_else(|| meaning(text))
    }
}

/// What `text` means in any column, if it is known.
pub fn meaning(text: &str) -> Option<Meaning> {
    VOCABULARY.words.meaning(text).or_else(|| {
        let is_filler = |word: &String| {
            VOCABULARY.filler.contains(word) || word.bytes().all(|c| c.is_ascii_digit())
        };
        let words = words(text).into_iter().filter(|word| !is_filler(word));
        VOCABULARY.words.meaning(&Vec::from_iter(words).join(" "))
    })
}

/// Words with their meanings. One that ends in `*` stands for any text that starts with it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "WordsByMeaning")]
pub struct Glossary {
    whole: BTreeMap<String, Meaning>,
    starts: Vec<(Vec<String>, Meaning)>,
}

type WordsByMeaning = BTreeMap<Meaning, Vec<String>>;

impl From<WordsByMeaning> for Glossary {
    fn from(words: WordsByMeaning) -> Self {
        let each = words.iter();
        Self::new(each.flat_map(|(meaning, words)| words.iter().map(move |word| (word, meaning))))
    }
}

impl Glossary {
    pub fn new<'a>(entries: impl IntoIterator<Item = (&'a String, &'a Meaning)>) -> Self {
        let mut glossary = Self::default();
        for (word, &meaning) in entries {
            let start = word.strip_suffix('*').map(words);
            if let Some(start) = start.filter(|start| !start.is_empty()) {
                glossary.starts.push((start, meaning));
            }
            glossary.whole.insert(key(word), meaning);
        }
        glossary
    }

    pub fn meaning(&self, text: &str) -> Option<Meaning> {
        self.whole.get(&key(text)).copied().or_else(|| {
            let words = words(text);
            let starts = self.starts.iter();
            let fitting = starts.filter(|(start, _)| words.starts_with(start));
            Some(fitting.max_by_key(|(start, _)| start.len())?.1)
        })
    }
}

/// In lower case and without accents.
fn words(text: &str) -> Vec<String> {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let plain: String = text.nfkd().filter(|c| !is_accent(c)).collect();
    let words = plain.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The form in which statuses are compared. Codes and signs stay as they are: -1 is not 1.
pub fn key(text: &str) -> String {
    match text.contains(char::is_alphabetic) {
        true => words(text).concat(),
        false => text.to_owned(),
    }
}
