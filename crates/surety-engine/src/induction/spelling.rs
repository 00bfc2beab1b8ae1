//! Terms and places as a programmer would write them. Casts are left out.

use rustc_hash::FxHashMap;
use surety_ir::Name;
use surety_term::{BinaryOp, Node, Term, TestOp, UnaryOp, concrete};

use super::changes::Holder;
use super::hypothesis::Hypothesis;
use crate::machine::Machine;
use crate::memory::address::ObjectId;
use crate::memory::arrays::Array;
use crate::memory::log::Source;

/// A term that nests deeper is cut short.
const DEEPEST: u32 = 6;

pub(super) struct Speller<'a, 'p> {
    pub machine: &'a mut Machine<'p>,
    hypothesis: &'a Hypothesis<'p>,
    pub names: FxHashMap<Term, String>,
    depth: u32,
}

impl<'a, 'p> Speller<'a, 'p> {
    pub fn new(machine: &'a mut Machine<'p>, hypothesis: &'a Hypothesis<'p>) -> Self {
        let mut speller = Speller { machine, hypothesis, names: FxHashMap::default(), depth: 0 };
        let mut holders = speller.machine.scalars_in(&hypothesis.entry);
        // Of the names that one value has, the best is that of a variable which keeps it.
        holders.sort_by_key(|&holder| (hypothesis.changes.has(holder), speller.own_name(holder).is_none()));
        for holder in holders {
            let value = speller.machine.held(&hypothesis.entry, holder);
            if speller.machine.terms.as_constant(value).is_none() && !speller.names.contains_key(&value) {
                let name = speller.holder(holder);
                speller
                    .names
                    .insert(value, if hypothesis.changes.has(holder) { format!("entry({name})") } else { name });
            }
        }
        speller
    }

    /// A pointer that the loop moves stands for its offset.
    pub fn holder(&mut self, holder: Holder) -> String {
        let name = match holder {
            Holder::Register { index, .. } => self.own_name(holder).unwrap_or_else(|| format!("value#{index}")),
            Holder::Size(object) => format!("size({})", self.object(object)),
            Holder::Field { object, offset, bytes } => {
                let size = self.hypothesis.entry.memory.get(object).and_then(|object| object.size.known());
                let name = self.object(object);
                if size == Some(bytes as u64) { name } else { format!("{name}@{offset}") }
            }
        };
        let is_pointer =
            self.hypothesis.variables.iter().any(|variable| variable.holder == holder && variable.base.is_some());
        if is_pointer { format!("offset({name})") } else { name }
    }

    /// By its own name, or else by that of a pointer to it.
    pub fn object(&mut self, id: ObjectId) -> String {
        let entry = &self.hypothesis.entry;
        let slot = match id {
            ObjectId::Global(symbol) => return self.machine.program.demangled(symbol),
            ObjectId::Stack(index) => entry
                .frames()
                .rev()
                .find_map(|frame| frame.function.body.slots.get(index.checked_sub(frame.first_slot as usize)?)),
            _ => None,
        };
        let vast = entry.memory.vast.iter().find(|vast| ObjectId::Heap(vast.index) == id);
        let address = vast.map_or_else(|| self.machine.terms.constant(64, id.address().into()), |vast| vast.address);
        let mut pointers = self.machine.scalars_in(entry);
        pointers.retain(|&holder| self.machine.held(entry, holder) == address);
        let own = slot.and_then(|slot| slot.name).map(|name| self.name(name));
        own.or_else(|| pointers.into_iter().find_map(|holder| self.own_name(holder))).unwrap_or_else(|| match id {
            ObjectId::Heap(index) => format!("object#{index}"),
            _ => "a temporary".to_owned(),
        })
    }

    /// With its index if the offset is plainly a multiple of its size.
    pub fn element(&mut self, object: Option<ObjectId>, offset: Term, bits: u8) -> String {
        let name = object.map_or("memory".to_owned(), |object| self.object(object));
        match self.divided(offset, (bits / 8).into()) {
            Some(index) => format!("{name}[{}]", self.term(index, true)),
            None => format!("{name}@{}", self.operand(offset, true)),
        }
    }

    pub fn term(&mut self, term: Term, is_signed: bool) -> String {
        let terms = &self.machine.terms;
        if let Some(value) = terms.as_constant(term) {
            return if is_signed && terms.bits(term) > 1 {
                concrete::signed(terms.bits(term), value).to_string()
            } else {
                value.to_string()
            };
        }
        if let Some(name) = self.names.get(&term) {
            return name.clone();
        }
        self.depth += 1;
        let text = if self.depth > DEEPEST { "…".to_owned() } else { self.operation(term, is_signed) };
        self.depth -= 1;
        text
    }

    /// In parentheses if it needs them.
    pub fn operand(&mut self, term: Term, is_signed: bool) -> String {
        let text = self.term(term, is_signed);
        if text.contains(' ') && !text.ends_with(']') { format!("({text})") } else { text }
    }

    fn operation(&mut self, term: Term, is_signed: bool) -> String {
        let bits = self.machine.terms.bits(term);
        if let Some(&(array, offset)) = self.machine.arrays.places.get(&term) {
            return self.element(self.owner(array), offset, bits);
        }
        let (left, sign, right, is_signed) = match self.machine.terms.node(term) {
            Node::ZeroExtend(inner) | Node::SignExtend(inner) | Node::Extract { value: inner, low: 0 } => {
                return self.term(inner, is_signed);
            }
            Node::Unary(UnaryOp::Not, inner) => match self.machine.terms.node(inner) {
                Node::Test(TestOp::Eq, left, right) => (left, "!=", right, is_signed),
                Node::Test(op @ (TestOp::ULt | TestOp::SLt), left, right) => (right, "<=", left, op == TestOp::SLt),
                _ => return format!("!{}", self.operand(inner, is_signed)),
            },
            Node::Test(TestOp::Eq, left, right) => (left, "==", right, is_signed),
            Node::Test(op @ (TestOp::ULt | TestOp::SLt), left, right) => (left, "<", right, op == TestOp::SLt),
            Node::Binary(BinaryOp::Add, left, right) => {
                return sum([left, right].map(|part| (1, self.term(part, true))));
            }
            Node::Binary(op, left, right) => (left, symbol(op, bits), right, is_signed),
            Node::Select(condition, then, otherwise) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|part| self.operand(part, is_signed));
                return format!("{condition} ? {then} : {otherwise}");
            }
            Node::Variable(index) => return format!("input#{index}"),
            _ => return "…".to_owned(),
        };
        format!("{} {sign} {}", self.operand(left, is_signed), self.operand(right, is_signed))
    }

    fn divided(&mut self, term: Term, divisor: i128) -> Option<Term> {
        let constant =
            |speller: &Self, term| speller.machine.terms.as_constant(term).map(|value| concrete::signed(64, value));
        let (factor, other) = match self.machine.terms.node(term) {
            _ if divisor == 1 => return Some(term),
            Node::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) => {
                let (left, right) = (self.divided(left, divisor)?, self.divided(right, divisor)?);
                return Some(self.machine.terms.binary(op, left, right));
            }
            Node::Binary(BinaryOp::Mul, other, factor) => (constant(self, factor)?, other),
            Node::Binary(BinaryOp::Shl, other, shift) => {
                (1 << constant(self, shift).filter(|shift| (0..64).contains(shift))?, other)
            }
            _ => (constant(self, term)?, self.machine.terms.constant(64, 1)),
        };
        (factor % divisor == 0)
            .then(|| self.machine.terms.binary_constant(BinaryOp::Mul, other, (factor / divisor) as u128))
    }

    fn owner(&self, wanted: Array) -> Option<ObjectId> {
        let memory = &self.hypothesis.entry.memory;
        let is_wanted = |source| matches!(source, Source::Array { array, .. } if array == wanted);
        let mut objects = super::changes::objects_in(memory);
        objects.find(|(_, object)| object.contents().log.iter().any(|write| is_wanted(write.source))).map(|(id, _)| id)
    }

    fn own_name(&self, holder: Holder) -> Option<String> {
        let (Holder::Register { index, .. }, frame) = (holder, &self.hypothesis.entry.frame) else { return None };
        let register = index.checked_sub(frame.first_register as usize)?;
        let mut names = frame.function.body.names.iter();
        names.find(|entry| entry.0 == frame.position && entry.1.0 as usize == register).map(|entry| self.name(entry.2))
    }

    fn name(&self, name: Name) -> String {
        let whole = self.machine.program.spell(name);
        name.part.map_or(whole.clone(), |offset| format!("{whole}@{offset}"))
    }
}

/// A sum of multiples, with the numbers among them added up and put last.
pub(super) fn sum(multiples: impl IntoIterator<Item = (i128, String)>) -> String {
    let (mut parts, mut constant) = (Vec::new(), 0i128);
    for (factor, text) in multiples {
        match text.parse::<i128>() {
            Ok(number) => constant = constant.wrapping_add(factor.wrapping_mul(number)),
            Err(_) if factor.abs() == 1 => parts.push((factor < 0, text)),
            Err(_) => parts.push((factor < 0, format!("{} * {text}", factor.abs()))),
        }
    }
    if constant != 0 || parts.is_empty() {
        parts.push((constant < 0, constant.unsigned_abs().to_string()));
    }
    parts.sort_by_key(|(is_negative, _)| *is_negative);
    let signed = parts.iter().enumerate().map(|(index, (is_negative, text))| match (index, is_negative) {
        (0, false) => text.clone(),
        (0, true) => format!("-{text}"),
        (_, false) => format!(" + {text}"),
        (_, true) => format!(" - {text}"),
    });
    signed.collect()
}

fn symbol(op: BinaryOp, bits: u8) -> &'static str {
    match op {
        BinaryOp::And if bits == 1 => "&&",
        BinaryOp::Or if bits == 1 => "||",
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::UDiv | BinaryOp::SDiv => "/",
        BinaryOp::URem | BinaryOp::SRem => "%",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::LShr | BinaryOp::AShr => ">>",
    }
}
