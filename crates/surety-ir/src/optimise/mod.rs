//! The optimiser. So far it only puts the control-flow graph in normal form.

use crate::ssa::{Function, normalise};
use crate::{Program, Symbol};

pub(crate) fn inlining_candidates(_: &Program, _: &Function) -> Vec<Symbol> {
    Vec::new()
}

pub(crate) fn optimise<'p>(_: &'p Program, function: &mut Function, _: impl Fn(Symbol) -> Option<&'p Function>) {
    normalise(function);
}
