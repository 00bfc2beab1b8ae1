//! The rules that hold for every token. A parser does not look into the arguments of a macro, and this does.

use super::refusal;
use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use std::collections::BTreeSet;
use syn::ext::IdentExt;

/// None reads anything as it expands, or depends on how the code is built, as `cfg` does. Those that panic are left
/// out too: `assert!(items.len() < 5000)` would pass a proof with bounds.
pub const MACROS: &[&str] = &["eprintln", "format", "matches", "println", "vec", "write", "writeln"];

/// The parts of std that only compute.
#[rustfmt::skip]
pub const LIBRARY: &[&str] = &[
    "array", "ascii", "borrow", "boxed", "cell", "char", "clone", "cmp", "collections", "convert", "default", "error",
    "f32", "f64", "fmt", "hash", "i8", "i16", "i32", "i64", "i128", "isize", "iter", "marker", "mem", "num", "ops",
    "option", "rc", "result", "slice", "str", "string", "time::Duration", "u8", "u16", "u32", "u64", "u128", "usize",
    "vec",
];

/// What else may stand before `::`, among names in lower case.
const QUALIFIERS: &[&str] =
    &["std", "core", "self", "clippy", "bool", "time", "consts", "hash_map", "hash_set", "btree_map", "btree_set"];

const DERIVES: &[&str] = &["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

/// The keywords after which `!` negates.
const BEFORE_NEGATION: &[&str] = &["break", "if", "in", "match", "mut", "return", "while"];

/// What the user wrote, in a signature or in the function under repair, and the model may therefore use too.
#[derive(Default)]
pub struct Precedent {
    /// Whole calls, since a project's macro may do anything with other arguments.
    macro_calls: BTreeSet<String>,
    /// Whole imports, and whole paths into std, such as `std::net::Ipv4Addr`.
    paths: BTreeSet<String>,
    words: BTreeSet<String>,
}

/// A token, with those around it in its group.
#[derive(Clone, Copy)]
struct Context<'t> {
    before: &'t [TokenTree],
    after: &'t [TokenTree],
    is_in_macro: bool,
}

pub fn inspect(stream: TokenStream, precedent: &Precedent) -> Result<(), String> {
    walk(stream, false, &mut |token, context| {
        let verdict = match token {
            TokenTree::Ident(word) => inspect_word(word, context, precedent),
            TokenTree::Punct(mark) if mark.as_char() == '#' => inspect_attribute(context.after),
            TokenTree::Punct(mark) if mark.as_char() == '$' => Err("`$` is not allowed".to_owned()),
            _ => Ok(()),
        };
        verdict.map_err(|what| refusal(token.span(), &what))
    })
}

/// Every identifier and keyword, at any depth, without `r#`.
pub fn words(stream: TokenStream) -> BTreeSet<String> {
    let words_of = |token| match token {
        TokenTree::Ident(word) => BTreeSet::from([word.unraw().to_string()]),
        TokenTree::Group(group) => words(group.stream()),
        _ => BTreeSet::new(),
    };
    stream.into_iter().flat_map(words_of).collect()
}

impl Precedent {
    pub fn of(function: TokenStream) -> Precedent {
        let (mut macro_calls, mut paths) = (BTreeSet::new(), BTreeSet::new());
        let _ = walk(function.clone(), false, &mut |token, context| {
            // A second use of `cfg!` could hide code from the build that is judged.
            if let TokenTree::Ident(word) = token
                && let Some(arguments) = macro_arguments(word, context.after)
                && word != "cfg"
            {
                macro_calls.insert(format!("{word}!{arguments}"));
            }
            if let TokenTree::Ident(word) = token {
                paths.extend(whole_path(word, context.after));
            }
            Ok(())
        });
        Precedent { macro_calls, paths, words: words(function) }
    }
}

fn walk(
    stream: TokenStream,
    is_in_macro: bool,
    visit: &mut dyn FnMut(&TokenTree, Context) -> Result<(), String>,
) -> Result<(), String> {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        visit(token, Context { before, after, is_in_macro })?;
        if let TokenTree::Group(group) = token {
            let follows_bang = before.last().is_some_and(|last| is_mark(last, '!'));
            walk(group.stream(), is_in_macro || follows_bang, visit)?;
        }
    }
    Ok(())
}

fn inspect_word(word: &Ident, context: Context, precedent: &Precedent) -> Result<(), String> {
    let name = word.unraw().to_string();
    let has_precedent = precedent.words.contains(&name);
    let is_lifetime = context.before.last().is_some_and(|last| is_mark(last, '\''));
    let is_next = |wanted: &str| context.after.first().is_some_and(|next| is_word(next, wanted));
    match name.as_str() {
        // The compiler takes some names that differ as equal, and the harness's own names start with two underscores.
        _ if !name.is_ascii() && !has_precedent => return Err(format!("the name `{name}` must be ASCII")),
        _ if name.starts_with("__") => return Err(format!("the name `{name}` is reserved")),
        "unsafe" | "extern" | "async" | "mod" | "trait" | "macro" | "macro_rules" => {
            return Err(format!("`{name}` is not allowed"));
        }
        "crate" | "super" if !has_precedent => return Err(format!("`{name}` is not allowed")),
        "static" if !is_lifetime && is_next("mut") => return Err("`static mut` is not allowed".to_owned()),
        "impl" if context.is_in_macro => return Err("`impl` is not allowed within a macro's arguments".to_owned()),
        _ if whole_path(word, context.after).is_some_and(|path| precedent.paths.contains(&path)) => {}
        "use" => return inspect_import(context.after),
        "std" | "core" if !names_allowed_part("", context.after) => {
            let path = leading_path(context.after);
            return Err(format!("`{name}{path}` is not among the allowed parts of the standard library"));
        }
        _ => {}
    }
    if let Some(arguments) = macro_arguments(word, context.after)
        && !MACROS.contains(&name.as_str())
        && !precedent.macro_calls.contains(&format!("{word}!{arguments}"))
    {
        return Err(format!("the macro `{name}!` is not allowed"));
    }
    let is_qualifier = after_colons(context.after).is_some_and(|rest| !rest.first().is_some_and(|it| is_mark(it, '<')));
    let is_known = LIBRARY.contains(&name.as_str()) || QUALIFIERS.contains(&name.as_str()) || has_precedent;
    if is_qualifier && !is_known && !name.starts_with(|first: char| first.is_ascii_uppercase()) && !is_keyword(word) {
        return Err(format!("`{name}::` names a crate or module that is not allowed"));
    }
    Ok(())
}

/// An import must come from std and keep its name, so that every name in the code says what it is.
fn inspect_import(after: &[TokenTree]) -> Result<(), String> {
    if after.first().is_some_and(|next| is_mark(next, '<')) {
        // This is the `use<'a>` of a return type.
        return Ok(());
    }
    let path = after_colons(after).unwrap_or(after);
    if !path.first().is_some_and(|root| is_word(root, "std") || is_word(root, "core")) {
        return Err("only `std` may be imported from".to_owned());
    }
    let tree: TokenStream = path.iter().take_while(|token| !is_mark(token, ';')).cloned().collect();
    walk(tree, false, &mut |token, _| match token {
        _ if is_word(token, "as") => Err("an import may not be renamed".to_owned()),
        _ if is_mark(token, '*') => Err("a glob import is not allowed".to_owned()),
        _ => Ok(()),
    })
}

/// Whether `rest`, which follows `prefix` in a path from the root of std, stays within the allowed parts.
fn names_allowed_part(prefix: &str, rest: &[TokenTree]) -> bool {
    after_colons(rest).is_some_and(|tree| is_allowed_tree(prefix, tree))
}

fn is_allowed_tree(prefix: &str, tree: &[TokenTree]) -> bool {
    match tree {
        [TokenTree::Ident(segment), rest @ ..] => {
            let path = format!("{prefix}{}", segment.unraw());
            LIBRARY.contains(&path.as_str()) || names_allowed_part(&format!("{path}::"), rest)
        }
        [TokenTree::Group(list), ..] if list.delimiter() == Delimiter::Brace => {
            let tokens: Vec<TokenTree> = list.stream().into_iter().collect();
            let mut branches = tokens.split(|token| is_mark(token, ',')).filter(|branch| !branch.is_empty());
            branches.all(|branch| is_allowed_tree(prefix, branch))
        }
        _ => false,
    }
}

/// `after` follows a `#`. The lexer has turned doc comments into attributes too.
fn inspect_attribute(after: &[TokenTree]) -> Result<(), String> {
    let after = if after.first().is_some_and(|next| is_mark(next, '!')) { &after[1..] } else { after };
    let contents = match after.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Bracket => group.stream(),
        _ => return Err("`#` starts no attribute".to_owned()),
    };
    let tokens: Vec<TokenTree> = contents.clone().into_iter().collect();
    let is_allowed = match &tokens[..] {
        [TokenTree::Ident(name)] => name == "inline" || name == "must_use" || name == "default",
        [TokenTree::Ident(name), TokenTree::Group(list)] if name == "derive" => {
            list.stream().into_iter().all(|it| is_mark(&it, ',') || DERIVES.iter().any(|known| is_word(&it, known)))
        }
        [TokenTree::Ident(name), TokenTree::Group(_)] => name == "inline" || name == "allow",
        [TokenTree::Ident(name), equals, TokenTree::Literal(text)] if name == "doc" && is_mark(equals, '=') => {
            return inspect_documentation(text);
        }
        _ => false,
    };
    if is_allowed { Ok(()) } else { Err(format!("the attribute `#[{contents}]` is not allowed")) }
}

/// `cargo test` would run an example in a doc comment, and nothing here has read it.
fn inspect_documentation(literal: &proc_macro2::Literal) -> Result<(), String> {
    let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) else {
        return Err("documentation must be text".to_owned());
    };
    let text = text.value();
    let has_code = ["```", "~~~", "    ", "\t"].iter().any(|start_of_code| text.contains(start_of_code));
    if has_code { Err("a doc comment may hold no fenced or indented text".to_owned()) } else { Ok(()) }
}

/// The arguments, if `word` is the name in a call of a macro.
fn macro_arguments<'t>(word: &Ident, after: &'t [TokenTree]) -> Option<&'t Group> {
    match after {
        [bang, TokenTree::Group(arguments), ..] if is_mark(bang, '!') => {
            (!BEFORE_NEGATION.iter().any(|keyword| word == keyword)).then_some(arguments)
        }
        _ => None,
    }
}

/// What follows `::`, if the tokens start with it.
fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [TokenTree::Punct(first), second, rest @ ..] if first.spacing() == Spacing::Joint => {
            (first.as_char() == ':' && is_mark(second, ':')).then_some(rest)
        }
        _ => None,
    }
}

/// The import or the path into std that `word` starts, as text. A path that a list follows includes the list.
fn whole_path(word: &Ident, after: &[TokenTree]) -> Option<String> {
    if word == "use" {
        let tree: TokenStream = after.iter().take_while(|token| !is_mark(token, ';')).cloned().collect();
        return Some(format!("use {tree}"));
    }
    (word == "std" || word == "core").then(|| format!("{word}{}", leading_path(after)))
}

fn leading_path(tokens: &[TokenTree]) -> String {
    match after_colons(tokens) {
        Some([segment, rest @ ..]) => format!("::{segment}{}", leading_path(rest)),
        _ => String::new(),
    }
}

fn is_keyword(word: &Ident) -> bool {
    syn::parse2::<Ident>(TokenTree::from(word.clone()).into()).is_err()
}

fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(word) if word == wanted)
}

fn is_mark(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == wanted)
}
