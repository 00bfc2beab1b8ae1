//! A function's text to SSA form.
//!
//! Each instruction is read and translated in one step. One that cannot be ends its block as unsupported, so it matters
//! only if it is reached. Landing pads are never reached, since `invoke` only jumps to its normal target.

mod arithmetic;
mod calls;
mod checks;
mod control;
mod floats;
mod intrinsics;
mod memory;
mod operands;
mod pointers;
mod vectors;
mod wide;

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::module::line_end;
use crate::reader::{Cursor, Reader, Reading, binary_op, show};
use crate::source::Place;
use crate::ssa::{Block, Builder, Exit, Function, Graph, Statement, Values, verify};
use crate::{Name, Program, Symbol};

pub(crate) fn translate(program: &Program, symbol: Symbol) -> Reading<Function> {
    let mut function = Function::default();
    function.is_checked = program.is_checked();
    let lines = program.entry(symbol).1.lines as usize;
    let reader = Reader::new(program, symbol);
    let mut translator = Translator {
        source: (symbol, reader.text),
        reader,
        out: Builder::new(&mut function),
        locals: FxHashMap::with_capacity_and_hasher(lines, Default::default()),
        labels: FxHashMap::default(),
        entry_label: Vec::new(),
        places: FxHashMap::default(),
        phi_inputs: Vec::new(),
        prelude: Vec::new(),
        block: Some(0),
        scrutiny: checks::Scrutiny::of(program, symbol),
        ahead: &[],
    };
    translator.out.function.blocks.push(Block::default());
    translator.function()?;
    function.resolve_aliases();
    let graph = Graph::sorted(&mut function);
    verify(&function, &graph)?;
    borrow_places(&mut function, &graph);
    Ok(function)
}

struct Translator<'p, 'f> {
    /// The function, and all of its text.
    source: (Symbol, &'p [u8]),
    /// While an instruction is read, the text is that instruction alone.
    reader: Reader<'p>,
    out: Builder<'f>,
    locals: FxHashMap<&'p [u8], Local>,
    labels: FxHashMap<&'p [u8], Label>,
    /// Empty until it is known.
    entry_label: Vec<u8>,
    /// By metadata number.
    places: FxHashMap<u32, Place>,
    phi_inputs: Vec<control::PhiInput>,
    /// Computes constant expressions at the start of the function, where phis can use them too.
    prelude: Vec<Statement>,
    /// The open block. There is none between an exit and the next label.
    block: Option<usize>,
    scrutiny: checks::Scrutiny,
    /// The function's text after the instruction that is being read.
    ahead: &'p [u8],
}

struct Local {
    values: Values,
    /// A name that is used before its definition has placeholders for values.
    is_defined: bool,
}

struct Label {
    block: usize,
    is_defined: bool,
}

impl<'p> Translator<'p, '_> {
    fn function(&mut self) -> Reading<()> {
        self.note_contract();
        let text = self.reader.text;
        let mut end = line_end(text, 0);
        self.reader.cursor = Cursor::new(&text[..end]);
        let unnamed_entry = self.signature()?;
        while end < text.len() {
            let start = end + 1;
            end = line_end(text, start);
            let mut line = Cursor::new(&text[start..end]);
            let Some(first) = line.peek().filter(|&byte| byte != b'#') else { continue };
            let mut ahead = line;
            if first != b'%'
                && let Ok(label) = ahead.bare_name()
                && ahead.eat(b':')
            {
                self.start_block(label)?;
                line = ahead;
                if line.peek().is_none() {
                    continue;
                }
            }
            if self.entry_label.is_empty() {
                self.entry_label = unnamed_entry.to_string().into_bytes();
            }
            if self.block.is_some() {
                self.reader.cursor = line;
                end = self.line(text, start, end)?;
            }
        }
        if self.block.is_some() {
            return Err("the last block has no terminator".into());
        }
        if let Some(name) = self.labels.iter().filter(|(_, label)| !label.is_defined).map(|(name, _)| name).min() {
            return Err(format!("the label `%{}` is not defined", show(name)));
        }
        self.connect_phis();
        self.begin_unmarked_variables();
        self.out.function.blocks[0].statements.splice(0..0, self.prelude.drain(..));
        Ok(())
    }

    /// Translates the instruction on the line `start..end`, and gives the end of its last line.
    fn line(&mut self, text: &'p [u8], start: usize, mut end: usize) -> Reading<usize> {
        let mut name = None;
        if self.reader.peek() == Some(b'%') {
            name = Some(self.reader.name(b'%')?);
            self.reader.expect(b'=')?;
        }
        let opcode = self.reader.word();
        if let Some(last_words) = control::last_words(opcode) {
            let found = memchr::memmem::find(&text[start..], last_words);
            end = found.map_or(end, |at| line_end(text, start + at));
            self.reader.cursor.text = &text[start..end];
        }
        self.locate();
        self.ahead = &text[end..];
        let block = self.block;
        match self.instruction(opcode).and_then(|values| self.end_of_instruction().map(|()| values)) {
            Ok(values) => name.map_or(Ok(()), |name| self.define(name, values))?,
            Err(problem) => {
                let instruction = self.reader.text;
                let instruction = &instruction[..memchr::memmem::find(instruction, b", !").unwrap_or(end - start)];
                // A terminator may have closed the block before the fault showed.
                self.block = block;
                self.end_block(Exit::Unsupported(format!("{problem}, in `{}`", show(instruction)).into()), []);
            }
        }
        Ok(end)
    }

    fn instruction(&mut self, opcode: &[u8]) -> Reading<Values> {
        let nothing = |()| Values::new();
        match opcode {
            b"call" => self.call(),
            b"tail" | b"musttail" | b"notail" => self.reader.expect_word(b"call").and_then(|()| self.call()),
            b"invoke" => self.invoke(),
            b"br" => self.branch().map(nothing),
            b"switch" => self.switch().map(nothing),
            b"ret" => self.ret().map(nothing),
            b"unreachable" => {
                self.end_block(Exit::Unreachable, []);
                Ok(Values::new())
            }
            b"phi" => self.phi(),
            b"alloca" => self.alloca(),
            b"load" => self.load(),
            b"store" => self.store().map(nothing),
            b"getelementptr" => self.element_address(),
            b"cmpxchg" => self.compare_exchange(),
            b"atomicrmw" => self.read_modify_write(),
            b"fence" => self.orderings().map(nothing),
            b"icmp" => self.compare_integers(),
            b"fcmp" => self.compare_floats(),
            b"fneg" => self.negate_float(),
            b"select" => self.select(),
            b"freeze" => self.freeze(),
            b"extractvalue" => self.extract_value(),
            b"insertvalue" => self.insert_value(),
            b"extractelement" => self.extract_element(),
            b"insertelement" => self.insert_element(),
            b"shufflevector" => self.shuffle(),
            b"bitcast" => self.bitcast(),
            _ => match (binary_op(opcode), floats::float_op(opcode), arithmetic::cast_op(opcode)) {
                (Some(op), ..) => self.binary(op),
                (_, Some(op), _) => self.float_binary(op),
                (.., Some(op)) => self.cast(op),
                _ => Err(format!("the instruction `{}` is not supported", show(opcode))),
            },
        }
    }

    /// Only metadata may follow an instruction's operands.
    fn end_of_instruction(&mut self) -> Reading<()> {
        if self.reader.peek().is_none() || self.reader.eat(b',') && self.reader.eat(b'!') {
            return Ok(());
        }
        Err(self.reader.expected("the end of the instruction"))
    }

    /// Takes the place from the instruction's `!dbg`. Without one, the place of the instruction before it stays.
    fn locate(&mut self) {
        let rest = self.reader.rest();
        let number = memchr::memchr_iter(b'!', rest).find_map(|at| rest[at..].strip_prefix(b"!dbg !"));
        if let Some(Ok(Ok(number))) = number.map(|digits| Cursor::new(digits).number().map(u32::try_from)) {
            let places = &mut self.out.function.places;
            self.out.place = *self.places.entry(number).or_insert_with(|| places.add_own(number));
        }
    }

    fn define(&mut self, name: &'p [u8], values: Values) -> Reading<()> {
        let function = &mut *self.out.function;
        if let (Some(name), &[value]) = (Name::new(self.source.0, self.source.1, name), &*values) {
            function.name(value, name);
        }
        match self.locals.entry(name) {
            Entry::Vacant(entry) => drop(entry.insert(Local { values, is_defined: true })),
            Entry::Occupied(mut entry) => {
                let Local { values: placeholders, is_defined } = entry.get();
                let bits = |&value| function.bits(value);
                if *is_defined || !placeholders.iter().map(bits).eq(values.iter().map(bits)) {
                    return Err(format!("`%{}` is defined twice, or used with another type", show(name)));
                }
                for (&placeholder, &value) in placeholders.iter().zip(&values) {
                    function.alias(placeholder, value);
                }
                entry.insert(Local { values, is_defined: true });
            }
        }
        Ok(())
    }
}

/// Gives statements that have no place the next one in their block, or else the last one in the block's dominator.
fn borrow_places(function: &mut Function, graph: &Graph) {
    for index in 0..function.blocks.len() {
        let fallback = function.blocks[graph.immediate_dominator(index)].exit_place;
        let block = &mut function.blocks[index];
        if block.exit_place == 0 {
            block.exit_place = fallback;
        }
        let mut next = block.exit_place;
        for statement in block.statements.iter_mut().rev() {
            if statement.place == 0 {
                statement.place = next;
            }
            next = statement.place;
        }
    }
}
