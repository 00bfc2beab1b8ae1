// Undefined behaviour, each sort beside a correct use that is as like it as can be.

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc, realloc};
use std::mem::{MaybeUninit, transmute};
use std::ptr;

fn below(limit: usize) -> usize { let n: usize = kani::any(); kani::assume(n < limit); n }
fn layout(size: usize, align: usize) -> Layout { Layout::from_size_align(size, align).unwrap() }
#[inline(never)]
fn keep<T>(value: T) -> T { value }

// Bounds.

#[kani::proof]
fn read_within() { let a = [1u8, 2, 3]; assert!(unsafe { *a.as_ptr().add(below(3)) } < 4); } //~ PROVEN
#[kani::proof]
fn read_at_the_end() { let a = [1u8, 2, 3]; keep(unsafe { *a.as_ptr().add(below(4)) }); } //~ VIOLATED bounds
#[kani::proof]
fn write_before_the_start() { let mut a = [0u8; 3]; unsafe { *a.as_mut_ptr().wrapping_sub(1) = 1 } } //~ VIOLATED bounds
#[kani::proof]
fn offset_to_the_end() { let a = [0u32; 3]; keep(unsafe { a.as_ptr().add(below(4)) }); } //~ PROVEN
#[kani::proof]
fn offset_past_the_end() { let a = [0u32; 3]; keep(unsafe { a.as_ptr().add(below(5)) }); } //~ VIOLATED bounds
#[kani::proof]
fn offset_that_wraps() { let a = [0u32; 3]; keep(unsafe { a.as_ptr().add(keep(1 << 62)) }); } //~ VIOLATED bounds
#[kani::proof]
fn wrapping_offset_and_back() { let a = [7u8]; assert!(unsafe { *keep(a.as_ptr().wrapping_add(99)).wrapping_sub(99) } == 7); } //~ PROVEN
#[kani::proof]
fn unchecked_index() { let a = [0u8; 8]; keep(unsafe { *a[..4].get_unchecked(below(5)) }); } //~ VIOLATED bounds
#[kani::proof]
fn empty_vector() { let v = Vec::<u32>::new(); keep(unsafe { *v.as_ptr() }); } //~ VIOLATED bounds
#[kani::proof]
fn null() { let x = 1; let p = if kani::any() { &raw const x } else { ptr::null() }; keep(unsafe { *p }); } //~ VIOLATED null
#[kani::proof]
fn null_read() { keep(unsafe { keep(ptr::null::<u8>()).read() }); } //~ VIOLATED null

// Lives.

#[kani::proof]
fn freed_and_reallocated() { //~ VIOLATED use-after-free
    let p = { let b = Box::new(1u8); &raw const *b };
    let other = keep(Box::new(2u8));
    keep(unsafe { *p } + *other);
}
#[kani::proof]
fn freed_on_one_path() { //~ VIOLATED use-after-free
    let p = Box::into_raw(Box::new(1u8));
    if kani::any::<u32>() == 77 { drop(unsafe { Box::from_raw(p) }) }
    keep(unsafe { *p });
}
#[kani::proof]
fn freed_on_the_other_path() { //~ PROVEN
    let (p, frees) = (Box::into_raw(Box::new(1u8)), kani::any::<bool>());
    if frees { drop(unsafe { Box::from_raw(p) }) }
    if !keep(frees) { assert!(unsafe { *p } == 1) }
}
#[kani::proof]
fn symbolic_pointer_outlives() { //~ VIOLATED use-after-free
    let b = Box::new([1u8; 4]);
    let p = keep(&raw const b[below(4)]);
    drop(b);
    let other = keep(Box::new([2u8; 4]));
    keep(unsafe { *p } + other[0]);
}
#[kani::proof]
fn vector_grows() { let mut v = vec![1u8]; let p = v.as_ptr(); v.push(2); keep(unsafe { *p }); } //~ VIOLATED use-after-free
#[kani::proof]
fn vector_has_room() { let mut v = Vec::with_capacity(2); v.push(1u8); let p = v.as_ptr(); v.push(2); keep(unsafe { *p }); } //~ PROVEN
#[kani::proof]
fn block_has_ended() { let p; { let x = 5u32; p = &raw const x; } keep(unsafe { *p }); } //~ VIOLATED use-after-free
#[kani::proof]
fn write_to_a_dead_variable() { let p; { let mut x = 5u32; p = &raw mut x; } unsafe { *p = 1 } } //~ VIOLATED use-after-free

fn inlined_local() -> *const u32 { let x = 5; &raw const x }
#[inline(never)]
fn local_or_read(p: *const u32) -> *const u32 { let x = 5; if !p.is_null() { keep(unsafe { *p }); } &raw const x }
#[kani::proof]
fn inlined_frame() { keep(unsafe { *inlined_local() }); } //~ VIOLATED use-after-free
#[kani::proof]
fn frame_is_used_again() { local_or_read(local_or_read(ptr::null())); } //~ VIOLATED use-after-free
#[kani::proof]
fn earlier_turn() { //~ VIOLATED use-after-free
    let mut p = ptr::null::<u32>();
    for turn in 0..2 { let x = turn; if !p.is_null() { keep(unsafe { *p }); } p = &raw const x; }
}

// The allocator.

#[kani::proof]
fn allocate_and_free() { let l = layout(1 + below(9), 4); unsafe { dealloc(alloc(l), l) } } //~ PROVEN
#[kani::proof]
fn freed_twice() { let b = Box::new(1u8); drop(unsafe { ptr::read(&b) }); } //~ VIOLATED double-free
#[kani::proof]
fn wrong_size() { unsafe { dealloc(alloc(layout(8, 4)), layout(7 + below(2), 4)) } } //~ VIOLATED invalid-free
#[kani::proof]
fn wrong_alignment() { unsafe { dealloc(alloc(layout(8, 4)), layout(8, 8)) } } //~ VIOLATED invalid-free
#[kani::proof]
fn frees_the_middle() { unsafe { dealloc(alloc(layout(8, 1)).add(1), layout(8, 1)) } } //~ VIOLATED invalid-free
#[kani::proof]
fn frees_a_variable() { let mut x = 1u8; drop(unsafe { Box::from_raw(&raw mut x) }); } //~ VIOLATED invalid-free

// Alignment.

#[kani::proof]
fn odd_offset() { let a = [0u32; 2]; keep(unsafe { *a.as_ptr().byte_add(below(5)) }); } //~ VIOLATED alignment
#[kani::proof]
fn bytes_as_a_word() { let a = [0u8; 8]; keep(unsafe { a.as_ptr().cast::<u32>().read() }); } //~ VIOLATED alignment
#[kani::proof]
fn bytes_as_words() { let a = vec![0u8; 8]; keep(unsafe { std::slice::from_raw_parts(a.as_ptr().cast::<u32>(), 2) }); } //~ VIOLATED alignment
#[kani::proof]
fn read_unaligned() { let a = [0u8; 8]; keep(unsafe { a.as_ptr().add(below(5)).cast::<u32>().read_unaligned() }); } //~ PROVEN
#[kani::proof]
fn tested_first() { let a = [0u8; 8]; let p = a.as_ptr().cast::<u32>(); if p.is_aligned() { keep(unsafe { *p }); } } //~ PROVEN
#[kani::proof]
fn aligned_by_std() { let a = [1u8; 16]; assert!(unsafe { a[1..].align_to::<u32>() }.1.iter().all(|&w| w == 0x01010101)); } //~ PROVEN

// Initialisation.

#[derive(Clone, Copy)]
#[repr(C)]
struct Padded(u8, u32);

#[kani::proof]
fn never_written() { keep(unsafe { MaybeUninit::<u32>::uninit().assume_init() }); } //~ VIOLATED uninitialised
#[kani::proof]
fn written_on_one_path() { //~ VIOLATED uninitialised
    let mut x = MaybeUninit::<u32>::uninit();
    if kani::any::<u32>() != 77 { x.write(1); }
    keep(unsafe { x.assume_init() });
}
#[kani::proof]
fn written_where_it_is_read() { //~ PROVEN
    let (mut x, writes) = (MaybeUninit::<u32>::uninit(), kani::any::<bool>());
    if writes { keep(&mut x).write(1); }
    if keep(writes) { assert!(unsafe { x.assume_init() } == 1) }
}
#[kani::proof]
fn one_cell_is_missed() { //~ VIOLATED uninitialised
    let (mut cells, missed) = ([MaybeUninit::<u16>::uninit(); 6], below(7));
    for i in 0..6 { if i != missed { cells[i].write(1); } }
    keep(unsafe { cells[below(6)].assume_init() });
}
#[kani::proof]
fn the_missed_cell_is_not_read() { //~ PROVEN
    let (mut cells, missed, read) = ([MaybeUninit::<u16>::uninit(); 6], below(7), below(6));
    for i in 0..6 { if i != missed { cells[i].write(1); } }
    assert!(read == missed || unsafe { cells[read].assume_init() } == 1);
}
#[kani::proof]
fn spare_capacity() { let mut v = Vec::<u8>::with_capacity(4); unsafe { v.set_len(1) }; keep(v[0]); } //~ VIOLATED uninitialised
#[kani::proof]
fn compared_as_bytes() { let mut v = Vec::<u8>::with_capacity(4); unsafe { v.set_len(2) }; keep(v == v.clone()); } //~ VIOLATED uninitialised
#[kani::proof]
fn grown_beyond_the_zeros() { unsafe { keep(*realloc(alloc_zeroed(layout(2, 1)), layout(2, 1), 4).add(below(3))) }; } //~ VIOLATED uninitialised
#[kani::proof]
fn padding_is_copied() { let v = vec![Padded(1, 2); 2].clone(); assert!(keep(v[below(2)]).1 == 2); } //~ PROVEN
#[kani::proof]
fn padding_is_read() { keep(unsafe { transmute::<Padded, u64>(keep(Padded(1, 2))) } > 5); } //~ VIOLATED uninitialised

// Promises.

#[kani::proof]
fn unreachable() { if kani::any::<u8>() == 3 { unsafe { std::hint::unreachable_unchecked() } } } //~ VIOLATED undefined-behaviour
#[kani::proof]
fn false_assumption() { unsafe { std::hint::assert_unchecked(kani::any::<u8>() != 3) } } //~ VIOLATED undefined-behaviour
#[kani::proof]
fn overlapping_copy() { let mut a = [0u8; 4]; let p = a.as_mut_ptr(); unsafe { ptr::copy_nonoverlapping(p, p.add(1 + below(2)), 2) } } //~ VIOLATED overlap
#[kani::proof]
fn overlapping_move() { let mut a = [0u8; 4]; let p = a.as_mut_ptr(); unsafe { ptr::copy(p, p.add(1 + below(2)), 2) } } //~ PROVEN
#[kani::proof]
fn invalid_bool() { keep(unsafe { transmute::<u8, bool>(below(3) as u8) }); } //~ VIOLATED invalid-value
#[kani::proof]
fn invalid_char() { let n: u32 = kani::any(); keep(unsafe { *keep(&raw const n).cast::<char>() }); } //~ VIOLATED invalid-value
#[kani::proof]
fn unchecked_sum() { keep(unsafe { kani::any::<u8>().unchecked_add(1) }); } //~ VIOLATED overflow
#[kani::proof]
fn unchecked_conversion() { keep(unsafe { (below(258) as f32).to_int_unchecked::<u8>() }); } //~ VIOLATED conversion
#[kani::proof]
fn conversion_that_fits() { keep(unsafe { (below(256) as f32 - 0.5).to_int_unchecked::<u8>() }); } //~ PROVEN

// Panics.

#[kani::proof]
fn overflows() { keep(kani::any::<i8>() * 2); } //~ VIOLATED overflow
#[kani::proof]
fn divides() { keep(1 % kani::any::<u8>()); } //~ VIOLATED division
#[kani::proof]
fn slices() { keep(&[1, 2][..below(4)]); } //~ VIOLATED bounds
#[kani::proof]
fn exits() { if kani::any() { std::process::exit(0) } } //~ VIOLATED assertion
