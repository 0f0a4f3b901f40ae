//! Repairs, corrections, exceptions and rows taken out of service are named in every answer whose rows they
//! touched. A scan gives them with its tallies, and a reply about trips is made from them.

use std::collections::BTreeSet;

use super::doubts;
use super::doubts::shown::Shown;
use super::left_out;
use super::tally::Tally;
use crate::answer::caveat::{Caveat, Pointer};
use crate::answer::context::Context;
use crate::answer::reply::{Doubt, Exception, LeftOut, Limits, Remarks, Reply};
use crate::error::Result;
use crate::model::capability::DERIVED;
use crate::model::day::DateRange;
use crate::model::doubt::DoubtCode;
use crate::model::stats::Share;
use crate::model::words::{agree, clip, clip_to, count, number, quoted};
use crate::questions::archive::derived;
use crate::questions::scope::rows::Scope;
use crate::questions::timetable::shared::delivered::absent_trips;
use crate::store::grouping::{Grouping, Term};
use crate::store::routes::Route;
use crate::store::source::Source;
use crate::store::sql;
use crate::store::statement::Query;
use crate::store::statement::json_list;

/// The rest are paged by `describe_dataset`.
const MAX_EXCEPTIONS_SHOWN: usize = 10;
const MAX_EXCEPTIONS_IN_CAVEATS: usize = 3;
const MAX_DOUBTS_SHOWN: usize = 12;
const NAMED_FILES: usize = 3;

/// A summary in two parts, so that a doubt can stand between them.
pub struct Summary {
    /// The answer, with its verdict.
    pub lead: String,
    /// Sentences, each with a space before it.
    pub rest: String,
}

impl From<String> for Summary {
    fn from(lead: String) -> Self {
        let rest = String::new();
        Self { lead, rest }
    }
}

#[must_use = "an answer must disclose what touched its rows"]
#[derive(Debug, Default)]
pub struct Disclosures<'a> {
    route: Option<&'a Route>,
    /// The first is the answer's.
    periods: Vec<DateRange>,
    of_scope: Vec<Caveat>,
    pub repaired: u64,
    assumed: u64,
    /// Those with a late arrival, and all.
    pub superseded: Share,
    not_in_service: Share,
    exception_sets: BTreeSet<i64>,
    left_out: Option<LeftOut>,
    /// `None` where the answer gives no verdict.
    doubts: Option<Vec<Doubt>>,
    /// Until its doubts are among those above.
    shown: Option<Shown<'a>>,
    /// With a verdict on derived times: the trips that could be on either side of the threshold.
    too_close_count: Option<u64>,
}

/// Tallies `scope` in each of these ways, and finds what must be disclosed about its rows.
pub fn scan<'a, const N: usize>(
    cx: &Context<'_>,
    scope: &'a Scope<'a>,
    groupings: [Grouping; N],
) -> Result<([Tally<'a>; N], Disclosures<'a>)> {
    let disclosures = disclose(cx, scope, &groupings)?;
    Ok((
        groupings.map(|grouping| Tally::new(scope, grouping)),
        disclosures,
    ))
}

/// A [`scan`] for an answer that gives a verdict, which must state any doubt about the times too.
pub fn judge<'a, const N: usize>(
    cx: &Context<'_>,
    scope: &'a Scope<'a>,
    groupings: [Grouping; N],
) -> Result<([Tally<'a>; N], Disclosures<'a>)> {
    let (tallies, mut disclosures) = scan(cx, scope, groupings)?;
    let of_times = |cx: &Context<'_>| doubts::of(cx, scope);
    // Those of names and rows come first, since they say that the figures are not of the whole.
    let ((), of_times) = cx.both(
        scope.row_count(),
        |cx| disclosures.add_what_is_shown(cx),
        of_times,
    )?;
    disclosures.doubts.get_or_insert_default().extend(of_times);
    if cx.data.capabilities.has(DERIVED) {
        disclosures.too_close_count = scope
            .rows(cx, sql!("archive/too_close.sql"), &[], &[], |row| {
                row.get("too_close_count")
            })?
            .pop();
    }
    Ok((tallies, disclosures))
}

/// What an answer about visits to stops must disclose of their trips.
pub fn of_visits<'a>(cx: &Context<'_>, scope: &'a Scope<'a>) -> Result<Disclosures<'a>> {
    let ([], disclosures) = scan(cx, scope, [])?;
    Ok(Disclosures {
        doubts: doubts::of_witness(cx, scope)?,
        left_out: disclosures.left_out.map(|left_out| LeftOut {
            is_of_visits: true,
            ..left_out
        }),
        ..disclosures
    })
}

fn disclose<'a>(
    cx: &Context<'_>,
    scope: &'a Scope<'a>,
    groupings: &[Grouping],
) -> Result<Disclosures<'a>> {
    let shown = Some(Shown::of(scope, groupings));
    let marks = cx
        .data
        .has_disclosures
        .then(|| Grouping::rows(["exception_set", "offset_mark"].map(Term::column)));
    let mut found = Disclosures {
        route: scope.route,
        periods: Vec::from_iter(scope.covered),
        of_scope: [scope.caveats.clone(), derived::caveats(cx, scope)?].concat(),
        shown,
        left_out: scope
            .leaves_out()
            .then(|| left_out::count(cx, scope))
            .transpose()?,
        ..Disclosures::default()
    };
    if let Some(marks) = marks {
        Tally::new(scope, marks).row(cx, sql!("figures/disclosures.sql"), &[], |row| {
            found.repaired = row.get("repaired_count")?;
            found.assumed = row.get("assumed_count")?;
            found.superseded = Share::new(
                row.get("late_superseded_count")?,
                row.get("superseded_count")?,
            );
            found.not_in_service = Share::new(
                row.get("late_not_in_service_count")?,
                row.get("not_in_service_count")?,
            );
            found.exception_sets =
                serde_json::from_str(row.get_ref("exception_sets")?.as_str()?).unwrap_or_default();
            Ok(())
        })?;
    }

    Ok(found)
}

/// For an answer that names the lines of its rows.
pub fn about_lines(cx: &Context<'_>) -> Option<&'static str> {
    let is_derived = cx.data.capabilities.has(DERIVED);
    is_derived
        .then_some("A trip's line here only numbers it. It is no line of the realtime archive.")
}

impl Disclosures<'_> {
    pub fn doubts(&self) -> &[Doubt] {
        self.doubts.as_deref().unwrap_or_default()
    }

    /// For a doubt whose sign the answer itself explains.
    pub fn settle(&mut self, code: DoubtCode) {
        if let Some(doubts) = &mut self.doubts {
            doubts.retain(|doubt| doubt.code != code);
        }
    }

    /// For an answer that gives each row's kept values.
    pub fn show_kept(&mut self, cx: &Context<'_>) {
        self.shown.iter_mut().for_each(|shown| shown.add_kept(cx));
    }

    /// The aliases of its routes and parties, and the doubts about their names and rows.
    fn add_what_is_shown(&mut self, cx: &Context<'_>) -> Result<()> {
        let Some(shown) = self.shown.take() else {
            return Ok(());
        };
        self.of_scope.extend(shown.aliases(cx)?.map(Caveat::from));
        let found = shown.doubts(cx)?;
        if !found.is_empty() {
            // They come first, since they say that the figures are not of the whole.
            self.doubts.get_or_insert_default().splice(..0, found);
        }
        Ok(())
    }

    pub fn has_exceptions(&self) -> bool {
        !self.exception_sets.is_empty()
    }

    /// Adds doubts about some of its trips, of the kinds that all of them together do not raise.
    pub fn doubt_too(&mut self, found: Vec<Doubt>, among: &str) {
        let known = self.doubts.get_or_insert_default();
        for doubt in found {
            if known
                .iter()
                .all(|known| (&known.route_id, known.code) != (&doubt.route_id, doubt.code))
            {
                known.push(Doubt {
                    explanation: format!("{among}, {}", doubt.explanation),
                    ..doubt
                });
            }
        }
    }

    /// With those of the baseline.
    pub fn and(mut self, other: Self) -> Self {
        self.doubt_too(other.doubts.unwrap_or_default(), "In the baseline");
        self.periods.extend(other.periods);
        self.left_out = self
            .left_out
            .zip(other.left_out)
            .map(|(own, other)| left_out::together(own, &other));
        self.of_scope.extend(other.of_scope);
        self.too_close_count = self
            .too_close_count
            .map(|own| own + other.too_close_count.unwrap_or(0));
        self.repaired += other.repaired;
        self.assumed += other.assumed;
        self.superseded = self.superseded.plus(other.superseded);
        self.not_in_service = self.not_in_service.plus(other.not_in_service);
        self.exception_sets.extend(other.exception_sets);
        self
    }

    /// For an answer that judges the service, which trips absent from the export could change too.
    pub fn reply<T>(
        self,
        cx: &Context<'_>,
        mut own: Remarks,
        summary: impl Into<Summary>,
        body: T,
    ) -> Result<Reply<T>> {
        own.extend(absent_trips(cx, self.route, &self.periods)?);
        self.reply_about_rows(cx, own, summary, body)
    }

    /// For an answer that only says what the file holds.
    pub fn reply_about_rows<T>(
        mut self,
        cx: &Context<'_>,
        own: Remarks,
        summary: impl Into<Summary>,
        body: T,
    ) -> Result<Reply<T>> {
        self.add_what_is_shown(cx)?;
        let exceptions = match self.has_exceptions() {
            true => exceptions(cx, Some(&self.exception_sets))?,
            false => Vec::new(),
        };
        let mut remarks = Remarks {
            dates: own.dates.or(self.periods.first().copied()),
            lists: own.lists,
            left_out: self.left_out.clone(),
            too_close_count: self.too_close_count,
            ..Remarks::default()
        };
        let of_rows = self.caveats(cx);
        let Summary { mut lead, rest } = summary.into();
        lead += &doubts::in_words(self.doubts());
        if let Some(trips) = self.too_close_count {
            lead += &format!(
                " The times are derived from the buses' own reports, and {} too close to the threshold to call.",
                match trips {
                    0 => "no trip is".into(),
                    _ => count(trips, "trip") + agree(trips, " is", " are"),
                }
            );
        }
        remarks.doubts = self.doubts;
        remarks.extend(
            self.of_scope
                .into_iter()
                .chain(own.caveats)
                .chain(of_rows)
                .chain(exception_caveats(&exceptions)),
        );
        remarks.exceptions = exceptions;
        if !cx.conditions.bulk {
            shorten(&mut remarks);
        }
        Ok(remarks.reply(lead + &rest, body))
    }

    pub fn caveats(&self, cx: &Context<'_>) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        if cx.data.capabilities.has(DERIVED) {
            caveats.push("Actual times are derived from a realtime archive, not read from an export. Each has a stated uncertainty. Counts go by the best estimate, and a verdict must hold either way.".into());
        }
        if self.repaired > 0 {
            let rows = count(self.repaired, "row");
            let how = cx.policy.rows.odd_offset;
            caveats.push(
                format!(
                    "{rows} here had a time in another zone, which was repaired (--odd-offset \
                     {how})."
                )
                .into(),
            );
        }
        if self.assumed > 0 {
            let rows = count(self.assumed, "row");
            caveats.push(format!("{rows} here had a time with no zone, which was read in the zone of the times around it.").into());
        }
        if let Share {
            late,
            total: rows @ 1..,
        } = self.superseded
        {
            caveats.push(Caveat::from(format!(
                "{} here {} replaced by a later export (--corrections later-wins); {} had been \
                 late.",
                count(rows, "row"),
                agree(rows, "was", "were"),
                number(late),
            )));
        }
        if let Share {
            late,
            total: rows @ 1..,
        } = self.not_in_service
        {
            caveats.push(Pointer::ReadingRule.after(format!(
                "{} here {} read as not in service and in no figure; {} arrived late",
                count(rows, "row"),
                agree(rows, "is", "are"),
                number(late),
            )));
        }
        if cx.meta.parsed("wall_clock") == Some(true) {
            caveats.push(
                "The times name no zone, so a trip across a clock change would be an hour out."
                    .into(),
            );
        }
        caveats
    }
}

/// Keeps the envelope small, since only the answer's own fields are cut to fit.
fn shorten(remarks: &mut Remarks) {
    if let Some(doubts) = &mut remarks.doubts
        && doubts.len() > MAX_DOUBTS_SHOWN
    {
        let all = number(doubts.len() as u64);
        doubts.truncate(MAX_DOUBTS_SHOWN);
        remarks.caveat(format!("doubts holds {MAX_DOUBTS_SHOWN} of {all}. Ask about a route for its own; the report has them all."));
    }
    shorten_exceptions(&mut remarks.exceptions, MAX_EXCEPTIONS_SHOWN);
}

pub fn shorten_exceptions(exceptions: &mut Vec<Exception>, most: usize) {
    exceptions.truncate(most);
    for exception in exceptions {
        exception.reason = clip_to(&exception.reason, 300);
        exception.approver = clip_to(&exception.approver, 300);
    }
}

/// Those in any of `sets`, or else every one.
pub fn exceptions(cx: &Context<'_>, sets: Option<&BTreeSet<i64>>) -> Result<Vec<Exception>> {
    const TERMS: [(&str, &str); 8] = [
        ("trip_ids", "trips"),
        ("vehicle_plate", "vehicle"),
        ("route_id", "route"),
        ("first_date", "from"),
        ("last_date", "to"),
        ("party", "party"),
        ("clause", "clause"),
        ("time_of_day", "hours"),
    ];
    cx.rows(
        Query::from(sql!("file/exceptions.sql")).when("waivers", cx.data.dealings.has_waivers),
        &[(":exception_sets", sets.map(json_list).into())],
        |row| {
            let mut scope = Vec::new();
            for (column, word) in TERMS {
                scope.extend(
                    row.get::<_, Option<String>>(column)?
                        .map(|value| format!("{word} {}", clip(&value))),
                );
            }
            Ok(Exception {
                exception_id: row.get("exception_id")?,
                scope: scope.join(", "),
                reason: row.get("reason")?,
                approver: row.get("approver")?,
                row_count: row.get("row_count")?,
                status: row.get("status")?,
                limits: Limits {
                    from: row.get("first_date")?,
                    to: row.get("last_date")?,
                    hours: row.get("time_of_day")?,
                    is_of_named_trips: row.get::<_, Option<String>>("trip_ids")?.is_some(),
                },
            })
        },
    )
}

fn exception_caveats(exceptions: &[Exception]) -> impl Iterator<Item = Caveat> {
    let each = exceptions
        .iter()
        .take(MAX_EXCEPTIONS_IN_CAVEATS)
        .map(|exception| {
            let reason = match exception.reason.as_str() {
                Exception::WITHHELD => "a reason that may concern another party".into(),
                reason => format!("the reason {}", quoted(reason)),
            };
            Caveat::from(format!(
                "Exception {} ({}) was approved by {}, for {reason}. It changes only the \
                 adjusted figures and amounts after exceptions.",
                exception.exception_id,
                clip(&exception.scope),
                quoted(&exception.approver),
            ))
        });
    let all = count(exceptions.len() as u64, "exception");
    each.chain(
        (exceptions.len() > MAX_EXCEPTIONS_IN_CAVEATS)
            .then(|| Pointer::EveryException.after(format!("{all} touch this answer"))),
    )
}

/// The rows read account for an export only if nothing beside them went unread.
pub fn unread_sheets(cx: &Context<'_>) -> Vec<String> {
    let mut notes = Source::unread_sheets(&cx.data.sources);
    if notes.len() > NAMED_FILES {
        let others = count(notes.drain(NAMED_FILES..).count() as u64, "more source");
        notes.push(format!(
            "Something went unread in {others}; see how_read in the table sources."
        ));
    }
    notes
}
