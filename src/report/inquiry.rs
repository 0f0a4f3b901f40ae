//! Asks the tools about one period, unclipped.

use serde_json::Value;

use crate::answer::answer::{all_pages, answer};
use crate::answer::ask::Conditions;
use crate::answer::tool::{Object, Tool};
use crate::error::Result;
use crate::questions::trips::rank;
use crate::store::dataset::Dataset;

#[derive(Clone, Copy)]
pub struct Inquiry<'a> {
    pub data: &'a Dataset,
    /// `None` for the whole file.
    pub date_range: Option<&'a str>,
}

impl Inquiry<'_> {
    /// The first page of an answer, which may be a refusal.
    pub fn ask(self, tool: &Tool, arguments: Value) -> Result<Value> {
        let conditions = Conditions {
            bulk: true,
            ..Conditions::default()
        };
        Ok(
            answer(tool, self.data, &self.given(arguments), &conditions)?
                .fields
                .into(),
        )
    }

    /// An answer whose `lists` hold the items of all its pages.
    pub fn whole(self, tool: &Tool, arguments: Value, lists: &[&str]) -> Result<Value> {
        let mut whole = Value::Null;
        all_pages(
            tool,
            self.data,
            &self.given(arguments),
            &Conditions::default(),
            |page| {
                let page = Value::from(page.fields);
                if whole.is_null() {
                    whole = page;
                    return Ok(());
                }
                for list in lists {
                    if let Some(Value::Array(so_far)) = whole.get_mut(list) {
                        so_far.extend_from_slice(items(&page[list]));
                    }
                }
                Ok(())
            },
        )?;
        Ok(whole)
    }

    pub fn ranking(self) -> Result<Value> {
        self.whole(&rank::TOOL, Value::Null, &["ranked", "unranked"])
    }

    /// Null arguments are left out.
    fn given(self, arguments: Value) -> Object {
        let mut given = if let Value::Object(fields) = arguments {
            fields
        } else {
            Object::new()
        };
        given.insert("date_range".into(), self.date_range.into());
        given.retain(|_, value| !value.is_null());
        given
    }
}

/// The items of a list; none of anything else.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Whether a set of figures rests on any row, clean or not.
pub fn has_rows(figures: &Value) -> bool {
    ["trip_count", "flagged_or_excluded_count"]
        .iter()
        .any(|count| figures[count].as_u64() > Some(0))
}
