//! Did it get better or worse?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::{ByDay, Finding, Tested, test};
use super::padding::{Schedule, ScheduleChange, Slide};
use crate::answer::argument::{Argument, arguments, unreadable};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::TRIPS;
use crate::model::day::{DateRange, Day, WEEKDAYS};
use crate::model::policy::{Policy, Treatment, VerdictCounts};
use crate::model::rounding::{p_value, percent, tenths};
use crate::model::stats::Share;
use crate::model::words::{count, list, number};
use crate::questions::figures::counts::LateShare;
use crate::questions::figures::disclose::{Disclosures, Summary, judge};
use crate::questions::figures::measures::{Figures, Interval};
use crate::questions::scope::dates::Dates;
use crate::questions::scope::dimension;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, THRESHOLD, with_filters};
use crate::store::grouping::Grouping;

const TOOL: Declaration = Declaration {
    name: "compare_periods",
    command: "compare",
    title: "Did it get better or worse?",
    description: "Compares a period with a baseline, for one route or the network: both sets of figures, the \
                  difference in late share with its 95% interval, and better, worse or cannot_be_told_from_chance. \
                  It says when the timetable was padded or moved, and when the two periods' coverage differs. Use it instead \
                  of comparing two other answers yourself.",
    example: "12 --date-range \"this week\" --baseline \"last week\"",
    arguments: ComparePeriods::arguments,
    needs: &[TRIPS],
    shows: &[
        Show::Facts(&[
            ("Finding", "finding"),
            ("Late %, baseline", "baseline/late_pct"),
            ("Late %, this period", "current/late_pct"),
            ("Difference, points", "difference_points"),
            ("Likely range", "difference_interval"),
            ("Chance of it, by day", "day_test_p"),
            ("Chance of it, by week", "week_test_p"),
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

#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    route_id: Option<String>,
    /// Better or worse needs the interval, the test by day and any test by week to agree.
    finding: Finding,
    current: Period,
    baseline: Period,
    /// This period's late share minus the baseline's.
    difference_points: f64,
    /// It allows for trips on one day being alike.
    difference_interval: Interval,
    /// From a permutation test that keeps each service day's trips together.
    day_test_p: f64,
    /// From a test of whole weeks; null with fewer than six in the two periods.
    week_test_p: Option<f64>,
    /// Routes on which a departure's scheduled run time moved by a minute or more, the largest first.
    schedule_changes: Vec<ScheduleChange>,
    /// Routes whose scheduled times moved at both ends, while the buses kept to the old ones.
    schedule_slides: Vec<Slide>,
    /// This period's trips judged by the baseline's times; null where those did not change.
    on_baseline_timetable: Option<LateShare>,
    /// What those trips would show, which padding may hide.
    finding_on_baseline_timetable: Option<Finding>,
    /// True where, on the baseline's timetable, half of the difference or more goes.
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
    days: ByDay,
    /// The same with flagged and cancelled trips counted as late, and with flagged ones as on time.
    #[serde(skip)]
    extreme_days: [ByDay; 2],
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
        let ([all, by_day, ran, unobserved], disclosures) = judge(cx, scope, groupings)?;
        let figures = all.figures(cx, &disclosures, [path, ""])?.total;
        let service_days = by_day.late_days(cx, path)?.service_days;
        let by_day = by_day.counts::<Day>(cx, &format!("{path} days, for the test"))?;
        let each_day = |case: &dyn Fn(VerdictCounts) -> Share| -> ByDay {
            by_day
                .iter()
                .map(|day| (day.key, case(day.evidence.without_strays())))
                .filter(|(_, share)| share.total > 0)
                .collect()
        };
        let doubting = Policy {
            cancelled: Treatment::Doubtful,
            unmeasured: Treatment::Doubtful,
            ..cx.policy
        };
        let days = each_day(&VerdictCounts::share);
        if days.is_empty() {
            let reason = format!(
                "{} has no measured trip{}, so there is nothing to compare.",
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
            extreme_days: [
                each_day(&|day| doubting.worst_case(day)),
                each_day(&|day| doubting.best_case(day)),
            ],
            weekdays: std::array::from_fn(|weekday| {
                by_day.iter().any(|day| day.key.weekday() == weekday)
            }),
            schedule: Schedule::read(cx, [&ran, &unobserved], by_day.len())?,
        };
        Ok((period, disclosures))
    }
}

const PERIOD: Argument = DATE_RANGE.required().meaning(
    "The period to judge: a date, two dates joined by .., an ISO week, a month or \"this week\".",
);

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct ComparePeriods {
        ..[ROUTE, PERIOD],
        pub baseline: Option<String> = Argument::text(
            "The period to compare with, in the same forms. Default: as many weeks or calendar months just before."
        ),
        ..with_filters(&[THRESHOLD], &[]),
    } with {
        #[serde(flatten)]
        pub selection: Selection,
    }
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
        now.baseline(cx, baseline)
    }
}

fn compare(cx: &Context<'_>, now: &Scope<'_>, before: &Scope<'_>) -> Outcome<Reply<Comparison>> {
    let (current, disclosures) = Period::read(cx, now, "current")?;
    let (baseline, of_baseline) = Period::read(cx, before, "baseline")?;
    let tested = test(&cx.policy, &current.days, &baseline.days);
    let on_clean_trips = tested.finding;
    // Trips that lose their arrival time must read as neither an improvement nor a decline.
    let rests_on_excluded_trips = on_clean_trips != Finding::Chance
        && current
            .extreme_days
            .iter()
            .zip(&baseline.extreme_days)
            .any(|(now, before)| test(&cx.policy, now, before).finding != on_clean_trips);
    let finding = if rests_on_excluded_trips {
        Finding::Chance
    } else {
        on_clean_trips
    };
    let retiming =
        current
            .schedule
            .retiming_since(&baseline.schedule, cx, now, current.days.clone())?;
    let rejudged = retiming.days;
    let on_old_times = rejudged
        .as_ref()
        .map(|days| days.values().copied().fold(Share::default(), Share::plus));
    let on_old_finding = rejudged.map(|days| {
        if rests_on_excluded_trips {
            finding
        } else {
            test(&cx.policy, &days, &baseline.days).finding
        }
    });
    let points_since = |share| points_between(share, baseline.figures.share());
    let difference_points = points_since(current.figures.share());
    let comparison = Comparison {
        route_id: now.route.map(|route| route.id.to_string()),
        finding,
        difference_points,
        difference_interval: tested.interval.into(),
        day_test_p: p_value(tested.day_p),
        week_test_p: tested.week_p.map(p_value),
        schedule_changes: retiming.changes,
        schedule_slides: retiming.slides,
        on_baseline_timetable: on_old_times.map(Into::into),
        finding_on_baseline_timetable: on_old_finding,
        explained_by_timetable: finding != Finding::Chance
            && on_old_times.is_some_and(|share| points_since(share) / difference_points <= 0.5),
        rests_on_excluded_trips,
        coverage_differences: coverage_differences(&current, &baseline),
        current,
        baseline,
    };
    let mut remarks = Remarks::default();
    note_differences(&mut remarks, &comparison);
    for (name, period) in comparison.periods() {
        remarks.extend(
            period
                .adjusted_in_words()
                .map(|text| format!("{name}: {text}")),
        );
    }
    let summary = summary([now, before], &comparison, &tested);
    Ok(disclosures
        .and(of_baseline)
        .reply(cx, remarks, summary, comparison)?)
}

/// The one late share minus the other, in percentage points.
fn points_between(now: Share, before: Share) -> f64 {
    let apart = (now.late * before.total) as i64 - (before.late * now.total) as i64;
    tenths(100 * apart, (now.total * before.total) as i64)
}

impl Comparison {
    fn periods(&self) -> [(&'static str, &Figures); 2] {
        [
            ("This period", &self.current.figures),
            ("The baseline", &self.baseline.figures),
        ]
    }
}

fn summary([now, before]: [&Scope<'_>; 2], found: &Comparison, tested: &Tested) -> Summary {
    let current = &found.current.figures;
    let baseline = &found.baseline.figures;
    let Interval { low, high } = found.difference_interval;
    let (finding, why) = finding_in_words(found, tested);
    let mut lead = format!(
        "{} {finding}: late on {}{}, against {}{}.{why}",
        now.subject(),
        current.late_in_words(),
        now.when(),
        baseline.late_in_words(),
        before.when(),
    );
    for (name, period) in found
        .periods()
        .into_iter()
        .filter(|(_, own)| own.official.is_some())
    {
        lead += &format!(" {name}:{}", period.official_in_words());
    }
    let mut rest = format!(
        " That is {:+} points (likely range {low:+} to {high:+}).",
        found.difference_points
    );
    let cancellations = |of: &Figures| of.cancelled_count.zip(of.on_time_of_scheduled_pct);
    if let Some(((cancelled, pct), (cancelled_before, pct_before))) =
        cancellations(current).zip(cancellations(baseline))
        && cancelled + cancelled_before > 0
    {
        rest += &format!(
            " It had {}, against {}; of all scheduled trips in the export, {pct}% ran on time, against {pct_before}%.",
            count(cancelled, "cancelled trip"),
            number(cancelled_before)
        );
    }
    Summary { lead, rest }
}

/// What the subject is, and any sentences that qualify it.
fn finding_in_words(found: &Comparison, tested: &Tested) -> (String, String) {
    let times = if found.schedule_slides.is_empty() {
        "run times"
    } else {
        "times"
    };
    let finding = found.finding;
    let on_old_times = found
        .on_baseline_timetable
        .zip(found.finding_on_baseline_timetable);
    let on_old_times =
        on_old_times.filter(|&(_, old)| old != finding || found.explained_by_timetable);
    if finding != Finding::Chance {
        return match on_old_times {
            None => (format!("is {finding}"), String::new()),
            Some((rejudged, old)) if found.explained_by_timetable => (
                format!(
                    "is {finding} {} on paper",
                    if old == finding { "mostly" } else { "only" }
                ),
                format!(
                    " The timetable was {}, and on the old {times} {rejudged} would be late.",
                    match finding {
                        _ if !found.schedule_slides.is_empty() => "moved while the buses were not",
                        Finding::Better => "padded",
                        _ => "tightened",
                    }
                ),
            ),
            Some((rejudged, _)) => (
                format!("is {finding}, though partly on paper"),
                format!(
                    " On the old {times} {rejudged} would be late, which cannot be told from chance."
                ),
            ),
        };
    }
    let why = match found.rests_on_excluded_trips {
        true => Some(
            "the difference goes if flagged and cancelled trips were all late, or flagged ones all on time",
        ),
        false => tested.obstacle,
    };
    let why = why
        .map(|why| format!(" That is because {why}."))
        .unwrap_or_default();
    let hidden = on_old_times.map(|(rejudged, old)| {
        format!(
            " But the timetable changed: on the old {times} {rejudged} would be late, which is \
             {old}."
        )
    });
    (
        "shows no change that can be told from chance".into(),
        why + &hidden.unwrap_or_default(),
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
    if !found.schedule_slides.is_empty() {
        let slides = list(&found.schedule_slides, 5);
        remarks.caveat(format!(
            "Both scheduled times moved, and the buses did not: {slides}."
        ));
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
    let (a, b) =
        both(&|period| tenths(period.figures.trip_count as i64, period.service_days as i64));
    if a.max(b) > 1.2 * a.min(b) {
        differences.push(format!("{a} measured trips a day against {b}"));
    }
    let (a, b) = both(&|period| {
        let unknown = period.figures.basis.unmeasured_count + period.figures.evidence.cancelled;
        percent(unknown, unknown + period.figures.trip_count).unwrap_or(0.0)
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
