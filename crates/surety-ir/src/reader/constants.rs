//! Constants and constant expressions.

use std::ops::Range;

use smallvec::SmallVec;

use super::types::{Shape, field_count};
use super::{Reader, Reading, Type, literals};
use crate::Symbol;
use crate::body::BinaryOp;
use crate::ssa::{mask, signed};

#[derive(Clone)]
pub(crate) enum Scalar {
    Undefined,
    /// The user cuts it to its width.
    Integer(u128),
    Address(Symbol, i64),
    Binary(BinaryOp, Box<[Scalar; 2]>),
    /// Truncates or zero-extends a value of the given width.
    Resized(u8, Box<Scalar>),
}

/// Takes the scalars of a constant in order.
pub(super) trait Sink {
    fn scalar(&mut self, offset: u64, bits: u8, scalar: Scalar) -> Reading<()>;
    fn bytes(&mut self, offset: u64, bytes: &[u8]) -> Reading<()>;
    /// Every scalar of the type is `filler`, which is zero or undefined.
    fn blank(&mut self, bytes: Range<u64>, ty: &Type, filler: Scalar);
}

type Scalars = SmallVec<[Scalar; 2]>;

impl Sink for Scalars {
    fn scalar(&mut self, _: u64, _: u8, scalar: Scalar) -> Reading<()> {
        self.push(scalar);
        Ok(())
    }

    fn bytes(&mut self, _: u64, bytes: &[u8]) -> Reading<()> {
        self.extend(bytes.iter().map(|&byte| Scalar::Integer(byte.into())));
        Ok(())
    }

    fn blank(&mut self, _: Range<u64>, ty: &Type, filler: Scalar) {
        self.extend(std::iter::repeat_n(filler, ty.scalar_count() as usize));
    }
}

impl Reader<'_> {
    /// One scalar for each of the type's parts, which must have been listed without error.
    pub fn constant(&mut self, ty: &Type) -> Reading<Scalars> {
        let mut scalars = Scalars::new();
        self.constant_into(ty, 0, &mut scalars)?;
        Ok(scalars)
    }

    /// Whether a word starts a constant, and so is not an attribute.
    pub fn starts_constant(word: &[u8]) -> bool {
        matches!(word, [b'0'..=b'9' | b'-' | b'+', ..] | [b'f', b'0', b'x', ..])
            || matches!(word, b"true" | b"false" | b"null" | b"undef" | b"poison" | b"zeroinitializer" | b"c")
            || matches!(word, b"splat" | b"getelementptr" | b"dso_local_equivalent" | b"no_cfi" | b"blockaddress")
            || is_resize(word)
            || binary_op(word).is_some()
    }

    pub(super) fn constant_into(&mut self, ty: &Type, offset: u64, sink: &mut impl Sink) -> Reading<()> {
        if let Some(bits) = ty.scalar_bits() {
            let scalar = self.scalar(ty, bits)?;
            return sink.scalar(offset, bits, scalar);
        }
        let (start, bytes) = (self.cursor, offset..offset.saturating_add(self.size_of(ty)));
        match (self.word(), ty.shape()) {
            (b"undef" | b"poison", _) => sink.blank(bytes, ty, Scalar::Undefined),
            (b"zeroinitializer", _) => sink.blank(bytes, ty, Scalar::Integer(0)),
            (b"", Some(_)) => self.nested(|reader| reader.fields(ty, offset, sink))?,
            (b"c", Some(&Shape::Array(count, Type::Integer(8)))) => {
                let bytes = literals::unescape(self.quoted()?)?;
                if bytes.len() as u64 != count {
                    return Err(format!("a string of {} bytes for an array of {count}", bytes.len()));
                }
                sink.bytes(offset, &bytes)?;
            }
            (b"splat", Some(Shape::Vector(..))) => {
                self.expect(b'(')?;
                let (scalar, _) = self.typed_scalar()?;
                self.expect(b')')?;
                for part in self.parts(ty)? {
                    sink.scalar(offset + part.offset, part.bits, scalar.clone())?;
                }
            }
            (word, None) if ty.is_wide() => {
                let parts = self.parts(ty)?;
                let limbs = literals::wide_integer(word, parts.len()).ok_or_else(|| start.expected("an integer"))?;
                for (part, limb) in parts.iter().zip(limbs) {
                    sink.scalar(offset + part.offset, part.bits, Scalar::Integer(limb.into()))?;
                }
            }
            _ => return Err(start.expected("a supported constant")),
        }
        Ok(())
    }

    fn fields(&mut self, ty: &Type, offset: u64, sink: &mut impl Sink) -> Reading<()> {
        let is_angled = self.eat(b'<');
        let brackets = match ty.shape() {
            Some(Shape::Struct(_)) => Some(*b"{}"),
            Some(Shape::Array(..)) => Some(*b"[]"),
            _ if is_angled => None,
            _ => return Err(self.expected("a vector")),
        };
        brackets.map_or(Ok(()), |[open, _]| self.expect(open))?;
        for index in 0..field_count(ty) {
            if index > 0 {
                self.expect(b',')?;
            }
            let field = self.field(ty, index)?;
            self.read_type()?;
            self.constant_into(&field.ty, offset + field.offset, sink)?;
        }
        brackets.map_or(Ok(()), |[_, close]| self.expect(close))?;
        if is_angled { self.expect(b'>') } else { Ok(()) }
    }

    pub(super) fn typed_scalar(&mut self) -> Reading<(Scalar, u8)> {
        let ty = self.read_type()?;
        let bits = ty.scalar_bits().ok_or("a constant expression on a vector")?;
        Ok((self.nested(|reader| reader.scalar(&ty, bits))?, bits))
    }

    fn scalar(&mut self, ty: &Type, bits: u8) -> Reading<Scalar> {
        let start = self.cursor;
        let scalar = match self.word() {
            b"" | b"dso_local_equivalent" | b"no_cfi" if bits == 64 && self.peek() == Some(b'@') => {
                let name = self.name(b'@')?;
                Some(Scalar::Address(self.resolve(name)?, 0))
            }
            b"undef" | b"poison" => Some(Scalar::Undefined),
            b"null" | b"false" | b"zeroinitializer" => Some(Scalar::Integer(0)),
            b"true" => Some(Scalar::Integer(1)),
            b"getelementptr" if bits == 64 => Some(self.element_address()?),
            word if is_resize(word) => Some(self.resized(bits)?),
            word if matches!(ty, Type::Float(_)) => literals::float(word, bits).map(Scalar::Integer),
            word => match binary_op(word) {
                Some(op) => Some(self.binary(op, bits)?),
                None => literals::integer(word).map(Scalar::Integer),
            },
        };
        scalar.ok_or_else(|| start.expected("a supported constant"))
    }

    fn resized(&mut self, bits: u8) -> Reading<Scalar> {
        self.open_expression()?;
        let (value, from_bits) = self.typed_scalar()?;
        self.expect_word(b"to")?;
        self.read_type()?;
        self.expect(b')')?;
        Ok(match value {
            Scalar::Integer(value) => Scalar::Integer(value & mask(from_bits)),
            _ if from_bits == bits => value,
            _ => Scalar::Resized(from_bits, Box::new(value)),
        })
    }

    fn binary(&mut self, op: BinaryOp, bits: u8) -> Reading<Scalar> {
        self.open_expression()?;
        let (left, left_bits) = self.typed_scalar()?;
        self.expect(b',')?;
        let (right, right_bits) = self.typed_scalar()?;
        self.expect(b')')?;
        if left_bits != bits || right_bits != bits {
            return Err("the widths in a constant expression differ".into());
        }
        Ok(match (op, right) {
            (BinaryOp::Add, Scalar::Integer(offset)) if bits == 64 => displaced(left, offset as i64),
            (_, right) => Scalar::Binary(op, Box::new([left, right])),
        })
    }

    fn element_address(&mut self) -> Reading<Scalar> {
        self.open_expression()?;
        let mut ty = self.read_type()?;
        self.expect(b',')?;
        let (base, 64) = self.typed_scalar()? else { return Err("an address that is not a pointer".into()) };
        let (mut offset, mut is_first) = (0i64, true);
        while self.eat(b',') {
            self.eat_word(b"inrange");
            let (Scalar::Integer(index), bits) = self.typed_scalar()? else {
                return Err("an index that is a constant expression".into());
            };
            let index = signed(bits, index) as i64;
            let (fixed, stride) = self.step_into(&mut ty, std::mem::take(&mut is_first), Some(index))?;
            offset = offset.wrapping_add(fixed).wrapping_add(index.wrapping_mul(stride));
        }
        self.expect(b')')?;
        Ok(displaced(base, offset))
    }

    /// Follows one index of a `getelementptr`, which adds a fixed offset and the index times a stride.
    pub fn step_into(&self, ty: &mut Type, is_first: bool, index: Option<i64>) -> Reading<(i64, i64)> {
        if !is_first {
            if let Some(Shape::Struct(_)) = ty.shape() {
                let field = self.field(ty, index.ok_or("a field's index is not constant")? as u64)?;
                *ty = field.ty;
                return Ok((field.offset as i64, 0));
            }
            *ty = match ty.shape() {
                Some(Shape::Array(_, element) | Shape::Vector(_, element)) if !ty.is_bit_packed() => element.clone(),
                _ => return Err("an index into a type that has no elements in memory".into()),
            };
        }
        Ok((0, self.size_of(ty) as i64))
    }

    /// Skips an expression's flags and its opening parenthesis.
    fn open_expression(&mut self) -> Reading<()> {
        loop {
            match self.word() {
                b"" => return self.expect(b'('),
                b"inrange" => self.skip_parentheses()?,
                _ => {}
            }
        }
    }
}

pub(crate) fn binary_op(word: &[u8]) -> Option<BinaryOp> {
    Some(match word {
        b"add" => BinaryOp::Add,
        b"sub" => BinaryOp::Sub,
        b"mul" => BinaryOp::Mul,
        b"udiv" => BinaryOp::UDiv,
        b"sdiv" => BinaryOp::SDiv,
        b"urem" => BinaryOp::URem,
        b"srem" => BinaryOp::SRem,
        b"and" => BinaryOp::And,
        b"or" => BinaryOp::Or,
        b"xor" => BinaryOp::Xor,
        b"shl" => BinaryOp::Shl,
        b"lshr" => BinaryOp::LShr,
        b"ashr" => BinaryOp::AShr,
        _ => return None,
    })
}

fn is_resize(word: &[u8]) -> bool {
    matches!(word, b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"bitcast" | b"trunc" | b"zext")
}

fn displaced(base: Scalar, offset: i64) -> Scalar {
    match base {
        Scalar::Address(symbol, start) => Scalar::Address(symbol, start.wrapping_add(offset)),
        Scalar::Integer(start) => Scalar::Integer(start.wrapping_add(offset as u128)),
        _ => Scalar::Binary(BinaryOp::Add, Box::new([base, Scalar::Integer(offset as u128)])),
    }
}
