//! A look-up gives a kept column by vehicle, route, trip or date.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::day::Day;
use super::id::fold;
use super::named_enum;

named_enum! {
    LookupKey {
        Vehicle = "vehicle",
        Route = "route",
        Date = "date",
Trip = "trip_id",
    }
}

/// One cell of a look-up file: a row of `lookups`.
#[derive(Debug, Clone)]
pub struct Entry {
    pub source: u16,
    pub line: u32,
    pub name: String,
    pub key: LookupKey,
    /// The vehicle, route or trip id; empty for a look-up by date.
    pub subject: String,
    pub first_date: Option<Day>,
    pub last_date: Option<Day>,
    pub value: String,
}

/// Before every date, so that only an entry with no dates covers a row with none.
const NO_DATE: i32 = i32::MIN;

impl Entry {
    fn first_day(&self) -> i32 {
        self.first_date
            .map_or(NO_DATE + i32::from(self.last_date.is_some()), |day| day.0)
    }

    fn last_day(&self) -> i32 {
        self.last_date.map_or(i32::MAX, |day| day.0)
    }

    fn is_repeated_by(&self, other: &Self) -> bool {
        (self.first_date, self.last_date, &self.value)
            == (other.first_date, other.last_date, &other.value)
    }
}

struct Span {
    first_day: i32,
    last_day: i32,
    value_no: u32,
}

/// One column's entries, ready to be asked about millions of rows.
pub struct Timelines {
    by_subject: HashMap<u32, Vec<Span>>,
    /// Rows have no number for a trip id, so a look-up by trip numbers its own.
    trip_nos: HashMap<String, u32>,
}

impl Timelines {
    /// `subject_no` and `value_no` give the numbers that rows use; a subject with none is on no row.
    /// `Err` is two entries that overlap.
    pub fn new<'a>(
        entries: impl Iterator<Item = &'a Entry>,
        subject_no: impl Fn(&str) -> Option<u32>,
        mut value_no: impl FnMut(&str) -> u32,
    ) -> Result<Self, [&'a Entry; 2]> {
        let mut of_subjects = BTreeMap::<String, Vec<&Entry>>::new();
        for entry in entries {
            of_subjects
                .entry(fold(&entry.subject))
                .or_default()
                .push(entry);
        }
        for entries in of_subjects.values_mut() {
            entries.sort_by_key(|entry| entry.first_day());
            entries.dedup_by(|later, earlier| earlier.is_repeated_by(later));
            if let Some(&pair) = entries
                .array_windows()
                .find(|[a, b]| b.first_day() <= a.last_day())
            {
                return Err(pair);
            }
        }
        let mut by_subject = HashMap::<u32, Vec<Span>>::default();
        let mut trip_nos = HashMap::default();
        for (place, (subject, entries)) in (1..).zip(&of_subjects) {
            for entry in entries {
                let number = match entry.key {
                    LookupKey::Date => Some(0),
                    LookupKey::Trip => Some(*trip_nos.entry(subject.clone()).or_insert(place)),
                    _ => subject_no(subject),
                };
                let Some(number) = number else { continue };
                by_subject.entry(number).or_default().push(Span {
                    first_day: entry.first_day(),
                    last_day: entry.last_day(),
                    value_no: value_no(&entry.value),
                });
            }
        }
        Ok(Self {
            by_subject,
            trip_nos,
        })
    }

    #[inline]
    pub fn subject_no(&self, key: LookupKey, vehicle_no: u32, route_no: u32, trip_id: &str) -> u32 {
        match key {
            LookupKey::Vehicle => vehicle_no,
            LookupKey::Route => route_no,
            LookupKey::Trip => self.trip_nos.get(&fold(trip_id)).copied().unwrap_or(0),
            LookupKey::Date => 0,
        }
    }

    /// 0 where no entry covers it. A look-up by date has the subject 0.
    #[inline]
    pub fn value_no(&self, subject_no: u32, day: Option<Day>) -> u32 {
        let day = day.map_or(NO_DATE, |day| day.0);
        let spans = self
            .by_subject
            .get(&subject_no)
            .map_or(&[][..], Vec::as_slice);
        let begun = &spans[..spans.partition_point(|span| span.first_day <= day)];
        begun
            .last()
            .filter(|span| day <= span.last_day)
            .map_or(0, |span| span.value_no)
    }
}
