// Loops whose contracts would give a false proof if some write, turn or item were overlooked.
#![feature(stmt_expr_attributes, proc_macro_hygiene)]

use std::cell::Cell;

const N: u64 = 1 << 50;

#[inline(never)]
fn keep<T>(value: T) -> T { value }

// Whatever a turn writes is forgotten.

#[kani::proof]
fn static_written() { //~ VIOLATED assertion
    static mut G: u64 = 0;
    let mut i = 0;
    #[kani::loop_invariant(i <= N)]
    while i < N {
        if i == 77 {
            unsafe { G = 1 }
        }
        i += 1
    }
    assert!(unsafe { G } == 0);
}
#[kani::proof]
fn static_outside() { //~ VIOLATED frame-write
    static mut G: u64 = 0;
    let mut i = 0;
    #[kani::loop_invariant(i <= N)]
    #[kani::loop_modifies(&i)]
    while i < N {
        if i == 77 {
            unsafe { G = 1 }
        }
        i += 1
    }
    assert!(unsafe { G } == 0);
}
#[kani::proof]
fn thread_local() { //~ VIOLATED assertion
    thread_local!(static T: Cell<u8> = Cell::new(0));
    let mut i = 0;
    #[kani::loop_invariant(i <= N)]
    while i < N {
        if i == 77 {
            T.set(1)
        }
        i += 1
    }
    assert!(T.get() == 0);
}
#[kani::proof]
fn cell() { //~ VIOLATED assertion
    let c = Cell::new(0);
    let mut i = 0;
    #[kani::loop_invariant(i <= N)]
    while i < N {
        if i == 77 {
            c.set(1)
        }
        i += 1
    }
    assert!(c.get() == 0);
}
#[kani::proof]
fn atomic() { //~ VIOLATED assertion
    use std::sync::atomic::*;
    let c = AtomicU8::new(0);
    let mut i = 0;
    #[kani::loop_invariant(i <= N)]
    while i < N {
        if i == 77 {
            c.fetch_add(1, Ordering::SeqCst);
        }
        i += 1
    }
    assert!(c.into_inner() == 0);
}
#[kani::proof]
fn memset() { //~ VIOLATED assertion
    let mut a = [0u8; 99];
    let mut i = 0;
    #[kani::loop_invariant(i <= N)]
    while i < N {
        if i == 77 {
            a.fill(1)
        }
        i += 1
    }
    assert!(a[5] == 0);
}
#[kani::proof]
fn guard_effect() { //~ VIOLATED assertion
    let (mut i, mut k) = (0, 0u64);
    #[kani::loop_invariant(i <= N)]
    while {
        k = k.wrapping_add(1);
        i < N
    } {
        i += 1
    }
    assert!(k == 1);
}
#[kani::proof]
fn closure_state() { //~ VIOLATED assertion
    let mut k = 0u8;
    let mut f = move || {
        k = k.wrapping_add(1);
        k
    };
    let mut i = 0;
    #[kani::loop_invariant(true)]
    while i < N {
        i += 1;
        assert!(f() != 9)
    }
}
#[kani::proof]
fn std_owned_closure() { //~ VIOLATED assertion
    let mut k = [0u64; 4];
    (0..1).for_each(move |_| {
        let mut i = 0;
        #[kani::loop_invariant(true)]
        while i < N {
            i += 1;
            k[1] |= 1
        }
        assert!(k[1] == 0)
    });
}
#[kani::proof]
fn returned_slot() { //~ VIOLATED assertion
    fn f() -> [u64; 9] {
        let mut a = [0; 9];
        let mut i = 0;
        #[kani::loop_invariant(true)]
        while i < N {
            i += 1;
            a[2] = 1
        }
        a
    }
    assert!(f()[2] == 0)
}
#[kani::proof]
fn recursive() { //~ VIOLATED assertion
    fn f(d: u8, c: &mut u8) {
        let mut i = 0;
        #[kani::loop_invariant(true)]
        while i < N {
            i += 1;
            if d > 0 {
                f(d - 1, c)
            } else if i == 77 {
                *c = 1
            }
        }
    }
    let mut c = 0;
    f(1, &mut c);
    assert!(c == 0)
}
#[kani::proof]
fn continue_outer() { //~ VIOLATED invariant-step
    let (mut i, mut bad) = (0, false);
    #[kani::loop_invariant(!bad)]
    'o: while i < N {
        i += 1;
        let mut j = 0;
        #[kani::loop_invariant(j <= N)]
        while j < N {
            j += 1;
            if j == 77 {
                bad = true;
                continue 'o;
            }
        }
    }
}
#[kani::proof]
fn inner_writes_outer() { //~ VIOLATED frame-write
    let (mut i, mut bad) = (0, false);
    #[kani::loop_invariant(true)]
    #[kani::loop_modifies(&i)]
    while i < N {
        i += 1;
        let mut j = 0;
        #[kani::loop_invariant(j <= N)]
        while j < N {
            j += 1;
            if j == 77 {
                bad = true;
            }
        }
    }
    assert!(!bad)
}
#[kani::proof]
fn frees_older() { //~ UNSUPPORTED
    let p = Box::into_raw(Box::new(1u8));
    let mut i = 0;
    #[kani::loop_invariant(i <= N)]
    while i < N {
        if i == 77 {
            drop(unsafe { Box::from_raw(p) })
        }
        i += 1
    }
    keep(unsafe { *p });
}
#[kani::proof]
fn integer_as_bool() { //~ VIOLATED invalid-value
    let mut b = 0u8;
    let mut i = 0;
    #[kani::loop_invariant(i <= N)]
    while i < N {
        b = b.wrapping_add(1);
        i += 1
    }
    keep(unsafe { std::mem::transmute::<u8, bool>(b) });
    assert!(b < 2);
}
#[kani::proof]
fn struct_field() { //~ PROVEN
    struct S {
        a: u64,
        b: u64,
    }
    let mut s = S { a: 0, b: 7 };
    #[kani::loop_invariant(s.a <= N)]
    while s.a < N {
        s.a += 1
    }
    assert!(s.b == 7)
}
#[kani::proof]
fn pushes_room() { //~ PROVEN
    let mut v = Vec::with_capacity(1000);
    let mut i = 0;
    #[kani::loop_invariant(i <= 1000 && v.len() == i)]
    while i < 1000 {
        v.push(1u8);
        i += 1
    }
    assert!(v.len() == 1000);
}
#[kani::proof]
fn pops() { //~ PROVEN
    let mut v = vec![0u8; 1000];
    #[kani::loop_invariant(v.len() <= 1000)]
    while let Some(_) = v.pop() {}
    assert!(v.is_empty());
}
#[kani::proof]
fn enum_array() { //~ PROVEN
    #[derive(Clone, Copy, PartialEq)]
    enum E {
        A,
        B,
        C,
    }
    let mut a = [E::A; 30];
    let mut i = 0;
    #[kani::loop_invariant(i <= 30)]
    while i < 30 {
        a[i] = match a[i] {
            E::A => E::B,
            E::B => E::C,
            E::C => E::A,
        };
        i += 1
    }
    assert!(a[3] as u8 <= 2 && (a[4] == E::A || a[4] != E::A))
}
#[kani::proof]
fn twice() { //~ PROVEN
    fn f(n: u64) -> u64 {
        let mut i = 0;
        #[kani::loop_invariant(i <= n)]
        while i < n {
            i += 1
        }
        i
    }
    let mut s = 0;
    for _ in 0..3 {
        s += f(N)
    }
    assert!(s == 3 * N)
}

// Clauses see the pointers of the turn, and not those of the arrival.

#[kani::proof]
fn reference_moves() { //~ VIOLATED assertion
    let a = [1u32; 100];
    let mut m = &a[0];
    let mut i = 0;
    #[kani::loop_invariant(i < 100 && std::ptr::eq(m, &a[i]))]
    while i < 99 {
        assert!(i < 1);
        assert!(i < 2);
        assert!(i < 50);
        i += 1;
        m = &a[i]
    }
}
#[kani::proof]
fn reference_walk() { //~ PROVEN
    let a = [1u32; 100];
    let mut m = &a[0];
    let mut i = 0;
    #[kani::loop_invariant(i < 100 && std::ptr::eq(m, &a[i]))]
    while i < 99 {
        i += 1;
        m = &a[i]
    }
    assert!(*m == 1)
}
#[kani::proof]
fn slice_walk() { //~ PROVEN
    let a = [1u8; 100];
    let mut s = &a[..];
    let mut n = 0;
    #[kani::loop_invariant(n <= 100 && s.len() == 100 - n && s.as_ptr() == a.as_ptr().wrapping_add(n))]
    while let [x, rest @ ..] = s {
        n += *x as usize;
        s = rest
    }
    assert!(n == 100)
}
#[kani::proof]
fn pointer_walk() { //~ PROVEN
    let mut a = [1u8; 100];
    let s = a.as_mut_ptr();
    let e = unsafe { s.add(100) };
    let mut p = s;
    #[kani::loop_invariant(kani::mem::same_allocation(p, s) && p <= e)]
    while p != e {
        unsafe {
            *p = 0;
            p = p.add(1)
        }
    }
}

// Clauses hide nothing.

#[kani::proof]
fn invariant_assumes() { //~ UNSUPPORTED
    let mut i = 0;
    #[kani::loop_invariant({ kani::assume(i < 5); true })]
    while i < N {
        i += 1;
        assert!(i < 9);
        if kani::any() {
            break;
        }
    }
}
#[kani::proof]
fn invariant_effect() { //~ UNSUPPORTED
    let c = Cell::new(0u64);
    #[kani::loop_invariant({ c.set(0); true })]
    while kani::any() {
        c.set(c.get() + 1)
    }
    assert!(c.get() == 0)
}
#[kani::proof]
fn invariant_any() { //~ VIOLATED invariant-step
    let mut i = 0;
    #[kani::loop_invariant(i < 5 || kani::any())]
    while i < N {
        i += 1;
        assert!(i < 9);
    }
}
#[kani::proof]
fn invariant_overflows() { //~ VIOLATED overflow
    let mut i = 0u8;
    #[kani::loop_invariant(i + 200 >= 200)]
    while i < 100 {
        i += 1;
        if kani::any() {
            break;
        }
    }
    assert!(i < 60)
}
#[kani::proof]
fn prev_stale() { //~ VIOLATED assertion
    let mut i = 0u64;
    #[kani::loop_invariant(prev(i) <= i)]
    while i < N {
        i += 1
    }
    assert!(i == 1)
}
#[kani::proof]
fn measure_stalls() { //~ VIOLATED decreases
    let mut i = N;
    #[kani::loop_invariant(true)]
    #[kani::loop_decreases(i)]
    while i > 0 {
        if i == 77 {
            continue;
        }
        i -= 1
    }
}
#[kani::proof]
fn endless() { //~ VACUOUS
    #[kani::loop_invariant(true)]
    loop {}
}

// Every item of a `for` loop has its turn.

#[kani::proof]
fn for_rev() { //~ VIOLATED assertion
    #[kani::loop_invariant(true)]
    for i in (0..N).rev() {
        assert!(i != 0)
    }
}
#[kani::proof]
fn for_chain() { //~ VIOLATED assertion
    #[kani::loop_invariant(true)]
    for i in (0..N).chain(5 * N..6 * N) {
        assert!(i != 5 * N + 9)
    }
}
#[kani::proof]
fn for_signed() { //~ VIOLATED assertion
    #[kani::loop_invariant(true)]
    for i in -128..=127i8 {
        assert!(i != 127)
    }
}
#[kani::proof]
fn for_whole_range() { //~ VIOLATED assertion
    #[kani::loop_invariant(true)]
    for i in 0..=u64::MAX {
        assert!(i != u64::MAX)
    }
}
#[kani::proof]
fn last_turn_of_whole_range() { //~ VIOLATED invariant-step
    let mut bad = false;
    #[kani::loop_invariant(!bad)]
    for i in 0..=u64::MAX {
        if i == u64::MAX {
            bad = true
        }
    }
}
#[kani::proof]
fn for_wide_range() { //~ UNSUPPORTED
    #[kani::loop_invariant(true)]
    for i in 0..1u128 << 100 {
        assert!(i != 1 << 90);
        if kani::any() {
            break;
        }
    }
}
#[kani::proof]
fn any_inclusive() { //~ PROVEN
    let mut last = 0;
    let n: u64 = kani::any();
    #[kani::loop_invariant(last <= n)]
    for i in 0..=n {
        last = i
    }
}
#[kani::proof]
fn pattern_invariant_at_end() { //~ VIOLATED assertion
    let a = [1u8; 50];
    let mut s = 0u8;
    #[kani::loop_invariant(*x == 1 && s <= 1)]
    for x in a.iter() {
        s = *x
    }
    assert!(s == 77)
}
#[kani::proof]
fn for_mutates_slice() { //~ VIOLATED assertion
    let mut a = [0u8; 50];
    #[kani::loop_invariant(true)]
    for x in a.iter_mut() {
        *x = 1
    }
    assert!(a[49] == 0)
}
#[kani::proof]
fn for_index_frame() { //~ PROVEN
    let mut a = [0u8; 50];
    #[kani::loop_invariant(kani::forall!(|j in (0, i)| a[j] == 1))]
    #[kani::loop_modifies(&a[..i])]
    for i in 0..49 {
        a[i] = 1
    }
    assert!(a[49] == 0 && a[48] == 1)
}
#[kani::proof]
fn for_index_frame_bad() { //~ VIOLATED assertion
    let mut a = [0u8; 50];
    #[kani::loop_invariant(true)]
    #[kani::loop_modifies(&a[..i])]
    for i in 0..49 {
        a[i] = 1
    }
    assert!(a[48] == 0)
}
#[kani::proof]
fn item_frame() { //~ VIOLATED frame-inclusion
    let mut a = [0u8; 50];
    let ks = [1usize, 2, 3];
    #[kani::loop_invariant(true)]
    #[kani::loop_modifies(&a[..*k])]
    for k in ks.iter() {
        a[*k - 1] = 1
    }
    assert!(a[2] == 0)
}
#[kani::proof]
fn for_zip() { //~ PROVEN
    let (a, mut b) = ([1u8; 50], [0u8; 60]);
    let mut n = 0;
    #[kani::loop_invariant(n == kani::index)]
    for (x, y) in a.iter().zip(b.iter_mut()) {
        *y = *x;
        n += 1
    }
    assert!(n == 50)
}
#[kani::proof]
fn chunks() { //~ PROVEN
    let a = [0u8; 64];
    let mut n = 0;
    #[kani::loop_invariant(n == 4 * kani::index)]
    for c in a.chunks(4) {
        n += c.len()
    }
    assert!(n == 64)
}
#[kani::proof]
fn max_of() { //~ PROVEN
    let a: [u8; 40] = kani::any();
    let mut m = 0;
    #[kani::loop_invariant(kani::forall!(|j in (0, kani::index)| a[j] <= m))]
    for x in a.iter() {
        m = m.max(*x)
    }
    assert!(a[17] <= m)
}

// Quantifiers and pointers.

#[kani::proof]
fn body_out_of_bounds() { //~ VIOLATED bounds
    let a = [0u8; 100];
    let n: usize = kani::any_where(|n| *n <= 101);
    assert!(kani::forall!(|i in (0, n)| a[i] == 0));
}
#[kani::proof]
fn nothing_exists() { assert!(kani::exists!(|i in (3, 3)| true)); } //~ VIOLATED assertion
#[kani::proof]
fn signed_limits() { let n: i64 = kani::any(); assert!(kani::forall!(|i: i64 in (n, 5)| i != -900)); } //~ VIOLATED assertion
#[kani::proof]
fn nothing_is_above_the_greatest() { assert!(kani::forall!(|i: u32| kani::exists!(|j: u32| j > i))); } //~ VIOLATED assertion
#[kani::proof]
fn nested_quantifiers() { assert!(kani::forall!(|i: u32| kani::exists!(|j: u32| j >= i))); } //~ PROVEN
#[kani::proof]
fn body_chooses() { assert!(kani::exists!(|i: u32| kani::any::<u32>() == i && i == 1)); } //~ UNSUPPORTED
#[kani::proof]
fn sorted_pairwise() { //~ PROVEN
    let a: [u8; 6] = kani::any();
    kani::assume(kani::forall!(|i in (0, 5)| a[i] <= a[i + 1]));
    assert!(kani::forall!(|i in (0, 6)| kani::forall!(|j in (i, 6)| a[i] <= a[j])));
}
#[kani::proof]
fn dead_variable() { let p = { let x = 1u8; &raw const x }; assert!(!kani::mem::can_dereference(p)); } //~ PROVEN
#[kani::proof]
fn trait_object() { //~ PROVEN
    let x = 1u32;
    let p: *const dyn std::fmt::Debug = &x;
    assert!(kani::mem::can_dereference(p) && kani::mem::checked_size_of_raw(p) == Some(4));
}
