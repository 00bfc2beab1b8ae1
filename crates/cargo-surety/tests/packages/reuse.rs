//! A later run reuses all that still holds, and nothing else.

use crate::support::{Run, SURETY, Sandbox, files_under};
use std::fs::File;
use std::process::Stdio;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.package("dep", "dep", "", "#[inline(never)] pub fn divisor() -> u8 { 1 }");
    let app = "pub fn scaled(x: u8) -> u8 { x / dep::divisor() }\npub fn inverse(x: u8) -> u8 { 1 / x }";
    sandbox.package("app", "app", "[dependencies]\ndep.path = '../dep'", app);
    sandbox
}

const VERDICTS: &[&str] = &["scaled VERIFIED", "inverse BUG"];

#[test]
fn an_unchanged_package_is_not_compiled_again() {
    let sandbox = sandbox().with_empty_cache();
    sandbox.script("compiler", &format!("echo \"$*\" >> '{}'\nexec rustc \"$@\"", sandbox.path("log").display()));
    sandbox.write("app/build.rs", "fn main() { println!(\"cargo:rerun-if-changed=src\") }");
    let compiler = sandbox.path("compiler");
    let compiles = |flags: &[&str]| {
        sandbox.write("log", "");
        let run = sandbox.check_with(&[("RUSTC", compiler.to_str().unwrap())], &[&["app"], flags].concat());
        (sandbox.read("log").lines().any(|line| line.contains("lib.rs")), run)
    };
    for is_first in [true, false] {
        let (compiled, run) = compiles(&[]);
        run.has_verdicts(VERDICTS);
        assert_eq!(compiled, is_first, "{}", sandbox.read("log"));
    }
    compiles(&["--assume", "x > 0"]).1.has_verdicts(&["scaled VERIFIED", "inverse VERIFIED"]);
}

#[test]
fn an_edit_is_seen_even_if_the_file_looks_no_newer() {
    let sandbox = sandbox();
    let edit = |name: &str, old: &str, new: &str| {
        let time = sandbox.path(name).metadata().unwrap().modified().unwrap();
        sandbox.write(name, sandbox.read(name).replace(old, new));
        File::open(sandbox.path(name)).unwrap().set_modified(time).unwrap();
        sandbox.surety(&["app", "--json"])
    };
    sandbox.surety(&["app", "--json"]).has_verdicts(VERDICTS);
    edit("dep/src/lib.rs", "{ 1 }", "{ 0 }").has_verdicts(&["scaled BUG", "inverse BUG"]);
    edit("app/src/lib.rs", "1 / x", "x / 1").has_verdicts(&["scaled BUG", "inverse VERIFIED"]);
}

#[test]
fn a_library_that_gains_a_user_gains_its_code() {
    let sandbox = sandbox();
    sandbox.check(&["app"]).has_verdicts(VERDICTS);
    sandbox.write("app/src/main.rs", "fn used() -> u8 { app::inverse(0) }\nfn main() {}");
    sandbox.check(&["app", "--function", "used"]).has_verdicts(&["used BUG"]);
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let sandbox = sandbox().with_empty_cache();
    sandbox.check(&["app"]).has_verdicts(VERDICTS);
    for part in [".rlib", ".rmeta", ".surety-ir", ".surety-unit", "Cargo.lock", ".surety-derived/", ""] {
        let mut files = files_under(&sandbox.path(".cache/cargo"));
        files.retain(|file| file.to_string_lossy().contains(part));
        assert!(!files.is_empty(), "no {part} in the cache");
        for file in files {
            std::fs::write(&file, vec![b'x'; file.metadata().unwrap().len() as usize]).unwrap();
        }
        sandbox.check(&["app"]).has_verdicts(VERDICTS);
    }
}

#[test]
fn an_interrupted_build_leaves_no_link_and_is_taken_up_again() {
    let sandbox = sandbox().with_empty_cache();
    let mark = format!("std::fs::write({:?}, []).unwrap()", sandbox.path("started"));
    sandbox.write("app/build.rs", format!("fn main() {{ {mark}; loop {{ std::thread::park() }} }}"));
    let mut child = sandbox.command(SURETY).arg("app").stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.path("started").exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(sandbox.command("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(walkdir::WalkDir::new(sandbox.path(".cache")).into_iter().all(|entry| !entry.unwrap().path_is_symlink()));
    sandbox.write("app/build.rs", "fn main() {}");
    sandbox.check(&["app"]).has_verdicts(VERDICTS);
}

#[test]
fn runs_share_the_cache() {
    let sandbox = sandbox();
    let start = |_| sandbox.command(SURETY).args(["app", "--json", "--no-cache"]).stdout(Stdio::piped()).spawn();
    for child in [(); 3].map(start) {
        Run::from(child.unwrap().wait_with_output().unwrap()).has_verdicts(VERDICTS);
    }
}
