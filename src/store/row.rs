//! A row of a query, read by its columns' names or into a struct.

use std::cell::OnceCell;

use foldhash::HashMap;
use rusqlite::Rows;
use rusqlite::types::{FromSql, ValueRef};
use serde::de::value::{Error, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

/// As rusqlite's, which asks SQLite for every column's name each time that it looks for one.
pub struct Row<'a> {
    cells: &'a rusqlite::Row<'a>,
    places: &'a OnceCell<HashMap<String, usize>>,
}

/// A column's place, or its name.
pub trait Column {
    fn place(self, row: &Row<'_>) -> rusqlite::Result<usize>;
}

impl Column for usize {
    fn place(self, _: &Row<'_>) -> rusqlite::Result<usize> {
        Ok(self)
    }
}

impl Column for &str {
    fn place(self, row: &Row<'_>) -> rusqlite::Result<usize> {
        let places = row.places.get_or_init(|| {
            let names = row.cells.as_ref().column_names();
            // Of two with one name, the first stands.
            let each = names.enumerate().rev();
            each.map(|(place, name)| (name.into(), place)).collect()
        });
        let place = places.get(self).copied();
        place.ok_or_else(|| rusqlite::Error::InvalidColumnName(self.into()))
    }
}

impl<'a> Row<'a> {
    pub fn get<C: Column, T: FromSql>(&self, column: C) -> rusqlite::Result<T> {
        self.cells.get(column.place(self)?)
    }

    pub fn get_ref(&self, column: impl Column) -> rusqlite::Result<ValueRef<'_>> {
        self.cells.get_ref(column.place(self)?)
    }

    /// Its columns, in order.
    pub fn tuple<T: TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>>(
        &self,
    ) -> rusqlite::Result<T> {
        self.cells.try_into()
    }
}

impl<'a> std::ops::Deref for Row<'a> {
    type Target = rusqlite::Row<'a>;

    fn deref(&self) -> &Self::Target {
        self.cells
    }
}

/// What `read` makes of each of `rows`.
pub fn each<T>(
    mut rows: Rows<'_>,
    mut read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    let (places, mut found) = (&OnceCell::new(), Vec::new());
    while let Some(cells) = rows.next()? {
        found.push(read(&Row { cells, places })?);
    }
    Ok(found)
}

/// Each field needs a column of its name, unless serde is told to skip it.
pub fn read<T: DeserializeOwned>(row: &Row<'_>) -> rusqlite::Result<T> {
    T::deserialize(Fields(row))
        .map_err(|error| rusqlite::Error::InvalidColumnName(error.to_string()))
}

struct Fields<'a>(&'a Row<'a>);

impl<'de> Deserializer<'de> for Fields<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("a row can be read only into a struct"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let cell = |&field: &&'static str| self.0.get_ref(field).map(Cell);
        let cells: rusqlite::Result<Vec<_>> = fields.iter().map(cell).collect();
        let cells = cells.map_err(Error::custom)?;
        visitor.visit_seq(SeqDeserializer::<_, Error>::new(cells.into_iter()))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

struct Cell<'a>(ValueRef<'a>);

impl<'de> IntoDeserializer<'de, Error> for Cell<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Cell<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            ValueRef::Null => visitor.visit_unit(),
            ValueRef::Integer(number) => visitor.visit_i64(number),
            ValueRef::Real(number) => visitor.visit_f64(number),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => visitor.visit_bytes(bytes),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            ValueRef::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.0.as_i64().map_err(Error::custom)? != 0)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let name = self.0.as_str().map_err(Error::custom)?;
        visitor.visit_enum(IntoDeserializer::<Error>::into_deserializer(name))
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
