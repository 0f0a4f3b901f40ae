//! `routes`, `vehicles` and `devices`: numbered from 1 in natural order, with one spelling each.

use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, Row};

use crate::model::aliases::{Aliases, DEVICE, ROUTE, VEHICLE};
use crate::model::id::{fold, natural_order};
use crate::model::words::quoted;
use crate::store::proof::mismatch::{Mismatch, Proved, mismatch, require};
use crate::store::proof::scan::{each_row, find_nothing};
use crate::store::{aliases, sql};

pub struct LookUps {
    pub aliases: Aliases,
    pub routes: Names,
    pub vehicles: Names,
    pub devices: Names,
    /// As `routes` states them, in its order.
    pub route_ranges: Vec<Route>,
    /// As `vehicles` states them, in its order.
    pub overlap_pairs: Vec<i64>,
}

pub struct Route {
    pub route_id: String,
    pub first_row_id: i64,
    pub last_row_id: i64,
}

impl LookUps {
    pub fn read(connection: &Connection) -> Proved<Self> {
        let aliases = aliases::read(connection).map_err(|error| Mismatch::new("aliases", error))?;
        if connection.table_exists(None, "aliases")? {
            find_nothing(connection, &[sql!("proof/aliases.sql")])?;
        }
        let mut route_ranges = Vec::new();
        let mut overlap_pairs = Vec::new();
        let columns = "route_no, route_id, first_row_id, last_row_id";
        let routes = Names::read(connection, "routes", columns, (&aliases, ROUTE), |row| {
            route_ranges.push(Route {
                route_id: row.get(1)?,
                first_row_id: row.get(2)?,
                last_row_id: row.get(3)?,
            });
            Ok(())
        })?;
        let columns = "vehicle_no, vehicle_plate, overlap_pairs";
        let vehicles = Names::read(
            connection,
            "vehicles",
            columns,
            (&aliases, VEHICLE),
            |row| {
                overlap_pairs.push(row.get(2)?);
                Ok(())
            },
        )?;
        Ok(Self {
            routes,
            vehicles,
            devices: Names::read(
                connection,
                "devices",
                "device_no, device_id",
                (&aliases, DEVICE),
                |_| Ok(()),
            )?,
            aliases,
            route_ranges,
            overlap_pairs,
        })
    }
}

pub struct Names {
    pub table: &'static str,
    by_spelling: HashMap<Box<[u8]>, u32>,
    by_folded: HashMap<String, u32>,
}

impl Names {
    /// `columns` start with the number and the name; `read_rest` takes any others.
    fn read(
        connection: &Connection,
        table: &'static str,
        columns: &str,
        (aliases, called): (&Aliases, &str),
        mut read_rest: impl FnMut(&Row<'_>) -> Proved,
    ) -> Proved<Self> {
        let mut names = Self {
            table,
            by_spelling: HashMap::default(),
            by_folded: HashMap::default(),
        };
        let mut keys = HashSet::default();
        let mut previous = String::new();
        each_row(connection, table, columns, |row| {
            let number: u32 = row.get(0)?;
            let name: String = row.get(1)?;
            require!(
                number as usize == names.count() + 1 && natural_order(&previous, &name).is_lt(),
                table,
                "{} is not numbered in natural order from 1",
                quoted(&name)
            );
            require!(
                aliases.resolve(called, &name) == name && keys.insert(aliases.key(called, &name)),
                table,
                "{} is an alias, or a second spelling of another",
                quoted(&name)
            );
            names.by_folded.insert(fold(&name), number);
            names.by_spelling.insert(name.as_bytes().into(), number);
            previous = name;
            read_rest(row)
        })?;
        Ok(names)
    }

    pub fn count(&self) -> usize {
        self.by_spelling.len()
    }

    /// The number of what a row of `trips` names, or 0 if it names none.
    #[inline(always)]
    pub fn number(&self, name: Option<&[u8]>, row_id: i64) -> Proved<u32> {
        let Some(name) = name else { return Ok(0) };
        match self.by_spelling.get(name) {
            Some(&number) => Ok(number),
            None => mismatch!(
                self.table,
                "{} is missing, which row {row_id} of trips names",
                quoted(&String::from_utf8_lossy(name))
            ),
        }
    }

    /// In any letter case. Ingest gives exceptions and look-ups the trips' own spelling.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.by_folded.get(&fold(name)).copied()
    }
}
