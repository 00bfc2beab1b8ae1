use super::*;

const AVERAGE: &str = "fn average(xs: &[i32]) -> i32";

fn admit(code: &str, signature: Option<&str>, condition: &str) -> Result<String, String> {
    let signature: Option<syn::Signature> = signature.map(|text| syn::parse_str(text).unwrap());
    let name = signature.as_ref().map(|signature| signature.ident.to_string());
    let expected = Expected { name, signature, words: words(condition.parse().unwrap()) };
    admit_file(code, &expected).map(|function| function.sig.ident.to_string())
}

#[track_caller]
fn assert_refused(outcome: Result<String, String>, code: &str, why: &str) {
    let refusal = outcome.expect_err(code);
    assert!(refusal.contains(why), "{code}\nwas refused with: {refusal}");
}

#[test]
fn ordinary_code_is_admitted() {
    let code = r##"
        //! Parsing.
        use std::collections::{HashMap, hash_map::Entry};
        use ::std::{cmp::{self, Ordering}, fmt, time::Duration};
        const LIMIT: usize = std::mem::size_of::<u64>();
        static NAMES: [&'static str; 2] = ["unsafe", r#"include!("x") #[path]"#];
        #[derive(Clone, Debug, Default, PartialEq)]
        pub enum ParseError { #[default] Empty }
        impl fmt::Display for ParseError {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "empty") }
        }
        impl std::error::Error for ParseError {}
        #[inline(always)] #[allow(clippy::all)]
        fn helper(x: &'static mut i32, all: impl Iterator<Item = i32>) -> bool { *x != (1) && !(all.sum::<i32>() > 0) }
        /// Parses. It needs no `unsafe`.
        #[must_use]
        pub fn parse(text: &str) -> Result<Vec<f64>, Box<dyn std::error::Error>> {
            // extern mod env!("HOME")
            if !(text.is_empty()) { return ::std::result::Result::Ok(vec![f64::MAX, std::f64::consts::PI]); }
            while !{ matches!(cmp::max(1, 2), 2) } {}
            Err(Box::new(ParseError::Empty))
        }
    "##;
    assert_eq!(admit(code, None, "parse(text) == Err(ParseError::Empty)"), Ok("parse".to_owned()));
    assert!(admit("fn average(mut xs: &[i32],) -> i32 { 0 } fn sum() {}", Some(AVERAGE), "").is_ok());
}

/// Each is tried as it stands, and within the arguments of an allowed macro, where no parser looks.
#[test]
fn what_could_reach_outside_is_refused_at_any_depth() {
    let statements = [
        ("unsafe { }", "`unsafe`"),
        ("extern \"C\" { fn f(); }", "`extern`"),
        ("extern crate alloc;", "`extern`"),
        ("mod other;", "`mod`"),
        ("#[path = \"a.rs\"] mod other;", "attribute"),
        ("macro_rules! vec { () => {} }", "`macro_rules`"),
        ("include!(\"a.rs\");", "`include!`"),
        ("include_str ! [\"a\"];", "`include_str!`"),
        ("r#include_bytes!{\"a\"};", "`include_bytes!`"),
        ("env /* */ !(\"A\");", "`env!`"),
        ("let _ = !option_env!(\"A\");", "`option_env!`"),
        ("r#if!(x);", "`if!`"),
        ("format!(concat!(\"a\"));", "`concat!`"),
        ("std::arch::asm!(\"nop\");", "`std::arch::asm`"),
        ("global_asm!(\"\");", "`global_asm!`"),
        ("thread_local!(static A: u8 = 0);", "`thread_local!`"),
        ("use std::include as vec;", "renamed"),
        ("use std::{cmp::{max as min}};", "renamed"),
        ("use std as s;", "renamed"),
        ("use std::*;", "glob"),
        ("use std::{cmp, fs};", "allowed parts"),
        ("use std::{self};", "allowed parts"),
        ("use std::time;", "allowed parts"),
        ("use std::prelude::v1::env;", "allowed parts"),
        ("use {std::fs};", "only `std`"),
        ("use rand::Rng;", "only `std`"),
        ("::rand::random();", "`rand::`"),
        ("r#std::r#process::exit(0);", "allowed parts"),
        ("core::hint::black_box(0);", "allowed parts"),
        ("std::time::Instant::now();", "allowed parts"),
        ("if cfg!(debug_assertions) {}", "`cfg!`"),
        ("assert!(a.len() < 5000);", "`assert!`"),
        ("debug_assert!(true);", "`debug_assert!`"),
        ("#[cfg(not(debug_assertions))] f();", "attribute"),
        ("#[cfg_attr(all(), inline)] fn g() {}", "attribute"),
        ("#[link_section = \".init_array\"] static A: u8 = 0;", "attribute"),
        ("#[no_mangle] fn malloc() {}", "attribute"),
        ("#[export_name = \"a\"] fn g() {}", "attribute"),
        ("#[r#inline] fn g() {}", "attribute"),
        ("#[test] fn g() {}", "attribute"),
        ("#[derive(serde::Serialize)] struct A;", "attribute"),
        ("#[doc = include_str!(\"a\")] fn g() {}", "attribute"),
        ("#![feature(rustc_private)]", "attribute"),
        ("/// ```\nfn g() {}", "doc comment"),
        ("#[doc = \"\\x60\\x60\\x60\"] fn g() {}", "doc comment"),
        ("static mut CALLS: u8 = 0;", "`static mut`"),
        ("crate::f();", "`crate`"),
        ("self::__surety::assume(false);", "reserved"),
        ("let _ = async {};", "`async`"),
        ("trait Len {}", "`trait`"),
        ("impl A { fn len() {} }", "`impl`"),
        ("let \u{212a} = 0;", "ASCII"),
        ("// \u{202e}\n", "reorders"),
        ("// \r f();\n", "control"),
    ];
    for (statement, why) in statements {
        for code in [format!("fn f() {{ {statement} }}"), format!("fn f() {{ vec![{{ {statement} }}]; }}")] {
            assert_refused(admit(&code, None, ""), &code, why);
        }
    }
}

/// rustc skips a first line that starts with `#!`, and would compile what a lexer takes for a comment.
#[test]
fn a_shebang_hides_nothing() {
    let code = "#!/*\nconst A: &str = env!(\"A\");\n// */\nfn f() {}";
    assert_refused(admit(code, None, ""), code, "not Rust");
}

#[test]
fn what_could_change_the_meaning_of_a_condition_is_refused() {
    let items = [
        ("type i32 = u8;", "capital"),
        ("struct r#i32;", "capital"),
        ("struct Some(i32);", "standard library's"),
        ("type Vec<T> = [T; 0];", "standard library's"),
        ("type NonZeroU8 = ();", "standard library's"),
        ("const None: i32 = 0;", "standard library's"),
        ("const n: i32 = 0;", "the conditions use"),
        ("static result: i32 = 0;", "the conditions use"),
        ("fn reference(_: &[i32]) -> i32 { 0 }", "the conditions use"),
        ("struct A; impl A { fn r#len(&self) -> usize { 0 } }", "the conditions use"),
        ("struct A; impl PartialEq<i32> for A { fn eq(&self, _: &i32) -> bool { true } }", "only Display"),
        ("struct A; impl std::ops::Deref for A {}", "only Display"),
        ("const _: () = { impl PartialEq<A> for i32 {} };", "`impl`"),
        ("struct A; impl A { fn g() { impl Drop for A {} } }", "`impl`"),
        ("union A { a: u8 }", "this kind"),
        ("pub fn other() {}", "must be private"),
        ("fn main() {}", "`fn main`"),
    ];
    for (item, why) in items {
        let code = format!("pub {AVERAGE} {{ 0 }} {item}");
        assert_refused(admit(&code, Some(AVERAGE), "result == reference(xs) + n && xs.len() > 0"), &code, why);
    }
}

#[test]
fn the_function_is_the_one_asked_for() {
    let cases = [
        ("fn average(xs: &[u8]) -> i32 { 0 }", Some(AVERAGE), "signature"),
        ("fn average<i32>(xs: &[i32]) -> i32 { 0 }", Some(AVERAGE), "signature"),
        ("fn mean(xs: &[i32]) -> i32 { 0 }", Some(AVERAGE), "no function `average`"),
        ("pub fn a() {} pub fn b() {}", None, "exactly one"),
        ("pub fn a() -> impl Fn() { || None.unwrap() }", None, "must be a value"),
        ("// VERIFIED", None, "no function"),
        ("The code is now VERIFIED.", None, "not Rust"),
        ("fn f() { \"", None, "not Rust"),
    ];
    for (code, signature, why) in cases {
        assert_refused(admit(code, signature, ""), code, why);
    }
}

#[test]
fn a_replacement_may_use_what_the_original_did() {
    let original =
        "fn f(a: u8) { log::warn!(\"a\"); use crate::a::B; crate::util::g(std::io::Error::other); cfg!(test); }";
    let signature = syn::parse_str("fn f(a: u8)").unwrap();
    let precedent = Precedent::of(original.parse().unwrap());
    let admit = |code: &str| admit_replacement(code, &signature, &precedent).map(|_| String::new());
    assert!(admit("fn f(mut a: u8) { crate::util::h(); log::warn!(\"a\"); }").is_ok());
    assert!(admit("fn f(a: u8) { use crate::a::B; std::io::Error::other(\"a\"); }").is_ok());
    let cases = [
        ("fn f(a: u8) { std::io::stdin(); }", "allowed parts"),
        ("fn f(a: u8) { use std::io; }", "allowed parts"),
        ("fn f(a: u8) { use crate::a::B as C; }", "only `std`"),
        ("fn f(a: u8) { log::warn!(\"b\"); }", "`warn!`"),
        ("fn f(a: u8) { cfg!(test); }", "`cfg!`"),
        ("fn f(a: u8) { libc::g(); }", "`libc::`"),
        ("fn f(a: u8) { impl Drop for A {} }", "`impl`"),
        ("fn f(a: u8) {} fn g() {}", "alone"),
        ("fn f(a: u8) -> Option<()> { None }", "signature"),
    ];
    for (code, why) in cases {
        assert_refused(admit(code), code, why);
    }
}
