//! Reads one export from end to end.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::mpsc;

use serde::{Deserialize, Serialize};

use super::Progress;
use super::kept::choice::{Chosen, choose};
use super::layout::find::Recognised;
use super::layout::reading;
use super::ledger::Ledger;
use super::misread::{misread, swamped};
use super::options::{Found, ReadOptions};
use super::parse::date::DateOrder;
use super::read::container::{Container, Streamed};
use super::read::format::Format;
use super::read::input::FileDigest;
use super::read::own;
use super::row::conventions::{Conventions, FormatClues};
use super::row::numbering::Numbering;
use super::row::reader::RowReader;
use crate::error::Result;
use crate::model::flag::RULES_VERSION;
use crate::model::policy::RowPolicy;
use crate::model::trip::{Field, Status};
use crate::model::words::{number, quoted};
use crate::model::zone::tzdb_version;
use crate::store::source::ArchiveNotes;

/// How a file turned out to be read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HowRead {
    pub format: Format,
    pub sheet: Option<String>,
    /// The file's other sheets or members, unless they are empty. Only its first source lists them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_sheets: Vec<String>,
    pub encoding: Option<String>,
    pub delimiter: Option<char>,
    pub header_line: u32,
    pub profile: String,
    pub row_per_stop: bool,
    pub columns: BTreeMap<Field, String>,
    pub unused_columns: Vec<String>,
    /// It has text that is neither sealed nor under a heading.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_other_text: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reading: Vec<String>,
    pub date_order: Option<DateOrder>,
    /// The offset that its times most often have.
    pub usual_offset_min: Option<i16>,
    /// No time has an offset and no zone was given.
    pub wall_clock: bool,
    pub marks_cancellations: bool,
    /// It has a column for that, used or not.
    pub could_mark_cancellations: bool,
    /// A status that is not known but is its column's commonest, so that its trips are taken to have run.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub other_statuses: BTreeSet<String>,
    /// Rows that the workbook hides. They are read like any other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden_rows: Option<u64>,
    /// Some time had no offset, and was placed by the time zone database.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub used_time_zone: bool,
    /// The heading of each column that was kept, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: BTreeMap<String, String>,
    /// Why a column that is usually kept was not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_kept: Vec<String>,
    /// Rules 1 recorded neither of these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules_version: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tzdb_version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<ArchiveNotes>,
}

impl HowRead {
    pub fn of_archive(archive: ArchiveNotes) -> Self {
        Self {
            format: Format::Realtime,
            row_per_stop: true,
            rules_version: Some(RULES_VERSION),
            tzdb_version: Some(tzdb_version().into()),
            archive: Some(archive),
            ..Self::default()
        }
    }
}

pub struct Export {
    pub ledger: Ledger,
    pub digest: FileDigest,
    pub how_read: HowRead,
    pub profile_text: String,
}

pub fn read(
    container: &Container<'_>,
    options: &ReadOptions,
    policy: &RowPolicy,
    source: u16,
    progress: Progress<'_>,
) -> Result<Export> {
    let input = container.input;
    let Found {
        table,
        other_sheets,
    } = options.find_table(container)?;
    let table = table.map_err(|unrecognised| options.refusal(&unrecognised, container))?;
    let layout = &table.layout;
    if own::is_judged(container, &layout.header) {
        return Err(input.problem(
            "tripseal wrote it, from rows that were already judged, so a flagged row would come back clean. \
             Give the operator's own export, or the sealed file.",
        ));
    }
    let arrivals =
        [Field::ScheduledArrival, Field::ActualArrival].map(|field| layout.column_name(field));
    if arrivals[0] == arrivals[1] {
        return Err(input.problem(format!(
            "scheduled_arrival and actual_arrival are both {}, so no trip could be late. Give each its own column.",
            quoted(&arrivals[0])
        )));
    }
    let chosen = choose(layout, &options.keep).map_err(|why| input.problem(why))?;
    let Pass {
        mut ledger,
        evidence,
        conventions,
        streamed,
        ..
    } = Passes {
        container,
        table: &table,
        chosen: &chosen,
        options,
        policy,
        source,
        progress,
    }
    .until_settled()?;
    if !options.accept_faults
        && !options.is_inspection
        && let Some(cause) = misread(&ledger, &table)
    {
        return Err(input.problem(cause));
    }

    let has_times = ledger
        .rows
        .iter()
        .any(|row| row.times.iter().any(Option::is_some));
    let not_kept = ledger
        .cells
        .drop_faulty(&chosen, options.accept_faults)
        .map_err(|why| input.problem(why))?;
    let is_kept = |chosen: &Chosen| {
        ledger
            .cells
            .columns
            .iter()
            .any(|column| column.name == chosen.name)
    };
    let kept = chosen.into_iter().filter(is_kept);
    let kept: BTreeMap<String, String> = kept.map(|chosen| (chosen.name, chosen.heading)).collect();
    let mut unused_columns = layout.unused_columns();
    let statuses = &evidence.statuses;
    unused_columns.retain(|heading| {
        kept.values()
            .chain(&statuses.columns)
            .all(|used| used != heading)
    });
    let has_cancelled = ledger
        .rows
        .iter()
        .any(|row| row.declared == Some(Status::Cancelled));
    let how_read = HowRead {
        format: container.format,
        sheet: Some(table.part.clone()).filter(|part| !part.is_empty()),
        other_sheets,
        encoding: streamed.encoding.map(Into::into),
        delimiter: table.delimiter.map(char::from),
        header_line: table.header_line,
        profile: layout.profile.name.clone(),
        row_per_stop: layout.profile.stops.is_some(),
        columns: layout.mapping(),
        unused_columns,
        has_other_text: evidence.has_other_text,
        kept,
        not_kept,
        reading: reading::in_words(layout, &statuses.columns),
        date_order: conventions.date_order,
        usual_offset_min: conventions.usual_offset,
        wall_clock: has_times && policy.timezone.is_none() && conventions.usual_offset.is_none(),
        hidden_rows: Some(streamed.hidden_rows).filter(|&rows| rows > 0),
        used_time_zone: policy.timezone.is_some() && evidence.has_time_without_offset(),
        rules_version: Some(RULES_VERSION),
        tzdb_version: Some(tzdb_version().into()),
        archive: None,
        other_statuses: evidence.statuses.assumed,
        could_mark_cancellations: has_cancelled || layout.could_mark_cancellations(),
        marks_cancellations: has_cancelled || layout.always_marks_cancellations(),
    };
    Ok(Export {
        ledger,
        digest: streamed.digest,
        how_read,
        profile_text: layout.profile.text.clone(),
    })
}

struct Pass {
    ledger: Ledger,
    evidence: FormatClues,
    /// As the evidence shows them.
    conventions: Conventions,
    streamed: Streamed,
    /// The line near which it gave up.
    swamped_at: Option<u32>,
}

/// An export is read under a guess at its conventions, and again if it turns out to have others.
struct Passes<'a> {
    container: &'a Container<'a>,
    table: &'a Recognised,
    chosen: &'a [Chosen],
    options: &'a ReadOptions,
    policy: &'a RowPolicy,
    source: u16,
    progress: Progress<'a>,
}

impl Passes<'_> {
    fn until_settled(&self) -> Result<Pass> {
        let input = self.container.input;
        let layout = &self.table.layout;
        let mut guessed = self.first_guess();
        // The date order is settled by the first pass, and the offsets, which count only real dates, by the second.
        let mut passes_left = 3;
        loop {
            let pass = self.pass(guessed)?;
            let has_timezone = self.policy.timezone.is_some();
            if let Some(doubt) = pass
                .evidence
                .doubt(self.given_order(), has_timezone, layout)
            {
                return Err(input.problem(doubt));
            }
            // A wrong guess at the date order makes good rows unreadable, and gets one more pass.
            let is_excused = guessed.date_order.is_none() && pass.conventions.date_order.is_some();
            match pass.swamped_at {
                Some(_) if is_excused => {}
                Some(line) => {
                    return Err(input.problem(swamped(line, misread(&pass.ledger, self.table))));
                }
                None if guessed == pass.conventions || passes_left == 1 => return Ok(pass),
                None => passes_left -= 1,
            }
            guessed = pass.conventions;
        }
    }

    fn given_order(&self) -> Option<DateOrder> {
        let of_profile = self.table.layout.profile.settings.date_order;
        self.options.date_order.or(of_profile)
    }

    fn reader(&self, conventions: Conventions) -> RowReader<'_> {
        RowReader::new(
            self.table,
            self.policy,
            conventions,
            self.source,
            self.chosen,
        )
    }

    /// From the first block.
    fn first_guess(&self) -> Conventions {
        let mut trial = self.reader(Conventions {
            date_order: self.given_order(),
            ..Conventions::default()
        });
        let mut numbering = Numbering::default();
        numbering.add(&self.table.head, trial.read(&self.table.head));
        let (_, evidence) = trial.finish(numbering);
        evidence.conventions(self.given_order(), &self.table.layout)
    }

    /// One thread reads, hashes and splits, this one judges rows, and a third numbers their names.
    fn pass(&self, guessed: Conventions) -> Result<Pass> {
        let Self {
            container,
            table,
            options,
            progress,
            ..
        } = *self;
        let mut reader = self.reader(guessed);
        let mut numbering = Numbering::new(self.chosen, &table.layout.profile.null);
        let mut swamped_at = None;
        let (sender, batches) = mpsc::sync_channel(8);
        let streamed = std::thread::scope(|scope| {
            let splitter = scope.spawn(move || {
                let mut send = |batch| {
                    sender
                        .send(batch)
                        .map_or(ControlFlow::Break(()), ControlFlow::Continue)
                };
                container.stream(
                    &table.part,
                    table.delimiter,
                    table.layout.header.len(),
                    &mut send,
                )
            });
            let (to_number, judged) = mpsc::sync_channel(8);
            scope.spawn(|| {
                judged
                    .into_iter()
                    .for_each(|(batch, unnumbered)| numbering.add(&batch, unnumbered))
            });
            for batch in batches {
                let unnumbered = reader.read(&batch);
                let line = batch.records().next().map_or(0, |record| record.line);
                progress(&format!(
                    "reading {}, line {}",
                    container.input.name,
                    number(line.into())
                ));
                if !options.accept_faults && reader.is_swamped() {
                    swamped_at = batch.records().last().map(|record| record.line);
                }
                if to_number.send((batch, unnumbered)).is_err() || swamped_at.is_some() {
                    break;
                }
            }
            splitter
                .join()
                .unwrap_or_else(|_| Err(container.input.problem("reading stopped unexpectedly.")))
        })?;
        let (ledger, evidence) = reader.finish(numbering);
        Ok(Pass {
            conventions: evidence.conventions(self.given_order(), &table.layout),
            ledger,
            evidence,
            streamed,
            swamped_at,
        })
    }
}
