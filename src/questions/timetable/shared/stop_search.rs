//! Finds stops by their name, or around a point, reading only what is near the answer.
//!
//! A stop inside a station is found as that station.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rusqlite::types::Value;

use super::places::{Namesakes, Place};
use super::routes::Routes;
use super::stops::Stop;
use super::translations::Translations;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::geo::Point;
use crate::model::mode::Modes;
use crate::model::place_name::plain;
use crate::model::spelling::{Fit, Key, Name, Word, Wording};
use crate::store::sql;

/// A search by name stops one place past this, so that a word like "road" costs no more in a larger feed.
pub const MAX_MATCHES: usize = 200;
pub const DEFAULT_RADIUS_M: f64 = 500.0;
/// How far each word's stops are counted, in turn, to find the rarest.
const COUNTED: [usize; 3] = [50, 1000, 20_000];
/// How many entries of the word list a misspelt word is compared with.
const SPELLINGS_TRIED: usize = 50_000;
const MAX_RESPELT_WORDS: usize = 16;

pub fn by_key(kind: &str, key: String) -> [(&'static str, Value); 2] {
    [(":kind", kind.to_owned().into()), (":key", key.into())]
}

pub struct StopSearch<'a> {
    cx: &'a Context<'a>,
    /// Only places that one of these serves are found.
    modes: Option<&'a Modes>,
    namesakes: Arc<Namesakes>,
    translations: Arc<Translations>,
}

impl<'a> StopSearch<'a> {
    pub fn new(cx: &'a Context<'a>, modes: Option<&'a Modes>) -> Result<Self> {
        Ok(Self {
            cx,
            modes,
            namesakes: Namesakes::of(cx)?,
            translations: Translations::of(cx)?,
        })
    }

    pub fn is_served(&self, stop_no: u32) -> Result<bool> {
        if self.modes.is_none() {
            return Ok(true);
        }
        let calling = Place::whole(self.cx, stop_no)?.route_nos(self.cx)?;
        Ok(Routes::of(self.cx)?
            .each(&calling)
            .any(|route| route.is_by(self.modes)))
    }

    /// The first of `found` in each place that is served.
    pub fn one_per_place<T>(&self, found: Vec<T>, stop_no: impl Fn(&T) -> u32) -> Result<Vec<T>> {
        let mut seen = foldhash::HashSet::default();
        let mut kept = Vec::new();
        for item in found {
            if seen.insert(self.namesakes.first(stop_no(&item)))
                && self.is_served(stop_no(&item))?
            {
                kept.push(item);
            }
        }
        Ok(kept)
    }

    /// Its own, its platforms' and their translations.
    pub fn names(&self, stop_no: u32) -> Result<Vec<String>> {
        let stop = Stop::numbered(self.cx, stop_no)?;
        let platforms = stop.platforms(self.cx)?.into_iter().map(|(_, name)| name);
        let own = platforms
            .chain([stop.name])
            .filter_map(|name| name.stop_name);
        Ok(own
            .chain(self.translations.names_of(stop_no).iter().cloned())
            .collect())
    }

    pub fn has_words(&self, stop_no: u32, wordings: &[Wording]) -> Result<bool> {
        let all = Name::new(&self.names(stop_no)?.join(" "));
        Ok(wordings.iter().any(|wording| wording.is_in(&all)))
    }

    /// Stops whose whole name is `text` in another spelling or language.
    pub fn by_other_name(&self, text: &str) -> Result<Vec<u32>> {
        let wordings = Wording::all(text, Fit::Whole);
        let as_typed = plain(text);
        let mut found = Vec::new();
        for name in wordings.iter().flat_map(Wording::whole_names) {
            let mut named = self.translations.places_named(&name).to_vec();
            if name != as_typed {
                named.extend(self.cx.look_up(
                    sql!("timetable/stops_by_key.sql"),
                    &by_key("name", name)[..],
                    |row| row.get::<_, u32>(0),
                )?);
            }
            for stop_no in named {
                found.extend(self.has_words(stop_no, &wordings)?.then_some(stop_no));
            }
        }
        Ok(found)
    }

    /// One stop of each place that has all the words of `text`, up to one more than `most`.
    pub fn by_words(&self, text: &str, fit: Fit, most: usize) -> Result<Vec<u32>> {
        let mut found = BTreeMap::<u32, u32>::new();
        for wording in Wording::all(text, fit) {
            for key in &self.rarest(&wording)?.0 {
                let is_sure = wording.0.len() == 1 && !key.is_guess;
                self.scan(key, |stop_no, _| {
                    let place_no = self.namesakes.first(stop_no);
                    let is_new = found.len() <= most && !found.contains_key(&place_no);
                    if is_new
                        && (is_sure || self.has_words(stop_no, std::slice::from_ref(&wording))?)
                        && self.is_served(stop_no)?
                    {
                        found.insert(place_no, stop_no);
                    }
                    Ok(found.len() <= most)
                })?;
            }
        }
        Ok(found.into_values().collect())
    }

    /// The word that the fewest stops have, as far as a short count can tell.
    fn rarest<'w>(&self, wording: &'w Wording) -> Result<&'w Word> {
        for mut fewest in COUNTED.into_iter().filter(|_| wording.0.len() > 1) {
            let mut rarest = None;
            for word in &wording.0 {
                let mut stop_count = 0;
                for key in &word.0 {
                    self.scan(key, |_, _| {
                        stop_count += 1;
                        Ok(stop_count < fewest)
                    })?;
                }
                if stop_count < fewest {
                    fewest = stop_count;
                    rarest = Some(word);
                }
            }
            if let Some(rarest) = rarest {
                return Ok(rarest);
            }
        }
        Ok(&wording.0[0])
    }

    /// The places that would match if each unknown word were the nearest one with its first letter.
    pub fn by_near_spelling(&self, text: &str) -> Result<Vec<u32>> {
        let mut respelt = Vec::new();
        for word in plain(text)
            .split_whitespace()
            .filter(|word| word.len() <= 100)
            .take(MAX_RESPELT_WORDS)
        {
            let is_known = !self.by_words(word, Fit::Start, 0)?.is_empty();
            respelt.extend(if is_known {
                Some(word.to_owned())
            } else {
                self.nearest_word(word)?
            });
        }
        self.by_words(&respelt.join(" "), Fit::Start, MAX_MATCHES)
    }

    fn nearest_word(&self, word: &str) -> Result<Option<String>> {
        let initial = Key {
            text: word.chars().take(1).collect(),
            fit: Fit::Start,
            is_guess: false,
        };
        let mut known = BTreeSet::new();
        let mut tried = 0;
        self.scan(&initial, |_, other| {
            if other.len() <= 100 && !known.contains(other) {
                known.insert(other.to_owned());
            }
            tried += 1;
            Ok(tried < SPELLINGS_TRIED)
        })?;
        let by_edits = known
            .into_iter()
            .map(|other| (strsim::osa_distance(word, &other), other));
        Ok(by_edits
            .min()
            .filter(|(edits, _)| *edits <= word.chars().count() / 3)
            .map(|(_, other)| other))
    }

    /// Gives `visit` each stop and word that `key` fits, while it asks for more.
    fn scan(&self, key: &Key, mut visit: impl FnMut(u32, &str) -> Result<bool>) -> Result<()> {
        let mut statement = self
            .cx
            .connection
            .prepare_cached(sql!("timetable/stops_by_word.sql").text)?;
        let mut rows = statement.query([&key.text])?;
        while let Some(row) = rows.next()? {
            let word = row.get_ref(1)?.as_str().unwrap_or_default();
            if !key.fits(word) {
                break;
            }
            if !visit(row.get(0)?, word)? {
                return Ok(());
            }
        }
        for (word, stop_no) in self.translations.words_from(&key.text) {
            if !key.fits(word) || !visit(*stop_no, word)? {
                break;
            }
        }
        Ok(())
    }
}

pub struct Nearby {
    pub stop_no: u32,
    pub metres: f64,
}

/// The stations, and stops outside one, within `radius_m`, nearest first.
pub fn around(cx: &Context<'_>, centre: Point, radius_m: f64) -> Result<Vec<Nearby>> {
    let (bands, spans) = centre.surroundings(radius_m);
    let mut found = Vec::new();
    for (band, span) in bands.flat_map(|band| spans.iter().map(move |span| (band, span))) {
        let strip = [
            (":band", band.into()),
            (":west_e7", (*span.start()).into()),
            (":east_e7", (*span.end()).into()),
        ];
        found.extend(cx.rows(sql!("timetable/stops_in_band.sql"), &strip, |row| {
            Ok(Nearby {
                stop_no: row.get(0)?,
                metres: centre.metres_to(Point {
                    lat_e7: row.get(2)?,
                    lon_e7: row.get(3)?,
                }),
            })
        })?);
    }
    found.retain(|near| near.metres <= radius_m);
    found.sort_by(|a, b| {
        a.metres
            .total_cmp(&b.metres)
            .then(a.stop_no.cmp(&b.stop_no))
    });
    Ok(found)
}
