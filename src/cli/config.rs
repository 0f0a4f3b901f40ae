//! `tripseal config`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::sign::Signers;
use super::terminal::Terminal;
use crate::error::{Error, Result};
use crate::model::words::shell_word;

#[derive(Clone, Copy, ValueEnum)]
enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
}

/// Print the set-up for an MCP client, with absolute paths
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal config claude-desktop")]
pub struct Config {
    /// The client
    client: Client,
    /// Serve this folder of exports, in place of a sealed file
    #[arg(long, value_name = "FOLDER", conflicts_with = "signer")]
    exports: Option<PathBuf>,
    /// Also offer run_sql
    #[arg(long)]
    allow_sql: bool,
    #[command(flatten)]
    signers: Signers,
}

pub fn own_path() -> Result<PathBuf> {
    std::env::current_exe()
        .map_err(|error| Error::Failed(format!("cannot find this program's own path: {error}.")))
}

/// The program and its arguments. Clients start it from a folder of their own choosing.
pub fn serve_command(db: &Path) -> Result<Vec<String>> {
    serve_with("--db", db)
}

fn serve_with(flag: &str, path: &Path) -> Result<Vec<String>> {
    let path = std::path::absolute(path).map_err(|error| Error::reading(path, error))?;
    Ok(vec![
        own_path()?.display().to_string(),
        "serve".into(),
        flag.into(),
        path.display().to_string(),
    ])
}

pub fn claude_code(command: &[String]) -> String {
    // Both of Windows's shells take double quotes, and a path there cannot contain one.
    let word = |word: &String| {
        if cfg!(windows) {
            format!("\"{word}\"")
        } else {
            shell_word(word)
        }
    };
    format!(
        "claude mcp add tripseal -- {}",
        command.iter().map(word).collect::<Vec<_>>().join(" ")
    )
}

impl Config {
    /// The instructions go to standard error, so that the set-up alone can be piped or saved.
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<()> {
        let mut command = match &self.exports {
            Some(folder) => serve_with("--exports", folder)?,
            None => serve_command(db)?,
        };
        command.extend(self.allow_sql.then(|| "--allow-sql".into()));
        for path in &self.signers.signer {
            let path = std::path::absolute(path).map_err(|error| Error::reading(path, error))?;
            command.extend(["--signer".into(), path.display().to_string()]);
        }
        if self.exports.is_none() && !db.exists() {
            terminal.remark(&format!(
                "note: {} does not exist yet. Make it with `tripseal ingest FILE`.",
                db.display()
            ));
        }
        let server = json!({ "command": command[0], "args": command[1..] });
        let (place, set_up) = match self.client {
            Client::ClaudeCode => {
                terminal.line(&claude_code(&command));
                return Ok(());
            }
            Client::ClaudeDesktop => (
                "claude_desktop_config.json (Settings, Developer, Edit Config), then restart Claude",
                json!({ "mcpServers": { "tripseal": server } }),
            ),
            Client::Cursor => (
                ".cursor/mcp.json, in the project or your home folder",
                json!({ "mcpServers": { "tripseal": server } }),
            ),
            Client::Vscode => (
                ".vscode/mcp.json",
                json!({ "servers": { "tripseal": { "type": "stdio", "command": command[0], "args": command[1..] } } }),
            ),
        };
        terminal.remark(&format!("Add this to {place}:"));
        terminal.json(&set_up)
    }
}
