//! Makes functions quicker to execute, and their states more alike.
//!
//! Unoptimised code is mostly calls, loads and stores, and the engine merges states only when their live registers and
//! memory look alike, so temporaries have to vanish. Nothing here exploits undefined behaviour. No pass removes a loop,
//! a call that it does not inline, a path that can be taken, or an access to memory that may be invalid or shared.

mod checks;
mod clears;
mod dead;
mod evaluate;
mod fold;
mod inline;
mod lives;
mod promote;
mod simplify;
mod split;
mod thread;
mod variables;

use crate::ssa::{Function, Graph, normalise};
use crate::{Program, Symbol};
pub(crate) use inline::inlining_candidates;

/// Promoting a slot that holds another's address lets that one be promoted in the next round.
const MAX_ROUNDS: usize = 12;
/// Each further pass serves one more level of nested loops.
const MAX_PASSES: usize = 4;

/// `callee` gives the optimised form of each function that may be inlined.
pub(crate) fn optimise<'p>(
    program: &Program,
    function: &mut Function,
    callee: impl Fn(Symbol) -> Option<&'p Function>,
) {
    inline::inline(function, callee);
    let mut graph = clean(program, function);
    for _ in 0..MAX_ROUNDS {
        if !promote::promote_slots(function, &graph) && !thread::thread_jumps(program, function, &graph) {
            break;
        }
        graph = clean(program, function);
    }
    lives::remove_unused(function);
    clears::remove_redundant(function, &graph);
    if function.blocks.len() > 1 {
        let graph = normalise(function);
        dead::remove(function, &graph);
    }
    debug_assert_eq!(crate::ssa::verify(function, &Graph::sorted(&mut function.clone())), Ok(()));
}

fn clean(program: &Program, function: &mut Function) -> Graph {
    let mut graph = normalise(function);
    for pass in 1..=MAX_PASSES {
        let changes = simplify::simplify(program, function, &graph);
        if changes.edges {
            graph = normalise(function);
        }
        if !changes.late_aliases {
            break;
        }
        if pass == MAX_PASSES {
            function.resolve_aliases();
        }
    }
    if function.is_checked {
        checks::remove_redundant(function, &graph);
    }
    dead::remove(function, &graph);
    graph
}
