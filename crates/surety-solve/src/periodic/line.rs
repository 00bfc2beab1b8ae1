//! Operations on arithmetic progressions of machine integers.

use surety_term::{BinaryOp, Node, Range, Term, Terms, TestOp, UnaryOp, concrete};

/// The values `first + slope * k`, wrapped to a term's width, for each position `k` of a run.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub first: u64,
    pub slope: u64,
}

/// The positions from zero to `last`. If that is zero, so is every slope.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub last: u64,
}

/// How to split a run so that an operation comes nearer to being regular.
pub(super) enum Cut {
    /// In two, before a position other than the first.
    Before(u64),
    /// Into so many runs, at least two, that take turns.
    Every(u64),
}

/// A line that does not wrap during the run.
#[derive(Clone, Copy)]
struct Exact {
    first: i128,
    slope: i128,
}

const SINGLY: Cut = Cut::Every(u64::MAX);
/// A line that wraps or crosses a boundary up to so often is cut there, and otherwise by its period.
const FEW_CROSSINGS: u128 = 4;
/// The same where the period is too long to be of use.
const MANY_CROSSINGS: u128 = 1024;
const MAX_USEFUL_PERIOD: u128 = 1 << 20;
const MAX_WRAPPING_PERIOD: u64 = 64;

impl Line {
    pub fn level(first: u64) -> Self {
        Self { first, slope: 0 }
    }
}

impl Run {
    pub fn operate(self, terms: &Terms, term: Term, operands: [Line; 3]) -> Result<Line, Cut> {
        let first = terms.operate(term, operands.map(|line| line.first.into())) as u64;
        if operands.iter().all(|line| line.slope == 0) {
            return Ok(Line::level(first));
        }
        Ok(Line { first, slope: self.slope(terms, term, operands)? & concrete::mask(terms.bits(term)) as u64 })
    }

    /// Shows that a line which starts outside the range never enters it.
    pub fn stays_outside(self, line: Line, range: Range) -> Result<(), Cut> {
        let bits = range.bits();
        let intervals =
            [(false, range.min() as i128, range.max() as i128), (true, range.signed_min(), range.signed_max())];
        for (is_signed, low, high) in intervals {
            let first = if is_signed { concrete::signed(bits, line.first.into()) } else { line.first.into() };
            if first < low || first > high {
                return self.keep_side(self.read(line, bits, is_signed)?, low, high);
            }
        }
        let wrong = line.first & range.known_zeros() as u64 | !line.first & range.known_ones() as u64;
        if wrong.trailing_zeros() < line.slope.trailing_zeros() { Ok(()) } else { Err(Cut::Every(2)) }
    }

    /// The result's slope, where some operand has one.
    fn slope(self, terms: &Terms, term: Term, [a, b, c]: [Line; 3]) -> Result<u64, Cut> {
        let bits = terms.bits(term);
        Ok(match terms.node(term) {
            Node::Unary(UnaryOp::Not, _) => a.slope.wrapping_neg(),
            Node::Binary(op, ..) => self.binary(op, bits, a, b)?,
            Node::Test(op, operand, _) => self.test(op, terms.bits(operand), a, b).map(|()| 0)?,
            Node::Select(..) if a.slope != 0 => return Err(Cut::Every(2)),
            Node::Select(..) => {
                if a.first == 1 {
                    b.slope
                } else {
                    c.slope
                }
            }
            Node::Extract { low, .. } if a.slope.trailing_zeros() >= low.into() => a.slope >> low,
            Node::Extract { value, low } => self.quotient(self.read(a, terms.bits(value), false)?, 1 << low)?,
            Node::Concat(_, low) => {
                (a.slope << terms.bits(low)).wrapping_add(self.read(b, terms.bits(low), false)?.slope as u64)
            }
            Node::ZeroExtend(operand) => self.read(a, terms.bits(operand), false)?.slope as u64,
            Node::SignExtend(operand) => self.read(a, terms.bits(operand), true)?.slope as u64,
            _ => return Err(SINGLY),
        })
    }

    fn binary(self, op: BinaryOp, bits: u8, a: Line, b: Line) -> Result<u64, Cut> {
        Ok(match op {
            BinaryOp::Add => a.slope.wrapping_add(b.slope),
            BinaryOp::Sub => a.slope.wrapping_sub(b.slope),
            _ if op.is_commutative() && a.slope == 0 => self.binary(op, bits, b, a)?,
            _ if bits == 1 => return Err(Cut::Every(2)),
            _ if b.slope != 0 => return Err(SINGLY),
            BinaryOp::Mul => a.slope.wrapping_mul(b.first),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => masked(op, bits, a, b.first)?,
            BinaryOp::Shl | BinaryOp::LShr if b.first >= bits.into() => 0,
            BinaryOp::Shl => a.slope << b.first,
            BinaryOp::LShr | BinaryOp::AShr => {
                self.quotient(self.read(a, bits, op == BinaryOp::AShr)?, 1 << b.first.min(bits.into()))?
            }
            _ if b.first == 0 => return Err(SINGLY),
            BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem => {
                let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
                let (dividend, divisor) = (self.read(a, bits, is_signed)?, self.read(b, bits, is_signed)?.first);
                self.keep_side(dividend, 0, i128::MAX)?;
                // Division truncates, which is to divide the magnitudes.
                let sign = if dividend.first < 0 { -1 } else { 1 };
                let magnitude = Exact { first: sign * dividend.first, slope: sign * dividend.slope };
                let slope = self.quotient(magnitude, divisor.abs())?.wrapping_mul((sign * divisor.signum()) as u64);
                let is_quotient = matches!(op, BinaryOp::UDiv | BinaryOp::SDiv);
                if is_quotient { slope } else { a.slope.wrapping_sub(slope.wrapping_mul(b.first)) }
            }
        })
    }

    /// Shows that the test has one outcome throughout.
    fn test(self, op: TestOp, bits: u8, a: Line, b: Line) -> Result<(), Cut> {
        if op == TestOp::Eq {
            if a.slope == b.slope {
                return Ok(());
            }
            let all = concrete::mask(bits) as u64;
            let gap = Line { first: a.first.wrapping_sub(b.first) & all, slope: a.slope.wrapping_sub(b.slope) & all };
            return self.keep_side(self.read(gap, bits, true)?, 0, 0);
        }
        let is_signed = !matches!(op, TestOp::ULt | TestOp::UAddOverflows | TestOp::UMulOverflows);
        let ((low, high), a, b) =
            (window(bits, is_signed), self.read(a, bits, is_signed)?, self.read(b, bits, is_signed)?);
        let difference = Exact { first: a.first - b.first, slope: a.slope - b.slope };
        match op {
            TestOp::Eq | TestOp::ULt | TestOp::SLt => self.keep_side(difference, 0, i128::MAX),
            TestOp::SSubOverflows => self.keep_side(difference, low, high),
            TestOp::UAddOverflows | TestOp::SAddOverflows => {
                self.keep_side(Exact { first: a.first + b.first, slope: a.slope + b.slope }, low, high)
            }
            TestOp::UMulOverflows | TestOp::SMulOverflows => {
                let (line, factor) = if a.slope == 0 { (b, a) } else { (a, b) };
                let product = line.first.checked_mul(factor.first).zip(line.slope.checked_mul(factor.first));
                let (first, slope) = product.filter(|_| factor.slope == 0).ok_or(SINGLY)?;
                self.keep_side(Exact { first, slope }, low, high)
            }
        }
    }

    /// The slope of the quotient, rounded down, by a positive divisor.
    fn quotient(self, line: Exact, divisor: i128) -> Result<u64, Cut> {
        if line.slope % divisor == 0 {
            return Ok((line.slope / divisor) as u64);
        }
        let period = (divisor / gcd(line.slope.abs(), divisor)) as u128;
        let tolerated = if period <= MAX_USEFUL_PERIOD { FEW_CROSSINGS } else { MANY_CROSSINGS };
        if self.travel(line) / divisor as u128 > tolerated {
            return Err(Cut::Every(u64::try_from(period).unwrap_or(u64::MAX)));
        }
        let floor = line.first - line.first.rem_euclid(divisor);
        self.keep_side(line, floor, floor + divisor - 1).map(|()| 0)
    }

    fn read(self, line: Line, bits: u8, is_signed: bool) -> Result<Exact, Cut> {
        let first = if is_signed { concrete::signed(bits, line.first.into()) } else { line.first.into() };
        let exact = Exact { first, slope: concrete::signed(bits, line.slope.into()) };
        if self.travel(exact) >> bits > FEW_CROSSINGS {
            // A product with the rounded inverse of a small number nearly repeats after so many positions.
            let drift = |period: u64| concrete::signed(bits, line.slope.wrapping_mul(period).into()).unsigned_abs();
            let is_steady = |&period: &u64| (drift(period) * u128::from(self.last / period)) >> bits <= FEW_CROSSINGS;
            return Err((2..=MAX_WRAPPING_PERIOD).find(is_steady).map_or(SINGLY, Cut::Every));
        }
        let (low, high) = window(bits, is_signed);
        self.keep_side(exact, low, high).map(|()| exact)
    }

    fn travel(self, line: Exact) -> u128 {
        line.slope.unsigned_abs().saturating_mul(self.last.into())
    }

    /// Shows that the line stays below the interval, within it or above it, wherever it starts.
    fn keep_side(self, line: Exact, low: i128, high: i128) -> Result<(), Cut> {
        let farthest = match line.slope {
            1.. if line.first < low => low - 1,
            1.. if line.first <= high => high,
            ..=-1 if line.first > high => high + 1,
            ..=-1 if line.first >= low => low,
            _ => return Ok(()),
        };
        let room = farthest.abs_diff(line.first);
        if self.travel(line) <= room { Ok(()) } else { Err(Cut::Before((room / line.slope.unsigned_abs()) as u64 + 1)) }
    }
}

/// The slope of a bitwise operation with a constant whose bits are all alike from those on that the line changes.
fn masked(op: BinaryOp, bits: u8, line: Line, constant: u64) -> Result<u64, Cut> {
    let constant = concrete::signed(bits, constant.into()) as i64;
    let mixed = u64::BITS - (constant ^ constant >> 63).leading_zeros();
    match (op, constant < 0) {
        _ if mixed > line.slope.trailing_zeros() => Err(Cut::Every(1 << (mixed - line.slope.trailing_zeros()))),
        (BinaryOp::And, false) | (BinaryOp::Or, true) => Ok(0),
        (BinaryOp::Xor, true) => Ok(line.slope.wrapping_neg()),
        _ => Ok(line.slope),
    }
}

fn window(bits: u8, is_signed: bool) -> (i128, i128) {
    if is_signed { concrete::signed_limits(bits) } else { (0, concrete::mask(bits) as i128) }
}

fn gcd(mut a: i128, mut b: i128) -> i128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
