//! A question's declaration. MCP, the terminal and the docs are all made from it.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::argument::Argument;
use crate::error::Result;
use crate::model::capability::{Capabilities, Capability};

pub type Object = Map<String, Value>;

pub struct Declaration {
    pub name: &'static str,
    /// The subcommand.
    pub command: &'static str,
    /// One line.
    pub title: &'static str,
    /// For an agent choosing a tool. Hosts cut it at 2 KB.
    pub description: &'static str,
    /// What follows the subcommand in the help's example.
    pub example: &'static str,
    pub arguments: fn() -> Vec<Argument>,
    pub needs: &'static [Capability],
    pub shows: &'static [Show],
}

/// How part of an answer reads as a table. Paths are field names joined by `/`; `a|b` is `b` where `a` is null.
pub enum Show {
    /// Labels and the paths of their values.
    Facts(&'static [(&'static str, &'static str)]),
    /// The list at `path` (where that passes through a list, those of all its items), with headings and paths within each item.
    List {
        title: &'static str,
        path: &'static str,
        columns: &'static [(&'static str, &'static str)],
    },
}

/// The fields of a struct.
pub fn object(fields: &impl Serialize) -> Result<Object> {
    match serde_json::to_value(fields)? {
        Value::Object(fields) => Ok(fields),
        _ => Ok(Object::new()),
    }
}

/// With no `$ref`, which some hosts cannot follow.
pub fn schema_of<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft07()
        .for_serialize()
        .with(|settings| settings.inline_subschemas = true);
    // Validators warn of formats such as "uint64". "readOnly" would only say that no query's row gave the field.
    let without_format = schemars::transform::RecursiveTransform(|schema: &mut Schema| {
        schema.remove("format");
        schema.remove("readOnly");
    });
    settings
        .with_transform(without_format)
        .into_generator()
        .into_root_schema_for::<T>()
}

impl Declaration {
    pub fn lacks(&self, capabilities: &Capabilities) -> Option<Capability> {
        capabilities.first_lacking(self.needs)
    }

    pub fn input_schema(&self) -> Object {
        let properties: Object = (self.arguments)()
            .iter()
            .map(|argument| (argument.name.into(), argument.schema()))
            .collect();
        let required: Vec<_> = (self.arguments)()
            .iter()
            .filter(|argument| argument.required)
            .map(|argument| argument.name)
            .collect();
        object_schema(properties, &required, false)
    }

    pub fn is_paged(&self) -> bool {
        (self.arguments)()
            .iter()
            .any(|argument| argument.name == "cursor")
    }
}

pub(super) fn object_schema(properties: Object, required: &[&str], is_open: bool) -> Object {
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
