//! A contract's file. It is read before any export, so that a slip in it costs no wait.

use crate::error::Result;
use crate::ingest::read::decode::read_text;
use crate::ingest::read::input::Input;
use crate::model::contract::Contract;
use crate::model::contract::parse::{MAX_BYTES, parse};
use crate::store::source::{Source, SourceKind};

pub struct ContractFile {
    pub input: Input,
    pub contract: Contract,
}

impl ContractFile {
    pub fn read(input: Input) -> Result<Self> {
        Ok(Self {
            contract: parse(&text(&input)?, &input.name)?,
            input,
        })
    }

    pub fn source(&self, id: u16) -> Result<Source> {
        let digest = self.input.digest()?;
        if text(&self.input)? != self.contract.text {
            return Err(self
                .input
                .problem("it changed while it was being read. Try again."));
        }
        let clauses = self.contract.clauses.len() as u64;
        Ok(Source::plain(
            id,
            SourceKind::Contract,
            &self.input.name,
            digest.sha256,
            digest.size_bytes,
            clauses,
        ))
    }
}

/// In any encoding that an editor saves, with plain line ends. It reads just enough to tell that a file is too large.
pub fn text(input: &Input) -> Result<String> {
    let start = std::io::Read::take(input.file()?, 4 * MAX_BYTES as u64);
    Ok(read_text(start)
        .map_err(|error| input.unreadable(error))?
        .replace("\r\n", "\n"))
}
