// As in `inputs.rs`, for methods, generics and types with invariants. A function that makes inputs for others cannot
// always panic, and is marked `//~ returns`.

use std::fmt::{self, Debug, Display};
use std::io::{Read, Write};
use std::ops::{Add, Neg};

macro_rules! show {
    ($($value:expr),*) => { panic!("{:?}", ($(&$value,)*)) };
}

mod units {
    #[derive(Clone, Copy, Debug)]
    pub struct Percent(u8);
    impl Percent {
        pub const HALF: Percent = Percent(50);
        pub fn new(n: u8) -> Option<Percent> { (n <= 100).then_some(Percent(n)) } //~ returns
        pub fn halved(self) -> Self { Percent(self.0 / 2) } //~ returns
        pub fn max(&self, other: Percent) -> u8 { show!(self, other) }
        pub fn valid(&self) { assert!(self.0 <= 100) } //~ returns
    }
    #[derive(Debug)]
    pub struct Digit(u8);
    pub enum Token { Space, Digit(Digit) }
    pub fn token(n: u8) -> Token { if n < 10 { Token::Digit(Digit(n)) } else { Token::Space } } //~ returns
    #[derive(Debug)]
    pub struct Refusal(u8);
    pub fn refuse(n: u8) -> Result<(), Refusal> { Err(Refusal(n / 2)) } //~ returns
}
fn percentages(a: &[units::Percent]) { show!(a) }
fn digit(a: units::Digit) { show!(a) }
fn refusal(a: units::Refusal) { show!(a) }

#[derive(Debug, Default)]
struct Stack<T> { items: Vec<T>, pushes: usize }
impl<T: Debug> Stack<T> {
    fn push(&mut self, item: T) { self.items.push(item); self.pushes += 1 } //~ returns
    fn counted(&self) { assert_eq!(self.items.len(), self.pushes) } //~ returns
    fn top(&self) -> &T { show!(self) } //~ with T = u8
    fn boxed(self: Box<Self>) { show!(self) }
}

mod builder {
    #[derive(Debug)] pub struct Start;
    #[derive(Debug)]
    pub struct Builder<S> { state: S, cells: Vec<u8> }
    pub fn start(size: u32) -> Builder<Start> { Builder { state: Start, cells: vec![0; size as usize % 9] } } //~ returns
    impl<S: std::fmt::Debug> Builder<S> { pub fn finish(self) { show!(self) } } //~ with S = Start
}

#[derive(Debug)]
struct Lexer<'a> { rest: &'a [String] }
impl<'a> From<&'a Vec<String>> for Lexer<'a> {
    fn from(words: &'a Vec<String>) -> Self { Lexer { rest: words } } //~ returns
}
impl<'a> Iterator for Lexer<'a> {
    type Item = &'a String;
    fn next(&mut self) -> Option<Self::Item> { let (a, b) = self.rest.split_first()?; self.rest = b; Some(a) } //~ returns
}
impl Lexer<'_> { fn peek(&mut self) { show!(self) } }

#[derive(Debug)]
struct Plain { a: i8 }
impl Plain { fn method(self) { show!(self) } }
impl Display for Plain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { show!(self, f.alternate(), f.width(), f.precision()) }
}
impl Add<Plain> for u8 { type Output = u8; fn add(self, other: Plain) -> u8 { show!(self, other) } }
impl std::hash::Hash for Plain {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) { show!(self) } //~ with H = DefaultHasher
}

trait Area: Debug {
    type Unit;
    fn area(&self) -> u8;
    fn twice(&self) -> u8 { show!(self) } //~ with Self = i32; Self = Plain
}
impl Area for Plain { type Unit = i8; fn area(&self) -> u8 { show!(self) } }
impl Area for i32 { type Unit = i8; fn area(&self) -> u8 { show!(self) } }
impl Area for str {
    type Unit = bool;
    fn area(&self) -> u8 { show!(self) }
    fn twice(&self) -> u8 { show!(self) }
}
trait Unused { fn provided(&self) {} } //~ no type is known that meets `Self: Unused`
fn object(a: &dyn Area<Unit = i8>) { show!(a) }
fn associated<T: Area + ?Sized>(a: &T, b: T::Unit) where T::Unit: Debug { show!(a, b) } //~ with T = i32; T = str; T = Plain

fn largest<T: PartialOrd + Debug>(a: &[T]) { show!(a) } //~ with T = u8; T = f64
fn negated<T: Neg<Output = T> + Debug>(a: Option<T>) { show!(a) } //~ with T = i32; T = f64
fn shown(a: impl Display, b: impl Display) { panic!("{a} {b}") }
fn parsed<T: std::str::FromStr>(a: &str) -> T { show!(a, size_of::<T>()) } //~ with T = u8; T = i32; T = String
fn bytes(a: impl AsRef<[u8]>, b: impl Into<u64>) { let b = b.into(); show!(a.as_ref(), b) }
fn items<I>(a: I) where I: IntoIterator, I::Item: Debug { let a = Vec::from_iter(a); show!(a) } //~ with I = Vec<u8>
fn lent<'a, C, E: Debug>(a: &'a C) where &'a C: IntoIterator<Item = E> { show!(Vec::from_iter(a)) } //~ with C = Vec<u8>, E = &u8
fn reader<R: Read>(mut a: R) { let mut all = Vec::new(); a.read_to_end(&mut all).unwrap(); show!(all) } //~ with R = &[u8]
fn writer<W: Write + ?Sized>(a: &mut W) { show!(a.write(b"ab").unwrap()) } //~ with W = Vec<u8>; W = &mut [u8]
fn closure<F: Fn(&u8) -> bool>(a: F, b: &mut dyn FnMut(u8) -> Option<u8>) { show!(a(&1), b(2)) }
fn indexed<I: std::slice::SliceIndex<[u8]> + Debug>(a: I) { show!(a) } //~ with I = usize; I = Range<usize>
fn sized<const N: usize>(a: [u8; N]) { show!(a) } //~ with N = 3; N = 0
fn not_empty<const N: usize>(a: [u8; N]) { const { assert!(N > 0) }; show!(a) } //~ with N = 3
fn refused<T: std::str::FromStr<Err = ()>>(a: T) {} //~ its harness does not compile

macro_rules! generate {
    ($name:ident, $type:ty) => {
        fn $name(a: $type) { show!(a) }
    };
}
generate!(generated, i16);
