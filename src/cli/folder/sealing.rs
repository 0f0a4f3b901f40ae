//! Seals a folder once. That takes a process of its own, so that an ingest's memory is given back, its output stays
//! off the protocol's, and it finishes even if the assistant is closed.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use super::listing::{Inputs, Listing};
use super::shelf::Shelf;
use crate::cli::terminal::Terminal;
use crate::error::{Error, Result, fail};

/// The hidden subcommand that calls [`run_here`].
pub const SUBCOMMAND: &str = "seal-this-folder";

/// Seals `folder`, unless it turns out not to hold exactly `inputs` from start to finish.
pub fn seal(program: &Path, folder: &Path, inputs: &Inputs) -> Result<()> {
    let mut command = Command::new(program);
    command.arg(SUBCOMMAND).current_dir(folder);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    #[cfg(windows)]
    {
        const NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, NO_WINDOW);
    }
    let inputs = serde_json::to_vec(inputs)?;
    let ended = command.spawn().and_then(|mut child| {
        // If it cannot take them it has ended, and how it ended says more.
        let _ = child.stdin.take().map(|mut input| input.write_all(&inputs));
        child.wait_with_output()
    });
    let ended = ended.map_err(|error| {
        Error::Failed(format!(
            "cannot start {}: {error}. Restart the assistant.",
            program.display()
        ))
    })?;
    match String::from_utf8_lossy(&ended.stderr).split_once("error: ") {
        _ if ended.status.success() => Ok(()),
        Some((_, message)) => fail!("{}", message.trim_end().replace("\n  ", " ")),
        None => fail!(
            "sealing stopped before its end ({}). If memory ran out, move older exports to another folder.",
            ended.status
        ),
    }
}

/// The other side of [`seal`]: the folder is the current one, and the inputs are on standard input.
pub fn run_here(terminal: &mut Terminal) -> Result<()> {
    let folder = Path::new(".");
    let inputs: Inputs = serde_json::from_reader(std::io::stdin().lock())?;
    let shelf = Shelf::of(folder);
    let turn = shelf.take_turn()?;
    let listing = Listing::of(folder)?;
    if listing.inputs != inputs || shelf.inputs().as_ref() == Some(&inputs) {
        return Ok(());
    }
    listing
        .settings
        .ingest(&listing.exports)?
        .run(&turn.draft, terminal)?;
    if Listing::of(folder)?.inputs == inputs {
        turn.keep(inputs)?;
    }
    Ok(())
}
