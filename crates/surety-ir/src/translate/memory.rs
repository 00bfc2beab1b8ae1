//! Stack slots, addresses, loads and stores. There is one thread, so atomic accesses are plain ones.

use smallvec::{SmallVec, smallvec};

use super::{Translator, floats, intrinsics};
use crate::body::{BinaryOp, CastOp, Constant, Slot, TestOp};
use crate::reader::{Part, Reading, Type, binary_op, show};
use crate::ssa::{Access, Action, Value, Values, signed};

impl Translator<'_, '_> {
    pub(super) fn new_slot(&mut self, slot: Slot) -> Value {
        let slot = self.out.function.add_slot(slot);
        self.out.function.add_constant(64, Constant::Slot { slot, offset: 0 })
    }

    pub(super) fn alloca(&mut self) -> Reading<Values> {
        let ty = self.reader.read_type()?;
        let mut align = self.reader.alignment()?;
        let mut count = Some(1);
        if align.is_none() && self.reader.more_operands() {
            let value = self.typed_scalar()?;
            count = self.out.function.as_integer(value).and_then(|count| u64::try_from(count).ok());
            align = self.reader.alignment()?;
        }
        // Outside the entry block, each execution would need memory of its own.
        let size = count.and_then(|count| count.checked_mul(self.reader.size_of(&ty)));
        let size = size.filter(|_| self.block == Some(0)).ok_or("stack memory that is allocated dynamically")?;
        let align = align.unwrap_or(self.reader.align_of(&ty));
        Ok(smallvec![self.new_slot(Slot { size, align, is_variable: self.has_variables(), name: None })])
    }

    pub(super) fn load(&mut self) -> Reading<Values> {
        self.reader.skip_to_type()?;
        let ty = self.reader.read_type()?;
        self.reader.expect(b',')?;
        let address = self.pointer()?;
        let accesses = self.accesses(&ty, address)?;
        let values: Values = accesses.into_iter().map(|(bits, access)| self.emit_load(bits, access)).collect();
        self.check_loaded(&ty, address, &values);
        if ty.is_bit_packed() {
            return Ok(self.out.regroup(&values, 0, self.reader.parts(&ty)?.iter().map(|part| part.bits)));
        }
        Ok(values)
    }

    pub(super) fn store(&mut self) -> Reading<()> {
        let (ty, mut values) = self.typed()?;
        self.reader.expect(b',')?;
        let address = self.pointer()?;
        let accesses = self.accesses(&ty, address)?;
        if ty.is_bit_packed() {
            values = self.out.regroup(&values, 0, accesses.iter().map(|&(bits, _)| bits));
        }
        for (value, (_, access)) in values.into_iter().zip(accesses) {
            self.out.push(Action::Store(value, access));
        }
        Ok(())
    }

    pub(super) fn element_address(&mut self) -> Reading<Values> {
        self.reader.skip_to_type()?;
        let mut ty = self.reader.read_type()?;
        self.reader.expect(b',')?;
        let (base_type, mut addresses) = self.typed()?;
        if !matches!(base_type.lane(), Type::Pointer) {
            return Err("expected a pointer".into());
        }
        let (mut offset, mut is_first) = (0i64, true);
        while self.reader.more_operands() {
            let (index_type, indices) = self.typed()?;
            let lanes = addresses.len().max(indices.len());
            let fits = |values: &Values| values.len() == 1 || values.len() == lanes;
            if !(matches!(index_type.lane(), Type::Integer(..=128)) && fits(&indices) && fits(&addresses)) {
                return Err("an index of this type".into());
            }
            addresses.resize(lanes, addresses[0]);
            let known = self.out.function.as_integer(indices[0]).filter(|_| indices.iter().all(|&i| i == indices[0]));
            let known = known.map(|index| signed(self.out.bits(indices[0]), index) as i64);
            let (fixed, stride) = self.reader.step_into(&mut ty, std::mem::take(&mut is_first), known)?;
            offset = offset.wrapping_add(fixed).wrapping_add(known.unwrap_or(0).wrapping_mul(stride));
            if known.is_none() && stride != 0 {
                for (address, &index) in addresses.iter_mut().zip(indices.iter().cycle()) {
                    let mut distance = self.out.resize(CastOp::SignExtend, index, 64);
                    if stride != 1 {
                        distance = self.out.binary_with(BinaryOp::Mul, distance, stride as u128);
                    }
                    let moved = self.out.binary(BinaryOp::Add, *address, distance);
                    self.check_offset(std::mem::replace(address, moved), moved, index, stride);
                }
            }
        }
        Ok(addresses.into_iter().map(|address| self.displace(address, offset)).collect())
    }

    pub(super) fn compare_exchange(&mut self) -> Reading<Values> {
        let address = self.pointer()?;
        let (ty, expected) = self.next_typed()?;
        let (_, new) = self.next_typed()?;
        self.require_alike(&expected, &new)?;
        let (bits, access) = self.atomic_access(&ty, address)?;
        let old = self.emit_load(bits, access);
        let is_expected = self.out.test(TestOp::Eq, old, expected[0]);
        let stored = self.out.select(is_expected, new[0], old);
        self.out.push(Action::Store(stored, access));
        Ok(smallvec![old, is_expected])
    }

    pub(super) fn read_modify_write(&mut self) -> Reading<Values> {
        self.reader.eat_word(b"volatile");
        let operation = self.reader.word();
        let address = self.pointer()?;
        let (ty, operand) = self.next_typed()?;
        let (bits, access) = self.atomic_access(&ty, address)?;
        let (old, operand, out) = (self.emit_load(bits, access), operand[0], &mut self.out);
        let new = match (operation, binary_op(operation), floats::float_op(operation)) {
            (b"xchg", ..) => operand,
            (b"nand", ..) => {
                let both = out.binary(BinaryOp::And, old, operand);
                out.not(both)
            }
            (b"min", ..) => intrinsics::minimum(out, TestOp::SLt, old, operand),
            (b"max", ..) => intrinsics::maximum(out, TestOp::SLt, old, operand),
            (b"umin", ..) => intrinsics::minimum(out, TestOp::ULt, old, operand),
            (b"umax", ..) => intrinsics::maximum(out, TestOp::ULt, old, operand),
            (_, Some(op), _) => out.binary(op, old, operand),
            (.., Some(op)) if floats::has_arithmetic(&ty) => out.float(op, old, operand),
            _ => return Err(format!("the atomic operation `{}` is not supported", show(operation))),
        };
        self.out.push(Action::Store(new, access));
        Ok(smallvec![old])
    }

    /// Skips an atomic instruction's scope and orderings.
    pub(super) fn orderings(&mut self) -> Reading<()> {
        while let b"syncscope" | b"unordered" | b"monotonic" | b"acquire" | b"release" | b"acq_rel" | b"seq_cst" =
            self.reader.peek_word()
        {
            self.reader.word();
            self.reader.skip_parentheses()?;
        }
        Ok(())
    }

    pub(super) fn emit_load(&mut self, bits: u8, access: Access) -> Value {
        let value = self.out.opaque(bits);
        self.out.push(Action::Load(value, access));
        value
    }

    fn atomic_access(&mut self, ty: &Type, address: Value) -> Reading<(u8, Access)> {
        ty.scalar_bits().ok_or("an atomic access to several scalars")?;
        Ok(self.accesses(ty, address)?[0])
    }

    fn displace(&mut self, address: Value, offset: i64) -> Value {
        if offset == 0 { address } else { self.out.binary_with(BinaryOp::Add, address, offset as u128) }
    }

    /// Reads the end of a memory instruction, and gives the width and place of each scalar that it touches.
    fn accesses(&mut self, ty: &Type, address: Value) -> Reading<SmallVec<[(u8, Access); 2]>> {
        self.orderings()?;
        let align = self.reader.alignment()?.unwrap_or(self.reader.align_of(ty)).min(1 << 15);
        let mut parts = self.reader.parts(ty)?;
        if ty.is_bit_packed() {
            parts = self.reader.parts(&Type::Integer(parts.iter().map(|part| u32::from(part.bits)).sum()))?;
        }
        let access = |&Part { offset, bits, is_pointer }: &Part| {
            let offset = i32::try_from(offset).map_err(|_| "a value that spans more than 2 GiB")?;
            let align = 1 << (align | offset as u32).trailing_zeros();
            Ok((bits, Access { address, offset, align, is_pointer }))
        };
        parts.iter().map(access).collect()
    }
}
