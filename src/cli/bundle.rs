//! `tripseal bundle`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::config::own_path;
use super::output::Replacing;
use super::terminal::{Terminal, with_progress};
use crate::answer::envelope::Question;
use crate::error::{Error, Result, misuse};
use crate::questions::run_sql::RunSql;
use crate::questions::tools::TOOLS;
use crate::store::staging::Staging;

const PROGRAM: &str = if cfg!(windows) {
    "server/tripseal.exe"
} else {
    "server/tripseal"
};
const SERVE: [&str; 3] = [
    "serve",
    "--picked-folder=${user_config.exports}",
    "--picked-file=${user_config.sealed_file}",
];
/// Some hosts unpack a bundle's files without their run bit.
const THROUGH_THE_SHELL: [&str; 3] = [
    "/bin/sh",
    "-c",
    r#"[ -x "$0" ] || chmod +x "$0"; exec "$0" "$@""#,
];

/// Pack this program as an MCP bundle, which an assistant installs with one click
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal bundle --output tripseal.mcpb")]
pub struct Bundle {
    /// Where to write it
    #[arg(long, short, value_name = "FILE", default_value = "tripseal.mcpb")]
    output: PathBuf,
    #[command(flatten)]
    replacing: Replacing,
}

impl Bundle {
    pub fn run(self, terminal: &mut Terminal) -> Result<()> {
        if self
            .output
            .extension()
            .is_none_or(|ending| ending != "mcpb")
        {
            misuse!(
                "an assistant knows a bundle by its ending, which {} lacks. Give --output a name that ends in .mcpb.",
                self.output.display()
            );
        }
        super::ending::clean_up_on_interrupt();
        let program = own_path()?;
        let contents = File::open(&program).map_err(|error| Error::reading(&program, error))?;
        let staging = Staging::begin(&self.output, &[program])?;
        self.replacing.check(&self.output, &[])?;
        with_progress(|progress| {
            progress("packing");
            write(staging.path(), contents)
        })
        .map_err(|error| Error::writing(&self.output, error))?;
        staging.publish(false)?;
        terminal.paragraph(&format!(
            "Wrote {}, for {} on {}. Open it with Claude Desktop, and pick a folder of exports or a sealed file.",
            self.output.display(),
            std::env::consts::OS,
            std::env::consts::ARCH
        ));
        Ok(())
    }
}

fn write(path: &Path, mut program: File) -> io::Result<()> {
    let options = |permissions| {
        SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::DEFAULT)
            .system(System::Unix)
            .unix_permissions(permissions)
    };
    // Dropped after a failed write, it would print an error of its own.
    let mut zip = ManuallyDrop::new(ZipWriter::new(BufWriter::new(File::create(path)?)));
    zip.start_file("manifest.json", options(0o644))?;
    writeln!(zip, "{:#}", manifest())?;
    zip.start_file("LICENSE", options(0o644))?;
    zip.write_all(include_bytes!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/LICENSE"
    )))?;
    zip.start_file(PROGRAM, options(0o755))?;
    io::copy(&mut program, &mut *zip)?;
    ManuallyDrop::into_inner(zip).finish()?.flush()
}

fn manifest() -> Value {
    let platform = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let offered = TOOLS.iter().filter(|tool| tool.name != RunSql::TOOL.name);
    let tools = offered.map(|tool| json!({ "name": tool.name, "description": tool.title }));
    let mut words = vec![format!("${{__dirname}}/{PROGRAM}")];
    words.extend(SERVE.map(String::from));
    if cfg!(unix) {
        words.splice(..0, THROUGH_THE_SHELL.map(String::from));
    }
    json!({
        "manifest_version": "0.4",
        "name": "tripseal",
        "display_name": "tripseal",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Answers questions about bus punctuality from your own trip exports, with figures that anyone can check.",
        "long_description": "Pick the folder in which you keep your trip exports, then ask: was route 12 late this week? \
            Drop a new export in the folder, and the answers follow. tripseal itself sends nothing over the network.",
        "author": { "name": "The tripseal project" },
        "license": env!("CARGO_PKG_LICENSE"),
        "compatibility": { "platforms": [platform] },
        "server": {
            "type": "binary",
            "entry_point": PROGRAM,
            "mcp_config": { "command": words[0], "args": words[1..] },
        },
        "user_config": {
            "exports": {
                "type": "directory",
                "title": "Folder of exports",
                "description": "tripseal reads the exports in it, and again whenever you add one. It keeps its own files in a folder there named sealed.",
                "required": false,
                "default": "",
            },
            "sealed_file": {
                "type": "file",
                "title": "Or a sealed file",
                "description": "A .db file that tripseal made, such as an earlier one from the sealed folder. While one is picked, answers come from it alone.",
                "required": false,
                "default": "",
            },
        },
        "tools": Vec::from_iter(tools),
        "prompts_generated": true,
    })
}
