//! Statements, as sql/contract/statements.sql gives them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::doubted;
use super::explanation::{self, Standing};
use super::query::StatementQuery;
use super::steps::Detail;
use crate::answer::context::{CallOptions, Context, read};
use crate::answer::page::Page;
use crate::answer::reply::Doubt;
use crate::answer::script::Script;
use crate::error::Result;
use crate::model::contract::clause::{Clause, Subject};
use crate::model::contract::period::Period;
use crate::model::day::{DateRange, Day};
use crate::model::id::natural_order;
use crate::questions::figures::tally::part;
use crate::store::contract::Numbered;
use crate::store::dataset::Dataset;
use crate::store::row::{self, Row};
use crate::store::sql;
use crate::store::statement::{Parameter, json_list};

pub const PART: &str = "statements and their lines";

/// Amounts are decimal strings. A bonus is negative.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PartyStatement {
    pub party: String,
    pub period: String,
    pub currency: String,
    pub deduction: String,
    /// Without the trips that an approved exception covers. Pay rests on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deduction_after_exceptions: Option<String>,
    /// Beside a draft's: under the sealed contract, where that has the same party and period.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub official_deduction: Option<String>,
    pub capped: bool,
    /// The sum of its lines.
    pub deduction_before_cap: String,
    /// Had every unmeasured trip been on time.
    pub deduction_at_least: String,
    /// Had each been at the worst that its row allows, under every clause.
    pub deduction_at_most: String,
    pub fee: Option<String>,
    pub fee_after_deduction: Option<String>,
    /// The contract's name.
    #[serde(skip_deserializing)]
    pub contract: String,
    #[serde(skip_deserializing)]
    pub dates: DateRange,
    /// The file lacks some of the party's trips of the period, or may. It then earns no bonus.
    pub incomplete: bool,
    /// Of any party.
    pub days_with_trips: u64,
    /// Clean, flagged and cancelled.
    pub trip_count: u64,
    pub flagged_count: u64,
    /// In this period. Nobody is charged for them.
    pub no_party_trip_count: u64,
    /// In the answer's exceptions.
    #[serde(skip_deserializing)]
    pub exception_ids: Vec<u32>,
    #[serde(skip_deserializing)]
    pub lines: Vec<Line>,
    /// The fee, less the deduction after exceptions, less what is held, with any fines and credits. Null where the contract has no fee or rate.
    pub payable: Option<String>,
    /// What unmeasured, contested and absent trips could still cost. It is kept back, and is no charge.
    pub held: String,
    /// The bonus that measured trips earn, but that does not hold at worst or in an incomplete statement.
    pub bonus_withheld: String,
    /// Trips that may be this party's or another's, or of another period.
    pub contested_count: u64,
    /// Timetabled trips of its routes that the export lacks.
    pub absent_count: u64,
    /// Flagged or absent trips that were judged by a witness's times.
    pub witnessed_count: u64,
    /// Days on which it usually runs, and has no row.
    #[serde(skip_deserializing)]
    pub missing_days: Vec<String>,
    /// What approving its open claims would add to what is payable.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub disputed: Option<String>,
    /// Where there is a ledger.
    #[serde(flatten, skip_deserializing)]
    pub account: Option<Account>,
    /// Under each rate. They are part of the fee.
    #[serde(skip_serializing_if = "Vec::is_empty", skip_deserializing)]
    pub earnings: Vec<Line>,
    /// Where the cap applies after exceptions: the sum of its lines then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deduction_after_exceptions_before_cap: Option<String>,
    #[serde(skip)]
    pub party_totals: PartyTotals,
    #[serde(skip)]
    pub reference: Reference,
    #[serde(skip)]
    pub period_no: usize,
    /// The deduction after exceptions, and what is held.
    #[serde(skip_serializing)]
    kept_back_minor: i64,
    /// The period reaches outside the file's dates, or has a week with no row.
    #[serde(skip_serializing)]
    pub is_cut: bool,
    /// Why rows may be missing or misnamed.
    #[serde(skip)]
    pub doubts: Vec<Doubt>,
}

/// Of all of one party's statements in an answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PartyTotals {
    #[serde(rename(deserialize = "party_deduction"))]
    pub deduction: String,
    #[serde(rename(deserialize = "party_final_deduction"))]
    deduction_after_exceptions: String,
    #[serde(rename(deserialize = "party_held"))]
    pub held: String,
    #[serde(rename(deserialize = "party_payable"))]
    pub payable: Option<String>,
    /// Less what was paid, and with what is brought forward.
    #[serde(rename(deserialize = "party_due"))]
    due: Option<String>,
}

/// How a statement is known, and how it is disputed.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Reference {
    pub issuer: Option<String>,
    pub number: String,
    pub dispute_by: Option<Day>,
    pub dispute_contact: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    /// They are in what is payable, as credits are.
    pub fines: String,
    pub credits: String,
    pub paid: String,
    /// What is payable, less what was paid.
    pub balance: Option<String>,
    /// The balances of earlier periods that have a payment.
    pub brought_forward: String,
    /// The last two together.
    pub due: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Line {
    pub party: String,
    pub period: String,
    pub clause: String,
    /// Trips, stop visits or bus-days that count against the party, or that earn a rate.
    pub count: u64,
    pub amount: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount_after_exceptions: Option<String>,
    /// Where the clause's own cap applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount_before_cap: Option<String>,
    pub unmeasured_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Standing>,
    /// How the amount comes about.
    pub explanation: String,
    /// Under this clause alone.
    pub held: String,
    /// Where it differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation_after_exceptions: Option<String>,
    #[serde(skip)]
    pub clause_no: usize,
}

#[derive(Default)]
pub struct Statements {
    /// By party, and then by period.
    pub all: Vec<PartyStatement>,
    pub total: String,
    pub total_held: String,
    pub total_payable: Option<String>,
}

pub fn statements(cx: &Context<'_>, query: &StatementQuery<'_>) -> Result<Statements> {
    let mut agreed = worked_out(cx, query, false)?;
    if cx.data.dealings.has_claims {
        let currency = &query.terms.first().currency;
        // Claims change no party and no period, so the two lists go together.
        for (own, claimed) in agreed.all.iter_mut().zip(worked_out(cx, query, true)?.all) {
            own.disputed = Some(currency.decimal(own.kept_back_minor - claimed.kept_back_minor));
        }
    }
    Ok(agreed)
}

/// With `claims`, as if every open claim were approved.
fn worked_out(cx: &Context<'_>, query: &StatementQuery<'_>, claims: bool) -> Result<Statements> {
    let has_ledger = query.has_ledger(cx);
    let mut doubted = doubted::find(cx, query)?;
    let own = [
        part(if claims {
            "the same, were the claims approved"
        } else {
            PART
        }),
        (":doubted", json_list(Vec::from_iter(doubted.keys()))),
        (":claims", claims.into()),
    ];
    let periods: Vec<_> = query.terms.periods().collect();
    let clauses: Vec<_> = query.terms.clauses().collect();

    let mut found = Statements::default();
    query.rows_choosing(
        cx,
        (sql!("contract/statements.sql"), Detail::Amounts),
        &own,
        || on_the_page(cx, query),
        |row| {
            let party: String = row.get("party")?;
            let period = periods[row.get::<_, usize>("period_no")? - 1];
            if found
                .all
                .last()
                .is_none_or(|last| last.party != party || last.period_no != period.number)
            {
                found.all.push(PartyStatement {
                    doubts: doubted.remove(&(party, period.number)).unwrap_or_default(),
                    account: has_ledger.then(|| row::read(row)).transpose()?,
                    ..PartyStatement::read(row, period)?
                });
                found.total = row.get("total_deduction")?;
                found.total_held = row.get("total_held")?;
                found.total_payable = row.get("total_payable")?;
            }
            if let Some((clause_no, own)) = row
                .get::<_, Option<usize>>("clause_no")?
                .zip(found.all.last_mut())
            {
                let clause = clauses[clause_no - 1];
                let lines = match clause.item.rate {
                    Some(_) => &mut own.earnings,
                    None => &mut own.lines,
                };
                lines.push(Line::read(row, clause)?);
            }
            Ok(())
        },
    )?;
    found.all.sort_by(|a, b| natural_order(&a.party, &b.party));
    Ok(found)
}

/// The statements whose lines are wanted, where a page cannot hold everyone's.
fn on_the_page(cx: &Context<'_>, query: &StatementQuery<'_>) -> Result<Option<Parameter>> {
    let terms = query.terms;
    if query.party.is_some() || terms.parties.len() * terms.periods().count() <= cx.page.limit {
        return Ok(None);
    }
    let mut all: Vec<(String, i64)> = cx.rows(
        sql!("contract/listed.sql"),
        &[query.first_period()],
        |row| Ok((row.get("party")?, row.get("period_no")?)),
    )?;
    all.sort_by(|a, b| natural_order(&a.0, &b.0));
    let page = all.iter().skip(cx.page.offset).take(cx.page.limit);
    Ok(Some((":lines_of", json_list(Vec::from_iter(page)))))
}

/// Every statement under the sealed contracts, with lines for those on `page`, and the script that gives them.
pub fn whole_file(data: &Dataset, page: Page) -> Result<(Vec<PartyStatement>, Script)> {
    let Some((terms, dates)) = data.terms.as_ref().zip(data.sealed.meta.dates()) else {
        return Ok(Default::default());
    };
    read(
        data,
        &CallOptions::bulk(),
        data.policy,
        page,
        |cx| match StatementQuery::new(cx, terms, None, dates)? {
            Some(query) => Ok(statements(cx, &query)?.all),
            None => Ok(Vec::new()),
        },
    )
}

/// A list that SQL gave as JSON, in order.
fn sorted<T: Ord + serde::de::DeserializeOwned>(
    row: &Row<'_>,
    column: &str,
) -> rusqlite::Result<Vec<T>> {
    let json = row.get_ref(column)?.as_str_or_null()?.unwrap_or("[]");
    let mut items: Vec<T> = serde_json::from_str(json)
        .map_err(|_| rusqlite::Error::InvalidColumnName(column.into()))?;
    items.sort_unstable();
    Ok(items)
}

impl PartyStatement {
    fn read(row: &Row<'_>, period: Numbered<'_, Period>) -> rusqlite::Result<Self> {
        Ok(Self {
            contract: period.contract.name.clone(),
            dates: period.item.dates,
            exception_ids: sorted(row, "exception_ids")?,
            missing_days: sorted(row, "missing_days")?,
            period_no: period.number,
            party_totals: row::read(row)?,
            reference: Reference::of(row.get_ref("party")?.as_str()?, period),
            ..row::read(row)?
        })
    }
}

impl Reference {
    fn of(party: &str, period: Numbered<'_, Period>) -> Self {
        let head = &period.contract.letterhead;
        let parts = head
            .number_prefix
            .as_deref()
            .into_iter()
            .chain([period.item.name.as_str(), party]);
        Self {
            issuer: head.issuer.clone(),
            number: Vec::from_iter(parts).join("/"),
            dispute_by: head
                .dispute_days
                .map(|days| period.item.dates.to.plus(days)),
            dispute_contact: head.dispute_contact.clone(),
        }
    }
}

impl Line {
    fn read(row: &Row<'_>, clause: Numbered<'_, Clause>) -> rusqlite::Result<Self> {
        let explained = |view: &str| {
            let column = |name: &str| format!("{name}{view}");
            let standing = Standing {
                judged_count: row.get(&*column("judged_count"))?,
                met_count: row.get(&*column("met_count"))?,
                met_pct: row
                    .get::<_, Option<f64>>(&*column("met_pct"))?
                    .filter(|_| clause.item.subject != Subject::ExcessWait),
                excess_wait_s: row.get(&*column("excess_wait_s"))?,
                steps: row.get(&*column("steps"))?,
                trips_to_next_step: row.get("trips_to_next_step")?,
            };
            explanation::of_line(row, clause, standing, &sorted(row, &column("bands"))?, view)
                .map(|text| (standing, text))
        };
        let (standing, explanation) = explained("")?;
        let is_excepted = row.get::<_, Option<i64>>("steps_after")?.is_some();
        let after = is_excepted.then(|| explained("_after")).transpose()?;
        Ok(Self {
            party: row.get("party")?,
            period: row.get("period")?,
            clause: row.get("clause")?,
            count: row.get("count")?,
            amount: row.get("amount")?,
            amount_after_exceptions: row.get("amount_after_exceptions")?,
            amount_before_cap: row.get("amount_before_cap")?,
            unmeasured_count: row.get("unmeasured_count")?,
            target: clause.item.target.map(|_| standing),
            explanation_after_exceptions: after
                .map(|(_, text)| text)
                .filter(|text| *text != explanation),
            explanation,
            held: row.get("amount_held")?,
            clause_no: clause.number,
        })
    }
}
