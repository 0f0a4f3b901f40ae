//! Binary search over values that are not in a slice.

/// The first number below `end` that `holds`, else `end`. It must hold for every number after one that does.
#[inline]
pub fn first_where(end: usize, holds: impl Fn(usize) -> bool) -> usize {
    let mut low = 0;
    let mut high = end;
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) {
            high = middle
        } else {
            low = middle + 1
        }
    }
    low
}
