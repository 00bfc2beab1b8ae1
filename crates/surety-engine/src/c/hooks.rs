//! The functions through which a C program speaks to the engine. `surety-clang/runtime/prelude.h` describes each.

use surety_ir::{Call, Symbol};
use surety_term::Term;

use super::Check;
use super::objects::Query;
use crate::checked::unsupported;
use crate::machine::{Ending, Machine, Step, Stop};
use crate::state::State;
use crate::value::Value;

const LONGEST_MESSAGE: u64 = 1000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hook {
    Begin,
    Input,
    Arbitrary,
    Forget,
    Uninterpreted,
    Assume,
    Restrict,
    Check,
    Fail,
    Unsupported,
    Exit,
    Allocate,
    Free,
    Resize,
    End,
    Mark,
    Release,
    Moved,
    Object,
    Query(Query),
    IsFew,
    Reaches,
    Forall,
    Bound,
    Body,
    Open,
    Close,
    Write,
    Target,
    Range,
    MayFree,
    ForgetFrame,
    ForgetMore,
    Varies,
    Settle,
    Infer,
    Enter,
    CompareFrames,
    Finish,
    Cut,
}

impl Hook {
    pub fn named(name: &str) -> Option<Hook> {
        if name.starts_with("__CPROVER_uninterpreted_") {
            return Some(Hook::Uninterpreted);
        }
        Some(match name.strip_prefix("__surety_")? {
            "begin" => Hook::Begin,
            "input" => Hook::Input,
            "arbitrary" => Hook::Arbitrary,
            "forget" => Hook::Forget,
            "assume" => Hook::Assume,
            "restrict" => Hook::Restrict,
            "check" => Hook::Check,
            "fail" => Hook::Fail,
            "unsupported" => Hook::Unsupported,
            "exit" => Hook::Exit,
            "allocate" => Hook::Allocate,
            "free" => Hook::Free,
            "resize" => Hook::Resize,
            "end" => Hook::End,
            "mark" => Hook::Mark,
            "release" => Hook::Release,
            "moved" => Hook::Moved,
            "object" => Hook::Object,
            "offset" => Hook::Query(Query::Offset),
            "size" => Hook::Query(Query::Size),
            "is_live" => Hook::Query(Query::IsLive),
            "is_writable" => Hook::Query(Query::IsWritable),
            "is_dynamic" => Hook::Query(Query::IsDynamic),
            "is_new" => Hook::Query(Query::IsNew),
            "is_few" => Hook::IsFew,
            "reaches" => Hook::Reaches,
            "forall" => Hook::Forall,
            "bound" => Hook::Bound,
            "body" => Hook::Body,
            "open" => Hook::Open,
            "close" => Hook::Close,
            "write" => Hook::Write,
            "target" => Hook::Target,
            "range" => Hook::Range,
            "may_free" => Hook::MayFree,
            "forget_frame" => Hook::ForgetFrame,
            "forget_more" => Hook::ForgetMore,
            "varies" => Hook::Varies,
            "settle" => Hook::Settle,
            "infer" => Hook::Infer,
            "enter" => Hook::Enter,
            "compare_frames" => Hook::CompareFrames,
            "finish" => Hook::Finish,
            "cut" => Hook::Cut,
            _ => return None,
        })
    }
}

impl<'p> Machine<'p> {
    pub(crate) fn call_c_hook(
        &mut self,
        state: &mut State<'p>,
        hook: Hook,
        symbol: Symbol,
        call: &Call,
        arguments: &[Value],
    ) -> Step<()> {
        use Value::Known;
        // A copy of the state that goes on from this call, which gives it `result`.
        let child = |machine: &mut Self, state: &State<'p>, result: u64| {
            let mut child = state.clone();
            machine.finish_call(&mut child, symbol, call, &[Known(result)]).map(|()| child)
        };
        let result = match (hook, arguments) {
            (Hook::Input, &[Known(source), Known(bits @ 1..=64)]) => self.c_input(state, source as u32, bits as u8),
            (Hook::Uninterpreted, _) if call.results.len() == 1 => self.apply(state, symbol, call, arguments)?,
            (Hook::Check, &[condition, Known(kind), Known(message)]) => {
                let (holds, check) = (self.truth(state, condition)?, self.check_at(state, kind, message)?);
                self.check(state, holds, |_, _| check)?;
                condition
            }
            (Hook::Allocate, &[size, Known(variable)]) => self.allocate_in_c(state, size, variable as u32)?,
            (Hook::Mark, []) => Known(state.memory.heap.len() as u64),
            (Hook::Object, &[address]) => self.object_number(address),
            (Hook::Query(query), &[address]) => self.query(state, query, address)?,
            (Hook::IsFew, &[length]) => Known(self.is_few(state, length).into()),
            (Hook::Reaches, &[Known(function), address]) => Known(self.reaches(state, function, address)?.into()),
            (Hook::Forall, &[Known(bits @ 1..=64)]) => {
                let child = child(self, state, 2)?;
                self.quantify(child, bits as u8)?
            }
            (Hook::Bound, []) => self.bound_variable()?,
            (Hook::Open, &[Known(kind)]) => self.open_region(state, kind).map(|()| Value::ZERO)?,
            (Hook::Target, &[Known(advice)]) => {
                let child = child(self, state, 1)?;
                self.add_target(state, child, advice).map(|()| Value::ZERO)?
            }
            (Hook::Varies, []) => Known(super::frames::varies(state).into()),
            (Hook::Infer, []) => {
                let child = child(self, state, 0)?;
                self.infer_frame(state, &child).map(|()| Value::ZERO)?
            }
            _ => self.act(state, hook, symbol, arguments).map(|()| Value::ZERO)?,
        };
        self.finish_call(state, symbol, call, &[result])
    }

    /// The hooks that give nothing.
    fn act(&mut self, state: &mut State<'p>, hook: Hook, symbol: Symbol, arguments: &[Value]) -> Step<()> {
        use Value::Known;
        match (hook, arguments) {
            (Hook::Arbitrary, &[address, size, Known(source), Known(unit)]) => {
                self.make_arbitrary(state, address, size, source as u32, unit)
            }
            (Hook::Begin, []) => self.begin(state),
            (Hook::Forget, &[address, size]) => self.forget(state, address, size),
            (Hook::Restrict | Hook::Exit, _) if super::regions::is_in_clause(state) => {
                Err(unsupported("a clause that calls a function which assumes, aborts or exits"))
            }
            (Hook::Assume | Hook::Restrict, &[condition]) => {
                let holds = self.truth(state, condition)?;
                self.assume(state, holds).inspect_err(|_| self.note_end(state, false))
            }
            (Hook::Fail, &[Known(kind), Known(message)]) => {
                let check = self.check_at(state, kind, message)?;
                Err(Stop::ended(self.failure(state, check)))
            }
            (Hook::Unsupported, &[Known(what)]) => Err(unsupported(&self.c_string(state, what)?)),
            // A loop with no way out would otherwise look like a program whose assumptions contradict each other.
            (Hook::Exit, []) | (Hook::Cut, [Known(1)]) => {
                self.note_end(state, true);
                Err(Stop::ended(Ending::Returned))
            }
            (Hook::Free, &[address]) => self.free_in_c(state, address),
            (Hook::Resize, &[address, size]) => self.resize(state, address, size),
            (Hook::End, &[address]) => self.end_variable(state, address),
            (Hook::Release, &[mark]) => self.end_variables_from(state, mark),
            (Hook::Moved, &[from, to, index]) => self.check_move(state, from, to, index),
            (Hook::Body, &[holds]) => {
                let holds = self.initialised(state, holds)?;
                Err(super::nested::give(state, &[holds]))
            }
            (Hook::Close, [_]) => self.close_region(state),
            (Hook::Write, &[address, size, Known(is_own)]) => self.check_write(state, address, size, is_own != 0),
            (Hook::Range, &[start, size, Known(extent)]) => self.give_range(state, start, size, extent),
            (Hook::MayFree, &[address]) => super::regions::innermost(state).map(|region| region.frees.push(address)),
            (Hook::ForgetFrame, []) => self.forget_frame(state),
            (Hook::ForgetMore, []) => self.forget_more(state),
            (Hook::Settle, []) => self.settle_frame(state),
            (Hook::Enter, []) => self.enter_region(state),
            (Hook::CompareFrames, []) => self.compare_frames(state),
            (Hook::Finish, []) => self.check_frees(state),

            (Hook::Cut, [_]) => Err(Stop::ended(Ending::Excluded)),
            _ => Err(self.mismatch(symbol)),
        }
    }

    pub(crate) fn truth(&mut self, state: &mut State<'p>, condition: Value) -> Step<Term> {
        Ok(self.initialised(state, condition)?.term(&mut self.terms, 1))
    }

    fn check_at(&mut self, state: &mut State<'p>, kind: u64, message: u64) -> Step<Check> {
        Ok(Check::new(&self.c_string(state, kind)?, self.c_string(state, message)?))
    }

    pub(super) fn c_string(&mut self, state: &mut State<'p>, address: u64) -> Step<String> {
        let mut bytes = Vec::new();
        for offset in 0..LONGEST_MESSAGE {
            match self.load(state, Value::Known(address + offset), 1)? {
                Value::Known(byte @ 1..) => bytes.push(byte as u8),
                _ => break,
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
