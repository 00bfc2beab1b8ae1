// Each of these is wrong, in a way that `docs/unsafe.md` lists as not checked. When one is caught, update that page.
#![feature(stmt_expr_attributes, proc_macro_hygiene)]

use std::mem::{self, MaybeUninit, transmute};

#[repr(C)]
struct Pair { a: u32, b: u32 }

const N: u64 = 1 << 50;

fn freed<T>(value: T) -> *mut T { let mut b = Box::new(value); &raw mut *b }
#[inline(never)]
fn keep<T>(value: T) -> T { value }

// What the compiler leaves out.

#[kani::proof]
fn unused_read_stmt() { let p = freed(1u32); unsafe { *p; } } //~ PROVEN
#[kani::proof]
fn reference_too_big() { let a = 1u32; assert!(unsafe { &*(&raw const a).cast::<Pair>() }.a == 1); } //~ PROVEN
#[kani::proof]
fn field_of_short() { let a = 1u8; let p = keep((&raw const a).cast::<Pair>()); keep(unsafe { &raw const (*p).b }); } //~ PROVEN
#[kani::proof]
fn box_from_freed() { mem::forget(unsafe { Box::from_raw(freed(1u8)) }); } //~ PROVEN
#[kani::proof]
fn uninit_array() { let x: [u32; 8] = unsafe { MaybeUninit::uninit().assume_init() }; keep(x); } //~ PROVEN
#[kani::proof]
fn surrogate() { keep(unsafe { transmute::<u32, char>(keep(0xd800)) }); } //~ PROVEN
#[kani::proof]
fn predicate_ignores_the_value() { let x = 2u8; assert!(kani::mem::can_dereference((&raw const x).cast::<bool>())); } //~ PROVEN

// Addresses and provenance.

#[kani::proof]
fn far_offset() { //~ PROVEN
    let (a, b) = (Box::new(1u8), Box::new(2u8));
    let d = (&raw const *b).addr().wrapping_sub((&raw const *a).addr());
    keep(unsafe { *(&raw const *a).wrapping_add(d) });
}
#[kani::proof]
fn mask_then_ignore() { let a = [0u8; 8]; keep(a.as_ptr().addr() & 3); keep(unsafe { *a.as_ptr().cast::<u32>() }); } //~ PROVEN
#[kani::proof]
fn bump_forgets_padding() { //~ PROVEN
    let mut a = [0u8; 8];
    let p = a.as_mut_ptr().map_addr(|a| (a + 7) & !7);
    unsafe { p.cast::<u64>().write(1) }
}

// What a contract makes arbitrary.

#[kani::proof]
fn zero_turn_uninit() { //~ PROVEN
    let mut x = MaybeUninit::<u8>::uninit();
    let (mut i, n) = (0, kani::any::<u8>());
    #[kani::loop_invariant(i <= n)]
    while i < n {
        x.write(1);
        i += 1
    }
    keep(unsafe { x.assume_init() });
}
#[kani::proof]
fn makes_invalid() { //~ PROVEN
    let mut b = false;
    let mut i = 0;
    #[kani::loop_invariant(i <= N)]
    while i < N {
        if i == 77 {
            unsafe { *(&raw mut b).cast::<u8>() = 2 }
        }
        i += 1
    }
    keep(b);
}
