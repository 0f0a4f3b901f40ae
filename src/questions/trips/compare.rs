//! Did it get better or worse?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::padding::{Schedule, ScheduleChange};
use crate::answer::argument::{Argument, Kind, unreadable};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::TRIPS;
use crate::model::day::{DateRange, Day, WEEKDAYS};
use crate::model::named_enum;
use crate::model::policy::{Evidence, Policy};
use crate::model::rounding::{percent, tenths};
use crate::model::stats::{self, Share, newcombe, permutation_p};
use crate::model::words::{count, list, number};
use crate::questions::figures::counts::{Counts, LateShare, shares};
use crate::questions::figures::disclose::{Disclosures, scan};
use crate::questions::figures::measures::{Figures, Interval};
use crate::questions::scope::dates::Dates;
use crate::questions::scope::dimension;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, THRESHOLD, with_filters};
use crate::store::grouping::Grouping;

const SIGNIFICANCE: f64 = 0.05;

const TOOL: Declaration = Declaration {
    name: "compare_periods",
    command: "compare",
    title: "Did it get better or worse?",
    description: "Compares a period with a baseline, for one route or the network: both sets of figures, the \
                  difference in late share with its 95% interval, and better, worse or cannot_be_told_from_chance. \
                  It says when the timetable was padded and when the two periods' coverage differs. Use it instead \
                  of comparing two other answers yourself.",
    example: "12 --date-range \"this week\" --baseline \"last week\"",
    arguments: || {
        let period = Argument {
            help: "The period to judge: a date, two dates joined by .., an ISO week, a month or \"this week\".",
            ..DATE_RANGE
        };
        let baseline = Argument::new(
            "baseline",
            "baseline",
            Kind::Text,
            "The period to compare with, in the same forms. Default: as many weeks or calendar months just before.",
        );
        with_filters(&[ROUTE, period.required(), baseline, THRESHOLD], &[])
    },
    needs: &[TRIPS],
    shows: &[
        Show::Facts(&[
            ("Finding", "finding"),
            ("Late %, baseline", "baseline/late_pct"),
            ("Late %, this period", "current/late_pct"),
            ("Difference, points", "difference_points"),
            ("95% interval", "difference_interval"),
            ("p, by service day", "day_test_p"),
            ("Median, baseline", "baseline/median_delay_min"),
            ("Median, this period", "current/median_delay_min"),
        ]),
        Show::List {
            title: "Scheduled run times that changed",
            path: "schedule_changes",
            columns: &[
                ("Route", "route_id"),
                ("Departure times", "departure_count"),
                ("Mean, min", "change_min"),
                ("Least", "least_change_min"),
                ("Most", "most_change_min"),
            ],
        },
    ],
};

named_enum! {
    Finding {
        Better = "better",
        Worse = "worse",
        Chance = "cannot_be_told_from_chance",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    route_id: Option<String>,
    /// Better or worse needs both the interval and the test by day.
    finding: Finding,
    current: Period,
    baseline: Period,
    /// This period's late share minus the baseline's.
    difference_points: f64,
    /// Newcombe's, with continuity correction.
    difference_interval: Interval,
    /// From a permutation test that keeps each service day's trips together.
    day_test_p: f64,
    /// Routes on which a departure's scheduled run time moved by a minute or more, the largest first.
    schedule_changes: Vec<ScheduleChange>,
    /// This period's trips judged by the baseline's run times; null where those did not change.
    on_baseline_timetable: Option<LateShare>,
    /// What those trips would show, which padding may hide.
    finding_on_baseline_timetable: Option<Finding>,
    /// True where, on the baseline's timetable, the finding would not stand and most of the difference goes.
    explained_by_timetable: bool,
    /// True where the difference goes if flagged and cancelled trips were late, or flagged ones on time.
    rests_on_excluded_trips: bool,
    coverage_differences: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Period {
    dates: Option<DateRange>,
    #[serde(flatten)]
    figures: Figures,
    service_days: u64,
    #[serde(skip)]
    days: Vec<Share>,
    #[serde(skip)]
    by_day: Vec<Counts<Day>>,
    /// The same with flagged and cancelled trips counted as late, and with flagged ones as on time.
    #[serde(skip)]
    extreme_days: [Vec<Share>; 2],
    #[serde(skip)]
    weekdays: [bool; 7],
    #[serde(skip)]
    schedule: Schedule,
}

impl Period {
    fn read<'a>(
        cx: &Context<'_>,
        scope: &'a Scope<'a>,
        path: &str,
    ) -> Outcome<(Self, Disclosures<'a>)> {
        let [ran, unobserved] = Schedule::groupings();
        let groupings = [
            Grouping::measured(None),
            Grouping::counted([dimension::DAY.term()]),
            ran,
            unobserved,
        ];
        let ([all, by_day, ran, unobserved], disclosures) = scan(cx, scope, groupings)?;
        let figures = all.figures(cx, &disclosures, [path, ""])?.total;
        let service_days = by_day.late_days(cx, path)?.service_days;
        let by_day = by_day.counts::<Day>(cx, &format!("{path} days, for the test"))?;
        let days = shares(&by_day);
        if days.is_empty() {
            let reason = format!(
                "{} has no clean trip{}, so there is nothing to compare.",
                scope.subject(),
                scope.when()
            );
            return Err(
                Refusal::new(reason, "break_down by week shows which periods have trips.").into(),
            );
        }
        let period = Self {
            dates: scope.covered,
            figures,
            service_days,
            days,
            extreme_days: [Evidence::worst_case, Evidence::best_case].map(|case| {
                by_day
                    .iter()
                    .map(|day| case(day.evidence))
                    .filter(|day| day.total > 0)
                    .collect()
            }),
            weekdays: std::array::from_fn(|weekday| {
                by_day.iter().any(|day| day.key.weekday() == weekday)
            }),
            schedule: Schedule::read(cx, [&ran, &unobserved])?,
            by_day,
        };
        Ok((period, disclosures))
    }
}

fn test(policy: &Policy, current: &[Share], baseline: &[Share]) -> (Finding, stats::Interval, f64) {
    let [now, before] = [current, baseline].map(stats::pooled);
    let (interval, p) = (newcombe(now, before), permutation_p(current, baseline));
    let finding = match () {
        () if now.total.min(before.total) < policy.min_trips
            || interval.includes_zero()
            || p > SIGNIFICANCE =>
        {
            Finding::Chance
        }
        () if interval.high < 0.0 => Finding::Better,
        () => Finding::Worse,
    };
    (finding, interval, p)
}

#[derive(Default, Serialize, Deserialize)]
pub struct ComparePeriods {
    pub baseline: Option<String>,
    #[serde(flatten)]
    pub selection: Selection,
}

impl Question for ComparePeriods {
    const TOOL: Declaration = TOOL;
    type Body = Comparison;

    fn threshold_min(&self) -> Option<f64> {
        self.selection.late_threshold_min
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Comparison>> {
        let now = Scope::choose(cx, &self.selection)?;
        let compared = self
            .baseline(cx, &now)
            .and_then(|before| compare(cx, &now, &before));
        compared.map_err(|halt| halt.about(now.covered))
    }
}

impl ComparePeriods {
    fn baseline<'a>(&self, cx: &Context<'_>, now: &Scope<'a>) -> Outcome<Scope<'a>> {
        let dates = now
            .dates
            .ok_or_else(|| unreadable(DATE_RANGE.name, "", DateRange::FORMS))?;
        let baseline = match &self.baseline {
            Some(text) => Dates::parse(cx.meta, "baseline", text)?,
            None => Dates::check(cx.meta, dates.period_before())?,
        };
        if let Some(shared) = dates.overlap(baseline.range) {
            let reason = format!(
                "The two periods share {shared}, so the same trips would be on both sides."
            );
            return Err(Refusal::new(reason, "Ask again with periods that do not overlap.").into());
        }
        let mut before = now.on(cx, Some(baseline.range))?;
        before.caveats = baseline.caveats;
        before.caveats.extend(before.unplaced(cx)?);
        Ok(before)
    }

    /// The whole network over `dates`, against the period before.
    pub fn of_network(dates: DateRange) -> Self {
        Self {
            selection: Selection {
                date_range: Some(dates.as_argument()),
                ..Selection::default()
            },
            baseline: None,
        }
    }

    /// What can be compared where a period has none before it: its last week, if it has several.
    pub fn within(dates: DateRange) -> Option<Self> {
        let last_week = DateRange {
            from: dates.to.week().from,
            ..dates
        };
        (dates.from < last_week.from).then(|| Self::of_network(last_week))
    }
}

fn compare(cx: &Context<'_>, now: &Scope<'_>, before: &Scope<'_>) -> Outcome<Reply<Comparison>> {
    let (current, disclosures) = Period::read(cx, now, "current")?;
    let (baseline, of_baseline) = Period::read(cx, before, "baseline")?;
    let (on_clean_trips, interval, p) = test(&cx.policy, &current.days, &baseline.days);
    // Trips that lose their arrival time must read as neither an improvement nor a decline.
    let rests_on_excluded_trips = on_clean_trips != Finding::Chance
        && current
            .extreme_days
            .iter()
            .zip(&baseline.extreme_days)
            .any(|(now, before)| test(&cx.policy, now, before).0 != on_clean_trips);
    let finding = if rests_on_excluded_trips {
        Finding::Chance
    } else {
        on_clean_trips
    };
    let changes = current.schedule.changes_since(&baseline.schedule);
    let schedule_changes = changes.by_route();
    let rejudged = (!schedule_changes.is_empty())
        .then(|| changes.rejudge(cx, now, &current.by_day))
        .transpose()?;
    let on_old_times = rejudged.as_deref().map(stats::pooled);
    let on_old_finding = rejudged.map(|days| {
        if rests_on_excluded_trips {
            finding
        } else {
            test(&cx.policy, &days, &baseline.days).0
        }
    });
    let needs_new_timetable =
        finding != Finding::Chance && on_old_finding.is_some_and(|old| old != finding);
    let points_since = |share: Share| {
        let (
            Share { late, total: trips },
            Share {
                late: late_before,
                total: trips_before,
            },
        ) = (share, baseline.figures.official.share());
        tenths(
            100 * ((late * trips_before) as i64 - (late_before * trips) as i64),
            (trips * trips_before) as i64,
        )
    };
    let difference_points = points_since(current.figures.official.share());
    let comparison = Comparison {
        route_id: now.route.map(|route| route.id.to_string()),
        finding,
        difference_points,
        difference_interval: interval.into(),
        day_test_p: (p * 10_000.0).ceil() / 10_000.0,
        schedule_changes,
        on_baseline_timetable: on_old_times.map(Into::into),
        finding_on_baseline_timetable: on_old_finding,
        explained_by_timetable: needs_new_timetable
            && on_old_times.is_some_and(|share| points_since(share) / difference_points <= 0.5),
        rests_on_excluded_trips,
        coverage_differences: coverage_differences(&current, &baseline),
        current,
        baseline,
    };
    let mut remarks = Remarks::default();
    note_differences(&mut remarks, &comparison);
    let summary = summary(
        [now, before],
        &comparison,
        !interval.includes_zero(),
        cx.policy.min_trips,
    );
    Ok(disclosures
        .and(of_baseline)
        .reply(cx, remarks, summary, comparison)?)
}

fn summary(
    [now, before]: [&Scope<'_>; 2],
    found: &Comparison,
    trips_differ: bool,
    min_trips: u64,
) -> String {
    let (current, baseline, Interval { low, high }) = (
        &found.current.figures,
        &found.baseline.figures,
        found.difference_interval,
    );
    let mut text = format!(
        "{} was late on {}{}, against {}{}: {:+} points (95% interval {low:+} to {high:+}). ",
        now.subject(),
        current.official.late_in_words(),
        now.when(),
        baseline.official.late_in_words(),
        before.when(),
        found.difference_points,
    );
    text += &finding_in_words(found, trips_differ, min_trips);
    let cancellations = |of: &Figures| {
        of.official
            .cancelled_count
            .zip(of.official.on_time_of_scheduled_pct)
    };
    if let Some(((cancelled, pct), (cancelled_before, pct_before))) =
        cancellations(current).zip(cancellations(baseline))
        && cancelled + cancelled_before > 0
    {
        text += &format!(
            " It had {}, against {}; of all scheduled trips in the export, {pct}% ran on time, against {pct_before}%.",
            count(cancelled, "cancelled trip"),
            number(cancelled_before)
        );
    }
    for (name, figures) in [("This period", current), ("The baseline", baseline)]
        .iter()
        .filter(|side| side.1.adjusted.is_some())
    {
        text += &format!(
            " {name}:{}",
            figures
                .adjusted_in_words()
                .replacen(" W", " w", 1)
                .replacen(" D", " d", 1)
        );
    }
    text
}

fn finding_in_words(found: &Comparison, trips_differ: bool, min_trips: u64) -> String {
    let finding = found.finding;
    let on_old_times = found
        .on_baseline_timetable
        .zip(found.finding_on_baseline_timetable);
    let on_old_times = on_old_times.filter(|&(_, old)| old != finding);
    if finding != Finding::Chance {
        return match on_old_times {
            None => format!("That is {finding}."),
            Some((rejudged, _)) if found.explained_by_timetable => format!(
                "That is {finding} only on paper: the timetable was {}, and on the old run times {rejudged} would be late.",
                if finding == Finding::Better {
                    "padded"
                } else {
                    "tightened"
                }
            ),
            Some((rejudged, _)) => format!(
                "That is {finding}, though partly on paper: on the old run times {rejudged} would be late, which cannot \
                 be told from chance."
            ),
        };
    }
    let fewest = found
        .current
        .figures
        .official
        .trip_count
        .min(found.baseline.figures.official.trip_count);
    let why = match () {
        () if found.rests_on_excluded_trips => {
            ": the difference goes if flagged and cancelled trips were all late, or flagged ones all on time"
        }
        () if !trips_differ => "",
        () if fewest < min_trips => ": one period has too few trips",
        () => ": the days vary too much, or are too few, to show it",
    };
    let hidden = on_old_times.map(|(rejudged, old)| {
        format!(" But the timetable changed: on the old run times {rejudged} would be late, which is {old}.")
    });
    format!(
        "That cannot be told from chance{why}.{}",
        hidden.unwrap_or_default()
    )
}

fn note_differences(remarks: &mut Remarks, found: &Comparison) {
    let has_run_times =
        found.current.schedule.has_run_times() && found.baseline.schedule.has_run_times();
    if found.finding != Finding::Chance && !has_run_times {
        remarks
            .caveat("Without scheduled departures, a change in the timetable cannot be ruled out.");
    }
    if !found.schedule_changes.is_empty() {
        let changes = list(&found.schedule_changes, 5);
        remarks.caveat(format!("Scheduled run times changed: {changes}. Padding looks like improvement but gets nobody there sooner."));
    }
    if !found.coverage_differences.is_empty() {
        remarks.caveat(format!(
            "Coverage differs between this period and the baseline: {}.",
            found.coverage_differences.join("; ")
        ));
    }
}

/// Each as "this period against the baseline".
fn coverage_differences(now: &Period, before: &Period) -> Vec<String> {
    let both = |measure: &dyn Fn(&Period) -> f64| (measure(now), measure(before));
    let mut differences = Vec::new();
    if now.service_days != before.service_days {
        differences.push(format!(
            "{} against {}",
            count(now.service_days, "service day"),
            before.service_days
        ));
    }
    let (a, b) = both(&|period| {
        tenths(
            period.figures.official.trip_count as i64,
            period.service_days as i64,
        )
    });
    if a.max(b) > 1.2 * a.min(b) {
        differences.push(format!("{a} clean trips a day against {b}"));
    }
    let (a, b) = both(&|period| {
        let evidence = period.figures.official.evidence;
        percent(
            evidence.doubtful + evidence.cancelled,
            evidence.worst_case().total,
        )
        .unwrap_or(0.0)
    });
    if (a - b).abs() >= 5.0 {
        differences.push(format!("{a}% of trips flagged or cancelled against {b}%"));
    }
    for (name, own, other) in [("this period", now, before), ("the baseline", before, now)] {
        let days = list(
            (0..7)
                .filter(|&day| own.weekdays[day] && !other.weekdays[day])
                .map(|day| WEEKDAYS[day]),
            7,
        );
        differences.extend((!days.is_empty()).then(|| format!("only {name} has trips on {days}")));
    }
    let routes = now.schedule.routes_in_only_one(&before.schedule);
    differences
        .extend((routes > 0).then(|| format!("{} in only one of them", count(routes, "route"))));
    differences
}
