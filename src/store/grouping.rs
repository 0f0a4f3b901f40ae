//! How rows of `trips` are chosen and grouped.

/// A SQL expression over one column of `described`, in sql/scope/scoped.sql.
#[derive(Debug, Clone)]
pub struct Term {
    pub column: &'static str,
    pub sql: String,
}

impl Term {
    /// `{}` in `sql` stands for the column.
    pub fn new(column: &'static str, sql: &str) -> Self {
        Self {
            column,
            sql: sql.replace("{}", column),
        }
    }

    pub fn column(column: &'static str) -> Self {
        Self::new(column, "{}")
    }

    /// `{}` in `sql` stands for this term.
    pub fn within(&self, sql: &str) -> Self {
        Self {
            column: self.column,
            sql: sql.replace("{}", &self.sql),
        }
    }
}

/// What is worked out for each group. Each is a file of sql/figures/ that makes `tallied`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Counted,
    /// As much of that as a list needs.
    Rows,
    /// By two keys at most.
    Measured,
    /// As counted, with the trips that left far early.
    Standing,
    /// By route alone.
    Daily,
}

pub const MAX_KEYS: usize = 3;

#[derive(Debug, Clone)]
pub struct Grouping {
    pub measure: Measure,
    /// At most [`MAX_KEYS`]. With none, there is one group, whose key is `all`.
    pub keys: Vec<Term>,
    pub filters: Vec<Term>,
}

impl Grouping {
    pub fn counted(keys: impl IntoIterator<Item = Term>) -> Self {
        Self {
            measure: Measure::Counted,
            keys: keys.into_iter().collect(),
            filters: Vec::new(),
        }
    }

    pub fn rows(keys: impl IntoIterator<Item = Term>) -> Self {
        Self {
            measure: Measure::Rows,
            ..Self::counted(keys)
        }
    }

    pub fn measured(keys: impl IntoIterator<Item = Term>) -> Self {
        Self {
            measure: Measure::Measured,
            ..Self::counted(keys)
        }
    }

    pub fn by_route(measure: Measure) -> Self {
        Self {
            measure,
            ..Self::counted([Term::column("route_id")])
        }
    }

    pub fn only(mut self, filters: impl IntoIterator<Item = Term>) -> Self {
        self.filters.extend(filters);
        self
    }
}

/// Consecutive rows of `trips`, both ends included.
#[derive(Debug, Clone, Copy)]
pub struct RowRun {
    pub first: i64,
    pub last: i64,
}

impl RowRun {
    pub fn len(self) -> i64 {
        (self.last - self.first + 1).max(0)
    }
}
