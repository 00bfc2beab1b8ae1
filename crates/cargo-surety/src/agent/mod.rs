//! The `agent` command: a language model writes or repairs a function until it is proved.
//!
//! Each answer passes `guard` before it is compiled, and `judge` before it is shown.

mod arguments;
mod demands;
mod fix;
mod guard;
mod judge;
mod outcome;
mod prover;
mod write;

pub use arguments::Arguments;

use crate::{Status, files, terminal, workers};
use demands::Demands;
use outcome::Product;

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    // A worker's stack has room for parsing the most deeply nested code that the guard reads.
    workers::run(|| run_on_worker(&arguments))
}

fn run_on_worker(arguments: &Arguments) -> anyhow::Result<Status> {
    let mut model = arguments.llm.model()?;
    let demands = Demands::parse(arguments)?;
    surety_rust::Toolchain::detect()?;
    let outcome = match &arguments.fix {
        Some(path) => fix::run(path, arguments, &demands, &mut model)?,
        None => write::run(arguments, &demands, &mut model)?,
    };

    // The result is printed first, so that it is not lost if a file cannot be written.
    terminal::print(&if arguments.json { format!("{:#}\n", outcome.json()) } else { outcome.text() })?;
    let Some(accepted) = &outcome.accepted else { return Ok(Status::GateTripped) };
    match &accepted.product {
        Product::Code(_) => {
            arguments.out.iter().try_for_each(|out| files::write(out, &outcome.text()))?;
            if demands.postconditions.is_empty() && demands.examples.is_empty() {
                terminal::warning(
                    "nothing has checked that the function does what you asked; add --prove or --example",
                );
            } else if demands.examples.is_empty() && arguments.signature.is_none() {
                terminal::warning("the model chose the types that the conditions speak of; --signature fixes them");
            }
        }
        Product::Repair(change) if arguments.write => {
            change.apply()?;
            terminal::note(&format!("wrote {}", change.path.display()));
        }
        Product::Repair(_) => terminal::note("nothing was written; apply the diff, or give --write"),
        Product::Nothing => {}
    }
    Ok(Status::Passed)
}

/// What the model is told in every round. `shape` says what an answer consists of.
fn rules(shape: &str) -> String {
    format!(
        "You write Rust (edition 2021) that a verifier then checks for every input. It must never panic or loop for \
         ever: no overflow, division by zero, index out of range or failed unwrap, even for empty collections and \
         extreme values. Only the verifier's result counts.\n\
         Answer with one fenced block of code. {shape}\n{}",
        guard::rules()
    )
}

/// An answer may quote the faulty code before the mended one, and show a use of it afterwards.
fn pick_code(answer: &str) -> String {
    let mut blocks = surety_llm::code_blocks(answer);
    let defines_function = |block: &String| block.matches("fn ").count() > block.matches("fn main(").count();
    let is_test =
        |block: &String| block.trim_start().starts_with("#[cfg(test)]") || block.trim_start().starts_with("#[test]");
    let chosen = blocks.iter().rposition(|block| defines_function(block) && !is_test(block));
    blocks.swap_remove(chosen.unwrap_or(0))
}
