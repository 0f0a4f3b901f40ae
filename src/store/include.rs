//! Puts a file of `sql/` together with the others that it names.
//!
//! | In a file | Stands for |
//! | --- | --- |
//! | `{stops/gaps}` | The file `sql/stops/gaps.sql`. |
//! | `{percent(late, trips)}` | `sql/common/percent.sql`, whose first line names its arguments. Any file may take some. |
//! | `{if buses: SQL}` | That SQL where the program says that `buses` holds, and else nothing. `unless` is the reverse. |
//! | `{scoped}` | An argument of this file, or else a gap that the program fills. |
//!
//! A name that stands for nothing is an error. What a name stands for may hold other names, so order cannot matter.

use std::sync::LazyLock;

use foldhash::HashMap;
use include_dir::{Dir, include_dir};

use super::syntax::{closing, split};

static SQL: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/sql");

/// No file is this far down, unless it includes itself.
const MAX_DEPTH: usize = 16;

/// A name, and the SQL that it stands for.
pub type Fill = (&'static str, String);

/// Every file of `sql/`, by its path there.
pub fn sql_files() -> Vec<(String, &'static str)> {
    let files = SQL.files().chain(SQL.dirs().flat_map(Dir::files));
    let mut files: Vec<_> = files
        .filter_map(|file| {
            Some((
                file.path().to_str()?.replace('\\', "/"),
                file.contents_utf8()?,
            ))
        })
        .collect();
    files.sort_unstable();
    files
}

/// `text` with nothing left to fill, or what is wrong with it.
pub fn expand(text: &str, gaps: &[Fill]) -> Result<String, String> {
    let whole = Level {
        gaps,
        arguments: &[],
        depth: 0,
    };
    whole.expand(text)
}

#[derive(Clone, Copy)]
struct Level<'a> {
    gaps: &'a [Fill],
    /// Of the file in hand. They are expanded already.
    arguments: &'a [Fill],
    depth: usize,
}

impl Level<'_> {
    fn expand(self, mut text: &str) -> Result<String, String> {
        let mut whole = String::with_capacity(text.len());
        while let Some(start) = text.find('{') {
            let end = start + closing(&text[start..]).ok_or("a brace is never closed")?;
            whole += &text[..start];
            match &text[start + 1..end] {
                name if name.starts_with(char::is_lowercase) => whole += self.meaning(name)?.trim(),
                // JSON, such as '{}'.
                _ => whole += &text[start..=end],
            }
            text = &text[end + 1..];
        }
        Ok(whole + text)
    }

    fn meaning(self, name: &str) -> Result<String, String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("{{{name}}} includes itself"));
        }
        for (word, wanted) in [("if ", true), ("unless ", false)] {
            if let Some((gap, sql)) = name
                .strip_prefix(word)
                .and_then(|rest| rest.split_once(':'))
            {
                return match self.meaning(gap)?.is_empty() == wanted {
                    true => Ok(String::new()),
                    false => self.expand(sql),
                };
            }
        }
        if let Some((name, given)) = name.strip_suffix(')').and_then(|call| call.split_once('(')) {
            return self.call(name, given);
        }
        if let Some((_, sql)) = self.arguments.iter().find(|(own, _)| *own == name) {
            return Ok(sql.clone());
        }
        let mut fills = self.gaps.iter().filter(|(own, _)| *own == name);
        match (fills.next(), fills.next()) {
            (Some((_, sql)), None) => self.within(&[], sql),
            (Some(_), Some(_)) => Err(format!("{{{name}}} was filled twice")),
            _ if name.contains('/') => self.within(&[], file(name)?),
            _ => Err(format!("{{{name}}} was not filled")),
        }
    }

    /// The file's opening comment describes it in general, so it is left out.
    fn call(self, name: &str, given: &str) -> Result<String, String> {
        let mut text = match name.contains('/') {
            true => file(name)?,
            false => file(&format!("common/{name}"))?,
        };
        let declared = text.split(['(', ')']).nth(1).unwrap_or_default();
        let (names, given) = (split(declared, ","), split(given, ","));
        if names.len() != given.len() {
            return Err(format!("{name} takes {declared}"));
        }
        let arguments = names
            .into_iter()
            .zip(given)
            .map(|(name, sql)| Ok((name, self.expand(sql)?)))
            .collect::<Result<Vec<Fill>, String>>()?;
        while let Some((_, rest)) = text
            .strip_prefix("--")
            .and_then(|line| line.split_once('\n'))
        {
            text = rest;
        }
        self.within(&arguments, text)
    }

    fn within(self, arguments: &[Fill], text: &str) -> Result<String, String> {
        let inner = Level {
            gaps: self.gaps,
            arguments,
            depth: self.depth + 1,
        };
        inner.expand(text)
    }
}

fn file(name: &str) -> Result<&'static str, String> {
    // The folder's own search compares paths one by one, which showed in a small question's time.
    static BY_NAME: LazyLock<HashMap<String, &str>> =
        LazyLock::new(|| sql_files().into_iter().collect());
    BY_NAME
        .get(&format!("{name}.sql"))
        .copied()
        .ok_or_else(|| format!("there is no sql/{name}.sql"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_filled_in_any_order() {
        let mut gaps = [
            ("a", "{b} + 1".into()),
            ("b", "{percent(f(x, y), 2)}".into()),
        ];
        let whole = "'{}', (2000 * (f(x, y)) + (2)) / (2 * (2)) / 10.0 + 1";
        assert_eq!(expand("'{}', {a}", &gaps).unwrap(), whole);
        gaps.reverse();
        assert_eq!(expand("'{}', {a}", &gaps).unwrap(), whole);
    }

    #[test]
    fn a_name_that_stands_for_nothing_is_an_error() {
        let gaps = [("a", "{a}".into()), ("b", "1".into()), ("b", "2".into())];
        for (text, error) in [
            ("{a}", "{a} includes itself"),
            ("{b}", "{b} was filled twice"),
            ("{c}", "{c} was not filled"),
            ("{stops/none}", "there is no sql/stops/none.sql"),
            ("{percent(1)}", "percent takes part, whole"),
        ] {
            assert_eq!(expand(text, &gaps).unwrap_err(), error);
        }
    }
}
