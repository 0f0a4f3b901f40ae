//! The public keys that the user trusts, and which of them signed a seal.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{Local, NaiveDateTime, TimeDelta};
use schemars::JsonSchema;
use serde::Serialize;
use ssh_key::public::KeyData;
use ssh_key::{Algorithm, PublicKey};

use super::{NAMESPACE, Signature, fingerprint, places, read_small};
use crate::error::{Error, Result, fail};
use crate::model::words::{clip, list, quoted};
use crate::store::open::Sealed;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Signer {
    /// As the user's own key file names it.
    pub name: String,
    pub fingerprint: String,
}

impl std::fmt::Display for Signer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.name, self.fingerprint)
    }
}

/// A public key, or an allowed-signers file as `ssh-keygen` reads it.
#[derive(Debug, Clone)]
pub struct KeyFile {
    path: PathBuf,
    keys: Vec<Allowed>,
    /// What is wrong with each line that could not be read. Such a line vouches for nothing.
    faults: Vec<String>,
}

#[derive(Debug, Clone)]
struct Allowed {
    name: String,
    key: KeyData,
    /// Why it cannot vouch for a seal.
    bar: Option<&'static str>,
    valid_s: std::ops::RangeInclusive<i64>,
}

impl KeyFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_small(path)?;
        let name = path.display();
        if text.contains("PRIVATE KEY-----") {
            fail!("{name} is a private key. Give the public one, whose name ends in .pub.");
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let (mut keys, mut faults) = (Vec::new(), Vec::new());
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if !line.is_empty() && !line.starts_with('#') {
                match Allowed::parse(line, &stem) {
                    Ok(allowed) => keys.push(allowed),
                    Err(cause) => faults.push(format!("{name}, line {number}: {cause}")),
                }
            }
        }
        if keys
            .iter()
            .all(|allowed| allowed.key.algorithm() != Algorithm::Ed25519)
        {
            if let Some(fault) = faults.first() {
                fail!(
                    "{fault}. Give a .pub file, or lines such as: owner@example.org ssh-ed25519 AAAA…"
                );
            }
            fail!(
                "{name} holds no Ed25519 key, and tripseal checks no other kind. Ask the signer for one."
            );
        }
        Ok(Self {
            path: path.to_owned(),
            keys,
            faults,
        })
    }

    /// Those of its keys that signed the seal, or why none did.
    fn signers(&self, sealed: &Sealed, signatures: &[Signature]) -> Result<Vec<Signer>, String> {
        let mut signers = Vec::new();
        let mut objections = Vec::new();
        for signature in signatures {
            let file = signature.path.display();
            let Some(key) = signature.key() else {
                objections.push(format!("{file} is not an OpenSSH signature"));
                continue;
            };
            let entries: Vec<_> = self
                .keys
                .iter()
                .filter(|allowed| allowed.key == *key)
                .collect();
            match entries.iter().min_by_key(|allowed| allowed.objection()) {
                None => objections.push(format!("{file} is by another key ({})", fingerprint(key))),
                Some(allowed) => match allowed.objection() {
                    Some(why) => objections.push(format!("{file} is by {}, whose key {why}", allowed.name)),
                    None if signature.is_of(&sealed.seal) => {
                        signers.push(Signer { name: allowed.name.clone(), fingerprint: fingerprint(key) });
                    }
                    None => objections.push(format!(
                        "{file} has the key of {}, but is not a signature of this seal in the namespace {NAMESPACE}, as \
                         when a file is sealed anew after it was signed",
                        allowed.name
                    )),
                },
            }
        }
        if signatures.is_empty() {
            objections.extend(
                places(&sealed.path)
                    .next()
                    .map(|path| format!("there is no {}", path.display())),
            );
        }
        if signers.is_empty() {
            Err(list(objections.iter().chain(&self.faults), 5))
        } else {
            Ok(signers)
        }
    }
}

/// Who signed the seal. Each of `files` must have a key among them.
pub fn check(sealed: &Sealed, files: &[KeyFile]) -> Result<Vec<Signer>> {
    let mut all = Vec::new();
    for file in files {
        let signers = file.signers(sealed, &Signature::beside(&sealed.path)?).map_err(|why| {
            Error::SealBroken(format!(
                "{} is not signed by a key of {}: {why}. No figure is given from it. Get the file and its signature \
                 from the signer again.",
                sealed.path.display(),
                file.path.display()
            ))
        })?;
        for signer in signers {
            all.extend((!all.contains(&signer)).then_some(signer));
        }
    }
    Ok(all)
}

impl Allowed {
    /// A key alone, or principals, any options and a key.
    fn parse(line: &str, unnamed: &str) -> Result<Self, String> {
        let words = split_outside_quotes(line, char::is_whitespace);
        let key_at =
            |place: usize| PublicKey::from_openssh(&words.get(place..place + 2)?.join(" ")).ok();
        let (place, key) = (0..3)
            .find_map(|place| Some((place, key_at(place)?)))
            .ok_or("there is no public key of a known type")?;
        let name = match (place, words.len()) {
            (0, 2) => unnamed.to_owned(),
            (0, _) => words[2..].join(" "),
            _ => words[0].trim_matches('"').to_owned(),
        };
        let mut allowed = Self {
            name: clip(&name),
            bar: (key.algorithm() != Algorithm::Ed25519).then_some("is not an Ed25519 key"),
            key: key.into(),
            valid_s: i64::MIN..=i64::MAX,
        };
        if place == 2 {
            for option in split_outside_quotes(words[1], |c| c == ',') {
                allowed.apply(option)?;
            }
        }
        Ok(allowed)
    }

    fn apply(&mut self, option: &str) -> Result<(), String> {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let value = value.trim_matches('"');
        let time = || {
            unix_time(value)
                .ok_or_else(|| format!("{} is not a time such as 20260615", quoted(value)))
        };
        match name.to_lowercase().as_str() {
            "cert-authority" => self.bar = Some("is listed as a certificate authority"),
            "namespaces" if admits(value, NAMESPACE) => {}
            "namespaces" => self.bar = Some("is listed only for other namespaces"),
            "valid-after" => self.valid_s = time()?..=*self.valid_s.end(),
            "valid-before" => self.valid_s = *self.valid_s.start()..=time()?,
            _ => return Err(format!("the option {} is unknown", quoted(name))),
        }
        Ok(())
    }

    /// A signature has no date, so a key must be valid now, as `ssh-keygen` has it.
    fn objection(&self) -> Option<&'static str> {
        let now_s = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .map_or(0, |age| age.as_secs() as i64);
        self.bar
            .or((!self.valid_s.contains(&now_s)).then_some("has expired or is not yet valid"))
    }
}

fn split_outside_quotes(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = text.split(|c| {
        is_quoted ^= c == '"';
        !is_quoted && is_separator(c)
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// `YYYYMMDD[HHMM[SS]]`: on this machine's clock unless `Z` or `UTC` follows, as OpenSSH has it.
fn unix_time(text: &str) -> Option<i64> {
    let text = text.to_ascii_uppercase();
    let in_utc = text.strip_suffix('Z').or(text.strip_suffix("UTC"));
    let digits =
        Some(in_utc.unwrap_or(&text)).filter(|digits| [8, 12, 14].contains(&digits.len()))?;
    let time = NaiveDateTime::parse_from_str(&format!("{digits:0<14}"), "%Y%m%d%H%M%S").ok()?;
    if in_utc.is_some() {
        return Some(time.and_utc().timestamp());
    }
    let local = |time: NaiveDateTime| time.and_local_timezone(Local).earliest();
    // The clocks may have skipped that hour.
    Some(
        local(time)
            .or_else(|| local(time + TimeDelta::hours(1)))?
            .timestamp(),
    )
}

/// Whether one of OpenSSH's lists of patterns takes `word`.
fn admits(patterns: &str, word: &str) -> bool {
    let matches = |pattern: &str| wildmatch::WildMatch::new(pattern).matches(word);
    let is_denied = patterns
        .split(',')
        .filter_map(|pattern| pattern.strip_prefix('!'))
        .any(matches);
    !is_denied && patterns.split(',').any(matches)
}
