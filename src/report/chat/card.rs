//! What stands around every chart: which trips it is of, and all that must be said with it.

use serde::Serialize;
use serde_json::Value;

use crate::answer::context::Notice;
use crate::answer::envelope::{Envelope, Question, ask_watched};
use crate::answer::page::Page;
use crate::answer::refusal::Outcome;
use crate::answer::tool::Called;
use crate::answer::watch::Watch;
use crate::model::policy::Policy;
use crate::questions::scope::selection::filtering;
use crate::report::page::lay_out;
use crate::store::dataset::Dataset;

/// More would push the answer itself off the screen.
pub const MAX_ROWS: usize = 24;

pub trait Drawn: Question {
    fn draw(&self, body: Self::Body, asked: &Asked<'_>) -> Outcome<String>;
}

pub struct Asked<'a> {
    pub data: &'a Dataset,
    pub called: &'a Called,
    pub notice: &'a Notice,
    pub watch: &'a Watch,
    /// With the call's threshold, if it gave one.
    pub policy: Policy,
}

#[derive(Serialize)]
struct Card<'a, T> {
    #[serde(flatten)]
    envelope: &'a Envelope,
    #[serde(flatten)]
    figure: T,
    caveats: Vec<String>,
    only: Vec<String>,
    file_notice: Option<&'a str>,
    late_in_words: String,
    dataset: Described,
}

/// As much of `describe_dataset`'s answer as the report's parts read.
#[derive(Serialize)]
struct Described {
    settings: Settings,
}

#[derive(Serialize)]
struct Settings {
    late_threshold_min: f64,
    target_pct: f64,
    min_trips: u64,
}

impl Asked<'_> {
    pub fn envelope(&self) -> &Envelope {
        &self.called.answer.envelope
    }

    /// For a chart that needs more than its answer holds.
    pub fn also<Q: Question>(&self, question: &Q) -> Outcome<Q::Body> {
        Ok(ask_watched(question, self.data, self.watch, Page::WHOLE)?.body)
    }

    /// How long the answer's list `field` is, over every page.
    pub fn total(&self, field: &str) -> usize {
        let lists = self.called.answer.lists.iter();
        lists
            .filter(|list| list.field == field)
            .map(|list| list.total)
            .sum()
    }

    pub fn lay_out(&self, template: &str, figure: impl Serialize) -> Outcome<String> {
        let envelope = self.envelope();
        let card = Card {
            envelope,
            figure,
            // Their pointers name tools, which the reader does not call.
            caveats: envelope
                .caveats
                .iter()
                .map(|caveat| caveat.worded(|_| "."))
                .collect(),
            only: self.filters(),
            file_notice: self.notice.lead.as_deref(),
            late_in_words: self.policy.late_in_words(),
            dataset: Described {
                settings: Settings {
                    late_threshold_min: self.policy.threshold_min(),
                    target_pct: self.policy.target_pct(),
                    min_trips: self.policy.min_trips,
                },
            },
        };
        Ok(lay_out(&format!("chat/{template}"), &card)?)
    }

    /// Every argument that narrows the trips, so that a part is never taken for the whole.
    fn filters(&self) -> Vec<String> {
        let given = self.called.given.clone().into_fields();
        let names = filtering().filter_map(|dimension| Some(dimension.argument()?.name));
        let names = names.chain(["stop", "direction", "timepoints_only", "where"]);
        let in_words = |name: &str| match given.get(name) {
            Some(Value::Array(pairs)) => Vec::from_iter(
                pairs
                    .iter()
                    .filter_map(|pair| Some(pair.as_str()?.replacen('=', ": ", 1))),
            ),
            Some(Value::String(text)) => vec![format!("{}: {text}", name.replace('_', " "))],
            Some(Value::Bool(true)) => vec![name.replace('_', " ")],
            _ => Vec::new(),
        };
        names.flat_map(in_words).collect()
    }
}
