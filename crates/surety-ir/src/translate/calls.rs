//! Signatures and calls. Both sides split their values into the same scalars.

use smallvec::SmallVec;

use super::Translator;
use crate::body::{Constant, Slot};
use crate::reader::{Cursor, Reader, Reading, Type, show};
use crate::ssa::{Action, Call, Exit, Values};

pub(super) type Arguments = SmallVec<[(Type, Values); 4]>;

/// Intrinsics that only inform an optimiser or a debugger.
const HINTS: [&[u8]; 10] = [
    b"assume",
    b"dbg.",
    b"experimental.noalias.scope.decl",
    b"donothing",
    b"sideeffect",
    b"prefetch",
    b"invariant.end",
    b"fake.use",
    b"var.annotation",
    b"x86.sse2.pause",
];

impl Translator<'_, '_> {
    /// Reads the function's first line, and gives the number that its entry block has if that has no label.
    pub(super) fn signature(&mut self) -> Reading<u64> {
        self.reader.skip_to_type()?;
        self.reader.read_type()?;
        self.reader.name(b'@')?;
        self.reader.expect(b'(')?;
        let mut next_number = 0;
        while !self.reader.eat(b')') {
            if self.reader.eat_word(b"...") {
                continue;
            }
            let ty = self.reader.read_type()?;
            let copied = self.attributes()?;
            let mut values: Values = self.reader.parts(&ty)?.iter().map(|part| self.out.opaque(part.bits)).collect();
            self.out.function.blocks[0].parameters.extend_from_slice(&values);
            // The callee makes the copy, so that callers need not know about it.
            if let (Some(slot), Type::Pointer) = (copied, ty) {
                let length = self.out.integer(64, slot.size.into());
                let to = self.new_slot(slot);
                self.out.push(Action::CopyMemory { to, from: std::mem::replace(&mut values[0], to), length });
            }
            if self.reader.peek() == Some(b'%') {
                let name = self.reader.name(b'%')?;
                next_number = Cursor::new(name).number().map_or(next_number, |number| number.saturating_add(1));
                self.define(name, values)?;
            } else {
                next_number = next_number.saturating_add(1);
            }
            if self.reader.peek() != Some(b')') {
                self.reader.expect(b',')?;
            }
        }
        Ok(next_number)
    }

    pub(super) fn call(&mut self) -> Reading<Values> {
        let results = self.call_site()?;
        // Attributes and operand bundles do not change what the callee does.
        self.reader.at = self.reader.text.len();
        Ok(results)
    }

    pub(super) fn invoke(&mut self) -> Reading<Values> {
        let results = self.call_site()?;
        self.reader.at += memchr::memmem::rfind(self.reader.rest(), b"to label").ok_or("expected `to label`")?;
        self.reader.expect_word(b"to")?;
        let target = self.target()?;
        self.reader.at = self.reader.text.len();
        self.end_block(Exit::Jump, [target]);
        Ok(results)
    }

    fn call_site(&mut self) -> Reading<Values> {
        self.reader.skip_to_type()?;
        let result = self.reader.read_type()?;
        self.reader.peek();
        self.reader.skip_parentheses()?;
        if self.reader.eat_word(b"asm") {
            return self.assembly(&result);
        }
        let (mut kept, mut name) = (usize::MAX, &[][..]);
        let (callee, arguments) = if self.reader.peek() == Some(b'@') {
            name = self.reader.name(b'@')?;
            let intrinsic = name.strip_prefix(b"llvm.");
            self.note_callee(name)?;
            if intrinsic.is_some_and(|name| HINTS.iter().any(|hint| name.starts_with(hint))) {
                return Ok(Values::new());
            }
            let arguments = self.arguments()?;
            if let Some(values) = intrinsic.and_then(|name| self.intrinsic(name, &result, &arguments)) {
                return Ok(values);
            }
            let symbol = self.reader.resolve(name)?;
            kept = self.reader.kept_arguments(name);
            (self.out.function.add_constant(64, Constant::Address { symbol, offset: 0 }), arguments)
        } else {
            (self.operand(&Type::Pointer)?[0], self.arguments()?)
        };
        let scalars = arguments.iter().flat_map(|(_, values)| values).copied().take(kept).collect();
        let results: Values = self.reader.parts(&result)?.iter().map(|part| self.out.opaque(part.bits)).collect();
        self.out.push(Action::Call(Box::new(Call { callee, arguments: scalars, results: results.clone() })));
        self.check_raw_slice(name, &arguments);
        Ok(results)
    }

    fn assembly(&mut self, result: &Type) -> Reading<Values> {
        while !self.reader.word().is_empty() {}
        let code = self.reader.quoted()?;
        if !code.is_empty() || !matches!(result, Type::Void) {
            return Err(format!("inline assembly \"{}\"", show(code)));
        }
        self.reader.expect(b',')?;
        self.reader.quoted()?;
        for value in self.arguments()?.into_iter().flat_map(|(_, values)| values) {
            self.out.push(Action::Escape(value));
        }
        Ok(Values::new())
    }

    pub(super) fn arguments(&mut self) -> Reading<Arguments> {
        let mut arguments = Arguments::new();
        self.reader.expect(b'(')?;
        while !self.reader.eat(b')') {
            if !arguments.is_empty() {
                self.reader.expect(b',')?;
            }
            let ty = self.reader.read_type()?;
            let (text, start) = (self.reader.text, self.reader.at);
            self.attributes()?;
            let attributes = &text[start..self.reader.at];
            let values = self.operand(&ty)?;
            self.check_argument(attributes, &values);
            arguments.push((ty, values));
        }
        Ok(arguments)
    }

    /// Skips a parameter's attributes. If it is passed `byval`, gives the memory that its copy needs.
    fn attributes(&mut self) -> Reading<Option<Slot>> {
        let (mut copied, mut align) = (None, None);
        loop {
            if self.reader.peek() == Some(b'"') {
                self.reader.quoted()?;
                self.reader.eat(b'=');
                continue;
            }
            let word = self.reader.peek_word();
            if word.is_empty() || Reader::starts_constant(word) {
                return Ok(copied.map(|ty| Slot {
                    name: None,
                    size: self.reader.size_of(&ty),
                    align: align.unwrap_or(self.reader.align_of(&ty)),
                    is_variable: self.has_variables(),
                }));
            }
            self.reader.at += word.len();
            match word {
                b"align" => align = Some(self.reader.power_of_two()?),
                b"byval" => {
                    self.reader.expect(b'(')?;
                    copied = Some(self.reader.read_type()?);
                    self.reader.expect(b')')?;
                }
                _ => self.reader.skip_parentheses()?,
            }
        }
    }
}
