//! The forms of the results, and the exit status.

use crate::support::{Run, SURETY, Sandbox, assert_mentions, text};
use crate::{MIXED, MIXED_VERDICTS, SAFE};
use serde_json::json;

#[test]
fn json_has_the_documented_keys() {
    let run = Sandbox::with(MIXED).check(&["a.rs", "--bound=3"]);
    assert_eq!(run.json()["summary"], json!({ "bug": 1, "unguarded": 1, "verified": 1, "other": 1 }));
    let ratio = run.result("ratio");
    let expected = json!({
        "verdict": "BUG", "file": "a.rs", "line": 1, "checks": ["attempt to divide by zero"],
        "witness": ["a = 0", "b = 0"], "bounds": null, "assumes": [], "reason": null,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(ratio.get(key), Some(value), "{key}");
    }
    let panic = ["message", "location", "call"].map(|key| text(&ratio["panics"][0][key]));
    assert_eq!(panic, ["attempt to divide by zero", "a.rs:1", "ratio(0, 0)"]);
    assert!(ratio["seconds"].is_f64());
}

#[test]
fn bounds_and_assumptions_are_stated() {
    let code = "fn items(xs: &[u8]) -> u8 { xs.len() as u8 + 1 }
                fn bytes(s: &str) -> u8 { s.len() as u8 + 1 }
                fn count() -> u8 { static N: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(0); N.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1 }";
    let run = Sandbox::with(code).check(&["a.rs", "--bound=3", "--str-bound=2"]);
    assert_eq!(run.result("items")["bounds"], json!({ "elements": 3 }));
    assert_eq!(run.result("bytes")["bounds"], json!({ "string_bytes": 2 }));
    assert_eq!(run.result("count")["bounds"], json!(null));
    assert_mentions(&run.result("count")["assumes"].to_string(), &["first call"]);
}

#[test]
fn text_shows_the_line_the_call_and_a_table() {
    let expected = "\
BUG: `ratio` can panic
 --> a.rs:1:35
  |
1 | fn ratio(a: u32, b: u32) -> u32 { a / b }
  |                                   ^^^^^ attempt to divide by zero
  |
  = call: ratio(0, 0)

a.rs
  BUG       ratio  attempt to divide by zero
  VERIFIED  half   for all inputs

assumed for `half`: objects lie at one fixed set of addresses
2 functions: 1 BUG, 1 VERIFIED
";
    let run = Sandbox::with(format!("{MIXED}{SAFE}")).text(&["a.rs", "--function=ratio", "--function=half"]);
    assert_eq!(run.stdout, expected);
}

#[test]
fn a_site_that_many_functions_reach_is_shown_once() {
    let code =
        "fn inner(x: u8) -> u8 { 1 / x }\nfn left(x: u8) -> u8 { inner(x) }\nfn right(x: u8) -> u8 { inner(x ^ 1) }";
    let run = Sandbox::with(code).text(&["a.rs"]);
    run.prints(&["also reached from `left`, `right`", "3 BUG"]);
    assert_eq!(run.stdout.matches("-->").count(), 1);
}

#[test]
fn a_proof_that_the_bounds_hollow_out_says_so() {
    let sandbox =
        Sandbox::with("fn parse(xs: &[u8]) -> u8 {\n    if xs.len() < 20 { return 0; }\n    xs[0] / xs[1]\n}");
    let run = sandbox.check(&["a.rs", "--bound=4"]);
    assert_eq!(run.result("parse")["unapproached"][0]["location"], "a.rs:3");
    assert_eq!(run.json()["summary"]["unapproached"], 1);
    sandbox.text(&["a.rs", "--bound=4"]).prints(&["approaching a.rs:3: xs[0] / xs[1]", "keep 1 proof from"]);
}

#[test]
fn colour_is_for_terminals_unless_forced_or_forbidden() {
    let sandbox = Sandbox::with(MIXED);
    let is_coloured = |variables: &[&str]| {
        let mut command = sandbox.command(SURETY);
        let run = Run::from(command.arg("a.rs").envs(variables.iter().map(|name| (name, "1"))).output().unwrap());
        run.exits(1).stdout.contains('\u{1b}')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("\u{1b}]0;a.rs", "fn f() { /* \u{1b}[2J \u{7} */ panic!(\"\\x1b[2J\\r\\u{9b}\") }");
    let run = Run::from(sandbox.command(SURETY).arg("--no-cache").env("CLICOLOR_FORCE", "1").output().unwrap());
    run.exits(1).prints(&["\\u{1b}[2J\\r\\u{9b}"]);
    for raw in ["\u{1b}[2J", "\u{1b}]", "\u{7}", "\r", "\u{9b}"] {
        assert!(!run.stdout.contains(raw), "{raw:?} in {:?}", run.stdout);
    }
}

#[test]
fn the_gate_decides_the_exit_status() {
    let sandbox = Sandbox::with(format!("{MIXED}async fn later() {{}}"));
    let expected = [("ratio", [1, 1, 1]), ("sum", [0, 1, 1]), ("later", [0, 0, 1]), ("demand", [0, 0, 0])];
    for (function, statuses) in expected {
        for (gate, status) in ["bug", "unguarded", "inconclusive"].into_iter().zip(statuses) {
            sandbox.text(&["a.rs", "--function=first", "--function", function, "--fail-on", gate]).exits(status);
        }
    }
}

#[test]
fn every_way_to_start_it_is_the_same() {
    let sandbox = Sandbox::with(MIXED);
    let starts: [(&str, &[&str]); 4] = [
        (SURETY, &["a.rs"]),
        (SURETY, &["check", "a.rs", "-j1"]),
        (env!("CARGO_BIN_EXE_cargo-surety"), &["surety"]),
        (env!("CARGO_BIN_EXE_cargo-surety"), &["surety", "check", "a.rs", "-j8"]),
    ];
    for (program, arguments) in starts {
        let run = Run::from(sandbox.command(program).args(arguments).args(["--json", "--no-cache"]).output().unwrap());
        run.exits(1).has_verdicts(MIXED_VERDICTS);
    }
    sandbox.surety(&["--version"]).exits(0).prints(&[env!("CARGO_PKG_VERSION")]);
    sandbox.surety(&["--help"]).exits(0).prints(&["check", "merge"]);
}

#[test]
fn emit_prints_the_harness_and_checks_nothing() {
    Sandbox::with(MIXED).text(&["a.rs", "--emit"]).exits(0).prints(&["ratio", "demand"]);
}

#[test]
fn the_selftest_passes() {
    Sandbox::new().surety(&["--selftest"]).exits(0).prints(&["selftest passed"]);
}

#[test]
fn statistics_are_given_on_request() {
    let run = Sandbox::with(MIXED).check(&["a.rs", "--stats"]);
    run.complains(&["compile", "instructions", "merges", "solver calls", "peak memory"]);
    assert!(run.json()["statistics"]["work"]["instructions"].as_u64().unwrap() > 0);
}

#[test]
fn the_example_of_the_readme_gives_what_it_shows() {
    Sandbox::with(include_str!("../../../../examples/orders.rs")).check(&["a.rs"]).has_verdicts(&[
        "total UNGUARDED",
        "mean_price BUG",
        "median_price VERIFIED",
        "strip_currency BUG",
        "discounted DOCUMENTED",
        "boxes VERIFIED",
    ]);
}

#[test]
fn a_function_is_selected_by_the_end_of_any_of_its_paths() {
    let code = "mod inner { pub fn half(x: u8) -> u8 { x / 2 } }\nstruct Unit;\nimpl Default for Unit { fn default() -> Unit { Unit } }";
    let sandbox = Sandbox::with(code);
    for name in ["half", "inner::half", "crate::inner::half", "a::inner::half"] {
        sandbox.check(&["a.rs", "--function", name]).exits(0).has_verdicts(&["inner::half VERIFIED"]);
    }
    sandbox
        .check(&["a.rs", "--function=Unit::default"])
        .exits(0)
        .has_verdicts(&["<Unit as Default>::default VERIFIED"]);
    sandbox.check(&["a.rs", "--function=half", "--function=outer::half"]).exits(2).complains(&["`outer::half`"]);
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("surety.bash", &sandbox.surety(&["completions", "bash"]).exits(0).stdout);
    let complete = |words: &[&str]| {
        let script = r#"source surety.bash; COMP_WORDS=(surety "$@"); COMP_CWORD=$#
                        _surety surety "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
        Run::from(sandbox.command("bash").args(["-c", script, "bash"]).args(words).output().unwrap()).stdout
    };
    assert_eq!(complete(&["doc"]), "doctor\n");
    assert_eq!(complete(&["check", "--str-b"]), "--str-bound\n");
    assert_eq!(complete(&["contract", "check", "--stri"]), "--strict\n");
}
