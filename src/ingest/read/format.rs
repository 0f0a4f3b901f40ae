//! Tells formats apart by their first bytes, never by a file's name.

use super::decode::read_text;
use crate::error::contained;
use crate::model::named_enum;

named_enum! {
    #[derive(Default)]
    Format {
        #[default]
        Text = "text",
        Gzip = "gzip",
        Zip = "zip",
        Xlsx = "xlsx",
        Xlsb = "xlsb",
        Xls = "xls",
        Ods = "ods",
        Parquet = "parquet",
        Realtime = "realtime",
    }
}

impl Format {
    /// A workbook that is a zip shows only by [`Self::of_archive`].
    pub fn of(start: &[u8]) -> Self {
        match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Xls,
            [b'P', b'A', b'R', b'1', ..=0x1f, ..] => Self::Parquet,
            _ => Self::Text,
        }
    }

    /// The error names a document of another kind.
    pub fn of_archive(names: &[String]) -> Result<Self, String> {
        let names: Vec<String> = names
            .iter()
            .map(|name| name.replace('\\', "/").to_lowercase())
            .collect();
        let has = |start: &str, end: &str| {
            names
                .iter()
                .any(|name| name.starts_with(start) && name.ends_with(end))
        };
        let other = |kind: &str| Err(format!("it is {kind}. Save its table as CSV or .xlsx."));
        match () {
            () if has("xl/worksheets/", ".bin") && !has("xl/worksheets/", ".xml") => Ok(Self::Xlsb),
            () if has("xl/workbook", ".xml") || has("xl/worksheets/", ".xml") => Ok(Self::Xlsx),
            () if has("content.xml", "") && has("mimetype", "") => Ok(Self::Ods),
            () if has("word/document", ".xml") => other("a Word document"),
            () if has("ppt/presentation", ".xml") => other("a PowerPoint presentation"),
            () if has("index/", ".iwa") => other("an Apple Numbers or Pages document"),
            () => Ok(Self::Zip),
        }
    }

    pub fn is_workbook(self) -> bool {
        matches!(self, Self::Xlsx | Self::Xlsb | Self::Xls | Self::Ods)
    }
}

/// What a file is that held no table, and what to do about it, where its first bytes tell.
pub fn name_other(start: &[u8]) -> Option<String> {
    const SAVE: &str = "Open it in a spreadsheet, and save it as .xlsx or CSV.";
    const EXPORT: &str = "Export the trips as CSV.";
    let text = read_text(start)
        .unwrap_or_default()
        .trim_start()
        .to_lowercase();
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    let is_json = text
        .strip_prefix(['[', '{'])
        .is_some_and(|rest| rest.trim_start().starts_with(['{', '[', '"']));
    let is_markup = text.starts_with('<') && text.contains('>');
    let (kind, remedy) = match () {
        () if is_markup && has(&["office:spreadsheet"]) => ("a spreadsheet in XML", SAVE),
        () if is_markup && has(&["<html", "<table", "<!doctype html"]) => {
            ("a web page (HTML), whatever its name says", SAVE)
        }
        () if text.starts_with("mime-version:") => ("a web archive (MHTML) or an e-mail", SAVE),
        () if is_markup => ("XML", EXPORT),
        () if is_json => (
            "JSON, but not JSON Lines",
            "Write one object to a line, as `jq -c '.[]'` does.",
        ),
        () if start.starts_with(b"ARROW1") => {
            ("an Arrow or Feather file", "Save it as Parquet or CSV.")
        }
        () if start.starts_with(b"Obj\x01") => ("an Avro file", "Save it as Parquet or CSV."),
        () => {
            // Two letters are all that mark some formats, and a header may start with them.
            let found = infer::get(start).filter(|found| {
                start.contains(&0) || matches!(found.extension(), "pdf" | "rtf" | "bz2" | "zst")
            })?;
            let is_packed = matches!(
                found.extension(),
                "7z" | "bz2" | "lz" | "lz4" | "rar" | "xz" | "zst"
            );
            let remedy = if is_packed {
                "Unpack it first."
            } else {
                EXPORT
            };
            return Some(format!(
                "it is a .{} file, which tripseal does not read. {remedy}",
                found.extension()
            ));
        }
    };
    Some(format!("it is {kind}. {remedy}"))
}

/// The readers of workbooks and Parquet can panic on a damaged file.
pub fn guarded<T>(
    damaged: fn(&'static str) -> String,
    work: impl FnOnce() -> Result<T, String>,
) -> Result<T, String> {
    contained(work).unwrap_or_else(|| Err(damaged("its parts do not fit together")))
}
