//! What a crate defines: its modules, types, traits and functions, with every name resolved.
//!
//! This is a best effort, and the compiler has the last word: whatever is written from it is type-checked, so a
//! mistake here makes a function unsupported and never changes a verdict.

mod api;
mod declare;
mod items;
mod lower;
mod names;
mod spell;
mod std_names;
mod ty;

pub(crate) use items::Origin;
pub(crate) use spell::Style;
pub use spell::identifier;
pub(crate) use std_names::{OPERATORS, last_segment};
pub(crate) use ty::{Bound, GenericParameter, Generics, Name, SCALARS, Substitution, Ty};

use crate::syntax::{Anchor, Attributes, SourceFile};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct DefinitionId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ModuleId(pub(crate) usize);

#[derive(Default)]
pub(crate) struct Crate {
    pub(crate) name: String,
    pub(crate) files: Vec<SourceFile>,
    pub(crate) modules: Vec<Module>,
    pub(crate) definitions: Vec<Definition>,
    pub(crate) implementations: Vec<Implementation>,
    /// In source order within each module.
    pub(crate) callables: Vec<Callable>,
    pub(crate) statics: Vec<Static>,
    /// The symbols that `extern` blocks declare.
    pub(crate) foreign_symbols: Vec<String>,
    /// Whether any function asks a `Formatter` for its `alternate` flag.
    pub(crate) reads_alternate: bool,
    /// Whether any function asks a `Formatter` for its width, precision, fill or alignment.
    pub(crate) reads_width: bool,
    /// Whether any function asks a `Formatter` for its `+` or `0` flag.
    pub(crate) reads_sign: bool,
    /// Whether any function speaks of addresses, and so could tell that two references overlap.
    pub(crate) reads_addresses: bool,
    is_2015: bool,
    /// The crates that a path may start with, and what each is called here.
    external_crates: BTreeMap<String, names::Target>,
    /// The shortest path by which another crate can name each definition.
    exported: Paths,
    /// The types that another crate can come to hold, though it may be unable to name them.
    reachable: HashSet<DefinitionId>,
    /// The private types that another crate may hold as an `impl Trait` or a `dyn Trait`.
    veiled: HashSet<(DefinitionId, Name)>,
    implementations_of: HashMap<Name, Vec<usize>>,
}

type Paths = HashMap<DefinitionId, Vec<String>>;

pub(crate) struct Module {
    pub(crate) path: Vec<String>,
    pub(crate) parent: Option<ModuleId>,
    pub(crate) anchor: Option<Anchor>,
    /// It stands for the inside of a function or constant, which no path leads into.
    is_block: bool,
    scope: names::Scope,
    /// The path by which code here can name each definition.
    paths: OnceLock<Paths>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Visibility {
    Public,
    Within(ModuleId),
}

pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) module: ModuleId,
    pub(crate) visibility: Visibility,
    pub(crate) is_hidden: bool,
    pub(crate) documentation: String,
    pub(crate) generics: Generics,
    /// How many lifetime parameters it has.
    pub(crate) lifetimes: usize,
    pub(crate) kind: Kind,
}

pub(crate) enum Kind {
    Module(ModuleId),
    Struct(Variant),
    Enum(Vec<Variant>),
    Alias(Ty),
    /// With the attributes of each method.
    Trait(BTreeMap<String, Attributes>),
    /// A function, constant or static, or a union.
    Other,
}

pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) fields: Vec<Field>,
    pub(crate) shape: Shape,
    pub(crate) is_hidden: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Named,
    Tuple,
    Unit,
}

pub(crate) struct Field {
    /// A number, in a tuple struct.
    pub(crate) name: String,
    pub(crate) ty: Ty,
    pub(crate) visibility: Visibility,
    pub(crate) is_static: bool,
}

pub(crate) struct Implementation {
    pub(crate) generics: Generics,
    pub(crate) self_type: Ty,
    /// The trait, with the associated types as its bindings.
    pub(crate) of: Option<Bound>,
    pub(crate) methods: Vec<String>,
    /// std's own `derive` wrote it.
    pub(crate) is_derived: bool,
}

/// A function with a body, or a constant or static, which is like a function with no parameters.
#[derive(Clone)]
pub(crate) struct Callable {
    pub(crate) name: String,
    pub(crate) module: ModuleId,
    pub(crate) owner: Owner,
    pub(crate) role: Role,
    pub(crate) visibility: Visibility,
    pub(crate) is_hidden: bool,
    /// Those of its `impl` or trait, and then its own. In a trait, `Self` is one.
    pub(crate) generics: Generics,
    /// The names of the parameters that go in its turbofish.
    pub(crate) own_generics: Vec<String>,
    pub(crate) parameters: Vec<Parameter>,
    /// For a static, a reference to it.
    pub(crate) output: Ty,
    pub(crate) is_unsafe: bool,
    pub(crate) is_async: bool,
    /// It is `no_mangle` or the like.
    pub(crate) is_linkable: bool,
    /// Its body names files, the network, the clock or the environment, or it can fail for want of a processor feature.
    pub(crate) touches_world: bool,
    /// Its name or its body speaks of reserving memory.
    pub(crate) allocates: bool,
    /// The function that its body does nothing but call with the same arguments.
    pub(crate) forwards_to: Option<String>,
    /// The capitalised names that its body follows with brackets, as it would to write a struct literal.
    pub(crate) literals: BTreeSet<String>,
    /// The capitalised names in its body, if what it returns hides its type.
    pub(crate) may_return: BTreeSet<String>,
    pub(crate) documentation: String,
    pub(crate) file: usize,
    pub(crate) line: u32,
}

pub(crate) struct Static {
    pub(crate) definition: DefinitionId,
    pub(crate) ty: Ty,
    pub(crate) is_mutable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Free(DefinitionId),
    Implementation(usize),
    Trait(DefinitionId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Function,
    Constant,
    Static,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    /// `self`, an identifier, or any other pattern as it is written.
    pub(crate) name: String,
    pub(crate) ty: Ty,
    /// Its type mentions `'static`, so an argument cannot borrow from a temporary.
    pub(crate) is_static: bool,
}

impl ModuleId {
    pub(crate) const ROOT: ModuleId = ModuleId(0);
}

impl std::ops::Index<DefinitionId> for Crate {
    type Output = Definition;

    fn index(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.0]
    }
}

impl std::ops::Index<ModuleId> for Crate {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }
}

impl Crate {
    pub(crate) fn definition_ids(&self) -> impl Iterator<Item = DefinitionId> {
        (0..self.definitions.len()).map(DefinitionId)
    }

    /// A module, its parent, and so on to the root.
    pub(crate) fn ancestors(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&module| self[module].parent)
    }

    /// The module itself, or for a block the one that it is in.
    fn outside_blocks(&self, module: ModuleId) -> ModuleId {
        self.ancestors(module).find(|&module| !self[module].is_block).unwrap_or(ModuleId::ROOT)
    }

    /// The name of the function or constant that a module is within.
    pub(crate) fn enclosing_item(&self, module: ModuleId) -> Option<&String> {
        self[self.ancestors(module).find(|&module| self[module].is_block)?].path.last()
    }

    pub(crate) fn sees(&self, viewer: ModuleId, visibility: Visibility) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Within(scope) => self.ancestors(viewer).any(|module| module == scope),
        }
    }

    /// Whether everything that sees `narrow` sees `wide`.
    pub(crate) fn covers(&self, wide: Visibility, narrow: Visibility) -> bool {
        match narrow {
            Visibility::Public => wide == Visibility::Public,
            Visibility::Within(scope) => self.sees(scope, wide),
        }
    }

    /// The nearest module, from this one outwards, that generated code can be added to.
    pub(crate) fn site(&self, module: ModuleId) -> ModuleId {
        self.ancestors(module).find(|&module| self[module].anchor.is_some()).unwrap_or(ModuleId::ROOT)
    }

    pub(crate) fn implementations_of(&self, name: &Name) -> impl Iterator<Item = &Implementation> {
        self.implementations_of.get(name).into_iter().flatten().map(|&index| &self.implementations[index])
    }

    pub(crate) fn implementation(&self, callable: &Callable) -> Option<&Implementation> {
        if let Owner::Implementation(index) = callable.owner { Some(&self.implementations[index]) } else { None }
    }

    /// The trait that a method implements.
    pub(crate) fn implemented_trait(&self, callable: &Callable) -> Option<&Bound> {
        self.implementation(callable)?.of.as_ref()
    }

    /// The trait of std that a method implements, by its path after `std::`.
    pub(crate) fn std_trait(&self, callable: &Callable) -> Option<&str> {
        self.implemented_trait(callable)?.name.in_std()
    }

    /// The types of the fields of a struct or enum, with its arguments put in.
    pub(crate) fn field_types(&self, ty: &Ty) -> Vec<Ty> {
        let Some((definition, arguments)) = ty.as_local() else { return Vec::new() };
        let substitution = self[definition].generics.bind(arguments);
        self[definition].fields().map(|field| field.ty.substitute(&substitution)).collect()
    }
}

impl Definition {
    pub(crate) fn variants(&self) -> &[Variant] {
        match &self.kind {
            Kind::Struct(variant) => std::slice::from_ref(variant),
            Kind::Enum(variants) => variants,
            _ => &[],
        }
    }

    pub(crate) fn hides_fields(&self) -> bool {
        self.fields().any(|field| field.visibility != Visibility::Public)
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &Field> {
        self.variants().iter().flat_map(|variant| &variant.fields)
    }
}

impl Callable {
    /// Whether its name says that its caller must have checked its arguments.
    pub(crate) fn trusts_caller(&self) -> bool {
        !self.parameters.is_empty() && self.name.split('_').any(|word| word == "unchecked")
    }

    pub(crate) fn has_receiver(&self) -> bool {
        self.parameters.first().is_some_and(|parameter| parameter.name == "self")
    }
}
