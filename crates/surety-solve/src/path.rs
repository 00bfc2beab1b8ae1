//! The condition under which execution reaches a state.

use std::cell::Cell;

use surety_term::{Term, Terms};

use crate::diagram::Diagram;
use crate::facts::{Facts, Literals};
use crate::list::List;
use crate::model::Model;
use crate::setbacks::Setbacks;
use crate::subjects::{Extension, Subjects};
use crate::support::{Signature, Support};

/// A conjunction that is not known to be unsatisfiable, the range facts learnt from it, and a model if one is known.
///
/// Cloning takes constant time. A path belongs to the [`Solver`](crate::Solver) that made it.
#[derive(Clone, Default)]
pub struct Path {
    pub(crate) steps: List<Step>,
    pub(crate) facts: Facts,
    /// Conditions that took a search to derive from the steps. They are stepping stones for later proofs.
    pub(crate) lemmas: List<Term>,
    /// Satisfies every conjunct that has no variable in `unsettled`.
    pub(crate) model: Model,
    pub(crate) unsettled: Signature,
    pub(crate) setbacks: Setbacks,
}

pub(crate) struct Step {
    pub condition: Term,
    /// The short form of the path up to and including this step.
    subjects: Subjects,
    /// For a merge, the condition in terms of the branches that it unites. Rewriting hides those in `condition`.
    pub diagram: Cell<Option<Diagram>>,
    /// For a merge, how long the chain of small merges is that it ends.
    pub links: Cell<u32>,
    /// Saves walking the same steps again when the exits of a loop are merged one by one.
    pub conjunction: Cell<Option<Conjunction>>,
}

/// All conditions from some point of a path up to a step.
#[derive(Clone, Copy)]
pub(crate) struct Conjunction {
    /// How many steps of the path are left out.
    pub skipped: u32,
    pub term: Term,
    pub diagram: Diagram,
}

impl Step {
    fn new(condition: Term, subjects: Subjects) -> Self {
        Self { condition, subjects, diagram: Cell::new(None), links: Cell::new(0), conjunction: Cell::new(None) }
    }
}

impl Path {
    /// Whether a model is known, so that some input takes this path.
    pub fn is_witnessed(&self) -> bool {
        self.unsettled == 0
    }

    /// How many conditions the path holds. Those that followed from earlier ones do not count.
    pub fn condition_count(&self) -> usize {
        self.steps.len() as usize
    }

    /// Newest first.
    pub fn conditions(&self) -> impl Iterator<Item = Term> {
        self.steps.iter().map(|step| step.condition)
    }

    pub(crate) fn subjects(&self) -> Option<&Subjects> {
        self.steps.newest().map(|step| &step.subjects)
    }

    /// Appends a condition that the path so far and `literals` imply. The facts must already imply those.
    pub(crate) fn push(&mut self, terms: &Terms, support: &Support, condition: Term, literals: &Literals) {
        let mut subjects = self.subjects().cloned().unwrap_or_default();
        let length = self.steps.len() + 1;
        let mut extension = Extension { terms, support, facts: &mut self.facts, subjects: &mut subjects, length };
        for &(literal, truth) in literals {
            extension.require(literal, truth);
        }
        self.steps.push(Step::new(condition, subjects));
    }

    /// Marks a path that no input takes, where there is no way to hand back "no path".
    pub(crate) fn push_contradiction(&mut self) {
        let subjects = self.subjects().cloned().unwrap_or_default();
        self.steps.push(Step::new(Term::FALSE, subjects));
        self.unsettled = Signature::MAX;
    }

    pub(crate) fn is_contradictory(&self) -> bool {
        self.steps.newest().is_some_and(|step| step.condition == Term::FALSE)
    }
}
