//! Builds the model from a crate's syntax: first the names, then what each stands for.

use super::lower::{Lowerer, Syntax, written};
use super::names::Target;
use super::{
    Bound, Callable, Crate, DefinitionId, Field, GenericParameter, Generics, Implementation, Kind, ModuleId, Name,
    Owner, Parameter, Role, Shape, Ty, Variant, Visibility, last_segment, std_names,
};
use crate::syntax::{Attributes, Configuration, Locator, Tree, folded_block, is_built_in_derive, literal_names, words};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

/// A body with one of these words in it is not used to make inputs.
const WORLDLY_WORDS: [&str; 12] = [
    "File",
    "OpenOptions",
    "fs",
    "env",
    "stdin",
    "Command",
    "TcpStream",
    "TcpListener",
    "UdpSocket",
    "now",
    "spawn",
    "exit",
];

/// How the words start that reserve memory.
const ALLOCATING_WORDS: [&str; 10] =
    ["with_capacity", "reserve", "try_reserve", "resize", "grow", "try_grow", "vec", "from_elem", "repeat", "alloc"];

/// A body needs one of these words to get at an address. `const` is that of `as *const T`.
const ADDRESS_WORDS: [&str; 7] = ["ptr", "as_ptr", "as_ptr_range", "addr_of", "NonNull", "transmute", "const"];

/// What is known of a crate besides its syntax.
pub(crate) struct Origin<'a> {
    pub(crate) name: &'a str,
    pub(crate) is_2015: bool,
    /// The names that `--extern` gives.
    pub(crate) dependencies: &'a [String],
    pub(crate) configuration: &'a Configuration,
    /// Given where the syntax is rustc's expansion.
    pub(crate) locator: Option<&'a Locator>,
    /// Types that the user wrote as if at the crate's root. They are handed back resolved.
    pub(crate) types: &'a [syn::Type],
}

impl Crate {
    pub(crate) fn new(tree: &Tree, origin: &Origin) -> (Crate, Vec<Ty>) {
        let mut krate = Crate { name: origin.name.to_owned(), is_2015: origin.is_2015, ..Crate::default() };
        krate.files = tree.files.clone();
        for name in ["std", "core", "alloc"].into_iter().chain(origin.dependencies.iter().map(String::as_str)) {
            krate.external_crates.insert(name.to_owned(), Target::External(std_names::canonical(name)));
        }
        let (syntax, declared) = krate.declare(tree, origin.configuration);

        let mut reader = Reader { krate: &krate, syntax: &syntax, tree, origin, found: Found::default() };
        for (module, item, attributes, definition) in declared {
            reader.item(module, item, attributes, definition);
        }
        let found = reader.found;
        let types = origin.types.iter().map(|ty| Lowerer::new(&krate, &syntax, ModuleId::ROOT).ty(ty)).collect();

        for (definition, generics, kind) in found.definitions {
            (krate.definitions[definition.0].generics, krate.definitions[definition.0].kind) = (generics, kind);
        }
        for (index, implementation) in found.implementations.iter().enumerate() {
            if let Some(bound) = &implementation.of {
                krate.implementations_of.entry(bound.name.clone()).or_default().push(index);
            }
        }
        (krate.implementations, krate.callables) = (found.implementations, found.callables);
        (krate.reads_alternate, krate.reads_width) = (found.reads_alternate, found.reads_width);
        (krate.reads_sign, krate.reads_addresses) = (found.reads_sign, found.reads_addresses);
        krate.statics = found.statics;
        krate.find_public_api();
        (krate, types)
    }
}

struct Reader<'a> {
    krate: &'a Crate,
    syntax: &'a Syntax<'a>,
    tree: &'a Tree,
    origin: &'a Origin<'a>,
    found: Found,
}

#[derive(Default)]
struct Found {
    definitions: Vec<(DefinitionId, Generics, Kind)>,
    implementations: Vec<Implementation>,
    callables: Vec<Callable>,
    statics: Vec<super::Static>,
    reads_alternate: bool,
    reads_width: bool,
    reads_sign: bool,
    reads_addresses: bool,
}

/// What a function or constant takes from the item that it is in.
struct Context<'a> {
    lowerer: Lowerer<'a>,
    module: ModuleId,
    owner: Owner,
    /// The tokens of the `impl` or trait before its braces.
    header: TokenStream,
    /// Members of a trait and of its implementations are as visible as the trait.
    is_in_trait: bool,
    is_hidden: bool,
}

impl<'a> Reader<'a> {
    fn item(&mut self, module: ModuleId, item: &syn::Item, attributes: &Attributes, definition: Option<DefinitionId>) {
        let mut lowerer = Lowerer::new(self.krate, self.syntax, module);
        let context = |lowerer, owner| {
            let (header, is_hidden) = (TokenStream::new(), attributes.is_hidden);
            Context { lowerer, module, owner, header, is_in_trait: false, is_hidden }
        };
        match (item, definition) {
            (syn::Item::Fn(it), Some(id)) => {
                self.function(&context(lowerer, Owner::Free(id)), &it.vis, attributes, &it.sig, &it.block);
            }
            (syn::Item::Const(it), Some(id)) => {
                self.constant(
                    &context(lowerer, Owner::Free(id)),
                    &it.vis,
                    attributes,
                    &it.ident,
                    &it.ty,
                    Role::Constant,
                );
            }
            (syn::Item::Static(it), Some(id)) => {
                let is_mutable = !matches!(it.mutability, syn::StaticMutability::None);
                self.found.statics.push(super::Static { definition: id, ty: lowerer.clone().ty(&it.ty), is_mutable });
                if !is_mutable {
                    self.constant(
                        &context(lowerer, Owner::Free(id)),
                        &it.vis,
                        attributes,
                        &it.ident,
                        &it.ty,
                        Role::Static,
                    );
                }
            }
            (syn::Item::Type(it), Some(id)) => {
                lowerer.declare(&it.generics);
                let kind = Kind::Alias(lowerer.ty(&it.ty));
                self.found.definitions.push((id, lowerer.generics, kind));
            }
            (syn::Item::Struct(it), Some(id)) => {
                self.begin_type(&mut lowerer, id, &it.generics, attributes);
                let fields = self.fields(&mut lowerer, module, &it.fields, false);
                let kind = Kind::Struct(variant(&it.ident, &it.fields, fields, false));
                self.found.definitions.push((id, lowerer.generics, kind));
            }
            (syn::Item::Enum(it), Some(id)) => {
                self.begin_type(&mut lowerer, id, &it.generics, attributes);
                let variants = it.variants.iter().filter_map(|it| {
                    let read = Some(self.origin.configuration.read(&it.attrs)).filter(|read| !read.is_absent)?;
                    Some(variant(
                        &it.ident,
                        &it.fields,
                        self.fields(&mut lowerer, module, &it.fields, true),
                        read.is_hidden,
                    ))
                });
                let kind = Kind::Enum(variants.collect());
                self.found.definitions.push((id, lowerer.generics, kind));
            }
            (syn::Item::Trait(it), Some(id)) => self.read_trait(context(lowerer, Owner::Trait(id)), id, it),
            (syn::Item::Impl(it), _) if it.modifiers.polarity.is_none() => {
                let owner = Owner::Implementation(self.found.implementations.len());
                self.implementation(context(lowerer, owner), it, attributes);
            }
            _ => {}
        }
    }

    /// Reads a struct's or enum's generics, and adds the implementations that it derives.
    fn begin_type(&mut self, lowerer: &mut Lowerer, id: DefinitionId, generics: &syn::Generics, read: &Attributes) {
        lowerer.declare(generics);
        let self_type = Ty::Named(Name::Local(id), lowerer.generics.as_arguments());
        lowerer.self_type = Some(self_type.clone());
        lowerer.constrain(generics);
        for &name in &read.derives {
            let path = std_names::in_prelude(name)
                .unwrap_or_else(|| if name == "Hash" { "std::hash::Hash" } else { "std::fmt::Debug" }.to_owned());
            let bound = Bound { name: Name::External(path), arguments: Vec::new(), bindings: Vec::new() };
            let mut generics = lowerer.generics.clone();
            let types = lowerer.generics.parameters.iter().filter(|parameter| parameter.constant.is_none());
            generics.predicates.extend(types.map(|it| (Ty::Parameter(it.name.clone()), bound.clone())));
            if name == "Default" {
                let owner = Owner::Implementation(self.found.implementations.len());
                let default =
                    blank("default".into(), self.krate[id].module, owner, generics.clone(), self_type.clone());
                self.found.callables.push(default);
            }
            let (self_type, of) = (self_type.clone(), Some(bound));
            self.found.implementations.push(Implementation {
                generics,
                self_type,
                of,
                methods: Vec::new(),
                is_derived: true,
            });
        }
    }

    fn fields(&self, lowerer: &mut Lowerer, module: ModuleId, fields: &syn::Fields, are_public: bool) -> Vec<Field> {
        let present = fields.iter().filter(|field| self.origin.configuration.keeps(&field.attrs));
        let read = present.enumerate().map(|(index, field)| {
            lowerer.saw_static = false;
            Field {
                name: field.ident.as_ref().map_or(index.to_string(), name_of),
                ty: lowerer.ty(&field.ty),
                visibility: if are_public { Visibility::Public } else { self.krate.visibility(module, &field.vis) },
                is_static: lowerer.saw_static,
            }
        });
        read.collect()
    }

    fn read_trait(&mut self, mut context: Context<'a>, id: DefinitionId, item: &syn::ItemTrait) {
        let lowerer = &mut context.lowerer;
        lowerer.declare(&item.generics);
        let own_generics = lowerer.generics.clone();
        let bound = Bound { name: Name::Local(id), arguments: own_generics.as_arguments(), bindings: Vec::new() };
        let self_type = Ty::Parameter("Self".into());
        lowerer.generics.parameters.insert(0, GenericParameter { name: "Self".into(), constant: None });
        lowerer.generics.predicates.push((self_type.clone(), bound.clone()));
        (lowerer.self_type, lowerer.self_trait) = (Some(self_type), Some(bound));
        lowerer.constrain(&item.generics);
        let syn::ItemTrait { ident, generics, supertraits, .. } = item;
        let clause = &generics.where_clause;
        (context.header, context.is_in_trait) = (quote!(trait #ident #generics #supertraits #clause), true);

        let mut methods = std::collections::BTreeMap::new();
        for member in &item.items {
            let syn::TraitItem::Fn(method) = member else { continue };
            let attributes = self.origin.configuration.read(&method.attrs);
            if let (Some(body), false) = (&method.default, attributes.is_absent) {
                self.function(&context, &item.vis, &attributes, &method.sig, body);
            }
            if !attributes.is_absent {
                methods.insert(name_of(&method.sig.ident), attributes);
            }
        }
        self.found.definitions.push((id, own_generics, Kind::Trait(methods)));
    }

    fn implementation(&mut self, mut context: Context<'a>, item: &syn::ItemImpl, attributes: &Attributes) {
        let configuration = self.origin.configuration;
        let lowerer = &mut context.lowerer;
        lowerer.declare(&item.generics);
        let self_type = lowerer.ty(&item.self_ty);
        lowerer.self_type = Some(self_type.clone());
        let mut of = item.trait_.as_ref().map(|(path, _)| lowerer.bound(path, Some(&self_type)));
        lowerer.self_trait = of.clone();
        lowerer.constrain(&item.generics);
        for member in &item.items {
            if let (syn::ImplItem::Type(it), Some(of)) = (member, &mut of)
                && configuration.keeps(&it.attrs)
            {
                let ty = lowerer.output(&syn::ReturnType::Type(Default::default(), Box::new(it.ty.clone())));
                of.bindings.push((name_of(&it.ident), ty));
            }
        }
        let generics = lowerer.generics.clone();
        let (parameters, written_type, clause) = (&item.generics, &item.self_ty, &item.generics.where_clause);
        let written_trait = item.trait_.as_ref().map(|(path, keyword)| quote!(#path #keyword));
        context.header = quote!(impl #parameters #written_trait #written_type #clause);
        context.is_in_trait = of.is_some();

        let mut methods = Vec::new();
        for member in &item.items {
            match member {
                syn::ImplItem::Fn(it) if configuration.keeps(&it.attrs) => {
                    methods.push(name_of(&it.sig.ident));
                    self.function(&context, &it.vis, &configuration.read(&it.attrs), &it.sig, &it.block);
                }
                syn::ImplItem::Const(it) if configuration.keeps(&it.attrs) => {
                    self.constant(&context, &it.vis, &configuration.read(&it.attrs), &it.ident, &it.ty, Role::Constant);
                }
                _ => {}
            }
        }
        let std_trait = of.as_ref().and_then(|of| of.name.in_std());
        let is_kanis =
            matches!(of.as_ref().map(|of| &of.name), Some(Name::External(path)) if path.starts_with("__kani::"));
        let is_derived = attributes.is_derived
            && self.origin.locator.is_some()
            && (is_kanis || std_trait.is_some_and(|it| is_built_in_derive(last_segment(it))));
        self.found.implementations.push(Implementation { generics, self_type, of, methods, is_derived });
    }

    fn constant(
        &mut self,
        context: &Context,
        visibility: &syn::Visibility,
        attributes: &Attributes,
        name: &syn::Ident,
        ty: &syn::Type,
        role: Role,
    ) {
        let mut lowerer = context.lowerer.clone();
        let ty = lowerer.ty(ty);
        let output = if role == Role::Static { ty.shared() } else { ty };
        let callable = self.member(context, visibility, attributes, name, lowerer.generics, output);
        self.found.callables.push(Callable { role, ..callable });
    }

    fn function(
        &mut self,
        context: &Context,
        visibility: &syn::Visibility,
        attributes: &Attributes,
        signature: &syn::Signature,
        block: &syn::Block,
    ) {
        let mut lowerer = context.lowerer.clone();
        let own_generics = lowerer.declare(&signature.generics);
        lowerer.constrain(&signature.generics);
        let are_all_static = lowerer.saw_static;
        let mut parameters = Vec::new();
        for input in &signature.inputs {
            lowerer.saw_static = are_all_static;
            let (name, ty) = match input {
                syn::FnArg::Receiver(receiver) => ("self".to_owned(), receiver_type(&mut lowerer, receiver)),
                syn::FnArg::Typed(it) if !self.origin.configuration.keeps(&it.attrs) => continue,
                syn::FnArg::Typed(it) => match &*it.pat {
                    syn::Pat::Ident(name) if name.subpat.is_none() => (name.ident.to_string(), lowerer.ty(&it.ty)),
                    pattern => (written(pattern), lowerer.ty(&it.ty)),
                },
            };
            parameters.push(Parameter { name, ty, is_static: lowerer.saw_static });
        }
        let output = lowerer.output(&signature.output);
        let mut callable = self.member(context, visibility, attributes, &signature.ident, lowerer.generics, output);

        let body = folded_block(block);
        let body_words = words(body.clone());
        self.found.reads_alternate |= body_words.contains("alternate");
        self.found.reads_addresses |= ADDRESS_WORDS.iter().any(|&word| body_words.contains(word));
        self.found.reads_width |=
            parameters.iter().any(|it| matches!(it.ty.referent().as_std(), Some(("fmt::Formatter", _))))
                && ["width", "precision", "fill", "align"].iter().any(|&word| body_words.contains(word));
        self.found.reads_sign |= body_words.contains("sign_plus") || body_words.contains("sign_aware_zero_pad");
        // The engine's processor has no optional features, so a constructor that needs one would always refuse.
        let needs_processor =
            callable.output.as_std().is_some() && body_words.iter().any(|it| it.ends_with("feature_detected"));
        let module = &self.tree.modules[context.module.0];
        let locate = |name: &syn::Ident, header, text| match self.origin.locator {
            Some(locator) => locator.find(&name_of(name), &module.path, header, text),
            None => Some((module.file, name.span().start().line as u32)),
        };
        let mut text = signature.to_token_stream();
        text.extend(self.origin.locator.map(|_| body.clone()));
        let place = locate(&signature.ident, context.header.clone(), text);
        (callable.file, callable.line) = place.unwrap_or((module.file, module.line));
        let allocates = body_words
            .iter()
            .chain([&callable.name])
            .any(|word| ALLOCATING_WORDS.iter().any(|it| word.starts_with(it)));
        let hides_type = callable.output.dynamic_bounds().next().is_some();
        let may_return =
            body_words.iter().filter(|it| hides_type && it.starts_with(char::is_uppercase)).cloned().collect();
        let forwards_to = forwarded(&body, &parameters);
        self.found.callables.push(Callable {
            forwards_to,
            own_generics,
            parameters,
            is_unsafe: matches!(signature.safety, syn::Safety::Unsafe(_)),
            is_async: signature.asyncness.is_some(),
            touches_world: needs_processor || WORLDLY_WORDS.iter().any(|&word| body_words.contains(word)),
            allocates,
            literals: literal_names(body),
            may_return,
            is_linkable: attributes.is_linkable,
            ..callable
        });
    }

    fn member(
        &self,
        context: &Context,
        visibility: &syn::Visibility,
        attributes: &Attributes,
        name: &syn::Ident,
        generics: Generics,
        output: Ty,
    ) -> Callable {
        let mut callable = blank(name_of(name), context.module, context.owner, generics, output);
        if !context.is_in_trait {
            callable.visibility = self.krate.visibility(context.module, visibility);
        } else if let Some(Name::Local(id)) = context.lowerer.self_trait.as_ref().map(|bound| &bound.name) {
            callable.visibility = self.krate[*id].visibility;
        }
        callable.is_hidden = context.is_hidden || attributes.is_hidden;
        callable.documentation.clone_from(&attributes.documentation);
        callable
    }
}

/// A public function with no parameters.
fn blank(name: String, module: ModuleId, owner: Owner, generics: Generics, output: Ty) -> Callable {
    Callable {
        name,
        module,
        owner,
        role: Role::Function,
        visibility: Visibility::Public,
        is_hidden: false,
        generics,
        own_generics: Vec::new(),
        parameters: Vec::new(),
        output,
        is_unsafe: false,
        is_async: false,
        touches_world: false,
        allocates: false,
        forwards_to: None,
        literals: Default::default(),
        may_return: Default::default(),
        is_linkable: false,
        documentation: String::new(),
        file: 0,
        line: 0,
    }
}

/// The name of the function or constant, if a body is only `Type::name(parameters)`, `Type::NAME` or `text.parse()`.
fn forwarded(body: &TokenStream, parameters: &[Parameter]) -> Option<String> {
    const LONGEST: usize = 8;
    let is_parameter = |argument: &syn::Expr, parameter: &Parameter| matches!(argument, syn::Expr::Path(it) if it.path.is_ident(&parameter.name));
    let member = |path: &syn::Expr| match path {
        syn::Expr::Path(it) if it.path.segments.len() == 2 => Some(name_of(&it.path.segments[1].ident)),
        _ => None,
    };
    let is_short = body.clone().into_iter().nth(LONGEST).is_none();
    match (is_short.then(|| syn::parse2(body.clone()).ok())??, parameters) {
        (syn::Expr::MethodCall(call), [text]) if call.method == "parse" && is_parameter(&call.receiver, text) => {
            Some("from_str".into())
        }
        (syn::Expr::Call(call), _) if call.args.len() == parameters.len() => member(&call.func)
            .filter(|_| call.args.iter().zip(parameters).all(|(argument, it)| is_parameter(argument, it))),
        (path, []) => member(&path),
        _ => None,
    }
}

fn receiver_type(lowerer: &mut Lowerer, receiver: &syn::Receiver) -> Ty {
    let own = lowerer.self_type.clone().unwrap_or_else(|| Ty::Other("Self".into()));
    match &receiver.kind {
        syn::ReceiverKind::Value => own,
        syn::ReceiverKind::Reference(_, lifetime, mutability) => {
            lowerer.saw_static |= lifetime.as_ref().is_some_and(|lifetime| lifetime.ident == "static");
            Ty::Reference { is_mutable: mutability.is_some(), to: Box::new(own) }
        }
        syn::ReceiverKind::Typed(_, ty) => lowerer.ty(ty),
        _ => Ty::Other(written(receiver)),
    }
}

pub(super) fn variant(name: &syn::Ident, written: &syn::Fields, fields: Vec<Field>, is_hidden: bool) -> Variant {
    let shape = match written {
        syn::Fields::Named(_) => Shape::Named,
        syn::Fields::Unnamed(_) => Shape::Tuple,
        syn::Fields::Unit => Shape::Unit,
    };
    Variant { name: name_of(name), fields, shape, is_hidden }
}

pub(super) fn name_of(name: &syn::Ident) -> String {
    name.unraw().to_string()
}
