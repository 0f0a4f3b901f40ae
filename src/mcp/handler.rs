//! Answers MCP requests. Anything that reads the file runs off the async thread.

use std::io::{Write, stderr};
use std::mem::replace;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{Semaphore, watch};

use super::documents::Documents;
use super::live::LiveFile;
use super::transport::InputClosed;
use super::{apps, completion, prompts, resources, wire};
use crate::answer::given::Given;
use crate::documents::order;
use crate::folder::proposal;

use super::source::AS_OF;
use crate::answer::context::Conditions;
use crate::answer::declaration::{Declaration, Object, schema_of};
use crate::answer::envelope::Question;
use crate::answer::tool;
use crate::answer::watch::Watch;
use crate::error::Error;
use crate::model::day::DateRange;
use crate::model::words::quoted;
use crate::questions::run_sql;
use crate::questions::scope::selection::DATE_RANGE;
use crate::questions::tools::TOOLS;
use crate::report::chat;
use serde_json::Value;

/// An unoptimised build is about ten times slower, and should give the same answers.
const DEADLINE: Duration = Duration::from_secs(if cfg!(debug_assertions) { 300 } else { 30 });
/// What a running query gets once the client has closed its end.
const DEADLINE_AFTER_CLOSE: Duration = Duration::from_secs(2);
const QUERIES_AT_ONCE: usize = 2;
const POLL: Duration = Duration::from_millis(250);

const INSTRUCTIONS: &str = include_str!("instructions.txt");

/// The names of what the file can answer.
#[derive(Default, PartialEq)]
struct Menu {
    tools: Vec<&'static str>,
    prompts: Vec<&'static str>,
}

#[derive(Clone)]
pub struct Server {
    file: Arc<LiveFile>,
    allow_sql: bool,
    conditions: Conditions,
    input_closed: InputClosed,
    turns: Arc<Semaphore>,
    documents: Arc<Documents>,
    menu: watch::Sender<Menu>,
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ErrorData> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| ErrorData::internal_error("tripseal hit a bug; please report it", None))
}

impl Server {
    pub fn new(
        file: Arc<LiveFile>,
        allow_sql: bool,
        conditions: Conditions,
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
    fn tools(&self) -> impl Iterator<Item = &'static tool::Tool> {
        let is_allowed =
            |tool: &&tool::Tool| self.allow_sql || tool.name != run_sql::RunSql::TOOL.name;
        TOOLS
            .iter()
            .filter(is_allowed)
            .chain(self.file.source.history_tool())
    }

    fn takes_proposals(&self) -> bool {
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

    fn prompt_names(&self) -> Vec<&'static str> {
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

    fn call(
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
        let as_of = as_of.and_then(|given| AS_OF.text(&given));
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
            let conditions = Conditions {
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
        .and_then(|given| DATE_RANGE.text(given))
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

fn refuse_cursor(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match page
        .and_then(|page| page.cursor)
        .filter(|cursor| !cursor.is_empty())
    {
        Some(_) => Err(ErrorData::invalid_params(
            "this server gave no such cursor; each list is one page",
            None,
        )),
        None => Ok(()),
    }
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

fn failed(error: Error) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(error.to_string())])
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_tools()
            .enable_tool_list_changed();
        let mut capabilities = capabilities.build();
        capabilities.extensions = Some(apps::extensions());
        ServerConfig::new(capabilities)
            .with_server_info(wire::identity())
            .with_instructions([INSTRUCTIONS.trim_end(), self.file.source.instructions()].concat())
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        refuse_cursor(page)?;
        let server = self.clone();
        let with_chart = apps::is_offered(&context);
        off_thread(move || {
            ListToolsResult::with_all_items(
                server
                    .refresh_tools()
                    .into_iter()
                    .map(|tool| declare(tool, with_chart, server.takes_as_of(tool)))
                    .chain(
                        server
                            .makes_documents()
                            .then(|| declare_writing(&order::TOOL, schema_of::<order::Made>())),
                    )
                    .chain(server.takes_proposals().then(|| {
                        declare_writing(&proposal::TOOL, schema_of::<proposal::Proposed>())
                    }))
                    .collect(),
            )
        })
        .await
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if call.name == proposal::TOOL.name && self.takes_proposals() {
            let source = self.file.source.clone();
            return off_thread(move || {
                let given = Given::check(&proposal::TOOL, &call.arguments.unwrap_or_default());
                let proposed =
                    given.and_then(|given| source.propose(&given, &|| context.ct.is_cancelled()));
                proposed
                    .map_or_else(failed, CallToolResult::structured)
                    .into()
            })
            .await;
        }
        if call.name == order::TOOL.name && !self.conditions.is_read_only {
            let server = self.clone();
            return off_thread(move || {
                let arguments = call.arguments.unwrap_or_default();
                server
                    .documents
                    .make(&server.file, &arguments, &context)
                    .unwrap_or_else(failed)
                    .into()
            })
            .await;
        }
        let Some(tool) = self.tools().find(|tool| tool.name == call.name) else {
            return Err(ErrorData::invalid_params(
                format!(
                    "there is no tool {}; tools/list names them",
                    quoted(&call.name)
                ),
                None,
            ));
        };
        let _turn = tokio::select! {
            turn = self.turns.acquire() => turn,
            () = context.ct.cancelled() => return Err(ErrorData::internal_error("cancelled", None)),
        };
        let with_chart = apps::is_offered(&context);
        let (server, token) = (self.clone(), context.ct);
        let arguments = call.arguments.unwrap_or_default();
        off_thread(move || {
            server
                .call(
                    tool,
                    &arguments,
                    with_chart,
                    Arc::new(move || token.is_cancelled()),
                )
                .unwrap_or_else(failed)
                .into()
        })
        .await
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        refuse_cursor(page)?;
        let mut listed = resources::list();
        listed.extend(apps::is_offered(&context).then(apps::resource));
        Ok(ListResourcesResult::with_all_items(listed))
    }

    async fn list_resource_templates(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        refuse_cursor(page)?;
        Ok(ListResourceTemplatesResult::with_all_items(vec![
            resources::queries(),
        ]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let server = self.clone();
        let read = move || match server.documents.read(&request.uri) {
            Some(read) => read.map_err(|error| ErrorData::internal_error(error.to_string(), None)),
            None => resources::read(&request.uri, &server.file),
        };
        let contents = off_thread(read).await??;
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn list_prompts(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        refuse_cursor(page)?;
        let file = self.file.clone();
        let capabilities = off_thread(move || file.listed()).await?;
        let offered = prompts::offered(&capabilities).map(prompts::Job::declare);
        Ok(ListPromptsResult::with_all_items(offered.collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let file = self.file.clone();
        let capabilities = off_thread(move || file.listed()).await?;
        prompts::get(
            &request.name,
            &request.arguments.unwrap_or_default(),
            &capabilities,
        )
        .map(Into::into)
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CompleteResult, ErrorData> {
        let file = self.file.clone();
        off_thread(move || {
            // A file that cannot be read has nothing to offer, and the next call will say why.
            let offers = file
                .dataset()
                .and_then(|data| completion::complete(&request.argument, &data));
            CompleteResult::new(offers.unwrap_or_default())
        })
        .await
    }

    /// Before the 2026-07-28 protocol, every session hears of changes.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let (mut changes, mut closed) = (self.menu.subscribe(), self.input_closed.clone());
        let mut prompts = self.prompt_names();
        while next_change(&mut changes, &mut closed).await
            && context.peer.notify_tool_list_changed().await.is_ok()
        {
            if replace(&mut prompts, self.prompt_names()) != prompts {
                let _ = context.peer.notify_prompt_list_changed().await;
            }
        }
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let (mut changes, mut closed) = (self.menu.subscribe(), self.input_closed.clone());
        let mut prompts = self.prompt_names();
        let relay = async {
            while next_change(&mut changes, &mut closed).await {
                // Fails only for a subscription that did not ask for this.
                let _ = context.sink().notify_tool_list_changed().await;
                if replace(&mut prompts, self.prompt_names()) != prompts {
                    let _ = context.sink().notify_prompt_list_changed().await;
                }
            }
        };
        tokio::select! {
            () = relay => {}
            () = context.cancelled() => {}
        }
        Ok(())
    }
}

/// False once the session is over.
async fn next_change(changes: &mut watch::Receiver<Menu>, closed: &mut InputClosed) -> bool {
    tokio::select! {
        changed = changes.changed() => changed.is_ok(),
        _ = closed.wait_for(Option::is_some) => false,
    }
}
