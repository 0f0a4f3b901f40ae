//! Keys and filters over cached columns. SQLite works each out, once for every value that it meets, so no
//! key or filter is written a second time in Rust.

use foldhash::HashMap;
use rusqlite::types::ValueRef;
use rusqlite::{CachedStatement, Connection};
use serde_json::Value;

use super::block::{COLUMNS, Column, NULL};
use crate::error::Result;
use crate::model::trip::Status;
use crate::store::grouping::Term;
use crate::store::kept::SLOTS;
use crate::store::statement::{Parameter, bound};

/// Values from here are remembered in a table of this length, and the rest by their hash.
const TABLE_FROM: i32 = -4096;
const TABLE_LENGTH: usize = 1 << 15;

/// Where the cache has a column's numbers.
#[derive(Clone, Copy)]
pub enum Origin {
    /// The same for a whole block.
    Route,
    /// By its place in a block.
    Column(usize),
}

impl Origin {
    pub fn column(self) -> Option<usize> {
        match self {
            Self::Route => None,
            Self::Column(place) => Some(place),
        }
    }
}

impl From<Column> for Origin {
    fn from(column: Column) -> Self {
        Self::Column(column.into())
    }
}

/// Where the cache has `column`, and the SQL that turns its number, `:number`, back into its value.
pub fn cached(column: &str) -> Option<(Origin, String)> {
    let plain = |column: Column| (column.into(), ":number".to_owned());
    let listed = |origin, table: &str, key: &str| {
        (
            origin,
            format!("(SELECT {column} FROM {table} WHERE {key} = :number)"),
        )
    };
    Some(match column {
        "route_id" => listed(Origin::Route, "routes", "route_no"),
        "vehicle_plate" => listed(Column::VehicleNo.into(), "vehicles", "vehicle_no"),
        "device_id" => listed(Column::DeviceNo.into(), "devices", "device_no"),
        "service_date" => (
            Column::Day.into(),
            "date(:number * 86400, 'unixepoch')".into(),
        ),
        "status" => (
            Column::Status.into(),
            format!("'{}' ->> :number", Value::from(Status::NAMES)),
        ),
        "local_minute" => plain(Column::LocalMinute),
        "arrival_delay_s" => plain(Column::ArrivalDelayS),
        "departure_delay_s" => plain(Column::DepartureDelayS),
        "scheduled_run_s" => plain(Column::ScheduledRunS),
        "exception_set" => plain(Column::ExceptionSet),
        "offset_mark" => plain(Column::Offset),
        _ => (
            Origin::Column(COLUMNS + SLOTS.iter().position(|slot| *slot == column)?),
            "(SELECT value FROM kept_values WHERE value_no = :number)".into(),
        ),
    })
}

/// Gives each distinct result of a term a place, from 0.
pub struct Evaluator<'a> {
    pub origin: Origin,
    statement: CachedStatement<'a>,
    /// One more than the place; 0 where it is not known yet.
    table: Vec<u32>,
    beyond_table: HashMap<i32, u32>,
    places: HashMap<Value, u32>,
    /// By place.
    pub results: Vec<Value>,
}

impl<'a> Evaluator<'a> {
    /// `None` for a term over a column that the cache lacks.
    pub fn new(
        connection: &'a Connection,
        term: &Term,
        parameters: &[Parameter],
    ) -> Result<Option<Self>> {
        let Some((origin, value)) = cached(term.column) else {
            return Ok(None);
        };
        let text = format!(
            "SELECT {} FROM (SELECT {value} AS {})",
            term.sql, term.column
        );
        let parameters = [parameters, &[(":number", 0.into())]].concat();
        Ok(Some(Self {
            origin,
            statement: bound(connection, &text, &parameters)?,
            table: vec![0; TABLE_LENGTH],
            beyond_table: HashMap::default(),
            places: HashMap::default(),
            results: Vec::new(),
        }))
    }

    #[inline]
    pub fn place(&mut self, number: i32) -> Result<u32> {
        match self.table.get(number.wrapping_sub(TABLE_FROM) as usize) {
            Some(&known) if known > 0 => Ok(known - 1),
            _ => self.find(number),
        }
    }

    pub fn holds(&self, place: u32) -> bool {
        self.results[place as usize] == 1
    }

    fn find(&mut self, number: i32) -> Result<u32> {
        if let Some(&place) = self.beyond_table.get(&number) {
            return Ok(place);
        }
        self.statement
            .raw_bind_parameter(":number", (number != NULL).then_some(number))?;
        let mut rows = self.statement.raw_query();
        let result = match rows.next()?.map(|row| row.get_ref(0)).transpose()? {
            Some(ValueRef::Integer(number)) => number.into(),
            Some(ValueRef::Text(text)) => String::from_utf8_lossy(text).into(),
            _ => Value::Null,
        };
        let place = *self.places.entry(result).or_insert_with_key(|result| {
            self.results.push(result.clone());
            self.results.len() as u32 - 1
        });
        match self.table.get_mut(number.wrapping_sub(TABLE_FROM) as usize) {
            Some(known) => *known = place + 1,
            None => _ = self.beyond_table.insert(number, place),
        }
        Ok(place)
    }
}
