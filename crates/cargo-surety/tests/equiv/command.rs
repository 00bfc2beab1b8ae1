//! The flags, the report and the exit status.

use crate::support::{assert_mentions, text};
use crate::{equiv, sandbox};
use serde_json::json;

#[test]
fn a_divergence_shows_its_input_and_both_outcomes() {
    let sandbox = sandbox(&[
        ("a.c", "int rest(int a) { return a % 7; }\nint same(int a) { return a; }\nint lonely(void) { return 0; }"),
        ("a.rs", "fn rest(a: i32) -> i32 { a.rem_euclid(7) }\nfn same(a: i32) -> i32 { a }\nfn single() {}"),
    ]);
    let parts = ["input  a = -1", "left  returns -1", "right  returns 6", "left: lonely", "right: single"];
    equiv(&sandbox, "a.c a.rs").exits(1).prints(&parts).prints(&["2 pairs: 1 DIVERGENT, 1 EQUIVALENT"]);
    let narrowed = equiv(&sandbox, "a.c a.rs --json --function rest --assume 'a >= 0'");
    narrowed.exits(0).has_verdicts(&["rest EQUIVALENT"]);
    assert_mentions(&narrowed.result("rest")["assumes"].to_string(), &["`a >= 0` holds on entry"]);
    equiv(&sandbox, "a.rs a.c --json --pair rest=same --assume '(0..7).contains(&a)'")
        .has_verdicts(&["rest EQUIVALENT"]);
}

#[test]
fn bad_requests_are_named() {
    let sandbox = sandbox(&[
        ("a.rs", "fn f(a: u8) -> u8 { a }"),
        ("other.rs", "fn g() {}"),
        ("broken.rs", "fn f(a: u8) -> u8 { b }"),
        ("broken.c", "int f(int a) { return b; }"),
        ("notes.txt", ""),
    ]);
    for (line, complaint) in [
        ("a.rs gone.c", "cannot read gone.c"),
        ("a.rs notes.txt", "not a C, C++ or Rust file"),
        ("a.rs other.rs", "no function of the same name"),
        ("a.rs a.rs --function h", "no pair has the name `h`"),
        ("a.rs a.rs --pair f", "expected LEFT=RIGHT"),
        ("a.rs a.rs --assume 'a > 0 } fn x() {'", "--assume: cannot use"),
        ("a.rs a.rs --assume 'c > 0'", "compiles for no pair"),
        ("a.rs broken.rs", "cannot find value `b`"),
        ("broken.c a.rs", "undeclared identifier"),
    ] {
        equiv(&sandbox, line).exits(2).complains(&[complaint]);
    }
}

#[test]
fn c_against_c_with_the_flags_of_each_project() {
    let body = "#include \"limit.h\"\nunsigned helper(unsigned);\nstatic unsigned cap(unsigned x) { return helper(x) < LIMIT; }\n";
    let commands = r#"[{"directory": ".", "file": "cap.c", "command": "cc -Iinclude -DBASE=8 -c cap.c"}]"#;
    let sandbox = sandbox(&[
        ("old/cap.c", body),
        ("old/helper.c", "unsigned helper(unsigned x) { return x / 2; }"),
        ("old/include/limit.h", "#define LIMIT (BASE + 2)"),
        ("old/compile_commands.json", commands),
        (
            "new/cap.cpp",
            "#include <algorithm>\n#include <most.h>\nunsigned cap(unsigned x) { return std::min(x, MOST) == x; }",
        ),
        ("headers/most.h", "#define MOST (TOP + 0u)"),
    ]);
    equiv(&sandbox, "old new/cap.cpp -I headers -D TOP=19 --json").exits(0).has_verdicts(&["cap EQUIVALENT"]);
    let run = equiv(&sandbox, "old/cap.c new --left-file old/helper.c -I headers -D TOP=20 --json");
    run.exits(1).has_verdicts(&["cap DIVERGENT"]);
    assert_eq!(run.result("cap")["witness"], json!(["x = 20"]));
}

#[test]
fn the_sign_of_char_splits_a_pair() {
    let sandbox =
        sandbox(&[("a.c", "int widen(char c) { return c; }"), ("a.rs", "fn widen(c: u8) -> i32 { c.into() }")]);
    let result = equiv(&sandbox, "a.c a.rs --char both --json").exits(1).result("widen");
    assert_eq!(result["char"], json!({"signed": "DIVERGENT", "unsigned": "EQUIVALENT"}));
    assert_eq!(result["outcomes"], json!({"left": "returns -128", "right": "returns 128"}));
    equiv(&sandbox, "a.c a.rs --char unsigned").exits(0).prints(&["`char` is unsigned"]);
}

#[test]
fn a_repair_is_compared_where_the_old_code_returns() {
    let old =
        "fn mended(a: u8) -> u8 { 100 / a }\nfn changed(a: u8) -> u8 { 100 / a }\nfn stricter(a: u8) -> u8 { 100 / a }";
    let new = "fn mended(a: u8) -> u8 { 100 / a.max(1) }\nfn changed(a: u8) -> u8 { 100 / a.max(2) }\n\
               fn stricter(a: u8) -> u8 { assert!(a != 77); 100 / a }";
    let sandbox = sandbox(&[("old.rs", old), ("new.rs", new)]);
    let run = equiv(&sandbox, "old.rs new.rs --where-left-returns --json");
    run.has_verdicts(&["mended EQUIVALENT", "changed DIVERGENT", "stricter DIVERGENT"]);
    assert_eq!(run.result("stricter")["witness"], json!(["a = 77"]));
    equiv(&sandbox, "old.rs new.rs --function mended").exits(1).prints(&["only the left side panics"]);
}

#[test]
fn differential_testing_is_never_a_proof() {
    let c = "int small(unsigned char x) { return (x + 1) / 2; }\nint wide(unsigned x) { return x / 4.0 + 0.5; }\n\
             int wrong(unsigned char x) { return small(x); }";
    let rust = "fn small(x: u8) -> i32 { x.div_ceil(2).into() }\nfn wide(x: u32) -> i32 { ((u64::from(x) + 2) / 4) as i32 }\n\
                fn wrong(x: u8) -> i32 { if x == 201 { 100 } else { small(x) } }";
    // The engine has no model of assembly, and this keeps it from every function.
    let c = c.replace("{ return", "{ __asm__(\"nop\"); return");
    let sandbox = sandbox(&[("a.c", &c), ("a.rs", rust)]);
    let run = equiv(&sandbox, "a.c a.rs --differential=2000 --json");
    run.exits(1).has_verdicts(&["small UNSUPPORTED", "wide UNSUPPORTED", "wrong DIVERGENT"]);
    assert_eq!(run.result("small")["tested"], json!({"inputs": 256, "exhaustive": true}));
    assert_eq!(run.result("wide")["tested"], json!({"inputs": 2000, "exhaustive": false}));
    assert_eq!(text(&run.result("wrong")["witness"][0]), "x = 201");
    equiv(&sandbox, "a.c a.rs --differential --function small").exits(2).prints(&["tested, not proved"]);
}

#[test]
fn what_cannot_be_compared_is_never_equivalent() {
    let left = "fn prints(x: u8) -> u8 { println!(\"a\"); x }\nfn spins(x: u8) -> u8 { while x == 9 {} x }\n\
                fn counts(x: u8) -> u8 { static N: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(0);\n\
                N.fetch_add(x, std::sync::atomic::Ordering::Relaxed) }";
    let right = "fn prints(x: u8) -> u8 { x }\nfn spins(x: u8) -> u8 { x }\nfn counts(x: u8) -> u8 { 0 }";
    let run = equiv(&sandbox(&[("a.rs", left), ("b.rs", right)]), "a.rs b.rs --unwind 50 --json");
    run.exits(2).has_verdicts(&["prints INCONCLUSIVE", "spins INCONCLUSIVE", "counts INCONCLUSIVE"]);
}

#[test]
fn what_is_guessed_of_pointers_in_c_is_listed() {
    let code = "const char *name(const int *one, const char *text, int length) { return length < 0 ? \"?\" : \"a\"; }";
    let run = equiv(&sandbox(&[("a.c", code)]), "a.c a.c --bound 1");
    run.exits(0).prints(&["`one` points to one element", "`length` is the length of `text`", "ends at its first NUL"]);
}

#[test]
fn a_wrong_guess_at_a_size_is_no_divergence() {
    let code = "struct row { int cells[2]; };\n\
                int cell(const struct row *row, unsigned long at) { return row->cells[at & 1]; }\n\
                void yes(char *out) { out[0] = 'y', out[1] = 0; }\n\
                void scale(unsigned *x, int count) { *x *= count; }\n\
                int beyond(const int *p, int n) { return p[n]; }";
    let run = equiv(&sandbox(&[("a.c", code)]), "a.c a.c --json");
    run.has_verdicts(&["cell EQUIVALENT", "yes INCONCLUSIVE", "scale INCONCLUSIVE", "beyond DIVERGENT"]);
}

#[test]
fn a_constant_reference_matches_a_value() {
    let cpp = "const int &larger(const int &a, const int &b) { return a < b ? b : a; }\n\
               int smaller(const int &a, const int &b) { return larger(a, b); }";
    let rust = "fn larger(a: i32, b: i32) -> i32 { a.max(b) }\nfn smaller(a: i32, b: i32) -> i32 { a.min(b) }";
    let run = equiv(&sandbox(&[("a.cpp", cpp), ("a.rs", rust)]), "a.cpp a.rs --json");
    run.has_verdicts(&["larger EQUIVALENT", "smaller DIVERGENT"]);
}

#[test]
fn an_array_of_variable_length_ends_with_its_block() {
    let c = "int late(unsigned char x) { int *p; { int a[x % 4 + 1]; p = a, *p = x; } return *p; }";
    let run = equiv(&sandbox(&[("a.c", c), ("a.rs", "fn late(x: u8) -> i32 { x.into() }")]), "a.c a.rs --json");
    assert_eq!(run.exits(1).result("late")["class"], "undefined-behaviour");
}

#[test]
fn cpp_may_allocate() {
    let cpp = "#include <unordered_set>\n#include <vector>\n\
               int pushed(int a, int b) { std::vector<int> v{a}; v.push_back(b); return v[0] ^ v[1]; }\n\
               int freed(int a) { int *p = new int(a); delete p; return *p; }\n\
               int hashed() { std::unordered_set<int> s{1, 2}; return *s.begin(); }";
    let rust = "fn pushed(a: i32, b: i32) -> i32 { a ^ b }\nfn freed(a: i32) -> i32 { a }\nfn hashed() -> i32 { 2 }";
    let run = equiv(&sandbox(&[("a.cpp", cpp), ("a.rs", rust)]), "a.cpp a.rs --json");
    run.has_verdicts(&["pushed EQUIVALENT", "freed DIVERGENT", "hashed UNSUPPORTED"]);
}

#[test]
fn cpp_is_not_proved_beyond_its_models() {
    let cpp = "#include <set>\n\
               bool before() { std::set<int> s{1}; return --s.begin() == s.end(); }\n\
               int last() { std::set<int> s{1, 2}; return *--s.end(); }\n\
               int negative(int n) { delete[] new int[n]; return 0; }";
    let rust = "fn before() -> bool { true }\nfn last() -> i32 { 2 }\nfn negative(_: i32) -> i32 { 0 }";
    let sandbox = sandbox(&[("a.cpp", cpp), ("a.rs", rust)]);
    let run = equiv(&sandbox, "a.cpp a.rs --json");
    run.has_verdicts(&["before DIVERGENT", "last EQUIVALENT", "negative UNSUPPORTED"]);
    assert_mentions(&run.result("last")["assumes"].to_string(), &["each `delete` has the form and type of its `new`"]);
    sandbox.write("a.cpp", format!("{cpp}\nvoid *operator new(std::size_t) {{ __builtin_abort(); }}"));
    equiv(&sandbox, "a.cpp a.rs").exits(2).complains(&["own `operator new`"]);
}

#[test]
fn a_missing_function_is_no_exit() {
    let c = "int elsewhere(int);\nint f(int x) { return elsewhere(x); }";
    let run = equiv(&sandbox(&[("a.c", c), ("a.rs", "fn f(x: i32) -> i32 { x }")]), "a.c a.rs --differential=5 --json");
    assert_eq!(run.has_verdicts(&["f UNSUPPORTED"]).result("f")["tested"], json!({"inputs": 0, "exhaustive": false}));
}
