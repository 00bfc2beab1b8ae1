//! The functions of the C maths library. Known arguments go to this machine's own. For symbolic ones the result is
//! any value, the same for the same arguments, within the few bounds that every implementation keeps.

use surety_ir::{Call, FloatOp, Symbol};
use surety_term::{self as term, Term};

use crate::machine::{Machine, Step};
use crate::state::State;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MathFunction {
    /// An index into `LIBRARY`.
    Library(usize),
    IntegerPower,
}

struct Entry {
    name: &'static str,
    single: fn(f32, f32) -> f32,
    double: fn(f64, f64) -> f64,
    /// What a result that is not NaN lies within.
    bounds: (f64, f64),
}

macro_rules! entry {
    ($name:literal, |$x:ident, $y:pat_param| $result:expr, $bounds:expr) => {
        Entry { name: $name, single: |$x, $y| $result, double: |$x, $y| $result, bounds: $bounds }
    };
}

/// For a function that std does not offer. One of a single parameter is given it twice.
macro_rules! foreign {
    ($double:ident, $single:ident, ($x:ident $(, $y:ident)?), $bounds:expr) => {{
        unsafe extern "C" {
            safe fn $double($x: f64 $(, $y: f64)?) -> f64;
            safe fn $single($x: f32 $(, $y: f32)?) -> f32;
        }
        Entry {
            name: stringify!($double),
            single: |$x, _last| $single($x $(, { let $y = _last; $y })?),
            double: |$x, _last| $double($x $(, { let $y = _last; $y })?),
            bounds: $bounds,
        }
    }};
}

/// A result is tied to those of so many earlier calls, in case their arguments are equal and spelt differently.
const MOST_TIED: usize = 8;

/// Those that rise wherever they are defined, which is on one interval.
const RISING: [&str; 9] = ["log", "log2", "log10", "log1p", "exp", "exp2", "expm1", "cbrt", "atan"];
/// How far, relative to its size, a result may stray from that rise. It is about 80 last places of an `f32`.
const ERROR: f64 = 1e-5;
/// `powi` is exact for an exponent with at most so many values.
const FEW_EXPONENTS: u128 = 16;

const ANY: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);
const POSITIVE: (f64, f64) = (0.0, f64::INFINITY);
const UNIT: (f64, f64) = (-1.0, 1.0);
const ANGLE: (f64, f64) = (-3.25, 3.25);

static LIBRARY: &[Entry] = &[
    entry!("sin", |x, _| x.sin(), UNIT),
    entry!("cos", |x, _| x.cos(), UNIT),
    entry!("tan", |x, _| x.tan(), ANY),
    entry!("asin", |x, _| x.asin(), ANGLE),
    entry!("acos", |x, _| x.acos(), ANGLE),
    entry!("atan", |x, _| x.atan(), ANGLE),
    entry!("atan2", |y, x| y.atan2(x), ANGLE),
    entry!("sinh", |x, _| x.sinh(), ANY),
    entry!("cosh", |x, _| x.cosh(), POSITIVE),
    entry!("tanh", |x, _| x.tanh(), UNIT),
    entry!("exp", |x, _| x.exp(), POSITIVE),
    entry!("exp2", |x, _| x.exp2(), POSITIVE),
    entry!("expm1", |x, _| x.exp_m1(), ANY),
    entry!("log", |x, _| x.ln(), ANY),
    entry!("log2", |x, _| x.log2(), ANY),
    entry!("log10", |x, _| x.log10(), ANY),
    entry!("log1p", |x, _| x.ln_1p(), ANY),
    entry!("pow", |x, y| x.powf(y), ANY),
    entry!("cbrt", |x, _| x.cbrt(), ANY),
    entry!("hypot", |x, y| x.hypot(y), POSITIVE),
    foreign!(asinh, asinhf, (x), ANY),
    foreign!(acosh, acoshf, (x), ANY),
    foreign!(atanh, atanhf, (x), ANY),
    foreign!(erf, erff, (x), UNIT),
    foreign!(erfc, erfcf, (x), POSITIVE),
    foreign!(tgamma, tgammaf, (x), ANY),
    foreign!(remainder, remainderf, (x, y), ANY),
    foreign!(nextafter, nextafterf, (x, y), ANY),
];

impl MathFunction {
    pub fn named(name: &str) -> Option<MathFunction> {
        let base = match name.strip_prefix("llvm.") {
            Some(intrinsic) => intrinsic.split_once(".f32").or_else(|| intrinsic.split_once(".f64"))?.0,
            None => name.strip_suffix('f').filter(|_| name != "erf").unwrap_or(name),
        };
        if base == "powi" && name != base {
            return Some(MathFunction::IntegerPower);
        }
        LIBRARY.iter().position(|entry| entry.name == base).map(MathFunction::Library)
    }
}

impl<'p> Machine<'p> {
    pub(super) fn math(
        &mut self,
        state: &mut State<'p>,
        function: MathFunction,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<Value> {
        let (Some(&bits @ (32 | 64)), &[first, ..], &[.., last]) = (call.argument_bits.first(), arguments, arguments)
        else {
            return Err(self.mismatch(symbol));
        };
        let has_few_exponents = matches!((function, last), (MathFunction::IntegerPower, Value::Term(exponent)) if {
            let range = self.solver.range(&self.terms, &state.path, exponent);
            range.signed_max().abs_diff(range.signed_min()) < FEW_EXPONENTS
        });
        let last = if has_few_exponents { Value::Known(self.pin(state, last)?) } else { last };
        let bounds = match (function, first, last) {
            (MathFunction::IntegerPower, _, Value::Known(exponent)) => {
                return Ok(self.integer_power(bits, first, exponent as i32));
            }
            (MathFunction::IntegerPower, ..) => ANY,
            (MathFunction::Library(index), Value::Known(x), Value::Known(y)) => {
                let entry = &LIBRARY[index];
                return Ok(Value::Known(match bits {
                    32 => (entry.single)(f32::from_bits(x as u32), f32::from_bits(y as u32)).to_bits().into(),
                    _ => (entry.double)(f64::from_bits(x), f64::from_bits(y)).to_bits(),
                }));
            }
            (MathFunction::Library(index), ..) => LIBRARY[index].bounds,
        };
        let key = (function, bits, [first, last]);
        let result = match self.opaque_results.get(&key) {
            Some(&result) => result,
            None => self.havoc(state, bits).term(&mut self.terms, bits),
        };
        self.opaque_results.insert(key, result);
        let is_tied = self.checks_rust && function != MathFunction::IntegerPower;
        let result = if is_tied { self.tied(key, result) } else { result };
        let [low, high] = [bounds.0, bounds.1].map(|bound| float_value(bits, bound).term(&mut self.terms, bits));
        let (is_below, is_above) = (self.is_less(result, low), self.is_less(high, result));
        let is_outside = self.terms.or(is_below, is_above);
        let is_inside = self.terms.not(is_outside);
        self.assume(state, is_inside)?;
        // The functions with these bounds are defined on every finite number.
        if bounds == UNIT {
            let [x, low, high] =
                [first, float_value(bits, ANY.0), float_value(bits, ANY.1)].map(|it| it.term(&mut self.terms, bits));
            let (is_above, is_below) = (self.is_less(low, x), self.is_less(x, high));
            let is_nan = self.terms.float(term::FloatOp::Unordered, [result; 3]);
            let is_finite = self.terms.and(is_above, is_below);
            let is_impossible = self.terms.and(is_finite, is_nan);
            let is_possible = self.terms.not(is_impossible);
            self.assume(state, is_possible)?;
        }
        if let MathFunction::Library(index) = function
            && RISING.contains(&LIBRARY[index].name)
        {
            let is_between = self.is_between_ends(state, &LIBRARY[index], first, result);
            self.assume(state, is_between)?;
        }
        Ok(Value::of_term(&self.terms, result))
    }

    /// That a rising function's result lies between those for the least and the greatest argument.
    fn is_between_ends(&mut self, state: &State<'p>, entry: &Entry, argument: Value, result: Term) -> Term {
        let bits = self.terms.bits(result);
        let argument = argument.term(&mut self.terms, bits);
        let ends = self.solver.float_ends(&self.terms, &state.path, argument);
        let ends = ends.map(|ends| ends.map(|end| (entry.double)(end, end)));
        let Some([low, high]) = ends.filter(|ends| !ends.iter().any(|end| end.is_nan())) else { return Term::TRUE };
        // Within the range of an `f32`, the margin covers its overflows and underflows too.
        let lowered = |end: f64| {
            let end = end.min(f32::MAX.into());
            end - end.abs() * ERROR - f64::from(f32::MIN_POSITIVE)
        };
        let [low, high] = [lowered(low), -lowered(-high)].map(|end| float_value(bits, end).term(&mut self.terms, bits));
        let [from_low, up_to_high] =
            [[low, result], [result, high]].map(|[a, b]| self.terms.float(term::FloatOp::Le, [a, b, a]));
        self.terms.and(from_low, up_to_high)
    }

    /// The result of the earliest call with equal arguments.
    fn tied(&mut self, (function, bits, arguments): (MathFunction, u8, [Value; 2]), own: Term) -> Term {
        let calls = self
            .opaque_results
            .iter()
            .map(|(&(function, bits, arguments), &result)| (result, function, bits, arguments));
        let mut earlier: Vec<_> = calls.filter(|call| call.0 < own && (call.1, call.2) == (function, bits)).collect();
        earlier.sort_by_key(|call| call.0);
        earlier.truncate(MOST_TIED);
        earlier.into_iter().rev().fold(own, |otherwise, (result, .., others)| {
            let [first, last] = [0, 1].map(|at| {
                let [a, b] = [arguments[at], others[at]].map(|value| value.term(&mut self.terms, bits));
                self.terms.eq(a, b)
            });
            let are_equal = self.terms.and(first, last);
            self.terms.select(are_equal, result, otherwise)
        })
    }

    /// By repeated squaring from the lowest bit, which is how the compiler's runtime rounds it.
    fn integer_power(&mut self, bits: u8, base: Value, exponent: i32) -> Value {
        let one = float_value(bits, 1.0);
        let (mut product, mut square, mut remaining) = (one, base, exponent.unsigned_abs());
        while remaining != 0 {
            if remaining & 1 == 1 {
                product = self.float(FloatOp::Mul, bits, [product, square, product]);
            }
            remaining >>= 1;
            square = self.float(FloatOp::Mul, bits, [square; 3]);
        }
        if exponent < 0 { self.float(FloatOp::Div, bits, [one, product, one]) } else { product }
    }

    fn is_less(&mut self, a: Term, b: Term) -> Term {
        self.terms.float(term::FloatOp::Lt, [a, b, a])
    }
}

fn float_value(bits: u8, value: f64) -> Value {
    Value::Known(if bits == 32 { (value as f32).to_bits().into() } else { value.to_bits() })
}
