// Rarer forms of the dialect. None of them may stop the crate from compiling.

#![feature(f16, f128)]

use kani::bounded_arbitrary::BoundedArbitrary;
use kani::{Arbitrary, Invariant};

#[kani::requires(value > 0,)]
#[kani::ensures(|less| *less < value,)]
fn less(value: u8) -> u8 { value - 1 }
#[kani::proof_for_contract(less,)]
#[kani::unwind(2,)]
fn arguments_may_end_in_a_comma() { less(kani::any()); } //~ PROVEN

#[derive(Invariant)]
struct Digit { #[safety_constraint(*value < 10)] value: u8 }
#[derive(Invariant)]
struct Number { digits: [Digit; 3], carry: Option<(bool, Digit)>, rest: Result<Digit, Digit> }
#[kani::proof]
#[kani::unwind(1)]
fn invariants_reach_into_containers() { //~ PROVEN
    let ([a, b, c, d, e], has_carry): ([u8; 5], bool) = kani::any();
    let digit = |value| Digit { value };
    let rest = if kani::any() { Ok(digit(e)) } else { Err(digit(e)) };
    let number = Number { digits: [digit(a), digit(b), digit(c)], carry: has_carry.then_some((true, digit(d))), rest };
    assert_eq!(number.is_safe(), a < 10 && b < 10 && c < 10 && (d < 10 || !has_carry) && e < 10);
}

trait Family { type Member; }
struct Bytes;
impl Family for Bytes { type Member = u8; }
#[derive(Arbitrary, Invariant)]
struct Members<F: Family>(pub(crate) F::Member, pub (Option<<F as Family>::Member>, bool));
#[derive(kani::BoundedArbitrary)]
struct Crowd<F: Family> { #[bounded] pub(crate) all: Vec<F::Member>, pub first: F::Member }
#[kani::proof]
fn fields_may_have_associated_types() { //~ VIOLATED assertion replayed
    let (members, crowd) = (kani::any::<Members<Bytes>>(), kani::bounded_any::<Crowd<Bytes>, 1>());
    assert!(!members.is_safe() || members.0 != 3 || members.1.0 != Some(4) || crowd.all != [5]);
}

struct Suite;
impl Suite {
    const LIMIT: u8 = 9;
    #[kani::proof]
    fn kani_harness_in_an_impl() { assert!(kani::any::<u8>() % 9 < Self::LIMIT); } //~ PROVEN
    #[kani::proof]
    async fn failing_harness_in_an_impl() { assert!(kani::any::<u8>() != Self::LIMIT); } //~ VIOLATED assertion replayed
    #[kani::proof_for_contract(less)]
    fn contract_harness_in_an_impl() { less(kani::any()); } //~ PROVEN
}

trait Scales {
    #[kani::requires(factor > 0)]
    #[kani::ensures(|scaled| *scaled > 0)]
    fn scale(&self, factor: u8) -> u8; //~ UNSUPPORTED
    #[kani::requires(true)]
    fn convert<T>(&self) where T: Copy, Self: Sized; //~ UNSUPPORTED
}
impl Scales for u8 { fn scale(&self, factor: u8) -> u8 { factor } fn convert<T: Copy>(&self) {} }
extern "C" {
    #[kani::requires(value > i32::MIN)]
    fn abs(value: i32) -> i32; //~ UNSUPPORTED
}
#[kani::proof]
fn declared_contract_stops_no_other_harness() { assert!((&1_u8 as &dyn Scales).scale(2) == 2); } //~ PROVEN
#[kani::proof_for_contract(<u8 as Scales>::scale)]
fn declared_contract_is_not_inherited() { 1.scale(kani::any()); } //~ UNSUPPORTED

const fn covered(value: u8) -> u8 { kani::cover!(value == 1); value }
const ONE: u8 = covered(1);
#[kani::proof]
fn cover_in_a_const_fn() { covered(kani::any()); assert_eq!(ONE, 1); } //~ PROVEN

#[derive(Arbitrary, Clone, Copy, Debug)]
struct Counter(u8);
impl Counter {
    #[kani::ensures(|count| *count == 1)]
    fn restart(mut self, #[cfg(any())] mut step: u8) -> u8 { use std::fmt::{self}; self.0 = 1; println!("{self:?}"); self.0 }
}
#[kani::proof_for_contract(Counter::restart)]
fn body_may_name_a_mutable_receiver_in_any_way() { kani::any::<Counter>().restart(); } //~ PROVEN

#[derive(kani::BoundedArbitrary)]
struct Labelled<T> { #[bounded] inner: T, label: u8 }
#[kani::proof]
fn bounded_field_may_be_a_parameter() { assert!(kani::bounded_any::<Labelled<Vec<u8>>, 2>().inner.len() <= 2); } //~ PROVEN

fn give_up() -> u8 { kani::panic("no more") }
#[kani::proof]
fn function_form_of_panic() { give_up(); } //~ VIOLATED assertion replayed
#[kani::proof]
fn unstable_floats() { let (half, quad): (f16, f128) = kani::any(); assert!(half == half || quad == quad); } //~ UNSUPPORTED

#[kani::proof]
#[core::prelude::v1::test]
fn test_attribute_may_have_a_path() {} //~ PROVEN
