//! The audit pack: a zip that can be checked with `sqlite3` and `sha256sum` alone.

mod enclosures;
mod expected;
mod unread;
mod zipped;

use std::fs::File;
use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::{Value, json};

pub use self::enclosures::Enclosures;
use self::enclosures::{Included, portable};
use self::zipped::Zipped;
use crate::answer::envelope::ask;
use crate::answer::page::Page;
use crate::error::{Error, Result, fail};
use crate::model::words::inert;
use crate::questions::describe::Describe;
use crate::store::dataset::Dataset;
use crate::store::open::Sealed;
use crate::store::signature::key::Key;
use crate::store::signature::{self, Signature};
use crate::store::sql_files;
use crate::store::threads::side_by_side;

const README: &str = include_str!("templates/README.txt");
const CHECK_SOURCES: &str = include_str!("templates/sources.sql");
const CHECK_DELAYS: &str = include_str!("templates/delays.sql");
const CHECK_FIGURES: &str = include_str!("templates/figures.sql");

/// Writes the zip at `path`. Messages call it `shown`, the name that it is to have.
pub fn write(
    data: &Dataset,
    enclosures: &Enclosures,
    key: Option<&Key>,
    path: &Path,
    shown: &Path,
) -> Result<()> {
    let sealed = &data.sealed;
    let description = ask(&Describe::default(), data, Page::WHOLE)?;
    let mut zip = Zipped::create(path, shown, format!("audit-{:.8}", sealed.seal))?;
    let (added, tables) = side_by_side(
        || add_sealed(&mut zip, sealed).and_then(|()| add_sources(&mut zip, enclosures)),
        || expected::all(data, &description),
    );
    let tables = added.and(tables)?;
    let signatures = signatures(sealed, key)?;
    let facts = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "seal": sealed.seal,
        "summary": wrapped(&description.envelope.summary),
        "attribution": description.envelope.provenance.attribution.as_deref().map(wrapped),
        "readings": description.body.readings.iter().map(|reading| wrapped(reading)).collect::<Vec<_>>(),
        "sources": places(&enclosures.included),
        "archives": places(&enclosures.archives),
        "left_out": Vec::from_iter(enclosures.lacking().map(|source| inert(source))),
        "tables": tables,
        "is_signed": key.is_some(),
        "signatures": signatures.iter().map(|(name, _)| name).collect::<Vec<_>>(),
    });

    zip.add_text("README.txt", &fill(README, &facts)?)?;
    for (name, text) in &signatures {
        zip.add_text(name, text)?;
    }
    if !enclosures.included.is_empty() {
        zip.add_text("checks/sources.sql", &fill(CHECK_SOURCES, &facts)?)?;
    }
    if !tables.is_empty() {
        zip.add_text("checks/delays.sql", CHECK_DELAYS)?;
        zip.add_text("checks/figures.sql", &fill(CHECK_FIGURES, &facts)?)?;
    }
    for table in &tables {
        zip.add_text(&format!("expected/{}.json", table.name), &table.as_json())?;
    }
    for (name, text) in sql_files() {
        zip.add_text(&format!("sql/{name}"), text)?;
    }
    zip.finish(key)
}

fn places<T>(sources: &[Included<T>]) -> Vec<Value> {
    let place = |source: &Included<T>| json!({ "id": source.id, "path": source.packed_as });
    sources.iter().map(place).collect()
}

fn add_sealed(zip: &mut Zipped<'_>, sealed: &Sealed) -> Result<()> {
    let file = File::open(&sealed.path).map_err(|error| Error::reading(&sealed.path, error))?;
    zip.add_file("trips.db", file)?;
    if !sealed.is_current() {
        fail!(
            "{} changed while it was being packed. Run it again.",
            sealed.path.display()
        );
    }
    Ok(())
}

fn add_sources(zip: &mut Zipped<'_>, enclosures: &Enclosures) -> Result<()> {
    const CHANGED: &str = "it changed while it was being packed. Run it again.";
    for source in &enclosures.included {
        let packed = zip.add_file(&source.packed_as, source.original.file()?)?;
        if packed.sha256 != source.sha256 {
            return Err(source.original.problem(CHANGED));
        }
    }
    for archive in &enclosures.archives {
        // Files of different folders may share a name.
        let mut number = 0_u64;
        let packed = archive.original.digest_by(|input| {
            number += 1;
            let name = format!(
                "{}/{number:07}-{}",
                archive.packed_as,
                portable(&input.name)
            );
            zip.add_file(&name, input.file()?)
        })?;
        if packed.sha256 != archive.sha256 {
            return Err(archive.original.problem(CHANGED));
        }
    }
    Ok(())
}

/// Those of the seal, each with its name in the pack: the ones beside the sealed file, and then the packer's own.
fn signatures(sealed: &Sealed, key: Option<&Key>) -> Result<Vec<(String, String)>> {
    let beside = Signature::beside(&sealed.path)?
        .into_iter()
        .filter(|signature| signature.is_of(&sealed.seal));
    let mut texts: Vec<String> = beside.map(|signature| signature.text).collect();
    let own = key
        .map(|key| key.sign(&signature::message(&sealed.seal)))
        .transpose()?;
    texts.extend(own.filter(|own| !texts.contains(own)));
    let names = signature::places(Path::new("trips.db")).map(|path| path.display().to_string());
    Ok(names.zip(texts).collect())
}

/// Never indented, so that no text from the data can pass for one of the page's commands.
fn wrapped(text: &str) -> String {
    textwrap::fill(inert(text).trim(), 96)
}

fn fill(template: &str, facts: &Value) -> Result<String> {
    let render = || {
        let mut environment = Environment::new();
        environment.set_syntax(
            SyntaxConfig::builder()
                .trim_blocks(true)
                .keep_trailing_newline(true)
                .build()?,
        );
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.render_str(template, Serde(facts))
    };
    render().map_err(|error: minijinja::Error| {
        Error::Failed(format!("cannot lay out the pack: {error}"))
    })
}
