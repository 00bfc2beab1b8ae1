//! Functions that the engine carries out itself. Everything else runs as real code, or is named as unknown.
//!
//! To add a model: give it a variant, name it in `Model::named`, and handle it in `call_model`, with the work in a
//! function of the module for its subject.

mod allocation;
mod format;
mod hashing;
mod inputs;
mod math;
mod panics;
mod text;
mod unicode;

use surety_ir::{Call, Symbol};

use self::inputs::Hook;
pub(crate) use self::math::MathFunction;
use crate::machine::{Machine, Step, Stop};
use crate::memory::cell::Cell;
use crate::outcome::{Assumption, GapKind};
use crate::state::{Role, State};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Model {
    Hook(Hook),
    C(crate::c::Hook),
    Checked(crate::checked::Hook),
    Library(crate::checked::LibraryFunction),
    Panic,
    /// The last step of a panic that has a message, as its first argument.
    PanicWithMessage,
    /// The last step of a panic that has none to format.
    PanicWithPayload,
    /// It runs as it is, but a panic beneath it would be caught.
    CatchesPanics,
    /// It runs as it is, and a panic, an abort or an exit beneath it makes it give something other than 0.
    Attempt,
    /// It unwinds with no message, which a native run cannot tell from an abort.
    Unwinds,
    Exit,
    Allocate,
    AllocateZeroed,
    Reallocate,
    Free,
    Compare,
    Print,
    /// Formatting by std that cannot panic, and so can be skipped if its output is discarded.
    Format(format::Formatted),
    /// With the name of the runtime's stand-in.
    ParseFloat(&'static str),
    WriteToDescriptor,
    HashKeys,
    HashOne,
    HasherMethod,
    DetectProcessor,
    Math(MathFunction),
    UnicodeTable,
    Nothing,
}

/// Whether calls to the function of this demangled name must stay calls, for the engine to see.
pub fn keeps_call(demangled: &str) -> bool {
    Model::named(demangled).is_some()
}

impl Model {
    pub fn named(name: &str) -> Option<Model> {
        let plain = name.strip_prefix("__rustc::").unwrap_or(name);
        Some(match plain {
            "__rust_alloc" => Model::Allocate,
            "__rust_alloc_zeroed" => Model::AllocateZeroed,
            "__rust_realloc" => Model::Reallocate,
            "__rust_dealloc" => Model::Free,
            "__surety_attempt" => Model::Attempt,
            "memcmp" | "bcmp" => Model::Compare,
            "std::io::stdio::_print" | "std::io::stdio::_eprint" => Model::Print,
            "write" => Model::WriteToDescriptor,
            "abort" | "exit" | "_exit" | "llvm.trap" | "std::process::exit" | "std::process::abort" => Model::Exit,
            "std_detect::detect::cache::detect_and_initialize" => Model::DetectProcessor,
            "llvm.x86.sse2.pause" => Model::Nothing,
            _ if plain.starts_with("__rust_no_alloc_shim_is_unstable") => Model::Nothing,
            // The thread does not end within a call, so its destructors do not run.
            _ if name.starts_with("std::sys::thread_local::destructors::") && name.ends_with("::register") => {
                Model::Nothing
            }
            _ if unicode::is_table(name) => Model::UnicodeTable,
            _ => (Hook::named(name).map(Model::Hook))
                .or_else(|| panics::named(plain))
                .or_else(|| format::named(name))
                .or_else(|| hashing::named(name))
                .or_else(|| MathFunction::named(name).map(Model::Math))?,
        })
    }

    pub fn in_c(name: &str) -> Option<Model> {
        crate::c::Hook::named(name).map(Model::C).or_else(|| MathFunction::named(name).map(Model::Math))
    }

    /// Rust's hooks come first. Those of C's that have the same names mean the same, but for `arbitrary`.
    pub fn in_checked_rust(name: &str) -> Option<Model> {
        let checked = || crate::checked::Hook::named(name).map(Model::Checked);
        let library = || crate::checked::LibraryFunction::named(name).map(Model::Library);
        Model::named(name).or_else(checked).or_else(library).or_else(|| crate::c::Hook::named(name).map(Model::C))
    }

    pub fn is_of_c_library(self) -> bool {
        matches!(self, Model::Compare | Model::WriteToDescriptor | Model::Math(_) | Model::C(_) | Model::Library(_))
    }

    pub fn is_panic(self) -> bool {
        matches!(self, Model::Panic | Model::PanicWithMessage | Model::PanicWithPayload)
    }
}

impl<'p> Machine<'p> {
    pub(crate) fn call_model(
        &mut self,
        state: &mut State<'p>,
        model: Model,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<()> {
        let result = match (model, arguments) {
            (Model::Hook(Hook::Arbitrary), [_, _, _, _]) if self.checks_rust => {
                return self.call_c_hook(state, crate::c::Hook::Arbitrary, symbol, call, arguments);
            }
            (Model::Checked(hook), _) => self.call_checked_hook(state, hook, symbol, arguments)?,
            (Model::Library(function), _) => self.call_library(state, function, symbol, arguments)?,
            (Model::Hook(hook), _) => return self.call_hook(state, hook, symbol, call, arguments),
            (Model::C(hook), _) => return self.call_c_hook(state, hook, symbol, call, arguments),
            (Model::Panic | Model::PanicWithMessage | Model::PanicWithPayload, _) => {
                return self.panic(state, model, symbol, call, arguments);
            }
            (Model::CatchesPanics | Model::Attempt, _) => {
                return self.enter_symbol(state, symbol, call, arguments, Role::Ordinary);
            }
            (Model::Unwinds, _) => return Err(Stop::gap(GapKind::UnknownConstruct("`resume_unwind`".into()))),
            (Model::Exit, _) if self.checks_rust => {
                if !self.program.demangled(symbol).ends_with("exit") {
                    self.abandon_attempt(state)?;
                } else if let (&[status], [32]) = (arguments, &call.argument_bits[..]) {
                    self.exit_attempt(state, status)?;
                }
                return Err(self.exit(state, symbol));
            }
            (Model::Allocate | Model::AllocateZeroed, &[size, align]) if self.checks_rust => {
                let fill = if model == Model::Allocate { Cell::POISON } else { Cell::plain(0) };
                self.allocate_checked(state, [size, align], fill)?
            }
            (Model::Reallocate, &[address, old_size, align, size]) if self.checks_rust => {
                self.reallocate_checked(state, address, [old_size, align], size)?
            }
            (Model::Free, &[address, size, align]) if self.checks_rust => {
                self.free_checked(state, address, [size, align])?
            }
            (Model::Exit, _) => return Err(Stop::gap(GapKind::Exit(self.program.demangled(symbol)))),
            (Model::Allocate, &[size, _]) => self.allocate(state, size, Cell::UNINITIALISED)?,
            (Model::AllocateZeroed, &[size, _]) => self.allocate(state, size, Cell::plain(0))?,
            (Model::Reallocate, &[address, _, _, size]) => self.reallocate(state, address, size)?,
            (Model::Free, &[address, _, _]) => self.free(state, address)?,
            (Model::Compare, &[left, right, length]) => self.compare(state, left, right, length)?,
            (Model::Print, _) => {
                self.assumptions.insert(Assumption::PrintingSucceeds);
                return self.print(state, call, arguments, Role::Ordinary);
            }
            (Model::Format(formatted), _) => return self.format(state, formatted, symbol, call, arguments),
            (Model::ParseFloat(stand_in), _) => return self.parse_float(state, stand_in, symbol, call, arguments),
            (Model::WriteToDescriptor, &[Value::Known(1 | 2), _, length]) => {
                self.assumptions.insert(Assumption::PrintingSucceeds);
                length
            }
            (Model::WriteToDescriptor, _) => return self.enter_symbol(state, symbol, call, arguments, Role::Ordinary),
            (Model::HashKeys, []) => {
                state.may_vary = true;
                let keys = [self.havoc(state, 64), self.havoc(state, 64)];
                return self.finish_call(state, symbol, call, &keys);
            }
            (Model::HashOne, _) => return self.hash_one(state, symbol, call, arguments),
            (Model::HasherMethod, _) => return self.hasher_method(state, symbol, call, arguments),
            (Model::DetectProcessor, []) => {
                self.assumptions.insert(Assumption::BaselineProcessor);
                Value::ZERO
            }
            (Model::Math(function), _) => self.math(state, function, symbol, call, arguments)?,
            (Model::UnicodeTable, _) => return self.look_up_character(state, symbol, call, arguments),
            (Model::Nothing, _) => Value::Undefined,
            _ => return Err(self.mismatch(symbol)),
        };
        self.finish_call(state, symbol, call, &[result])
    }
}
