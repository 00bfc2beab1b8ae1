//! What a function does with each of its variables.

use std::collections::{HashMap, HashSet};

use super::text;

/// An `alloca`.
pub(super) struct Local<'t> {
    pub ty: &'t str,
    /// A typed operand, for an array of variable length.
    pub count: Option<&'t str>,
    /// Whether it is only ever loaded and stored whole, so that it can live in a register.
    pub is_simple: bool,
    /// Its `DILocalVariable`, unless the compiler made it.
    pub node: Option<&'t str>,
    /// Whether markers show where each of its lives starts.
    pub is_scoped: bool,
    uses: HashMap<usize, Use>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Start,
    End,
    Declare,
    Overwrite,
    Load,
    Other,
}

pub(super) struct Locals<'t> {
    lines: &'t [&'t str],
    /// By name, with its `%`.
    pub all: HashMap<&'t str, Local<'t>>,
    /// The line of each block.
    labels: HashMap<&'t str, usize>,
    /// The base of each computed address.
    bases: HashMap<&'t str, &'t str>,
}

impl<'t> Locals<'t> {
    /// `lines` are a function's, from `define` to `}`.
    pub fn new(lines: &'t [&'t str]) -> Locals<'t> {
        let mut locals = Locals { lines, all: HashMap::new(), labels: HashMap::new(), bases: HashMap::new() };
        let mut sizes = HashMap::new();
        for (index, line) in lines.iter().enumerate().skip(1) {
            match text::instruction(line) {
                (Some(name), "alloca", rest) => drop(locals.all.insert(name, Local::new(&text::split(rest)))),
                (None, label, _) if !line.starts_with(' ') => {
                    locals.labels.insert(label.trim_end_matches(':'), index);
                }
                (result, opcode, rest) => {
                    if let (Some(result), "getelementptr", [_, base, ..]) = (result, opcode, &text::split(rest)[..]) {
                        locals.bases.insert(result, text::value(base));
                    }
                    for name in text::names(line, '%').map(|name| &line[name]) {
                        if let Some(local) = locals.all.get_mut(name) {
                            local.add_use(name, index, line, &mut sizes);
                        }
                    }
                }
            }
        }
        locals
    }

    /// The variable or global that an address is computed from, or else the address.
    pub fn root(&self, mut address: &'t str) -> &'t str {
        while let Some(base) = self.bases.get(address) {
            address = base;
        }
        text::names(address, '@').next().map_or(address, |name| &address[name])
    }

    /// The variable that a line starts, ends or declares.
    pub fn marked_at(&self, index: usize) -> Option<(&'t str, Use)> {
        let line = self.lines[index];
        text::names(line, '%').map(|name| &line[name]).find_map(|name| {
            let used = *self.all.get(name)?.uses.get(&index)?;
            matches!(used, Use::Start | Use::End | Use::Declare).then_some((name, used))
        })
    }

    /// Whether the value that the variable has after the line may be read, before it meets a use that is `fresh`.
    pub fn may_read(&self, local: &Local, after: usize, fresh: Use) -> bool {
        self.may_meet(local, after, &[Use::Load, Use::Other], &[fresh, Use::Overwrite])
    }

    /// Whether every way to a use of the variable passes its declaration.
    pub fn is_declared_first(&self, local: &Local) -> bool {
        !self.may_meet(local, 1, &[Use::Load, Use::Other, Use::Overwrite], &[Use::Declare])
    }

    fn may_meet(&self, local: &Local, after: usize, wanted: &[Use], stops: &[Use]) -> bool {
        let (mut pending, mut seen) = (vec![after], HashSet::new());
        while let Some(start) = pending.pop() {
            for (index, line) in self.lines.iter().enumerate().skip(start + 1) {
                match local.uses.get(&index) {
                    Some(used) if wanted.contains(used) => return true,
                    Some(used) if stops.contains(used) => break,
                    _ if !line.starts_with(' ') && index > 1 => break,
                    _ => {}
                }
                let targets = line.split("label %").skip(1).filter_map(|rest| rest.split([',', ' ', ']']).next());
                pending.extend(targets.filter_map(|label| self.labels.get(label)).filter(|&&line| seen.insert(line)));
            }
        }
        false
    }
}

impl<'t> Local<'t> {
    /// From the operands of an `alloca`.
    pub fn new(operands: &[&'t str]) -> Local<'t> {
        let count = operands.get(1).copied().filter(|operand| operand.starts_with('i'));
        let is_simple = count.is_none() && text::scalar_bits(operands[0]).is_some();
        Local { ty: operands[0], count, is_simple, node: None, is_scoped: false, uses: HashMap::new() }
    }

    /// Those that use it.
    pub fn lines(&self) -> impl Iterator<Item = usize> {
        self.uses.keys().copied()
    }

    /// `sizes` holds what the lifetime markers have said.
    fn add_use(&mut self, name: &'t str, index: usize, line: &'t str, sizes: &mut HashMap<&'t str, &'t str>) {
        let (_, opcode, rest) = text::instruction(line);
        let call = text::call(line);
        let callee = call.as_ref().map_or(opcode, |call| call.callee);
        let operands = call.map_or_else(|| text::split(text::from_type(rest)), |call| call.arguments);
        let is_at = |at: usize| operands.get(at).is_some_and(|operand| text::value(operand) == name);
        let is_whole = operands.first().is_some_and(|first| text::leading_type(first).0 == self.ty);
        let used = match callee {
            "load" if is_whole => Use::Load,
            "store" if is_whole && is_at(1) && !is_at(0) => Use::Overwrite,
            _ if callee.starts_with("llvm.lifetime.start") => {
                sizes.insert(name, text::value(operands[0]));
                self.is_scoped = true;
                Use::Start
            }
            _ if callee.starts_with("llvm.lifetime.end") => Use::End,
            _ if callee.starts_with("llvm.dbg.") || callee.starts_with("#dbg_") => {
                self.node = text::split(&line[line.find('(').map_or(0, |open| open + 1)..])
                    .get(1)
                    .map(|node| text::value(node));
                Use::Declare
            }
            _ if callee.starts_with("llvm.memset") || callee.starts_with("llvm.memcpy") => {
                self.is_simple = false;
                let length = operands.get(2).map(|length| text::value(length));
                if is_at(0) && !is_at(1) && length == sizes.get(name).copied() { Use::Overwrite } else { Use::Other }
            }
            _ => Use::Other,
        };
        self.is_simple &= used != Use::Other;
        self.uses.insert(index, used);
    }
}
