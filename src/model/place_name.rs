//! Names as people type them. Sealed files store these forms, so they must never change.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Lower case, without accents or punctuation, one space between words.
pub fn plain(name: &str) -> String {
    let mut plain = String::with_capacity(name.len());
    for letter in name.nfkd().flat_map(char::to_lowercase) {
        match letter {
            '\u{300}'..='\u{36f}' | '\'' | '’' => {}
            // Letters whose accent is not a separate mark.
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            // The marks of other scripts, such as Devanagari's vowel signs, are part of the spelling.
            _ if letter.is_alphanumeric() || is_combining_mark(letter) => plain.push(letter),
            _ => plain.push(' '),
        }
    }
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether each of `words` starts a word of `name`. Both are in [`plain`] form.
pub fn starts_words(words: &str, name: &str) -> bool {
    words
        .split(' ')
        .all(|word| name.split(' ').any(|own| own.starts_with(word)))
}

/// A route's loose form, without accents too.
pub fn route_key(name: &str) -> String {
    crate::model::id::route_key(&plain(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_punctuation_do_not_count() {
        assert_eq!(
            plain("  Gare de l’Est — Château-d'Eau"),
            "gare de lest chateau deau"
        );
        assert_eq!(plain("ŁÓDŹ Straße İzmir"), "lodz strasse izmir");
        assert_eq!(plain("अंधेरी पूर्व"), "अंधेरी पूर्व");
    }

    #[test]
    fn a_route_number_has_many_spellings() {
        assert_eq!(["R-09", "r9", "Route 9", "9"].map(route_key), ["#9"; 4]);
        assert_ne!(route_key("X9"), route_key("9"));
    }
}
