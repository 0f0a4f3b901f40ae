//! What each party's trips cost it under the contract.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::charged_trips::{self, ChargedTrip};
use super::figures::{PartyStatement, Statements, statements};
use super::ledger::{self, LedgerLine};
use super::query::{Known, StatementQuery};
use super::split::{self, Share};
use super::tables::TABLES;
use super::{disclosures, summary, what_if};
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::Declaration;
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::error::{Error, Result};
use crate::model::capability::{CONTRACT, Capability, TRIPS};
use crate::model::day::DateRange;
use crate::model::kept::fold_value;
use crate::model::words::quoted;
use crate::questions::figures::doubts;
use crate::questions::scope::dates::Dates;
use crate::questions::scope::selection::{DATE_RANGE, WITHOUT};
use crate::questions::scope::value_name;
use crate::store::contract::Terms;

/// More than 32 KB can hold. Each party's doubts take a pass over its trips, so a page ends here.
const MOST_ON_A_PAGE: usize = 25;

const TOOL: Declaration = Declaration {
    name: "get_statement",
    command: "statement",
    title: "What to pay each party under the contract",
    description: "Gives each party's statement for each period under the sealed contract: what is payable, the deduction \
        with a line for each clause, and what is held back, not charged, for unmeasured or contested trips. Amounts are \
        decimal strings, and a bonus is negative. Periods are always whole. With party and clause, it pages the trips \
        behind a line. Never work out an amount from other tools.",
    example: "--party Alpha --date-range 2026-07 --output alpha.html",
    arguments: GetStatement::arguments,
    needs: &[CONTRACT],
    shows: TABLES,
};

arguments! {
    #[derive(Debug, Default, Clone, Serialize, Deserialize)]
    pub struct GetStatement {
        pub party: Option<String> = Argument::text(
            "One party to the contract, such as an owner. Default: each of them."
        ).positional(),
        pub date_range: Option<String> = DATE_RANGE,
        pub clause: Option<String> = Argument::text(
            "List the party's trips behind this clause, such as 4.1; or behind all; or those held."
        ),
        pub contract: Option<String> = Argument::document(
            "A draft contract in TOML, to try in place of the sealed one. The answer is then marked as a what-if."
        ).with_flag("draft"),
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub without: Vec<String> = WITHOUT,
        pub by: Option<String> = Argument::choice(&["route", "vehicle"], "Split the party's amounts by route or by bus."),
        ..[LIMIT, CURSOR],
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Settlement {
    pub currency: String,
    /// Over every page.
    pub total_deduction: String,
    pub total_held: String,
    pub total_payable: Option<String>,
    /// Beside a draft's: under the sealed contract, for its periods that meet the same dates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub official_total_deduction: Option<String>,
    statement_count: usize,
    /// Those of them that are incomplete.
    provisional_count: usize,
    /// With clause, only those that this page's trips are in.
    pub statements: Vec<PartyStatement>,
    /// The terms of the lines above.
    pub clauses: Vec<ClauseTerms>,
    pub rounding: &'static str,
    /// With clause: how many there are over every page.
    #[serde(skip_serializing_if = "Option::is_none")]
    trips_total: Option<usize>,
    pub trips: Vec<ChargedTrip>,
    /// With clause held: those that money is held for, each at the worst that its row allows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held_trips: Vec<ChargedTrip>,
    /// With by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub split: Vec<Share>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ledger: Vec<LedgerLine>,
}

#[derive(Serialize, JsonSchema)]
pub struct ClauseTerms {
    pub contract: String,
    /// Null for what holds of all clauses together.
    pub clause: Option<String>,
    pub terms: String,
}

impl GetStatement {
    fn party_in(&self, cx: &Context<'_>, terms: &Terms) -> Outcome<Option<String>> {
        let called = &terms.first().party.value;
        let party = self
            .party
            .as_ref()
            .map(|text| value_name::find(cx, called, "name", &terms.parties, text))
            .transpose()?;
        if self.clause.is_some() && self.by.is_some() {
            return Err(Error::Usage(
                "clause and by each give a list. Ask for one at a time.".into(),
            )
            .into());
        }
        if (self.clause.is_some() || self.by.is_some()) && party.is_none() {
            let refusal = Refusal::new(
                "Trips are listed for one party at a time.",
                "Ask again with a party; see candidates.",
            );
            return Err(refusal
                .with_candidates(terms.parties.iter().map(|party| (party, "")))
                .into());
        }
        Ok(party)
    }

    fn dates(&self, cx: &Context<'_>, remarks: &mut Remarks) -> Outcome<DateRange> {
        let Some(text) = &self.date_range else {
            return cx.meta.dates().ok_or_else(|| {
                Refusal::new(
                    "No row of the file has a usable date.",
                    "Ingest an export with dates.",
                )
                .into()
            });
        };
        let dates = Dates::parse(cx.meta, DATE_RANGE.name, text)?;
        remarks.extend(dates.caveats);
        Ok(dates.range)
    }
}

impl Question for GetStatement {
    const TOOL: Declaration = TOOL;
    type Body = Settlement;

    fn needs(&self) -> &'static [Capability] {
        if self.contract.is_some() {
            &[TRIPS]
        } else {
            TOOL.needs
        }
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Settlement>> {
        self.reckon(cx, None, |query, asked, remarks| {
            self.settle(cx, query, asked, Found::of(cx, query, asked)?, remarks)
        })
    }
}

impl GetStatement {
    /// Gives `then` whose trips are meant and under which terms, the dates as they were asked for, and the remarks so far.
    pub(super) fn reckon<T>(
        &self,
        cx: &Context<'_>,
        known: Option<&Known>,
        then: impl FnOnce(&StatementQuery<'_>, DateRange, Remarks) -> Outcome<T>,
    ) -> Outcome<T> {
        let draft = what_if::of(cx, self.contract.as_deref(), &self.without)?;
        let terms = draft
            .as_ref()
            .map(|draft| &draft.terms)
            .or(cx.data.terms.as_ref())
            .ok_or_else(|| Refusal::new(CONTRACT.without, "Ingest with --contract."))?;
        let party = self.party_in(cx, terms)?;
        let mut remarks = Remarks {
            is_what_if: draft.is_some(),
            ..Remarks::default()
        };
        let asked = self.dates(cx, &mut remarks)?;
        let query = StatementQuery::knowing(cx, terms, party.as_deref(), asked, known)?
            .ok_or_else(|| no_period(terms, asked))?;
        let query = StatementQuery {
            what_if: draft.as_ref().map(|draft| draft.in_words.as_str()),
            ..query
        };
        remarks.dates = Some(query.dates);

        then(&query, asked, remarks)
    }

    pub(super) fn settle(
        &self,
        cx: &Context<'_>,
        query: &StatementQuery<'_>,
        asked: DateRange,
        Found {
            statements: found,
            official,
        }: Found,
        mut remarks: Remarks,
    ) -> Outcome<Reply<Settlement>> {
        let terms = query.terms;
        let mut summary = summary::of(query, &found, official.as_deref());
        summary::caveats(cx, query, &found, asked, &mut remarks)?;

        let statement_count = found.all.len();
        let provisional_count = found.all.iter().filter(|own| own.incomplete).count();
        let listed = self
            .clause
            .as_ref()
            .map(|clause| charged_trips::page(cx, query, clause))
            .transpose()?;
        let (trips, trips_total) = listed.unzip();
        let is_held =
            (self.clause.as_ref()).is_some_and(|clause| charged_trips::is_for_held(terms, clause));
        if let Some((total, clause)) = trips_total.zip(self.clause.as_ref()) {
            summary = summary::of_listing(clause, is_held, total) + &summary;
            remarks.is_page_of(if is_held { "held_trips" } else { "trips" }, total);
        }
        let (shown, split) = match &self.by {
            Some(key) => {
                let split = remarks.page_of(cx.page, "split", split::by(cx, query, key)?);
                summary = summary::of_split(query, &split, key) + &summary;
                (on_this_page(cx, found.all, Some(&[]), &mut remarks), split)
            }
            None => (
                on_this_page(cx, found.all, trips.as_deref(), &mut remarks),
                Vec::new(),
            ),
        };
        let ledger = ledger::lines(cx, query, &shown, &mut remarks)?;
        disclosures::add(cx, query, &shown, &mut remarks)?;
        summary += &doubts::in_words(remarks.doubts.as_deref().unwrap_or_default());
        disclosures::shorten(cx, &mut remarks);
        let (trips, held_trips) = match trips.unwrap_or_default() {
            held if is_held => (Vec::new(), held),
            charged => (charged, Vec::new()),
        };
        let body = Settlement {
            currency: terms.first().currency.code.clone(),
            total_deduction: found.total,
            total_held: found.total_held,
            total_payable: found.total_payable,
            official_total_deduction: official,
            statement_count,
            provisional_count,
            clauses: terms_of(query, &shown),
            statements: shown,
            rounding: "A share of a fee is rounded once, half up, to the smallest coin. Nothing else is rounded.",
            trips_total,
            trips,
            held_trips,
            split,
            ledger,
        };
        Ok(remarks.reply(summary, body))
    }
}

pub(super) struct Found {
    pub statements: Statements,
    /// Beside a what-if, the sealed contract's total deduction.
    pub official: Option<String>,
}

impl Found {
    pub fn of(cx: &Context<'_>, query: &StatementQuery<'_>, asked: DateRange) -> Outcome<Self> {
        let mut found = statements(cx, query)?;
        if found.all.is_empty() {
            let whose = query.party.map_or("No party has a".into(), |party| {
                format!("{} has no", quoted(party))
            });
            return Err(Refusal::new(
                format!("{whose} trip from {}.", query.dates),
                "Ask about other dates.",
            )
            .into());
        }
        let official = match query.what_if {
            Some(_) => set_beside_official(cx, query, asked, &mut found)?,
            None => None,
        };
        Ok(Self {
            statements: found,
            official,
        })
    }
}

fn no_period(terms: &Terms, asked: DateRange) -> Refusal {
    let periods: Vec<_> = terms.periods().collect();
    let latest_first = periods
        .iter()
        .rev()
        .map(|period| (&period.item.name, &period.contract.name));
    Refusal::new(
        format!("No contract holds for {asked}."),
        "Ask about one of the candidates.",
    )
    .with_candidates(latest_first)
}

/// Gives each of a draft's statements its official amount, and gives the official total.
fn set_beside_official(
    cx: &Context<'_>,
    draft: &StatementQuery<'_>,
    asked: DateRange,
    found: &mut Statements,
) -> Result<Option<String>> {
    let Some(terms) = &cx.data.terms else {
        return Ok(None);
    };
    let is_alike = terms.party_column() == draft.terms.party_column();
    // One party of a draft by vehicle has no official amount under a contract by owner.
    if terms.first().currency != draft.terms.first().currency
        || (draft.party.is_some() && !is_alike)
    {
        return Ok(None);
    }
    let Some(query) = StatementQuery::new(cx, terms, draft.party, asked)? else {
        return Ok(None);
    };
    let official = statements(cx, &query)?;
    let key = |own: &PartyStatement| (fold_value(&own.party), own.dates.from, own.dates.to);
    let amounts: foldhash::HashMap<_, _> = official
        .all
        .iter()
        .map(|own| (key(own), &own.deduction))
        .collect();
    for own in found.all.iter_mut().filter(|_| is_alike) {
        own.official_deduction = amounts.get(&key(own)).map(|&amount| amount.clone());
    }
    Ok((!amounts.is_empty()).then(|| official.total.clone()))
}

/// Where trips are listed, the cursor is theirs.
fn on_this_page(
    cx: &Context<'_>,
    mut all: Vec<PartyStatement>,
    trips: Option<&[ChargedTrip]>,
    remarks: &mut Remarks,
) -> Vec<PartyStatement> {
    match trips {
        None => all = remarks.page_of(cx.page, "statements", all),
        Some(trips) if !cx.conditions.bulk && !trips.is_empty() => {
            all.retain(|own| trips.iter().any(|trip| trip.period == own.period))
        }
        Some(_) => {}
    }
    if !cx.conditions.bulk {
        all.truncate(MOST_ON_A_PAGE);
    }
    all
}

fn terms_of(query: &StatementQuery<'_>, shown: &[PartyStatement]) -> Vec<ClauseTerms> {
    let used: BTreeSet<usize> = shown
        .iter()
        .flat_map(|own| own.lines.iter().chain(&own.earnings))
        .map(|line| line.clause_no)
        .collect();
    let clauses: Vec<_> = query
        .terms
        .clauses()
        .filter(|clause| used.contains(&clause.number))
        .collect();
    let mut all = Vec::new();
    for of_one in clauses.chunk_by(|a, b| a.contract_no == b.contract_no) {
        let contract = of_one[0].contract;
        let entry = |clause, terms| ClauseTerms {
            contract: contract.name.clone(),
            clause,
            terms,
        };
        all.extend(of_one.iter().map(|own| {
            entry(
                Some(own.item.id.clone()),
                contract.clause_in_words(own.item, query.party),
            )
        }));
        let caps = contract.caps_in_words();
        all.extend((!caps.is_empty()).then(|| entry(None, caps.trim_start().into())));
    }
    all
}
