//! Flags and paths pick what they would for cargo.

use crate::support::{Run, SURETY, Sandbox};
use crate::{HALF, RATIO, location};

#[test]
fn features() {
    let sandbox = Sandbox::new();
    let code = ["a", "b", "c"].map(|name| format!("#[cfg(feature = \"{name}\")] pub fn {name}() {{}}\n")).concat();
    sandbox.package(".", "app", "[features]\ndefault = ['a']\na = []\nb = []\nc = []", &code);
    sandbox.check(&[]).has_verdicts(&["a VERIFIED"]);
    sandbox.check(&["--features", "c"]).has_verdicts(&["a VERIFIED", "c VERIFIED"]);
    sandbox.check(&["--no-default-features", "-F", "b,c"]).has_verdicts(&["b VERIFIED", "c VERIFIED"]);
    sandbox.check(&["--all-features"]).has_verdicts(&["a VERIFIED", "b VERIFIED", "c VERIFIED"]);
}

#[test]
fn members_of_a_workspace() {
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['crates/*']\ndefault-members = ['crates/b']");
    sandbox.package("crates/a", "part-a", "", "pub fn a(n: u8) -> u8 { 1 / n }");
    sandbox.package("crates/b", "b", "[dependencies]\npart-a.path = '../a'", "\npub fn b() -> u8 { part_a::a(0) }");
    sandbox.package("crates/c", "part-c", "", "pub fn c() {}");
    let run = sandbox.check(&[]);
    run.has_verdicts(&["b BUG"]);
    assert_eq!(location(&run, "b"), "src/lib.rs:2");
    sandbox.check(&["--workspace"]).has_verdicts(&["a BUG", "b BUG", "c VERIFIED"]);
    sandbox.check(&["--workspace", "--exclude", "part-a"]).has_verdicts(&["b BUG", "c VERIFIED"]);
    sandbox.check(&["-p", "part-*"]).has_verdicts(&["a BUG", "c VERIFIED"]);
    sandbox.check(&["crates/c", "crates/c/src/lib.rs"]).has_verdicts(&["c VERIFIED"]);
    sandbox.check(&["--manifest-path", "crates/a/Cargo.toml"]).has_verdicts(&["a BUG"]);
    sandbox.check(&["-p", "absent"]).exits(2).complains(&["absent", "did not match any packages"]);
    let inside = sandbox.command(SURETY).current_dir(sandbox.path("crates/c/src")).arg("--json").output();
    Run::from(inside.unwrap()).has_verdicts(&["c VERIFIED"]);
}

#[test]
fn a_member_tells_its_own_files_from_those_of_the_root_package() {
    let sandbox = Sandbox::new();
    sandbox.package(
        ".",
        "top",
        "[workspace]\nmembers = ['é']",
        "\n\n\npub fn get<T>(x: Option<T>) -> T { x.unwrap() }",
    );
    sandbox.package(
        "é",
        "member",
        "[dependencies]\ntop.path = '..'",
        "\npub fn f(x: Option<u8>) -> u8 { top::get(x) }",
    );
    sandbox.write("é/src/main.rs", "fn g() -> u8 { member::f(None) }\nfn main() {}");
    let run = sandbox.check(&["-p", "member"]);
    assert_eq!([location(&run, "f"), location(&run, "g")], ["src/lib.rs:2", "src/lib.rs:2"]);
}

#[test]
fn a_file_is_checked_as_part_of_the_target_that_includes_it() {
    let sandbox = Sandbox::new();
    let root = "pub mod parts;\n#[path = \"../far.rs\"] pub mod far;\nconst ZERO: u8 = 0;\npub fn root() {}";
    sandbox.package(".", "app", "", root);
    sandbox.write("src/parts/mod.rs", "pub mod leaf;\npub fn part() {}");
    sandbox.write("src/parts/leaf.rs", "pub fn leaf(x: u8) -> u8 { 1 / (x | crate::ZERO) }");
    sandbox.write("src/parts/stray.rs", HALF);
    sandbox.write("far.rs", "pub fn far() -> u8 { crate::ZERO }");
    sandbox.write("examples/demo.rs", "fn demo() { app::root() }\nfn main() {}");
    sandbox.write("tests/trial.rs", "fn helper() { app::root() }");
    let run = sandbox.check(&["src/parts/leaf.rs"]);
    run.has_verdicts(&["parts::leaf::leaf BUG"]);
    assert_eq!(location(&run, "parts::leaf::leaf"), "src/parts/leaf.rs:1");
    sandbox.check(&["far.rs"]).has_verdicts(&["far::far VERIFIED"]);
    let mut names: Vec<_> = sandbox.check(&["src/parts"]).results().iter().map(|r| r["name"].to_string()).collect();
    names.sort();
    assert_eq!(names, ["\"half\"", "\"parts::leaf::leaf\"", "\"parts::part\""]);
    sandbox.check(&["examples/demo.rs", "--function", "demo"]).has_verdicts(&["demo VERIFIED"]);
    sandbox.check(&["tests/trial.rs"]).has_verdicts(&["helper VERIFIED"]);
}

#[test]
fn any_other_file_stands_alone_and_builds_no_package() {
    let sandbox = Sandbox::new();
    sandbox.package(".", "app", "", "compile_error!(\"built\");");
    sandbox.write("notes/a.rs", RATIO);
    sandbox.check(&["notes"]).has_verdicts(&["ratio BUG"]).exits(1);
    sandbox.check(&["notes", "--all-features"]).exits(2).complains(&["package"]);
}
