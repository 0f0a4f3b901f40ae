//! The one list of tools.

use super::archive::{coverage, witness};
use super::contract::statement::GetStatement;
use super::retime::propose::ProposeTimetable;
use super::stops::{headways, performance};
use super::timetable::{
    delivered, departures, fare, feed_report, journey, routes, shape, stops, transfers,
};
use super::trips::review;
use super::trips::{
    benchmark, break_down, challenge, compare, explain, list, quality, rank, route,
};
use super::{describe, run_sql};
use crate::answer::caveat::{Caveat, Pointer};
use crate::answer::tool::Tool;

pub static TOOLS: &[Tool] = &[
    Tool::of::<describe::Describe>(),
    Tool::of::<route::RoutePerformance>(),
    Tool::of::<list::ListTrips>(),
    Tool::of::<quality::AccountForRows>(),
    Tool::of::<rank::RankRoutes>(),
    Tool::of::<review::ReviewPeriod>(),
    Tool::of::<break_down::BreakDown>(),
    Tool::of::<explain::ExplainDelay>(),
    Tool::of::<ProposeTimetable>(),
    Tool::of::<challenge::ChallengeVerdict>(),
    Tool::of::<compare::ComparePeriods>(),
    Tool::of::<benchmark::ScoreByStandard>(),
    Tool::of::<performance::StopPerformance>(),
    Tool::of::<headways::GetHeadways>(),
    Tool::of::<GetStatement>(),
    Tool::of::<delivered::ServiceDelivered>(),
    Tool::of::<coverage::ArchiveCoverage>(),
    Tool::of::<witness::CheckPositions>(),
    Tool::of::<stops::SearchStops>(),
    Tool::of::<routes::FindRoutes>(),
    Tool::of::<departures::NextDepartures>(),
    Tool::of::<journey::FindJourney>(),
    Tool::of::<shape::RouteShape>(),
    Tool::of::<transfers::TransferRules>(),
    Tool::of::<fare::GetFare>(),
    Tool::of::<feed_report::FeedReport>(),
    Tool::of::<run_sql::RunSql>(),
];

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}

/// The program's own words for an agent, with commands in place of tools.
pub fn in_commands(words: &str) -> String {
    let renamed = TOOLS.iter().filter(|tool| tool.name != tool.command);
    renamed.fold(words.to_owned(), |words, tool| {
        words.replace(tool.name, &format!("`tripseal {}`", tool.command))
    })
}

pub fn caveat_in_commands(caveat: &Caveat) -> String {
    caveat.worded(|pointer| match pointer {
        Pointer::NextPage => ".".into(),
        _ => in_commands(pointer.in_tools()),
    })
}
