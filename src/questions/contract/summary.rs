//! Statements in sentences.

use std::collections::BTreeMap;

use super::figures::{PartyStatement, Statements};
use super::reckoning::Reckoning;
use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::capability::CANCELLATIONS;
use crate::model::contract::clause::Breach;
use crate::model::contract::money::grouped;
use crate::model::day::DateRange;
use crate::model::words::{agree, clip, count, list, number};
use crate::questions::timetable::shared::delivered::absent_trips;

/// Up to this many statements are each stated.
const STATED: usize = 6;

/// `official` is the sealed contract's total, beside a draft's.
pub fn of(reckoning: &Reckoning<'_>, found: &Statements, official: Option<&str>) -> String {
    let currency = &reckoning.terms.first().currency.code;
    let total = outcome(currency, &found.total);
    let mut text = match &found.all[..] {
        [only] => format!(
            "For {}, {} has {total}{}.{}",
            only.period,
            reckoning.name(&only.party),
            cap(only),
            alternatives(only)
        ),
        all => {
            let whose = reckoning.party.map_or(String::new(), |party| {
                format!(" of {}", reckoning.name(party))
            });
            let opening = format!(
                "{}{whose} from {} come to {total}",
                count(all.len() as u64, "statement"),
                reckoning.dates
            );
            match all.len() {
                ..=STATED => format!(
                    "{opening}: {}.",
                    all.iter()
                        .map(|own| briefly(reckoning, own))
                        .collect::<Vec<_>>()
                        .join("; ")
                ),
                _ => format!("{opening}."),
            }
        }
    };
    if found.all.iter().any(|own| own.incomplete) {
        text += " This is provisional, because the file does not hold the whole period.";
    }
    if reckoning.is_draft {
        let official = official.map_or(
            "There is no official amount to set beside it.".into(),
            |official| format!("The sealed contract gives {}.", outcome(currency, official)),
        );
        text = format!("What if the draft were the contract: {text} {official}");
    }
    text
}

/// "a deduction of INR 125,700.00".
fn outcome(currency: &str, amount: &str) -> String {
    match amount.strip_prefix('-') {
        Some(bonus) => format!("a bonus of {currency} {}", grouped(bonus)),
        None => format!("a deduction of {currency} {}", grouped(amount)),
    }
}

/// "1,750.00", or "a bonus of 100.00".
fn signed(amount: &str) -> String {
    match amount.strip_prefix('-') {
        Some(bonus) => format!("a bonus of {}", grouped(bonus)),
        None => grouped(amount),
    }
}

fn cap(own: &PartyStatement) -> String {
    if own.capped {
        format!(
            ", capped from {}",
            grouped(own.deduction_before_cap.trim_start_matches('-'))
        )
    } else {
        String::new()
    }
}

fn briefly(reckoning: &Reckoning<'_>, own: &PartyStatement) -> String {
    let after = own
        .deduction_after_exceptions
        .as_ref()
        .map(|after| format!(" ({} after exceptions)", signed(after)));
    format!(
        "{} in {}, {}{}{}",
        reckoning.name(&own.party),
        own.period,
        signed(&own.deduction),
        cap(own),
        after.unwrap_or_default()
    )
}

/// Sentences, each with a space before it.
fn alternatives(own: &PartyStatement) -> String {
    let mut text = String::new();
    if let Some(after) = &own.deduction_after_exceptions {
        text += &format!(
            " After exceptions it would be {}.",
            outcome(&own.currency, after)
        );
    }
    if own.deduction_at_least != own.deduction_at_most {
        text += &format!(
            " Had every trip been measured, the deduction could be from {} to {}.",
            grouped(&own.deduction_at_least),
            grouped(&own.deduction_at_most)
        );
    }
    text
}

pub fn caveats(
    cx: &Context<'_>,
    reckoning: &Reckoning<'_>,
    found: &Statements,
    asked: DateRange,
    remarks: &mut Remarks,
) -> Result<()> {
    let terms = reckoning.terms;
    if reckoning.is_draft {
        remarks.caveats.insert(
            0,
            "This is a what-if under a draft contract, not the official amount.".into(),
        );
    }
    note_dates(cx, reckoning, asked, remarks);
    let periods: BTreeMap<usize, &PartyStatement> =
        found.all.iter().map(|own| (own.period_no, own)).collect();
    note_part_periods(reckoning, &periods, remarks);
    let nobodys: u64 = periods.values().map(|own| own.no_party_trip_count).sum();
    if nobodys > 0 {
        remarks.caveat(format!(
            "{} {} to no {}, so nobody is charged for {}.",
            count(nobodys, "trip"),
            agree(nobodys, "belongs", "belong"),
            clip(&terms.first().party.value),
            agree(nobodys, "it", "them")
        ));
    }
    let flagged: u64 = found.all.iter().map(|own| own.flagged_count).sum();
    if flagged > 0 {
        remarks.caveat(format!(
            "{} of these trips {} flagged, and could not be measured. Such a trip costs nothing \
             unless a clause says so.",
            number(flagged),
            agree(flagged, "is", "are")
        ));
    }
    let counts = |breach| terms.clauses().any(|clause| clause.item.counts(breach));
    if counts(Breach::Cancelled) && !cx.data.capabilities.has(CANCELLATIONS) {
        remarks.caveat("No trip in the file is marked cancelled. If the export has another word for that, it needs a profile.");
    }
    if !counts(Breach::Absent) {
        let dates = Vec::from_iter(reckoning.scope.covered);
        remarks.extend(absent_trips(cx, None, &dates)?);
    }
    remarks.extend(reckoning.scope.unplaced(cx)?);
    Ok(())
}

/// Where the statements cover other days than those asked for.
fn note_dates(
    cx: &Context<'_>,
    reckoning: &Reckoning<'_>,
    asked: DateRange,
    remarks: &mut Remarks,
) {
    let held = cx.meta.dates().unwrap_or(asked);
    let wanted = asked.overlap(held).unwrap_or(asked);
    if reckoning
        .dates
        .overlap(held)
        .is_some_and(|judged| judged.from < asked.from || asked.to < judged.to)
    {
        remarks.caveat(format!(
            "A statement is for a whole period, so this covers {}, not only {asked}.",
            reckoning.dates
        ));
    }
    let judged: i32 = reckoning
        .terms
        .periods()
        .filter_map(|period| period.item.dates.overlap(wanted))
        .map(DateRange::day_count)
        .sum();
    if judged < wanted.day_count() {
        let days = count((wanted.day_count() - judged) as u64, "day");
        remarks.caveat(format!(
            "No contract holds on {days} of {wanted}, so those days' trips are in no statement."
        ));
    }
}

/// Periods that the file, or a contract, covers only in part. `periods` has one statement of each.
fn note_part_periods(
    reckoning: &Reckoning<'_>,
    periods: &BTreeMap<usize, &PartyStatement>,
    remarks: &mut Remarks,
) {
    let incomplete: Vec<String> = periods
        .values()
        .filter(|own| own.incomplete)
        .map(|own| {
            format!(
                "{} (trips on {} of its {} days)",
                own.period,
                own.days_with_trips,
                own.dates.day_count()
            )
        })
        .collect();
    if !incomplete.is_empty() {
        remarks.caveat(format!(
            "The file does not hold all of {}. The fee and the caps are for the whole period, so \
             the amounts may change.",
            list(incomplete, 4)
        ));
    }
    let cut = reckoning
        .terms
        .periods()
        .filter(|period| periods.contains_key(&period.number) && period.contract.fees.is_some());
    for period in cut
        .map(|period| period.item)
        .filter(|period| period.dates.day_count() < period.full_day_count)
    {
        remarks.caveat(format!(
            "A contract starts or ends within the period {}, whose fee is {} days' worth of {}.",
            period.name,
            period.dates.day_count(),
            period.full_day_count
        ));
    }
}
