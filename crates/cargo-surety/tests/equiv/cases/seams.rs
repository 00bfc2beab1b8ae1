//@ flags: --config seams.toml

mod world {
    pub fn random() -> i32 { std::process::id() as i32 }
    pub fn report(message: &str, code: i32) { eprintln!("{message}: {code}") }
}
struct Catalog;
impl Catalog {
    fn width(&self, id: u32) -> i32 { unimplemented!("{id}") }
}
fn costly(x: u64) -> u64 { x }

pub fn die() -> i32 { world::random().rem_euclid(8) } //~ EQUIVALENT
pub fn two_dice() -> i32 { world::random() & 0 } //~ DIVERGENT calls
pub fn dice_in_order() -> i32 { !world::random() & world::random() } //~ DIVERGENT value
pub fn endless_dice() -> i32 { while world::random() != 6 {} 0 } //~ INCONCLUSIVE

pub fn widths(a: u32, b: u32) -> i64 { i64::from(Catalog.width(b)) + i64::from(Catalog.width(a)) } //~ EQUIVALENT
pub fn same_width(_: u32, _: u32) -> i32 { 0 } //~ EQUIVALENT
pub fn wrong_width(a: u32) -> i32 { Catalog.width(a.max(1)) } //~ DIVERGENT value

pub fn through_a_pointer(x: u64) -> u64 { costly(x).wrapping_add(1) } //~ EQUIVALENT

pub fn complain(code: i32) { if code != 0 { world::report("bad", code) } } //~ EQUIVALENT
pub fn other_complaint(code: i32) { if code != 0 { world::report("sad", code) } } //~ DIVERGENT calls
pub fn fatal(code: i32) { world::report("bad", code); std::process::exit(2) } //~ EQUIVALENT
pub fn silently_fatal(_: i32) { std::process::exit(2) } //~ DIVERGENT calls
