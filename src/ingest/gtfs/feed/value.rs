//! The types of GTFS fields, and how each is read.

use ecow::EcoString;
use foldhash::HashMap;

use crate::model::clock::{day_of, parse_time};
use crate::model::rounding::{price, scaled};

/// A set of ids that other files refer to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Agency,
    Stop,
    Route,
    Service,
    Shape,
    Trip,
    Fare,
}

/// The row number of each id that has been accepted so far.
#[derive(Default)]
pub struct Ids([HashMap<EcoString, u32>; 7]);

impl Ids {
    /// Numbers `ids` from 1.
    pub fn declare<'a>(&mut self, space: Space, ids: impl Iterator<Item = &'a str>) {
        self.0[space as usize] = ids.map(EcoString::from).zip(1..).collect();
    }

    #[inline]
    pub fn number(&self, space: Space, id: &str) -> Option<i64> {
        self.0[space as usize].get(id).map(|&number| number.into())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Url,
    Colour,
    Currency,
    Price,
    /// A price, or a negative one.
    Amount,
    Timezone,
    /// From the first number to the second.
    Whole(u32, u32),
    /// Up to this many either way.
    Degrees(i64),
    Distance,
    Date,
    Time,
    Reference(Space),
}

pub enum Value {
    Number(i64),
    /// The cell as it is written.
    Text,
}

impl Kind {
    /// `None` if `cell`, which is not empty, is not of this kind.
    #[inline]
    pub fn read(self, cell: &str, ids: &Ids) -> Option<Value> {
        let text_if = |is_valid: bool| is_valid.then_some(Value::Text);
        let made_of = |length, allowed: fn(&u8) -> bool| {
            cell.len() == length && cell.as_bytes().iter().all(allowed)
        };
        let number = match self {
            Self::Text => return Some(Value::Text),
            Self::Url => return text_if(is_url(cell)),
            Self::Colour => return text_if(made_of(6, u8::is_ascii_hexdigit)),
            Self::Currency => return text_if(made_of(3, u8::is_ascii_alphabetic)),
            Self::Price => return text_if(price(cell).is_some()),
            Self::Amount => {
                return text_if(price(cell.strip_prefix('-').unwrap_or(cell)).is_some());
            }
            Self::Timezone => return text_if(cell.parse::<crate::model::zone::Zone>().is_ok()),
            Self::Whole(least, most) => cell
                .parse()
                .ok()
                .filter(|n| (least..=most).contains(n))
                .map(i64::from),
            Self::Degrees(most) => {
                scaled(cell, 1e7).filter(|units| units.abs() <= most * 10_000_000)
            }
            Self::Distance => scaled(cell, 1e3).filter(|&thousandths| thousandths >= 0),
            Self::Date => cell
                .parse()
                .ok()
                .filter(|&date| made_of(8, u8::is_ascii_digit) && day_of(date).is_some()),
            Self::Time => parse_time(cell),
            Self::Reference(space) => ids.number(space, cell),
        };
        number.map(Value::Number)
    }

    pub fn is_text(self) -> bool {
        matches!(
            self,
            Self::Text
                | Self::Url
                | Self::Colour
                | Self::Currency
                | Self::Price
                | Self::Amount
                | Self::Timezone
        )
    }

    /// Completes "it is not ...".
    pub fn form(self) -> String {
        match self {
            Self::Text => "text".into(),
            Self::Url => "a URL that starts with http:// or https://".into(),
            Self::Colour => "six hexadecimal digits".into(),
            Self::Currency => "a currency code of three letters".into(),
            Self::Price | Self::Distance => "a number from 0 up".into(),
            Self::Amount => "a decimal number".into(),
            Self::Timezone => "a time zone such as Asia/Kolkata".into(),
            Self::Whole(least, most) => format!("a whole number from {least} to {most}"),
            Self::Degrees(most) => format!("degrees from -{most} to {most}"),
            Self::Date => "a real date, written YYYYMMDD".into(),
            Self::Time => "a time, written HH:MM:SS".into(),
            Self::Reference(_) => "a known id".into(),
        }
    }
}

fn is_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, rest)| {
        !rest.is_empty()
            && ["http", "https"]
                .iter()
                .any(|known| scheme.eq_ignore_ascii_case(known))
    })
}
