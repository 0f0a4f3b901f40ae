//! Rolls a row per stop up into trips: departure at the first stop, arrival at the last.

use std::cmp::Ordering;

use foldhash::HashMap;

use crate::ingest::layout::bind::{FIELDS, RawTrip};
use crate::ingest::ledger::{StopRole, StopRow};
use crate::model::id::fold;
use crate::model::trip::{Field, Status};

/// A stop's fields, held in one string until its trip is complete.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Stop {
    text: Box<str>,
    ends: [u32; FIELDS],
    declared: Option<Status>,
    forecast: bool,
}

impl Stop {
    fn new(raw: &RawTrip<'_>) -> Self {
        let mut text = String::new();
        let ends = raw.fields.each_ref().map(|field| {
            text.push_str(field);
            text.len() as u32
        });
        Self {
            text: text.into(),
            ends,
            declared: raw.declared,
            forecast: raw.forecast[0],
        }
    }

    fn get(&self, field: usize) -> &str {
        &self.text[field
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] as usize)
            ..self.ends[field] as usize]
    }
}

/// The rows at one end of a trip, with their lines. More than one means that the export contradicts itself.
#[derive(Debug, Default)]
struct End {
    sequence: u32,
    stops: Vec<(Stop, u32)>,
}

impl End {
    /// More rival rows than this show the contradiction no better.
    const MAX_RIVALS: usize = 8;

    fn offer(&mut self, raw: &RawTrip<'_>, sequence: u32, line: u32, better: Ordering) {
        let comparison = if self.stops.is_empty() {
            better
        } else {
            sequence.cmp(&self.sequence)
        };
        if comparison == better {
            (self.sequence, self.stops) = (sequence, vec![(Stop::new(raw), line)]);
        } else if comparison.is_eq() {
            self.stops.push((Stop::new(raw), line));
            self.stops.sort_unstable();
            self.stops.dedup_by(|a, b| a.0 == b.0);
            self.stops.truncate(Self::MAX_RIVALS);
        }
    }
}

#[derive(Debug, Default)]
pub struct RollUp {
    places: HashMap<(String, String), usize>,
    trips: Vec<[End; 2]>,
    /// Each row's line and trip.
    rows: Vec<(u32, usize)>,
    /// Rows that lack a date or a trip id, and so join no trip: the id, folded, and each sequence.
    strays: HashMap<String, Vec<u32>>,
    in_file_order: bool,
}

impl RollUp {
    pub fn new(in_file_order: bool) -> Self {
        Self {
            in_file_order,
            ..Self::default()
        }
    }

    pub fn add(&mut self, raw: &RawTrip<'_>, sequence: u32, line: u32) {
        let key = (
            raw.get(Field::ServiceDate).to_owned(),
            fold(raw.get(Field::TripId)),
        );
        let place = *self.places.entry(key).or_insert(self.trips.len());
        if place == self.trips.len() {
            self.trips.push(Default::default());
        }
        let [first, last] = &mut self.trips[place];
        first.offer(raw, sequence, line, Ordering::Less);
        last.offer(raw, sequence, line, Ordering::Greater);
        self.rows.push((line, place));
    }

    pub fn add_stray(&mut self, raw: &RawTrip<'_>, sequence: u32) {
        self.strays
            .entry(fold(raw.get(Field::TripId)))
            .or_default()
            .push(sequence);
    }

    /// Whether a stray row may be the trip's real last stop, which the stop before must not stand in for.
    fn may_go_on(&self, last: &End) -> bool {
        let strays = |id: &str| self.strays.get(id).into_iter().flatten();
        let mut own = strays(&fold(last.stops[0].0.get(Field::TripId as usize)));
        if self.in_file_order {
            own.chain(strays("")).any(|&line| line - 1 == last.sequence)
        } else {
            own.any(|&sequence| sequence > last.sequence)
        }
    }

    /// Gives each trip to `take` with its line, and accounts for every stop row. Rival rows at an
    /// end each make a trip, so that they are flagged as a conflict and none is chosen.
    pub fn finish(self, source: u16, mut take: impl FnMut(&RawTrip<'_>, u32)) -> Vec<StopRow> {
        let mut ends: HashMap<u32, (u32, StopRole)> = HashMap::default();
        for [first, last] in &self.trips {
            let rival_firsts = first
                .stops
                .iter()
                .map(|start| (start, &last.stops[0], start.1));
            let rival_lasts = last.stops[1..]
                .iter()
                .map(|end| (&first.stops[0], end, end.1));
            let is_one_stop = first.sequence == last.sequence;
            for (start, end, line) in rival_firsts.chain(rival_lasts.filter(|_| !is_one_stop)) {
                let mut trip = join(&start.0, if is_one_stop { &start.0 } else { &end.0 });
                trip.forecast[1] |= self.may_go_on(last);
                take(&trip, line);
                ends.entry(start.1).or_insert((
                    line,
                    if is_one_stop {
                        StopRole::Only
                    } else {
                        StopRole::First
                    },
                ));
                ends.entry(end.1).or_insert((line, StopRole::Last));
            }
        }
        let account = |&(line, place): &(u32, usize)| {
            let (trip_line, role) = ends
                .get(&line)
                .copied()
                .unwrap_or((self.trips[place][0].stops[0].1, StopRole::Between));
            StopRow {
                source,
                line,
                trip_line,
                role,
            }
        };
        self.rows.iter().map(account).collect()
    }
}

fn join<'a>(first: &'a Stop, last: &'a Stop) -> RawTrip<'a> {
    let field = |place: usize| match Field::ALL[place] {
        field if field.is_arrival() => last.get(place),
        field if field.is_time() || !first.get(place).is_empty() => first.get(place),
        _ => last.get(place),
    };
    RawTrip {
        fields: std::array::from_fn(|place| field(place).into()),
        declared: last.declared,
        forecast: [first.forecast, last.forecast],
    }
}
