//! What is listed of a library, and what a proof says that it leaves out.

use crate::support::{Sandbox, assert_mentions, text};

#[test]
fn all_that_another_crate_can_run_is_listed() {
    let code = "
        pub struct Open(pub u8);
        macro_rules! negate { () => {
            impl core::ops::Neg for Open { type Output = u8; fn neg(self) -> u8 { 9 / self.0 } }
        } }
        const _: () = { negate!(); };
        pub trait Shape { fn area(&self) -> u8; }
        struct Hidden(u8);
        impl Shape for Hidden { fn area(&self) -> u8 { 9 / self.0 } }
        pub fn shape(side: u8) -> Box<dyn Shape> { Box::new(Hidden(side)) }
        struct Guard(u8);
        impl Drop for Guard { fn drop(&mut self) { assert!(self.0 != 3) } }
        pub struct Owner(Guard);
        pub fn owner(n: u8) -> Owner { Owner(Guard(n)) }
        mod inner {
            #[no_mangle] pub extern \"C\" fn linked(n: u8) -> u8 { 9 / n }
            pub struct Visited;
            impl Visited { pub fn look(&self) {} }
        }
        pub fn visit(mut visitor: impl FnMut(&inner::Visited)) { visitor(&inner::Visited) }
    ";
    let sandbox = Sandbox::new();
    let run = sandbox.package(".", "listed", "", code).check(&[]);
    run.has_verdicts(&[
        "<Open as Neg>::neg BUG",
        "<Hidden as Shape>::area UNSUPPORTED",
        "shape VERIFIED",
        "<Guard as Drop>::drop BUG",
        "owner VERIFIED",
        "inner::linked BUG",
        "inner::Visited::look VERIFIED",
        "visit VERIFIED",
    ]);
    assert_mentions(&run.result("shape")["assumes"].to_string(), &["returns is not used"]);
}

#[test]
fn a_function_without_known_inputs_is_proved_for_any_or_left_undecided() {
    let code = "
        pub struct Unmade(u8);
        impl Unmade {
            pub fn half(&self) -> u8 { self.0 / 2 }
            pub fn inverse(&self) -> u8 { 9 / self.0 }
            pub unsafe fn raw(&self) {}
        }
        pub trait Codec {
            #[doc(hidden)] fn estimate(length: u8) -> u8;
            #[doc(hidden)] fn last(bytes: &[u8]) -> u8;
        }
        impl Codec for u8 {
            fn estimate(length: u8) -> u8 { length / 4 * 3 }
            fn last(bytes: &[u8]) -> u8 { bytes[bytes.len() - 1] }
        }
    ";
    let sandbox = Sandbox::new();
    sandbox.package(".", "unmade", "", code).check(&[]).has_verdicts(&[
        "Unmade::half VERIFIED",
        "Unmade::inverse UNSUPPORTED",
        "Unmade::raw UNSUPPORTED",
        "<u8 as Codec>::estimate VERIFIED",
        "<u8 as Codec>::last UNSUPPORTED",
    ]);
}

#[test]
fn inputs_that_are_left_out_are_named() {
    let code = "
        use std::cell::RefCell;
        pub enum Level { Low, #[doc(hidden)] Secret }
        pub fn level(level: Level) { assert!(matches!(level, Level::Low)) }
        pub fn copy(to: &RefCell<u8>, from: &RefCell<u8>) { *to.borrow_mut() = *from.borrow() }
        pub fn full(bytes: Vec<u8>) { assert!(bytes.capacity() == bytes.len()) }
        pub fn apart(a: &u8, b: &u8) { assert!(!std::ptr::eq(a, b)) }
        pub fn fresh(text: std::str::CharIndices) { assert!(text.offset() == 0) }
    ";
    let sandbox = Sandbox::new();
    let run = sandbox.package(".", "narrowed", "", code).check(&[]);
    let notes = [
        ("level", "hidden"),
        ("copy", "shared"),
        ("full", "capacity"),
        ("apart", "overlap"),
        ("fresh", "not yet used"),
    ];
    for (name, words) in notes {
        assert_mentions(&run.result(name)["assumes"].to_string(), &[words]);
    }
}

#[test]
fn a_function_shares_the_documentation_of_the_method_that_it_points_to() {
    let code = "
        pub trait Invert {
            /// Panics if `self` is zero.
            fn invert(self) -> u8;
        }
        impl Invert for u8 { fn invert(self) -> u8 { 9 / self } }
        /// See [`Invert::invert`].
        pub fn invert(n: u8) -> u8 { n.invert() }
        /// See [`Invert::invert`].
        pub fn other(n: u8) -> u8 { n.invert() }
    ";
    let sandbox = Sandbox::new();
    let run = sandbox.package(".", "pointing", "", code).check(&[]);
    run.has_verdicts(&["<u8 as Invert>::invert DOCUMENTED", "invert DOCUMENTED", "other BUG"]);
}

#[test]
fn a_method_of_std_never_stands_in_for_that_of_a_no_std_crate() {
    let code = "
        #![no_std]
        #[cfg(feature = \"std\")] extern crate std;
        trait Own { fn floor(self) -> Self; }
        impl Own for f64 { fn floor(self) -> f64 { panic!() } }
        trait Sort { fn sort(&mut self) { panic!() } }
        impl Sort for [u8] {}
        pub fn direct(x: f64) -> f64 { x.floor() }
        pub fn passed(x: Option<f64>) -> Option<f64> { x.map(f64::floor) }
        pub fn sorted(mut pair: [u8; 2]) { pair[..].sort() }
        pub fn unaffected(x: f64) -> f64 { x.max(1.0) }
    ";
    let sandbox = Sandbox::new();
    sandbox.package(".", "bare", "[features]\nstd = []", code);
    let run = sandbox.check(&[]);
    run.has_verdicts(&["direct UNSUPPORTED", "passed UNSUPPORTED", "sorted UNSUPPORTED", "unaffected VERIFIED"]);
    assert_mentions(text(&run.result("direct")["reason"]), &["own floor"]);
    let with_std = sandbox.check(&["--features", "std"]);
    with_std.has_verdicts(&["direct VERIFIED", "passed VERIFIED", "sorted VERIFIED", "unaffected VERIFIED"]);
}
