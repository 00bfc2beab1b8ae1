//! One Z3 process, which answers every question of a run.

use super::{Model, Term, Terms};
use num_bigint::BigInt;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use surety_process::Child;

/// No one method settles all nonlinear questions, so each gets a turn in each round.
const METHODS: [&str; 4] = [
    "(check-sat)",
    "(check-sat-using (then simplify propagate-values solve-eqs (using-params smt :arith.solver 2 :random_seed SEED)))",
    "(check-sat-using (then simplify propagate-values solve-eqs (using-params qfnra-nlsat :seed SEED)))",
    "(check-sat-using (then (using-params simplify :som true) solve-eqs (using-params smt :arith.solver 6 :random_seed SEED)))",
];
/// What a turn may spend in the first round, in Z3's own count of steps. It doubles with each round.
const FIRST_BUDGET: u64 = 100_000;
/// Some nonlinear work is not counted, so a turn also ends when it has taken far longer than its budget should.
const FIRST_PATIENCE: Duration = Duration::from_millis(500);
/// How long Z3 may take to notice that its time is over, before it is replaced.
const GRACE: Duration = Duration::from_secs(2);
const END: &str = "end-of-answer";

pub struct Solver {
    limit: Duration,
    /// It starts with the first question.
    process: Option<Process>,
}

#[derive(Debug, thiserror::Error)]
pub enum SolverError {
    #[error("{0}; install Z3 with `apt-get install z3`, `brew install z3` or `pip install z3-solver`")]
    Start(surety_process::Error),
    #[error("z3 ended without an answer")]
    Ended,
}

pub enum Answer {
    /// A solution, which has been checked by evaluation.
    Sat(Model),
    Unsat,
    Unknown,
}

/// How many rounds a question is worth.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Only an explanation depends on it.
    Glance = 1,
    /// It is one of many ways to a verdict.
    Search = 4,
    /// A verdict depends on it.
    Full = 15,
}

struct Process {
    input: ChildStdin,
    replies: Receiver<String>,
    has_answered: bool,
    _child: Child,
}

impl Solver {
    /// `limit` is the most time that one question may take.
    pub fn new(limit: Duration) -> Solver {
        Solver { limit, process: None }
    }

    /// Whether some values of the unknowns make `goal` true.
    pub(crate) fn ask(&mut self, terms: &Terms, goal: Term, effort: Effort) -> Result<Answer, SolverError> {
        if goal == Term::FALSE {
            return Ok(Answer::Unsat);
        }
        let (question, unknowns) = terms.script(goal);
        let values = if unknowns.is_empty() { String::new() } else { format!("(get-value ({}))", unknowns.join(" ")) };
        let start = Instant::now();
        for (round, method) in (0..effort as u32).flat_map(|round| METHODS.map(|method| (round, method))) {
            let patience = self.limit.saturating_sub(start.elapsed()).min(FIRST_PATIENCE * (1 << round));
            // Z3 takes a time of zero for no limit.
            if patience.as_millis() == 0 {
                break;
            }
            let (budget, method) = (FIRST_BUDGET << round, method.replace("SEED", &round.to_string()));
            let script = format!(
                "(push){question}(set-option :rlimit {budget})(set-option :timeout {}){method}\
                 (set-option :rlimit 0)(set-option :timeout 4294967295){values}(pop)(echo \"{END}\")\n",
                patience.as_millis()
            );
            // An error before the verdict comes first in the reply, and so voids it.
            match self.exchange(&script, patience + GRACE)?.split_once('\n') {
                Some(("unsat", _)) => return Ok(Answer::Unsat),
                Some(("sat", values)) => match terms.evaluate(&read_values(values)) {
                    Some(model) if model.holds(goal) => return Ok(Answer::Sat(model)),
                    _ => {}
                },
                Some(("unknown", _)) => {}
                _ => self.process = None,
            }
        }
        Ok(Answer::Unknown)
    }

    /// The reply, which is empty if Z3 hangs or crashes on this question.
    fn exchange(&mut self, script: &str, patience: Duration) -> Result<String, SolverError> {
        let process = match &mut self.process {
            Some(process) => process,
            absent => absent.insert(Process::start()?),
        };
        // If this fails the process has ended, which the reader reports.
        let _ = process.input.write_all(script.as_bytes());
        loop {
            match process.replies.recv_timeout(patience) {
                Ok(_) if !process.has_answered => process.has_answered = true,
                Err(RecvTimeoutError::Disconnected) if !process.has_answered => return Err(SolverError::Ended),
                reply => return Ok(reply.unwrap_or_default()),
            }
        }
    }
}

impl Process {
    fn start() -> Result<Process, SolverError> {
        let mut command = Command::new("z3");
        command.args(["-in", "-smt2", "-memory:4096"]).stderr(Stdio::null());
        if std::env::var_os("GLIBC_TUNABLES").is_none() {
            // Z3 spends most of its start on page faults. Huge pages save a third of a short run.
            command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216");
        }
        let (child, mut input, output) = Child::spawn_with_pipes(&mut command).map_err(SolverError::Start)?;
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            let mut reply = String::new();
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                if line.trim_matches('"') != END {
                    reply.extend([&line, "\n"]);
                } else if sender.send(std::mem::take(&mut reply)).is_err() {
                    break;
                }
            }
        });
        // The reply to this tells a program that cannot run from one that crashes on a hard question.
        let _ = writeln!(input, "(echo \"{END}\")");
        Ok(Process { input, replies, has_answered: false, _child: child })
    }
}

/// Reads `((t3 1) (t4 (- 2)) (t5 true))`.
fn read_values(text: &str) -> HashMap<&str, BigInt> {
    let mut words = text.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|word| !word.is_empty());
    let pair = || {
        let name = words.next()?;
        let value = match words.next()? {
            "true" => BigInt::from(1),
            "false" => BigInt::ZERO,
            "-" => -words.next()?.parse::<BigInt>().ok()?,
            digits => digits.parse().ok()?,
        };
        Some((name, value))
    };
    std::iter::from_fn(pair).collect()
}
