//! `tripseal serve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::folder::keeper::Keeper;
use super::options::conditions;
use super::sign::Signers;
use crate::error::{Error, Result, fail, misuse};
use crate::mcp::source::Source;
use crate::store::open::open_unchecked;

/// Answer an AI assistant's tool calls, over MCP on stdio
#[derive(Args)]
#[command(
    after_help = "Example:\n  tripseal serve --db /data/trips.db\n  tripseal serve --exports /data/exports"
)]
pub struct Serve {
    /// In place of --db: seal this folder's exports, with the settings in its tripseal.toml, and again whenever they change
    #[arg(long, value_name = "FOLDER", conflicts_with = "signer")]
    exports: Option<PathBuf>,
    /// What the bundle's two pickers hold. Either may be empty
    #[arg(long, hide = true)]
    picked_folder: Option<String>,
    #[arg(long, hide = true)]
    picked_file: Option<String>,
    /// Also offer run_sql, which lets an agent go round the refusals
    #[arg(long)]
    allow_sql: bool,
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
    pub fn run(self, db: &Path, is_db_named: bool) -> Result<()> {
        if std::io::stdin().is_terminal() {
            eprintln!(
                "Waiting for an MCP client on standard input. `tripseal config` shows how to set one up."
            );
        }
        let signers = self.signers.read()?;
        let conditions = conditions(self.standards.as_deref())?;
        crate::mcp::serve(
            self.source(db, is_db_named)?,
            signers,
            self.allow_sql,
            conditions,
        )
    }

    fn source(&self, db: &Path, is_db_named: bool) -> Result<Arc<dyn Source>> {
        if self.picked_file.is_some() || self.picked_folder.is_some() {
            return from_pickers(self.picked_file.as_deref(), self.picked_folder.as_deref());
        }
        match &self.exports {
            Some(_) if is_db_named => misuse!(
                "--exports keeps its own sealed files, so it takes no --db. Give one or the other."
            ),
            Some(folder) if !folder.is_dir() => fail!(
                "{} is not a folder. Give --exports the folder that holds the exports.",
                folder.display()
            ),
            Some(folder) => Ok(Keeper::start(folder)?),
            None => {
                // The seal is not checked yet, so this is instant.
                open_unchecked(db)?;
                Ok(Arc::new(db.to_owned()))
            }
        }
    }
}

/// A wrong choice does not stop the server, so that the assistant can say what to pick.
fn from_pickers(file: Option<&str>, folder: Option<&str>) -> Result<Arc<dyn Source>> {
    // For an empty picker, some hosts pass on the manifest's own placeholder.
    let is_picked = |text: &&str| !text.is_empty() && !text.starts_with("${");
    let wrong = |what: String| {
        Arc::new(Error::Failed(format!(
            "{what} In the assistant's settings for the tripseal extension, pick the folder that holds the exports \
             and no file, or pick a sealed .db file."
        )))
    };
    Ok(
        match [file, folder].map(|text| text.filter(is_picked).map(Path::new)) {
            [Some(file), _] => match open_unchecked(file) {
                Err(Error::Failed(why)) => wrong(why),
                _ => Arc::new(file.to_owned()),
            },
            [None, Some(folder)] => Keeper::start(folder)?,
            [None, None] => wrong("No exports have been picked yet.".into()),
        },
    )
}
