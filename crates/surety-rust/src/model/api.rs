//! What other crates can use, and what each function is called.

use super::names::Target;
use super::{Callable, Crate, DefinitionId, Kind, ModuleId, Name, Owner, Paths, Style, Ty, Visibility};
use crate::syntax::Attributes;
use std::collections::{HashSet, VecDeque};

impl Crate {
    pub(super) fn find_public_api(&mut self) {
        self.exported = self.find_paths(|visibility| visibility == Visibility::Public);
        self.reachable = self.exported.keys().copied().collect();
        loop {
            let outputs = self.callables.iter().filter(|it| self.is_public(it)).map(|callable| &callable.output);
            let implementations = self.implementations.iter().filter(|it| self.is_held(&it.self_type));
            let associated = implementations.flat_map(|it| &it.of).filter(|of| self.is_nameable(&of.name));
            let held = self.reachable.iter().map(|&definition| &self[definition]);
            let fields = held.clone().flat_map(|it| it.fields()).filter(|it| it.visibility == Visibility::Public);
            let aliased = held.filter_map(|it| if let Kind::Alias(ty) = &it.kind { Some(ty) } else { None });
            let types =
                outputs.chain(associated.flat_map(|of| of.types())).chain(fields.map(|it| &it.ty)).chain(aliased);
            let new: Vec<_> = types.flat_map(Ty::definitions).filter(|it| !self.reachable.contains(it)).collect();
            if new.is_empty() {
                return;
            }
            self.reachable.extend(new);
        }
    }

    /// Whether another crate can call a function, or read a constant.
    pub(crate) fn is_public(&self, callable: &Callable) -> bool {
        match callable.owner {
            Owner::Free(definition) | Owner::Trait(definition) => self.exported.contains_key(&definition),
            Owner::Implementation(index) => {
                let implementation = &self.implementations[index];
                callable.visibility == Visibility::Public
                    && self.is_held(&implementation.self_type)
                    && implementation.of.iter().all(|of| {
                        self.is_nameable(&of.name) && of.arguments.iter().all(|argument| self.is_held(argument))
                    })
            }
        }
    }

    /// Whether a method's trait hides it. That marks a hook for the trait's other methods, which keep its contract.
    pub(crate) fn is_hook(&self, callable: &Callable) -> bool {
        self.declaration(callable).is_some_and(|attributes| attributes.is_hidden)
    }

    /// Whether another crate can come to hold a value of this type.
    pub(crate) fn is_held(&self, ty: &Ty) -> bool {
        ty.definitions().all(|definition| self.reachable.contains(&definition) || self.is_value(definition))
    }

    /// The function's name in results. With `is_public`, its items go by the paths that other crates use.
    pub(crate) fn display_name(&self, callable: &Callable, is_public: bool) -> String {
        let path = |definition: DefinitionId| {
            let exported = self.exported.get(&definition).filter(|_| is_public);
            exported.cloned().unwrap_or_else(|| self.defining_path(definition)).join("::")
        };
        let implementation = match callable.owner {
            Owner::Free(definition) => return path(definition),
            Owner::Trait(definition) => return format!("{}::{}", path(definition), callable.name),
            Owner::Implementation(index) => &self.implementations[index],
        };
        let own = match implementation.self_type.as_local() {
            Some((definition, arguments)) if arguments.iter().all(|it| matches!(it, Ty::Parameter(_))) => {
                path(definition)
            }
            Some((definition, _)) => {
                let short = self.spell(&implementation.self_type, Style::Short);
                format!("{}{}", path(definition), &short[short.find('<').unwrap_or(short.len())..])
            }
            None => self.spell(&implementation.self_type, Style::Short),
        };
        match &implementation.of {
            Some(of) => format!("<{own} as {}>::{}", self.spell(&of.as_path(), Style::Short), callable.name),
            None => format!("{own}::{}", callable.name),
        }
    }

    /// A function's own documentation, its trait method's and its type's.
    pub(crate) fn documentation(&self, callable: &Callable) -> Vec<String> {
        let of_method = self.declaration(callable).map(|attributes| &attributes.documentation);
        let own_type = self.implementation(callable).and_then(|it| it.self_type.referent().as_local());
        let of_type = own_type.map(|(definition, _)| &self[definition].documentation);
        let all = [Some(&callable.documentation), of_method, of_type].into_iter().flatten();
        all.filter(|text| !text.trim().is_empty()).cloned().collect()
    }

    /// The path by which code in `module` can name a definition. One that other crates can use is preferred.
    pub(crate) fn path_from(&self, module: ModuleId, definition: DefinitionId) -> Option<&[String]> {
        let own = || self[module].paths.get_or_init(|| self.find_paths(|it| self.sees(module, it))).get(&definition);
        self.exported.get(&definition).or_else(own).map(Vec::as_slice)
    }

    pub(super) fn defining_path(&self, definition: DefinitionId) -> Vec<String> {
        [&self[self[definition].module].path[..], std::slice::from_ref(&self[definition].name)].concat()
    }

    /// The attributes that a method has in the crate's own trait that declares it.
    fn declaration(&self, callable: &Callable) -> Option<&Attributes> {
        let Kind::Trait(methods) = &self[self.implemented_trait(callable)?.name.as_local()?].kind else { return None };
        methods.get(&callable.name)
    }

    fn is_nameable(&self, name: &Name) -> bool {
        name.as_local().is_none_or(|definition| self.exported.contains_key(&definition))
    }

    /// Whether this is a constant or the like, as the length of an array may mention.
    fn is_value(&self, definition: DefinitionId) -> bool {
        matches!(self[definition].kind, Kind::Other)
    }

    /// The shortest path to each definition through names that pass the test. Hidden modules are tried last.
    fn find_paths(&self, is_visible: impl Fn(Visibility) -> bool) -> Paths {
        let mut paths = Paths::new();
        let mut seen = HashSet::from([ModuleId::ROOT]);
        let (mut pending, mut hidden) = (VecDeque::from([(ModuleId::ROOT, Vec::new())]), VecDeque::new());
        while let Some((module, prefix)) = pending.pop_front().or_else(|| hidden.pop_front()) {
            for ((name, _), (target, visibility)) in &self[module].scope.names {
                let (&Target::Local(definition), true) = (target, is_visible(*visibility)) else { continue };
                let path = [&prefix[..], std::slice::from_ref(name)].concat();
                if let Some(inner) = self.as_module(target).filter(|&inner| seen.insert(inner)) {
                    let is_roundabout = self[definition].is_hidden || name == "prelude";
                    if is_roundabout { &mut hidden } else { &mut pending }.push_back((inner, path.clone()));
                }
                // A definition's own name is better than another of the same length.
                let known = paths.entry(definition).or_insert_with(|| path.clone());
                if known.len() == path.len() && path == self.defining_path(definition) {
                    *known = path;
                }
            }
        }
        paths
    }
}
