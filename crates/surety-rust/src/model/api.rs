//! What other crates can use, and what each function is called.

use super::names::Target;
use super::{Callable, Crate, DefinitionId, Kind, ModuleId, Name, Owner, Paths, Style, Ty, Visibility};
use crate::syntax::Attributes;
use std::collections::{BTreeSet, HashSet, VecDeque};

impl Crate {
    pub(super) fn find_public_api(&mut self) {
        self.exported = self.find_paths(|visibility| visibility == Visibility::Public);
        self.reachable = self.exported.keys().copied().collect();
        loop {
            let outputs = self.callables.iter().filter(|it| self.is_public(it)).flat_map(handed_out);
            let implementations = self.implementations.iter().filter(|it| self.is_held(&it.self_type));
            let associated = implementations.flat_map(|it| &it.of).filter(|of| self.is_nameable(&of.name));
            let held = self.reachable.iter().map(|&definition| &self[definition]);
            let fields = held.clone().flat_map(|it| it.fields()).filter(|it| it.visibility == Visibility::Public);
            let aliased = held.filter_map(|it| if let Kind::Alias(ty) = &it.kind { Some(ty) } else { None });
            let types =
                outputs.chain(associated.flat_map(|of| of.types())).chain(fields.map(|it| &it.ty)).chain(aliased);
            let new: Vec<_> = types.flat_map(Ty::definitions).filter(|it| !self.reachable.contains(it)).collect();
            if new.is_empty() {
                break;
            }
            self.reachable.extend(new);
        }
        self.veiled = self.find_veiled();
    }

    /// Whether a function is a trait's method that another crate can call only on a value whose type is hidden.
    pub(crate) fn is_veiled(&self, callable: &Callable) -> bool {
        let pair = self.implementation(callable).and_then(|it| Some((it.self_type.as_local()?.0, it.of.clone()?.name)));
        pair.is_some_and(|pair| self.veiled.contains(&pair))
    }

    /// The types that another crate can hold, and that own a value of this private type, in the order of definition.
    pub(crate) fn owners(&self, private: DefinitionId) -> Vec<DefinitionId> {
        let (mut pending, mut seen) = (vec![private], BTreeSet::new());
        while let Some(inner) = pending.pop() {
            let holds = |outer: &DefinitionId| self[*outer].fields().any(|it| owns(&it.ty, inner));
            let outers: Vec<_> = self.definition_ids().filter(holds).filter(|&outer| seen.insert(outer)).collect();
            pending.extend(outers.into_iter().filter(|outer| !self.reachable.contains(outer)));
        }
        seen.into_iter().filter(|outer| self.reachable.contains(outer)).collect()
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

    /// A function's own documentation, its trait method's, its type's and that of a method that it stands for.
    pub(crate) fn documentation(&self, callable: &Callable) -> Vec<String> {
        let of_method = self.declaration(callable).map(|attributes| &attributes.documentation);
        let own_type = self.implementation(callable).and_then(|it| it.self_type.referent().as_local());
        let of_type = own_type.map(|(definition, _)| &self[definition].documentation);
        let all = [Some(&callable.documentation), of_method, of_type, self.namesake_documentation(callable)]
            .into_iter()
            .flatten();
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

    /// Any implementor may stand for one of the crate's own traits. For another trait, the body must name it.
    fn find_veiled(&self) -> HashSet<(DefinitionId, Name)> {
        let mut veiled = HashSet::new();
        for callable in self.callables.iter().filter(|it| self.is_public(it)) {
            for bound in handed_out(callable).flat_map(Ty::dynamic_bounds) {
                let implementors = self.implementations_of(&bound.name).filter_map(|it| it.self_type.as_local());
                let private = implementors.map(|it| it.0).filter(|it| !self.reachable.contains(it));
                let meant = private
                    .filter(|&it| bound.name.as_local().is_some() || callable.may_return.contains(&self[it].name));
                veiled.extend(meant.map(|definition| (definition, bound.name.clone())));
            }
        }
        veiled
    }

    /// That of the method, if a free function says only to see the method of its own name, as in "see `Roots::sqrt`".
    fn namesake_documentation(&self, callable: &Callable) -> Option<&String> {
        let (Owner::Free(_), Some((before, _))) =
            (callable.owner, callable.documentation.split_once(&format!("::{}", callable.name)))
        else {
            return None;
        };
        let mut words = before.rsplit(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
        let owner = words.next().filter(|_| words.next().is_some_and(|word| word.eq_ignore_ascii_case("see")))?;
        let declared = self.definitions.iter().find_map(|definition| match &definition.kind {
            Kind::Trait(methods) if definition.name == owner => Some(&methods.get(&callable.name)?.documentation),
            _ => None,
        });
        let is_meant = |other: &&Callable| {
            let own_type = self.implementation(other).and_then(|it| it.self_type.as_local());
            other.name == callable.name && own_type.is_some_and(|(definition, _)| self[definition].name == owner)
        };
        declared.or_else(|| Some(&self.callables.iter().find(is_meant)?.documentation))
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

/// The types that a function gives its caller: by returning them, or by passing them to a closure.
fn handed_out(callable: &Callable) -> impl Iterator<Item = &Ty> {
    let dynamic = callable.parameters.iter().flat_map(|parameter| parameter.ty.dynamic_bounds());
    let bounds = callable.generics.predicates.iter().map(|(_, bound)| bound).chain(dynamic);
    bounds.flat_map(|bound| bound.as_function().unwrap_or_default()).chain([&callable.output])
}

/// Whether dropping a value of this type may drop one of `definition`.
fn owns(ty: &Ty, definition: DefinitionId) -> bool {
    ty.as_local().is_some_and(|(own, _)| own == definition)
        || !matches!(ty, Ty::Reference { .. }) && ty.children().into_iter().any(|child| owns(child, definition))
}
