//! The rules for what generated code declares.
//!
//! The user's conditions are compiled beside it. A `const n`, a `fn Some`, a method `len` or an `impl PartialEq` of the
//! model's could make any of them true.

use super::{refusal, words};
use quote::ToTokens;
use std::collections::BTreeSet;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{FnArg, Ident, ImplItem, Item, ItemFn, ItemImpl, Pat, Signature};

/// The traits that may be implemented. No operator, conversion or drop calls them.
const TRAITS: &[&str] = &["Display", "Error"];

/// What a reader takes for std's, with or without an import.
#[rustfmt::skip]
const STANDARD_NAMES: &[&str] = &[
    "Arc", "AsMut", "AsRef", "BTreeMap", "BTreeSet", "BinaryHeap", "Box", "Clone", "Copy", "Cow",
    "Default", "Duration", "Eq", "Err", "From", "FromIterator", "HashMap", "HashSet", "Into", "IntoIterator", "Iterator",
    "LinkedList", "None", "Ok", "Option", "Ord", "Ordering", "ParseFloatError", "ParseIntError", "PartialEq",
    "PartialOrd", "RangeInclusive", "Rc", "RefCell", "Result", "Reverse", "Saturating", "Some", "String",
    "ToOwned", "ToString", "TryFrom", "TryInto", "Vec", "VecDeque", "Wrapping",
];

/// In a return type these stand for work that is put off until after the return, where nothing checks it.
const DEFERRING: &[&str] = &["impl", "fn", "Fn", "FnMut", "FnOnce", "Iterator", "iter", "LazyCell"];

/// What the user has asked of a file.
#[derive(Default)]
pub struct Expected {
    pub name: Option<String>,
    pub signature: Option<Signature>,
    /// Every word of the conditions and examples.
    pub words: BTreeSet<String>,
}

/// Gives the function that is to be judged.
pub fn inspect<'f>(file: &'f syn::File, expected: &Expected) -> Result<&'f ItemFn, String> {
    let function = subject(file, expected.name.as_deref())?;
    match &expected.signature {
        Some(signature) => require_signature(function, signature)?,
        None if words(function.sig.output.to_token_stream()).iter().any(|word| DEFERRING.contains(&word.as_str())) => {
            return Err(refusal(
                function.sig.output.span(),
                "the result must be a value, not a closure or an iterator",
            ));
        }
        None => {}
    }
    for item in &file.items {
        match item {
            Item::Fn(other) if std::ptr::eq(other, function) => inspect_name(&other.sig.ident, &BTreeSet::new()),
            Item::Fn(other) if other.sig.ident == "main" => Err(refusal(other.sig.span(), "`fn main` is not allowed")),
            Item::Fn(other) => inspect_name(&other.sig.ident, &expected.words),
            Item::Const(constant) => inspect_name(&constant.ident, &expected.words),
            Item::Static(variable) => inspect_name(&variable.ident, &expected.words),
            Item::Struct(declared) => inspect_type_name(&declared.ident),
            Item::Enum(declared) => inspect_type_name(&declared.ident),
            Item::Type(declared) => inspect_type_name(&declared.ident),
            Item::Impl(block) => inspect_implementation(block, &expected.words),
            Item::Use(_) => Ok(()),
            other => Err(refusal(other.span(), "an item of this kind is not allowed")),
        }?;
        refuse_inner_implementations(item)?;
    }
    Ok(function)
}

pub fn inspect_replacement<'f>(file: &'f syn::File, signature: &Signature) -> Result<&'f ItemFn, String> {
    let [item @ Item::Fn(function)] = &file.items[..] else {
        return Err(format!("give the function `{}` alone; imports and helpers go inside its body", signature.ident));
    };
    require_signature(function, signature)?;
    refuse_inner_implementations(item)?;
    Ok(function)
}

/// Whether two signatures are the same to a caller and to a condition, which `mut` on a parameter does not concern.
fn same_signature(left: &Signature, right: &Signature) -> bool {
    let essence = |signature: &Signature| {
        let mut signature = signature.clone();
        signature.inputs = signature.inputs.into_iter().collect();
        for input in &mut signature.inputs {
            match input {
                FnArg::Receiver(receiver) => receiver.mutability = None,
                FnArg::Typed(typed) => {
                    if let Pat::Ident(binding) = &mut *typed.pat {
                        binding.mutability = None;
                    }
                }
            }
        }
        if let Some(clause) = &mut signature.generics.where_clause {
            clause.predicates = std::mem::take(&mut clause.predicates).into_iter().collect();
        }
        signature
    };
    essence(left) == essence(right)
}

/// The function with the name that the user gave, or else the only public one, or else the only one.
fn subject<'f>(file: &'f syn::File, name: Option<&str>) -> Result<&'f ItemFn, String> {
    let functions =
        file.items.iter().filter_map(|item| if let Item::Fn(function) = item { Some(function) } else { None });
    let functions: Vec<&ItemFn> = functions.collect();
    let (public, private): (Vec<&ItemFn>, Vec<&ItemFn>) =
        functions.iter().partition(|function| !matches!(function.vis, syn::Visibility::Inherited));
    let found = match (name, &public[..], &private[..]) {
        (Some(name), ..) => {
            let named = functions.iter().find(|function| function.sig.ident.unraw() == name);
            named.ok_or_else(|| format!("the code has no function `{name}`"))?
        }
        (None, [], []) => return Err("the code has no function".to_owned()),
        (None, [only], _) | (None, [], [only]) => only,
        (None, ..) => return Err("exactly one function must be `pub`, and its helpers private".to_owned()),
    };
    match public.iter().find(|other| !std::ptr::eq(**other, *found)) {
        Some(other) => Err(refusal(other.sig.span(), &format!("the helper `{}` must be private", other.sig.ident))),
        None => Ok(found),
    }
}

fn require_signature(function: &ItemFn, wanted: &Signature) -> Result<(), String> {
    if same_signature(&function.sig, wanted) {
        return Ok(());
    }
    Err(refusal(function.sig.span(), "the signature must be exactly the one given, with the same parameter names"))
}

fn inspect_name(name: &Ident, taken: &BTreeSet<String>) -> Result<(), String> {
    let plain = name.unraw().to_string();
    if STANDARD_NAMES.contains(&plain.as_str()) || plain.starts_with("NonZero") {
        Err(refusal(name.span(), &format!("`{plain}` would hide the standard library's; choose another name")))
    } else if taken.contains(&plain) {
        Err(refusal(name.span(), &format!("the conditions use the name `{plain}`, so the code may not define it")))
    } else {
        Ok(())
    }
}

/// The conditions may name the model's types, as in `Err(ParseError::Empty)`. A capital keeps those apart from
/// primitives and parameters.
fn inspect_type_name(name: &Ident) -> Result<(), String> {
    if !name.unraw().to_string().starts_with(|first: char| first.is_ascii_uppercase()) {
        return Err(refusal(name.span(), &format!("the name of the type `{name}` must start with a capital")));
    }
    inspect_name(name, &BTreeSet::new())
}

fn inspect_implementation(block: &ItemImpl, taken: &BTreeSet<String>) -> Result<(), String> {
    if let Some((path, _)) = &block.trait_
        && !path.segments.last().is_some_and(|last| TRAITS.iter().any(|allowed| last.ident == allowed))
    {
        return Err(refusal(path.span(), "only Display and Error may be implemented; derive other traits"));
    }
    block.items.iter().try_for_each(|member| match member {
        ImplItem::Fn(method) => inspect_name(&method.sig.ident, taken),
        ImplItem::Const(constant) => inspect_name(&constant.ident, taken),
        other => Err(refusal(other.span(), "an item of this kind is not allowed")),
    })
}

/// Every other item within a body is private to it, but an `impl` holds everywhere.
fn refuse_inner_implementations(item: &Item) -> Result<(), String> {
    struct Finder(Option<proc_macro2::Span>);

    impl Visit<'_> for Finder {
        fn visit_item(&mut self, item: &Item) {
            match item {
                Item::Impl(_) | Item::Verbatim(_) => self.0 = Some(item.span()),
                _ => syn::visit::visit_item(self, item),
            }
        }
    }

    let mut finder = Finder(None);
    syn::visit::visit_item(&mut finder, item);
    finder.0.map_or(Ok(()), |span| Err(refusal(span, "an `impl` is not allowed within another item")))
}
