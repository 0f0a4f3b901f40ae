//! A bag of whole seconds with exact percentiles, in memory that all but stops growing.

/// Delays from `WINDOW_FROM` for `WINDOW` seconds are counted instead of kept, once there are many.
const WINDOW: usize = 4096;
const WINDOW_FROM: i32 = -900;
const MOST_LOOSE: usize = WINDOW / 4;

#[derive(Debug, Clone, Default)]
pub struct Delays {
    loose: Vec<i32>,
    /// A byte a second, because there may be thousands of bags at once.
    window: Vec<u8>,
    /// A place in the window for each time that its count passed 255.
    carries: Vec<u16>,
}

impl Delays {
    #[inline]
    pub fn add(&mut self, delay_s: i32) {
        match place_of(delay_s) {
            place if place < self.window.len() => self.count(place, 1),
            _ => self.add_loose(delay_s),
        }
    }

    #[inline(always)]
    fn count(&mut self, place: usize, more: u8) {
        let carried;
        (self.window[place], carried) = self.window[place].overflowing_add(more);
        if carried {
            self.carries.push(place as u16);
        }
    }

    pub fn extend(&mut self, delays_s: &[i32]) {
        if self.window.is_empty() && self.loose.len() + delays_s.len() < MOST_LOOSE {
            return self.loose.extend_from_slice(delays_s);
        }
        delays_s.iter().for_each(|&delay_s| self.add(delay_s));
    }

    fn add_loose(&mut self, delay_s: i32) {
        self.loose.push(delay_s);
        if self.window.is_empty() && self.loose.len() == MOST_LOOSE {
            self.window = vec![0; WINDOW];
            for delay_s in std::mem::take(&mut self.loose) {
                self.add(delay_s);
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.loose.iter().for_each(|&delay_s| self.add(delay_s));
        if !other.window.is_empty() {
            self.window.resize(WINDOW, 0);
            other
                .window
                .iter()
                .enumerate()
                .for_each(|(place, &more)| self.count(place, more));
            self.carries.extend(&other.carries);
        }
    }

    pub fn sorted(&self) -> Sorted {
        let mut window = Vec::from_iter(self.window.iter().copied().map(u32::from));
        for &place in &self.carries {
            window[usize::from(place)] += 256;
        }
        // A merge can leave loose delays that the window covers.
        let mut loose = Vec::with_capacity(self.loose.len());
        for &delay_s in &self.loose {
            match window.get_mut(place_of(delay_s)) {
                Some(count) => *count += 1,
                None => loose.push(delay_s),
            }
        }
        loose.sort_unstable();
        let (below, above) =
            loose.split_at(loose.partition_point(|&delay_s| delay_s < WINDOW_FROM));
        let mut steps = vec![Step::default(); loose.len() + window.len()];
        let mut length = 0;
        let mut through = 0;
        // Seconds with no trip fall at random, so each is written and then overwritten, without a branch.
        let mut add = |delay_s: i32, count: usize| {
            through += count as u64;
            steps[length] = Step { delay_s, through };
            length += usize::from(count > 0);
        };
        for run in below.chunk_by(i32::eq) {
            add(run[0], run.len());
        }
        for (delay_s, count) in (WINDOW_FROM..).zip(window) {
            add(delay_s, count as usize);
        }
        for run in above.chunk_by(i32::eq) {
            add(run[0], run.len());
        }
        steps.truncate(length);
        Sorted { steps }
    }
}

#[inline]
fn place_of(delay_s: i32) -> usize {
    delay_s.wrapping_sub(WINDOW_FROM) as usize
}

#[derive(Debug, Clone, Copy, Default)]
struct Step {
    delay_s: i32,
    /// How many delays are at or below it.
    through: u64,
}

#[derive(Debug, Default)]
pub struct Sorted {
    /// One for each distinct delay, in order.
    steps: Vec<Step>,
}

impl Sorted {
    pub fn len(&self) -> u64 {
        self.steps.last().map_or(0, |last| last.through)
    }

    /// The delay at `place`, from 0.
    pub fn at(&self, place: u64) -> Option<i64> {
        let passed = self.steps.partition_point(|step| step.through <= place);
        Some(self.steps.get(passed)?.delay_s.into())
    }

    pub fn max(&self) -> Option<i64> {
        Some(self.steps.last()?.delay_s.into())
    }

    /// The percentile at so many `tenths`, by linear interpolation, in tenths of a second so that it is exact.
    pub fn percentile_ds(&self, tenths: u64) -> Option<i64> {
        let position = self.len().checked_sub(1)? * tenths;
        let below = self.at(position / 10)?;
        let above = self.at(position / 10 + 1).unwrap_or(below);
        Some(below * 10 + (above - below) * (position % 10) as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_match_a_spreadsheet() {
        let mut delays = Delays::default();
        [14, 16, 13, 18, 12, 15, 3, 4]
            .iter()
            .for_each(|minutes| delays.add(minutes * 60));
        let sorted = delays.sorted();
        assert_eq!(sorted.percentile_ds(5), Some(8100)); // MEDIAN gives 13.5
        assert_eq!(sorted.percentile_ds(9), Some(9960)); // PERCENTILE.INC gives 16.6
        assert_eq!(Delays::default().sorted().percentile_ds(5), None);
    }

    #[test]
    fn counted_and_merged_bags_keep_every_value() {
        let mut random = fastrand::Rng::with_seed(1);
        for sizes in [[3, 5000], [5000, 3], [900, 900], [3000, 3000], [9000, 7000]] {
            let mut all = Vec::new();
            let mut merged = Delays::default();
            for size in sizes {
                let mut part = Delays::default();
                for _ in 0..size {
                    // Whole minutes come often enough to pass a byte's count.
                    all.push(if random.bool() {
                        random.i32(-2000..5000)
                    } else {
                        60 * random.i32(0..8)
                    });
                    part.add(all[all.len() - 1]);
                }
                merged.merge(&part);
            }
            all.sort_unstable();
            let sorted = merged.sorted();
            let listed: Vec<i32> = (0..sorted.len())
                .map(|place| sorted.at(place).unwrap() as i32)
                .collect();
            assert_eq!(listed, all);
        }
    }
}
