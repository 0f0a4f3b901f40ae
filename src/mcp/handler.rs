//! Answers MCP requests. Anything that reads the file runs off the async thread.

use std::mem::replace;
use std::sync::Arc;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;

use super::server::{Menu, Server};
use super::transport::InputClosed;
use super::{apps, completion, prompts, resources, wire};
use crate::answer::checked_args::CheckedArgs;
use crate::documents::order;
use crate::error::Error;
use crate::folder::proposal;
use crate::model::words::quoted;

const INSTRUCTIONS: &str = include_str!("instructions.txt");

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ErrorData> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| ErrorData::internal_error("tripseal hit a bug; please report it", None))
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
        off_thread(move || ListToolsResult::with_all_items(server.declared_tools(with_chart))).await
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if call.name == proposal::TOOL.name && self.takes_proposals() {
            let source = self.file.source.clone();
            return off_thread(move || {
                let given =
                    CheckedArgs::check(&proposal::TOOL, &call.arguments.unwrap_or_default());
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
