//! What a bounded search did not come near, so that a proof does not look larger than it is.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use surety_ir::{Body, Callee, Constant, Definition, Instruction, Operand, Position, Symbol};

use crate::function::Function;
use crate::machine::Machine;
use crate::outcome::Place;

/// The most functions to read only to look for panic sites in them.
const MOST_UNENTERED: usize = 64;
/// The size of a `core::panic::Location`.
const LOCATION_BYTES: u64 = 24;

#[derive(Default)]
pub(crate) struct Coverage {
    pub unapproached: Vec<Place>,
    pub guards: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Far,
    /// A block that was entered has an edge to it.
    Adjacent,
    Entered,
}

impl<'p> Machine<'p> {
    pub(crate) fn coverage(&mut self) -> Coverage {
        let mut functions = self.entered_functions();
        let mut seen: FxHashSet<Symbol> = functions.iter().map(|function| function.symbol).collect();
        let entered = functions.len();
        let (mut far, mut near, mut guards) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let mut next = 0;
        while let Some(&function) = functions.get(next) {
            let body = function.body;
            let reach = if next < entered { reach(function) } else { vec![Reach::Far; body.instructions.len()] };
            next += 1;
            for (position, instruction) in body.instructions.iter().enumerate() {
                match *instruction {
                    Instruction::Branch { then, otherwise, .. }
                        if function.has_taken(then) != function.has_taken(otherwise) =>
                    {
                        let constants = compared_constants(body, position);
                        if !constants.is_empty() && self.user_place(body, position).is_some() {
                            guards.extend(constants);
                        }
                    }
                    Instruction::Call { call } => {
                        let call = &body.calls[call as usize];
                        let Callee::Direct(callee) = call.callee else { continue };
                        let Some(place) = self.user_place(body, position) else { continue };
                        let model = self.target(callee).model;
                        let always_panics = model.is_some_and(|model| model.is_panic());
                        if always_panics || call.arguments.last().is_some_and(|&last| self.is_location(body, last)) {
                            let needed = if always_panics { Reach::Adjacent } else { Reach::Entered };
                            if reach[position] >= needed {
                                near.insert(place)
                            } else {
                                far.insert(place)
                            };
                        } else if model.is_none() && functions.len() < entered + MOST_UNENTERED && seen.insert(callee) {
                            functions.extend(self.function(callee).ok());
                        }
                    }
                    _ => {}
                }
            }
        }
        Coverage { unapproached: far.difference(&near).cloned().collect(), guards: guards.into_iter().collect() }
    }

    /// In a repeatable order.
    pub(crate) fn entered_functions(&self) -> Vec<&'p Function<'p>> {
        let mut functions: Vec<_> = self.targets.values().filter_map(|target| target.function).collect();
        functions.sort_by_key(|function| function.symbol.0);
        functions
    }

    pub(crate) fn user_place(&mut self, body: &Body, position: usize) -> Option<Place> {
        self.origin(body.locations[position]?).place.clone()
    }

    /// Whether the operand is the source location that rustc passes to a function that can panic for its caller.
    fn is_location(&self, body: &Body, operand: Operand) -> bool {
        let Some(Constant::Address { symbol, offset: 0 }) = constant(body, operand) else { return false };
        !self.program.is_function(symbol)
            && matches!(self.program.definition(symbol), Definition::Global(global)
                if global.size == LOCATION_BYTES && global.addresses.len() == 1)
    }
}

pub(crate) fn constant(body: &Body, operand: Operand) -> Option<Constant> {
    (operand.0 & Operand::CONSTANT != 0).then(|| body.constants[(operand.0 & !Operand::CONSTANT) as usize])
}

/// The 64-bit constants that are tested in the block that ends at `end`.
fn compared_constants(body: &Body, end: usize) -> Vec<u64> {
    let block = body.instructions[..end].iter().rev().take_while(|instruction| !ends_block(instruction));
    let operands = block.flat_map(|instruction| match *instruction {
        Instruction::Test { bits: 64, left, right, .. } => vec![left, right],
        _ => Vec::new(),
    });
    let values = operands.filter_map(|operand| match constant(body, operand)? {
        Constant::Integer { value, .. } => Some(value as u64),
        _ => None,
    });
    values.collect()
}

/// How near the search came to each instruction.
fn reach(function: &Function<'_>) -> Vec<Reach> {
    let body = function.body;
    let mut reach = vec![Reach::Far; body.instructions.len()];
    let mut mark = |start: Position, level: Reach| {
        for (position, instruction) in body.instructions.iter().enumerate().skip(start as usize) {
            reach[position] = reach[position].max(level);
            if ends_block(instruction) {
                break;
            }
        }
    };
    mark(0, Reach::Entered);
    let is_taken = |edge: &u32| function.has_taken(*edge);
    for instruction in &body.instructions {
        let edges = edges_of(body, instruction);
        if edges.iter().any(is_taken) {
            for edge in &edges {
                mark(body.edges[*edge as usize].target, if is_taken(edge) { Reach::Entered } else { Reach::Adjacent });
            }
        }
    }
    reach
}

fn edges_of(body: &Body, instruction: &Instruction) -> Vec<u32> {
    match *instruction {
        Instruction::Jump { edge } => vec![edge],
        Instruction::Branch { then, otherwise, .. } => vec![then, otherwise],
        Instruction::Switch { switch, .. } => {
            let switch = &body.switches[switch as usize];
            switch.cases.iter().map(|case| case.1).chain([switch.default]).collect()
        }
        _ => Vec::new(),
    }
}

fn ends_block(instruction: &Instruction) -> bool {
    use Instruction::{Branch, Jump, Return, Switch, Unreachable, Unsupported};
    matches!(
        instruction,
        Jump { .. } | Branch { .. } | Switch { .. } | Return { .. } | Unreachable | Unsupported { .. }
    )
}
