//! What was in the feed, and what was wrong with it?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::versions::InForce;
use super::shared::when::calendar_dates;
use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::TIMETABLE;
use crate::model::day::{DateRange, Day};
use crate::model::words::{count, list, quoted, were};
use crate::store::meta::Meta;
use crate::store::row;
use crate::store::sql;

const TOOL: Declaration = Declaration {
    name: "get_feed_report",
    command: "feed",
    title: "What became of each file and row of the feed",
    description: "Accounts for the GTFS feed: each file with its rows kept and excluded, the files and columns that \
                  are not imported, and each faulty row with its file, line, reason and text.",
    example: "--limit 10",
    arguments: || vec![LIMIT, CURSOR],
    needs: &[TIMETABLE],
    shows: &[
        Show::List {
            title: "Files",
            path: "files",
            columns: &[
                ("File", "file"),
                ("Imported", "imported"),
                ("Rows", "rows_read"),
                ("Kept", "rows_kept"),
                ("Excluded", "rows_excluded"),
                ("Warnings", "warning_count"),
                ("Columns not imported", "ignored_columns"),
            ],
        },
        Show::List {
            title: "Faults",
            path: "faults",
            columns: &[
                ("File", "file"),
                ("Line", "source_line"),
                ("Severity", "severity"),
                ("Reason", "reason"),
                ("Row", "raw_text"),
            ],
        },
    ],
};

/// What `meta` records of the feed.
#[derive(Serialize, JsonSchema)]
pub struct Facts {
    sha256: Option<String>,
    provider: Option<String>,
    license: Option<String>,
    version: Option<String>,
    /// feed_info.txt's start date, else the calendar's first.
    feed_date: Option<Day>,
    /// Of the GTFS Schedule reference that it was checked against.
    spec_revision: Option<String>,
    timezone: Option<String>,
    pub valid_dates: Option<DateRange>,
    stop_count: u64,
    route_count: u64,
    trip_count: u64,
    stop_time_count: u64,
    rows_read: u64,
    rows_excluded: u64,
    warning_count: u64,
}

impl Facts {
    pub fn of(meta: &Meta) -> Self {
        let text = |key| meta.text(key).map(str::to_owned);
        Self {
            sha256: text("feed_sha256"),
            provider: text("feed_provider"),
            license: text("feed_license"),
            version: text("feed_version"),
            feed_date: meta.day("feed_date"),
            spec_revision: text("feed_spec_revision"),
            timezone: text("feed_timezone"),
            valid_dates: calendar_dates(meta),
            stop_count: meta.count("feed_stop_count"),
            route_count: meta.count("feed_route_count"),
            trip_count: meta.count("feed_trip_count"),
            stop_time_count: meta.count("feed_stop_time_count"),
            rows_read: meta.count("feed_rows_read"),
            rows_excluded: meta.count("feed_rows_excluded"),
            warning_count: meta.count("feed_warnings"),
        }
    }

    pub fn size_in_words(&self) -> String {
        format!(
            "The timetable has {}, {}, {} and {}, for {}.",
            count(self.route_count, "route"),
            count(self.stop_count, "stop"),
            count(self.trip_count, "trip"),
            count(self.stop_time_count, "stop time"),
            self.valid_dates
                .map_or("no date".into(), |dates| dates.to_string()),
        )
    }

    pub fn rows_in_words(&self) -> String {
        format!(
            "Of the feed's {}, {} excluded, with {}.",
            count(self.rows_read, "row"),
            were(self.rows_excluded),
            match self.warning_count {
                0 => "no warnings".into(),
                warnings => count(warnings, "warning"),
            }
        )
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    #[serde(flatten)]
    facts: Facts,
    /// Where there are several. The counts above are then of them all, merged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    versions: Vec<InForce>,
    files: Vec<File>,
    fault_count: usize,
    faults: Vec<Fault>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct File {
    file: String,
    imported: bool,
    rows_read: Option<u64>,
    rows_kept: Option<u64>,
    rows_excluded: Option<u64>,
    #[serde(rename(deserialize = "warnings"))]
    warning_count: Option<u64>,
    ignored_columns: Option<String>,
}

#[derive(Serialize, JsonSchema, Deserialize)]
struct Fault {
    file: String,
    source_line: u32,
    /// "exclude" or "warn".
    severity: String,
    code: String,
    reason: String,
    raw_text: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct FeedReport {}

impl Question for FeedReport {
    const TOOL: Declaration = TOOL;
    type Body = Report;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Report>> {
        let mut remarks = Remarks::default();

        let facts = Facts::of(cx.meta);
        let files: Vec<File> = cx.rows(sql!("timetable/files.sql"), &[], row::read)?;
        let fault_count = cx.row(sql!("timetable/fault_count.sql"), &[], |row| row.get(0))?;
        let page = [
            (":skip", (cx.page.offset as i64).into()),
            (":most", (cx.page.limit as i64).into()),
        ];
        let faults = cx.rows(sql!("timetable/faults.sql"), &page, |row| {
            row::read::<Fault>(row)
        })?;
        remarks.is_page_of("faults", fault_count);
        let mut summary = format!("{} {}", facts.rows_in_words(), facts.size_in_words());
        let versions = cx.data.versions.all().iter();
        let versions = Vec::from_iter(versions.map(|version| InForce::of(cx, version)));
        if !versions.is_empty() {
            let names = list(versions.iter().map(InForce::in_words), 4);
            summary += &format!(" It has {} versions: {names}.", versions.len());
        }
        remarks.dates = facts.valid_dates;
        let unread = list(
            files
                .iter()
                .filter(|file| !file.imported)
                .map(|file| quoted(&file.file)),
            5,
        );
        if !unread.is_empty() {
            summary += &format!(" Not imported: {unread}.");
        }
        let found = Report {
            facts,
            versions,
            files,
            fault_count,
            faults,
        };
        Ok(remarks.reply(summary, found))
    }
}
