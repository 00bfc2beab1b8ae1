//! A conversation with the Z3 program. Only a plain `sat` or `unsat` is an answer.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use surety_process::Child;

use crate::smt::{Logic, Script};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    Sat,
    Unsat,
    Unknown,
}

/// How hard Z3 tries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effort {
    Quick,
    Thorough,
}

pub(crate) struct Z3 {
    effort: Effort,
    /// Started on first use.
    process: Option<Process>,
    /// What it has failed to answer, which it would fail again.
    unanswered: Vec<Digest>,
}

struct Process {
    _child: Child,
    questions: Sender<String>,
    answers: Receiver<String>,
}

type Digest = [u8; 32];

/// Functions of one program have most of their small claims in common.
static ANSWERS: Mutex<BTreeMap<Digest, Answer>> = Mutex::new(BTreeMap::new());
const MOST_ANSWERS: usize = 1 << 20;
const LONGEST_ANSWER: u64 = 1 << 12;
const QUICK_STEPS: u32 = 400_000;

pub fn is_z3_installed() -> bool {
    surety_process::run(Command::new("z3").arg("-version")).is_ok_and(|output| output.status.success())
}

impl Z3 {
    pub fn new(effort: Effort) -> Z3 {
        Z3 { effort, process: None, unanswered: Vec::new() }
    }

    pub fn ask(&mut self, script: &Script, time: Duration) -> Answer {
        let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
        let digest = blake3::hash(script.text.as_bytes()).into();
        if let Some(&answer) = answers().get(&digest) {
            return answer;
        }
        if time.is_zero() || self.unanswered.contains(&digest) {
            return Answer::Unknown;
        }
        let line = self.converse(format!("(push)\n{}{}\n(pop)\n", script.text, self.command(script.logic)), time);
        let answer = match line.as_deref().map(str::trim) {
            Some("sat") => Answer::Sat,
            Some("unsat") => Answer::Unsat,
            _ => {
                // Z3 goes on after an error, and after a limit may refuse commands, so no later line would be its due.
                self.process = None;
                self.unanswered.push(digest);
                return Answer::Unknown;
            }
        };
        let mut answers = answers();
        if answers.len() == MOST_ANSWERS {
            answers.clear();
        }
        answers.insert(digest, answer);
        answer
    }

    fn command(&self, logic: Logic) -> &'static str {
        match (logic, self.effort) {
            (Logic::Floats, _) => "(check-sat-using qffpbv)",
            (_, Effort::Quick) => "(check-sat)",
            (Logic::Bits, _) => "(check-sat-using qfbv)",
            // The older solver is the faster on chains of division by constants, but fails on products.
            (Logic::Linear, _) => {
                "(check-sat-using (then simplify propagate-values solve-eqs (! smt :arith.solver 2)))"
            }
            (Logic::Nonlinear, _) => "(check-sat-using (then simplify propagate-values solve-eqs smt))",
        }
    }

    fn converse(&mut self, question: String, time: Duration) -> Option<String> {
        if self.process.is_none() {
            self.process = Process::start(self.effort);
        }
        let process = self.process.as_ref()?;
        process.questions.send(question).ok()?;
        process.answers.recv_timeout(time).ok()
    }
}

impl Process {
    fn start(effort: Effort) -> Option<Process> {
        let steps = if effort == Effort::Quick { QUICK_STEPS } else { 1000 * QUICK_STEPS };
        let mut command = Command::new("z3");
        command.args(["-in", "-smt2", "-memory:2048", &format!("rlimit={steps}")]).stderr(Stdio::null());
        let (child, mut input, output) = Child::spawn_with_pipes(&mut command).ok()?;
        let ((questions, asked), (answered, answers)) = (mpsc::channel::<String>(), mpsc::channel());
        let mut output = BufReader::new(output);
        // Either pipe can block for ever, so they have a thread, which ends when the process does.
        let relay = move || {
            asked.into_iter().try_for_each(|question| {
                let mut line = String::new();
                input.write_all(question.as_bytes()).ok()?;
                output.by_ref().take(LONGEST_ANSWER).read_line(&mut line).ok()?;
                answered.send(line).ok()
            })
        };
        std::thread::Builder::new().spawn(relay).ok()?;
        Some(Process { _child: child, questions, answers })
    }
}
