//! Witnesses as `#[test]` functions.

use super::{PanicKind, Report};
use crate::terminal::escape;
use std::collections::HashSet;

/// Marks a file as ours to overwrite.
pub const HEADER: &str = "// Written by `surety check --emit-tests`.";

/// A module for each source file. A test fails until its panic is mended, unless the panic is documented.
pub fn render(report: &Report) -> String {
    let mut text = format!("{HEADER} Each test fails until its panic is mended.\n");
    let mut modules = HashSet::new();
    for results in report.results.chunk_by(|a, b| a.path == b.path) {
        let mut names = HashSet::new();
        let mut tests = String::new();
        for (result, panic) in results.iter().flat_map(|result| result.panics.iter().map(move |panic| (result, panic)))
        {
            let name = fresh_identifier(&mut names, &format!("witness_{}", result.name));
            let expected = if panic.kind == PanicKind::Documented { "    #[should_panic]\n" } else { "" };
            let comment = escape(&format!("{}: {}", panic.site.location, panic.message));
            let call = &panic.call;
            tests += &format!(
                "\n    // {comment}\n    #[test]\n{expected}    fn {name}() {{\n        let _ = {call};\n    }}\n"
            );
        }
        if !tests.is_empty() {
            let module = fresh_identifier(&mut modules, "surety_witnesses");
            text += &format!("\n// This module belongs at the end of {}.\n", escape(&results[0].path));
            text += &format!(
                "#[cfg(test)]\n#[allow(unused, clippy::all)]\nmod {module} {{\n    use super::*;\n{tests}}}\n"
            );
        }
    }
    text
}

fn fresh_identifier(taken: &mut HashSet<String>, text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = words.join("_").to_lowercase();
    let candidates = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    candidates.into_iter().find(|name| taken.insert(name.clone())).expect("the numbers do not run out")
}
