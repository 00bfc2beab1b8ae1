//! However a Rust function hands a value on, a change of that value is never proved harmless.

use crate::support::{assert_mentions, text};
use crate::{equiv, sandbox};

/// The two sides have different letters for `LETTER`.
const CODE: &str = r#"
use std::{cell::*, fmt, io};
pub struct Shown(pub bool);
impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { if f.alternate() && self.0 { f.write_str("LETTER") } else { Ok(()) } }
}
impl fmt::Debug for Shown { fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "{}", self.0) } }
pub fn moved_writer(mut w: impl io::Write) { let _ = w.write_all(b"LETTER"); }
pub fn moved_text_writer<W: fmt::Write>(mut w: W) { let _ = w.write_str("LETTER"); }
pub fn lent_writer<W: io::Write>(w: &mut W) -> io::Result<()> { w.write_all(b"LETTER") }
pub fn same_writer(mut w: impl io::Write) -> io::Result<()> { w.write_all(b"!") }
pub fn callback(mut f: impl FnMut(u8)) { f(b'LETTER') }
pub fn iterator(n: u8) -> impl Iterator<Item = u8> { [n, b'LETTER'].into_iter() }
pub fn cell(c: &RefCell<u8>) { *c.borrow_mut() = b'LETTER' }
pub fn optional(place: Option<&mut u8>) { if let Some(it) = place { *it = b'LETTER' } }
pub fn raw(p: *mut u8) { unsafe { *p = b'LETTER' } }
pub fn error() -> Result<u8, Box<dyn std::error::Error>> { Err("LETTER".into()) }
pub fn local() { thread_local!(static LAST: Cell<u8> = Cell::new(0)); LAST.set(b'LETTER') }
pub fn buffered() { let _ = io::Write::write_all(&mut io::stdout(), b"LETTER"); }
pub fn hashed() -> usize { std::collections::HashSet::from([b'LETTER']).len() }
pub trait Port { type Store; }
impl Port for u8 { type Store = Cell<u8>; }
pub struct Stored(pub <u8 as Port>::Store);
pub fn projected(it: &Stored) { it.0.set(b'LETTER') }
pub trait Post { fn post(&self, letter: u8); }
impl Post for Stored { fn post(&self, letter: u8) { self.0.set(letter) } }
pub fn dynamic(it: &dyn Post) { it.post(b'LETTER') }
pub fn boxed_writer(mut w: Box<dyn io::Write>) { let _ = w.write_all(b"LETTER"); }
pub fn place(a: &mut [u8; 2]) -> &mut u8 { &mut a[usize::from(a[0] == a[1] && b'LETTER' == 65)] }
pub fn same_place(a: &mut [u8; 2]) -> &mut u8 { &mut a[usize::from(a[0] == a[1])] }
impl Shown { pub fn either(&self, this: &Shown) -> bool { if b'LETTER' == 65 { self.0 } else { this.0 } } }
"#;

#[test]
fn every_way_out_is_compared_or_refused() {
    let sandbox = sandbox(&[("a.rs", &CODE.replace("LETTER", "A")), ("b.rs", &CODE.replace("LETTER", "B"))]);
    equiv(&sandbox, "a.rs b.rs --json --bound 1 --str-bound 1").has_verdicts(&[
        "<Shown as Display>::fmt DIVERGENT",
        "<Shown as Debug>::fmt EQUIVALENT",
        "moved_writer DIVERGENT",
        "moved_text_writer DIVERGENT",
        "lent_writer DIVERGENT",
        "same_writer EQUIVALENT",
        "callback UNSUPPORTED",
        "iterator DIVERGENT",
        "cell DIVERGENT",
        "optional DIVERGENT",
        "raw DIVERGENT",
        "error DIVERGENT",
        "local INCONCLUSIVE",
        "buffered INCONCLUSIVE",
        "hashed EQUIVALENT",
        "projected DIVERGENT",
        "<Stored as Post>::post EQUIVALENT",
        "dynamic UNSUPPORTED",
        "boxed_writer UNSUPPORTED",
        "place DIVERGENT",
        "same_place EQUIVALENT",
        "Shown::either DIVERGENT",
    ]);
}

#[test]
fn errno_is_trusted_only_where_all_that_sets_it_has_a_model() {
    let parses =
        "int fails(int x) { errno = 0; strtol(x ? \"99999999999999999999\" : \"9\", 0, 10); return errno == ERANGE; }";
    let compare = |code: &str, port: &str| {
        let code = format!("#include <errno.h>\n#include <math.h>\n#include <stdlib.h>\n{code}");
        let port = format!("pub fn fails(x: i32) -> bool {{ {port} }}");
        equiv(&sandbox(&[("a.c", &code), ("b.rs", &port)]), "a.c b.rs --json")
    };
    let proof = compare(parses, "x != 0").has_verdicts(&["fails EQUIVALENT"]).result("fails");
    assert_mentions(&proof["assumes"].to_string(), &["`errno` is 0 on entry"]);
    compare(parses, "false").has_verdicts(&["fails DIVERGENT"]);
    for (setter, call) in [("`log`", "log(x)"), ("`ldexp`", "ldexp(1, x)"), ("`fmod`", "fmod(1, x)")] {
        let run = compare(&format!("int fails(int x) {{ volatile double y = {call}; return errno; }}"), "false");
        assert_mentions(text(&run.has_verdicts(&["fails INCONCLUSIVE"]).result("fails")["reason"]), &[setter]);
    }
}
