//! The figures that `ingest` prints of the file that it has sealed.

use super::render;
use super::terminal::Terminal;
use crate::answer::answer::answer;
use crate::answer::ask::Conditions;
use crate::answer::tool::{Object, Show};
use crate::error::Result;
use crate::model::capability::TRIPS;
use crate::model::words::count;
use crate::questions::scope::tally::Accounting;
use crate::questions::trips::rank;
use crate::store::dataset::Dataset;
use serde_json::Value;

const ROUTES_SHOWN: usize = 25;
const ROUTES: Show = Show::List {
    title: "",
    path: "routes",
    columns: &[
        ("Route", "route_id"),
        ("Trips", "trip_count"),
        ("Late", "late_count"),
        ("Late %", "late_pct"),
        ("Adjusted %", "adjusted/late_pct"),
        ("Cancelled", "cancelled_count"),
        ("Median", "median_delay_min"),
        ("p90", "p90_delay_min"),
        ("Excluded", "flagged_or_excluded_count"),
        ("Verdict", "verdict"),
    ],
};

pub fn print(terminal: &mut Terminal, data: &Dataset) -> Result<()> {
    if data.capabilities.has(TRIPS) {
        print_figures(terminal, data)?;
    }
    for paragraph in crate::questions::timetable::additions::after_ingest(data)? {
        terminal.gap();
        terminal.paragraph(&paragraph);
    }
    Ok(())
}

fn print_figures(terminal: &mut Terminal, data: &Dataset) -> Result<()> {
    let accounting = Accounting::in_meta(&data.sealed.meta);
    terminal.paragraph(&format!(
        "{accounting}. Late is {}, against {}.",
        data.policy.late_in_words(),
        data.policy.target_in_words()
    ));
    let page = Object::from_iter([("limit".into(), ROUTES_SHOWN.into())]);
    let conditions = Conditions {
        bulk: true,
        ..Default::default()
    };
    let ranking = Value::from(answer(&rank::TOOL, data, &page, &conditions)?.fields);
    let routes: Vec<&Value> = ["ranked", "unranked"]
        .iter()
        .flat_map(|list| render::items(&ranking, list))
        .take(ROUTES_SHOWN)
        .collect();
    render::show(terminal, &serde_json::json!({ "routes": routes }), &ROUTES);
    if data.routes.all.len() > routes.len() {
        terminal.paragraph(&format!(
            "and {}; see `tripseal rank`.",
            count((data.routes.all.len() - routes.len()) as u64, "more route")
        ));
    }
    if accounting.clean_count < accounting.rows_read {
        terminal.gap();
        terminal.paragraph("`tripseal quality` lists each excluded row, with its reason.");
    }
    Ok(())
}
