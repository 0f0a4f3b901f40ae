//! Sealing takes a process of its own, so that an ingest's memory is given back, and so that it finishes even if the
//! assistant is closed. The job and its outcome travel as JSON.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, to_value};

use super::listing::{Hashes, Inputs};
use super::settings::Flags;
use super::{as_of, sealing, trial};
use crate::error::{Error, Result, fail};
use crate::ingest::folder::kind::Rule;

/// The hidden subcommand that calls [`run_here`].
pub const SUBCOMMAND: &str = "seal-this-folder";

#[derive(Serialize, Deserialize)]
pub enum Job {
    Seal {
        inputs: Inputs,
        wait: Duration,
    },
    /// Makes an earlier sealing's file again.
    Restore {
        number: u32,
    },
    TryDraft {
        kind: Rule,
        name: String,
        text: String,
    },
    StartDraft {
        kind: Rule,
        file: Option<String>,
    },
}

pub fn run<T: DeserializeOwned>(
    program: &Path,
    folder: &Path,
    job: &Job,
    hashes: &Hashes,
) -> Result<T> {
    let mut command = Command::new(program);
    command.arg(SUBCOMMAND).current_dir(folder);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    #[cfg(windows)]
    {
        const NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, NO_WINDOW);
    }
    let job = serde_json::to_vec(&(job, hashes))?;
    let ended = command.spawn().and_then(|mut child| {
        // If it cannot take the job it has ended, and how it ended says more.
        let _ = child.stdin.take().map(|mut input| input.write_all(&job));
        child.wait_with_output()
    });
    let ended = ended.map_err(|error| {
        Error::Failed(format!(
            "cannot start {}: {error}. Restart the assistant.",
            program.display()
        ))
    })?;
    match serde_json::from_slice::<Result<T, String>>(&ended.stdout) {
        Ok(outcome) => outcome.map_err(Error::Failed),
        Err(_) => fail!(
            "sealing stopped before its end ({}). If memory ran out, move older exports to another folder.",
            ended.status
        ),
    }
}

/// The other side of [`run`]: the folder is the current one, and the job is on standard input. Gives the outcome.
pub fn run_here(flags: &'static Flags) -> Result<Vec<u8>> {
    let (job, hashes) = serde_json::from_reader(std::io::stdin().lock())?;
    let work = || -> Result<Value> {
        Ok(match job {
            Job::Seal { inputs, wait } => to_value(sealing::seal(flags, inputs, hashes, wait)?),
            Job::Restore { number } => to_value(as_of::restore(flags, number, hashes)?),
            Job::TryDraft { kind, name, text } => {
                to_value(trial::try_draft(flags, kind, &name, &text, hashes)?)
            }
            Job::StartDraft { kind, file } => {
                to_value(trial::to_start_from(flags, kind, file.as_deref(), hashes)?)
            }
        }?)
    };
    Ok(serde_json::to_vec(
        &work().map_err(|error| error.to_string()),
    )?)
}
