//! Rows that are pairs, from the manifest to the ledger.

use crate::support::assert_mentions;
use crate::{campaign, columns, outcomes, write_table};

const ORIGINAL: &str = r#"
unsigned sum(const unsigned char *p, unsigned long n) { unsigned s = 0; while (n--) s += *p++; return s; }
int rest(int a) { return a % 7; }
int control(int a) { return a + 1; }
int opaque(unsigned char a) { __asm__("nop"); return a; }
"#;
const PORT: &str = "
fn sum(p: &[u8]) -> u32 { p.iter().map(|&byte| u32::from(byte)).sum() }
fn rest(a: i32) -> i32 { a.rem_euclid(7) }
fn control(a: i32) -> i32 { a.wrapping_add(1) }
fn opaque(a: u8) -> i32 { a.into() }
";

#[test]
fn proofs_divergences_and_tests_of_pairs_reach_the_ledger() {
    let sandbox = campaign(&[
        "port|sum|equiv a.c a.rs --bound 6|green|per-commit|1|",
        "port|rest|equiv a.c a.rs --bound 6|green|per-commit|1|",
        "port|control|equiv a.c a.rs --bound 6|must-fail|defect-witness|1|fails-on=undefined-behaviour",
        "port|absent|equiv a.c a.rs --bound 6|green|per-commit|1|",
        "port|opaque|equiv a.c a.rs --differential|tested|per-commit|1|",
    ]);
    sandbox.write("port/a.c", ORIGINAL);
    sandbox.write("port/a.rs", PORT);
    sandbox.surety(&["suite", "per-commit"]).exits(1).prints(&["a = -1"]);
    assert_eq!(
        outcomes(&sandbox),
        ["sum pass", "rest fail", "control expected-fail-ok", "absent fail", "opaque tested-ok"]
    );

    write_table(&sandbox, "LEDGER.tsv", &["name|status", "sum|candidate", "rest|candidate", "opaque|candidate"]);
    sandbox.surety(&["ledger", "update"]).exits(0);
    let statuses = columns(&sandbox, "LEDGER.tsv", &["status"]);
    assert_mentions(&statuses[0], &["proved(up to 6 elements", "source: port/sum"]);
    assert_mentions(&statuses[1], &["divergence(open: value on a = -1"]);
    assert_mentions(&statuses[2], &["tested(differential on all 256 inputs"]);
    assert!(!statuses[2].contains("proved"));
}
