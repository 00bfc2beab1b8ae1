//! The model proposes, a judge decides, and the judge's reason is the next instruction.

use super::{Model, fenced};
use crate::terminal;
use serde::Serialize;
use std::num::NonZeroU32;
use surety_llm::Answer;

/// Of one proposal or reason that goes back to the model.
const MOST_CHARACTERS: usize = 12_000;
const LONGEST_HEADLINE: usize = 200;

pub struct Task<'a> {
    pub rules: &'a str,
    pub request: &'a str,
    /// The language of a proposal, as a Markdown fence names it.
    pub language: &'a str,
    pub rounds: NonZeroU32,
}

pub type Judgement<T> = Result<T, Rejection>;

#[derive(Clone, Debug, Serialize)]
pub struct Rejection {
    /// A verdict, or a like word for why there is none.
    pub outcome: String,
    pub reason: String,
    /// What was judged, without the prose around it.
    pub proposal: Option<String>,
}

pub struct Rounds<T> {
    /// In order. Each cost a round.
    pub rejections: Vec<Rejection>,
    pub accepted: Option<T>,
}

impl Model {
    /// Asks until `judge` accepts a proposal or the rounds run out. `pick` takes the proposal out of an answer.
    pub fn propose<T>(
        &mut self,
        task: &Task,
        pick: impl Fn(&str) -> String,
        mut judge: impl FnMut(&str) -> anyhow::Result<Judgement<T>>,
    ) -> anyhow::Result<Rounds<T>> {
        let mut rejections = Vec::new();
        for round in 1..=task.rounds.get() {
            let rejection = match self.ask(task.rules, &task.question(&rejections))? {
                Answer::Empty => Rejection::new("EMPTY", "the answer was empty"),
                Answer::Truncated => {
                    Rejection::new("TRUNCATED", "the answer was cut off at the limit on tokens, so it must be shorter")
                }
                Answer::Text(answer) => {
                    let proposal = pick(&answer);
                    match judge(&proposal)? {
                        Ok(accepted) => return Ok(Rounds { rejections, accepted: Some(accepted) }),
                        Err(rejection) => Rejection { proposal: Some(proposal), ..rejection },
                    }
                }
            };
            terminal::note(&format!("round {round} of {}: {}", task.rounds, rejection.headline()));
            rejections.push(rejection);
        }
        if rejections.iter().any(|rejection| rejection.outcome == "TRUNCATED") {
            terminal::note("--llm-max-tokens allows longer answers");
        }
        Ok(Rounds { rejections, accepted: None })
    }
}

impl Task<'_> {
    /// Each question stands alone, so that a command can answer it and its length does not grow with the rounds.
    fn question(&self, rejections: &[Rejection]) -> String {
        let mut question = self.request.to_owned();
        if rejections.is_empty() {
            return question;
        }
        question += "\n\nYour answers so far were rejected:";
        for (index, rejection) in rejections.iter().enumerate() {
            question += &format!("\n{}. {}", index + 1, rejection.headline());
        }
        let latest = rejections.iter().rev().find_map(|it| Some((it.proposal.as_ref()?, &it.reason)));
        if let Some((proposal, reason)) = latest {
            let proposal = fenced(self.language, &shortened(proposal, MOST_CHARACTERS));
            let reason = shortened(reason, MOST_CHARACTERS);
            question += &format!("\n\nThe last that could be judged was:\n{proposal}\n\nIts fault:\n{reason}");
        }
        question + "\n\nAnswer with a whole corrected version."
    }
}

impl Rejection {
    pub fn new(outcome: impl ToString, reason: impl Into<String>) -> Rejection {
        Rejection { outcome: outcome.to_string(), reason: reason.into(), proposal: None }
    }

    /// The outcome and the start of the reason, on one line.
    pub fn headline(&self) -> String {
        let mut lines = self.reason.lines().map(str::trim);
        let mut start = lines.next().unwrap_or_default().to_owned();
        if start.ends_with(':') {
            start = format!("{start} {}", lines.next().unwrap_or_default());
        }
        format!("{}: {}", self.outcome, shortened(&start, LONGEST_HEADLINE))
    }
}

fn shortened(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
