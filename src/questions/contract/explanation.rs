//! How a line's amount comes about, in words.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::contract::clause::{Aim, Clause, Rate, Subject, Target};
use crate::model::contract::money::{grouped, is_nothing, percentage, units};
use crate::model::contract::words::{band_in_words, bonus_edge_in_words};
use crate::model::words::{count, number};
use crate::store::contract::Numbered;
use crate::store::row::Row;

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Standing {
    pub judged_count: u64,
    pub met_count: u64,
    pub met_pct: Option<f64>,
    /// Under a target on it, which is not a share of anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excess_wait_s: Option<f64>,
    /// Short of the target; negative when over it.
    pub steps: i64,
    /// How many more trips against it would cost the next step, or a step of the bonus.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trips_to_next_step: Option<i64>,
}

/// `row` is one of sql/contract/statements.sql, and `view` ends the names of the columns to read.
pub fn of_line(
    row: &Row<'_>,
    clause: Numbered<'_, Clause>,
    standing: Standing,
    bands: &[(usize, u64)],
    view: &str,
) -> rusqlite::Result<String> {
    let currency = &clause.contract.currency.code;
    let of_view = |column: &str| format!("{column}{view}");
    let mut text = match (clause.item.target, &clause.item.rate) {
        (Some(target), _) => {
            let km = |column: &str| {
                row.get::<_, Option<i64>>(&*of_view(column))
                    .map(|km| units(km.unwrap_or(0)))
            };
            standing.in_words(clause.item, target, [km("met_units")?, km("judged_units")?])
        }
        (_, Some(rate)) => earnings_in_words(row, clause, rate)?,
        _ => charges_in_words(clause, bands),
    };
    if let Some(uncapped) = row
        .get_ref(&*of_view("amount_before_cap"))?
        .as_str_or_null()?
    {
        text += &format!(
            " That comes to {}, and is capped.",
            grouped(uncapped, currency)
        );
    }
    if row.get(&*of_view("is_bonus_cut"))? {
        text += match row.get("incomplete")? {
            true => " An incomplete statement has no bonus.",
            false => {
                " A bonus counts only so far as it holds with every unmeasured trip at its worst."
            }
        };
    }
    let held = row.get_ref("amount_held")?.as_str()?;
    if !is_nothing(held) {
        text += &format!(" Up to {} is held.", grouped(held, currency));
    }
    Ok(text)
}

fn earnings_in_words(
    row: &Row<'_>,
    clause: Numbered<'_, Clause>,
    rate: &Rate,
) -> rusqlite::Result<String> {
    let run: i64 = row.get("units")?;
    let price = clause.contract.currency.grouped(row.get("rate_minor")?);
    let unit = clause.item.subject.name().replace('_', "-");
    let of = |thousandths| {
        let plural = if thousandths == 1000 || unit == "km" {
            ""
        } else {
            "s"
        };
        format!("{} {unit}{plural}", units(thousandths))
    };
    Ok(match row.get::<_, Option<i64>>("assured")? {
        Some(assured) if run < assured => format!(
            "{} × {price}, and {} assured but not run at {} of that.",
            of(run),
            of(assured - run),
            percentage(rate.shortfall_ppm)
        ),
        Some(assured) if run > assured => format!(
            "{} assured × {price}, and {} beyond them at {} of that.",
            of(assured),
            of(run - assured),
            percentage(rate.excess_ppm)
        ),
        _ => format!("{} × {price}.", of(run)),
    })
}

/// Each of `bands` is a band's number, and some trips that are in it. They are in order.
fn charges_in_words(clause: Numbered<'_, Clause>, bands: &[(usize, u64)]) -> String {
    let each = bands.chunk_by(|a, b| a.0 == b.0).map(|alike| {
        let (band_no, trips) = (alike[0].0, alike.iter().map(|own| own.1).sum());
        let band = &clause.item.bands[band_no - 1];
        let rate = clause.contract.currency.grouped(band.amount_minor);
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
    /// `km` are those run and those judged.
    fn in_words(self, clause: &Clause, target: Target, km: [String; 2]) -> String {
        let unit = clause.subject.unit();
        let measured = match (target.aim, self.met_pct, self.excess_wait_s) {
            (Aim::Share { target_ppm, .. }, Some(met_pct), _) if clause.subject.is_by_km() => {
                format!(
                    "{} of {} km ({met_pct}%) were run, against a target of {}",
                    km[0],
                    km[1],
                    percentage(target_ppm)
                )
            }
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
