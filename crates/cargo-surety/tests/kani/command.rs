//! Kani's flags, and what is printed.

use crate::support::{Sandbox, assert_mentions, text};
use serde_json::json;

const HARNESSES: &str = "\
mod proofs {
    #[kani::proof]
    fn sum() {
        let count: u8 = kani::any();
        let offset = kani::any::<i16>();
        assert!(count != 7 || offset != -2, \"{count} is unlucky\");
    }
    #[kani::proof]
    fn sum_is_covered() {
        let count: u8 = kani::any();
        kani::cover!(count == 1);
        kani::cover!(count / 2 > 200, \"a large half\");
        if u16::from(count) > kani::any_where(|&limit| limit > 300) { kani::cover!(); }
    }
}
#[kani::proof]
fn counts() { for _ in 0..kani::any::<u8>() % 5 {} }
#[kani::requires(value > 0)]
fn positive(value: u8) {}
#[kani::proof]
fn calls() { positive(0) }
";

#[test]
fn harnesses_are_selected_and_listed() {
    let sandbox = Sandbox::with(HARNESSES);
    let flags = ["--harness", "proofs::sum_is", "-Z", "stubbing", "--solver", "kissat", "--no-assertion-reach-checks"];
    sandbox.verify(&[&["a.rs"], &flags[..]].concat()).has_verdicts(&["proofs::sum_is_covered PROVEN"]).exits(0);
    sandbox.verify(&["--exact", "--harness", "sum"]).exits(2).complains(&["no harness matches `sum`"]);
    let listed = sandbox.verify(&["list", "--exact", "--harness", "proofs::sum"]).exits(0).json();
    assert_eq!(listed["harnesses"], json!([{"name": "proofs::sum", "file": "a.rs", "line": 3, "contract": null}]));
}

#[test]
fn results_show_witnesses_covers_and_kanis_lines() {
    let sandbox = Sandbox::with(HARNESSES);
    let flags = ["--output-format", "terse", "--default-unwind", "4", "--export-json", "out.json"];
    sandbox.surety(&[&["verify", "a.rs"], &flags[..]].concat()).exits(1).prints(&[
        "7 is unlucky",
        "unsatisfiable cover: a large half (a.rs:12)",
        "unreachable cover: cover location (a.rs:13)",
        "the loop at a.rs:17 goes past the 3 iterations",
        "Checking harness proofs::sum_is_covered...\n\n ** 1 of 3 cover properties satisfied\nVERIFICATION:- SUCCESSFUL",
        "Failed Checks: value > 0\n File: \"a.rs\", line 18, in calls\nVERIFICATION:- FAILED",
        "Complete - 1 successfully verified harnesses, 3 failures, 4 total.",
    ]);
    let exported: serde_json::Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
    assert_eq!(exported["results"][0]["witness"], json!(["count = 7", "offset = -2"]));
}

#[test]
fn checks_that_are_switched_off_are_listed_as_assumptions() {
    let flags = ["--default-unwind=2", "--no-unwinding-checks", "--no-assert-contracts"];
    let run = Sandbox::with(HARNESSES).verify(&[&["--function=counts", "--function=calls"], &flags[..]].concat());
    run.has_verdicts(&["counts PROVEN", "calls PROVEN"]);
    assert_mentions(&run.result("counts")["assumes"].to_string(), &["the loop at a.rs:17 ends within 1 iteration"]);
    assert_mentions(&run.result("calls")["assumes"].to_string(), &["--no-assert-contracts"]);
}

#[test]
fn a_counterexample_becomes_a_test_that_fails_until_the_code_is_mended() {
    let sandbox = Sandbox::with(HARNESSES);
    let write = || sandbox.verify(&["--function=sum", "--concrete-playback=inplace", "--no-replay"]);
    assert_mentions(text(&write().result("proofs::sum")["violations"][0]["test"]), &["// -2\n        vec![254, 255],"]);
    let with_test = sandbox.read("a.rs");
    write();
    assert_eq!(sandbox.read("a.rs"), with_test);
    sandbox.surety(&["verify", "--playback", "playback_sum"]).exits(1).prints(&["7 is unlucky", "1 failed"]);
    sandbox.write("a.rs", with_test.replace("count != 7", "count != 8"));
    sandbox
        .surety(&["verify", "playback", "-Z", "concrete-playback", "--", "playback_sum"])
        .exits(0)
        .prints(&["1 passed"]);
}

#[test]
fn bad_input_is_named_and_the_other_files_are_verified() {
    let sandbox = Sandbox::with("#[kani::proof] fn takes(_: u8) {}\n#[kani::unwind(2)] fn lonely() {}");
    sandbox.write("b.rs", "#[kani::proof] fn fine() {}");
    sandbox.write("c.c", "int main(void) {}");
    let run = sandbox.verify(&["--edition=2021"]);
    run.has_verdicts(&["fine PROVEN", "main PROVEN"]).exits(2);
    run.complains(&["a.rs does not compile", "a function with no parameters", "`kani::unwind` belongs on a harness"]);
}

#[test]
fn a_file_may_be_in_the_oldest_edition() {
    let sandbox = Sandbox::with("#[kani::proof] fn main() { let async: u8 = kani::any(); assert!(async / 2 < 128) }");
    sandbox.verify(&[]).has_verdicts(&["main PROVEN"]);
}

#[test]
fn harnesses_that_share_a_name_and_a_text_are_all_verified() {
    let sandbox = Sandbox::with(
        "macro_rules! byte { ($t:ty) => { const _: () = { #[kani::proof] fn h() { assert!(size_of::<$t>() == 1) } }; } }
        byte!(u8); byte!(u16); byte!(i8);
        #[kani::requires(true)] const fn twice_compiled() { #[kani::proof] fn once() {} }",
    );
    assert_eq!(sandbox.verify(&[]).exits(1).results().len(), 4);
}

#[test]
fn loops_that_are_assumed_to_end_hide_no_other_gap() {
    let loops = "for _ in 0..kani::any::<u8>() {}\n".repeat(40);
    let source = format!("extern \"C\" {{ fn absent(); }} #[kani::proof] fn h() {{ {loops} unsafe {{ absent() }} }}");
    let sandbox = Sandbox::with(source.as_str());
    sandbox.verify(&["--default-unwind=2", "--no-unwinding-checks"]).has_verdicts(&["h UNSUPPORTED"]);
}

#[test]
fn what_a_contract_leaves_open_is_listed_as_an_assumption() {
    let sandbox = Sandbox::with(
        "#[kani::ensures(|_| true)] fn one() -> u8 { 1 }
        #[kani::proof] #[kani::should_panic] #[kani::stub_verified(one)] fn h() { assert!(one() == 1) }",
    );
    let assumes = sandbox.verify(&[]).result("h")["assumes"].to_string();
    assert_mentions(&assumes, &["`one` frees nothing", "a real run reaches the state"]);
}

#[test]
fn a_contract_keeps_the_order_of_temporaries_in_each_edition() {
    let sandbox = Sandbox::with(
        "struct Guard<'a>(&'a std::cell::Cell<u8>, u8);
        impl Drop for Guard<'_> { fn drop(&mut self) { self.0.set(self.1) } }
        #[kani::requires(true)]
        fn last(flag: &std::cell::Cell<u8>) -> u8 { let _local = Guard(flag, 1); Guard(flag, 2).1 }
        #[kani::proof]
        fn local_goes_last() { let flag = Default::default(); last(&flag); assert!(flag.get() == 1); }",
    );
    sandbox.verify(&["a.rs", "--edition=2021"]).has_verdicts(&["local_goes_last VIOLATED"]);
    sandbox.verify(&["a.rs", "--edition=2024"]).has_verdicts(&["local_goes_last PROVEN"]);
}
