//! `surety.toml`.

use crate::support::{Sandbox, assert_mentions, text};
use crate::{MIXED, SAFE};

#[test]
fn flags_outrank_a_functions_limits_and_those_the_files() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.rs", "fn near(xs: &[u8]) -> u8 { xs.len() as u8 + 1 }\nfn far(xs: &[u8]) -> u8 { near(xs) }");
    sandbox.write(
        "surety.toml",
        "\u{feff}[limits]\r\nbound = 2\r\ntimeout = 60\r\n[functions.far]\r\nlimits.bound = 6\r\n",
    );
    let bounds = |flags: &[&str]| {
        let results = sandbox.check(&[&["src/a.rs"], flags].concat()).results();
        results.iter().map(|result| result["bounds"]["elements"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(bounds(&[]), [2, 6]);
    assert_eq!(bounds(&["--bound=3"]), [3, 3]);
}

#[test]
fn preconditions_ignores_and_the_gate() {
    let sandbox = Sandbox::with(MIXED);
    let config = "fail-on = 'unguarded'\n[functions.ratio]\nassume = ['b > 0']\n[functions.demand]\nignore = 'on its way out'\n[functions.gone]";
    sandbox.write("surety.toml", config);
    let run = sandbox.check(&["a.rs"]);
    run.exits(1).has_verdicts(&["ratio VERIFIED", "sum UNGUARDED", "first VERIFIED", "demand SKIPPED"]);
    run.complains(&["surety.toml:6: no function matches `gone`"]);
    assert_mentions(&run.result("ratio")["assumes"].to_string(), &["b > 0"]);
    assert_mentions(text(&run.result("demand")["reason"]), &["on its way out"]);
    sandbox.check(&["a.rs", "--fail-on=bug"]).exits(0);
}

#[test]
fn a_bad_file_names_the_line_and_the_key() {
    let sandbox = Sandbox::with(SAFE);
    let mistakes = [
        ("[limits]\nbuond = 3", "buond"),
        ("[limits]\nbound = 'many'", "bound"),
        ("[limits]\ntimeout = -1", "timeout"),
        ("\nfail-on = 'all'", "fail-on"),
        ("[functions.half]\nassume = 'x > 0'", "assume"),
        ("[functions.half]\nignore", "ignore"),
    ];
    for (config, key) in mistakes {
        sandbox.write("surety.toml", config);
        sandbox.text(&["a.rs"]).exits(2).complains(&["surety.toml", "line 2", key]);
    }
    sandbox.text(&["a.rs", "--config=other.toml"]).exits(2).complains(&["other.toml"]);
}

#[test]
fn instantiations_and_generators_replace_those_that_would_be_picked() {
    let code = "fn twice<T: Copy + std::ops::Add<Output = T>>(x: T) -> T { x + x }
                struct Odd(u8);
                fn invert(odd: Odd) -> u8 { 1 / odd.0 }";
    let sandbox = Sandbox::with(code);
    sandbox.check(&["a.rs"]).has_verdicts(&["twice BUG", "invert BUG"]);
    let config = "functions.twice.instantiate = [{ T = 'f32' }, { T = 'u64' }]\ngenerators.Odd = '|n: u8| Odd(n | 1)'";
    sandbox.write("surety.toml", config);
    let run = sandbox.check(&["a.rs"]);
    run.has_verdicts(&["twice UNGUARDED", "invert VERIFIED"]);
    assert_eq!(run.result("twice")["instantiation"], "T = u64");
}

#[test]
fn it_can_name_a_baseline_and_ask_for_private_functions() {
    let sandbox = Sandbox::new();
    sandbox.write("app/Cargo.toml", "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'");
    sandbox.write("app/src/lib.rs", "pub fn one() -> u8 { invert(1) }\nfn invert(x: u8) -> u8 { 1 / x }");
    sandbox.check(&["app"]).exits(0).has_verdicts(&["one VERIFIED"]);
    sandbox.write("app/surety.toml", "private = true");
    sandbox.check(&["app"]).exits(1).has_verdicts(&["one VERIFIED", "invert BUG"]);
    sandbox.write("app/surety.toml", "private = true\nbaseline = 'known.json'");
    sandbox.check(&["app", "--write-baseline"]).exits(0);
    assert_mentions(&sandbox.read("app/known.json"), &["invert"]);
    sandbox.check(&["app"]).exits(0).has_verdicts(&["one VERIFIED", "invert BUG"]);
}
