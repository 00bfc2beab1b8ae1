// Stubs. A failure that is replayed shows that the native run has them too.

mod sensor {
    pub fn read() -> u8 { hidden() }
    fn hidden() -> u8 { 1 }
    #[inline(always)]
    pub fn inlined() -> u8 { 1 }
    #[track_caller]
    pub fn located(value: u8) -> u8 { value + std::panic::Location::caller().line() as u8 }
    pub fn width<T>(_: T) -> usize { 0 }
    pub struct Probe<T>(pub T);
    impl<T> Probe<T> { pub fn size(&self) -> usize { 0 } }
    pub trait Named { fn id(&self) -> u8; }
    impl Named for u8 { fn id(&self) -> u8 { 1 } }
    impl Named for u16 { fn id(&self) -> u8 { 1 } }
}
use sensor::{Named, width as measure};

fn two() -> u8 { 2 }
fn anything() -> u8 { kani::any() }
fn same(value: u8) -> u8 { value }
fn signed() -> i8 { 2 }
fn size<T>(_: T) -> usize { size_of::<T>() }
fn probe_size<T>(_: &sensor::Probe<T>) -> usize { size_of::<T>() }
fn other_id(_: &u8) -> u8 { 2 }
fn no_text(_: std::fmt::Arguments) -> String { String::new() }
fn no_root(_: f64) -> f64 { -1.0 }
fn no_variable<K: AsRef<std::ffi::OsStr>>(_: K) -> Result<String, std::env::VarError> { Err(std::env::VarError::NotPresent) }
fn always_new<T, F: FnOnce() -> T>(_: &std::sync::OnceLock<T>, make: F) -> &T { Box::leak(Box::new(make())) }
unsafe extern "C" { fn not_linked() -> u8; }

#[kani::proof]
#[kani::stub(sensor::read, two)]
fn function() { assert_eq!(sensor::read(), 2); } //~ PROVEN
#[kani::proof]
fn others_keep_the_original() { assert_eq!(sensor::read(), 1); } //~ PROVEN
#[kani::proof]
#[kani::stub(sensor::hidden, anything)]
fn private_function() { assert!(sensor::read() != 9); } //~ VIOLATED assertion replayed
#[kani::proof]
#[kani::stub(sensor::inlined, two)]
fn inlined_function() { assert_eq!(sensor::inlined(), 1); } //~ VIOLATED assertion replayed
#[kani::proof]
#[kani::stub(sensor::read, two)]
fn through_a_pointer() { let read = if kani::any() { sensor::read } else { two }; assert_eq!(read(), 2); } //~ PROVEN
#[kani::proof]
#[kani::stub(sensor::located, same)]
fn original_takes_a_location() { assert_eq!(sensor::located(4), 4); } //~ PROVEN
#[kani::proof]
#[kani::stub(<u8 as Named>::id, other_id)]
fn one_implementation() { assert!((&0_u8 as &dyn Named).id() == 2 && 0_u16.id() == 1); } //~ PROVEN
#[kani::proof]
#[kani::stub(measure, size)]
fn generic_function() { assert!(measure(0_u32) == 4 && measure(vec![0_u8]) == 24 && measure(sensor::Probe(0_u16)) == 2); } //~ PROVEN
#[kani::proof]
#[kani::stub(sensor::Probe::size, probe_size)]
fn generic_method() { assert!(sensor::Probe(0_u64).size() == 0); } //~ VIOLATED assertion replayed
#[kani::proof]
#[kani::stub(std::fmt::format, no_text)]
#[kani::stub(f64::sqrt, no_root)]
#[kani::stub(std::env::var, no_variable)]
fn standard_library() { //~ PROVEN
    assert!(format!("{}", kani::any::<u64>()).is_empty() && kani::any::<f64>().sqrt() < 0.0);
    assert!(std::env::var("HOME").is_err());
}
#[kani::proof]
#[kani::stub(std::sync::OnceLock::get_or_init, always_new)]
fn instance_with_a_closure() { //~ PROVEN
    static ONCE: std::sync::OnceLock<u8> = std::sync::OnceLock::new();
    assert!(*ONCE.get_or_init(|| 1) == 1 && *ONCE.get_or_init(|| 2) == 2);
}
#[kani::proof]
#[kani::stub(std::sync::OnceLock::get_or_init, always_new)]
fn instance_with_a_function() { assert!(*std::sync::OnceLock::new().get_or_init(anything) != 5); } //~ VIOLATED assertion replayed
#[kani::proof]
#[kani::stub(std::sync::OnceLock::get_or_init, always_new)]
fn closure_that_captures() { let value = two(); std::sync::OnceLock::new().get_or_init(|| value); } //~ UNSUPPORTED

kani::stub_set!(readings, stub(sensor::read, two));
kani::stub_set!(all, use_stub_set(readings), stub(sensor::inlined, two));
#[kani::proof]
#[kani::use_stub_set(all)]
fn set_of_stubs() { assert_eq!(sensor::read() + sensor::inlined(), 4); } //~ PROVEN

macro_rules! stamp {
    ($name:ident, $stub:path, $bound:expr) => {
        #[kani::proof]
        #[kani::unwind($bound)]
        #[kani::stub($crate::sensor::read, $stub)]
        fn $name() { for _ in 0..sensor::read().min(3) {} }
    };
}
stamp!(stamped, two, 1 + 2); //~ PROVEN
stamp!(stamped_again, anything, 3); //~ INCONCLUSIVE

#[kani::proof]
#[kani::stub(sensor::misspelt, two)]
fn original_does_not_exist() {} //~ UNSUPPORTED
#[kani::proof]
#[kani::stub(sensor::read, signed)]
fn signatures_differ() { sensor::read(); } //~ UNSUPPORTED
#[kani::proof]
#[kani::stub(not_linked, two)]
fn foreign_function() { assert_ne!(unsafe { not_linked() }, 2); } //~ VIOLATED assertion replayed
#[kani::proof]
fn foreign_function_has_no_body() { unsafe { not_linked() }; } //~ UNSUPPORTED

#[kani::proof]
#[kani::stub(sensor::hidden, signed)]
fn private_signatures_differ() { sensor::read(); } //~ UNSUPPORTED

macro_rules! twin {
    ($module:ident) => {
        mod $module {
            mod inner { fn one() -> u8 { 1 } pub fn get() -> u8 { one() } }
            #[kani::proof]
            #[kani::stub(inner::one, crate::two)]
            fn same_text_in_each_module() { assert!(inner::get() == 1) } //~ VIOLATED assertion
        }
    };
}
twin!(first);
twin!(second);

trait Sided { fn sides(&self) -> u8 { 1 } }
struct Coin;
impl Sided for Coin {}
impl Sided for u8 {}
impl Drop for Coin { fn drop(&mut self) { panic!() } }
fn two_sides(_: &Coin) -> u8 { 2 }
fn keep(_: &mut Coin) {}
#[kani::proof]
#[kani::stub(<Coin as Sided>::sides, two_sides)]
#[kani::stub(<Coin as Drop>::drop, keep)]
fn provided_method_and_destructor() { assert!(Coin.sides() == 2 && 0_u8.sides() == 1); } //~ PROVEN

fn widen(_: bool, _: &mut impl Into<u64>) -> usize { 0 }
fn widen_by_size(_: bool, value: &mut impl Into<u64>) -> usize { size_of_val(value) }
#[kani::proof]
#[kani::stub(widen, widen_by_size)]
fn takes_impl_trait() { assert!(widen(true, &mut 0_u16) == 2); } //~ PROVEN

async fn later() -> u8 { 1 }
async fn sooner() -> u8 { 2 }
#[kani::proof]
#[kani::stub(later, sooner)]
async fn futures_differ() { assert!(later().await == 1); } //~ UNSUPPORTED

mod units {
    pub struct Length<T>(pub T);
    impl Length<u8> { fn scale(&self) -> u8 { 1 } pub fn get(&self) -> u8 { self.scale() } }
    impl Length<i8> { fn scale(&self) -> u8 { 1 } pub fn get(&self) -> u8 { self.scale() } }
}
fn other_scale(_: &units::Length<u8>) -> u8 { 2 }
#[kani::proof]
#[kani::stub(units::Length::<u8>::scale, other_scale)]
fn private_method_of_one_instance() { assert!(units::Length(0_u8).get() == 2 && units::Length(0_i8).get() == 1); } //~ PROVEN
