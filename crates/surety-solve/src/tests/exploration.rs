//! Random explorations over small variables. Every answer, fact and selector is compared with enumeration.

use super::*;

/// A solver, with every input that its variables allow.
struct World {
    terms: Terms,
    solver: Solver,
    generator: Generator,
    variables: Vec<Term>,
    inputs: Vec<(Model, Evaluator)>,
    budget: Budget,
    /// Whether the layers in use must decide everything.
    is_complete: bool,
    /// Paths that exclude each other, each with the inputs that take it.
    states: Vec<(Path, Vec<usize>)>,
}

impl World {
    fn new(mut random: Rng, layers: Layers, budget: Budget) -> Self {
        let mut terms = Terms::new();
        let (count, bits) = random.choice([(1, 8), (2, 4), (2, 5), (3, 3), (4, 2)]).unwrap();
        let mut assignments = vec![Vec::new()];
        let mut variables = Vec::new();
        for name in 0..count {
            let value = edgy_value(&mut random, bits);
            let domain = domain_around(&mut random, bits, value);
            let variable = terms.variable(name, domain);
            let values = (0..=mask(bits)).filter(|&value| domain.contains(value));
            assignments = values
                .flat_map(|value| assignments.iter().map(move |rest| [&rest[..], &[(variable, value)]].concat()))
                .collect();
            variables.push(variable);
            // Unused variables in between make two of the used ones share a signature bit.
            if random.u8(..8) == 0 {
                super::variables::<127>(&mut terms, 16);
            }
        }
        let inputs: Vec<_> =
            assignments.into_iter().map(|values| (assign(&terms, values), Evaluator::default())).collect();
        Self {
            states: vec![(Path::default(), (0..inputs.len()).collect())],
            generator: Generator::new(random, bits, &variables),
            solver: solver_with(layers),
            is_complete: (layers.blasting || layers.enumeration) && budget == AMPLE,
            terms,
            variables,
            inputs,
            budget,
        }
    }

    fn step(&mut self) {
        let (mut path, taken) = self.states.swap_remove(self.generator.random.usize(..self.states.len()));
        let condition = self.generator.condition(&mut self.terms);
        let (yes, no): (Vec<_>, Vec<_>) = taken.iter().partition(|&&input| self.value(input, condition) != 0);
        match self.generator.random.u8(..12) {
            0..4 => {
                let [a, b] = self.solver.branch(&mut self.terms, &path, condition, self.budget);
                if self.is_complete && path.is_witnessed() {
                    assert!(a.iter().chain(&b).all(Path::is_witnessed));
                }
                self.keep(a, yes);
                self.keep(b, no);
            }
            4 => {
                let negation = self.terms.not(condition);
                for (condition, taken) in [(condition, yes), (negation, no)] {
                    let side = self.solver.assume(&mut self.terms, &path, condition);
                    self.keep(side, taken);
                }
            }
            5 | 6 => match self.check(&path, condition, &yes) {
                Some(side) if self.generator.random.u8(..3) == 0 => self.keep(Some(side), yes),
                _ => self.keep(Some(path), taken),
            },
            7 => {
                let term = self.generator.word(&mut self.terms);
                let range = self.solver.remember(&self.terms, &mut path, term);
                assert!(taken.iter().all(|&input| range.contains(self.value(input, term))));
                self.keep(Some(path), taken);
            }
            8 => {
                let (term, bits) = (self.generator.word(&mut self.terms), self.generator.bits);
                let hull =
                    taken.iter().map(|&input| Range::constant(bits, self.value(input, term))).reduce(|a, b| a.join(b));
                self.solver.learn(&self.terms, &mut path, term, hull.unwrap_or(Range::constant(bits, 0)));
                self.keep(Some(path), taken);
            }
            _ => self.merge(path, taken),
        }
    }

    fn check(&mut self, path: &Path, condition: Term, taken: &[usize]) -> Option<Path> {
        let side = match self.solver.check(&mut self.terms, path, condition, self.budget) {
            Answer::Sat(side) => Some(side).inspect(|side| assert!(side.is_witnessed())),
            Answer::Unknown(side) => Some(side).inspect(|side| assert!(!side.is_witnessed() && !self.is_complete)),
            Answer::Unsat => None,
        };
        self.verify(side.as_ref(), taken);
        side
    }

    fn merge(&mut self, a: Path, on_a: Vec<usize>) {
        let Some((b, on_b)) = self.states.pop() else { return self.keep(Some(a), on_a) };
        let (union, selector) = self.solver.merge(&mut self.terms, &a, &b);
        assert!(on_a.iter().all(|&input| self.value(input, selector) == 1));
        assert!(on_b.iter().all(|&input| self.value(input, selector) == 0));
        assert_eq!(union.is_witnessed(), a.is_witnessed() || b.is_witnessed());
        self.generator.conditions.push(selector);
        self.keep(Some(union), [on_a, on_b].concat());
    }

    fn keep(&mut self, path: Option<Path>, taken: Vec<usize>) {
        self.verify(path.as_ref(), &taken);
        self.states.extend(path.map(|path| (path, taken)));
    }

    fn verify(&mut self, path: Option<&Path>, taken: &[usize]) {
        let Some(path) = path else { return assert!(taken.is_empty(), "a feasible path was refuted") };
        for term in (0..self.terms.len() as u32).map(Term::from_index) {
            if path.facts.get(term).is_some() || self.generator.random.u8(..8) == 0 {
                let range = self.solver.range(&self.terms, path, term);
                let holds = taken.iter().all(|&input| range.contains(self.value(input, term)));
                assert!(holds, "{} is not in {range:?}", self.terms.display(term));
            }
        }
        let mut takes_path = vec![false; self.inputs.len()];
        taken.iter().for_each(|&input| takes_path[input] = true);
        for (input, is_taken) in takes_path.into_iter().enumerate() {
            assert_eq!(path.steps.iter().all(|step| self.value(input, step.condition) != 0), is_taken);
            let mut subjects = path.subjects().into_iter().flat_map(|subjects| subjects.iter());
            let meets_subjects = subjects
                .all(|subject| path.facts.stored(&self.terms, subject.term).contains(self.value(input, subject.term)));
            assert!(meets_subjects == is_taken || path.is_contradictory(), "the subjects do not describe the path");
        }
        if path.is_witnessed() {
            let witness: Vec<_> = self
                .variables
                .iter()
                .map(|&term| (term, self.solver.value(&self.terms, path, term).unwrap()))
                .collect();
            let is_witness = |&input: &usize| witness.iter().all(|&(term, value)| self.value(input, term) == value);
            assert!(taken.iter().any(is_witness), "the model does not take the path");
        }
    }

    fn value(&mut self, input: usize, term: Term) -> u128 {
        let (model, evaluator) = &mut self.inputs[input];
        evaluator.value(&self.terms, model, term)
    }
}

fn explore(layers: Layers, budget: Budget) {
    for random in rounds(60) {
        let mut world = World::new(random, layers, budget);
        for _ in 0..40 {
            if !world.states.is_empty() {
                world.step();
            }
        }
    }
}

#[test]
fn all_layers() {
    explore(ALL_LAYERS, AMPLE);
}

#[test]
fn all_layers_without_budget() {
    explore(ALL_LAYERS, Budget { conflicts: 0 });
}

#[test]
fn ranges_alone() {
    explore(NO_LAYERS, SMALL);
}

#[test]
fn enumeration_alone() {
    explore(Layers { enumeration: true, ..NO_LAYERS }, AMPLE);
}

#[test]
fn repair_alone() {
    explore(Layers { repair: true, ..NO_LAYERS }, SMALL);
}

#[test]
fn arithmetic_alone() {
    explore(Layers { arithmetic: true, ..NO_LAYERS }, SMALL);
}

#[test]
fn blasting_alone() {
    explore(Layers { blasting: true, ..NO_LAYERS }, AMPLE);
}

#[test]
fn a_lemma_lets_no_search_disturb_another_slice() {
    let (mut terms, mut solver) = (Terms::new(), solver_with(Layers { arithmetic: true, ..NO_LAYERS }));
    let [a, b, c, d] = variables(&mut terms, 32);
    let larger = terms.or(a, c);
    let (sum, seven) = (terms.add(c, d), terms.constant(32, 7));
    let (has_sum, is_ordered) = (terms.eq(sum, seven), terms.ult(d, c));
    let [unrelated, impossible, last] = [terms.and(has_sum, is_ordered), terms.ult(larger, a), terms.ult(b, a)];
    let Answer::Sat(path) = decide(&mut solver, &mut terms, &[unrelated], SMALL) else { panic!("4 and 3 will do") };
    let [None, Some(path)] = solver.branch(&mut terms, &path, impossible, SMALL) else { panic!("or never lowers") };
    let Answer::Sat(path) = solver.check(&mut terms, &path, last, SMALL) else { panic!("b can be below a") };
    assert_eq!(solver.value(&terms, &path, unrelated), Some(1));
}
