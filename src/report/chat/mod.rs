//! The charts that come with answers in a chat. Each is drawn from the very answer, with the report's own parts.

mod breakdown;
mod card;
mod routes;
mod statement;
mod stops;
mod timetable;

use self::card::Asked;
use super::page::lay_out;
use crate::answer::context::CallOptions;
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::tool::{Called, Tool};
use crate::error::Result;
use crate::store::dataset::Dataset;

type Draw = fn(&mut Called, &Dataset, &CallOptions) -> Outcome<Option<String>>;

const fn chart<Q: card::Drawn>() -> (&'static str, Draw) {
    (<Q as Question>::TOOL.name, |called, data, conditions| {
        let Some(body) = called.take_body::<Q>() else {
            return Ok(None);
        };
        let question: Q = called.given.question()?;
        let asked = Asked {
            data,
            called,
            notice: &conditions.notice,
            watch: &conditions.watch,
            policy: data.policy.at_threshold(question.threshold_min()),
        };
        question.draw(body, &asked).map(Some)
    })
}

static CHARTS: [(&str, Draw); 7] = {
    use crate::questions::contract::statement::GetStatement;
    use crate::questions::retime::propose::ProposeTimetable;
    use crate::questions::stops::performance::StopPerformance;
    use crate::questions::trips::{break_down, rank, review, route};
    [
        chart::<route::RoutePerformance>(),
        chart::<rank::RankRoutes>(),
        chart::<review::ReviewPeriod>(),
        chart::<break_down::BreakDown>(),
        chart::<ProposeTimetable>(),
        chart::<StopPerformance>(),
        chart::<GetStatement>(),
    ]
};

pub fn has_chart(tool: &Tool) -> bool {
    CHARTS.iter().any(|(name, _)| *name == tool.name)
}

/// HTML to put in the [`page`]. `None` for a refusal, and for a tool with no chart.
pub fn draw(
    tool: &Tool,
    called: &mut Called,
    data: &Dataset,
    conditions: &CallOptions,
) -> Result<Option<String>> {
    match CHARTS.iter().find(|(name, _)| *name == tool.name) {
        Some((_, draw)) => Ok(draw(called, data, conditions)?),
        None => Ok(None),
    }
}

/// The style, and the script that takes a chart from the host. It holds no data.
pub fn page() -> Result<String> {
    lay_out(
        "chat/page.html",
        &serde_json::json!({ "version": env!("CARGO_PKG_VERSION") }),
    )
}
