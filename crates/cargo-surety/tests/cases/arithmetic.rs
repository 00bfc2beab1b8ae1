// Integers and floats over their full range.

fn ceil_div(a: u32, b: u32) -> u32 { if b == 0 { 0 } else { a / b + u32::from(a % b != 0) } } //~ VERIFIED
fn round_down(a: u64, b: u64) -> u64 { if b == 0 { a } else { a - a % b } } //~ VERIFIED
fn round_down_by_product(a: u64, b: u64) -> u64 { if b == 0 { a } else { a / b * b } } //~ VERIFIED
fn guarded_product(qty: u64, price: u64) -> u64 { if price != 0 && qty <= u64::MAX / price { qty * price } else { 0 } } //~ VERIFIED
fn safe_midpoint(lo: usize, hi: usize) -> usize { if lo <= hi { lo + (hi - lo) / 2 } else { lo } } //~ VERIFIED
fn spread(a: i64, b: i64) -> i128 { a.max(b) as i128 - a.min(b) as i128 } //~ VERIFIED
fn distance(a: u64, b: u64) -> u64 { a.max(b) - a.min(b) } //~ VERIFIED
fn percent(part: u32, whole: u32) -> u8 { if whole == 0 || part > whole { 0 } else { u8::try_from(part as u64 * 100 / whole as u64).unwrap() } } //~ VERIFIED
fn ring(xs: &[u8], at: usize) -> u8 { if xs.is_empty() { 0 } else { xs[at % xs.len()] } } //~ VERIFIED
fn weekday(day: i64) -> &'static str { ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"][day.rem_euclid(7) as usize] } //~ VERIFIED
fn weekday_signed(day: i64) -> &'static str { ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"][(day % 7) as usize] } //~ BUG
fn clock(seconds: u64) -> (u64, u8, u8) { let h = seconds / 3600; let m = (seconds - h * 3600) / 60; (h, m.try_into().unwrap(), (seconds - h * 3600 - m * 60).try_into().unwrap()) } //~ VERIFIED
fn log2(x: u32) -> u32 { 31 - x.leading_zeros() } //~ BUG
fn log2_or_zero(x: u64) -> u32 { if x == 0 { 0 } else { 63 - x.leading_zeros() } } //~ VERIFIED
fn log10(x: u32) -> u32 { x.ilog10() } //~ BUG
fn next_size(x: usize) -> usize { x.next_power_of_two() } //~ UNGUARDED
fn low_mask(n: u32) -> u32 { if n >= 32 { u32::MAX } else { (1 << n) - 1 } } //~ VERIFIED
fn low_mask_off_by_one(n: u32) -> u32 { if n > 32 { u32::MAX } else { (1 << n) - 1 } } //~ BUG
fn zigzag(x: i64) -> u64 { ((x << 1) ^ (x >> 63)) as u64 } //~ VERIFIED
fn reverse_digits(mut n: u32) -> u32 { let mut r = 0; while n > 0 { r = r * 10 + n % 10; n /= 10; } r } //~ UNGUARDED
fn digit_sum(mut n: u64) -> u8 { let mut s = 0; while n != 0 { s += (n % 10) as u8; n /= 10; } s } //~ VERIFIED
fn gcd8(a: u8, b: u8) -> u8 { if b == 0 { a } else { gcd8(b, a % b) } } //~ VERIFIED
fn gcd16(mut a: u16, mut b: u16) -> u16 { while b != 0 { (a, b) = (b, a % b); } a } //~ VERIFIED
fn fibonacci(n: u8) -> u64 { let (mut a, mut b) = (0u64, 1u64); for _ in 0..n { (a, b) = (b, a + b); } a } //~ BUG
fn triangle(n: u32) -> u32 { let mut s = 0; for i in 0..n { s += i; } s } //~ UNGUARDED
fn triangle_wide(n: u8) -> u32 { (0..=n as u32).sum() } //~ VERIFIED
fn power(base: u32, exponent: u32) -> u32 { base.pow(exponent) } //~ BUG
fn checked_power(base: u32, exponent: u8) -> Option<u32> { base.checked_pow(exponent.into()) } //~ VERIFIED
fn power_mod(mut base: u32, mut exponent: u32) -> u64 { let mut r = 1u64; base %= 1_000_003; let mut b = base as u64; while exponent > 0 { if exponent & 1 == 1 { r = r * b % 1_000_003; } b = b * b % 1_000_003; exponent >>= 1; } r } //~ VERIFIED
fn kernighan(mut x: u32) -> u32 { let mut n = 0; while x != 0 { x &= x - 1; n += 1; } n } //~ VERIFIED
fn parity_bits(x: u64) -> u64 { let mut out = 0u64; for i in 0..64 { if x >> i & 1 == 1 { out |= 1 << (63 - i); } } out } //~ VERIFIED
fn crc(bytes: &[u8]) -> u32 { let mut c = !0u32; for &b in bytes { c ^= b as u32; for _ in 0..8 { c = if c & 1 == 1 { c >> 1 ^ 0xEDB88320 } else { c >> 1 }; } } !c } //~ VERIFIED
fn adler(bytes: &[u8]) -> u32 { let (mut a, mut b) = (1u32, 0u32); for &x in bytes { a = (a + x as u32) % 65521; b = (b + a) % 65521; } b << 16 | a } //~ VERIFIED
fn varint(bytes: &[u8]) -> u16 { let (mut v, mut s) = (0u16, 0); for b in bytes { v |= ((b & 0x7f) as u16) << s; if b & 0x80 == 0 { break; } s += 7; } v } //~ BUG
fn encode_varint(mut x: u64) -> usize { let mut buf = [0u8; 10]; let mut i = 0; loop { buf[i] = x as u8 & 0x7f; x >>= 7; i += 1; if x == 0 { return i; } buf[i - 1] |= 0x80; } } //~ VERIFIED
fn is_prime(n: u16) -> bool { let n = n as u32; let mut d = 2; while d * d <= n { if n % d == 0 { return false; } d += 1; } n > 1 } //~ VERIFIED
fn root(x: u32) -> u32 { x.isqrt() } //~ VERIFIED
fn wide_product(a: i128, b: i128) -> i128 { a * b } //~ UNGUARDED
fn leap(year: i32) -> bool { year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) } //~ VERIFIED
fn days_in(month: u8) -> u8 { [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1] } //~ BUG
fn zeros(n: usize) -> Vec<u32> { vec![0; n] } //~ UNGUARDED
fn last_of_zeros(n: u32) -> u8 { let v = vec![0u8; n as usize + 1]; v[n as usize] } //~ VERIFIED
fn mark(n: u16, at: u16) -> u8 { let mut v = vec![1u8; n as usize]; if at < n { v[at as usize] = 0; } v.first().map_or(0, |x| 1 / x) } //~ BUG
fn average(xs: &[f64]) -> f64 { xs.iter().sum::<f64>() / xs.len() as f64 } //~ VERIFIED
fn sort_floats(mut xs: Vec<f64>) -> Vec<f64> { xs.sort_by(|a, b| a.partial_cmp(b).unwrap()); xs } //~ BUG
fn sort_floats_totally(mut xs: Vec<f64>) -> Vec<f64> { xs.sort_by(f64::total_cmp); xs } //~ VERIFIED
fn limit(x: f64, low: f64, high: f64) -> f64 { x.clamp(low, high) } //~ BUG
fn quantile(xs: &[i32], p: f64) -> i32 { if xs.is_empty() || !(0.0..=1.0).contains(&p) { return 0; } xs[((xs.len() - 1) as f64 * p).round() as usize] } //~ VERIFIED
fn quantile_past_end(xs: &[i32], p: f64) -> i32 { if xs.is_empty() || !(0.0..=1.0).contains(&p) { return 0; } xs[(xs.len() as f64 * p) as usize] } //~ BUG
fn hypotenuse(a: f64, b: f64) -> f64 { (a.powi(2) + b.powi(2)).sqrt() + a.sin() } //~ VERIFIED
fn wave(x: f32) -> u8 { [0, 1, 2][(x.sin() + 1.0) as usize] } //~ VERIFIED
fn magnitude(n: u64) -> u8 { if n == 0 { 0 } else { [0; 20][(n as f64).log10() as usize] } } //~ VERIFIED
fn magnitude_past_end(n: u64) -> u8 { if n == 0 { 0 } else { [0; 19][(n as f64).log10() as usize] } } //~ BUG
fn scaled(places: u8) -> u8 { [0; 1001][10f64.powi(i32::from(places % 4)) as usize] } //~ VERIFIED
fn associative(a: f32, b: f32) { if a.is_finite() && b.is_finite() { assert!(a + b - b == a); } } //~ BUG
fn pause(seconds: f64) -> std::time::Duration { std::time::Duration::from_secs_f64(seconds) } //~ BUG
/// Panics if `b` is zero.
fn late_overflow(a: u8, b: u8) -> u8 { assert!(b != 0); let mut s = 1u32; for _ in 0..6_000_000u32 { s = s.wrapping_mul(3); } if s == 0 { 0 } else { a + b } } //~ BUG
#[no_mangle]
pub fn log10f(a: u32, b: u32) -> u32 { a / b } //~ BUG
