// States of std's types that their plainest constructors never give.

use std::collections::VecDeque;
use std::fmt;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

fn shared_text(mut text: Arc<str>) { Arc::get_mut(&mut text).unwrap(); } //~ BUG
fn shared_closure(mut call: Rc<dyn Fn()>) { Rc::get_mut(&mut call).unwrap(); } //~ BUG
fn weakly_held(mut it: Rc<u8>) { if Rc::strong_count(&it) == 1 { Rc::get_mut(&mut it).unwrap(); } } //~ BUG downgrade
fn wrapped_anywhere(it: VecDeque<u8>) { assert!(it.as_slices().1.len() != 3); } //~ BUG rotate_left(3)
fn wrapped_when_long(it: VecDeque<u8>) { assert!(it.as_slices().1.len() != 70 || it.len() != 160); } //~ NOT-all
fn exhausted(range: RangeInclusive<u8>) { assert!(range.start() > range.end() || !range.is_empty()); } //~ BUG next
fn empty_array(it: Option<[std::convert::Infallible; 0]>) { assert!(it.is_none()); } //~ BUG

fn lazy(bytes: &[u8]) -> impl Iterator<Item = u8> + '_ { bytes.iter().map(|byte| 9 / byte) } //~ BUG
fn lazy_and_safe(count: u8) -> Box<dyn Iterator<Item = u8>> { Box::new((1..count).map(|it| 9 / it)) } //~ VERIFIED

struct Unsigned;
impl fmt::Display for Unsigned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { assert!(!f.sign_plus()); Ok(()) } //~ BUG +08
}

struct Outer(u8);
const _: () = {
    use std::ops::Neg as Negate;
    impl Negate for self::Outer {
        type Output = u8;
        fn neg(self) -> u8 { 9 / self.0 } //~ BUG
    }
    fn helper() {} //~ UNSUPPORTED inside
};
fn declares() {
    impl Outer {
        fn declared_in_a_body(&self) -> u8 { 9 / self.0 } //~ BUG
    }
}
#[automatically_derived]
impl Clone for Outer {
    fn clone(&self) -> Outer { Outer(9 / self.0) } //~ BUG
}
