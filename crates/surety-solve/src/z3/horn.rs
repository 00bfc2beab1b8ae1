//! Horn clauses over the integers, for Z3's Spacer. Its solution is a suggestion, which the caller has to check.

use std::fmt::Write;

use surety_term::{Term, Terms};

use super::encode::{Reading, cone, encode_and_read};
use super::expression::Expression;
pub use super::formula::Formula;
use crate::path::Path;
use crate::query::Query;
use crate::solver::Solver;
use crate::support::Signature;

const EFFORT_PER_STEP: u64 = 30;
const MOST_GOALS: u64 = 400;
/// Inlining or slicing a predicate would leave quantifiers in its solution.
const PREAMBLE: &str = "(set-logic HORN)\n(set-option :fp.engine spacer)\n(set-option :fp.xform.slice false)\n\
                        (set-option :fp.xform.inline_linear false)\n(set-option :fp.xform.inline_eager false)\n";

/// How a predicate reads the bits of an argument.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub bits: u8,
    pub is_signed: bool,
}

/// That a predicate, by its index, holds of some terms of at most 64 bits.
#[derive(Clone)]
pub struct Application {
    pub predicate: usize,
    pub arguments: Vec<Term>,
}

/// The premise and the path imply the conclusion. With no conclusion, they contradict each other.
pub struct Clause {
    pub premise: Option<Application>,
    pub path: Path,
    pub conclusion: Option<Application>,
}

impl Solver {
    /// For each predicate, the conjuncts of a formula that Z3 takes to satisfy the clauses.
    pub fn solve_horn_clauses(
        &mut self,
        terms: &mut Terms,
        predicates: &[Vec<Parameter>],
        clauses: &[Clause],
        effort: u64,
    ) -> Option<Vec<Vec<Formula>>> {
        let mut commands = PREAMBLE.to_owned();
        for (index, parameters) in predicates.iter().enumerate() {
            writeln!(commands, "(declare-fun p{index} ({}) Bool)", "Int ".repeat(parameters.len())).ok()?;
        }
        for clause in clauses {
            commands += &assertion(terms, predicates, clause)?;
        }
        commands += "(check-sat)\n(get-info :rlimit)\n(get-model)\n";
        // Z3 takes zero for no limit.
        let steps = u32::try_from(effort / EFFORT_PER_STEP).unwrap_or(u32::MAX).max(1);
        let output = self.search.thorough.z3.run(commands, steps, EFFORT_PER_STEP)?;
        let parsed = Expression::parse_all(&output)?;
        let [answer, _, model] = &parsed[..] else { return None };
        let definitions = model.list().filter(|_| answer.atom() == Some("sat"))?;
        let solution = predicates.iter().enumerate().map(|(index, parameters)| {
            definitions.iter().find_map(|definition| conjuncts(definition, &format!("p{index}"), parameters))
        });
        Some(solution.map(Option::unwrap_or_default).collect())
    }
}

fn assertion(terms: &mut Terms, predicates: &[Vec<Parameter>], clause: &Clause) -> Option<String> {
    let mut wanted = Vec::new();
    for application in clause.premise.iter().chain(&clause.conclusion) {
        let reading = |parameter: &Parameter| if parameter.is_signed { Reading::Signed } else { Reading::Unsigned };
        wanted.extend(application.arguments.iter().copied().zip(predicates[application.predicate].iter().map(reading)));
    }
    let mut query = Query::slice(terms, &clause.path, &clause.path, Signature::MAX, MOST_GOALS);
    query.lemmas = wanted.iter().map(|&(term, _)| query.fact(terms, term)).collect();
    let cone = cone(terms, &query);
    let (encoding, integers) = encode_and_read(terms, &query, &cone, &wanted);
    let mut integers = integers.into_iter();
    let [premise, conclusion] = [&clause.premise, &clause.conclusion].map(|application| {
        let Application { predicate, arguments } = application.as_ref()?;
        let arguments: String = integers.by_ref().take(arguments.len()).map(|integer| format!(" {integer}")).collect();
        Some(if arguments.is_empty() { format!("p{predicate}") } else { format!("(p{predicate}{arguments})") })
    });
    let (mut variables, mut conditions) = (String::from("(unused Int)"), premise.unwrap_or_default());
    for command in Expression::parse_all(&encoding.script.text)? {
        match command.application()? {
            ("declare-const", [name, sort]) => write!(variables, " ({name} {sort})").ok()?,
            ("assert", [condition]) => write!(conditions, " {condition}").ok()?,
            _ => return None,
        }
    }
    let conclusion = conclusion.as_deref().unwrap_or("false");
    Some(format!("(assert (forall ({variables}) (=> (and true {conditions}) {conclusion})))\n"))
}

/// There is no answer unless this defines the predicate `name`.
fn conjuncts(definition: &Expression, name: &str, parameters: &[Parameter]) -> Option<Vec<Formula>> {
    let ("define-fun", [defined, declared, _, body]) = definition.application()? else { return None };
    let names: Vec<&str> = declared.list()?.iter().filter_map(|pair| Some(pair.application()?.0)).collect();
    (defined.atom() == Some(name)).then(|| Formula::conjuncts(body, &names, parameters))
}
