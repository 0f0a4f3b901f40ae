//! A bare MCP client, to see exactly what is on the wire. The official clients are in `tests/clients/`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::Folder;

pub struct Client {
    pub child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    last_id: u64,
    /// The reply to `initialize`.
    pub greeting: Value,
}

pub fn request(id: u64, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

pub fn call(id: u64, tool: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({ "name": tool, "arguments": arguments }),
    )
}

pub fn initialize(version: &str) -> Value {
    json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } })
}

impl Client {
    /// Runs `tripseal serve` with `flags`, and says nothing yet.
    pub fn silent(folder: &Folder, flags: &[&str]) -> Self {
        let mut command = folder.command(&[&["serve"], flags].concat());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, output) = (
            child.stdin.take(),
            BufReader::new(child.stdout.take().unwrap()),
        );
        Self {
            child,
            input,
            output,
            last_id: 0,
            greeting: Value::Null,
        }
    }

    pub fn start(folder: &Folder, flags: &[&str]) -> Self {
        let mut client = Self::silent(folder, flags);
        client.greeting = client.request("initialize", initialize("2025-11-25"))["result"].take();
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        self.input
            .as_mut()
            .unwrap()
            .write_all(format!("{line}\n").as_bytes())
            .unwrap();
    }

    /// The next message, or `None` once the server has closed its output.
    pub fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        (self.output.read_line(&mut line).unwrap() > 0)
            .then(|| serde_json::from_str(&line).expect("only protocol"))
    }

    /// The whole reply, passing over notifications.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(request(self.last_id, method, params));
        let id = self.last_id;
        std::iter::from_fn(|| self.receive())
            .find(|message| message["id"] == id)
            .expect("a reply")
    }

    /// The tool's result, which may be an `isError` one.
    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )["result"]
            .take()
    }

    /// The structured answer, which must be in the text too.
    #[track_caller]
    pub fn ask(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.result(tool, arguments);
        assert_eq!(result["isError"], false, "{result}");
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(text.len() <= 32_000, "{tool} gave {} bytes", text.len());
        assert_eq!(
            serde_json::from_str::<Value>(text).unwrap(),
            result["structuredContent"]
        );
        result["structuredContent"].take()
    }

    /// The message of an `isError` result, which must carry no figures.
    #[track_caller]
    pub fn error(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert!(
            result["isError"] == true && result.get("structuredContent").is_none(),
            "{result}"
        );
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    pub fn tools(&mut self) -> Vec<String> {
        super::column(
            &self.request("tools/list", json!({}))["result"]["tools"],
            "name",
        )
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
