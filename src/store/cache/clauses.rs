//! What sql/contract/ counts from the rows of `trips`: `held`, `tallied` and `bus_days`. It knows no money.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rusqlite::Connection;
use serde_json::{Value, json};

use super::block::{Column, NULL};
use super::sums::{Columns, OF_CONFLICTS};
use super::tally::for_each_block;
use super::terms::{Evaluator, Origin};
use crate::error::{Error, Result};
use crate::model::contract::clause::{Breach, Clause, ClauseKind, End};
use crate::model::contract::money::WHOLE_PPM;
use crate::model::day::{DateRange, Day};
use crate::model::trip::Status;
use crate::store::contract::{Numbered, Terms};
use crate::store::grouping::{RowRun, Term};
use crate::store::statement::{Parameter, json_list};

const READS: [Column; 9] = [
    Column::Day,
    Column::Status,
    Column::ArrivalDelayS,
    Column::DepartureDelayS,
    Column::LocalMinute,
    Column::ScheduledRunS,
    Column::VehicleNo,
    Column::ConflictGroup,
    Column::ExceptionSet,
];

pub struct Request<'a> {
    pub runs: &'a [RowRun],
    pub terms: &'a Terms,
    /// Whole periods.
    pub dates: DateRange,
    pub party: Option<&'a str>,
    /// Fails when the call should stop.
    pub watch: &'a dyn Fn() -> Result<()>,
}

/// The value of `:cached`.
pub fn count(connection: &Connection, request: &Request<'_>) -> Result<String> {
    let mut counter = Counter::new(connection, request)?;
    for_each_block(
        connection,
        request.runs,
        counter.reads(),
        request.watch,
        |route_no, columns, length| {
            (0..length).try_for_each(|row| {
                counter.add(Trip {
                    route_no,
                    columns,
                    row,
                })
            })
        },
    )?;
    Ok(counter.finish())
}

struct Counter<'a> {
    request: &'a Request<'a>,
    parties: Evaluator<'a>,
    rules: Vec<Rule<'a>>,
    days: Vec<Option<InForce>>,
    /// For each of the dates, whether it has a row.
    is_held: Vec<bool>,
    counts: Counts,
}

impl<'a> Counter<'a> {
    fn new(connection: &'a Connection, request: &'a Request<'a>) -> Result<Self> {
        let terms = request.terms;
        let parties = evaluator(connection, &Term::column(terms.party_column()), &[])?;
        let rule = |clause| Rule::new(connection, terms, clause);
        let rules: Vec<Rule<'_>> = terms.clauses().map(rule).collect::<Result<_>>()?;
        let days = days(request, &rules);
        Ok(Self {
            request,
            parties,
            rules,
            is_held: vec![false; days.len()],
            days,
            counts: Counts::default(),
        })
    }

    fn reads(&self) -> Vec<usize> {
        let conditions = self.rules.iter().flat_map(|rule| &rule.conditions);
        let terms = conditions
            .map(|condition| &condition.matches)
            .chain([&self.parties]);
        let of_terms = terms.filter_map(|term| term.origin.column());
        READS.map(usize::from).into_iter().chain(of_terms).collect()
    }

    #[inline]
    fn add(&mut self, trip: Trip<'_>) -> Result<()> {
        let day = trip
            .get(Column::Day)
            .wrapping_sub(self.request.dates.from.0) as usize;
        let Some(Some(today)) = self.days.get(day) else {
            return Ok(());
        };
        self.is_held[day] = true;
        if !(trip.is(Status::Clean) || trip.is(Status::Flagged) || trip.is(Status::Cancelled)) {
            return Ok(());
        }
        let party = self.parties.place(trip.number(self.parties.origin))?;
        let name = self.parties.results[party as usize].as_str();
        if name
            .zip(self.request.party)
            .is_some_and(|(own, wanted)| own != wanted)
        {
            return Ok(());
        }
        let mut key = Key {
            party,
            period_no: today.period_no,
            clause_no: 0,
        };
        self.counts.add_trip(key, trip.state(), 0, trip);
        for &place in today.rules.iter().filter(|_| name.is_some()) {
            let rule = &mut self.rules[place];
            key.clause_no = place as u32 + 1;
            if !rule.covers(trip)? {
                continue;
            }
            if rule.clause.kind == ClauseKind::BusDayCharge {
                self.counts.add_bus(key, trip);
            } else {
                let (state, band_no) = rule.judge(trip);
                self.counts.add_trip(key, state, band_no, trip);
            }
        }
        Ok(())
    }

    fn finish(self) -> String {
        let days = self.request.dates.days().zip(self.is_held);
        let held: Vec<Day> = days
            .filter_map(|(day, is_held)| is_held.then_some(day))
            .collect();
        let held = json!(held);
        let tallied = self.counts.tallied(&self.parties.results).join(",");
        let bus_days = self.counts.bus_days(&self.parties.results).join(",");
        format!(r#"{{"held":{held},"tallied":[{tallied}],"bus_days":[{bus_days}]}}"#)
    }
}

fn evaluator<'a>(
    connection: &'a Connection,
    term: &Term,
    parameters: &[Parameter],
) -> Result<Evaluator<'a>> {
    Evaluator::new(connection, term, parameters)?.ok_or_else(|| {
        Error::Failed(format!(
            "the cache lacks {}. That is a bug; please report it.",
            term.column
        ))
    })
}

/// One day of a period.
struct InForce {
    period_no: u32,
    /// By their places.
    rules: Vec<usize>,
}

/// For each of the dates; `None` for one between two contracts.
fn days(request: &Request<'_>, rules: &[Rule<'_>]) -> Vec<Option<InForce>> {
    let mut days: Vec<_> = request.dates.days().map(|_| None).collect();
    for period in request.terms.periods() {
        for day in period
            .item
            .dates
            .overlap(request.dates)
            .into_iter()
            .flat_map(DateRange::days)
        {
            let holds = |&place: &usize| {
                rules[place].contract_no == period.contract_no
                    && rules[place].clause.limits.holds_on(day)
                    // The cache holds no visits, so the SQL always counts those.
                    && !rules[place].clause.subject.is_of_visits()
            };
            days[(day.0 - request.dates.from.0) as usize] = Some(InForce {
                period_no: period.number as u32,
                rules: (0..rules.len()).filter(holds).collect(),
            });
        }
    }
    days
}

#[derive(Clone, Copy)]
struct Trip<'a> {
    route_no: i32,
    columns: &'a Columns,
    row: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Measured,
    Unmeasured,
    Cancelled,
}

impl Trip<'_> {
    fn get(self, column: Column) -> i32 {
        self.columns[column][self.row]
    }

    fn number(self, origin: Origin) -> i32 {
        match origin {
            Origin::Route => self.route_no,
            Origin::Column(place) => self.columns[place][self.row],
        }
    }

    fn is(self, status: Status) -> bool {
        self.get(Column::Status) == status as i32
    }

    fn state(self) -> State {
        if self.is(Status::Clean) {
            State::Measured
        } else if self.is(Status::Cancelled) {
            State::Cancelled
        } else {
            State::Unmeasured
        }
    }
}

/// sql/contract/covered.sql, for one clause.
struct Rule<'a> {
    contract_no: usize,
    clause: &'a Clause,
    delay: Column,
    conditions: Vec<Condition<'a>>,
}

struct Condition<'a> {
    matches: Evaluator<'a>,
    is_without: bool,
}

impl<'a> Rule<'a> {
    fn new(
        connection: &'a Connection,
        terms: &Terms,
        numbered: Numbered<'a, Clause>,
    ) -> Result<Self> {
        let clause = numbered.item;
        let mut conditions = Vec::new();
        for condition in &clause.limits.conditions {
            let term = Term::new(
                terms.column(&condition.name),
                "{} IN (SELECT value FROM json_each(:values))",
            );
            let matches = evaluator(
                connection,
                &term,
                &[(":values", json_list(&condition.values))],
            )?;
            conditions.push(Condition {
                matches,
                is_without: condition.is_without,
            });
        }
        let delay = if clause.reads() == Some(End::Departure) {
            Column::DepartureDelayS
        } else {
            Column::ArrivalDelayS
        };
        Ok(Self {
            contract_no: numbered.contract_no,
            clause,
            delay,
            conditions,
        })
    }

    fn covers(&mut self, trip: Trip<'_>) -> Result<bool> {
        for condition in &mut self.conditions {
            let matches = &mut condition.matches;
            let place = matches.place(trip.number(matches.origin))?;
            if matches.holds(place) == condition.is_without {
                return Ok(false);
            }
        }
        let minute = trip.get(Column::LocalMinute);
        Ok(self.clause.limits.window.is_none_or(|window| {
            minute != NULL && (minute - window.from_minute + 1440) % 1440 < window.minutes
        }))
    }

    /// The band is 0 for none.
    fn judge(&self, trip: Trip<'_>) -> (State, u8) {
        let delay_s = trip.get(self.delay);
        let run_s = trip.get(Column::ScheduledRunS);
        let grace_ppm = self.clause.grace_ppm;
        let state = match trip.state() {
            State::Measured if delay_s == NULL || (grace_ppm.is_some() && run_s == NULL) => {
                State::Unmeasured
            }
            state => state,
        };
        let delay_s = i64::from(delay_s);
        let is_past_grace =
            grace_ppm.is_some_and(|ppm| WHOLE_PPM * delay_s > ppm * i64::from(run_s));
        let place = self.clause.bands.iter().position(|band| match state {
            State::Measured => {
                band.delays_s
                    .as_ref()
                    .is_some_and(|delays_s| delays_s.contains(&delay_s))
                    || (band.breach == Breach::Late && is_past_grace)
            }
            State::Unmeasured => band.breach == Breach::Unmeasured,
            State::Cancelled => band.breach == Breach::Cancelled,
        });
        (state, place.map_or(0, |place| place as u8 + 1))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    /// Its place among the parties.
    party: u32,
    period_no: u32,
    clause_no: u32,
}

#[derive(Default)]
struct Counts {
    trips: HashMap<(Key, State, u8), Trips>,
    /// By day and vehicle too.
    buses: HashMap<(Key, i32, i32), Bus>,
}

#[derive(Default)]
struct Trips {
    all: Distinct,
    unexcused: Distinct,
    excuses: BTreeSet<i32>,
}

/// Rows that contest one id are one trip where they agree on its scheduled times.
#[derive(Default)]
struct Distinct {
    uncontested: usize,
    contested: HashSet<[i32; 3]>,
}

#[derive(Default)]
struct Bus {
    trips_run: u32,
    has_unexcused: bool,
}

impl Distinct {
    fn add(&mut self, trip: Trip<'_>) {
        let group = trip.get(Column::ConflictGroup);
        if group == NULL {
            self.uncontested += 1;
        } else {
            let [minute, run_s] = OF_CONFLICTS.map(|column| trip.get(column));
            self.contested.insert([group, minute, run_s]);
        }
    }

    fn count(&self) -> usize {
        self.uncontested + self.contested.len()
    }
}

impl Counts {
    fn add_trip(&mut self, key: Key, state: State, band_no: u8, trip: Trip<'_>) {
        let trips = self.trips.entry((key, state, band_no)).or_default();
        trips.all.add(trip);
        match trip.get(Column::ExceptionSet) {
            NULL => trips.unexcused.add(trip),
            set => _ = trips.excuses.insert(set),
        }
    }

    fn add_bus(&mut self, key: Key, trip: Trip<'_>) {
        let bus = self
            .buses
            .entry((key, trip.get(Column::Day), trip.get(Column::VehicleNo)))
            .or_default();
        bus.trips_run += u32::from(!trip.is(Status::Cancelled));
        bus.has_unexcused |= trip.get(Column::ExceptionSet) == NULL;
    }

    fn tallied(&self, parties: &[Value]) -> Vec<String> {
        let row = |(&(key, state, band_no), trips): (&(Key, State, u8), &Trips)| {
            let party = &parties[key.party as usize];
            let band_no = (band_no > 0).then_some(band_no);
            json!([
                party,
                key.period_no,
                key.clause_no,
                state,
                band_no,
                trips.all.count(),
                trips.unexcused.count(),
                trips.excuses
            ])
            .to_string()
        };
        self.trips.iter().map(row).collect()
    }

    fn bus_days(&self, parties: &[Value]) -> Vec<String> {
        #[derive(Default)]
        struct Fleet {
            listed: u32,
            ran: u32,
            excused: u32,
        }
        let mut days = HashMap::<(Key, i32), Fleet>::default();
        for (&(key, day, vehicle), bus) in &self.buses {
            let fleet = days.entry((key, day)).or_default();
            if vehicle == NULL {
                fleet.ran += bus.trips_run;
            } else {
                fleet.listed += 1;
                fleet.ran += bus.trips_run.min(1);
                fleet.excused += u32::from(bus.trips_run == 0 && !bus.has_unexcused);
            }
        }
        let row = |((key, day), fleet): ((Key, i32), Fleet)| {
            json!([
                parties[key.party as usize],
                key.period_no,
                key.clause_no,
                Day(day),
                fleet.listed,
                fleet.ran,
                fleet.excused
            ])
            .to_string()
        };
        days.into_iter().map(row).collect()
    }
}
