//! Global variables and aliases.

use std::ops::Range;

use super::constants::Sink;
use super::{Reader, Reading, Scalar, Type};
use crate::body::BinaryOp;
use crate::ssa::mask;
use crate::{Global, Program, Relocation, Symbol};

/// A global that is mostly zero costs only as much as its prefix, which may be this long.
const MAX_PREFIX: u64 = 1 << 30;

pub(crate) fn read_global(program: &Program, symbol: Symbol) -> Reading<Global> {
    let mut reader = Reader::new(program, symbol);
    let mut thread_local = false;
    let constant = loop {
        match reader.word() {
            b"constant" => break true,
            b"global" => break false,
            b"externally_initialized" => return Err("a global that is initialised from outside".into()),
            b"" => return Err(reader.expected("`global` or `constant`")),
            word => thread_local |= word == b"thread_local",
        }
        reader.skip_parentheses()?;
    };
    let ty = reader.read_type()?;
    if ty.is_bit_packed() {
        return Err("a global vector of bits".into());
    }
    let (size, align) = (reader.size_of(&ty), reader.align_of(&ty));
    let mut global =
        Global { size, align, constant, thread_local, bytes: Vec::new(), undefined: Vec::new(), addresses: Vec::new() };
    reader.constant_into(&ty, 0, &mut global)?;
    while reader.more_operands() {
        match reader.word() {
            b"align" => global.align = reader.power_of_two()?,
            _ if reader.peek() == Some(b'"') => drop(reader.quoted()?),
            _ => reader.skip_parentheses()?,
        }
    }
    Ok(global)
}

/// The name that an alias stands for, unless it is an expression or is chosen at load time.
pub(crate) fn alias_target(program: &Program, symbol: Symbol) -> Option<&[u8]> {
    let mut reader = Reader::new(program, symbol);
    loop {
        match reader.word() {
            b"alias" => break,
            b"" | b"ifunc" => return None,
            _ => reader.skip_parentheses().ok()?,
        }
    }
    reader.read_type().ok()?;
    reader.peek();
    reader.skip_parentheses().ok()?;
    reader.expect(b',').ok()?;
    reader.read_type().ok()?;
    reader.name(b'@').ok()
}

impl Sink for Global {
    fn scalar(&mut self, at: u64, bits: u8, scalar: Scalar) -> Reading<()> {
        let bytes = bits.div_ceil(8);
        let difference = |scalar: &Scalar| match scalar {
            Scalar::Binary(BinaryOp::Sub, operands) => match **operands {
                [Scalar::Address(symbol, offset), Scalar::Address(base, base_offset)] => {
                    Some((symbol, Some(base), offset.wrapping_sub(base_offset)))
                }
                _ => None,
            },
            _ => None,
        };
        let address = match (&scalar, bits) {
            (Scalar::Undefined, _) => {
                self.undefined.push(at..at + u64::from(bytes));
                return Ok(());
            }
            (Scalar::Integer(value), _) => return self.bytes(at, &(value & mask(bits)).to_le_bytes()[..bytes.into()]),
            (&Scalar::Address(symbol, offset), 64) => Some((symbol, None, offset)),
            (Scalar::Resized(64, wide), 32) => difference(wide),
            (_, 64) => difference(&scalar),
            _ => None,
        };
        let (symbol, relative_to, offset) = address.ok_or("an initial value that is computed from an address")?;
        self.addresses.push(Relocation { at, bytes, symbol, relative_to, offset });
        Ok(())
    }

    fn bytes(&mut self, offset: u64, bytes: &[u8]) -> Reading<()> {
        if offset > MAX_PREFIX {
            return Err("an initial value of more than 1 GiB".into());
        }
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn blank(&mut self, bytes: Range<u64>, _: &Type, filler: Scalar) {
        self.undefined.extend(matches!(filler, Scalar::Undefined).then_some(bytes));
    }
}
