//! Turning the terms of one turn into templates that speak of any turn.
//!
//! A template is only a guess, so what is done here need not keep a term's meaning.

use rustc_hash::FxHashMap;
use surety_solve::Path;
use surety_term::{Node, Range, Term, concrete};

use super::changes::Holder;
use super::hypothesis::{Form, Instance, Variable};
use crate::machine::Machine;
use crate::memory::address::ObjectId;
use crate::memory::arrays::Array;
use crate::memory::log::{Source, Write};
use crate::state::State;

const LONGEST_STRIDE: i128 = 1 << 16;

pub(super) struct Templates<'a, 'p> {
    pub machine: &'a mut Machine<'p>,
    pub instance: &'a Instance<'p>,
    /// Stands for the number of a turn.
    pub turn: Term,
    /// What stands for the present value of each variable that moves unevenly.
    pub unknowns: Vec<Unknown>,
    /// The arrays that stand for what the loop has written.
    forgotten: Vec<Array>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Unknown {
    pub holder: Holder,
    pub placeholder: Term,
    pub first: Term,
    /// Its value in the instance.
    pub value: Term,
}

/// The offset `first + stride * turn`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Progression {
    pub first: Term,
    pub stride: i128,
}

impl Progression {
    pub fn at(self, machine: &mut Machine<'_>, turn: Term) -> Term {
        machine.stepped(self.first, self.stride as u128 & concrete::mask(64), turn)
    }
}

impl<'a, 'p> Templates<'a, 'p> {
    pub fn new(machine: &'a mut Machine<'p>, variables: &[Variable], instance: &'a Instance<'p>) -> Self {
        let turn = machine.fresh(Range::full(64));
        let uneven = variables.iter().zip(&instance.valuation.values).filter(|entry| entry.0.form == Form::Free);
        let unknown = |(variable, &value): (&Variable, &Term)| Unknown {
            holder: variable.holder,
            placeholder: machine.fresh(Range::full(variable.holder.bits())),
            first: variable.first,
            value,
        };
        let unknowns = uneven.map(unknown).collect();
        Templates { machine, instance, turn, unknowns, forgotten: Vec::new() }
    }

    /// Notes that the objects were arbitrary in the instance, so that a template cannot read them.
    pub fn note_forgotten(&mut self, objects: &[ObjectId]) {
        let memory = &self.instance.state.memory;
        let logs = objects.iter().filter_map(|&id| memory.get(id)).flat_map(|object| &object.contents().log);
        let array = |write: &Write| match write.source {
            Source::Array { array, .. } => Some(array),
            Source::Scalar(_) => None,
        };
        self.forgotten = logs.filter_map(array).collect();
    }

    /// `root` in terms of the placeholders, of what the loop leaves alone, and of what `given` stands for.
    pub fn generalise(&mut self, root: Term, path: &Path, given: Option<(Term, Term)>) -> Option<Term> {
        // The count of turns is the first term that an instance makes.
        let oldest = self.instance.valuation.turns;
        let mut new: FxHashMap<Term, Option<Term>> =
            self.unknowns.iter().map(|unknown| (unknown.value, Some(unknown.placeholder))).collect();
        new.extend([(oldest, self.turn)].into_iter().chain(given).map(|(old, placeholder)| (old, Some(placeholder))));
        for part in self.machine.parts_since(oldest, root) {
            if !new.contains_key(&part) {
                let operands = self.machine.operands(part);
                let operands: Vec<_> = operands.iter().map(|old| new.get(old).copied().unwrap_or(Some(*old))).collect();
                new.insert(part, self.rebuild(part, &operands, path));
            }
        }
        new.get(&root).copied().unwrap_or(Some(root))
    }

    fn rebuild(&mut self, part: Term, operands: &[Option<Term>], path: &Path) -> Option<Term> {
        if let Some(&(array, _)) = self.machine.arrays.places.get(&part) {
            let offset = operands[0].filter(|_| !self.forgotten.contains(&array))?;
            // An offset that is plainly even makes the quantifier's instances easy to find.
            let offset = self.progression(offset, path).map_or(offset, |even| even.at(self.machine, self.turn));
            let bits = self.machine.terms.bits(part);
            return Some(self.machine.arrays.read(&mut self.machine.terms, array, offset, bits));
        }
        match (self.machine.terms.node(part), operands) {
            (Node::Variable(_), _) => None,
            (_, operands) => {
                let operands: Vec<Term> = operands.iter().copied().collect::<Option<_>>()?;
                Some(self.machine.terms.rebuild(part, &operands))
            }
        }
    }

    /// How a template for an offset moves, judged by its first two turns.
    pub fn progression(&mut self, offset: Term, path: &Path) -> Option<Progression> {
        if self.has_unknowns(offset) {
            return None;
        }
        let [first, second] = [0, 1].map(|turn| {
            let turn = self.machine.terms.constant(64, turn);
            self.machine.substitute(offset, self.turn, turn)
        });
        let step = self.machine.terms.sub(second, first);
        let known = self.machine.terms.as_constant(step);
        let step = known.or_else(|| self.machine.solver.value(&self.machine.terms, path, step))?;
        let stride = concrete::signed(64, step);
        (stride.abs() <= LONGEST_STRIDE).then_some(Progression { first, stride })
    }

    pub fn has_unknowns(&self, template: Term) -> bool {
        let parts = self.machine.parts_since(self.turn, template);
        self.unknowns.iter().any(|unknown| parts.contains(&unknown.placeholder))
    }
}

/// What has been written to an object between two states. There is no answer unless all of it is in the log.
pub(super) fn writes_between<'s>(before: &State<'_>, after: &'s State<'_>, id: ObjectId) -> Option<&'s [Write]> {
    let (old, new) = (before.memory.get(id)?, after.memory.get(id)?);
    let is_same_beneath = old.size == new.size && old.contents().fill == new.contents().fill;
    let (old, new) = (old.contents(), new.contents());
    new.log.strip_prefix(&*old.log).filter(|_| is_same_beneath && old.cells == new.cells)
}
