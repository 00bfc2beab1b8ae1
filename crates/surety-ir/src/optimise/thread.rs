//! Sends an edge past a small block when the edge's arguments decide where that block goes next.
//!
//! An inlined `next()` joins `Some` and `None`, and its caller at once takes them apart again. Each such edge gets its
//! own copy of the block. Loop headers are never copied, so loops keep their single entries.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::fold::{Folded, fold};
use super::simplify::target_for;
use super::variables;
use crate::Program;
use crate::ssa::{Action, Block, Exit, Expression, Function, Graph, Origin, Statement, Value};

const MAX_COPIED_STATEMENTS: usize = 16;

/// Says whether any edge moved.
pub(super) fn thread_jumps(program: &Program, function: &mut Function, graph: &Graph) -> bool {
    let count = function.blocks.len();
    let mut threader = Threader { program, function, widths: Vec::new(), variables: FxHashMap::default() };
    // Edges from copies, which may be threaded again further on.
    let mut added: FxHashMap<usize, Vec<(usize, usize)>> = FxHashMap::default();
    for index in 1..count {
        if graph.is_loop_entry(index) || !is_worth_copying(&threader.function.blocks[index]) {
            continue;
        }
        let mut edges = added.remove(&index).unwrap_or_default();
        edges.extend(graph.incoming(index).iter().map(|edge| (edge.from, edge.index)));
        let first_copy = threader.function.blocks.len();
        for (from, target) in edges {
            if let Some(copy) = threader.thread(from, target, index) {
                added.entry(threader.function.blocks[copy].targets[0].block).or_default().push((copy, 0));
            }
        }
        if threader.function.blocks.len() > first_copy {
            threader.write_originals(index);
        }
    }
    if threader.function.blocks.len() == count {
        return false;
    }
    threader.read_variables();
    let widths = threader.widths;
    let graph = Graph::sorted(function);
    variables::eliminate(function, &graph, &widths);
    true
}

fn is_worth_copying(block: &Block) -> bool {
    let all = |is_cheap: fn(&Action) -> bool| block.statements.iter().all(|statement| is_cheap(&statement.action));
    !block.parameters.is_empty()
        && block.statements.len() <= MAX_COPIED_STATEMENTS
        && match block.exit {
            Exit::Branch(_) | Exit::Switch(..) => all(|action| !matches!(action, Action::Call(_))),
            Exit::Jump => all(|action| matches!(action, Action::Clear(_))),
            _ => false,
        }
}

struct Threader<'a> {
    program: &'a Program,
    function: &'a mut Function,
    widths: Vec<u8>,
    /// A value of a copied block now has several definitions. It becomes a variable, noted here with that block.
    variables: FxHashMap<Value, (u32, usize)>,
}

/// The values of a small block, and what stands for each.
type Mapping = SmallVec<[(Value, Value); 16]>;

fn mapped(mapping: &Mapping, value: Value) -> Value {
    mapping.iter().find(|&&(old, _)| old == value).map_or(value, |&(_, new)| new)
}

impl Threader<'_> {
    /// Gives the number of the copy of block `index`, if the edge gets one.
    fn thread(&mut self, from: usize, target: usize, index: usize) -> Option<usize> {
        let blocks = &self.function.blocks;
        let arguments = &blocks[from].targets[target].arguments;
        if !arguments.iter().any(|argument| argument.is_constant()) {
            return None;
        }
        let mut mapping: Mapping = blocks[index].parameters.iter().copied().zip(arguments.iter().copied()).collect();
        let next = self.decide(index, mapping.clone())?;

        let original = &self.function.blocks[index];
        let mut copy =
            Block { statements: original.statements.clone(), exit_place: original.exit_place, ..Block::default() };
        copy.jump(original.targets[next].clone());
        for result in copy.statements.iter_mut().flat_map(|statement| statement.action.results_mut()) {
            let new = self.function.add_value(self.function.bits(*result), self.function.origin(*result));
            mapping.push((std::mem::replace(result, new), new));
        }
        self.function.replace_in_block(&mut copy, |_, value| mapped(&mapping, value));
        for (old, new) in mapping {
            copy.statements.push(Statement { action: Action::Write(new, self.variable(old, index)), place: 0 });
        }
        let number = self.function.blocks.len();
        self.function.blocks.push(copy);
        let edge = &mut self.function.blocks[from].targets[target];
        edge.block = number;
        edge.arguments.clear();
        Some(number)
    }

    /// The index of the target that the block takes, given its arguments.
    fn decide(&mut self, index: usize, mut known: Mapping) -> Option<usize> {
        let (Exit::Branch(subject) | Exit::Switch(subject, _)) = self.function.blocks[index].exit else {
            return Some(0);
        };
        known.retain(|(_, argument)| argument.is_constant());
        for position in 0..self.function.blocks[index].statements.len() {
            if let Action::Compute(value) = self.function.blocks[index].statements[position].action
                && let Some(Expression { op, operands }) = self.function.expression(value)
            {
                let expression = Expression { op, operands: operands.map(|operand| mapped(&known, operand)) };
                match fold(self.program, self.function, self.function.bits(value), expression) {
                    Folded::Value(result) if result.is_constant() => known.push((value, result)),
                    _ => {}
                }
            }
        }
        let value = self.function.as_integer(mapped(&known, subject))?;
        Some(target_for(&self.function.blocks[index].exit, value))
    }

    fn variable(&mut self, value: Value, home: usize) -> u32 {
        let (variable, _) = *self.variables.entry(value).or_insert_with(|| {
            self.widths.push(self.function.bits(value));
            (self.widths.len() as u32 - 1, home)
        });
        variable
    }

    fn write_originals(&mut self, index: usize) {
        let block = &mut self.function.blocks[index];
        let results = block.statements.iter().flat_map(|statement| statement.action.results());
        let write = |&value| Statement { action: Action::Write(value, self.variables[&value].0), place: 0 };
        let writes: Vec<_> = block.parameters.iter().chain(results).map(write).collect();
        block.statements.extend(writes);
    }

    /// Makes every other block read the variables in place of the original values.
    fn read_variables(&mut self) {
        let mut blocks = std::mem::take(&mut self.function.blocks);
        let mut reads = Vec::new();
        for (index, block) in blocks.iter_mut().enumerate() {
            self.function.replace_in_block(block, |function, value| match self.variables.get(&value) {
                Some(&(variable, home)) if home != index => {
                    let read = function.add_value(function.bits(value), Origin::Opaque);
                    reads.push(Statement { action: Action::Read(read, variable), place: 0 });
                    read
                }
                _ => value,
            });
            block.statements.splice(0..0, reads.drain(..));
        }
        self.function.blocks = blocks;
    }
}
