//! Which way through time a search goes.

/// A search backward starts at the destination and negates every time. It is then the same search: it gets on where
/// the rider gets off, and its earliest arrival is the rider's latest departure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Forward,
    Backward,
}

impl Heading {
    pub fn opposite(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }

    /// From the rider's time to the search's, or back.
    #[inline]
    pub fn signed(self, time: i32) -> i32 {
        match self {
            Self::Forward => time,
            Self::Backward => -time,
        }
    }

    /// From a place among `count` stops or runs in the rider's order to its place in the search's, or back.
    #[inline]
    pub fn place(self, place: usize, count: usize) -> usize {
        match self {
            Self::Forward => place,
            Self::Backward => count - 1 - place,
        }
    }

    /// From a pair in the rider's order to the same in the search's, or back.
    #[inline]
    pub fn ordered<T>(self, [first, second]: [T; 2]) -> [T; 2] {
        match self {
            Self::Forward => [first, second],
            Self::Backward => [second, first],
        }
    }
}
