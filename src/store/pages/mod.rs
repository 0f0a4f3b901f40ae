//! Reads and writes rowid tables as SQLite's file format lays them out
//! (<https://www.sqlite.org/fileformat2.html>, "B-tree Pages" and "Record Format").
//!
//! Going through SQLite a value at a time costs more than all the rest of ingest together, and rows
//! that arrive in key order need none of its balancing. The result is an ordinary SQLite file.

pub mod read;
pub mod write;

pub const PAGE_SIZE: usize = 4096;

const TABLE_INTERIOR: u8 = 0x05;
const TABLE_LEAF: u8 = 0x0d;
const LEAF_HEADER: usize = 8;
const INTERIOR_HEADER: usize = 12;

/// How much of a record stays on its leaf page; the rest goes to overflow pages.
#[inline]
fn local_size(record: usize, usable: usize) -> usize {
    let most = usable - 35;
    if record <= most {
        return record;
    }
    let least = (usable - 12) * 32 / 255 - 23;
    let filling = least + (record - least) % (usable - 4);
    if filling <= most { filling } else { least }
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;
    use rusqlite::types::Value;

    use super::read::PageReader;
    use super::write::{PageFile, Record};

    fn random_rows(count: usize) -> Vec<(i64, Option<i64>, String, Vec<u8>)> {
        let mut random = fastrand::Rng::with_seed(count as u64);
        let mut key = 0;
        let mut row = |_| {
            key += random.i64(1..300);
            let number = random.bool().then(|| random.i64(..) >> random.u32(0..64));
            let longest = if random.u8(..) < 3 { 20_000 } else { 200 };
            (
                key,
                number,
                "é".repeat(random.usize(..40)),
                vec![random.u8(..); random.usize(..longest)],
            )
        };
        (0..count).map(&mut row).collect()
    }

    /// SQLite is the judge of what is written, and what it rewrites must read back the same.
    #[test]
    fn sqlite_agrees_with_the_writer_and_the_reader() {
        for count in [0, 1, 30, 400, 12_000] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("t.db");
            let create =
                "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, s TEXT, b BLOB) STRICT";
            Connection::open(&path)
                .unwrap()
                .execute_batch(create)
                .unwrap();
            let rows = random_rows(count);
            let mut file = PageFile::open(&path).unwrap();
            let mut table = file.table(2);
            let mut record = Record::default();
            for (key, number, text, blob) in &rows {
                table
                    .push(*key, record.start().optional(*number).text(text).blob(blob))
                    .unwrap();
            }
            table.finish().unwrap();
            file.finish().unwrap();

            let connection = Connection::open(&path).unwrap();
            let verdict: String = connection
                .query_row("PRAGMA integrity_check", [], |row| row.get(0))
                .unwrap();
            assert_eq!(verdict, "ok");
            assert_eq!(
                crate::store::rows(&connection, "SELECT * FROM t", [], |row| row.tuple()),
                Ok(rows.clone())
            );

            connection
                .execute_batch("PRAGMA page_size = 1024; VACUUM")
                .unwrap();
            let reader = PageReader::open(&path).unwrap();
            let mut values = Vec::new();
            let leaves = reader.leaves(2).unwrap();
            let visited = reader.visit(&leaves, |row| {
                values.extend(row.map(|value| Value::try_from(value).unwrap()));
                Some(())
            });
            visited.unwrap();
            let expected = rows
                .into_iter()
                .flat_map(|row| [row.0.into(), row.1.into(), row.2.into(), row.3.into()]);
            assert_eq!(values, expected.collect::<Vec<Value>>());
        }
    }
}
