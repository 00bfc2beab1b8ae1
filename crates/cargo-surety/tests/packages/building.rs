//! Crates are built as cargo builds them.

use crate::support::{Sandbox, files_under};
use crate::{HALF, RATIO, location, manifest};

#[test]
fn panics_in_dependencies_are_found_and_replayed() {
    let sandbox = Sandbox::new();
    let inner = "#[inline(never)] pub fn next(x: u8) -> u8 { x + 1 }";
    let outer = "pub fn step(x: u8) -> u8 { inner::next(x) }\n\n\npub fn head<T: Copy>(xs: &[T]) -> T { xs[0] }";
    let app = "pub fn safe(x: u8) -> u8 { renamed::step(x / 2) }\n\
               pub fn wraps(x: u8) -> u8 { renamed::step(x) }\n\
               pub fn first(xs: &[u8]) -> u8 { renamed::head(xs) }";
    sandbox.package("inner", "inner", "[lib]\ncrate-type = ['cdylib', 'rlib']", inner);
    sandbox.package("outer", "outer", "[dependencies]\ninner.path = '../inner'", outer);
    sandbox.package("app", "app", "[dependencies]\nrenamed = { package = 'outer', path = '../outer' }", app);
    let run = sandbox.check(&["app"]);
    run.has_verdicts(&["safe VERIFIED", "wraps BUG", "first BUG"]).exits(1);
    assert_eq!([location(&run, "wraps"), location(&run, "first")], ["src/lib.rs:2", "src/lib.rs:3"]);
}

#[test]
fn build_scripts_and_procedural_macros_run() {
    let sandbox = Sandbox::new();
    let derive = "#[proc_macro] pub fn zero(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
        shared::ZERO.parse().unwrap() }";
    sandbox.package("shared", "shared", "", "pub const ZERO: &str = \"0\"; pub fn none() -> u8 { 0 }");
    sandbox.package("macros", "macros", "[lib]\nproc-macro = true\n[dependencies]\nshared.path = '../shared'", derive);
    let app = "include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));
        pub fn by_script(x: u8) -> u8 { x / DIVISOR }
        pub fn by_macro(x: u8) -> u8 { x % (macros::zero!() + x / 255) }
        #[cfg(probed)] pub fn names() { assert!(env!(\"CARGO_PKG_NAME\") == \"app\" && env!(\"WORD\") == \"set\") }";
    sandbox.package(".", "app", "[workspace]\n[dependencies]\nmacros.path = 'macros'", app);
    sandbox.write(
        "build.rs",
        r#"use std::env::var;
        fn main() {
            let out = var("OUT_DIR").unwrap();
            std::fs::write(format!("{out}/made.rs"), "const DIVISOR: u8 = 3;").unwrap();
            let mut probe = std::process::Command::new(var("RUSTC_WRAPPER").unwrap());
            probe.args([&var("RUSTC").unwrap(), "--target", &var("TARGET").unwrap(), "--out-dir", &out]);
            probe.args(["--crate-type=lib", "--emit=asm", &format!("{out}/made.rs")]);
            assert!(probe.status().unwrap().success() && std::fs::metadata(format!("{out}/made.s")).is_ok());
            println!("cargo:rustc-cfg=probed\ncargo:rustc-env=WORD=set");
        }"#,
    );
    let own = ["by_script VERIFIED", "by_macro BUG", "names VERIFIED"];
    sandbox.check(&[]).has_verdicts(&own);
    let all = sandbox.check(&["--workspace"]);
    all.has_verdicts(&[&own[..], &["none VERIFIED"]].concat()).complains(&["`macros` is not checked"]);
}

#[test]
fn every_edition_works_without_std_and_with_strict_lints() {
    let sandbox = Sandbox::new();
    for edition in ["2015", "2018", "2021", "2024"] {
        let code = format!("#![no_std]\n#![deny(warnings, missing_docs)]\n#![forbid(unsafe_code)]\n{RATIO}{HALF}");
        sandbox.write(&format!("{edition}/src/lib.rs"), code);
        sandbox.write(&format!("{edition}/Cargo.toml"), manifest("strict", "").replace("2021", edition));
        let run = sandbox.check(&[edition]);
        run.has_verdicts(&["ratio BUG", "half VERIFIED"]);
        assert_eq!(location(&run, "ratio"), "src/lib.rs:4");
    }
}

#[test]
fn a_binary_is_checked_with_its_library() {
    let sandbox = Sandbox::new();
    sandbox.package(".", "my-tool", "", &format!("\n\n{RATIO}fn hidden() {{}}"));
    sandbox.write("src/main.rs", "fn share(n: u32) -> u32 { my_tool::ratio(9, n) }\nfn main() { share(3); }");
    sandbox.check(&["--lib"]).has_verdicts(&["ratio BUG"]);
    let run = sandbox.check(&["--bin", "my-tool", "--function", "share"]);
    run.has_verdicts(&["share BUG"]);
    assert_eq!(location(&run, "share"), "src/lib.rs:3");
    sandbox.check(&["--function", "ratio", "--function", "share"]).has_verdicts(&["ratio BUG", "share BUG"]);
}

#[test]
fn the_tree_is_never_changed() {
    let sandbox = Sandbox::new();
    sandbox.package("a b/dep", "dep", "", HALF).package("a b/app", "app", "", RATIO);
    let snapshot = || {
        let files = files_under(&sandbox.path("")).into_iter();
        files.map(|file| (std::fs::read(&file).unwrap(), file.metadata().unwrap().modified().unwrap(), file)).collect()
    };
    let is_untouched = || {
        let before: Vec<_> = snapshot();
        sandbox.check(&["a b/app"]).has_verdicts(&["ratio BUG"]);
        assert_eq!(snapshot(), before);
        assert!(!sandbox.path("a b/app/target").exists());
    };
    is_untouched();
    sandbox.check(&["a b/app", "--locked"]).exits(2).complains(&["--locked"]);
    sandbox.write("a b/app/Cargo.lock", "version = 3\n[[package]]\nname = \"app\"\nversion = \"1.0.0\"\n");
    is_untouched();
    sandbox.write("a b/app/Cargo.toml", manifest("app", "[dependencies]\ndep.path = '../dep'"));
    is_untouched();
}

#[test]
fn a_crate_that_does_not_build_shows_the_error_of_cargo() {
    let sandbox = Sandbox::new();
    sandbox.package("broken", "broken", "", "pub fn f() -> u8 { \"\" }").package("fine", "fine", "", HALF);
    let errors = ["error[E0308]", "--> src/lib.rs:1:20", "could not compile `broken`"];
    sandbox.check(&[]).has_verdicts(&["half VERIFIED"]).exits(2).complains(&errors);
    let run = sandbox.check(&["broken/src/lib.rs"]);
    assert_eq!(run.exits(2).complains(&errors).stderr.matches("error[E0308]").count(), 1);
    sandbox.check(&["fine", "--features", "absent"]).exits(2).complains(&["feature", "absent"]);
    sandbox.write("broken/Cargo.toml", "[package");
    sandbox.check(&["broken"]).exits(2).complains(&["Cargo.toml:1"]);
    sandbox.write("broken/notes/a.rs", HALF);
    sandbox.check(&["broken/notes/a.rs"]).has_verdicts(&["half VERIFIED"]).exits(0);
}
