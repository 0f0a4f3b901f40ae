//! One reading statement of the caller's own. It goes round every refusal, so it is off unless asked for.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::answer::argument::{Argument, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Halt, Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::answer::watch::Watch;
use crate::error::{Error, Result, fail};
use crate::model::words::{clip_to, count, hex};
use crate::store::dataset::Dataset;

const DEADLINE: Duration = Duration::from_secs(5);
const MAX_HEAP_BYTES: i64 = 64 << 20;
const MAX_VALUE_BYTES: i32 = 256 << 10;
const MAX_COLUMNS: i32 = 100;
const MAX_CELL_CHARS: usize = 500;
const MAX_RESULT_BYTES: usize = 24_000;

const TOOL: Declaration = Declaration {
    name: "run_sql",
    command: "sql",
    title: "Run one reading SQL statement",
    description: "Runs one SELECT against the sealed file (SQLite; the resource tripseal://schema explains every \
                  column), for up to 5 seconds. Its result is not an official figure: it applies none of the rules, \
                  caveats or refusals. Use it only where no other tool fits, and never to get round a refusal.",
    example: "\"SELECT * FROM route_summary\"",
    arguments: RunSql::arguments,
    needs: &[],
    shows: &[Show::List {
        title: "",
        path: "rows",
        columns: &[],
    }],
};

#[derive(Serialize, JsonSchema)]
pub struct Rows {
    /// Always false.
    official: bool,
    columns: Vec<String>,
    #[schemars(schema_with = "rows_schema")]
    rows: Vec<Vec<Value>>,
    /// True where the statement had more rows.
    truncated: bool,
}

fn rows_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "type": "array", "items": { "type": "array", "items": { "type": ["string", "number", "null"] } } })
}

/// A connection of its own, which can read and do nothing else: being read-only would not stop
/// ATTACH, VACUUM INTO or a temporary table.
fn confined(data: &Dataset) -> Result<Connection> {
    let mut connection = data.sealed.connect()?;
    connection.pragma_update(None, "temp_store", "memory")?;
    connection.pragma_update(None, "hard_heap_limit", MAX_HEAP_BYTES)?;
    // Parsing the schema is subject to the limits below, so have it done first.
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    for (limit, value) in [
        (Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES),
        (Limit::SQLITE_LIMIT_COLUMN, MAX_COLUMNS),
        (Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 200),
        (Limit::SQLITE_LIMIT_ATTACHED, 0),
    ] {
        connection.set_limit(limit, value)?;
    }
    connection.authorizer(Some(|context: AuthContext<'_>| match context.action {
        AuthAction::Function {
            function_name: "load_extension" | "fts3_tokenizer",
        } => Authorization::Deny,
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Recursive
        | AuthAction::Function { .. } => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    Ok(connection)
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct RunSql {
        sql: String = Argument::text("One SELECT statement.").with_flag("query").positional(),
        ..[LIMIT.meaning("The most rows to return (default 50).")],
    }
}

impl Question for RunSql {
    const TOOL: Declaration = TOOL;
    type Body = Rows;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Rows>> {
        let mut connection = confined(cx.data)?;
        let watch = cx.conditions.watch.within(DEADLINE);
        // Often, because a single step over long text can be slow.
        watch.guard(&mut connection, 20)?;
        let most_bytes = if cx.conditions.bulk {
            MAX_HEAP_BYTES as usize
        } else {
            MAX_RESULT_BYTES
        };
        let sql = self.sql.clone();
        let most_rows = cx.page.limit;
        let found = until_stopped(&watch, move || {
            read(&connection, &sql, most_rows, most_bytes)
        })?;
        let found = found.or_else(|error| {
            // A statement that was interrupted failed for that reason, whatever SQLite says.
            watch.check()?;
            Err(explain(error))
        })?;
        let mut remarks = Remarks::default();
        let summary = format!(
            "Not an official figure: the statement gave {}.",
            count(found.rows.len() as u64, "row")
        );
        remarks.caveat(
            "This applied none of tripseal's rules. Only rows whose status is 'clean' enter \
             official figures.",
        );
        if found.truncated {
            remarks.caveat(
                "There were more rows. Narrow the statement, or page with LIMIT and OFFSET.",
            );
        }
        Ok(remarks.reply(summary, found))
    }
}

/// SQLite cannot be stopped inside one call of a function, and some take minutes on long text. So `work` has a
/// thread of its own, which can be left to end by itself. No other starts until it has.
fn until_stopped<T: Send + 'static>(
    watch: &Watch,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    const GRACE: Duration = Duration::from_millis(250);
    static LEFT_RUNNING: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());
    let left_running = || LEFT_RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    left_running().retain(|thread| !thread.is_finished());
    if !left_running().is_empty() {
        fail!(
            "an earlier statement passed its deadline and is still stopping. Try again later, or use another tool."
        );
    }
    let (sender, result) = mpsc::channel();
    let thread = std::thread::Builder::new().spawn(move || _ = sender.send(work()));
    let thread =
        thread.map_err(|error| Error::Failed(format!("cannot start the statement: {error}")))?;
    loop {
        let stopped = watch.check();
        match (result.recv_timeout(GRACE), stopped) {
            (Ok(result), _) => return Ok(result),
            (Err(RecvTimeoutError::Disconnected), _) => {
                fail!("the statement stopped unexpectedly.")
            }
            (Err(RecvTimeoutError::Timeout), Ok(())) => {}
            (Err(RecvTimeoutError::Timeout), Err(error)) => {
                left_running().push(thread);
                return Err(error);
            }
        }
    }
}

fn read(
    connection: &Connection,
    sql: &str,
    most_rows: usize,
    most_bytes: usize,
) -> rusqlite::Result<Rows> {
    let mut statement = connection.prepare(sql)?;
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(rusqlite::Error::InvalidQuery);
    }
    let columns: Vec<String> = statement
        .column_names()
        .map(|name| clip_to(name, 60))
        .collect();
    let mut rows = Vec::new();
    let mut bytes = 0;
    let mut truncated = false;
    let mut results = statement.query([])?;
    while let Some(row) = results.next()? {
        let cells = (0..columns.len())
            .map(|column| row.get_ref(column).map(cell))
            .collect::<Result<Vec<_>, _>>()?;
        bytes += cells
            .iter()
            .map(|cell| cell.to_string().len() + 1)
            .sum::<usize>()
            + 2;
        truncated = rows.len() == most_rows || bytes > most_bytes;
        if truncated {
            break;
        }
        rows.push(cells);
    }
    Ok(Rows {
        official: false,
        columns,
        rows,
        truncated,
    })
}

fn cell(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if number.is_finite() => number.into(),
        ValueRef::Real(number) => number.to_string().into(),
        ValueRef::Text(text) => clip_to(&String::from_utf8_lossy(text), MAX_CELL_CHARS).into(),
        ValueRef::Blob(bytes) => clip_to(
            &hex(&bytes[..bytes.len().min(MAX_CELL_CHARS)]),
            MAX_CELL_CHARS,
        )
        .into(),
    }
}

fn explain(error: rusqlite::Error) -> Halt {
    let is_forbidden = matches!(
        error,
        rusqlite::Error::MultipleStatement | rusqlite::Error::InvalidQuery
    ) || error.to_string().contains("not authorized");
    match error.sqlite_error_code() {
        code if is_forbidden || code == Some(ErrorCode::AuthorizationForStatementDenied) => {
            Refusal::new(
                "run_sql runs exactly one statement, and it may only read.",
                "A single SELECT, with or without WITH.",
            )
            .into()
        }
        Some(ErrorCode::OutOfMemory | ErrorCode::TooBig) => Error::Failed(format!(
            "the statement passed the limit of {} MiB of memory or {} KiB a value. Ask for less.",
            MAX_HEAP_BYTES >> 20,
            MAX_VALUE_BYTES >> 10
        ))
        .into(),
        _ => Error::Usage(format!(
            "sql accepts one SQLite SELECT, but: {}",
            clip_to(&error.to_string(), 400)
        ))
        .into(),
    }
}
