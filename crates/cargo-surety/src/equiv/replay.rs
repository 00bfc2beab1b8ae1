//! Turns an input that the engine distrusts into a divergence, by running each side's real build on it.

use super::decide::{Job, located};
use super::report::{Class, Divergence, Outcome, Sides, Verdict};
use anyhow::{Context, bail};
use std::time::Instant;
use surety_engine::{Failure, Settings};
use surety_ir::Program;
use surety_rust::ReplayLimits;
use surety_rust::pair::{self, Difference, Pair, Pairs, Run, SIDES, Setup};

/// An input, and what each side does with it.
pub struct Evidence {
    pub witness: Vec<String>,
    pub divergence: Divergence,
    pub is_replayed: bool,
}

/// How one side ends in the engine.
enum Walk {
    /// It returns, panics or ends the process.
    Defined,
    Undefined {
        kind: String,
        what: String,
    },
    /// The engine cannot follow it, so it must not be run.
    Lost,
}

impl Walk {
    fn overruns(&self) -> bool {
        matches!(self, Walk::Undefined { kind, .. } if kind == "bounds" || kind == "invalid-pointer")
    }
}

impl Job<'_> {
    /// Fails with what speaks against the divergence.
    pub fn confirm(&self, pair: &Pair, settings: &Settings, setup: Setup, tape: &[u128]) -> anyhow::Result<Evidence> {
        let program = self.build.program(setup)?;
        let walks = [self.walk(&program, settings, 0, tape)?, self.walk(&program, settings, 1, tape)?];
        let witness =
            self.run(pair.leader, setup)?.inputs(tape).context("a difference was found, but cannot be replayed")?;
        let replay = |side: usize| match walks[side] {
            Walk::Lost => Ok(None),
            _ => anyhow::Ok(Some(self.run(side, setup)?.replay(tape)?)),
        };
        let outcomes = [replay(0), replay(1)].map(|it| it.context("a difference was found, but cannot be replayed"));
        let [left, right] = outcomes;
        let outcomes = [left?, right?];
        let mut texts = [0, 1].map(|side| match &outcomes[side] {
            Some(outcome) => describe(outcome, outcomes[1 - side].as_ref()),
            None => "was not run, as it has no model".to_owned(),
        });
        let input = if witness.is_empty() { "the only input".to_owned() } else { witness.join(", ") };

        let mut undefined = None;
        for (side, walk) in walks.iter().enumerate().rev() {
            let Walk::Undefined { what, .. } = walk else { continue };
            if let Some((name, size)) = pair.guessed.first().filter(|_| walk.overruns()) {
                bail!("`{name}` was taken to point to {size}, and {what}; give its size under `inputs` in --config");
            }
            if let Some(name) = pair.doubtful.first().filter(|_| walks.iter().all(Walk::overruns)) {
                bail!(
                    "the size of `{name}` was guessed, and both sides overrun for {input}: {what}; \
                     give its size under `inputs` in --config"
                );
            }
            let is_seen = matches!(outcomes[side], Some(pair::Outcome::Faulted(_) | pair::Outcome::Panicked { .. }));
            texts[side] =
                format!("undefined behaviour: {what}; natively, {}{}", if is_seen { "" } else { "it " }, texts[side]);
            undefined = Some((Class::UndefinedBehaviour, Some(side), is_seen));
        }
        let shown = match &outcomes {
            [Some(left), Some(right)] => classify([left, right], setup).map(|(class, side)| (class, side, true)),
            _ => None,
        };
        let Some((class, side, is_replayed)) = undefined.or(shown) else {
            let [left, right] = texts.map(|text| text.replace('\n', ", "));
            bail!("a difference was predicted for {input}, but natively the left {left} and the right {right}");
        };
        Ok(Evidence { witness, divergence: divergence(class, side, texts), is_replayed })
    }

    pub fn divergent(&self, pair: &Pair, Evidence { mut witness, divergence, is_replayed }: Evidence) -> Outcome {
        // A side that does not return leaves no record of its calls.
        let both_return = matches!(divergence.class, Class::Calls | Class::Value | Class::Memory);
        for (input, [left, right]) in pair.seams.iter().filter(|_| both_return) {
            let calls = |outcome: &str, name: &str| outcome.contains(&format!("calls {name}("));
            if !calls(&divergence.outcomes.left, left) && !calls(&divergence.outcomes.right, right) {
                witness.retain(|entry| !entry.starts_with(&format!("{input} = ")));
            }
        }
        Outcome {
            verdict: Verdict::Divergent,
            reason: Some(divergence.summary()),
            kinds: vec![divergence.class],
            witness,
            replayed: is_replayed,
            divergence: Some(divergence),
            assumes: self.assumes(pair),
            ..self.blank.clone()
        }
    }

    pub fn run(&self, side: usize, setup: Setup) -> anyhow::Result<Run<'_>> {
        let limits =
            ReplayLimits { memory_bytes: u64::from(self.limits.memory_mib()) << 20, ..ReplayLimits::default() };
        Ok(Run { pairs: &self.build.pairs, number: self.number, side, setup, host: self.build.host(side)?, limits })
    }

    fn walk(&self, program: &Program, settings: &Settings, side: usize, tape: &[u128]) -> anyhow::Result<Walk> {
        let entry =
            program.lookup(&Pairs::lone_entry(side, self.number)).context("internal error: a side has no entry")?;
        let settings = Settings { deadline: Some(Instant::now() + self.limits.time()), ..settings.clone() };
        let walked = surety_engine::walk(program, entry, &settings, tape);
        Ok(match walked.failures.first() {
            Some(Failure { violation: Some(violation), place, .. }) if !violation.check.is_panic => {
                let at = place.as_ref().map(|place| format!(" at {}", located(place))).unwrap_or_default();
                Walk::Undefined { kind: violation.check.kind.clone(), what: format!("{}{at}", violation.check.message) }
            }
            _ if walked.gaps.is_empty() => Walk::Defined,
            _ => Walk::Lost,
        })
    }
}

/// How two native outcomes differ, and the side that is at fault if it is one side's doing.
pub fn classify(outcomes: [&pair::Outcome; 2], setup: Setup) -> Option<(Class, Option<usize>)> {
    use pair::Outcome::{Aborted, Exited, Faulted, Panicked, Refused, Returned};
    match outcomes {
        [Refused, _] | [_, Refused] => None,
        [Faulted(_), _] => Some((Class::UndefinedBehaviour, Some(0))),
        [Panicked { .. } | Aborted | Exited { .. }, _] if setup.where_left_returns => None,
        [_, Faulted(_)] => Some((Class::UndefinedBehaviour, Some(1))),
        [Panicked { .. } | Aborted, Returned { .. } | Exited { .. }] => Some((Class::Panic, Some(0))),
        [Returned { .. } | Exited { .. }, Panicked { .. } | Aborted] => Some((Class::Panic, Some(1))),
        [Exited { .. }, Returned { .. }] => Some((Class::Exit, Some(0))),
        [Returned { .. }, Exited { .. }] => Some((Class::Exit, Some(1))),
        [Exited { status: left, .. }, Exited { status: right, .. }] if left != right => Some((Class::Exit, None)),
        [Exited { calls: Some(left), .. }, Exited { calls: Some(right), .. }] => {
            left.difference(right).map(|_| (Class::Calls, None))
        }
        [Returned { items: left, .. }, Returned { items: right, .. }] => match left.difference(right)? {
            Difference::Calls => Some((Class::Calls, None)),
            Difference::Result => Some((Class::Value, None)),
            Difference::Memory => Some((Class::Memory, None)),
        },
        _ => None,
    }
}

pub fn divergence(class: Class, side: Option<usize>, [left, right]: [String; 2]) -> Divergence {
    Divergence { class, side: side.map(|side| SIDES[side]), outcomes: Sides { left, right } }
}

/// Memory that the other side leaves the same is not mentioned.
pub fn describe(outcome: &pair::Outcome, other: Option<&pair::Outcome>) -> String {
    match outcome {
        pair::Outcome::Returned { text, .. } => {
            let is_news = |line: &&str| match other {
                Some(pair::Outcome::Returned { text, .. }) => !text.lines().any(|other| other == *line),
                _ => !(line.starts_with("the byte after ") && line.ends_with(" = 0")),
            };
            let lines: Vec<&str> = text.lines().collect();
            let (calls, rest) = lines.split_at(lines.iter().take_while(|line| line.starts_with("calls ")).count());
            let result = rest.iter().take(1).map(|line| line.replacen("result =", "returns", 1));
            let result = result.map(|it| if it == "returns ()" { "returns".to_owned() } else { it });
            let memory = rest.iter().skip(1).copied().filter(is_news).map(|line| format!("leaves {line}"));
            calls.iter().map(|&call| call.to_owned()).chain(result).chain(memory).collect::<Vec<_>>().join(", ")
        }
        pair::Outcome::Panicked { message, file, line } => format!("panics at {file}:{line}: {message}"),
        pair::Outcome::Refused => "refuses the input".to_owned(),
        pair::Outcome::Faulted(how) => how.clone(),
        pair::Outcome::Aborted => "aborts".to_owned(),
        pair::Outcome::Exited { status, text, .. } => format!("{}exits with status {status}", text.replace('\n', ", ")),
        pair::Outcome::Unlinked => "calls a function that is not defined".to_owned(),
        pair::Outcome::TimedOut => "does not end in time".to_owned(),
    }
}
