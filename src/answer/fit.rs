//! Keeps an answer under 32 KB, and says what that left out.

use serde_json::Value;

use super::ask::Page;
use super::tool::Object;
use crate::model::words::{clip_to, number};

/// Leaves room under 32,000 bytes for the cursor and the notes on what was cut.
const BUDGET: usize = 30_500;
const MAX_STRING_CHARS: usize = 700;

pub fn clip_strings(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > MAX_STRING_CHARS => {
            *text = clip_to(text, MAX_STRING_CHARS)
        }
        Value::Array(items) => items.iter_mut().for_each(clip_strings),
        Value::Object(fields) => fields.values_mut().for_each(clip_strings),
        _ => {}
    }
}

fn size(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

pub fn fit(fields: &mut Object, paged: &[(&str, usize)], page: Page, cursor_tag: &str, bulk: bool) {
    let mut over = if bulk {
        0
    } else {
        size(fields).saturating_sub(BUDGET)
    };
    let mut notes = Vec::new();

    let length = |fields: &Object, name: &str| {
        fields
            .get(name)
            .and_then(Value::as_array)
            .map_or(0, Vec::len)
    };
    let mut shown = paged
        .iter()
        .map(|(name, _)| length(fields, name))
        .max()
        .unwrap_or(0);
    while over > 0 && shown > 1 {
        shown -= 1;
        for (name, _) in paged {
            let list = fields
                .get_mut(*name)
                .and_then(Value::as_array_mut)
                .filter(|list| list.len() > shown);
            over = over.saturating_sub(list.and_then(Vec::pop).map_or(0, |item| size(&item)));
        }
    }
    let end = page.offset + shown;
    for (name, total) in paged.iter().filter(|(_, total)| *total > end && shown > 0) {
        let [first, last, total] = [page.offset + 1, end, *total].map(|place| number(place as u64));
        notes.push(format!(
            "{name} holds items {first} to {last} of {total}; pass next_cursor as cursor for more."
        ));
        fields.insert("next_cursor".into(), format!("{end}.{cursor_tag}").into());
    }

    let mut cut: Vec<String> = Vec::new();
    while over > 0 {
        let unpaged = fields
            .iter_mut()
            .filter(|(name, _)| paged.iter().all(|(paged, _)| paged != name) && *name != "caveats");
        let lists = unpaged.filter_map(|(name, value)| Some((name, largest_list(value)?)));
        let Some((name, list)) = lists.max_by_key(|(_, list)| size(list)) else {
            break;
        };
        let keep = list.len() * 3 / 4;
        while over > 0 && list.len() > keep {
            over = over.saturating_sub(list.pop().map_or(0, |item| size(&item)));
        }
        if !cut.contains(name) {
            cut.push(name.clone());
        }
    }
    notes.extend(
        cut.iter()
            .map(|name| format!("{name} was cut short to keep the answer under 32 KB.")),
    );
    if let Some(Value::Array(caveats)) = fields.get_mut("caveats") {
        caveats.extend(notes.into_iter().map(Value::from));
    }
    // Only a huge argument, echoed in the command, can be left over.
    if over > 0
        && let Some(provenance) = fields.get_mut("provenance")
    {
        clip_strings(provenance);
    }
}

fn largest_list(value: &mut Value) -> Option<&mut Vec<Value>> {
    match value {
        Value::Array(items) if !items.is_empty() => Some(items),
        Value::Object(fields) => fields
            .values_mut()
            .filter_map(largest_list)
            .max_by_key(size),
        _ => None,
    }
}
