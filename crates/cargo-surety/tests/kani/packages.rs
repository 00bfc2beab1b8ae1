//! A workspace in the dialect: dependencies, build scripts, tests and Cargo's metadata.

use crate::support::{Run, SURETY, Sandbox};

const APPLICATION: &str = "\
[package]
name = 'app'
version = '1.0.0'
edition = '2018'
[target.'cfg(kani)'.dependencies]
units = { path = 'units' }
[package.metadata.kani.flags]
default-unwind = '3'
[package.metadata.kani.unstable]
stubbing = true
";

const UNITS: &str = "\
#![no_std]
#[cfg_attr(kani, derive(kani::Arbitrary))]
pub struct Metres(pub u8);
#[cfg_attr(kani, kani::ensures(|half| *half <= length.0))]
pub fn half(length: Metres) -> u8 { length.0 / 2 }
mod inner {
    pub fn unit<T: Default>() -> T { T::default() }
}
pub use inner::unit;
#[cfg(kani)]
#[kani::proof]
fn in_dependency() { assert!(half(kani::any()) < 127) }
";

const HARNESSES: &str = "\
#[cfg(not(built_for_kani))]
compile_error!(\"the build script does not see `kani_host`\");
fn any<T: kani::Arbitrary>() -> T { kani::any() }
#[kani::proof]
fn real() { assert!(units::half(kani::any()) < 128) }
#[kani::proof]
#[kani::stub_verified(units::half)]
fn by_contract() { assert!(units::half(kani::any()) < 128) }
#[kani::proof]
#[kani::stub(units::unit, any)]
fn stubbed() { assert_eq!(units::unit::<u16>(), 0) }
#[kani::proof]
fn loops() { for _ in 0..3 {} }
#[test]
#[cfg_attr(kani, kani::proof)]
fn also_a_test() {}
";

fn workspace() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("Cargo.toml", APPLICATION);
    sandbox.write("build.rs", "fn main() { if cfg!(kani_host) { println!(\"cargo:rustc-cfg=built_for_kani\") } }");
    sandbox.write("src/lib.rs", HARNESSES);
    sandbox.write("units/Cargo.toml", "[package]\nname = 'units'\nversion = '1.0.0'\nedition = '2021'");
    sandbox.write("units/src/lib.rs", UNITS);
    sandbox
}

#[test]
fn dependencies_are_built_in_the_dialect_and_the_manifest_gives_flags() {
    let sandbox = workspace();
    let run = sandbox.verify(&[]);
    run.has_verdicts(&["real PROVEN", "by_contract VIOLATED", "stubbed VIOLATED", "loops INCONCLUSIVE"]);
    assert_eq!([&run.result("stubbed")["replayed"], &run.result("by_contract")["replayed"]], [true, false]);
    // This run has the stored build, and must still apply the stub natively.
    let again = sandbox.verify(&["--default-unwind=4", "--harness=loops", "--harness=stubbed"]);
    assert_eq!(again.has_verdicts(&["stubbed VIOLATED", "loops PROVEN"]).result("stubbed")["replayed"], true);
    sandbox.verify(&["--tests", "--harness=also"]).has_verdicts(&["also_a_test PROVEN"]);

    let no_std = sandbox.verify(&["units/src/lib.rs"]);
    assert_eq!(no_std.has_verdicts(&["in_dependency VIOLATED"]).result("in_dependency")["replayed"], true);
}

#[test]
fn an_unknown_flag_in_the_manifest_is_named() {
    let sandbox = workspace();
    sandbox.write("Cargo.toml", APPLICATION.replace("default-unwind", "defualt-unwind"));
    sandbox.verify(&[]).exits(2).complains(&["Cargo.toml: in `metadata.kani`", "--defualt-unwind"]);
}

#[test]
fn a_published_crate_may_ask_for_its_tests_but_not_for_a_file_to_be_written() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".cargo/config.toml", "[source.crates-io]\nreplace-with = 'here'\n[source.here]\ndirectory = 'vendor'");
    sandbox.write("vendor/halves/.cargo-checksum.json", r#"{"files": {}}"#);
    sandbox.write(
        "vendor/halves/Cargo.toml",
        "[package]\nname = 'halves'\nversion = '1.0.0'\nedition = '2021'\n\
         [package.metadata.kani.flags]\ntests = true\nexport-json = 'written.json'",
    );
    sandbox.write(
        "vendor/halves/src/lib.rs",
        "#[test]\n#[cfg_attr(kani, kani::proof)]\nfn half() { kani::any::<u8>() / 2; }",
    );
    let mut command = sandbox.command(SURETY);
    command.args(["verify", "--json", "--crate", "halves"]).env("CARGO_HOME", sandbox.path("home"));
    let run = Run::from(command.output().unwrap());
    assert_eq!(run.has_verdicts(&["half PROVEN"]).result("half")["file"], "src/lib.rs");
    assert!(!sandbox.path("written.json").exists() && !sandbox.path("vendor/halves/Cargo.lock").exists());
}
