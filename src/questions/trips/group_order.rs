//! Every group of a breakdown, by its counts alone: enough to choose a page, and to name the worst.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use super::league::{Judged, Standing};
use super::rank_order::{Order, Scored};
use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::stats::{Share, compare_shares};
use crate::model::words::{agree, clip, count, number, quoted};
use crate::questions::figures::counts::LateShare;
use crate::questions::figures::measures::{Figures, Keys};
use crate::questions::figures::tally::{CLEAN, LATE, ROWS, Tally, late_share};
use crate::questions::scope::dimension::Dimension;
use crate::store::columns::{self, Groups};

type Group = columns::Group<2, 3>;

pub struct Ordered<'a> {
    by: &'a [Dimension<'a>],
    /// Each key's values are in order, so the groups' places in them are too.
    groups: Groups<2, 3>,
}

/// One late trip in a quiet hour is not the worst, so groups with too few trips come last.
fn worse_first(a: &Group, b: &Group, min_trips: u64) -> Ordering {
    let standing = |share: Share| (share.total >= min_trips, share.total > 0);
    let by_keys = a.keys.cmp(&b.keys);
    let (a, b) = (late_share(a), late_share(b));
    standing(b)
        .cmp(&standing(a))
        .then_with(|| compare_shares(b, a))
        .then(b.late.cmp(&a.late))
        .then(by_keys)
}

impl<'a> Ordered<'a> {
    pub fn of(cx: &Context<'_>, tally: &Tally<'_>, by: &'a [Dimension<'a>]) -> Result<Self> {
        let mut groups = tally.groups::<2>(cx, "for the order of the groups")?;
        for (key, dimension) in by.iter().enumerate() {
            groups.sort_values(key, |a, b| dimension.compare(a, b));
        }
        Ok(Self { by, groups })
    }

    pub fn count(&self) -> usize {
        self.groups.each.len()
    }

    pub fn page(&mut self, cx: &Context<'_>, worst_first: bool) -> Vec<Keys> {
        let min_trips = cx.policy.min_trips;
        let order = |a: &Group, b: &Group| match worst_first {
            true => worse_first(a, b, min_trips),
            false => a.keys.cmp(&b.keys),
        };
        let all = &mut self.groups.each;
        let end = cx.page.offset.saturating_add(cx.page.limit).min(all.len());
        if end < all.len() {
            all.select_nth_unstable_by(end, order);
        }
        all[..end].sort_unstable_by(order);
        let keys = |group| [0, 1].map(|key| self.groups.value(group, key).map(Into::into));
        self.groups.each[..end]
            .iter()
            .skip(cx.page.offset)
            .map(keys)
            .collect()
    }

    /// Those with a key and a clean trip.
    fn measured(&self) -> impl Iterator<Item = &Group> {
        let all = self.groups.each.iter();
        all.filter(|group| group.counts[CLEAN] > 0 && self.groups.value(group, 0).is_some())
    }

    /// In order of key.
    pub fn judged(&self, standings: &BTreeMap<String, Standing>) -> Vec<Judged<'_>> {
        let mut measured = Vec::from_iter(self.measured());
        measured.sort_unstable_by_key(|group| group.keys);
        let judged = |group: &Group| {
            let key = self.groups.value(group, 0)?;
            Some(Judged {
                key,
                late_count: late_share(group).late,
                standing: *standings.get(key)?,
            })
        };
        measured.into_iter().filter_map(judged).collect()
    }

    fn name(&self, group: &Group) -> String {
        let second = self
            .groups
            .value(group, 1)
            .map(|key| format!(" ({})", clip(key)));
        let first = self.groups.value(group, 0).unwrap_or_default();
        // A value such as "in" would read as a word of the sentence.
        let first = if first.starts_with(char::is_lowercase) {
            quoted(first)
        } else {
            clip(first)
        };
        first + &second.unwrap_or_default()
    }

    fn counted(&self, groups: usize) -> String {
        match self.by {
            [only] => only.counted(groups as u64),
            _ => count(groups as u64, "group"),
        }
    }

    pub fn add_caveats(&self, min_trips: u64, remarks: &mut Remarks) {
        let small = self
            .measured()
            .filter(|group| late_share(group).total < min_trips)
            .count();
        if small > 0 {
            remarks.caveat(format!(
                "Too few measured trips to judge alone (under {min_trips}): {}.",
                self.counted(small)
            ));
        }
        if let Some(column) = self.by.first().and_then(|by| by.kept) {
            let keyless = self
                .groups
                .each
                .iter()
                .filter(|group| self.groups.value(group, 0).is_none());
            let keyless: u64 = keyless.map(|group| u64::from(group.counts[ROWS])).sum();
            let why = match column.lookup_key {
                Some(_) => ", as the look-up does not cover them",
                None => "",
            };
            remarks.extend((keyless > 0).then(|| {
                format!(
                    "{} no {}{why}. They are the group with no name.",
                    count(keyless, "row") + agree(keyless, " has", " have"),
                    column.name
                )
            }));
        }
    }

    /// Names the group with the most late trips and, where it is another, the one with the highest share.
    /// Each sentence has a space before it.
    pub fn worst_in_words(&self, min_trips: u64, worst_first: bool) -> Option<String> {
        if let (Some(only), None) = (self.measured().next(), self.measured().nth(1))
            && self.by.len() == 1
            && self.by[0].kept.is_some()
        {
            let column = self.by[0].name.replace('_', " ");
            return Some(format!(
                " The only {column} named is {}, late on {}.",
                self.name(only),
                LateShare::from(late_share(only))
            ));
        }
        let measured = Some(self.measured().count()).filter(|&count| count > 1)?;
        let with_late = Vec::from_iter(self.measured().filter(|group| group.counts[LATE] > 0));
        let most = with_late
            .iter()
            .min_by_key(|group| (Reverse(group.counts[LATE]), group.counts[CLEAN], group.keys))?;
        let ties = with_late
            .iter()
            .filter(|group| late_share(group) == late_share(most))
            .count() as u64
            - 1;
        let mut text = format!(
            " {}{} had the most late trips, {}.",
            self.name(most),
            match ties {
                0 => String::new(),
                _ => format!(" and {} each", count(ties, "other")),
            },
            LateShare::from(late_share(most)),
        );
        let highest = with_late
            .iter()
            .min_by(|a, b| worse_first(a, b, min_trips))?;
        if late_share(highest).total >= min_trips
            && compare_shares(late_share(highest), late_share(most)).is_gt()
        {
            let by_share = format!(
                " The highest late share was {}, with {}.",
                self.name(highest),
                LateShare::from(late_share(highest))
            );
            text.insert_str(if worst_first { 0 } else { text.len() }, &by_share);
        }
        if with_late.len() < measured {
            text += &format!(
                " {} of the {} had a late trip.",
                number(with_late.len() as u64),
                self.counted(measured)
            );
        }
        Some(text)
    }
}

/// A page of `groups` in one of the orders of a ranking, and a sentence on the worst, with a space before it.
pub fn ranked(cx: &Context<'_>, order: Order, groups: &[(Keys, Figures)]) -> (Vec<Keys>, String) {
    const NAMED: usize = 3;
    let scored = groups
        .iter()
        .map(|(keys, figures)| Scored::new(keys, figures.clone(), None, order, &cx.policy));
    let mut all = Vec::from_iter(scored);
    let has_too_few = |own: &Scored<'_, Keys>| own.has_too_few(&cx.policy);
    all.sort_by(|a, b| {
        let standing = |own: &Scored<'_, Keys>| (has_too_few(own), own.share.total == 0);
        standing(a)
            .cmp(&standing(b))
            .then_with(|| order.worse_first(a, b))
            .then(a.route.cmp(b.route))
    });
    let worst = all
        .iter()
        .filter(|own| !has_too_few(own) && own.share.late > 0 && own.route[0].is_some());
    let worst = Vec::from_iter(worst.take(NAMED).map(|own| {
        let name = Vec::from_iter(own.route.iter().flatten().map(|key| clip(key))).join(", ");
        order.under_name(&name, own)
    }));
    let sentence = match worst[..] {
        [] => format!(" No group with enough trips had {}.", order.fault()),
        _ => format!(" Worst first: {}.", worst.join("; ")),
    };
    let page = all.iter().skip(cx.page.offset).take(cx.page.limit);
    (page.map(|own| own.route.clone()).collect(), sentence)
}
