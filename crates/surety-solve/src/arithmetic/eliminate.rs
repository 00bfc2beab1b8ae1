//! Fourier-Motzkin elimination, with rounding to the integers.
//!
//! A row that overflows or finds no room is dropped. That can lose a contradiction, but never invent one.

use rustc_hash::FxHashMap;

use super::linear::{Integer, Linear, Unknown, add, ceiling_divide, floor_divide, gcd, multiply};

/// The case splits that something rests on, a bit for each level.
pub(super) type Reasons = u64;

/// Says that the form is zero, or that it is not negative.
#[derive(Clone)]
pub(super) struct Row {
    pub form: Linear,
    pub is_equation: bool,
    pub reasons: Reasons,
}

#[derive(Default)]
struct System {
    /// A slot is emptied when its inequality has been used up.
    inequalities: Vec<Option<Row>>,
    slot_by_parts: FxHashMap<Vec<(Unknown, Integer)>, usize>,
    /// The inequalities that each unknown occurs in.
    occurrences: Vec<Occurrences>,
    /// The unknowns that are gone, each with the rows that bounded it then.
    eliminated: Vec<(Unknown, Vec<Row>)>,
    steps: u64,
}

#[derive(Clone, Default)]
struct Occurrences {
    slots: Vec<usize>,
    positive: usize,
    negative: usize,
    /// The least constants `c` for which `x + c` and `-x + c` are among the inequalities.
    bounds: [Option<Integer>; 2],
}

const MAX_COMBINATIONS: usize = 256;

/// The reasons for a contradiction, or else values that come close to meeting the rows. Adds its work to `steps`.
pub(super) fn eliminate(rows: &[Row], unknowns: usize, steps: &mut u64) -> Result<Vec<Integer>, Reasons> {
    let mut system = System { occurrences: vec![Occurrences::default(); unknowns], ..System::default() };
    let result = system.solve(rows.to_vec());
    *steps += system.steps + rows.len() as u64;
    result.map(|()| system.values(unknowns))
}

impl Row {
    pub fn holds(&self, values: &[Integer]) -> bool {
        self.form.value(values).is_some_and(|value| value == 0 || (value > 0 && !self.is_equation))
    }
}

impl System {
    fn solve(&mut self, rows: Vec<Row>) -> Result<(), Reasons> {
        let mut rows = self.substitute_equations(rows)?;
        rows.sort_by_key(|row| row.form.parts.len());
        for row in rows {
            self.insert(row)?;
        }
        while let Some(unknown) = self.cheapest_unknown() {
            let rows = self.take_rows_with(unknown);
            let with_sign = |sign: i32| {
                rows.iter().filter(move |row| row.form.coefficient(unknown).signum() == Integer::from(sign))
            };
            let pairs = with_sign(1).flat_map(|lower| with_sign(-1).map(move |upper| (lower, upper)));
            for (lower, upper) in pairs.take(MAX_COMBINATIONS) {
                let (up, down) = (lower.form.coefficient(unknown), -upper.form.coefficient(unknown));
                let common = gcd(up, down);
                if let Some(form) =
                    lower.form.combine(floor_divide(down, common), &upper.form, floor_divide(up, common))
                {
                    self.insert(Row { form, is_equation: false, reasons: lower.reasons | upper.reasons })?;
                }
            }
            self.eliminated.push((unknown, rows));
        }
        Ok(())
    }

    /// Solves each equation for an unknown with a unit coefficient, or else splits it in two inequalities.
    fn substitute_equations(&mut self, mut rows: Vec<Row>) -> Result<Vec<Row>, Reasons> {
        while let Some(position) = rows.iter().position(|row| row.is_equation) {
            let mut equation = rows.swap_remove(position);
            if !equation.form.reduce() {
                return Err(equation.reasons);
            }
            let Some(&(unknown, sign)) = equation.form.parts.iter().rev().find(|part| part.1.abs() == 1) else {
                let halves = [1, -1].into_iter().filter_map(|sign| equation.form.times(sign));
                rows.extend(halves.map(|form| Row { form, is_equation: false, reasons: equation.reasons }));
                continue;
            };
            self.steps += rows.len() as u64 / 16;
            rows.retain_mut(|row| {
                let coefficient = row.form.coefficient(unknown);
                if coefficient == 0 {
                    return true;
                }
                self.steps += 1;
                row.reasons |= equation.reasons;
                let factor = if sign > 0 { -coefficient } else { coefficient };
                row.form.combine(Integer::ONE, &equation.form, factor).map(|form| row.form = form).is_some()
            });
            self.eliminated.push((unknown, vec![equation]));
        }
        Ok(rows)
    }

    /// Adds an inequality. Of those that differ only in their constants, the tightest is kept.
    fn insert(&mut self, mut row: Row) -> Result<(), Reasons> {
        self.steps += 2;
        if let Some(constant) = row.form.as_constant() {
            return if constant < 0 { Err(row.reasons) } else { Ok(()) };
        }
        row.form.reduce();
        if let [(unknown, sign)] = row.form.parts[..] {
            let bound = &mut self.occurrences[unknown as usize].bounds[usize::from(sign < 0)];
            *bound = Some(bound.map_or(row.form.constant, |old| old.min(row.form.constant)));
        }
        if let Some(&slot) = self.slot_by_parts.get(&row.form.parts)
            && let Some(old) = &mut self.inequalities[slot]
        {
            if (row.form.constant, row.reasons) < (old.form.constant, old.reasons) {
                *old = row;
            }
            return Ok(());
        }
        if self.follows_from_bounds(&row.form) {
            return Ok(());
        }
        let slot = self.inequalities.len();
        for &(unknown, coefficient) in &row.form.parts {
            let occurrences = &mut self.occurrences[unknown as usize];
            occurrences.slots.push(slot);
            *occurrences.count(coefficient) += 1;
        }
        self.slot_by_parts.insert(row.form.parts.clone(), slot);
        self.inequalities.push(Some(row));
        Ok(())
    }

    /// Most combinations say no more than the bounds of their unknowns do, and would only breed more of their kind.
    fn follows_from_bounds(&self, form: &Linear) -> bool {
        let least = || {
            form.parts.iter().try_fold(form.constant, |sum, &(unknown, coefficient)| {
                let bound = self.occurrences[unknown as usize].bounds[usize::from(coefficient < 0)]?;
                add(sum, multiply(-coefficient.abs(), bound)?)
            })
        };
        form.parts.len() > 1 && least().is_some_and(|least| least >= 0)
    }

    /// The unknown whose elimination adds the fewest rows.
    fn cheapest_unknown(&self) -> Option<Unknown> {
        let counts = self.occurrences.iter().enumerate().rev().map(|(i, each)| (i, each.positive, each.negative));
        let growth = |&(_, positive, negative): &(usize, usize, usize)| {
            (positive * negative) as isize - (positive + negative) as isize
        };
        counts.filter(|&(_, positive, negative)| positive + negative > 0).min_by_key(growth).map(|(i, ..)| i as Unknown)
    }

    fn take_rows_with(&mut self, unknown: Unknown) -> Vec<Row> {
        let slots = std::mem::take(&mut self.occurrences[unknown as usize].slots);
        let mut rows: Vec<Row> = slots.into_iter().filter_map(|slot| self.inequalities[slot].take()).collect();
        for &(unknown, coefficient) in rows.iter().flat_map(|row| &row.form.parts) {
            *self.occurrences[unknown as usize].count(coefficient) -= 1;
        }
        // If combinations have to be left out, let it be the long ones.
        rows.sort_by_key(|row| row.form.parts.len());
        rows
    }

    /// Works back through the eliminations, giving each unknown the allowed value nearest zero.
    fn values(&self, unknowns: usize) -> Vec<Integer> {
        let mut values = vec![Integer::ZERO; unknowns];
        for (unknown, rows) in self.eliminated.iter().rev() {
            let (mut low, mut high) = (Integer::MIN, Integer::MAX);
            for row in rows {
                let Some(rest) = row.form.value(&values) else { continue };
                let coefficient = row.form.coefficient(*unknown);
                let bound =
                    if coefficient > 0 { ceiling_divide(-rest, coefficient) } else { floor_divide(rest, -coefficient) };
                if coefficient > 0 || row.is_equation {
                    low = low.max(bound);
                }
                if coefficient < 0 || row.is_equation {
                    high = high.min(bound);
                }
            }
            values[*unknown as usize] = Integer::ZERO.min(high).max(low);
        }
        values
    }
}

impl Occurrences {
    fn count(&mut self, coefficient: Integer) -> &mut usize {
        if coefficient > 0 { &mut self.positive } else { &mut self.negative }
    }
}
