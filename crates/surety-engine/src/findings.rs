//! What the ends of paths add up to. An ending counts only if some input reaches it.

use rustc_hash::{FxHashMap, FxHashSet};
use surety_solve::{Answer, Budget, Path};
use surety_term::{Term, TestOp, concrete};

use crate::concrete::Run;
use crate::function::Function;
use crate::machine::{Ending, Machine};
use crate::outcome::{Failure, Gap, GapKind};
use crate::settings::{Integers, Settings};
use crate::source::Site;
use crate::state::{Phase, State};
use crate::tape::InputKind;

/// The budget of the first look at an unsettled ending. Each further look has `BUDGET_GROWTH` times more.
const FIRST_CONFLICTS: u64 = 2_000;
const BUDGET_GROWTH: u64 = 4;
const SMALL_INTEGERS_BUDGET: Budget = Budget { conflicts: 500 };
/// How many inputs that fail only in the engine's approximation are tried for one site.
const MOST_UNCONFIRMED: u32 = 4;
const MOST_MESSAGE_EFFORT: u64 = 50_000_000;
const MOST_GAPS: usize = 32;

pub(crate) struct Findings<'p> {
    pub entry: &'p Function<'p>,
    pub failures: Vec<Failure>,
    pub gaps: Vec<Gap>,
    pub returned: bool,
    /// The effort at which the latest failure was found.
    pub last_failure_at: Option<u64>,
    /// Endings whose paths may or may not be possible, each with the budget of its next look.
    pub unsettled: Vec<(State<'p>, Ending, u64)>,
    pub failed: FxHashSet<Site>,
    unconfirmed: FxHashMap<Site, u32>,
}

impl<'p> Findings<'p> {
    pub fn new(entry: &'p Function<'p>) -> Findings<'p> {
        Findings {
            entry,
            failures: Vec::new(),
            gaps: Vec::new(),
            returned: false,
            last_failure_at: None,
            unsettled: Vec::new(),
            failed: FxHashSet::default(),
            unconfirmed: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, machine: &mut Machine<'p>, state: State<'p>, ending: Ending) {
        machine.note_writes(&state);
        let ending = machine.judged(&state, ending);
        if !self.is_news(machine, &state, &ending) {
            return;
        }
        if !state.path.is_witnessed() {
            return self.unsettled.push((state, ending, FIRST_CONFLICTS));
        }
        match ending {
            _ if machine.settings.rules.is_some() => self.add_checked(machine, state, ending),
            Ending::Returned => self.returned = true,
            Ending::Gap(kind) => self.add_gap(machine, &state, kind),
            Ending::Panicked(site) => self.add_panic(machine, state, site),
            Ending::Excluded | Ending::Reported | Ending::Covered { .. } => {}
        }
    }

    /// Has one more look at the unsettled ending that has had the least, if its budget is within `most_conflicts`.
    pub fn settle_one(&mut self, machine: &mut Machine<'p>, most_conflicts: u64) -> bool {
        let least = self.unsettled.iter().enumerate().min_by_key(|(_, entry)| entry.2);
        let Some((index, _)) = least.filter(|(_, entry)| entry.2 <= most_conflicts) else { return false };
        let (mut state, ending, conflicts) = self.unsettled.remove(index);
        if self.is_news(machine, &state, &ending) {
            match machine.solver.check(&mut machine.terms, &state.path, Term::TRUE, Budget { conflicts }) {
                Answer::Unsat => {}
                Answer::Unknown(_) => self.unsettled.push((state, ending, conflicts.saturating_mul(BUDGET_GROWTH))),
                Answer::Sat(path) => {
                    state.path = path;
                    self.add(machine, state, ending);
                }
            }
        }
        true
    }

    /// Turns what is still unsettled into gaps.
    pub fn give_up(&mut self, machine: &mut Machine<'p>) {
        for (state, ending, _) in std::mem::take(&mut self.unsettled) {
            if self.is_news(machine, &state, &ending) {
                self.add_gap(machine, &state, GapKind::HardQuery);
            }
        }
    }

    /// Notes how a concrete run ended. A panic is a failure if its site has none yet.
    pub fn add_run(&mut self, machine: &mut Machine<'p>, run: Run<'p>) {
        self.returned |= matches!(run.ending, Ending::Returned);
        let Ending::Panicked(site) = run.ending.clone() else { return };
        if self.failed.contains(&site) {
            return;
        }
        let mut run = machine.shrink(self.entry, run);
        let violation = site.check.clone().map(|check| machine.violation(&run.state, check));
        // A native run formats the message, which may be the user's code, so that has to be walked first.
        run.state.phase = Phase::Panicking;
        if site.check.as_ref().is_none_or(|check| check.is_panic)
            && let Ending::Gap(kind) = machine.run_alone(&mut run.state, MOST_MESSAGE_EFFORT)
        {
            return self.add_gap(machine, &run.state, kind);
        }
        let (place, tape, small_integers) = (site.place.clone(), run.tape(), run.has_small_integers());
        self.add_failure(
            machine,
            site,
            Failure { place, tape, small_integers, may_vary: run.state.may_vary, violation },
        );
    }

    pub fn add_failure(&mut self, machine: &Machine<'p>, site: Site, failure: Failure) {
        self.failures.push(failure);
        self.failed.insert(site);
        self.last_failure_at = Some(machine.effort());
    }

    /// The effort at which the search should end.
    pub fn last_effort(&self, settings: &Settings) -> u64 {
        let after_failure = self.last_failure_at.map(|at| at.saturating_add(settings.effort_after_failure));
        after_failure.map_or(settings.effort, |last| last.min(settings.effort))
    }

    pub fn add_gap(&mut self, machine: &mut Machine<'p>, state: &State<'p>, kind: GapKind) {
        let gap = describe(machine, state, kind);
        if self.has_room_for(&gap.kind) && !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    /// A caller may assume that loops keep to their cap. So each such gap is kept, and crowds out no other.
    fn has_room_for(&self, kind: &GapKind) -> bool {
        let is_cap = |kind: &GapKind| matches!(kind, GapKind::Unwind(_));
        is_cap(kind) || self.gaps.iter().filter(|gap| !is_cap(&gap.kind)).count() < MOST_GAPS
    }

    fn is_news(&self, machine: &mut Machine<'p>, state: &State<'p>, ending: &Ending) -> bool {
        match ending {
            Ending::Returned => !self.returned,
            Ending::Excluded | Ending::Reported => false,
            Ending::Covered { cover, holds } => machine.checked.covers.is_news(*cover, *holds),
            // A site that has been given up on has a gap to show for it.
            Ending::Panicked(site) => {
                !self.failed.contains(site) && self.unconfirmed.get(site).is_none_or(|&tries| tries < MOST_UNCONFIRMED)
            }
            Ending::Gap(kind) => {
                self.has_room_for(kind) && !self.gaps.contains(&describe(machine, state, kind.clone()))
            }
        }
    }

    pub fn add_panic(&mut self, machine: &mut Machine<'p>, state: State<'p>, site: Site) {
        if let Err(why_not) = self.walk_to(machine, &state, &site) {
            *self.unconfirmed.entry(site).or_default() += 1;
            self.add_gap(machine, &state, why_not);
        }
    }

    /// Runs an input of the state's path concretely, which makes a failure of the site if it gets there.
    pub fn walk_to(&mut self, machine: &mut Machine<'p>, state: &State<'p>, site: &Site) -> Result<(), GapKind> {
        let path = with_small_integers(machine, state).unwrap_or_else(|| state.path.clone());
        let mut script = Vec::new();
        for input in state.tape.inputs.iter() {
            if machine.solver.value(&machine.terms, &path, input.guard) == Some(1) {
                let value = match input.value {
                    crate::value::Value::Term(term) => machine.solver.value(&machine.terms, &path, term),
                    known => known.constant(&machine.terms),
                };
                script.push(value.unwrap_or(0));
            }
        }
        machine.checked.sought = Some(site.clone());
        let run = machine.run_script(self.entry, &script, 2 * machine.effort() + 10_000_000);
        let why_not = match &run.ending {
            Ending::Gap(stopped @ GapKind::Stopped { .. }) => stopped.clone(),
            _ => GapKind::Unconfirmed,
        };
        self.add_run(machine, run);
        machine.checked.sought = None;
        if self.failed.contains(site) { Ok(()) } else { Err(why_not) }
    }
}

/// The state's path with every integer input small, if that is easily found.
fn with_small_integers<'p>(machine: &mut Machine<'p>, state: &State<'p>) -> Option<Path> {
    let mut all_small = Term::TRUE;
    for input in state.tape.inputs.iter() {
        let InputKind::Integer { bits, signed } = input.kind else { continue };
        let (terms, range) = (&mut machine.terms, Integers::small_range(bits, signed));
        let (op, low, high) = match signed {
            true => (TestOp::SLt, range.signed_min() as u128 & concrete::mask(bits), range.signed_max() as u128),
            false => (TestOp::ULt, range.min(), range.max()),
        };
        let (value, low, high) = (input.value.term(terms, bits), terms.constant(bits, low), terms.constant(bits, high));
        for is_outside in [terms.test(op, value, low), terms.test(op, high, value)] {
            let is_inside = terms.not(is_outside);
            all_small = terms.and(all_small, is_inside);
        }
    }
    match machine.solver.check(&mut machine.terms, &state.path, all_small, SMALL_INTEGERS_BUDGET) {
        Answer::Sat(path) => Some(path),
        Answer::Unsat | Answer::Unknown(_) => None,
    }
}

fn describe<'p>(machine: &mut Machine<'p>, state: &State<'p>, kind: GapKind) -> Gap {
    let place = machine.place(state);
    match kind {
        GapKind::UnknownFunction { name, .. } => {
            let through = machine.library_call(state).filter(|through| *through != name);
            Gap { kind: GapKind::UnknownFunction { name, through }, place }
        }
        GapKind::Stopped { limit, .. } => match machine.longest_loop(state) {
            Some((place, turns)) => Gap { kind: GapKind::Stopped { limit, iterations: Some(turns) }, place },
            None => Gap { kind, place },
        },
        _ => Gap { kind, place },
    }
}
