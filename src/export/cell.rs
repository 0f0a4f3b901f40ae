//! A table with typed columns, whatever the format that it is written in.

use crate::model::day::Day;
use crate::questions::trips::detail::Moment;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Whole,
    Real,
    Truth,
    Text,
    /// Text that needs a wide column.
    Sentence,
    Date,
    Instant,
    /// A time with no zone.
    WallClock,
}

pub struct Column {
    pub name: String,
    pub kind: Kind,
}

/// Of its column's kind, or empty.
#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Empty,
    Whole(i64),
    Real(f64),
    Truth(bool),
    Text(&'a str),
    Date(Day),
    Time(Moment),
}

/// Where the table came from, for a format with room to say so.
pub struct Fact {
    pub name: &'static str,
    pub text: String,
}

pub type Failure = Box<dyn std::error::Error + Send + Sync>;

pub trait Sink: Send {
    fn row(&mut self, cells: &[Cell<'_>]) -> Result<(), Failure>;
    fn finish(self: Box<Self>) -> Result<(), Failure>;
}

pub fn columns(named: &[(&str, Kind)]) -> Vec<Column> {
    named
        .iter()
        .map(|&(name, kind)| Column {
            name: name.into(),
            kind,
        })
        .collect()
}

impl<'a> Cell<'a> {
    pub fn text(text: Option<&'a str>) -> Self {
        text.filter(|text| !text.is_empty())
            .map_or(Self::Empty, Self::Text)
    }

    pub fn whole(number: Option<impl Into<i64>>) -> Self {
        number.map_or(Self::Empty, |number| Self::Whole(number.into()))
    }

    pub fn date(text: Option<&str>) -> Self {
        text.and_then(Day::parse).map_or(Self::Empty, Self::Date)
    }

    pub fn time(moment: Option<Moment>) -> Self {
        moment.map_or(Self::Empty, Self::Time)
    }
}
