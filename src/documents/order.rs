//! What `make_document` takes, and what it answers.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::argument::{Argument, arguments};
use crate::answer::declaration::Declaration;
use crate::error::{Result, misuse};
use crate::model::capability::TRIPS;
use crate::model::named_enum;
use crate::model::words::list;
use crate::questions::scope::selection::{DATE_RANGE, WHERE};

pub const TOOL: Declaration = Declaration {
    name: "make_document",
    command: "document",
    title: "Write the report, every party's statement, a spreadsheet or the audit pack",
    description: "Writes new files into documents/, and links to them: the report, a statement for each party to the \
        contract, a spreadsheet of trips or of a breakdown, or the auditor's pack. It replaces nothing.",
    example: "statement --date-range 2026-07 --format pdf",
    arguments: Order::arguments,
    needs: &[TRIPS],
    shows: &[],
};

named_enum! {
    Paper {
        Report = "report",
        Statement = "statement",
        Spreadsheet = "spreadsheet",
        Pack = "pack",
    }
}

named_enum! {
    Format {
        Html = "html",
        Pdf = "pdf",
        Xlsx = "xlsx",
        Csv = "csv",
        Zip = "zip",
    }
}

impl Format {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Html => "text/html",
            Self::Pdf => "application/pdf",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::Csv => "text/csv",
            Self::Zip => "application/zip",
        }
    }
}

arguments! {
    #[derive(Deserialize)]
    pub struct Order {
        pub kind: Paper = Argument::choice(Paper::NAMES, "What to write.").positional(),
        format: Option<Format> = Argument::choice(
            Format::NAMES,
            "Default: html, or xlsx for a spreadsheet. Send pdf; a statement's xlsx takes claims."
        ),
        pub date_range: Option<String> = DATE_RANGE,
        pub party: Option<String> = Argument::text("Only this party, such as an owner."),
        #[serde(default, rename = "where")]
        pub only: Vec<String> = WHERE,
        pub by: Option<String> = Argument::text("A spreadsheet of the breakdown by this."),
    }
}

impl Order {
    /// Fails on an argument that would be ignored, as the file would then hold more than was meant.
    pub fn checked_format(&self) -> Result<Format> {
        let (formats, takes): (&[Format], &[&str]) = match self.kind {
            Paper::Report => (
                &[Format::Html, Format::Pdf],
                &["date_range", "party", "where"],
            ),
            Paper::Statement => (
                &[Format::Html, Format::Pdf, Format::Xlsx],
                &["date_range", "party"],
            ),
            Paper::Spreadsheet => (
                &[Format::Xlsx, Format::Csv],
                &["date_range", "party", "where", "by"],
            ),
            Paper::Pack => (&[Format::Zip], &[]),
        };
        let given = [
            ("date_range", self.date_range.is_some()),
            ("party", self.party.is_some()),
            ("where", !self.only.is_empty()),
            ("by", self.by.is_some()),
        ];
        let kind = self.kind;
        if let Some((name, _)) = given
            .iter()
            .find(|(name, is_given)| *is_given && !takes.contains(name))
        {
            match takes {
                [] => {
                    misuse!("a {kind} holds the whole file, so it takes no {name}. Leave that out.")
                }
                _ => misuse!(
                    "a {kind} takes {}, but no {name}. Leave that out.",
                    list(takes, 4)
                ),
            }
        }
        let format = self.format.unwrap_or(formats[0]);
        if !formats.contains(&format) {
            let names = Vec::from_iter(formats.iter().map(|own| own.name()));
            misuse!(
                "a {kind} cannot be {format}. Ask for {}.",
                names.join(" or ")
            );
        }
        Ok(format)
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Made {
    pub summary: String,
    pub caveats: Vec<String>,
    /// True where the data cannot support the document, and nothing was written.
    pub refused: bool,
    pub file_count: usize,
    /// Up to 50 of them. The result links to every one.
    pub files: Vec<Document>,
    pub seal: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Document {
    pub name: String,
    /// Of a statement: whom it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub party: Option<String>,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    pub format: Format,
}
