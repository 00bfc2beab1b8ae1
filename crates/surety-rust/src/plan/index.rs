//! Which of a crate's structs must be built through functions, and which functions are fit for that.

use super::Scope;
use super::inputs::{Planner, Viewer};
use super::steps::subject;
use crate::generics::normalise;
use crate::model::{Callable, Crate, DefinitionId, Role, Ty, Visibility};
use std::collections::{BTreeSet, HashMap, HashSet};

/// For each of the crate's types, the functions and constants that mention it.
pub(super) struct Index {
    pub(super) returning: HashMap<DefinitionId, Vec<usize>>,
    pub(super) taking: HashMap<DefinitionId, Vec<usize>>,
    /// The types that have each in a public field.
    pub(super) containing: HashMap<DefinitionId, Vec<DefinitionId>>,
    /// The structs that some function makes with a literal, though it is not theirs and does not return them.
    written_freely: HashSet<String>,
}

impl Index {
    pub(super) fn new(krate: &Crate) -> Index {
        let (mut returning, mut taking) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        let mut written_freely = HashSet::new();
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
            let inputs = callable.parameters.iter().filter_map(|parameter| subject(&parameter.ty).as_local());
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
            for inner in public.flat_map(|field| field.ty.definitions()).collect::<BTreeSet<_>>() {
                containing.entry(inner).or_default().push(container);
            }
        }
        Index { returning, taking, containing, written_freely }
    }
}

impl<'a> Planner<'a> {
    /// Whether a type is made through its functions, and not by filling its fields.
    pub(super) fn is_built(&self, definition: DefinitionId, viewer: Viewer) -> bool {
        let (krate, own) = (self.krate, &self.krate[definition]);
        let is_seen = match viewer {
            Viewer::Caller => false,
            Viewer::Module(module) => own.fields().all(|field| krate.sees(module, field.visibility)),
            Viewer::AllSeeing => true,
        };
        if is_seen || !own.hides_fields() {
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

    pub(super) fn mentioning(
        &self,
        map: &'a HashMap<DefinitionId, Vec<usize>>,
        definition: DefinitionId,
    ) -> impl Iterator<Item = &'a Callable> + use<'a> {
        let callables = &self.krate.callables;
        map.get(&definition).into_iter().flatten().map(move |&index| &callables[index])
    }

    /// Whether a function is one that the users of a type are meant to call, and that the engine can follow.
    pub(super) fn is_offered(&self, callable: &Callable, definition: DefinitionId) -> bool {
        let is_path = |ty: &Ty| matches!(ty.as_std(), Some(("path::Path" | "path::PathBuf", _)));
        let bounds = callable.generics.predicates.iter().flat_map(|(_, bound)| bound.types());
        let takes_path = callable.parameters.iter().map(|it| &it.ty).chain(bounds).flat_map(Ty::walk).any(is_path);
        let is_visible = match self.scope {
            Scope::Public => self.krate.is_public(callable) && !callable.is_hidden && !self.krate.is_hook(callable),
            _ => self.krate.covers(callable.visibility, self.krate[definition].visibility),
        };
        is_visible && !callable.touches_world && (!takes_path || self.holds_path(definition))
    }

    fn holds_path(&self, definition: DefinitionId) -> bool {
        let mut types = self.krate[definition].fields().flat_map(|field| field.ty.walk());
        types.any(|ty| ty.as_std().is_some_and(|(path, _)| path.starts_with("path::")))
    }
}
