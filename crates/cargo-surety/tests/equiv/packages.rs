//! Two versions of a crate.

use crate::{equiv, sandbox};
use serde_json::json;

const OLD: &str = "
pub mod text { pub fn words(s: &str) -> usize { s.split(' ').filter(|word| !word.is_empty()).count() } }
#[derive(Debug)]
pub enum Error { Empty, Large(u8) }
pub fn first(bytes: &[u8]) -> Result<u8, Error> {
    match bytes.first() { None => Err(Error::Empty), Some(&n) if n > 9 => Err(Error::Large(n)), Some(&n) => Ok(n) }
}
pub struct Gauge { level: u8 }
impl Gauge {
    pub fn new(level: u8) -> Gauge { Gauge { level: helper::cap(level) } }
    pub fn raise(&mut self, by: u8) { self.level = helper::cap(self.level.saturating_add(by)) }
}
fn private() -> u8 { 1 }
pub fn removed() {}
";

#[test]
fn public_functions_are_paired_and_each_side_has_its_own_dependencies() {
    let new = OLD
        .replace(
            "s.split(' ').filter(|word| !word.is_empty()).count()",
            "s.as_bytes().split(|&b| b == 32).filter(|w| w.len() > 0).count()",
        )
        .replace("n > 9", "n >= 9")
        .replace("{ 1 }\npub fn removed", "{ 2 }\npub fn added");
    let manifest =
        |name: &str, more: &str| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n{more}");
    let (package, helper) = (manifest("gauge", "[dependencies]\nhelper = { path = 'helper' }"), manifest("helper", ""));
    let sandbox = sandbox(&[
        ("old/Cargo.toml", &package),
        ("old/src/lib.rs", OLD),
        ("old/helper/Cargo.toml", &helper),
        ("old/helper/src/lib.rs", "#[inline(never)] pub fn cap(x: u8) -> u8 { x.min(100) }"),
        ("new/Cargo.toml", &package),
        ("new/src/lib.rs", &new),
        ("new/helper/Cargo.toml", &helper),
        (
            "new/helper/src/lib.rs",
            "#[inline(never)] pub fn cap(x: u8) -> u8 { if x == 255 { 99 } else { x.min(100) } }",
        ),
    ]);
    let run = equiv(&sandbox, "old new --json --str-bound 3");
    run.exits(1).has_verdicts(&[
        "text::words EQUIVALENT",
        "first DIVERGENT",
        "Gauge::new DIVERGENT",
        "Gauge::raise DIVERGENT",
    ]);
    assert_eq!(run.result("first")["outcomes"], json!({"left": "returns Ok(9)", "right": "returns Err(Large(9))"}));
    assert_eq!(run.json()["unpaired"], json!({"left": ["removed"], "right": ["added"]}));
    equiv(&sandbox, "old new --json --private --function private").has_verdicts(&["private DIVERGENT"]);
}
