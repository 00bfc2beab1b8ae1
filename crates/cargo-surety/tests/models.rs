//! Checks each of the engine's models against the function that it replaces, which this test runs natively.

mod support;

use std::fmt::Write;
use support::Sandbox;

type Predicate = fn(char) -> bool;

/// Asserts that every function of `source` gets `verdict`.
#[track_caller]
fn all_are(verdict: &str, source: &str, flags: &[&str]) {
    let run = Sandbox::with(source).check(&[&["a.rs"], flags].concat());
    let results = run.results();
    assert_eq!(results.len(), source.lines().filter(|line| line.starts_with("fn ")).count(), "{}", run.stderr);
    for result in results {
        assert_eq!(result["verdict"], verdict, "{result:#}");
    }
}

/// Characters on both sides of places where `answer` changes, since that is where a table goes wrong.
fn edges<T: PartialEq>(answer: impl Fn(char) -> T) -> Vec<char> {
    let (mut random, scale) = support::randomness();
    let pairs = ('\0'..char::MAX).zip('\u{1}'..=char::MAX).filter(|&(a, b)| answer(a) != answer(b));
    let pairs = random.choose_multiple(pairs, 30 * scale);
    let mut characters: Vec<char> = pairs.into_iter().flat_map(<[char; 2]>::from).chain([char::MAX]).collect();
    characters.sort_unstable();
    characters.dedup();
    characters
}

/// The character is still symbolic when `expression` looks it up.
fn table_check(name: &str, expression: &str, characters: &[char], expected: impl Fn(char) -> String) -> String {
    let arms: String = characters.iter().map(|&c| format!("{c:?} => assert!(got == {}), ", expected(c))).collect();
    format!("fn {name}(c: char) {{ let got = {expression}; match c {{ {arms} _ => {{}} }} }}\n")
}

#[test]
fn unicode_tables_answer_as_std_does() {
    let predicates: [(&str, Predicate); 4] = [
        ("is_alphabetic", char::is_alphabetic),
        ("is_numeric", char::is_numeric),
        ("is_lowercase", char::is_lowercase),
        ("is_uppercase", char::is_uppercase),
    ];
    let mut source = String::new();
    for (name, holds) in predicates {
        source += &table_check(name, &format!("c.{name}()"), &edges(holds), |c| holds(c).to_string());
    }
    let is_escaped = |c: char| c.escape_debug().len() > 1;
    source += &table_check("escapes", "c.escape_debug().len() > 1", &edges(is_escaped), |c| is_escaped(c).to_string());
    for (name, convert) in [
        ("to_uppercase", (|c| c.to_uppercase().collect()) as fn(char) -> Vec<char>),
        ("to_lowercase", |c| c.to_lowercase().collect()),
    ] {
        let mut characters = edges(|c| convert(c) == [c]);
        characters.extend(['ß', 'İ', 'ΐ']);
        let parts = format!("{{ let mut cs = c.{name}(); [cs.next(), cs.next(), cs.next()] }}");
        source +=
            &table_check(name, &parts, &characters, |c| format!("{:?}", [0, 1, 2].map(|i| convert(c).get(i).copied())));
    }
    // The second run reads the tables that the first stored.
    for _ in 0..2 {
        all_are("VERIFIED", &source, &["--timeout=300"]);
    }
}

#[test]
fn strings_are_exactly_valid_utf8() {
    all_are(
        "VERIFIED",
        "fn valid(s: &str) { assert!(std::str::from_utf8(s.as_bytes()).is_ok()); }\n",
        &["--str-bound=5"],
    );
    let mut source = String::new();
    let limits =
        "\0\u{7f}\u{80}\u{7ff}\u{800}\u{fff}\u{1000}\u{d7ff}\u{e000}\u{ffff}\u{10000}\u{3ffff}\u{100000}\u{10ffff}";
    for (index, c) in limits.chars().enumerate() {
        writeln!(source, "fn first{index}(s: &str) {{ assert!(s != {:?}); }}", format!("{c}a")).unwrap();
        // After three strings, the length of the fourth is symbolic.
        writeln!(source, "fn late{index}(_: [&str; 3], s: &str) {{ assert!(s != {:?}); }}", format!("a{c}")).unwrap();
    }
    all_are("BUG", &source, &["--str-bound=5"]);
}

#[test]
fn memory_functions_agree_with_loops() {
    let source = "
fn compare(a: &[u8], b: &[u8]) { assert!(a.cmp(b) == a.iter().cmp(b.iter()) && (a == b) == a.iter().eq(b.iter())); }
fn copy(mut a: [u8; 6], from: usize, to: usize, n: usize) {
    if from > 3 || to > 3 || n > 3 { return; }
    let old = a;
    a.copy_within(from..from + n, to);
    for i in 0..6 { assert!(a[i] == if to <= i && i < to + n { old[i - to + from] } else { old[i] }); }
}
fn fill(n: u32, at: u32, x: u8) { if at < n { assert!(vec![x; n as usize][at as usize] == x); } }
fn grow(xs: &[u32], more: u16) { let mut v = xs.to_vec(); v.reserve(more.into()); assert!(v == xs); }
fn log(i: u16, j: u16, k: u16) {
    let mut v = vec![0u32; 1 << 16];
    (v[i as usize], v[j as usize]) = (1, 2);
    assert!(v[k as usize] == if k == j { 2 } else if k == i { 1 } else { 0 });
}
";
    all_are("VERIFIED", source, &["--bound=3"]);
}

#[test]
fn maths_gives_what_this_machine_does() {
    let (mut random, scale) = support::randomness();
    let mut source = String::new();
    macro_rules! check {
        ($($name:ident($($argument:expr)?)),*) => {$({
            let mut body = String::new();
            for _ in 0..8 * scale {
                let x = std::hint::black_box((random.f64() - 0.25) * [1.0, 40.0][random.usize(..2)]);
                let call = concat!(stringify!($name), "(", $("black_box(", stringify!($argument), ")",)? ")");
                let double = x.$name($(std::hint::black_box($argument))?);
                let single = (x as f32).$name($(std::hint::black_box($argument))?);
                for (input, output, suffix) in [(x, double, "f64"), (f64::from(x as f32), single.into(), "f32")] {
                    let test = if output.is_nan() { "y.is_nan()".into() } else { format!("y.to_bits() == {}", output.to_bits()) };
                    write!(body, "let y = f64::from(black_box({input:?}_{suffix}).{call}); assert!({test}); ").unwrap();
                }
            }
            writeln!(source, "fn {}() {{ use std::hint::black_box; {body}}}", stringify!($name)).unwrap();
        })*};
    }
    check!(sin(), cos(), tan(), asin(), acos(), atan(), atan2(0.75), sinh(), cosh(), tanh(), exp(), exp2(), exp_m1());
    check!(ln(), log2(), log10(), ln_1p(), powf(1.5), powi(-7), cbrt(), hypot(2.5));
    all_are("VERIFIED", &source, &[]);
}

#[test]
fn approximations_hide_no_panic() {
    let source = r#"
fn sine_reaches_one(x: f64) { assert!(x.sin() < 0.8 || x.is_nan() || x.is_infinite()); }
fn sine_of_infinity(x: f32) { assert!(!x.sin().is_nan() || x.is_nan()); }
fn exponential_underflows(x: f64) { assert!(x.exp() != 0.0); }
fn logarithm_reaches_its_end(x: u8) { assert!((f64::from(x) + 1.0).log2() < 8.0); }
fn logarithm_of_zero(x: u8) { assert!(f32::from(x).ln().is_finite()); }
fn logarithm_of_a_negative(x: i8) { assert!(!f64::from(x).log10().is_nan()); }
fn exponential_overflows(x: u8) { assert!(f32::from(x).exp().is_finite()); }
fn single_exponential_underflows(x: u8) { assert!((-f32::from(x)).exp() > 0.0); }
fn negative_power(n: i32) { if (-3..3).contains(&n) { assert!(2f64.powi(n) != 0.125); } }
fn long_float(x: f64) { assert!(format!("{x}").len() < 300); }
fn padded_float(x: f64) { assert!(format!("{x:é>6}").is_ascii()); }
fn parsed_float(s: &str) { assert!(s.parse::<f32>() != Ok(1.0)); }
fn own_hash_runs(x: u8) { HashSet::new().insert(Picky(x)); }
fn hash_outside_a_table(x: u16) { let mut h = DefaultHasher::new(); x.hash(&mut h); assert!(h.finish() % 16 != 3); }
fn printing_runs_display(x: u8) { eprintln!("{:>4}", Some(Picky(x)).map(|p| p).unwrap()); }
use std::{collections::HashSet, fmt, hash::*};
#[derive(PartialEq, Eq)]
struct Picky(u8);
impl Hash for Picky { fn hash<H: Hasher>(&self, _: &mut H) { assert!(self.0 != 201); } }
impl fmt::Display for Picky { fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { (1 / (self.0 ^ 7)).fmt(f) } }
"#;
    for result in Sandbox::with(source).check(&["a.rs", "--timeout=300"]).results() {
        let is_caught = result["verdict"] == "BUG" || support::text(&result["reason"]).contains("an approximation");
        assert!(is_caught, "{result:#}");
    }
}
