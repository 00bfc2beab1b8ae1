//! The values of one term in all rows of a table, in as few bytes as its range allows.

use surety_term::Range;

pub(super) struct Column {
    values: Values,
    /// When the column was last made or read, by the table's clock.
    pub used_at: u64,
}

enum Values {
    One(Vec<u8>),
    Two(Vec<u16>),
    Four(Vec<u32>),
    Eight(Vec<u64>),
}

macro_rules! with_values {
    ($values:expr, $name:ident => $body:expr) => {
        match $values {
            Values::One($name) => $body,
            Values::Two($name) => $body,
            Values::Four($name) => $body,
            Values::Eight($name) => $body,
        }
    };
}

#[allow(clippy::useless_conversion, reason = "one body serves all four widths")]
impl Column {
    /// An empty column for values in a range of at most 64 bits.
    pub fn new(range: Range, rows: usize, used_at: u64) -> Self {
        let values = match Self::width_for(range) {
            1 => Values::One(Vec::with_capacity(rows)),
            2 => Values::Two(Vec::with_capacity(rows)),
            4 => Values::Four(Vec::with_capacity(rows)),
            _ => Values::Eight(Vec::with_capacity(rows)),
        };
        Self { values, used_at }
    }

    /// The bytes that each row takes.
    pub fn width_for(range: Range) -> usize {
        ((range.max() | 1).ilog2() as usize / 8 + 1).next_power_of_two()
    }

    /// A value that does not fit comes from a row outside the variables' domains, which no answer depends on.
    pub fn extend(&mut self, more: &[u64]) {
        match &mut self.values {
            Values::One(values) => values.extend(more.iter().map(|&value| value as u8)),
            Values::Two(values) => values.extend(more.iter().map(|&value| value as u16)),
            Values::Four(values) => values.extend(more.iter().map(|&value| value as u32)),
            Values::Eight(values) => values.extend(more),
        }
    }

    pub fn read(&self, start: usize, into: &mut [u64]) {
        with_values!(&self.values, values => {
            into.iter_mut().zip(&values[start..]).for_each(|(into, &value)| *into = value.into());
        });
    }

    pub fn gather(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        let values = match &self.values {
            Values::One(values) => Values::One(pick(values, rows)),
            Values::Two(values) => Values::Two(pick(values, rows)),
            Values::Four(values) => Values::Four(pick(values, rows)),
            Values::Eight(values) => Values::Eight(pick(values, rows)),
        };
        Self { values, used_at: self.used_at }
    }

    pub fn memory_bytes(&self) -> usize {
        with_values!(&self.values, values => size_of_val(&values[..]))
    }
}
