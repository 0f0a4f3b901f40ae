//! Finds the few rows in which two files may differ, in one quick pass over each, so that only those are sorted and compared.

use std::hash::{BuildHasher, RandomState};

use foldhash::HashMap;
use rusqlite::types::ValueRef;

use crate::error::{Error, Result};
use crate::store::dataset::Dataset;
use crate::store::rows;
use crate::store::statement::Query;

/// Trips are dealt into so many piles by date and id. Where a pile has one digest in both files, no trip in it changed.
const PILES: usize = 1 << 18;
/// The columns of `standing_trips.sql`.
const STATUS: usize = 4;
const DELAY: usize = 5;
const KEPT: usize = 14;
const ROW_ID: usize = 15;

struct Piles {
    digests: Vec<u64>,
    /// Each row's id and pile.
    rows: Vec<[u32; 2]>,
}

/// For each file, a JSON list of row ids. `statement` is `standing_trips.sql`, with only its visits filled.
pub fn rows_that_may_differ(
    files: [&Dataset; 2],
    statement: &Query,
    dates: Option<&str>,
    shared: &[&String],
) -> Result<[String; 2]> {
    // Its key is new on every run, so that no edit can be made to keep a digest.
    let random = RandomState::new();
    let deal = |data| Piles::of(data, statement.clone(), dates, shared, &random);
    let (old, new) = rayon::join(|| deal(files[0]), || deal(files[1]));
    let (old, new) = (old?, new?);
    let ids = |piles: &Piles| {
        let differs =
            |&&[_, pile]: &&[u32; 2]| old.digests[pile as usize] != new.digests[pile as usize];
        let ids = Vec::from_iter(piles.rows.iter().filter(differs).map(|[row_id, _]| row_id));
        serde_json::to_string(&ids).map_err(Error::from)
    };
    Ok([ids(&old)?, ids(&new)?])
}

impl Piles {
    fn of(
        data: &Dataset,
        statement: Query,
        dates: Option<&str>,
        shared: &[&String],
        random: &RandomState,
    ) -> Result<Self> {
        let connection = data.sealed.connect()?;
        let mut slots = Vec::new();
        let mut of_values = HashMap::<u32, u64>::default();
        for column in data
            .kept
            .iter()
            .filter(|column| shared.contains(&&column.name))
        {
            slots.push(column.slot());
            let query = "SELECT value_no, value FROM kept_values WHERE column_no = ?";
            of_values.extend(rows(&connection, query, [column.number], |row| {
                Ok((
                    row.get::<_, u32>(0)?,
                    random.hash_one((&column.name, row.get_ref(1)?.as_str()?)),
                ))
            })?);
        }
        let kept = match slots.is_empty() {
            true => "NULL".to_owned(),
            false => format!(
                "(SELECT json_array({}) FROM kept_trips WHERE row_id = trips.row_id)",
                slots.join(", ")
            ),
        };
        let text = statement
            .fill("kept_values", &kept)
            .when("chosen", false)
            .text()?;
        let mut statement = connection.prepare(&text)?;
        let mut found = statement.query([dates])?;
        let mut piles = Self {
            digests: vec![0; PILES],
            rows: Vec::new(),
        };
        let late_from_s = i64::from(data.policy.late_from_s());
        let mut bytes = Vec::new();
        while let Some(row) = found.next()? {
            bytes.clear();
            let mut pile = 0;
            for column in 0..KEPT {
                match row.get_ref(column)? {
                    ValueRef::Integer(number) => {
                        bytes.push(1);
                        bytes.extend(number.to_le_bytes());
                    }
                    // No UTF-8 has this last byte.
                    ValueRef::Text(text) => [&[2], text, &[0xff]]
                        .iter()
                        .for_each(|part| bytes.extend_from_slice(part)),
                    _ => bytes.push(0),
                }
                // So far it has the date and the id, whose case does not count.
                if column == 1 {
                    bytes.make_ascii_lowercase();
                    pile = random.hash_one(&bytes) as usize % PILES;
                }
            }
            let is_late = row.get_ref(STATUS)? == ValueRef::Text(b"clean")
                && row.get::<_, Option<i64>>(DELAY)? >= Some(late_from_s);
            let numbers: Vec<Option<u32>> = match row.get_ref(KEPT)? {
                ValueRef::Text(json) => serde_json::from_slice(json)?,
                _ => Vec::new(),
            };
            let kept = numbers
                .iter()
                .flatten()
                .filter_map(|number| of_values.get(number));
            let kept = kept.fold(0, |sum: u64, digest| sum.wrapping_add(*digest));
            piles.digests[pile] =
                piles.digests[pile].wrapping_add(random.hash_one((&bytes, is_late, kept)));
            piles.rows.push([row.get(ROW_ID)?, pile as u32]);
        }
        Ok(piles)
    }
}
