//! Words as weighted sums of bits, which forget the order and the width in which they were added up.
//!
//! A sum becomes bits as in long addition: column `i` holds the bits whose weight has bit `i`. A bit of the result is
//! an atom named by its column and by the columns that can carry into it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use surety_term::concrete::mask;

use super::logic::{Bit, Logic};

/// Sorted bits with their weights, modulo the width. No bit is negated, but for [`Bit::ONE`].
#[derive(Clone)]
pub(super) struct Sum(Vec<(Bit, u128)>);

#[derive(Default)]
pub(super) struct Columns {
    columns: Vec<Column>,
    numbers: FxHashMap<(Option<usize>, Rc<[Bit]>), usize>,
    /// The column of each bit that is an atom.
    by_bit: FxHashMap<Bit, usize>,
}

struct Column {
    /// The one that may carry into this.
    below: Option<usize>,
    entries: Rc<[Bit]>,
    bit: Bit,
    most_carry: usize,
    /// The entries of this one and of all below.
    size: usize,
}

/// A larger sum is not opened again once it is bits, or each round of a hash would hold all the earlier ones.
const MOST_REOPENED: usize = 4096;

impl Sum {
    fn new(bits: u8, mut parts: Vec<(Bit, u128)>) -> Sum {
        parts.sort_by_key(|part| part.0);
        let total = |run: &[(Bit, u128)]| run.iter().fold(0, |total, part| part.1.wrapping_add(total)) & mask(bits);
        Sum(parts.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, total(run))).filter(|part| part.1 != 0).collect())
    }

    /// `self + other * factor`
    pub fn plus(&self, other: &Sum, factor: u128, bits: u8) -> Sum {
        let scaled = other.0.iter().map(|&(bit, weight)| (bit, weight.wrapping_mul(factor)));
        Sum::new(bits, self.0.iter().copied().chain(scaled).collect())
    }

    pub fn times(&self, factor: u128, bits: u8) -> Sum {
        Sum(Vec::new()).plus(self, factor, bits)
    }

    /// How many of the bits are set.
    pub fn count(word: &[Bit], bits: u8) -> Sum {
        Sum::new(bits, word.iter().flat_map(|&bit| weighted(bit, 1)).collect())
    }

    pub fn as_constant(&self) -> Option<u128> {
        match self.0[..] {
            [] => Some(0),
            [(Bit::ONE, weight)] => Some(weight),
            _ => None,
        }
    }

    pub fn size(&self) -> u64 {
        self.0.len() as u64
    }
}

impl Columns {
    pub fn bits(&mut self, logic: &mut Logic, sum: &Sum, bits: u8) -> Vec<Bit> {
        let (mut below, is_count) = (None, sum.0.iter().all(|part| part.1 == 1));
        let bit_at = |position| {
            let entries = sum.0.iter().filter(|part| part.1 >> position & 1 == 1).map(|part| part.0);
            let entries: Rc<[Bit]> = entries.collect();
            logic.steps += 4 + sum.size() / 8 + entries.len() as u64;
            let number = self.column(logic, below, entries, is_count);
            below = (self.columns[number].most_carry > 0).then_some(number);
            self.columns[number].bit
        };
        (0..bits).map(bit_at).collect()
    }

    /// A run of bits is replaced by the sum that it came from, if no carry out of it is lost within the word.
    pub fn sum(&self, logic: &mut Logic, word: &[Bit]) -> Sum {
        let (mut parts, mut end) = (Vec::new(), word.len());
        while end > 0 {
            match self.run_ending(&word[..end]).filter(|run| run[0].most_carry == 0 || end == word.len()) {
                Some(run) => {
                    for column in run {
                        end -= 1;
                        parts.extend(column.entries.iter().map(|&bit| (bit, 1 << end)));
                    }
                }
                None => {
                    end -= 1;
                    parts.extend(weighted(word[end], 1 << end));
                }
            }
        }
        logic.steps += 2 * parts.len() as u64;
        Sum::new(word.len() as u8, parts)
    }

    /// The columns whose bits the word ends with, from the top down to one that takes no carry.
    fn run_ending(&self, word: &[Bit]) -> Option<Vec<&Column>> {
        let top = Some(&self.columns[*self.by_bit.get(word.last()?)?]).filter(|top| top.size <= MOST_REOPENED)?;
        let run: Vec<_> = std::iter::successors(Some(top), |column| Some(&self.columns[column.below?])).collect();
        let is_whole = run.iter().map(|column| &column.bit).eq(word.iter().rev().take(run.len()));
        is_whole.then_some(run)
    }

    /// A bit that takes no carry is the parity of its column. That is spelt out only for a count, since logic on so
    /// large a form would have no normal form.
    fn column(&mut self, logic: &mut Logic, below: Option<usize>, entries: Rc<[Bit]>, is_count: bool) -> usize {
        *self.numbers.entry((below, entries.clone())).or_insert_with(|| {
            let number = self.columns.len();
            let (carry, size) = below.map_or((0, 0), |at| (self.columns[at].most_carry, self.columns[at].size));
            let is_short = entries.iter().filter(|bit| !bit.is_constant()).count() <= 1;
            let bit = if below.is_none() && (is_short || is_count) {
                entries.iter().fold(Bit::ZERO, |all, &bit| logic.xor(all, bit))
            } else {
                let atom = logic.atom();
                self.by_bit.insert(atom, number);
                atom
            };
            let (most_carry, size) = ((carry + entries.len()) / 2, size + entries.len());
            self.columns.push(Column { below, entries, bit, most_carry, size });
            number
        })
    }
}

/// !b = 1 - b
fn weighted(bit: Bit, weight: u128) -> impl Iterator<Item = (Bit, u128)> {
    let own = (bit.plain(), if bit.is_negated() { weight.wrapping_neg() } else { weight });
    (!bit.is_constant()).then_some(own).into_iter().chain(bit.is_negated().then_some((Bit::ONE, weight)))
}
