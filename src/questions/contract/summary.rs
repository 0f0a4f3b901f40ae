//! Statements in sentences.

use std::collections::BTreeMap;

use super::figures::{PartyStatement, Statements};
use super::query::StatementQuery;
use super::split::Share;
use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::capability::CANCELLATIONS;
use crate::model::contract::clause::Breach;
use crate::model::contract::money::{grouped, is_nothing};
use crate::model::day::DateRange;
use crate::model::words::{agree, clip, count, list, number, quoted};
use crate::questions::timetable::shared::delivered::absent_trips;

/// Up to this many statements are each stated.
const STATED: usize = 6;

/// `official` is the sealed contract's total, beside a draft's.
pub fn of(query: &StatementQuery<'_>, found: &Statements, official: Option<&str>) -> String {
    let currency = &query.terms.first().currency.code;
    let text = match &found.all[..] {
        [only] => of_one(query, only),
        _ => of_many(query, found, currency),
    };
    let Some(what_if) = query.what_if else {
        return text;
    };
    let official = official.map_or(
        "There is no official amount to set beside it.".into(),
        |official| format!("The sealed contract gives {}.", outcome(currency, official)),
    );
    format!("What if {what_if}: {text} {official}")
}

fn of_one(query: &StatementQuery<'_>, own: &PartyStatement) -> String {
    let (name, currency, period) = (query.name(&own.party), &own.currency, &own.period);
    let deduction = match own
        .deduction_after_exceptions
        .as_ref()
        .filter(|after| **after != own.deduction)
    {
        Some(after) => format!(
            "{} after exceptions ({} before them{})",
            outcome(currency, after),
            signed(&own.deduction, &own.currency),
            cap(own)
        ),
        None => outcome(currency, &own.deduction) + &cap(own),
    };
    let mut text = match own.payable.as_ref().zip(own.fee.as_ref()) {
        Some((payable, fee)) => format!(
            "Pay {name} {currency} {} for {period}: a fee of {}, with {deduction}.",
            grouped(payable, &own.currency),
            grouped(fee, &own.currency)
        ),
        None => format!("For {period}, {name} has {deduction}."),
    };
    if !is_nothing(&own.held) {
        text += &format!(
            " {} is held back, not charged, for trips that are unmeasured or in doubt.",
            grouped(&own.held, &own.currency)
        );
    }
    text += &dealings(own);
    if own.witnessed_count > 0 {
        text += &format!(
            " The buses' own reports settled {}.",
            count(own.witnessed_count, "trip")
        );
    }
    if own.incomplete {
        text += &format!(" This is provisional, because {}.", why_incomplete(own));
    }
    if !is_nothing(&own.bonus_withheld) {
        text += &format!(
            " A bonus of {} is withheld until the rest is measured.",
            grouped(&own.bonus_withheld, &own.currency)
        );
    }
    text
}

/// Sentences on the ledger and on open claims, each with a space before it.
fn dealings(own: &PartyStatement) -> String {
    let mut text = String::new();
    let mut say = |amount: &String, sentence: &str| {
        if !is_nothing(amount) {
            text += &sentence.replace("{}", &grouped(amount, &own.currency));
        }
    };
    if let Some(account) = &own.account {
        say(&account.fines, " Fines take off {}.");
        say(&account.credits, " Credits add {}.");
        say(&account.paid, " {} has been paid.");
        say(
            &account.brought_forward,
            " {} is brought forward from earlier periods.",
        );
    }
    own.disputed
        .iter()
        .for_each(|amount| say(amount, " Open claims dispute {}."));
    match own
        .account
        .as_ref()
        .and_then(|account| account.due.as_ref())
        .filter(|due| own.payable.as_ref() != Some(due))
    {
        Some(due) if is_nothing(due) => text + " Nothing more is due.",
        Some(due) => format!(
            "{text} That leaves {} due now.",
            grouped(due, &own.currency)
        ),
        None => text,
    }
}

/// A sentence, with a space after it.
pub fn of_split(query: &StatementQuery<'_>, split: &[Share], key: &str) -> String {
    match split.first().filter(|most| !is_nothing(&most.charged)) {
        Some(most) => format!(
            "The {key} charged most is {}: {} {} on {}, before any cap or exception. ",
            most.key.as_deref().map_or("unnamed".into(), clip),
            query.terms.first().currency.code,
            grouped(&most.charged, &query.terms.first().currency.code),
            count(most.trip_count, "trip")
        ),
        None => format!("No {key} has a charge on its trips. "),
    }
}

/// A sentence, with a space after it.
pub fn of_listing(clause: &str, is_held: bool, lines: usize) -> String {
    let lines = lines as u64;
    let (entries, are) = (count(lines, "line"), agree(lines, "stands", "stand"));
    match is_held {
        true => format!("{entries} {are} behind what is held. "),
        false => format!("{entries} {are} behind clause {}. ", quoted(clause)),
    }
}

fn of_many(query: &StatementQuery<'_>, found: &Statements, currency: &str) -> String {
    let whose = query
        .party
        .map_or(String::new(), |party| format!(" of {}", query.name(party)));
    let statements = format!(
        "{}{whose} from {}",
        count(found.all.len() as u64, "statement"),
        query.dates
    );
    let total = outcome(currency, &found.total);
    let is_excepted = found
        .all
        .iter()
        .any(|own| own.deduction_after_exceptions.is_some());
    let before = if is_excepted {
        " before exceptions"
    } else {
        ""
    };
    let each = if found.all.len() <= STATED {
        let each = found.all.iter().map(|own| briefly(query, own));
        format!(": {}", each.collect::<Vec<_>>().join("; "))
    } else {
        String::new()
    };
    let held = if is_nothing(&found.total_held) {
        String::new()
    } else {
        format!(
            ", and {} held back for trips that are unmeasured or in doubt",
            grouped(&found.total_held, currency)
        )
    };
    let mut text = match &found.total_payable {
        Some(payable) => format!(
            "Pay {currency} {} on {statements}{each}. They have {total}{before}{held}.",
            grouped(payable, currency)
        ),
        None => format!("{statements} come to {total}{held}{each}."),
    };
    let mut incomplete = found.all.iter().filter(|own| own.incomplete);
    if let Some(first) = incomplete.next() {
        let others = incomplete.count() as u64;
        text += &format!(
            " That of {} for {} is provisional, because {}{}.",
            query.name(&first.party),
            first.period,
            why_incomplete(first),
            if others == 0 {
                String::new()
            } else {
                format!(
                    "; so {} {} more",
                    agree(others, "is", "are"),
                    number(others)
                )
            }
        );
    }
    let witnessed = found.all.iter().map(|own| own.witnessed_count).sum();
    if witnessed > 0 {
        text += &format!(
            " The buses' own reports settled {}.",
            count(witnessed, "trip")
        );
    }
    text
}

fn why_incomplete(own: &PartyStatement) -> String {
    if !own.missing_days.is_empty() {
        format!(
            "it has no row for {}, when it usually runs",
            list(&own.missing_days, 3)
        )
    } else if own.is_cut {
        "the file does not hold the whole period".into()
    } else if own.doubts.is_empty() {
        "the file may not hold all of its trips".into()
    } else {
        "its trips may be missing or under another name".into()
    }
}

/// "a deduction of INR 1,25,700.00".
fn outcome(currency: &str, amount: &str) -> String {
    match amount.strip_prefix('-') {
        Some(bonus) => format!("a bonus of {currency} {}", grouped(bonus, currency)),
        None => format!("a deduction of {currency} {}", grouped(amount, currency)),
    }
}

/// "1,750.00", or "a bonus of 100.00".
fn signed(amount: &str, currency: &str) -> String {
    match amount.strip_prefix('-') {
        Some(bonus) => format!("a bonus of {}", grouped(bonus, currency)),
        None => grouped(amount, currency),
    }
}

fn cap(own: &PartyStatement) -> String {
    match own.capped {
        true => format!(
            ", capped from {}",
            grouped(
                own.deduction_before_cap.trim_start_matches('-'),
                &own.currency
            )
        ),
        false => String::new(),
    }
}

/// What is payable, or with no fee the deduction.
fn briefly(query: &StatementQuery<'_>, own: &PartyStatement) -> String {
    let mut notes = Vec::new();
    let amount = match &own.payable {
        Some(payable) => grouped(payable, &own.currency),
        None => {
            let after = own.deduction_after_exceptions.iter();
            notes.extend(
                after.map(|after| format!("{} after exceptions", signed(after, &own.currency))),
            );
            signed(&own.deduction, &own.currency) + &cap(own)
        }
    };
    if !is_nothing(&own.held) {
        notes.push(format!("{} held", grouped(&own.held, &own.currency)));
    }
    notes.extend(
        own.disputed
            .iter()
            .filter(|amount| !is_nothing(amount))
            .map(|amount| format!("{} disputed", grouped(amount, &own.currency))),
    );
    let due = own
        .account
        .as_ref()
        .and_then(|account| account.due.as_ref());
    notes.extend(
        due.filter(|due| own.payable.as_ref() != Some(due))
            .map(|due| format!("{} due now", grouped(due, &own.currency))),
    );
    if !is_nothing(&own.bonus_withheld) {
        notes.push(format!(
            "a bonus of {} withheld",
            grouped(&own.bonus_withheld, &own.currency)
        ));
    }
    let notes = if notes.is_empty() {
        String::new()
    } else {
        format!(" ({})", notes.join(", "))
    };
    format!(
        "{} in {}, {amount}{notes}",
        query.name(&own.party),
        own.period
    )
}

pub fn caveats(
    cx: &Context<'_>,
    query: &StatementQuery<'_>,
    found: &Statements,
    asked: DateRange,
    remarks: &mut Remarks,
) -> Result<()> {
    let terms = query.terms;
    if query.what_if.is_some() {
        remarks
            .caveats
            .insert(0, "This is a what-if, not the official amount.".into());
    }
    note_dates(cx, query, asked, remarks);
    let periods: BTreeMap<usize, &PartyStatement> =
        found.all.iter().map(|own| (own.period_no, own)).collect();
    note_part_periods(query, &periods, remarks);
    let nobodys: u64 = periods.values().map(|own| own.no_party_trip_count).sum();
    if nobodys > 0 {
        remarks.caveat(format!(
            "{} {} to no {}, so nobody is charged for {}. The cost is held against whoever ran the same bus, or else the same route.",
            count(nobodys, "trip"),
            agree(nobodys, "belongs", "belong"),
            clip(&terms.first().party.value),
            agree(nobodys, "it", "them")
        ));
    }
    let flagged: u64 = found.all.iter().map(|own| own.flagged_count).sum();
    if flagged > 0 {
        remarks.caveat(format!(
            "{} of these trips {} flagged, and could not be measured. Such a trip is not charged \
             unless the contract says so.",
            number(flagged),
            agree(flagged, "is", "are")
        ));
    }
    let counts = |breach| terms.clauses().any(|clause| clause.item.counts(breach));
    if terms
        .clauses()
        .any(|clause| clause.item.needs_cancellations())
        && !cx.data.capabilities.has(CANCELLATIONS)
    {
        remarks.caveat("No trip in the file is marked cancelled. If the export has another word for that, it needs a profile.");
    }
    if !counts(Breach::Absent) {
        let dates = Vec::from_iter(query.scope.covered);
        remarks.extend(absent_trips(cx, None, &dates)?);
    }
    remarks.extend(query.scope.unplaced(cx)?);
    Ok(())
}

/// Where the statements cover other days than those asked for.
fn note_dates(
    cx: &Context<'_>,
    query: &StatementQuery<'_>,
    asked: DateRange,
    remarks: &mut Remarks,
) {
    let held = cx.meta.dates().unwrap_or(asked);
    let wanted = asked.overlap(held).unwrap_or(asked);
    if query
        .dates
        .overlap(held)
        .is_some_and(|judged| judged.from < asked.from || asked.to < judged.to)
    {
        remarks.caveat(format!(
            "A statement is for a whole period, so this covers {}, not only {asked}.",
            query.dates
        ));
    }
    let judged: i32 = query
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
    query: &StatementQuery<'_>,
    periods: &BTreeMap<usize, &PartyStatement>,
    remarks: &mut Remarks,
) {
    let incomplete: Vec<String> = periods
        .values()
        .filter(|own| own.is_cut)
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
    let cut = query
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
