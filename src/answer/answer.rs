//! Runs a question and wraps what it found in the envelope that every answer has.

use schemars::JsonSchema;
use serde::Serialize;

use super::argument::Arguments;
use super::ask::{Ask, Conditions, Page};
use super::fit;
use super::refusal::{Halt, Refusal};
use super::script::Script;
use super::tool::{Object, Tool, body};
use crate::error::{Error, Result, misuse};
use crate::model::day::{DateRange, Day};
use crate::model::id;
use crate::model::words::{clip_to, shell_word};
use crate::questions::scope::disclose::{self, Exception};
use crate::store::dataset::Dataset;

const DEFAULT_PAGE: usize = 50;
const BULK_PAGE: usize = 20_000;

/// What MCP, the terminal and the report each only render.
#[derive(Debug, Clone)]
pub struct Answer {
    pub fields: Object,
    pub script: Script,
}

#[derive(Serialize, JsonSchema)]
pub struct Envelope {
    /// The answer in a sentence or two, ready to read out.
    summary: String,
    /// What must be said with it.
    caveats: Vec<String>,
    /// The dates that it covers.
    dates: Option<DateRange>,
    /// Disclosed exceptions that cover any of its trips. They change no official figure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exceptions: Vec<Exception>,
    provenance: Provenance,
}

#[derive(Serialize, JsonSchema)]
struct Provenance {
    seal: String,
    export_date: Option<Day>,
    export_date_inferred: bool,
    late_threshold_min: f64,
    /// True where the threshold is not the sealed one.
    what_if: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    attribution: Option<String>,
    /// Gives this answer again; with --sql, a script for the sqlite3 shell.
    command: String,
}

impl Answer {
    pub fn is_refusal(&self) -> bool {
        self.fields.contains_key("refused")
    }

    pub fn next_cursor(&self) -> Option<&str> {
        self.fields.get("next_cursor")?.as_str()
    }
}

/// `Err` is a bad argument or a failure; a refusal is `Ok`.
pub fn answer(
    tool: &Tool,
    data: &Dataset,
    given: &Object,
    conditions: &Conditions,
) -> Result<Answer> {
    let arguments = Arguments::check(tool, given)?;
    let mut policy = data.policy;
    if let Some(minutes) = arguments.number("late_threshold_min") {
        policy.threshold_s = (minutes * 60.0).round() as i32;
    }
    // Ties a cursor to its file and question, so that it cannot silently page through another.
    let question = format!(
        "{}{}",
        data.sealed.seal,
        arguments.as_command(tool, &["cursor", "limit"])
    );
    let cursor_tag = format!("{:08x}", id::hash(&question));
    let page = page(&arguments, &cursor_tag, conditions.bulk)?;

    let answered = data.with_connection(|connection| {
        conditions.watch.guard(connection, 5000)?;
        let mut ask = Ask {
            data,
            connection,
            arguments: &arguments,
            conditions,
            policy,
            page,
            summary: String::new(),
            caveats: Vec::new(),
            dates: None,
            baseline: None,
            script: Script::default(),
            touched: Default::default(),
            paged: Vec::new(),
        };
        let fields = run(tool, &mut ask)?;
        wrap(tool, ask, fields, &cursor_tag)
    });
    // SQLite says only "interrupted"; the watch knows why.
    let answered = answered.or_else(|error| conditions.watch.check().and(Err(error)));
    if !data.sealed.is_current() {
        return Err(Error::Failed(format!(
            "{} changed while it was being read. Ask again.",
            data.sealed.path.display()
        )));
    }
    answered
}

/// Gives every page of an answer to `take`, in large pages and with nothing clipped.
pub fn all_pages(
    tool: &Tool,
    data: &Dataset,
    given: &Object,
    conditions: &Conditions,
    mut take: impl FnMut(Answer) -> Result<()>,
) -> Result<()> {
    let (mut given, conditions) = (
        given.clone(),
        Conditions {
            bulk: true,
            ..conditions.clone()
        },
    );
    loop {
        let page = answer(tool, data, &given, &conditions)?;
        let cursor = page.next_cursor().map(serde_json::Value::from);
        take(page)?;
        let Some(cursor) = cursor else { return Ok(()) };
        given.insert("cursor".into(), cursor);
    }
}

fn page(arguments: &Arguments, cursor_tag: &str, bulk: bool) -> Result<Page> {
    let offset = match arguments.text("cursor") {
        None => Some(0),
        Some(cursor) => cursor
            .split_once('.')
            .filter(|(_, tag)| *tag == cursor_tag)
            .and_then(|(offset, _)| offset.parse::<u32>().ok()),
    };
    let Some(offset) = offset else {
        misuse!(
            "cursor accepts only a next_cursor from the same question on the same sealed file. Start again without it."
        );
    };
    let limit = arguments
        .integer("limit")
        .map_or(if bulk { BULK_PAGE } else { DEFAULT_PAGE }, |limit| {
            limit as usize
        });
    Ok(Page {
        offset: offset as usize,
        limit,
    })
}

fn run(tool: &Tool, ask: &mut Ask<'_>) -> Result<Object> {
    let outcome = match tool.lacks(&ask.data.capabilities) {
        Some(lacking) => Err(Refusal::new(
            lacking.without,
            "describe_dataset says what this file can answer.",
        )
        .into()),
        None => (tool.answer)(ask),
    };
    let refusal = match outcome {
        Ok(fields) => return Ok(fields),
        Err(Halt::Error(error)) => return Err(error),
        Err(Halt::Refused(refusal)) => refusal,
    };
    (ask.summary, ask.script, ask.touched) = (
        refusal.reason.clone(),
        Script::default(),
        Default::default(),
    );
    ask.paged.clear();
    ask.caveats.clear();
    Ok(body(refusal).unwrap_or_default())
}

fn wrap(tool: &Tool, mut ask: Ask<'_>, mut own: Object, cursor_tag: &str) -> Result<Answer> {
    let exceptions = disclose::finish(&mut ask)?;
    let (sealed, meta) = (&ask.data.sealed, &ask.data.sealed.meta);
    let what_if = ask.policy.threshold_s != ask.data.policy.threshold_s;
    if what_if {
        let (asked, official) = (ask.policy.threshold_min(), ask.data.policy.threshold_min());
        ask.summary = format!(
            "What if the threshold were {asked} min, not the sealed {official}: {}",
            ask.summary
        );
        ask.caveats.insert(
            0,
            format!("This is a what-if at {asked} min, not the official figure at {official} min."),
        );
    }
    let credit: Vec<&str> = ["provider", "license", "attribution"]
        .iter()
        .filter_map(|key| meta.text(key))
        .collect();
    let file = shell_word(
        &sealed
            .path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy(),
    );
    let envelope = Envelope {
        summary: ask.summary,
        caveats: ask.caveats,
        dates: ask.dates,
        exceptions,
        provenance: Provenance {
            seal: sealed.seal.clone(),
            export_date: meta.day("export_date"),
            export_date_inferred: meta.parsed("export_date_inferred").unwrap_or(true),
            late_threshold_min: ask.policy.threshold_min(),
            what_if,
            attribution: (!credit.is_empty()).then(|| clip_to(&credit.join("; "), 600)),
            command: format!("{} --db {file}", ask.arguments.as_command(tool, &[])),
        },
    };
    if !ask.conditions.bulk {
        own.values_mut().for_each(fit::clip_strings);
    }
    // The summary leads and the provenance closes, for a reader who stops early.
    let mut envelope = body(envelope).unwrap_or_default();
    let mut fields: Object = envelope
        .shift_remove_entry("summary")
        .into_iter()
        .chain(own)
        .collect();
    if tool.is_paged() && !fields.contains_key("refused") {
        fields.insert("next_cursor".into(), serde_json::Value::Null);
    }
    fields.extend(envelope);
    fit::fit(
        &mut fields,
        &ask.paged,
        ask.page,
        cursor_tag,
        ask.conditions.bulk,
    );
    Ok(Answer {
        fields,
        script: ask.script,
    })
}
