//! Checks the files under `cases` against the expectations written in them.
//!
//! `SURETY_CASE=NAME` runs only the files whose name holds NAME.

use crate::marks::mistakes;
use crate::support::{Sandbox, files_under};
use std::path::{Path, PathBuf};

#[test]
fn harnesses_get_the_verdicts_that_they_are_marked_with() {
    let only = std::env::var("SURETY_CASE").unwrap_or_default();
    let mut cases = files_under(&folder().join("cases"));
    cases.retain(|path| path.extension() == Some("rs".as_ref()) && path.to_string_lossy().contains(&only));
    assert!(!cases.is_empty());
    let check = |path: &PathBuf| mistakes(path, &Sandbox::new().verify(&[path.to_str().unwrap()]));
    let mistakes: Vec<_> = cases.iter().flat_map(check).collect();
    assert!(mistakes.is_empty(), "{} mistakes:\n{}", mistakes.len(), mistakes.join("\n"));
}

#[test]
fn check_honours_contracts() {
    let path = folder().join("checked_contracts.rs");
    let run = Sandbox::with(std::fs::read(&path).unwrap()).check(&["a.rs"]);
    assert_eq!(mistakes(&path, &run), [""; 0]);
    assert_eq!(run.result("strictly_larger")["checks"][0], "the postcondition `|larger: &u8| *larger > a` is false");
    assert!(run.result("guarded")["assumes"].to_string().contains("`divisor != 0` holds on entry"));
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kani")
}
