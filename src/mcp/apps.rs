//! MCP Apps: a chart beside an answer, for hosts that say they can show one.
//!
//! One fixed page serves every tool. The chart travels in the result's `_meta`, which the page sees and the model
//! does not.

use rmcp::RoleServer;
use rmcp::model::{ExtensionCapabilities, MetaObject, Resource, ResourceContents};
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use crate::error::Result;
use crate::report::chat;

pub const PAGE: &str = "ui://tripseal/chart";
const EXTENSION: &str = "io.modelcontextprotocol/ui";
const MIME_TYPE: &str = "text/html;profile=mcp-app";

/// The server's own side of the offer.
pub fn extensions() -> ExtensionCapabilities {
    let settings = [("mimeTypes".into(), json!([MIME_TYPE]))];
    [(EXTENSION.into(), settings.into_iter().collect())].into()
}

pub fn is_offered(context: &RequestContext<RoleServer>) -> bool {
    let extensions = context
        .client_capabilities()
        .and_then(|offered| offered.extensions);
    let types = extensions.and_then(|mut all| all.remove(EXTENSION)?.remove("mimeTypes"));
    types.is_some_and(|types| {
        types
            .as_array()
            .is_some_and(|types| types.contains(&MIME_TYPE.into()))
    })
}

fn meta(name: &str, value: Value) -> MetaObject {
    MetaObject([(name.to_owned(), value)].into_iter().collect())
}

/// For a tool that has a chart. The page calls no tool.
pub fn tool_meta() -> MetaObject {
    meta(
        "ui",
        json!({ "resourceUri": PAGE, "visibility": ["model"] }),
    )
}

pub fn result_meta(chart: String) -> MetaObject {
    meta("tripseal/chart", chart.into())
}

/// It names no domain, so the host allows it none.
fn page_meta() -> MetaObject {
    meta("ui", json!({ "csp": {}, "prefersBorder": true }))
}

pub fn resource() -> Resource {
    Resource::new(PAGE, "chart")
        .with_description("Shows the chart that comes with an answer.")
        .with_mime_type(MIME_TYPE)
        .with_meta(page_meta())
}

pub fn page() -> Result<ResourceContents> {
    Ok(ResourceContents::text(chat::page()?, PAGE)
        .with_mime_type(MIME_TYPE)
        .with_meta(page_meta()))
}
