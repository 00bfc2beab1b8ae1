//! Compact storage for the ranges of terms.

use super::Range;

/// A place in a [`RangePool`]. The width of the range says which of the pool's tables it is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RangeId(u32);

/// Full ranges take no room, and those of at most 64 bits take less than half of a [`Range`].
#[derive(Default)]
pub(crate) struct RangePool {
    narrow: Vec<[u64; 6]>,
    wide: Vec<Range>,
}

impl RangeId {
    pub(crate) const FULL: RangeId = RangeId(u32::MAX);
}

impl RangePool {
    pub(crate) fn store(&mut self, range: Range) -> RangeId {
        if range == Range::full(range.bits) {
            return RangeId::FULL;
        }
        let Range { min, max, signed_min, signed_max, zeros, ones, bits } = range;
        let count = if bits <= 64 {
            self.narrow.push([min, max, signed_min as u128, signed_max as u128, zeros, ones].map(|part| part as u64));
            self.narrow.len()
        } else {
            self.wide.push(range);
            self.wide.len()
        };
        RangeId(count as u32 - 1)
    }

    #[inline]
    pub(crate) fn get(&self, id: RangeId, bits: u8) -> Range {
        if id == RangeId::FULL {
            return Range::full(bits);
        }
        if bits > 64 {
            return self.wide[id.0 as usize];
        }
        let [min, max, signed_min, signed_max, zeros, ones] = self.narrow[id.0 as usize];
        Range {
            min: min.into(),
            max: max.into(),
            signed_min: (signed_min as i64).into(),
            signed_max: (signed_max as i64).into(),
            zeros: zeros.into(),
            ones: ones.into(),
            bits,
        }
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.narrow.capacity() * size_of::<[u64; 6]>() + self.wide.capacity() * size_of::<Range>()
    }
}
