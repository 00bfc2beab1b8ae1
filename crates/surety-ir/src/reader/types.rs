//! Types: their syntax, their layout in memory, and the scalars that they split into.

use std::rc::Rc;

use smallvec::SmallVec;

use super::cursor::decimal;
use super::{Cursor, Reader, Reading, show};

/// Integers wider than 128 bits split into limbs of this width, lowest first.
pub(crate) const LIMB_BITS: u32 = 64;
const MAX_SCALARS: u64 = 4096;
const MAX_SIZE: u64 = 1 << 62;

#[derive(Clone)]
pub(crate) enum Type {
    Void,
    Integer(u32),
    /// Any floating-point format of this width.
    Float(u8),
    Pointer,
    Aggregate(Rc<Aggregate>),
}

pub(crate) struct Aggregate {
    pub shape: Shape,
    size: u64,
    align: u32,
    scalars: u64,
}

pub(crate) enum Shape {
    Vector(u64, Type),
    Array(u64, Type),
    Struct(Vec<Field>),
}

#[derive(Clone)]
pub(crate) struct Field {
    pub ty: Type,
    pub offset: u64,
    /// How many scalars come before this field.
    pub first_scalar: u64,
}

/// One scalar of a type.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub offset: u64,
    pub bits: u8,
    pub is_pointer: bool,
}

impl Type {
    /// The width of a type that is one scalar.
    pub fn scalar_bits(&self) -> Option<u8> {
        match *self {
            Type::Integer(bits @ ..=128) => Some(bits as u8),
            Type::Float(bits) => Some(bits),
            Type::Pointer => Some(64),
            _ => None,
        }
    }

    pub fn scalar_count(&self) -> u64 {
        match self {
            Type::Void => 0,
            Type::Integer(bits @ 129..) => bits.div_ceil(LIMB_BITS).into(),
            Type::Aggregate(aggregate) => aggregate.scalars,
            _ => 1,
        }
    }

    pub fn shape(&self) -> Option<&Shape> {
        match self {
            Type::Aggregate(aggregate) => Some(&aggregate.shape),
            _ => None,
        }
    }

    /// A vector's element, or the type itself.
    pub fn lane(&self) -> &Type {
        match self.shape() {
            Some(Shape::Vector(_, lane)) => lane,
            _ => self,
        }
    }

    /// Whether this is a vector whose lanes do not start on bytes.
    pub fn is_bit_packed(&self) -> bool {
        matches!(self.shape(), Some(Shape::Vector(_, Type::Integer(bits))) if bits % 8 != 0)
    }

    pub fn is_wide(&self) -> bool {
        matches!(self, Type::Integer(129..))
    }
}

impl<'p> Reader<'p> {
    pub fn read_type(&mut self) -> Reading<Type> {
        let ty = match self.peek() {
            Some(b'%' | b'[' | b'<' | b'{') => self.nested(Self::compound_type)?,
            _ => {
                let word = self.peek_word();
                let ty = simple_type(word).ok_or_else(|| self.expected("a supported type"))?;
                self.at += word.len();
                ty
            }
        };
        match self.peek() {
            Some(b'*') => Err("typed pointers are not supported: compile with opaque pointers".into()),
            Some(b'a') if self.peek_word() == b"addrspace" => Err("a pointer into another address space".into()),
            _ => Ok(ty),
        }
    }

    /// Skips flags, linkage, calling conventions and attributes, up to a type.
    pub fn skip_to_type(&mut self) -> Reading<()> {
        loop {
            let word = self.peek_word();
            if word.is_empty() || simple_type(word).is_some() {
                return Ok(());
            }
            if matches!(word, b"token" | b"metadata" | b"target" | b"ppc_fp128" | b"x86_mmx" | b"x86_amx") {
                return Err(self.expected("a supported type"));
            }
            self.at += word.len();
            self.skip_parentheses()?;
        }
    }

    /// The distance between the elements of an array.
    pub fn size_of(&self, ty: &Type) -> u64 {
        let bytes = match ty {
            Type::Void => 0,
            Type::Integer(bits) => bits.div_ceil(8).into(),
            Type::Float(bits) => (bits / 8).into(),
            Type::Pointer => 8,
            Type::Aggregate(aggregate) => aggregate.size,
        };
        bytes.next_multiple_of(self.align_of(ty).into())
    }

    pub fn align_of(&self, ty: &Type) -> u32 {
        match ty {
            Type::Void => 1,
            Type::Integer(65..) => self.module.index.wide_align,
            Type::Integer(bits) => bits.div_ceil(8).next_power_of_two(),
            Type::Float(bits) => u32::from(bits / 8).next_power_of_two(),
            Type::Pointer => 8,
            Type::Aggregate(aggregate) => aggregate.align,
        }
    }

    pub fn field(&self, ty: &Type, index: u64) -> Reading<Field> {
        let element = |ty: &Type, stride: u64| Field {
            ty: ty.clone(),
            offset: index * stride,
            first_scalar: index.saturating_mul(ty.scalar_count()),
        };
        match ty.shape() {
            Some(Shape::Struct(fields)) if index < fields.len() as u64 => Ok(fields[index as usize].clone()),
            Some(Shape::Array(count, ty)) if index < *count => Ok(element(ty, self.size_of(ty))),
            Some(Shape::Vector(count, ty)) if index < *count => {
                Ok(element(ty, ty.scalar_bits().map_or(0, |bits| bits / 8).into()))
            }
            _ => Err(format!("the type has no field {index}")),
        }
    }

    /// The scalars in order. Their offsets mean nothing within a bit-packed vector.
    pub fn parts(&self, ty: &Type) -> Reading<SmallVec<[Part; 4]>> {
        let mut parts = SmallVec::new();
        if let Some(bits) = ty.scalar_bits() {
            parts.push(Part { offset: 0, bits, is_pointer: matches!(ty, Type::Pointer) });
            return Ok(parts);
        }
        if ty.scalar_count() > MAX_SCALARS {
            return Err(format!("a value of more than {MAX_SCALARS} scalars"));
        }
        let mut pending = vec![(ty.clone(), 0)];
        while let Some((ty, offset)) = pending.pop() {
            if let Some(bits) = ty.scalar_bits() {
                parts.push(Part { offset, bits, is_pointer: matches!(ty, Type::Pointer) });
            } else if let Type::Integer(bits) = ty {
                parts.extend((0..bits).step_by(LIMB_BITS as usize).map(|low| Part {
                    offset: offset + u64::from(low / 8),
                    bits: (bits - low).min(LIMB_BITS) as u8,
                    is_pointer: false,
                }));
            } else if ty.scalar_count() > 0 {
                for index in (0..field_count(&ty)).rev() {
                    let field = self.field(&ty, index)?;
                    pending.push((field.ty, offset + field.offset));
                }
            }
        }
        Ok(parts)
    }

    fn compound_type(&mut self) -> Reading<Type> {
        if self.peek() == Some(b'%') {
            return self.named_type();
        }
        if self.eat(b'[') {
            let (count, element) = self.sequence(b']')?;
            let (size, align) = (self.size_of(&element).saturating_mul(count), self.align_of(&element));
            return aggregate(size, align, element.scalar_count().saturating_mul(count), Shape::Array(count, element));
        }
        let is_packed = self.eat(b'<');
        if is_packed && self.peek() != Some(b'{') {
            let (count, lane) = self.sequence(b'>')?;
            let bits = lane.scalar_bits().filter(|_| (1..=MAX_SCALARS).contains(&count));
            let size = (u64::from(bits.ok_or("a vector of this size")?) * count).div_ceil(8);
            return aggregate(size, size.next_power_of_two() as u32, count, Shape::Vector(count, lane));
        }
        self.expect(b'{')?;
        let (mut fields, mut size, mut align, mut scalars) = (Vec::new(), 0u64, 1, 0u64);
        while !self.eat(b'}') {
            if !fields.is_empty() {
                self.expect(b',')?;
            }
            let ty = self.read_type()?;
            if ty.is_bit_packed() {
                return Err("a vector of bits within an aggregate".into());
            }
            let field_align = if is_packed { 1 } else { self.align_of(&ty) };
            let (offset, first_scalar) = (size.next_multiple_of(field_align.into()), scalars);
            size = (offset + self.size_of(&ty)).min(MAX_SIZE);
            align = align.max(field_align);
            scalars = scalars.saturating_add(ty.scalar_count());
            fields.push(Field { ty, offset, first_scalar });
        }
        if is_packed {
            self.expect(b'>')?;
        }
        aggregate(size, align, scalars, Shape::Struct(fields))
    }

    fn sequence(&mut self, close: u8) -> Reading<(u64, Type)> {
        let count = self.number()?;
        self.expect_word(b"x")?;
        let element = self.read_type()?;
        if element.is_bit_packed() {
            return Err("a vector of bits within an aggregate".into());
        }
        self.expect(close)?;
        Ok((count, element))
    }

    fn named_type(&mut self) -> Reading<Type> {
        let name = self.name(b'%')?;
        if let Some(ty) = self.named_types.get(name) {
            return Ok(ty.clone());
        }
        let text = self.module.find_type(name).ok_or_else(|| format!("the type `%{}` is not defined", show(name)))?;
        let outer = std::mem::replace(&mut self.cursor, Cursor::new(text));
        let ty = self.expect_word(b"type").and_then(|()| self.read_type());
        self.cursor = outer;
        self.named_types.insert(name, ty.clone()?);
        ty
    }
}

pub(super) fn field_count(ty: &Type) -> u64 {
    match ty.shape() {
        Some(Shape::Struct(fields)) => fields.len() as u64,
        Some(Shape::Array(count, _) | Shape::Vector(count, _)) => *count,
        None => 0,
    }
}

fn aggregate(size: u64, align: u32, scalars: u64, shape: Shape) -> Reading<Type> {
    if size >= MAX_SIZE {
        return Err("a type is too large".into());
    }
    Ok(Type::Aggregate(Rc::new(Aggregate { shape, size, align, scalars })))
}

fn simple_type(word: &[u8]) -> Option<Type> {
    Some(match word {
        b"ptr" => Type::Pointer,
        b"void" => Type::Void,
        b"half" | b"bfloat" => Type::Float(16),
        b"float" => Type::Float(32),
        b"double" => Type::Float(64),
        b"x86_fp80" => Type::Float(80),
        b"fp128" => Type::Float(128),
        [b'i', digits @ ..] => Type::Integer(decimal(digits).filter(|bits| (1..=1 << 23).contains(bits))? as u32),
        _ => return None,
    })
}
