// `check` honours `requires` and `ensures`.

#[cfg_attr(kani, kani::requires(divisor != 0))]
fn guarded(dividend: u32, divisor: u32) -> u32 { dividend / divisor } //~ VERIFIED
#[kani::requires(divisor != 1)]
fn wrongly_guarded(dividend: u32, divisor: u32) -> u32 { dividend / divisor } //~ BUG
#[kani::requires(index < items.len())]
unsafe fn unchecked(items: &[u8], index: usize) -> u8 { unsafe { *items.get_unchecked(index) } } //~ VERIFIED

#[kani::ensures(|larger| *larger >= a && *larger >= b)]
fn larger(a: u8, b: u8) -> u8 { a.max(b) } //~ VERIFIED
#[cfg_attr(kani, kani::ensures(|larger: &u8| *larger > a))]
fn strictly_larger(a: u8, b: u8) -> u8 { a.max(b) } //~ BUG
#[kani::requires(*count < 9)]
#[kani::modifies(count)]
#[kani::ensures(|_| *count == old(*count) + 1)]
fn bump(count: &mut u8) { *count += 1 } //~ VERIFIED
#[kani::ensures(|_| *count == old(*count))]
fn not_kept(count: &mut u8) { *count /= 2 } //~ BUG
#[kani::ensures(|result| *result == T::default())]
fn reset<T: Default + PartialEq>(_: T) -> T { T::default() } //~ VERIFIED

#[derive(kani::Arbitrary)]
pub struct Gauge { pub level: u8 }
impl Gauge {
    const TOP: u8 = 9;
    #[kani::requires(self.level < Self::TOP)]
    #[kani::ensures(|_| self.level <= Self::TOP && self.level > old(self.level))]
    fn raise(&mut self) { self.level += 1 } //~ VERIFIED
}

#[kani::proof]
fn a_harness_is_no_function_to_check() { kani::any::<Gauge>().raise() }
