//! Recognises tripseal's own outputs. They hold rows as they were judged, not as they were reported: read as
//! evidence, a flagged row would come back clean.

use std::fs::File;
use std::path::Path;

use parquet::file::metadata::ParquetMetaDataReader;

use super::container::Container;
use super::format::{Format, guarded};
use super::input::Input;
use super::limits::MAX_LINES_ABOVE_HEADER;
use crate::model::id::squash;

/// The last sheet of an export, and of a statement.
pub const CLOSING_SHEETS: [&str; 2] = ["Seal", "Terms and notes"];
/// TIDES has no room for a column of ours, so its CSV is marked by quotes round this one heading.
pub const TIDES_MARK: &str = ",route_type,\"ntd_mode\",";

/// Headings outlast a spreadsheet, and any four will do, so that deleting a column hides nothing.
const ENOUGH_HEADINGS: usize = 4;
/// An operator's own database may have any of these.
const COMMON_HEADINGS: [&str; 5] = [
    "row_id",
    "arrival_delay_s",
    "departure_delay_s",
    "is_late",
    "flags",
];
const RARE_HEADINGS: [&str; 3] = ["source_line", "exception_ids", "utc_offset_min"];
/// Of a breakdown, a ranking or a histogram.
const FIGURE_HEADINGS: [&str; 8] = [
    "trip_count",
    "late_count",
    "late_pct",
    "p90_delay_min",
    "near_miss_count",
    "flagged_or_excluded_count",
    "from_min",
    "open_ended",
];

fn count_among(header: &[impl AsRef<str>], wanted: &[&str]) -> usize {
    let header = Vec::from_iter(header.iter().map(|heading| squash(heading.as_ref())));
    let is_there = |name: &&&str| header.contains(&squash(name));
    wanted.iter().filter(is_there).count()
}

/// Whether `header` is that of `export`, `trips --csv` or the view `trips_local`.
fn is_list_of_trips(header: &[impl AsRef<str>]) -> bool {
    let rare = count_among(header, &RARE_HEADINGS);
    rare > 0 && rare + count_among(header, &COMMON_HEADINGS) >= ENOUGH_HEADINGS
}

/// By the names of a zip's files.
pub fn is_pack(names: &[String]) -> bool {
    let has = |file| {
        let is_it = |name: &String| name.starts_with("audit-") && name.ends_with(file);
        names.iter().any(is_it)
    };
    has("/trips.db") && has("/SHA256SUMS")
}

/// Another program that writes the table again may keep its metadata, but not the name of its schema.
pub fn is_parquet(file: File) -> bool {
    let read = || Ok(ParquetMetaDataReader::new().parse_and_finish(&file).ok());
    let footer = guarded(String::from, read).ok().flatten();
    footer.is_some_and(|footer| footer.file_metadata().schema().name() == "tripseal")
}

/// Whether it shows as tripseal's whatever its headings, as a TIDES table must.
fn is_marked(container: &Container<'_>) -> bool {
    let has = |sheet: &&str| container.parts.iter().any(|part| part == sheet);
    match container.format {
        Format::Parquet => container.input.file().is_ok_and(is_parquet),
        Format::Zip => is_pack(&container.parts),
        format if format.is_workbook() => {
            let tables = ["Trips", "Breakdown", "Timetable", "trips_performed"];
            CLOSING_SHEETS.iter().any(has) && tables.iter().any(has)
        }
        _ => memchr::memmem::find(&container.start_of(""), TIDES_MARK.as_bytes()).is_some(),
    }
}

/// Whether the table under `header` is one of judged rows. A TIDES export is not: its flagged rows have no actual
/// times, and so stay flagged. Nor is a source in a pack.
pub fn is_judged(container: &Container<'_>, header: &[String]) -> bool {
    let is_tides = header.iter().any(|heading| heading == "trip_id_performed");
    is_list_of_trips(header)
        || (container.format.is_workbook() && !is_tides && is_marked(container))
}

fn has_own_header(container: &Container<'_>, part: &str) -> bool {
    let heads = match container.format {
        Format::Text | Format::Gzip | Format::Zip => container.glance(part),
        _ => container.heads(part).unwrap_or_default(),
    };
    let mut lines = heads
        .iter()
        .flat_map(|head| head.records.records().take(MAX_LINES_ABOVE_HEADER + 1));
    lines.any(|line| {
        let header = Vec::from_iter(
            line.cells()
                .filter(|cell| cell.starts_with(char::is_alphabetic)),
        );
        is_list_of_trips(&header) || count_among(&header, &FIGURE_HEADINGS) >= ENOUGH_HEADINGS
    })
}

/// For a file found in a folder. One that also holds something else is not, and ingest then asks which part is meant.
pub fn is_output(path: &Path) -> bool {
    examine(path) == Some(true)
}

fn examine(path: &Path) -> Option<bool> {
    let input = Input::open(path).ok()?;
    let container = Container::open(&input, Default::default()).ok()?;
    let is_blank = |part: &String| container.is_blank(part, MAX_LINES_ABOVE_HEADER + 1);
    let mut parts = container
        .parts
        .iter()
        .filter(|part| !is_blank(part))
        .peekable();
    let has_only_ours =
        parts.peek().is_some() && parts.all(|part| has_own_header(&container, part));
    Some(has_only_ours || is_marked(&container))
}
