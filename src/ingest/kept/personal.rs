//! Tells a look-up's columns that may be about a person, or be free text. A wrong guess costs only a `--keep`.

use crate::ingest::parse::time::time;
use crate::model::kept::{column_name, is_kept_unasked};

/// Found anywhere in a heading, as in `DriverPhone`.
const STEMS: &str = "driver conduct chauffeur fahrer autista motorista pilot captain crew staff employee attendant \
    supervisor manager incharge person contact phone telefon mobile whatsapp email address licence license aadha \
    passport birth salary surname firstname lastname fullname remark comment description";
/// Too short to look for within other words.
const WORDS: &str = "tel mob cell mail pan ssn dob iban bank account guard helper cleaner clerk note notes reason by";
/// Whole headings, unlike `route_name`.
const NAMES: &str = "name nom nombre naam";
const TITLES: &str = "mr mrs ms dr shri smt herr frau";
const PHONE_DIGITS: usize = 8;
const SENTENCE_WORDS: usize = 8;

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ')
        .any(|known| known.eq_ignore_ascii_case(word))
}

pub fn may_be_personal<'a>(heading: &str, mut values: impl Iterator<Item = &'a str>) -> bool {
    let name = column_name(heading);
    let joined = name.replace('_', "");
    let is_by_heading = STEMS.split(' ').any(|stem| joined.contains(stem))
        || name.split('_').any(|word| is_among(word, WORDS))
        || is_among(&name, NAMES);
    !is_kept_unasked(heading) && (is_by_heading || values.any(is_personal_value))
}

fn is_personal_value(value: &str) -> bool {
    let is_address = value
        .split_once('@')
        .is_some_and(|(_, host)| host.contains('.'));
    let is_phone = |run: &str| {
        run.bytes().filter(u8::is_ascii_digit).count() >= PHONE_DIGITS
            && (!run.contains(['-', '.']) || time(run.trim()).is_none())
    };
    let mut runs = value.split(|c: char| !c.is_ascii_digit() && !" -.()+:".contains(c));
    let is_titled = value
        .split_once([' ', '.'])
        .is_some_and(|(first, _)| is_among(first, TITLES));
    is_address || is_titled || runs.any(is_phone) || value.split(' ').count() >= SENTENCE_WORDS
}
