//! Finds the rows that are equal in some respect, without sorting or comparing the many that are alone.

use std::cmp::Ordering;
use std::num::NonZeroU32;
use std::ops::Range;

use rayon::prelude::*;

use super::ledger::Row;

/// Calls `visit` with the places of each two or more rows that `compare` equal, skipping rows with no hash.
///
/// Equal rows must have the same `part`. Each part is searched alone, which keeps the search in the
/// processor's cache however long the export is.
pub fn for_each_group(
    rows: &[Row],
    part: impl Fn(&Row) -> u32,
    hash: impl Fn(&Row) -> Option<u64> + Sync,
    compare: impl Fn(&Row, &Row) -> Ordering,
    mut visit: impl FnMut(&mut [u32]),
) {
    let mut end = 0;
    let locate = |run: &[Row]| {
        end += run.len() as u32;
        (part(&run[0]), end - run.len() as u32..end)
    };
    let mut runs: Vec<(u32, Range<u32>)> = rows
        .chunk_by(|a, b| part(a) == part(b))
        .map(locate)
        .collect();
    runs.par_sort_unstable_by_key(|&(part, _)| part);
    // Rows are read in order, and only their hashes at random.
    let hashes: Vec<_> = rows
        .par_iter()
        .map(|row| hash(row).map(|hash| NonZeroU32::MIN | hash as u32))
        .collect();
    let search = |runs: &[(u32, Range<u32>)]| {
        let places = runs.iter().flat_map(|(_, places)| places.clone());
        let hashed = places.filter_map(|place| Some((hashes[place as usize]?.get(), place)));
        possible_repeats(&hashed.collect::<Vec<_>>())
    };
    let candidates: Vec<_> = runs
        .par_chunk_by(|(a, _), (b, _)| a == b)
        .map(search)
        .collect();

    let compare = |a: &u32, b: &u32| compare(&rows[*a as usize], &rows[*b as usize]);
    let mut places = Vec::new();
    for alike in candidates
        .iter()
        .flat_map(|part| part.chunk_by(|(a, _), (b, _)| a == b))
        .filter(|alike| alike.len() > 1)
    {
        places.clear();
        places.extend(alike.iter().map(|&(_, place)| place));
        places.sort_unstable_by(compare);
        places
            .chunk_by_mut(|a, b| compare(a, b).is_eq())
            .filter(|group| group.len() > 1)
            .for_each(&mut visit);
    }
}

/// Of hashes and places, those whose hash repeats and a few others, in order. Nearly every one is alone in its
/// slot of a bitmap.
fn possible_repeats(hashed: &[(u32, u32)]) -> Vec<(u32, u32)> {
    const ROWS_PER_WORD: usize = 2;
    // For each slot: met once, and met again.
    let mut met = vec![[0_u32; 2]; hashed.len() / ROWS_PER_WORD + 1];
    let slots = 32 * met.len() as u64;
    let slot = |&(hash, _): &(u32, u32)| {
        let slot = ((u128::from(hash) * u128::from(slots)) >> 32) as usize;
        (slot / 32, 1 << (slot % 32))
    };
    for (word, bit) in hashed.iter().map(slot) {
        let [once, again] = met[word];
        met[word] = [once | bit, again | (once & bit)];
    }
    let is_repeated = |entry: &&(u32, u32)| {
        let (word, bit) = slot(entry);
        met[word][1] & bit != 0
    };
    let mut repeats: Vec<_> = hashed.iter().filter(is_repeated).copied().collect();
    repeats.sort_unstable();
    repeats
}
