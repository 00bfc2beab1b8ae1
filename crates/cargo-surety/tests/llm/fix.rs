//! `surety agent --fix`, whose repair must keep what worked.

use crate::agent::assert_rejections;
use crate::ask;
use crate::server::Server;
use crate::support::{Sandbox, assert_mentions, files_under, text};

const PAGES: &str = "// Paging.
const PRIVATE: u8 = 7;

/// How many pages it takes.
pub fn pages(total: u8, each: u8) -> u8 {
    total.div_ceil(each)
}
";
const MENDED: &str = "pub fn pages(total: u8, each: u8) -> u8 {\n    total.div_ceil(each.max(1))\n}";
const FIX: [&str; 5] = ["agent", "--fix", "a.rs", "--function", "pages"];

#[test]
fn a_repair_keeps_what_worked_and_is_written_only_on_request() {
    let server = Server::saying(&[
        "fn pages(total: u8, each: u8) -> Option<u8> { None }",
        "fn pages(total: u8, each: u8) -> u8 { total / each }",
        "fn pages(total: u8, each: u8) -> u8 { if each == 0 || total == 77 { 0 } else { total.div_ceil(each) } }",
        MENDED,
        MENDED,
    ]);
    let sandbox = Sandbox::with(PAGES);
    let run = ask(&sandbox, &server, &[&FIX[..], &["--json"]].concat());
    assert_rejections(run.exits(0), &[("REFUSED", "signature"), ("BUG", "by zero"), ("DIVERGENT", "total = 77")]);
    let json = run.json();
    assert_eq!(json["claims"][1], "it behaves as before wherever the old code did not panic, for all inputs");
    let change = "-    total.div_ceil(each)\n+    total.div_ceil(each.max(1))\n";
    assert_mentions(text(&json["diff"]), &["--- a/a.rs\n+++ b/a.rs\n", change]);
    assert_eq!(sandbox.read("a.rs"), PAGES);
    let questions = server.questions();
    assert_mentions(&questions[0], &["/// How many pages", "`pages(0, 0)` panics"]);
    assert!(!questions.concat().contains("PRIVATE"));

    ask(&sandbox, &server, &[&FIX[..], &["--write"]].concat()).exits(0).prints(&[change]).complains(&["wrote a.rs"]);
    assert_eq!(sandbox.read("a.rs"), PAGES.replace("(each)", "(each.max(1))"));
    ask(&sandbox, &server, &FIX).exits(0).prints(&["VERIFIED as it stands"]);
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn a_method_in_a_package_must_leave_the_same_state_behind() {
    let gauge = "#[derive(Default)]
pub struct Gauge { level: u8 }
impl Gauge {
    pub fn at(level: u8) -> Gauge { Gauge { level } }
    pub fn drain(&mut self, by: u8) { self.level -= by.min(crate::MOST); }
}
";
    let sandbox = Sandbox::new();
    sandbox.write("p/Cargo.toml", "[package]\nname = 'p'\nversion = '0.1.0'\nedition = '2021'\n[features]\ngauge = []");
    let root = "#![no_std]\nconst MOST: u8 = 9;\n#[cfg(feature = \"gauge\")] mod gauge;\n";
    sandbox.write("p/src/lib.rs", format!("{root}#[cfg(feature = \"gauge\")] pub use gauge::Gauge;"));
    sandbox.write("p/src/gauge.rs", gauge);
    let mended = "fn drain(&mut self, by: u8) { self.level = self.level.saturating_sub(by.min(crate::MOST)); }";
    let server = Server::saying(&["fn drain(&mut self, by: u8) {}", mended]);

    let example = "--example={ Gauge::at(0).drain(1); true }";
    let fix = ["agent", "--fix=p/src/gauge.rs", "--function=drain", "-Fgauge", example, "--write", "--json"];
    assert_rejections(ask(&sandbox, &server, &fix).exits(0), &[("DIVERGENT", "level")]);
    assert_mentions(&sandbox.read("p/src/gauge.rs"), &[&format!("    pub {mended}\n}}\n")]);
    assert_eq!(files_under(&sandbox.path("p")).len(), 3);
}

#[test]
fn a_binarys_function_is_not_taken_for_its_namesake_in_the_library() {
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", "[package]\nname = 'p'\nversion = '0.1.0'\nedition = '2021'\n");
    sandbox.write("src/lib.rs", PAGES);
    let program = format!("{PAGES}fn main() {{}}\n");
    sandbox.write("src/main.rs", &program);
    let server = Server::saying(&["fn pages(total: u8, each: u8) -> u8 { 0 }"]);
    let fix = ["agent", "--fix=src/main.rs", "--function=pages", "--rounds=1", "--write", "--json"];
    assert_rejections(ask(&sandbox, &server, &fix).exits(1), &[("DIVERGENT", "differs from the old code")]);
    assert_eq!(sandbox.read("src/main.rs"), program);
}

#[test]
fn what_no_repair_could_pass_costs_no_question() {
    let server = Server::saying(&[]);
    let cases = [
        ("pub fn other() {}", "no function matches `pages`"),
        ("pub fn pages(a: u8) -> u8 { todo!() }", "returns for no input"),
        ("pub fn pages(a: u8) -> u8 { println!(\"a\"); 1 / a }", "what is printed is not compared"),
    ];
    for (code, complaint) in cases {
        ask(&Sandbox::with(code), &server, &FIX).exits(2).complains(&[complaint]);
    }
    assert!(server.requests().is_empty());
}
