//! The `surety` command.

fn main() -> std::process::ExitCode {
    cargo_surety::main(std::env::args_os().skip(1))
}
