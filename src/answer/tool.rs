//! A question's declaration. MCP, the terminal and the docs are all made from it.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::answer::Envelope;
use super::argument::Argument;
use super::ask::Ask;
use super::refusal::{Outcome, Refusal};
use crate::error::Error;
use crate::model::capability::{Capabilities, Capability};

pub type Object = Map<String, Value>;

pub struct Tool {
    pub name: &'static str,
    /// The subcommand.
    pub command: &'static str,
    /// One line.
    pub title: &'static str,
    /// For an agent choosing a tool. Hosts cut it at 2 KB.
    pub description: &'static str,
    /// What follows the subcommand in the help's example.
    pub example: &'static str,
    pub arguments: &'static [Argument],
    pub needs: &'static [Capability],
    pub shows: &'static [Show],
    pub answer: fn(&mut Ask<'_>) -> Outcome<Object>,
    pub body_schema: fn() -> Schema,
}

/// How part of an answer reads as a table. Paths are field names joined by `/`.
pub enum Show {
    /// Labels and the paths of their values.
    Facts(&'static [(&'static str, &'static str)]),
    /// The list at `path`, with headings and paths within each item.
    List {
        title: &'static str,
        path: &'static str,
        columns: &'static [(&'static str, &'static str)],
    },
}

/// A typed answer as the fields that join the envelope.
pub fn body(answer: impl Serialize) -> Outcome<Object> {
    match serde_json::to_value(answer).map_err(Error::from)? {
        Value::Object(fields) => Ok(fields),
        _ => Ok(Object::new()),
    }
}

/// With no `$ref`, which some hosts cannot follow.
pub fn schema_of<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft07()
        .for_serialize()
        .with(|settings| settings.inline_subschemas = true);
    // Validators warn of formats such as "uint64".
    let without_format = schemars::transform::RecursiveTransform(|schema: &mut Schema| {
        drop(schema.remove("format"))
    });
    settings
        .with_transform(without_format)
        .into_generator()
        .into_root_schema_for::<T>()
}

impl Tool {
    pub fn lacks(&self, capabilities: &Capabilities) -> Option<Capability> {
        self.needs
            .iter()
            .copied()
            .find(|&need| !capabilities.has(need))
    }

    pub fn input_schema(&self) -> Object {
        let properties: Object = self
            .arguments
            .iter()
            .map(|argument| (argument.name.into(), argument.schema()))
            .collect();
        let required: Vec<_> = self
            .arguments
            .iter()
            .filter(|argument| argument.required)
            .map(|argument| argument.name)
            .collect();
        object_schema(properties, &required, false)
    }

    /// A refusal must fit it too, so only the envelope is required.
    pub fn output_schema(&self) -> Object {
        let mut properties = Object::new();
        for mut schema in [
            (self.body_schema)(),
            schema_of::<Refusal>(),
            schema_of::<Envelope>(),
        ] {
            if let Some(Value::Object(fields)) = schema.remove("properties") {
                properties.extend(fields);
            }
        }
        if self.is_paged() {
            properties.insert("next_cursor".into(), json!({ "type": ["string", "null"] }));
        }
        object_schema(
            properties,
            &["summary", "caveats", "dates", "provenance"],
            true,
        )
    }

    pub fn is_paged(&self) -> bool {
        self.arguments
            .iter()
            .any(|argument| argument.name == "cursor")
    }
}

fn object_schema(properties: Object, required: &[&str], is_open: bool) -> Object {
    let mut schema = Object::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.into()),
    ]);
    if !required.is_empty() {
        schema.insert("required".into(), json!(required));
    }
    schema.insert("additionalProperties".into(), is_open.into());
    schema
}
