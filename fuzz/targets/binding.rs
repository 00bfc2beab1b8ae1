//! A binding, with its expressions, passes the gate or gets at least one fault.

#![no_main]

use surety_contract::{Json, Semantics, admit};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(binding) = Json::parse(text) else { return };
    for semantics in [Semantics::Compatible, Semantics::Strict] {
        assert!(admit(&binding, semantics).err().is_none_or(|faults| !faults.is_empty()));
    }
});
