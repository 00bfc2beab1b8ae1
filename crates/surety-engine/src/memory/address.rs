//! Pointers are plain 64-bit integers: the high bits name an object and the low bits are an offset into it.
//! So a pointer survives a trip through an integer, and a guarded set of pointers is an ordinary term.

use surety_ir::Symbol;

pub(crate) const OFFSET_BITS: u32 = 40;
/// The most bytes in one object.
pub(crate) const LARGEST_OBJECT: u64 = (1 << OFFSET_BITS) - 1;

// The regions start at odd places, so that the bits of round floats do not look like pointers.
const GLOBALS: u64 = 1;
const STACK: u64 = (1 << 22) + 0x135;
const HEAP: u64 = (3 << 21) + 0x135;
/// The most objects on the stack, and the most on the heap. It keeps every address below 2^63.
pub(crate) const MOST_OBJECTS: usize = (1 << 21) - 0x200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ObjectId {
    /// Null, and the small addresses that empty collections use.
    None,
    Global(Symbol),
    Stack(usize),
    Heap(usize),
}

impl ObjectId {
    #[inline]
    pub fn of(address: u64) -> ObjectId {
        match address >> OFFSET_BITS {
            number @ HEAP.. => ObjectId::Heap((number - HEAP) as usize),
            number @ STACK.. => ObjectId::Stack((number - STACK) as usize),
            number @ GLOBALS.. => ObjectId::Global(Symbol((number - GLOBALS) as u32)),
            _ => ObjectId::None,
        }
    }

    #[inline]
    pub fn address(self) -> u64 {
        let number = match self {
            ObjectId::None => 0,
            ObjectId::Global(symbol) => GLOBALS + u64::from(symbol.0),
            ObjectId::Stack(index) => STACK + index as u64,
            ObjectId::Heap(index) => HEAP + index as u64,
        };
        number << OFFSET_BITS
    }
}

#[inline]
pub(crate) fn offset_of(address: u64) -> u64 {
    address & LARGEST_OBJECT
}
