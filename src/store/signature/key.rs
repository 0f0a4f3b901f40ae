//! A private key, to sign with.

use std::path::{Path, PathBuf};

use ssh_key::{Algorithm, HashAlg, LineEnding, PrivateKey, PublicKey};

use super::{NAMESPACE, fingerprint, message, place_for, read_small};
use crate::error::{Error, Result, fail};
use crate::model::words::clip;
use crate::store::open::Sealed;
use crate::store::staging::Staging;

const REMEDY: &str = "Make one with `ssh-keygen -t ed25519 -f NAME`.";

pub struct Key(PrivateKey);

impl Key {
    /// Asks for `passphrase` only if the key has one.
    pub fn read(path: &Path, passphrase: impl FnOnce() -> Result<String>) -> Result<Self> {
        let text = read_small(path)?;
        let name = path.display();
        let Ok(key) = PrivateKey::from_openssh(text.trim()) else {
            if PublicKey::from_openssh(text.trim()).is_ok() {
                fail!(
                    "{name} is a public key. Signing takes the private one, whose name has no .pub."
                );
            }
            fail!("{name} is not a private key in OpenSSH's format. {REMEDY}");
        };
        if key.algorithm() != Algorithm::Ed25519 {
            fail!(
                "{name} is a key of type {}, and tripseal takes Ed25519 keys. {REMEDY}",
                clip(key.algorithm().as_str())
            );
        }
        if !key.is_encrypted() {
            return Ok(Self(key));
        }
        match key.decrypt(passphrase()?) {
            Ok(key) => Ok(Self(key)),
            Err(_) => fail!("that passphrase does not open {name}. Try again; nothing was signed."),
        }
    }

    pub fn fingerprint(&self) -> String {
        fingerprint(self.0.public_key().key_data())
    }

    /// The text that `ssh-keygen -Y sign` gives for `message`.
    pub fn sign(&self, message: &str) -> Result<String> {
        self.0
            .sign(NAMESPACE, HashAlg::Sha512, message.as_bytes())
            .and_then(|signature| signature.to_pem(LineEnding::LF))
            .map_err(|error| Error::Failed(format!("cannot sign with that key: {error}. {REMEDY}")))
    }

    /// Writes its signature of the seal beside the file, and gives where.
    pub fn sign_beside(&self, sealed: &Sealed) -> Result<PathBuf> {
        let text = self.sign(&message(&sealed.seal))?;
        let place = || place_for(&sealed.path, self.0.public_key().key_data());
        loop {
            let path = place()?;
            let staging = Staging::begin(&path, std::slice::from_ref(&sealed.path))?;
            // Another signer may have taken it while this one waited its turn.
            if place()? == path {
                std::fs::write(staging.path(), text)
                    .map_err(|error| Error::writing(&path, error))?;
                return staging.publish(false).map(|()| path);
            }
        }
    }
}
