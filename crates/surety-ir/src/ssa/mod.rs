//! The form between text and [`Body`](crate::Body): scalar values in static single assignment, with block parameters
//! in place of phis.

mod builder;
mod graph;
mod verify;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Name;
use crate::body::{BinaryOp, CastOp, Constant, FloatOp, Rule, Slot, TestOp, UnaryOp};
use crate::source::{Place, Places};
pub(crate) use builder::Builder;
pub(crate) use graph::{Graph, normalise, reorder};
pub(crate) use verify::verify;

/// Block 0 is the entry. Its parameters are the function's, and nothing jumps to it.
#[derive(Clone, Default)]
pub(crate) struct Function {
    pub blocks: Vec<Block>,
    pub slots: Vec<Slot>,
    pub places: Places,
    /// Whether an undefined value has to stay so, and may not be taken for whatever suits.
    pub is_checked: bool,
    /// Whether it has a loop's contract, which makes arbitrary only what is in memory.
    pub has_contract: bool,
    pub names: FxHashMap<Value, Name>,
    values: Vec<(u8, Origin)>,
    constants: Vec<(u8, Constant)>,
    interned: FxHashMap<(u8, Constant), Value>,
}

/// An index into a function's values or, with the top bit set, its constants. Equal constants are one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(u32);

pub(crate) type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// A parameter, or the result of a load or call.
    Opaque,
    Computed(Expression),
    /// Replaced by another value. [`Function::resolve_aliases`] rewrites the uses.
    Alias(Value),
}

/// A computation with no effects. Operands that `op` does not take repeat the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Expression {
    pub op: Op,
    pub operands: [Value; 3],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Binary(BinaryOp),
    Test(TestOp),
    Unary(UnaryOp),
    /// Truncation is an `Extract`.
    Cast(CastOp),
    Float(FloatOp),
    Select,
    /// The bits from this one up.
    Extract(u8),
    /// The first operand is the high part.
    Concat,
}

#[derive(Clone, Default)]
pub(crate) struct Block {
    pub parameters: Values,
    pub statements: Vec<Statement>,
    pub exit: Exit,
    pub targets: SmallVec<[Target; 2]>,
    pub exit_place: Place,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub block: usize,
    pub arguments: Values,
}

#[derive(Clone, Default)]
pub(crate) enum Exit {
    Jump,
    /// To the first target if true.
    Branch(Value),
    /// Sorted cases, each with the index of its target. The first target is the default.
    Switch(Value, Box<[(u128, usize)]>),
    Return(Values),
    #[default]
    Unreachable,
    Unsupported(Box<str>),
}

#[derive(Clone)]
pub(crate) struct Statement {
    pub action: Action,
    pub place: Place,
}

#[derive(Clone)]
pub(crate) enum Action {
    /// Evaluates the value's [`Origin::Computed`] expression.
    Compute(Value),
    Load(Value, Access),
    Store(Value, Access),
    CopyMemory {
        to: Value,
        from: Value,
        length: Value,
    },
    FillMemory {
        to: Value,
        byte: Value,
        length: Value,
    },
    Clear(u32),
    /// Starts a life of the variable at this address.
    Begin(Value),
    Check(Rule, [Value; 2]),
    Call(Box<Call>),
    /// Does nothing, but whatever the value points to has to stay in memory.
    Escape(Value),
    /// Reads a mutable variable. Variables last only until the pass that made them rebuilds SSA form.
    Read(Value, u32),
    Write(Value, u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub address: Value,
    pub offset: i32,
    pub align: u16,
    /// Pointers are best kept in one piece.
    pub is_pointer: bool,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub callee: Value,
    pub arguments: Values,
    pub results: Values,
}

impl Value {
    const CONSTANT: u32 = 1 << 31;

    pub fn is_constant(self) -> bool {
        self.0 & Value::CONSTANT != 0
    }

    /// Constants and other values are numbered apart.
    pub fn index(self) -> usize {
        (self.0 & !Value::CONSTANT) as usize
    }
}

impl Function {
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn constant_count(&self) -> usize {
        self.constants.len()
    }

    pub fn add_value(&mut self, bits: u8, origin: Origin) -> Value {
        self.values.push((bits, origin));
        Value(self.values.len() as u32 - 1)
    }

    pub fn add_constant(&mut self, bits: u8, constant: Constant) -> Value {
        *self.interned.entry((bits, constant)).or_insert_with(|| {
            self.constants.push((bits, constant));
            Value((self.constants.len() as u32 - 1) | Value::CONSTANT)
        })
    }

    pub fn integer(&mut self, bits: u8, value: u128) -> Value {
        self.add_constant(bits, Constant::Integer { bits, value: value & mask(bits) })
    }

    pub fn undefined(&mut self, bits: u8) -> Value {
        self.add_constant(bits, Constant::Undefined)
    }

    pub fn add_slot(&mut self, slot: Slot) -> u32 {
        self.slots.push(slot);
        self.slots.len() as u32 - 1
    }

    pub fn bits(&self, value: Value) -> u8 {
        if value.is_constant() { self.constants[value.index()].0 } else { self.values[value.index()].0 }
    }

    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        value.is_constant().then(|| self.constants[value.index()].1)
    }

    pub fn as_integer(&self, value: Value) -> Option<u128> {
        match self.as_constant(value)? {
            Constant::Integer { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The slot that a constant points into, and where.
    pub fn as_slot(&self, value: Value) -> Option<(u32, i32)> {
        match self.as_constant(value)? {
            Constant::Slot { slot, offset } => Some((slot, offset)),
            _ => None,
        }
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.as_constant(value), Some(Constant::Undefined))
    }

    /// Whether the value is undefined, and any other may take its place.
    pub fn is_replaceable(&self, value: Value) -> bool {
        !self.is_checked && self.is_undefined(value)
    }

    pub fn origin(&self, value: Value) -> Origin {
        if value.is_constant() { Origin::Opaque } else { self.values[value.index()].1 }
    }

    pub fn set_origin(&mut self, value: Value, origin: Origin) {
        self.values[value.index()].1 = origin;
    }

    pub fn expression(&self, value: Value) -> Option<Expression> {
        match self.origin(value) {
            Origin::Computed(expression) => Some(expression),
            _ => None,
        }
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Origin::Alias(other) = self.origin(value) {
            value = other;
        }
        value
    }

    /// Makes `value` stand for `other`, unless `other` already stands for it.
    pub fn alias(&mut self, value: Value, other: Value) {
        let other = self.resolve(other);
        if other != value {
            self.set_origin(value, Origin::Alias(other));
            if let Some(name) = self.names.remove(&value).filter(|_| !other.is_constant()) {
                self.name(other, name);
            }
        }
    }

    /// Names the value, or the slot that it is the address of, unless it has as good a name.
    pub fn name(&mut self, value: Value, name: Name) {
        if let Some((slot, 0)) = self.as_slot(value) {
            self.slots[slot as usize].name.get_or_insert(Name { is_of_slot: true, ..name });
        } else if !value.is_constant() && self.names.get(&value).is_none_or(|old| name.is_of_slot && !old.is_of_slot) {
            self.names.insert(value, name);
        }
    }

    pub fn resolve_aliases(&mut self) {
        let mut blocks = std::mem::take(&mut self.blocks);
        for block in &mut blocks {
            self.replace_in_block(block, |function, value| function.resolve(value));
        }
        self.blocks = blocks;
    }

    /// Replaces every operand in a block that has been taken out of the function.
    pub fn replace_in_block(&mut self, block: &mut Block, mut replace: impl FnMut(&mut Function, Value) -> Value) {
        for statement in &mut block.statements {
            self.replace_operands(&mut statement.action, &mut replace);
        }
        block.exit_operands_mut().for_each(|value| *value = replace(self, *value));
    }

    pub fn replace_operands(&mut self, action: &mut Action, mut replace: impl FnMut(&mut Function, Value) -> Value) {
        let mut visit = |value: &mut Value| *value = replace(self, *value);
        match action {
            &mut Action::Compute(value) => {
                if let Some(Expression { op, operands }) = self.expression(value) {
                    let operands = operands.map(|operand| replace(self, operand));
                    self.set_origin(value, Origin::Computed(Expression { op, operands }));
                }
            }
            Action::Load(_, access) => visit(&mut access.address),
            Action::Store(value, access) => [value, &mut access.address].into_iter().for_each(visit),
            Action::CopyMemory { to, from: source, length } | Action::FillMemory { to, byte: source, length } => {
                [to, source, length].into_iter().for_each(visit);
            }
            Action::Call(call) => {
                visit(&mut call.callee);
                call.arguments.iter_mut().for_each(visit);
            }
            Action::Check(_, operands) => operands.iter_mut().for_each(visit),
            Action::Begin(value) | Action::Escape(value) | Action::Write(value, _) => visit(value),
            Action::Clear(_) | Action::Read(..) => {}
        }
    }

    /// May visit an operand more than once.
    pub fn for_operands(&self, action: &Action, mut visit: impl FnMut(Value)) {
        match *action {
            Action::Compute(value) => {
                if let Some(expression) = self.expression(value) {
                    expression.operands.into_iter().for_each(visit);
                }
            }
            Action::Load(_, access) => visit(access.address),
            Action::Store(value, access) => [value, access.address].into_iter().for_each(visit),
            Action::CopyMemory { to, from: source, length } | Action::FillMemory { to, byte: source, length } => {
                [to, source, length].into_iter().for_each(visit);
            }
            Action::Call(ref call) => {
                visit(call.callee);
                call.arguments.iter().copied().for_each(visit);
            }
            Action::Check(_, operands) => operands.into_iter().for_each(visit),
            Action::Begin(value) | Action::Escape(value) | Action::Write(value, _) => visit(value),
            Action::Clear(_) | Action::Read(..) => {}
        }
    }
}

impl Expression {
    pub fn unary(op: Op, value: Value) -> Expression {
        Expression { op, operands: [value; 3] }
    }

    pub fn binary(op: Op, left: Value, right: Value) -> Expression {
        Expression { op, operands: [left, right, left] }
    }
}

impl Action {
    pub fn results(&self) -> &[Value] {
        match self {
            Action::Compute(value) | Action::Load(value, _) | Action::Read(value, _) => std::slice::from_ref(value),
            Action::Call(call) => &call.results,
            _ => &[],
        }
    }

    pub fn results_mut(&mut self) -> &mut [Value] {
        match self {
            Action::Compute(value) | Action::Load(value, _) | Action::Read(value, _) => std::slice::from_mut(value),
            Action::Call(call) => &mut call.results,
            _ => &mut [],
        }
    }
}

impl Exit {
    pub fn operands(&self) -> &[Value] {
        match self {
            Exit::Branch(value) | Exit::Switch(value, _) => std::slice::from_ref(value),
            Exit::Return(values) => values,
            _ => &[],
        }
    }
}

impl Block {
    pub fn jump(&mut self, target: Target) {
        self.exit = Exit::Jump;
        self.targets.clear();
        self.targets.push(target);
    }

    /// What the exit reads, with the arguments for its targets.
    pub fn exit_operands(&self) -> impl Iterator<Item = Value> {
        self.exit.operands().iter().chain(self.targets.iter().flat_map(|target| &target.arguments)).copied()
    }

    pub fn exit_operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let own: &mut [Value] = match &mut self.exit {
            Exit::Branch(value) | Exit::Switch(value, _) => std::slice::from_mut(value),
            Exit::Return(values) => values,
            _ => &mut [],
        };
        own.iter_mut().chain(self.targets.iter_mut().flat_map(|target| &mut target.arguments))
    }
}

impl Target {
    pub fn new(block: usize) -> Target {
        Target { block, arguments: Values::new() }
    }
}

pub(crate) fn mask(bits: u8) -> u128 {
    u128::MAX >> (128 - bits)
}

pub(crate) fn signed(bits: u8, value: u128) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}
