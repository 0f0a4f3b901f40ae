//! Runs a question, and wraps its reply in the envelope that every answer has.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::caveat::Caveat;
use super::checked_args::CheckedArgs;
use super::context::{CallOptions, Context, read};
use super::declaration::{Declaration, Object};
use super::page::{Page, PagedList};
use super::refusal::{Outcome, Refusal, or_refusal};
use super::reply::{Doubt, Exception, LeftOut, Remarks, Reply};
use super::script::Script;
use super::watch::Watch;
use crate::error::Result;
use crate::model::capability::Capability;
use crate::model::day::{DateRange, Day};
use crate::model::policy::Policy;
use crate::model::words::{clip_to, shell_word};
use crate::store::dataset::Dataset;
use crate::store::meta::Meta;
use crate::store::signature::signers::Signer;

/// A tool's arguments, and how to answer them.
pub trait Question: Serialize + DeserializeOwned {
    const TOOL: Declaration;
    type Body: Serialize + JsonSchema + 'static;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Self::Body>>;

    /// Arguments to put in place of those that depend on when it is asked, such as `tomorrow`; null takes one away.
    /// The question is answered with them, and its command states them.
    fn pinned(&self, _meta: &Meta, _now: i64) -> Result<Object> {
        Ok(Object::new())
    }

    /// Less than its tool's, where the call brings what the file lacks.
    fn needs(&self) -> &'static [Capability] {
        Self::TOOL.needs
    }

    /// A threshold in place of the sealed one, which makes the answer a what-if.
    fn threshold_min(&self) -> Option<f64> {
        None
    }
}

/// What MCP, the terminal and the report each only render.
#[derive(Debug, Serialize)]
pub struct Answer<T> {
    #[serde(flatten)]
    pub body: T,
    #[serde(flatten)]
    pub envelope: Envelope,
    #[serde(skip)]
    pub lists: Vec<PagedList>,
    #[serde(skip)]
    pub script: Script,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Envelope {
    /// The answer in a sentence or two, ready to read out.
    pub summary: String,
    /// What must be said with it.
    #[schemars(with = "Vec<String>")]
    pub caveats: Vec<Caveat>,
    /// Reasons to distrust the export: its times, names or missing rows. They exclude no row and change no figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubts: Option<Vec<Doubt>>,
    /// With derived times: trips within their uncertainty of the threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub too_close_count: Option<u64>,
    /// In a what-if that leaves trips out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<LeftOut>,
    /// The dates that it covers.
    pub dates: Option<DateRange>,
    /// Disclosed exceptions that cover any of its trips. They change no official figure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exceptions: Vec<Exception>,
    pub provenance: Provenance,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Provenance {
    pub seal: String,
    /// Whose signatures of the seal were checked, against keys that the user gave with --signer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signed_by: Vec<Signer>,
    export_date: Option<Day>,
    export_date_inferred: bool,
    late_threshold_min: f64,
    /// True where the threshold is not the sealed one, or the call left trips out or brought a draft contract.
    pub what_if: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribution: Option<String>,
    /// Gives this answer again; with --sql, a script for the sqlite3 shell.
    pub command: String,
}

/// A question's own fields, or why there are none.
type Found<T> = Result<T, Box<Refusal>>;

/// The answer, unclipped, to a question that the program itself put together.
pub fn ask<Q: Question>(question: &Q, data: &Dataset, page: Page) -> Outcome<Answer<Q::Body>> {
    ask_watched(question, data, &Watch::default(), page)
}

/// An [`ask`] on behalf of a call, which stops when that call does.
pub fn ask_watched<Q: Question>(
    question: &Q,
    data: &Dataset,
    watch: &Watch,
    page: Page,
) -> Outcome<Answer<Q::Body>> {
    ask_by(question, data, watch, page, |cx| question.answer(cx))
}

/// An [`ask_watched`] that `answer` answers in the question's place, as it has done part of the work already.
pub fn ask_by<Q: Question, T>(
    question: &Q,
    data: &Dataset,
    watch: &Watch,
    page: Page,
    answer: impl FnOnce(&Context<'_>) -> Outcome<Reply<T>>,
) -> Outcome<Answer<T>> {
    let conditions = CallOptions {
        watch: watch.clone(),
        ..CallOptions::bulk()
    };
    let Answer {
        body,
        envelope,
        lists,
        script,
    } = run(
        question,
        &CheckedArgs::of(question)?,
        data,
        &conditions,
        page,
        answer,
    )?;
    let body = body.map_err(super::refusal::Halt::Refused)?;
    Ok(Answer {
        body,
        envelope,
        lists,
        script,
    })
}

/// `Err` is a bad argument or a failure; a refusal is `Ok`.
pub(super) fn run<Q: Question, T>(
    question: &Q,
    given: &CheckedArgs,
    data: &Dataset,
    conditions: &CallOptions,
    page: Page,
    answer: impl FnOnce(&Context<'_>) -> Outcome<Reply<T>>,
) -> Result<Answer<Found<T>>> {
    let policy = data.policy.at_threshold(question.threshold_min());
    let (outcome, script) = read(data, conditions, policy, page, |cx| {
        or_refusal(match data.capabilities.first_lacking(question.needs()) {
            Some(lacking) => Err(Refusal::new(
                lacking.without,
                "describe_dataset says what this file can answer.",
            )
            .into()),
            None => answer(cx),
        })
    })?;
    let Reply {
        mut summary,
        body,
        mut remarks,
    } = match outcome {
        Ok(reply) => reply.remarks.reply(reply.summary, Ok(reply.body)),
        Err(refusal) => Remarks {
            dates: refusal.dates,
            ..Remarks::default()
        }
        .reply(refusal.reason.clone(), Err(refusal)),
    };
    let mut provenance = Provenance::of(data, &policy, &given.as_command(&Q::TOOL, &[]));
    if provenance.what_if {
        let asked = policy.threshold_min();
        let official = data.policy.threshold_min();
        summary =
            format!("What if the threshold were {asked} min, not the sealed {official}: {summary}");
        let caveat =
            format!("This is a what-if at {asked} min, not the official figure at {official} min.");
        remarks.caveats.insert(0, caveat.into());
    }
    provenance.what_if |= remarks.is_what_if;
    if let Some(left_out) = &remarks.left_out {
        provenance.what_if = true;
        summary = format!("{} {summary}", left_out.in_words());
        remarks.caveats.insert(0, left_out.caveat().into());
    }
    remarks.extend(data.earlier_release.map(|release| {
        format!(
            "Its rows keep the status that release {release} gave them. Sealing its sources again applies today's \
             rules, and `tripseal verify --source` names any row that would change."
        )
    }));
    super::notice::add(
        &conditions.notice,
        data,
        body.is_err(),
        &mut summary,
        &mut remarks,
    );
    Ok(Answer {
        body,
        envelope: Envelope {
            summary,
            caveats: remarks.caveats,
            doubts: remarks.doubts,
            too_close_count: remarks.too_close_count,
            left_out: remarks.left_out,
            dates: remarks.dates,
            exceptions: remarks.exceptions,
            provenance,
        },
        lists: remarks.lists,
        script,
    })
}

impl Provenance {
    fn of(data: &Dataset, policy: &Policy, command: &str) -> Self {
        let meta = &data.sealed.meta;
        let credit: Vec<&str> = ["provider", "license", "attribution"]
            .iter()
            .filter_map(|key| meta.text(key))
            .collect();
        let file = data.sealed.path.file_name().unwrap_or_default();
        Self {
            seal: data.sealed.seal.clone(),
            signed_by: data.signed_by().to_vec(),
            export_date: meta.day("export_date"),
            export_date_inferred: meta.parsed("export_date_inferred").unwrap_or(true),
            late_threshold_min: policy.threshold_min(),
            what_if: policy.threshold_s != data.policy.threshold_s,
            attribution: (!credit.is_empty()).then(|| clip_to(&credit.join("; "), 600)),
            command: format!("{command} --db {}", shell_word(&file.to_string_lossy())),
        }
    }
}
