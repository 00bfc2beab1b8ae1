//! One symbolic state: a call stack, memory, and the inputs that lead here.

use std::cmp::Ordering;
use std::rc::Rc;

use surety_ir::{Operand, Position, Register};
use surety_solve::Path;

use crate::function::{Function, Immediate};
use crate::memory::Memory;
use crate::memory::address::OFFSET_BITS;
use crate::tape::Tape;
use crate::value::Value;

#[derive(Clone)]
pub(crate) struct State<'p> {
    pub frame: Frame<'p>,
    /// Outermost first, each at its call.
    pub callers: Vec<Frame<'p>>,
    /// The registers of all frames.
    pub registers: Vec<Value>,
    pub memory: Memory,
    pub path: Path,
    pub tape: Tape,
    pub phase: Phase,
    /// The loops that have gone round, outermost first.
    pub loops: Vec<Turns>,
    /// This state at an earlier turn of a long loop.
    pub snapshot: Option<Rc<State<'p>>>,
    /// The last fork on the way here, as an index into the machine's tree of forks.
    pub fork: u32,
    /// How many values the current instruction has been split on.
    pub splits: u32,
    /// Whether the path rests on a value that a native run picks for itself.
    pub may_vary: bool,
    /// The contracts that are in force, outermost first.
    pub regions: Vec<Rc<crate::c::Region>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Frame<'p> {
    pub function: &'p Function<'p>,
    pub position: Position,
    pub first_register: u32,
    pub first_slot: u32,
    pub role: Role,
}

/// What a call is for, where that changes how it ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Ordinary,
    /// It hashes a key for a table, and its result is replaced by a constant.
    TableHash,
    /// It formats the message of a panic.
    PanicMessage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    MakingInputs,
    Running,
    /// A concrete run goes on into a panic, to walk the code that formats the message.
    Panicking,
}

#[derive(Clone, Copy)]
pub(crate) struct Turns {
    pub depth: usize,
    /// The position of the backward jump.
    pub latch: Position,
    pub count: u64,
}

impl<'p> State<'p> {
    pub fn new(entry: &'p Function<'p>, tape: Tape) -> State<'p> {
        let mut state = State {
            frame: Frame { function: entry, position: 0, first_register: 0, first_slot: 0, role: Role::Ordinary },
            callers: Vec::new(),
            registers: Vec::new(),
            memory: Memory::default(),
            path: Path::default(),
            tape,
            phase: Phase::MakingInputs,
            loops: Vec::new(),
            snapshot: None,
            fork: 0,
            splits: 0,
            may_vary: false,
            regions: Vec::new(),
        };
        state.make_room_for(entry);
        state
    }

    #[inline]
    pub fn make_room_for(&mut self, function: &Function<'p>) {
        self.registers.resize(self.registers.len() + function.body.register_bits.len(), Value::Undefined);
        self.memory.stack.extend_from_slice(&function.slots);
    }

    #[inline(always)]
    pub fn get(&self, operand: Operand) -> Value {
        if operand.0 & Operand::CONSTANT == 0 {
            return self.registers[(self.frame.first_register + operand.0) as usize];
        }
        match self.frame.function.immediates[(operand.0 & !Operand::CONSTANT) as usize] {
            Immediate::Value(value) => value,
            Immediate::Slot(address) => Value::Known(address + (u64::from(self.frame.first_slot) << OFFSET_BITS)),
            Immediate::Variable { slot, offset } => {
                let home = self.memory.home_of(self.frame.first_slot + slot);
                Value::Known(home.address().wrapping_add_signed(offset.into()))
            }
        }
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, value: Value) {
        self.registers[(self.frame.first_register + register.0) as usize] = value;
    }

    /// Faster than [`State::get`]: reading in one piece a value that was just written in two stalls the processor.
    #[inline(always)]
    pub fn known(&self, operand: Operand) -> Option<u64> {
        if operand.0 & Operand::CONSTANT == 0 {
            return self.registers[(self.frame.first_register + operand.0) as usize].known();
        }
        self.get(operand).known()
    }

    #[inline(always)]
    pub fn copy(&mut self, to: Register, from: Operand) {
        match self.known(from) {
            Some(known) => self.set(to, Value::Known(known)),
            None => self.set(to, self.get(from)),
        }
    }

    /// Outermost first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame<'p>> {
        self.callers.iter().chain([&self.frame])
    }

    /// Orders states so that one that could still arrive where another stands comes before it.
    pub fn compare_progress(&self, other: &State<'p>) -> Ordering {
        self.frames().map(Frame::progress).cmp(other.frames().map(Frame::progress))
    }

    /// The index and width of each register that may still be read, if the state stands where that is known.
    pub fn live_registers(&self) -> Option<Vec<(usize, u8)>> {
        self.live_from(self.frame.position, &[])
    }

    /// Likewise once the running function has come to `position`, but for the `unwritten` registers.
    pub fn live_from(&self, position: Position, unwritten: &[Register]) -> Option<Vec<(usize, u8)>> {
        let mut live = Vec::new();
        let mut add = |frame: &Frame<'p>, position, unwritten: &[Register]| {
            let body = frame.function.body;
            let found = body.live.binary_search_by_key(&position, |live| live.position).ok()?;
            let registers = body.live[found].registers.iter().filter(|register| !unwritten.contains(register));
            let indices = registers.map(|register| register.0 as usize);
            live.extend(indices.map(|index| (frame.first_register as usize + index, body.register_bits[index])));
            Some(())
        };
        add(&self.frame, position, unwritten)?;
        for caller in self.callers.iter().rev() {
            add(caller, caller.position + 1, &caller.call().results)?;
        }
        Some(live)
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<State>() + size_of_val(&*self.callers) + size_of_val(&*self.registers) + self.memory.memory_bytes()
    }
}

impl<'p> Frame<'p> {
    #[inline]
    pub fn progress(&self) -> (u32, Position) {
        (self.function.symbol.0, self.position)
    }

    /// The call that a caller's frame stands at.
    pub fn call(&self) -> &'p surety_ir::Call {
        let body = self.function.body;
        match body.instructions[self.position as usize] {
            surety_ir::Instruction::Call { call } => &body.calls[call as usize],
            _ => unreachable!("a caller stands at its call"),
        }
    }
}
