//! Makes each kind of document.

use std::path::Path;

use super::order::{Format, Made, Order, Paper};
use super::shelf::Shelf;
use crate::answer::refusal::{Outcome, Refusal, or_refusal};
use crate::answer::watch::Watch;
use crate::audit::{self, Enclosures};
use crate::error::{Error, Result};
use crate::export::target::{self, Target};
use crate::export::{breakdown, trips};
use crate::model::day::DateRange;
use crate::model::kept::OPERATOR;
use crate::model::words::{count, list};
use crate::questions::contract::each_party::EachParty;
use crate::questions::contract::statement::GetStatement;
use crate::questions::scope::selection::Selection;
use crate::questions::trips::break_down::BreakDown;
use crate::report::statement::{PartyPage, workbook};
use crate::report::{lay_out, review};
use crate::store::dataset::Dataset;

const NOTES_SHOWN: usize = 12;

/// Hears how many documents are done, and of how many.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

pub fn make(data: &Dataset, order: &Order, watch: &Watch, progress: Progress<'_>) -> Result<Made> {
    let format = order.checked_format()?;
    let mut maker = Maker {
        data,
        order,
        format,
        watch,
        shelf: Shelf::new(data, format, watch)?,
    };
    let outcome = or_refusal(match order.kind {
        Paper::Report => maker.report(),
        Paper::Statement => maker.statements(progress),
        Paper::Spreadsheet => maker.spreadsheet(),
        Paper::Pack => maker.pack(),
    });
    let (folder, mut shelf) = (maker.shelf.folder(), maker.shelf);
    let seal = data.sealed.seal.clone();
    let about = match outcome {
        Ok(Ok(about)) => about,
        Ok(Err(refusal)) => {
            return Ok(Made {
                summary: in_words(&refusal),
                refused: true,
                seal,
                ..Made::default()
            });
        }
        Err(error) if shelf.documents.is_empty() => return Err(error),
        Err(error) => {
            let written = count(shelf.documents.len() as u64, "statement");
            return Err(Error::Failed(format!(
                "{error} Only {written} had been written, in {}.",
                folder.display()
            )));
        }
    };
    if order.party.is_some() && order.kind != Paper::Statement {
        shelf.caveats.insert(0, "Its notes may speak of other parties. Only a statement is written for the party to read.".into());
    }
    shelf.caveats.truncate(NOTES_SHOWN);
    let what = match &shelf.documents[..] {
        [only] => only.name.clone(),
        many => count(many.len() as u64, "statement"),
    };
    Ok(Made {
        summary: format!("Wrote {what} in {}. {about}", folder.display()),
        caveats: shelf.caveats,
        refused: false,
        file_count: shelf.documents.len(),
        files: shelf.documents,
        seal,
    })
}

fn in_words(refusal: &Refusal) -> String {
    let mut text = format!(
        "Nothing was written. {} {}",
        refusal.reason, refusal.what_is_possible
    );
    if !refusal.candidates.is_empty() {
        text += &format!(" Candidates: {}.", refusal.candidates.join(", "));
    }
    text
}

/// Each kind gives the sentence that follows "Wrote it".
struct Maker<'a> {
    data: &'a Dataset,
    order: &'a Order,
    format: Format,
    watch: &'a Watch,
    shelf: Shelf<'a>,
}

impl Maker<'_> {
    fn selection(&self) -> Selection {
        let column = self
            .data
            .terms
            .as_ref()
            .map_or(OPERATOR, |terms| &terms.first().party.value);
        let of_party = self
            .order
            .party
            .iter()
            .map(|party| format!("{column}={party}"));
        Selection {
            date_range: self.order.date_range.clone(),
            only: of_party.chain(self.order.only.clone()).collect(),
            ..Selection::default()
        }
    }

    /// The dates and the choice of trips, for a file's name.
    fn scope_in_name(&self) -> [String; 2] {
        let held = self.data.sealed.meta.dates();
        let asked = self
            .order
            .date_range
            .as_ref()
            .and_then(|text| DateRange::parse(text, held.map(|held| held.to)));
        [
            self.selection().only.join(" "),
            dates_in_name(asked.or(held)),
        ]
    }

    fn report(&mut self) -> Outcome<String> {
        let html = review(self.data, &self.selection())?;
        let [only, dates] = self.scope_in_name();
        self.shelf.make_room(1)?;
        self.shelf
            .add_page(&["report", &only, &dates], None, &html)?;
        Ok("It prints on A4.".into())
    }

    fn statements(&mut self, progress: Progress<'_>) -> Outcome<String> {
        let question = GetStatement {
            party: self.order.party.clone(),
            date_range: self.order.date_range.clone(),
            ..GetStatement::default()
        };
        let each = EachParty::of(self.data, &question, self.watch)?;
        let (total, summary) = (each.party_count(), each.summary.clone());
        self.shelf.make_room(total)?;
        progress(0, total);
        for (done, answer) in (1..).zip(each.answers(self.data, self.watch)) {
            let page = PartyPage::of(answer?);
            let dates = dates_in_name(page.dates);
            let (about, party) = (
                ["statement", &page.party, &dates],
                Some(page.party.as_str()),
            );
            match self.format {
                Format::Xlsx => {
                    self.shelf
                        .add(&about, party, Format::Xlsx, &workbook::write(&page)?)?
                }
                _ => self
                    .shelf
                    .add_page(&about, party, &lay_out("statement.html", &page)?)?,
            }
            progress(done, total);
        }
        Ok(format!(
            "{summary} No file holds another party's trips or amounts."
        ))
    }

    fn spreadsheet(&mut self) -> Outcome<String> {
        let (data, selection, by) = (self.data, self.selection(), self.order.by.as_deref());
        let format = if self.format == Format::Csv {
            target::Format::Csv
        } else {
            target::Format::Workbook
        };
        let [only, dates] = self.scope_in_name();
        let title = by.map_or("trips".into(), |by| format!("by {by}"));
        let written = self.shelf.add_written(&[&title, &only, &dates], |path| {
            let target = Target {
                format,
                path,
                shown: Path::new("the spreadsheet"),
            };
            match by {
                Some(by) => breakdown::write(data, &BreakDown::by(by, &selection), &target),
                None => trips::write(data, selection, &target),
            }
        })?;
        self.shelf.caveats.extend(written.notes);
        Ok(format!("It has {}.", count(written.rows, "row")))
    }

    fn pack(&mut self) -> Outcome<String> {
        let data = self.data;
        let is_served = crate::folder::history::is_of_served_folder(&data.sealed.path);
        let enclosures = Enclosures::find(
            data,
            is_served.then(|| self.shelf.parent.clone()).as_slice(),
            false,
        )?;
        if let Some(objection) = enclosures.objections.first() {
            return Err(
                Refusal::new(objection, "Or put the sources beside the sealed file.").into(),
            );
        }
        self.shelf.add_written(&["audit pack"], |path| {
            audit::write(data, &enclosures, None, path, Path::new("the pack"))
        })?;
        let lacking = Vec::from_iter(enclosures.lacking());
        if !lacking.is_empty() {
            self.shelf
                .caveats
                .push(format!("The pack lacks {}.", list(lacking, 5)));
        }
        Ok(format!(
            "It holds the sealed file, with every party's trips, and {}. Give the auditor the seal by another way: {}.",
            count(enclosures.source_count() as u64, "source"),
            data.sealed.seal
        ))
    }
}

/// `2026-07` for a whole month.
fn dates_in_name(dates: Option<DateRange>) -> String {
    match dates {
        Some(dates) if dates == dates.from.month() => format!("{:.7}", dates.from.to_string()),
        Some(dates) => dates.as_argument().replace("..", " to "),
        None => String::new(),
    }
}
