//! The other names that translations.txt gives to stops.

use std::sync::Arc;

use foldhash::HashMap;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::place_name::plain;
use crate::store::sql;

/// It is keyed as `gtfs_stop_keys` is.
#[derive(Default)]
pub struct Translations {
    by_place: HashMap<u32, Vec<String>>,
    by_name: HashMap<String, Vec<u32>>,
    /// In order.
    words: Vec<(String, u32)>,
}

impl Translations {
    pub fn of(cx: &Context<'_>) -> Result<Arc<Self>> {
        cx.data.memo.get(|| {
            let mut all = Self::default();
            // A file of format 1 lacks the table, and says that the file was not imported.
            let kept: Option<u64> = cx.look_up_one(
                sql!("timetable/rows_kept.sql"),
                ["translations.txt"],
                |row| row.get(0),
            )?;
            if kept.unwrap_or(0) == 0 {
                return Ok(all);
            }
            cx.look_up(sql!("timetable/translated_names.sql"), [], |row| {
                let place_no = row.get(0)?;
                let name: String = row.get(1)?;
                let key = plain(&name);
                all.words.extend(
                    key.split_whitespace()
                        .map(|word| (word.to_owned(), place_no)),
                );
                all.by_name.entry(key).or_default().push(place_no);
                all.by_place.entry(place_no).or_default().push(name);
                Ok(())
            })?;
            all.words.sort_unstable();
            Ok(all)
        })
    }

    pub fn names_of(&self, place_no: u32) -> &[String] {
        self.by_place.get(&place_no).map_or(&[], Vec::as_slice)
    }

    /// `name` is in [`plain`] form.
    pub fn places_named(&self, name: &str) -> &[u32] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Each word and its place, in order, from `first` on.
    pub fn words_from(&self, first: &str) -> &[(String, u32)] {
        &self.words[self
            .words
            .partition_point(|(word, _)| word.as_str() < first)..]
    }
}
