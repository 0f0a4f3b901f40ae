//! The `tripseal` command.

fn main() -> std::process::ExitCode {
    tripseal::run()
}
