#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tripseal::invariants::json_lines_parser(bytes));
