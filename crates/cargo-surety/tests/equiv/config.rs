//! The advice for signatures that do not fit, and mistakes in the file that says how they do.

use crate::support::{assert_mentions, text};
use crate::{equiv, sandbox};

#[test]
fn a_mismatch_shows_both_signatures_and_lines_that_can_be_edited() {
    let sandbox = sandbox(&[
        ("a.c", "unsigned shifted(unsigned x, int by) { return x >> by; }"),
        ("a.rs", "fn shifted(x: u32) -> u32 { x / 8 }"),
    ]);
    let result = equiv(&sandbox, "a.c a.rs --json").exits(2).has_verdicts(&["shifted UNSUPPORTED"]).result("shifted");
    let reason = text(&result["reason"]);
    assert_mentions(reason, &["unsigned int shifted(unsigned int x, int by)", "fn shifted(x: u32) -> u32"]);
    sandbox.write("a.toml", reason[reason.find("version = 1").unwrap()..].replace("(x, by)", "(x, 3)"));
    equiv(&sandbox, "a.c a.rs --config a.toml --json").exits(0).has_verdicts(&["shifted EQUIVALENT"]);
}

#[test]
fn mistakes_in_the_file_are_named() {
    let code =
        "fn f(a: u8) -> u8 { a }\nconst fn fixed() {}\nfn writes(out: &mut u8) {}\nfn other(a: u8, b: u8) -> u8 { a }";
    let sandbox = sandbox(&[("a.rs", code)]);
    for (lines, complaint) in [
        ("", "it has no version"),
        ("version = 2\nnovelty = 1", "its version is 2"),
        ("version = 1\n[[pair]]\nname = 'f'\nasume = 'a > 0'", "unknown field `asume`"),
        ("version = 1\n[[pair]]\nname = 'f'\n[[pair]]\nleft = 'f'", "two pairs have the name `f`"),
        ("version = 1\n[[pair]]\nname = 'f'\ninputs = ['a']", "expected a name and a Rust type"),
        ("version = 1\n[[pair]]\nname = 'f'\nerrors = { 1 = '_' }", "needs `success`"),
        ("version = 1\n[[global]]\nleft = 'A'\nright = 'B'", "mutable global `A`"),
        ("version = 1\n[[seam]]\nleft = 'gone'", "there is no function `gone`"),
        ("version = 1\n[[seam]]\nleft = 'f(); g'", "a seam is the name of a function"),
        ("version = 1\n[[seam]]\nleft = 'fixed'", "`fixed` is `const`"),
        ("version = 1\n[[seam]]\nleft = 'writes'", "`out` cannot be compared, or may be written"),
        ("version = 1\n[[seam]]\nleft = 'f'\nright = 'other'", "parameters differ"),
        ("version = 1\n[[seam]]\nleft = 'f'\ncalls = 0", "`calls` of the seam `f`"),
        ("version = 1\n[[seam]]\nleft = 'f'\n[[pair]]\nname = 'f'", "is a seam, so it cannot be compared"),
    ] {
        sandbox.write("a.toml", lines);
        equiv(&sandbox, "a.rs a.rs --config a.toml").exits(2).complains(&[complaint]);
    }
}

#[test]
fn a_witness_shows_the_answers_of_the_seams_that_were_called() {
    let world = "fn now() -> u8 { 0 }\nfn unused() -> u8 { 0 }\n";
    let sandbox = sandbox(&[
        ("a.rs", &format!("{world}fn is_late() -> bool {{ now() > 17 }}")),
        ("b.rs", &format!("{world}fn is_late() -> bool {{ now() >= 17 }}")),
        ("a.toml", "version = 1\n[[seam]]\nleft = 'unused'\n[[seam]]\nleft = 'now'\ncalls = 1"),
    ]);
    let run = equiv(&sandbox, "a.rs b.rs --config a.toml");
    run.exits(1).prints(&["input  now_answers = [17]\n", "left  calls now(), returns false", "1 pair: 1 DIVERGENT"]);
    equiv(&sandbox, "a.rs b.rs --config a.toml --assume 'now_answers[0] != 17'").exits(0);
}
