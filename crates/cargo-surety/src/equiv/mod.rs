//! The `equiv` command: do these two implementations agree?

mod arguments;
mod bindings;
mod build;
mod config;
mod decide;
mod differential;
mod load;
mod partners;
mod place;
mod replay;
mod report;

pub use arguments::Arguments;

use crate::suite::feed;
use crate::{Status, terminal, workers};
use anyhow::{bail, ensure};
use build::{Build, Input};
use config::Config;
use decide::Job;
use load::{Loaded, Loader};
use partners::{Partners, by_name, called, is_named};
use report::{Outcome, Report};
use surety_rust::pair::{Pairing, PairsRequest, Setup};

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    crate::certificate::require_z3(arguments.certify)?;
    // Reading Rust recurses as deeply as its types nest, which takes a worker's stack.
    let report = workers::run(|| compare(&arguments))
        .unwrap_or_else(|error| Report { errors: vec![format!("{error:#}")], ..Report::default() });
    crate::interrupt::wait_if_interrupted();
    report.errors.iter().for_each(|error| terminal::error(error));
    if arguments.json { terminal::print(&report.json()) } else { terminal::print_styled(&report.text()) }?;
    Ok(report.status())
}

fn compare(arguments: &Arguments) -> anyhow::Result<Report> {
    let config = arguments.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
    let mut given: Vec<Pairing> = config.pairs.iter().map(config::Entry::pairing).collect();
    if !arguments.pairs.is_empty() {
        let configured = |calls: &[String; 2]| given.iter().find(|pairing| pairing.calls == *calls).cloned();
        given =
            arguments.pairs.iter().map(|calls| configured(calls).unwrap_or_else(|| by_name(calls.clone()))).collect();
    }
    let request = PairsRequest {
        pairings: given,
        assume: arguments.assume.clone(),
        globals: config.globals.iter().map(config::Names::both).collect(),
        seams: config.seams.iter().map(config::SeamEntry::seam).collect(),
        private: arguments.private,
    };
    request.validate()?;
    for seam in &request.seams {
        let is_compared = |pairing: &Pairing| (0..2).any(|side| called(&pairing.calls[side]) == seam.functions[side]);
        ensure!(
            !request.pairings.iter().any(is_compared),
            "`{}` is a seam, so it cannot be compared",
            seam.functions[0]
        );
    }

    let loader = Loader::new(arguments)?;
    let signs = arguments.c.char_sign.map_or(vec![None], |signs| signs.names().iter().copied().map(Some).collect());
    let mut loaded = Vec::new();
    for &sign in &signs {
        loaded.push([loader.load(0, &request, sign)?, loader.load(1, &request, sign)?]);
        // Without C, the sign of `char` changes nothing.
        if !has_c(&loaded[0]) {
            break;
        }
    }
    // A seam equals its partner by assumption, which is no proof.
    let functions = [0, 1].map(|side| {
        let is_seam = |name: &str| request.seams.iter().any(|seam| is_named(name, &seam.functions[side]));
        loaded[0][side].functions().into_iter().filter(|function| !is_seam(&function.name)).collect()
    });
    let partners = Partners { functions, pairs_private: arguments.private || has_c(&loaded[0]) };
    let mut pairings =
        if arguments.pairs.is_empty() { partners.pairings(&request.pairings) } else { request.pairings.clone() };
    let is_whole = arguments.pairs.is_empty() && arguments.functions.is_empty();
    let unpaired = if is_whole { partners.unpaired(&pairings) } else { Default::default() };
    let errors = select(arguments, &mut pairings);
    if pairings.is_empty() {
        return Ok(Report { errors, unpaired, ..Report::default() });
    }

    let request = PairsRequest { pairings, ..request };
    let builds = loaded.iter_mut().map(|sides| build(&loader, sides, &request)).collect::<anyhow::Result<Vec<_>>>()?;
    if arguments.emit {
        terminal::print(&builds[0].pairs.source())?;
        return Ok(Report { errors, ..Report::default() });
    }
    let comparison = Comparison { arguments, config: &config, partners: &partners, builds: &builds, signs: &signs };
    Ok(Report { results: comparison.decide(&request.pairings)?, unpaired, errors })
}

fn has_c(sides: &[Loaded; 2]) -> bool {
    sides.iter().any(|side| matches!(side, Loaded::C(..)))
}

/// Keeps the pairs that are asked for, and gives what is wrong with the request.
fn select(arguments: &Arguments, pairings: &mut Vec<Pairing>) -> Vec<String> {
    if pairings.is_empty() {
        let Arguments { left, right, .. } = arguments;
        return vec![format!("{left} and {right} have no function of the same name; name two with --pair LEFT=RIGHT")];
    }
    let is_asked =
        |pairing: &Pairing, name: &String| is_named(&pairing.name, name) || is_named(&pairing.calls[1], name);
    let unmatched = arguments.functions.iter().filter(|name| !pairings.iter().any(|pairing| is_asked(pairing, name)));
    let errors = unmatched.map(|name| format!("no pair has the name `{name}`")).collect();
    pairings
        .retain(|pairing| arguments.functions.is_empty() || arguments.functions.iter().any(|it| is_asked(pairing, it)));
    errors
}

fn build<'a>(loader: &Loader, [left, right]: &'a mut [Loaded; 2], request: &PairsRequest) -> anyhow::Result<Build<'a>> {
    let Arguments { exact_nan, where_left_returns, .. } = *loader.arguments;
    let setup = Setup { tells_nans_apart: exact_nan, where_left_returns, ..Setup::default() };
    let build = Build::new(loader, [Input::take(left)?, Input::take(right)?], request, setup)?;
    let usable = || build.pairs.pairs.iter().flatten();
    for assumption in &request.assume {
        let problems: Vec<_> =
            usable().filter_map(|pair| pair.unapplied.iter().find(|it| it.0 == *assumption)).collect();
        if let Some((_, why)) = problems.first().filter(|_| problems.len() == usable().count()) {
            bail!("--assume `{assumption}` compiles for no pair: {why}");
        }
    }
    Ok(build)
}

/// Everything that deciding needs. There is a build for each sign of `char`.
struct Comparison<'a> {
    arguments: &'a Arguments,
    config: &'a Config,
    partners: &'a Partners,
    builds: &'a [Build<'a>],
    signs: &'a [Option<&'static str>],
}

impl Comparison<'_> {
    fn decide(&self, pairings: &[Pairing]) -> anyhow::Result<Vec<Outcome>> {
        let numbered: Vec<_> = pairings.iter().enumerate().collect();
        feed::plan(pairings.iter().map(|pairing| pairing.name.clone()));
        let progress = terminal::progress("Comparing", numbered.len());
        let results = workers::map(self.arguments.workers(), &numbered, |&(number, pairing)| {
            let outcome = feed::watch(&pairing.name, || self.decide_one(number, pairing));
            progress.inc(1);
            outcome
        })?;
        let outcome = |(&(_, pairing), result): (&(usize, &Pairing), Result<Outcome, String>)| {
            result.unwrap_or_else(|crash| Outcome { reason: Some(crash), ..self.blank(pairing) })
        };
        Ok(numbered.iter().zip(results).map(outcome).collect())
    }

    fn decide_one(&self, number: usize, pairing: &Pairing) -> Outcome {
        let entry = self.config.pairs.iter().find(|entry| entry.pairing().name == pairing.name);
        let limits = self.arguments.limits.or(entry.map(config::Entry::limits).unwrap_or_default());
        let outcomes = self.builds.iter().zip(self.signs).map(|(build, &sign)| {
            let job = Job { arguments: self.arguments, build, number, limits, blank: self.blank(pairing) };
            (sign.filter(|_| build.is_c(0) || build.is_c(1)), job.decide())
        });
        Outcome::across_signs(outcomes.collect())
    }

    fn blank(&self, pairing: &Pairing) -> Outcome {
        let callee = self.partners.callee(0, pairing).or_else(|| self.partners.callee(1, pairing));
        let [left, right] = pairing.calls.clone();
        let (file, line) = callee.map(|function| (function.file.clone(), function.line)).unzip();
        Outcome { name: pairing.name.clone(), left, right, file, line, ..Outcome::default() }
    }
}
