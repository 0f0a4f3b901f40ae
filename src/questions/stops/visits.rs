//! The visits that a question is about: those of a scope's trips, in one direction, at one stop or time of day.

use serde::{Deserialize, Serialize};

use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments, unreadable};
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::id::{fold, squash};
use crate::model::times::Window;
use crate::model::words::{clip, quoted};
use crate::questions::figures::disclose::Disclosures;
use crate::questions::figures::measures::unexcepted;
use crate::questions::scope::dimension::{TIME_OF_DAY, WEEKDAY};
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, WHERE, WITHOUT};
use crate::questions::scope::value_name;
use crate::store::sql;
use crate::store::statement::{Parameter, Query, json_list};

arguments! {
    #[derive(Clone, Default, Serialize, Deserialize)]
    pub struct VisitSelection {
        ..[ROUTE],
        pub direction: Option<String> = Argument::text("One of the route's directions, as its answer names them."),
        pub stop: Option<String> = Argument::text("A stop, by id or name."),
        ..[DATE_RANGE],
        pub time_of_day: Option<String> = Argument::text(
            "Only buses due at the stop in this window: 07:00-19:00, or morning, midday or evening."
        ),
        ..WEEKDAY.argument(),
        #[serde(default)]
        pub timepoints_only: bool = TIMEPOINTS_ONLY,
        ..[WHERE, WITHOUT, LIMIT, CURSOR],
    } with {
        #[serde(flatten)]
        pub trips: Selection,
    }
}

pub const TIMEPOINTS_ONLY: Argument =
    Argument::switch("Only stops that are timepoints.").named("timepoints_only");

#[derive(Clone)]
pub struct Visits<'a> {
    pub scope: Scope<'a>,
    pub direction: Option<String>,
    /// The stops of one name, such as the two sides of a street.
    pub stop_ids: Option<Vec<String>>,
    stop_in_words: String,
    window: Option<Window>,
    timepoints_only: bool,
}

/// What stands beside an answer's own figures, where there is reason for it.
pub struct Beside<T> {
    pub adjusted: Option<T>,
    pub official: Option<T>,
}

#[derive(Clone)]
struct Stop {
    id: String,
    /// Empty where it has none.
    name: String,
}

impl<'a> Visits<'a> {
    pub fn of(scope: Scope<'a>) -> Self {
        Self {
            scope,
            direction: None,
            stop_ids: None,
            stop_in_words: String::new(),
            window: None,
            timepoints_only: false,
        }
    }

    pub fn choose(cx: &Context<'a>, selection: &VisitSelection) -> Outcome<Self> {
        let mut visits = Self::of(Scope::choose(cx, &selection.trips)?);
        visits.timepoints_only = selection.timepoints_only;
        if let Some(text) = &selection.time_of_day {
            visits.window = Some(
                Window::parse(text)
                    .ok_or_else(|| unreadable(TIME_OF_DAY.name, text, Window::FORMS))?,
            );
        }
        if let Some(text) = &selection.direction {
            let directions: Vec<String> =
                visits
                    .scope
                    .rows(cx, sql!("stops/choices.sql"), &[], &[], |row| {
                        row.get("direction")
                    })?;
            visits.direction = Some(value_name::find(
                cx,
                "direction",
                "name",
                &directions,
                text,
            )?);
        }
        if let Some(text) = &selection.stop {
            let stops = find_stops(cx, text)?;
            visits.stop_in_words = match &stops[..] {
                [only] if only.name.is_empty() => format!(" at stop {}", clip(&only.id)),
                [only] => format!(" at stop {} ({})", clip(&only.id), quoted(&only.name)),
                // The route need not call at them all.
                [first, ..] => format!(" at {}", quoted(&first.name)),
                [] => String::new(),
            };
            visits.stop_ids = Some(stops.into_iter().map(|stop| stop.id).collect());
        }
        Ok(visits)
    }

    /// Roughly how many must be read.
    pub fn row_count(&self, cx: &Context<'_>) -> i64 {
        let visits: u64 = cx.meta.visit_counts().map(|(_, visits)| visits).sum();
        self.scope.row_count() * (visits / cx.meta.count("rows_read").max(1)) as i64
    }

    /// At a stop, with no route named.
    pub fn are_of_any_bus(&self) -> bool {
        self.scope.route.is_none() && self.stop_ids.is_some()
    }

    /// `figures` is given the same choice among other trips, and its path in the answer.
    pub fn beside<T>(
        &self,
        disclosures: &Disclosures<'_>,
        figures: impl Fn(&Self, &str) -> Result<T>,
    ) -> Result<Beside<T>> {
        let among = |scope, path| {
            figures(
                &Self {
                    scope,
                    ..self.clone()
                },
                path,
            )
        };
        let adjusted = || among(self.scope.narrowed(unexcepted(), &[]), "adjusted");
        let official = || among(self.scope.official(), "official");
        Ok(Beside {
            adjusted: disclosures.has_exceptions().then(adjusted).transpose()?,
            official: self.scope.leaves_out().then(official).transpose()?,
        })
    }

    /// `sql`, with `{scoped}` as the trips of these visits.
    pub fn statement(&self, sql: Query) -> Query {
        self.scope.statement(sql, &[], &[])
    }

    /// Its own, and then `more`.
    pub fn parameters(&self, cx: &Context<'_>, more: &[Parameter]) -> Vec<Parameter> {
        let own = [
            (":direction", self.direction.clone().into()),
            (":stops", self.stop_ids.as_ref().map(json_list).into()),
            (
                ":window_from",
                self.window.map(|window| window.from_minute).into(),
            ),
            (
                ":window_minutes",
                self.window.map(|window| window.minutes).into(),
            ),
            (":timepoints_only", self.timepoints_only.into()),
        ];
        self.scope.parameters(cx, &[&own, more].concat())
    }

    /// "R-12, direction "in", at stop 79", to open a sentence.
    pub fn subject(&self) -> String {
        let direction = self
            .direction
            .as_ref()
            .map(|name| format!(" in direction {}", quoted(name)));
        let window = self
            .window
            .map(|window| format!(", for buses due {},", window.in_words()));
        let timepoints = if self.timepoints_only {
            " at timepoints"
        } else {
            ""
        };
        format!(
            "{}{}{}{timepoints}{}",
            self.scope.subject(),
            direction.unwrap_or_default(),
            self.stop_in_words,
            window.unwrap_or_default()
        )
    }
}

/// An exact id; else every stop of that name; else those whose names hold the words, if they are one name.
fn find_stops(cx: &Context<'_>, text: &str) -> Outcome<Vec<Stop>> {
    let all: Vec<Stop> = cx.rows(sql!("stops/all_stops.sql"), &[], |row| {
        Ok(Stop {
            id: row.get("stop_id")?,
            name: row.get("stop_name")?,
        })
    })?;
    let those = |fits: &dyn Fn(&Stop) -> bool| {
        all.iter()
            .filter(|stop| fits(stop))
            .cloned()
            .collect::<Vec<_>>()
    };
    let folded = fold(text);
    let exact = those(&|stop| fold(&stop.id) == folded);
    if !exact.is_empty() {
        return Ok(exact);
    }
    value_name::refuse_negation("stop", text)?;
    let wanted = squash(text);
    let names = |stop: &Stop| [squash(&stop.id), squash(&stop.name)];
    let mut found = those(&|stop| names(stop).contains(&wanted));
    if found.is_empty() {
        found = those(&|stop| {
            !wanted.chars().all(char::is_numeric)
                && names(stop).iter().any(|name| name.contains(&wanted))
        });
    }
    let reason = match &found[..] {
        [] => format!("No stop matches {}.", quoted(text)),
        [first, rest @ ..]
            if !wanted.is_empty()
                && rest
                    .iter()
                    .all(|stop| !stop.name.is_empty() && stop.name == first.name) =>
        {
            return Ok(found);
        }
        _ => format!("{} could mean more than one stop.", quoted(text)),
    };
    let candidates = if found.is_empty() { all } else { found };
    Err(
        Refusal::new(reason, "Ask again with a stop's exact id; see candidates.")
            .with_candidates(candidates.iter().map(|stop| (&stop.id, &stop.name)))
            .into(),
    )
}
