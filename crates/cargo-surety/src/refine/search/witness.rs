//! From a model to a counterexample: known values, on which the engine has walked every clause.

use super::questions::Purpose;
use super::summary::{Input, Summary};
use super::tapes::Tape;
use super::{Doubt, Implication, Progress, Search};
use crate::refine::values::Value;
use surety_clang::cpp::Native;
use surety_engine::Check;
use surety_engine::evaluator::Caps;
use surety_solve::{Answer, Path};
use surety_term::Term;

/// Nothing forks on known values, so only the effort counts.
const CAPS: Caps = Caps { turns: 16, effort: 200_000_000 };
/// How many values of the parameters are tried, where the engine knows a function such as `pow` only roughly.
const MOST_TRIES: u8 = 12;
/// After these, the integers grow from one try to the next.
const SMALL_TRIES: u8 = 4;
const BITS_PER_TRY: u8 = 5;
const EFFORT_OF_TRY: u64 = 2_000_000;
const CONFLICTS: u64 = 1_000;

#[derive(Clone, Debug)]
pub struct Counterexample {
    /// By the numbers of their variables.
    pub values: Vec<(usize, Value)>,
    pub fault: Fault,
    /// Every evaluation up to that of the goal that does not hold, which is the last.
    pub instances: Vec<Instance>,
}

/// Why a goal does not hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    False,
    Undefined(Check),
}

/// One evaluation of a clause, with what a native run should make of it.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub clause: usize,
    pub indices: [u32; 3],
    pub expected: Native,
}

impl Fault {
    /// A lower one tells the user more about the specifications.
    pub fn rank(&self) -> u8 {
        match self {
            Fault::False => 0,
            Fault::Undefined(_) => 1 + u8::from(self.is_overflow()),
        }
    }

    pub fn is_overflow(&self) -> bool {
        matches!(self, Fault::Undefined(check) if check.kind == "overflow")
    }
}

impl Counterexample {
    pub fn violated(&self) -> Instance {
        *self.instances.last().expect("the goal was evaluated")
    }
}

impl Search<'_, '_> {
    /// `model` says that a goal fails in the case.
    pub(super) fn refute(&mut self, progress: &mut Progress, case: &[Input], purpose: Purpose, mut model: Path) {
        let before = progress.best_fault();
        for attempt in 0..MOST_TRIES {
            let start = self.enlarge(case, model.clone(), BITS_PER_TRY * attempt.saturating_sub(SMALL_TRIES));
            let plain = self.shrink(case, start);
            let (values, known): (Vec<_>, Vec<_>) = case.iter().map(|&input| self.fix(input, &plain)).unzip();
            if let Some((fault, instances)) = self.walk(progress.implication, &known) {
                if before.is_none_or(|best| fault.rank() < best) {
                    progress.refuted_at = progress.refuted_at.or(Some(self.spent(progress)));
                    progress.finding.counterexample = Some(Counterexample { values, fault, instances });
                }
                return;
            }
            if purpose != Purpose::Proof || progress.finding.doubt.is_some() {
                break;
            }
            // With known parameters such a function gives its true result, and the outputs can be solved for.
            let is_output = |input: Input| self.outputs[self.summaries.inputs[input].0];
            let partly: Vec<Input> =
                case.iter().zip(&known).map(|(&it, &known)| if is_output(it) { it } else { known }).collect();
            self.visit(progress, &partly, Purpose::Hunt { last_effort: self.effort() + EFFORT_OF_TRY });
            let differs = self.differs_from(case, &plain);
            match self.check(&model, differs, CONFLICTS) {
                Answer::Sat(other) if progress.best_fault() == before => model = other,
                _ => break,
            }
        }
        if purpose == Purpose::Proof && progress.best_fault() == before {
            progress.doubt(Doubt::Unconfirmed);
        }
    }

    /// The input's value in the model, and an input that has only that value.
    fn fix(&mut self, input: Input, model: &Path) -> ((usize, Value), Input) {
        let (variable, tape) = self.summaries.inputs[input].clone();
        let words: Vec<u64> = tape.words.iter().map(|&word| self.value(model, word) as u64).collect();
        let value = Value::read(self.summaries.layout(variable), &mut words.into_iter());
        let terms = self.summaries.evaluator.terms();
        let words = value.tape().into_iter().map(|word| terms.constant(64, word.into())).collect();
        ((variable, value), self.summaries.input(variable, Tape { words, choices: Vec::new(), ..tape }))
    }

    /// That some parameter has another value than in the model, or some output if there are no parameters.
    fn differs_from(&mut self, case: &[Input], model: &Path) -> Term {
        let inputs: Vec<_> = case.iter().map(|&input| &self.summaries.inputs[input]).collect();
        let has_parameters = inputs.iter().any(|input| !self.outputs[input.0]);
        let chosen = inputs.iter().filter(|input| !has_parameters || !self.outputs[input.0]);
        let choices: Vec<Term> = chosen.flat_map(|input| &input.1.choices).map(|choice| choice.1).collect();
        let is_same = choices.into_iter().fold(Term::TRUE, |all, term| {
            let value = self.value(model, term);
            let terms = self.summaries.evaluator.terms();
            let is_equal = terms.test_constant(surety_term::TestOp::Eq, term, value);
            terms.and(all, is_equal)
        });
        self.summaries.evaluator.terms().not(is_same)
    }

    /// Evaluates the clauses in order on known values. Gives nothing unless the assumptions hold and a goal does not.
    fn walk(&mut self, implication: &Implication, case: &[Input]) -> Option<(Fault, Vec<Instance>)> {
        let (mut instances, assumed) = (Vec::new(), implication.assumed().count());
        for (position, clause) in implication.clauses().enumerate() {
            for indices in self.summaries.instances(clause, case) {
                let (expected, fault) = verdict(&self.summaries.instance(clause, case, indices, Term::TRUE, CAPS))?;
                instances.push(Instance { clause, indices, expected });
                if let Some(fault) = fault {
                    return (position >= assumed).then_some((fault, instances));
                }
            }
            if position < assumed && !self.summaries.clause(clause).indices.is_empty() {
                let may_fail = self.summaries.beyond_instances(clause, case, Term::TRUE, CAPS);
                matches!(self.check(&Path::default(), may_fail, CONFLICTS), Answer::Unsat).then_some(())?;
            }
        }
        None
    }
}

/// How an evaluation on known values ended, unless in a gap.
fn verdict(summary: &Summary) -> Option<(Native, Option<Fault>)> {
    match (&summary.holds[..], &summary.fails[..], &summary.outside[..], &summary.undefined[..]) {
        ([Term::TRUE], ..) => Some((Native::Holds, None)),
        (_, [Term::TRUE], ..) => Some((Native::Fails, Some(Fault::False))),
        (_, _, [Term::TRUE], _) => Some((Native::Outside, None)),
        (.., [(check, Term::TRUE)]) => Some((Native::Undefined, Some(Fault::Undefined(check.clone())))),
        _ => None,
    }
}
