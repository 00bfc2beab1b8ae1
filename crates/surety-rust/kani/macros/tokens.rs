//! Taking token streams apart, and putting them together.

use proc_macro::{Delimiter, Group, Literal, Spacing, Span, TokenStream, TokenTree};

pub type Tokens = Vec<TokenTree>;

/// Code from a template, in which `#0`, `#1` and so on stand for the parts.
pub fn code(template: &str, parts: &[TokenStream]) -> TokenStream {
    code_at(Span::call_site(), template, parts)
}

/// The same, for code that errors and results should place at `span`.
pub fn code_at(span: Span, template: &str, parts: &[TokenStream]) -> TokenStream {
    fill(template.parse().expect("a template is made of tokens"), span, parts)
}

fn fill(template: TokenStream, span: Span, parts: &[TokenStream]) -> TokenStream {
    let mut filled = TokenStream::new();
    let mut tokens = template.into_iter().peekable();
    while let Some(mut token) = tokens.next() {
        let number = tokens.peek().filter(|_| is_punct(&token, '#')).and_then(|next| next.to_string().parse().ok());
        if let Some(part) = number.and_then(|number: usize| parts.get(number)) {
            tokens.next();
            // As a whole, since taking it apart would lose the brackets of its fragments.
            filled.extend([part.clone()]);
            continue;
        }
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), fill(group.stream(), span, parts)).into();
        }
        // Our variables keep one hygiene, wherever the pieces around them come from.
        if !matches!(&token, TokenTree::Ident(name) if name.to_string().starts_with("__kani_")) {
            token.set_span(span);
        }
        filled.extend([token]);
    }
    filled
}

/// A compile error, followed by the item so that its users cause no more.
pub fn error(message: &str, item: TokenStream) -> TokenStream {
    code("compile_error!(#0); #1", &[string(message), item])
}

pub fn string(text: &str) -> TokenStream {
    TokenTree::from(Literal::string(text)).into()
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// The tokens, without the invisible brackets that `macro_rules!` puts around a fragment.
pub fn flatten(stream: TokenStream) -> Tokens {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flatten(group.stream()),
        token => vec![token],
    };
    trees(stream).into_iter().flat_map(open).collect()
}

/// The tokens, with real brackets around each fragment that an operator beside it could split.
///
/// The compiler ignores invisible brackets that have been through a macro, so `$sum * 2` would change its meaning.
pub fn trees(stream: TokenStream) -> Tokens {
    let tokens: Tokens = stream.into_iter().collect();
    let guard = |(index, token): (usize, &TokenTree)| {
        let Some(fragment) = inside(token, Delimiter::None) else { return token.clone() };
        let (before, after) = (tokens[..index].last(), &tokens[index + 1..]);
        let is_applied = matches!(after, [TokenTree::Group(group), ..] if group.delimiter() != Delimiter::Brace);
        let is_operand = is_applied || before.into_iter().chain(after.first()).any(is_operator);
        let is_split = match &flatten(fragment.clone())[..] {
            // A pattern's range takes no brackets.
            [sign, TokenTree::Literal(_)] if is_punct(sign, '-') => {
                matches!(after, [dot, TokenTree::Ident(_), ..] if is_punct(dot, '.'))
            }
            fragment => is_operand && is_operation(fragment),
        };
        if !is_split {
            return token.clone();
        }
        let mut group = Group::new(Delimiter::Parenthesis, fragment);
        group.set_span(token.span());
        group.into()
    };
    tokens.iter().enumerate().map(guard).collect()
}

fn is_operator(token: &TokenTree) -> bool {
    is_word(token, "as") || "+-*/%^&|!<=>.?".chars().any(|character| is_punct(token, character))
}

/// Types and patterns may pass too, since they can have brackets. Items, statements and the paths of traits cannot.
fn is_operation(fragment: &[TokenTree]) -> bool {
    let [first, .., last] = fragment else { return false };
    let is_item = ["enum", "fn", "impl", "let", "struct", "trait"]
        .iter()
        .any(|word| fragment.iter().take_while(|token| !is_operator(token)).any(|token| is_word(token, word)));
    let is_macro_call = matches!(fragment, [.., TokenTree::Ident(_), bang, TokenTree::Group(_)] if is_punct(bang, '!'))
        && fragment.iter().filter(|token| is_operator(token)).count() == 1;
    let is_other = is_item || is_macro_call || is_punct(first, '#') || is_punct(last, ';') || is_punct(last, '>');
    !is_other && fragment.iter().any(is_operator)
}

/// The source text, on one line.
pub fn text(stream: &TokenStream) -> String {
    stream.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name.to_string() == word)
}

/// What is inside the token, if it is a group with this delimiter.
pub fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream()),
        _ => None,
    }
}

/// The group with other contents.
pub fn regroup(group: &Group, contents: TokenStream) -> TokenTree {
    let mut changed = Group::new(group.delimiter(), contents);
    changed.set_span(group.span());
    changed.into()
}

/// Where the first token outside all angle brackets that passes the test is. The tokens are types or paths.
pub fn position_outside_angles(tokens: &[TokenTree], test: impl Fn(&TokenTree) -> bool) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        if depth == 0 && test(token) {
            return Some(index);
        }
        let ends_arrow = matches!(
            tokens[..index].last(),
            Some(TokenTree::Punct(before)) if before.as_char() == '-' && before.spacing() == Spacing::Joint
        );
        if is_punct(token, '<') {
            depth += 1;
        } else if is_punct(token, '>') && !ends_arrow {
            depth = depth.saturating_sub(1);
        }
    }
    None
}

/// Splits a list of types, paths, fields or parameters at its commas.
pub fn split_list(mut tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut items = Vec::new();
    while !tokens.is_empty() {
        let end = position_outside_angles(tokens, |token| is_punct(token, ',')).unwrap_or(tokens.len());
        items.push(&tokens[..end]);
        tokens = tokens.get(end + 1..).unwrap_or_default();
    }
    items
}

/// Splits `<…>` off the start, and gives what is between the brackets and what follows them.
pub fn split_generics(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    if !tokens.first().is_some_and(|first| is_punct(first, '<')) {
        return (&[], tokens);
    }
    let end = position_outside_angles(tokens, |token| !is_punct(token, '<')).unwrap_or(tokens.len());
    (&tokens[1..end - 1], &tokens[end..])
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// It goes by the text, since a format string can name a variable too.
pub fn mentions(text: &str, name: &str) -> bool {
    words(text).any(|word| word == name.trim_start_matches("r#"))
}
