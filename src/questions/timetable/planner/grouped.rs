//! Lists by number, in one allocation.

pub struct Grouped<T> {
    /// Where each list starts in `items`, and where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Grouped<T> {
    /// Each item comes after the number of its list. A list keeps the order given.
    pub fn new(numbered: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let list_count = numbered
            .clone()
            .map(|(number, _)| number as usize + 1)
            .max()
            .unwrap_or(0);
        let mut starts = vec![0; list_count + 1];
        numbered
            .clone()
            .for_each(|(number, _)| starts[number as usize + 1] += 1);
        for list in 0..list_count {
            starts[list + 1] += starts[list];
        }
        let mut items = vec![T::default(); starts[list_count] as usize];
        let mut next = starts.clone();
        for (number, item) in numbered {
            items[next[number as usize] as usize] = item;
            next[number as usize] += 1;
        }
        Self { starts, items }
    }

    #[inline]
    pub fn of(&self, number: u32) -> &[T] {
        match self.starts.get(number as usize..number as usize + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}
