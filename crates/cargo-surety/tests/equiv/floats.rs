//! Floats are bit-exact, and each operation is a function of its operands.

use crate::{equiv, sandbox};
use serde_json::json;

#[test]
fn the_nan_constant_has_its_real_bits() {
    let c = "#include <math.h>\n#include <stdint.h>\n#include <string.h>\n\
             double same(void) { return NAN; }\nfloat single(void) { return NAN; }\ndouble negated(void) { return -NAN; }\n\
             uint64_t bits(void) { return 0x7ff8000000000000; }\n\
             uint64_t bits_in_c(void) { double x = NAN; uint64_t b; memcpy(&b, &x, 8); return b; }\n\
             double passed_on(double x) { return x; }";
    let rust = "fn same() -> f64 { f64::NAN }\nfn single() -> f32 { f32::NAN }\nfn negated() -> f64 { f64::NAN }\n\
                fn bits() -> u64 { f64::NAN.to_bits() }\nfn bits_in_c() -> u64 { 0x7ff8 << 48 }\n\
                fn passed_on(x: f64) -> f64 { if x.is_nan() { f64::NAN } else { x } }";
    let sandbox = sandbox(&[("a.c", c), ("a.rs", rust)]);
    assert_eq!(equiv(&sandbox, "a.c a.rs --json").exits(0).results().len(), 6);
    let exact = equiv(&sandbox, "a.c a.rs --exact-nan --json");
    exact.has_verdicts(&[
        "same EQUIVALENT",
        "single EQUIVALENT",
        "negated DIVERGENT",
        "bits EQUIVALENT",
        "bits_in_c EQUIVALENT",
        "passed_on DIVERGENT",
    ]);
    let outcomes = json!({"left": "returns NaN (0xfff8000000000000)", "right": "returns NaN (0x7ff8000000000000)"});
    assert_eq!(exact.result("negated")["outcomes"], outcomes);
}

#[test]
fn sqrt_is_one_correctly_rounded_function() {
    let c = "#include <math.h>\ndouble root(double x) { return sqrt(x); }\nfloat single(float x) { return sqrtf(x); }\n\
             _Bool twice(double x, double y) { return !(x >= 0) || x != y || sqrt(x) == sqrt(x); }\n\
             double of_two(double x) { return x == 2 ? sqrt(x) : 0; }\n\
             double off_by_one_place(double x) { return x == 2 ? sqrt(x) : 0; }\n\
             double of_zero(double x) { return x == 0 ? sqrt(x) : 0; }";
    let rust = "fn root(x: f64) -> f64 { x.sqrt() }\nfn single(x: f32) -> f32 { x.sqrt() }\n\
                fn twice(x: f64, y: f64) -> bool { true }\n\
                fn of_two(x: f64) -> f64 { if x == 2.0 { std::f64::consts::SQRT_2 } else { 0.0 } }\n\
                fn off_by_one_place(x: f64) -> f64 { if x == 2.0 { f64::from_bits(of_two(x).to_bits() - 1) } else { 0.0 } }\n\
                fn of_zero(x: f64) -> f64 { 0.0 }";
    let run = equiv(&sandbox(&[("a.c", c), ("a.rs", rust)]), "a.c a.rs --json");
    run.has_verdicts(&[
        "root EQUIVALENT",
        "single EQUIVALENT",
        "twice EQUIVALENT",
        "of_two EQUIVALENT",
        "off_by_one_place DIVERGENT",
        "of_zero DIVERGENT",
    ]);
    assert_eq!(run.result("of_zero")["witness"], json!(["x = -0.0"]));
}
