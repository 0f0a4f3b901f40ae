//! A question as MCP and the terminal call it: JSON in, and its own fields as JSON out.

use std::any::Any;

use schemars::Schema;
use serde_json::{Value, json};

use super::checked_args::CheckedArgs;
use super::context::CallOptions;
use super::declaration::{Declaration, Object, object, object_schema, schema_of};
use super::envelope::{Answer, Envelope, Question, run};
use super::fit;
use super::page::Page;
use super::refusal::Refusal;
use super::script::Script;
use crate::error::Result;
use crate::store::dataset::Dataset;
use crate::store::meta::Meta;

const DEFAULT_PAGE: usize = 50;
const BULK_PAGE: usize = 20_000;

pub struct Tool {
    pub declaration: Declaration,
    pub body_schema: fn() -> Schema,
    pinned: fn(&CheckedArgs, &Meta, i64) -> Result<Object>,
    run: fn(&CheckedArgs, &Dataset, &CallOptions, Page) -> Result<Called>,
}

/// An answer whose own fields have become JSON.
pub struct Called {
    pub answer: Answer<Object>,
    pub refusal: Option<Box<Refusal>>,
    /// `None` for a tool with no pages, and `Some(None)` on the last page.
    pub next_cursor: Option<Option<String>>,
    pub given: CheckedArgs,
    /// Its own fields as they were, for a face that draws them. A refusal has none.
    typed: Option<Box<dyn Any>>,
}

fn run_as<Q: Question>(
    given: &CheckedArgs,
    data: &Dataset,
    conditions: &CallOptions,
    page: Page,
) -> Result<Called> {
    let question = given.question::<Q>()?;
    let Answer {
        body,
        mut envelope,
        lists,
        script,
    } = run(&question, given, data, conditions, page, |cx| {
        question.answer(cx)
    })?;
    let (body, typed, refusal, script) = match body {
        Ok(body) => (object(&body)?, Some(Box::new(body) as _), None, script),
        Err(refusal) => (object(&refusal)?, None, Some(refusal), Script::default()),
    };
    let doubts = envelope.doubts.as_deref().unwrap_or_default();
    super::notice::add_remedies(&conditions.notice, &body, doubts, &mut envelope.caveats);
    Ok(Called {
        answer: Answer {
            body,
            envelope,
            lists,
            script,
        },
        refusal,
        next_cursor: None,
        given: given.clone(),
        typed,
    })
}

impl Tool {
    pub const fn of<Q: Question>() -> Self {
        Self {
            declaration: Q::TOOL,
            body_schema: schema_of::<Q::Body>,
            pinned: |given, meta, now| given.question::<Q>()?.pinned(meta, now),
            run: run_as::<Q>,
        }
    }

    /// `Err` is a bad argument or a failure; a refusal is `Ok`.
    pub fn call(
        &self,
        data: &Dataset,
        arguments: &Object,
        conditions: &CallOptions,
    ) -> Result<Called> {
        let given = CheckedArgs::check(self, arguments)?;
        let now = given.now();
        let pinned = (self.pinned)(&given, &data.sealed.meta, now)?;
        let asked_at = if pinned.is_empty() {
            String::new()
        } else {
            format!(".{now}")
        };
        let given = given.with(pinned);
        let cursor_tag = given.cursor_tag(self, &data.sealed.seal);
        let page = given.page(
            &cursor_tag,
            if conditions.bulk {
                BULK_PAGE
            } else {
                DEFAULT_PAGE
            },
        )?;
        let mut called = (self.run)(&given, data, conditions, page)?;
        let is_brief = conditions.is_for_model && !given.has_limit();
        let next_offset = fit::fit(&mut called.answer, page, conditions.bulk, is_brief);
        if self.is_paged() && called.refusal.is_none() {
            called.next_cursor =
                Some(next_offset.map(|offset| format!("{offset}.{cursor_tag}{asked_at}")));
        }
        Ok(called)
    }

    /// A refusal must fit it too, so only the envelope is required. What lies within a field is left open: spelt
    /// out, it would be most of the tool list.
    pub fn output_schema(&self) -> Object {
        let mut properties = Object::new();
        for mut schema in [
            (self.body_schema)(),
            schema_of::<Refusal>(),
            schema_of::<Envelope>(),
        ] {
            if let Some(Value::Object(fields)) = schema.remove("properties") {
                properties.extend(fields.into_iter().map(|(name, mut field)| {
                    if let Some(field) = field.as_object_mut() {
                        field.retain(|key, _| {
                            ["type", "description", "enum"].contains(&key.as_str())
                        });
                    }
                    (name, field)
                }));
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
}

impl std::ops::Deref for Tool {
    type Target = Declaration;

    fn deref(&self) -> &Declaration {
        &self.declaration
    }
}

impl Called {
    /// `None` for a refusal, or the answer to another question.
    pub fn take_body<Q: Question>(&mut self) -> Option<Q::Body> {
        self.typed.take()?.downcast().ok().map(|body| *body)
    }

    pub fn next_cursor(&self) -> Option<&str> {
        self.next_cursor.as_ref()?.as_deref()
    }

    /// The summary leads and the provenance closes, for a reader who stops early.
    pub fn into_json(self) -> Result<Value> {
        let mut envelope = object(&self.answer.envelope)?;
        let summary = envelope.shift_remove_entry("summary");
        let cursor = self
            .next_cursor
            .map(|cursor| ("next_cursor".into(), cursor.into()));
        Ok(summary
            .into_iter()
            .chain(self.answer.body)
            .chain(cursor)
            .chain(envelope)
            .collect::<Object>()
            .into())
    }
}
