#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tripseal::realtime_invariants::snapshots(bytes);
});
