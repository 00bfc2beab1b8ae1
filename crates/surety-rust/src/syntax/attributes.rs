//! Reads attributes, under the conditions that a compilation sets.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;
use syn::punctuated::Punctuated;
use syn::{Meta, Token};

/// The attributes that the compiler itself knows. Any other may be a macro that rewrites its item.
const BUILT_IN: &str = "allow warn deny forbid expect inline cold must_use deprecated repr non_exhaustive \
    link link_name link_section track_caller target_feature macro_use macro_export used unsafe rustfmt \
    clippy diagnostic global_allocator panic_handler ignore should_panic no_implicit_prelude";

const BUILT_IN_DERIVES: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

/// The options that `cfg` finds set.
#[derive(Clone, Debug)]
pub(crate) struct Configuration(Option<BTreeSet<String>>);

/// What an item's attributes say, once `cfg_attr` is resolved.
#[derive(Debug, Default)]
pub(crate) struct Attributes {
    /// The item is not part of this compilation.
    pub(crate) is_absent: bool,
    pub(crate) documentation: String,
    pub(crate) is_hidden: bool,
    pub(crate) is_derived: bool,
    /// It has a symbol that code in any language can link to.
    pub(crate) is_linkable: bool,
    /// The traits of std that are derived.
    pub(crate) derives: Vec<&'static str>,
    pub(crate) path: Option<String>,
    pub(crate) has_macro: bool,
}

impl Configuration {
    /// Takes options as `rustc --print=cfg` lists them, or as `--cfg` does.
    pub(crate) fn new<'a>(options: impl IntoIterator<Item = &'a str>) -> Configuration {
        let tidy = |option: &str| match option.split_once('=') {
            Some((name, value)) => format!("{}={}", name.trim(), value.trim()),
            None => option.trim().to_owned(),
        };
        Configuration(Some(options.into_iter().map(tidy).chain(["true".to_owned()]).collect()))
    }

    /// For expanded code, where every condition that is left has held.
    pub(crate) fn everything() -> Configuration {
        Configuration(None)
    }

    pub(crate) fn read(&self, attributes: &[syn::Attribute]) -> Attributes {
        let mut read = Attributes::default();
        attributes.iter().for_each(|attribute| self.apply(&attribute.meta, &mut read));
        read
    }

    pub(crate) fn keeps(&self, attributes: &[syn::Attribute]) -> bool {
        !self.read(attributes).is_absent
    }

    fn apply(&self, meta: &Meta, read: &mut Attributes) {
        let Some(name) = meta.path().segments.first().map(|segment| segment.ident.to_string()) else { return };
        match (name.as_str(), meta) {
            ("test" | "bench", _) => read.is_absent = true,
            ("no_mangle" | "export_name", _) => read.is_linkable = true,
            ("unsafe", Meta::List(list)) => list.parse_args().iter().for_each(|meta| self.apply(meta, read)),
            ("automatically_derived", _) => read.is_derived = true,
            ("cfg", Meta::List(list)) => read.is_absent |= !split(list.tokens.clone()).iter().all(|it| self.holds(it)),
            ("cfg_attr", Meta::List(list)) => {
                let parts = split(list.tokens.clone());
                if parts.first().is_some_and(|condition| self.holds(condition)) {
                    let metas =
                        parts.into_iter().skip(1).filter_map(|part| syn::parse2(part.into_iter().collect()).ok());
                    metas.for_each(|meta| self.apply(&meta, read));
                }
            }
            ("doc", Meta::List(list)) => read.is_hidden |= super::words(list.tokens.clone()).contains("hidden"),
            ("doc", Meta::NameValue(pair)) => match string(&pair.value) {
                Some(text) => read.documentation += &format!("{}\n", text.strip_prefix(' ').unwrap_or(&text)),
                None => read.has_macro = true,
            },
            ("path", Meta::NameValue(pair)) => read.path = string(&pair.value),
            ("derive", Meta::List(list)) => {
                for path in
                    list.parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated).unwrap_or_default()
                {
                    match BUILT_IN_DERIVES.iter().find(|name| path.is_ident(name)) {
                        Some(name) => read.derives.push(name),
                        None => read.has_macro = true,
                    }
                }
            }
            _ => read.has_macro |= !BUILT_IN.split(' ').any(|known| known == name),
        }
    }

    fn holds(&self, condition: &[TokenTree]) -> bool {
        let Some(options) = &self.0 else { return true };
        let [TokenTree::Ident(operator), TokenTree::Group(operands)] = condition else {
            return options.contains(&condition.iter().map(TokenTree::to_string).collect::<String>());
        };
        let mut values = split(operands.stream()).into_iter().map(|operand| self.holds(&operand));
        match operator.to_string().as_str() {
            "all" => values.all(|value| value),
            "any" => values.any(|value| value),
            "not" => !values.all(|value| value),
            _ => false,
        }
    }
}

/// Whether a trait is one that std's own `derive` implements.
pub(crate) fn is_built_in_derive(name: &str) -> bool {
    BUILT_IN_DERIVES.contains(&name)
}

fn split(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    tokens
        .split(|token| super::tokens::is_punct(token, ','))
        .filter(|part| !part.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}

fn string(expression: &syn::Expr) -> Option<String> {
    match expression {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}
