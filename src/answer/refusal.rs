//! A refusal is an answer: why not, and what is possible.

use schemars::JsonSchema;
use serde::Serialize;

use super::declaration::Object;
use crate::error::Error;
use crate::model::day::DateRange;
use crate::model::words::clip;

const MAX_CANDIDATES: usize = 20;
const GUIDANCE: &str = "Report this reason to the user as it stands. Do not piece the answer together from other \
                        tools, and do not choose between candidates for the user.";

pub type Outcome<T> = Result<T, Halt>;

/// Why a question gave no figures.
#[derive(Debug)]
pub enum Halt {
    Refused(Box<Refusal>),
    Error(Error),
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Refusal {
    /// True where the data cannot support an answer.
    refused: bool,
    pub reason: String,
    pub what_is_possible: String,
    guidance: &'static str,
    /// What the user may have meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    /// A name for each candidate, in the same order; empty where it has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidate_labels: Vec<String>,
    /// Fields of the tool's own answer that still hold.
    #[serde(flatten)]
    #[schemars(skip)]
    pub known: Object,
    /// The dates that the question was about, where that much was clear.
    #[serde(skip)]
    pub dates: Option<DateRange>,
}

impl Refusal {
    pub fn new(reason: impl Into<String>, what_is_possible: impl Into<String>) -> Self {
        Self {
            refused: true,
            reason: reason.into(),
            what_is_possible: what_is_possible.into(),
            guidance: GUIDANCE,
            candidates: Vec::new(),
            candidate_labels: Vec::new(),
            known: Object::new(),
            dates: None,
        }
    }

    /// Each is an id that can be passed back, and a label. Only the first few are kept.
    pub fn with_candidates(
        mut self,
        candidates: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Self {
        let shown = candidates.into_iter().take(MAX_CANDIDATES);
        (self.candidates, self.candidate_labels) = shown
            .map(|(id, label)| (clip(id.as_ref()), clip(label.as_ref())))
            .unzip();
        if self.candidate_labels.iter().all(String::is_empty) {
            self.candidate_labels.clear();
        }
        self
    }
}

impl Halt {
    pub fn about(mut self, dates: Option<DateRange>) -> Self {
        if let Self::Refused(refusal) = &mut self {
            refusal.dates = refusal.dates.or(dates);
        }
        self
    }
}

/// Keeps a refusal as a value, for a caller that can go on without the answer.
pub fn or_refusal<T>(outcome: Outcome<T>) -> Result<Result<T, Box<Refusal>>, Error> {
    match outcome {
        Ok(found) => Ok(Ok(found)),
        Err(Halt::Refused(refusal)) => Ok(Err(refusal)),
        Err(Halt::Error(error)) => Err(error),
    }
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.into())
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<rusqlite::Error> for Halt {
    fn from(error: rusqlite::Error) -> Self {
        Self::Error(error.into())
    }
}

/// For a caller that has no use for a refusal.
impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Refused(refusal) => Self::Failed(refusal.reason),
            Halt::Error(error) => error,
        }
    }
}
