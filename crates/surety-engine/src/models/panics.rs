//! The entry points of a panic.

use surety_ir::{Call, Symbol};

use super::Model;
use crate::machine::{Ending, Machine, Step, Stop};
use crate::outcome::GapKind;
use crate::state::{Phase, Role, State};
use crate::value::Value;

/// Every panic ends in one of the first two kinds. The rest only save the work of getting there.
pub(super) fn named(name: &str) -> Option<Model> {
    let path = name.split("::<").next().unwrap_or(name);
    match path {
        "core::panicking::panic_fmt" | "core::panicking::panic_nounwind_fmt" => Some(Model::PanicWithMessage),
        "rust_begin_unwind"
        | "std::panicking::begin_panic"
        | "std::panicking::panic_with_hook"
        | "std::panicking::rust_panic_with_hook" => Some(Model::PanicWithPayload),
        "std::panicking::resume_unwind" | "std::panic::resume_unwind" => Some(Model::Unwinds),
        "core::option::unwrap_failed"
        | "core::option::expect_failed"
        | "core::result::unwrap_failed"
        | "core::str::slice_error_fail"
        | "core::slice::index::slice_index_fail" => Some(Model::Panic),
        "std::panicking::catch_unwind::do_call" | "std::panicking::try::do_call" => Some(Model::CatchesPanics),
        _ => {
            let function = path.strip_prefix("core::panicking::")?;
            (function.starts_with("panic") || function.starts_with("assert_")).then_some(Model::Panic)
        }
    }
}

impl<'p> Machine<'p> {
    pub(super) fn panic(
        &mut self,
        state: &mut State<'p>,
        model: Model,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<()> {
        if state.phase == Phase::Panicking {
            let is_nested = state.frames().any(|frame| frame.role == Role::PanicMessage);
            return match model {
                Model::Panic if !is_nested => self.enter_symbol(state, symbol, call, arguments, Role::Ordinary),
                Model::PanicWithMessage if !is_nested => self.print(state, call, arguments, Role::PanicMessage),
                _ => Err(Stop::ended(Ending::Reported)),
            };
        }
        if state.frames().any(|frame| self.target(frame.function.symbol).model == Some(Model::CatchesPanics)) {
            return Err(Stop::gap(GapKind::UnknownConstruct("a panic beneath `catch_unwind`".into())));
        }
        if self.checks_rust && self.check_of_panic(symbol, arguments).is_panic {
            self.abandon_attempt(state)?;
        }
        if state.phase == Phase::MakingInputs {
            return Err(Stop::ended(Ending::Excluded));
        }
        let site = self.site(state, symbol, arguments);
        if self.checks_rust {
            let check = self.check_of_panic(symbol, arguments);
            return Err(Stop::ended(self.failure_at(state, site, check)));
        }
        Err(Stop::ended(Ending::Panicked(site)))
    }
}
