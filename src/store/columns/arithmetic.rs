//! SQL's arithmetic on whole numbers, for what spans columns. There SQLite would meet a new set of values in every row.

use std::iter::Peekable;

use crate::store::block::NULL;
use crate::store::syntax::words;

/// SQL's NULL.
pub const NONE: i64 = i64::MIN;

/// A column's number.
pub fn wide(number: i32) -> i64 {
    if number == NULL { NONE } else { number.into() }
}

/// Those that bind loosest come first.
const SIGNS: [&[&str]; 4] = [
    &["=", "<>"],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];
const FUNCTIONS: [&str; 3] = ["coalesce", "min", "max"];

#[derive(Debug, Clone)]
pub enum Arithmetic {
    Number(i64),
    Column(usize),
    /// One of [`SIGNS`] or [`FUNCTIONS`].
    Pair(&'static str, Box<[Self; 2]>),
}

/// Gives the place of a column of numbers.
type Places<'a> = &'a dyn Fn(&str) -> Option<usize>;

impl Arithmetic {
    /// `None` for any other SQL.
    pub fn read(sql: &str, places: Places<'_>) -> Option<Self> {
        let mut words = words(sql).peekable();
        let whole = Self::joined(0, &mut words, places)?;
        words.next().is_none().then_some(whole)
    }

    fn joined<'a>(
        level: usize,
        words: &mut Peekable<impl Iterator<Item = &'a str>>,
        places: Places<'_>,
    ) -> Option<Self> {
        let Some(signs) = SIGNS.get(level) else {
            return Self::single(words, places);
        };
        let mut left = Self::joined(level + 1, words, places)?;
        while let Some(sign) = signs
            .iter()
            .find(|sign| words.peek().is_some_and(|word| word == *sign))
        {
            words.next();
            left = Self::Pair(
                sign,
                Box::new([left, Self::joined(level + 1, words, places)?]),
            );
        }
        Some(left)
    }

    fn single<'a>(
        words: &mut Peekable<impl Iterator<Item = &'a str>>,
        places: Places<'_>,
    ) -> Option<Self> {
        let word = words.next()?;
        if word == "-" {
            return Some(Self::Pair(
                "-",
                Box::new([Self::Number(0), Self::single(words, places)?]),
            ));
        }
        let function = FUNCTIONS.into_iter().find(|name| *name == word);
        if function.is_some() {
            words.next_if_eq(&"(")?;
        } else if word != "(" {
            return word
                .parse()
                .ok()
                .map(Self::Number)
                .or_else(|| places(word).map(Self::Column));
        }
        let mut inner = Self::joined(0, words, places)?;
        if let Some(function) = function {
            words.next_if_eq(&",")?;
            inner = Self::Pair(function, Box::new([inner, Self::joined(0, words, places)?]));
        }
        words.next_if_eq(&")").map(|_| inner)
    }

    /// On `length` rows, whose columns `column` gives.
    pub fn values(&self, length: usize, column: &dyn Fn(usize) -> Vec<i64>) -> Vec<i64> {
        let (sign, pair) = match self {
            Self::Number(number) => return vec![*number; length],
            Self::Column(place) => return column(*place),
            Self::Pair(sign, pair) => (*sign, pair),
        };
        let [a, b] = pair.each_ref().map(|side| side.values(length, column));
        match sign {
            "=" => both(a, b, |a, b| (a == b).into()),
            "<>" => both(a, b, |a, b| (a != b).into()),
            "<" => both(a, b, |a, b| (a < b).into()),
            "<=" => both(a, b, |a, b| (a <= b).into()),
            ">" => both(a, b, |a, b| (a > b).into()),
            ">=" => both(a, b, |a, b| (a >= b).into()),
            "+" => both(a, b, i64::wrapping_add),
            "-" => both(a, b, i64::wrapping_sub),
            "*" => both(a, b, i64::wrapping_mul),
            "/" => both(a, b, |a, b| a.checked_div(b).unwrap_or(NONE)),
            "%" => both(a, b, |a, b| a.checked_rem(b).unwrap_or(NONE)),
            "min" => both(a, b, i64::min),
            "max" => both(a, b, i64::max),
            _ => a
                .into_iter()
                .zip(b)
                .map(|(a, b)| if a == NONE { b } else { a })
                .collect(),
        }
    }
}

/// NULL where either is.
fn both(a: Vec<i64>, b: Vec<i64>, join: impl Fn(i64, i64) -> i64) -> Vec<i64> {
    let each = |(a, b)| {
        if a == NONE || b == NONE {
            NONE
        } else {
            join(a, b)
        }
    };
    a.into_iter().zip(b).map(each).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_sqlite_gives() {
        fn any(random: &mut fastrand::Rng, depth: u8) -> String {
            let mut side = || any(random, depth - 1);
            let [left, right] = match depth {
                0 => return ["a", "b", "-a", "0", "7", "-3"][random.usize(..6)].into(),
                _ => [side(), side()],
            };
            let sign = random.choice(SIGNS.concat()).unwrap();
            match random.usize(..8) {
                place @ 0..3 => format!("{}({left}, {right})", FUNCTIONS[place]),
                3 => format!("({left} {sign} {right})"),
                _ => format!("{left} {sign} {right}"),
            }
        }
        let connection = rusqlite::Connection::open_in_memory().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let sql = any(&mut random, 3);
            let row = [(); 2].map(|()| Some(random.i64(-9..9)).filter(|_| random.u8(..6) > 0));
            let query = format!("SELECT {sql} FROM (SELECT ?1 AS a, ?2 AS b)");
            let expected: Option<i64> =
                connection.query_row(&query, row, |row| row.get(0)).unwrap();
            let read = Arithmetic::read(&sql, &|name| "ab".find(name)).unwrap();
            let found = read.values(1, &|place| vec![row[place].unwrap_or(NONE)]);
            assert_eq!(found, [expected.unwrap_or(NONE)], "{sql} of {row:?}");
        }
    }
}
