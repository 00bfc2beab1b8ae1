//! An SMT-LIB script over the integers, whose values carry bounds so that most of them need no wrapping.

use std::fmt::{self, Display, Write};

use ethnum::I256;
use rustc_hash::FxHashMap;

use super::affine::Affine;

/// The least and the greatest value.
pub(crate) type Bounds = (I256, I256);

/// A number or a named integer. Its bounds follow from what the script asserts.
#[derive(Clone, Copy)]
pub(crate) struct Integer {
    name: Option<u32>,
    pub bounds: Bounds,
}

/// A named truth value.
#[derive(Clone, Copy)]
pub(crate) struct Truth(u32);

#[derive(Default)]
pub(crate) struct Script {
    pub text: String,
    /// Whether two unknowns are multiplied.
    pub is_nonlinear: bool,
    truths: u32,
    /// For each integer's name, its tightest bounds and a form that equals it.
    integers: Vec<(Bounds, Affine)>,
    /// The quotient and remainder for each dividend and divisor, by their text, and whether it rounds down.
    divisions: FxHashMap<(String, bool), [Integer; 2]>,
}

/// Values are kept within two to this power, so that their sums cannot overflow the bounds' own type.
const SAFE_BITS: u32 = 252;

pub(super) fn power_of_two(exponent: impl Into<u32>) -> I256 {
    I256::ONE << exponent.into()
}

pub(super) fn number(value: impl Into<I256>) -> Integer {
    let value = value.into();
    Integer { name: None, bounds: (value, value) }
}

pub(super) fn between(value: impl Display, (low, high): Bounds) -> String {
    format!("(<= {} {value} {})", number(low), number(high))
}

impl Integer {
    pub fn as_number(self) -> Option<I256> {
        self.name.is_none().then_some(self.bounds.0)
    }

    pub fn is_within(self, (low, high): Bounds) -> bool {
        low <= self.bounds.0 && self.bounds.1 <= high
    }

    fn magnitude(self) -> I256 {
        self.bounds.1.max(-self.bounds.0)
    }
}

impl Script {
    pub fn assert(&mut self, formula: impl Display) {
        self.line(format_args!("(assert {formula})"));
    }

    pub fn truth(&mut self, formula: impl Display) -> Truth {
        self.truths += 1;
        let truth = Truth(self.truths);
        self.line(format_args!("(declare-const {truth} Bool) (assert (= {truth} {formula}))"));
        truth
    }

    pub fn unknown(&mut self, bounds: Bounds) -> Integer {
        let integer = self.declare(bounds);
        self.assert(between(integer, bounds));
        integer
    }

    /// Names an expression that is sure to lie within the bounds.
    pub fn define(&mut self, expression: impl Display, bounds: Bounds) -> Integer {
        if bounds.0 == bounds.1 {
            return number(bounds.0);
        }
        let integer = self.declare(bounds);
        self.assert(format_args!("(= {integer} {expression})"));
        integer
    }

    /// Asserts bounds on the value.
    pub fn confine(&mut self, value: Integer, bounds: Bounds) -> Integer {
        if value.is_within(bounds) {
            return value;
        }
        self.assert(between(value, bounds));
        let bounds = (value.bounds.0.max(bounds.0), value.bounds.1.min(bounds.1));
        // Crossed bounds mean that the script has no solution any more.
        let Some(name) = value.name.filter(|_| bounds.0 <= bounds.1) else { return value };
        self.integers[name as usize].0 = bounds;
        if bounds.0 == bounds.1 { number(bounds.0) } else { Integer { bounds, ..value } }
    }

    /// Congruent to the sum modulo two to the power of `bits`, and exact if that is not far beyond it.
    pub fn sum(&mut self, a: Integer, b: Integer, bits: u8) -> Integer {
        let sum = self.define(format_args!("(+ {a} {b})"), (a.bounds.0 + b.bounds.0, a.bounds.1 + b.bounds.1));
        let sum = self.equate(sum, self.form(a).plus(&self.form(b)));
        if sum.magnitude() < power_of_two(SAFE_BITS) { sum } else { self.wrap(sum, I256::ZERO, bits) }
    }

    /// Congruent to the product in the same way.
    pub fn product(&mut self, a: Integer, b: Integer, bits: u8) -> Integer {
        self.small_product(a, b).unwrap_or_else(|| {
            let (product, modulus) = (self.exact_product(a, b), power_of_two(bits));
            self.define(format_args!("(mod {product} {modulus})"), (I256::ZERO, modulus - 1))
        })
    }

    /// The product, with the assertion that it lies within the bounds.
    pub fn bounded_product(&mut self, a: Integer, b: Integer, bounds: Bounds) -> Integer {
        if let Some(product) = self.small_product(a, b) {
            return self.confine(product, bounds);
        }
        let product = self.exact_product(a, b);
        self.assert(between(&product, bounds));
        self.define(product, bounds)
    }

    pub fn exact_product(&mut self, a: Integer, b: Integer) -> String {
        self.is_nonlinear |= a.name.is_some() && b.name.is_some();
        format!("(* {a} {b})")
    }

    pub fn negation(&mut self, a: Integer) -> Integer {
        let negation = self.define(format_args!("(- {a})"), (-a.bounds.1, -a.bounds.0));
        self.equate(negation, self.form(a).scaled(-I256::ONE, I256::ONE))
    }

    pub fn choice(&mut self, condition: impl Display, a: Integer, b: Integer) -> Integer {
        self.define(format_args!("(ite {condition} {a} {b})"), (a.bounds.0.min(b.bounds.0), a.bounds.1.max(b.bounds.1)))
    }

    /// The congruent value among the two to the power of `bits` that start at `floor`.
    pub fn wrap(&mut self, value: Integer, floor: I256, bits: u8) -> Integer {
        let (modulus, (low, high)) = (power_of_two(bits), value.bounds);
        let [first, last] = [low, high].map(|bound| (bound - floor).div_euclid(modulus) * modulus);
        let less = |shift: I256| format!("(- {value} {})", number(shift));
        let window = (floor, floor + modulus - 1);
        if first == 0 && last == 0 {
            value
        } else if first == last {
            self.offset(value, -first)
        } else if first + modulus == last {
            self.define(
                format_args!("(ite (< {value} {}) {} {})", number(floor + last), less(first), less(last)),
                window,
            )
        } else {
            let laps = self.unknown((first / modulus, last / modulus));
            let wrapped = self.define(format_args!("(- {value} (* {modulus} {laps}))"), window);
            self.assert(between(wrapped, window));
            wrapped
        }
    }

    /// The quotient, rounded down, and the remainder for a positive divisor.
    pub fn floor_division(&mut self, a: Integer, divisor: I256) -> [Integer; 2] {
        let key = (format!("{a} {divisor}"), true);
        if let Some(&known) = self.divisions.get(&key) {
            return known;
        }
        let bounds = (a.bounds.0.div_euclid(divisor), a.bounds.1.div_euclid(divisor));
        let results = if divisor == 1 {
            [a, number(0)]
        } else if bounds.0 == bounds.1 {
            [number(bounds.0), self.offset(a, -bounds.0 * divisor)]
        } else {
            let (quotient, remainder) = (self.unknown(bounds), self.unknown((I256::ZERO, divisor - 1)));
            self.assert(format_args!("(= {a} (+ (* {divisor} {quotient}) {remainder}))"));
            [self.relate_quotient(quotient, a, remainder, divisor), remainder]
        };
        self.divisions.insert(key, results);
        results
    }

    /// The quotient, rounded towards zero, and the remainder. By zero, the quotient is zero and the remainder is `a`.
    pub fn division(&mut self, a: Integer, b: Integer) -> [Integer; 2] {
        if let Some(divisor) = b.as_number().filter(|&divisor| divisor > 0 && a.bounds.0 >= 0) {
            return self.floor_division(a, divisor);
        }
        let key = (format!("{a} {b}"), false);
        if let Some(&known) = self.divisions.get(&key) {
            return known;
        }
        let (zero, may_be_zero) = (I256::ZERO, b.bounds.0 <= 0 && b.bounds.1 >= 0);
        let largest = a.magnitude() / b.bounds.0.max(-b.bounds.1).max(I256::ONE);
        let quotient = self.unknown((if a.bounds.0 >= 0 && b.bounds.0 >= 0 { zero } else { -largest }, largest));
        let limit = if may_be_zero { a.magnitude() } else { b.magnitude() - 1 };
        let remainder = self.unknown((a.bounds.0.clamp(-limit, zero), a.bounds.1.clamp(zero, limit)));
        let product = self.exact_product(b, quotient);
        let size = if b.bounds.0 >= 0 { b.to_string() } else { format!("(abs {b})") };
        self.assert(format_args!("(= {a} (+ {product} {remainder}))"));
        if b.as_number().is_none_or(|divisor| divisor == 0) {
            self.assert(format_args!("(ite (= {b} 0) (= {quotient} 0) (< (- {size}) {remainder} {size}))"));
        }
        if a.bounds.0 < 0 {
            self.assert(format_args!("(ite (< {a} 0) (<= {remainder} 0) (>= {remainder} 0))"));
        }
        let divisor = b.as_number().filter(|&divisor| divisor > 0);
        let quotient = divisor.map_or(quotient, |divisor| self.relate_quotient(quotient, a, remainder, divisor));
        self.divisions.insert(key, [quotient, remainder]);
        [quotient, remainder]
    }

    /// `None` if the product may be too far from zero.
    fn small_product(&mut self, a: Integer, b: Integer) -> Option<Integer> {
        a.magnitude().checked_mul(b.magnitude()).filter(|&size| size < power_of_two(SAFE_BITS))?;
        let corners = [a.bounds.0, a.bounds.1].map(|a| [a * b.bounds.0, a * b.bounds.1]);
        let bounds = (*corners.as_flattened().iter().min()?, *corners.as_flattened().iter().max()?);
        let product = self.exact_product(a, b);
        let product = self.define(product, bounds);
        let scaled = |a: Integer, b: Integer| self.form(a).scaled(b.as_number()?, I256::ONE);
        Some(self.equate(product, scaled(a, b).or_else(|| scaled(b, a))))
    }

    fn offset(&mut self, a: Integer, amount: I256) -> Integer {
        let sum = self.define(format_args!("(+ {a} {})", number(amount)), (a.bounds.0 + amount, a.bounds.1 + amount));
        self.equate(sum, self.form(a).plus(&Affine::constant(amount)))
    }

    fn relate_quotient(&mut self, quotient: Integer, dividend: Integer, remainder: Integer, divisor: I256) -> Integer {
        let multiple =
            self.form(remainder).scaled(-I256::ONE, I256::ONE).and_then(|less| self.form(dividend).plus(&less));
        self.equate(quotient, multiple.and_then(|multiple| multiple.scaled(I256::ONE, divisor)))
    }

    fn form(&self, value: Integer) -> Affine {
        value.name.map_or(Affine::constant(value.bounds.0), |name| self.integers[name as usize].1.clone())
    }

    /// Notes a form that equals a new value, and the bounds that follow.
    fn equate(&mut self, value: Integer, form: Option<Affine>) -> Integer {
        let Some((name, form)) = value.name.zip(form) else { return value };
        let bounds = form.bounds(|name| self.integers[name as usize].0);
        self.integers[name as usize].1 = form;
        bounds.map_or(value, |bounds| self.confine(value, bounds))
    }

    fn declare(&mut self, bounds: Bounds) -> Integer {
        let name = self.integers.len() as u32;
        self.integers.push((bounds, Affine::name(name)));
        let integer = Integer { name: Some(name), bounds };
        self.line(format_args!("(declare-const {integer} Int)"));
        integer
    }

    fn line(&mut self, line: fmt::Arguments) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }
}

impl Display for Integer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.name {
            Some(name) => write!(out, "n{name}"),
            None if self.bounds.0 < 0 => write!(out, "(- {})", -self.bounds.0),
            None => write!(out, "{}", self.bounds.0),
        }
    }
}

impl Display for Truth {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "t{}", self.0)
    }
}
