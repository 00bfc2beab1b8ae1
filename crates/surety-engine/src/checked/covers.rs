//! Covers: questions of whether a condition can hold at some place.

use rustc_hash::FxHashSet;
use surety_ir::{Body, Callee, Constant, Definition, Instruction, Symbol};
use surety_term::Term;

use crate::coverage::constant;
use crate::findings::Findings;
use crate::machine::{BRANCH_BUDGET, Ending, Machine};
use crate::memory::address::ObjectId;
use crate::outcome::Place;
use crate::state::State;

/// The most functions and globals to read in search of covers that no path came to.
const MOST_READ: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cover {
    pub place: Option<Place>,
    pub message: String,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    /// It was not satisfied, but the search was not whole.
    Undetermined,
    Unreached,
    Unsatisfiable,
    Satisfied,
}

#[derive(Default)]
pub(crate) struct Covers(Vec<Cover>);

impl Covers {
    pub fn is_news(&self, cover: usize, holds: bool) -> bool {
        self.0[cover].coverage < shown_by(holds)
    }

    /// Some input comes to the cover, and satisfies it if `holds`.
    pub fn note(&mut self, cover: usize, holds: bool) {
        self.0[cover].coverage = self.0[cover].coverage.max(shown_by(holds));
    }

    fn index(&mut self, place: Option<Place>, message: String) -> usize {
        self.0.iter().position(|cover| cover.place == place && cover.message == message).unwrap_or_else(|| {
            self.0.push(Cover { place, message, coverage: Coverage::Unreached });
            self.0.len() - 1
        })
    }
}

fn shown_by(holds: bool) -> Coverage {
    if holds { Coverage::Satisfied } else { Coverage::Unsatisfiable }
}

impl<'p> Machine<'p> {
    pub(super) fn cover(&mut self, state: &State<'p>, condition: Term, message: String) {
        let place = self.place(state);
        let cover = self.checked.covers.index(place, message);
        if state.tape.script.is_some() {
            return self.checked.covers.note(cover, condition == Term::TRUE);
        }
        // These paths need not be real.
        if self.induction.is_some() || !self.c.nesting.is_empty() || !self.checked.covers.is_news(cover, true) {
            return;
        }
        let [satisfying, _] = self.solver.branch(&mut self.terms, &state.path, condition, BRANCH_BUDGET);
        for (path, holds) in [(satisfying, true), (Some(state.path.clone()), false)] {
            if let Some(path) = path.filter(|_| self.checked.covers.is_news(cover, holds)) {
                self.ended.push((State { path, ..state.clone() }, Ending::Covered { cover, holds }));
            }
        }
    }

    pub(crate) fn answer_covers(&mut self, findings: &Findings<'p>) -> Vec<Cover> {
        let Some(hook) = self.program.lookup("__surety_cover").filter(|_| self.checks_rust) else { return Vec::new() };
        self.find_covers(findings.entry.symbol, hook);
        let mut covers = self.checked.covers.0.clone();
        if !findings.gaps.is_empty() || self.induction.is_some() {
            let open = covers.iter_mut().filter(|cover| cover.coverage != Coverage::Satisfied);
            open.for_each(|cover| cover.coverage = Coverage::Undetermined);
        }
        covers.sort_by(|a, b| a.place.cmp(&b.place));
        covers
    }

    /// Lists the covers in whatever the entry names, nearest first.
    fn find_covers(&mut self, entry: Symbol, hook: Symbol) {
        let program = self.program;
        let (mut found, mut seen) = (vec![entry], FxHashSet::from_iter([entry]));
        for next in 0..MOST_READ {
            let Some(&symbol) = found.get(next) else { return };
            let named: Vec<Symbol> = match program.definition(symbol) {
                Definition::Function(body) => self.covers_in(body, hook),
                Definition::Global(global) => global.addresses.iter().map(|address| address.symbol).collect(),
                _ => Vec::new(),
            };
            found.extend(named.into_iter().filter(|&symbol| !program.is_in_library(symbol) && seen.insert(symbol)));
        }
    }

    /// Lists the body's own covers, and gives the symbols that it names.
    fn covers_in(&mut self, body: &Body, hook: Symbol) -> Vec<Symbol> {
        let address_of = |constant: &Constant| match *constant {
            Constant::Address { symbol, .. } => Some(symbol),
            _ => None,
        };
        let mut named: Vec<Symbol> = body.constants.iter().filter_map(address_of).collect();
        for (position, instruction) in body.instructions.iter().enumerate() {
            let &Instruction::Call { call } = instruction else { continue };
            let call = &body.calls[call as usize];
            let Callee::Direct(callee) = call.callee else { continue };
            named.push(callee);
            if let (true, &[_, text, length]) = (callee == hook, &*call.arguments)
                && let Some(Constant::Address { symbol, offset }) = constant(body, text)
                && let Some(Constant::Integer { value: length, .. }) = constant(body, length)
                && let Some(place) = self.user_place(body, position)
            {
                let address = ObjectId::Global(symbol).address().wrapping_add_signed(offset);
                let message = self.constant_text(address, length as u64).unwrap_or_default();
                self.checked.covers.index(Some(place), message);
            }
        }
        named
    }
}
