//! The sealed file: its schema, its seal, and safe ways to write and open it.

pub mod aliases;
pub mod block;
pub mod columns;
pub mod contract;
pub mod dataset;
pub mod derive;
pub mod formats;
pub mod grouping;
mod include;
pub mod kept;
pub mod memo;
pub mod meta;
pub mod new_file;
pub mod open;
pub mod pages;
pub mod pattern_cache;
mod proof;
pub mod public_reasons;
pub mod routes;
pub mod row;
pub mod schema;
pub mod seal;
mod seal_text;
pub mod set_aside;
pub mod signature;
pub mod source;
pub mod staging;
pub mod statement;
pub mod syntax;
pub mod threads;
mod uri;
pub mod versions;

pub use include::sql_files;

/// Embeds a file of `sql/` as a [`statement::Sql`].
macro_rules! sql {
    ($name:literal) => {
        $crate::store::statement::Sql {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/sql/", $name)),
        }
    };
}

pub(crate) use sql;

/// Runs `query` and gives each row to `read`.
pub fn rows<T>(
    connection: &rusqlite::Connection,
    query: &str,
    parameters: impl rusqlite::Params,
    read: impl FnMut(&row::Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    row::each(connection.prepare_cached(query)?.query(parameters)?, read)
}

/// Adds `rows`, each with a value for every column of `table`.
pub fn insert<P: rusqlite::Params>(
    connection: &rusqlite::Connection,
    table: &str,
    rows: impl IntoIterator<Item = P>,
) -> crate::error::Result<()> {
    let mut statement = inserter(connection, table)?;
    Ok(rows
        .into_iter()
        .try_for_each(|row| statement.execute(row).map(drop))?)
}

/// Every value of every row.
pub fn whole_table(
    connection: &rusqlite::Connection,
    table: &str,
) -> crate::error::Result<Vec<Vec<rusqlite::types::Value>>> {
    let values = |row: &row::Row<'_>| {
        (0..row.as_ref().column_count())
            .map(|column| row.get(column))
            .collect()
    };
    Ok(rows(
        connection,
        &format!("SELECT * FROM {table}"),
        [],
        values,
    )?)
}

/// Takes a value for each column of `table`.
pub fn inserter<'a>(
    connection: &'a rusqlite::Connection,
    table: &str,
) -> rusqlite::Result<rusqlite::Statement<'a>> {
    let columns = connection
        .prepare(&format!("SELECT * FROM {table}"))?
        .column_count();
    let values = vec!["?"; columns].join(", ");
    connection.prepare(&format!("INSERT INTO {table} VALUES ({values})"))
}

/// `name` as an SQL identifier.
pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
