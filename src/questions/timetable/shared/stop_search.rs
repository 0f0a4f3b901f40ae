//! Finds places by words of their name, or around a point, reading only what is near the answer.

use std::collections::BTreeSet;

use super::stops::Stop;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::geo::Point;
use crate::model::place_name::{plain, starts_words};
use crate::store::sql;

/// A search by name stops one past this, so that a word like "road" costs no more in a larger feed.
pub const MAX_MATCHES: usize = 200;
const MAX_WORDS: usize = 16;
/// How many entries of the word list a misspelt word is compared with.
const SPELLINGS_TRIED: usize = 50_000;

/// Whether each of `words` starts some word of the place's name, or of its platforms' names.
pub fn has_words(cx: &Context<'_>, place_no: u32, words: &str) -> Result<bool> {
    let place = Stop::numbered(cx, place_no)?;
    let names = place
        .platforms(cx)?
        .into_iter()
        .map(|platform| platform.1)
        .chain([place.name]);
    let own = plain(
        &names
            .filter_map(|name| name.stop_name)
            .collect::<Vec<_>>()
            .join(" "),
    );
    Ok(starts_words(words, &own))
}

/// The places that [`has_words`] holds for. `words` is in [`plain`] form.
pub fn by_words(cx: &Context<'_>, words: &str) -> Result<Vec<u32>> {
    let Some(rarest) = rarest_word(cx, words)? else {
        return Ok(Vec::new());
    };
    let mut found = BTreeSet::new();
    scan(cx, rarest, |place_no, _| {
        if rarest == words || has_words(cx, place_no, words)? {
            found.insert(place_no);
        }
        Ok(found.len() <= MAX_MATCHES)
    })?;
    Ok(found.into_iter().collect())
}

/// The word that the fewest places have, as far as a short count can tell.
pub fn rarest_word<'a>(cx: &Context<'_>, words: &'a str) -> Result<Option<&'a str>> {
    let mut rarest = (MAX_MATCHES + 1, None);
    for word in words.split_whitespace().take(MAX_WORDS) {
        let mut places = 0;
        scan(cx, word, |_, _| {
            places += 1;
            Ok(places < rarest.0)
        })?;
        if places < rarest.0 || rarest.1.is_none() {
            rarest = (places, Some(word));
        }
    }
    Ok(rarest.1)
}

/// The places that would match if each unknown word were the nearest one with its first letter.
pub fn by_near_spelling(cx: &Context<'_>, words: &str) -> Result<Vec<u32>> {
    let mut respelt = Vec::new();
    for word in words
        .split_whitespace()
        .filter(|word| word.len() <= 100)
        .take(MAX_WORDS)
    {
        let initial: String = word.chars().take(1).collect();
        let (mut nearest, mut tried, mut last) =
            ((word.chars().count() / 3 + 1, None), 0, String::new());
        scan(cx, &initial, |_, known| {
            if known != last && known.len() <= 100 {
                let edits = if known.starts_with(word) {
                    0
                } else {
                    strsim::osa_distance(word, known)
                };
                if edits < nearest.0 {
                    nearest = (
                        edits,
                        Some(if edits == 0 { word } else { known }.to_owned()),
                    );
                }
                known.clone_into(&mut last);
            }
            tried += 1;
            Ok(nearest.0 > 0 && tried < SPELLINGS_TRIED)
        })?;
        respelt.extend(nearest.1);
    }
    by_words(cx, &respelt.join(" "))
}

/// Gives `visit` each place and word that starts with `prefix`, while it asks for more.
fn scan(
    cx: &Context<'_>,
    prefix: &str,
    mut visit: impl FnMut(u32, &str) -> Result<bool>,
) -> Result<()> {
    let mut statement = cx
        .connection
        .prepare_cached(sql!("timetable/stops_by_word.sql").text)?;
    let mut rows = statement.query([prefix])?;
    while let Some(row) = rows.next()? {
        if !visit(row.get(0)?, row.get_ref(1)?.as_str().unwrap_or_default())? {
            break;
        }
    }
    Ok(())
}

/// The places within `radius_m`, nearest first, each with its distance.
pub fn around(cx: &Context<'_>, centre: Point, radius_m: f64) -> Result<Vec<(u32, f64)>> {
    let ((bands, spans), mut found) = (centre.surroundings(radius_m), Vec::new());
    for (band, span) in bands.flat_map(|band| spans.iter().map(move |span| (band, span))) {
        let strip = [
            (":band", band.into()),
            (":west_e7", (*span.start()).into()),
            (":east_e7", (*span.end()).into()),
        ];
        found.extend(cx.rows(sql!("timetable/stops_in_band.sql"), &strip, |row| {
            Ok((
                row.get::<_, u32>(0)?,
                centre.metres_to(Point {
                    lat_e7: row.get(2)?,
                    lon_e7: row.get(3)?,
                }),
            ))
        })?);
    }
    found.retain(|place| place.1 <= radius_m);
    found.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
    Ok(found)
}
