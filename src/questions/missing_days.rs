//! The days that the exports lack, for the network and for each party.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::answer::refusal::Outcome;
use crate::model::day::{DateRange, Day};
use crate::model::kept::OPERATOR;
use crate::model::words::{count, list, quoted};
use crate::questions::figures::tally::part;
use crate::questions::scope::dimension::DAY;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::Selection;
use crate::store::grouping::Term;
use crate::store::sql;

const SHOWN: usize = 3;
const RUNS_LISTED: usize = 30;

/// Days with no row, on a day of the week that usually has some. A holiday is one too.
#[derive(Serialize, JsonSchema)]
pub struct MissingDays {
    /// The contract's party, or else the operator. Null for the whole network.
    party: Option<String>,
    day_count: u64,
    /// The first few runs of them.
    days: Vec<String>,
}

/// Among `dates`, by the habits of the whole file.
pub fn find(cx: &Context<'_>, dates: Option<DateRange>) -> Outcome<Vec<MissingDays>> {
    let Some(dates) = cx
        .meta
        .dates()
        .and_then(|all| all.overlap(dates.unwrap_or(all)))
    else {
        return Ok(Vec::new());
    };
    let operator = cx.data.kept.iter().find(|column| column.name == OPERATOR);
    let party = cx.data.terms.as_ref().map(|terms| terms.party_column());
    let party = party
        .or(operator.map(|column| column.slot()))
        .map(Term::column);
    let scope = Scope::choose(cx, &Selection::default())?;
    let keys = [DAY.term(), party.unwrap_or(Term::new("route_id", "NULL"))];
    let parameters = [
        part("the days of missing_days"),
        (":first_day", dates.from.to_string().into()),
        (":last_day", dates.to.to_string().into()),
    ];
    let rows = scope.rows(
        cx,
        sql!("figures/missing_days.sql"),
        &keys,
        &parameters,
        |row| {
            Ok((
                row.get::<_, Option<String>>("party")?,
                Day::parse(row.get_ref("day")?.as_str()?),
            ))
        },
    )?;
    let of_one = |rows: &[(Option<String>, Option<Day>)]| {
        let runs = DateRange::runs(rows.iter().filter_map(|(_, day)| *day));
        MissingDays {
            party: rows[0].0.clone(),
            day_count: rows.len() as u64,
            days: runs
                .iter()
                .take(RUNS_LISTED)
                .map(DateRange::to_string)
                .collect(),
        }
    };
    Ok(rows.chunk_by(|a, b| a.0 == b.0).map(of_one).collect())
}

/// With a space before each sentence.
pub fn in_words(all: &[MissingDays]) -> String {
    let network = all.iter().find(|own| own.party.is_none());
    let mut text = String::new();
    if let Some(own) = network {
        text += &format!(
            " It has no trips on {} that would usually have them: {}.",
            count(own.day_count, "day"),
            list(&own.days, SHOWN)
        );
    }
    let lack_others = all
        .iter()
        .filter(|own| network.is_none_or(|network| own.days != network.days));
    let each = lack_others.filter_map(|own| {
        Some(format!(
            "{} ({})",
            quoted(own.party.as_ref()?),
            list(&own.days, SHOWN)
        ))
    });
    match list(each, SHOWN) {
        parties if parties.is_empty() => text,
        parties => format!("{text} Days are missing for {parties}."),
    }
}
