//! Function contracts. The body becomes a closure between the steps of `kani::contract::Call`.

use crate::function::{Attribute, Function};
use crate::order::disorder;
use crate::parameters::{Parameter, claim, name_wildcards, parameters, with_own_parameters};
use crate::tokens::{
    code, code_at, inside, is_punct, is_word, mentions, regroup, split_list, stream, string, text, trees,
};
use proc_macro::{Delimiter, TokenStream, TokenTree};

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
    steps.push(code("let __kani_disorder = #0;", &[disorder(function, &parameters, &body)]));
    // The user's own braces keep their edition's rule for when the last expression's temporaries are dropped.
    let body = with_own_parameters(function, &parameters, regroup(&function.body, body).into());
    let claim = claim(&parameters);
    steps.push(if function.is_async {
        let annotation = written_result(function).map(|result| code(": #0", &[result])).unwrap_or_default();
        code(
            "__kani_call.expect_no_frame(); __kani::contract::expect_order(__kani_disorder);
            let __kani_result #0 = async { #1 { #2 } }.await;",
            &[annotation, claim, body],
        )
    } else {
        let targets = named("modifies").map(targets).chain(parameters.iter().map(Parameter::targets)).collect();
        let template = "let __kani_targets = __kani_call.modifies(|| [#0]);
            __kani_call.run(__kani_targets, __kani_disorder, || #1 { #2 })";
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

/// The function's result, unless it is a type that only a signature may name.
fn written_result(function: &Function) -> Option<TokenStream> {
    let result = stream(&function.result);
    let is_opaque = mentions(&text(&result), "impl");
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
