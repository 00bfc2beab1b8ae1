//! Which cases an implication goes through: all within the bounds, shortest first, and then a few beyond them.

use super::questions::{Purpose, Reach};
use super::suggestions::LONGEST_SUGGESTED;
use super::summary::Input;
use super::tapes::{Lengths, outer_containers};
use super::{Doubt, Models, Progress, Search};
use std::collections::BTreeSet;

/// A result may be made of this many inputs, as a concatenation is.
const INPUTS_PER_OUTPUT: u32 = 4;
/// The most shapes of longer results to try for one shape of the parameters.
const MOST_LONGER_OUTPUTS: u32 = 400;
/// For the lengths beyond the bounds: in search of a counterexample, and of anything that meets the assumptions.
const EFFORT_OF_HUNT: u64 = 3_000_000;
const EFFORT_OF_PROBE: u64 = 20_000_000;
/// Any number up to the first may be a length that matters. One that is compared with a size may be up to the second.
const LONGEST_GUESS: u64 = 32;
const LONGEST_TRIED: u64 = 5_000;

/// For each variable, the inputs that it may be.
type Options = Vec<Vec<Input>>;

/// The variables of an implication.
struct Variables {
    parameters: Vec<usize>,
    outputs: Vec<usize>,
}

impl Search<'_, '_> {
    pub(super) fn sweep(&mut self, progress: &mut Progress) {
        let mentioned = progress.implication.clauses().flat_map(|clause| &self.summaries.clause(clause).variables);
        let all: BTreeSet<usize> = mentioned.copied().collect();
        progress.finding.is_bounded = all.iter().any(|&variable| outer_containers(self.summaries.layout(variable)) > 0);
        let (outputs, parameters) = all.into_iter().partition(|&variable| self.outputs[variable]);
        let variables = Variables { parameters, outputs };
        let most = self.bounds.vec_size;
        let within = [Lengths::new(0..=most, most)];
        if self.sweep_lengths(progress, &variables, &within, Purpose::Proof).is_none() {
            progress.doubt(Doubt::TooManyCases);
        }
        if progress.finding.is_bounded && progress.finding.counterexample.is_none() {
            self.look_beyond(progress, &variables);
        }
    }

    /// Tries the next lengths, those that the clauses mention, and those that the solver suggests. This proves nothing.
    fn look_beyond(&mut self, progress: &mut Progress, variables: &Variables) {
        let has_model = progress.finding.models == Models::WithinBounds;
        if has_model && self.bounds.is_size_given {
            return;
        }
        let (most, clauses) = (self.bounds.vec_size, progress.implication.clauses());
        let clauses: Vec<_> = clauses.map(|clause| self.summaries.clause(clause)).collect();
        let longest_guess = if has_model { LONGEST_GUESS } else { LONGEST_TRIED };
        let guesses = clauses.iter().flat_map(|clause| &clause.literals).filter(|&&number| number <= longest_guess);
        let named: BTreeSet<u64> = clauses.iter().flat_map(|clause| &clause.lengths).copied().collect();
        let around =
            guesses.chain(named.range(..=LONGEST_TRIED)).flat_map(|&number| [number as u32, number as u32 + 1]);
        let written_out = clauses.iter().flat_map(|clause| &clause.written_out).filter(|&&it| it <= LONGEST_TRIED);
        let lengths = around.chain(written_out.map(|&length| length as u32)).chain([most + 1, most + 2]);
        let lengths: BTreeSet<u32> = lengths.filter(|&length| length > most).collect();
        let allowance = if has_model { EFFORT_OF_HUNT } else { EFFORT_OF_PROBE };
        let mut untried: Vec<u64> = named.range(LONGEST_TRIED + 1..).copied().collect();
        for &length in &lengths {
            let last_effort = self.effort() + allowance / lengths.len().min(4) as u64;
            let longer = [Lengths::new([0, 1, length], most), Lengths::new([1], length)];
            let swept = self.sweep_lengths(progress, variables, &longer, Purpose::Hunt { last_effort });
            let is_named = named.contains(&length.into()) || named.contains(&(length - 1).into());
            untried
                .extend((is_named && (swept.is_none() || self.effort() >= last_effort)).then_some(u64::from(length)));
        }
        if progress.finding.counterexample.is_none() && self.summaries.evaluator.exhausted().is_none() {
            let sizes = named.range(..=LONGEST_GUESS).flat_map(|&size| [size as u32, size as u32 + 1]);
            let counts: BTreeSet<u32> = sizes.filter(|_| !has_model).chain([0, 1]).collect();
            untried.extend(self.try_suggested_lengths(progress, variables, counts, allowance).map(u64::from));
        }
        match (progress.finding.models, self.summaries.evaluator.exhausted(), untried.first()) {
            (Models::None, Some(limit), _) => progress.doubt(Doubt::Stopped(limit)),
            (Models::None, None, Some(&length)) => progress.finding.models = Models::Untried(length),
            _ => {}
        }
    }

    /// Sets, maps and lists take the given `counts`. Gives a length that the assumptions call for, if it was too great to
    /// try.
    fn try_suggested_lengths(
        &mut self,
        progress: &mut Progress,
        variables: &Variables,
        counts: BTreeSet<u32>,
        allowance: u64,
    ) -> Option<u32> {
        let (all, most) = ([&variables.parameters[..], &variables.outputs].concat(), self.bounds.vec_size);
        let loose = Lengths { loose_outer: Some(LONGEST_SUGGESTED), ..Lengths::new(counts, most) };
        let (loose, last_effort) = (self.options(&all, &[loose])?, self.effort() + allowance);
        let mut untried = None;
        self.for_each_case(&loose, &mut |search, case| {
            let seeks_failure = progress.finding.models != Models::None && !search.bounds.is_size_given;
            if let Some(lengths) = search.suggest(progress.implication, case, seeks_failure) {
                let longest = lengths.iter().flatten().copied().max().unwrap_or(0);
                let is_tried = u64::from(longest) <= LONGEST_TRIED
                    && search.try_lengths(progress, case, lengths, last_effort).is_some();
                // A loop that was cut short allows any length, so the least one says nothing.
                untried = untried.or((!is_tried && longest > most + 1).then_some(longest));
            }
            (search.effort() < last_effort && progress.finding.counterexample.is_none()).then_some(())
        });
        untried
    }

    /// Hunts in the case with these values for its symbolic lengths. Gives nothing if that is cut short.
    fn try_lengths(
        &mut self,
        progress: &mut Progress,
        case: &[Input],
        lengths: Vec<BTreeSet<u32>>,
        last_effort: u64,
    ) -> Option<()> {
        let inputs = |(&input, own): (&Input, BTreeSet<u32>)| match own.is_empty() {
            true => Some(vec![input]),
            false => {
                self.summaries.inputs_with(self.summaries.inputs[input].0, &Lengths::new(own, self.bounds.vec_size))
            }
        };
        let options: Options = case.iter().zip(lengths).map(inputs).collect::<Option<_>>()?;
        self.for_each_case(&options, &mut |search, case| {
            search.visit_if_wanted(progress, case, Purpose::Hunt { last_effort }).map(drop)
        })?;
        (self.effort() < last_effort).then_some(())
    }

    /// Gives nothing if some variable has too many shapes.
    fn sweep_lengths(
        &mut self,
        progress: &mut Progress,
        variables: &Variables,
        lengths: &[Lengths],
        purpose: Purpose,
    ) -> Option<()> {
        let parameters = self.options(&variables.parameters, lengths)?;
        let outputs = self.options(&variables.outputs, lengths)?;
        let _ = self.for_each_case(&parameters, &mut |search, start| {
            let mut reach = Reach::BarredByPreconditions;
            search.for_each_case(&outputs, &mut |search, rest| {
                reach = reach.max(search.visit_if_wanted(progress, &[start, rest].concat(), purpose)?);
                Some(())
            })?;
            match reach {
                Reach::BarredByPostconditions => search.lengthen_outputs(progress, start, &variables.outputs, purpose),
                _ => Some(()),
            }
        });
        Some(())
    }

    /// For parameters whose postconditions no result within the bounds can meet, finds the shortest ones that may.
    fn lengthen_outputs(
        &mut self,
        progress: &mut Progress,
        start: &[Input],
        outputs: &[usize],
        purpose: Purpose,
    ) -> Option<()> {
        let most = self.bounds.vec_size;
        let containers: u32 = outputs.iter().map(|&variable| outer_containers(self.summaries.layout(variable))).sum();
        let is_few = |limit: &u32| (limit + 1).saturating_pow(containers) <= MOST_LONGER_OUTPUTS;
        let limit = (most + 1..=INPUTS_PER_OUTPUT * self.summaries.longest(start).max(most)).take_while(is_few).last();
        let lengths = limit.filter(|_| containers > 0).map(|limit| [Lengths::new(0..=limit, most)]);
        let Some(options) = lengths.and_then(|lengths| self.options(outputs, &lengths)) else { return Some(()) };
        let mut is_cut_short = false;
        let _ = self.for_each_case(&options, &mut |search, rest| {
            let longest = search.summaries.longest(rest);
            if longest <= most {
                return Some(());
            }
            let reach = search.visit_if_wanted(progress, &[start, rest].concat(), purpose);
            is_cut_short = reach.is_none();
            if reach == Some(Reach::Open) && purpose == Purpose::Proof {
                progress.finding.longest_output = progress.finding.longest_output.max(Some(longest));
            }
            (reach? != Reach::Open).then_some(())
        });
        (!is_cut_short).then_some(())
    }

    /// Gives nothing once the sweep should end.
    fn visit_if_wanted(&mut self, progress: &mut Progress, case: &[Input], purpose: Purpose) -> Option<Reach> {
        let goes_on = match purpose {
            Purpose::Proof => self.goes_on(progress),
            Purpose::Hunt { .. } if !self.is_beyond_bounds(case) => return Some(Reach::Open),
            Purpose::Hunt { last_effort } => {
                let has_time = self.effort() < last_effort && self.summaries.evaluator.exhausted().is_none();
                has_time && progress.finding.counterexample.is_none()
            }
        };
        goes_on.then(|| self.visit(progress, case, purpose))
    }

    fn options(&mut self, variables: &[usize], lengths: &[Lengths]) -> Option<Options> {
        let mut inputs_of = |variable: usize| {
            let lists: Option<Vec<_>> = lengths.iter().map(|it| self.summaries.inputs_with(variable, it)).collect();
            Some(lists?.into_iter().flatten().collect::<BTreeSet<Input>>().into_iter().collect())
        };
        variables.iter().map(|&variable| inputs_of(variable)).collect()
    }

    /// Goes through every combination in the order of their sizes, until `visit` gives nothing.
    fn for_each_case(
        &mut self,
        options: &Options,
        visit: &mut dyn FnMut(&mut Self, &[Input]) -> Option<()>,
    ) -> Option<()> {
        // The sizes that the variables from each one on can add up to.
        let mut totals = vec![BTreeSet::from([0])];
        for inputs in options.iter().rev() {
            let sizes: BTreeSet<u32> = inputs.iter().map(|&input| self.size(input)).collect();
            totals.insert(0, sizes.iter().flat_map(|size| totals[0].iter().map(move |rest| size + rest)).collect());
        }
        totals[0].iter().try_for_each(|&total| self.complete(&mut Vec::new(), options, &totals[1..], total, visit))
    }

    fn complete(
        &mut self,
        case: &mut Vec<Input>,
        options: &[Vec<Input>],
        totals: &[BTreeSet<u32>],
        total: u32,
        visit: &mut dyn FnMut(&mut Self, &[Input]) -> Option<()>,
    ) -> Option<()> {
        let Some((inputs, later)) = options.split_first() else { return visit(self, case) };
        for &input in inputs {
            if let Some(rest) = total.checked_sub(self.size(input)).filter(|rest| totals[0].contains(rest)) {
                case.push(input);
                self.complete(case, later, &totals[1..], rest, visit)?;
                case.pop();
            }
        }
        Some(())
    }

    fn size(&self, input: Input) -> u32 {
        self.summaries.inputs[input].1.size
    }
}
