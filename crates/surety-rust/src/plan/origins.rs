//! Finds the functions and constants that give a first value of a type with private fields.

use super::Scope;
use super::call::Argument;
use super::inputs::{Planner, Setting};
use super::recipe::{Form, Position, Way};
use super::unwrap::Unwrap;
use crate::generics::{Search, matches, normalise};
use crate::model::{Callable, DefinitionId, Substitution, Ty};

/// A constructor that takes a longer array than this validates a table, which is slow to explore.
const LONGEST_ARRAY: usize = 16;

/// Origins are tried in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    /// It takes no arguments.
    Fixed,
    Constructor,
    /// It takes another value that must be built.
    Indirect,
    /// The value is its error.
    Failure,
    /// The value may be in a field of what it returns.
    Contained,
    /// It takes a long array, or trusts its caller to have checked its arguments.
    Doubtful,
}

pub(super) struct Origin<'a> {
    pub(super) class: Class,
    pub(super) callable: &'a Callable,
    /// The part of its output that is the value, and the way there.
    output: Ty,
    unwraps: Vec<Unwrap>,
}

impl<'a> Planner<'a> {
    /// The functions and constants that may give a value with no other such value to start from, best first.
    pub(super) fn origins(&mut self, ty: &Ty, setting: Setting) -> Vec<Origin<'a>> {
        let Some((definition, _)) = ty.referent().as_local() else { return Vec::new() };
        let direct = self.origins_within(definition, ty, setting);
        if !direct.is_empty() {
            return direct;
        }
        let containers = self.index.containing.get(&definition).into_iter().flatten();
        let mut contained: Vec<Origin> =
            containers.flat_map(|&container| self.origins_within(container, ty, setting)).collect();
        // A function that names the variant is the likeliest to give it.
        let names_variant = |origin: &Origin| {
            origin.unwraps.iter().any(|unwrap| {
                let Unwrap::Member { of, variant, .. } = *unwrap else { return false };
                origin.callable.literals.contains(&self.krate[of].variants()[variant].name)
            })
        };
        contained.sort_by_key(|origin| (!names_variant(origin), origin.class));
        contained.iter_mut().for_each(|origin| origin.class = Class::Contained);
        contained
    }

    /// The origins among the functions that return `definition`, which is the value's type or has it in a field.
    fn origins_within(&mut self, definition: DefinitionId, ty: &Ty, setting: Setting) -> Vec<Origin<'a>> {
        let is_direct = ty.referent().as_local().is_some_and(|(own, _)| own == definition);
        let is_same = |input: &Ty| match input.referent().as_local() {
            Some((own, _)) if !is_direct => own == definition || input.referent() == ty.referent(),
            Some(_) => matches(input.referent(), ty.referent(), &mut Substitution::new()),
            None => false,
        };
        let mut callables: Vec<&Callable> = self.mentioning(&self.index.returning, definition).collect();
        callables.retain(|callable| !callable.parameters.iter().any(|parameter| is_same(&parameter.ty)));
        if self.scope == Scope::Public || callables.iter().any(|callable| self.is_offered(callable, definition)) {
            callables.retain(|callable| self.is_offered(callable, definition));
        }
        let mut origins = Vec::new();
        for callable in callables {
            let container = Some(definition).filter(|_| !is_direct);
            for (output, unwraps) in self.find_within(&normalise(self.krate, &callable.output), ty, container) {
                if !Search::new(self.krate, &callable.generics).unify(&output, ty) {
                    continue;
                }
                let mut inputs = callable.parameters.iter().map(|parameter| &parameter.ty);
                let class = match () {
                    () if callable.trusts_caller() || inputs.clone().flat_map(Ty::walk).any(is_table) => {
                        Class::Doubtful
                    }
                    () if unwraps.contains(&Unwrap::Err) => Class::Failure,
                    () if callable.parameters.is_empty() => Class::Fixed,
                    () if inputs.any(|input| self.holds_built(input, setting.viewer)) && callable.has_receiver() => {
                        Class::Indirect
                    }
                    () => Class::Constructor,
                };
                origins.push(Origin { class, callable, output, unwraps });
            }
        }
        let all: Vec<&Callable> = origins.iter().map(|origin| origin.callable).collect();
        origins.retain(|origin| !all.iter().any(|other| only_calls(origin.callable, other)));
        origins.sort_by_key(|origin| origin.class);
        origins
    }

    pub(super) fn origin_form(&mut self, origin: &Origin, ty: &Ty, setting: Setting) -> Result<Form, String> {
        let mut search = Search::new(self.krate, &origin.callable.generics);
        search.unify(&origin.output, ty);
        let arguments = vec![
            Argument::Auxiliary(Setting { level: setting.level + 1, ..setting });
            origin.callable.parameters.len()
        ];
        self.instantiated_call(origin.callable, &search, &arguments, ty, &|planner, call, _| {
            let call = if origin.unwraps.is_empty() { planner.keep_range_inside(call)? } else { call };
            planner.unwrapped(call, origin.callable, &origin.unwraps)
        })
    }

    /// A constructor that takes a text or slice and a range, and cannot refuse them, means a part of that text. With
    /// any other range each method of the value would fail, and all for the one mistake of its caller's.
    fn keep_range_inside(&mut self, mut call: Form) -> Result<Form, String> {
        let range = Ty::std("ops::Range", [Ty::Primitive("usize")]);
        let only = |test: &dyn Fn(&Ty) -> bool| {
            let mut found = (0..call.parts.len()).filter(|&index| test(&self.recipes[call.parts[index].recipe].ty));
            found.next().filter(|_| found.next().is_none())
        };
        let is_whole = |ty: &Ty| matches!(ty.referent(), Ty::Primitive("str") | Ty::Slice(_));
        let (Some(whole), Some(part)) = (only(&is_whole), only(&|ty| *ty == range)) else { return Ok(call) };
        let note = "a range given to a constructor lies within the text or slice given with it".to_owned();
        call.parts[part].recipe = self.variant(&range, "inside", Setting::default(), |planner| {
            let any = planner.part(&range, Setting::default(), Position::Inherited)?;
            Ok((Way::one_of([Form::new("$0", [any])]), Some(note)))
        })?;
        call.code = format!("{{ rt::assume(${whole}.get(${part}.start..${part}.end).is_some()); {} }}", call.code);
        Ok(call)
    }
}

/// Whether a function does nothing but pass its arguments to another, as `default` often does to `new`.
fn only_calls(callable: &Callable, other: &Callable) -> bool {
    let same_inputs = callable.parameters.iter().map(|it| &it.ty).eq(other.parameters.iter().map(|it| &it.ty));
    callable.forwards_to.as_ref() == Some(&other.name) && other.forwards_to.is_none() && same_inputs
}

fn is_table(ty: &Ty) -> bool {
    let Ty::Array(_, length) = ty else { return false };
    matches!(&**length, Ty::Constant(text, _) if text.parse::<usize>().map_or(true, |length| length > LONGEST_ARRAY))
}
