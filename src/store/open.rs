//! Opens a sealed file for reading, and notices when it changes.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::meta::Meta;
use super::pages::read::PageReader;
use super::proof::scan::{Contents, side_by_side};
use super::proof::{self, definitions, soundness};
use super::schema::{APPLICATION_ID, FORMAT_VERSION};
use super::seal;
use super::uri::uri;
use crate::error::{Error, Result, fail};
use crate::model::policy::Policy;

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";

/// A file whose seal was checked, as it was at that moment.
#[derive(Debug, Clone)]
pub struct Sealed {
    pub path: PathBuf,
    pub meta: Meta,
    pub seal: String,
    pub stamp: Stamp,
}

impl Sealed {
    /// Recomputes the seal, and proves that what was derived from the rows follows from them. Nothing in the file
    /// is to be believed before this.
    pub fn verify(path: &Path) -> Result<Self> {
        // A file that is replaced during the check says nothing either way, so check its successor.
        for _ in 0..5 {
            let stamp = Stamp::of(path)?;
            let outcome = Self::check(path, stamp.clone());
            if Stamp::of(path)? == stamp {
                return outcome;
            }
        }
        fail!(
            "{} keeps changing while it is read. Try again when nothing is writing to it.",
            path.display()
        )
    }

    fn check(path: &Path, stamp: Stamp) -> Result<Self> {
        let (mut connection, meta) = open_unchecked(path)?;
        if stamp.pending_edit {
            return Err(broken(
                path,
                "an edit is waiting in a -wal or -journal file beside it",
            ));
        }
        let format = meta.count("format_version");
        if format > u64::from(FORMAT_VERSION) {
            return Err(too_new(path, &connection, &meta));
        }
        // First, because the later steps would run whatever a doctored definition holds.
        definitions::check(&connection, format).map_err(|mismatch| broken(path, mismatch))?;

        let mut second = connect(path)?;
        let tables = seal::Table::all(&connection).map_err(|error| damaged(path, error))?;
        let open_pages = || PageReader::open(path).map_err(|error| damaged(path, error));
        let pages = open_pages()?.claiming_pages();
        let (computed, sound) = side_by_side(
            [&mut connection, &mut second],
            |connection| seal::compute_over(&pages, connection),
            |connection| soundness::check_other_tables(connection, &tables, &pages),
        );
        let seal = sound.and(computed).map_err(|error| damaged(path, error))?;
        if meta.text("seal") != Some(seal.as_str()) {
            return Err(broken(path, "the file was changed after ingest"));
        }
        soundness::check_whole_file(&connection, &pages).map_err(|error| damaged(path, error))?;

        let sealed = Self {
            path: path.to_owned(),
            meta,
            seal,
            stamp,
        };
        let contents = Contents {
            pages: &open_pages()?,
            tables: &tables,
            meta: &sealed.meta,
            policy: sealed.policy()?,
        };
        proof::check(&contents, [&mut connection, &mut second]).map_err(|mismatch| {
            broken(
                path,
                format!("it matches, but the file disagrees with itself ({mismatch})"),
            )
        })?;
        Ok(sealed)
    }

    pub fn is_current(&self) -> bool {
        Stamp::of(&self.path).is_ok_and(|stamp| stamp == self.stamp)
    }

    pub fn policy(&self) -> Result<Policy> {
        self.meta.policy().ok_or_else(|| {
            broken(
                &self.path,
                "the settings in meta are not ones that ingest writes",
            )
        })
    }

    pub fn connect(&self) -> Result<Connection> {
        connect(&self.path)
    }
}

/// A newer format's seal can be recomputed, though its tables cannot be understood.
fn too_new(path: &Path, connection: &Connection, meta: &Meta) -> Error {
    let note = format!(
        "format {}, newer than this tripseal reads ({FORMAT_VERSION}). Upgrade tripseal",
        meta.count("format_version")
    );
    match seal::compute(path, connection) {
        Ok(seal) if meta.text("seal") == Some(&seal) => {
            Error::Failed(format!("{} is in {note}.", path.display()))
        }
        Ok(_) => broken(
            path,
            format!("its contents do not match it. It claims {note}"),
        ),
        Err(error) => damaged(path, error),
    }
}

fn broken(path: &Path, cause: impl Display) -> Error {
    Error::SealBroken(format!(
        "the seal of {} is broken: {cause}. No figure is given from it. Restore a good copy, or ingest the \
         export again with --force.",
        path.display()
    ))
}

fn damaged(path: &Path, cause: impl Display) -> Error {
    broken(path, format!("the file is damaged or cut short ({cause})"))
}

/// Opens a file of ours without checking its seal: enough to list tools, never to give a figure.
pub fn open_unchecked(path: &Path) -> Result<(Connection, Meta)> {
    let header = Stamp::of(path)?.header;
    let not_ours = |what: &str| {
        Error::Failed(format!(
            "{} is {what}. Make a sealed file with `tripseal ingest FILE`, or name one with --db.",
            path.display()
        ))
    };
    let marked = header.get(68..72) == Some(&APPLICATION_ID.to_be_bytes());
    if !header.starts_with(SQLITE_MAGIC) {
        if marked {
            return Err(damaged(path, "it does not start as an SQLite database"));
        }
        return Err(not_ours(if header.is_empty() {
            "empty"
        } else {
            "not a tripseal file, nor any SQLite database"
        }));
    }
    let connection = connect(path)?;
    // Anything else in its place could run for ever.
    match definitions::require_stored(&connection, "meta")
        .and_then(|()| soundness::check_table(&connection, "meta"))
        .and_then(|()| Meta::read(&connection))
    {
        Ok(meta) if marked || meta.text("rules_version").is_some() => Ok((connection, meta)),
        Err(error) if marked && error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => {
            Err(damaged(path, error))
        }
        Err(error) if marked => Err(broken(
            path,
            format!("its meta table cannot be read ({error})"),
        )),
        _ => Err(not_ours("an SQLite database that tripseal did not make")),
    }
}

pub fn is_sqlite(path: &Path) -> bool {
    path.is_file() && Stamp::of(path).is_ok_and(|stamp| stamp.header.starts_with(SQLITE_MAGIC))
}

/// Reads the main file alone, takes no lock and leaves nothing beside it. [`Stamp`] stands in for locks.
pub fn connect(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(read_only_uri(path)?, flags)
        .map_err(|e| Error::reading(path, e))?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    // Or SQLite would plan a statement again each time that a value is bound to it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    // A large sort then uses a second core.
    connection.set_limit(Limit::SQLITE_LIMIT_WORKER_THREADS, 1)?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}

pub fn read_only_uri(path: &Path) -> Result<String> {
    uri(path, "mode=ro&immutable=1")
}

/// The files in which SQLite keeps an edit that is not yet in `path` itself.
pub fn side_files(path: &Path) -> [PathBuf; 2] {
    ["-wal", "-journal"].map(|ending| {
        let mut name = path.as_os_str().to_owned();
        name.push(ending);
        name.into()
    })
}

/// Enough about a file to tell that it has been written to or replaced.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    identity: (u64, i64, i64),
    /// Holds SQLite's change counter, which moves even within one tick of the file clock.
    header: Vec<u8>,
    pending_edit: bool,
}

impl Stamp {
    pub fn of(path: &Path) -> Result<Self> {
        let unreadable = |error: std::io::Error| match error.kind() {
            std::io::ErrorKind::NotFound => Error::Failed(format!(
                "{} does not exist. Make it with `tripseal ingest FILE`, or name another with --db.",
                path.display()
            )),
            _ => Error::reading(path, error),
        };
        let metadata = fs::metadata(path).map_err(unreadable)?;
        if !metadata.is_file() {
            fail!(
                "{} is not a file. Name a sealed file with --db.",
                path.display()
            );
        }
        let mut header = Vec::with_capacity(100);
        File::open(path)
            .and_then(|file| file.take(100).read_to_end(&mut header))
            .map_err(unreadable)?;
        Ok(Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            identity: identity(&metadata),
            header,
            pending_edit: side_files(path)
                .iter()
                .any(|side| fs::metadata(side).is_ok_and(|side| side.len() > 0)),
        })
    }
}

/// The inode and its change time, which, unlike the modified time, an editor cannot put back.
#[cfg(unix)]
fn identity(metadata: &fs::Metadata) -> (u64, i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn identity(metadata: &fs::Metadata) -> (u64, i64, i64) {
    let created = metadata
        .created()
        .ok()
        .and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    created.map_or((0, 0, 0), |age| {
        (age.as_secs(), age.subsec_nanos().into(), 0)
    })
}
