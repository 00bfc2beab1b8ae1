//! Wrong and truncated text gives errors that name the cause, and never a panic.

use std::sync::Arc;

use surety_ir::{Definition, Module, Program, Symbol};

use crate::{generate, optimised, seeds, sources};

#[test]
fn faults_in_a_module_name_their_line() {
    for (text, expected) in [
        ("\nfn main() {}", "line 2 of the LLVM IR: expected a definition or declaration at `fn main() {}`"),
        ("define void @f() {\n  ret void\n", "line 1 of the LLVM IR: the function has no closing `}`"),
        ("define void @f() {\ndefine void @g() {\n}", "no closing `}`"),
        ("@g = private", "`global`, `constant` or `alias`"),
        ("target datalayout = \"E-m:e\"", "little-endian"),
        ("target datalayout = \"e-p:32:32\"", "64-bit pointers"),
        ("!99999999999 = !{}", "too large"),
    ] {
        let error = Module::parse(text.into()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn faults_in_a_definition_make_it_unreadable() {
    let function = |lines: &str| format!("define i8 @f(i1 %c) {{\n{lines}\n}}");
    for (text, expected) in [
        (function("ret i8 %missing"), "not defined"),
        (function("%a = add i8 %a, 1\nret i8 %a"), "not defined"),
        (function("br label %missing"), "`%missing` is not defined"),
        (function("%c = add i8 1, 1\nret i8 %c"), "defined twice"),
        (function("%a = add i8 1, 1"), "no terminator"),
        (function("br label %b\nb:\n%a = phi i8 [ 1, %b ]\nbr label %b"), "phi"),
        ("%t = type { %t }\n@f = global %t zeroinitializer".into(), "nested too deeply"),
        ("@f = global [2 x i8] c\"abc\"".into(), "3 bytes"),
        ("@f = global [9999999999999 x [9999999999999 x i8]] undef".into(), "too large"),
        ("@f = global i32 ptrtoint (ptr @f to i32)".into(), "computed from an address"),
        ("@f = alias i8, ptr @f".into(), "alias"),
    ] {
        let program = optimised(&text);
        let definition = program.definition(program.lookup("f").unwrap());
        assert!(matches!(definition, Definition::Unreadable(why) if why.contains(expected)), "{text}\n{definition:?}");
    }
}

/// Reads all that a text holds, and counts the faults that are reported.
fn faults(text: &[u8]) -> usize {
    let Ok(module) = Module::parse(String::from_utf8_lossy(text).into_owned()) else { return 1 };
    let program = Program::new(vec![Arc::new(module)], |_| false);
    let faults = |symbol| match program.definition(Symbol(symbol)) {
        Definition::Function(body) => {
            assert!(body.locations.iter().flatten().all(|&location| !program.frames(location).is_empty()));
            body.unsupported.len()
        }
        Definition::Unreadable(_) => 1,
        Definition::Global(_) | Definition::Missing => 0,
    };
    (0..program.symbol_count()).map(faults).sum()
}

#[test]
fn text_that_ends_within_a_function_is_an_error() {
    let text = sources::TEXT;
    for end in 0..text.len() {
        let is_inside = text[..end].matches("define").count() > text[..end].matches("\n}").count();
        assert!(faults(&text.as_bytes()[..end]) > 0 || !is_inside, "{}", &text[..end]);
    }
}

#[test]
fn random_damage_never_panics() {
    const TOKENS: &str = "i1 i8 i129 i256 ptr void float <2\tx\ti8> <3\tx\ti1> {} [0\tx\ti8] %a %s0 %b1 @f0 @table undef \
                          zeroinitializer -1 0 99999999999999999999 ( ) , \" ! é label";
    let tokens: Vec<_> = TOKENS.split(' ').collect();
    let (mut rounds, mut noticed) = (0, 0);
    for seed in seeds(700) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text = if seed % 8 == 0 { sources::TEXT.into() } else { generate::module(seed) };
        let mut words: Vec<_> = text.split(' ').collect();
        for _ in 0..rng.u8(1..6) {
            let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
            words[at] = match rng.u8(..3) {
                0 => words[other],
                1 => words[at].get(..rng.usize(..=words[at].len())).unwrap_or_default(),
                _ => tokens[rng.usize(..tokens.len())],
            };
        }
        rounds += 1;
        noticed += usize::from(faults(words.join(" ").as_bytes()) > 0);
    }
    assert!(noticed * 2 > rounds, "only {noticed} of {rounds} damaged texts were noticed");
}
