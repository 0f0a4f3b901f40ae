//! A scratch folder in which to run the real binary.

pub mod export;
pub mod line;
pub mod mcp;
pub mod messy;
pub mod outside;
pub mod packed;
pub mod simulated;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tripseal");

/// The absolute path of a file in this repository.
pub fn repo(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn case(name: &str) -> String {
    repo(&format!("tests/cases/{name}.csv"))
}

pub fn verdict_case(name: &str) -> String {
    repo(&format!("tests/cases/verdicts/{name}.csv.gz"))
}

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    /// Runs `command` to its end with `input` on standard input.
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let spawned = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let [out, err] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self {
            code: output.status.code(),
            out,
            err,
        }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.out, self.err);
        self.out
    }

    /// Checks the exit code, and that the message has each of `words`.
    #[track_caller]
    pub fn fails(self, code: i32, words: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.out, self.err);
        assert_says(&format!("{}{}", self.out, self.err), words);
        self
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `trips.db` made by `tripseal ingest` and `arguments`.
    #[track_caller]
    pub fn ingested(arguments: &[&str]) -> Self {
        let folder = Self::new();
        folder.run(&[&["ingest"], arguments].concat()).ok();
        folder
    }

    pub fn sample() -> Self {
        Self::ingested(&[&repo("data/trips.csv")])
    }

    /// Nine weeks of eight routes, with every column of the operator's kept, and the fleet as a look-up.
    pub fn month() -> Self {
        static SEALED: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let [export, fleet] = ["month.csv.gz", "fleet.csv"]
                .map(|name| repo(&format!("tests/cases/month/{name}")));
            Folder::ingested(&[
                &export,
                "--keep",
                "driver_id",
                "--keep",
                "km",
                "--lookup",
                &fleet,
            ])
            .read("trips.db")
        });
        let folder = Self::new();
        folder.write("trips.db", &*SEALED);
        folder
    }

    /// With `export` saved as `trips.csv` and sealed as `trips.db`.
    #[track_caller]
    pub fn with_export(export: impl AsRef<[u8]>, flags: &[&str]) -> Self {
        let folder = Self::new();
        folder.write("trips.csv", export);
        folder.run(&[&["ingest", "trips.csv"], flags].concat()).ok();
        folder
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names in the folder, hidden ones too.
    pub fn listing(&self) -> Vec<String> {
        let entries = fs::read_dir(self.root()).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Any program, to run in this folder with none of tripseal's settings inherited.
    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.root());
        for name in [
            "TRIPSEAL_DB",
            "TRIPSEAL_STANDARDS",
            "TRIPSEAL_PASSPHRASE",
            "COLUMNS",
            "NO_COLOR",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(BINARY, arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments), b"")
    }

    /// The `--json` answer of a subcommand, which may be a refusal.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        let run = self.run(&[arguments, &["--json"]].concat());
        let answer: Value =
            serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{arguments:?}: {run:?}"));
        assert_eq!(
            run.code,
            Some(if answer["refused"] == true { 3 } else { 0 }),
            "{answer}"
        );
        answer
    }

    /// `trips.db`, made writable, as someone about to edit it would.
    #[expect(
        clippy::permissions_set_readonly_false,
        reason = "it is a scratch file"
    )]
    pub fn unlock(&self) -> PathBuf {
        let path = self.path("trips.db");
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(false);
        fs::set_permissions(&path, permissions).unwrap();
        path
    }

    pub fn edit(&self, sql: &str) {
        rusqlite::Connection::open(self.unlock())
            .unwrap()
            .execute_batch(sql)
            .unwrap();
    }

    /// The one value that `sql` gives on `trips.db`.
    pub fn select<T: rusqlite::types::FromSql>(&self, sql: &str) -> T {
        let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
        let connection =
            rusqlite::Connection::open_with_flags(self.path("trips.db"), flags).unwrap();
        connection.query_row(sql, [], |row| row.get(0)).unwrap()
    }

    pub fn seal(&self) -> String {
        self.select("SELECT value FROM meta WHERE key = 'seal'")
    }
}

/// Whether `actual` holds everything in `expected`. Objects may have more fields; lists must match item by item.
pub fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(fields)) => fields
            .iter()
            .all(|(name, value)| actual.get(name).is_some_and(|actual| holds(actual, value))),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| holds(a, b))
        }
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        _ => actual == expected,
    }
}

/// `assert_has!(answer, { "late_count": 6 })`; see [`holds`].
macro_rules! assert_has {
    ($actual:expr, $($expected:tt)+) => {{
        let (actual, expected) = (&$actual, serde_json::json!($($expected)+));
        assert!($crate::support::holds(actual, &expected), "expected {expected:#}\nin {actual:#}");
    }};
}
pub(crate) use assert_has;

#[track_caller]
pub fn assert_says(text: &(impl ToString + ?Sized), words: &[&str]) {
    let text = text.to_string();
    for word in words {
        assert!(text.contains(word), "{word:?} is not in: {text}");
    }
}

/// One field of each item of a list, as text.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| text(&item[field]))
        .collect()
}

/// The words of a command line that quotes nothing.
pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// `TRIPSEAL_BLESS=1` rewrites it.
pub fn check_or_bless(page: &str, fresh: String) {
    if std::env::var_os("TRIPSEAL_BLESS").is_some() {
        std::fs::write(repo(page), &fresh).unwrap();
    }
    assert!(
        std::fs::read_to_string(repo(page)).is_ok_and(|text| text == fresh),
        "{page} is stale; docs/development.md says how to renew it. It should be:\n{fresh}"
    );
}
