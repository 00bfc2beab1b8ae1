//! `RandomState` hashes every key of a table to one constant, so that `Eq` alone decides lookups.
//! A user's `Hash` still runs, since it can panic. Outside a table, hashing is the real thing with arbitrary keys.

use surety_ir::{Call, Symbol};

use super::Model;
use crate::machine::{Machine, Step};
use crate::outcome::Assumption;
use crate::state::{Role, State};
use crate::value::Value;

pub(super) fn named(name: &str) -> Option<Model> {
    if name.starts_with("std::sys::") && name.ends_with("::hashmap_random_keys") {
        Some(Model::HashKeys)
    } else if name.starts_with("<std::hash::random::RandomState as core::hash::BuildHasher>::hash_one") {
        Some(Model::HashOne)
    } else {
        let method = name.strip_prefix("<std::hash::random::DefaultHasher as core::hash::Hasher>::")?;
        (!method.contains("::")).then_some(Model::HasherMethod)
    }
}

impl<'p> Machine<'p> {
    pub(super) fn hash_one(
        &mut self,
        state: &mut State<'p>,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<()> {
        let frame = state.frame;
        let mut role = Role::Ordinary;
        if self.origin_of(&frame, frame.position).is_some_and(|origin| origin.is_in_hash_table) {
            self.assumptions.insert(Assumption::HashOrder);
            state.may_vary = true;
            role = Role::TableHash;
        }
        self.enter_symbol(state, symbol, call, arguments, role)
    }

    /// While a table's key is hashed, writing to a hasher does nothing and its result is arbitrary.
    pub(super) fn hasher_method(
        &mut self,
        state: &mut State<'p>,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<()> {
        if !state.frames().any(|frame| frame.role == Role::TableHash) {
            return self.enter_symbol(state, symbol, call, arguments, Role::Ordinary);
        }
        let result = if call.results.is_empty() { Value::Undefined } else { self.havoc(state, 64) };
        self.finish_call(state, symbol, call, &[result])
    }
}
