//! Just enough of SQL's syntax to take the program's own queries apart. Users' SQL never comes here.

/// A word, a number, a parameter, a string or a sign.
#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// How many brackets, and `CASE`s, it is inside. A bracket is not inside itself.
    pub depth: usize,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }
}

/// Without comments and spaces.
pub fn tokens(sql: &str) -> impl Iterator<Item = Token<'_>> {
    let bytes = sql.as_bytes();
    let is_of_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte > 127;
    let until = move |from: usize, ends: &dyn Fn(u8) -> bool| {
        let length = bytes[from..].iter().position(|&byte| ends(byte));
        length.map_or(bytes.len(), |length| from + length)
    };
    let (mut end, mut depth) = (0, 0_usize);
    std::iter::from_fn(move || {
        loop {
            let start = end + bytes[end..].iter().position(|byte| *byte > b' ')?;
            end = match bytes[start..] {
                [b'-', b'-', ..] => {
                    end = until(start, &|byte| byte == b'\n');
                    continue;
                }
                [b'\'', ..] => bytes.len().min(until(start + 1, &|byte| byte == b'\'') + 1),
                [b'<' | b'>', b'=' | b'>' | b'<', ..] => start + 2,
                [first, ..] if first == b':' || is_of_word(first) => {
                    until(start + 1, &|byte| !is_of_word(byte))
                }
                _ => start + 1,
            };
            let text = &sql[start..end];
            depth = depth.saturating_sub(matches!(text, ")" | "}" | "END").into());
            let token = Token { text, start, depth };
            depth += usize::from(matches!(text, "(" | "{" | "CASE"));
            return Some(token);
        }
    })
}

/// Where the bracket that `sql` starts with is closed.
pub fn closing(sql: &str) -> Option<usize> {
    let mut inside = tokens(sql).skip(1);
    Some(inside.find(|token| token.depth == 0)?.start)
}

/// The parts between each `separator` that is outside brackets, without the comments and spaces around them.
pub fn split<'a>(sql: &'a str, separator: &str) -> Vec<&'a str> {
    let all: Vec<Token<'_>> = tokens(sql).collect();
    let mut is_in_between = false;
    let parts = all.split(|token| match token.text {
        _ if token.depth > 0 => false,
        "BETWEEN" => {
            is_in_between = true;
            false
        }
        "AND" if std::mem::take(&mut is_in_between) => false,
        text => text == separator,
    });
    parts
        .filter_map(|part| Some(&sql[part.first()?.start..part.last()?.end()]))
        .collect()
}

pub fn words(sql: &str) -> impl Iterator<Item = &str> {
    tokens(sql).map(|token| token.text)
}

/// What is inside the brackets, where `sql` is `name(...)` and no more.
pub fn inside<'a>(name: &str, sql: &'a str) -> Option<&'a str> {
    let bracketed = sql.strip_prefix(name)?.trim();
    let inner = bracketed.strip_prefix('(')?.strip_suffix(')')?;
    (closing(bracketed)? == bracketed.len() - 1).then(|| inner.trim())
}

/// The conditions that must all hold.
pub fn conjuncts(sql: &str) -> Vec<&str> {
    if let Some(inner) = inside("", sql) {
        return match words(inner).next() {
            Some("SELECT") => vec![sql],
            _ => conjuncts(inner),
        };
    }
    match split(sql, "AND") {
        parts if parts.len() < 2 => parts,
        _ if split(sql, "OR").len() > 1 => vec![sql],
        parts => parts.into_iter().flat_map(conjuncts).collect(),
    }
}

/// One table of a `WITH` list.
#[derive(Debug, Clone)]
pub struct Step {
    pub comment: String,
    pub name: String,
    /// Its own list of columns, in brackets, if it has one.
    pub columns: String,
    /// `MATERIALIZED`, `NOT MATERIALIZED` or nothing.
    pub hint: String,
    pub body: String,
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let head = [&self.name, &self.columns, "AS", &self.hint];
        let head = Vec::from_iter(head.into_iter().filter(|part| !part.is_empty()));
        write!(f, "{}{} ({})", self.comment, head.join(" "), self.body)
    }
}

/// A statement that opens with `WITH`.
#[derive(Debug, Clone)]
pub struct Query {
    pub comment: String,
    pub steps: Vec<Step>,
    /// All that follows the steps.
    pub last: String,
}

impl Query {
    pub fn read(sql: &str) -> Option<Self> {
        let mut outer = tokens(sql).filter(|token| token.depth == 0).peekable();
        let with = outer.next().filter(|token| token.text == "WITH")?;
        let mut before = outer
            .next_if(|token| token.text == "RECURSIVE")
            .unwrap_or(with);
        let mut steps = Vec::new();
        loop {
            let name = outer.next()?;
            let link = outer.find(|token| token.text == "AS")?;
            let (open, close) = (outer.find(|token| token.text == "(")?, outer.next()?);
            steps.push(Step {
                comment: sql[before.end()..name.start].trim_start().into(),
                name: name.text.into(),
                columns: sql[name.end()..link.start].trim().into(),
                hint: sql[link.end()..open.start].trim().into(),
                body: sql[open.end()..close.start].into(),
            });
            let Some(comma) = outer.next_if(|token| token.text == ",") else {
                return Some(Self {
                    comment: sql[..with.start].into(),
                    steps,
                    last: sql[close.end()..].trim_start().into(),
                });
            };
            before = comma;
        }
    }

    pub fn step(&self, name: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.name == name)
    }

    /// The steps that `sql` names, and those that they do, in order.
    pub fn needed_by(&self, sql: &str) -> Vec<&Step> {
        let mut is_needed = vec![false; self.steps.len()];
        let mut unread = vec![sql];
        while let Some(sql) = unread.pop() {
            for word in words(sql) {
                let place = self.steps.iter().position(|step| step.name == word);
                if let Some(place) = place.filter(|&place| !is_needed[place]) {
                    is_needed[place] = true;
                    unread.push(&self.steps[place].body);
                }
            }
        }
        let steps = self.steps.iter().zip(is_needed);
        steps
            .filter_map(|(step, is_needed)| is_needed.then_some(step))
            .collect()
    }

    /// A whole statement, of `last` and the steps that it needs.
    pub fn ending_in(&self, last: &str) -> String {
        with(self.needed_by(last), last)
    }
}

pub fn with<'a>(steps: impl IntoIterator<Item = &'a Step>, last: &str) -> String {
    let steps = Vec::from_iter(steps.into_iter().map(Step::to_string));
    match steps.is_empty() {
        true => last.into(),
        false => format!("WITH {}\n{last}", steps.join(",\n")),
    }
}

/// A `SELECT` with `FROM`, and no other clause but `WHERE` and `GROUP BY`.
pub struct Select<'a> {
    /// Each expression, and its name.
    pub items: Vec<(&'a str, &'a str)>,
    pub from: &'a str,
    pub filter: &'a str,
    pub groups: Vec<&'a str>,
}

impl<'a> Select<'a> {
    pub fn read(sql: &'a str) -> Option<Self> {
        const CLAUSES: &str = "SELECT FROM WHERE GROUP \
            WITH DISTINCT HAVING WINDOW ORDER LIMIT UNION EXCEPT INTERSECT VALUES";
        let mut clauses = [""; 4];
        let mut end = sql.len();
        let outer = Vec::from_iter(tokens(sql).filter(|token| token.depth == 0));
        for token in outer.iter().rev() {
            if let Some(place) = CLAUSES.split(' ').position(|clause| clause == token.text) {
                *clauses.get_mut(place)? = sql[token.end()..end].trim();
                end = token.start;
            }
        }
        let [items, from, filter, groups] = clauses;
        let item = |item: &'a str| match split(item, "AS")[..] {
            [sql, name] => (sql, name),
            _ => (item, item),
        };
        Some(Self {
            items: split(items, ",").into_iter().map(item).collect(),
            from: split(from, ";").pop()?,
            filter,
            groups: split(groups.trim_start_matches("BY"), ","),
        })
    }
}
