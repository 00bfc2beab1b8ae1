//! Turns syn's types, bounds and generics into resolved ones.

use super::names::{Namespace, Target, segments};
use super::{
    Bound, Crate, DefinitionId, GenericParameter, Generics, Kind, ModuleId, Name, Substitution, Ty, identifier,
};
use crate::syntax::{folded_expression, words};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::HashMap;
use syn::ext::IdentExt;

/// Aliases that refer to one another more deeply than this are taken to be a cycle.
const MOST_ALIASES: usize = 32;

/// The syntax of each definition, which aliases, defaults and constants are read from where they are used.
pub(super) type Syntax<'a> = HashMap<DefinitionId, &'a syn::Item>;

/// Lowers the types of one item.
#[derive(Clone)]
pub(super) struct Lowerer<'a> {
    krate: &'a Crate,
    syntax: &'a Syntax<'a>,
    module: ModuleId,
    pub(super) self_type: Option<Ty>,
    /// The trait being defined or implemented, which `Self::Name` is looked up in first.
    pub(super) self_trait: Option<Bound>,
    /// Grows with each `impl Trait` that is lowered.
    pub(super) generics: Generics,
    /// Whether `'static` has been met since this was last cleared.
    pub(super) saw_static: bool,
    depth: usize,
}

impl<'a> Lowerer<'a> {
    pub(super) fn new(krate: &'a Crate, syntax: &'a Syntax<'a>, module: ModuleId) -> Lowerer<'a> {
        let generics = Generics::default();
        Lowerer { krate, syntax, module, self_type: None, self_trait: None, generics, saw_static: false, depth: 0 }
    }

    /// Brings generic parameters into scope, and gives their names.
    pub(super) fn declare(&mut self, generics: &syn::Generics) -> Vec<String> {
        let first = self.generics.parameters.len();
        for parameter in &generics.params {
            let (name, constant) = match parameter {
                syn::GenericParam::Type(parameter) => (&parameter.ident, None),
                syn::GenericParam::Const(parameter) => (&parameter.ident, Some(self.ty(&parameter.ty))),
                syn::GenericParam::Lifetime(_) => continue,
            };
            self.generics.parameters.push(GenericParameter { name: name.unraw().to_string(), constant });
        }
        self.generics.parameters[first..].iter().map(|parameter| parameter.name.clone()).collect()
    }

    /// Adds the bounds of parameters that are declared. They may mention `Self`, so that is set in between.
    pub(super) fn constrain(&mut self, generics: &syn::Generics) {
        for parameter in generics.type_params() {
            let ty = Ty::Parameter(parameter.ident.unraw().to_string());
            self.generics.predicates.push((ty.clone(), Bound::std("marker::Sized", [])));
            self.require(&ty, &parameter.bounds);
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(predicate) = predicate {
                let ty = self.ty(&predicate.bounded_ty);
                self.require(&ty, &predicate.bounds);
            }
        }
    }

    pub(super) fn ty(&mut self, ty: &syn::Type) -> Ty {
        match ty {
            syn::Type::Array(array) => Ty::Array(Box::new(self.ty(&array.elem)), Box::new(self.constant(&array.len))),
            syn::Type::Group(inner) => self.ty(&inner.elem),
            syn::Type::Paren(inner) => self.ty(&inner.elem),
            syn::Type::Never(_) => Ty::Primitive("!"),
            syn::Type::Slice(slice) => self.ty(&slice.elem).slice(),
            syn::Type::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|ty| self.ty(ty)).collect()),
            syn::Type::Reference(reference) => {
                self.saw_static |= reference.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident == "static");
                Ty::Reference { is_mutable: reference.mutability.is_some(), to: Box::new(self.ty(&reference.elem)) }
            }
            syn::Type::Ptr(pointer) => {
                let is_mutable = matches!(pointer.mutability, syn::PointerMutability::Mut(_));
                Ty::Pointer { is_mutable, to: Box::new(self.ty(&pointer.elem)) }
            }
            syn::Type::TraitObject(object) => {
                let bounds = object.bounds.iter().filter_map(|bound| match bound {
                    syn::TypeParamBound::Trait(bound) => Some(self.bound(&bound.path, None)),
                    _ => None,
                });
                Ty::Dynamic(bounds.collect())
            }
            syn::Type::ImplTrait(anonymous) => {
                let mut name = written(ty);
                while self.is_parameter(&name) {
                    name.push(' ');
                }
                self.generics.parameters.push(GenericParameter { name: name.clone(), constant: None });
                let ty = Ty::Parameter(name);
                self.generics.predicates.push((ty.clone(), Bound::std("marker::Sized", [])));
                self.require(&ty, &anonymous.bounds);
                ty
            }
            syn::Type::Path(path) => {
                self.path(path.qself.as_ref(), &path.path).unwrap_or_else(|| Ty::Other(written(ty)))
            }
            _ => Ty::Other(written(ty)),
        }
    }

    /// Lowers a trait. `subject` is the type that it bounds, which the trait's defaults may mention as `Self`.
    pub(super) fn bound(&mut self, path: &syn::Path, subject: Option<&Ty>) -> Bound {
        let name = match self.krate.resolve(self.module, &segments(path), Namespace::Types) {
            Some((Target::Local(definition), _)) => Name::Local(definition),
            Some((Target::External(path), _)) => Name::External(path),
            _ => Name::External(segments(path).join("::")),
        };
        let (mut arguments, bindings) = self.arguments(path.segments.last(), subject);
        if let Name::Local(definition) = name {
            self.add_defaults(definition, &mut arguments, subject);
        }
        Bound { name, arguments, bindings }
    }

    fn require<'b>(&mut self, ty: &Ty, bounds: impl IntoIterator<Item = &'b syn::TypeParamBound>) {
        for bound in bounds {
            match bound {
                syn::TypeParamBound::Trait(bound) if bound.maybe.is_some() => {
                    self.generics.predicates.retain(|it| *it != (ty.clone(), Bound::std("marker::Sized", [])));
                }
                syn::TypeParamBound::Trait(bound) => {
                    let bound = self.bound(&bound.path, Some(ty));
                    self.generics.predicates.push((ty.clone(), bound));
                }
                syn::TypeParamBound::Lifetime(lifetime) => self.saw_static |= lifetime.ident == "static",
                _ => {}
            }
        }
    }

    fn is_parameter(&self, name: &str) -> bool {
        self.generics.parameters.iter().any(|parameter| parameter.name == name)
    }

    fn path(&mut self, qualifier: Option<&syn::QSelf>, path: &syn::Path) -> Option<Ty> {
        let names = segments(path);
        let skipped = names.len() - path.segments.len();
        let (mut ty, mut through, taken) = if let Some(qualifier) = qualifier {
            let of = self.ty(&qualifier.ty);
            let prefix = path.segments.iter().take(qualifier.position).cloned().collect();
            let prefix = syn::Path { leading_colon: path.leading_colon, segments: prefix };
            let through = (qualifier.position > 0).then(|| self.bound(&prefix, Some(&of)));
            (of, through, qualifier.position + skipped)
        } else if names[0] == "Self" {
            (self.self_type.clone()?, self.self_trait.clone(), 1)
        } else if self.is_parameter(&names[0]) {
            (Ty::Parameter(names[0].clone()), None, 1)
        } else {
            let (target, taken) = self.krate.resolve(self.module, &names, Namespace::Types)?;
            (self.named(target, path.segments.iter().nth(taken.checked_sub(skipped + 1)?)?)?, None, taken)
        };
        for name in &names[taken..] {
            ty = Ty::Projection { of: Box::new(ty), through: through.take().map(Box::new), name: name.clone() };
        }
        Some(ty)
    }

    fn named(&mut self, target: Target, segment: &syn::PathSegment) -> Option<Ty> {
        let (mut arguments, bindings) = self.arguments(Some(segment), None);
        Some(match target {
            Target::Primitive(name) => Ty::Primitive(name),
            Target::External(path) => external(path, arguments, bindings),
            Target::Local(definition) => {
                self.add_defaults(definition, &mut arguments, None);
                match (&self.krate[definition].kind, self.syntax.get(&definition)?) {
                    (_, syn::Item::Type(alias)) => {
                        let mut inner = self.at(definition, &alias.generics)?;
                        let ty = inner.ty(&alias.ty).substitute(&inner.generics.bind(&arguments));
                        self.saw_static |= inner.saw_static;
                        ty
                    }
                    (Kind::Trait(_), _) => {
                        Ty::Dynamic(vec![Bound { name: Name::Local(definition), arguments, bindings }])
                    }
                    _ => Ty::Named(Name::Local(definition), arguments),
                }
            }
            Target::Root | Target::Variant => return None,
        })
    }

    /// A lowerer for the inside of another definition.
    fn at(&self, definition: DefinitionId, generics: &syn::Generics) -> Option<Lowerer<'a>> {
        let mut inner = Lowerer::new(self.krate, self.syntax, self.krate[definition].module);
        inner.depth = Some(self.depth + 1).filter(|&depth| depth < MOST_ALIASES)?;
        inner.declare(generics);
        Some(inner)
    }

    fn add_defaults(&self, definition: DefinitionId, arguments: &mut Vec<Ty>, subject: Option<&Ty>) -> Option<()> {
        let generics = match self.syntax.get(&definition)? {
            syn::Item::Struct(item) => &item.generics,
            syn::Item::Enum(item) => &item.generics,
            syn::Item::Type(item) => &item.generics,
            syn::Item::Trait(item) => &item.generics,
            _ => return None,
        };
        let parameters = generics.params.iter().filter(|it| !matches!(it, syn::GenericParam::Lifetime(_)));
        for parameter in parameters.skip(arguments.len()) {
            let mut inner = self.at(definition, generics)?;
            inner.self_type = Some(Ty::Parameter("Self".into()));
            let default = match parameter {
                syn::GenericParam::Type(parameter) => inner.ty(&parameter.default.as_ref()?.1),
                syn::GenericParam::Const(parameter) => inner.constant(&parameter.default.as_ref()?.1),
                syn::GenericParam::Lifetime(_) => continue,
            };
            let mut known: Substitution = inner.generics.bind(arguments);
            known.extend(subject.map(|subject| ("Self".into(), subject.clone())));
            arguments.push(default.substitute(&known));
        }
        Some(())
    }

    /// The arguments and the bindings of associated types. Within a bound, `subject` is the type that it bounds.
    fn arguments(&mut self, segment: Option<&syn::PathSegment>, subject: Option<&Ty>) -> (Vec<Ty>, Vec<(String, Ty)>) {
        let (mut arguments, mut bindings) = (Vec::new(), Vec::new());
        match segment.map(|segment| &segment.arguments) {
            Some(syn::PathArguments::AngleBracketed(list)) => {
                for argument in &list.args {
                    match argument {
                        syn::GenericArgument::Lifetime(lifetime) => self.saw_static |= lifetime.ident == "static",
                        syn::GenericArgument::Const(expression) => arguments.push(self.constant(expression)),
                        syn::GenericArgument::Type(ty) => arguments.push(match self.ty(ty) {
                            // A constant's bare name parses as a type.
                            Ty::Other(text) if matches!(ty, syn::Type::Path(_)) => {
                                self.constant_tokens(ty.to_token_stream()).unwrap_or(Ty::Other(text))
                            }
                            ty => ty,
                        }),
                        syn::GenericArgument::AssocType(it) => bindings.push((it.ident.to_string(), self.ty(&it.ty))),
                        syn::GenericArgument::Constraint(constraint) => {
                            if let Some(subject) = subject {
                                let (of, name) = (Box::new(subject.clone()), constraint.ident.to_string());
                                self.require(&Ty::Projection { of, through: None, name }, &constraint.bounds);
                            }
                        }
                        _ => {}
                    }
                }
            }
            Some(syn::PathArguments::Parenthesized(signature)) => {
                arguments.push(Ty::Tuple(signature.inputs.iter().map(|input| self.ty(&input.ty)).collect()));
                bindings.push(("Output".to_owned(), self.output(&signature.output)));
            }
            _ => {}
        }
        (arguments, bindings)
    }

    /// Lowers a return type, where `impl Trait` is no parameter and reads as `dyn Trait`.
    pub(super) fn output(&mut self, output: &syn::ReturnType) -> Ty {
        match output {
            syn::ReturnType::Default => Ty::UNIT,
            syn::ReturnType::Type(_, ty) if words(ty.to_token_stream()).contains("impl") => {
                let mut inner = self.clone();
                let mut ty = inner.ty(ty);
                // An outer one is declared before those within its bounds.
                for parameter in &inner.generics.parameters[self.generics.parameters.len()..] {
                    let own = Ty::Parameter(parameter.name.clone());
                    let bounds = inner.generics.predicates.iter().filter(|it| it.0 == own).map(|it| it.1.clone());
                    ty = ty.substitute(&[(parameter.name.clone(), Ty::Dynamic(bounds.collect()))].into());
                }
                ty
            }
            syn::ReturnType::Type(_, ty) => self.ty(ty),
        }
    }

    fn constant(&mut self, expression: &syn::Expr) -> Ty {
        self.constant_tokens(expression.to_token_stream()).unwrap_or_else(|| Ty::Other(written(expression)))
    }

    fn constant_tokens(&mut self, tokens: TokenStream) -> Option<Ty> {
        let mut paths = Vec::new();
        let text = self.respell(tokens, &mut paths);
        let bare = text.trim_matches([' ', '{', '}']);
        match &paths[..] {
            [parameter @ Ty::Parameter(_)] if bare == "#0" => Some(parameter.clone()),
            // A named number is its number, so that `[u8; LEN]` and `[u8; 4]` are seen to be one type.
            [Ty::Named(Name::Local(definition), _)] if bare == "#0" => {
                let syn::Item::Const(item) = self.syntax.get(definition)? else { return None };
                let number = syn::parse2::<syn::LitInt>(folded_expression(&item.expr));
                Some(number.map_or(Ty::Constant(text, paths), |it| Ty::Constant(it.base10_digits().into(), Vec::new())))
            }
            [] if syn::parse_str::<syn::Ident>(bare).is_ok() => None,
            _ => Some(Ty::Constant(text, paths)),
        }
    }

    /// Writes out an expression with its paths taken out, so that it can be spelt from another module.
    fn respell(&mut self, tokens: TokenStream, paths: &mut Vec<Ty>) -> String {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let is_punct = |index: usize, it| matches!(tokens.get(index), Some(TokenTree::Punct(p)) if p.as_char() == it);
        let mut text = String::new();
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            index += 1;
            match token {
                TokenTree::Ident(first) if !text.trim_end().ends_with(['.', ':']) => {
                    let mut names = vec![first.unraw().to_string()];
                    while let (true, Some(TokenTree::Ident(next))) = (is_punct(index, ':'), tokens.get(index + 2)) {
                        names.push(next.unraw().to_string());
                        index += 3;
                    }
                    match self.path_head(&names) {
                        Some((head, taken)) => {
                            text += &format!("#{}", paths.len());
                            paths.push(head);
                            names[taken..].iter().for_each(|name| text += &format!("::{}", identifier(name)));
                        }
                        None => text += &names.join("::"),
                    }
                }
                TokenTree::Group(group) => {
                    let inner = self.respell(group.stream(), paths);
                    text += &match group.delimiter() {
                        Delimiter::Parenthesis | Delimiter::None => format!("({inner})"),
                        Delimiter::Brace => format!("{{{inner}}}"),
                        Delimiter::Bracket => format!("[{inner}]"),
                    };
                }
                TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint || punct.as_char() == '-' => {
                    text.push(punct.as_char());
                    continue;
                }
                _ => text += &token.to_string(),
            }
            text.push(' ');
        }
        text.trim_end().to_owned()
    }

    fn path_head(&self, names: &[String]) -> Option<(Ty, usize)> {
        if names[0] == "Self" {
            return Some((self.self_type.clone()?, 1));
        } else if self.is_parameter(&names[0]) {
            return Some((Ty::Parameter(names[0].clone()), 1));
        }
        let resolve = |namespace| self.krate.resolve(self.module, names, namespace);
        match resolve(Namespace::Values).or_else(|| resolve(Namespace::Types))? {
            (Target::Local(definition), taken) => Some((Ty::path_of(definition), taken)),
            (Target::External(path), taken) => Some((Ty::Named(Name::External(path), Vec::new()), taken)),
            _ => None,
        }
    }
}

/// A type of another crate, with the aliases of std seen through.
fn external(path: String, mut arguments: Vec<Ty>, bindings: Vec<(String, Ty)>) -> Ty {
    let within = path.strip_prefix("std::").unwrap_or_default();
    let scalar =
        |name: &str| super::SCALARS.iter().find(|it| it.eq_ignore_ascii_case(name)).map(|it| Ty::Primitive(it));
    if let Some(integer) = within.strip_prefix("num::NonZero").and_then(scalar) {
        return Ty::std("num::NonZero", [integer]);
    }
    match within {
        "fmt::Result" => Ty::std("result::Result", [Ty::UNIT, Ty::std("fmt::Error", [])]),
        "io::Result" => Ty::std("result::Result", arguments.pop().into_iter().chain([Ty::std("io::Error", [])])),
        "primitive::str" => Ty::STR,
        // Editions before 2021 let `dyn` be left out.
        "io::Read" | "io::Write" | "io::BufRead" | "fmt::Write" | "fmt::Display" | "fmt::Debug" | "error::Error"
        | "iter::Iterator" | "ops::Fn" | "ops::FnMut" | "hash::Hasher" | "any::Any" => {
            Ty::Dynamic(vec![Bound { name: Name::External(path), arguments, bindings }])
        }
        _ => within.strip_prefix("primitive::").and_then(scalar).unwrap_or(Ty::Named(Name::External(path), arguments)),
    }
}

/// A piece of syntax as it is written, on one line.
pub(super) fn written(syntax: &impl ToTokens) -> String {
    let text =
        syn::spanned::Spanned::span(syntax).source_text().unwrap_or_else(|| syntax.to_token_stream().to_string());
    let text = if text.contains("//") { syntax.to_token_stream().to_string() } else { text };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
