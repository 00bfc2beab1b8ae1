//! Questions about floats.

/// A float that can be asked whether it fits the integer type `Int`.
pub trait FloatToInt<Int> {
    fn fits(self) -> bool;
}

/// Whether the float, with its fraction cut off, is a value of `Int`.
pub fn float_to_int_in_range<Float: FloatToInt<Int>, Int>(value: Float) -> bool {
    value.fits()
}

macro_rules! conversions {
    ($($integer:ty)*) => {
        $(conversions!(f32 => $integer); conversions!(f64 => $integer);)*
    };
    ($float:ty => $integer:ty) => {
        impl FloatToInt<$integer> for $float {
            fn fits(self) -> bool {
                // Both limits are exact, since each is zero or a power of two. The upper one may be infinite.
                let (least, beyond) = (<$integer>::MIN as $float, (<$integer>::MAX / 2 + 1) as $float * 2.0);
                (least <= self.trunc()) & (self < beyond)
            }
        }
    };
}

conversions!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
