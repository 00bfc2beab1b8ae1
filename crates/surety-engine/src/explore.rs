//! The search: run states until none is left or a limit is reached.

use surety_ir::{Program, Symbol};
use typed_arena::Arena;

use crate::coverage::Coverage;
use crate::findings::Findings;
use crate::hunt::Hunter;
use crate::machine::{Machine, Stop};
use crate::memory::cell::Cell;
use crate::outcome::{Assumption, BoundedBy, Exploration, Gap, GapKind, Limit, Statistics};
use crate::schedule::Schedule;
use crate::settings::Settings;
use crate::state::State;
use crate::tape::Tape;

/// How often the clock and memory are looked at.
const EFFORT_BETWEEN_CHECKS: u64 = 1 << 19;
/// While states remain, an unsettled ending gets a look of one conflict for this much effort spent so far.
const EFFORT_PER_CONFLICT: u64 = 20_000;

/// A search that is not done after this much effort gives one part in `HUNT_SHARE` to concrete runs.
const EFFORT_BEFORE_HUNTING: u64 = 1_000_000;
const HUNT_SHARE: u64 = 8;
/// Under an approximation the solver's input is as good as any, and boundary values are likelier to fail for real.
const HUNT_FOR_UNCONFIRMED: u64 = 1_000_000;

/// A search is slow after the first effort if a loop runs on far beyond the bounds, and after the second in any case.
const SLOW_EFFORT: [u64; 2] = [8_000_000, 150_000_000];

/// Explores every path of the harness `entry`, within the settings.
pub fn explore(program: &Program, entry: Symbol, settings: &Settings) -> Exploration {
    explore_or(program, entry, settings, &mut |_| false)
}

/// Like [`explore`], and gives the caller ever rarer chances to find the answer in another way if the search is slow.
/// `otherwise` gets what is known so far, and ends the search by giving true.
pub fn explore_or(
    program: &Program,
    entry: Symbol,
    settings: &Settings,
    otherwise: &mut dyn FnMut(&Exploration) -> bool,
) -> Exploration {
    with_machine(program, entry, settings, |machine, findings| {
        let mut schedule = Schedule::default();
        let mut start = State::new(findings.entry, Tape::default());
        if machine.forget_statics(&mut start).is_err() {
            findings.add_gap(machine, &start, GapKind::UnknownConstruct("a static with any contents".into()));
        }
        schedule.add(start);
        let hunter = Hunter::new(0);
        let mut search =
            Search { machine, findings, schedule: &mut schedule, next_check: 0, hunter, otherwise, next_offer: 0 };
        if let Err(limit) = search.run() {
            let longest = |state: &&State| state.loops.iter().map(|turns| turns.count).max();
            let state = schedule.states().take(4096).max_by_key(longest);
            let kind = GapKind::Stopped { limit, iterations: None };
            match state {
                Some(state) => findings.add_gap(machine, state, kind),
                None => {
                    findings.give_up(machine);
                    findings.gaps.push(Gap { kind, place: None });
                }
            }
        }
    })
}

/// Sets up a machine for `work`, and gathers what it found.
pub(crate) fn with_machine(
    program: &Program,
    entry: Symbol,
    settings: &Settings,
    work: impl for<'p> FnOnce(&mut Machine<'p>, &mut Findings<'p>),
) -> Exploration {
    let functions = Arena::new();
    let mut machine = Machine::new(program, settings, &functions);
    if settings.keeps_evidence {
        machine.solver.keep_evidence(&mut machine.terms);
    }
    let mut findings = match machine.function(entry) {
        Ok(function) => Findings::new(function),
        Err(kind) => return Exploration { gaps: vec![Gap { kind, place: None }], ..Exploration::default() },
    };
    work(&mut machine, &mut findings);
    let exploration = summary(&mut machine, &findings);
    Exploration { evidence: machine.solver.into_evidence(machine.terms).map(std::rc::Rc::new), ..exploration }
}

fn summary<'p>(machine: &mut Machine<'p>, findings: &Findings<'p>) -> Exploration {
    machine.assumptions.insert(Assumption::FixedAddresses);
    machine.assumptions.extend(machine.computes_floats.then_some(Assumption::OneFloatResult));
    let solver = machine.solver.statistics();
    let is_whole_but_bounded =
        findings.returned && findings.gaps.is_empty() && machine.bounded_by != BoundedBy::default();
    let coverage = if is_whole_but_bounded { machine.coverage() } else { Coverage::default() };
    Exploration {
        started: machine.started || findings.returned || !findings.failures.is_empty(),
        covers: machine.answer_covers(findings),
        unapproached: coverage.unapproached,
        guards: coverage.guards,
        failures: findings.failures.clone(),
        gaps: findings.gaps.clone(),
        invariants: Vec::new(),
        returned: findings.returned,
        may_return: false,
        may_end_soon: false,
        missed_z3: machine.solver.has_missed_z3(),
        has_wide_integers: machine.has_wide_integers,
        bounded_by: machine.bounded_by,
        touched: machine.globals.statics.keys().copied().collect(),
        written: machine.lasting_writes(),
        statistics: Statistics {
            solver_queries: solver.queries,
            sat_calls: solver.sat_calls,
            solver_time: solver.time,
            terms: machine.terms.len() as u64,
            effort: machine.effort(),
            ..machine.statistics
        },
        assumptions: machine.assumptions.clone(),
        evidence: None,
    }
}

struct Search<'s, 'p> {
    machine: &'s mut Machine<'p>,
    findings: &'s mut Findings<'p>,
    schedule: &'s mut Schedule<'p>,
    next_check: u64,
    hunter: Hunter,
    otherwise: &'s mut dyn FnMut(&Exploration) -> bool,
    /// The least effort at which to turn to `otherwise` again.
    next_offer: u64,
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<(), Limit> {
        while let Some((mut state, pause)) = self.schedule.next(self.machine) {
            self.machine.yield_at = self.next_check;
            match self.machine.run(&mut state, pause) {
                Stop::Paused | Stop::Turned => self.schedule.add(state),
                Stop::Parked => self.schedule.park(state),
                Stop::Ended(ending) => self.machine.ended.push((state, *ending)),
            }
            self.machine.spawned.drain(..).for_each(|state| self.schedule.add(state));
            self.machine.other_shapes.drain(..).for_each(|state| self.schedule.add_shape(state));
            for (state, ending) in std::mem::take(&mut self.machine.ended) {
                self.findings.add(self.machine, state, ending);
            }
            if self.machine.effort() >= self.next_check && self.schedule.states().next().is_some() {
                self.schedule.share_turns(self.machine.effort());
                self.check_limits()?;
                self.findings.settle_one(self.machine, self.machine.effort() / EFFORT_PER_CONFLICT);
            }
        }
        while !self.findings.unsettled.is_empty() {
            self.check_limits()?;
            let most_conflicts = (self.last_effort() - self.machine.effort()) / 1000;
            if !self.findings.settle_one(self.machine, most_conflicts) {
                return Err(Limit::Effort);
            }
        }
        if self.findings.gaps.iter().any(|gap| gap.kind == GapKind::Unconfirmed) {
            self.hunter.run(self.machine, self.findings, HUNT_FOR_UNCONFIRMED);
        }
        Ok(())
    }

    fn check_limits(&mut self) -> Result<(), Limit> {
        let share = self.machine.effort().saturating_sub(EFFORT_BEFORE_HUNTING) / HUNT_SHARE;
        self.hunter.run(self.machine, self.findings, share);
        if self.is_slow() {
            self.next_offer = 16 * self.machine.effort();
            let mut so_far =
                Exploration { may_end_soon: !self.has_long_loop(), ..summary(self.machine, self.findings) };
            so_far.gaps.push(Gap { kind: GapKind::Stopped { limit: Limit::Effort, iterations: None }, place: None });
            if (self.otherwise)(&so_far) {
                return Err(Limit::Effort);
            }
        }
        let machine = &*self.machine;
        if machine.effort() >= self.last_effort() {
            return Err(Limit::Effort);
        }
        if machine.is_past_deadline() {
            return Err(Limit::Time);
        }
        let states = self.schedule.states().chain(self.findings.unsettled.iter().map(|entry| &entry.0));
        let (count, held) = states.fold((0, 0), |(count, held), state| (count + 1, held + state.memory_bytes()));
        let memory = held + machine.terms.memory_bytes() + machine.solver.memory_bytes();
        if memory > machine.settings.memory_bytes || machine.terms.len() > Cell::MOST_TERMS / 2 {
            return Err(Limit::Memory);
        }
        // Measuring many states takes time of its own, so it is done less often.
        self.next_check = self.last_effort().min(machine.effort() + EFFORT_BETWEEN_CHECKS.max(200 * count));
        Ok(())
    }

    fn is_slow(&self) -> bool {
        let effort = self.machine.effort();
        effort >= self.next_offer && (effort >= SLOW_EFFORT[1] || effort >= SLOW_EFFORT[0] && self.has_long_loop())
    }

    fn has_long_loop(&self) -> bool {
        self.schedule.states().any(|state| self.machine.is_in_long_loop(state))
    }

    fn last_effort(&self) -> u64 {
        self.findings.last_effort(self.machine.settings)
    }
}
