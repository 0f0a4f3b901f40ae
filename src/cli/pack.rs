//! `tripseal pack`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::ending::Ending;
use super::output::Replacing;
use super::sign::{Signers, read_key};
use super::terminal::{Terminal, with_progress};
use crate::audit::{self, Enclosures};
use crate::error::Result;
use crate::model::words::count;

/// Write a zip that an auditor can check with only sqlite3 and sha256sum
#[derive(Args)]
#[command(
    after_help = "Example:\n  tripseal pack --output audit.zip\n  tripseal pack --source exports/ --key ~/.ssh/id_ed25519"
)]
pub struct Pack {
    /// The files that were sealed, or a folder of them. Those not given are looked for beside the sealed file
    #[arg(long, value_name = "FILE", num_args = 1..)]
    source: Vec<PathBuf>,
    /// Where to write it
    #[arg(long, short, value_name = "FILE", default_value = "audit.zip")]
    output: PathBuf,
    #[command(flatten)]
    replacing: Replacing,
    /// Also pack the sources that hold unread columns, sheets, titles or footers, which may name people
    #[arg(long)]
    include_unread: bool,
    /// Sign the pack and its seal with this private key, as `tripseal sign` does
    #[arg(long, value_name = "KEY")]
    key: Option<PathBuf>,
    #[command(flatten)]
    signers: Signers,
}

impl Pack {
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<Ending> {
        let key = self.key.as_deref().map(read_key).transpose()?;
        super::ending::clean_up_on_interrupt();
        let data = self.signers.open(db)?;
        let enclosures = Enclosures::find(&data, &self.source, self.include_unread)?;
        if !enclosures.objections.is_empty() {
            terminal.remark(&format!("refused: {}", enclosures.objections.join("\n")));
            return Ok(Ending::Refused);
        }
        let inputs = [&self.source, &self.signers.signer, self.key.as_slice()].concat();
        let staging = self.replacing.begin(&self.output, &data, &inputs)?;
        with_progress(|progress| {
            progress("packing");
            audit::write(
                &data,
                &enclosures,
                key.as_ref(),
                staging.path(),
                &self.output,
            )
        })?;
        staging.publish(false)?;
        terminal.paragraph(&format!(
            "Wrote {}, with the sealed file and {}. Its README.txt says how to check them. Give the auditor \
             the seal by another way:",
            self.output.display(),
            count(enclosures.source_count() as u64, "source"),
        ));
        terminal.line(&format!("  {}", data.sealed.seal));
        if let Some(key) = key {
            terminal.paragraph(
                "It is signed. Give the auditor your public key that way too. Its fingerprint:",
            );
            terminal.line(&format!("  {}", key.fingerprint()));
        }
        for source in enclosures.lacking() {
            terminal.hanging("Note: ", &format!("the pack lacks {source}."));
        }
        if self.include_unread {
            for source in &enclosures.with_unread_text {
                terminal.hanging("Note: ", &format!("the pack has {source}."));
            }
        } else if !enclosures.with_unread_text.is_empty() {
            terminal.paragraph("What was not sealed may name people. If the auditor may see it, pass --include-unread.");
        }
        Ok(Ending::Done)
    }
}
