//! Function contracts. The body becomes a closure between the steps of `kani::contract::Call`.

use crate::function::{Attribute, Function};
use crate::tokens::{code, code_at, inside, is_punct, is_word, regroup, split_list, stream, string, text, trees};
use proc_macro::{Delimiter, Ident, TokenStream, TokenTree};

const NAMES: [&str; 4] = ["requires", "ensures", "modifies", "recursion"];

pub fn expand(first: Attribute, mut function: Function) -> Result<TokenStream, String> {
    let mut clauses = function.take_attributes(|attribute| NAMES.contains(&attribute.name()));
    clauses.insert(0, first);
    if crate::is_for_check() {
        return Ok(function.with_body(function.body.stream()));
    }
    name_wildcards(&mut function);
    let body = trees(function.body.stream());
    let (inner_attributes, body) = split_inner_attributes(&body);
    let mut checked = checked_body(&clauses, &function, stream(body));
    if function.is_const {
        // Clauses need not be constant, so the compiler evaluates the body alone.
        let template = "if __kani::contract::is_running() { return __kani::contract::call(|| #0 { #1 }); } #2";
        checked = code(template, &[closure_result(&function), checked, stream(body)]);
    }
    Ok(function.with_body(stream(inner_attributes).into_iter().chain(checked).collect()))
}

/// With no body, nothing checks the contract. Lest that pass unseen, it is listed as a harness that is unsupported.
pub fn on_declaration(declaration: &[TokenTree]) -> Result<TokenStream, String> {
    let mut function = Function::parse(code("#0 {}", &[stream(declaration)]))?;
    function.take_attributes(|attribute| NAMES.contains(&attribute.name()));
    let attributes = function.attributes.iter().map(|attribute| attribute.tokens.clone()).collect();
    let record = crate::harness::unsupported("contract", function.name.span(), "a contract on a function with no body");
    let joint = match &function.signature[..] {
        [.., last] if is_punct(last, ',') || is_word(last, "where") => "",
        signature if signature.iter().any(|token| is_word(token, "where")) => ",",
        _ => "where",
    };
    // A bound is the one place for an item that traits and `extern` blocks both have.
    let template = format!("#0 #1 {joint} [(); {{ #2 0 }}]:;");
    Ok(code(&template, &[attributes, stream(&function.signature), record]))
}

fn checked_body(clauses: &[Attribute], function: &Function, body: TokenStream) -> TokenStream {
    let named = |name: &'static str| clauses.iter().filter(move |clause| clause.name() == name);
    let is_recursive = named("recursion").next().is_some();
    let begin = format!("let __kani_call = __kani::contract::Call::new(|| (), {is_recursive});");
    let mut steps = vec![code(&begin, &[])];
    for Attribute { arguments, span, .. } in named("requires") {
        steps.push(code_at(*span, "__kani_call.requires(|| #0, #1);", &[arguments.clone(), string(&text(arguments))]));
    }
    let (mut old_values, mut postconditions) = (Vec::new(), Vec::new());
    for Attribute { arguments, span, .. } in named("ensures") {
        let first = old_values.len();
        let parts = [take_old_values(arguments.clone(), &mut old_values), string(&text(arguments))];
        let check = code_at(*span, "__kani_call.ensures(&__kani_result, #0, #1);", &parts);
        // The clause owns its old values, which are there unless the contract is ignored.
        postconditions.push((first..old_values.len()).fold(check, |check, index| {
            code(
                &format!("if let ::core::option::Option::Some(__kani_old_{index}) = __kani_old_{index} {{ #0 }}"),
                &[check],
            )
        }));
    }
    for (index, value) in old_values.into_iter().enumerate() {
        steps.push(code(&format!("let __kani_old_{index} = __kani_call.old(|| #0);"), &[value]));
    }
    let parameters = parameters(function, &named("ensures").map(|clause| text(&clause.arguments)).collect::<Vec<_>>());
    let body = with_own_parameters(function, &parameters, body);
    let claim = claim(&parameters);
    steps.push(if function.is_async {
        let annotation = written_result(function).map(|result| code(": #0", &[result])).unwrap_or_default();
        code(
            "__kani_call.expect_no_frame(); let __kani_result #0 = async { #1 { #2 } }.await;",
            &[annotation, claim, body],
        )
    } else {
        let targets = named("modifies").map(targets).chain(parameters.iter().map(Parameter::targets)).collect();
        let template = "let __kani_targets = __kani_call.modifies(|| [#0]);
            __kani_call.run(__kani_targets, || #1 { #2 })";
        let run = code(template, &[targets, closure_result(function), body]);
        let template = if claim.is_empty() { "{ #1 }" } else { "__kani::contract::once(|| { #0 #1 })" };
        code(&format!("let __kani_result = {template};"), &[claim, run])
    });
    steps.into_iter().chain(postconditions).chain([code("__kani_result", &[])]).collect()
}

fn targets(clause: &Attribute) -> TokenStream {
    let tokens = trees(clause.arguments.clone());
    let target = |place| code_at(clause.span, "__kani::contract::Target::of(&(#0)),", &[stream(place)]);
    split_list(&tokens).into_iter().map(target).collect()
}

/// What becomes of a parameter around the body.
enum Parameter {
    /// It has no destructor, and nothing in it can be written.
    Plain,
    /// The body has its own copy.
    Mutable(TokenTree),
    /// No postcondition names it, so nothing can tell what the body does to it.
    Unseen(TokenTree),
    /// It lasts until the function returns.
    Kept,
}

impl Parameter {
    /// What the function owns through it, and so may write.
    fn targets(&self) -> TokenStream {
        let (template, name) = match self {
            Parameter::Mutable(name) => ("__kani::contract::Target::buffer(&#0, true),", name),
            Parameter::Unseen(name) => {
                ("__kani::contract::Target::variable(&#0), __kani::contract::Target::buffer(&#0, false),", name)
            }
            Parameter::Plain | Parameter::Kept => return TokenStream::new(),
        };
        code(template, &[name.clone().into()])
    }
}

/// Has the closure around it own parameters, so that they are dropped before the postconditions are checked.
///
/// A closure drops them in the order that it names them. Those before one that is kept must wait for that one.
fn claim(parameters: &[Parameter]) -> TokenStream {
    let last = parameters.iter().rev().take_while(|parameter| !matches!(parameter, Parameter::Kept));
    let claim = |parameter: &Parameter| match parameter {
        Parameter::Unseen(name) => Some(code("if false { __kani::contract::consume(#0) }", &[name.clone().into()])),
        _ => None,
    };
    last.filter_map(claim).collect()
}

/// A parameter with no name could not be dropped early.
fn name_wildcards(function: &mut Function) {
    let named = |(index, tokens): (usize, &[TokenTree])| match split_parameter(tokens) {
        ([wildcard], ty) if is_word(wildcard, "_") => code(&format!("__kani_parameter_{index}: #0,"), &[stream(ty)]),
        _ => code("#0,", &[stream(tokens)]),
    };
    if function.parameters.iter().any(|token| is_word(token, "_")) {
        function.set_parameters(split_list(&function.parameters).into_iter().enumerate().map(named).collect());
    }
}

fn parameters(function: &Function, postconditions: &[String]) -> Vec<Parameter> {
    const PLAIN: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char";
    // By their text, since a format string can name a variable too.
    let is_seen = |name: &TokenTree| {
        let mut words =
            postconditions.iter().flat_map(|clause| clause.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.any(|word| word == name.to_string().trim_start_matches("r#"))
    };
    let read = |tokens| {
        let (attributes, tokens) = Attribute::split(tokens);
        match split_parameter(tokens) {
            ([first, ..], []) | (_, [first, ..]) if is_punct(first, '&') || is_punct(first, '*') => Parameter::Plain,
            (_, [only]) if PLAIN.split(' ').any(|name| is_word(only, name)) => Parameter::Plain,
            _ if attributes.iter().any(|attribute| attribute.name().starts_with("cfg")) => Parameter::Kept,
            ([_, name], _) if is_word(name, "self") && !is_seen(name) => Parameter::Unseen(name.clone()),
            ([word, name], _) if is_word(word, "mut") => Parameter::Mutable(name.clone()),
            ([name @ TokenTree::Ident(_)], _) if !is_word(name, "_") && !is_seen(name) => {
                Parameter::Unseen(name.clone())
            }
            _ => Parameter::Kept,
        }
    };
    split_list(&function.parameters).into_iter().map(read).collect()
}

/// Replaces each `old(value)` with a variable, and adds the value to the list.
fn take_old_values(clause: TokenStream, values: &mut Vec<TokenStream>) -> TokenStream {
    let mut rewritten: Vec<TokenTree> = Vec::new();
    for token in trees(clause) {
        let follows_old = match &rewritten[..] {
            [.., first, second, _] if is_punct(second, '.') && !is_punct(first, '.') => false,
            [.., first, second, _] if is_punct(second, ':') && is_punct(first, ':') => false,
            [.., name] => is_word(name, "old"),
            [] => false,
        };
        match (inside(&token, Delimiter::Parenthesis).filter(|_| follows_old), token) {
            (Some(value), _) => {
                rewritten.pop();
                rewritten.extend(code(&format!("__kani_old_{}", values.len()), &[]));
                values.push(value);
            }
            (None, TokenTree::Group(group)) => rewritten.push(regroup(&group, take_old_values(group.stream(), values))),
            (None, token) => rewritten.push(token),
        }
    }
    stream(&rewritten)
}

/// Gives the body its own copy of each `mut` parameter. Clauses then see the value on entry, and assigning to it is no
/// write outside the frame.
fn with_own_parameters(function: &Function, parameters: &[Parameter], mut body: TokenStream) -> TokenStream {
    let mut copies = TokenStream::new();
    for (tokens, parameter) in split_list(&function.parameters).into_iter().zip(parameters) {
        let (attributes, tokens) = Attribute::split(tokens);
        let (pattern, ty) = split_parameter(tokens);
        let is_borrow = matches!(pattern, [_, _])
            && ty.first().is_some_and(|first| is_punct(first, '&'))
            && ty.iter().take(4).any(|token| is_word(token, "mut"));
        for name in mutable_bindings(pattern) {
            // This is `self`, and format strings would miss a new name for it.
            if let Parameter::Unseen(_) = parameter {
                copies.extend(claim(std::slice::from_ref(parameter)));
                continue;
            }
            copies.extend(attributes.iter().map(|attribute| attribute.tokens.clone()));
            let mut copy = name.clone();
            if is_word(&name, "self") {
                copy = Ident::new("__surety_self", name.span()).into();
                body = rename_self(body, &copy);
            }
            let template = if is_borrow { "let mut #0 = &mut *#1;" } else { "let mut #0 = #1;" };
            copies.extend(code(template, &[copy.into(), name.into()]));
        }
    }
    copies.into_iter().chain(body).collect()
}

/// The pattern and the type. The colon between them is the first that is not half of a `::`.
fn split_parameter(parameter: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let mut index = 0;
    while let Some(token) = parameter.get(index) {
        match token {
            TokenTree::Punct(colon) if colon.as_char() == ':' => {
                if !parameter.get(index + 1).is_some_and(|next| is_punct(next, ':')) {
                    return (&parameter[..index], &parameter[index + 1..]);
                }
                index += 2;
            }
            _ => index += 1,
        }
    }
    (parameter, &[])
}

fn mutable_bindings(pattern: &[TokenTree]) -> Vec<TokenTree> {
    let mut names = Vec::new();
    for (index, token) in pattern.iter().enumerate() {
        let is_of_reference = match &pattern[..index] {
            [.., quote, _] if is_punct(quote, '\'') => true,
            [.., before] => is_punct(before, '&') || is_word(before, "ref"),
            [] => false,
        };
        match token {
            TokenTree::Group(group) => names.extend(mutable_bindings(&group.stream().into_iter().collect::<Vec<_>>())),
            _ if is_word(token, "mut") && !is_of_reference => names.extend(pattern.get(index + 1).cloned()),
            _ => {}
        }
    }
    names
}

/// Leaves alone paths that start with `self::`, and nested functions, whose `self` is their own.
fn rename_self(body: TokenStream, name: &TokenTree) -> TokenStream {
    let tokens = trees(body);
    let (mut renamed, mut is_in_function) = (Vec::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1);
        is_in_function |= is_word(token, "fn") && matches!(next, Some(TokenTree::Ident(_)));
        renamed.push(match token {
            _ if is_in_function => token.clone(),
            TokenTree::Group(group) => regroup(group, rename_self(group.stream(), name)),
            _ if is_word(token, "self") && !next.is_some_and(|next| is_punct(next, ':')) => name.clone(),
            _ => token.clone(),
        });
        is_in_function &= inside(token, Delimiter::Brace).is_none();
    }
    stream(&renamed)
}

/// The function's result, unless it is a type that only a signature may name.
fn written_result(function: &Function) -> Option<TokenStream> {
    let result = stream(&function.result);
    let is_opaque = text(&result).split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "impl");
    match &function.result[..] {
        [] => Some(code("()", &[])),
        [only] if is_punct(only, '!') => None,
        _ => (!is_opaque).then_some(result),
    }
}

fn closure_result(function: &Function) -> TokenStream {
    written_result(function).map(|result| code("-> #0", &[result])).unwrap_or_default()
}

fn split_inner_attributes(body: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let is_attribute = |tokens: &&[TokenTree]| is_punct(&tokens[0], '#') && is_punct(&tokens[1], '!');
    body.split_at(3 * body.chunks_exact(3).take_while(is_attribute).count())
}
