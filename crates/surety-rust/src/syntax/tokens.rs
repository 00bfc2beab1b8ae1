//! Work on tokens, before syn sees them.
//!
//! Only signatures matter here, so bodies and initialisers are folded into a macro call, which syn skips. That is
//! faster, and lets through every expression that rustc takes and syn does not, as macro expansions often hold.

use super::Problem;
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use std::collections::BTreeSet;

/// Splits a file into tokens. Byte offsets in their spans are offsets in `text`.
pub(super) fn lex(text: &str) -> Result<TokenStream, Problem> {
    let start = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let is_shebang = text[start..].strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    let skipped = if is_shebang { text.find('\n').unwrap_or(text.len()) } else { start };
    let tokens = (" ".repeat(skipped) + &text[skipped..])
        .parse::<TokenStream>()
        .map_err(|error| Problem::Unreadable(error.to_string()))?;
    super::nesting::check(&tokens).map(|()| tokens)
}

/// Folds the bodies and initialisers among some items. What only edition 2015 allows is brought up to date.
pub(super) fn fold(items: TokenStream, is_2015: bool) -> TokenStream {
    let tokens: Vec<TokenTree> = items.into_iter().collect();
    let mut folded = Vec::with_capacity(tokens.len());
    let (mut body, mut parameters) = (None, None);
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        if function_name(&tokens[index..]).is_some() {
            body = find_body(&tokens, index);
            parameters = outside_angles(&tokens, index).find(|&index| matches!(tokens[index], TokenTree::Group(_)));
        } else if let Some((equals, end)) = find_initialiser(&tokens, index) {
            folded.extend_from_slice(&tokens[index..=equals]);
            folded.extend(macro_call(tokens[equals + 1..end].iter().cloned().collect()));
            index = end;
            continue;
        }
        if is_bare_closure_type(&tokens, index) {
            folded.push(Ident::new("dyn", token.span()).into());
        }
        folded.push(match token {
            TokenTree::Group(group) if body == Some(index) => regroup(group, macro_call(group.stream())),
            TokenTree::Group(group) if is_2015 && parameters == Some(index) => {
                regroup(group, name_parameters(fold(group.stream(), is_2015)))
            }
            TokenTree::Group(group) if !is_macro_input(&tokens, index) => regroup(group, fold(group.stream(), is_2015)),
            TokenTree::Ident(word) if is_2015 && ["async", "await", "try"].iter().any(|keyword| word == keyword) => {
                Ident::new_raw(&word.to_string(), word.span()).into()
            }
            _ => token.clone(),
        });
        index += 1;
    }
    folded.into_iter().collect()
}

/// The tokens of a body that [`fold`] hid.
pub(crate) fn folded_block(block: &syn::Block) -> TokenStream {
    match block.stmts.first() {
        Some(syn::Stmt::Macro(call)) => call.mac.tokens.clone(),
        Some(syn::Stmt::Expr(expression, _)) => folded_expression(expression),
        _ => TokenStream::new(),
    }
}

/// The tokens of an initialiser that [`fold`] hid.
pub(crate) fn folded_expression(expression: &syn::Expr) -> TokenStream {
    if let syn::Expr::Macro(call) = expression { call.mac.tokens.clone() } else { TokenStream::new() }
}

/// The items that a body or an initialiser declares, at any depth, if a function or an `impl` may be among them.
pub(super) fn block_items(body: TokenStream, is_2015: bool) -> Vec<syn::Item> {
    let mut items = Vec::new();
    if has_word(body.clone(), &["fn", "impl"]) {
        add_items(body, is_2015, &mut items);
    }
    items
}

pub(super) fn has_word(tokens: TokenStream, wanted: &[&str]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => wanted.iter().any(|wanted| word == wanted),
        TokenTree::Group(group) => has_word(group.stream(), wanted),
        _ => false,
    })
}

fn add_items(statements: TokenStream, is_2015: bool, items: &mut Vec<syn::Item>) {
    let tokens: Vec<TokenTree> = statements.into_iter().collect();
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let starts_statement = index == 0 || ends_statement(&tokens[index - 1]);
        if let Some((item, length)) = starts_statement.then(|| leading_item(&tokens[index..], is_2015)).flatten() {
            items.push(item);
            index += length;
            continue;
        }
        match token {
            TokenTree::Group(group) if !is_macro_input(&tokens, index) => add_items(group.stream(), is_2015, items),
            _ => {}
        }
        index += 1;
    }
}

/// The item that some statements start with, and how many tokens it has.
fn leading_item(tokens: &[TokenTree], is_2015: bool) -> Option<(syn::Item, usize)> {
    const KEYWORDS: &str = "async const enum extern fn impl mod pub static struct trait type union unsafe use";
    let attributes = tokens.chunks(2).take_while(|pair| is_punct(&pair[0], '#')).count();
    let TokenTree::Ident(first) = tokens.get(2 * attributes)? else { return None };
    if !KEYWORDS.split(' ').any(|keyword| first == keyword) {
        return None;
    }
    let last = tokens.iter().position(|token| is_punct(token, ';')).unwrap_or(tokens.len() - 1);
    (0..=last)
        .filter(|&end| ends_statement(&tokens[end]))
        .find_map(|end| Some((syn::parse2(fold(tokens[..=end].iter().cloned().collect(), is_2015)).ok()?, end + 1)))
}

fn ends_statement(token: &TokenTree) -> bool {
    is_punct(token, ';') || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// The capitalised names that are followed by braces or parentheses.
pub(crate) fn literal_names(body: TokenStream) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let mut previous = None;
    for token in body {
        if let TokenTree::Group(group) = &token {
            names.append(&mut literal_names(group.stream()));
            if let Some(TokenTree::Ident(name)) = &previous {
                names.extend(Some(name.to_string()).filter(|name| name.starts_with(char::is_uppercase)));
            }
        }
        previous = Some(token);
    }
    names
}

/// Every identifier and keyword, and the name of every lifetime.
pub(crate) fn words(tokens: TokenStream) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    let mut pending = vec![tokens];
    while let Some(tokens) = pending.pop() {
        for token in tokens {
            match token {
                TokenTree::Ident(word) => drop(words.insert(word.to_string())),
                TokenTree::Group(group) => pending.push(group.stream()),
                _ => {}
            }
        }
    }
    words
}

/// The name, if the tokens start with `fn name`.
pub(super) fn function_name(tokens: &[TokenTree]) -> Option<&Ident> {
    match tokens {
        [TokenTree::Ident(keyword), TokenTree::Ident(name), ..] if keyword == "fn" => Some(name),
        _ => None,
    }
}

/// The index of the braces that end the item at `start`, unless a semicolon does.
pub(super) fn find_body(tokens: &[TokenTree], start: usize) -> Option<usize> {
    let is_braces = |index| {
        matches!(&tokens[index], TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
            && !is_macro_input(tokens, index)
    };
    outside_angles(tokens, start + 1)
        .find(|&index| is_punct(&tokens[index], ';') || is_braces(index))
        .filter(|&index| !is_punct(&tokens[index], ';'))
}

/// Whether the group at `index` follows `name!` or `macro_rules! name`.
pub(super) fn is_macro_input(tokens: &[TokenTree], index: usize) -> bool {
    match &tokens[..index] {
        [.., TokenTree::Ident(keyword), _, TokenTree::Ident(_)] => keyword == "macro_rules",
        [.., TokenTree::Ident(_), bang] => is_punct(bang, '!'),
        _ => false,
    }
}

pub(super) fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// The indices of the `=` and the `;`, if a constant or static with a value starts at `start`.
fn find_initialiser(tokens: &[TokenTree], start: usize) -> Option<(usize, usize)> {
    let [TokenTree::Ident(keyword), TokenTree::Ident(name), next, ..] = &tokens[start..] else { return None };
    // After these, the keyword belongs to a generic parameter, a pointer or a lifetime.
    let is_item = start == 0 || !['<', ',', '*', '\''].iter().any(|&before| is_punct(&tokens[start - 1], before));
    if !(is_item && (keyword == "const" || keyword == "static") && (name == "mut" || is_punct(next, ':'))) {
        return None;
    }
    let end = start + tokens[start..].iter().position(|token| is_punct(token, ';'))?;
    let equals = outside_angles(&tokens[..end], start).find(|&index| is_punct(&tokens[index], '='))?;
    Some((equals, end))
}

/// The indices from `start` of the tokens of a signature that are not between `<` and `>`.
fn outside_angles(tokens: &[TokenTree], start: usize) -> impl Iterator<Item = usize> {
    let mut depth = 0usize;
    (start..tokens.len()).filter(move |&index| {
        if is_punct(&tokens[index], '<') {
            depth += 1;
        } else if is_punct(&tokens[index], '>') && !is_punct(&tokens[index - 1], '-') {
            depth = depth.saturating_sub(1);
        }
        depth == 0
    })
}

/// Whether `Fn(..)` stands as a type with no `dyn`, as it could before edition 2021.
fn is_bare_closure_type(tokens: &[TokenTree], index: usize) -> bool {
    let [TokenTree::Ident(name), TokenTree::Group(arguments), ..] = &tokens[index..] else { return false };
    let follows_pointer = match &tokens[..index] {
        [.., quote, TokenTree::Ident(_)] if is_punct(quote, '\'') => true,
        [.., TokenTree::Ident(word)] => word == "mut" || word == "const",
        [.., before] => ['&', '<', '='].into_iter().any(|character| is_punct(before, character)),
        [] => false,
    };
    follows_pointer
        && arguments.delimiter() == Delimiter::Parenthesis
        && ["Fn", "FnMut", "FnOnce"].iter().any(|closure| name == closure)
}

/// Puts `_:` before each parameter that is only a type, as those of a trait's methods could once be.
fn name_parameters(parameters: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = parameters.into_iter().collect();
    let ends = outside_angles(&tokens, 0).filter(|&index| is_punct(&tokens[index], ',')).map(|index| index + 1);
    let mut named = TokenStream::new();
    let mut start = 0;
    for end in ends.chain([tokens.len()]) {
        let parameter = &tokens[std::mem::replace(&mut start, end)..end];
        let is_colon = |index: usize| parameter.get(index).is_some_and(|token| is_punct(token, ':'));
        let has_pattern =
            (1..parameter.len()).any(|index| is_colon(index) && !is_colon(index - 1) && !is_colon(index + 1));
        let is_receiver = parameter.iter().any(|token| matches!(token, TokenTree::Ident(word) if word == "self"));
        if parameter.first().is_some_and(|first| !is_punct(first, '.')) && !has_pattern && !is_receiver {
            named.extend(quote::quote!(_:));
        }
        named.extend(parameter.iter().cloned());
    }
    named
}

fn macro_call(tokens: TokenStream) -> TokenStream {
    let call: [TokenTree; 3] = [
        Ident::new("folded", Span::call_site()).into(),
        Punct::new('!', Spacing::Alone).into(),
        Group::new(Delimiter::Parenthesis, tokens).into(),
    ];
    call.into_iter().collect()
}

fn regroup(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new.into()
}
