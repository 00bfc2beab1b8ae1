// Contracts on functions that own their parameters.

use std::cell::Cell;

#[kani::ensures(|result| *result == 1)]
fn set(cell: Cell<u8>) -> u8 { cell.set(1); cell.get() }
#[kani::proof_for_contract(set)]
fn parameter_may_be_written() { set(Cell::new(kani::any())); } //~ PROVEN
#[kani::ensures(|_| cell.get() == 1)]
fn set_in_sight(cell: Cell<u8>) { cell.set(1) }
#[kani::proof_for_contract(set_in_sight)]
fn unless_a_postcondition_sees_it() { set_in_sight(Cell::new(0)); } //~ VIOLATED frame-write

#[kani::ensures(|longer| longer.len() == old(items.len()) + 1)]
fn pushed(mut items: Vec<u16>) -> Vec<u16> { items.push(1); items }
#[kani::proof_for_contract(pushed)]
fn owned_vector_may_be_written() { pushed(if kani::any() { Vec::with_capacity(4) } else { vec![] }); } //~ PROVEN
#[kani::requires(true)]
fn filled(mut text: String, number: Box<[u8]>) { text.push('a'); let mut number = number; number[1] = 1; }
#[kani::proof_for_contract(filled)]
fn owned_string_and_box_may_be_written() { filled(String::with_capacity(4), Box::new([0; 2])); } //~ PROVEN
#[kani::requires(true)]
fn through(mut places: Vec<&mut u8>) { *places[0] = 1 }
#[kani::proof_for_contract(through)]
fn what_they_borrow_may_not() { through(vec![&mut 0]); } //~ VIOLATED frame-write
#[kani::requires(true)]
fn shared(cell: std::rc::Rc<Cell<u8>>) { cell.set(1) }
#[kani::proof_for_contract(shared)]
fn nor_what_they_share() { shared(Default::default()); } //~ VIOLATED frame-write

struct Guard<'a>(&'a Cell<u8>, u8);
impl Drop for Guard<'_> { fn drop(&mut self) { self.0.set(self.1) } }
impl Guard<'_> {
    #[kani::ensures(|_| flag.get() == 0)]
    fn release(self, flag: &Cell<u8>) {}
}
#[kani::proof_for_contract(Guard::release)]
fn postcondition_sees_the_receiver_dropped() { let flag = Cell::new(0); Guard(&flag, 1).release(&flag); } //~ VIOLATED postcondition replayed
#[kani::ensures(|_| flag.get() == 1 + extra)]
fn release_both(flag: &Cell<u8>, _: Guard, second: Guard, extra: u8) { assert!(second.1 == 2 && flag.get() == 0) }
#[kani::proof_for_contract(release_both)]
fn last_parameter_is_dropped_first() { let flag = Cell::new(0); release_both(&flag, Guard(&flag, 1), Guard(&flag, 2), 0); } //~ PROVEN
#[kani::ensures(|_| second.1 == 2)]
fn keep_second(first: Guard, second: Guard) {}
#[kani::proof]
fn even_if_a_postcondition_needs_it() { //~ PROVEN
    let flag = Cell::new(0);
    keep_second(Guard(&flag, 1), Guard(&flag, 2));
    assert!(flag.get() == 1);
}
#[kani::ensures(|_| flag.get() == 1)]
async fn release_later(flag: &Cell<u8>, first: Guard<'_>, second: Guard<'_>) {}
#[kani::proof]
async fn likewise_in_an_async_fn() { let flag = Cell::new(0); release_later(&flag, Guard(&flag, 1), Guard(&flag, 2)).await; } //~ PROVEN
#[kani::requires(true)]
fn read(number: std::rc::Rc<u8>) -> u8 { *number }
#[kani::proof_for_contract(read)]
fn their_destructors_need_no_frame() { read(Default::default()); } //~ PROVEN
#[kani::proof]
#[kani::stub_verified(read)]
fn since_a_stub_runs_them() { let number = std::rc::Rc::new(0); read(number.clone()); assert!(std::rc::Rc::strong_count(&number) == 1); } //~ PROVEN

#[kani::requires(true)]
fn disarm(guard: Guard) { std::mem::forget(guard) }
#[kani::proof]
#[kani::stub_verified(disarm)]
fn stub_may_keep_what_the_body_moves() { let flag = Cell::new(0); disarm(Guard(&flag, 1)); assert!(flag.get() == 1); } //~ VIOLATED assertion
#[kani::modifies(&*number)]
fn spend(mut number: Box<u8>) { *number = 1 }
#[kani::proof]
#[kani::stub_verified(spend)]
fn or_may_free_it() { let number = Box::new(0); let place = &raw const *number; spend(number); assert!(unsafe { *place } <= 255); } //~ VIOLATED use-after-free
#[kani::proof]
#[kani::stub_verified(spend)]
fn and_then_does_not_write_it() { spend(Box::new(0)); } //~ PROVEN

struct Fuse<'a> { is_armed: Cell<bool>, blown: &'a Cell<bool> }
impl Drop for Fuse<'_> { fn drop(&mut self) { self.blown.set(self.is_armed.get()) } }
#[kani::requires(true)]
fn defuse(fuse: Fuse) { fuse.is_armed.set(false) }
#[kani::proof_for_contract(defuse)]
fn stub_would_drop_it_unwritten() { defuse(Fuse { is_armed: Cell::new(true), blown: &Cell::new(false) }); } //~ VIOLATED frame-write
#[kani::requires(true)]
fn defuse_boxed(fuse: Box<Fuse>) { fuse.is_armed.set(false) }
#[kani::proof_for_contract(defuse_boxed)]
fn likewise_in_a_box() { defuse_boxed(Box::new(Fuse { is_armed: Cell::new(true), blown: &Cell::new(false) })); } //~ VIOLATED frame-write

#[kani::requires(true)]
fn with_copy(mut first: Guard, second: Guard) {}
#[kani::proof]
fn order_is_not_guessed() { let flag = Cell::new(0); with_copy(Guard(&flag, 1), Guard(&flag, 2)); assert!(flag.get() == 2); } //~ UNSUPPORTED
#[kani::requires(true)]
fn with_move(first: Guard, second: Guard, is_early: bool) { if is_early { drop(first) } }
#[kani::proof]
fn nor_after_a_move() { let flag = Cell::new(0); with_move(Guard(&flag, 1), Guard(&flag, 2), false); assert!(flag.get() == 2); } //~ UNSUPPORTED
#[kani::requires(true)]
fn with_pattern((first, second): (Guard, Guard), is_early: bool) { if is_early { drop(first) } }
#[kani::proof]
fn nor_in_a_pattern() { let flag = Cell::new(0); with_pattern((Guard(&flag, 1), Guard(&flag, 2)), false); assert!(flag.get() == 2); } //~ UNSUPPORTED
#[kani::requires(true)]
fn with_copies(mut first: Guard, mut second: Guard) {}
#[kani::proof]
fn copies_keep_their_order() { let flag = Cell::new(0); with_copies(Guard(&flag, 1), Guard(&flag, 2)); assert!(flag.get() == 1); } //~ PROVEN

#[kani::requires(true)]
fn leak_written(mut bytes: Vec<u8>) { bytes[0] = 7; std::mem::forget(bytes) }
#[kani::proof]
#[kani::stub_verified(leak_written)]
fn stub_may_write_a_buffer_that_it_keeps() { //~ VIOLATED assertion
    let bytes = vec![0];
    let place = bytes.as_ptr();
    leak_written(bytes);
    if kani::mem::can_dereference(place) { assert!(unsafe { *place } == 0) }
}

#[kani::requires(true)]
fn with_field(both: (Guard, Guard), is_early: bool) { if is_early { drop(both.1) } }
#[kani::proof]
fn order_of_fields_is_not_guessed() { let flag = Cell::new(0); with_field((Guard(&flag, 1), Guard(&flag, 2)), false); assert!(flag.get() == 1); } //~ UNSUPPORTED
#[kani::requires(true)]
fn paired<'a>(first: Guard<'a>, second: Guard<'a>) -> (Guard<'a>, Guard<'a>) { (first, second) }
#[kani::proof]
fn what_is_always_moved_has_no_order() { let flag = Cell::new(0); paired(Guard(&flag, 1), Guard(&flag, 2)); assert!(flag.get() == 2); } //~ PROVEN
#[kani::requires(true)]
fn built<'a>(mut guard: Guard<'a>, bytes: Vec<u8>) -> Guard<'a> { guard.1 = bytes[0]; guard }
#[kani::proof]
fn nor_has_what_is_returned() { let flag = Cell::new(0); built(Guard(&flag, 1), vec![3]); assert!(flag.get() == 3); } //~ PROVEN
#[kani::requires(true)]
fn shadowed(mut first: Guard, second: Guard) -> u8 { let first = 0; first }
#[kani::proof]
fn a_namesake_is_not_the_parameter() { let flag = Cell::new(0); shadowed(Guard(&flag, 1), Guard(&flag, 2)); assert!(flag.get() == 2); } //~ UNSUPPORTED
