//! The `tripseal` command.

/// Exports and long answers make millions of small strings, and one thread frees what another made.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tripseal::run()
}
