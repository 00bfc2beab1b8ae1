//! `--interpret`: a language model's prose on each refuted check. It is asked once the verdicts are final.

use super::pair::{Pair, Side};
use super::report::{Check, Comparison, Refutation};
use crate::llm::{self, Model, fenced};
use crate::terminal::{self, DIM, escape_lines};
use indexmap::IndexMap;
use std::collections::HashMap;
use std::sync::Mutex;
use surety_llm::Answer;

const RULES: &str = "A verifier has compared two specifications of a C++ function, and refuted that one implies the \
    other. Its counterexample and its account of which side is too strong or too weak are correct; do not contradict \
    them. In at most four sentences of plain prose, tell a programmer what the difference means and how the clause \
    might be mended.";

#[derive(clap::Args)]
#[group(id = "interpretation")]
pub struct Flags {
    /// Add a language model's prose on each refuted check
    #[arg(long, global = true)]
    interpret: bool,
    #[command(flatten)]
    llm: llm::Flags,
}

/// Pairs are compared side by side, and the model is asked one question at a time.
pub struct Interpreter(Mutex<State>);

struct State {
    model: Model,
    /// After a failure that outlasted the retries, the remaining pairs do not wait for the same.
    has_failed: bool,
}

impl Flags {
    /// Fails at once if prose is asked for and no model is set.
    pub fn interpreter(&self) -> anyhow::Result<Option<Interpreter>> {
        let model = self.interpret.then(|| self.llm.model()).transpose()?;
        Ok(model.map(|model| Interpreter(Mutex::new(State { model, has_failed: false }))))
    }
}

/// A failure costs only the prose.
pub fn add_prose(interpreter: Option<&Interpreter>, pair: &Pair, comparison: Comparison) -> Comparison {
    let Some(Interpreter(state)) = interpreter else { return comparison };
    let mut state = state.lock().expect("asking does not panic");
    // An extra check mostly repeats a main one, and then shares its prose.
    let mut answers = HashMap::new();
    let mut interpretations = IndexMap::new();
    for check in &comparison.checks {
        let Some(refutation) = &check.refutation else { continue };
        let alias = check.question.alias(comparison.reference);
        let question = question(pair, comparison.reference, check, refutation);
        let prose = answers.entry(question).or_insert_with_key(|question| state.ask(alias, question));
        interpretations.extend(prose.clone().map(|prose| (alias, prose)));
    }
    Comparison { interpretations: Some(interpretations), ..comparison }
}

impl State {
    fn ask(&mut self, alias: &str, question: &str) -> Option<String> {
        if self.has_failed {
            return None;
        }
        let why = match self.model.ask(RULES, question) {
            Ok(Answer::Text(prose)) => {
                let author = self.model.usage().author();
                return Some(format!("[Written by {author}, and not checked] {}", prose.trim()));
            }
            Ok(Answer::Empty) => "the answer was empty".to_owned(),
            Ok(Answer::Truncated) => "the answer was cut off; raise --llm-max-tokens".to_owned(),
            Err(error) => {
                self.has_failed = !matches!(error.downcast_ref(), Some(surety_llm::Error::Refused(_)));
                format!("{error:#}{}", if self.has_failed { "; the model is not asked again" } else { "" })
            }
        };
        terminal::warning(&format!("no interpretation of {alias}: {why}"));
        None
    }
}

/// The prose for the end of a table. Each line is set off, so that none can pass for a verdict.
pub fn render(comparison: &Comparison) -> String {
    let mut text = String::new();
    let mut shown = Vec::new();
    for (alias, prose) in comparison.interpretations.iter().flatten() {
        if !shown.contains(&prose) {
            text += &format!("\n{DIM}{alias}{DIM:#}\n");
            text.extend(escape_lines(prose).lines().map(|line| format!("  > {line}\n")));
            shown.push(prose);
        }
    }
    text
}

fn question(pair: &Pair, reference: Side, check: &Check, refutation: &Refutation) -> String {
    let mut question = format!("The function:\n{}", fenced("cpp", &pair.function.signature()));
    if !pair.helpers.is_empty() {
        question += &format!("\n\nHelpers:\n{}", fenced("cpp", &pair.helpers.join("\n")));
    }
    for side in [Side::Left, Side::Right] {
        let specification = pair.side(side);
        let role = if side == reference { "which is trusted" } else { "which is under review" };
        question += &format!("\n\nThe {} side, {role}:", side.name());
        for (kind, clauses) in [("requires", &specification.preconditions), ("ensures", &specification.postconditions)]
        {
            let all = if clauses.is_empty() { "true".to_owned() } else { clauses.join("; and ") };
            question += &format!("\n{kind} {all}");
        }
    }
    let (part, from) = (check.question.part.noun(), check.question.from);
    let failure = refutation.undefined.as_ref().map_or("false".to_owned(), |what| format!("undefined ({what})"));
    format!(
        "{question}\n\nRefuted: the {} {part} implies the {} {part}.\nCounterexample: {}\nThere this clause is \
         {failure}: {}\nThe verifier's account: {}",
        from.name(),
        from.other().name(),
        refutation.witness(),
        refutation.violated,
        refutation.explanation
    )
}
