//! What the timetable adds to answers that know only the export.

use schemars::Schema;
use serde_json::{Value, json};

use super::delivered;
use super::feed_report::{self, Facts};
use crate::answer::answer::answer;
use crate::answer::ask::Ask;
use crate::answer::refusal::{Halt, Outcome};
use crate::answer::tool::{Object, Tool, schema_of};
use crate::error::Result;
use crate::model::capability::TRIPS;
use crate::model::capability::{OF_FEEDS, SERVICE_DELIVERED, TIMETABLE};
use crate::model::words::{agree, count, number};
use crate::questions::timetable::shared::delivered::{Subject, compare, compared_part};
use crate::store::dataset::Dataset;

/// Answers `tool`, which is about one route or the network, with a caveat for the trips that the export left out.
pub fn with_absent_trips(tool: &Tool, ask: &mut Ask<'_>) -> Outcome<Object> {
    let fields = (tool.answer)(ask)?;
    if ask.dates.is_none()
        || fields.contains_key("refused")
        || !ask.data.capabilities.has(SERVICE_DELIVERED)
    {
        return Ok(fields);
    }
    let unknown = "Whether the export left trips out cannot be told.";
    let route = ask
        .arguments
        .text("route_id")
        .and_then(|name| ask.data.routes.find(name).ok());
    let subject = match route {
        Some(route) => Subject::linked_to(ask, &route.id)?,
        None => Some(Subject::network(ask)),
    };
    let Some(subject) = subject else {
        ask.caveat(format!(
            "{unknown} The timetable has no route that matches this one."
        ));
        return Ok(fields);
    };
    // The script is for this answer's own figures; get_service_delivered has one for these.
    let script = std::mem::take(&mut ask.script);
    for dates in [ask.dates, ask.baseline].into_iter().flatten() {
        match compare(ask, &subject.route_numbers, dates, drop) {
        Ok(counts) if counts.absent_count == 0 => {}
        Ok(counts) => ask.caveat(format!(
            "{} had {} for {}, of which {} {} absent from the export and in no figure here; whether {} ran is \
             not known. See get_service_delivered.",
            subject.name,
            count(counts.timetabled_count, "timetabled trip"),
 compared_part(ask, dates),
            number(counts.absent_count),
            agree(counts.absent_count, "is", "are"),
            agree(counts.absent_count, "it", "they"),
        )),
        Err(Halt::Refused(refusal)) => ask.caveat(format!("{unknown} {}", refusal.reason)),
        Err(failure) => return Err(failure),
    }
    }
    ask.script = script;
    Ok(fields)
}

/// Answers `tool`, which describes the file, with the feed and what it cannot answer.
pub fn with_feed(tool: &Tool, ask: &mut Ask<'_>) -> Outcome<Object> {
    let (mut fields, data) = ((tool.answer)(ask)?, ask.data);
    let has_feed = data.capabilities.has(TIMETABLE);
    let relevant: &[_] = if has_feed {
        &OF_FEEDS
    } else {
        &[TIMETABLE, SERVICE_DELIVERED]
    };
    if let Some(Value::Array(cannot_answer)) = fields.get_mut("cannot_answer") {
        let lacking = relevant
            .iter()
            .filter(|&&capability| !data.capabilities.has(capability));
        cannot_answer.extend(lacking.map(|capability| capability.without.into()));
    }
    if has_feed {
        let facts = Facts::of(&data.sealed.meta);
        ask.summary = format!("{} {}", ask.summary, facts.sentences());
        if !data.capabilities.has(TRIPS) {
            ask.dates = facts.valid_dates;
        }
        fields.insert("timetable".into(), json!(facts));
    }
    Ok(fields)
}

/// The schema of what [`with_feed`] answers.
pub fn schema_with_feed(tool: &Tool) -> Schema {
    let (mut schema, mut facts) = ((tool.body_schema)(), schema_of::<Facts>());
    facts.remove("$schema");
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.insert("timetable".into(), facts.into());
    }
    schema
}

/// What `ingest` says of the feed, and of the export against it.
pub fn after_ingest(data: &Dataset) -> Result<Vec<String>> {
    let mut paragraphs = Vec::new();
    let next_steps = [
        (feed_report::TOOL, "lists each file and faulty row"),
        (delivered::TOOL, "lists the trips"),
    ];
    for (tool, next_step) in next_steps
        .iter()
        .filter(|(tool, _)| tool.lacks(&data.capabilities).is_none())
    {
        let answer = answer(
            tool,
            data,
            &Object::from_iter([("limit".into(), 1.into())]),
            &Default::default(),
        )?;
        let summary = answer
            .fields
            .get("summary")
            .and_then(Value::as_str)
            .unwrap_or_default();
        paragraphs.push(match answer.is_refusal() {
            true => summary.to_owned(),
            false => format!("{summary} `tripseal {}` {next_step}.", tool.command),
        });
    }
    Ok(paragraphs)
}
