//! Backward propagation: what the range of a result says about the operands.

use super::{FloatRange, Range};
use crate::concrete::{mask, signed, signed_limits};
use crate::{BinaryOp, Node, Term, Terms, TestOp, UnaryOp};

impl Terms {
    /// Tightens the ranges of the operands of `term`, given that it lies in `result`. False if it cannot.
    pub fn narrow(&self, term: Term, result: Range, operands: &mut [Range]) -> bool {
        self.try_narrow(term, result, operands).is_some()
    }

    fn try_narrow(&self, term: Term, result: Range, operands: &mut [Range]) -> Option<()> {
        let result = result.meet(self.transfer(term, operands))?;
        match (self.node(term), operands) {
            (Node::Unary(op, _), [a, ..]) => *a = narrow_unary(op, result, *a)?,
            (Node::Binary(op, ..), [a, b, ..]) => [*a, *b] = narrow_binary(op, result, *a, *b)?,
            (Node::Test(op, ..), [a, b, ..]) => {
                if let Some(outcome) = result.as_constant() {
                    [*a, *b] = narrow_test(op, outcome == 1, *a, *b)?;
                }
            }
            (Node::Select(..), [condition, a, b, ..]) => {
                let then = a.meet(result).filter(|_| condition.contains(1));
                let otherwise = b.meet(result).filter(|_| condition.contains(0));
                match (then, otherwise) {
                    (Some(then), None) => (*condition, *a) = (Range::constant(1, 1), then),
                    (None, Some(otherwise)) => (*condition, *b) = (Range::constant(1, 0), otherwise),
                    (Some(_), Some(_)) => {}
                    (None, None) => return None,
                }
            }
            (Node::Extract { low, .. }, [a, ..]) => *a = narrow_extract(result, *a, low)?,
            (Node::Concat(..), [high, low, ..]) => {
                *high = high.meet(result.extracted(low.bits, high.bits))?;
                *low = low.meet(result.extracted(0, low.bits))?;
            }
            (Node::ZeroExtend(_), [a, ..]) => *a = a.meet(result.extracted(0, a.bits))?,
            (Node::SignExtend(_), [a, ..]) => {
                let source = result.halves().map(|half| half.extracted(0, a.bits)).reduce(Range::join)?;
                *a = a.meet(source)?;
            }
            (Node::Float(op, _), [a, b, ..]) if op.is_test() => {
                if let Some(outcome) = result.as_constant() {
                    let [left, right] =
                        FloatRange::narrow(op, a.bits, outcome == 1, FloatRange::of(*a), FloatRange::of(*b));
                    (*a, *b) = (left.restrict(*a)?, right.restrict(*b)?);
                }
            }
            _ => {}
        }
        Some(())
    }
}

/// The operands for which a test has the given outcome.
pub(super) fn narrow_test(op: TestOp, outcome: bool, a: Range, b: Range) -> Option<[Range; 2]> {
    let all = mask(a.bits);
    let (min, max) = signed_limits(a.bits);
    let each = |narrow: &dyn Fn(Range, Range) -> Option<Range>| Some([narrow(a, b)?, narrow(b, a)?]);
    let [a, b] = match (op, outcome) {
        (TestOp::Eq, true) => return a.meet(b).map(|both| [both; 2]),
        (TestOp::Eq, false) => return each(&|a, b| b.as_constant().map_or(Some(a), |value| a.without(value))),
        (TestOp::ULt, true) => [a.bounded(0, b.max.checked_sub(1)?), b.bounded(a.min.checked_add(1)?, all)],
        (TestOp::ULt, false) => [a.bounded(b.min, all), b.bounded(0, a.max)],
        (TestOp::SLt, true) => {
            [a.signed_bounded(min, b.signed_max.checked_sub(1)?), b.signed_bounded(a.signed_min.checked_add(1)?, max)]
        }
        (TestOp::SLt, false) => [a.signed_bounded(b.signed_min, max), b.signed_bounded(min, a.signed_max)],
        (TestOp::UAddOverflows, true) => each(&|a, b| Some(a.bounded((all - b.max).checked_add(1)?, all)))?,
        (TestOp::UAddOverflows, false) => each(&|a, b| Some(a.bounded(0, all - b.min)))?,
        (TestOp::UMulOverflows, true) => each(&|a, b| Some(a.bounded(all.checked_div(b.max)?.checked_add(1)?, all)))?,
        (TestOp::UMulOverflows, false) => each(&|a, b| Some(a.bounded(0, all / b.min.max(1))))?,
        (TestOp::SAddOverflows, false) => {
            each(&|a, b| Some(a.signed_bounded(min.saturating_sub(b.signed_max), max.saturating_sub(b.signed_min))))?
        }
        (TestOp::SSubOverflows, false) => [
            a.signed_bounded(min.saturating_add(b.signed_min), max.saturating_add(b.signed_max)),
            b.signed_bounded(a.signed_min.saturating_sub(max), a.signed_max.saturating_sub(min)),
        ],
        (TestOp::SMulOverflows, false) => each(&|a, b| {
            Some(match (b.signed_min, b.signed_max) {
                (least @ 1.., _) => a.signed_bounded(min / least, max / least),
                (_, least @ ..0) => a.signed_bounded(max / least, min.saturating_div(least)),
                _ => a,
            })
        })?,
        (TestOp::SAddOverflows | TestOp::SSubOverflows | TestOp::SMulOverflows, true) => return Some([a, b]),
    };
    Some([a.tighten()?, b.tighten()?])
}

fn narrow_unary(op: UnaryOp, result: Range, a: Range) -> Option<Range> {
    // A count is at most the width, as the result has been met with the forward range.
    let (bits, least, most) = (a.bits, result.min as u8, result.max as u8);
    match op {
        UnaryOp::Not => a.meet(result.complement()),
        UnaryOp::CountOnes => a.bounded(mask(least), mask(bits) ^ mask(bits - most)).tighten(),
        UnaryOp::LeadingZeros => {
            a.bounded(if most < bits { 1 << (bits - most - 1) } else { 0 }, mask(bits - least)).tighten()
        }
        UnaryOp::TrailingZeros => {
            let lowest_one = if least == most { 1u128.unbounded_shl(least.into()) } else { 0 };
            a.with_bits(mask(least), lowest_one).bounded((most < bits).into(), u128::MAX).tighten()
        }
    }
}

fn narrow_binary(op: BinaryOp, result: Range, a: Range, b: Range) -> Option<[Range; 2]> {
    let bits = a.bits;
    let each = |narrow: &dyn Fn(Range, Range) -> Option<Range>| Some([narrow(a, b)?, narrow(b, a)?]);
    let amount = b.as_constant().filter(|&amount| amount < bits.into()).map(|amount| amount as u8);
    let a = match (op, amount) {
        (BinaryOp::Add, _) => return each(&|a, b| a.meet(result.minus(b))),
        (BinaryOp::Sub, _) => return Some([a.meet(result.plus(b))?, b.meet(a.minus(result))?]),
        (BinaryOp::Xor, _) => return each(&|a, b| a.meet(result.xor(b))),
        (BinaryOp::And, _) => return each(&|a, b| narrow_masked(result, a, b)),
        (BinaryOp::Or, _) => {
            return each(&|a, b| {
                Some(narrow_masked(result.complement(), a.complement(), b.complement())?.complement())
            });
        }
        (BinaryOp::Mul, _) => return each(&|a, b| narrow_factor(result, a, b)),
        (BinaryOp::Shl, Some(k)) => {
            narrow_factor(result, a, Range::constant(bits, 1 << k))?.with_bits(result.zeros >> k, result.ones >> k)
        }
        (BinaryOp::LShr, Some(k)) => {
            a.bounded(result.min << k, (result.max << k) | mask(k)).with_bits(result.zeros << k, result.ones << k)
        }
        (BinaryOp::AShr, Some(k)) => a
            .signed_bounded(result.signed_min << k, (result.signed_max << k) | mask(k) as i128)
            .with_bits(result.zeros << k, result.ones << k),
        (BinaryOp::UDiv, _) if b.min > 0 => {
            a.bounded(result.min.checked_mul(b.min)?, result.max.saturating_mul(b.max).saturating_add(b.max - 1))
        }
        (BinaryOp::SDiv, _) if b.signed_min > 0 && b.min == b.max => {
            // Division truncates, so the remainder reaches away from zero.
            let (k, least, most) = (b.signed_min, result.signed_min, result.signed_max);
            let min = least.saturating_mul(k).saturating_sub(if least <= 0 { k - 1 } else { 0 });
            a.signed_bounded(min, most.saturating_mul(k).saturating_add(if most >= 0 { k - 1 } else { 0 }))
        }
        (BinaryOp::URem, _) => a.bounded(result.min, u128::MAX),
        _ => return Some([a, b]),
    };
    Some([a.tighten()?, b])
}

/// Narrows `a`, given that `a & b` lies in `result`.
fn narrow_masked(result: Range, a: Range, b: Range) -> Option<Range> {
    let most_cleared = a.possible_ones() & !b.ones;
    let a = a.bounded(result.min, result.max.saturating_add(most_cleared));
    a.with_bits(result.zeros & b.ones, result.ones).tighten()
}

/// Narrows `a`, given that `a * b` lies in `result`.
fn narrow_factor(result: Range, a: Range, b: Range) -> Option<Range> {
    let mut narrowed = a.bounded((result.min > 0).into(), u128::MAX);
    if b.min > 0 && a.decide(TestOp::UMulOverflows, b) == Some(false) {
        narrowed = narrowed.bounded(result.min.div_ceil(b.max), result.max / b.min);
    } else if b.min == b.max && b.signed_min > 0 && a.decide(TestOp::SMulOverflows, b) == Some(false) {
        let k = b.signed_min;
        let min = result.signed_min.div_euclid(k) + i128::from(result.signed_min.rem_euclid(k) != 0);
        narrowed = narrowed.signed_bounded(min, result.signed_max.div_euclid(k));
    }
    narrowed.tighten()
}

/// Narrows `a`, given that its bits from `low` upwards lie in `result`.
fn narrow_extract(result: Range, a: Range, low: u8) -> Option<Range> {
    let top = low + result.bits;
    let mut narrowed = a.with_bits(result.zeros << low, result.ones << low);
    let above = a.min & !mask(top);
    if above == a.max & !mask(top) {
        narrowed = narrowed.bounded(above | (result.min << low), above | (result.max << low) | mask(low));
    }
    if [a.signed_min, a.signed_max].iter().all(|&bound| signed(top, bound as u128) == bound) {
        narrowed = narrowed.signed_bounded(result.signed_min << low, (result.signed_max << low) | mask(low) as i128);
    }
    narrowed.tighten()
}
