// Undefined behaviour that no use of a value gives away, and sound code that looks like it.

use std::alloc::{Layout, alloc_zeroed, realloc};
use std::mem::{self, ManuallyDrop, MaybeUninit, transmute};
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::slice;

#[derive(Clone, Copy)]
#[repr(u8)]
enum Sparse { A = 1, B = 5, C = 9 }
#[repr(C)]
struct Pair { a: u32, b: u32 }
union Bits { n: u32, b: u8, t: bool }

unsafe extern "C" {
    fn malloc(size: usize) -> *mut u8;
    fn calloc(count: usize, size: usize) -> *mut u8;
    fn free(memory: *mut u8);
}

fn below(limit: usize) -> usize { kani::any_where(|n| *n < limit) }
fn layout(size: usize, align: usize) -> Layout { Layout::from_size_align(size, align).unwrap() }
fn freed<T>(value: T) -> *mut T { let mut b = Box::new(value); &raw mut *b }
#[inline(never)]
fn keep<T>(value: T) -> T { value }

// What an optimiser would remove.

#[kani::proof]
fn unused_read() { let p = freed(1u32); let _x = unsafe { *p }; } //~ VIOLATED use-after-free
#[kani::proof]
fn unused_read_call() { let p = freed(1u32); unsafe { p.read(); } } //~ VIOLATED use-after-free
#[kani::proof]
fn unused_read_past_the_end() { let a = [1u8; 3]; let _x = unsafe { *a.as_ptr().add(3) }; } //~ VIOLATED bounds
#[kani::proof]
fn unused_offset() { let a = [1u8; 3]; let _x = unsafe { a.as_ptr().add(5) }; } //~ VIOLATED bounds
#[kani::proof]
fn unused_uninit() { let _x: u32 = unsafe { MaybeUninit::uninit().assume_init() }; } //~ VIOLATED uninitialised
#[kani::proof]
fn dead_store() { let mut a = [0u8; 3]; unsafe { *a.as_mut_ptr().add(3) = 1 } } //~ VIOLATED bounds
#[kani::proof]
fn extended_life() { //~ VIOLATED use-after-free
    let r: &'static u32 = {
        let x = kani::any();
        unsafe { transmute::<&u32, _>(&x) }
    };
    assert!(*r | 1 != 0);
}
#[kani::proof]
fn uninit_times_zero() { let v = Vec::<u8>::with_capacity(1); assert!(unsafe { *v.as_ptr() } & 0 == 0); } //~ VIOLATED uninitialised
#[kani::proof]
fn misaligned_unused() { let a = [0u32; 2]; unsafe { a.as_ptr().byte_add(1).read() }; } //~ VIOLATED alignment

// References and slices that are never followed.

#[kani::proof]
fn dangling_reference() { let p = freed(1u32); keep(unsafe { &*p }); } //~ VIOLATED use-after-free
#[kani::proof]
fn reference_past_end() { let a = [1u32; 2]; keep(unsafe { &*a.as_ptr().add(2) }); } //~ VIOLATED bounds
#[kani::proof]
fn null_reference() { keep(unsafe { &*keep(ptr::null::<u32>()) }); } //~ VIOLATED null
#[kani::proof]
fn misaligned_reference() { let a = [0u32; 2]; keep(unsafe { &*a.as_ptr().byte_add(1) }); } //~ VIOLATED alignment
#[kani::proof]
fn misaligned_as_ref() { let a = [0u32; 2]; keep(unsafe { a.as_ptr().byte_add(1).as_ref() }); } //~ VIOLATED alignment
#[kani::proof]
fn nonnull_as_ref() { keep(unsafe { NonNull::new(freed(1u8)).unwrap().as_ref() }); } //~ VIOLATED use-after-free
#[kani::proof]
fn slice_too_long() { let a = [1u8; 3]; assert!(unsafe { slice::from_raw_parts(a.as_ptr(), 4) }[0] == 1); } //~ VIOLATED bounds
#[kani::proof]
fn slice_mut_too_long() { //~ VIOLATED bounds
    let mut a = [1u32; 3];
    keep(unsafe { slice::from_raw_parts_mut(a.as_mut_ptr(), below(5)) }.len());
}
#[kani::proof]
fn slice_of_freed() { keep(unsafe { slice::from_raw_parts(freed(1u8), 1) }.len()); } //~ VIOLATED use-after-free
#[kani::proof]
fn slice_fits() { let a = [1u32; 3]; keep(unsafe { slice::from_raw_parts(a.as_ptr(), below(4)) }.len()); } //~ PROVEN
#[kani::proof]
fn empty_slice_dangling() { keep(unsafe { slice::from_raw_parts(NonNull::<u32>::dangling().as_ptr(), 0) }); } //~ PROVEN

// Distances and counts.

#[kani::proof]
fn offset_from_other() { let (a, b) = ([1u8; 2], [2u8; 2]); keep(unsafe { a.as_ptr().offset_from(b.as_ptr()) }); } //~ VIOLATED bounds
#[kani::proof]
fn offset_from_inexact() { let a = [1u32; 4]; keep(unsafe { a.as_ptr().byte_add(3).offset_from(a.as_ptr()) }); } //~ VIOLATED undefined-behaviour
#[kani::proof]
fn offset_from_good() { //~ PROVEN
    let a = [1u32; 4];
    let n = below(5);
    assert!(unsafe { a.as_ptr().add(n).offset_from(a.as_ptr()) } == n as isize);
}
#[kani::proof]
fn sub_before() { let a = [1u32; 4]; keep(unsafe { a.as_ptr().sub(1) }); } //~ VIOLATED bounds
#[kani::proof]
fn wide_store() { let mut a = 0u32; unsafe { (&raw mut a).cast::<u64>().write_unaligned(1) } } //~ VIOLATED bounds
#[kani::proof]
fn copy_symbolic() { let (a, mut b) = ([1u8; 4], [0u8; 3]); unsafe { ptr::copy(a.as_ptr(), b.as_mut_ptr(), below(5)) } } //~ VIOLATED bounds
#[kani::proof]
fn copy_count_wraps() { //~ VIOLATED bounds
    let (a, mut b) = ([1u32; 4], [0u32; 4]);
    unsafe { ptr::copy(a.as_ptr(), b.as_mut_ptr(), keep(1 << 62)) }
}
#[kani::proof]
fn fill_count_wraps() { let mut b = [0u32; 4]; unsafe { ptr::write_bytes(b.as_mut_ptr(), 1, keep(1 << 62)) } } //~ VIOLATED bounds
#[kani::proof]
fn fill_too_much() { let mut b = [0u32; 4]; unsafe { ptr::write_bytes(b.as_mut_ptr(), 1, 5) } } //~ VIOLATED bounds
#[kani::proof]
fn misaligned_volatile() { let a = [0u32; 2]; keep(unsafe { a.as_ptr().byte_add(1).read_volatile() }); } //~ VIOLATED alignment

// Values.

#[kani::proof]
fn sparse_enum() { keep(unsafe { transmute::<u8, Sparse>(keep(2)) }); } //~ VIOLATED invalid-value
#[kani::proof]
fn union_bool() { keep(unsafe { Bits { b: kani::any() }.t }); } //~ VIOLATED invalid-value
#[kani::proof]
fn union_short() { keep(unsafe { Bits { b: kani::any() }.n }); } //~ VIOLATED uninitialised
#[kani::proof]
fn union_good() { keep(unsafe { Bits { n: kani::any() }.b }); } //~ PROVEN
#[kani::proof]
fn local_bool_overwritten() { let mut b = false; unsafe { *(&raw mut b).cast::<u8>() = 2 }; keep(b); } //~ VIOLATED invalid-value
#[kani::proof]
fn writes_constant() { static X: u8 = 1; unsafe { *keep(&raw const X).cast_mut() = 2 } } //~ VIOLATED undefined-behaviour
#[kani::proof]
fn wrong_signature() { //~ UNSUPPORTED
    fn g(a: u64) -> u64 {
        a
    }
    let f: fn() -> u64 = unsafe { transmute(keep(g as fn(u64) -> u64)) };
    keep(f());
}

// Lives.

#[kani::proof]
fn rc_twice() { let p = Rc::into_raw(Rc::new(1u8)); unsafe { drop(Rc::from_raw(p)); drop(Rc::from_raw(p)) } } //~ VIOLATED use-after-free
#[kani::proof]
fn wrong_capacity() { //~ VIOLATED invalid-free
    let mut v = ManuallyDrop::new(vec![1u8, 2]);
    drop(unsafe { Vec::from_raw_parts(v.as_mut_ptr(), 1, 1) });
}
#[kani::proof]
fn temporary() { let p = String::from("abc").as_ptr(); keep(unsafe { *p }); } //~ VIOLATED use-after-free
#[kani::proof]
fn parameter() { fn f(x: u32) -> *const u32 { &raw const x } keep(unsafe { *f(1) }); } //~ VIOLATED use-after-free
#[kani::proof]
fn big_parameter() { fn f(x: [u32; 9]) -> *const u32 { x.as_ptr() } keep(unsafe { *f([kani::any(); 9]) }); } //~ VIOLATED use-after-free

// Initialisation.

#[kani::proof]
fn uninit_big() { //~ VIOLATED uninitialised
    let n = 1 + below(1 << 30);
    let v = Vec::<u8>::with_capacity(n);
    keep(unsafe { *v.as_ptr().add(n - 1) });
}
#[kani::proof]
fn grown_from_any_size() { //~ VIOLATED uninitialised
    let n = 1 + below(8);
    unsafe {
        let p = realloc(alloc_zeroed(layout(n, 1)), layout(n, 1), 16);
        if n < 5 {
            keep(*p.add(n));
        }
    }
}
#[kani::proof]
fn shrunk_and_grown() { //~ VIOLATED uninitialised
    unsafe {
        let p = realloc(alloc_zeroed(layout(8, 1)), layout(8, 1), 2);
        let p = realloc(p, layout(2, 1), 8);
        keep(*p.add(4));
    }
}
#[kani::proof]
fn written_elsewhere() { //~ VIOLATED uninitialised
    let n = 2 + below(1 << 30);
    let mut v = Vec::<u8>::with_capacity(n);
    unsafe {
        v.as_mut_ptr().add(below(n)).write(1);
        keep(*v.as_ptr().add(below(n)))
    };
}
#[kani::proof]
fn written_there() { //~ PROVEN
    let n = 2 + below(1 << 30);
    let mut v = Vec::<u8>::with_capacity(n);
    let i = below(n);
    unsafe {
        v.as_mut_ptr().add(i).write(1);
        assert!(*v.as_ptr().add(i) == 1)
    };
}
#[kani::proof]
fn deinit_big() { //~ VIOLATED uninitialised
    let mut x = MaybeUninit::new([1u32; 9]);
    *keep(&mut x) = MaybeUninit::uninit();
    keep(unsafe { *keep(&x).as_ptr().cast::<u32>() });
}
#[kani::proof]
fn half_struct() { //~ VIOLATED uninitialised
    let mut x = MaybeUninit::<Pair>::uninit();
    unsafe {
        (&raw mut (*x.as_mut_ptr()).a).write(1);
        keep(x.assume_init());
    }
}
#[kani::proof]
fn uninit_transmute() { keep(unsafe { transmute::<MaybeUninit<u32>, u32>(MaybeUninit::uninit()) }); } //~ VIOLATED uninitialised
#[kani::proof]
fn const_uninit() { static X: MaybeUninit<u32> = MaybeUninit::uninit(); keep(unsafe { *keep(&X).as_ptr() }); } //~ VIOLATED uninitialised
#[kani::proof]
fn const_uninit_cells() { let a = [const { MaybeUninit::<u32>::uninit() }; 4]; keep(unsafe { a[1].assume_init() }); } //~ VIOLATED uninitialised
#[kani::proof]
fn const_arrayvec() { //~ PROVEN
    struct A {
        c: [std::mem::MaybeUninit<u8>; 40],
        n: usize,
    }
    const NEW: A = A { c: [std::mem::MaybeUninit::uninit(); 40], n: 0 };
    let mut a = NEW;
    a.c[a.n].write(3);
    assert!(unsafe { a.c[0].assume_init() } == 3)
}
#[kani::proof]
fn const_options() { //~ PROVEN
    static T: [Option<(u8, u32)>; 3] = [None, Some((1, 2)), None];
    let i: usize = kani::any_where(|i| *i < 3);
    assert!(T[i].map_or(true, |x| x.1 == 2) && T[i] != Some((9, 9)))
}
#[kani::proof]
fn zeroed_then_push() { //~ PROVEN
    let mut v = vec![0u8; kani::any_where(|n: &usize| *n < 1000)];
    let n = v.len();
    v.push(1);
    assert!(v[n] == 1 && (n == 0 || v[0] == 0))
}
#[kani::proof]
fn any_vec_grows() { //~ PROVEN
    let mut v = kani::vec::any_vec::<u16, 6>();
    let n = v.len();
    v.push(1);
    v.shrink_to_fit();
    v.truncate(n);
    v.shrink_to_fit();
    assert!(v.len() == n)
}
#[kani::proof]
fn spare() { //~ PROVEN
    let mut v = Vec::<u32>::with_capacity(4);
    v.spare_capacity_mut()[0].write(1);
    unsafe { v.set_len(1) };
    assert!(v[0] == 1)
}

// Tricks with addresses.

#[kani::proof]
fn tagged_pointer() { //~ PROVEN
    let b = Box::into_raw(Box::new(5u64));
    let t = keep(b.map_addr(|a| a | below(4)));
    let p = t.map_addr(|a| a & !7);
    assert!(unsafe { *Box::from_raw(p) } == 5);
}
#[kani::proof]
fn xor_pointers() { //~ PROVEN
    let (a, b) = (1u8, 2u8);
    let x = keep(&raw const a as usize ^ &raw const b as usize);
    assert!(unsafe { *((x ^ &raw const a as usize) as *const u8) } == 2);
}
#[kani::proof]
fn zst() { //~ PROVEN
    let p = keep(ptr::null::<()>().wrapping_byte_add(1));
    unsafe {
        p.add(9).read();
        keep(&*p);
    }
    let mut v = vec![(); 3];
    v.pop();
}
#[kani::proof]
fn zero_copy() { unsafe { ptr::copy_nonoverlapping(NonNull::<u32>::dangling().as_ptr(), freed(1u32), 0) } } //~ PROVEN
#[kani::proof]
fn zero_offset() { keep(unsafe { keep(ptr::null::<u8>()).add(keep(0)) }); } //~ PROVEN
#[kani::proof]
fn container_of() { //~ PROVEN
    let s = Pair { a: 1, b: 2 };
    let p = keep(&raw const s.b);
    assert!(unsafe { (*p.byte_sub(mem::offset_of!(Pair, b)).cast::<Pair>()).a } == 1);
}
#[kani::proof]
fn swap_padding() { //~ PROVEN
    let (mut a, mut b) = ((1u8, 2u32, [0u16; 9]), (3u8, 4u32, [1u16; 9]));
    mem::swap(&mut a, &mut b);
    assert!(a.0 == 3);
}
#[kani::proof]
fn bump_align() { //~ PROVEN
    let mut a = [0u8; 16];
    let p = unsafe { a.as_mut_ptr().add(1) };
    unsafe { p.add(p.align_offset(4)).cast::<u32>().write(1) }
}
#[kani::proof]
fn bump_round() { //~ PROVEN
    let mut a = [0u8; 16];
    let p = a.as_mut_ptr().map_addr(|a| (a + 7) & !7);
    unsafe { p.cast::<u64>().write(1) }
}

// C's library.

#[kani::proof]
fn unterminated_string() { let a = [1i8, 2]; keep(unsafe { std::ffi::CStr::from_ptr(a.as_ptr()) }); } //~ VIOLATED bounds
#[kani::proof]
fn cstring() { //~ PROVEN
    let s = std::ffi::CString::new("ab").unwrap();
    assert!(unsafe { std::ffi::CStr::from_ptr(s.as_ptr()) }.to_bytes().len() == 2);
}
#[kani::proof]
fn libc_heap() { unsafe { let p = malloc(4); *p = 1; free(p) } } //~ PROVEN
#[kani::proof]
fn calloc_gives_zeros() { unsafe { let p = calloc(2, 3); assert!(*p.add(5) == 0); free(p); free(ptr::null_mut()) } } //~ PROVEN
#[kani::proof]
fn malloc_does_not() { keep(unsafe { *malloc(1) }); } //~ VIOLATED uninitialised
#[kani::proof]
fn freed_twice_by_hand() { unsafe { let p = malloc(1); free(p); free(p) } } //~ VIOLATED double-free
