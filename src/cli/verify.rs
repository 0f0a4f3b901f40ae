//! `tripseal verify`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::ending::Ending;
use super::sign::{Signers, print_signers};
use super::terminal::{Terminal, with_progress};
use crate::error::{Error, Result};
use crate::ingest::rederive::rederive;
use crate::model::words::list;
use crate::store::meta::Meta;
use crate::store::open::Sealed;
use crate::store::signature::signers;
use crate::store::source::Source;

/// Check that the sealed file has not been changed
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal verify --source trips.csv")]
pub struct Verify {
    /// The seal that was kept elsewhere, or at least its first 32 digits
    #[arg(long, value_name = "SEAL", value_parser = seal)]
    expect: Option<String>,
    /// Derive everything again from these exports, and name the rows that differ
    #[arg(long, value_name = "FILE", num_args = 1..)]
    source: Vec<PathBuf>,
    #[command(flatten)]
    signers: Signers,
}

fn seal(text: &str) -> Result<String, &'static str> {
    let digits = text.trim().to_lowercase();
    let is_seal =
        (32..=64).contains(&digits.len()) && digits.bytes().all(|c| c.is_ascii_hexdigit());
    is_seal
        .then_some(digits)
        .ok_or("a seal is 64 hexadecimal digits, as ingest printed it")
}

impl Verify {
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<Ending> {
        let key_files = self.signers.read()?;
        let sealed = with_progress(|progress| {
            progress("checking the seal");
            Sealed::verify(db)
        })?;
        let signed_by = signers::check(&sealed, &key_files)?;
        let mut problems = Vec::new();
        if let Some(expected) = self
            .expect
            .as_ref()
            .filter(|expected| !sealed.seal.starts_with(*expected))
        {
            problems.push(format!(
                "Its seal is {}, not the expected {expected}: it is another file, or was sealed anew.",
                sealed.seal
            ));
        }
        let derived = (!self.source.is_empty())
            .then(|| with_progress(|progress| rederive(&sealed, &self.source, progress)))
            .transpose()?;
        problems.extend(
            derived
                .iter()
                .flat_map(|derived| derived.differences.clone()),
        );
        if !problems.is_empty() {
            return Err(Error::SealBroken(format!(
                "{} matches its own seal, but do not rely on it.\n{}",
                db.display(),
                problems.join("\n")
            )));
        }

        terminal.paragraph(&format!(
            "The seal of {} is intact{}:",
            db.display(),
            if self.expect.is_some() {
                ", and is the one expected"
            } else {
                ""
            }
        ));
        terminal.line(&format!("  {}", sealed.seal));
        print_signers(terminal, &signed_by);
        if let Some(derived) = &derived {
            // Any settings give a consistent file, so the reader must see which these are.
            let settings = Meta::SETTINGS
                .iter()
                .filter_map(|key| Some(format!("{key}={}", sealed.meta.text(key)?)));
            let settings = list(settings, 20);
            terminal.paragraph(&match (&derived.sealed_by, derived.corrections.is_empty()) {
                (None, _) => format!("Its sources give exactly this file, under its settings: {settings}."),
                (Some(release), true) => format!(
                    "It was sealed by {release}. Its sources give the same rows today, under its settings: {settings}."
                ),
                (Some(release), false) => format!(
                    "It was sealed by {release}. Its sources are unchanged, but give other rows today, under its \
                     settings: {settings}."
                ),
            });
            for reading in Source::readings(&Source::read_all(&sealed.connect()?)?) {
                terminal.hanging("Note: ", &reading);
            }
            if !derived.unchecked.is_empty() {
                terminal.hanging(
                    "Note: ",
                    &format!(
                        "not given, so taken from the file on trust: {}.",
                        list(&derived.unchecked, 20)
                    ),
                );
            }
            if !derived.corrections.is_empty() {
                terminal.gap();
                terminal.paragraph(
                    "Either a rule has been corrected since, or the file was edited; that release can tell which. Seal \
                     the sources again to apply today's rules.",
                );
                derived
                    .corrections
                    .iter()
                    .for_each(|correction| terminal.hanging("  ", correction));
                return Ok(Ending::Refused);
            }
        } else if self.expect.is_none() && signed_by.is_empty() {
            terminal.paragraph(
                "Anyone can compute a new seal after an edit; --expect, --source and --signer catch that.",
            );
        }
        Ok(Ending::Done)
    }
}
