//! Deciding a path with the laws of arrays and quantifiers, by adding the lemmas that its models break.
//!
//! Every lemma is valid, so a refutation stands. A model is believed only once it breaks none.

use surety_solve::{Answer, Budget, Meaning, Path};
use surety_term::{BinaryOp, Term, TestOp};

use super::instances::Instances;
use crate::machine::Machine;

/// A query that needs more is left for the search to ask again, with growing budgets.
pub(super) const FIRST_CONFLICTS: u64 = 8_000;
const BUDGET: Budget = Budget { conflicts: 4_000 };
const SMALL_BUDGET: Budget = Budget { conflicts: 200 };
/// Small models make plain witnesses, and leave quantifiers few values to range over.
const MAGNITUDES: [u128; 3] = [2, 8, 100];
const MOST_NARROWED_VARIABLES: usize = 24;
/// Rounds that add instances. Those that only make reads agree always come to an end.
const MOST_ROUNDS: u32 = 24;
const MOST_ROUNDS_WITHOUT_WITNESS: u32 = 4;

pub(super) enum Refined {
    Impossible,
    /// With a model that breaks no law.
    Possible(Path),
    /// With the lemmas so far, which the solver could not decide.
    Hard(Path),
    /// Lemmas kept coming.
    Endless,
}

struct Refiner<'m, 'p> {
    machine: &'m mut Machine<'p>,
    /// The path with every lemma, and nothing that narrows it. There is none once the lemmas plainly refute it.
    whole: Option<Path>,
    instances: Instances,
    most_rounds: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// Instances at the path's own terms, which is what most proofs need.
    Matching,
    Complete,
}

impl Machine<'_> {
    /// The path must have a model. Unless a witness is wanted, less work is spent on finding a true one.
    pub(super) fn refine(&mut self, path: &Path, wants_witness: bool) -> Refined {
        match self.refine_by_lemmas(path, wants_witness) {
            Refined::Endless if wants_witness && self.is_refuted_by_z3(path) => Refined::Impossible,
            refined => refined,
        }
    }

    fn is_refuted_by_z3(&mut self, path: &Path) -> bool {
        let meaning = |variable| match self.arrays.places.get(&variable) {
            Some(&(array, offset)) => Some(Meaning::Read { array: array.number(), offset }),
            None => self
                .c
                .formulas
                .meanings
                .get(&variable)
                .map(|all| Meaning::Forall { bound: all.bound[0], body: all.body }),
        };
        self.solver.refute_quantified(&self.terms, path, &meaning)
    }

    fn refine_by_lemmas(&mut self, path: &Path, wants_witness: bool) -> Refined {
        let most_rounds = if wants_witness { MOST_ROUNDS } else { MOST_ROUNDS_WITHOUT_WITNESS };
        let mut refiner =
            Refiner { machine: self, whole: Some(path.clone()), instances: Instances::default(), most_rounds };
        let start = match refiner.run(path.clone(), Depth::Matching) {
            Refined::Possible(path) => Some(path),
            Refined::Endless => None,
            decided => return decided,
        };
        let has_quantifiers = !refiner.machine.c.formulas.meanings.is_empty();
        if let Some(path) = start.as_ref().filter(|_| !wants_witness && !has_quantifiers) {
            return Refined::Possible(path.clone());
        }
        for magnitude in MAGNITUDES.map(Some).into_iter().chain([None]) {
            let Some(whole) = refiner.whole.clone() else { return Refined::Impossible };
            let path = match refiner.check(&whole, Term::TRUE) {
                Ok(path) => path,
                Err(Refined::Hard(_)) if !has_quantifiers => break,
                Err(decided) => return decided,
            };
            refiner.whole = Some(path.clone());
            let path = magnitude.into_iter().fold(path, |path, magnitude| refiner.narrow(path, magnitude));
            match refiner.run(path, Depth::Complete) {
                found @ Refined::Possible(_) => return found,
                last if magnitude.is_none() && has_quantifiers => return last,
                _ => {}
            }
        }
        start.map_or(Refined::Endless, Refined::Possible)
    }

    /// The path must have a model. One that comes back breaks no instance at the path's own terms.
    pub(crate) fn refine_by_matching(&mut self, path: Path) -> Answer {
        let mut refiner =
            Refiner { machine: self, whole: None, instances: Instances::default(), most_rounds: MOST_ROUNDS };
        match refiner.run(path.clone(), Depth::Matching) {
            Refined::Impossible => Answer::Unsat,
            Refined::Possible(path) => Answer::Sat(path),
            Refined::Hard(_) | Refined::Endless => Answer::Unknown(path),
        }
    }

    /// Whether the path rests on a function whose result is only bounded.
    pub(super) fn rests_on_approximation(&self, path: &Path) -> bool {
        let parts = self.ground_parts(path.conditions());
        self.opaque_results.values().any(|result| parts.binary_search(result).is_ok())
    }
}

impl Refiner<'_, '_> {
    fn run(&mut self, mut path: Path, depth: Depth) -> Refined {
        let mut rounds = 0;
        while rounds < self.most_rounds && !self.machine.is_past_deadline() {
            let Some((lemmas, has_instances)) = self.broken_lemmas(&path, depth) else { break };
            if lemmas.is_empty() {
                return Refined::Possible(path);
            }
            rounds += u32::from(has_instances);
            let machine = &mut *self.machine;
            let all = lemmas.into_iter().fold(Term::TRUE, |all, lemma| machine.terms.and(all, lemma));
            self.whole = self.whole.take().and_then(|whole| machine.solver.assume(&mut machine.terms, &whole, all));
            path = match self.check(&path, all) {
                Ok(path) => path,
                Err(decided) => return decided,
            };
            if depth == Depth::Matching {
                self.whole = Some(path.clone());
            }
        }
        Refined::Endless
    }

    /// Also gives whether any is an instance. There is no answer if a quantifier is too hard to evaluate.
    fn broken_lemmas(&mut self, path: &Path, depth: Depth) -> Option<(Vec<Term>, bool)> {
        let (machine, made) = (&mut *self.machine, &mut self.instances);
        let parts = machine.ground_parts(path.conditions());
        machine.other_effort += 10 * parts.len() as u64;
        let mut reads = machine.reads_in(path, &parts);
        let mut lemmas = std::mem::take(&mut reads.broken);
        let counterexamples = machine.counterexamples(path, &parts, made);
        if !counterexamples.is_empty() {
            lemmas.extend(counterexamples);
            return Some((lemmas, false));
        }
        let (claims, agreements) = (machine.claims(path, &parts, &reads), lemmas.len());
        for claim in &claims {
            lemmas.extend(machine.matched_instances(path, &parts, &reads, claim, made));
        }
        if depth == Depth::Complete && lemmas.is_empty() {
            let found: Vec<_> = claims.iter().map(|claim| machine.searched_instances(path, claim, made)).collect();
            lemmas.extend(found.iter().flatten().flatten());
            if lemmas.is_empty() && found.contains(&None) {
                return None;
            }
        }
        let has_instances = lemmas.len() > agreements;
        Some((lemmas, has_instances))
    }

    fn check(&mut self, path: &Path, condition: Term) -> Result<Path, Refined> {
        match self.machine.solver.check(&mut self.machine.terms, path, condition, BUDGET) {
            Answer::Sat(path) => Ok(path),
            Answer::Unsat => Err(Refined::Impossible),
            Answer::Unknown(path) => Err(Refined::Hard(path)),
        }
    }

    /// The path with as many of its variables near zero as is easy, and not below it where that will do.
    fn narrow(&mut self, mut path: Path, magnitude: u128) -> Path {
        let machine = &mut *self.machine;
        let mut variables = machine.ground_parts(path.conditions());
        variables.retain(|&part| machine.is_plain_variable(part) && machine.terms.bits(part) >= 8);
        for variable in variables.into_iter().take(MOST_NARROWED_VARIABLES) {
            let raised = machine.terms.binary_constant(BinaryOp::Add, variable, magnitude);
            for (term, most) in [(variable, magnitude), (raised, 2 * magnitude), (variable, 127)] {
                let is_small = machine.terms.test_constant(TestOp::ULt, term, most + 1);
                if let Answer::Sat(small) = machine.solver.check(&mut machine.terms, &path, is_small, SMALL_BUDGET) {
                    path = small;
                    break;
                }
            }
        }
        path
    }
}
