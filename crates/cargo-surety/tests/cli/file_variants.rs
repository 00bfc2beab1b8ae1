//! Files as people save them give the same verdicts as clean ones.

use crate::support::{Sandbox, text};
use crate::{MIXED, MIXED_VERDICTS, SAFE};

/// `ratio` is expected on `line`.
#[track_caller]
fn check(name: &str, code: &str, line: u32) {
    let sandbox = Sandbox::new();
    sandbox.write(name, code);
    let run = sandbox.check(&[name]);
    run.exits(1).has_verdicts(MIXED_VERDICTS);
    let ratio = run.result("ratio");
    assert_eq!((text(&ratio["file"]), &ratio["line"]), (name, &line.into()));
    assert_eq!(ratio["panics"][0]["location"], format!("{name}:{line}"));
    let excerpt = ratio["panics"][0]["excerpt"].as_array().unwrap();
    assert!(excerpt.contains(&MIXED.lines().next().into()), "{excerpt:?}");
}

#[test]
fn line_ends_and_marks() {
    check("a.rs", MIXED, 1);
    check("a.rs", &MIXED.replace('\n', "\r\n"), 1);
    check("a.rs", &format!("\u{feff}{MIXED}"), 1);
    check("a.rs", &format!("{MIXED}// no line break follows"), 1);
    check("a.rs", &format!("#!/usr/bin/env rust-script\n{MIXED}"), 2);
}

#[test]
fn inner_attributes() {
    check("a.rs", &format!("//! Docs.\n#![deny(warnings, missing_docs)]\n#![forbid(unsafe_code)]\n{MIXED}"), 4);
    check("a.rs", &format!("#![no_std]\n{MIXED}"), 2);
}

#[test]
fn test_modules_are_left_out() {
    let tests = "#[cfg(test)] mod tests { fn helper() { panic!() } #[test] fn it_works() { helper() } }\n#[test] fn loose() { panic!() }";
    check("a.rs", &format!("{MIXED}{tests}"), 1);
}

#[test]
fn awkward_paths() {
    for name in ["my code/a file.rs", "größe/数.rs", "1-a.b.rs", "it's \"here\", $HOME.rs", "std.rs"] {
        check(name, MIXED, 1);
    }
}

#[test]
fn a_main_function_is_one_like_any_other() {
    let run = Sandbox::with(format!("{MIXED}fn main() {{ println!(\"{{}}\", ratio(4, 2)); }}")).check(&["a.rs"]);
    run.has_verdicts(&[MIXED_VERDICTS, &["main VERIFIED"]].concat());
}

#[test]
fn names_outside_ascii() {
    let run = Sandbox::with("fn größe(näher: u8) -> u8 { 1 / näher }\nfn 半(数: u8) -> u8 { 数 / 2 }").check(&["a.rs"]);
    run.has_verdicts(&["größe BUG", "半 VERIFIED"]);
    assert_eq!(run.result("größe")["witness"][0], "näher = 0");
}

#[test]
fn either_edition() {
    Sandbox::with("fn old(gen: u8) -> u8 { 1 / gen }").check(&["a.rs"]).has_verdicts(&["old BUG"]);
    let chain = Sandbox::with("fn new(x: Option<u8>) -> u8 { if let Some(n) = x && n > 0 { 1 / n } else { 0 } }");
    chain.check(&["a.rs"]).has_verdicts(&["new VERIFIED"]);
    chain.check(&["a.rs", "--edition=2021"]).exits(2).complains(&["2024"]);
}

#[test]
fn folders_are_searched_in_order_without_target_and_hidden_folders() {
    let sandbox = Sandbox::new();
    for name in ["b.rs", "a/deep/c.rs", "target/no.rs", ".hidden/no.rs", "no.txt"] {
        sandbox.write(name, SAFE);
    }
    sandbox.write("types.rs", "struct Unit;");
    for arguments in [&[][..], &[".", "b.rs"]] {
        let run = sandbox.check(arguments);
        let files: Vec<_> = run.exits(0).results().iter().map(|result| result["file"].clone()).collect();
        assert_eq!(files, ["a/deep/c.rs", "b.rs"]);
    }
}

#[test]
fn a_module_is_checked_once_as_part_of_its_root() {
    let sandbox = Sandbox::new();
    sandbox.write("lib.rs", "mod inner;\nconst LIMIT: u8 = 2;");
    sandbox.write("inner.rs", "fn scale(x: u8) -> u8 { x / crate::LIMIT }");
    sandbox.check(&[]).exits(0).has_verdicts(&["inner::scale VERIFIED"]);
}

#[test]
fn an_absolute_path_keeps_the_line_that_calls_into_std() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/a.rs", "fn f(x: i32) -> i32 {\n    let low = 1;\n    x.clamp(low, x).pow(9)\n}\n");
    let path = sandbox.path("sub/a.rs").to_string_lossy().into_owned();
    let result = sandbox.check(&[&path]).result("f");
    let locations: Vec<_> = result["panics"].as_array().unwrap().iter().map(|panic| &panic["location"]).collect();
    assert_eq!(locations, [format!("{path}:3").as_str(); 2]);
}
