//! Chooses the types at which a function is called.

use super::{Call, Lister, Names, Purpose};
use crate::generics::{Search, matches};
use crate::model::{Callable, Crate, Kind, Name, Owner, Style, Substitution, Ty};
use crate::plan::conditions::Condition;
use crate::plan::inputs::Viewer;
use crate::plan::recipe::Recipe;
use crate::plan::{Scope, short_hash};

const MOST_INSTANTIATIONS: usize = 4;

impl Lister<'_> {
    /// At least one call, each at other types.
    pub(super) fn calls(
        &mut self,
        callable: &Callable,
        names: &Names,
        identity: &str,
        purpose: Purpose,
    ) -> Result<Vec<Call>, String> {
        let krate = self.planner.krate;
        let (starts, is_final) = self.starts(callable, names);
        let variations = if is_final || callable.generics.parameters.is_empty() { 0 } else { 2 * MOST_INSTANTIATIONS };
        let general = Search::new(krate, &callable.generics);
        let returned = if is_final { Vec::new() } else { self.as_returned(callable) };
        let searches = starts.iter().map(|start| (start, 0, false));
        let searches =
            searches.chain((0..variations).map(|variation| (&general, variation, variation == MOST_INSTANTIATIONS)));
        let searches = searches.chain(returned.iter().enumerate().map(|(index, search)| (search, 0, index == 0)));
        let (mut calls, mut tried, mut problem) = (Vec::new(), Vec::new(), None);
        for (search, variation, starts_reserve) in searches {
            // A reserve is drawn on only when all before it have come to nothing.
            if !is_final && calls.len() >= MOST_INSTANTIATIONS || starts_reserve && !calls.is_empty() {
                break;
            }
            search.solve(variation, &mut |substitution| {
                if tried.contains(substitution) {
                    return true;
                }
                match self.call(callable, substitution, identity, purpose) {
                    Ok(call) => match self.planner.refusals.get(&call.symbol) {
                        Some(why) if why.starts_with("the trait bound") && callable.generics.parameters.is_empty() => {
                            problem = Some(format!("it cannot be called, since {why}"));
                        }
                        Some(why) => problem = Some(format!("its harness does not compile: {why}")),
                        None => calls.push(call),
                    },
                    Err(why) => {
                        problem.get_or_insert(why);
                        return false;
                    }
                }
                tried.push(substitution.clone());
                true
            });
        }
        if !calls.is_empty() {
            return Ok(calls);
        }
        let bounds = callable.generics.predicates.iter().filter(|(_, bound)| bound.name != Name::std("marker::Sized"));
        let bounds = bounds.map(|(ty, bound)| {
            format!("`{}: {}`", krate.spell(ty, Style::Short), krate.spell_bound(bound, Style::Short))
        });
        Err(problem
            .unwrap_or_else(|| format!("no type is known that meets {}", bounds.collect::<Vec<_>>().join(" and "))))
    }

    /// Searches in which a generic parameter type is as some function returns it. That finds the states of a
    /// builder, say, which no bound names.
    fn as_returned<'k>(&self, callable: &Callable) -> Vec<Search<'k>>
    where
        Self: 'k,
    {
        let (krate, index) = (self.planner.krate, self.planner.index);
        let mut types = callable.parameters.iter().flat_map(|parameter| parameter.ty.walk());
        let is_open = |ty: &&Ty| ty.as_local().is_some() && ty.walk().any(|it| matches!(it, Ty::Parameter(_)));
        let Some((own, (definition, _))) = types.find(is_open).and_then(|own| Some((own, own.as_local()?))) else {
            return Vec::new();
        };
        let makers = self.planner.mentioning(&index.returning, definition);
        let mut seen = Vec::new();
        let searches = makers.filter_map(|maker| {
            let other = maker
                .output
                .walk()
                .find(|ty| ty.as_local().is_some_and(|it| it.0 == definition) && !seen.contains(ty))?;
            seen.push(other);
            let mut search = Search::new(krate, &callable.generics);
            search.adopt(own, other, &maker.generics).then_some(search)
        });
        searches.take(2 * MOST_INSTANTIATIONS).collect()
    }

    /// Searches with some types fixed, by the request or by the crate's aliases, and whether to try no others.
    fn starts<'k>(&self, callable: &Callable, names: &Names) -> (Vec<Search<'k>>, bool)
    where
        Self: 'k,
    {
        let krate = self.planner.krate;
        let general = Search::new(krate, &callable.generics);
        if callable.generics.parameters.is_empty() {
            return (vec![general], true);
        }
        let asked = self
            .wishes
            .request
            .instantiations
            .iter()
            .zip(&self.instantiations)
            .filter(|(it, _)| names.end_with(&it.function));
        let asked: Vec<Search> = asked
            .map(|(_, types)| {
                let mut search = general.clone();
                for (name, ty) in types {
                    search.unify(&Ty::Parameter(name.clone()), ty);
                }
                search
            })
            .collect();
        let own = krate
            .implementation(callable)
            .filter(|it| it.self_type.as_local().is_some() && !it.generics.parameters.is_empty());
        let Some(own) = own.filter(|_| asked.is_empty()) else {
            let is_final = !asked.is_empty();
            return (asked, is_final);
        };
        let aliased = krate.definitions.iter().filter_map(|definition| match &definition.kind {
            Kind::Alias(ty) if definition.generics.parameters.is_empty() && self.planner.may_use(ty) => {
                let mut search = general.clone();
                search.unify(&own.self_type, ty).then_some(search)
            }
            _ => None,
        });
        let aliased: Vec<Search> = aliased.take(MOST_INSTANTIATIONS).collect();
        let is_final =
            !aliased.is_empty() && callable.generics.parameters.iter().all(|parameter| parameter.constant.is_some());
        (aliased, is_final)
    }

    fn call(
        &mut self,
        callable: &Callable,
        substitution: &Substitution,
        identity: &str,
        purpose: Purpose,
    ) -> Result<Call, String> {
        let krate = self.planner.krate;
        if let Some(hidden) = substitution
            .values()
            .find(|ty| !self.planner.may_use(ty) || !krate.can_name(krate.site(callable.module), ty))
        {
            return Err(format!("the type that meets its bounds, `{}`, is private", self.planner.short(hidden)));
        } else if is_overridden(krate, callable, substitution) {
            return Err("every implementation that can be made overrides it".into());
        }
        let named = callable.generics.parameters.iter().map(|it| (it.short_name(), &substitution[&it.name]));
        let label = |style| {
            named
                .clone()
                .map(|(name, ty)| format!("{name} = {}", krate.spell(ty, style)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let symbol = format!("__surety_harness_{}", short_hash(&format!("{identity} {}", label(Style::Dependent))));

        let label = Some(label(Style::Short)).filter(|label| !label.is_empty());
        let own_type = krate.implementation(callable).map(|it| it.self_type.substitute(substitution));
        let types = substitution.iter().filter(|(_, ty)| !matches!(ty, Ty::Constant(..)));
        let aliases = types.map(|(name, ty)| (name.replace("Self", Condition::SELF_TYPE), ty.clone()));
        let aliases = aliases.chain(own_type.map(|ty| (Condition::SELF_TYPE.to_owned(), ty))).collect();
        if purpose == Purpose::Attempt {
            let (form, names) = self.any_state_call(callable, substitution)?;
            return Ok(Call { symbol, label, form, names, any_state: None, aliases });
        }
        let is_free = matches!(callable.owner, Owner::Free(_)) && self.planner.scope == Scope::Loose;
        let (form, names) = self.call_as(
            if is_free { Viewer::Module(callable.module) } else { Viewer::Caller },
            callable,
            substitution,
        )?;
        let is_built = self.reaches(&form, Recipe::is_built);
        let any_state = is_built.then(|| Some(self.any_state_call(callable, substitution).ok()?.0)).flatten();
        Ok(Call { symbol, label, form, names, any_state, aliases })
    }
}

/// Whether a trait's provided method is replaced for the type that `Self` stands for.
fn is_overridden(krate: &Crate, callable: &Callable, substitution: &Substitution) -> bool {
    let Owner::Trait(definition) = callable.owner else { return false };
    krate.implementations_of(&Name::Local(definition)).any(|implementation| {
        implementation.methods.contains(&callable.name)
            && matches(&implementation.self_type, &substitution["Self"], &mut Substitution::new())
    })
}
