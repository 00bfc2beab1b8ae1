//! Awkward files and bad input.

mod common;

use common::{Project, TOOLCHAIN, harnesses, replay};
use std::time::Duration;
use surety_rust::{Build, Error, Panic, Replay, ReplayLimits, Request};

const DIVIDE: &str = "fn divide(a: u8, b: u8) -> u8 { a / b }";

#[test]
fn surroundings_move_no_line() {
    let shadowing = "struct Vec; enum Option { Some, None } use Option::*; mod std {} macro_rules! vec { () => {} }";
    let cases = [
        ("\u{feff}#!/usr/bin/env é\r\n", "\r\n// no line break follows"),
        ("#![no_std] #![no_main] #![deny(warnings)] #![forbid(unsafe_code)] #![crate_name = \"other\"]\n", ""),
        ("#![no_std] #[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }\n", ""),
        ("#![no_implicit_prelude] #![crate_type = \"bin\"]\n", "\nfn main() {}"),
        ("fn old() { let gen = 1; }\n", ""),
        ("fn new(a: Option<u8>) { if let Some(a) = a && a > 1 {} }\n", ""),
        ("extern \"C\" { fn nowhere(); } fn calls() { unsafe { nowhere() } }\n", ""),
        ("\n", shadowing),
    ];
    for (before, after) in cases {
        let project = Project::new(&[("a folder=1/my file.rs", &format!("{before}{DIVIDE}{after}"))]);
        let build =
            project.build("a folder=1/my file.rs", &Request::default()).unwrap_or_else(|error| panic!("{error}"));
        let panic = panic_of(&build, "divide", &[7]);
        assert_eq!((panic.line, panic.call.as_str()), (2, "divide(7, 0)"), "{before}");
        assert_eq!(panic.witness(), ["a = 7", "b = 0"]);
        assert_eq!(panic.file, project.path("a folder=1/my file.rs").display().to_string());
        assert!((build.is_user_file)(&panic.file));
    }
}

#[test]
fn edition_2015_is_read() {
    let source = "mod a { pub struct S(pub u8); } mod b { use a::S; pub trait T { fn f(&mut [u8], Vec<(u8, ::a::S)>); }
                  pub fn async(s: S, t: &::std::fmt::Debug) { panic!() }
                  pub fn g<'a>(_: &Fn(u8) -> u8, _: &'a mut FnMut(), _: Box<Fn()>, _: &'a Fn()) {} }";
    let request = Request { edition: Some("2015".into()), ..Request::default() };
    let build = Project::new(&[("a.rs", source)]).build("a.rs", &request).unwrap();
    assert_eq!(panic_of(&build, "b::async", &[]).call, "crate::b::r#async(crate::a::S(0), &0u8)");
}

#[test]
fn witnesses_avoid_names_that_are_shadowed() {
    let source =
        "enum Mine { Some, None } use Mine::*; struct String; fn f(a: Option<std::string::String>) { panic!() }";
    let build = Project::new(&[("a.rs", source)]).build("a.rs", &Request::default()).unwrap();
    assert_eq!(panic_of(&build, "f", &[1]).call, "f(std::option::Option::Some(std::string::String::new()))");
}

#[test]
fn modules_and_included_files_are_found() {
    let root = "mod flat; mod folder; #[path = \"../far.rs\"] mod far; mod inline { mod deep; fn é() { panic!() } }\n\
                fn text() { panic!(include_str!(\"../message.txt\")) }";
    let files = [
        ("src/a.rs", root),
        ("src/flat.rs", "mod child; #[cfg(test)] mod missing;"),
        ("src/flat/child.rs", DIVIDE),
        ("src/folder/mod.rs", "include!(\"more.rs\");"),
        ("src/folder/more.rs", "\n\nfn included() { panic!() }"),
        ("src/inline/deep.rs", DIVIDE),
        ("far.rs", DIVIDE),
        ("message.txt", "from a file"),
    ];
    let project = Project::new(&files);
    let build = project.build("src/a.rs", &Request::default()).unwrap();
    let names: Vec<&str> = build.functions.iter().map(|function| function.name.as_str()).collect();
    assert_eq!(
        names,
        ["inline::é", "text", "flat::child::divide", "far::divide", "inline::deep::divide", "folder::included"]
    );
    for function in &build.functions {
        let panic = panic_of(&build, &function.name, &[]);
        assert_eq!((&panic.file, panic.line), (&function.file, function.line));
        assert!((build.is_user_file)(&panic.file) && build.source_path(&panic.file).is_file());
    }
    assert_eq!(panic_of(&build, "text", &[]).message, "from a file");
    assert_eq!(panic_of(&build, "flat::child::divide", &[]).call, "crate::flat::child::divide(0, 0)");
    assert!(files.iter().all(|(name, text)| std::fs::read_to_string(project.path(name)).unwrap() == *text));
}

#[test]
fn the_users_own_errors_are_shown_as_rustc_shows_them() {
    let cases = [
        ("fn f() -> u8 { \"\" }", "error[E0308]: mismatched types"),
        ("fn f(a: Missing) {}", "cannot find type `Missing`"),
        ("fn f( {", "unclosed delimiter"),
        ("mod absent;", "file not found for module `absent`"),
        ("fn f() {}\n/// Of nothing.", "expected item after doc comment"),
        ("unknown!();", "cannot find macro `unknown`"),
        ("fn f() { const { panic!(\"at compile time\") } }", "at compile time"),
    ];
    for (source, complaint) in cases {
        let outcome = Project::new(&[("a.rs", source)]).build("a.rs", &Request::default());
        let Err(Error::Compile { diagnostics, .. }) = outcome else { panic!("{source}: {:?}", outcome.err()) };
        assert!(diagnostics.contains(complaint) && !diagnostics.contains("surety"), "{diagnostics}");
    }
    assert!(matches!(Project::new(&[]).build("missing.rs", &Request::default()), Err(Error::Io { .. })));
    assert!(Project::new(&[("a.rs", "")]).build("a.rs", &Request::default()).unwrap().functions.is_empty());
}

#[test]
fn deaths_that_are_not_panics_are_told_apart() {
    let source =
        "fn recurse(a: u8) -> u8 { recurse(a) + 1 } fn allocate() { vec![1u8; 1 << 40]; } fn spin() { loop {} }
                  fn exit() { std::process::exit(0) } fn print() { println!(\"Returned\"); eprintln!(\"Error: no\") }";
    let build = Project::new(&[("a.rs", source)]).build("a.rs", &Request::default()).unwrap();
    let limits = ReplayLimits { time: Duration::from_secs(2), ..ReplayLimits::default() };
    let runs: Vec<Replay> = build.functions.iter().map(|it| build.replay(&harnesses(it)[0], &[], limits)).collect();
    let aborted = |reason: &str| Replay::Aborted(reason.to_owned());
    assert_eq!(
        runs,
        [
            aborted("the stack overflowed"),
            aborted("memory allocation of 1099511627776 bytes failed"),
            Replay::TimedOut,
            aborted("it ended the process with exit status: 0"),
            Replay::Returned,
        ]
    );
}

#[test]
fn the_library_is_built_once_and_again_if_damaged() {
    let cache = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| TOOLCHAIN.library(cache.path(), &|| ()).unwrap());
        }
    });
    let library = TOOLCHAIN.library(cache.path(), &|| panic!("it is built again")).unwrap();
    let stored = cache.path().join("library").join(library.key()).join("std.ir");
    drop(library);
    let whole = std::fs::read(&stored).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 1;
    std::fs::write(&stored, &damaged).unwrap();
    TOOLCHAIN.library(cache.path(), &|| ()).unwrap();
    assert!(std::fs::read(&stored).unwrap() != damaged);
}

fn panic_of(build: &Build, name: &str, tape: &[u128]) -> Panic {
    let function = build.functions.iter().find(|function| function.name == name).unwrap();
    match replay(build, &harnesses(function)[0], tape) {
        Replay::Panicked(panic) => panic,
        run => panic!("{name}: {run:?}"),
    }
}
