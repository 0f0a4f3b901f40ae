//! `tripseal serve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::conditions;
use super::sign::Signers;
use crate::error::Result;

/// Answer an AI assistant's tool calls, over MCP on stdio
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal serve --db /data/trips.db")]
pub struct Serve {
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
    pub fn run(self, db: &Path) -> Result<()> {
        if std::io::stdin().is_terminal() {
            eprintln!(
                "Waiting for an MCP client on standard input. `tripseal config` shows how to set one up."
            );
        }
        crate::mcp::serve(
            db,
            self.signers.read()?,
            self.allow_sql,
            conditions(self.standards.as_deref())?,
        )
    }
}
