//! Resources: the file's schema, its rules, and the text of every query.

use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};

use super::apps;
use super::live::LiveFile;
use crate::error::{Error, Result};
use crate::model::words::quoted;
use crate::store::dataset::Dataset;
use crate::store::{rows, sql_files};

const SCHEMA: &str = "tripseal://schema";
const RULES: &str = "tripseal://rules";
const QUERIES: &str = "tripseal://sql/";
const SQL: &str = "application/sql";
const MARKDOWN: &str = "text/markdown";

pub fn list() -> Vec<Resource> {
    let resource = |uri: &str, name: &str, about: &str, mime| {
        Resource::new(uri, name)
            .with_description(about)
            .with_mime_type(mime)
    };
    vec![
        resource(
            SCHEMA,
            "schema",
            "The sealed file's tables and views, with a comment on each column.",
            SQL,
        ),
        resource(
            RULES,
            "rules",
            "The definitions, settings and row rules under which the file was sealed.",
            MARKDOWN,
        ),
    ]
}

pub fn queries() -> ResourceTemplate {
    ResourceTemplate::new(format!("{QUERIES}{{+path}}"), "query")
        .with_description("A file of sql/, such as seal.sql. Its path completes as it is typed.")
        .with_mime_type(SQL)
}

pub fn read(uri: &str, file: &LiveFile) -> Result<ResourceContents, ErrorData> {
    let failed = |error: Error| ErrorData::internal_error(error.to_string(), None);
    let from_file = |make: fn(&Dataset) -> Result<String>| {
        file.dataset().and_then(|data| make(&data)).map_err(failed)
    };
    let query = || {
        sql_files()
            .into_iter()
            .find(|(name, _)| uri.strip_prefix(QUERIES) == Some(name))
    };
    let (text, mime) = match (uri, query()) {
        (apps::PAGE, _) => return apps::page().map_err(failed),
        (SCHEMA, _) => (from_file(schema)?, SQL),
        (RULES, _) => (from_file(rules)?, MARKDOWN),
        (_, Some((_, text))) => (text.to_owned(), SQL),
        _ => {
            return Err(ErrorData::resource_not_found(
                format!("there is no resource {}", quoted(uri)),
                None,
            ));
        }
    };
    Ok(ResourceContents::text(text, uri).with_mime_type(mime))
}

fn lines(data: &Dataset, query: &str) -> Result<String> {
    Ok(rows(&data.sealed.connect()?, query, [], |row| {
        row.get::<_, String>(0)
    })?
    .join("\n"))
}

fn schema(data: &Dataset) -> Result<String> {
    lines(
        data,
        "SELECT sql || ';' FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY type, name",
    )
}

fn rules(data: &Dataset) -> Result<String> {
    let policy = &data.policy;
    Ok(format!(
        "# Rules of this sealed file\n\n\
         - Delay is actual minus scheduled arrival, in whole seconds. Departure delay is shown, never scored.\n\
         - A trip is late at {}. A near miss is not late, but within two minutes of the threshold.\n\
         - Only clean rows enter figures. Percentiles interpolate, as a spreadsheet's PERCENTILE.INC does.\n\
         - Routes are judged against {}; exactly on target meets it.\n\
         - The verdict is too_few_trips under {} trips. {}\n\
         - A duplicate equals another row in route, vehicle, device, all four times and booked seats. The lowest \
         trip id stays.\n\n## Flags\n\n{}\n",
        policy.late_in_words(),
        policy.target_in_words(),
        policy.min_trips,
        policy.treatments_in_words(),
        lines(
            data,
            "SELECT '- `' || code || '` (' || severity || '): ' || explanation FROM rules ORDER BY severity, code"
        )?,
    ))
}
