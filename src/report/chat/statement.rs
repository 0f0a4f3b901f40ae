//! A bar for each party's deduction; for a single statement, one for each clause.

use serde::Serialize;

use super::card::{Asked, Drawn, MAX_ROWS};
use crate::answer::refusal::Outcome;
use crate::questions::contract::statement::{GetStatement, Settlement};
use crate::report::scale::Axis;

#[derive(Serialize)]
struct Chart {
    settlement: Settlement,
    /// Only for the lengths of the bars. Each amount is written from its exact text.
    lengths: Vec<f64>,
    axis: Axis,
}

impl Drawn for GetStatement {
    fn draw(&self, settlement: Settlement, asked: &Asked<'_>) -> Outcome<String> {
        let amounts: Vec<&String> = match &settlement.statements[..] {
            [only] => only.lines.iter().map(|line| &line.amount).collect(),
            many => many
                .iter()
                .take(MAX_ROWS)
                .map(|own| &own.deduction)
                .collect(),
        };
        let lengths: Vec<f64> = amounts
            .iter()
            .map(|amount| amount.parse().unwrap_or(0.0))
            .collect();
        let chart = Chart {
            axis: Axis::over(lengths.iter().copied(), 3.0),
            lengths,
            settlement,
        };
        asked.lay_out("statement.html", chart)
    }
}
