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
