//! `make_document` over MCP: its progress, the links to its files, and reading them back.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use base64ct::{Base64, Encoding};
use rmcp::RoleServer;
use rmcp::model::{
    CallToolResult, ContentBlock, ProgressNotificationParam, Resource, ResourceContents,
};
use rmcp::service::RequestContext;
use tokio::runtime::Handle;

use super::live::LiveFile;
use crate::answer::checked_args::CheckedArgs;
use crate::answer::declaration::Object;
use crate::answer::watch::Watch;
use crate::documents::make::make;
use crate::documents::order::{Document, Format, TOOL};
use crate::error::{Error, Result, fail};

/// This keeps an answer under 32 KB.
const FILES_LISTED: usize = 50;
const MOST_MIB_READ: u64 = 16;

/// The documents of this session, by their links. No other file can be read.
#[derive(Default)]
pub struct Documents(Mutex<HashMap<String, Document>>);

impl Documents {
    /// It blocks, so it is for a thread of its own.
    pub fn make(
        &self,
        file: &LiveFile,
        arguments: &Object,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult> {
        let order = CheckedArgs::check(&TOOL, arguments)?.question()?;
        let cancelled = context.ct.clone();
        let prepared = file.source.prepare(None, &|| cancelled.is_cancelled())?;
        let progress = |done: usize, total: usize| {
            if let Some(token) = context.meta.get_progress_token() {
                let note =
                    ProgressNotificationParam::new(token, done as f64).with_total(total as f64);
                let _ = Handle::current().block_on(context.peer.notify_progress(note));
            }
        };
        let watch = Watch::new(move || cancelled.is_cancelled());
        let data = file.dataset_at(&prepared.path)?;
        // One call at a time, so that two never take the same name.
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut made = make(&data, &order, &watch, &progress)?;

        let notice = prepared.notice;
        let remedy = notice
            .instead_of_flag
            .and_then(|instead| instead(&made.summary));
        made.caveats
            .extend(notice.caveats.into_iter().chain(remedy));
        if let Some(lead) = notice.lead {
            made.summary = format!("{lead} {}", made.summary);
        }
        let link = |document: &Document| {
            let resource = Resource::new(uri(document), &document.name);
            ContentBlock::resource_link(resource.with_mime_type(document.format.media_type()))
        };
        let links = Vec::from_iter(made.files.iter().map(link));
        known.extend(made.files.iter().map(|own| (uri(own), own.clone())));
        made.files.truncate(FILES_LISTED);
        let mut result = CallToolResult::structured(serde_json::to_value(made)?);
        result.content.extend(links);
        Ok(result)
    }

    /// `None` for a link that this session did not give.
    pub fn read(&self, uri: &str) -> Option<Result<ResourceContents>> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(uri).map(|document| contents(document, uri))
    }
}

fn contents(Document { path, format, .. }: &Document, uri: &str) -> Result<ResourceContents> {
    let unreadable = |error| Error::reading(path, error);
    let file = path.symlink_metadata().map_err(unreadable)?;
    if !file.is_file() || path.parent().is_some_and(|folder| folder.is_symlink()) {
        fail!(
            "{} is no longer the file that was written. Make it again.",
            path.display()
        );
    }
    if file.len() >> 20 >= MOST_MIB_READ {
        fail!(
            "{} is over {MOST_MIB_READ} MiB. Open it from its folder.",
            path.display()
        );
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    let contents = match format {
        Format::Html | Format::Csv => ResourceContents::text(String::from_utf8_lossy(&bytes), uri),
        _ => ResourceContents::blob(Base64::encode_string(&bytes), uri),
    };
    Ok(contents.with_mime_type(format.media_type()))
}

fn uri(document: &Document) -> String {
    let mut uri = String::from(if cfg!(windows) { "file:///" } else { "file://" });
    for &byte in document.path.as_os_str().as_encoded_bytes() {
        match byte {
            _ if std::path::is_separator(byte.into()) => uri.push('/'),
            _ if byte.is_ascii_alphanumeric() || b"-._~:".contains(&byte) => uri.push(byte.into()),
            _ => uri += &format!("%{byte:02X}"),
        }
    }
    uri
}
