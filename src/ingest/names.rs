//! Numbers for routes, vehicles and devices: one for each id, however it is spelled.

use ecow::EcoString;
use foldhash::HashMap;

use crate::model::aliases::{Aliases, Spellings};
use crate::model::id::{fold, natural_order, tidy};

/// Numbers start at 1; 0 means none.
#[derive(Debug, Default)]
pub struct Names {
    by_spelling: HashMap<EcoString, u32>,
    by_folded: HashMap<String, u32>,
    /// Of each id's spellings, the one that sorts first, so that row order cannot choose it.
    spellings: Vec<EcoString>,
}

impl Names {
    #[inline]
    pub fn number(&mut self, id: &str) -> u32 {
        match self.by_spelling.get(id) {
            Some(&number) => number,
            None if id.is_empty() => 0,
            None => self.add(id),
        }
    }

    fn add(&mut self, id: &str) -> u32 {
        let spelling = EcoString::from(tidy(id));
        let number = *self.by_folded.entry(fold(id)).or_insert_with(|| {
            self.spellings.push(spelling.clone());
            self.spellings.len() as u32
        });
        let kept = &mut self.spellings[number as usize - 1];
        *kept = spelling.min(kept.clone());
        self.by_spelling.insert(id.into(), number);
        number
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        self.by_folded.get(&fold(id)).copied()
    }

    /// Empty for 0.
    #[inline]
    pub fn name(&self, number: u32) -> &str {
        self.spellings
            .get((number as usize).wrapping_sub(1))
            .map_or("", EcoString::as_str)
    }

    pub fn count(&self) -> usize {
        self.spellings.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).zip(self.spellings.iter().map(EcoString::as_str))
    }

    /// Takes in `other`'s ids, and gives the number here for each number there.
    pub fn absorb(&mut self, other: &Self) -> Vec<u32> {
        std::iter::once(0)
            .chain(other.iter().map(|(_, id)| self.number(id)))
            .collect()
    }

    /// `column` is what an aliases file calls these.
    pub fn spellings<'a>(&'a self, aliases: &'a Aliases, column: &'a str) -> Spellings<'a> {
        aliases.spellings(column, self.spellings.iter().map(EcoString::as_str))
    }

    /// Merges the ids that name one thing, renumbers in natural order, and gives the new number for each old one.
    pub fn sort(&mut self, aliases: &Aliases, column: &str) -> Vec<u32> {
        let old = std::mem::take(self);
        let spellings = old.spellings(aliases, column);
        let ids: Vec<&str> = old
            .iter()
            .map(|(_, id)| spellings.of(id).unwrap_or(id))
            .collect();
        let mut in_order = ids.clone();
        in_order.sort_unstable_by(|a, b| natural_order(a, b));
        for id in in_order {
            self.number(id);
        }
        let numbers = ids.into_iter().map(|id| self.number(id));
        std::iter::once(0).chain(numbers).collect()
    }
}
