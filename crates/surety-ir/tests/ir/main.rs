//! Tests of reading, translating and optimising, through the public interface.

mod arithmetic;
mod differential;
mod generate;
mod linking;
mod machine;
mod malformed;
mod optimiser;
mod sources;
mod translation;

use std::sync::Arc;

use surety_ir::{Body, Definition, Module, Program};

fn module(text: &str) -> Arc<Module> {
    Arc::new(Module::parse(text.into()).unwrap())
}

fn optimised(text: &str) -> Program {
    Program::new(vec![module(text)], |name| name.starts_with("kept"))
}

fn unoptimised(text: &str) -> Program {
    Program::unoptimised(vec![module(text)])
}

fn body<'p>(program: &'p Program, name: &str) -> &'p Body {
    match program.definition(program.lookup(name).unwrap()) {
        Definition::Function(body) => body,
        other => panic!("`{name}` is {other:?}"),
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// A seed for each round of a random test.
fn seeds(rounds: u64) -> impl Iterator<Item = u64> {
    let first = setting("SURETY_TEST_SEED", 0) << 32;
    first..first + rounds * setting("SURETY_TEST_SCALE", 1)
}
