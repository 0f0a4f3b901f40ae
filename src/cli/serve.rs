//! `tripseal serve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use clap::builder::{OsStringValueParser, TypedValueParser};

use super::options::conditions;
use super::sign::Signers;
use crate::error::{Error, Result, fail, misuse};
use crate::folder::watcher::Watcher;
use crate::mcp::source::Source;
use crate::store::open::open_unchecked;

/// Answer an AI assistant's tool calls, over MCP on stdio
#[derive(Args)]
#[command(
    after_help = "Example:\n  tripseal serve --db /data/trips.db\n  tripseal serve --exports /data/exports"
)]
pub struct Serve {
    /// In place of --db: seal what this folder holds, and again whenever that changes
    #[arg(long, value_name = "FOLDER", conflicts_with = "signer")]
    exports: Option<PathBuf>,
    /// What the bundle's two pickers hold. Either may be empty
    #[arg(long, hide = true, value_parser = OsStringValueParser::new().map(PathBuf::from))]
    picked_folder: Option<PathBuf>,
    #[arg(long, hide = true, value_parser = OsStringValueParser::new().map(PathBuf::from))]
    picked_file: Option<PathBuf>,
    /// Also offer run_sql, which lets an agent go round the refusals
    #[arg(long)]
    allow_sql: bool,
    /// Do not offer the tools that write proposals and documents
    #[arg(long, env = "TRIPSEAL_READ_ONLY", hide_env_values = true, value_parser = clap::builder::FalseyValueParser::new())]
    read_only: bool,
    /// More standards for the benchmark tool, in TOML
    #[arg(
        long,
        value_name = "FILE",
        env = "TRIPSEAL_STANDARDS",
        hide_env_values = true
    )]
    standards: Option<PathBuf>,
    #[command(flatten)]
    signers: Signers,
}

impl Serve {
    pub fn run(mut self, db: &Path, is_db_named: bool) -> Result<()> {
        for path in [
            &mut self.exports,
            &mut self.standards,
            &mut self.picked_file,
            &mut self.picked_folder,
        ] {
            *path = path.as_deref().map(at_home);
        }
        self.exports.take_if(|path| is_unset(path));
        self.standards.take_if(|path| is_unset(path));
        // An unset signer is left to fail, since dropping it would drop the check.
        self.signers
            .signer
            .iter_mut()
            .for_each(|path| *path = at_home(path));
        let is_db_named = is_db_named && !is_unset(db);
        let db = &at_home(db);
        if std::io::stdin().is_terminal() {
            eprintln!(
                "Waiting for an MCP client on standard input. `tripseal config` shows how to set one up."
            );
        }
        let signers = self.signers.read()?;
        let mut conditions = conditions(self.standards.as_deref())?;
        conditions.is_read_only = self.read_only;
        crate::mcp::serve(
            self.source(db, is_db_named)?,
            signers,
            self.allow_sql,
            conditions,
        )
    }

    fn source(&self, db: &Path, is_db_named: bool) -> Result<Arc<dyn Source>> {
        if self.picked_file.is_some() || self.picked_folder.is_some() {
            return from_pickers(
                self.picked_file.as_deref(),
                self.picked_folder.as_deref(),
                self.read_only,
            );
        }
        match &self.exports {
            Some(_) if is_db_named => misuse!(
                "--exports keeps its own sealed files, so it takes no --db. Give one or the other."
            ),
            Some(folder) if !folder.is_dir() => fail!(
                "{} is not a folder. Give --exports the folder that holds the exports.",
                folder.display()
            ),
            Some(folder) => watch(folder, self.read_only),
            None => {
                // The seal is not checked yet, so this is instant.
                open_unchecked(db)?;
                Ok(Arc::new(db.to_owned()))
            }
        }
    }
}

fn watch(folder: &Path, read_only: bool) -> Result<Arc<dyn Source>> {
    Ok(Watcher::start(
        folder,
        super::config::own_path()?,
        &super::folder::FLAGS,
        !read_only,
    )?)
}

/// A host starts the server with no shell, which leaves `~` and `${HOME}` as they were typed.
fn at_home(path: &Path) -> PathBuf {
    let rest = ["~", "${HOME}", "$HOME"]
        .iter()
        .find_map(|home| path.strip_prefix(home).ok());
    match rest.zip(std::env::home_dir()) {
        Some((rest, home)) if !path.exists() => home.join(rest),
        _ => path.to_owned(),
    }
}

/// For a setting that was left empty, a host may pass "null", or the manifest's own placeholder.
fn is_unset(path: &Path) -> bool {
    let text = path.to_string_lossy();
    !path.exists()
        && (["", "null", "undefined"].contains(&&*text) || text.starts_with("${user_config"))
}

/// A wrong choice does not stop the server, so that the assistant can say what to pick.
fn from_pickers(
    file: Option<&Path>,
    folder: Option<&Path>,
    read_only: bool,
) -> Result<Arc<dyn Source>> {
    let wrong = |what: String| {
        Arc::new(Error::Failed(format!(
            "{what} In the assistant's settings for the tripseal extension, pick the folder that holds the exports \
             and no file, or pick a sealed .db file."
        )))
    };
    Ok(
        match [file, folder].map(|path| path.filter(|path| !is_unset(path))) {
            [Some(file), _] => match open_unchecked(file) {
                Err(Error::Failed(why)) => wrong(why),
                _ => Arc::new(file.to_owned()),
            },
            [None, Some(folder)] => watch(folder, read_only)?,
            [None, None] => wrong("No exports have been picked yet.".into()),
        },
    )
}
