//! LLVM text is read, optimised and lowered, or refused.

#![no_main]

use std::sync::Arc;
use surety_ir::{Definition, Module, Program, Symbol};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(module) = Module::parse(text.to_owned()) else { return };
    let modules = vec![Arc::new(module)];
    for program in [Program::new(modules.clone(), |_| false), Program::checked(modules, |_| false)] {
        for symbol in (0..program.symbol_count()).map(Symbol) {
            if let Definition::Function(body) = program.definition(symbol) {
                assert!(!body.display(&program).to_string().is_empty());
            }
            program.fingerprint(symbol);
        }
    }
});
