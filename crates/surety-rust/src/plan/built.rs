//! Makes a struct with private fields as a caller would: from an origin, such as a constructor or a constant, and
//! then a few steps, such as calls of its mutating methods. Filling its fields freely would break its invariants.

use super::Scope;
use super::call::Argument;
use super::inputs::{Planner, Setting};
use super::origins::Class;
use super::recipe::{Form, Part, Position, Way};
use crate::generics::{Search, implements};
use crate::model::{Callable, ModuleId, Style, Substitution, Ty};

/// The most origins at each level. Beyond the last, a value cannot be built.
const MOST_ORIGINS: [usize; 5] = [12, 4, 2, 1, 1];
/// The most origins of one of the costlier classes.
const MOST_COSTLY_ORIGINS: usize = 4;
/// The most instantiations of one call that are tried on the compiler, since each refusal costs a compile.
const MOST_REFUSALS: usize = 3;
/// The depth that inputs are bounded by unless the user asks otherwise.
const USUAL_DEPTH: u32 = 3;

/// Makes the whole of an origin or step from its call, at an instantiation.
type Finish<'f, 'a> = &'f dyn Fn(&mut Planner<'a>, Form, &Substitution) -> Result<Form, String>;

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
                Class::Doubtful => classes.is_empty(),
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
        // The first witness that is found stands, so the plainest calls are explored first.
        origins.sort_by_key(|origin| origin.parts.len());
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
                        "making a `{name}` takes files, the clock, a processor feature or the like; a generator can be supplied in surety.toml"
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
        steps.retain(|_| usual_steps > 0);
        let calls = match (steps.len(), usual_steps) {
            (0, _) => String::new(),
            (_, count) => format!(
                " and further calls: up to {count} at depth {USUAL_DEPTH}, and one more or fewer for each level of depth"
            ),
        };
        let note = format!("`{name}` is sampled from its constructors{calls}");
        Ok((Way::Built { origins, steps, first_depth: USUAL_DEPTH - usual_steps }, Some(note)))
    }

    /// A call at the first instantiation whose arguments can be made, and that the compiler has not refused.
    pub(super) fn instantiated_call(
        &mut self,
        callable: &Callable,
        search: &Search,
        arguments: &[Argument],
        ty: &Ty,
        finish: Finish<'_, 'a>,
    ) -> Result<Form, String> {
        let (site, mut outcome) = (self.site(ty), Err("no types that meet its bounds are known".to_owned()));
        let mut refused = 0;
        search.solve(0, &mut |substitution| {
            outcome = self.call(callable, substitution, arguments).and_then(|form| {
                let form = finish(self, form, substitution)?;
                let types = self.krate.spell_all(&form.types, Style::Generated(ModuleId::ROOT));
                let key = format!("{} {types} for {}", form.code, self.short(ty));
                match self.refusals.get(&key) {
                    Some(why) => {
                        refused += 1;
                        Err(why.clone())
                    }
                    None if !self.can_write(callable, &form, site) => Err("it is private".to_owned()),
                    None if !substitution.values().all(|ty| self.may_use(ty)) => {
                        Err("it needs a private type".to_owned())
                    }
                    None => Ok(Form { key: Some(key), ..form }),
                }
            });
            outcome.is_ok() || refused == MOST_REFUSALS
        });
        outcome
    }
}
