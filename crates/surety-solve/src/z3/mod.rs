//! Layer 5: the Z3 program, for chains of division and products that are easy over the integers, for quantifiers, and
//! for Horn clauses.
//!
//! Only a plain `unsat` from a run that ends well is a refutation. Everything else that Z3 may do is no answer.

mod affine;
pub(crate) mod encode;
mod expression;
mod formula;
pub mod horn;
mod process;
pub(crate) mod quantified;
mod script;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use ethnum::I256;
use surety_term::{Terms, concrete};

use self::encode::{Encoding, cone, encode};
use self::process::Failure;
use crate::blast::is_wide_arithmetic;
use crate::query::{Query, Verdict};
use crate::solver::Budget;

pub(crate) struct Z3 {
    pub program: PathBuf,
    /// Whether a query called for the program and it was not found.
    pub is_missing: bool,
    pub effort: u64,
    deadline: Option<Instant>,
    /// How many runs in a row have crashed or hung.
    breakdowns: u32,
}

/// One of Z3's solvers for arithmetic. Z3 counts its own steps, so a limit on them gives the same answer every time.
#[derive(Clone, Copy)]
struct Method {
    solver: u8,
    effort_per_step: u64,
}

/// The older solver is several times faster on chains of division by constants, but fails on products.
const LINEAR: Method = Method { solver: 2, effort_per_step: 10 };
const NONLINEAR: Method = Method { solver: 6, effort_per_step: 70 };
const EFFORT_PER_CONFLICT: u64 = 8_000;
const EFFORT_PER_RUN: u64 = 1_500_000;
/// Z3 does not count all of its work, so a run is ended once it has taken many times as long as its steps should.
const MAX_NANOSECONDS_PER_EFFORT: u64 = 200;
const GRACE: Duration = Duration::from_secs(2);
const MAX_BREAKDOWNS: u32 = 3;

impl Z3 {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self { program: "z3".into(), is_missing: false, effort: 0, deadline, breakdowns: 0 }
    }

    pub fn solve(&mut self, terms: &mut Terms, query: &Query, budget: Budget) -> Verdict {
        if self.is_missing || self.breakdowns == MAX_BREAKDOWNS {
            return Verdict::Unknown;
        }
        let cone = cone(terms, query);
        self.effort += 10 * cone.len() as u64;
        if !cone.iter().any(|&term| is_wide_arithmetic(terms, term)) {
            return Verdict::Unknown;
        }
        let encoding = encode(terms, query, &cone);
        let method = if encoding.script.is_nonlinear { NONLINEAR } else { LINEAR };
        let allowed = budget.conflicts.saturating_mul(EFFORT_PER_CONFLICT);
        let steps = u32::try_from(allowed / method.effort_per_step).unwrap_or(u32::MAX).max(1);
        let output = self.run(commands(&encoding, method), steps, method.effort_per_step);
        output.and_then(|output| verdict(terms, encoding, &output)).unwrap_or(Verdict::Unknown)
    }

    /// What Z3 prints in at most so many of its steps. The commands must ask for `:rlimit` straight after their answer.
    fn run(&mut self, commands: String, steps: u32, effort_per_step: u64) -> Option<String> {
        if self.is_missing || self.breakdowns == MAX_BREAKDOWNS {
            return None;
        }
        let effort_of = |taken: u32| EFFORT_PER_RUN + effort_per_step * u64::from(taken.min(steps));
        let latest = Instant::now() + GRACE + Duration::from_nanos(effort_of(steps) * MAX_NANOSECONDS_PER_EFFORT);
        let deadline = self.deadline.map_or(latest, |deadline| deadline.min(latest));
        match process::run(&self.program, format!("(set-option :rlimit {steps})\n{commands}"), deadline) {
            Ok(output) => {
                self.breakdowns = 0;
                self.effort += effort_of(steps_taken(&output).unwrap_or(steps));
                steps_taken(&output).map(|_| output)
            }
            Err(Failure::Missing) => {
                self.is_missing = true;
                None
            }
            Err(Failure::Broken) => {
                self.breakdowns += 1;
                self.effort += effort_of(steps);
                None
            }
        }
    }
}

fn commands(encoding: &Encoding, method: Method) -> String {
    let names: String = encoding.variables.iter().map(|(_, value)| format!(" {value}")).collect();
    let (script, solver) = (&encoding.script.text, method.solver);
    format!(
        "(set-option :smt.arith.solver {solver})\n{script}\
         (check-sat-using (then simplify propagate-values solve-eqs smt))\n\
         (get-info :rlimit)\n(get-value (0{names}))\n"
    )
}

/// The second line, which also shows that Z3 went on after its answer.
fn steps_taken(output: &str) -> Option<u32> {
    let count: u64 = output.lines().nth(1)?.trim().strip_prefix("(:rlimit ")?.strip_suffix(')')?.parse().ok()?;
    Some(count.try_into().unwrap_or(u32::MAX))
}

/// Z3 reports a command that it refuses and carries on without it, so an answer counts only on the first line.
fn verdict(terms: &Terms, encoding: Encoding, output: &str) -> Option<Verdict> {
    let mut lines = output.lines();
    match lines.next()?.trim() {
        "unsat" => Some(Verdict::Unsat(encoding.premises)),
        "sat" => {
            let mut words =
                lines.skip(1).flat_map(|line| line.split(['(', ')', ' '])).filter(|word| !word.is_empty()).skip(2);
            let values = encoding.variables.iter().map(|&(variable, _)| {
                let value = match words.nth(1)? {
                    "-" => -words.next()?.parse::<I256>().ok()?,
                    digits => digits.parse().ok()?,
                };
                Some((variable, value.as_u128() & concrete::mask(terms.bits(terms.variable_term(variable)))))
            });
            values.collect::<Option<_>>().map(Verdict::Candidate)
        }
        _ => None,
    }
}
