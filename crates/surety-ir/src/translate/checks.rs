//! What a checked program adds to Rust code: a check for each promise that the text makes to LLVM.

use memchr::memmem::find;

use super::Translator;
use crate::body::{BinaryOp, CastOp, Constant, FloatOp, Promise, Rule, TestOp};
use crate::reader::{Cursor, Reading, Type};
use crate::source::Node;
use crate::ssa::{Action, Expression, Op, Statement, Value};
use crate::{Program, Symbol};

/// The files of std that pass their caller's promises straight on to LLVM.
const PRIMITIVES: [&str; 3] = ["/core/src/ptr/", "/core/src/mem/", "/core/src/hint.rs"];
/// The same in mangled names, and the crates of std there.
const PRIMITIVE_PATHS: [&str; 3] = ["4core3ptr", "4core3mem", "4core4hint"];
const STD_CRATES: [&str; 3] = ["4core", "5alloc", "3std"];
/// Only the precompiled part of std defines this.
const PERSONALITY: &[u8] = b"rust_eh_personality";
/// A function with a loop's contract calls this.
const CONTRACT_MARK: &[u8] = b"@__surety_has_contract(";

/// How closely a function is checked. Each level has the checks of those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Scrutiny {
    /// It is C, which has its own checks, or optimised code, whose flags may hold only where a result is used.
    None,
    /// std is trusted to keep its own promises, but may be handed uninitialised memory.
    Std,
    Primitive,
    User,
}

impl Scrutiny {
    pub fn of(program: &Program, symbol: Symbol) -> Scrutiny {
        let (module, entry) = program.entry(symbol);
        let is_optimised = || program.defines_in(program.module_number(symbol), PERSONALITY);
        if !program.is_checked() || module.is_library() && is_optimised() {
            return Scrutiny::None;
        }
        let text = module.text_of(entry);
        let signature = &text[..crate::module::line_end(text, 0)];
        let subprogram = number_after(signature, b"!dbg !").and_then(|number| Node::find(module, number));
        let Some(file) = subprogram.and_then(|node| node.child(b"file")?.path()) else {
            return Scrutiny::by_name(program.name(symbol), module.is_library());
        };
        let is_rust = program.name(symbol).starts_with("_R") || file.ends_with(".rs");
        let is_std = file.starts_with("/rustc/") || file.starts_with("/rust/deps/") || file.contains("/rustlib/src/");
        match (is_rust, is_std) {
            (false, _) => Scrutiny::None,
            (true, false) => Scrutiny::User,
            (true, true) if PRIMITIVES.iter().any(|part| file.contains(part)) => Scrutiny::Primitive,
            (true, true) => Scrutiny::Std,
        }
    }

    /// With no debug information to go by. The first crate in a mangled name is the one that defines the function.
    fn by_name(name: &str, is_in_library: bool) -> Scrutiny {
        let path = name.strip_prefix("_R").and_then(|name| Some(name.split_once("Cs")?.1.split_once('_')?.1));
        match path {
            Some(path) if PRIMITIVE_PATHS.iter().any(|start| path.starts_with(start)) => Scrutiny::Primitive,
            Some(path) if STD_CRATES.iter().any(|start| path.starts_with(start)) => Scrutiny::Std,
            None if !is_in_library => Scrutiny::None,
            _ => Scrutiny::User,
        }
    }
}

impl Translator<'_, '_> {
    pub(super) fn has_variables(&self) -> bool {
        self.scrutiny == Scrutiny::User
    }

    /// The reader's text must still be the whole function.
    pub(super) fn note_contract(&mut self) {
        self.out.function.has_contract = self.has_variables() && self.says(CONTRACT_MARK);
    }

    /// A variable with no lifetime markers lives through the whole call.
    pub(super) fn begin_unmarked_variables(&mut self) {
        if !self.has_variables() {
            return;
        }
        let function = &mut *self.out.function;
        let mut is_marked = vec![false; function.slots.len()];
        for statement in function.blocks.iter().flat_map(|block| &block.statements) {
            if let Action::Begin(address) = statement.action
                && let Some((slot, _)) = function.as_slot(address)
            {
                is_marked[slot as usize] = true;
            }
        }
        for (slot, is_marked) in (0..).zip(is_marked) {
            let address = function.add_constant(64, Constant::Slot { slot, offset: 0 });
            let begin = (!is_marked).then_some(Action::Begin(address));
            let escape = function.has_contract.then_some(Action::Escape(address));
            self.prelude.extend(begin.into_iter().chain(escape).map(|action| Statement { action, place: 0 }));
        }
    }

    /// The reader stands after the name, and does so again afterwards.
    pub(super) fn note_callee(&mut self, name: &[u8]) -> Reading<()> {
        if name == b"llvm.assume" && self.scrutiny >= Scrutiny::Primitive {
            let start = self.reader.at;
            let arguments = self.arguments()?;
            self.reader.at = start;
            if let [(Type::Integer(1), condition)] = &arguments[..] {
                // rustc writes one of its own where a transmutation gives a value of a type with a niche.
                let promise = if self.scrutiny == Scrutiny::User { Promise::Transmutable } else { Promise::Assumed };
                self.promise(promise, condition[0]);
            }
        }
        Ok(())
    }

    pub(super) fn check_loaded(&mut self, ty: &Type, address: Value, values: &[Value]) {
        if self.scrutiny >= Scrutiny::Std && self.says(b"!noundef") && !ty.is_bit_packed() {
            values.iter().for_each(|&value| self.out.push(Action::Check(Rule::Initialised, [value; 2])));
        }
        // A value in one of std's own slots was valid when it came, or is a transmutation, which has an assumption.
        let may_be_invalid = self.has_variables() || !self.is_in_slot(address);
        let (&[value], true) = (values, self.scrutiny >= Scrutiny::Primitive && may_be_invalid) else { return };
        if self.says(b"!nonnull") {
            let is_valid = self.out.test_with(TestOp::Ne, value, 0);
            self.promise(Promise::ValidValue, is_valid);
        } else if let Some([start, end]) = self.range() {
            let distance = self.out.binary_with(BinaryOp::Sub, value, start);
            let is_valid = self.out.test_with(TestOp::ULt, distance, end.wrapping_sub(start));
            self.promise(Promise::ValidValue, is_valid);
        }
    }

    pub(super) fn check_binary(&mut self, op: BinaryOp, left: Value, right: Value) {
        self.check_extent(op, left, right);
        if matches!(op, BinaryOp::And | BinaryOp::URem) && self.out.function.is_checked && self.out.bits(left) == 64 {
            return self.note_mask(op, left, right);
        }
        let (unsigned, signed) = match op {
            _ if self.scrutiny < Scrutiny::Primitive => return,
            BinaryOp::Add => (TestOp::UAddOverflows, TestOp::SAddOverflows),
            BinaryOp::Sub => (TestOp::ULt, TestOp::SSubOverflows),
            BinaryOp::Mul => (TestOp::UMulOverflows, TestOp::SMulOverflows),
            _ => return,
        };
        for (flag, test) in [(b" nuw ", unsigned), (b" nsw ", signed)] {
            if self.says(flag) {
                let overflows = self.out.test(test, left, right);
                let fits = self.out.not(overflows);
                self.promise(Promise::NoOverflow, fits);
            }
        }
    }

    /// A plain conversion, unlike the saturating one of `as`, needs the float's whole part to fit.
    pub(super) fn check_conversion(&mut self, op: CastOp, float: Value, integer: Value) {
        let (lowest, highest) = match (op, i32::from(self.out.bits(integer))) {
            _ if self.scrutiny < Scrutiny::Std => return,
            (CastOp::FloatToSigned, bits) => (-(2f64.powi(bits - 1)), 2f64.powi(bits - 1)),
            (CastOp::FloatToUnsigned, bits) => (0.0, 2f64.powi(bits)),
            _ => return,
        };
        let bits = self.out.bits(float);
        let encoded = |limit: f64| if bits == 32 { (limit as f32).to_bits().into() } else { limit.to_bits().into() };
        let [lowest, highest] = [lowest, highest].map(|limit| self.out.integer(bits, encoded(limit)));
        let whole = self.out.compute(bits, Expression::unary(Op::Float(FloatOp::Trunc), float));
        for is_inside in [self.out.float(FloatOp::Le, lowest, whole), self.out.float(FloatOp::Lt, whole, highest)] {
            self.promise(Promise::Convertible, is_inside);
        }
    }

    /// Elsewhere than in the methods of pointers, an index has just been compared with a length.
    pub(super) fn check_offset(&mut self, from: Value, to: Value, index: Value, stride: i64) {
        if self.scrutiny != Scrutiny::Primitive || !self.says(b" inbounds ") {
            return;
        }
        let index = self.out.resize(CastOp::SignExtend, index, 64);
        let most = i64::MAX / stride.max(1);
        let least = if self.says(b" nuw ") { 0 } else { -most };
        let distance = self.out.binary_with(BinaryOp::Sub, index, least as u128);
        let is_short = self.out.test_with(TestOp::ULe, distance, most.abs_diff(least).into());
        self.promise(Promise::ShortOffset, is_short);
        self.out.push(Action::Check(Rule::Within, [from, to]));
    }

    /// A copy of a whole value states the alignment of each end.
    pub(super) fn check_copy(&mut self, ends: [Value; 2]) {
        if self.scrutiny < Scrutiny::Primitive {
            return;
        }
        for (address, operand) in ends.into_iter().zip(self.reader.text.split(|&byte| byte == b',')) {
            if let Some(align @ 2..) = number_after(operand, b" align ") {
                let align = self.out.integer(64, align.into());
                self.out.push(Action::Check(Rule::Aligned, [address, align]));
            }
        }
    }

    /// Before rustc follows a raw pointer, it masks the address and branches to a block named `panic`. That demands
    /// alignment, whereas any other look at the low bits may establish it.
    fn note_mask(&mut self, op: BinaryOp, left: Value, right: Value) {
        let mut following = self.ahead.split(|&byte| byte == b'\n').skip(1);
        let is_demand = following.next().is_some_and(|line| find(line, b" = icmp eq i64 ").is_some())
            && following.next().is_some_and(|branch| self.leads_to_misalignment(branch));
        let check = match (op, self.out.function.as_integer(right)) {
            (BinaryOp::And, Some(mask)) if is_demand => {
                Action::Check(Rule::Aligned, [left, self.out.integer(64, mask + 1)])
            }
            (BinaryOp::And, _) => Action::Check(Rule::Masked, [left, right]),
            _ => Action::Check(Rule::Masked, [left, self.out.binary_with(BinaryOp::Sub, right, 1)]),
        };
        self.out.push(check);
    }

    fn leads_to_misalignment(&self, branch: &[u8]) -> bool {
        let Some(at) = find(branch, b", label %panic") else { return false };
        let label = Cursor::new(&branch[at + b", label %".len()..]).word();
        let block = find(self.ahead, &[b"\n", label, b":"].concat()).map_or(&[][..], |start| &self.ahead[start..]);
        let mut first_lines = block.split(|&byte| byte == b'\n').take(4);
        first_lines.any(|line| find(line, b"panic_misaligned_pointer_dereference").is_some())
    }

    /// The half-open range, which may wrap, of the instruction's `!range`.
    fn range(&self) -> Option<[u128; 2]> {
        let node = self.reader.module.find_metadata(number_after(self.reader.text, b"!range !")?)?;
        let node = std::str::from_utf8(node).ok()?.trim().strip_prefix("!{")?.strip_suffix('}')?;
        let limit = |text: &str| Some(text.rsplit(' ').next()?.parse::<i128>().ok()? as u128);
        let (start, end) = node.split_once(',').filter(|(_, end)| !end.contains(','))?;
        Some([limit(start)?, limit(end)?])
    }

    fn is_in_slot(&self, address: Value) -> bool {
        let function = &*self.out.function;
        let base = function.expression(address).filter(|sum| sum.op == Op::Binary(BinaryOp::Add));
        function.as_slot(base.map_or(address, |sum| sum.operands[0])).is_some()
    }

    fn says(&self, words: &[u8]) -> bool {
        find(self.reader.text, words).is_some()
    }

    pub(super) fn promise(&mut self, promise: Promise, holds: Value) {
        self.out.push(Action::Check(Rule::Holds(promise), [holds; 2]));
    }
}

pub(super) fn number_after(text: &[u8], prefix: &[u8]) -> Option<u32> {
    Cursor::new(&text[find(text, prefix)? + prefix.len()..]).number().ok()?.try_into().ok()
}
