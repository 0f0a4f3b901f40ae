//! Statements, as sql/contract/statements.sql gives them.

use rusqlite::Row;
use schemars::JsonSchema;
use serde::Serialize;

use super::reckoning::Reckoning;
use crate::answer::context::{Conditions, Context};
use crate::answer::envelope::read;
use crate::answer::page::Page;
use crate::answer::script::Script;
use crate::error::Result;
use crate::model::contract::clause::{Aim, Clause, Subject, Target};
use crate::model::contract::money::{grouped, percentage};
use crate::model::contract::period::Period;
use crate::model::contract::words::{band_in_words, bonus_edge_in_words};
use crate::model::day::DateRange;
use crate::model::id::natural_order;
use crate::model::words::{count, number};
use crate::questions::figures::tally::part;
use crate::store::contract::Numbered;
use crate::store::dataset::Dataset;
use crate::store::sql;

pub const PART: &str = "statements and their lines";

/// Amounts are decimal strings. A bonus is negative.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PartyStatement {
    pub party: String,
    pub period: String,
    pub currency: String,
    pub deduction: String,
    /// Without the trips that a disclosed exception covers. It is not the official amount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deduction_after_exceptions: Option<String>,
    /// Beside a draft's: under the sealed contract, where that has the same party and period.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub official_deduction: Option<String>,
    pub capped: bool,
    /// The sum of its lines.
    pub deduction_before_cap: String,
    /// Had every unmeasured trip been on time.
    pub deduction_at_least: String,
    /// Had each been in every clause's worst band.
    pub deduction_at_most: String,
    pub fee: Option<String>,
    pub fee_after_deduction: Option<String>,
    /// The contract's name.
    pub contract: String,
    pub dates: DateRange,
    /// The period reaches outside the file's dates, or has a week with no trips.
    pub incomplete: bool,
    /// Of any party.
    pub days_with_trips: u64,
    /// Clean, flagged and cancelled.
    pub trip_count: u64,
    pub flagged_count: u64,
    /// In this period. Nobody is charged for them.
    pub no_party_trip_count: u64,
    /// In the answer's exceptions.
    pub exception_ids: Vec<u32>,
    pub lines: Vec<Line>,
    #[serde(skip)]
    pub period_no: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Line {
    pub party: String,
    pub period: String,
    pub clause: String,
    /// Trips, stop visits or bus-days that count against the party.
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
    #[serde(skip)]
    pub clause_no: usize,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Standing {
    judged_count: u64,
    met_count: u64,
    met_pct: Option<f64>,
    /// Under a target on it, which is not a share of anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    excess_wait_s: Option<f64>,
    /// Short of the target; negative when over it.
    steps: i64,
}

#[derive(Default)]
pub struct Statements {
    /// By party, and then by period.
    pub all: Vec<PartyStatement>,
    pub total: String,
}

pub fn statements(cx: &Context<'_>, reckoning: &Reckoning<'_>) -> Result<Statements> {
    let statement = reckoning.statement(cx, sql!("contract/statements.sql"))?;
    let parameters = reckoning.parameters(cx, &[part(PART)]);
    cx.note(&statement, &parameters);
    let parameters: Vec<_> = reckoning
        .cached(cx)?
        .into_iter()
        .chain(parameters)
        .collect();
    let periods: Vec<_> = reckoning.terms.periods().collect();
    let clauses: Vec<_> = reckoning.terms.clauses().collect();

    let mut found = Statements::default();
    cx.rows_unnoted(&statement, &parameters, |row| {
        let party: String = row.get("party")?;
        let period = periods[row.get::<_, usize>("period_no")? - 1];
        if found
            .all
            .last()
            .is_none_or(|last| last.party != party || last.period_no != period.number)
        {
            found.all.push(PartyStatement::read(row, period)?);
            found.total = row.get("total_deduction")?;
        }
        if let Some((clause_no, own)) = row
            .get::<_, Option<usize>>("clause_no")?
            .zip(found.all.last_mut())
        {
            own.lines.push(Line::read(row, clauses[clause_no - 1])?);
        }
        Ok(())
    })?;
    found.all.sort_by(|a, b| natural_order(&a.party, &b.party));
    Ok(found)
}

/// Every statement under the sealed contracts, and the script that gives them.
pub fn whole_file(data: &Dataset) -> Result<(Vec<PartyStatement>, Script)> {
    let Some((terms, dates)) = data.terms.as_ref().zip(data.sealed.meta.dates()) else {
        return Ok(Default::default());
    };
    read(
        data,
        &Conditions::bulk(),
        data.policy,
        Page::WHOLE,
        |cx| match Reckoning::new(cx, terms, None, dates)? {
            Some(reckoning) => Ok(statements(cx, &reckoning)?.all),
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
            party: row.get("party")?,
            period: row.get("period")?,
            currency: row.get("currency")?,
            deduction: row.get("deduction")?,
            deduction_after_exceptions: row.get("deduction_after_exceptions")?,
            official_deduction: None,
            capped: row.get("capped")?,
            deduction_before_cap: row.get("deduction_before_cap")?,
            deduction_at_least: row.get("deduction_at_least")?,
            deduction_at_most: row.get("deduction_at_most")?,
            fee: row.get("fee")?,
            fee_after_deduction: row.get("fee_after_deduction")?,
            contract: period.contract.name.clone(),
            dates: period.item.dates,
            incomplete: row.get("incomplete")?,
            days_with_trips: row.get("days_with_trips")?,
            trip_count: row.get("trip_count")?,
            flagged_count: row.get("flagged_count")?,
            no_party_trip_count: row.get("no_party_trip_count")?,
            exception_ids: sorted(row, "exception_ids")?,
            lines: Vec::new(),
            period_no: period.number,
        })
    }
}

impl Line {
    fn read(row: &Row<'_>, clause: Numbered<'_, Clause>) -> rusqlite::Result<Self> {
        let standing = Standing {
            judged_count: row.get("judged_count")?,
            met_count: row.get("met_count")?,
            met_pct: row
                .get::<_, Option<f64>>("met_pct")?
                .filter(|_| clause.item.subject != Subject::ExcessWait),
            excess_wait_s: row.get("excess_wait_s")?,
            steps: row.get("steps")?,
        };
        let mut explanation = match clause.item.target {
            Some(target) => standing.in_words(clause.item, target),
            None => charges_in_words(clause, &sorted(row, "bands")?),
        };
        let amount_before_cap: Option<String> = row.get("amount_before_cap")?;
        if let Some(uncapped) = &amount_before_cap {
            explanation += &format!(" That comes to {}, and is capped.", grouped(uncapped));
        }
        Ok(Self {
            party: row.get("party")?,
            period: row.get("period")?,
            clause: row.get("clause")?,
            count: row.get("count")?,
            amount: row.get("amount")?,
            amount_after_exceptions: row.get("amount_after_exceptions")?,
            amount_before_cap,
            unmeasured_count: row.get("unmeasured_count")?,
            target: clause.item.target.map(|_| standing),
            explanation,
            clause_no: clause.number,
        })
    }
}

/// Each of `bands` is a band's number, and how many are in it.
fn charges_in_words(clause: Numbered<'_, Clause>, bands: &[(usize, u64)]) -> String {
    let each = bands.iter().map(|&(band_no, trips)| {
        let band = &clause.item.bands[band_no - 1];
        let rate = grouped(&clause.contract.currency.decimal(band.amount_minor));
        format!(
            "{} × {rate} for a {}",
            number(trips),
            band_in_words(clause.item, band)
        )
    });
    let text = each.collect::<Vec<_>>().join("; ");
    if text.is_empty() {
        "Nothing to charge.".into()
    } else {
        text + "."
    }
}

impl Standing {
    fn in_words(self, clause: &Clause, target: Target) -> String {
        let unit = clause.subject.unit();
        let measured = match (target.aim, self.met_pct, self.excess_wait_s) {
            (Aim::Share { target_ppm, .. }, Some(met_pct), _) => {
                let met = match clause.subject {
                    Subject::Arrival => "arrived on time",
                    Subject::Departure => "left on time",
                    Subject::Stops => "were on time",
                    _ => "ran",
                };
                format!(
                    "{} of {} ({met_pct}%) {met}, against a target of {}",
                    number(self.met_count),
                    count(self.judged_count, unit),
                    percentage(target_ppm)
                )
            }
            (Aim::Wait { target_s, .. }, _, Some(excess_s)) => format!(
                "On {}, the excess wait was {excess_s} s, against a limit of {target_s} s",
                count(self.met_count, unit)
            ),
            (Aim::Wait { .. }, ..) => {
                return "The wait cannot be judged: too few buses were measured.".into();
            }
            (Aim::Share { .. }, ..) => return format!("No {unit} could be judged."),
        };
        let steps = count(self.steps.unsigned_abs(), "step");
        let outcome = match self.steps {
            _ if self.judged_count < target.min_trips as u64 => format!("too few {unit}s to judge"),
            0 => "no whole step either way".into(),
            1.. if clause.subject == Subject::ExcessWait => format!("{steps} over"),
            1.. => format!("{steps} short"),
            _ if target.bonus.is_none() => "met, which earns no bonus".into(),
            _ => format!("{steps} {}", bonus_edge_in_words(target.aim)),
        };
        format!("{measured}: {outcome}.")
    }
}
