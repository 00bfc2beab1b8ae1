//! Instrumenting one function.

use std::collections::HashMap;

use super::locals::{Local, Locals, Use};
use super::module::Module;
use super::scopes;
use super::text::{self, Call};
use super::writer::Writer;
use super::{Format, Linked, Source, Target, plain_name};
use crate::rewrite::STUB;

pub(super) struct Function<'a, 't> {
    linked: &'a Linked<'t>,
    module: &'a Module<'t>,
    out: &'a mut Writer,
    name: &'t str,
    lines: &'t [&'t str],
    locals: &'a Locals<'t>,
    /// Those that hold a computed constant address.
    phis: Vec<&'t str>,
    sources: HashMap<&'t str, usize>,
    /// Writes to its own variables have to be checked, and old values of them can be asked for.
    has_loop_contract: bool,
    /// What to do before each return.
    epilogue: Vec<String>,
}

impl<'a, 't> Function<'a, 't> {
    pub fn write(linked: &'a Linked<'t>, module: &'a Module<'t>, lines: &'t [&'t str], out: &'a mut Writer) {
        let name = text::names(lines[0], '@').next().map_or("", |name| &lines[0][name.start + 1..name.end]);
        let has_loop_contract = lines.iter().any(|line| line.contains("@__surety_varies("));
        let (locals, sources, epilogue) = (&Locals::new(lines), HashMap::new(), Vec::new());
        let has_address = |line: &&str| line.contains("getelementptr ") && text::instruction(line).1 == "phi";
        let phis = lines.iter().copied().filter(has_address).collect();
        Function { linked, module, out, name, lines, locals, phis, sources, has_loop_contract, epilogue }.write_all();
    }

    fn write_all(mut self) {
        self.out.location.clear();
        let is_fixed = |line: &&&str| matches!(text::instruction(line), (Some(name), "alloca", _) if self.locals.all[name].count.is_none());
        let first = 2 + self.lines[2..].iter().take_while(is_fixed).count();
        self.prologue(first);
        let mut departures = scopes::departures(self.module, self.lines, self.locals).into_iter().peekable();
        let mut label = self.lines[1];
        for (index, line) in self.lines.iter().enumerate().skip(first) {
            if !text::location(line).is_empty() {
                text::location(line).clone_into(&mut self.out.location);
            }
            while let Some((_, name)) = departures.next_if(|departure| departure.0 <= index) {
                self.make_arbitrary(name);
            }
            if !line.starts_with(' ') {
                label = line;
            }
            self.check_constant_moves(line, label);
            match (self.locals.marked_at(index), text::instruction(line)) {
                (Some((name, used)), _) => self.mark(index, name, used),
                (_, (Some(name), "alloca", _)) => {
                    self.create(name, line);
                    self.make_arbitrary(name);
                }
                (_, (_, "call", _)) => self.call(index, line),
                (_, (result, opcode, rest)) => self.instruction(line, result, opcode, rest),
            }
        }
        self.restore_names();
    }

    /// Clang numbers a name that it has used before, and an inferred invariant should show the user's.
    fn restore_names(&mut self) {
        let changed = |(name, local): (&&'t str, &Local)| {
            let own = self.module.variable(local.node?)?.name;
            let is_plain = own.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && !name.contains('"');
            (is_plain && name[1..] != own).then(|| (&name[1..], format!("{own}.addr.{}", &name[1..])))
        };
        let names: HashMap<&str, String> = self.locals.all.iter().filter_map(changed).collect();
        self.out.text = text::rename(&self.out.text, '%', |name| names.get(name).cloned());
    }

    /// The first `first` lines hold the signature, the first label and the variables of fixed size.
    fn prologue(&mut self, first: usize) {
        let parameters = self.module.symbols[self.name].parameters().into_iter().filter(|_| self.is_for_engine());
        let copied: Vec<_> = parameters.filter_map(|p| Some((text::value(p), text::attribute(p, "byval")?))).collect();
        let mut header = self.lines[0].to_owned();
        for (name, _) in &copied {
            header = header.replace(&format!("{name},"), &format!("{name}.given,"));
            header = header.replace(&format!("{name})"), &format!("{name}.given)"));
        }
        self.out.line(&header);
        self.out.line(self.lines[1]);
        let declared = self.lines[2..first].iter().filter_map(|line| Some((text::instruction(line).0?, *line)));
        for (name, line) in declared.clone() {
            if !self.is_on_heap(name) || !self.locals.all[name].is_scoped && !self.starts_at_declaration(name) {
                self.create(name, line);
                self.epilogue.extend(self.is_on_heap(name).then(|| format!("call void @__surety_end(ptr {name})")));
            }
        }
        for (name, ty) in copied {
            let source = self.out.source(Source { name: name[1..].to_owned(), ..Source::default() });
            let size = self.out.size_of(ty, None);
            self.out.emit(&format!("{name} = call ptr @__surety_allocate(i64 {size}, i32 {source})"));
            self.out
                .emit(&format!("call void @llvm.memcpy.p0.p0.i64(ptr {name}, ptr {name}.given, i64 {size}, i1 false)"));
            self.epilogue.push(format!("call void @__surety_end(ptr {name})"));
        }
        if self.is_for_engine() && self.lines[first..].iter().any(|line| text::instruction(line).1 == "alloca") {
            let mark = self.out.compute("call ptr @__surety_mark()");
            self.epilogue.push(format!("call void @__surety_release(ptr {mark})"));
        }
        // A function that ends with no `return` would leave the caller's last result there.
        if let Some(slot) = self.module.symbols[self.name].parameters().first()
            && let Some(ty) = text::attribute(slot, "sret")
        {
            let name = format!("the result of {}", super::display_name(self.name));
            let source = self.out.source(Source { name, ..Source::default() });
            self.out.fill_arbitrarily(text::value(slot), ty, None, source);
        }
        for (name, _) in declared {
            let local = &self.locals.all[name];
            // The compiler's own scalars are written before they are read, on every path that can be taken.
            let is_variable = local.node.is_some() || scopes::is_undescribed_variable(name, local);
            let may_be_unset = is_variable || !local.is_simple || name == "%retval";
            let fresh = if self.is_renewed(local) { Use::Declare } else { Use::Start };
            if may_be_unset && !local.is_scoped && self.locals.may_read(local, first - 1, fresh) {
                self.make_arbitrary(name);
            }
        }
    }

    fn mark(&mut self, index: usize, name: &'t str, used: Use) {
        let (local, line) = (&self.locals.all[name], self.lines[index]);
        match used {
            Use::Start if self.is_on_heap(name) => self.create(name, line),
            Use::Declare if self.starts_at_declaration(name) => self.create(name, line),
            Use::End if self.is_on_heap(name) => self.out.emit(&format!("call void @__surety_end(ptr {name})")),
            _ => self.out.line(line),
        }
        let is_fresh = used == Use::Start || used == Use::Declare && self.is_renewed(local);
        if is_fresh && self.locals.may_read(local, index, used) {
            self.make_arbitrary(name);
        }
    }

    /// Clang leaves out the markers of a variable that a jump can pass. It still loses its value at its declaration.
    fn is_renewed(&self, local: &Local) -> bool {
        !local.is_scoped && local.count.is_none() && local.node.is_some_and(|node| !self.module.is_given(node))
    }

    /// Such a variable is then new to a loop that declares it. No pointer to it exists, so its life need not end.
    fn starts_at_declaration(&self, name: &str) -> bool {
        let local = &self.locals.all[name];
        self.is_on_heap(name) && local.is_simple && self.is_renewed(local) && self.locals.is_declared_first(local)
    }

    fn create(&mut self, name: &'t str, line: &str) {
        if !self.is_on_heap(name) {
            return self.out.line(line);
        }
        let (local, source) = (&self.locals.all[name], self.source(name));
        let size = self.out.size_of(local.ty, local.count);
        self.out.emit(&format!("{name} = call ptr @__surety_allocate(i64 {size}, i32 {source})"));
    }

    fn make_arbitrary(&mut self, name: &'t str) {
        let (local, source) = (&self.locals.all[name], self.source(name));
        self.out.fill_arbitrarily(name, local.ty, local.count, source);
    }

    fn instruction(&mut self, line: &str, result: Option<&str>, opcode: &str, rest: &'t str) {
        let operands = || text::split(text::from_type(rest));
        match (opcode, result) {
            ("ret", _) => self.epilogue.iter().for_each(|instruction| self.out.emit(instruction)),
            ("store", _) => {
                let operands = operands();
                let address = operands[1].split(" seq_cst").next().unwrap_or_default();
                self.before_write(address, Err(text::leading_type(operands[0]).0));
            }
            ("atomicrmw" | "cmpxchg", _) => {
                let operands = operands();
                self.before_write(operands[0], Err(text::leading_type(operands[1]).0));
            }
            ("getelementptr", Some(result)) if self.is_for_engine() => {
                self.out.line(line);
                return self.out.check_move(&operands(), result);
            }
            // Older versions of clang test the alignment of a global's element in a constant, which the engine cannot read.
            ("br", _) if rest.starts_with("i1 icmp ") => {
                let parts = text::split(rest);
                if let Some((test, operands)) = parts[0]["i1 ".len()..].split_once(" (")
                    && let [left, right] = text::split(operands)[..]
                {
                    let holds = self.out.compute(&format!("{test} {left}, {}", text::leading_type(right).1));
                    return self.out.line(&format!("  br i1 {holds}, {}", parts[1..].join(", ")));
                }
            }
            _ => {}
        }
        self.out.line(line);
    }

    /// Clang folds arithmetic on a global's address into the instruction that uses it. If that is a `phi`, the check
    /// belongs at the end of the block that the address comes from.
    fn check_constant_moves(&mut self, line: &str, label: &str) {
        let opcode = text::instruction(line).1;
        if !self.is_for_engine() || opcode == "phi" {
            return;
        }
        self.out.check_constant_moves(line);
        if opcode == "br" {
            let from_here = format!(", %{} ]", label.split(':').next().unwrap_or_default());
            let incoming = self.phis.iter().flat_map(|phi| text::split(phi));
            incoming.filter(|pair| pair.ends_with(&from_here)).for_each(|pair| self.out.check_constant_moves(pair));
        }
    }

    /// `size` is a value in bytes, or else a type.
    fn before_write(&mut self, address: &'t str, size: Result<&str, &str>) {
        const ORDERINGS: [&str; 3] = [" release", " monotonic", " unordered"];
        let address = text::value(ORDERINGS.iter().fold(address, |address, word| address.trim_end_matches(word)));
        let root = self.locals.root(address);
        let is_private = self.locals.all.get(root).is_some_and(|local| {
            !self.is_on_heap(root) || root.starts_with("%__surety_") || local.node.is_none() && local.count.is_none()
        });
        if !self.linked.is_deductive || !self.is_for_engine() || is_private {
            return;
        }
        let size = size.map_or_else(|ty| self.out.size_of(ty, None), str::to_owned);
        let is_own = u8::from(self.is_own_static(root));
        self.out.emit(&format!("call void @__surety_write(ptr {address}, i64 {size}, i32 {is_own})"));
    }

    /// Whether the global is a static variable of this function that nothing else can get at.
    fn is_own_static(&self, global: &str) -> bool {
        let is_direct = |line: &&str| match text::instruction(line) {
            (_, "load", _) => true,
            (_, "store", rest) => !text::split(rest)[0].contains(global),
            _ => line.starts_with(global),
        };
        let mut uses =
            self.module.lines.iter().copied().filter(|line| text::names(line, '@').any(|n| line[n] == *global));
        // A call could come back to this function, whose contract does not say that the variable changes.
        let is_harmless = |line: &&str| {
            text::call(line).is_some_and(|call| {
                !self.linked.defines(self.module, call.callee)
                    && !self.module.symbols.contains_key(&*format!("{STUB}{}", call.callee))
            })
        };
        let mut calls = self.lines.iter().copied().filter(|line| text::instruction(line).1 == "call");
        global.starts_with(&format!("@{}.", self.name))
            && self.linked.is_always_replaced(self.module, self.name)
            && calls.all(|line| is_harmless(&line))
            && uses.all(|line| is_direct(&line))
    }

    fn call(&mut self, index: usize, line: &'t str) {
        let Some(call) = text::call(line) else { return self.out.line(line) };
        let (callee, first) = (plain_name(call.callee), call.arguments.first().copied().unwrap_or_default());
        let is_missing = !self.linked.defines(self.module, call.callee);
        let is_arbitrary = callee.starts_with("nondet_") || callee.starts_with("__VERIFIER_nondet_");
        if let (Some(length), true) = (call.arguments.get(2), callee.starts_with("llvm.mem")) {
            self.before_write(first, Ok(text::value(length)));
        }
        match (callee, call.result, text::attribute(first, "sret")) {
            ("reach_error" | "__VERIFIER_error", None, _) => {
                self.out.emit(&format!("call void @__surety_model_{callee}()"))
            }
            (_, Some(result), _) if is_missing && is_arbitrary => self.choose(index, result, &call),
            (_, None, Some(ty)) if is_missing && is_arbitrary => {
                let source = self.out.source(Source { name: format!("{callee}()"), ..Source::default() });
                self.out.fill_arbitrarily(text::value(first), ty, None, source);
            }
            ("printf" | "fprintf", Some(result), _) if is_missing && self.print(&call).is_some() => {
                let is_used =
                    self.lines[index + 1..].iter().any(|line| text::names(line, '%').any(|n| line[n] == *result));
                if is_used {
                    self.choose(index, result, &call);
                } else {
                    self.out.emit(&format!("{result} = bitcast i32 0 to i32"));
                }
            }
            (_, Some(result), _) if callee.starts_with("llvm.stacksave") && self.is_for_engine() => {
                self.out.emit(&format!("{result} = call ptr @__surety_mark()"));
            }
            _ if callee.starts_with("llvm.stackrestore") && self.is_for_engine() => {
                self.out.emit(&format!("call void @__surety_release({first})"));
            }
            _ => self.out.line(line),
        }
    }

    /// Gives the call an arbitrary result, named after the variable that it goes straight into, if any.
    fn choose(&mut self, index: usize, result: &str, call: &Call) {
        let ty = text::leading_type(text::from_type(call.returns)).0;
        let (_, opcode, rest) = text::instruction(self.lines[index + 1]);
        let variable = match text::split(rest)[..] {
            [value, address, ..] if opcode == "store" && text::value(value) == result => {
                self.locals.all.get(text::value(address)).and_then(|local| self.module.variable(local.node?))
            }
            _ => None,
        };
        let format = match ty {
            "ptr" => Format::Pointer,
            "float" | "double" => Format::Float,
            _ if call.returns.contains("zeroext") || call.callee.contains("_u") || call.callee.contains("_size_t") => {
                Format::Unsigned
            }
            _ if text::scalar_bits(ty).is_some() => Format::Signed,
            _ => Format::Bytes,
        };
        let source =
            variable.unwrap_or(Source { name: format!("{}()", plain_name(call.callee)), format, ..Source::default() });
        let source = self.out.source(source);
        let value = self.out.any_value(ty, source);
        self.out.emit(&format!("{result} = {value}"));
    }

    /// Reads the strings that a `printf` prints. There is no answer if its format is not a plain constant.
    fn print(&mut self, call: &Call) -> Option<()> {
        let mut arguments = call.arguments.iter().skip(usize::from(call.callee == "fprintf"));
        let format = self.module.string(arguments.next()?)?.replace("%%", "");
        let mut strings = Vec::new();
        for directive in format.split('%').skip(1) {
            let (flags, conversion) = directive.split_at(directive.find(|c| !"-+ #0123456789.*hlLjzt".contains(c))?);
            let argument = arguments.nth(flags.matches('*').count())?;
            match conversion.chars().next()? {
                's' if !flags.contains(['.', 'l']) && argument.starts_with("ptr ") => {
                    strings.push(text::value(argument))
                }
                other if "diouxXcpfFeEgGaA".contains(other) => {}
                _ => return None,
            }
        }
        strings.iter().for_each(|string| self.out.emit(&format!("call void @__surety_read_string(ptr {string})")));
        Some(())
    }

    fn source(&mut self, name: &'t str) -> usize {
        let described = self.locals.all[name].node.and_then(|node| self.module.variable(node));
        let mut source = described.unwrap_or(Source { name: "a temporary".to_owned(), ..Source::default() });
        if source.name == "__surety_result" || name == "%retval" {
            source.name = format!("the result of {}", super::display_name(self.name));
        }
        *self.sources.entry(name).or_insert_with(|| self.out.source(source))
    }

    fn is_on_heap(&self, name: &str) -> bool {
        let local = &self.locals.all[name];
        let is_framed = self.has_loop_contract && local.node.is_some() && !name.starts_with("%__surety_");
        self.is_for_engine() && (!local.is_simple || is_framed)
    }

    fn is_for_engine(&self) -> bool {
        self.linked.target == Target::Engine
    }
}
