//! Turns what was found about one question into its verdict and its sentences.

use super::bounds::Bounds;
use super::compare::{Options, Subject};
use super::pair::Side;
use super::replay::Replay;
use super::report::{Check, Part, Question, Refutation, Verdict};
use super::search::{Counterexample, Doubt, Fault, Finding, Implication, Models};
use indexmap::{IndexMap, IndexSet};
use surety_clang::cpp::{INDICES, Problem};
use surety_engine::{GapKind, Limit};

const LONGEST_QUOTE: usize = 80;

pub struct Wording<'w> {
    pub subject: &'w Subject<'w>,
    pub question: Question,
    pub implication: &'w Implication,
    pub bounds: Bounds,
    pub options: &'w Options,
}

impl Wording<'_> {
    /// The check, if some clause of it cannot be searched.
    pub fn refusal(&self) -> Option<Check> {
        let compiled = &self.subject.compiled;
        let clauses: IndexSet<usize> = self.implication.clauses().collect();
        let error = |&number: &usize| Some(self.problem(number, compiled.clauses[number].as_ref().err()?));
        let errors: Vec<String> = clauses.iter().filter_map(error).collect();
        if !errors.is_empty() {
            return Some(Check::new(self.question, Verdict::Error, errors));
        }
        let variables =
            clauses.iter().flat_map(|&number| &compiled.clauses[number]).flat_map(|clause| &clause.variables);
        let unmade: IndexSet<usize> = variables.copied().filter(|&at| compiled.layouts[at].is_none()).collect();
        let reason = |&at: &usize| {
            let variable = &self.subject.source.variables[at];
            format!("values of `{}`, the type of `{}`, cannot be made", variable.type_text, variable.names[0])
        };
        let storage = |&number: &usize| {
            let method = compiled.clauses[number].as_ref().ok()?.storage_method?;
            Some(format!("{} may depend on `{method}()`, which is no part of a value", self.quote(number)))
        };
        let reasons: Vec<String> = unmade.iter().map(reason).chain(clauses.iter().filter_map(storage)).collect();
        (!reasons.is_empty()).then(|| Check::new(self.question, Verdict::Unsupported, reasons))
    }

    pub fn refuted(&self, finding: &Finding, found: &Counterexample, replay: Replay) -> Check {
        let violated = found.violated().clause;
        let undefined = if let Fault::Undefined(check) = &found.fault { Some(check.message.clone()) } else { None };
        let refutation = Refutation {
            values: self.values(found),
            violated: self.subject.source.clauses[violated].clone(),
            needs_overflow: found.fault.is_overflow(),
            replayed: matches!(replay, Replay::Confirmed),
            explanation: self.explanation(undefined.as_deref()),
            undefined,
        };
        let mut notes = Vec::new();
        match replay {
            Replay::Confirmed => {}
            Replay::Unable(why) => notes.push(format!("the counterexample was not replayed: {why}")),
            Replay::Contradicted(clause) => {
                let (witness, clause) = (refutation.witness(), self.quote(clause));
                let why = format!(
                    "{witness} seemed to be a counterexample, but a native run disagrees on {clause}; its value may be \
                     unspecified, as with an uninitialised variable or the order of a hash table"
                );
                return Check::new(self.question, Verdict::Unknown, vec![why]);
            }
        }
        if let Some(what) = &refutation.undefined {
            notes.push(format!("{} is undefined here, and so does not hold: {what}", self.quote(violated)));
            let none = "wherever the clauses to be shown are defined, they hold within the bounds";
            notes.extend((finding.doubt.is_none() && found.fault.is_overflow()).then(|| none.to_owned()));
        }
        notes.extend(self.readings());
        Check { refutation: Some(refutation), ..Check::new(self.question, Verdict::Refuted, notes) }
    }

    pub fn unrefuted(&self, finding: &Finding) -> Check {
        let size = self.bounds.vec_size;
        let bounded = format!("nothing with containers of up to {size} elements meets the assumptions");
        let (verdict, mut notes) = match (&finding.doubt, finding.models) {
            (Some(doubt), _) => {
                let (verdict, reason) = self.doubt(doubt);
                (verdict, vec![reason])
            }
            (None, Models::WithinBounds) => (Verdict::Proved, self.scope(finding)),
            (None, Models::None) if finding.is_bounded => {
                (Verdict::Vacuous, vec![format!("{bounded}, and a short search of greater lengths found nothing")])
            }
            (None, Models::None) => (Verdict::Vacuous, vec!["no input meets the assumptions".to_owned()]),
            (None, Models::Longer(length)) => {
                let advice = format!("use --vec-size {length} or --auto-bounds");
                (
                    Verdict::Unknown,
                    vec![format!(
                        "vacuous only because of the bounds: {bounded}, but something with {length} does; {advice}"
                    )],
                )
            }
            (None, Models::Untried(length)) => (
                Verdict::Unknown,
                vec![format!("vacuous within the bounds: {bounded}, and a length of {length} is too great to try")],
            ),
        };
        let undefined = |(clause, what): &(usize, String)| {
            format!("{} is undefined for some inputs, and does not hold there: {what}", self.quote(*clause))
        };
        notes.extend(finding.undefined.iter().map(undefined).chain(self.readings()));
        let is_vacuous_within_bounds =
            finding.doubt.is_none() && matches!(finding.models, Models::Longer(_) | Models::Untried(_));
        Check { is_vacuous_within_bounds, ..Check::new(self.question, verdict, notes) }
    }

    /// What a proof covers.
    fn scope(&self, finding: &Finding) -> Vec<String> {
        let Question { part, from, .. } = self.question;
        if self.implication.goals.is_empty() {
            return vec![format!(
                "the {} side has no {}, so there is nothing to show",
                from.other().name(),
                part.noun()
            )];
        }
        let longer = finding
            .longest_output
            .map(|length| format!(", and results of up to {length} where the assumptions need them"));
        let lengths =
            format!("proved for containers of up to {} elements{}", self.bounds.vec_size, longer.unwrap_or_default());
        let turns =
            finding.raised_unwind.map(|turns| format!("the bound on loops was raised to {turns}, and none reaches it"));
        let mut clauses = self.implication.clauses().flat_map(|number| &self.subject.compiled.clauses[number]);
        let order =
            "a hash table that a clause builds is iterated in one order; nothing may depend on which".to_owned();
        let order = clauses.any(|clause| clause.names_hash_table).then_some(order);
        finding.is_bounded.then_some(lengths).into_iter().chain(turns).chain(order).collect()
    }

    /// The guesses that were made about what the clauses mean.
    fn readings(&self) -> IndexSet<String> {
        let mut notes = IndexSet::new();
        for number in self.implication.clauses() {
            let indices = self.subject.compiled.clauses[number].as_ref().map_or(&[][..], |clause| &clause.indices);
            if !indices.is_empty() {
                let (clause, names) = (self.quote(number), indices.join("` and `"));
                notes.insert(format!("{clause} is read for every `{names}` from 0 that keeps its subscripts in range"));
            }
            for old in self.subject.names.old_values_in(&self.subject.source.clauses[number]) {
                notes.insert(format!("there is only one state, so `{old}` is also the present value"));
            }
        }
        notes
    }

    fn doubt(&self, doubt: &Doubt) -> (Verdict, String) {
        let unknown = |reason: String| (Verdict::Unknown, reason);
        match doubt {
            Doubt::Stopped(limit) | Doubt::Gap(_, GapKind::Stopped { limit, .. }) => match limit {
                Limit::Time => (Verdict::Timeout, format!("no answer within {} s; raise --timeout, or lower --vec-size", self.options.timeout.as_secs_f64())),
                Limit::Memory => unknown("the search ran out of memory; lower --vec-size".into()),
                Limit::Effort => unknown("no answer within the effort that an extra check gets".into()),
            },
            Doubt::Gap(clause, kind) => {
                let clause = self.quote(*clause);
                match kind {
                    GapKind::Unwind(turns) => unknown(format!(
                        "a loop or recursion in {clause} reaches the bound of {turns} turns; raise --unwind, or bound its count in a precondition"
                    )),
                    GapKind::UnknownFunction { name, .. } => (Verdict::Unsupported, format!("{clause} calls `{}`, which has no model", demangled(name))),
                    GapKind::UnknownConstruct(what) => (Verdict::Unsupported, format!("{clause} reaches {what}")),
                    GapKind::EndlessLoop => unknown(format!("a loop in {clause} never ends for some inputs")),
                    GapKind::Recursion(depth) => unknown(format!("calls in {clause} nest {depth} deep")),
                    GapKind::HugeAllocation(bytes) => unknown(format!("{clause} allocates {bytes} bytes")),
                    _ => unknown(format!("a length or an address in {clause} takes too many values to try")),
                }
            }
            Doubt::EndlessRange(clause) => unknown(format!(
                "the subscripts of {} are in range for indices beyond every length; write its loop as a lambda",
                self.quote(*clause)
            )),
            Doubt::Unconfirmed => unknown(
                "a function such as `pow` or `log` is known only roughly for unknown arguments, and no input that was tried is a counterexample".into(),
            ),
            Doubt::TooManyCases => unknown("the containers have too many shapes to try; lower --vec-size".into()),
        }
    }

    /// Judges the side that is not the reference.
    fn explanation(&self, undefined: Option<&str>) -> String {
        let Question { part, from, trusted } = self.question;
        let (judged, noun) = (self.options.reference.other(), part.noun());
        let (subject, reference) = (self.side_name(judged), self.options.reference.name());
        let thing = if part == Part::Preconditions { "input" } else { "outcome" };
        let given = trusted.map(|side| format!(", given only the {} precondition", side.name())).unwrap_or_default();
        match (from == judged, undefined) {
            (true, None) => format!(
                "The {subject} {noun} is too weak{given}: it allows this {thing}, which the {reference} one rejects."
            ),
            (false, None) => format!(
                "The {subject} {noun} is too strong{given}: it rejects this {thing}, which the {reference} one allows."
            ),
            (true, Some(what)) => format!(
                "The {subject} {noun} is too weak{given}: it allows this {thing}, for which the {reference} one is undefined ({what})."
            ),
            (false, Some(what)) => format!(
                "The {subject} {noun} is too strong{given}: it is undefined ({what}) for this {thing}, which the {reference} one allows."
            ),
        }
    }

    fn side_name(&self, side: Side) -> String {
        match self.subject.pair.side(side).label.trim() {
            "" => side.name().to_owned(),
            label => format!("{} ({label})", side.name()),
        }
    }

    /// A counterexample that another check found may have values for more variables than this one mentions.
    fn values(&self, found: &Counterexample) -> IndexMap<String, String> {
        let (Subject { compiled, source, .. }, violated) = (self.subject, found.violated());
        let clauses = || self.implication.clauses().flat_map(|number| &compiled.clauses[number]);
        let mentioned = found.values.iter().filter(|entry| clauses().any(|clause| clause.variables.contains(&entry.0)));
        let variables = mentioned.map(|(at, value)| (source.variables[*at].names[0].clone(), value.to_string()));
        let is_bare =
            |name: &str| compiled.clauses[violated.clause].iter().any(|clause| clause.indices.contains(&name));
        let indices = INDICES.into_iter().zip(violated.indices).filter(|entry| is_bare(entry.0));
        variables.chain(indices.map(|(name, value)| (name.to_owned(), value.to_string()))).collect()
    }

    fn problem(&self, clause: usize, problem: &Problem) -> String {
        let advice = problem.unknown_name.as_ref().map(|unknown| {
            match self.subject.names.nearest(unknown, &self.subject.compiled.helper_names) {
                Some(nearest) => {
                    format!("; did you mean `{nearest}`? If it is a variable of its own, list it in local_vars")
                }
                None => "; list it in params or local_vars".to_owned(),
            }
        });
        format!("{}: {}{}", self.quote(clause), problem.message, advice.unwrap_or_default())
    }

    /// As in "right postcondition 2 (`r[i] > 0`)". A clause that both sides have is named on the side to be shown.
    fn quote(&self, clause: usize) -> String {
        let Question { part, from, .. } = self.question;
        let lists = [part, Part::Preconditions].into_iter().flat_map(|part| [(from.other(), part), (from, part)]);
        let mut places = lists.filter_map(|(side, part)| {
            let position = self.subject.clauses(side, part).iter().position(|&number| number == clause)?;
            Some(format!("{} {} {}", side.name(), part.noun(), position + 1))
        });
        let text = self.subject.source.clauses[clause].split_whitespace().collect::<Vec<_>>().join(" ");
        let short =
            text.char_indices().nth(LONGEST_QUOTE).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]));
        format!("{} (`{short}`)", places.next().unwrap_or_default())
    }
}

fn demangled(symbol: &str) -> String {
    let parsed = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    parsed.and_then(|parsed| parsed.demangle().ok()).unwrap_or_else(|| symbol.to_owned())
}
