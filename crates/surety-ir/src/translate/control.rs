//! Blocks, their terminators and phis.

use rustc_hash::FxHashMap;

use super::{Label, Translator};
use crate::reader::{Reading, Type, show};
use crate::ssa::{Block, Exit, Target, Values};

/// What one phi takes from one predecessor.
pub(super) struct PhiInput {
    from: usize,
    to: usize,
    /// Where the phi's scalars start among the block's parameters.
    position: usize,
    values: Values,
}

/// For an instruction that LLVM prints on several lines, text that is on its last one.
pub(super) fn last_words(opcode: &[u8]) -> Option<&'static [u8]> {
    match opcode {
        b"switch" => Some(b"]"),
        b"invoke" => Some(b"unwind label"),
        _ => None,
    }
}

impl<'p> Translator<'p, '_> {
    pub(super) fn start_block(&mut self, name: &'p [u8]) -> Reading<()> {
        if self.entry_label.is_empty() {
            self.entry_label = name.to_vec();
            return Ok(());
        }
        if self.block.is_some() {
            return Err(format!("the block before `{}` has no terminator", show(name)));
        }
        self.block = Some(self.block_named(name));
        self.out.place = 0;
        match self.labels.get_mut(name) {
            Some(Label { is_defined: is_defined @ false, .. }) => *is_defined = true,
            _ => return Err(format!("the label `{}` is defined twice", show(name))),
        }
        Ok(())
    }

    pub(super) fn end_block(&mut self, exit: Exit, targets: impl IntoIterator<Item = usize>) {
        let Some(index) = self.block.take() else { return };
        let block = &mut self.out.function.blocks[index];
        block.statements.reserve_exact(self.out.statements.len());
        block.statements.append(&mut self.out.statements);
        block.targets = targets.into_iter().map(Target::new).collect();
        (block.exit, block.exit_place) = (exit, self.out.place);
    }

    pub(super) fn branch(&mut self) -> Reading<()> {
        if self.reader.peek_word() == b"label" {
            let target = self.target()?;
            self.end_block(Exit::Jump, [target]);
            return Ok(());
        }
        self.reader.expect_word(b"i1")?;
        let condition = self.operand(&Type::Integer(1))?[0];
        self.reader.expect(b',')?;
        let then = self.target()?;
        self.reader.expect(b',')?;
        let otherwise = self.target()?;
        match self.out.function.as_integer(condition) {
            // Generic code has many constant conditions. Dropping the other side now spares reading its callees.
            Some(known) => self.end_block(Exit::Jump, [if known == 1 { then } else { otherwise }]),
            None if then == otherwise => self.end_block(Exit::Jump, [then]),
            None => self.end_block(Exit::Branch(condition), [then, otherwise]),
        }
        Ok(())
    }

    pub(super) fn switch(&mut self) -> Reading<()> {
        let value = self.typed_scalar()?;
        self.reader.expect(b',')?;
        let mut targets = vec![self.target()?];
        let mut indices = FxHashMap::from_iter([(targets[0], 0)]);
        let mut cases = Vec::new();
        self.reader.expect(b'[')?;
        while !self.reader.eat(b']') {
            let case = self.typed_scalar()?;
            self.require_alike(&[case], &[value])?;
            self.reader.expect(b',')?;
            let target = self.target()?;
            let index = *indices.entry(target).or_insert_with(|| {
                targets.push(target);
                targets.len() - 1
            });
            cases.push((self.out.function.as_integer(case).ok_or("a case is not an integer")?, index));
        }
        cases.sort_unstable();
        if cases.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err("two cases have the same value".into());
        }
        self.end_block(if targets.len() == 1 { Exit::Jump } else { Exit::Switch(value, cases.into()) }, targets);
        Ok(())
    }

    pub(super) fn ret(&mut self) -> Reading<()> {
        let values = if self.reader.eat_word(b"void") { Values::new() } else { self.typed()?.1 };
        self.end_block(Exit::Return(values), []);
        Ok(())
    }

    pub(super) fn phi(&mut self) -> Reading<Values> {
        let to = self.block.filter(|&block| block != 0).ok_or("a phi in the entry block")?;
        self.reader.skip_to_type()?;
        let ty = self.reader.read_type()?;
        let position = self.out.function.blocks[to].parameters.len();
        let mut inputs = Vec::new();
        while inputs.is_empty() || self.reader.more_operands() {
            self.reader.expect(b'[')?;
            let values = self.operand(&ty)?;
            self.reader.expect(b',')?;
            let label = self.reader.name(b'%')?;
            self.reader.expect(b']')?;
            inputs.push(PhiInput { from: self.block_named(label), to, position, values });
        }
        self.phi_inputs.append(&mut inputs);
        let values: Values = self.reader.parts(&ty)?.iter().map(|part| self.out.opaque(part.bits)).collect();
        self.out.function.blocks[to].parameters.extend_from_slice(&values);
        Ok(values)
    }

    pub(super) fn connect_phis(&mut self) {
        for input in &self.phi_inputs {
            let target = self.out.function.blocks[input.from].targets.iter_mut().find(|t| t.block == input.to);
            // A phi repeats a predecessor for each case of a switch that leads to it.
            if let Some(target) = target.filter(|target| target.arguments.len() == input.position) {
                target.arguments.extend_from_slice(&input.values);
            }
        }
    }

    /// Reads `label %name`.
    pub(super) fn target(&mut self) -> Reading<usize> {
        self.reader.expect_word(b"label")?;
        let name = self.reader.name(b'%')?;
        match self.block_named(name) {
            0 => Err("a jump to the entry block".into()),
            block => Ok(block),
        }
    }

    fn block_named(&mut self, name: &'p [u8]) -> usize {
        if name == self.entry_label {
            return 0;
        }
        let blocks = &mut self.out.function.blocks;
        let label = self.labels.entry(name).or_insert_with(|| {
            blocks.push(Block::default());
            Label { block: blocks.len() - 1, is_defined: false }
        });
        label.block
    }
}
