// Rarer forms of the dialect. None of them may stop the crate from compiling.

use kani::{Arbitrary, Invariant};

#[kani::requires(value > 0,)]
#[kani::ensures(|less| *less < value,)]
fn less(value: u8) -> u8 { value - 1 }
#[kani::proof_for_contract(less,)]
#[kani::unwind(2,)]
fn arguments_may_end_in_a_comma() { less(kani::any()); } //~ PROVEN
