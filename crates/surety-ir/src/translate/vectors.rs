//! Taking aggregates and vectors apart and putting them together, which mostly renames scalars.

use std::ops::Range;

use smallvec::smallvec;

use super::Translator;
use crate::body::TestOp;
use crate::reader::{Reading, Type};
use crate::ssa::{Value, Values, mask};

impl Translator<'_, '_> {
    pub(super) fn extract_value(&mut self) -> Reading<Values> {
        let (ty, values) = self.typed()?;
        Ok(Values::from_slice(&values[self.field_scalars(ty)?]))
    }

    pub(super) fn insert_value(&mut self) -> Reading<Values> {
        let (ty, mut values) = self.typed()?;
        let (_, field) = self.next_typed()?;
        let range = self.field_scalars(ty)?;
        self.require_alike(&values[range.clone()], &field)?;
        values[range].copy_from_slice(&field);
        Ok(values)
    }

    pub(super) fn extract_element(&mut self) -> Reading<Values> {
        let lanes = self.vector()?;
        self.reader.expect(b',')?;
        let index = self.typed_scalar()?;
        let mut result = lanes[0];
        for (number, &lane) in lanes.iter().enumerate().skip(1) {
            result = self.if_lane(index, number, lane, result);
        }
        Ok(smallvec![result])
    }

    pub(super) fn insert_element(&mut self) -> Reading<Values> {
        let lanes = self.vector()?;
        let (_, element) = self.next_typed()?;
        self.require_alike(&lanes[..1], &element)?;
        self.reader.expect(b',')?;
        let index = self.typed_scalar()?;
        Ok(lanes.iter().enumerate().map(|(number, &lane)| self.if_lane(index, number, element[0], lane)).collect())
    }

    pub(super) fn shuffle(&mut self) -> Reading<Values> {
        let mut lanes = self.vector()?;
        let (_, second) = self.next_typed()?;
        self.require_alike(&lanes, &second)?;
        lanes.extend(second);
        let (_, choices) = self.next_typed()?;
        let function = &mut *self.out.function;
        let pick = |choice| match function.as_integer(choice) {
            Some(index) if index < lanes.len() as u128 => Ok(lanes[index as usize]),
            None if function.is_undefined(choice) => Ok(function.undefined(function.bits(lanes[0]))),
            _ => Err("a shuffle's mask names no lane".into()),
        };
        choices.into_iter().map(pick).collect()
    }

    fn vector(&mut self) -> Reading<Values> {
        match self.typed()? {
            (ty @ Type::Aggregate(_), lanes) if ty.lane().scalar_bits().is_some() => Ok(lanes),
            _ => Err("expected a vector".into()),
        }
    }

    fn if_lane(&mut self, index: Value, number: usize, then: Value, otherwise: Value) -> Value {
        match self.out.function.as_integer(index) {
            Some(known) if known == number as u128 => then,
            None if number as u128 <= mask(self.out.bits(index)) => {
                let is_chosen = self.out.test_with(TestOp::Eq, index, number as u128);
                self.out.select(is_chosen, then, otherwise)
            }
            _ => otherwise,
        }
    }

    /// Reads a list of indices, and gives the scalars of the field that they name.
    fn field_scalars(&mut self, mut ty: Type) -> Reading<Range<usize>> {
        let mut start = 0;
        while self.reader.more_operands() {
            let index = self.reader.number()?;
            let field = self.reader.field(&ty, index)?;
            start += field.first_scalar as usize;
            ty = field.ty;
        }
        Ok(start..start + ty.scalar_count() as usize)
    }
}
