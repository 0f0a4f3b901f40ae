//! A pattern's stops and times as blobs of little-endian 32-bit words, which a journey search reads
//! far faster than rows.

use foldhash::HashMap;

const WORD: usize = size_of::<u32>();

/// One stop of a pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Call(u32);

impl Call {
    pub const MAX_STOP_NO: u32 = u32::MAX >> 2;

    pub fn new(stop_no: u32, can_board: bool, can_alight: bool) -> Self {
        Self(stop_no << 2 | u32::from(can_board) << 1 | u32::from(can_alight))
    }

    pub fn stop_no(self) -> u32 {
        self.0 >> 2
    }

    pub fn can_board(self) -> bool {
        self.0 & 2 != 0
    }

    pub fn can_alight(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn pack(calls: &[Self]) -> Vec<u8> {
        calls.iter().flat_map(|call| call.0.to_le_bytes()).collect()
    }

    /// As [`Self::unpack`], but `None` unless `bytes` are whole calls.
    pub fn unpack_all(bytes: &[u8]) -> Option<Vec<Self>> {
        bytes
            .len()
            .is_multiple_of(WORD)
            .then(|| Self::unpack(bytes).collect())
    }

    pub fn unpack(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| Self(u32::from_le_bytes(word)))
    }
}

/// For each run, its start and the place of its profile; then the profiles, each an arrival and a
/// departure for every stop, counted from the start. Runs that take equally long share a profile.
pub fn pack_times(runs: impl ExactSizeIterator<Item = (i32, Vec<i32>)>) -> Vec<u8> {
    let mut words = vec![0; 2 * runs.len()];
    let mut places = HashMap::<Vec<i32>, i32>::default();
    for (run, (start_s, profile)) in runs.enumerate() {
        let place = *places.entry(profile).or_insert_with_key(|profile| {
            words.extend(profile);
            (words.len() - profile.len()) as i32
        });
        words[2 * run..2 * run + 2].copy_from_slice(&[start_s, place]);
    }
    words.into_iter().flat_map(i32::to_le_bytes).collect()
}

/// All that [`pack_times`] wrote, taken apart for the seal check.
pub struct UnpackedTimes {
    pub runs: Vec<CachedRun>,
    /// An arrival and a departure for every stop, counted from the start.
    pub profiles: Vec<Vec<i32>>,
}

pub struct CachedRun {
    pub start_s: i32,
    /// A place in [`UnpackedTimes::profiles`].
    pub profile: usize,
}

impl UnpackedTimes {
    /// `None` unless `bytes` hold exactly that many runs, and whole profiles of that many stops.
    pub fn read(bytes: &[u8], run_count: usize, stop_count: usize) -> Option<Self> {
        let (words, stray) = bytes.as_chunks::<WORD>();
        let (runs, profiles) = words.split_at_checked(run_count.checked_mul(2)?)?;
        let length = 2 * stop_count;
        if !stray.is_empty() || profiles.len().checked_rem(length)? != 0 {
            return None;
        }
        let run = |&[start_s, place]: &[[u8; WORD]; 2]| {
            let offset = usize::try_from(i32::from_le_bytes(place))
                .ok()?
                .checked_sub(runs.len())?;
            (offset < profiles.len() && offset.is_multiple_of(length)).then(|| CachedRun {
                start_s: i32::from_le_bytes(start_s),
                profile: offset / length,
            })
        };
        let profile =
            |words: &[[u8; WORD]]| words.iter().copied().map(i32::from_le_bytes).collect();
        Some(Self {
            runs: runs.as_chunks().0.iter().map(run).collect::<Option<_>>()?,
            profiles: profiles.chunks(length).map(profile).collect(),
        })
    }
}

/// Reads what [`pack_times`] wrote.
#[derive(Clone, Copy)]
pub struct Times<'a>(&'a [[u8; 4]]);

impl<'a> Times<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.as_chunks().0)
    }

    pub fn arrival_s(self, run: usize, position: usize) -> i64 {
        self.time(run, 2 * position)
    }

    pub fn departure_s(self, run: usize, position: usize) -> i64 {
        self.time(run, 2 * position + 1)
    }

    fn time(self, run: usize, event: usize) -> i64 {
        self.word(2 * run) + self.word((self.word(2 * run + 1) as usize).wrapping_add(event))
    }

    fn word(self, place: usize) -> i64 {
        self.0
            .get(place)
            .map_or(0, |&word| i32::from_le_bytes(word).into())
    }
}
