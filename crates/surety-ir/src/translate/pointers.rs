//! The checks where Rust code vouches for a pointer or a value without using it.

use memchr::memmem::find;

use super::Translator;
use super::calls::Arguments;
use super::checks::{Scrutiny, number_after};
use crate::body::{BinaryOp, Constant, Promise, Rule, TestOp};
use crate::ssa::{Action, Value};

/// Parts of mangled names. The first is in those of `slice::from_raw_parts` and `from_raw_parts_mut`.
const RAW_SLICES: &[u8] = b"4core5slice3raw";
const PRECONDITION: &[u8] = b"18precondition_check";
const DISTANCE: &str = "offset_from";

impl Translator<'_, '_> {
    /// rustc states the type of an argument as attributes. A reference must be valid even if nothing follows it.
    pub(super) fn check_argument(&mut self, attributes: &[u8], values: &[Value]) {
        let (&[value], Scrutiny::User) = (values, self.scrutiny) else { return };
        // Such as a literal, or the place of a panic.
        if let Some(Constant::Address { offset: 0, .. }) = self.out.function.as_constant(value) {
            return;
        }
        if find(attributes, b"noundef").is_some() {
            self.out.push(Action::Check(Rule::Initialised, [value; 2]));
        }
        let size = if let Some(size) = number_after(attributes, b"dereferenceable(") {
            self.out.integer(64, size.into())
        } else if let Some(size) = number_after(attributes, b"dereferenceable_or_null(") {
            let is_null = self.out.test_with(TestOp::Eq, value, 0);
            let [nothing, size] = [0, size].map(|size| self.out.integer(64, size.into()));
            self.out.select(is_null, nothing, size)
        } else {
            return;
        };
        self.out.push(Action::Check(Rule::Spans, [value, size]));
        if let Some(align @ 2..) = number_after(attributes, b"align ") {
            let align = self.out.integer(64, align.into());
            self.out.push(Action::Check(Rule::Aligned, [value, align]));
        }
    }

    /// Only std's test of the preconditions is told the size of an element, and it cannot see the object. std's own
    /// calls have been inlined elsewhere, so they are trusted.
    pub(super) fn check_raw_slice(&mut self, callee: &[u8], arguments: &Arguments) {
        let is_test = self.scrutiny >= Scrutiny::Std && callee.ends_with(PRECONDITION);
        let names = || [callee, self.reader.program.name(self.source.0).as_bytes()];
        if !is_test || names().iter().any(|name| find(name, RAW_SLICES).is_none()) {
            return;
        }
        if let [(_, start), (_, stride), _, (_, length), ..] = &arguments[..]
            && let (&[start], &[stride], &[length]) = (&start[..], &stride[..], &length[..])
        {
            let size = self.out.binary(BinaryOp::Mul, length, stride);
            self.out.push(Action::Check(Rule::Spans, [start, size]));
        }
    }

    /// The arithmetic of `offset_from`, and that which turns a count of elements to copy or fill into bytes.
    pub(super) fn check_extent(&mut self, op: BinaryOp, left: Value, right: Value) {
        if self.scrutiny != Scrutiny::Primitive || self.out.bits(left) != 64 {
            return;
        }
        let next_line = self.ahead.split(|&byte| byte == b'\n').nth(1).unwrap_or_default();
        match op {
            BinaryOp::Mul if find(next_line, b" @llvm.mem").is_some() => {
                let overflows = self.out.test(TestOp::UMulOverflows, left, right);
                let fits = self.out.not(overflows);
                self.promise(Promise::ShortOffset, fits);
            }
            _ if !self.is_distance() => {}
            BinaryOp::Sub => self.out.push(Action::Check(Rule::Within, [right, left])),
            BinaryOp::UDiv | BinaryOp::SDiv => {
                let remainder = if op == BinaryOp::UDiv { BinaryOp::URem } else { BinaryOp::SRem };
                let rest = self.out.binary(remainder, left, right);
                let is_whole = self.out.test_with(TestOp::Eq, rest, 0);
                self.promise(Promise::WholeElements, is_whole);
            }
            _ => {}
        }
    }

    /// Whether the function is `offset_from` or one of its variants.
    fn is_distance(&self) -> bool {
        let (program, symbol) = (self.reader.program, self.source.0);
        program.name(symbol).contains(DISTANCE) && {
            let name = program.demangled(symbol);
            let path = name.split("::<").next().unwrap_or_default();
            path.rsplit_once(">::").is_some_and(|(_, method)| method.contains(DISTANCE))
        }
    }
}
