//! The printable face: one HTML file made from the tools' own answers. Its charts serve the chat too.
//!
//! Nothing here works out a figure. It chooses which to show, and where on a chart they fall.

mod brief;
pub mod chat;
mod columns;
mod filters;
mod heatmap;
mod late_route;
mod line_charts;
mod management;
mod page;
mod scale;
pub mod statement;

pub use self::page::lay_out;
use crate::answer::refusal::Outcome;
use crate::questions::scope::selection::Selection;
use crate::store::dataset::Dataset;

pub fn review(data: &Dataset, selection: &Selection) -> Outcome<String> {
    Ok(lay_out("report.html", &brief::gather(data, selection)?)?)
}
