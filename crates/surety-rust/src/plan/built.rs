//! Makes a struct with private fields as a caller would: from an origin, such as a constructor or a constant, and
//! then a few steps, such as calls of its mutating methods. Filling its fields freely would break its invariants.

use super::Scope;
use super::call::Argument;
use super::inputs::{Planner, Setting};
use super::origins::Class;
use super::recipe::{Form, Part, Position, Way};
use super::unwrap::Unwrap;
use crate::generics::{Search, implements, normalise};
use crate::model::{Callable, ModuleId, Style, Ty, Visibility, identifier};

/// The most origins at each level. Beyond the last, a value cannot be built.
const MOST_ORIGINS: [usize; 5] = [12, 4, 2, 1, 1];
/// The most origins of one of the costlier classes.
const MOST_COSTLY_ORIGINS: usize = 4;
/// The most kinds of step, so that the work for each method does not grow with their number.
const MOST_STEPS: usize = 24;
/// The depth that inputs are bounded by unless the user asks otherwise.
const USUAL_DEPTH: u32 = 3;

impl<'a> Planner<'a> {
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
                Class::Indirect if alike == classes.len() => alike < MOST_COSTLY_ORIGINS,
                Class::Indirect => setting.level == 0 && alike < MOST_COSTLY_ORIGINS / 2,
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
        let mut is_partial = origins.len() < candidates.len() || self.has_unused_sources(ty);
        if let Ty::Reference { to, .. } = ty {
            let owned =
                self.variant(ty, "owned", setting, |planner| Ok((Way::Reference(planner.recipe(to, setting)?), None)));
            if let Ok(recipe) = owned {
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

        let (mut steps, has_other_steps) = self.steps(ty, setting);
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
        is_partial |= has_other_steps || usual_steps == 0 && !steps.is_empty();
        steps.retain(|_| usual_steps > 0);
        Ok((Way::Built { origins, steps, first_depth: USUAL_DEPTH - usual_steps, is_partial }, Some(note)))
    }

    /// The statements that change a value, or replace it with one made from it, and whether there are others.
    fn steps(&mut self, ty: &Ty, setting: Setting) -> (Vec<Form>, bool) {
        let Some((definition, arguments)) = ty.as_local() else { return (Vec::new(), false) };
        let lean = Setting { level: (setting.level + 1).max(2), ..setting };
        let is_shared_mutable = self.is_shared_mutable(ty);
        let (mut steps, mut has_others) = (Vec::new(), false);
        for callable in self.mentioning(&self.index.taking, definition) {
            let is_copy = self.krate.implementation(callable).is_some_and(|it| it.is_derived)
                || matches!(self.krate.std_trait(callable), Some("clone::Clone" | "fmt::Debug" | "fmt::Display"));
            let is_subject = |ty: &Ty| ty.referent().as_local().is_some_and(|(own, _)| own == definition);
            let Some(index) = callable.parameters.iter().position(|parameter| is_subject(&parameter.ty)) else {
                continue;
            };
            let subject = &callable.parameters[index].ty;
            let mut search = Search::new(self.krate, &callable.generics);
            if is_copy || !search.unify(subject.referent(), ty) {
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
            let mut arguments = vec![Argument::Auxiliary(lean); callable.parameters.len()];
            arguments[index] = given;
            let is_usable = steps.len() < MOST_STEPS && self.is_offered(callable, definition);
            let Some(call) =
                is_usable.then(|| self.instantiated_call(callable, &search, &arguments, ty).ok()).flatten()
            else {
                has_others |= self.scope != Scope::Public || self.krate.is_public(callable);
                continue;
            };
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
            has_others |= part.is_err();
            steps.extend(part.map(|part| Form::new(format!("$v.{} = $0", identifier(&field.name)), [part])));
        }
        (steps, has_others)
    }

    /// A call at the first instantiation whose arguments can be made, and that the compiler has not refused.
    pub(super) fn instantiated_call(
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

    /// Whether a value can change behind a shared reference.
    fn is_shared_mutable(&self, ty: &Ty) -> bool {
        self.krate.field_types(ty).iter().flat_map(Ty::walk).filter_map(Ty::as_std).any(|(path, _)| {
            ["cell::", "sync::atomic::", "sync::Mutex", "sync::RwLock", "sync::OnceLock"]
                .iter()
                .any(|it| path.starts_with(it))
        })
    }
}
