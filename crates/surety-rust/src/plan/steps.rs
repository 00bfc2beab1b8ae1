//! Finds the statements that change a built value, or replace it with one made from it.

use super::call::Argument;
use super::inputs::{Planner, Setting};
use super::recipe::{Form, Position};
use super::unwrap::Unwrap;
use crate::generics::{Search, normalise};
use crate::model::{Callable, Name, Ty, Visibility, identifier, last_segment};
use std::collections::HashSet;

/// The most kinds of step, so that the work for each method does not grow with their number.
const MOST_STEPS: usize = 24;

/// A type of another crate with one of these in its name can change behind a shared reference.
const CELL_WORDS: [&str; 4] = ["Cell", "Atomic", "Mutex", "Lock"];

/// What a step does with the result of its call.
enum Effect {
    Discard,
    /// This part of it becomes the value.
    Replace(Vec<Unwrap>),
    /// This part of it is a mutable reference to the type, and any value is written through it.
    Write(Ty, Vec<Unwrap>),
}

impl Planner<'_> {
    pub(super) fn steps(&mut self, ty: &Ty, setting: Setting) -> Vec<Form> {
        let Some((definition, arguments)) = ty.as_local() else { return Vec::new() };
        let lean = Setting { level: (setting.level + 1).max(2), ..setting };
        let has_cell = self.has_cell(ty);
        let mut steps = Vec::new();
        for callable in self.mentioning(&self.index.taking, definition) {
            let is_copy = self.krate.implementation(callable).is_some_and(|it| it.is_derived)
                || matches!(self.krate.std_trait(callable), Some("clone::Clone" | "fmt::Debug" | "fmt::Display"));
            if is_copy || callable.trusts_caller() || !self.is_offered(callable, definition) {
                continue;
            }
            let subjects = callable.parameters.iter().map(|parameter| &parameter.ty).enumerate();
            let subjects = subjects.filter(|(_, it)| subject(it).as_local().is_some_and(|it| it.0 == definition));
            for (number, (index, parameter)) in subjects.enumerate() {
                if steps.len() < MOST_STEPS && (number == 0 || is_mutable(parameter)) {
                    steps.extend(self.calls_on(ty, callable, index, has_cell, lean));
                }
            }
        }
        let substitution = self.krate[definition].generics.bind(arguments);
        for field in self.krate[definition].fields().filter(|field| field.visibility == Visibility::Public) {
            let part = self.part(&field.ty.substitute(&substitution), lean, Position::Coerced);
            steps.extend(part.map(|part| Form::new(format!("$v.{} = $0", identifier(&field.name)), [part])));
        }
        steps
    }

    /// The steps that pass the value to a function as its parameter at `index`.
    fn calls_on(&mut self, ty: &Ty, callable: &Callable, index: usize, has_cell: bool, lean: Setting) -> Vec<Form> {
        let parameter = &callable.parameters[index].ty;
        let mut search = Search::new(self.krate, &callable.generics);
        if !search.unify(subject(parameter), ty) {
            return Vec::new();
        }
        let mut arguments = vec![Argument::Auxiliary(lean); callable.parameters.len()];
        arguments[index] = match parameter {
            _ if subject(parameter) != parameter.referent() => Argument::Given("std::slice::from_mut(&mut $v)", "$v"),
            _ if is_mutable(parameter) => Argument::Given("&mut $v", "$v"),
            Ty::Reference { .. } => Argument::Given("&$v", "$v"),
            _ => Argument::Given("$v", "$v"),
        };
        let output = normalise(self.krate, &callable.output);
        let mut steps = Vec::new();
        let mut is_covered = false;
        if is_mutable(parameter) {
            for (target, unwraps) in self.find_writable(&output, ty) {
                let is_whole = unwraps.is_empty();
                let step = self.step(ty, callable, &search, &arguments, &Effect::Write(target, unwraps), lean);
                is_covered |= is_whole && step.is_some();
                steps.extend(step);
            }
        }
        if !is_covered && (is_mutable(parameter) || has_cell && matches!(parameter, Ty::Reference { .. })) {
            steps.extend(self.step(ty, callable, &search, &arguments, &Effect::Discard, lean));
        }
        for (result, unwraps) in self.find_within(&output, ty, None) {
            let mut search = search.clone();
            if !unwraps.contains(&Unwrap::Clone) && search.unify(&result, ty) {
                steps.extend(self.step(ty, callable, &search, &arguments, &Effect::Replace(unwraps), lean));
            }
        }
        steps
    }

    fn step(
        &mut self,
        ty: &Ty,
        callable: &Callable,
        search: &Search,
        arguments: &[Argument],
        effect: &Effect,
        lean: Setting,
    ) -> Option<Form> {
        let around = |before: &str, call: Form, after: &str| Form {
            code: format!("{before}{}{after}", call.code),
            text: format!("{before}{}{after}", call.text),
            ..call
        };
        let step = self.instantiated_call(callable, search, arguments, ty, &|planner, call, substitution| {
            Ok(match effect {
                Effect::Discard if callable.output == Ty::UNIT => call,
                Effect::Discard => around("let _ = ", call, ""),
                Effect::Replace(unwraps) => around("$v = ", planner.unwrapped(call, callable, unwraps)?, ""),
                Effect::Write(target, unwraps) => {
                    let mut place = planner.unwrapped(call, callable, unwraps)?;
                    let assignment = format!(" = ${}", place.parts.len());
                    place.parts.push(planner.part(&target.substitute(substitution), lean, Position::Coerced)?);
                    around("*", place, &assignment)
                }
            })
        });
        step.ok()
    }

    /// Whether a value can change behind a shared reference.
    fn has_cell(&self, ty: &Ty) -> bool {
        let (mut pending, mut seen) = (vec![ty.clone()], HashSet::new());
        while let Some(ty) = pending.pop() {
            for inner in ty.walk() {
                match inner {
                    Ty::Named(Name::Local(definition), _) if seen.insert(*definition) => {
                        pending.extend(self.krate.field_types(inner));
                    }
                    Ty::Named(Name::External(path), _)
                        if CELL_WORDS.iter().any(|word| last_segment(path).contains(word)) =>
                    {
                        return true;
                    }
                    _ => {}
                }
            }
        }
        false
    }
}

/// The type that a parameter lets a step work on.
pub(super) fn subject(parameter: &Ty) -> &Ty {
    match parameter.referent() {
        Ty::Slice(element) if is_mutable(parameter) => element,
        referent => referent,
    }
}

fn is_mutable(ty: &Ty) -> bool {
    matches!(ty, Ty::Reference { is_mutable: true, .. })
}
