//! The same figures by day, week, month, weekday, hour, time of day, vehicle or device.

use std::cmp::{Ordering, Reverse};

use schemars::JsonSchema;
use serde::Serialize;

use super::histogram::{self, Histogram};
use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::ask::Ask;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::error::Result;
use crate::model::capability::{DEVICES, TRIPS, VEHICLES};
use crate::model::day::{DateRange, Day, WEEKDAYS};
use crate::model::named_enum;
use crate::model::stats::{Share, compare_shares};
use crate::model::words::{clip, count, number};
use crate::questions::scope::figures::{Figures, LateShare};
use crate::questions::scope::filters::{
    BANDS, DATE_RANGE, ROUTE, THRESHOLD, TIME_OF_DAY, VEHICLE, WEEKDAY, band_of,
};
use crate::questions::scope::scan::Trip;
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::{Counts, Groups, RiderTally, Riders, Tally};
use crate::questions::scope::{audit, fleet};
use crate::store::cache::block::Column;

named_enum! {
    By {
        Day = "day",
        Week = "week",
        Month = "month",
        Weekday = "weekday",
        Hour = "hour",
        TimeOfDay = "time_of_day",
        Vehicle = "vehicle",
        Device = "device",
        Delay = "delay",
    }
}

pub const TOOL: Tool = Tool {
    name: "break_down",
    command: "breakdown",
    title: "When, and on which bus, was it late?",
    description: "Gives the same figures as get_route_performance for each day, week, month, weekday, hour, time \
                  of day, vehicle or device, for one route or the network, with early departures, near misses, booked seats on \
                  late trips and load. by=delay gives the histogram of delays, and whether the threshold sits in a \
                  gap.",
    example: "day 12",
    arguments: &[
        Argument::new(
            "by",
            "by",
            Kind::Choice(By::NAMES),
            "What to group trips by.",
        )
        .required()
        .positional(),
        ROUTE,
        DATE_RANGE,
        THRESHOLD,
        VEHICLE,
        WEEKDAY,
        TIME_OF_DAY,
        Argument::new(
            "worst_first",
            "worst-first",
            Kind::Switch,
            "By late share, with groups of too few trips last.",
        ),
        LIMIT,
        CURSOR,
    ],
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "",
            path: "groups",
            columns: &[
                ("Group", "key"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
                ("Late %", "late_pct"),
                ("Adjusted %", "adjusted/late_pct"),
                ("Cancelled", "cancelled_count"),
                ("Median", "median_delay_min"),
                ("p90", "p90_delay_min"),
                ("Verdict", "verdict"),
                ("Excluded", "flagged_or_excluded_count"),
                ("Near", "near_miss_count"),
                ("Left early", "early_departure_count"),
                ("Late seats", "seats_on_late_trips"),
                ("Load %", "load_pct"),
            ],
        },
        Show::List {
            title: "",
            path: "histogram",
            columns: &[
                ("From, min", "from_min"),
                ("Under, min", "to_min"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
            ],
        },
    ],
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<Breakdown>,
};

#[derive(Serialize, JsonSchema)]
struct Breakdown {
    by: By,
    route_id: Option<String>,
    overall: Group,
    group_count: usize,
    /// In time order or by id, unless worst_first. Empty for by=delay.
    groups: Vec<Group>,
    #[serde(flatten)]
    delays: Option<Histogram>,
}

#[derive(Serialize, JsonSchema)]
struct Group {
    /// Null for rows that lack what they are grouped by.
    key: Option<String>,
    #[serde(flatten)]
    figures: Figures,
    #[serde(flatten)]
    riders: Riders,
}

#[derive(Default)]
struct Totals(Tally, RiderTally);

impl Totals {
    fn group(&self, key: Option<String>, ask: &Ask<'_>) -> Group {
        Group {
            key,
            figures: Figures::of(&self.0, &ask.policy, ask.data),
            riders: self.1.riders(),
        }
    }
}

impl By {
    /// `month` is the last one met: rows come in date order, and working a month out is slow.
    #[inline(always)]
    fn key(self, trip: Trip<'_>, month: &mut DateRange) -> Option<i32> {
        match self {
            Self::Day => Some(trip.day()?.0),
            Self::Week => Some(trip.day()?.week().from.0),
            Self::Month => {
                if !month.contains(trip.day()?) {
                    *month = trip.day()?.month();
                }
                Some(month.from.0)
            }
            Self::Weekday => Some(trip.day()?.weekday() as i32),
            Self::Hour => Some(trip.get(Column::LocalMinute)? / 60),
            Self::TimeOfDay => Some(band_of(trip.get(Column::LocalMinute)?) as i32),
            Self::Vehicle => trip.get(Column::VehicleNo),
            Self::Device => trip.get(Column::DeviceNo),
            Self::Delay => None,
        }
    }

    fn counted(self, groups: u64) -> String {
        if self == Self::TimeOfDay {
            count(groups, "time") + " of day"
        } else {
            count(groups, self.name())
        }
    }

    fn label(self, key: i32, ask: &Ask<'_>) -> Result<String> {
        Ok(match self {
            Self::Day | Self::Delay => Day(key).to_string(),
            Self::Week => Day(key).week_name(),
            Self::Month => Day(key).to_string().chars().take(7).collect(),
            Self::Weekday => WEEKDAYS[key as usize].into(),
            Self::Hour => format!("{key:02}:00"),
            Self::TimeOfDay => BANDS[key as usize].0.into(),
            Self::Vehicle => fleet::vehicle(ask, key)?.plate,
            Self::Device => fleet::device_id(ask, key)?,
        })
    }
}

fn answer(ask: &mut Ask<'_>) -> Outcome<Breakdown> {
    let by = ask
        .arguments
        .text("by")
        .and_then(By::from_name)
        .unwrap_or(By::Day);
    if [(By::Vehicle, VEHICLES), (By::Device, DEVICES)]
        .iter()
        .any(|&(by_it, needed)| by == by_it && !ask.data.capabilities.has(needed))
    {
        return Err(Refusal::new(
            format!("The export names no {by}s."),
            "Break it down by day, weekday, hour or delay.",
        )
        .into());
    }
    let scope = Scope::of(ask)?;
    let (late_from_s, mut month) = (ask.policy.late_from_s(), Day(0).month());
    let (mut totals, mut overall) = (Groups::<Totals>::default(), Totals::default());
    scope.scan(ask, |trip| {
        let Totals(tally, riders) = totals.at(by.key(trip, &mut month));
        tally.add(trip, late_from_s);
        riders.add(trip, late_from_s);
    })?;
    for (_, Totals(tally, riders)) in totals.iter() {
        overall.0.merge(tally);
        overall.1.merge(riders);
    }
    let all = overall.group(Some("all".into()), ask);
    ask.summary = all
        .figures
        .sentences(&scope.subject(), &scope.when(ask), &ask.policy);
    all.figures.note_exclusions(ask, &scope);
    audit::select(ask, &scope);
    audit::grouped(ask, "all", "overall", &[audit::FIGURES, audit::RIDERS]);
    let route_id = scope.route.map(|route| route.id.to_string());
    if by == By::Delay {
        let delays = Some(histogram::of(ask, &overall.0.official.delays.sorted()));
        return Ok(Breakdown {
            by,
            route_id,
            overall: all,
            group_count: 0,
            groups: Vec::new(),
            delays,
        });
    }

    audit::grouped(ask, by.name(), "groups.*", &[audit::FIGURES, audit::RIDERS]);
    let counts: Vec<(i32, &Counts)> = totals
        .keyed()
        .map(|(key, totals)| (key, totals.0.counts()))
        .collect();
    let worst = worst_in_words(ask, by, &counts)?;
    ask.summary += &worst;
    let mut groups: Vec<_> = totals.iter().collect();
    if ask.arguments.is_on("worst_first") {
        groups.sort_by(|a, b| {
            worse_first(
                a.1.0.counts().share(),
                b.1.0.counts().share(),
                ask.policy.min_trips,
            )
        });
    }
    let page = ask.page_of("groups", groups);
    let group = |(key, totals): (Option<i32>, &Totals)| {
        Ok(totals.group(key.map(|key| by.label(key, ask)).transpose()?, ask))
    };
    let groups = page.into_iter().map(group).collect::<Result<_>>()?;
    Ok(Breakdown {
        by,
        route_id,
        overall: all,
        group_count: totals.iter().count(),
        groups,
        delays: None,
    })
}

/// One late trip in a quiet hour is not the worst, so groups with too few trips come last.
fn worse_first(a: Share, b: Share, min_trips: u64) -> Ordering {
    let standing = |(_, trips): Share| (trips >= min_trips, trips > 0);
    standing(b)
        .cmp(&standing(a))
        .then(compare_shares(b, a))
        .then(b.0.cmp(&a.0))
}

/// Names the group with the most late trips and, where it is another, the one with the highest share.
fn worst_in_words(ask: &mut Ask<'_>, by: By, groups: &[(i32, &Counts)]) -> Result<String> {
    let shares = || {
        groups
            .iter()
            .map(|(key, counts)| (*key, counts.share()))
            .filter(|(_, share)| share.1 > 0)
    };
    let small = shares()
        .filter(|(_, share)| share.1 < ask.policy.min_trips)
        .count() as u64;
    if small > 0 {
        ask.caveat(format!(
            "Too few clean trips to judge alone (under {}): {}.",
            ask.policy.min_trips,
            by.counted(small)
        ));
    }
    let Some((key, worst)) = shares()
        .filter(|(_, share)| share.0 > 0)
        .min_by_key(|(_, (late, clean))| (Reverse(*late), *clean))
    else {
        return Ok(String::new());
    };
    let ties = shares().filter(|(_, share)| *share == worst).count() as u64 - 1;
    let mut text = format!(
        " There were late trips in {} of {}; {}{} had the most, {}.",
        number(shares().filter(|(_, share)| share.0 > 0).count() as u64),
        by.counted(shares().count() as u64),
        clip(&by.label(key, ask)?),
        if ties > 0 {
            format!(" and {} each", count(ties, "other"))
        } else {
            String::new()
        },
        LateShare::from(worst),
    );
    let highest = shares().min_by(|a, b| worse_first(a.1, b.1, ask.policy.min_trips));
    if let Some((key, share)) = highest.filter(|(_, share)| {
        share.1 >= ask.policy.min_trips && compare_shares(*share, worst).is_gt()
    }) {
        text += &format!(
            " The highest share was {}, with {}.",
            clip(&by.label(key, ask)?),
            LateShare::from(share)
        );
    }
    Ok(text)
}
