//! Resolves imports and paths.

use super::{Crate, DefinitionId, Kind, ModuleId, SCALARS, Visibility, std_names};
use std::collections::BTreeMap;
use syn::ext::IdentExt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Namespace {
    Types,
    Values,
}

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Root,
    Local(DefinitionId),
    External(String),
    Primitive(&'static str),
    Variant,
}

/// The names of one module.
#[derive(Default)]
pub(super) struct Scope {
    pub(super) names: BTreeMap<(String, Namespace), (Target, Visibility)>,
    /// The modules of other crates that are imported whole. What they hold is unknown.
    external_globs: Vec<String>,
}

/// One leaf of a `use` tree.
pub(super) struct Import {
    module: ModuleId,
    visibility: Visibility,
    /// A leading `::` is an empty first segment.
    path: Vec<String>,
    /// None for a glob.
    name: Option<String>,
}

impl Import {
    pub(super) fn list(item: &syn::ItemUse, module: ModuleId, visibility: Visibility, imports: &mut Vec<Import>) {
        let mut pending = vec![(item.leading_colon.iter().map(|_| String::new()).collect::<Vec<_>>(), &item.tree)];
        while let Some((mut path, tree)) = pending.pop() {
            let (last, name) = match tree {
                syn::UseTree::Path(step) => {
                    path.push(step.ident.unraw().to_string());
                    pending.push((path, &step.tree));
                    continue;
                }
                syn::UseTree::Group(group) => {
                    pending.extend(group.items.iter().map(|tree| (path.clone(), tree)));
                    continue;
                }
                syn::UseTree::Glob(_) => {
                    imports.push(Import { module, visibility, path, name: None });
                    continue;
                }
                syn::UseTree::Name(leaf) => (&leaf.ident, None),
                syn::UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.unraw().to_string())),
            };
            if last != "self" || path.is_empty() {
                path.push(last.unraw().to_string());
            }
            let name = name.or(path.last().cloned());
            if name.as_deref() != Some("_") {
                imports.push(Import { module, visibility, path, name });
            }
        }
    }
}

pub(super) fn segments(path: &syn::Path) -> Vec<String> {
    let names = path.segments.iter().map(|segment| segment.ident.unraw().to_string());
    path.leading_colon.iter().map(|_| String::new()).chain(names).collect()
}

impl Crate {
    /// Adds what the imports bring to each scope, until none brings more.
    pub(super) fn resolve_imports(&mut self, imports: &[Import]) {
        let mut named = std::collections::HashSet::new();
        named.extend(imports.iter().filter_map(|import| Some((import.module, import.name.as_deref()?))));
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for import in imports {
                let (names, globs) = self.brought_by(import);
                let scope = &mut self.modules[import.module.0].scope;
                for (key, target, visibility) in names {
                    let is_shadowed = import.name.is_none() && named.contains(&(import.module, key.0.as_str()));
                    match scope.names.get_mut(&key) {
                        _ if is_shadowed => continue,
                        None => drop(scope.names.insert(key, (target, visibility))),
                        Some(old) if old.0 == target && old.1 != visibility && visibility == Visibility::Public => {
                            old.1 = visibility;
                        }
                        Some(_) => continue,
                    }
                    has_grown = true;
                }
                for glob in globs {
                    if !scope.external_globs.contains(&glob) {
                        scope.external_globs.push(glob);
                        has_grown = true;
                    }
                }
            }
        }
    }

    /// Resolves as much of a path as names modules and their items. Gives the number of segments that took.
    pub(super) fn resolve(&self, module: ModuleId, path: &[String], namespace: Namespace) -> Option<(Target, usize)> {
        let namespace_at = |index: usize| if index + 1 == path.len() { namespace } else { Namespace::Types };
        let (mut target, mut taken) = match path.first()?.as_str() {
            "" if self.is_2015 => (Target::Root, 1),
            "" => (self.external_crates.get(path.get(1)?)?.clone(), 2),
            "crate" => (Target::Root, 1),
            "self" | "super" => (self.module_target(self.outside_blocks(module)), 0),
            name => (self.lexical(module, name, namespace_at(0), path.len() == 1)?, 1),
        };
        while let Some(name) = path.get(taken) {
            target = match (&target, self.as_module(&target)) {
                (Target::External(prefix), _) => Target::External(std_names::canonical(&format!("{prefix}::{name}"))),
                (_, Some(_)) if name == "self" => target,
                (_, Some(inner)) if name == "super" => self.module_target(self.outside_blocks(self[inner].parent?)),
                (_, Some(inner)) => self.member(inner, name, namespace_at(taken)).or_else(|| {
                    self.external_crates.get(name).filter(|_| self.is_2015 && target == Target::Root).cloned()
                })?,
                (_, None) => break,
            };
            taken += 1;
        }
        Some((target, taken))
    }

    pub(super) fn visibility(&self, module: ModuleId, visibility: &syn::Visibility) -> Visibility {
        let module = self.outside_blocks(module);
        let syn::Visibility::Restricted(restricted) = visibility else {
            let is_public = matches!(visibility, syn::Visibility::Public(_));
            return if is_public { Visibility::Public } else { Visibility::Within(module) };
        };
        // The path names an ancestor, so it is enough to work out how deep that is.
        let here = self[module].path.len();
        let depth = segments(&restricted.path).iter().fold(None, |depth: Option<usize>, name| match name.as_str() {
            "" | "crate" => Some(0),
            "self" => depth.or(Some(here)),
            "super" => Some(depth.unwrap_or(here).saturating_sub(1)),
            _ => Some(depth.unwrap_or(0) + 1),
        });
        Visibility::Within(self.ancestors(module).find(|&it| Some(self[it].path.len()) == depth).unwrap_or(module))
    }

    /// Whether a name of the prelude means something else in this module.
    pub(crate) fn shadows(&self, module: ModuleId, name: &str) -> bool {
        [Namespace::Types, Namespace::Values].into_iter().any(|namespace| {
            let entry = self[module].scope.names.get(&(name.to_owned(), namespace));
            entry.is_some_and(|(target, _)| Some(target) != std_names::in_prelude(name).map(Target::External).as_ref())
        })
    }

    pub(super) fn as_module(&self, target: &Target) -> Option<ModuleId> {
        match target {
            Target::Root => Some(ModuleId::ROOT),
            Target::Local(id) => {
                if let Kind::Module(module) = self[*id].kind {
                    Some(module)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Modules are defined first and in order, but for the root.
    fn module_target(&self, module: ModuleId) -> Target {
        module.0.checked_sub(1).map_or(Target::Root, |index| Target::Local(DefinitionId(index)))
    }

    fn member(&self, module: ModuleId, name: &str, namespace: Namespace) -> Option<Target> {
        let scope = &self[module].scope;
        let found = scope.names.get(&(name.to_owned(), namespace)).map(|(target, _)| target.clone());
        found.or_else(|| scope.external_globs.iter().find_map(|it| std_names::in_glob(it, name)).map(Target::External))
    }

    fn lexical(&self, module: ModuleId, name: &str, namespace: Namespace, is_whole_path: bool) -> Option<Target> {
        let primitive = SCALARS.iter().chain(&["str"]).find(|&&primitive| primitive == name);
        match (self.member(module, name, namespace), primitive) {
            // After `use std::str`, the name is both a module and a type.
            (Some(target), Some(primitive))
                if is_whole_path && (self.as_module(&target).is_some() || matches!(target, Target::External(_))) =>
            {
                Some(Target::Primitive(primitive))
            }
            (Some(target), _) => Some(target),
            (None, _) if self[module].is_block => self.lexical(self[module].parent?, name, namespace, is_whole_path),
            (None, _) if namespace == Namespace::Values => None,
            (None, Some(primitive)) => Some(Target::Primitive(primitive)),
            (None, None) => {
                self.external_crates.get(name).cloned().or(std_names::in_prelude(name).map(Target::External))
            }
        }
    }

    /// The names and the external globs that an import brings, as far as is known yet.
    #[allow(clippy::type_complexity)]
    fn brought_by(&self, import: &Import) -> (Vec<((String, Namespace), Target, Visibility)>, Vec<String>) {
        let mut path = import.path.clone();
        if self.is_2015 && !path.first().is_some_and(|first| ["", "crate", "self", "super"].contains(&first.as_str())) {
            path.insert(0, String::new());
        }
        let resolve = |namespace| {
            let (target, taken) = self.resolve(import.module, &path, namespace)?;
            Some(if taken == path.len() { target } else { Target::Variant })
        };
        if let Some(name) = &import.name {
            let named = |namespace| Some(((name.clone(), namespace), resolve(namespace)?, import.visibility));
            return ([Namespace::Types, Namespace::Values].into_iter().filter_map(named).collect(), Vec::new());
        }
        let Some(target) = resolve(Namespace::Types) else { return Default::default() };
        match (self.as_module(&target), target) {
            (Some(module), _) => {
                let scope = &self[module].scope;
                let seen = scope.names.iter().filter(|(_, (_, visibility))| self.sees(import.module, *visibility));
                let narrower = |own| if self.covers(own, import.visibility) { import.visibility } else { own };
                let names = seen.map(|(key, (target, own))| (key.clone(), target.clone(), narrower(*own)));
                (names.collect(), scope.external_globs.clone())
            }
            (_, Target::External(path)) => (Vec::new(), vec![path]),
            (_, Target::Local(id)) => {
                let names = self[id].variants().iter().map(|variant| &variant.name);
                (
                    names.map(|name| ((name.clone(), Namespace::Values), Target::Variant, import.visibility)).collect(),
                    Vec::new(),
                )
            }
            _ => Default::default(),
        }
    }
}
