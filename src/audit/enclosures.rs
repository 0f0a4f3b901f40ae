//! Pairs the files given with the sources that were sealed.

use std::path::PathBuf;

use crate::error::Result;
use crate::ingest::read::input::Input;
use crate::ingest::rederive::match_sources;
use crate::model::words::quoted;
use crate::store::dataset::Dataset;
use crate::store::source::SourceKind;

const MAX_NAME_CHARS: usize = 80;

#[derive(Default)]
pub struct Enclosures {
    pub included: Vec<Included>,
    /// Timetables that were not given as a file, quoted. A folder has no one file to hash.
    pub left_out: Vec<String>,
    /// Why no pack can be made; empty where one can.
    pub objections: Vec<String>,
}

pub struct Included {
    pub id: u16,
    pub sha256: String,
    pub input: Input,
    /// Its path in the pack.
    pub packed_as: String,
}

impl Enclosures {
    pub fn find(data: &Dataset, given: &[PathBuf]) -> Result<Self> {
        let sources = &data.sources;
        let mut enclosures = Self::default();
        for (source, matched) in sources.iter().zip(match_sources(sources, given)?) {
            let (name, sha256) = (quoted(&source.name), source.sha256.clone());
            match matched.filter(|(input, _)| !input.path.is_dir()) {
                Some((input, true)) => {
                    // The sheets of one workbook are separate sources, but it is packed once.
                    if enclosures.included.iter().all(|packed| packed.sha256 != sha256) {
                        let packed_as = format!("sources/{}-{}", source.id, portable(&source.name));
                        enclosures.included.push(Included { id: source.id, sha256, input, packed_as });
                    }
                }
                Some((input, false)) => enclosures.objections.push(format!(
                    "{} is not the file that was sealed as {name}: its SHA-256 is not {sha256}. Give the original.",
                    input.path.display()
                )),
                None if source.kind == SourceKind::Gtfs => enclosures.left_out.push(name),
                None => enclosures
                    .objections
                    .push(format!("{name} was sealed, with the SHA-256 {sha256}, and the pack must hold it. Add it to --source.")),
            }
        }
        Ok(enclosures)
    }
}

/// A name that means the same to every file system, to `sha256sum -c` and inside SQL. It keeps its ending.
fn portable(name: &str) -> String {
    let safe = name.chars().map(|c| {
        if c.is_ascii_alphanumeric() || "-.".contains(c) {
            c
        } else {
            '_'
        }
    });
    let safe: String = safe
        .skip(name.chars().count().saturating_sub(MAX_NAME_CHARS))
        .collect();
    // Windows drops a final dot.
    safe.trim_end_matches('.').to_owned()
}
