//! Optimises callees before their callers, in a way that does not depend on which thread asks first.
//!
//! A function inlines only callees outside its own cycle of calls, and the cycles are a fact about the text. No
//! function's lock is held while another function is optimised, so threads cannot wait for each other in a ring.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::optimise::{inlining_candidates, optimise};
use crate::reader::Reading;
use crate::ssa::Function;
use crate::translate::translate;
use crate::{Program, Symbol};

/// A function on its way from text to optimised SSA form.
#[derive(Default)]
pub(crate) struct Stages {
    translated: OnceLock<Translated>,
    finished: OnceLock<Reading<Function>>,
    /// Set once the function's whole cycle is finished. A search that stopped sooner would see only part of the cycle.
    is_settled: AtomicBool,
}

struct Translated {
    /// Whoever optimises the function takes it.
    function: Mutex<Reading<Function>>,
    /// The callees that might be inlined, sorted.
    candidates: Vec<Symbol>,
}

pub(crate) fn finished(program: &Program, symbol: Symbol) -> &Reading<Function> {
    if !is_settled(program, symbol) {
        settle(program, symbol);
    }
    program.stages(symbol).finished.get().expect("a settled function is finished")
}

/// Tarjan's search for strongly connected components, with an explicit stack.
fn settle(program: &Program, root: Symbol) {
    struct Visit<'p> {
        candidates: std::slice::Iter<'p, Symbol>,
        position: usize,
        lowest: usize,
    }
    let visit = |symbol, position| Visit {
        candidates: translated(program, symbol).candidates.iter(),
        position,
        lowest: position,
    };
    let mut open = vec![root];
    let mut positions = FxHashMap::from_iter([(root, 0)]);
    let mut visits = vec![visit(root, 0)];
    while let Some(current) = visits.last_mut() {
        if let Some(&callee) = current.candidates.next() {
            if let Some(&position) = positions.get(&callee) {
                current.lowest = current.lowest.min(position);
            } else if !is_settled(program, callee) {
                positions.insert(callee, open.len());
                visits.push(visit(callee, open.len()));
                open.push(callee);
            }
            continue;
        }
        let Visit { position, lowest, .. } = *current;
        visits.pop();
        if lowest == position {
            let mut cycle = open.split_off(position);
            cycle.sort_unstable();
            finish_cycle(program, &cycle);
            for symbol in &cycle {
                positions.remove(symbol);
            }
        } else if let Some(caller) = visits.last_mut() {
            caller.lowest = caller.lowest.min(lowest);
        }
    }
}

fn finish_cycle(program: &Program, cycle: &[Symbol]) {
    for &symbol in cycle {
        program.stages(symbol).finished.get_or_init(|| {
            let Translated { function, candidates } = translated(program, symbol);
            let mut function = function.lock().unwrap_or_else(PoisonError::into_inner);
            let mut function = std::mem::replace(&mut *function, Err("an internal fault in the optimiser".into()))?;
            let callee = |callee| {
                let is_ready = candidates.binary_search(&callee).is_ok() && cycle.binary_search(&callee).is_err();
                is_ready.then(|| program.stages(callee).finished.get()?.as_ref().ok()).flatten()
            };
            if program.optimises() {
                optimise(program, &mut function, callee);
            }
            Ok(function)
        });
    }
    for &symbol in cycle {
        program.stages(symbol).is_settled.store(true, Ordering::Release);
    }
}

fn is_settled(program: &Program, symbol: Symbol) -> bool {
    program.stages(symbol).is_settled.load(Ordering::Acquire)
}

fn translated(program: &Program, symbol: Symbol) -> &Translated {
    program.stages(symbol).translated.get_or_init(|| {
        let function = translate(program, symbol);
        let candidates = function.as_ref().map(|function| inlining_candidates(program, function)).unwrap_or_default();
        Translated { function: Mutex::new(function), candidates }
    })
}
