//@ flags: --bound 12

pub fn ones_by_loop(x: u64) -> u32 { x.count_ones() } //~ EQUIVALENT
pub fn ones_but_the_last(x: u64) -> u32 { x.count_ones() } //~ DIVERGENT value
pub fn ones_by_branch(x: u64) -> i32 { x.count_ones() as i32 } //~ EQUIVALENT
pub fn ones_by_masks(x: u64) -> u32 { x.count_ones() } //~ EQUIVALENT
pub fn ones_by_table(x: u64) -> u32 { x.count_ones() } //~ EQUIVALENT
pub fn parity(x: u64) -> i32 { x.count_ones() as i32 % 2 } //~ EQUIVALENT

fn mix(x: u32, y: u32, constant: impl Fn(u32) -> u32) -> u32 {
    let [mut a, mut b, mut c, mut d] = [x, y, 0x98badcfe, 0x10325476];
    for i in 0..64 {
        let (choice, majority) = (d ^ (b & (c ^ d)), (a & b) | (c & (a | b)));
        let word = if i % 2 == 1 { x } else { y };
        let next = [word, majority, a.rotate_right(27), choice].into_iter().fold(constant(i), u32::wrapping_add);
        [a, b, c, d] = [next, a, b.rotate_left(30), c];
    }
    d ^ c ^ b ^ a
}
pub fn rounds(a: u32, b: u32) -> u32 { mix(a, b, |_| 0x5a827999) } //~ EQUIVALENT
pub fn rounds_with_a_slip(a: u32, b: u32) -> u32 { mix(a, b, |i| 0x5a827999 + i / 63) } //~ DIVERGENT value
pub fn rounds_with_a_needle(a: u32, b: u32) -> u32 { mix(a, b, |_| 0x5a827999 + u32::from(a ^ 77 == 0x1234abcd)) } //~ DIVERGENT value

pub fn words_of_bytes(p: &[u8]) -> u32 { //~ EQUIVALENT
    p.chunks_exact(4).fold(7, |h: u32, word| {
        let k = u32::from_be_bytes(word.try_into().unwrap()).wrapping_mul(0xcc9e2d51).rotate_left(15);
        let h = (h ^ k.wrapping_mul(0x1b873593)).rotate_left(13);
        (h << 2).wrapping_add(h).wrapping_add(0xe6546b64)
    })
}
pub fn shifts_for_a_product(p: &[u8]) -> u64 { //~ EQUIVALENT
    p.iter().fold(0xcbf29ce484222325, |h, &byte| (h ^ u64::from(byte)).wrapping_mul(0x100000001b3))
}
const CRC: [u32; 256] = {
    let (mut table, mut i) = ([0; 256], 0);
    while i < 256 * 8 {
        let c = if i % 8 == 0 { i as u32 / 8 } else { table[i / 8] };
        table[i / 8] = (c >> 1) ^ (0xedb88320 * (c & 1));
        i += 1;
    }
    table
};
pub fn crc_by_bits(p: &[u8]) -> u32 { !p.iter().fold(!0, |c: u32, b| CRC[usize::from(c as u8 ^ b)] ^ (c >> 8)) } //~ EQUIVALENT
pub fn products(a: u64, b: u64, c: u64) -> u64 { //~ EQUIVALENT
    c.wrapping_mul(b).wrapping_mul(a).wrapping_add(c.wrapping_add(1).wrapping_add(b).wrapping_mul(a))
}
pub fn narrow_then_wide(a: u32, b: u32) -> u64 { u64::from(a) * (u64::from(b) * u64::from(a) % 1000000007) % 1000000007 } //~ EQUIVALENT

macro_rules! scrambled {
    ($type:ty, $odd_one:expr) => {{
        let (mut table, mut i) = ([0 as $type; 256], 0);
        while i < 256 {
            table[i] = ((i * 167 + 13) ^ (i * i >> 3) ^ (i == $odd_one) as usize) as u8 as $type;
            i += 1;
        }
        table
    }};
}
static BOX: [u8; 256] = scrambled!(u8, 256);
static WIDE_BOX: [u32; 256] = scrambled!(u32, 256);
static FLAWED_BOX: [u8; 256] = scrambled!(u8, 201);
pub fn equal_tables(p: &[u8]) -> u8 { p.iter().fold(0, |h, byte| BOX[usize::from(h ^ byte)]) } //~ EQUIVALENT
pub fn tables_of_two_widths(p: &[u8]) -> u8 { p.iter().fold(0, |h, byte| WIDE_BOX[usize::from(h ^ byte)] as u8) } //~ EQUIVALENT
pub fn unequal_tables(p: &[u8]) -> u8 { p.iter().fold(0, |h, byte| FLAWED_BOX[usize::from(h ^ byte)]) } //~ DIVERGENT value

pub fn tenth(x: u64) -> u64 { x / 10 } //~ EQUIVALENT
pub fn nearly_a_tenth(x: u32) -> u32 { x / 10 } //~ DIVERGENT value
pub fn floor_of_days(t: i64) -> i64 { t.div_euclid(86400) } //~ EQUIVALENT
pub fn hours(microseconds: u64) -> u64 { microseconds / 3_600_000_000 } //~ EQUIVALENT
pub fn quotient(a: i32, b: i32) -> i32 { if b == -1 { 0 } else { a.checked_div(b).unwrap_or(0) } } //~ EQUIVALENT
pub fn year_of(day: u32) -> i32 { //~ EQUIVALENT
    let (era, rest) = (day / 146097, day % 146097);
    ((rest + rest / 36524 - rest / 1460 - rest / 146096) / 365 + 400 * era) as i32
}

pub fn polynomial(x: f64, y: f64) -> f64 { x * (y / 3.0 + 0.5 * (x * x)) - y } //~ EQUIVALENT
pub fn reassociated(a: f64, b: f64, c: f64) -> f64 { a + (b + c) } //~ DIVERGENT value
pub fn distance(x: f64, y: f64) -> f64 { (y * y + x * x).sqrt() } //~ EQUIVALENT
pub fn waves(x: f64, y: f64) -> f64 { x.powf(y) + y.exp() * x.sin() - y.atan2(x) } //~ EQUIVALENT
pub fn single_waves(x: f32) -> f32 { x.ln() + x.cos() } //~ EQUIVALENT
pub fn respelt_wave(n: i32) -> f64 { f64::from(n.unsigned_abs()).exp() } //~ EQUIVALENT
extern "C" {
    fn erf(x: f64) -> f64;
    fn tgamma(x: f64) -> f64;
}
pub fn beyond_std(x: f64) -> f64 { unsafe { tgamma(x) + erf(x) } } //~ EQUIVALENT
pub fn other_wave(x: f64) -> f64 { x.cos() } //~ DIVERGENT value
pub fn rounded(x: f64) -> f64 { x.round_ties_even() + x.floor() + x.abs() + x % 3.0 } //~ EQUIVALENT
