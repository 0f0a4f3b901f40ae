//! What a sealing did to what was there before. Whoever can write to the folder can take a late trip out of an export,
//! and answers then say so.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::page::Page;
use crate::error::Result;
use crate::model::contract::money::grouped;
use crate::model::day::{DateRange, Day};
use crate::model::words::{agree, clip_to, count, inert, list, number};
use crate::questions::contract;
use crate::questions::contract::figures::PartyStatement;
use crate::questions::diff::{self, Change, Kind, changes};
use crate::store::dataset::Dataset;

const SHOWN: usize = 3;
const MOST_RECORDED: usize = 200;
const MAX_VALUE_CHARS: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Revision {
    /// Those of the trips that are counted here.
    pub dates: Vec<DateRange>,
    pub gone_count: u64,
    pub changed_count: u64,
    /// Added on dates that an earlier change had touched.
    pub added_count: u64,
    pub no_longer_late_count: u64,
    pub became_late_count: u64,
    /// Settings, exceptions and the contract's terms.
    pub rules_changed: Vec<Change>,
    pub verdicts_changed: Vec<Change>,
    pub amounts_changed: Vec<Change>,
}

/// How far two files can differ.
pub struct Reach {
    /// As `service_date` has them, and empty for no date. `None` is all of them.
    pub dates: Option<Vec<String>>,
    /// Trips that are added on these count as a change.
    pub revised: Vec<DateRange>,
    /// The amounts for these have only been added to, unless trips of their period changed.
    pub added_to: Vec<DateRange>,
}

impl Revision {
    pub fn between(old: &Dataset, new: &Dataset, reach: &Reach) -> Result<Self> {
        let mut found = Self::default();
        let mut days = BTreeSet::new();
        diff::for_each_change(old, new, reach.dates.as_deref(), |trip| {
            let day = Day::parse(&trip.service_date);
            match trip.change {
                Kind::Added
                    if reach
                        .revised
                        .iter()
                        .any(|dates| day.is_some_and(|day| dates.contains(day))) =>
                {
                    found.added_count += 1
                }
                Kind::Added => return Ok(()),
                Kind::Gone | Kind::LateGone => found.gone_count += 1,
                _ => found.changed_count += 1,
            }
            let was_late = [Kind::LateGone, Kind::LateToOnTime, Kind::LateToExcluded];
            found.no_longer_late_count += u64::from(was_late.contains(&trip.change));
            found.became_late_count += u64::from(trip.change == Kind::BecameLate);
            days.extend(day);
            Ok(())
        })?;
        found.dates = DateRange::runs(days);
        for read in [diff::settings, diff::approvals, contract::changes::terms] {
            found.rules_changed.extend(changes(read(old)?, read(new)?));
        }
        if reach.dates.is_none() || found.trip_count() > 0 {
            found.verdicts_changed = verdicts(old, new, &found.dates)?;
            let last = old.sealed.meta.dates().map(|dates| dates.to);
            let is_shown = |period: DateRange| {
                let may_differ = reach.dates.is_none() && !period.meets_any(&reach.added_to);
                Some(period.from) <= last && (may_differ || period.meets_any(&found.dates))
            };
            let [before, after] = [old, new].map(|data| amounts(data, is_shown));
            found.amounts_changed = changes(before?, after?);
        }
        found.shorten(MOST_RECORDED);
        Ok(found)
    }

    pub fn trip_count(&self) -> u64 {
        self.gone_count + self.changed_count + self.added_count
    }

    /// Gives whether any list had more than `most`.
    pub fn shorten(&mut self, most: usize) -> bool {
        let lists = [
            &mut self.rules_changed,
            &mut self.verdicts_changed,
            &mut self.amounts_changed,
        ];
        let mut is_cut = false;
        for list in lists {
            is_cut |= list.len() > most;
            list.truncate(most);
            for text in list
                .iter_mut()
                .flat_map(|change| [&mut change.old, &mut change.new])
                .flatten()
            {
                *text = clip_to(text, MAX_VALUE_CHARS);
            }
        }
        is_cut
    }

    pub fn in_words(&self) -> String {
        let mut sentences = Vec::new();
        if self.trip_count() > 0 {
            let counts = [
                (self.gone_count, "gone"),
                (self.changed_count, "changed"),
                (self.added_count, "added"),
            ];
            let counts = counts.into_iter().filter(|(trips, _)| *trips > 0);
            let mut sentence = format!(
                "Trips of {}: {}; {} no longer {} as late",
                match &self.dates[..] {
                    [] => "no date".into(),
                    dates => list(dates, SHOWN),
                },
                list(
                    counts.map(|(trips, what)| format!("{} {what}", number(trips))),
                    SHOWN
                ),
                count(self.no_longer_late_count, "late trip"),
                agree(self.no_longer_late_count, "counts", "count"),
            );
            if self.became_late_count > 0 {
                sentence += &format!(", and {} became late", number(self.became_late_count));
            }
            sentences.push(sentence + ".");
        }
        for (title, changes, otherwise) in [
            ("Rules", &self.rules_changed, None),
            (
                "Verdicts",
                &self.verdicts_changed,
                Some("No verdict changed."),
            ),
            ("Amounts", &self.amounts_changed, Some("No amount changed.")),
        ] {
            match changes.is_empty() {
                true => sentences.extend(otherwise.map(String::from)),
                false => sentences.push(format!(
                    "{title}: {}.",
                    list(changes.iter().map(in_words), SHOWN)
                )),
            }
        }
        sentences.join(" ")
    }
}

fn in_words(change: &Change) -> String {
    let short = |text: &str| inert(&clip_to(text.trim_end_matches('.'), MAX_VALUE_CHARS));
    let name = short(&change.name);
    match [&change.old, &change.new].map(|value| value.as_deref().map(short)) {
        [Some(old), Some(new)] => format!("{name} from {old} to {new}"),
        [None, Some(new)] => format!("{name} is now {new}"),
        [old, None] => format!("{name} is gone (it was {})", old.unwrap_or_default()),
    }
}

/// For the weeks of the trips that changed, and for all the dates that the old file had.
fn verdicts(old: &Dataset, new: &Dataset, changed: &[DateRange]) -> Result<Vec<Change>> {
    let Some(whole) = old.sealed.meta.dates() else {
        return Ok(Vec::new());
    };
    let weeks = changed
        .first()
        .zip(changed.last())
        .and_then(|(first, last)| {
            whole.overlap(DateRange {
                from: first.from.week().from,
                to: last.to.week().to,
            })
        });
    let mut found = Vec::new();
    for dates in weeks
        .filter(|weeks| *weeks != whole)
        .into_iter()
        .chain([whole])
    {
        let named = |change: Change| Change {
            name: format!("route {} ({dates})", change.name),
            ..change
        };
        found.extend(
            diff::verdict_changes(old, new, Some(dates))?
                .into_iter()
                .map(named),
        );
    }
    Ok(found)
}

fn amounts(
    data: &Dataset,
    is_shown: impl Fn(DateRange) -> bool,
) -> Result<BTreeMap<String, String>> {
    let (all, _) = contract::figures::whole_file(data, Page::first(0))?;
    let amount = |own: PartyStatement| {
        (
            format!("{}, {}", own.party, own.period),
            amount_in_words(&own),
        )
    };
    Ok(all
        .into_iter()
        .filter(|own| is_shown(own.dates))
        .map(amount)
        .collect())
}

fn amount_in_words(own: &PartyStatement) -> String {
    let deduction = grouped(
        own.deduction_after_exceptions
            .as_ref()
            .unwrap_or(&own.deduction),
        &own.currency,
    );
    let mut text = match &own.payable {
        Some(payable) => format!(
            "{} {} payable (deduction {deduction}",
            own.currency,
            grouped(payable, &own.currency)
        ),
        None => format!("no fee (deduction {} {deduction}", own.currency),
    };
    let is_some = |amount: &&String| amount.contains(|digit| ('1'..='9').contains(&digit));
    let account = own.account.as_ref();
    // Until something is paid, the balance only repeats what is payable.
    let paid = account.filter(|account| is_some(&&account.paid));
    for (name, amount) in [
        ("held", Some(&own.held)),
        ("disputed", own.disputed.as_ref()),
        (
            "brought forward",
            account.map(|account| &account.brought_forward),
        ),
        ("paid", paid.map(|account| &account.paid)),
        ("balance", paid.and_then(|account| account.balance.as_ref())),
    ] {
        text.extend(
            amount
                .filter(is_some)
                .map(|amount| format!(", {name} {}", grouped(amount, &own.currency))),
        );
    }
    text + ")"
}
