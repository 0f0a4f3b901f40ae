//! Keeps an answer under 32 KB, and says what that left out.

use serde_json::Value;

use super::caveat::Pointer;
use super::declaration::Object;
use super::envelope::Answer;
use super::page::{Page, PagedList};
use crate::model::words::{clip_to, number};

/// Leaves room under 32,000 bytes for the cursor and the notes on what was cut.
const BUDGET: usize = 30_500;
/// The same for a brief page of trips, under 10,000.
const BRIEF_BUDGET: usize = 9_500;
const MAX_STRING_CHARS: usize = 700;

fn clip_strings(value: &mut Value) {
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

/// Gives the offset of the next page, if there is one.
pub fn fit(answer: &mut Answer<Object>, page: Page, bulk: bool, is_brief: bool) -> Option<usize> {
    let mut over = 0;
    if !bulk {
        answer.body.values_mut().for_each(clip_strings);
        let cursor = if answer.lists.is_empty() {
            ""
        } else {
            r#""next_cursor":null,"#
        };
        over = (size(answer) + cursor.len()).saturating_sub(BUDGET);
    }
    let is_brief = is_brief && answer.lists.iter().any(|list| list.field == "trips");
    if is_brief {
        let before = size(answer);
        shorten_page(
            &mut answer.body,
            &answer.lists,
            &mut before.saturating_sub(BRIEF_BUDGET),
        );
        over = over.saturating_sub(before - size(answer));
    }
    let Answer {
        body,
        envelope,
        lists,
        ..
    } = answer;
    let shown = shorten_page(body, lists, &mut over);
    let end = page.offset + shown;
    let mut next_offset = None;
    for PagedList { field, total } in lists.iter().filter(|list| list.total > end && shown > 0) {
        let [first, last, total] = [page.offset + 1, end, *total].map(|place| number(place as u64));
        envelope.caveats.push(
            Pointer::NextPage.after(format!("{field} holds items {first} to {last} of {total}")),
        );
        next_offset = Some(end);
    }
    for field in cut_other_lists(body, lists, &mut over) {
        envelope
            .caveats
            .push(format!("{field} was cut short to keep the answer under 32 KB.").into());
    }
    // Only a huge argument, echoed in the command, can be left over.
    if over > 0 {
        envelope.provenance.command = clip_to(&envelope.provenance.command, MAX_STRING_CHARS);
    }
    next_offset
}

/// Gives how many items the longest paged list keeps.
fn shorten_page(body: &mut Object, lists: &[PagedList], over: &mut usize) -> usize {
    let length = |list: &PagedList| body.get(list.field)?.as_array().map(Vec::len);
    let mut shown = lists.iter().filter_map(length).max().unwrap_or(0);
    while *over > 0 && shown > 1 {
        shown -= 1;
        for list in lists {
            let items = body.get_mut(list.field).and_then(Value::as_array_mut);
            let last = items.filter(|items| items.len() > shown).and_then(Vec::pop);
            *over = over.saturating_sub(last.map_or(0, |item| size(&item)));
        }
    }
    shown
}

/// Gives the fields that it cut.
fn cut_other_lists(body: &mut Object, paged: &[PagedList], over: &mut usize) -> Vec<String> {
    let mut cut = Vec::new();
    while *over > 0 {
        let unpaged = body
            .iter_mut()
            .filter(|(field, _)| paged.iter().all(|list| list.field != *field));
        let lists = unpaged.filter_map(|(field, value)| Some((field, largest_list(value)?)));
        let Some((field, list)) = lists.max_by_key(|(_, list)| size(list)) else {
            break;
        };
        let keep = list.len() * 3 / 4;
        while *over > 0 && list.len() > keep {
            *over = over.saturating_sub(list.pop().map_or(0, |item| size(&item)));
        }
        if !cut.contains(field) {
            cut.push(field.clone());
        }
    }
    cut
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
