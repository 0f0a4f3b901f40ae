//! Lines of JSON-RPC. Whatever is asked gets a reply, so that no client waits in vain.

use std::collections::{HashSet, VecDeque};
use std::io::{self, BufRead, Read, Write};

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

const MAX_LINE_BYTES: usize = 1 << 20;
/// A batch's replies are held until the last is ready.
const MAX_BATCH: usize = 32;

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
    output.write_all(&line)?;
    output.flush()
}

#[derive(Default)]
pub struct Wire {
    batches: Vec<Batch>,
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
        parsed
            .unwrap_or_else(|reply| write_line(&reply).ok().and(None))
            .into_iter()
            .collect()
    }

    fn open_batch(&mut self, items: Vec<Value>) -> VecDeque<ClientJsonRpcMessage> {
        let (mut batch, mut messages) = (Batch::default(), VecDeque::new());
        for item in items {
            match message(item) {
                Ok(message) => messages.extend(message),
                Err(reply) => batch.replies.push(reply),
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
        let Some(batch) = self
            .batches
            .iter_mut()
            .find(|batch| batch.awaited.contains(id))
        else {
            return reply.map_or(Ok(()), write_line);
        };
        batch.awaited.remove(id);
        batch
            .replies
            .extend(reply.map(serde_json::to_value).transpose()?);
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
