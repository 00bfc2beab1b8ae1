//! Where in the user's code a state stands.

use smallvec::SmallVec;
use surety_ir::{Location, Position, Symbol};

use crate::machine::Machine;
use crate::memory::address::ObjectId;
use crate::outcome::Place;
use crate::state::{Frame, State};
use crate::value::Value;

/// What one instruction's location says, through all inlining.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    /// The innermost frame in the user's code.
    pub place: Option<Place>,
    /// The inlined library function that was called there.
    pub library_call: Option<String>,
    pub is_in_hash_table: bool,
    /// Whether it is in one of std's tests of an unsafe function's precondition.
    pub is_in_precondition: bool,
}

/// A distinct way to fail.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub place: Option<Place>,
    pub callee: Symbol,
    /// The constants passed, since optimised code shares one call among several messages.
    pub constants: SmallVec<[u64; 3]>,
    /// What fails, in the checked mode.
    pub check: Option<crate::Check>,
}

impl<'p> Machine<'p> {
    pub(crate) fn place(&mut self, state: &State<'p>) -> Option<Place> {
        state.frames().rev().find_map(|frame| self.origin_of(frame, frame.position)?.place.clone())
    }

    pub(crate) fn site(&mut self, state: &State<'p>, callee: Symbol, arguments: &[Value]) -> Site {
        let constants = arguments.iter().filter_map(|argument| match *argument {
            Value::Known(address) => match ObjectId::of(address) {
                ObjectId::Global(symbol) if symbol.0 < self.program.symbol_count() => Some(address),
                _ => None,
            },
            _ => None,
        });
        Site { constants: constants.collect(), callee, place: self.place(state), check: None }
    }

    /// The function outside the user's code that the innermost user frame is calling, if the state is inside it.
    pub(crate) fn library_call(&mut self, state: &State<'p>) -> Option<String> {
        let mut callee = None;
        for frame in state.frames().rev() {
            if let Some(origin) = self.origin_of(frame, frame.position).filter(|origin| origin.place.is_some()) {
                return origin.library_call.clone().or_else(|| callee.map(|symbol| self.program.demangled(symbol)));
            }
            callee = Some(frame.function.symbol);
        }
        None
    }

    /// The place and the turns of the loop that has gone round most often and is still running.
    pub(crate) fn longest_loop(&mut self, state: &State<'p>) -> Option<(Option<Place>, u64)> {
        let frames: Vec<_> = state.frames().collect();
        let running = state.loops.iter().filter_map(|turns| {
            let frame = frames.get(turns.depth)?;
            let found = frame.function.body.loops.iter().find(|found| found.last == turns.latch)?;
            (found.first..=found.last).contains(&frame.position).then_some((turns, found.first))
        });
        let (turns, header) = running.max_by_key(|(turns, _)| turns.count)?;
        let outer = frames[..turns.depth].iter().rev().map(|frame| (*frame, frame.position));
        let mut positions =
            [(frames[turns.depth], header), (frames[turns.depth], turns.latch)].into_iter().chain(outer);
        let place = positions.find_map(|(frame, position)| self.origin_of(frame, position)?.place.clone());
        Some((place, turns.count))
    }

    pub(crate) fn origin_of(&mut self, frame: &Frame<'p>, position: Position) -> Option<&Origin> {
        let location = frame.function.body.locations[position as usize]?;
        Some(self.origin(location))
    }

    pub(crate) fn origin(&mut self, location: Location) -> &Origin {
        self.origins.entry(location).or_insert_with(|| {
            let frames = self.program.frames(location);
            let user = frames.iter().position(|frame| frame.line != 0 && (self.settings.is_user_file)(&frame.file));
            Origin {
                place: user.map(|user| &frames[user]).map(|frame| Place {
                    file: frame.file.clone(),
                    line: frame.line,
                    column: frame.column,
                }),
                library_call: user.and_then(|user| user.checked_sub(1)).map(|inner| frames[inner].function.clone()),
                is_in_precondition: frames.iter().any(|frame| frame.function.ends_with("precondition_check")),
                is_in_hash_table: user != Some(0)
                    && frames.first().is_some_and(|frame| frame.file.contains("hashbrown")),
            }
        })
    }
}
