//! The Unicode tables of std. Searching one for a symbolic character forks at every entry, so the real function is
//! run once over all characters, and its answers become one decision tree on the character's bits.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use surety_ir::{Call, Program, Symbol};
use surety_term::{BinaryOp, Range, Term};
use typed_arena::Arena;

use crate::function::Function;
use crate::machine::{Ending, Machine, Step};
use crate::memory::Object;
use crate::memory::address::ObjectId;
use crate::settings::Settings;
use crate::state::{Phase, Role, State};
use crate::tape::Tape;
use crate::value::Value;

const TREE_FORMAT: &[u8] = b"character tree 1";
const CHARACTER_BITS: u8 = 21;
/// A block of characters with this few free bits is run one by one, and a larger one is first tried as a whole.
const SINGLE_STEP_BITS: u8 = 6;
const MOST_EFFORT_OF_RUN: u64 = 1_000_000;
/// The bytes of the `[char; 3]` that a case conversion gives.
const CONVERSION_BYTES: u64 = 12;

/// A predicate's answer, or the characters of a conversion. The first of those is xor-ed with the argument, so that
/// a run of characters that convert alike is one leaf.
type Answer = [u32; 3];

#[derive(PartialEq)]
enum Tree {
    Leaf(Answer),
    /// For the next bit clear, and set.
    Split(Box<[Tree; 2]>),
}

/// By mangled name, which is particular to one build of std. A function that does more than answer has no tree.
type Trees = FxHashMap<String, Arc<OnceLock<Option<Tree>>>>;
static TREES: Mutex<Option<Trees>> = Mutex::new(None);

pub(super) fn is_table(name: &str) -> bool {
    let Some(function) = name.strip_prefix("core::unicode::") else { return false };
    let endings = ["case::lookup", "::lookup_slow", "::is_printable", "::to_lower", "::to_upper"];
    endings.iter().any(|ending| function.ends_with(ending))
}

impl<'p> Machine<'p> {
    pub(super) fn look_up_character(
        &mut self,
        state: &mut State<'p>,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<()> {
        let (place, character) = match (arguments, &*call.argument_bits, call.results.len()) {
            (&[Value::Term(character)], [32], 1) => (None, character),
            (&[place, Value::Term(character)], [64, 32], 0) => (Some(place), character),
            _ => return self.enter_symbol(state, symbol, call, arguments, Role::Ordinary),
        };
        let cell = {
            let mut trees = TREES.lock().unwrap_or_else(PoisonError::into_inner);
            trees.get_or_insert_default().entry(self.program.name(symbol).into()).or_default().clone()
        };
        let tree = if self.is_tabulating {
            &None
        } else {
            cell.get_or_init(|| stored_tree(self.program, symbol, self.settings))
        };
        let Some(tree) = tree else { return self.enter_symbol(state, symbol, call, arguments, Role::Ordinary) };
        let range = self.solver.range(&self.terms, &state.path, character);
        let mut answer = |index, bits| self.tree_term(tree, character, range, (0, CHARACTER_BITS), index, bits);
        let Some(place) = place else {
            let holds = answer(0, 1);
            return self.finish_call(state, symbol, call, &[Value::of_term(&self.terms, holds)]);
        };
        let mut converted = [0, 1, 2].map(|index| answer(index, 32));
        converted[0] = self.terms.binary(BinaryOp::Xor, converted[0], character);
        for (index, term) in converted.into_iter().enumerate() {
            let address = place.offset(&mut self.terms, 4 * index as u64);
            self.store(state, address, 4, Value::of_term(&self.terms, term))?;
        }
        self.finish_call(state, symbol, call, &[])
    }

    /// One part of the answer, for the characters from `start` that have `free` bits, and that lie in `range`.
    fn tree_term(
        &mut self,
        tree: &Tree,
        character: Term,
        range: Range,
        block: (u32, u8),
        index: usize,
        bits: u8,
    ) -> Term {
        let halves = match tree {
            Tree::Leaf(answer) => return self.terms.constant(bits, answer[index].into()),
            Tree::Split(halves) => halves,
        };
        let (start, bit) = (block.0, block.1 - 1);
        let middle = start + (1 << bit);
        self.other_effort += 10;
        let mut half = |upper: usize| {
            self.tree_term(
                &halves[upper],
                character,
                range,
                (if upper == 1 { middle } else { start }, bit),
                index,
                bits,
            )
        };
        match (range.min() < u128::from(middle), range.max() >= u128::from(middle)) {
            (true, false) => half(0),
            (false, true) => half(1),
            _ => {
                let (clear, set) = (half(0), half(1));
                let is_set = self.terms.extract(character, bit, 1);
                self.terms.select(is_set, set, clear)
            }
        }
    }

    fn tabulate_block(&mut self, function: &'p Function<'p>, start: u32, free: u8) -> Option<Tree> {
        let last = start + (1 << free) - 1;
        // No character lies in such a block, so any answer will do.
        if start > char::MAX.into() || (start >= 0xD800 && last <= 0xDFFF) {
            return Some(Tree::Leaf(Answer::default()));
        }
        if free == 0 {
            return self.answer_for(function, Value::Known(start.into())).map(Tree::Leaf);
        }
        if free >= SINGLE_STEP_BITS && last <= char::MAX.into() {
            let any = self.terms.variable(0, Range::unsigned(32, start.into(), last.into()));
            if let Some(answer) = self.answer_for(function, Value::Term(any)) {
                return Some(Tree::Leaf(answer));
            }
        }
        let clear = self.tabulate_block(function, start, free - 1)?;
        let set = self.tabulate_block(function, start + (1 << (free - 1)), free - 1)?;
        Some(if clear == set && matches!(clear, Tree::Leaf(_)) { clear } else { Tree::Split(Box::new([clear, set])) })
    }

    /// The function's answer, if it is the same for every value of `character`.
    fn answer_for(&mut self, function: &'p Function<'p>, character: Value) -> Option<Answer> {
        let mut state = State::new(function, Tape::default());
        state.phase = Phase::Running;
        let index = state.memory.allocate(Object::uninitialised(Value::Known(CONVERSION_BYTES)), 0);
        let place = Value::Known(ObjectId::Heap(index).address());
        let parameters = &function.body.parameters;
        parameters.iter().rev().zip([character, place]).for_each(|(&parameter, value)| state.set(parameter, value));
        let Ending::Returned = self.run_alone(&mut state, MOST_EFFORT_OF_RUN) else { return None };
        let mut parts = [state.registers.first().copied().unwrap_or(Value::ZERO), Value::ZERO, Value::ZERO];
        if parameters.len() == 2 {
            for (index, part) in parts.iter_mut().enumerate() {
                let address = place.offset(&mut self.terms, 4 * index as u64);
                *part = self.load(&mut state, address, 4).ok()?;
            }
            parts[0] = self.binary(&mut state, surety_ir::BinaryOp::Xor, 32, parts[0], character).ok()?;
        }
        let [Value::Known(a), Value::Known(b), Value::Known(c)] = parts else { return None };
        Some([a, b, c].map(|part| part as u32))
    }
}

impl Tree {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(matches!(self, Tree::Split(_)).into());
        match self {
            Tree::Leaf(answer) => bytes.extend(answer.iter().flat_map(|part| part.to_le_bytes())),
            Tree::Split(halves) => halves.iter().for_each(|half| half.write(bytes)),
        }
    }

    fn read(bytes: &mut &[u8], free: u8) -> Option<Tree> {
        if *bytes.split_off_first()? == 1 {
            let free = free.checked_sub(1)?;
            return Some(Tree::Split(Box::new([Tree::read(bytes, free)?, Tree::read(bytes, free)?])));
        }
        let mut part = || Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?));
        Some(Tree::Leaf([part()?, part()?, part()?]))
    }
}

/// A table takes up to a second to work out, so it is kept if there is somewhere to keep it.
fn stored_tree(program: &Program, symbol: Symbol, settings: &Settings) -> Option<Tree> {
    let Some(store) = &settings.store else { return tabulate(program, symbol) };
    let key = [TREE_FORMAT, program.name(symbol).as_bytes(), &program.fingerprint(symbol)].concat();
    store.get(&key).and_then(|bytes| Tree::read(&mut &bytes[..], CHARACTER_BITS)).or_else(|| {
        let (tree, mut bytes) = (tabulate(program, symbol)?, Vec::new());
        tree.write(&mut bytes);
        store.put(&key, &bytes);
        Some(tree)
    })
}

/// Runs on a machine of its own, so that an exploration's effort is the same whether or not it was first to ask.
fn tabulate(program: &Program, symbol: Symbol) -> Option<Tree> {
    let (settings, functions) = (Settings::default(), Arena::new());
    let mut machine = Machine::new(program, &settings, &functions);
    machine.is_tabulating = true;
    let function = machine.function(symbol).ok()?;
    machine.tabulate_block(function, 0, CHARACTER_BITS)
}
