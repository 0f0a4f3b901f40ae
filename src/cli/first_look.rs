//! The figures that `ingest` prints of the file that it has sealed.

use super::render;
use super::terminal::Terminal;
use crate::answer::declaration::Show;
use crate::answer::envelope::{Answer, Question, ask};
use crate::answer::page::Page;
use crate::answer::refusal::or_refusal;
use crate::error::Result;
use crate::model::capability::{DERIVED, STOPS, TRIPS};
use crate::model::words::count;
use crate::model::words::number;
use crate::questions::archive::coverage::ArchiveCoverage;
use crate::questions::archive::witness::CheckPositions;
use crate::questions::figures::accounting::Accounting;
use crate::questions::timetable::delivered::ServiceDelivered;
use crate::questions::timetable::feed_report::FeedReport;
use crate::questions::trips::rank::RankRoutes;
use crate::store::dataset::Dataset;

const ROUTES_SHOWN: usize = 25;
const DOUBTS_SHOWN: usize = 10;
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
        ("9 in 10", "p90_delay_min"),
        ("Excluded", "flagged_or_excluded_count"),
        ("Verdict", "verdict"),
    ],
};

pub fn print(terminal: &mut Terminal, data: &Dataset) -> Result<()> {
    if data.capabilities.has(TRIPS) {
        print_figures(terminal, data)?;
    }
    print_summary(
        terminal,
        data,
        &FeedReport::default(),
        "lists each file and faulty row",
    )?;
    if !data.capabilities.has(DERIVED) {
        print_summary(
            terminal,
            data,
            &ServiceDelivered::default(),
            "lists the trips",
        )?;
    }
    print_summary(
        terminal,
        data,
        &ArchiveCoverage::default(),
        "gives each hour and route",
    )?;
    print_summary(
        terminal,
        data,
        &CheckPositions::default(),
        "lists any such trip",
    )
}

/// Nothing, where the file cannot answer it.
fn print_summary<Q: Question>(
    terminal: &mut Terminal,
    data: &Dataset,
    question: &Q,
    shows: &str,
) -> Result<()> {
    if Q::TOOL.lacks(&data.capabilities).is_none() {
        terminal.gap();
        terminal.paragraph(&match or_refusal(ask(question, data, Page::first(1)))? {
            Ok(answer) => format!(
                "{} `tripseal {}` {shows}.",
                answer.envelope.summary,
                Q::TOOL.command
            ),
            Err(refusal) => refusal.reason,
        });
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
    let visits = || data.sealed.meta.visit_counts();
    if data.capabilities.has(STOPS) {
        let each = visits().map(|(status, visits)| {
            format!("{} {}", number(visits), render::in_words(status.name()))
        });
        let all = count(visits().map(|(_, visits)| visits).sum(), "stop visit");
        terminal.paragraph(&format!(
            "{all} = {}. See `tripseal along`.",
            each.collect::<Vec<_>>().join(" + ")
        ));
    }
    let Answer {
        body: mut ranking,
        envelope,
        ..
    } = ask(&RankRoutes::default(), data, Page::first(ROUTES_SHOWN))?;
    let mut routes = ranking.take_standings();
    routes.truncate(ROUTES_SHOWN);
    render::show(terminal, &serde_json::json!({ "routes": routes }), &ROUTES);
    let unshown = (data.routes.all.len() - routes.len()) as u64;
    if unshown > 0 {
        terminal.paragraph(&format!(
            "and {}; see `tripseal rank`.",
            count(unshown, "more route")
        ));
    }
    let doubts = envelope.doubts.unwrap_or_default();
    for doubt in doubts.iter().take(DOUBTS_SHOWN) {
        terminal.gap();
        terminal.hanging(
            "Doubt: ",
            &format!("{}: {}", doubt.whose(), doubt.explanation),
        );
    }
    if let Some(unshown @ 1..) = doubts.len().checked_sub(DOUBTS_SHOWN) {
        terminal.paragraph(&format!(
            "and {}; `tripseal report` lists them.",
            count(unshown as u64, "more doubt")
        ));
    }
    if accounting.clean_count < accounting.rows_read {
        terminal.gap();
        terminal.paragraph("`tripseal quality` lists each excluded row, with its reason.");
    }
    Ok(())
}
