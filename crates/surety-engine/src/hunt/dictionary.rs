//! The constants in the user's code, which are the likeliest values to matter.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use surety_ir::{Body, Constant, Definition, Instruction, Symbol};

use crate::coverage::constant;
use crate::machine::Machine;

const LONGEST_WORD: u64 = 64;

#[derive(Default)]
pub(super) struct Dictionary {
    pub numbers: Vec<u128>,
    pub words: Vec<Vec<u8>>,
    read: FxHashSet<Symbol>,
}

impl Dictionary {
    /// Adds the constants of the functions that have been entered since the last call.
    pub fn update(&mut self, machine: &mut Machine<'_>) {
        let (mut numbers, mut words) = (BTreeSet::new(), BTreeSet::new());
        for function in machine.entered_functions().into_iter().filter(|function| self.read.insert(function.symbol)) {
            let body = function.body;
            for (position, instruction) in body.instructions.iter().enumerate() {
                let constants = constants_of(body, instruction);
                if constants.is_empty() || machine.user_place(body, position).is_none() {
                    continue;
                }
                for constant in constants {
                    match constant {
                        Constant::Integer { value, .. } => drop(numbers.insert(value)),
                        Constant::Address { symbol, .. } => words.extend(word(machine, symbol)),
                        Constant::Slot { .. } | Constant::Undefined => {}
                    }
                }
            }
        }
        numbers.retain(|number| !self.numbers.contains(number));
        self.numbers.extend(numbers);
        self.words.extend(words);
    }
}

fn constants_of(body: &Body, instruction: &Instruction) -> Vec<Constant> {
    let operands = match *instruction {
        Instruction::Test { left, right, .. } => vec![left, right],
        Instruction::Float { operands, .. } => operands.to_vec(),
        Instruction::Store { value, .. } => vec![value],
        Instruction::Call { call } => body.calls[call as usize].arguments.to_vec(),
        Instruction::Switch { bits, switch, .. } => {
            let cases = body.switches[switch as usize].cases.iter();
            return cases.map(|case| Constant::Integer { bits, value: case.0 }).collect();
        }
        _ => Vec::new(),
    };
    operands.into_iter().filter_map(|operand| constant(body, operand)).collect()
}

fn word(machine: &Machine<'_>, symbol: Symbol) -> Option<Vec<u8>> {
    if machine.program.is_function(symbol) {
        return None;
    }
    let Definition::Global(global) = machine.program.definition(symbol) else { return None };
    (global.addresses.is_empty() && global.size <= LONGEST_WORD && !global.bytes.is_empty())
        .then(|| global.bytes.clone())
}
