//! The `refine` command: which of two C++ specifications implies the other?

mod arguments;
mod batch;
mod bounds;
mod compare;
mod interpret;
mod names;
mod pair;
mod replay;
mod report;
mod search;
mod selftest;
mod text;
mod tui;
mod values;
mod wording;

pub use self::arguments::{Arguments, shield_clauses};
use self::arguments::{Command, Flags, Format};
use self::compare::Options;
use self::interpret::Interpreter;
use self::pair::Pair;
use self::report::Comparison;
use crate::{Status, files, interrupt, terminal, workers};
use std::path::Path;
use surety_clang::cpp::Toolchain;

/// As in the tool whose formats these are, trouble other than bad usage gives the status 1.
const FAILED: Status = Status::GateTripped;

pub fn run(Arguments { command, flags }: Arguments) -> anyhow::Result<Status> {
    if let ignored @ [_, ..] = &flags.ignored()[..] {
        terminal::note(&format!("ignoring {}: Surety has an engine of its own", ignored.join(" and ")));
    }
    let interpreter = flags.prose.interpreter()?;
    let interpreter = interpreter.as_ref();
    let is_plain = matches!(command, Command::Selftest { .. } | Command::Tui { .. });
    anyhow::ensure!(interpreter.is_none() || !is_plain, "--interpret is for compare, quick and batch");
    let status = match &command {
        Command::Compare { file } => Pair::read(file).and_then(|pair| one(&pair, &stem(file), &flags, interpreter)),
        Command::Quick(quick) => {
            let pair = quick.pair()?;
            one(&pair, &pair.function.name, &flags, interpreter)
        }
        Command::Batch { dir } => batch::run(dir, &flags, interpreter),
        Command::Selftest { dir } => selftest::run(dir.as_deref(), &flags),
        Command::Tui { dir } => tui::run(dir.as_deref().unwrap_or(Path::new(".")), flags.options()),
    };
    interrupt::wait_if_interrupted();
    status.or_else(|error| {
        use surety_clang::Error::{NoClang, NotClang, OldClang};
        match error.downcast_ref() {
            Some(NoClang | NotClang(_) | OldClang { .. }) => {
                terminal::print_aside(&report::to_json(&serde_json::json!({ "error": error.to_string() })))?;
            }
            _ => terminal::error(&format!("{error:#}")),
        }
        Ok(FAILED)
    })
}

fn one(pair: &Pair, name: &str, flags: &Flags, interpreter: Option<&Interpreter>) -> anyhow::Result<Status> {
    let (toolchain, options) = (compare::toolchain(&compare::announce_build)?, flags.options());
    let comparison = compare_on_worker(&toolchain, pair, name, &options)?;
    interrupt::wait_if_interrupted();
    let comparison = interpret::add_prose(interpreter, pair, comparison);
    let json = report::to_json(&comparison);
    match flags.format {
        Format::Json => terminal::print(&json)?,
        Format::Text => terminal::print_styled(&(text::render(pair, &comparison) + &interpret::render(&comparison)))?,
    }
    if let Some(folder) = &options.work_dir {
        terminal::note(&format!("the generated C++ is in {}", folder.display()));
    }
    flags.out.iter().try_for_each(|path| files::write(path, &json))?;
    Ok(if flags.trips_gate(&comparison) { Status::GateTripped } else { Status::Passed })
}

/// A worker has the stack that the engine needs, and turns a panic into an error.
fn compare_on_worker(toolchain: &Toolchain, pair: &Pair, name: &str, options: &Options) -> anyhow::Result<Comparison> {
    workers::run(|| compare::compare(toolchain, pair, name, options))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
