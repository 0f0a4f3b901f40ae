//! Signs that an export was misread, each with its likely cause and remedy. They exclude no row and stop nothing.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::model::flag::Code;
use crate::model::trip::Field;
use crate::model::words::{agree, clip, count, list, number, quoted};
use crate::model::zone::last_trusted_year;
use crate::store::meta::Meta;
use crate::store::source::{ReadingNotes, Source};
use crate::store::sql;
use crate::store::statement::Sql;

pub const COMMON_FLAGS: Sql = sql!("file/common_flags.sql");

/// A smaller export has no pattern to speak of.
const MIN_ROWS: u64 = 5;
const FILES_NAMED: usize = 3;

/// The rows of one export that have one flag on one field.
/// A row of [`COMMON_FLAGS`].
#[derive(Deserialize)]
pub struct CommonFlag {
    pub source_id: u16,
    pub code: Code,
    #[serde(rename = "column_name")]
    pub field: Option<Field>,
    pub row_count: u64,
    /// Of the first.
    #[serde(rename = "source_line")]
    pub line: u32,
    #[serde(rename = "raw_text")]
    pub text: String,
}

impl CommonFlag {
    fn lacks_schedule(&self) -> bool {
        (self.code, self.field) == (Code::MissingTimestamp, Some(Field::ScheduledArrival))
    }

    /// Four rows in five. Trips with no schedule are worth a word sooner, as each can tip a verdict.
    fn is_telling(&self, export_rows: u64) -> bool {
        match self.lacks_schedule() {
            true => self.row_count >= 3 && 10 * self.row_count >= export_rows,
            false => export_rows >= MIN_ROWS && 5 * self.row_count >= 4 * export_rows,
        }
    }
}

/// `meta` is that of the file that `sources` make.
pub fn warnings(sources: &[Source], flags: &[CommonFlag], meta: &Meta) -> Vec<String> {
    let notes: Vec<ReadingNotes> = sources.iter().map(Source::notes).collect();
    let mut found = misreadings(sources, &notes, flags);
    let hiding = || {
        sources
            .iter()
            .zip(&notes)
            .filter(|(_, notes)| notes.hidden_rows > 0)
    };
    if let rows @ 1.. = hiding()
        .map(|(_, notes)| notes.hidden_rows)
        .fold(0, u64::saturating_add)
    {
        found.push(format!(
            "In {}, {} read like any other. Hiding or filtering a row does not leave it out; an \
             exception can set it aside.",
            list(hiding().map(|(source, _)| clip(&source.name)), FILES_NAMED),
            count(rows, "hidden row") + agree(rows, " was", " were"),
        ));
    }
    found.extend(past_the_time_zones(&notes, meta));
    found
}

fn past_the_time_zones(notes: &[ReadingNotes], meta: &Meta) -> Option<String> {
    let tzdb = notes
        .iter()
        .filter(|notes| notes.used_time_zone)
        .filter_map(|notes| notes.tzdb_version.as_deref())
        .max()?;
    let last = meta.day("last_service_date")?;
    (chrono::Datelike::year(&last.date()) > last_trusted_year(tzdb)?).then(|| {
        format!(
            "Times with no UTC offset run to {last}, over a year past time zone database {}. If \
             the zone's clocks have changed since, they may be an hour out: seal them with a newer \
             tripseal, or export them with offsets.",
            clip(tzdb)
        )
    })
}

/// A flag that is common enough in its export to be a sign.
struct Sign<'a> {
    flag: &'a CommonFlag,
    source: &'a Source,
    notes: &'a ReadingNotes,
}

/// One for each flag and field, however many exports have it.
fn misreadings(sources: &[Source], notes: &[ReadingNotes], flags: &[CommonFlag]) -> Vec<String> {
    let mut alike = BTreeMap::<_, Vec<Sign<'_>>>::new();
    for flag in flags {
        let mut exports = sources.iter().zip(notes);
        if let Some((source, notes)) = exports.find(|(source, _)| source.id == flag.source_id)
            && flag.is_telling(source.trip_count)
        {
            alike
                .entry((flag.code, flag.field))
                .or_default()
                .push(Sign {
                    flag,
                    source,
                    notes,
                });
        }
    }
    // A trip that stops short has no arrival, so the empty arrivals are no second fault.
    if alike.keys().any(|(code, _)| *code == Code::ShortOfLastStop) {
        alike.remove(&(Code::MissingTimestamp, Some(Field::ActualArrival)));
    }
    alike.values().map(|signs| in_words(signs)).collect()
}

/// Of one or more signs of a kind.
fn in_words(signs: &[Sign<'_>]) -> String {
    let Sign { flag, notes, .. } = signs[0];
    let rows = number(signs.iter().map(|sign| sign.flag.row_count).sum());
    let noun = if notes.row_per_stop { "trip" } else { "row" };
    let total = count(signs.iter().map(|sign| sign.source.trip_count).sum(), noun);
    let names = list(
        signs.iter().map(|sign| clip(&sign.source.name)),
        FILES_NAMED,
    );
    let what = if flag.lacks_schedule() {
        "have no scheduled arrival".into()
    } else {
        format!("are {} ({})", flag.code, flag.code.in_brief())
    };
    format!(
        "In {names}, {rows} of {total} {what}{}. {}",
        example(flag, notes),
        cause_and_remedy(flag, notes.row_per_stop)
    )
}

/// `: line 2, column "Arrived", is empty`. An archive has no line to look up.
fn example(flag: &CommonFlag, notes: &ReadingNotes) -> String {
    if notes.archive.is_some() {
        return String::new();
    }
    let column = flag.field.and_then(|field| notes.columns.get(&field));
    let column = column.map(|column| format!(", column {},", quoted(column)));
    let reads = if flag.code == Code::MalformedRow {
        "is one".into()
    } else if flag.text.is_empty() {
        "is empty".into()
    } else {
        format!("reads {}", quoted(&flag.text))
    };
    format!(": line {}{} {reads}", flag.line, column.unwrap_or_default())
}

fn cause_and_remedy(flag: &CommonFlag, has_row_per_stop: bool) -> String {
    let field = flag.field.map_or("FIELD", Field::name);
    let remap = format!("Name the right column with --map {field}=COLUMN");
    match flag.code {
        Code::MissingTimestamp if flag.lacks_schedule() => {
            "If those trips start here, or were never scheduled, they are not measured here: \
             ingest with --unscheduled-apart to count them apart, so that they tip no verdict."
                .into()
        }
        Code::MissingTimestamp => format!(
            "Either the export was made before the trips ran, or the times are in another column \
             or read as forecasts. {remap}, or export it again."
        ),
        Code::InvalidTimestamp => {
            "The column is probably in a form that tripseal does not know. Check --date-order, or \
             give it an encoding or a pattern in a --profile."
                .into()
        }
        Code::ArrivalBeforeDeparture if has_row_per_stop => {
            "Each trip probably has only one station's row, whose departure is onward from that \
             station, or its sequence runs backwards. Export every stop, or check [stops] in the \
             profile."
                .into()
        }
        Code::ArrivalBeforeDeparture => {
            "The departure is probably onward from that station, as on a station board, and not \
             the start of the trip; or the two are swapped. To judge the arrivals alone, ingest \
             with --map scheduled_departure= --map actual_departure=."
                .into()
        }
        Code::OffsetMismatch => "The columns are probably written in different zones. Ingest with \
                                 --timezone, or with --odd-offset trust if the offsets are right."
            .into(),
        Code::DateMismatch => format!(
            "The date is probably of something else, such as the export, or its day and month are \
             swapped. Check --date-order. {remap}, or leave it unread with --map {field}=."
        ),
        Code::ImplausibleDelay => {
            "The two arrival columns probably differ in date, zone or unit. Check --timezone, \
             --date-order and the profile's encodings; if such delays are real, raise \
             --max-delay."
                .into()
        }
        Code::ConflictingTripId if has_row_per_stop => {
            "The trip id probably covers several trips a day. In the profile, join it with a \
             column that tells them apart."
                .into()
        }
        Code::ConflictingTripId => {
            "The export probably has a row per stop, or an id that covers several trips a day. \
             Add [stops] to a --profile, as `tripseal inspect FILE --starter-profile` does, or \
             join the id with another column. If a later export corrects this one, pass \
             --corrections later-wins."
                .into()
        }
        Code::MissingId => format!(
            "The ids are probably in another column, or written once above each group of rows. \
             {remap}, or fill them down."
        ),
        Code::MalformedRow => {
            "The rows do not match the header. Check the delimiter and the quotes, and a \
             profile's sequence column."
                .into()
        }
        Code::AmbiguousLocalTime => {
            "They fall in the hour that repeats when the clocks go back. Export the times with \
             their UTC offsets."
                .into()
        }
        Code::MissingDeparture => format!(
            "Delay is still judged on arrival. {remap}, or leave it unread with --map {field}=."
        ),
        Code::UnreadableNumber => format!(
            "The column probably holds something else. {remap}, or leave it unread with --map \
             {field}=."
        ),
        Code::AssumedOffset => "Those times may be in another zone than the rest. Ingest with \
                                --timezone."
            .into(),
        Code::ShortOfLastStop | Code::ShortOfTimetable => {
            "The export probably leaves out each trip's last stop. Export every stop; or if \
             stop_id is not where the trips end, leave it unread with --map stop_id=."
                .into()
        }
        Code::AheadOfItsTrip => {
            "The archive's clock is probably out, or its trip ids are another timetable's. Check --timezone and --gtfs.".into()
        }
        Code::ReplacedTrip | Code::HeadwayOnly => flag.code.explanation().into(),
        Code::StopOrderUnsure => {
            "The rows are not in the order of the stops. Name a sequence column under [stops] in \
             the profile."
                .into()
        }
        Code::UnscheduledTrip => {
            "They are in no figure. Check the column of scheduled arrivals, and `unscheduled` \
             under [rows] in the profile."
                .into()
        }
        Code::ArrivalNotSeen => {
            "The archive probably has gaps, its pings are over 2 minutes apart, or the feed drops a trip before its last stop. \
             `tripseal coverage` shows when it was recording; the stops that were seen still count \
             in `tripseal along`."
                .into()
        }
        Code::HandedOver => format!("The column probably does not name one trip a day. {remap}."),
        code => code.remedy().unwrap_or_default().into(),
    }
}
