//! `tripseal sign`, and the flags that bring keys to other commands.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;

use super::terminal::{Terminal, with_progress};
use crate::error::{Error, Result};
use crate::model::words::{inert, list};
use crate::store::dataset::Dataset;
use crate::store::open::Sealed;
use crate::store::signature::Signature;
use crate::store::signature::key::Key;
use crate::store::signature::signers::{KeyFile, Signer};

/// Sign the seal with an OpenSSH key, to say who vouches for the file
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal sign --key ~/.ssh/id_ed25519")]
pub struct Sign {
    /// An Ed25519 private key. Its passphrase is asked for, or taken from TRIPSEAL_PASSPHRASE or standard input
    #[arg(long, value_name = "KEY")]
    key: PathBuf,
}

impl Sign {
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<()> {
        let key = read_key(&self.key)?;
        super::ending::clean_up_on_interrupt();
        let sealed = with_progress(|progress| {
            progress("checking the seal");
            Sealed::verify(db)
        })?;
        let path = key.sign_beside(&sealed)?;
        terminal.paragraph(&format!(
            "Wrote {}; keep it beside {}. It signs the seal:",
            path.display(),
            db.display()
        ));
        terminal.line(&format!("  {}", sealed.seal));
        terminal.paragraph("Give the other side your public key by another way, for verify --signer. Its fingerprint:");
        terminal.line(&format!("  {}", key.fingerprint()));
        let mut stale = Signature::beside(db)?;
        stale.retain(|signature| !signature.is_of(&sealed.seal));
        if !stale.is_empty() {
            let names = list(stale.iter().map(|signature| signature.path.display()), 5);
            terminal.hanging(
                "Note: ",
                &format!("left alone, though not a signature of this seal: {names}."),
            );
        }
        Ok(())
    }
}

pub fn read_key(path: &Path) -> Result<Key> {
    Key::read(path, || {
        let typed = || {
            if std::io::stdin().is_terminal() {
                rpassword::prompt_password(inert(&format!("Passphrase for {}: ", path.display())))
            } else {
                std::io::stdin()
                    .lines()
                    .next()
                    .unwrap_or(Err(std::io::ErrorKind::UnexpectedEof.into()))
            }
        };
        std::env::var("TRIPSEAL_PASSPHRASE").or_else(|_| typed()).map_err(|_| {
            Error::Failed(format!(
                "{} has a passphrase, and none was given. Run this in a terminal, or set TRIPSEAL_PASSPHRASE.",
                path.display()
            ))
        })
    })
}

#[derive(Args)]
pub struct Signers {
    /// A public key or an allowed-signers file, whose signature the seal must have. Repeat it to require several
    #[arg(long, value_name = "FILE", display_order = 901)]
    pub signer: Vec<PathBuf>,
}

impl Signers {
    pub fn read(&self) -> Result<Vec<KeyFile>> {
        self.signer.iter().map(|path| KeyFile::read(path)).collect()
    }

    /// Checks the seal, and that they signed it.
    pub fn open(&self, db: &Path) -> Result<Dataset> {
        let files = self.read()?;
        let data = Dataset::open(db)?;
        data.require_signers(&files)?;
        Ok(data)
    }
}

pub fn print_signers(terminal: &mut Terminal, signers: &[Signer]) {
    for signer in signers {
        terminal.line(&format!("Signed by {signer}"));
    }
}
