//! Who vouches for a seal: OpenSSH signatures, kept beside the sealed file.
//!
//! Each has a file of its own, `FILE.sig`, `FILE.2.sig` and so on, because `ssh-keygen -Y verify` reads only the
//! first signature in a file.

pub mod key;
pub mod signers;

use std::io::Read;
use std::path::{Path, PathBuf};

use ssh_key::public::KeyData;
use ssh_key::{HashAlg, PublicKey, SshSig};

use crate::error::{Error, Result, fail};

/// Keeps a signature that was made for mail or git from passing for one of ours.
pub const NAMESPACE: &str = "tripseal";
const MAX_SIGNATURES: usize = 32;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// What is signed.
pub fn message(seal: &str) -> String {
    format!("{seal}\n")
}

/// A file beside the sealed one that is named as a signature is.
pub struct Signature {
    pub path: PathBuf,
    pub text: String,
    /// `None` where it cannot be read as one.
    parsed: Option<SshSig>,
}

impl Signature {
    pub fn beside(sealed: &Path) -> Result<Vec<Self>> {
        let read = |path: PathBuf| {
            let text = read_small(&path)?;
            Ok(Self {
                parsed: SshSig::from_pem(text.trim()).ok(),
                text,
                path,
            })
        };
        places(sealed)
            .filter(|path| path.is_file())
            .map(read)
            .collect()
    }

    /// The key that it says it was made with, which is nobody's word until it is checked.
    fn key(&self) -> Option<&KeyData> {
        self.parsed.as_ref().map(SshSig::public_key)
    }

    pub fn is_of(&self, seal: &str) -> bool {
        self.parsed.as_ref().is_some_and(|signature| {
            let key = PublicKey::from(signature.public_key().clone());
            key.verify(NAMESPACE, message(seal).as_bytes(), signature)
                .is_ok()
        })
    }
}

/// Where signatures of `sealed` may stand, in the order in which they are filled.
pub fn places(sealed: &Path) -> impl Iterator<Item = PathBuf> {
    (1..=MAX_SIGNATURES).map(|number| {
        let mut name = sealed.as_os_str().to_owned();
        name.push(if number == 1 {
            ".sig".into()
        } else {
            format!(".{number}.sig")
        });
        name.into()
    })
}

/// A key takes the place of its own earlier signature of a seal, and never of any other.
fn place_for(sealed: &Path, key: &KeyData) -> Result<PathBuf> {
    let is_own =
        |signature: &SshSig| signature.public_key() == key && signature.namespace() == NAMESPACE;
    let own = Signature::beside(sealed)?
        .into_iter()
        .find(|signature| signature.parsed.as_ref().is_some_and(is_own));
    let free = || places(sealed).find(|path| !path.exists());
    let Some(path) = own.map(|signature| signature.path).or_else(free) else {
        fail!(
            "{} has {MAX_SIGNATURES} signatures beside it, which is the most. Remove one.",
            sealed.display()
        );
    };
    Ok(path)
}

/// As `ssh-keygen -l` prints it.
fn fingerprint(key: &KeyData) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

/// Takes the line ends and the byte order mark that Windows may have given it.
fn read_small(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
        .map_err(|error| Error::reading(path, error))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
}
