// Loops with contracts. None of those that are proved could be unrolled.
#![feature(stmt_expr_attributes, proc_macro_hygiene)]

fn positive() -> u64 { kani::any_where(|n| *n >= 1) }

#[kani::proof]
fn counts_down() { //~ PROVEN
    let mut x = positive();
    #[kani::loop_invariant(x >= 1)]
    #[kani::loop_decreases(x)]
    while x > 1 { x -= 1; }
    assert!(x == 1);
}
#[kani::proof]
fn false_on_arrival() { //~ VIOLATED invariant-base replayed
    let mut x: u64 = kani::any();
    #[kani::loop_invariant(x >= 1)]
    while x > 1 { x -= 1; }
}
#[kani::proof]
fn broken_by_a_turn() { //~ VIOLATED invariant-step
    let mut x = positive();
    #[kani::loop_invariant(x >= 1)]
    while x > 1 { x -= 2; }
}
#[kani::proof]
fn broken_on_continue() { //~ VIOLATED invariant-step
    let mut x = positive();
    #[kani::loop_invariant(x >= 1)]
    while x > 1 { if x == 1 << 40 { x = 0; continue; } x -= 1; }
}
#[kani::proof]
fn late_turn_fails() { //~ VIOLATED assertion
    let (mut x, mut is_late) = (0u64, false);
    #[kani::loop_invariant(x <= 1 << 50)]
    while x < 1 << 50 { assert!(!is_late); is_late = x == 1 << 40; x += 1; }
}
fn count_to(n: &mut u64, end: u64) {
    #[kani::loop_invariant(*n <= end)]
    while *n < end { *n += 1; }
}
#[kani::proof]
fn writes_through_a_parameter() { let mut n = 0; count_to(&mut n, 1 << 50); assert!(n == 0); } //~ VIOLATED assertion
#[kani::proof]
fn measure_grows() { //~ VIOLATED decreases
    let mut x = 0u64;
    #[kani::loop_invariant(true)]
    #[kani::loop_decreases(x)]
    while x < 1 << 50 { x += 1; }
}
#[kani::proof]
fn lexicographic() { //~ PROVEN
    let (n, mut i, mut j) = (positive(), 0, 0);
    #[kani::loop_invariant(i <= n && j <= n)]
    #[kani::loop_decreases(n - i, n - j)]
    while i < n { if j < n { j += 1 } else { (i, j) = (i + 1, 0) } }
    assert!(i == n);
}
#[kani::proof]
fn history() { //~ PROVEN
    let mut i = 1u64 << 50;
    #[kani::loop_invariant(i >= 2 && i % 2 == 0 && i < on_entry(i) && prev(i) == i + 2)]
    while i > 2 { i -= 2; }
    assert!(i == 2);
}
const fn halve(mut n: u64) -> u64 {
    let mut half = 0;
    #[kani::loop_invariant(half <= u64::MAX / 2 - n / 2)]
    loop { if n < 2 { return half; } n -= 2; half += 1; }
}
#[kani::proof]
fn in_a_const_fn() { assert!(const { halve(9) } == 4 && halve(kani::any()) <= u64::MAX / 2); } //~ PROVEN

#[derive(Clone, Copy, PartialEq)]
enum Light { Red, Amber, Green }
#[kani::proof]
fn enums_stay_valid() { //~ PROVEN
    let (mut light, mut left) = (Light::Red, Some(positive()));
    #[kani::loop_invariant(true)]
    while let Some(n) = left {
        light = match light { Light::Red => Light::Green, Light::Green => Light::Amber, Light::Amber => Light::Red };
        left = n.checked_sub(1);
    }
    assert!(left.is_none());
}
#[kani::proof]
fn nested() { //~ PROVEN
    let (n, mut i, mut last) = (positive(), 0, 0);
    #[kani::loop_invariant(i <= n && last == i)]
    'outer: while i < n {
        let mut j = 0;
        #[kani::loop_invariant(j <= i + 1)]
        while j <= i { if kani::any() { break 'outer; } j += 1; }
        (i, last) = (i + 1, j);
    }
    assert!(last == i);
}

// Frames.

#[kani::proof]
fn outside_the_frame() { //~ VIOLATED frame-write
    let (mut i, mut other) = (0u64, 0u8);
    #[kani::loop_invariant(true)]
    #[kani::loop_modifies(&i)]
    while i < 1 << 50 { i += 1; if i == 1 << 40 { other = 1; } }
    assert!(other == 0);
}
#[kani::proof]
fn drop_flags_are_no_writes() { //~ PROVEN
    let mut i = 0u64;
    #[kani::loop_invariant(i <= 1 << 50)]
    #[kani::loop_modifies(&i as *const _)]
    while i < 1 << 50 { let b = Box::new(i); if kani::any() { drop(b); } i += 1; }
}
#[kani::proof]
fn beyond_a_fixed_slice() { //~ VIOLATED frame-write
    let (mut a, mut i) = ([0u8; 100], 0);
    #[kani::loop_invariant(i <= 21)]
    #[kani::loop_modifies(&i, &a[..20])]
    while i < 21 { a[i] = 1; i += 1; }
}
#[kani::proof]
fn growing_frame() { //~ PROVEN
    let (n, mut i) = (kani::any_where(|n: &usize| *n < 1 << 30), 0);
    let mut v = vec![0u8; n + 1];
    v[n] = 42;
    #[kani::loop_invariant(i <= n && kani::forall!(|j in (0, i)| v[j] == 7))]
    #[kani::loop_modifies(&i, &v[..i])]
    while i < n { v[i] = 7; i += 1; }
    assert!(v[n] == 42 && (n == 0 || v[n / 2] == 7));
}
#[kani::proof]
fn shrinking_frame() { //~ VIOLATED frame-inclusion
    let (mut a, mut i) = ([0u8; 100], 0);
    #[kani::loop_invariant(i <= 100)]
    #[kani::loop_modifies(&i, &a[i..])]
    while i < 100 { a[i] = 1; i += 1; }
}

// `for`.

#[kani::proof]
fn over_a_range() { //~ PROVEN
    let (n, mut sum) = (u64::from(kani::any::<u32>()), 0);
    #[kani::loop_invariant(sum == 2 * i)]
    for i in 0..n { sum += 2; }
    assert!(sum == 2 * n);
}
#[kani::proof]
fn last_item_counts() { //~ VIOLATED assertion
    #[kani::loop_invariant(true)]
    for i in 1..=1u64 << 50 { assert!(i != 1 << 50); }
}
#[kani::proof]
fn over_an_array() { //~ PROVEN
    let (a, mut sum): ([u8; 10], u32) = (kani::any(), 0);
    kani::assume(kani::forall!(|i in (0, 10)| a[i] <= 20));
    #[kani::loop_invariant(sum <= kani::index as u32 * 20)]
    for x in a { sum += u32::from(x); }
    assert!(sum <= 200);
}
#[kani::proof]
fn over_a_slice() { //~ PROVEN
    let mut v = vec![0u32; kani::any_where(|n: &usize| *n < 1 << 30)];
    let (length, mut count) = (v.len(), 0);
    #[kani::loop_invariant(count == i)]
    for (i, x) in v.iter_mut().enumerate() { *x = 1; count += 1; }
    assert!(count == length);
}
#[kani::proof]
fn other_iterators_are_unrolled() { //~ PROVEN
    let mut count = 0;
    #[kani::loop_invariant(count == kani::index)]
    for _ in "aéb".chars().filter(char::is_ascii) { count += 1; }
    assert!(count == 2);
}

// Quantifiers and pointers.

#[kani::proof]
fn the_upper_limit_is_left_out() { assert!(kani::forall!(|i in (0, 4)| i < 4) && !kani::exists!(|i: i8 in (-3, 2)| i == 2)); } //~ PROVEN
#[kani::proof]
fn one_value_breaks_it() { let n = positive() as usize; assert!(kani::forall!(|i in (0, n)| i != 1 << 40)); } //~ VIOLATED assertion
#[kani::proof]
fn over_a_type() { let n: u32 = kani::any(); kani::assume(kani::forall!(|i: u32| i <= n)); assert!(n == u32::MAX); } //~ PROVEN
#[kani::proof]
fn statuses_agree_with_predicates() { //~ PROVEN
    let mut generator = kani::pointer_generator::<u16, 3>();
    let made = generator.any_alloc_status::<u16>();
    assert!(kani::mem::can_write_unaligned(made.ptr) == (made.status == kani::AllocationStatus::InBounds));
    if kani::mem::can_dereference(made.ptr) { unsafe { *made.ptr = made.ptr.read() } }
}
#[kani::proof]
fn pointers_may_be_misaligned() { unsafe { *kani::PointerGenerator::<5>::new().any_in_bounds::<u32>().ptr = 0 } } //~ VIOLATED alignment
#[kani::proof]
fn predicates() { //~ PROVEN
    use kani::mem::*;
    let (a, b, n) = ([0u32; 4], [0u32; 4], kani::any());
    let slice = std::ptr::slice_from_raw_parts(a.as_ptr(), n);
    assert!(can_dereference(slice) == (n <= 4) && checked_size_of_raw(slice).is_some() == (n < 1 << 61));
    assert!(same_allocation(a.as_ptr(), a.as_ptr_range().end) && !same_allocation(a.as_ptr(), b.as_ptr()));
    assert!(!can_write("text".as_ptr().cast_mut()));
}

macro_rules! count_to_twice {
    ($two:expr) => {{
        let mut i = 0_u8;
        #[kani::loop_invariant(i <= $two * 2)]
        while i < $two * 2 { i += 1; }
        i
    }};
}
#[kani::proof]
fn fragments_keep_their_brackets() { assert!(count_to_twice!(1 + 1) == 4); } //~ PROVEN
