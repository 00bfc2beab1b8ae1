//! Gives each item of a crate its name, before anything is known of what it stands for.

use super::items::{name_of, variant};
use super::lower::Syntax;
use super::names::{Import, Namespace, Target};
use super::{Crate, Definition, DefinitionId, Generics, Kind, Module, ModuleId, std_names};
use crate::syntax::{Attributes, Configuration, Tree};

type Declared<'t> = (ModuleId, &'t syn::Item, &'t Attributes, Option<DefinitionId>);

impl Crate {
    /// Gives every item its name and resolves the imports.
    pub(super) fn declare<'t>(
        &mut self,
        tree: &'t Tree,
        configuration: &Configuration,
    ) -> (Syntax<'t>, Vec<Declared<'t>>) {
        for (index, module) in tree.modules.iter().enumerate() {
            let (path, parent, anchor) = (module.path.clone(), module.parent.map(ModuleId), module.anchor);
            let (scope, paths) = Default::default();
            self.modules.push(Module { path, parent, anchor, is_block: module.is_block, scope, paths });
            if let (Some(parent), Some(name)) = (parent, module.path.last()) {
                let attributes = Attributes { is_hidden: module.is_hidden, ..Attributes::default() };
                let kind = Kind::Module(ModuleId(index));
                self.define(parent, name.clone(), Namespace::Types, &module.visibility, &attributes, kind);
            }
        }
        let (mut syntax, mut declared, mut imports) = (Syntax::new(), Vec::new(), Vec::new());
        for (module, items) in tree.modules.iter().enumerate().map(|(index, module)| (ModuleId(index), &module.items)) {
            for (item, attributes) in items {
                let named = match item {
                    syn::Item::Struct(it) => Some((&it.ident, Namespace::Types, &it.vis, Kind::Other)),
                    syn::Item::Union(it) => Some((&it.ident, Namespace::Types, &it.vis, Kind::Other)),
                    syn::Item::Type(it) => Some((&it.ident, Namespace::Types, &it.vis, Kind::Other)),
                    syn::Item::Trait(it) => {
                        Some((&it.ident, Namespace::Types, &it.vis, Kind::Trait(Default::default())))
                    }
                    syn::Item::Enum(it) => {
                        let variants = it.variants.iter().map(|it| variant(&it.ident, &it.fields, Vec::new(), false));
                        Some((&it.ident, Namespace::Types, &it.vis, Kind::Enum(variants.collect())))
                    }
                    syn::Item::Fn(it) => Some((&it.sig.ident, Namespace::Values, &it.vis, Kind::Other)),
                    syn::Item::Const(it) if it.ident != "_" => {
                        Some((&it.ident, Namespace::Values, &it.vis, Kind::Other))
                    }
                    syn::Item::Static(it) => Some((&it.ident, Namespace::Values, &it.vis, Kind::Other)),
                    syn::Item::Use(it) => {
                        Import::list(it, module, self.visibility(module, &it.vis), &mut imports);
                        None
                    }
                    syn::Item::ExternCrate(it) => {
                        self.declare_crate(module, it);
                        None
                    }
                    syn::Item::ForeignMod(block) => {
                        self.foreign_symbols.extend(block.items.iter().filter_map(|item| match item {
                            syn::ForeignItem::Fn(it) if configuration.keeps(&it.attrs) => Some(name_of(&it.sig.ident)),
                            syn::ForeignItem::Static(it) if configuration.keeps(&it.attrs) => Some(name_of(&it.ident)),
                            _ => None,
                        }));
                        None
                    }
                    _ => None,
                };
                let definition = named.map(|(name, namespace, visibility, kind)| {
                    self.define(module, name_of(name), namespace, visibility, attributes, kind)
                });
                if let (
                    Some(id),
                    syn::Item::Struct(syn::ItemStruct { generics, .. })
                    | syn::Item::Enum(syn::ItemEnum { generics, .. }),
                ) = (definition, item)
                {
                    self.definitions[id.0].lifetimes = generics.lifetimes().count();
                }
                syntax.extend(definition.map(|definition| (definition, item)));
                declared.push((module, item, attributes, definition));
            }
        }
        self.resolve_imports(&imports);
        (syntax, declared)
    }

    fn define(
        &mut self,
        module: ModuleId,
        name: String,
        namespace: Namespace,
        visibility: &syn::Visibility,
        attributes: &Attributes,
        kind: Kind,
    ) -> DefinitionId {
        let (id, visibility) = (DefinitionId(self.definitions.len()), self.visibility(module, visibility));
        if !matches!(kind, Kind::Module(inner) if self[inner].is_block) {
            self.modules[module.0].scope.names.insert((name.clone(), namespace), (Target::Local(id), visibility));
        }
        let (is_hidden, documentation) = (attributes.is_hidden, attributes.documentation.clone());
        let generics = Generics::default();
        self.definitions.push(Definition {
            name,
            module,
            visibility,
            is_hidden,
            documentation,
            generics,
            lifetimes: 0,
            kind,
        });
        id
    }

    fn declare_crate(&mut self, module: ModuleId, item: &syn::ItemExternCrate) {
        let name = name_of(item.rename.as_ref().map_or(&item.ident, |(_, name)| name));
        let external = Target::External(std_names::canonical(&name_of(&item.ident)));
        let target = if item.ident == "self" { Target::Root } else { external };
        if module == ModuleId::ROOT {
            self.external_crates.insert(name.clone(), target.clone());
        }
        let visibility = self.visibility(module, &item.vis);
        self.modules[module.0].scope.names.insert((name, Namespace::Types), (target, visibility));
    }
}
