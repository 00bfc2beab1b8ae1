//! Checks what every pass relies on, so that malformed text is an error and not a crash.

use super::{Function, Graph, Value};

/// Definitions dominate their uses, and each edge gives its target the arguments that it takes.
pub(crate) fn verify(function: &Function, graph: &Graph) -> Result<(), &'static str> {
    let mut homes = vec![None; function.value_count()];
    for (index, block) in function.blocks.iter().enumerate() {
        let is_available = |homes: &[Option<u32>], value: Value| {
            value.is_constant() || homes[value.index()].is_some_and(|home| graph.dominates(home as usize, index))
        };
        let mut all_available = true;
        for parameter in &block.parameters {
            homes[parameter.index()] = Some(index as u32);
        }
        for statement in &block.statements {
            function.for_operands(&statement.action, |value| all_available &= is_available(&homes, value));
            for result in statement.action.results() {
                homes[result.index()] = Some(index as u32);
            }
        }
        if !(all_available && block.exit_operands().all(|value| is_available(&homes, value))) {
            return Err("a value is used where it is not defined");
        }
        for target in &block.targets {
            let bits = |&value: &Value| function.bits(value);
            if !target.arguments.iter().map(bits).eq(function.blocks[target.block].parameters.iter().map(bits)) {
                return Err("a phi has no value for one of its predecessors");
            }
        }
    }
    Ok(())
}
