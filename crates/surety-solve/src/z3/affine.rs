//! Linear forms with rational coefficients, whose bounds stay tight where those of intervals would not.
//!
//! A quotient is its dividend less the remainder, divided exactly. So in `x - 7 * (x / 7)` the `x` cancels.

use std::collections::BTreeMap;

use ethnum::I256;

use super::script::Bounds;

/// The sum of the constant and the multiples of names, divided by the denominator. Operations give `None` on overflow.
#[derive(Clone)]
pub(super) struct Affine {
    multiples: BTreeMap<u32, I256>,
    constant: I256,
    /// Positive.
    denominator: I256,
}

const MAX_NAMES: usize = 32;

impl Affine {
    pub fn constant(constant: I256) -> Self {
        Self { multiples: BTreeMap::new(), constant, denominator: I256::ONE }
    }

    pub fn name(name: u32) -> Self {
        Self { multiples: [(name, I256::ONE)].into(), ..Self::constant(I256::ZERO) }
    }

    /// Multiplies by a fraction whose denominator is positive.
    pub fn scaled(&self, numerator: I256, denominator: I256) -> Option<Self> {
        let multiples = self.multiples.iter().map(|(&name, multiple)| Some((name, multiple.checked_mul(numerator)?)));
        Some(Self {
            multiples: multiples.collect::<Option<_>>()?,
            constant: self.constant.checked_mul(numerator)?,
            denominator: self.denominator.checked_mul(denominator)?,
        })
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        let common = gcd(self.denominator, other.denominator);
        let (for_self, for_other) = (other.denominator / common, self.denominator / common);
        let (mut sum, other) = (self.scaled(for_self, for_self)?, other.scaled(for_other, for_other)?);
        sum.constant = sum.constant.checked_add(other.constant)?;
        for (name, multiple) in other.multiples {
            let total = sum.multiples.entry(name).or_default();
            *total = total.checked_add(multiple)?;
        }
        sum.multiples.retain(|_, multiple| *multiple != 0);
        (sum.multiples.len() <= MAX_NAMES).then_some(sum)
    }

    /// The bounds of a form whose value is an integer.
    pub fn bounds(&self, bounds_of: impl Fn(u32) -> Bounds) -> Option<Bounds> {
        let (mut low, mut high) = (self.constant, self.constant);
        for (&name, &multiple) in &self.multiples {
            let (first, last) = bounds_of(name);
            let (first, last) = (first.checked_mul(multiple)?, last.checked_mul(multiple)?);
            (low, high) = (low.checked_add(first.min(last))?, high.checked_add(first.max(last))?);
        }
        Some((low.checked_add(self.denominator - 1)?.div_euclid(self.denominator), high.div_euclid(self.denominator)))
    }
}

fn gcd(mut a: I256, mut b: I256) -> I256 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
