//! Marks fields that were added after a list was released, so that its CSV can put them last.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;

const KEY: &str = "$comment";
const MARK: &str = "since 0.2";

/// A field, or every field of a struct that is flattened in.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(transparent)]
pub struct Added<T>(pub T);

pub fn is_added(schema: &Value) -> bool {
    schema[KEY] == MARK
}

impl<T> std::ops::Deref for Added<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: JsonSchema> JsonSchema for Added<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Added{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        match schema.get_mut("properties").and_then(Value::as_object_mut) {
            Some(fields) => fields
                .values_mut()
                .for_each(|field| field[KEY] = MARK.into()),
            None => drop(schema.insert(KEY.into(), MARK.into())),
        }
        schema
    }
}
