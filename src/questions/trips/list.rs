//! The trips behind a figure, one by one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::detail::{self, Detail, Order};
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::page::Page;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::error::{Result, misuse};
use crate::model::capability::{CANCELLATIONS, DEPARTURES, STOPS, TRIPS};
use crate::model::id::{compare_folded, trim};
use crate::model::policy::EARLY_DEPARTURE_S;
use crate::model::rounding::minutes;
use crate::model::trip::Status;
use crate::model::words::{clip, count, duration, list, number, quoted, were};
use crate::questions::figures::accounting::Accounting;
use crate::questions::figures::counts::clean;
use crate::questions::figures::disclose::{about_lines, scan};
use crate::questions::figures::tally::{Tally, part};
use crate::questions::scope::dimension::Dimension;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{
    DATE_RANGE, ROUTE, Selection, THRESHOLD, WHERE, WITHOUT, filtering,
};
use crate::questions::stops::visit_list::{self, Visit};
use crate::store::grouping::{Grouping, RowRun, Term};
use crate::store::sql;
use crate::store::statement::{Parameter, json_list};

const MAX_STOPS: u32 = 1000;

const TOOL: Declaration = Declaration {
    name: "list_trip_details",
    command: "trips",
    title: "List the trips behind a figure",
    description: "Lists rows of every status with their four times, delays, flags and the export line that each \
                  came from, by route, date and time. Use it to show the evidence for a figure or to look up one \
                  trip. Do not add these up yourself: the other tools give the totals.",
    example: "12 --late-only",
    arguments: ListTrips::arguments,
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "",
            path: "trips",
            columns: &[
                ("Trip", "trip_id"),
                ("Route", "route_id"),
                ("Due in", "scheduled_arrival"),
                ("Delay", "arrival_delay_min"),
                ("Late", "is_late"),
                ("Status", "status"),
                ("Line", "source_line"),
                ("Flags", "flags"),
                ("Exceptions", "exception_ids"),
                ("Vehicle", "vehicle_plate"),
                ("Left late", "departure_delay_min"),
                ("Kept", "kept_values"),
            ],
        },
        Show::List {
            title: "Its stops",
            path: "stop_visits",
            columns: &[
                ("Stop", "stop_id"),
                ("Name", "stop_name"),
                ("Due", "scheduled"),
                ("Delay, s", "delay_s"),
                ("Give or take", "uncertainty_s"),
                ("Status", "status"),
                ("Fault", "fault"),
                ("Line", "source_line"),
            ],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct TripList {
    /// Matching rows, on all pages.
    pub total: u64,
    late_count: u64,
    /// The same without rows under a disclosed exception, where there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    adjusted: Option<Adjusted>,
    /// In a what-if, the late trips under the sealed settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    official_late_count: Option<u64>,
    pub trips: Vec<Detail>,
    /// Where trip_id and the dates leave one row, and the export has a row per stop: its stops.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stop_visits: Vec<Visit>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Adjusted {
    total: u64,
    late_count: u64,
}

#[derive(Default)]
struct Totals {
    listed: Accounting,
    late_count: u64,
    /// Listed or not.
    flagged_in_scope: u64,
    adjusted: Adjusted,
}

fn filters(is_listed: bool) -> impl Iterator<Item = Argument> {
    let those = filtering().filter(move |filter| filter.is_listed() == is_listed);
    those.filter_map(Dimension::argument)
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct ListTrips {
        ..[ROUTE, DATE_RANGE],
        ..filters(true),
        pub trip_id: Option<String> = Argument::text("Only rows with this trip id, on any date."),
        #[serde(default)]
        pub late_only: bool = Argument::switch("Only clean trips that were late."),
        #[serde(default)]
        pub early_only: bool = Argument::switch("Only trips that left over a minute early."),
        pub status: Option<Status> = Argument::choice(Status::NAMES, "Only rows of this status, such as cancelled."),
        #[serde(default)]
        pub worst_first: bool = Argument::switch("Clean trips by delay, the longest first, then other rows."),
        ..[THRESHOLD],
        ..filters(false),
        ..[WHERE, WITHOUT, LIMIT, CURSOR],
    } with {
        /// For the report, whose few places should go to trips that nothing excuses.
        #[serde(skip)]
        pub without_excepted: bool,
        #[serde(flatten)]
        pub selection: Selection,
    }
}

impl Question for ListTrips {
    const TOOL: Declaration = TOOL;
    type Body = TripList;

    fn threshold_min(&self) -> Option<f64> {
        self.selection.late_threshold_min
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<TripList>> {
        let scope = self.scope(cx)?;
        let is_excepted = Term::new("exception_set", "{} NOT NULL");
        let ([tally], mut disclosures) = scan(cx, &scope, [Grouping::rows([is_excepted])])?;
        disclosures.show_kept(cx);
        let totals = self.totals(cx, &tally, "")?;
        let total = totals.listed.rows_read;
        if total == 0
            && self.status == Some(Status::Cancelled)
            && !cx.data.capabilities.has(CANCELLATIONS)
        {
            let possible = "With a timetable sealed, get_service_delivered lists the trips that the export lacks.";
            return Err(scope.refusal(CANCELLATIONS.without, possible));
        }
        let page = detail::page_within(cx, total);
        let trips = self.rows(cx, &scope, page, |trip| trip)?;

        let mut remarks = Remarks::default();
        remarks.extend(about_lines(cx));
        remarks.is_page_of("trips", total as usize);
        if self.late_only && totals.flagged_in_scope > 0 {
            remarks.caveat(format!(
                "This leaves out {}, which may have been late too.",
                count(totals.flagged_in_scope, "flagged row")
            ));
        }
        // Asked for the late or the cancelled ones, how many there are is the answer.
        let is_count = self.late_only || self.early_only || self.status.is_some();
        let only_trip = trips
            .first()
            .filter(|_| total == 1 && (self.trip_id.is_some() || !is_count));
        let mut summary = match only_trip {
            Some(trip) => one_trip_in_words(trip, &cx.policy.late_in_words()),
            None => self.in_words(&scope, &totals, &cx.policy.late_in_words()),
        };
        let worst = trips.first().filter(|trip| trip.is_late == Some(true));
        if let Some(worst) = worst.filter(|_| self.worst_first && cx.page.offset == 0 && total > 1)
        {
            let delay_min = worst.arrival_delay_min.unwrap_or_default();
            summary += &format!(
                " The worst, {}, was {delay_min} min late.",
                trip_in_words(worst)
            );
        }
        let adjusted = Some(totals.adjusted).filter(|adjusted| adjusted.total < total);
        if adjusted.is_some() && only_trip.is_some() {
            summary += " A disclosed exception covers it.";
        } else if let Some(left) = &adjusted {
            summary += &format!(
                " Disclosed exceptions cover {} of them",
                number(total - left.total)
            );
            summary += &match totals.late_count {
                0 => ".".into(),
                _ => format!("; without those, {} late.", were(left.late_count)),
            };
        }
        let mut official_late_count = None;
        if scope.is_what_if(cx) {
            let cx = &cx.official();
            let scope = scope.official();
            let tally = Tally::new(&scope, tally.grouping.clone());
            let late_count = self.totals(cx, &tally, "official ")?.late_count;
            summary += &format!(
                " The official figure is {}.",
                count(late_count, "late trip")
            );
            official_late_count = Some(late_count);
        }
        let mut stop_visits = Vec::new();
        if self.trip_id.is_some() && cx.data.capabilities.has(STOPS) {
            if let Some(trip) = only_trip {
                let is_it = Term::new("row_id", "{} = :row_id");
                let own = scope.narrowed(is_it, &[(":row_id", trip.row_id.into())]);
                stop_visits = visit_list::of(cx, &own, MAX_STOPS)?;
            } else if total > 1 {
                remarks.caveat(
                    "To see this trip's stops, give a date or a status that leaves one row.",
                );
            }
        }
        let list = TripList {
            stop_visits,
            official_late_count,
            total,
            late_count: totals.late_count,
            adjusted,
            trips,
        };
        Ok(disclosures.reply_about_rows(cx, remarks, summary, list)?)
    }
}

impl ListTrips {
    /// Gives `take` the list's rows in each of `parts`, and then `None`, for a face that can hold none of them.
    pub fn each(
        &self,
        cx: &Context<'_>,
        parts: impl Iterator<Item = RowRun>,
        mut take: impl FnMut(Option<Detail>),
    ) -> Outcome<()> {
        let scope = self.scope(cx)?;
        for part in parts {
            self.rows(cx, &scope.clone().within([part]), cx.page, |trip| {
                take(Some(trip))
            })?;
            take(None);
        }
        Ok(())
    }

    fn scope<'a>(&self, cx: &Context<'a>) -> Outcome<Scope<'a>> {
        let mut scope = self.with_trip_id(cx, &Scope::choose(cx, &self.selection)?)?;
        if self.without_excepted {
            scope = scope.narrowed(Term::new("exception_set", "{} IS NULL"), &[]);
        }
        if !self.early_only {
            return Ok(scope);
        }
        if !cx.data.capabilities.has(DEPARTURES) {
            let reason = "Early departures cannot be told: the export has no scheduled and actual departures.";
            return Err(Refusal::new(reason, "Ask without early_only.").into());
        }
        let is_early = Term::new("departure_delay_s", &format!("{{}} < -{EARLY_DEPARTURE_S}"));
        Ok(scope.narrowed(is_early, &[]).narrowed(clean(), &[]))
    }

    fn with_trip_id<'a>(&self, cx: &Context<'_>, scope: &Scope<'a>) -> Result<Scope<'a>> {
        let Some(trip_id) = self.trip_id.as_deref().map(trim) else {
            return Ok(scope.clone());
        };
        let mut spellings = vec![trip_id.to_owned()];
        // An unbreakable space counts as a space.
        if !trip_id.bytes().all(|byte| byte.is_ascii_graphic()) {
            scope.rows(cx, sql!("trips/other_spellings.sql"), &[], &[], |row| {
                let written: String = row.get("trip_id")?;
                spellings.extend(compare_folded(&written, trip_id).is_eq().then_some(written));
                Ok(())
            })?;
        }
        let term = Term::new(
            "trip_id",
            "{} COLLATE NOCASE IN (SELECT value FROM json_each(:trip_ids))",
        );
        Ok(scope.narrowed(term, &[(":trip_ids", json_list(spellings))]))
    }

    fn status_parameter(&self) -> Parameter {
        let status = if self.late_only {
            Some(Status::Clean)
        } else {
            self.status
        };
        (":status", status.map(|status| status.to_string()).into())
    }

    /// `whose` goes before the places of its figures in the answer.
    fn totals(&self, cx: &Context<'_>, tally: &Tally<'_>, whose: &str) -> Result<Totals> {
        if let Some(status) = self
            .status
            .filter(|&status| self.late_only && status != Status::Clean)
        {
            misuse!(
                "late_only gives only measured trips, so it cannot go with the status {status}. Drop one."
            );
        }
        let mut totals = Totals::default();
        let parameters = [
            self.status_parameter(),
            (":late_only", self.late_only.into()),
            part(whose),
        ];
        tally.rows(cx, sql!("trips/list_totals.sql"), &parameters, |row| {
            let late_count = row.get("late_count")?;
            if row.get("without_excepted")? {
                totals.adjusted = Adjusted {
                    total: row.get("total")?,
                    late_count,
                };
            } else {
                totals.listed = Accounting::read(|name| row.get(name))?;
                totals.late_count = late_count;
                totals.flagged_in_scope = row.get("flagged_in_scope")?;
            }
            Ok(())
        })?;
        Ok(totals)
    }

    fn rows<T>(
        &self,
        cx: &Context<'_>,
        scope: &Scope<'_>,
        page: Page,
        take: impl FnMut(Detail) -> T,
    ) -> Result<Vec<T>> {
        let mut listed = scope.clone();
        if self.late_only {
            listed = listed.narrowed(Term::column("arrived_late"), &[]);
        }
        if self.late_only || self.status.is_some() {
            listed = listed.narrowed(
                Term::new("status", "{} = :status"),
                &[self.status_parameter()],
            );
        }
        let order = if self.worst_first {
            Order::WorstFirst
        } else {
            Order::AsSealed
        };
        detail::rows(cx, &listed, order, page, "trips.*", take)
    }

    fn in_words(&self, scope: &Scope<'_>, totals: &Totals, late: &str) -> String {
        let subject = scope.subject();
        let with_id = self
            .trip_id
            .as_deref()
            .map(|trip_id| format!(" with the id {}", quoted(trim(trip_id))));
        // A status that has rows is named with their count.
        let of_status = self
            .status
            .filter(|_| totals.listed.rows_read == 0 && !self.late_only);
        let which: String = with_id
            .into_iter()
            .chain(of_status.map(|status| format!(" under the status {status}")))
            .chain(
                self.early_only
                    .then(|| " that left over a minute early".into()),
            )
            .chain([scope.when()])
            .collect();
        let Totals {
            listed, late_count, ..
        } = totals;
        match listed.rows_read {
            total if self.late_only => format!(
                "{subject} has {}{which}, each {late}.",
                count(total, "late trip")
            ),
            0 => format!("{subject} has no such row{which}."),
            _ if listed.clean_count == 0 => {
                format!(
                    "{subject} has {}; only measured trips are judged late or not.",
                    listed.in_words(&which)
                )
            }
            _ => format!(
                "{subject} has {}; {} late ({late}).",
                listed.in_words(&which),
                were(*late_count)
            ),
        }
    }
}

/// `"T12" (R-01, 2026-07-08)`.
fn trip_in_words(trip: &Detail) -> String {
    let place: Vec<_> = [&trip.route_id, &trip.service_date]
        .into_iter()
        .flatten()
        .map(|text| clip(text))
        .collect();
    let place = if place.is_empty() {
        String::new()
    } else {
        format!(" ({})", place.join(", "))
    };
    quoted(trip.trip_id.as_deref().unwrap_or_default()) + &place
}

/// To the second where tenths would round it to a whole minute, which may be a threshold that it did not reach.
fn delay_in_words(delay_s: i64) -> String {
    match delay_s % 60 {
        1..3 | 57.. => duration(delay_s as i32),
        _ => format!("{} min", minutes(delay_s)),
    }
}

fn one_trip_in_words(trip: &Detail, late: &str) -> String {
    let fate = match trip.status {
        Status::Clean => format!(
            "arrived with a delay of {}, so it was {}late ({late})",
            delay_in_words(trip.arrival_delay_s.unwrap_or_default()),
            if trip.is_late == Some(true) {
                ""
            } else {
                "not "
            }
        ),
        Status::Flagged => {
            format!(
                "is flagged ({}) and in no figure; whether it was late is not known",
                list(&trip.flags, 12)
            )
        }
        Status::Duplicate => format!(
            "repeats {}, which stands in its place",
            quoted(trip.kept_trip_id.as_deref().unwrap_or_default())
        ),
        Status::Superseded => "was replaced by a row of a later export".into(),
        Status::Cancelled => "is marked as cancelled".into(),
        Status::NotInService => "is marked as not in service, and is in no figure".into(),
    };
    format!("Trip {} {fate}.", trip_in_words(trip))
}
