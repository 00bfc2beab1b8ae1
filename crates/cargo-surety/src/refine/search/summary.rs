//! What a clause comes to in one case, as terms. Each is worked out once.

use super::Doubt;
use super::tapes::{Lengths, Places, Tape};
use std::collections::HashMap;
use std::rc::Rc;
use surety_clang::cpp::{self, Clause, Compiled, INDICES, Layout};
use surety_engine::Check;
use surety_engine::GapKind;
use surety_engine::evaluator::{Caps, Conclusion, End, Evaluator, World};
use surety_term::{Range, Term, Terms, TestOp};

/// Making a value takes few paths, whatever its size.
const CAPS_OF_MAKING: Caps = Caps { turns: u32::MAX / 8, effort: 200_000_000 };
/// The kind of failure with which the harness says that a bare index has left its range.
const OUTSIDE: &str = "outside";
const MOST_WORLDS: usize = 2_000;

/// A variable with one tape, as an index into [`Summaries::inputs`].
pub type Input = usize;

#[derive(Default)]
pub struct Summary {
    /// For a clause with bare indices these may overlap, and `holds` covers only the values that were tried.
    pub holds: Vec<Term>,
    pub fails: Vec<Term>,
    pub undefined: Vec<(Check, Term)>,
    pub gaps: Vec<(Doubt, Term)>,
    /// Where a bare index is out of range.
    pub outside: Vec<Term>,
}

pub struct Summaries<'s, 'p> {
    pub evaluator: &'s mut Evaluator<'p>,
    pub compiled: &'s Compiled,
    pub inputs: Vec<(usize, Tape)>,
    /// The most effort that each clause has taken.
    pub costs: Vec<u64>,
    places: Places,
    by_words: HashMap<(usize, Vec<Term>), Input>,
    by_lengths: HashMap<(usize, Lengths), Option<Vec<Input>>>,
    worlds: HashMap<Vec<Input>, Rc<World<'p>>>,
    known: HashMap<(usize, Vec<Input>, Term, Caps), Rc<Summary>>,
}

impl<'s, 'p> Summaries<'s, 'p> {
    pub fn new(evaluator: &'s mut Evaluator<'p>, compiled: &'s Compiled) -> Self {
        Summaries {
            evaluator,
            compiled,
            inputs: Vec::new(),
            costs: vec![0; compiled.clauses.len()],
            places: Places::default(),
            by_words: HashMap::new(),
            by_lengths: HashMap::new(),
            worlds: HashMap::new(),
            known: HashMap::new(),
        }
    }

    pub fn clause(&self, number: usize) -> &'s Clause {
        self.compiled.clauses[number].as_ref().expect("only clauses that compile are searched")
    }

    pub fn layout(&self, variable: usize) -> &'s Layout {
        self.compiled.layouts[variable].as_ref().expect("only variables that can be made are searched")
    }

    /// There are none if there would be too many.
    pub fn inputs_with(&mut self, variable: usize, lengths: &Lengths) -> Option<Vec<Input>> {
        let key = (variable, lengths.clone());
        if !self.by_lengths.contains_key(&key) {
            let layout = self.layout(variable);
            let tapes = self.places.tapes(self.evaluator.terms(), variable, layout, lengths);
            let inputs = tapes.map(|tapes| tapes.into_iter().map(|tape| self.input(variable, tape)).collect());
            self.by_lengths.insert(key.clone(), inputs);
        }
        self.by_lengths[&key].clone()
    }

    pub fn input(&mut self, variable: usize, tape: Tape) -> Input {
        *self.by_words.entry((variable, tape.words.clone())).or_insert_with(|| {
            self.inputs.push((variable, tape));
            self.inputs.len() - 1
        })
    }

    pub fn longest(&self, inputs: &[Input]) -> u32 {
        inputs.iter().map(|&input| self.inputs[input].1.longest).max().unwrap_or(0)
    }

    /// A term as wide as `variable` that stands in for it, and takes at least `count` values from zero up.
    pub fn rank(&mut self, variable: Term, count: usize) -> Term {
        let (terms, bits) = (self.evaluator.terms(), count.max(2).next_power_of_two().ilog2());
        let narrow = self.places.spare(terms, [variable.index(), bits], Range::full(bits as u8));
        terms.zero_extend(narrow, terms.bits(variable))
    }

    /// What makes the tape a value of its type, as that the elements of a set ascend.
    pub fn validity(&mut self, input: Input) -> Term {
        let world = self.world(&[input]);
        self.evaluator.assumed(&world)
    }

    /// The clause in a case, for the inputs that meet `given`.
    pub fn of(&mut self, clause: usize, case: &[Input], given: Term, caps: Caps) -> Rc<Summary> {
        let key = (clause, self.mentioned(clause, case), given, caps);
        if let Some(summary) = self.known.get(&key) {
            return summary.clone();
        }
        let before = self.evaluator.effort();
        let summary = Rc::new(match self.clause(clause).indices[..] {
            [] => self.instance(clause, case, [0; 3], given, caps),
            _ => self.every_instance(clause, case, given, caps),
        });
        self.costs[clause] = self.costs[clause].max(self.evaluator.effort() - before);
        self.known.insert(key, summary.clone());
        summary
    }

    /// The values of the bare indices that are tried one by one.
    pub fn instances(&self, clause: usize, case: &[Input]) -> Vec<[u32; 3]> {
        let (reach, indices) = (self.reach(clause, case), &self.clause(clause).indices);
        let [i, j, k] = INDICES.map(|name| if indices.contains(&name) { reach } else { 1 });
        (0..i).flat_map(|i| (0..j).flat_map(move |j| (0..k).map(move |k| [i, j, k]))).collect()
    }

    pub fn instance(&mut self, clause: usize, case: &[Input], indices: [u32; 3], given: Term, caps: Caps) -> Summary {
        let indices = indices.map(|index| self.evaluator.terms().constant(32, index.into()));
        self.evaluate(clause, case, indices, given, caps)
    }

    /// Where the indices are in range beyond the values that are tried, and the clause may not hold.
    pub fn beyond_instances(&mut self, clause: usize, case: &[Input], given: Term, caps: Caps) -> Term {
        let (reach, names) = (self.reach(clause, case), &self.clause(clause).indices);
        let terms = self.evaluator.terms();
        let (mut indices, mut is_beyond) = ([terms.constant(32, 0); 3], Term::FALSE);
        for at in (0..INDICES.len()).filter(|&at| names.contains(&INDICES[at])) {
            let name = [(clause * INDICES.len() + at) as u32, u32::MAX];
            indices[at] = self.places.spare(terms, name, Range::unsigned(32, 0, i32::MAX as u128));
            let is_tried = terms.test_constant(TestOp::ULt, indices[at], reach.into());
            let is_untried = terms.not(is_tried);
            is_beyond = terms.or(is_beyond, is_untried);
        }
        let given = terms.and(given, is_beyond);
        let rest = self.evaluate(clause, case, indices, given, caps);
        let unsure = rest.undefined.iter().map(|entry| entry.1).chain(rest.gaps.iter().map(|entry| entry.1));
        any(self.evaluator.terms(), unsure.chain(rest.fails))
    }

    /// One index may be halved in its subscript. For several, that many values would cost too much.
    fn reach(&self, clause: usize, case: &[Input]) -> u32 {
        let longest = self.longest(&self.mentioned(clause, case));
        if self.clause(clause).indices.len() == 1 { 2 * longest + 2 } else { longest + 1 }
    }

    fn every_instance(&mut self, clause: usize, case: &[Input], given: Term, caps: Caps) -> Summary {
        let (mut whole, mut holds) = (Summary::default(), Term::TRUE);
        for indices in self.instances(clause, case) {
            if let Some(limit) = self.evaluator.exhausted() {
                return Summary { gaps: vec![(Doubt::Stopped(limit), Term::TRUE)], ..Summary::default() };
            }
            let one = self.instance(clause, case, indices, given, caps);
            let terms = self.evaluator.terms();
            let passes = any(terms, one.holds.into_iter().chain(one.outside));
            holds = terms.and(holds, passes);
            whole.fails.extend(one.fails);
            whole.undefined.extend(one.undefined);
            whole.gaps.extend(one.gaps);
        }
        let beyond = self.beyond_instances(clause, case, given, caps);
        let beyond = self.evaluator.terms().and(holds, beyond);
        whole.gaps.extend((beyond != Term::FALSE).then_some((Doubt::EndlessRange(clause), beyond)));
        Summary { holds: vec![holds], ..whole }
    }

    fn evaluate(&mut self, clause: usize, case: &[Input], indices: [Term; 3], given: Term, caps: Caps) -> Summary {
        let world = self.world(&self.mentioned(clause, case));
        let function = self.compiled.program.lookup(&cpp::clause_symbol(clause)).expect("a clause has its function");
        let mut summary = Summary::default();
        for End { condition, conclusion } in self.evaluator.call(&world, function, &indices, given, caps) {
            let terms = self.evaluator.terms();
            match conclusion {
                Conclusion::Returned(Some(result)) => {
                    let is_false = terms.test_constant(TestOp::Eq, result, 0);
                    let is_true = terms.not(is_false);
                    summary.holds.push(terms.and(condition, is_true));
                    summary.fails.push(terms.and(condition, is_false));
                }
                Conclusion::Returned(None) => unreachable!("a clause's function has a result"),
                Conclusion::Failed(check) if check.kind == OUTSIDE => summary.outside.push(condition),
                Conclusion::Failed(check) => summary.undefined.push((check, condition)),
                Conclusion::Gap(kind) => summary.gaps.push((Doubt::Gap(clause, kind), condition)),
            }
        }
        summary.holds.retain(|&term| term != Term::FALSE);
        summary.fails.retain(|&term| term != Term::FALSE);
        summary
    }

    fn mentioned(&self, clause: usize, case: &[Input]) -> Vec<Input> {
        let variables = &self.clause(clause).variables;
        case.iter().copied().filter(|&input| variables.contains(&self.inputs[input].0)).collect()
    }

    fn world(&mut self, inputs: &[Input]) -> Rc<World<'p>> {
        if let Some(world) = self.worlds.get(inputs) {
            return world.clone();
        }
        let program = &self.compiled.program;
        let world = Rc::new(match (inputs.split_last(), program.lookup(cpp::INITIALISER)) {
            (None, None) => World::default(),
            (None, Some(initialiser)) => self.evaluator.prepare(&World::default(), initialiser, &[], CAPS_OF_MAKING),
            (Some((&last, others)), _) => {
                let (before, (variable, tape)) = (self.world(others), &self.inputs[last]);
                let maker = program.lookup(&cpp::maker_symbol(*variable)).expect("a variable in use has its maker");
                self.evaluator.prepare(&before, maker, &tape.words, CAPS_OF_MAKING)
            }
        });
        if self.worlds.len() >= MOST_WORLDS {
            self.worlds.clear();
        }
        self.worlds.insert(inputs.to_vec(), world.clone());
        world
    }
}

impl Summary {
    /// Where the clause holds, or may.
    pub fn may_hold(&self, terms: &mut Terms) -> Term {
        any(terms, self.holds.iter().copied().chain(self.gaps.iter().map(|gap| gap.1)))
    }

    /// The gap that says that the evaluation ran out of effort, time or memory.
    pub fn stoppage(&self) -> Option<&Doubt> {
        let is_stoppage = |doubt: &&Doubt| matches!(doubt, Doubt::Gap(_, GapKind::Stopped { .. }) | Doubt::Stopped(_));
        self.gaps.iter().map(|gap| &gap.0).find(is_stoppage)
    }
}

pub fn any(terms: &mut Terms, conditions: impl IntoIterator<Item = Term>) -> Term {
    conditions.into_iter().fold(Term::FALSE, |any, condition| terms.or(any, condition))
}
