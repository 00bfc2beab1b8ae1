//! The engine's models of libstdc++'s compiled parts, against the real ones.
//!
//! Each function of `models.cpp` gives a digest of what a container does under random operations. The engine works out
//! the digests for a counterexample, and its replay confirms them only if the real library gives the same.

use crate::support::{Sandbox, randomness};
use serde_json::json;

const DIGESTS: [&str; 5] = ["of_map", "of_multimap", "of_hash_map", "of_list", "of_numerals"];
const ROUNDS: usize = 150;

#[test]
fn containers_behave_as_the_real_ones_do() {
    let (mut random, scale) = randomness();
    let arguments = format!("{}u, {}", random.u32(..), ROUNDS * scale);
    let clauses = DIGESTS.map(|name| format!("{name}_seen == {name}(Trial{{{arguments}}})"));
    let pair = json!({
        "function": {"params": DIGESTS.map(|name| json!({"name": format!("{name}_seen"), "type": "unsigned"}))},
        "helpers": [include_str!("models.cpp")],
        "left": {"preconditions": clauses},
        "right": {"preconditions": ["false"]},
    });
    let sandbox = Sandbox::new();
    sandbox.write("pair.json", pair.to_string());
    let report = sandbox.surety(&["refine", "compare", "pair.json", "--timeout=600"]).json();
    let check = &report["preconditions"]["left_implies_right"];
    assert!(check["verdict"] == "refuted" && check["replayed"] == true, "with {arguments}: {check:#}");
    assert_eq!(check["counterexample"].as_object().unwrap().len(), DIGESTS.len() + 1);
}
