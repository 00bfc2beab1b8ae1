//! `contract mutate`: does each small change to a binding turn its proof into a violation?

use super::arguments::Mutate;
use super::check::{admitted, read_json};
use crate::terminal::{self, GREEN, RED, count, escape};
use crate::{Status, interrupt};
use surety_contract::mutate::{Mutant, mutants};
use surety_contract::{Json, Status as Verdict, verdict};

struct Trial {
    mutant: Mutant,
    verdict: Verdict,
    is_caught: bool,
}

pub fn run(Mutate { file, max, options }: &Mutate) -> anyhow::Result<Status> {
    let binding = read_json(file)?;
    let Some(system) = admitted(&binding, options.semantics(), options.json)? else { return Ok(Status::Trouble) };
    let mut solver = options.solver();
    let base = verdict(&system, &mut solver, options.bounds())?;
    if base != Verdict::Proved {
        terminal::warning(&format!("the binding itself is {}, so no mutant counts as caught", base.word()));
    }
    let mut mutants = mutants(&binding, options.semantics());
    let mut trials = Vec::new();
    for mutant in mutants.by_ref().take(*max) {
        let verdict = verdict(&mutant.system, &mut solver, options.bounds())?;
        trials.push(Trial { mutant, verdict, is_caught: base == Verdict::Proved && verdict == Verdict::Violated });
    }
    interrupt::wait_if_interrupted();
    let left_out = mutants.count();
    if left_out > 0 {
        terminal::note(&format!("--max {max} leaves out {}", count(left_out, "mutant")));
    }
    let caught = trials.iter().filter(|trial| trial.is_caught).count();
    let score = if trials.is_empty() { 100 } else { (200 * caught + trials.len()) / (2 * trials.len()) };
    if options.json {
        let report = Json::object([
            ("baseVerdict", base.word().into()),
            ("totalMutations", trials.len().into()),
            ("caught", caught.into()),
            ("missed", (trials.len() - caught).into()),
            ("score", score.into()),
            ("results", Json::array(trials.iter().map(|trial| trial.json(base)))),
        ]);
        terminal::print(&report.pretty())?;
    } else {
        let rows = String::from_iter(trials.iter().map(Trial::row));
        terminal::print_styled(&format!("{rows}\n{caught} of {} caught ({score}%)\n", count(trials.len(), "mutant")))?;
    }
    Ok(if caught == trials.len() { Status::Passed } else { Status::Violated })
}

impl Trial {
    fn json(&self, base: Verdict) -> Json {
        Json::object([
            ("type", self.mutant.kind.into()),
            ("function", Json::from(&self.mutant.function)),
            ("detail", Json::from(&self.mutant.detail)),
            ("baseVerdict", base.word().into()),
            ("mutatedVerdict", self.verdict.word().into()),
            ("caught", self.is_caught.into()),
        ])
    }

    fn row(&self) -> String {
        let Mutant { kind, function, detail, .. } = &self.mutant;
        let (style, word) = if self.is_caught { (GREEN, "caught") } else { (RED, "missed") };
        format!(
            "  {style}{word}{style:#}  {:8}  {kind:13}  {}: {}\n",
            self.verdict.word(),
            escape(function),
            escape(detail)
        )
    }
}
