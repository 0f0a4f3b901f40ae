//! Lines of JSON-RPC. Whatever is asked gets a reply, so that no client waits in vain.

use std::collections::{HashSet, VecDeque};
use std::io::{self, BufRead, Read, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, Implementation, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

const MAX_LINE_BYTES: usize = 1 << 20;
/// A batch's replies are held until the last is ready.
const MAX_BATCH: usize = 32;
/// A reply is written in pieces, so that a slow reader can be told from one that has stopped.
const PIECE_BYTES: usize = 16 << 10;

pub fn identity() -> Implementation {
    Implementation::new("tripseal", env!("CARGO_PKG_VERSION"))
}

/// A last line needs no line end. An overlong one is cut at the limit.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input
        .take(MAX_LINE_BYTES as u64)
        .read_until(b'\n', &mut line)?;
    if is_cut(&line) {
        input.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then_some(line))
}

fn is_cut(line: &[u8]) -> bool {
    line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n")
}

pub fn write_line(message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut output = io::stdout().lock();
    let written = line.chunks(PIECE_BYTES).try_for_each(|piece| {
        *writing_since() = Some(Instant::now());
        output.write_all(piece).and_then(|()| output.flush())
    });
    *writing_since() = None;
    written
}

/// When the piece of a reply that the client has yet to take was offered to it.
pub fn writing_since() -> MutexGuard<'static, Option<Instant>> {
    static SINCE: Mutex<Option<Instant>> = Mutex::new(None);
    SINCE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether `line` is a ping or a cancellation.
pub fn is_urgent(line: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Head {
        method: String,
    }
    serde_json::from_slice(line)
        .is_ok_and(|Head { method }| method == "ping" || method == "notifications/cancelled")
}

#[derive(Default)]
pub struct Wire {
    batches: Vec<Batch>,
    /// The version that `initialize` asked for. From 2026-07-28 there is no such call.
    greeted_with: Option<String>,
}

/// Protocol 2025-03-26 lets a client send a list of messages, which is answered by one list.
#[derive(Default)]
struct Batch {
    awaited: HashSet<RequestId>,
    replies: Vec<Value>,
}

impl Wire {
    /// The messages on `line`. What is not one is answered here.
    pub fn parse(&mut self, line: &[u8]) -> VecDeque<ClientJsonRpcMessage> {
        let text = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(line)
            .trim_ascii();
        let parsed = match serde_json::from_slice(text) {
            _ if text.is_empty() => Ok(None),
            _ if is_cut(line) => Err(invalid(
                id_before_cut(text),
                format!("a request is at most {} MiB", MAX_LINE_BYTES >> 20),
            )),
            Ok(Value::Array(items)) if (1..=MAX_BATCH).contains(&items.len()) => {
                return self.open_batch(items);
            }
            Ok(Value::Array(_)) => Err(invalid(
                None,
                format!("a batch holds from 1 to {MAX_BATCH} messages"),
            )),
            Ok(value) => message(value),
            Err(why) => Err(error_reply(
                None,
                ErrorData::parse_error(format!("not JSON: {why}"), None),
            )),
        };
        if let Ok(Some(JsonRpcMessage::Request(call))) = &parsed
            && let ClientRequest::InitializeRequest(greeting) = &call.request
        {
            self.greeted_with = Some(greeting.params.protocol_version.to_string());
        }
        parsed
            .unwrap_or_else(|reply| write_line(&self.in_its_protocol(reply)).ok().and(None))
            .into_iter()
            .collect()
    }

    fn in_its_protocol(&self, mut reply: Value) -> Value {
        let version = self.greeted_with.as_deref();
        // JSON-RPC writes null for an id that it could not read. The newer schemas allow none.
        if version.is_none_or(|version| version >= "2025-11-25")
            && let Some(fields) = reply.as_object_mut()
        {
            fields.retain(|name, value| name != "id" || !value.is_null());
        }
        // With no handshake, each result says who gave it.
        if version.is_none()
            && let Some(result) = reply.get_mut("result")
        {
            result["_meta"]["io.modelcontextprotocol/serverInfo"] = json!(identity());
        }
        reply
    }

    fn open_batch(&mut self, items: Vec<Value>) -> VecDeque<ClientJsonRpcMessage> {
        let (mut batch, mut messages) = (Batch::default(), VecDeque::new());
        for item in items {
            match message(item) {
                Ok(message) => messages.extend(message),
                Err(reply) => batch.replies.push(self.in_its_protocol(reply)),
            }
        }
        batch
            .awaited
            .extend(messages.iter().filter_map(|message| match message {
                JsonRpcMessage::Request(call) => Some(call.id.clone()),
                _ => None,
            }));
        self.batches.push(batch);
        let _ = self.write_finished();
        messages
    }

    /// Ends the call `id`, with no reply if it was cancelled.
    pub fn settle(
        &mut self,
        id: &RequestId,
        reply: Option<&ServerJsonRpcMessage>,
    ) -> io::Result<()> {
        let reply = reply
            .map(serde_json::to_value)
            .transpose()?
            .map(|reply| self.in_its_protocol(reply));
        let Some(batch) = self
            .batches
            .iter_mut()
            .find(|batch| batch.awaited.contains(id))
        else {
            return reply.as_ref().map_or(Ok(()), write_line);
        };
        batch.awaited.remove(id);
        batch.replies.extend(reply);
        self.write_finished()
    }

    fn write_finished(&mut self) -> io::Result<()> {
        let finished = self
            .batches
            .extract_if(.., |batch| batch.awaited.is_empty());
        finished
            .filter(|batch| !batch.replies.is_empty())
            .try_for_each(|batch| write_line(&batch.replies))
    }
}

/// The error is the reply to send.
fn message(mut value: Value) -> Result<Option<ClientJsonRpcMessage>, Value> {
    // Some hosts write null for no arguments.
    if let Some(params) = value.get_mut("params").and_then(Value::as_object_mut) {
        params.retain(|name, value| name != "arguments" || !value.is_null());
    }
    match ClientJsonRpcMessage::deserialize(&value) {
        // This server asks the client nothing, so it has no use for replies.
        Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => Ok(None),
        Ok(message) => Ok(Some(message)),
        // A notification is never answered.
        Err(_) if value.get("id").is_none() && value["method"].is_string() => Ok(None),
        Err(_) => {
            let id = RequestId::deserialize(&value["id"]).ok();
            Err(invalid(
                id,
                "not a JSON-RPC 2.0 request that this server knows".into(),
            ))
        }
    }
}

fn invalid(id: Option<RequestId>, why: String) -> Value {
    error_reply(id, ErrorData::invalid_request(why, None))
}

fn error_reply(id: Option<RequestId>, error: ErrorData) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": error })
}

fn id_before_cut(text: &[u8]) -> Option<RequestId> {
    struct Finder<'a>(&'a mut Option<RequestId>);
    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a request")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
            while fields
                .next_key::<String>()?
                .is_some_and(|name| name != "id")
            {
                fields.next_value::<IgnoredAny>()?;
            }
            *self.0 = Some(fields.next_value()?);
            Ok(())
        }
    }
    let mut id = None;
    // The text ends too soon, so this always fails; the id is kept if it came first.
    let _ = serde_json::Deserializer::from_slice(text).deserialize_map(Finder(&mut id));
    id
}
