//! `cargo surety`, which equals `surety`.

fn main() -> std::process::ExitCode {
    let mut arguments = std::env::args_os().skip(1).peekable();
    // Cargo passes on the name of the subcommand.
    arguments.next_if(|first| first == "surety");
    cargo_surety::main(arguments)
}
