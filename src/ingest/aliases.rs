//! Reads aliases files, and gives each route, plate and kept value one spelling in every source.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::exceptions::Exception;
use super::kept::values::Gathered;
use super::ledger::Ledger;
use super::read::batch::Record;
use super::read::input::Input;
use super::side_table::{Expected, SideTable, Unread};
use crate::error::{Error, Result, fail};
use crate::model::aliases::{Alias, Aliases, ROUTE, VEHICLE};
use crate::model::id::squash;
use crate::model::kept::{MAX_VALUE_CHARS, column_name, spelling, standard_name};
use crate::model::lookup::LookupKey;
use crate::model::words::{clip, list, quoted};
use crate::store;
use crate::store::source::Source;

const HEADINGS: [&str; 3] = ["column", "alias", "name"];

const EXPECTED: Expected = Expected {
    rows_are: "aliases",
    max_rows: 100_000,
    is_header,
    without_header: "aliases are a table with the header column,alias,name, and lines such as \
         operator,Gamma Travels,Gamma. No such header was found.",
};

fn is_header(record: Record<'_>) -> bool {
    let has = |heading| record.cells().any(|cell| squash(cell) == heading);
    HEADINGS.into_iter().all(has)
}

/// The lines of every aliases file, until the kept columns are known.
#[derive(Default)]
pub struct AliasFiles {
    lines: Vec<Alias>,
    /// By source.
    file_names: BTreeMap<u16, String>,
    /// Those under which the rows that come from an earlier file were sealed.
    earlier: Aliases,
}

impl AliasFiles {
    /// For when the rows of `earlier` are carried over.
    pub fn hold_to(&mut self, earlier: &Connection) -> Result<()> {
        self.earlier = store::aliases::read(earlier)?;
        Ok(())
    }

    /// Gives the number of its lines, and what else it holds.
    pub fn read(&mut self, input: &Input, source: u16) -> Result<(usize, Unread)> {
        let table = SideTable::read(input, &EXPECTED)?;
        let places = HEADINGS.map(|name| table.header.iter().position(|cell| squash(cell) == name));
        for row in &table.rows {
            let cells = places.map(|place| row.cell(place));
            for (heading, cell) in HEADINGS.into_iter().zip(cells) {
                let fault = match cell.chars().count() {
                    0 => "is empty. Fill it in, or remove the line".into(),
                    1..=MAX_VALUE_CHARS => continue,
                    _ => format!(
                        "is longer than the limit of {MAX_VALUE_CHARS} characters. Shorten it"
                    ),
                };
                return Err(input.problem(format!("line {}: the {heading} {fault}.", row.line)));
            }
            let [column, alias, name] = cells;
            self.lines.push(Alias {
                source,
                line: row.line,
                column: column_name(column),
                alias: alias.into(),
                name: spelling(name),
            });
        }
        self.file_names.insert(source, input.name.clone());
        Ok((
            table.rows.len(),
            table.unread(|place| places.contains(&Some(place))),
        ))
    }

    pub fn carry(&mut self, source: &Source, earlier: &Connection) -> Result<()> {
        let lines = store::aliases::read(earlier)?.all.into_iter();
        self.lines
            .extend(lines.filter(|line| line.source == source.id));
        self.file_names.insert(source.id, source.name.clone());
        Ok(())
    }

    fn place(&self, line: &Alias) -> String {
        let file = self.file_names.get(&line.source).map_or("", String::as_str);
        format!("{}, line {}", clip(file), line.line)
    }

    /// `kept` are the names of the kept columns.
    pub fn settle(self, kept: &[&str]) -> Result<Aliases> {
        let mut lines = self.lines.clone();
        for line in &mut lines {
            let Some(column) = column_called(&line.column, kept) else {
                let why = format!(
                    "{}: the trips have no column {}. They have {}. Name one of those, or add it with --keep.",
                    self.place(line),
                    quoted(&line.column),
                    list([ROUTE, VEHICLE].iter().chain(kept), 20)
                );
                return Err(Error::Failed(why).in_source(line.source));
            };
            line.column = column.into();
        }
        let aliases = match Aliases::new(lines).map_err(|lines| *lines) {
            Ok(aliases) => aliases,
            Err([a, b]) => {
                let why = format!(
                    "{} makes {} {}, and {} makes {} {}. Give each alias one name, which is itself no alias.",
                    self.place(&a),
                    quoted(&a.alias),
                    quoted(&a.name),
                    self.place(&b),
                    quoted(&b.alias),
                    quoted(&b.name),
                );
                return Err(Error::Failed(why).in_source(a.source.max(b.source)));
            }
        };
        // A sealed row no longer has the spelling that it came with.
        let is_undone = |old: &&Alias| {
            let [alias, name] =
                [&old.alias, &old.name].map(|text| aliases.name_of(&old.column, text));
            name.is_none() || alias != name
        };
        if let Some(old) = self.earlier.all.iter().find(is_undone) {
            fail!(
                "the earlier file's rows were sealed with {} as {}, which the aliases no longer say. Put that line \
                 back, or ingest the exports again in its place.",
                quoted(&old.alias),
                quoted(&old.name)
            );
        }
        Ok(aliases)
    }
}

/// `owner` finds `operator`, as it does in a question.
fn column_called<'a>(name: &str, kept: &[&'a str]) -> Option<&'a str> {
    let with_name = |name: &str| kept.iter().copied().find(|column| *column == name);
    with_name(name).or_else(|| match name {
        "route" | "route_id" => Some(ROUTE),
        "vehicle" | "vehicle_plate" | "plate" => Some(VEHICLE),
        _ => with_name(standard_name(name)?),
    })
}

/// Makes the side tables name routes and vehicles as the `ledger` does, whose own names have been merged.
pub fn respell(
    aliases: &Aliases,
    ledger: &Ledger,
    kept: &mut Gathered,
    exceptions: &mut [Exception],
) {
    let routes = ledger.routes.spellings(aliases, ROUTE);
    let vehicles = ledger.vehicles.spellings(aliases, VEHICLE);
    for entry in &mut kept.entries {
        if entry.key == LookupKey::Route {
            routes.respell(&mut entry.subject);
        } else if entry.key == LookupKey::Vehicle {
            vehicles.respell(&mut entry.subject);
        }
    }
    for Exception { terms, .. } in exceptions {
        terms
            .route
            .iter_mut()
            .for_each(|route| routes.respell(route));
        terms
            .vehicle
            .iter_mut()
            .for_each(|plate| vehicles.respell(plate));
    }
}
