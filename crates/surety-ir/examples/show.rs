//! Prints the functions of a `.ll` file whose names contain some text, or with no text a summary of them all.
//!
//!     cargo run --release --example show -- [--unoptimised] FILE [TEXT]

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use surety_ir::{Definition, Module, Program, Symbol};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).peekable();
    let is_unoptimised = arguments.next_if_eq("--unoptimised").is_some();
    let path = arguments.next().ok_or("usage: show [--unoptimised] FILE [TEXT]")?;
    let text = std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
    let start = Instant::now();
    let modules = vec![Arc::new(Module::parse(text)?)];
    let program = if is_unoptimised { Program::unoptimised(modules) } else { Program::new(modules, |_| false) };
    match arguments.next() {
        Some(wanted) => show(&program, &wanted)?,
        None => {
            println!("indexed in {:.1?}", start.elapsed());
            summarise(&program);
        }
    }
    Ok(())
}

fn symbols(program: &Program) -> impl Iterator<Item = Symbol> {
    (0..program.symbol_count()).map(Symbol)
}

fn show(program: &Program, wanted: &str) -> Result<(), String> {
    let is_wanted = |&symbol: &Symbol| program.name(symbol) == wanted || program.demangled(symbol).contains(wanted);
    let found: Vec<_> = symbols(program).filter(|&symbol| program.is_function(symbol)).filter(is_wanted).collect();
    for &symbol in &found {
        println!("{}", program.demangled(symbol));
        match program.definition(symbol) {
            Definition::Function(body) => println!("{}", body.display(program)),
            other => println!("{other:?}\n"),
        }
    }
    if found.is_empty() { Err(format!("no function's name contains `{wanted}`")) } else { Ok(()) }
}

fn summarise(program: &Program) {
    let start = Instant::now();
    let (mut functions, mut instructions, mut slots) = (0, 0, 0);
    for symbol in symbols(program) {
        match program.definition(symbol) {
            Definition::Function(body) => {
                functions += 1;
                instructions += body.instructions.len();
                slots += body.slots.len();
                for what in &body.unsupported {
                    println!("unsupported in {}: {what}", program.demangled(symbol));
                }
            }
            Definition::Unreadable(why) => println!("unreadable {}: {why}", program.demangled(symbol)),
            Definition::Global(_) | Definition::Missing => {}
        }
    }
    println!("{functions} functions, {instructions} instructions and {slots} slots in {:.1?}", start.elapsed());
}
