//! Reads one export from end to end.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::mpsc;

use serde::{Deserialize, Serialize};

use super::Progress;
use super::edition::Edition;
use super::kept::choice::choose;
use super::layout::find::Recognised;
use super::layout::reading;
use super::ledger::Ledger;
use super::options::{Found, ReadOptions};
use super::parse::date::DateOrder;
use super::read::container::{Container, Streamed};
use super::read::format::Format;
use super::read::input::FileDigest;
use super::read::limits::MAX_UNREADABLE_LINES;
use super::row::conventions::{Conventions, Evidence};
use super::row::reader::RowReader;
use crate::error::Result;
use crate::model::flag::Code;
use crate::model::policy::RowPolicy;
use crate::model::trip::{Field, Status};
use crate::model::words::{number, quoted};
use crate::store::source::ArchiveNotes;

/// From this many rows, a majority of unreadable ones means that the file was misread.
const MIN_ROWS_TO_SUSPECT: usize = 20;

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
    /// The first few other values of that column, whose trips are taken to have run.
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
    pub fn of_archive(archive: ArchiveNotes, edition: &Edition) -> Self {
        Self {
            format: Format::Realtime,
            row_per_stop: true,
            rules_version: edition.recorded_rules(),
            tzdb_version: Some(edition.tzdb.clone()),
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
    let arrivals =
        [Field::ScheduledArrival, Field::ActualArrival].map(|field| layout.column_name(field));
    if arrivals[0] == arrivals[1] {
        return Err(input.problem(format!(
            "scheduled_arrival and actual_arrival are both {}, so no trip could be late. Give each its own column.",
            quoted(&arrivals[0])
        )));
    }
    let edition = &options.edition;
    let chosen = match edition.is_first_rules() {
        true => Vec::new(),
        false => choose(layout, &options.keep).map_err(|why| input.problem(why))?,
    };
    let given_order = options.date_order.or(layout.profile.settings.date_order);

    let mut trial = RowReader::new(
        &table,
        policy,
        Conventions {
            date_order: given_order,
            ..Default::default()
        },
        source,
        edition,
    );
    trial.read(&table.head);
    let mut conventions = trial.finish().1.conventions(given_order, layout);
    // The date order is settled by the first pass, and the offsets, which count only real dates, by the second.
    let mut passes_left = 3;
    let is_limited = !options.accept_faults && !edition.is_first_rules();
    let Pass {
        mut ledger,
        evidence,
        streamed,
        ..
    } = loop {
        let reader = RowReader::new(&table, policy, conventions, source, edition).keeping(&chosen);
        let pass = pass(container, &table, reader, is_limited, progress)?;
        if let Some(doubt) = pass
            .evidence
            .doubt(given_order, policy.timezone.is_some(), layout)
        {
            return Err(input.problem(doubt));
        }
        let settled = pass.evidence.conventions(given_order, layout);
        let guessed = std::mem::replace(&mut conventions, settled);
        // A wrong guess at the date order makes good rows unreadable, and gets one more pass.
        let is_excused = guessed.date_order.is_none() && settled.date_order.is_some();
        match pass.swamped_at {
            Some(_) if is_excused => continue,
            Some(line) => return Err(input.problem(swamped(line, misread(&pass.ledger, &table)))),
            None => passes_left -= 1,
        }
        if guessed == settled || passes_left == 0 {
            break pass;
        }
    };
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
    let kept = chosen.into_iter().filter(|chosen| {
        ledger
            .cells
            .columns
            .iter()
            .any(|column| column.name == chosen.name)
    });
    let kept: BTreeMap<String, String> = kept.map(|chosen| (chosen.name, chosen.heading)).collect();
    let mut unused_columns = layout.unused_columns();
    unused_columns.retain(|heading| kept.values().all(|kept| kept != heading));
    let is_recorded = !edition.is_first_rules();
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
        kept,
        not_kept,
        reading: reading::in_words(layout),
        date_order: conventions.date_order,
        usual_offset_min: conventions.usual_offset,
        wall_clock: has_times && policy.timezone.is_none() && conventions.usual_offset.is_none(),
        hidden_rows: Some(streamed.hidden_rows).filter(|&rows| rows > 0),
        used_time_zone: is_recorded
            && policy.timezone.is_some()
            && evidence.has_time_without_offset(),
        rules_version: edition.recorded_rules(),
        tzdb_version: is_recorded.then(|| edition.tzdb.clone()),
        archive: None,
        other_statuses: evidence.other_statuses,
        could_mark_cancellations: layout.could_mark_cancellations(),
        marks_cancellations: layout.marks_cancellations(
            ledger
                .rows
                .iter()
                .any(|row| row.declared == Some(Status::Cancelled)),
        ),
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
    evidence: Evidence,
    streamed: Streamed,
    /// The line near which it gave up.
    swamped_at: Option<u32>,
}

/// One thread reads, hashes and splits while this one judges rows.
fn pass(
    container: &Container<'_>,
    table: &Recognised,
    mut reader: RowReader<'_>,
    is_limited: bool,
    progress: Progress<'_>,
) -> Result<Pass> {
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
        for batch in batches {
            reader.read(&batch);
            let line = batch.records().next().map_or(0, |record| record.line);
            progress(&format!(
                "reading {}, line {}",
                container.input.name,
                number(line.into())
            ));
            if is_limited && reader.is_swamped() {
                swamped_at = batch.records().last().map(|record| record.line);
                break;
            }
        }
        splitter
            .join()
            .unwrap_or_else(|_| Err(container.input.problem("reading stopped unexpectedly.")))
    })?;
    let (ledger, evidence) = reader.finish();
    Ok(Pass {
        ledger,
        evidence,
        streamed,
        swamped_at,
    })
}

fn swamped(line: u32, cause: Option<String>) -> String {
    format!(
        "by line {}, lines with no readable time outnumber those with one by more than the limit of {}. {}",
        number(line.into()),
        number(MAX_UNREADABLE_LINES),
        cause.unwrap_or(
            "Check that this is a trip export, or pass --accept-faults to read it all.".into()
        )
    )
}

fn misread(ledger: &Ledger, table: &Recognised) -> Option<String> {
    let mut unreadable = ledger.rows.iter().filter_map(|row| {
        let is_unreadable = |flag: &&super::ledger::Flag| {
            matches!(flag.code, Code::InvalidTimestamp | Code::MalformedRow)
        };
        Some((row.line, ledger.flags_of(row).iter().find(is_unreadable)?))
    });
    let (count, total) = (unreadable.clone().count(), ledger.rows.len());
    if total < MIN_ROWS_TO_SUSPECT || count * 2 <= total {
        return None;
    }
    let alike = |field: Option<Field>| {
        unreadable
            .clone()
            .filter(|(_, flag)| flag.field == field)
            .count()
    };
    let commonest = Field::ALL
        .iter()
        .copied()
        .map(Some)
        .chain([None])
        .max_by_key(|&field| alike(field))?;
    let (line, flag) = unreadable.find(|(_, flag)| flag.field == commonest)?;
    let is_year_out_of_range = |part: &str| {
        part.len() == 4
            && part
                .parse()
                .is_ok_and(|year: u32| !(1970..=2105).contains(&year))
    };
    let has_odd_year = flag
        .text
        .split(['-', '/', '.', ' ', 'T'])
        .take(3)
        .any(is_year_out_of_range)
        && flag.text.len() >= 8;
    let cause = match flag.field {
        Some(field) if has_odd_year => format!(
            "line {line}, column {}, reads {}, and years are limited to 1970 to 2105. If the date is only a placeholder, give the column an encoding or a pattern in a --profile",
            table.layout.column_name(field),
            quoted(&flag.text)
        ),
        Some(field) => format!(
            "line {line}, column {}, reads {}, which is no date or time that tripseal knows. Check --date-order, or \
             give the column an encoding or a pattern in a --profile",
            table.layout.column_name(field),
            quoted(&flag.text)
        ),
        None => format!(
            "line {line} does not have the header's {} cells: {}. Check the delimiter and the quotes",
            table.layout.header.len(),
            quoted(&flag.text)
        ),
    };
    Some(format!(
        "{} of {} rows are {}, so the file is probably being misread: {cause}. To seal it as it is, pass \
         --accept-faults.",
        number(count as u64),
        number(total as u64),
        flag.code
    ))
}
