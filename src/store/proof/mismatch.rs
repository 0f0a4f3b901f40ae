//! What the proofs found wrong.

use std::fmt::Display;

use crate::model::words::clip;

#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("in {table}, {what}")]
    InTable { table: String, what: String },
    #[error("a value cannot be read ({0})")]
    Unreadable(String),
}

pub type Proved<T = ()> = Result<T, Box<Mismatch>>;

impl Mismatch {
    #[cold]
    pub fn new(table: &str, what: impl Display) -> Box<Self> {
        Box::new(Self::InTable {
            table: clip(table),
            what: what.to_string(),
        })
    }

    /// Blames `table`, unless another is blamed already.
    pub fn within(self: Box<Self>, table: &str) -> Box<Self> {
        match *self {
            Self::InTable { .. } => self,
            Self::Unreadable(_) => Self::new(table, self),
        }
    }
}

impl From<rusqlite::Error> for Box<Mismatch> {
    fn from(error: rusqlite::Error) -> Self {
        Self::new(Mismatch::Unreadable(error.to_string()))
    }
}

impl From<rusqlite::types::FromSqlError> for Box<Mismatch> {
    fn from(error: rusqlite::types::FromSqlError) -> Self {
        rusqlite::Error::from(error).into()
    }
}

/// Returns a [`Mismatch`] in a table, with a formatted message.
macro_rules! mismatch {
    ($table:expr, $($what:tt)*) => {
        return Err($crate::store::proof::mismatch::Mismatch::new($table, format_args!($($what)*)))
    };
}

/// Returns a [`Mismatch`] unless the condition holds.
macro_rules! require {
    ($holds:expr, $($otherwise:tt)*) => {
        if !$holds {
            $crate::store::proof::mismatch::mismatch!($($otherwise)*);
        }
    };
}

pub(crate) use {mismatch, require};
