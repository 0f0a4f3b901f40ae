//! When two names are one: by their spelling, or because an aliases file says so.

use foldhash::HashMap;
use serde::Deserialize;
use unicode_normalization::char::is_combining_mark;

use super::id::fold;
use super::kept::fold_value;

pub const ROUTE: &str = "route";
pub const VEHICLE: &str = "vehicle";
pub const DEVICE: &str = "device";

/// A line of an aliases file: a row of `aliases`.
#[derive(Debug, Clone, Deserialize)]
pub struct Alias {
    pub source: u16,
    pub line: u32,
    /// `route`, `vehicle` or a kept column.
    pub column: String,
    pub alias: String,
    pub name: String,
}

#[derive(Debug, Default)]
pub struct Aliases {
    pub all: Vec<Alias>,
    /// The place in `all` of the line that gives the name, by column and then by the key of an alias or a name.
    places: HashMap<String, HashMap<String, usize>>,
    /// Before format 3, spaces and punctuation kept two names apart.
    is_strict: bool,
}

impl Aliases {
    /// `Err` is two lines that would give one thing two names.
    pub fn new(all: Vec<Alias>) -> Result<Self, Box<[Alias; 2]>> {
        let mut aliases = Self::default();
        // Where a name is spelt two ways, the order of the lines must not choose.
        let mut in_order: Vec<(usize, &Alias)> = all.iter().enumerate().collect();
        in_order.sort_by_key(|(_, line)| spelling_order(&line.name));
        let mut places = HashMap::<String, HashMap<String, usize>>::default();
        for (place, line) in in_order {
            let key = |text| aliases.own_key(&line.column, text);
            let places = places.entry(line.column.clone()).or_default();
            let named = *places.entry(key(&line.name)).or_insert(place);
            let aliased = *places.entry(key(&line.alias)).or_insert(named);
            let other = [named, aliased]
                .into_iter()
                .find(|&other| key(&all[other].name) != key(&line.name));
            if let Some(other) = other {
                return Err(Box::new([all[other].clone(), line.clone()]));
            }
        }
        aliases.places = places;
        aliases.all = all;
        Ok(aliases)
    }

    /// For a file that was sealed before there were aliases.
    pub fn strict() -> Self {
        Self {
            is_strict: true,
            ..Self::default()
        }
    }

    fn own_key(&self, column: &str, text: &str) -> String {
        match column {
            // Route 1-A and route 1A may both exist, so ids like them only raise a doubt.
            ROUTE | DEVICE => fold(text),
            VEHICLE if self.is_strict => fold(text),
            VEHICLE => plate_key(text),
            _ if self.is_strict => fold_value(text),
            _ => value_key(text),
        }
    }

    /// `None` where no line speaks of `text`, as an alias or as a name.
    pub fn name_of(&self, column: &str, text: &str) -> Option<&str> {
        let place = self.places.get(column)?.get(&self.own_key(column, text))?;
        Some(&self.all[*place].name)
    }

    /// The name that `text` is an alias of, or else `text`.
    pub fn resolve<'a>(&'a self, column: &str, text: &'a str) -> &'a str {
        self.name_of(column, text).unwrap_or(text)
    }

    /// Two texts have one key if they name one thing.
    pub fn key(&self, column: &str, text: &str) -> String {
        self.own_key(column, self.resolve(column, text))
    }

    /// The lines that make another spelling count as a name.
    pub fn joining(&self) -> impl Iterator<Item = &Alias> {
        self.all.iter().filter(|line| {
            self.own_key(&line.column, &line.alias) != self.own_key(&line.column, &line.name)
        })
    }

    /// One spelling for each thing that the `values` of `column` name.
    pub fn spellings<'a>(
        &'a self,
        column: &'a str,
        values: impl Iterator<Item = &'a str>,
    ) -> Spellings<'a> {
        let mut by_key = HashMap::default();
        for value in values.map(|value| self.resolve(column, value)) {
            let chosen = by_key.entry(self.own_key(column, value)).or_insert(value);
            *chosen = std::cmp::min_by_key(*chosen, value, |text| spelling_order(text));
        }
        Spellings {
            aliases: self,
            column,
            by_key,
        }
    }
}

/// The first in this order is shown. How often each is written cannot count: a later ingest no longer knows it.
fn spelling_order(text: &str) -> (usize, &str) {
    let marks = text.chars().filter(|&c| !is_letter_or_digit(c) && c != ' ');
    (marks.count(), text)
}

/// In many scripts a mark on a letter makes it another letter.
fn is_letter_or_digit(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

/// What `MH-01 AB 1234` and `mh01ab1234` have in common.
pub fn plate_key(plate: &str) -> String {
    let mut key = fold(plate);
    if key.contains(is_letter_or_digit) {
        key.retain(is_letter_or_digit);
    }
    key
}

/// The same for a party or another kept value, where signs and the marks within numbers count: 3.2 is not 32.
pub fn value_key(value: &str) -> String {
    let mut letters: Vec<char> = fold(value).chars().collect();
    letters.retain(|c| !c.is_whitespace());
    let counts = |&place: &usize| {
        let c = letters[place];
        let leads_to_digit = letters.get(place + 1).is_some_and(|next| next.is_numeric());
        let is_in_number = match place {
            0 => "-.".contains(c),
            _ => letters[place - 1].is_numeric(),
        };
        is_letter_or_digit(c) || "+<>".contains(c) || leads_to_digit && is_in_number
    };
    let key: String = (0..letters.len())
        .filter(counts)
        .map(|place| letters[place])
        .collect();
    if key.is_empty() {
        fold_value(value)
    } else {
        key
    }
}

pub struct Spellings<'a> {
    aliases: &'a Aliases,
    column: &'a str,
    by_key: HashMap<String, &'a str>,
}

impl<'a> Spellings<'a> {
    /// `None` where `text` names none of the values.
    pub fn of(&self, text: &str) -> Option<&'a str> {
        let key = self.aliases.key(self.column, text);
        self.by_key.get(&key).copied()
    }

    /// Leaves `text` as it is where it names none of them.
    pub fn respell(&self, text: &mut String) {
        if let Some(spelling) = self.of(text) {
            spelling.clone_into(text);
        }
    }
}
