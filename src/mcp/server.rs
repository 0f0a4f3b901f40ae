//! The tools that a file offers, and one call of them.

use std::io::{Write, stderr};
use std::mem::replace;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::model::{CallToolResult, Tool, ToolAnnotations};
use serde_json::Value;
use tokio::sync::{Semaphore, watch};

use super::documents::Documents;
use super::live::LiveFile;
use super::source::AS_OF;
use super::transport::InputClosed;
use super::{apps, prompts};
use crate::answer::context::CallOptions;
use crate::answer::declaration::{Declaration, Object, schema_of};
use crate::answer::envelope::Question;
use crate::answer::tool;
use crate::answer::watch::Watch;
use crate::documents::order;
use crate::error::Error;
use crate::folder::proposal;
use crate::model::day::DateRange;
use crate::questions::run_sql;
use crate::questions::scope::selection::DATE_RANGE;
use crate::questions::tools::TOOLS;
use crate::report::chat;

/// A dev build is several times slower, and should give the same answers.
const DEADLINE: Duration = Duration::from_secs(if cfg!(debug_assertions) { 300 } else { 30 });
/// What a running query gets once the client has closed its end.
const DEADLINE_AFTER_CLOSE: Duration = Duration::from_secs(2);
const QUERIES_AT_ONCE: usize = 2;
const POLL: Duration = Duration::from_millis(250);

/// The names of what the file can answer.
#[derive(Default, PartialEq)]
pub(super) struct Menu {
    tools: Vec<&'static str>,
    prompts: Vec<&'static str>,
}

#[derive(Clone)]
pub struct Server {
    pub(super) file: Arc<LiveFile>,
    allow_sql: bool,
    pub(super) conditions: CallOptions,
    pub(super) input_closed: InputClosed,
    pub(super) turns: Arc<Semaphore>,
    pub(super) documents: Arc<Documents>,
    pub(super) menu: watch::Sender<Menu>,
}

impl Server {
    pub fn new(
        file: Arc<LiveFile>,
        allow_sql: bool,
        conditions: CallOptions,
        input_closed: InputClosed,
    ) -> Self {
        let turns = Arc::new(Semaphore::new(QUERIES_AT_ONCE));
        let server = Self {
            file,
            allow_sql,
            conditions,
            input_closed,
            turns,
            menu: watch::Sender::default(),
            documents: Arc::default(),
        };
        server.refresh_tools();
        server
    }

    /// Those that may be called.
    pub(super) fn tools(&self) -> impl Iterator<Item = &'static tool::Tool> {
        let is_allowed =
            |tool: &&tool::Tool| self.allow_sql || tool.name != run_sql::RunSql::TOOL.name;
        TOOLS
            .iter()
            .filter(is_allowed)
            .chain(self.file.source.history_tool())
    }

    pub(super) fn takes_proposals(&self) -> bool {
        self.file.source.is_folder() && !self.conditions.is_read_only
    }

    fn makes_documents(&self) -> bool {
        !self.conditions.is_read_only && order::TOOL.lacks(&self.file.listed()).is_none()
    }

    fn takes_as_of(&self, tool: &tool::Tool) -> bool {
        self.file
            .source
            .history_tool()
            .is_some_and(|history| history.name != tool.name)
    }

    pub(super) fn prompt_names(&self) -> Vec<&'static str> {
        self.menu.borrow().prompts.clone()
    }

    /// The tools that the file can answer now. Listeners hear if they have changed.
    fn refresh_tools(&self) -> Vec<&'static tool::Tool> {
        let capabilities = self.file.listed();
        let listed: Vec<_> = self
            .tools()
            .filter(|tool| tool.lacks(&capabilities).is_none())
            .collect();
        let menu = Menu {
            tools: listed.iter().map(|tool| tool.name).collect(),
            prompts: prompts::offered(&capabilities)
                .map(|job| job.name)
                .collect(),
        };
        self.menu
            .send_if_modified(|known| replace(known, menu) != *known);
        listed
    }

    pub(super) fn declared_tools(&self, with_chart: bool) -> Vec<Tool> {
        let reading = self.refresh_tools().into_iter();
        let reading = reading.map(|tool| declare(tool, with_chart, self.takes_as_of(tool)));
        let documents = || declare_writing(&order::TOOL, schema_of::<order::Made>());
        let proposals = || declare_writing(&proposal::TOOL, schema_of::<proposal::Proposed>());
        let writing = [
            self.makes_documents().then(documents),
            self.takes_proposals().then(proposals),
        ];
        reading.chain(writing.into_iter().flatten()).collect()
    }

    /// Checks the seal ahead of the first call, and again whenever the file changes.
    pub fn watch_file(&self) {
        let server = self.clone();
        std::thread::spawn(move || {
            let mut seen = None;
            loop {
                let stamp = server.file.stamp();
                if replace(&mut seen, stamp.clone()) != stamp {
                    server.refresh_tools();
                    let _ = server.file.dataset();
                }
                std::thread::sleep(POLL);
            }
        });
    }

    pub(super) fn call(
        &self,
        tool: &tool::Tool,
        arguments: &Object,
        with_chart: bool,
        is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
    ) -> Result<CallToolResult, Error> {
        let mut arguments = arguments.clone();
        let as_of = self
            .takes_as_of(tool)
            .then(|| arguments.remove(AS_OF.name))
            .flatten();
        let as_of = as_of.and_then(|given| AS_OF.text_of(&given));
        let prepared = self.file.source.prepare(as_of.as_deref(), &*is_cancelled)?;
        if let Some(dates) = prepared.only_dates {
            hold_to(dates, tool, &mut arguments)?;
        }
        self.file.ask(&prepared.path, |data| {
            // The clocks start after the seal check, which can take longer than any query.
            let (started, closed, is_cancelled) = (
                Instant::now(),
                self.input_closed.clone(),
                is_cancelled.clone(),
            );
            let is_abandoned = move || {
                closed
                    .borrow()
                    .is_some_and(|closed| closed.max(started).elapsed() > DEADLINE_AFTER_CLOSE)
            };
            let conditions = CallOptions {
                watch: Watch::new(move || is_cancelled() || is_abandoned()).within(DEADLINE),
                notice: prepared.notice.clone(),
                is_for_model: true,
                ..self.conditions.clone()
            };
            let mut called = tool.call(data, &arguments, &conditions)?;
            // The answer stands without its chart.
            let chart = with_chart
                .then(|| chat::draw(tool, &mut called, data, &conditions))
                .and_then(|drawn| {
                    drawn
                        .inspect_err(|error| {
                            drop(writeln!(stderr(), "{} has no chart: {error}", tool.name))
                        })
                        .ok()?
                });
            // This also puts the JSON in the text content, which is all that some hosts show.
            Ok(CallToolResult::structured(called.into_json()?)
                .with_meta(chart.map(apps::result_meta)))
        })
    }
}

/// Keeps a call within `dates`, with words such as "this week" counting from their end.
fn hold_to(dates: DateRange, tool: &tool::Tool, arguments: &mut Object) -> Result<(), Error> {
    let asked = match arguments
        .get(DATE_RANGE.name)
        .and_then(|given| DATE_RANGE.text_of(given))
    {
        Some(text) => DateRange::parse(&text, Some(dates.to)),
        None => Some(dates),
    };
    let takes_dates = (tool.arguments)()
        .iter()
        .any(|own| own.name == DATE_RANGE.name);
    if let Some(asked) = asked.filter(|_| takes_dates) {
        let shared = asked.overlap(dates);
        let shared = shared
            .ok_or_else(|| Error::Usage(format!("that sealing has trips of {dates} only.")))?;
        arguments.insert(DATE_RANGE.name.into(), Value::from(shared.as_argument()));
    }
    Ok(())
}

fn declare(tool: &tool::Tool, with_chart: bool, with_as_of: bool) -> Tool {
    let mut input = tool.input_schema();
    if with_as_of {
        input["properties"][AS_OF.name] = AS_OF.schema();
    }
    let annotations = ToolAnnotations::with_title(tool.title)
        .read_only(true)
        .destructive(false)
        .idempotent(true)
        .open_world(false);
    let mut declared = Tool::new(tool.name, tool.description, input)
        .with_title(tool.title)
        .with_raw_output_schema(tool.output_schema().into())
        .with_annotations(annotations);
    declared.meta = (with_chart && chat::has_chart(tool)).then(apps::tool_meta);
    declared
}

/// It only ever adds a file.
fn declare_writing(tool: &Declaration, output: schemars::Schema) -> Tool {
    let annotations = ToolAnnotations::with_title(tool.title)
        .read_only(false)
        .destructive(false)
        .idempotent(false)
        .open_world(false);
    let mut output = output.as_object().cloned().unwrap_or_default();
    output.remove("$schema");
    Tool::new(tool.name, tool.description, tool.input_schema())
        .with_title(tool.title)
        .with_raw_output_schema(output.into())
        .with_annotations(annotations)
}
