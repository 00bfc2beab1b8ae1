//! Makes a struct with private fields as a caller would: from an origin, such as a constructor or a constant, and
//! then a few steps, such as calls of its mutating methods. Filling its fields freely would break its invariants.

use super::Scope;
use super::call::Argument;
use super::inputs::{Planner, Setting};
use super::recipe::{Form, Part, Position, Way};
use crate::generics::{Search, implements, matches, normalise};
use crate::model::{
    Callable, Crate, DefinitionId, Kind, ModuleId, Name, Role, Style, Substitution, Ty, Visibility, identifier,
};
use std::collections::HashMap;

/// The most origins at each level. Beyond the last, a value cannot be built.
const MOST_ORIGINS: [usize; 5] = [12, 4, 2, 1, 1];
/// The most origins of one of the costlier classes.
const MOST_COSTLY_ORIGINS: usize = 4;
/// The depth that inputs are bounded by unless the user asks otherwise.
const USUAL_DEPTH: u32 = 3;
/// A constructor that takes a longer array than this validates a table, which is slow to explore.
const LONGEST_ARRAY: usize = 16;

/// For each of the crate's types, the functions and constants that mention it.
pub(super) struct Index {
    returning: HashMap<DefinitionId, Vec<usize>>,
    taking: HashMap<DefinitionId, Vec<usize>>,
    /// The types that have each in a public field.
    containing: HashMap<DefinitionId, Vec<DefinitionId>>,
    /// The structs that some function makes with a literal, though it is not theirs and does not return them.
    written_freely: std::collections::HashSet<String>,
}

impl Index {
    pub(super) fn new(krate: &Crate) -> Index {
        let (mut returning, mut taking) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        let mut written_freely = std::collections::HashSet::new();
        for (index, callable) in krate.callables.iter().enumerate() {
            let output = normalise(krate, &callable.output);
            let own = krate.implementation(callable).map(|it| &it.self_type);
            let is_own = |name: &String| {
                [&output].into_iter().chain(own).flat_map(Ty::definitions).any(|it| krate[it].name == *name)
            };
            written_freely.extend(callable.literals.iter().filter(|name| !is_own(name)).cloned());
            if callable.is_unsafe || callable.is_async || krate.std_trait(callable) == Some("ops::Drop") {
                continue;
            }
            let inputs = callable.parameters.iter().filter_map(|parameter| parameter.ty.referent().as_local());
            for (map, definitions) in [
                (&mut returning, output.definitions().collect::<Vec<_>>()),
                (&mut taking, inputs.map(|it| it.0).collect()),
            ] {
                for definition in definitions {
                    let list = map.entry(definition).or_default();
                    list.extend(Some(index).filter(|index| list.last() != Some(index)));
                }
            }
        }
        let mut containing = HashMap::<_, Vec<_>>::new();
        for container in krate.definition_ids() {
            let public = krate[container].fields().filter(|field| field.visibility == Visibility::Public);
            for inner in public.flat_map(|field| field.ty.definitions()).collect::<std::collections::BTreeSet<_>>() {
                containing.entry(inner).or_default().push(container);
            }
        }
        Index { returning, taking, containing, written_freely }
    }
}

/// How to get at a value within what a function returns.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unwrap {
    Some,
    Ok,
    Err,
    Field(usize),
    Unbox,
    First,
    Clone,
    /// A public field of a struct or of an enum's variant.
    Member {
        of: DefinitionId,
        variant: usize,
        field: usize,
    },
}

/// Origins are tried in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    /// It takes no arguments.
    Fixed,
    Constructor,
    /// It takes another value that must be built.
    Indirect,
    /// The value is its error.
    Failure,
    /// The value may be in a field of what it returns.
    Contained,
    /// It takes a long array.
    Table,
}

struct Origin<'a> {
    class: Class,
    callable: &'a Callable,
    /// The part of its output that is the value, and the way there.
    output: Ty,
    unwraps: Vec<Unwrap>,
}

impl<'a> Planner<'a> {
    /// Whether a type is made through its functions, and not by filling its fields.
    pub(super) fn is_built(&self, definition: DefinitionId, viewer: Option<ModuleId>) -> bool {
        let (krate, own) = (self.krate, &self.krate[definition]);
        if !own.hides_fields() || viewer.is_some_and(|viewer| own.fields().all(|it| krate.sees(viewer, it.visibility)))
        {
            return false;
        } else if self.scope == Scope::Public {
            return true;
        }
        let takes =
            |callable: &Callable| callable.parameters.iter().any(|it| it.ty.definitions().any(|it| it == definition));
        let mut makers = self.mentioning(&self.index.returning, definition).filter(|callable| !takes(callable));
        if own.fields().any(|field| !krate.covers(field.visibility, own.visibility)) {
            return makers.next().is_some()
                || self.index.containing.get(&definition).is_some_and(|containers| {
                    containers
                        .iter()
                        .any(|&container| self.mentioning(&self.index.returning, container).next().is_some())
                });
        }
        // Whoever can name this struct can write its literal, so only a constructor of its own suggests an invariant.
        let is_mutated = self.mentioning(&self.index.taking, definition).any(|callable| {
            callable.has_receiver() && matches!(callable.parameters[0].ty, Ty::Reference { is_mutable: true, .. })
        });
        let is_own = |callable: &Callable| {
            let implementation = krate.implementation(callable).filter(|it| !it.is_derived || is_mutated);
            callable.role == Role::Function
                && implementation.and_then(|it| it.self_type.as_local()).is_some_and(|it| it.0 == definition)
        };
        makers.any(is_own) && !self.index.written_freely.contains(&own.name)
    }

    /// Whether a reference has origins of its own, as one to a static or to an unsized type has.
    pub(super) fn is_lent(&mut self, reference: &Ty, setting: Setting) -> bool {
        let Ty::Reference { to, .. } = reference else { return false };
        to.as_local().is_some_and(|(definition, _)| self.is_built(definition, setting.viewer))
            && !implements(self.krate, to, "clone::Clone")
            && self
                .origins(reference, setting)
                .iter()
                .any(|it| it.class != Class::Indirect || self.recipe(to, setting).is_err())
    }

    pub(super) fn built(&mut self, ty: &Ty, setting: Setting) -> Result<(Way, Option<String>), String> {
        let name = self.short(ty);
        let most = *MOST_ORIGINS
            .get(usize::from(setting.level))
            .ok_or_else(|| format!("`{name}` takes too many calls to make"))?;
        let candidates = self.origins(ty, setting);
        let (mut origins, mut classes, mut problem) = (Vec::new(), Vec::new(), None);
        for origin in &candidates {
            let alike = classes.iter().filter(|&&class| class == origin.class).count();
            let has_room = match origin.class {
                // Constants must leave room for a constructor, which covers more.
                Class::Fixed => alike < most - most / 3 - usize::from(most == 2),
                Class::Constructor => true,
                Class::Indirect => alike < MOST_COSTLY_ORIGINS && (setting.level == 0 || classes.is_empty()),
                Class::Failure | Class::Contained => alike < MOST_COSTLY_ORIGINS,
                Class::Table => classes.is_empty(),
            };
            if has_room && origins.len() < most {
                match self.origin_form(origin, ty, setting) {
                    Ok(form) => {
                        origins.push(form);
                        classes.push(origin.class);
                    }
                    Err(why) => problem = problem.or(Some((origin.callable, why))),
                }
            }
        }
        let is_partial = origins.len() < candidates.len();
        if let Ty::Reference { to, .. } = ty {
            let owned = self.memoised(Ty::Tuple(vec![ty.clone(), Ty::Other("owned".into())]), setting, |planner, _| {
                Ok((Way::Reference(planner.recipe(to, setting)?), None))
            });
            if let Ok(recipe) = owned {
                self.recipes.all[recipe.0].ty = ty.clone();
                origins.push(Form::new("$0", [Part { recipe, position: Position::Inherited, is_static: false }]));
            }
        }
        if origins.is_empty() {
            let public = if self.scope == Scope::Public { "public " } else { "" };
            return Err(match problem {
                Some((callable, why)) => {
                    format!("cannot make a `{name}` with `{}`: {why}", self.krate.display_name(callable, true))
                }
                None if ty
                    .referent()
                    .as_local()
                    .is_some_and(|(own, _)| self.mentioning(&self.index.returning, own).any(|it| it.touches_world)) =>
                {
                    format!(
                        "making a `{name}` takes files, the clock or the like; a generator can be supplied in surety.toml"
                    )
                }
                None => format!("`{name}` has private fields, and no {public}function or constant gives one"),
            });
        }

        let mut steps = self.steps(ty, setting);
        let usual_steps = match (setting.level, steps.len()) {
            (0, 0..=2) => 3,
            (0, 3..=5) => 2,
            (0, _) | (1, 0..=4) => 1,
            _ => 0,
        };
        let note = match (steps.len(), usual_steps) {
            (0, _) | (_, 0) => format!("`{name}` comes from its constructors"),
            (_, 1) => format!(
                "`{name}` comes from its constructors and at most 1 further call (more, at depths over {USUAL_DEPTH})"
            ),
            (_, count) => format!(
                "`{name}` comes from its constructors and at most {count} further calls (more, at depths over {USUAL_DEPTH})"
            ),
        };
        let is_partial = is_partial || usual_steps == 0 && !std::mem::take(&mut steps).is_empty();
        Ok((Way::Built { origins, steps, first_depth: USUAL_DEPTH - usual_steps, is_partial }, Some(note)))
    }

    fn mentioning(
        &self,
        map: &'a HashMap<DefinitionId, Vec<usize>>,
        definition: DefinitionId,
    ) -> impl Iterator<Item = &'a Callable> + use<'a> {
        let callables = &self.krate.callables;
        map.get(&definition).into_iter().flatten().map(move |&index| &callables[index])
    }

    /// Whether a function is one that the users of a type are meant to call, and that the engine can follow.
    fn is_offered(&self, callable: &Callable, definition: DefinitionId) -> bool {
        let is_path = |ty: &Ty| matches!(ty.as_std(), Some(("path::Path" | "path::PathBuf", _)));
        let bounds = callable.generics.predicates.iter().flat_map(|(_, bound)| bound.types());
        let takes_path = callable.parameters.iter().map(|it| &it.ty).chain(bounds).flat_map(Ty::walk).any(is_path);
        let is_visible = match self.scope {
            Scope::Public => self.krate.is_public(callable) && !callable.is_hidden && !self.krate.is_hook(callable),
            _ => self.krate.covers(callable.visibility, self.krate[definition].visibility),
        };
        is_visible && !callable.touches_world && !(takes_path && !self.holds_path(definition))
    }

    fn holds_path(&self, definition: DefinitionId) -> bool {
        let mut types = self.krate[definition].fields().flat_map(|field| field.ty.walk());
        types.any(|ty| ty.as_std().is_some_and(|(path, _)| path.starts_with("path::")))
    }

    /// The functions and constants that may give a value with no other such value to start from, best first.
    fn origins(&mut self, ty: &Ty, setting: Setting) -> Vec<Origin<'a>> {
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
                matches!(*unwrap, Unwrap::Member { of, variant, .. } if origin.callable.literals.contains(&self.krate[of].variants()[variant].name))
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
            let Some((output, unwraps)) =
                self.find_within(&normalise(self.krate, &callable.output), ty, Some(definition).filter(|_| !is_direct))
            else {
                continue;
            };
            if !Search::new(self.krate, &callable.generics).unify(&output, ty) {
                continue;
            }
            let mut inputs = callable.parameters.iter().map(|parameter| &parameter.ty);
            let class = match () {
                () if inputs.clone().flat_map(Ty::walk).any(is_table) => Class::Table,
                () if unwraps.contains(&Unwrap::Err) => Class::Failure,
                () if callable.parameters.is_empty() => Class::Fixed,
                () if inputs.any(|input| self.holds_built(input, setting.viewer)) && callable.has_receiver() => {
                    Class::Indirect
                }
                () => Class::Constructor,
            };
            origins.push(Origin { class, callable, output, unwraps });
        }
        origins.sort_by_key(|origin| origin.class);
        origins
    }

    fn origin_form(&mut self, origin: &Origin, ty: &Ty, setting: Setting) -> Result<Form, String> {
        let mut search = Search::new(self.krate, &origin.callable.generics);
        search.unify(&origin.output, ty);
        let arguments =
            vec![Argument::Made(Setting { level: setting.level + 1, ..setting }); origin.callable.parameters.len()];
        let call = self.instantiated_call(origin.callable, &search, &arguments, ty)?;
        Ok(self.unwrapped(call, origin.callable, &origin.unwraps))
    }

    /// The statements that change a value, or replace it with one made from it.
    fn steps(&mut self, ty: &Ty, setting: Setting) -> Vec<Form> {
        let Some((definition, arguments)) = ty.as_local() else { return Vec::new() };
        let lean = Setting { level: (setting.level + 1).max(2), ..setting };
        let is_shared_mutable = self.is_shared_mutable(ty);
        let mut steps = Vec::new();
        for callable in self.mentioning(&self.index.taking, definition) {
            let is_copy = self.krate.implementation(callable).is_some_and(|it| it.is_derived)
                || matches!(self.krate.std_trait(callable), Some("clone::Clone" | "fmt::Debug" | "fmt::Display"));
            let is_subject = |ty: &Ty| ty.referent().as_local().is_some_and(|(own, _)| own == definition);
            let Some(index) = callable.parameters.iter().position(|parameter| is_subject(&parameter.ty)) else {
                continue;
            };
            let subject = &callable.parameters[index].ty;
            let mut search = Search::new(self.krate, &callable.generics);
            if is_copy || !self.is_offered(callable, definition) || !search.unify(subject.referent(), ty) {
                continue;
            }
            let result = self.find_within(&normalise(self.krate, &callable.output), ty, None);
            let result = result.filter(|(_, unwraps)| !unwraps.contains(&Unwrap::Clone));
            let (given, unwraps) = match (subject, result) {
                (Ty::Reference { is_mutable: true, .. }, _) => (Argument::Given("&mut $v", "$v"), None),
                (Ty::Reference { .. }, Some((output, unwraps))) if search.unify(&output, ty) => {
                    (Argument::Given("&$v", "$v"), Some(unwraps))
                }
                (Ty::Reference { .. }, _) if is_shared_mutable => (Argument::Given("&$v", "$v"), None),
                (Ty::Named(..), Some((output, unwraps))) if search.unify(&output, ty) => {
                    (Argument::Given("$v", "$v"), Some(unwraps))
                }
                _ => continue,
            };
            let mut arguments = vec![Argument::Made(lean); callable.parameters.len()];
            arguments[index] = given;
            let Ok(call) = self.instantiated_call(callable, &search, &arguments, ty) else { continue };
            steps.push(match unwraps {
                Some(unwraps) => {
                    let call = self.unwrapped(call, callable, &unwraps);
                    Form { code: format!("$v = {}", call.code), text: format!("$v = {}", call.text), ..call }
                }
                None if callable.output == Ty::UNIT => call,
                None => Form { code: format!("let _ = {}", call.code), text: format!("let _ = {}", call.text), ..call },
            });
        }
        let substitution = self.krate[definition].generics.bind(arguments);
        for field in self.krate[definition].fields().filter(|field| field.visibility == Visibility::Public) {
            let part = self.part(&field.ty.substitute(&substitution), lean, Position::Coerced);
            steps.extend(part.map(|part| Form::new(format!("$v.{} = $0", identifier(&field.name)), [part])));
        }
        steps
    }

    /// A call at the first instantiation whose arguments can be made, and that the compiler has not refused.
    fn instantiated_call(
        &mut self,
        callable: &Callable,
        search: &Search,
        arguments: &[Argument],
        ty: &Ty,
    ) -> Result<Form, String> {
        let (site, mut outcome) = (self.site(ty), Err("no types that meet its bounds are known".to_owned()));
        search.solve(0, &mut |substitution| {
            outcome = self.call(callable, substitution, arguments).and_then(|form| {
                let types = self.krate.spell_all(&form.types, Style::Generated(ModuleId::ROOT));
                let key = format!("{} {types} for {}", form.code, self.short(ty));
                match self.refusals.get(&key) {
                    Some(why) => Err(why.clone()),
                    None if !self.can_write(callable, &form, site) => Err("it is private".to_owned()),
                    None if !substitution.values().all(|ty| self.may_use(ty)) => {
                        Err("it needs a private type".to_owned())
                    }
                    None => Ok(Form { key: Some(key), ..form }),
                }
            });
            outcome.is_ok()
        });
        outcome
    }

    /// The part of `output` that may be a `wanted`, and the way to it. The fields of `container` are searched too.
    fn find_within(&self, output: &Ty, wanted: &Ty, container: Option<DefinitionId>) -> Option<(Ty, Vec<Unwrap>)> {
        let head = |ty: &Ty| ty.as_local().map(|(definition, _)| definition);
        let inside = |unwrap, inner: &Ty| {
            let (found, rest) = self.find_within(inner, wanted, container.filter(|_| head(output) != container))?;
            Some((found, [vec![unwrap], rest].concat()))
        };
        match (output, wanted, output.as_std()) {
            (Ty::Reference { is_mutable, to }, Ty::Reference { is_mutable: needs_mutable, to: inner }, _) => {
                (head(to) == head(inner) && is_mutable == needs_mutable).then(|| (output.clone(), Vec::new()))
            }
            (Ty::Reference { to, .. }, ..) => (head(to) == head(wanted)
                && implements(self.krate, wanted, "clone::Clone"))
            .then(|| ((**to).clone(), vec![Unwrap::Clone])),
            (Ty::Tuple(fields), ..) => {
                fields.iter().enumerate().find_map(|(index, field)| inside(Unwrap::Field(index), field))
            }
            (.., Some(("option::Option", [inner]))) => inside(Unwrap::Some, inner),
            (.., Some(("result::Result", [value, error]))) => {
                inside(Unwrap::Ok, value).or_else(|| inside(Unwrap::Err, error))
            }
            (.., Some(("boxed::Box", [inner]))) => inside(Unwrap::Unbox, inner),
            (.., Some(("vec::Vec", [element]))) => inside(Unwrap::First, element),
            (Ty::Named(Name::Local(of), arguments), ..) if Some(*of) == container => {
                let substitution = self.krate[*of].generics.bind(arguments);
                self.krate[*of].variants().iter().enumerate().find_map(|(variant, own)| {
                    let mut public =
                        own.fields.iter().enumerate().filter(|(_, it)| it.visibility == Visibility::Public);
                    public.find_map(|(field, it)| {
                        inside(Unwrap::Member { of: *of, variant, field }, &it.ty.substitute(&substitution))
                    })
                })
            }
            _ => (head(output).is_some() && head(output) == head(wanted)).then(|| (output.clone(), Vec::new())),
        }
    }

    fn unwrapped(&self, mut form: Form, callable: &Callable, unwraps: &[Unwrap]) -> Form {
        let output = normalise(self.krate, &callable.output);
        let is_debug = match output.as_std() {
            Some(("result::Result", [_, error]))
                if !error.walk().any(|it| matches!(it, Ty::Parameter(_) | Ty::Projection { .. })) =>
            {
                implements(self.krate, error, "fmt::Debug")
            }
            _ => false,
        };
        for (index, unwrap) in unwraps.iter().enumerate() {
            let Form { code, text, .. } = &form;
            (form.code, form.text) = match unwrap {
                Unwrap::Some => (format!("rt::some({code})"), format!("{text}.unwrap()")),
                Unwrap::Ok if is_debug && index == 0 => (format!("rt::ok({code})"), format!("{text}.unwrap()")),
                Unwrap::Ok => (format!("rt::ok({code})"), format!("{text}.ok().unwrap()")),
                Unwrap::Err => (format!("rt::err({code})"), format!("{text}.err().unwrap()")),
                Unwrap::Field(index) => (format!("{code}.{index}"), format!("{text}.{index}")),
                Unwrap::Unbox => (format!("(*{code})"), format!("(*{text})")),
                Unwrap::First => (format!("rt::some({code}.into_iter().next())"), format!("{text}.remove(0)")),
                Unwrap::Clone => (format!("std::clone::Clone::clone({code})"), format!("{text}.clone()")),
                Unwrap::Member { of, variant, field } => {
                    let variant = &self.krate[*of].variants()[*variant];
                    let field = identifier(&variant.fields[*field].name);
                    if let Kind::Enum(_) = self.krate[*of].kind {
                        let arm = format!(
                            "#{}::{} {{ {field}: inner, .. }} => inner",
                            form.types.len(),
                            identifier(&variant.name)
                        );
                        let pair = (
                            format!("(match {code} {{ {arm}, _ => rt::reject() }})"),
                            format!("(match {text} {{ {arm}, _ => unreachable!() }})"),
                        );
                        form.types.push(Ty::path_of(*of));
                        pair
                    } else {
                        (format!("{code}.{field}"), format!("{text}.{field}"))
                    }
                }
            };
        }
        form
    }

    /// Whether a value can change behind a shared reference.
    fn is_shared_mutable(&self, ty: &Ty) -> bool {
        self.krate.field_types(ty).iter().flat_map(Ty::walk).filter_map(Ty::as_std).any(|(path, _)| {
            ["cell::", "sync::atomic::", "sync::Mutex", "sync::RwLock", "sync::OnceLock"]
                .iter()
                .any(|it| path.starts_with(it))
        })
    }
}

fn is_table(ty: &Ty) -> bool {
    let Ty::Array(_, length) = ty else { return false };
    matches!(&**length, Ty::Constant(text, _) if text.parse::<usize>().map_or(true, |length| length > LONGEST_ARRAY))
}
