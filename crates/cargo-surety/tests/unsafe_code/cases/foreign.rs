// Calls to and from `foreign.c`.
#![feature(stmt_expr_attributes, proc_macro_hygiene)]

unsafe extern "C" {
    safe fn add(a: i32, b: i32) -> i32;
    safe fn four_times(n: u32) -> u32;
    safe fn is_below_limit(n: u32) -> i32;
    safe fn apply(function: extern "C" fn(&mut i32), to: &mut i32);
    safe fn insist(holds: i32);
    safe fn give_up();
    safe fn boxed(value: i32) -> *mut i32;
    fn fill(bytes: *mut u8, count: usize);
    fn free(memory: *mut i32);
    safe fn bumped(pair: Pair) -> Pair;
    safe fn mirrored(point: Point) -> Point;
    safe fn doubled(wide: Wide) -> Wide;
    safe fn rotated(triple: Triple) -> Triple;
    safe fn is_negative(n: i8) -> bool;
    safe fn count();
    static mut counter: i32;
    fn is_positive(n: *const i32) -> i32;
    safe fn local() -> *const i32;
    safe fn unwritten() -> *const i32;
    safe fn defined_nowhere();
}

#[repr(C)]
struct Pair(u8, u32);
#[repr(C)]
struct Point(f32, f32);
#[repr(C)]
struct Wide([i64; 4]);
#[repr(C)]
struct Triple([u8; 3]);

#[unsafe(no_mangle)]
static LIMIT: u32 = 10;
#[unsafe(no_mangle)]
extern "C" fn twice_in_rust(n: u32) -> u32 { n * 2 }
extern "C" fn negate(n: &mut i32) { *n = -*n }

#[kani::proof]
fn adds() { let (a, b): (i16, i16) = kani::any(); assert!(add(a.into(), b.into()) == i32::from(a) + i32::from(b)); } //~ PROVEN
#[kani::proof]
fn overflows_in_c() { add(kani::any(), 1); } //~ VIOLATED overflow replayed
#[kani::proof]
fn calls_back() { let n = kani::any::<u16>().into(); assert!(four_times(n) == 4 * n); } //~ PROVEN
#[kani::proof]
fn overflows_in_rust() { four_times(kani::any()); } //~ VIOLATED overflow replayed
#[kani::proof]
fn reads_a_static() { assert!(is_below_limit(9) == 1 && is_below_limit(10) == 0); } //~ PROVEN
#[kani::proof]
fn passes_a_function() { let mut n = 5; apply(negate, &mut n); assert!(n == -5); } //~ PROVEN
#[kani::proof]
fn asserts_in_c() { insist(kani::any()); } //~ VIOLATED assertion replayed
#[kani::proof]
fn aborts_in_c() { if kani::any() { give_up() } } //~ VIOLATED assertion
#[kani::proof]
fn fills() { let mut a = [0; 4]; unsafe { fill(a.as_mut_ptr(), 4) }; assert!(a == [7; 4]); } //~ PROVEN
#[kani::proof]
fn overruns() { let mut a = [0; 4]; unsafe { fill(a.as_mut_ptr(), kani::any_where(|n| *n < 6)) } } //~ VIOLATED bounds
#[kani::proof]
fn frees_what_c_allocated() { let p = boxed(3); unsafe { assert!(*p == 3); free(p) } } //~ PROVEN
#[kani::proof]
fn uses_it_afterwards() { let p = boxed(3); unsafe { free(p); assert!(*p == 3) } } //~ VIOLATED use-after-free
#[kani::proof]
fn passes_padding() { let n = kani::any::<u16>().into(); assert!(bumped(Pair(1, n)).1 == n + 1); } //~ PROVEN
#[kani::proof]
fn passes_two_floats() { assert!(mirrored(Point(1.0, 2.0)).0 == 2.0); } //~ UNSUPPORTED
#[kani::proof]
fn passes_memory() { assert!(doubled(Wide([1, 2, 3, 4])).0 == [1, 2, 3, 8]); } //~ PROVEN
#[kani::proof]
fn passes_an_odd_size() { assert!(rotated(Triple([1, 2, 3])).0 == [2, 3, 1]); } //~ PROVEN
#[kani::proof]
fn passes_a_narrow_number() { let n = kani::any(); assert!(is_negative(n) == (n < 0)); } //~ PROVEN
#[kani::proof]
fn shares_a_global() { count(); count(); assert!(unsafe { counter } == 2); } //~ PROVEN
#[kani::proof]
fn lends_uninitialised() { unsafe { assert!(is_positive(std::mem::MaybeUninit::uninit().as_ptr()) == 0) } } //~ VIOLATED uninitialised
#[kani::proof]
fn lends_misaligned() { unsafe { is_positive([0i32; 2].as_ptr().byte_add(1)) }; } //~ VIOLATED alignment
#[kani::proof]
fn lends_a_constant() { unsafe { fill("text".as_ptr().cast_mut(), 1) } } //~ VIOLATED undefined-behaviour
#[kani::proof]
fn reads_a_dead_local() { assert!(unsafe { *local() } == 1); } //~ VIOLATED use-after-free
#[kani::proof]
fn new_memory_is_arbitrary() { assert!(unsafe { *unwritten() } == 0); } //~ VIOLATED assertion
#[kani::proof]
fn calls_what_is_missing() { defined_nowhere() } //~ UNSUPPORTED
#[kani::proof]
fn loop_forgets_what_c_wrote() { //~ VIOLATED assertion
    let mut bytes = [0; 4];
    #[kani::loop_invariant(true)]
    while kani::any() { unsafe { fill(bytes.as_mut_ptr(), 4) } }
    assert!(bytes[3] == 0);
}
