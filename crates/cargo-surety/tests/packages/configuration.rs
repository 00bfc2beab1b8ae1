//! A user's flags, wrappers and configuration are kept, and cannot switch off what proofs rest on.

use crate::support::Sandbox;

const WEAKENING: &str =
    "-O -Coverflow-checks=off -Cdebug-assertions=off -Cpanic=unwind -Cdebuginfo=0 -Ccodegen-units=8";
const VERDICTS: &[&str] = &["own UNGUARDED", "theirs UNGUARDED", "asserted BUG", "marked VERIFIED"];

/// Each verdict needs a check that a profile could remove, or else `--cfg mark`.
fn sandbox(profile: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let dependency = "#[inline(never)] pub fn next(x: i32) -> i32 { x + 1 }
        #[inline(never)] pub fn small(x: u8) { debug_assert!(x < 9) }
        #[cfg(mark)] pub fn marked() {}";
    let app = "pub fn own(x: i32) -> i32 { x + 1 }
        pub fn theirs(x: i32) -> i32 { dep::next(x) }
        pub fn asserted(x: u8) { dep::small(x) }
        #[cfg(mark)] pub fn marked() { dep::marked() }";
    sandbox.package("dep", "dep", "", dependency);
    sandbox.package(".", "app", &format!("[dependencies]\ndep.path = 'dep'\n{profile}"), app);
    sandbox
}

#[test]
fn rustflags() {
    sandbox("").check_with(&[("RUSTFLAGS", &format!("--cfg mark -Dwarnings {WEAKENING}"))], &[]).has_verdicts(VERDICTS);
}

#[test]
fn profiles_and_configuration_files() {
    let settings =
        "opt-level = 3\noverflow-checks = false\ndebug-assertions = false\ndebug = false\nincremental = true";
    let sandbox = sandbox(&format!("[profile.dev]\nlto = true\n{settings}\n[profile.dev.package.dep]\n{settings}"));
    sandbox.write(
        ".cargo/config.toml",
        "[build]\nrustflags = ['--cfg', 'mark']\ntarget = 'thumbv7em-none-eabi'\ntarget-dir = 'out'\n\
         build-dir = 'work'\n[env]\nWORD = 'set'",
    );
    sandbox.write("src/lib.rs", sandbox.read("src/lib.rs") + "const _: &str = env!(\"WORD\");");
    sandbox.check_with(&[], &[]).has_verdicts(VERDICTS);
    assert!(!sandbox.path("out").exists() && !sandbox.path("work").exists());
}

#[test]
fn a_wrapper_that_adds_flags() {
    let script = format!("case \"$*\" in *--out-dir*) exec \"$@\" --cfg mark {WEAKENING};; esac\nexec \"$@\"");
    for variable in ["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"] {
        let sandbox = sandbox("[workspace]");
        sandbox.script("tools/wrap", &script);
        sandbox.check_with(&[(variable, sandbox.path("tools/wrap").to_str().unwrap())], &[]).has_verdicts(VERDICTS);
    }
    let sandbox = sandbox("");
    sandbox.script("tools/wrap", &script);
    sandbox.write(".cargo/config.toml", "build.rustc-wrapper = 'tools/wrap'");
    sandbox.check_with(&[], &[]).has_verdicts(VERDICTS);
}

#[test]
fn a_wrapper_that_runs_a_compiler_of_its_own() {
    let sandbox = sandbox("");
    sandbox.script("wrap", "shift\nexec rustc \"$@\"");
    let wrapper = sandbox.path("wrap");
    let variables = [("RUSTC_WRAPPER", wrapper.to_str().unwrap()), ("RUSTFLAGS", "--cfg mark -Cdebug-assertions=off")];
    sandbox.check_with(&variables, &[]).has_verdicts(VERDICTS);
}

#[test]
fn the_configured_compiler() {
    let sandbox = sandbox("");
    sandbox.script("tools/old", "printf 'rustc 1.20.0\\nhost: any\\nrelease: 1.20.0\\n'");
    sandbox.write(".cargo/config.toml", "build.rustc = 'tools/old'");
    sandbox.check_with(&[], &[]).exits(2).complains(&["rustc 1.20.0 is too old"]);
}
