//! Linear equations among the variables that move unevenly, such as `x + y == n`.
//!
//! At first each variable is claimed to keep its value. A turn that breaks an equation shows a direction in which the
//! variables move, and the equations are combined into one fewer that allow it, as in Karr's analysis.

use surety_solve::{Answer, Path};
use surety_term::{BinaryOp, Term, concrete};

use super::Tactic;
use super::candidates::Valuation;
use super::hypothesis::{Form, Variable};
use crate::machine::Machine;

const MOST_EQUATIONS: usize = 10;
/// A larger factor comes from one example's chance values.
const LARGEST_FACTOR: i128 = 1 << 12;

/// Each row has a factor for each variable, and then one for the turns. It claims that the weighted sum of how far they
/// have moved is zero, so it holds on entry.
#[derive(Default)]
pub(super) struct Equalities {
    pub rows: Vec<Vec<i128>>,
}

impl Equalities {
    pub fn of_constants(variables: &[Variable]) -> Equalities {
        let is_uneven = |variable: &Variable| variable.form == Form::Free && (8..=64).contains(&variable.holder.bits());
        let mut columns: Vec<usize> =
            (0..variables.len()).filter(|&index| is_uneven(&variables[index])).take(MOST_EQUATIONS).collect();
        // The turns stand for all the variables that move evenly.
        if !columns.is_empty() && variables.iter().any(|variable| variable.form != Form::Free) {
            columns.push(variables.len());
        }
        let unit = |column| (0..=variables.len()).map(|other| i128::from(other == column)).collect();
        Equalities { rows: columns.into_iter().map(unit).collect() }
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn conditions(&self, machine: &mut Machine<'_>, variables: &[Variable], at: &Valuation) -> Vec<Term> {
        self.rows.iter().map(|row| equation(machine, row, variables, at)).collect()
    }

    /// Leaves only equations that hold after a turn along `path`.
    pub fn widen(
        &mut self,
        machine: &mut Machine<'_>,
        variables: &[Variable],
        path: &Path,
        [before, after]: [&Valuation; 2],
        tactic: Tactic,
    ) {
        // A row that has been shown to hold is not broken by any later example, so it is never combined.
        let mut shown = 0;
        while let Some(row) = self.rows.get(shown) {
            let condition = equation(machine, row, variables, after);
            match machine.counterexample(path, condition, tactic) {
                Answer::Unsat => shown += 1,
                Answer::Unknown(_) => drop(self.rows.remove(shown)),
                Answer::Sat(example) => {
                    let step = |(&old, &new): (&Term, &Term)| {
                        let step = machine.terms.sub(new, old);
                        let value = machine.solver.value(&machine.terms, &example, step).unwrap_or(0);
                        concrete::signed(machine.terms.bits(step), value)
                    };
                    let direction: Vec<i128> = before.values.iter().zip(&after.values).map(step).chain([1]).collect();
                    let mut open = self.rows.split_off(shown);
                    let broken = open.remove(0);
                    self.rows.extend(open.into_iter().filter_map(|row| combine(row, &broken, &direction)));
                }
            }
        }
    }
}

/// The sum of multiples of the two rows that a move in `direction` keeps.
fn combine(row: Vec<i128>, broken: &[i128], direction: &[i128]) -> Option<Vec<i128>> {
    let drift = |row: &[i128]| row.iter().zip(direction).map(|(factor, step)| factor * step).sum::<i128>();
    let (own, other) = (drift(&row), drift(broken));
    if own == 0 || other == 0 {
        return Some(row);
    }
    let sum: Vec<i128> = row.iter().zip(broken).map(|(mine, theirs)| mine * other - theirs * own).collect();
    let divisor = sum.iter().fold(0, |divisor, factor| num_integer::gcd(divisor, *factor)).max(1);
    let reduced: Vec<i128> = sum.iter().map(|factor| factor / divisor).collect();
    reduced.iter().all(|factor| factor.abs() <= LARGEST_FACTOR).then_some(reduced)
}

/// In the width of the row's widest variable, and with no subtraction, which would seem to wrap.
fn equation(machine: &mut Machine<'_>, row: &[i128], variables: &[Variable], at: &Valuation) -> Term {
    let used = variables.iter().zip(row).filter(|(_, factor)| **factor != 0);
    let bits = used.map(|(variable, _)| variable.holder.bits()).max().unwrap_or(64);
    let zero = machine.terms.constant(bits, 0);
    let mut sides = [zero; 2];
    for (index, &factor) in row.iter().enumerate().filter(|(_, factor)| **factor != 0) {
        let now_and_first = match variables.get(index) {
            Some(variable) => [at.values[index], variable.first].map(|value| {
                let measured = machine.measured(variable, value);
                machine.terms.sign_extend(measured, bits)
            }),
            None => [machine.terms.resize(at.turns, bits), zero],
        };
        for (side, value) in now_and_first.into_iter().enumerate() {
            let side = &mut sides[side ^ usize::from(factor < 0)];
            let weighted = machine.terms.binary_constant(BinaryOp::Mul, value, factor.unsigned_abs());
            *side = machine.terms.add(*side, weighted);
        }
    }
    machine.terms.eq(sides[0], sides[1])
}
