//! What the parsers must do with any bytes at all. The fuzz targets and the property tests share these.

use std::ops::ControlFlow;

use super::parse::date::DateOrder;
use super::parse::{number, time};
use super::read::decode::read_text;
use super::read::delimited::{DELIMITERS, DelimitedReader};
use super::read::json_lines::JsonLines;
use crate::model::day::{DAY_S, DateRange, Day};

/// Nothing panics, and whatever is read is a real date, clock and offset.
pub fn time_parser(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (cell, pattern) = text.split_once('\n').unwrap_or((&text, "%d.%m.%Y %H%M"));
    for read in [
        time::time(cell),
        time::hhmm(cell),
        time::by_pattern(cell, pattern),
    ]
    .into_iter()
    .flatten()
    {
        assert!(
            read.clock_s
                .is_none_or(|clock| (0..2 * DAY_S).contains(&clock.into()))
        );
        assert!(read.offset_min.is_none_or(|offset| offset.abs() < 100 * 60));
        for day in DateOrder::ALL
            .iter()
            .filter_map(|&order| read.date?.in_order(order))
        {
            assert!((1..50_000).contains(&day.0) && Day::parse(&day.to_string()) == Some(day));
        }
    }
    let _ = (
        time::since_1900(cell),
        number::whole(cell),
        number::duration_s(cell, 60.0),
        DateRange::parse(cell, Some(Day(20_000))),
    );
}

type Records = Vec<(u32, bool, Vec<String>)>;

fn records(blocks: &[&str], delimiter: u8) -> Option<Records> {
    let mut parser = DelimitedReader::new(delimiter, Some(3));
    let mut found = Vec::new();
    for (place, block) in blocks.iter().enumerate() {
        let batch = parser
            .read((*block).to_owned(), place + 1 == blocks.len())
            .ok()?;
        found.extend(batch.records().map(|record| {
            (
                record.line,
                record.open_quote,
                record.cells().map(Into::into).collect(),
            )
        }));
    }
    Some(found)
}

/// Nothing panics, no text is lost, and where the blocks happen to end makes no difference.
pub fn dialect_parser(bytes: &[u8]) {
    let Ok(text) = read_text(bytes) else { return };
    for delimiter in DELIMITERS {
        let Some(whole) = records(&[&text], delimiter) else {
            continue;
        };
        assert!(whole.is_sorted_by(|a, b| a.0 < b.0));
        let letters = |text: &str| {
            text.chars()
                .filter(|c| c.is_alphanumeric())
                .collect::<String>()
        };
        assert_eq!(
            whole
                .iter()
                .flat_map(|record| &record.2)
                .map(|cell| letters(cell))
                .collect::<String>(),
            letters(&text)
        );
        assert_eq!(
            records(&text.split_inclusive('\n').collect::<Vec<_>>(), delimiter),
            Some(whole)
        );
    }
}

/// Nothing panics, and after the header each line is one record, under its own number.
pub fn json_lines_parser(bytes: &[u8]) {
    let Ok(text) = read_text(bytes) else { return };
    let mut reader = JsonLines::default();
    // Only text with a first line is taken for JSON Lines.
    if text.is_empty() || reader.learn_keys(&text).is_err() {
        return;
    }
    reader.knows_all = true;
    let mut lines = Vec::new();
    let _ = reader.rewound().read(&text, &mut |batch| {
        lines.extend(batch.records().map(|record| record.line));
        ControlFlow::Continue(())
    });
    assert!(lines.into_iter().eq(0..=text.lines().count() as u32));
}

#[cfg(test)]
mod tests {
    use chrono::{DateTime, FixedOffset, Timelike};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const DATES: [(&str, DateOrder); 8] = [
        ("%Y-%m-%dT", DateOrder::Dmy),
        ("%Y/%-m/%-d ", DateOrder::Mdy),
        ("%d/%m/%Y ", DateOrder::Dmy),
        ("%-m/%-d/%y, ", DateOrder::Mdy),
        ("%-d.%-m.%Y ", DateOrder::Dmy),
        ("%y-%m-%d ", DateOrder::Ymd),
        ("%a %-d %b %Y ", DateOrder::Mdy),
        ("%B %-d, %Y ", DateOrder::Dmy),
    ];
    const CLOCKS: [&str; 4] = [
        "%H:%M:%S%:z",
        "%-H:%M:%S%.3f %z",
        "%I:%M:%S %p %:z",
        "%-I:%M:%S\u{202f}%P UTC%:z",
    ];

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_time_that_chrono_wrote_reads_back(unix in 200_000_i64..3_100_000_000, quarters in -48..=56, date in 0..8_usize, clock in 0..4_usize) {
            let at = DateTime::from_timestamp(unix, 250_000_000).unwrap().with_timezone(&FixedOffset::east_opt(quarters * 900).unwrap());
            let read = time::time(&at.format(&format!("{}{}", DATES[date].0, CLOCKS[clock])).to_string()).unwrap();
            prop_assert_eq!(read.date.unwrap().in_order(DATES[date].1), Some(at.date_naive().into()));
            prop_assert_eq!((read.clock_s, read.offset_min), (Some(at.num_seconds_from_midnight() as i32), Some(quarters as i16 * 15)));
        }

        #[test]
        fn an_iso_time_is_real_exactly_when_chrono_says_so(text in "20[0-9]{2}-[01][0-9]-[0-3][0-9]T(0[0-9]|1[0-9]|2[0-35-9]):[0-6][0-9]:([0-5][0-9]|6[1-9])Z") {
            prop_assert_eq!(time::time(&text).is_some(), DateTime::parse_from_rfc3339(&text).is_ok());
        }

        #[test]
        fn any_text_is_safe_as_a_time(text in "[0-9]{0,9}([-/.:T +,Zé０]|pm|Jun|[0-9]{1,4}){0,12}") {
            time_parser(text.as_bytes());
        }

        #[test]
        fn a_table_that_the_csv_crate_wrote_reads_back(
            table in prop::collection::vec(prop::collection::vec("([a-c\"é,;|]([a-c\" é,;|\t\r\n]{0,20}[a-c\"])?)?", 3), 1..6),
            delimiter in prop::sample::select(DELIMITERS.to_vec()),
        ) {
            let mut writer = csv::WriterBuilder::new().delimiter(delimiter).terminator(csv::Terminator::CRLF).from_writer(Vec::new());
            table.iter().for_each(|row| writer.write_record(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let read: Vec<Vec<String>> = records(&[&text], delimiter).unwrap().into_iter().map(|record| record.2).collect();
            prop_assert_eq!(read, table);
        }

        #[test]
        fn any_bytes_are_safe_as_a_table(bytes in prop::collection::vec(prop::sample::select(b"\"\",,;\t\r\n\n a8:05\0\xff\xfe\xc3\xa9".to_vec()), 0..60)) {
            dialect_parser(&bytes);
        }

        #[test]
        fn any_text_is_safe_as_json_lines(text in r#"(\{("[ab]":(1|null|"x"|\{"a":\[\]\}),?){0,3}\}?\r?\n?){0,6}"#) {
            json_lines_parser(text.as_bytes());
        }
    }
}
