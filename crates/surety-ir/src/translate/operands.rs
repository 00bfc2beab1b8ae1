//! Operands, as one value for each scalar of their type.

use super::{Local, Translator};
use crate::body::{CastOp, Constant};
use crate::reader::{Reading, Scalar, Type, show};
use crate::ssa::{Builder, Value, Values};

impl Translator<'_, '_> {
    pub(super) fn operand(&mut self, ty: &Type) -> Reading<Values> {
        let parts = self.reader.parts(ty)?;
        if self.reader.peek() != Some(b'%') {
            let scalars = self.reader.constant(ty)?;
            std::mem::swap(&mut self.out.statements, &mut self.prelude);
            let values = scalars.iter().zip(&parts).map(|(scalar, part)| value(&mut self.out, scalar, part.bits));
            let values = values.collect();
            std::mem::swap(&mut self.out.statements, &mut self.prelude);
            return Ok(values);
        }
        let name = self.reader.name(b'%')?;
        let local = self.locals.entry(name).or_insert_with(|| Local {
            values: parts.iter().map(|part| self.out.opaque(part.bits)).collect(),
            is_defined: false,
        });
        if !local.values.iter().map(|&value| self.out.bits(value)).eq(parts.iter().map(|part| part.bits)) {
            return Err(format!("`%{}` has another type", show(name)));
        }
        Ok(Values::from_slice(&local.values))
    }

    /// A type and an operand, after any flags.
    pub(super) fn typed(&mut self) -> Reading<(Type, Values)> {
        self.reader.skip_to_type()?;
        let ty = self.reader.read_type()?;
        let values = self.operand(&ty)?;
        Ok((ty, values))
    }

    /// A comma, a type and an operand.
    pub(super) fn next_typed(&mut self) -> Reading<(Type, Values)> {
        self.reader.expect(b',')?;
        self.typed()
    }

    /// Two operands that share a type.
    pub(super) fn pair(&mut self) -> Reading<(Type, Values, Values)> {
        let (ty, left) = self.typed()?;
        self.reader.expect(b',')?;
        let right = self.operand(&ty)?;
        Ok((ty, left, right))
    }

    pub(super) fn typed_scalar(&mut self) -> Reading<Value> {
        match self.typed()?.1[..] {
            [value] => Ok(value),
            _ => Err("expected a scalar operand".into()),
        }
    }

    pub(super) fn pointer(&mut self) -> Reading<Value> {
        match self.typed()? {
            (Type::Pointer, values) => Ok(values[0]),
            _ => Err("expected a pointer".into()),
        }
    }

    pub(super) fn require_alike(&self, left: &[Value], right: &[Value]) -> Reading<()> {
        let bits = |&value| self.out.bits(value);
        if left.iter().map(bits).eq(right.iter().map(bits)) { Ok(()) } else { Err("the operands' types differ".into()) }
    }
}

fn value(out: &mut Builder, scalar: &Scalar, bits: u8) -> Value {
    match *scalar {
        Scalar::Undefined => out.function.undefined(bits),
        Scalar::Integer(value) => out.integer(bits, value),
        Scalar::Address(symbol, offset) => out.function.add_constant(bits, Constant::Address { symbol, offset }),
        Scalar::Binary(op, ref operands) => {
            let [left, right] = operands.each_ref().map(|operand| value(out, operand, bits));
            out.binary(op, left, right)
        }
        Scalar::Resized(from_bits, ref operand) => {
            let operand = value(out, operand, from_bits);
            out.resize(CastOp::ZeroExtend, operand, bits)
        }
    }
}
