// The `kani` crate's values. A verdict may be followed by a kind, and by whether a native run shows the failure.

use kani::{Arbitrary, Invariant};
use std::num::NonZeroU8;

#[derive(Arbitrary, Clone, Copy, PartialEq)]
enum Shape { Point = 1 << 2, Line, Plane }
#[derive(Arbitrary)]
enum Either<A, B = u8> where A: Copy { Left(A), Right { value: B }, Neither }
#[derive(Arbitrary, Invariant)]
struct Percent { #[safety_constraint(*value <= 100)] pub(crate) value: u8 }
#[derive(Arbitrary, Invariant)]
#[safety_constraint(*low <= *high)]
struct Interval { low: u8, high: u8 }
#[derive(Arbitrary)]
struct Block<'a, T: Into<u64>, const N: usize>(pub [T; N], std::marker::PhantomData<&'a ()>);
#[derive(kani::BoundedArbitrary)]
struct Packet { #[bounded] bytes: Vec<u8>, flag: bool }

#[kani::proof]
fn every_variant_is_made() { assert_ne!(kani::any::<Shape>(), Shape::Plane); } //~ VIOLATED assertion replayed
#[kani::proof]
fn only_variants_are_made() { assert!((4..=6).contains(&(kani::any::<Shape>() as u8))); } //~ PROVEN
#[kani::proof]
fn fields_are_any() { assert!(!matches!(kani::any::<Either<u8>>(), Either::Right { value: 77 })); } //~ VIOLATED assertion replayed
#[kani::proof]
fn constraints_narrow() { //~ PROVEN
    let (percent, interval): (Percent, Interval) = kani::any();
    assert!(percent.value <= 100 && percent.is_safe() && interval.is_safe());
    assert!(!Percent { value: 101 }.is_safe() && !Interval { low: 2, high: 1 }.is_safe());
}
#[kani::proof]
#[kani::unwind(1)]
fn arrays_need_no_unwinding() { let block: Block<u8, 9> = kani::any(); assert!(block.0[8] != 3); } //~ VIOLATED assertion replayed
#[kani::proof]
fn values_are_valid() { //~ PROVEN
    assert!(kani::any::<NonZeroU8>().get() > 0 && !(0xd800..0xe000).contains(&(kani::any::<char>() as u32)));
    assert!(kani::any::<std::time::Duration>().subsec_nanos() < 1_000_000_000);
}
#[kani::proof]
fn floats_may_be_nan() { let x: f32 = kani::any(); assert!(x == x); } //~ VIOLATED assertion replayed
#[kani::proof]
fn wide_integers_replay() { assert!(kani::any::<i128>() != i128::MIN + 5); } //~ VIOLATED assertion replayed
#[kani::proof]
fn overflow() { let _ = kani::any::<u8>() + 1; } //~ VIOLATED overflow replayed
#[kani::proof]
fn function_form_of_assert() { kani::assert(kani::any(), "it holds"); } //~ VIOLATED assertion replayed
#[kani::proof]
fn exit_is_a_failure() { if kani::any() { std::process::exit(0) } } //~ VIOLATED assertion
#[kani::proof]
fn vectors_keep_their_bound() { //~ PROVEN
    let vector = kani::vec::any_vec::<u16, 3>();
    assert!(vector.len() <= 3 && vector.capacity() == vector.len() && kani::vec::exact_vec::<u8, 2>().len() == 2);
}
#[kani::proof]
fn vectors_reach_their_bound() { assert!(kani::bounded_any::<Packet, 3>().bytes.len() < 3); } //~ VIOLATED assertion replayed
#[kani::proof]
fn strings_are_any_text() { assert!(kani::bounded_any::<String, 2>() != "é"); } //~ VIOLATED assertion replayed
#[kani::proof]
fn slices_may_be_inner() { assert!(kani::slice::any_slice_of_array(&[1, 2, 3]) != [2]); } //~ VIOLATED assertion replayed
#[kani::proof]
fn floats_in_range_convert_exactly() { //~ PROVEN
    let x: f32 = kani::any();
    assert_eq!(kani::float::float_to_int_in_range::<f32, i8>(x), x > -129.0 && x < 128.0);
    assert_eq!(kani::float::float_to_int_in_range::<f32, u128>(x), x > -1.0 && x.is_finite());
}
#[kani::proof]
fn implication() { let x: u8 = kani::any(); assert!(kani::implies!(x > 9 => x > 3)); } //~ PROVEN

struct Explosive;
impl std::fmt::Display for Explosive { fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result { panic!() } }
#[kani::proof]
fn printing_formats_nothing() { println!("{}", Explosive); eprintln!(); } //~ PROVEN
#[kani::proof]
fn printing_evaluates_arguments() { println!("{}", 1 / kani::any::<u8>()); } //~ VIOLATED division replayed

#[kani::proof]
async fn awaits() { assert!(async { kani::any::<u8>() }.await != 9); } //~ VIOLATED assertion replayed
#[kani::proof(schedule = kani::RoundRobin::default())]
async fn spawns() { //~ PROVEN
    use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
    static TURNS: AtomicU8 = AtomicU8::new(0);
    kani::spawn(async { kani::yield_now().await; TURNS.fetch_add(1, Relaxed); }).await;
    assert_eq!(TURNS.load(Relaxed), 1);
}

#[kani::unwind(4)]
#[kani::proof]
#[kani::solver(kissat)]
fn bound_fits() { for _ in 0..kani::any_where(|&turns: &u8| turns <= 3) {} } //~ PROVEN
#[kani::proof]
#[kani::unwind(3)]
fn bound_is_one_short() { for _ in 0..kani::any_where(|&turns: &u8| turns <= 3) {} } //~ INCONCLUSIVE
#[kani::proof]
fn contradiction() { kani::assume(kani::any::<u8>() as u32 > 300); } //~ VACUOUS

#[kani::proof]
#[kani::should_panic]
fn can_panic() { assert!(kani::any::<bool>()); } //~ PROVEN
#[kani::proof]
#[kani::should_panic]
fn cannot_panic() {} //~ VIOLATED missing-panic
#[kani::proof]
#[kani::should_panic]
fn does_worse_than_panic() { //~ VIOLATED bounds
    assert!(kani::any::<bool>());
    let bytes = [0_u8; 2];
    kani::assume(unsafe { *bytes.as_ptr().wrapping_add(kani::any_where(|&at| at < 3)) } == 0);
}

#[kani::proof]
fn uses_an_unknown_function() { kani::not_a_part_of_the_dialect(); } //~ UNSUPPORTED
#[kani::proof]
fn uses_shadow_memory() { kani::shadow::ShadowMem::new(false).get(&0); } //~ UNSUPPORTED

#[kani::proof]
fn sines_are_numbers() { assert!(kani::any_where(|x: &f64| x.is_finite()).sin() <= 1.0); } //~ PROVEN
#[kani::proof]
fn sine_of_infinity_is_none() { assert!(kani::any_where(|x: &f64| *x > f64::MAX).sin() <= 1.0); } //~ VIOLATED assertion replayed
#[kani::proof]
fn set_of_three() { //~ PROVEN
    let (mut set, items) = (std::collections::BTreeSet::new(), kani::any::<[u32; 3]>());
    for item in items { set.insert(item); }
    assert!(set.len() <= 3 && items.iter().all(|item| set.contains(item)));
}

fn count_up_to(limit: u32) -> u32 { let mut count = 0; while count < limit { count += 1 } count }
#[kani::proof]
fn long_loop_needs_no_bound() { let limit = kani::any(); assert!(count_up_to(limit) == limit); } //~ PROVEN
#[kani::proof]
fn contradiction_after_a_long_loop() { let limit = kani::any(); kani::assume(count_up_to(limit) != limit); } //~ VACUOUS
#[kani::proof]
fn endless() { loop {} } //~ INCONCLUSIVE

#[kani::proof]
fn deques_may_wrap() { assert!(kani::bounded_any::<std::collections::VecDeque<u8>, 3>().as_slices().1.len() < 2); } //~ VIOLATED assertion replayed
