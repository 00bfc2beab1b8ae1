//! A growing set of integer unknowns and of formulas that define them: products, quotients and wrapping.
//!
//! A method that overflows gives `None`. Whatever it had stated by then is still true.

use std::collections::BTreeMap;

use super::linear::{
    FALSE, Formula, Integer, Linear, TRUE, Unknown, add, ceiling_divide, floor_divide, multiply, power_of_two,
};

#[derive(Default)]
pub(super) struct Problem {
    formulas: Vec<Formula>,
    unknowns: Vec<Interval>,
    /// Bounds on forms of several unknowns.
    bounds: BTreeMap<Linear, Interval>,
    products: Vec<Product>,
    common_bits: BTreeMap<(Linear, Linear), Linear>,
    /// Quotients and remainders by rounding, dividend and divisor.
    divisions: BTreeMap<(Rounding, Linear, Linear), (Linear, Linear)>,
}

/// The least and greatest value.
pub(super) type Interval = (Integer, Integer);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rounding {
    Down,
    TowardsZero,
}

#[derive(Clone)]
struct Product {
    factors: [Linear; 2],
    result: Linear,
}

/// Products are compared in pairs, so only the first few are.
const MAX_COMPARED_PRODUCTS: usize = 6;

impl Problem {
    pub fn state(&mut self, formula: Formula) {
        self.formulas.push(formula);
    }

    /// A place for a formula whose cases are to be split before those of the formulas stated meanwhile.
    pub fn reserve(&mut self) -> usize {
        self.state(TRUE);
        self.formulas.len() - 1
    }

    pub fn state_at(&mut self, place: usize, formula: Formula) {
        self.formulas[place] = formula;
    }

    pub fn unknown(&mut self, interval: Interval) -> Linear {
        self.unknowns.push(interval);
        Linear::unknown(self.unknowns.len() as Unknown - 1)
    }

    pub fn interval(&self, form: &Linear) -> Option<Interval> {
        let (mut low, mut high) = (form.constant, form.constant);
        for &(unknown, factor) in &form.parts {
            let (least, greatest) = self.unknowns[unknown as usize];
            let (least, greatest) = if factor > 0 { (least, greatest) } else { (greatest, least) };
            (low, high) = (add(low, multiply(least, factor)?)?, add(high, multiply(greatest, factor)?)?);
        }
        Some(self.bounds.get(form).map_or((low, high), |&stated| intersect(stated, (low, high))))
    }

    /// States that the form lies in the interval.
    pub fn confine(&mut self, form: &Linear, (low, high): Interval) -> Option<()> {
        if let [(unknown, Integer::ONE)] = form.parts[..] {
            let shifted = (add(low, -form.constant)?, add(high, -form.constant)?);
            self.unknowns[unknown as usize] = intersect(self.unknowns[unknown as usize], shifted);
        } else {
            let known = self.interval(form)?;
            if low > known.0 || high < known.1 {
                self.bounds.insert(form.clone(), intersect(known, (low, high)));
            }
        }
        Some(())
    }

    /// The value that equals the form modulo 2^bits and lies in `target`, a part of the window that starts at `floor`.
    pub fn wrap(&mut self, form: &Linear, bits: u8, floor: Integer, target: Interval) -> Option<Linear> {
        let modulus = power_of_two(bits);
        let (low, high) = self.interval(form)?;
        let fewest = ceiling_divide(add(low, -target.1)?, modulus);
        let most = floor_divide(add(high, -target.0)?, modulus);
        let after = |wraps: Integer| form.offset(multiply(-wraps, modulus)?);
        if fewest > most {
            self.state(FALSE);
            return None;
        }
        if fewest == most {
            return after(fewest);
        }
        if most - fewest <= 2 {
            let result = self.unknown(target);
            let counts = [fewest, fewest + 1, fewest + 2].into_iter().filter(|&wraps| wraps <= most);
            let cases = counts.map(|wraps| Formula::equal(&result, &after(wraps)?)).collect::<Option<_>>()?;
            self.state(Formula::Any(cases));
            return Some(result);
        }
        let (wraps, rest) = self.divide_by_constant(&form.offset(-floor)?, modulus)?;
        // Elimination alone would let the count be a fraction.
        let some_wraps = Formula::between(&wraps, (Integer::ZERO, Integer::ZERO), false)?;
        self.state(Formula::Any(vec![Formula::Zero(wraps), some_wraps]));
        rest.offset(floor)
    }

    pub fn product(&mut self, a: &Linear, b: &Linear) -> Option<Linear> {
        match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => return b.times(factor),
            (_, Some(factor)) => return a.times(factor),
            _ => {}
        }
        let factors = [a.min(b).clone(), a.max(b).clone()];
        if let Some(product) = self.products.iter().find(|product| product.factors == factors) {
            return Some(product.result.clone());
        }
        let ((a_low, a_high), (b_low, b_high)) = (self.interval(a)?, self.interval(b)?);
        let corners =
            [multiply(a_low, b_low)?, multiply(a_low, b_high)?, multiply(a_high, b_low)?, multiply(a_high, b_high)?];
        let result = self.unknown((corners.into_iter().min()?, corners.into_iter().max()?));
        self.products.push(Product { factors, result: result.clone() });
        Some(result)
    }

    /// The bitwise and of two natural numbers, which is at most `limit`.
    pub fn common_bits(&mut self, a: &Linear, b: &Linear, limit: Integer) -> Option<Linear> {
        let key = (a.min(b).clone(), a.max(b).clone());
        if let Some(known) = self.common_bits.get(&key) {
            return Some(known.clone());
        }
        let common = self.unknown((Integer::ZERO, limit));
        self.state(Formula::All(vec![Formula::at_most(&common, a)?, Formula::at_most(&common, b)?]));
        self.common_bits.insert(key, common.clone());
        Some(common)
    }

    /// The quotient, rounded down, and the remainder. The divisor must be positive.
    pub fn divide_by_constant(&mut self, dividend: &Linear, divisor: Integer) -> Option<(Linear, Linear)> {
        if divisor == 1 {
            return Some((dividend.clone(), Linear::default()));
        }
        // Multiples of the divisor pass straight through, so that `x % 3600 / 60` and `x / 60` share their unknown.
        let (whole, parts): (Vec<_>, _) = dividend.parts.iter().partition(|part| part.1 % divisor == 0);
        if !whole.is_empty() {
            let parts_of_quotient = whole.into_iter().map(|(unknown, factor)| (unknown, factor / divisor)).collect();
            let (quotient, remainder) =
                self.divide_by_constant(&Linear { parts, constant: dividend.constant }, divisor)?;
            return Some((quotient.plus(&Linear { parts: parts_of_quotient, constant: Integer::ZERO })?, remainder));
        }
        let key = (Rounding::Down, dividend.clone(), Linear::constant(divisor));
        if let Some(known) = self.divisions.get(&key) {
            return Some(known.clone());
        }
        let (low, high) = self.interval(dividend)?;
        let (least, greatest) = (floor_divide(low, divisor), floor_divide(high, divisor));
        let quotient = if least == greatest { Linear::constant(least) } else { self.unknown((least, greatest)) };
        let remainder = dividend.combine(Integer::ONE, &quotient, -divisor)?;
        self.confine(&remainder, (Integer::ZERO, divisor - 1))?;
        self.divisions.insert(key, (quotient.clone(), remainder.clone()));
        Some((quotient, remainder))
    }

    /// The quotient, rounded towards zero, and the remainder. By zero the remainder is the dividend, and the quotient
    /// is zero: the caller has to put the operation's own quotient in its place.
    pub fn divide(&mut self, dividend: &Linear, divisor: &Linear) -> Option<(Linear, Linear)> {
        let ((low, high), (divisor_low, divisor_high)) = (self.interval(dividend)?, self.interval(divisor)?);
        if let Some(divisor) = divisor.as_constant().filter(|&divisor| divisor > 0 && low >= 0) {
            return self.divide_by_constant(dividend, divisor);
        }
        let key = (Rounding::TowardsZero, dividend.clone(), divisor.clone());
        if let Some(known) = self.divisions.get(&key) {
            return Some(known.clone());
        }
        // Both the multiple of the divisor and the remainder lie between zero and the dividend.
        let hull = (low.min(Integer::ZERO), high.max(Integer::ZERO));
        let (size, least_divisor) = (hull.1.max(-hull.0), divisor_low.max(Integer::ONE));
        let quotient = self.unknown(if divisor_low >= 0 {
            (hull.0 / least_divisor, hull.1 / least_divisor)
        } else {
            (-size, size)
        });
        let multiple = self.product(&quotient, divisor)?;
        let remainder = dividend.minus(&multiple)?;
        self.confine(&multiple, hull)?;
        self.confine(&remainder, hull)?;

        let mut cases = Vec::new();
        if divisor_low <= 0 && divisor_high >= 0 {
            cases.push(Formula::All([divisor, &quotient, &multiple].map(|form| Formula::Zero(form.clone())).into()));
        }
        for dividend_sign in [(high >= 0, 1), (low < 0, -1)].into_iter().filter_map(|(may, sign)| may.then_some(sign)) {
            for divisor_sign in signs((divisor_low, divisor_high)) {
                let (remainder, multiple) = (remainder.times(dividend_sign)?, multiple.times(dividend_sign)?);
                let quotient = quotient.times(dividend_sign * divisor_sign)?;
                cases.push(Formula::All(vec![
                    Formula::less(&remainder, &divisor.times(divisor_sign)?)?,
                    Formula::at_most(&quotient, &multiple)?,
                    Formula::NotNegative(remainder),
                    Formula::NotNegative(quotient),
                ]));
            }
        }
        self.state(any_of(cases));
        self.divisions.insert(key, (quotient.clone(), remainder.clone()));
        Some((quotient, remainder))
    }

    /// All formulas, and the number of unknowns. Laws of products come last, when the bounds are at their tightest.
    pub fn finish(mut self) -> (Vec<Formula>, usize) {
        let products = std::mem::take(&mut self.products);
        for product in &products {
            self.bound_product(product);
        }
        let compared = &products[..products.len().min(MAX_COMPARED_PRODUCTS)];
        for (i, first) in compared.iter().enumerate() {
            for second in &compared[..i] {
                if self.is_natural(first) && self.is_natural(second) {
                    self.compare_products(first, second);
                    self.compare_products(second, first);
                } else {
                    self.equate_products(first, second);
                }
            }
        }
        for product in &products {
            self.split_on_signs(product);
        }
        let unknowns = self.unknowns.iter().enumerate().map(|(i, &interval)| (Linear::unknown(i as Unknown), interval));
        let bounds = unknowns.chain(self.bounds).filter_map(|(form, interval)| Formula::between(&form, interval, true));
        self.formulas.extend(bounds);
        (self.formulas, self.unknowns.len())
    }

    fn is_natural(&self, product: &Product) -> bool {
        product.factors.iter().all(|factor| self.interval(factor).is_some_and(|(low, _)| low >= 0))
    }

    /// McCormick's envelope: `(a - x) * (b - y)` has a known sign when `x` and `y` are bounds of `a` and `b`.
    fn bound_product(&mut self, Product { factors: [a, b], result }: &Product) -> Option<()> {
        let ((a_low, a_high), (b_low, b_high)) = (self.interval(a)?, self.interval(b)?);
        for (x, y, sign) in [(a_low, b_low, 1), (a_low, b_high, -1), (a_high, b_low, -1), (a_high, b_high, 1)] {
            let form = || result.plus(&a.combine(-y, b, -x)?)?.offset(multiply(x, y)?)?.times(sign);
            self.formulas.extend(form().map(Formula::NotNegative));
        }
        Some(())
    }

    /// A product is zero with one of its factors. Otherwise it has their signs, and `(|a| - 1) * (|b| - 1) >= 0`.
    fn split_on_signs(&mut self, Product { factors: [a, b], result }: &Product) -> Option<()> {
        let zero_with =
            |factor: &Linear| Formula::All(vec![Formula::Zero(factor.clone()), Formula::Zero(result.clone())]);
        let mut cases = vec![zero_with(a), zero_with(b)];
        for a_sign in signs(self.interval(a)?) {
            for b_sign in signs(self.interval(b)?) {
                let (a_excess, b_excess) = (a.times(a_sign)?.offset(-1)?, b.times(b_sign)?.offset(-1)?);
                let is_large = Formula::less(&a_excess.plus(&b_excess)?, &result.times(a_sign * b_sign)?)?;
                cases.push(Formula::All(vec![
                    Formula::NotNegative(a_excess),
                    Formula::NotNegative(b_excess),
                    is_large,
                ]));
            }
        }
        self.state(Formula::Any(cases));
        Some(())
    }

    /// Equal factors have equal products.
    fn equate_products(&mut self, first: &Product, second: &Product) -> Option<()> {
        let ([a, b], [c, d]) = (&first.factors, &second.factors);
        for pairs in [[(a, c), (b, d)], [(a, d), (b, c)]] {
            let mut cases = vec![Formula::equal(&first.result, &second.result)?];
            for (left, right) in pairs {
                cases.extend([Formula::less(left, right)?, Formula::less(right, left)?]);
            }
            self.state(Formula::Any(cases));
        }
        Some(())
    }

    /// For natural numbers with `a <= c` and `b <= d`: `a*b <= c*d`, less `d` if `a < c`, and less `c` if `b < d`.
    fn compare_products(&mut self, smaller: &Product, larger: &Product) -> Option<()> {
        let [c, d] = &larger.factors;
        let [first, second] = &smaller.factors;
        let gap = larger.result.minus(&smaller.result)?;
        for (a, b) in [(first, second), (second, first)] {
            let conclusions = [(0, 0, gap.clone()), (1, 0, gap.minus(d)?), (0, 1, gap.minus(c)?)];
            for (a_margin, b_margin, conclusion) in conclusions {
                let escapes = [Formula::less(c, &a.offset(a_margin)?)?, Formula::less(d, &b.offset(b_margin)?)?];
                self.state(Formula::Any(escapes.into_iter().chain([Formula::NotNegative(conclusion)]).collect()));
            }
        }
        Some(())
    }
}

fn intersect(a: Interval, b: Interval) -> Interval {
    (a.0.max(b.0), a.1.min(b.1))
}

/// The signs that the interval's values other than zero have.
fn signs((low, high): Interval) -> impl Iterator<Item = i32> {
    [(high > 0, 1), (low < 0, -1)].into_iter().filter_map(|(occurs, sign)| occurs.then_some(sign))
}

fn any_of(cases: Vec<Formula>) -> Formula {
    if cases.len() == 1 { Formula::All(cases) } else { Formula::Any(cases) }
}
