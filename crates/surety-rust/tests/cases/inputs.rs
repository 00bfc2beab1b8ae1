// Each function panics with its arguments, so a pasted witness must give the same message as its replay.
// `//~ reason` marks a function that is unsupported, and `//~ with ..` lists a generic one's instantiations.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::*;
use std::num::{NonZeroU8, Wrapping};
use std::ops::{Bound, Range, RangeInclusive};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

macro_rules! show {
    ($($value:expr),*) => { panic!("{:?}", ($(&$value,)*)) };
}

const WIDTH: usize = 2;
const AREA: usize = WIDTH * WIDTH;
type Grid<T = u8> = [[T; WIDTH]; WIDTH];

#[derive(Debug)] struct Unit;
#[derive(Debug)] struct Point { x: i32, r#type: u8, #[cfg(test)] absent: std::fs::File }
#[derive(Debug)] struct Pair<A, B = bool>(A, B);
#[derive(Debug)] struct View<'a> { text: &'a str, rest: &'a [i16], owned: &'static String }
#[derive(Debug)] enum Shape { Dot, Square(u32), Rect { w: u32, h: u32 } }
#[derive(Debug)] enum Void {}
#[derive(Debug)] enum List { Cons(u8, Box<List>), Nil }
#[derive(Debug)] struct Node { next: Option<Box<Self>>, children: Vec<Node> }
#[derive(Debug)] enum Even { Next(Box<Odd>), Zero }
#[derive(Debug)] struct Odd(Even);
#[derive(Debug)] struct Endless(Box<Endless>);
#[derive(Debug)] struct Loud(u8);
impl Drop for Loud { fn drop(&mut self) { if !std::thread::panicking() { show!(self.0) } } }
struct Handle { file: std::fs::File }
struct Nest<T>(Option<Box<Nest<(T,)>>>, T);
union Bits { a: u8, b: i8 }

fn integers(a: u8, b: i16, c: u32, d: i64, e: u128, f: isize) { show!(a, b, c, d, e, f) }
fn floats(a: f32, b: f64) { show!(a.to_bits(), b.to_bits()) }
fn others(a: bool, b: char, c: ()) { show!(a, b, c) }
fn strings(a: &str, b: String) { show!(a, b) }
fn more_strings(a: &mut str, b: &String) { show!(a, b) }
fn boxed_string(a: Box<str>, b: Cow<str>) { show!(a, b) }
fn slices(a: &[i32], b: &mut [u8]) { show!(a, b) }
fn vectors(a: Vec<u8>, b: &Vec<i8>) { show!(a, b) }
fn nested(a: &[&[u8]]) { show!(a) }
fn within(a: Option<&[u8]>, b: (&mut [i8], u8)) { show!(a, b) }
fn forever(a: &'static mut Vec<u8>, b: &'static Point) { show!(a, b) }
fn forever_slice(a: &'static [String]) { show!(a) }
fn arrays(a: [u8; 0], b: &[bool; AREA], c: Grid, d: [u8; AREA + 2]) { show!(a, b, c, d) }
fn patterns((a, _): (u8, u8), Point { x, .. }: Point, &b: &u8, _: u8, mut c: u8) { show!(a, x, b, c) }
fn options(a: Option<Option<u8>>, b: Result<u8, Unit>, c: (u8,)) { show!(a, b, c) }
fn pointers(a: Box<u8>, b: Rc<Point>, c: Arc<[u8]>) { show!(a, b, Rc::strong_count(&b), c) }
fn cells(a: &Cell<u8>, b: RefCell<Option<u8>>, c: Box<[u8]>) { show!(a, b, c) }
fn maps(a: BTreeMap<u8, bool>, b: &BTreeSet<i8>) { show!(a, b) }
fn hashed(a: HashMap<u8, u8>, b: HashSet<u8>) { show!(BTreeMap::from_iter(a.iter()), b.len()) }
fn deque(a: VecDeque<u8>) { show!(a.as_slices()) }
fn structs(a: Unit, b: Pair<Shape>, c: &mut Point) { show!(a, b, c) }
fn borrowing(a: View) { show!(a) }
fn list(a: &List) { show!(a) }
fn tree(a: Node) { show!(a) }
fn mutual(a: Odd) { show!(a) }
fn dropping(a: Loud) { show!(a) }
fn maybe_void(a: Option<Void>, b: Vec<Void>, c: Result<u8, Void>) { show!(a, b, c) }
fn ranges(a: Range<u8>, b: RangeInclusive<i8>, c: Bound<u8>) { show!(a, b, c) }
fn numbers(a: NonZeroU8, b: Wrapping<i8>, c: std::cmp::Ordering, d: std::ffi::c_int) { show!(a, b, c, d) }
fn times(a: Duration, b: SystemTime) { show!(a, b) }
fn addresses(a: std::net::IpAddr, b: std::net::SocketAddr) { show!(a, b) }
fn paths(a: &std::path::Path, b: std::ffi::OsString) { show!(a, b) }
fn errors(a: std::io::Error, b: std::num::ParseIntError) { show!(a, b) }
fn r#match(größe: u8) { show!(größe) }
fn diverges(a: u8) -> ! { show!(a) }

fn void(a: Void) {} //~ `Void` has no values
fn endless(a: &Endless) {} //~ `&Endless` has no values
fn handle(a: &Handle) {} //~ no generator for `File`, in `Handle`
fn raw(a: *const u8) {} //~ no generator for `*const u8`
fn union(a: Bits) {} //~ no generator for `Bits`
fn growing(a: &Nest<u8>) {} //~ ever larger arguments
async fn later() {} //~ `async fn`
unsafe fn unchecked() {} //~ `unsafe fn`
fn outer(a: u8) {
    fn inner() {} //~ inside `outer`
    show!(a)
}

mod geometry {
    #[derive(Debug)] pub struct Size { pub w: u8, pub(crate) h: u8 }
    pub mod deep { pub(crate) fn area(a: &super::Size, b: crate::Point) { show!(a, b) } }
}
use geometry::Size as Extent;
fn imported(a: Extent) { show!(a) }

#[cfg(test)]
mod tests { fn absent(a: Missing) {} }
#[cfg(not(debug_assertions))]
fn absent(a: Missing) {}
#[test]
fn a_test() {}
