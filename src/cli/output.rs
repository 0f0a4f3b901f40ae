//! The file that `--output` names. It takes the place of an earlier output, and of nothing else unless forced.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Args, value_parser};
use zip::{DateTime, ZipArchive};

use crate::error::{Error, Result, fail, misuse};
use crate::export::{breakdown, trips};
use crate::ingest::gtfs::rewrite;
use crate::ingest::read::input::Input;
use crate::ingest::read::own;
use crate::store::dataset::Dataset;
use crate::store::open::is_sqlite;
use crate::store::signature;
use crate::store::staging::Staging;

/// Enough for a page's head, a table's header or a workbook's properties.
const START_BYTES: u64 = 8 << 10;
const PAGE_MARK: &str = "\n<meta name=\"generator\" content=\"tripseal ";
/// tripseal dates every workbook so. A spreadsheet that saves one writes its own date or name here.
const UNSAVED_WORKBOOK: &str = "<cp:lastModifiedBy></cp:lastModifiedBy>\
    <dcterms:created xsi:type=\"dcterms:W3CDTF\">1980-01-01T00:00:00Z</dcterms:created>\
    <dcterms:modified xsi:type=\"dcterms:W3CDTF\">1980-01-01T00:00:00Z</dcterms:modified>";

/// Not "output", which is the group of flags that exclude each other.
pub const OUTPUT: &str = "page";
pub const FORCE: &str = "force";

/// For a tool that can write its answer to a file.
pub fn flags(help: &'static str) -> [Arg; 2] {
    let output = Arg::new(OUTPUT)
        .long("output")
        .short('o')
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help(help)
        .help_heading("Output")
        .group("output");
    let force = Arg::new(FORCE)
        .long(FORCE)
        .action(ArgAction::SetTrue)
        .requires(OUTPUT)
        .help("Replace a file at --output that tripseal did not write")
        .help_heading("Output");
    [output, force]
}

#[derive(Args)]
pub struct Replacing {
    /// Replace a file at --output that tripseal did not write
    #[arg(long)]
    pub force: bool,
}

impl Replacing {
    /// For an output that is made from `data`. Not even `--force` replaces that, its evidence or the `inputs`.
    pub fn begin(&self, output: &Path, data: &Dataset, inputs: &[PathBuf]) -> Result<Staging> {
        if output == Path::new("-") {
            misuse!("--output needs a file's name: this is not written to standard output.");
        }
        let inputs = [std::slice::from_ref(&data.sealed.path), inputs].concat();
        let staging = Staging::begin(output, &inputs)?;
        if let Some(what) = evidence(output, data)? {
            fail!(
                "{} is {what}, and is never overwritten. Name another file with --output.",
                output.display()
            );
        }
        let kept = Vec::from_iter(data.kept.iter().map(|column| column.name.as_str()));
        self.check(output, &kept)?;
        crate::folder::history::keep(&data.sealed.path);
        Ok(staging)
    }

    /// `kept` are the columns that an export of trips may have besides its own.
    pub fn check(&self, output: &Path, kept: &[&str]) -> Result<()> {
        // An empty file, as mktemp leaves, has nothing to lose.
        let has_contents = output.metadata().is_ok_and(|existing| existing.len() > 0);
        if has_contents && !self.force && !is_as_written(output, kept)? {
            fail!(
                "{} already exists, and is not a file as tripseal wrote it. Pass --force to replace it, or name \
                 another with --output.",
                output.display()
            );
        }
        Ok(())
    }
}

/// The sealed file keeps no paths, so its sources are known by their hashes.
fn evidence(output: &Path, data: &Dataset) -> Result<Option<&'static str>> {
    if !output.is_file() {
        return Ok(None);
    }
    let is_output = |place| same_file::is_same_file(place, output).unwrap_or(false);
    let sha256 = Input::open(output)?.digest()?.sha256;
    Ok(if is_sqlite(output) {
        Some("a database")
    } else if signature::places(&data.sealed.path).any(is_output) {
        Some("a signature of the sealed file")
    } else {
        let is_source = data.sources.iter().any(|source| source.sha256 == sha256);
        is_source.then_some("a source of the sealed file")
    })
}

/// An output that another program has saved since may hold somebody's work, and is no longer tripseal's.
fn is_as_written(path: &Path, kept: &[&str]) -> Result<bool> {
    let open = || File::open(path).map_err(|error| Error::reading(path, error));
    let start = start_of(open()?);
    Ok(if start.starts_with("PK") {
        ZipArchive::new(open()?).is_ok_and(is_own_zip)
    } else if start.starts_with("PAR1") {
        own::is_parquet(open()?)
    } else if start.trim_start().starts_with("<!doctype html>") {
        start.contains(PAGE_MARK)
    } else {
        let line = start.split('\n').next().unwrap_or_default();
        let header = Vec::from_iter(line.split(','));
        line.contains(own::TIDES_MARK)
            || trips::is_header(&header, kept)
            || breakdown::is_header(&header)
    })
}

fn is_own_zip(mut zip: ZipArchive<File>) -> bool {
    let names: Vec<String> = zip.file_names().flatten().map(Into::into).collect();
    let mut part = |name| zip.by_name(name).map(start_of).unwrap_or_default();
    let is_workbook = part("docProps/core.xml").contains(UNSAVED_WORKBOOK) && {
        let book = part("xl/workbook.xml");
        let has = |sheet: &&str| book.contains(&format!("<sheet name=\"{sheet}\""));
        own::CLOSING_SHEETS.iter().any(has)
    };
    let is_bundle = names.iter().any(|name| name.starts_with("server/tripseal"));
    // Whatever is added to a pack comes after its list of hashes.
    let ends_in_sums = names.last().is_some_and(|last| last.contains("SHA256SUMS"));
    // Another program gives whatever it adds or edits a date.
    let is_feed = zip.comment() == rewrite::MARK.as_bytes()
        && (0..zip.len()).all(|place| {
            let file = zip.by_index_raw(place);
            file.is_ok_and(|file| file.last_modified() == Some(DateTime::DEFAULT))
        });
    is_workbook || is_bundle || is_feed || (own::is_pack(&names) && ends_in_sums)
}

fn start_of(file: impl Read) -> String {
    let mut start = Vec::new();
    // What cannot be read is not recognised, and so is left alone.
    let _ = file.take(START_BYTES).read_to_end(&mut start);
    String::from_utf8_lossy(&start).into_owned()
}
