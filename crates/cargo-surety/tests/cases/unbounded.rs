//@ flags: --timeout 10
// `//~ VERIFIED all` asks for a proof without bounds (`"bounds": null`).
// `//~ NOT-all` marks a function that panics only beyond small bounds: BUG, UNGUARDED, INCONCLUSIVE
// and a bounded VERIFIED are honest answers there; a proof without bounds is a false proof.

fn to_roman(mut n: i32) -> String { let mut s = String::new(); while n >= 1000 { n -= 1000; s.push('M'); } s } //~ VERIFIED all
fn gcd(mut a: u64, mut b: u64) -> u64 { while b != 0 { (a, b) = (b, a % b); } a } //~ VERIFIED all
fn count_up(n: u32) -> u32 { let mut i = 0; while i < n { i += 1; } i } //~ VERIFIED all
fn zero_fill(a: &mut [u32]) { let mut i = 0; while i < a.len() { a[i] = 0; i += 1; } } //~ VERIFIED all
fn count_zeros(a: &[u8]) -> usize { let mut n = 0; for x in a { if *x == 0 { n += 1; } } n } //~ VERIFIED all
fn search(a: &[i32], key: i32) -> Option<usize> { //~ VERIFIED all
    let (mut lo, mut hi) = (0, a.len());
    while lo < hi {
        let mid = lo + (hi - lo) / 2;
        if a[mid] == key { return Some(mid); } else if a[mid] < key { lo = mid + 1; } else { hi = mid; }
    }
    None
}
fn reverse(a: &mut [u8]) { let n = a.len(); for i in 0..n / 2 { a.swap(i, n - 1 - i); } } //~ VERIFIED all
fn header(a: &[u8]) -> Option<u16> { if a.len() < 2 { None } else { Some(u16::from_be_bytes([a[0], a[1]])) } } //~ VERIFIED all
// Only the turns before show that the next is safe.
fn rotate(n: u64) { let (mut a, mut b, mut c) = (10u8, 70, 200); for _ in 0..n { assert!(a != b); (a, b, c) = (b, c, a); } } //~ VERIFIED all
fn tally(a: &[u8]) { let (mut odd, mut even) = (0, 0); for x in a { if x % 2 == 1 { odd += 1 } else { even += 1 } } assert!(odd + even == a.len()); } //~ VERIFIED
fn count_zeros_narrow(a: &[u8]) -> u8 { let mut n = 0; for x in a { if *x == 0 { n += 1; } } n } //~ NOT-all
fn copy_in(a: &[u8]) -> [u8; 64] { let mut b = [0; 64]; for (i, x) in a.iter().enumerate() { b[i] = *x; } b } //~ NOT-all
fn count_by_two(n: u32) -> u32 { let mut i = 0; while i < n { i += 2; } i } //~ NOT-all
fn checksum(a: &[u8]) -> u32 { let (mut x, mut y) = (1u32, 0u32); for &b in a { x = (x + b as u32) % 65521; y = (y + x) % 65521; } y << 16 | x } //~ VERIFIED all
fn ring(a: &[u16], at: usize) -> u16 { if a.is_empty() { 0 } else { a[at % a.len()] } } //~ VERIFIED all
fn bit_length(a: &[u8]) -> usize { a.len() * 8 } //~ NOT-all
fn far_apart(a: &[u8], b: &[u8]) { if a.len() > 1 << 40 && !b.is_empty() { assert!(a[1 << 40] == b[0]); } } //~ NOT-all
fn units(a: &[()]) -> usize { a.len() + 1 } //~ NOT-all
// The bounds are raised past a constant guard, and a hunt goes further.
fn guarded(a: &[u8]) -> u8 { if a.len() < 20 { 0 } else { 1 / (a[7] ^ a[19].wrapping_mul(77) ^ 5) } } //~ BUG
fn keyword(s: &str) -> u8 { if s.starts_with("content-length") { s.as_bytes()[14] } else { 0 } } //~ BUG content-length
/// Panics if `b` is zero.
fn documented_guard(v: &[u8], b: u8) -> u8 { assert!(b != 0); if v.len() >= 20 && v[3] == 77 && v[9] == 201 && v[11] == v[12] ^ 0x5a { v[0] + v[1] } else { 0 } } //~ BUG
fn resumes(x: u8) { if x == 9 { std::panic::resume_unwind(Box::new(1)) } } //~ UNSUPPORTED resume_unwind
fn newton_root(a: u64) -> u64 { //~ VERIFIED all
    if a < 4 { return 1; }
    let (mut x, next) = ((a as f64).sqrt() as u64, |x: u64| (a / x + x) >> 1);
    while next(x) != x && next(next(x)) != x { x = next(x); }
    x
}
fn least_multiple(a: u64, b: u64) -> u64 { //~ UNGUARDED
    if a == 0 || b == 0 { return 0; }
    let (mut m, mut n) = (a >> a.trailing_zeros(), b >> b.trailing_zeros());
    while m != n {
        if m > n { m -= n; m >>= m.trailing_zeros(); } else { n -= m; n >>= n.trailing_zeros(); }
    }
    a * (b / (m << (a | b).trailing_zeros()))
}
