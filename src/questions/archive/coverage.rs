//! What does the realtime archive cover, and what became of all that it holds?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::argument::{CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::archive::{Fate, Item};
use crate::model::capability::ARCHIVE;
use crate::model::clock::day_of;
use crate::model::day::DateRange;
use crate::model::words::{clip, count, list, number, were};
use crate::questions::scope::dates::Dates;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE};
use crate::questions::timetable::delivered::subject;
use crate::questions::timetable::shared::service_days;
use crate::store::row;
use crate::store::sql;
use crate::store::statement::{json_list, named};

macro_rules! columns {
    ($heading:literal, $key:literal) => {
        &[
            ($heading, $key),
            ("Timetabled", "timetabled_count"),
            ("In a gap", "in_gap_count"),
            ("Seen", "seen_count"),
            ("Arrival seen", "arrival_count"),
        ]
    };
}

const TOOL: Declaration = Declaration {
    name: "get_archive_coverage",
    command: "coverage",
    title: "What does the realtime archive cover?",
    description: "Timetabled trips that the realtime archive saw, by hour and route, and why any snapshot or ping was set \
                  aside. A trip in a gap of the recording is not a missed trip.",
    example: "12 --date-range \"this week\"",
    arguments: ArchiveCoverage::arguments,
    needs: &[ARCHIVE],
    shows: &[
        Show::List {
            title: "By the hour due out",
            path: "hours",
            columns: columns!("Hour", "hour"),
        },
        Show::List {
            title: "By route",
            path: "routes",
            columns: columns!("Route", "route_id"),
        },
        Show::List {
            title: "Recording",
            path: "recordings",
            columns: &[("From", "from"), ("To", "to")],
        },
        Show::List {
            title: "All that was read",
            path: "items",
            columns: &[
                ("Item", "item"),
                ("Count", "item_count"),
                ("What became of it", "explanation"),
            ],
        },
    ],
};

#[derive(Clone, Copy, Default, Serialize, JsonSchema, Deserialize)]
struct Counts {
    /// The sum of the next two.
    timetabled_count: u64,
    /// The archive was recording from when they were due out until they were due in.
    recorded_count: u64,
    in_gap_count: u64,
    /// At any point, as cancelled, or only as listed when they were due.
    seen_count: u64,
    arrival_count: u64,
}

#[derive(Serialize, JsonSchema)]
struct Hour {
    hour: String,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize, JsonSchema)]
struct Route {
    route_id: String,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize, JsonSchema)]
struct Recording {
    from: String,
    to: String,
}

#[derive(Serialize, JsonSchema)]
struct Items {
    #[schemars(with = "String")]
    item: Item,
    #[schemars(with = "String")]
    fate: Fate,
    item_count: u64,
    explanation: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub struct Coverage {
    #[serde(flatten)]
    counts: Counts,
    hours: Vec<Hour>,
    routes: Vec<Route>,
    recordings: Vec<Recording>,
    /// Of every route and date.
    items: Vec<Items>,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct ArchiveCoverage {
        pub route_id: Option<String> = ROUTE,
        pub date_range: Option<String> = DATE_RANGE,
        ..[LIMIT, CURSOR],
    }
}

impl Question for ArchiveCoverage {
    const TOOL: Declaration = TOOL;
    type Body = Coverage;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Coverage>> {
        let mut remarks = Remarks::default();
        let dates = self.dates(cx, &mut remarks)?;
        let subject = subject(cx, self.route_id.as_deref())?;
        let parameters = [
            (":routes", json_list(&subject.route_numbers)),
            service_days::days(cx, Some(dates)),
        ];
        let mut all = Counts::default();
        let mut hours = Vec::new();
        let mut routes = Vec::new();
        cx.rows(sql!("archive/coverage.sql"), &parameters, |row| {
            let counts = row::read(row)?;
            match row.get_ref("part")?.as_str()? {
                "hours.*" => hours.push(Hour {
                    hour: row.get("key")?,
                    counts,
                }),
                "routes.*" => routes.push(Route {
                    route_id: clip(row.get_ref("key")?.as_str()?),
                    counts,
                }),
                _ => all = counts,
            }
            Ok(())
        })?;
        let items = items(cx)?;
        let in_gaps = match all.in_gap_count {
            0 => String::new(),
            trips => format!(
                " {} due wholly or partly while it was not recording, which says nothing of whether they ran.",
                were(trips)
            ),
        };
        let summary = format!(
            "{} had {} for {dates}, of which the archive shows {}, and the arrival of {}.{in_gaps} {}",
            subject.name,
            count(all.timetabled_count, "timetabled trip"),
            number(all.seen_count),
            number(all.arrival_count),
            accounting(&items)
        );
        remarks.dates = Some(dates);
        let found = Coverage {
            counts: all,
            hours: remarks.page_of(cx.page, "hours", hours),
            routes: remarks.page_of(cx.page, "routes", routes),
            recordings: remarks.page_of(cx.page, "recordings", recordings(cx, dates)?),
            items,
        };
        Ok(remarks.reply(summary, found))
    }
}

impl ArchiveCoverage {
    /// Of the days from the archive's first trip to its last, those asked for.
    fn dates(&self, cx: &Context<'_>, remarks: &mut Remarks) -> Outcome<DateRange> {
        let held = cx.row(sql!("archive/dates.sql"), &[], |row| {
            let day = |column| {
                row.get::<_, Option<i64>>(column)
                    .map(|date| date.and_then(day_of))
            };
            Ok(day("first_date")?
                .zip(day("last_date")?)
                .map(|(from, to)| DateRange { from, to }))
        })?;
        let held = held.ok_or_else(|| {
            Refusal::new("The archive shows no timetabled trip.", "Ingest it again.")
        })?;
        let Some(text) = &self.date_range else {
            return Ok(held);
        };
        let asked = Dates::parse(cx.meta, DATE_RANGE.name, text)?;
        remarks.extend(asked.caveats);
        let reason = || format!("The archive shows no trip in {}.", asked.range);
        Ok(asked
            .range
            .overlap(held)
            .ok_or_else(|| Refusal::new(reason(), format!("Ask about {held}.")))?)
    }
}

fn recordings(cx: &Context<'_>, dates: DateRange) -> Result<Vec<Recording>> {
    let clock = cx.meta.feed_clock();
    let between = [
        (":from_unix", clock.origin(dates.from).into()),
        (":to_unix", clock.origin(dates.to.plus(1)).into()),
    ];
    cx.rows(sql!("archive/spans.sql"), &between, |row| {
        Ok(Recording {
            from: clock.iso(row.get("from_unix")?),
            to: clock.iso(row.get::<_, i64>("to_unix")?.saturating_add(1)),
        })
    })
}

fn items(cx: &Context<'_>) -> Result<Vec<Items>> {
    let mut found = cx.rows(sql!("archive/items.sql"), &[], |row| {
        let fate = named(row, "fate", Fate::from_name)?;
        Ok(Items {
            item: named(row, "item", Item::from_name)?,
            fate,
            item_count: row.get("item_count")?,
            explanation: fate.explanation(),
        })
    })?;
    found.sort_by_key(|items| items.item);
    Ok(found)
}

/// "In all, 190 of 193 snapshots and 40,100 of 48,402 trip updates were used."
fn accounting(items: &[Items]) -> String {
    let share = |alike: &[Items]| {
        let sum = |only_used: bool| {
            alike
                .iter()
                .filter(|items| !only_used || items.fate == Fate::Used)
                .fold(0, |sum, items| items.item_count.saturating_add(sum))
        };
        format!(
            "{} of {}",
            number(sum(true)),
            count(sum(false), alike[0].item.noun())
        )
    };
    format!(
        "In all, {} were used.",
        list(items.chunk_by(|a, b| a.item == b.item).map(share), 3)
    )
}
