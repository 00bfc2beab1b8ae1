//! Bad input gets a clear error, and never a crash or a pass.

use crate::support::{Sandbox, assert_mentions, text};
use crate::{SAFE, SLOW};

#[test]
fn code_that_does_not_compile_shows_the_compilers_message() {
    Sandbox::with("fn f() -> u8 { \"one\" }").text(&["a.rs"]).exits(2).complains(&["a.rs:1", "mismatched types"]);
    Sandbox::with("fn f( {").text(&["a.rs"]).exits(2).complains(&["a.rs:1", "unclosed delimiter"]);
    Sandbox::with(b"fn f() {} // \xff").text(&["a.rs"]).exits(2).complains(&["a.rs", "UTF-8"]);
}

#[test]
fn source_that_nests_too_deeply_is_refused() {
    let nested = |open: &str, close: &str, depth| format!("{}u8{}", open.repeat(depth), close.repeat(depth));
    for (open, close) in [("(", ")"), ("Option<", ">"), ("Result<u8, ", ">"), ("&mut ", "")] {
        let sandbox = Sandbox::with(format!("fn f(_: {}) {{}}", nested(open, close, 200_000)));
        sandbox.text(&["a.rs"]).exits(2).complains(&["a.rs", "line 1 nests more than 4096 deep"]);
    }
    let long_but_flat = format!("fn f(a: u8) -> bool {{ {} true }}", "let _ = a < 1;".repeat(5000));
    Sandbox::with(long_but_flat).check(&["a.rs"]).has_verdicts(&["f VERIFIED"]);
}

#[test]
fn one_broken_file_leaves_the_others_checked() {
    let sandbox = Sandbox::with("fn f() { missing() }");
    sandbox.write("b.rs", SAFE);
    sandbox.check(&[]).exits(2).has_verdicts(&["half VERIFIED"]).complains(&["a.rs", "missing"]);
    sandbox.write("c.rs", "fn boom() { panic!() }");
    sandbox.check(&[]).exits(1).has_verdicts(&["half VERIFIED", "boom BUG"]);
}

#[test]
fn nothing_to_check_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.text(&["gone.rs"]).exits(2).complains(&["gone.rs", "No such file"]);
    sandbox.text(&[]).exits(2).complains(&["no Rust file"]);
    sandbox.write("a.rs", "struct Unit;");
    sandbox.text(&["a.rs"]).exits(2).complains(&["no function", "a.rs"]);
    sandbox.text(&["."]).exits(2).complains(&["no function"]);
    sandbox.write("a.rs", "");
    sandbox.text(&["a.rs"]).exits(2).complains(&["no function"]);
    sandbox.write("a.rs", SAFE);
    sandbox
        .text(&["a.rs", "--function", "half", "--function", "alf"])
        .exits(2)
        .complains(&["no function matches `alf`"]);
}

#[test]
fn bad_expressions_are_named() {
    let sandbox = Sandbox::with(SAFE);
    sandbox.text(&["a.rs", "--prove", "result >"]).exits(2).complains(&["--prove", "result >"]);
    sandbox.text(&["a.rs", "--prove", "reslt > 0"]).exits(2).complains(&["--prove", "reslt"]);
    sandbox.text(&["a.rs", "--prove", "true); } fn g() { (true"]).exits(2).complains(&["--prove"]);
    sandbox.text(&["a.rs", "--assume", "x >"]).exits(2).complains(&["--assume", "x >"]);
    sandbox.text(&["a.rs", "--assume", "y > 0"]).exits(2).complains(&["--assume", "y > 0"]);
}

#[test]
fn bad_flags_are_named() {
    let sandbox = Sandbox::with(SAFE);
    let flags =
        ["--bound=-1", "--timeout=0", "--timeout=nan", "--memory=0", "--jobs=0", "--shard=3/2", "--fail-on=all"];
    for flag in flags {
        sandbox.text(&["a.rs", flag]).exits(2).complains(&[flag.split('=').next().unwrap()]);
    }
    sandbox.text(&["a.rs", "--timeout=1e30"]).exits(0);
}

#[test]
fn a_missing_compiler_is_named() {
    let sandbox = Sandbox::with(SAFE);
    let output = sandbox.command(crate::support::SURETY).arg("a.rs").env("RUSTC", "no-such-rustc").output().unwrap();
    crate::support::Run::from(output).exits(2).complains(&["no-such-rustc"]);
}

/// Checks the function on the first line of `code` beside a safe one, and gives the reason for its verdict.
#[track_caller]
fn reason_for(code: &str, verdict: &str, flags: &[&str]) -> String {
    let run = Sandbox::with(format!("{}\n{SAFE}", code.trim_end())).check(&[&["a.rs"], flags].concat());
    run.exits(0).has_verdicts(&[verdict, "half VERIFIED"]);
    text(&run.results()[0]["reason"]).to_owned()
}

#[test]
fn a_search_that_cannot_end_is_undecided_and_spares_the_others() {
    let endless = reason_for("fn spin() { loop {} }", "spin INCONCLUSIVE", &["--timeout=5"]);
    assert_mentions(&endless, &["a.rs:1"]);
    assert_mentions(&reason_for(SLOW, "slow INCONCLUSIVE", &["--timeout=2"]), &["a.rs:1", "--timeout"]);
    assert_mentions(&reason_for(SLOW, "slow INCONCLUSIVE", &["--unwind=9"]), &["loop at a.rs:1", "9", "--unwind"]);
    let recursion = reason_for("fn down(n: u8) -> u8 { down(n) ^ 1 }", "down INCONCLUSIVE", &[]);
    assert_mentions(&recursion, &["recursion at a.rs:1"]);
}

#[test]
fn ir_that_the_reader_does_not_know_asks_for_a_report() {
    let reason = reason_for("fn pause() { unsafe { std::arch::asm!(\"nop\") } }", "pause UNSUPPORTED", &[]);
    assert_mentions(&reason, &["nop", "please report this"]);
}

#[test]
fn memory_is_capped() {
    let huge = reason_for("fn huge() -> usize { vec![1u8; 1 << 46].len() }", "huge INCONCLUSIVE", &[]);
    assert_mentions(&huge, &["allocation at a.rs:1"]);
    let growing = "fn grow() -> u8 { let mut all = Vec::new(); while all.len() < 1 << 20 { all.push(vec![7u8; 1 << 14]); } all[9][9] / 0u8.min(all[0][0]) }";
    assert_mentions(&reason_for(growing, "grow INCONCLUSIVE", &["--memory=64"]), &["64 MiB", "--memory"]);
}

#[test]
fn functions_that_reach_outside_are_never_run() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let sandbox = Sandbox::new();
    let (victim, port) = (sandbox.path("victim"), listener.local_addr().unwrap().port());
    sandbox.write("victim", "whole");
    let code = format!(
        "fn clobber(n: u8) -> u8 {{ std::fs::write({victim:?}, \"\").unwrap(); 1 / n }}
         fn dial(n: u8) -> u8 {{ std::net::TcpStream::connect(std::net::SocketAddr::from(([127, 0, 0, 1], {port}))).unwrap(); 1 / n }}
         fn quit() {{ std::process::exit(3) }}
         async fn later() {{}}"
    );
    sandbox.write("a.rs", code);
    let run = sandbox.check(&["a.rs"]);
    run.has_verdicts(&["clobber UNSUPPORTED", "dial UNSUPPORTED", "quit UNSUPPORTED", "later UNSUPPORTED"]);
    run.exits(2).complains(&["no function was decided"]);
    assert_mentions(text(&run.result("clobber")["reason"]), &["fs::write", "a.rs:1"]);
    assert_mentions(text(&run.result("dial")["reason"]), &["TcpStream", "a.rs:2"]);
    assert_eq!(sandbox.read("victim"), "whole");
    assert!(listener.accept().is_err());
}
