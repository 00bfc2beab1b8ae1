//! Circuits for arithmetic. A word is a slice of literals, lowest bit first.

use surety_term::Range;

use super::gates::{FALSE, Gates, Literal, TRUE, constant};

pub(super) type Word = Vec<Literal>;

pub(super) fn constant_word(value: u128, bits: usize) -> Word {
    (0..bits).map(|bit| constant(value >> bit & 1 != 0)).collect()
}

pub(super) fn sign(word: &[Literal]) -> Literal {
    word[word.len() - 1]
}

/// Cuts the word, or fills it up, to the given width.
pub(super) fn resize(word: &[Literal], bits: usize, fill: Literal) -> Word {
    (0..bits).map(|bit| word.get(bit).copied().unwrap_or(fill)).collect()
}

pub(super) fn invert(word: &[Literal]) -> Word {
    word.iter().map(|literal| -literal).collect()
}

impl Gates {
    pub fn bitwise(&mut self, a: &[Literal], b: &[Literal], gate: fn(&mut Self, Literal, Literal) -> Literal) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn select_word(&mut self, condition: Literal, a: &[Literal], b: &[Literal]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| self.select(condition, a, b)).collect()
    }

    pub fn add(&mut self, a: &[Literal], b: &[Literal], mut carry: Literal) -> Word {
        let mut sum = Word::with_capacity(a.len());
        for bit in 0..a.len() {
            if bit > 0 {
                carry = self.majority(a[bit - 1], b[bit - 1], carry);
            }
            let half = self.xor(a[bit], b[bit]);
            sum.push(self.xor(half, carry));
        }
        sum
    }

    pub fn subtract(&mut self, a: &[Literal], b: &[Literal]) -> Word {
        self.add(a, &invert(b), TRUE)
    }

    /// The carry out of an addition, without its sum.
    pub fn carry(&mut self, a: &[Literal], b: &[Literal], carry: Literal) -> Literal {
        a.iter().zip(b).fold(carry, |carry, (&a, &b)| self.majority(a, b, carry))
    }

    /// A signed addition overflows when the carries into and out of the sign bit differ.
    pub fn signed_add_overflows(&mut self, a: &[Literal], b: &[Literal], carry: Literal) -> Literal {
        let into_sign = self.carry(&a[..a.len() - 1], b, carry);
        let out_of_sign = self.majority(sign(a), sign(b), into_sign);
        self.xor(into_sign, out_of_sign)
    }

    pub fn equal(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let differences = self.bitwise(a, b, Self::xor);
        -self.any(&differences)
    }

    pub fn less(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        -self.carry(a, &invert(b), TRUE)
    }

    pub fn signed_less(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let below_sign = self.less(&a[..a.len() - 1], b);
        self.majority(sign(a), -sign(b), below_sign)
    }

    /// Whether the word lies in the range, given that it lies in `known`.
    pub fn within(&mut self, word: &[Literal], range: &Range, known: &Range) -> Literal {
        let bits = word.len();
        let fixed = range.known_zeros() | range.known_ones();
        let mut parts: Word = (0..bits)
            .filter(|bit| fixed >> bit & 1 != 0)
            .map(|bit| if range.known_ones() >> bit & 1 != 0 { word[bit] } else { -word[bit] })
            .collect();
        // A bound that the fixed bits already enforce needs no comparator.
        if range.min() > known.min().max(range.known_ones()) {
            parts.push(-self.less(word, &constant_word(range.min(), bits)));
        }
        if range.max() < known.max().min(!range.known_zeros() & surety_term::concrete::mask(range.bits())) {
            parts.push(-self.less(&constant_word(range.max(), bits), word));
        }
        // With the sign fixed, the signed bounds repeat the unsigned ones.
        let has_both_signs = range.signed_min() < 0 && range.signed_max() >= 0;
        if has_both_signs && range.signed_min() > known.signed_min() {
            parts.push(-self.signed_less(word, &constant_word(range.signed_min() as u128, bits)));
        }
        if has_both_signs && range.signed_max() < known.signed_max() {
            parts.push(-self.signed_less(&constant_word(range.signed_max() as u128, bits), word));
        }
        self.all(parts)
    }

    /// The low half of the product.
    pub fn multiply(&mut self, a: &[Literal], b: &[Literal]) -> Word {
        let count = |word: &[Literal], literal| word.iter().filter(|&&bit| bit == literal).count();
        // Each bit of `b` that may be set costs an adder, so a small negative factor is better negated.
        let (a, b) = if count(a, FALSE) + count(a, TRUE) > count(b, FALSE) + count(b, TRUE) { (b, a) } else { (a, b) };
        if count(b, TRUE) + count(b, FALSE) == b.len() && count(b, TRUE) > b.len() / 2 + 2 {
            let negated = self.negate_if(TRUE, b);
            let product = self.shift_and_add(a, &negated);
            return self.negate_if(TRUE, &product);
        }
        self.shift_and_add(a, b)
    }

    /// Either the leading ones are too high together, or the product overflows by one bit at most.
    pub fn multiply_overflows(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let bits = a.len();
        let too_high = self.leading_ones_reach(a, b);
        let product = self.multiply(&resize(a, bits + 1, FALSE), &resize(b, bits + 1, FALSE));
        self.or(too_high, product[bits])
    }

    pub fn signed_multiply_overflows(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let bits = a.len();
        let [a_size, b_size] = [a, b].map(|word| self.bitwise(word, &vec![sign(word); bits - 1], Self::xor));
        let too_high = self.leading_ones_reach(&a_size, &b_size);
        let product = self.multiply(&resize(a, bits + 1, sign(a)), &resize(b, bits + 1, sign(b)));
        let sign_is_wrong = self.xor(product[bits], product[bits - 1]);
        self.or(too_high, sign_is_wrong)
    }

    /// The quotient and remainder by long division. By zero they are all ones and the dividend.
    pub fn divide(&mut self, a: &[Literal], b: &[Literal]) -> (Word, Word) {
        let bits = a.len();
        let (dividend, divisor) = (without_leading_zeros(a), without_leading_zeros(b));
        let mut quotient = vec![FALSE; dividend.len()];
        let mut remainder = Word::new();
        for bit in (0..dividend.len()).rev() {
            remainder.insert(0, dividend[bit]);
            let low = resize(divisor, remainder.len(), FALSE);
            let is_short = -self.any(divisor.get(remainder.len()..).unwrap_or_default());
            let is_smaller = self.less(&remainder, &low);
            quotient[bit] = self.and(is_short, -is_smaller);
            // What is left is below the divisor, so it needs no more bits than that.
            remainder.truncate(divisor.len());
            let difference = self.subtract(&remainder, &low);
            remainder = self.select_word(quotient[bit], &difference, &remainder);
        }
        let is_zero = -self.any(divisor);
        let quotient = self.select_word(is_zero, &vec![TRUE; bits], &resize(&quotient, bits, FALSE));
        (quotient, self.select_word(is_zero, a, &resize(&remainder, bits, FALSE)))
    }

    pub fn signed_divide(&mut self, a: &[Literal], b: &[Literal]) -> (Word, Word) {
        let [a_size, b_size] = [a, b].map(|word| self.magnitude(word));
        let (quotient, remainder) = self.divide(&a_size, &b_size);
        let signs_differ = self.xor(sign(a), sign(b));
        (self.negate_if(signs_differ, &quotient), self.negate_if(sign(a), &remainder))
    }

    /// Shifts towards the low end, bringing in `fill`.
    pub fn shift_right(&mut self, word: &[Literal], amount: &[Literal], fill: Literal) -> Word {
        let bits = word.len();
        let stages = bits.next_power_of_two().trailing_zeros() as usize;
        let mut result = word.to_vec();
        for (stage, &is_set) in amount[..stages].iter().enumerate() {
            result = self.select_word(is_set, &resize(&result[1 << stage..], bits, fill), &result);
        }
        let is_wide = self.any(&amount[stages..]);
        self.select_word(is_wide, &vec![fill; bits], &result)
    }

    /// The count, in as many bits as it needs.
    pub fn count_ones(&mut self, word: &[Literal]) -> Word {
        if word.len() == 1 {
            return word.to_vec();
        }
        let bits = word.len().ilog2() as usize + 1;
        let (low, high) = word.split_at(word.len() / 2);
        let [low, high] = [low, high].map(|half| resize(&self.count_ones(half), bits, FALSE));
        self.add(&low, &high, FALSE)
    }

    /// The count, in as many bits as it needs.
    pub fn trailing_zeros(&mut self, word: &[Literal]) -> Word {
        let bits = word.len().ilog2() as usize + 1;
        (0..word.len()).rev().fold(constant_word(word.len() as u128, bits), |count, bit| {
            self.select_word(word[bit], &constant_word(bit as u128, bits), &count)
        })
    }

    fn shift_and_add(&mut self, a: &[Literal], b: &[Literal]) -> Word {
        let mut product = vec![FALSE; a.len()];
        for (shift, &factor) in b.iter().enumerate().filter(|&(_, &factor)| factor != FALSE) {
            let row: Word = a[..a.len() - shift].iter().map(|&bit| self.and(bit, factor)).collect();
            let sum = self.add(&product[shift..], &row, FALSE);
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// Whether some set bit of `a` and some set bit of `b` have positions that add up to the width or more.
    fn leading_ones_reach(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let (mut a_is_high, mut reach) = (FALSE, FALSE);
        for bit in 1..b.len() {
            a_is_high = self.or(a_is_high, a[a.len() - bit]);
            let both = self.and(a_is_high, b[bit]);
            reach = self.or(reach, both);
        }
        reach
    }

    fn negate_if(&mut self, condition: Literal, word: &[Literal]) -> Word {
        let flipped = self.bitwise(word, &vec![condition; word.len()], Self::xor);
        self.add(&flipped, &vec![FALSE; word.len()], condition)
    }

    /// Copies of the sign bit become constant zeros, which keeps a divider narrow.
    fn magnitude(&mut self, word: &[Literal]) -> Word {
        let copies = word.iter().rev().take_while(|&&bit| bit == sign(word)).count();
        let narrow = self.negate_if(sign(word), &word[..word.len() - copies + 1]);
        resize(&narrow, word.len(), FALSE)
    }
}

fn without_leading_zeros(word: &[Literal]) -> &[Literal] {
    &word[..word.iter().rposition(|&bit| bit != FALSE).map_or(0, |top| top + 1)]
}
