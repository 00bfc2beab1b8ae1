//! Where execution leaves the block of a variable whose declaration a jump can pass.
//!
//! Clang gives such a variable no lifetime markers, so its block is found from the debug information. A value that is
//! forgotten on the way out is arbitrary on the next way in, wherever that lands.

use std::collections::BTreeSet;

use super::locals::{Local, Locals, Use};
use super::module::Module;
use super::text;

/// Each line before which a variable loses its value, with that variable.
pub(super) fn departures<'t>(
    module: &Module<'t>,
    lines: &[&'t str],
    locals: &Locals<'t>,
) -> BTreeSet<(usize, &'t str)> {
    let mut departures = BTreeSet::new();
    let has_jumps = lines
        .iter()
        .any(|line| line.starts_with("  switch ") || line.contains("dbg.label") || line.contains("#dbg_label"));
    if !has_jumps {
        return departures;
    }
    let scopes: Vec<Vec<&str>> = lines.iter().map(|line| module.scopes_around(text::location_node(line))).collect();
    for (&name, local) in locals.all.iter().filter(|(name, local)| may_be_passed(name, local, module, locals)) {
        let Some(block) = block_of(local, module, &scopes) else { continue };
        let mut may_be_inside = false;
        for (index, line) in lines.iter().enumerate().skip(2) {
            may_be_inside |= !line.starts_with(' ');
            // The last line of a `switch` has the place of the whole.
            if scopes[index].is_empty() || matches!(text::instruction(line).1, "phi" | "]," | "landingpad") {
                continue;
            }
            let is_inside = scopes[index].contains(&block);
            if may_be_inside && !is_inside && locals.may_read(local, index - 1, Use::Declare) {
                departures.insert((index, name));
            }
            may_be_inside = is_inside;
        }
    }
    departures
}

/// A declaration that no execution reaches has no debug information, and is told from a temporary by its name.
pub(super) fn is_undescribed_variable(name: &str, local: &Local) -> bool {
    let is_identifier = !name.contains(['.', '-']) && !name[1..].starts_with(|first: char| first.is_ascii_digit());
    local.node.is_none() && is_identifier && !name.starts_with("%saved_stack") && name != "%retval"
}

fn may_be_passed(name: &str, local: &Local, module: &Module, locals: &Locals) -> bool {
    let is_variable = match local.node {
        Some(node) => !module.is_given(node),
        None => is_undescribed_variable(name, local) && !is_result_of_block(name, local, locals),
    };
    is_variable && !local.is_scoped && local.count.is_none() && !locals.is_declared_first(local)
}

/// The value of a statement expression is read after its block is left. Unlike a variable that happens to have its
/// name, and whose declaration is skipped, it is written first on every path.
fn is_result_of_block(name: &str, local: &Local, locals: &Locals) -> bool {
    name.trim_end_matches(|last: char| last.is_ascii_digit()) == "%tmp" && !locals.may_read(local, 1, Use::Declare)
}

/// With no debug information, the innermost block around all uses stands in. It can only forget too much.
fn block_of<'t>(local: &Local<'t>, module: &Module<'t>, scopes: &[Vec<&'t str>]) -> Option<&'t str> {
    if let Some(node) = local.node {
        return module.scopes_around(Some(node)).first().copied();
    }
    let around_uses: Vec<_> = local.lines().map(|line| &scopes[line]).filter(|around| !around.is_empty()).collect();
    around_uses.first()?.iter().copied().find(|block| around_uses.iter().all(|around| around.contains(block)))
}
