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
