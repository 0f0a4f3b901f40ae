//! Late shares by member, such as a bus or an owner, and by one other key.

use std::collections::BTreeMap;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::stats::Share;
use crate::model::stats::peers::Part;
use crate::questions::figures::counts::clean;
use crate::questions::figures::tally::{Tally, late_share};
use crate::questions::scope::dimension::Dimension;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::{Grouping, Term};

#[derive(Default)]
pub struct Members {
    pub by_member: BTreeMap<String, BTreeMap<String, Share>>,
    all: BTreeMap<String, Share>,
}

impl Members {
    /// Trips whose `member` is NULL are left out.
    pub fn read(cx: &Context<'_>, scope: &Scope<'_>, member: Term, by: &Dimension) -> Result<Self> {
        let tally = Tally::new(
            scope,
            Grouping::counted([member, by.term()]).only([clean()]),
        );
        let purpose = format!("each by {}, for the test of chance", by.name);
        let mut table = Self::default();
        let groups = tally.groups::<2>(cx, &purpose)?;
        for cell in &groups.each {
            let Some((member, key)) = groups.value(cell, 0).zip(groups.value(cell, 1)) else {
                continue;
            };
            let all = table.all.entry(key.into()).or_default();
            *all = all.plus(late_share(cell));
            let own = table.by_member.entry(member.into()).or_default();
            own.insert(key.into(), late_share(cell));
        }
        Ok(table)
    }

    /// A part for every key, whether or not the member has a trip there.
    pub fn parts(&self, member: &str) -> Vec<Part> {
        let own = |key| {
            self.by_member
                .get(member)
                .and_then(|own| own.get(key))
                .copied()
                .unwrap_or_default()
        };
        self.all
            .iter()
            .map(|(key, &all)| Part { own: own(key), all })
            .collect()
    }
}
