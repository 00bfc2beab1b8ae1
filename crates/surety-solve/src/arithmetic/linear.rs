//! Linear forms over integer unknowns, and formulas made of them. All arithmetic is checked: `None` is an overflow.

use ethnum::I256;

/// Wide enough for a 128-bit value times a 64-bit coefficient, with room to spare.
pub(super) type Integer = I256;

pub(super) type Unknown = u32;

/// A constant plus multiples of unknowns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Linear {
    /// Sorted by unknown, and with no zero coefficient.
    pub parts: Vec<(Unknown, Integer)>,
    pub constant: Integer,
}

#[derive(Clone, Debug)]
pub(super) enum Formula {
    NotNegative(Linear),
    Zero(Linear),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

pub(super) const TRUE: Formula = Formula::All(Vec::new());
pub(super) const FALSE: Formula = Formula::Any(Vec::new());

/// Results stay below 2^254 in size, so that negating them or adding a small constant cannot overflow.
const LIMIT: Integer = I256::from_words(1 << 126, 0);

pub(super) fn add(a: Integer, b: Integer) -> Option<Integer> {
    a.checked_add(b).filter(is_in_bounds)
}

pub(super) fn multiply(a: Integer, b: Integer) -> Option<Integer> {
    match (a, b) {
        (I256::ONE, other) | (other, I256::ONE) => Some(other),
        (I256::MINUS_ONE, other) | (other, I256::MINUS_ONE) => Some(-other),
        _ => {
            let size = Integer::try_from(a.unsigned_abs().checked_mul(b.unsigned_abs())?).ok()?;
            Some(if (a < 0) == (b < 0) { size } else { -size }).filter(is_in_bounds)
        }
    }
}

/// The divisor must be positive.
pub(super) fn floor_divide(a: Integer, divisor: Integer) -> Integer {
    if divisor == 1 { a } else { a.div_euclid(divisor) }
}

/// The divisor must be positive.
pub(super) fn ceiling_divide(a: Integer, divisor: Integer) -> Integer {
    -floor_divide(-a, divisor)
}

pub(super) fn power_of_two(exponent: u8) -> Integer {
    Integer::ONE << u32::from(exponent)
}

impl Linear {
    pub fn constant(constant: impl Into<Integer>) -> Self {
        Self { parts: Vec::new(), constant: constant.into() }
    }

    pub fn unknown(unknown: Unknown) -> Self {
        Self { parts: vec![(unknown, Integer::ONE)], constant: Integer::ZERO }
    }

    pub fn as_constant(&self) -> Option<Integer> {
        self.parts.is_empty().then_some(self.constant)
    }

    pub fn coefficient(&self, unknown: Unknown) -> Integer {
        self.parts.iter().find(|part| part.0 == unknown).map_or(Integer::ZERO, |part| part.1)
    }

    /// `self * own_factor + other * other_factor`.
    pub fn combine(&self, own_factor: Integer, other: &Self, other_factor: Integer) -> Option<Self> {
        let mut parts = Vec::with_capacity(self.parts.len() + other.parts.len());
        let (mut left, mut right) = (self.parts.iter().peekable(), other.parts.iter().peekable());
        while let Some(unknown) = left.peek().into_iter().chain(right.peek()).map(|part| part.0).min() {
            let scale = |part: Option<&(Unknown, Integer)>, factor| {
                part.map_or(Some(Integer::ZERO), |part| multiply(part.1, factor))
            };
            let own = scale(left.next_if(|part| part.0 == unknown), own_factor)?;
            let coefficient = add(own, scale(right.next_if(|part| part.0 == unknown), other_factor)?)?;
            if coefficient != 0 {
                parts.push((unknown, coefficient));
            }
        }
        Some(Self {
            parts,
            constant: add(multiply(self.constant, own_factor)?, multiply(other.constant, other_factor)?)?,
        })
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        self.combine(Integer::ONE, other, Integer::ONE)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.combine(Integer::ONE, other, Integer::MINUS_ONE)
    }

    pub fn times(&self, factor: impl Into<Integer>) -> Option<Self> {
        self.combine(factor.into(), &Self::default(), Integer::ONE)
    }

    pub fn offset(&self, constant: impl Into<Integer>) -> Option<Self> {
        Some(Self { parts: self.parts.clone(), constant: add(self.constant, constant.into())? })
    }

    pub fn value(&self, values: &[Integer]) -> Option<Integer> {
        (self.parts.iter())
            .try_fold(self.constant, |sum, &(unknown, factor)| add(sum, multiply(factor, values[unknown as usize])?))
    }

    /// Divides by the coefficients' greatest common divisor, rounding the constant down, and tells whether that was
    /// exact. Over the integers the form is then negative exactly where it was before.
    pub fn reduce(&mut self) -> bool {
        if self.parts.is_empty() || self.parts.iter().any(|part| part.1.abs() == 1) {
            return true;
        }
        let divisor = self.parts.iter().fold(Integer::ZERO, |divisor, part| gcd(divisor, part.1.abs()));
        if divisor == 1 {
            return true;
        }
        self.parts.iter_mut().for_each(|part| part.1 /= divisor);
        let is_exact = self.constant % divisor == 0;
        self.constant = floor_divide(self.constant, divisor);
        is_exact
    }
}

impl Formula {
    pub fn at_most(a: &Linear, b: &Linear) -> Option<Self> {
        b.minus(a).map(Formula::NotNegative)
    }

    pub fn less(a: &Linear, b: &Linear) -> Option<Self> {
        b.minus(a)?.offset(-1).map(Formula::NotNegative)
    }

    pub fn equal(a: &Linear, b: &Linear) -> Option<Self> {
        a.minus(b).map(Formula::Zero)
    }

    /// That the form lies between the bounds, or with `truth` false that it does not.
    pub fn between(form: &Linear, (low, high): (Integer, Integer), truth: bool) -> Option<Self> {
        let (low, high) = (Linear::constant(low), Linear::constant(high));
        Some(match truth {
            true => Formula::All(vec![Self::at_most(&low, form)?, Self::at_most(form, &high)?]),
            false => Formula::Any(vec![Self::less(form, &low)?, Self::less(&high, form)?]),
        })
    }

    /// A guide for the search only: a form that overflows counts as false.
    pub fn holds(&self, values: &[Integer]) -> bool {
        match self {
            Formula::NotNegative(form) => form.value(values).is_some_and(|value| value >= 0),
            Formula::Zero(form) => form.value(values).is_some_and(|value| value == 0),
            Formula::All(parts) => parts.iter().all(|part| part.holds(values)),
            Formula::Any(cases) => cases.iter().any(|case| case.holds(values)),
        }
    }
}

pub(super) fn gcd(mut a: Integer, mut b: Integer) -> Integer {
    while b != 0 && a != 1 {
        (a, b) = (b, a % b);
    }
    a
}

fn is_in_bounds(value: &Integer) -> bool {
    -LIMIT < *value && *value < LIMIT
}
