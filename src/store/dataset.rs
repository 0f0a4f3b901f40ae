//! A verified file, with the little that every question needs held in memory.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use rusqlite::trace::{TraceEvent, TraceEventCodes};
use rusqlite::{Connection, StatementStatus};

use super::contract::File;
use super::contract::Terms;
use super::contract::dealings::Dealings;
use super::kept::KeptColumn;
use super::memo::Memo;
use super::routes::Routes;
use super::set_aside::SetAside;
use super::signature::signers::{self, KeyFile, Signer};
use super::source::Source;
use super::sql;
use super::versions::Versions;
use crate::error::Result;
use crate::model::aliases::Aliases;
use crate::model::capability::Capabilities;
use crate::model::policy::Policy;
use crate::store::open::Sealed;

/// Windows cannot replace a file that SQLite has open, so there an idle connection would block every ingest.
const KEEPS_CONNECTIONS: bool = !cfg!(windows);

/// Up to this many rows, plain SQL takes a few milliseconds.
const CACHE_ABOVE_ROWS: i64 = 2000;
/// A file this large is asked about route after route, and there those milliseconds add up.
const LARGE_FILE_ROWS: u64 = 100_000;
const CACHE_ABOVE_ROWS_IF_LARGE: i64 = 50;

pub struct Dataset {
    pub sealed: Sealed,
    pub policy: Policy,
    pub capabilities: Capabilities,
    pub routes: Routes,
    pub kept: Vec<KeptColumn>,
    pub aliases: Aliases,
    pub sources: Vec<Source>,
    pub versions: Versions,
    /// The release whose rules judged its rows, where that is not this one.
    pub earlier_release: Option<&'static str>,
    pub set_aside: Vec<SetAside>,
    /// Its contracts, if it has any.
    pub terms: Option<Terms>,
    pub dealings: Dealings,
    /// Some row was repaired, replaced, excepted or the like, which each answer that it touches must say.
    pub has_disclosures: bool,
    /// The runs of rows that lack a route or a date: the first and last row of each.
    pub stray_runs: Vec<[i64; 2]>,
    /// The column cache serves a scope of more rows than this.
    pub cache_above_rows: i64,
    pub memo: Memo,
    signed_by: OnceLock<Vec<Signer>>,
    idle: Mutex<Vec<Connection>>,
}

impl Dataset {
    /// Checks the seal, which reads the whole file.
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(Sealed::verify(path)?)
    }

    pub fn new(sealed: Sealed) -> Result<Self> {
        let connection = sealed.connect()?;
        let disclosed = [
            "repaired_count",
            "superseded_count",
            "not_in_service_count",
            "exception_count",
        ];
        let has_disclosures = disclosed.iter().any(|key| sealed.meta.count(key) > 0)
            || connection.query_row(sql!("scope/any_assumed_offset.sql").text, [], |row| {
                row.get(0)
            })?;
        let cache_above_rows = std::env::var("TRIPSEAL_CACHE_ABOVE")
            .ok()
            .and_then(|rows| rows.parse().ok());
        let sources = Source::read_all(&connection)?;
        Ok(Self {
            policy: sealed.policy()?,
            capabilities: sealed.meta.capabilities(),
            routes: Routes::read(&connection)?,
            kept: KeptColumn::read_all(&connection)?,
            aliases: super::aliases::read(&connection)?,
            terms: File {
                connection: &connection,
                meta: &sealed.meta,
                sources: &sources,
            }
            .sealed_terms()?,
            earlier_release: Source::earlier_release(&sources),
            sources,
            dealings: Dealings::read(&connection)?,
            set_aside: SetAside::read_all(&sealed.meta)?,
            versions: Versions::read(&connection)?,
            has_disclosures,
            stray_runs: super::rows(&connection, sql!("scope/stray_runs.sql").text, [], |row| {
                Ok([row.get(0)?, row.get(1)?])
            })?,
            cache_above_rows: cache_above_rows.unwrap_or(match sealed.meta.count("rows_read") {
                ..=LARGE_FILE_ROWS => CACHE_ABOVE_ROWS,
                _ => CACHE_ABOVE_ROWS_IF_LARGE,
            }),
            memo: Memo::default(),
            signed_by: OnceLock::new(),
            idle: Mutex::new(Vec::from_iter(KEEPS_CONNECTIONS.then_some(connection))),
            sealed,
        })
    }

    /// Fails unless a key of each of `files` signed the seal.
    pub fn require_signers(&self, files: &[KeyFile]) -> Result<()> {
        if self.signed_by.get().is_none() {
            let _ = self.signed_by.set(signers::check(&self.sealed, files)?);
        }
        Ok(())
    }

    /// Only those that were checked against the user's own keys.
    pub fn signed_by(&self) -> &[Signer] {
        self.signed_by.get().map_or(&[], Vec::as_slice)
    }

    /// Lends `work` a connection, which keeps its prepared statements for the next question.
    pub fn with_connection<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut connection = spare.map_or_else(|| self.sealed.connect(), Ok)?;
        if let Some(what) = std::env::var_os("TRIPSEAL_TRACE") {
            let events = match what == "steps" {
                true => TraceEventCodes::SQLITE_TRACE_PROFILE,
                false => TraceEventCodes::SQLITE_TRACE_STMT,
            };
            connection.trace_v2(events, Some(trace))?;
        }
        let outcome = work(&mut connection);
        idle().extend(KEEPS_CONNECTIONS.then_some(connection));
        outcome
    }
}

/// A line of standard error for each statement: its text as a JSON string as it starts, or its steps as it ends.
fn trace(event: TraceEvent<'_>) {
    match event {
        TraceEvent::Stmt(statement, _) => eprintln!("{}", serde_json::Value::from(statement.sql())),
        TraceEvent::Profile(statement, _) => {
            eprintln!("{}", statement.get_status(StatementStatus::VmStep))
        }
        _ => {}
    }
}
