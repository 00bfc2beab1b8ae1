//! Witnesses as `#[test]` functions.

use super::{FunctionResult, Panic, PanicKind, Report};
use crate::terminal::escape;
use std::collections::{BTreeMap, HashSet};

/// Marks a file as ours to overwrite.
pub const HEADER: &str = "// Written by `surety check --emit-tests`.";

/// A module of tests for each module of the user's, since a call may name what is private to it.
pub fn render(report: &Report) -> String {
    let mut modules = BTreeMap::<_, Vec<_>>::new();
    for result in report.results.iter().filter(|result| !result.panics.is_empty()) {
        modules.entry((&result.path, module_of(&result.name))).or_default().push(result);
    }
    let mut text = format!("{HEADER} Each test fails until its panic is mended.\n");
    let mut module_names = HashSet::new();
    for ((path, _), results) in modules {
        let mut names = HashSet::new();
        let panics = results.iter().flat_map(|result| result.panics.iter().map(move |panic| (result, panic)));
        let tests: String = panics.map(|(result, panic)| test(&mut names, result, panic)).collect();
        let place = escape(&format!("{path}, at the end of the module that defines `{}`", results[0].name));
        let name = fresh_identifier(&mut module_names, "surety_witnesses");
        text += &format!("\n// This belongs in {place}.\n#[cfg(test)]\n#[allow(unused, clippy::all)]\n");
        text += &format!("mod {name} {{\n    use super::*;\n{tests}}}\n");
    }
    text
}

fn test(taken: &mut HashSet<String>, result: &FunctionResult, panic: &Panic) -> String {
    let name = fresh_identifier(taken, &format!("witness_{}", result.name));
    let comment = escape(&format!("{}: {}", panic.site.location, panic.message));
    let expected = if panic.kind == PanicKind::Documented { "    #[should_panic]\n" } else { "" };
    let call = &panic.call;
    format!("\n    // {comment}\n    #[test]\n{expected}    fn {name}() {{\n        let _ = {call};\n    }}\n")
}

/// The modules that lead a function's name, which are told from types by their case.
fn module_of(name: &str) -> Vec<&str> {
    let mut segments: Vec<_> = name.trim_start_matches(['<', '&']).split("::").collect();
    segments.pop();
    let is_module = |segment: &&str| !segment.contains(|c: char| c.is_uppercase() || c == ' ' || c == '<');
    segments.into_iter().take_while(is_module).collect()
}

fn fresh_identifier(taken: &mut HashSet<String>, text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = words.join("_").to_lowercase();
    let candidates = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    candidates.into_iter().find(|name| taken.insert(name.clone())).expect("the numbers do not run out")
}
