//! Writes the C++ around the user's text.

use super::compile::{Draft, Passing, Usable};
use super::diagnostics::Origin;
use super::indices::{self, INDICES};
use super::tokens::{self, Token, mentions, spell};

pub(super) const FILE: &str = "harness.cpp";
/// What the engine's runtime is told about the user's text: whether it has any of these words.
const FLAGS: [(&str, &[&str]); 2] = [("catches", &["catch"]), ("sees_hashes", &["hash", "hasher", "hash_function"])];

/// The function that takes a tape, and makes a variable from it.
pub fn maker_symbol(variable: usize) -> String {
    format!("__surety_make_{variable}")
}

/// The function that takes values for the [`INDICES`], and gives 1 if the clause holds or else 0.
pub fn clause_symbol(clause: usize) -> String {
    format!("__surety_clause_{clause}")
}

pub(super) fn layout_symbol(variable: usize) -> String {
    format!("__surety_layout_{variable}")
}

/// The name that a helper defines, if it is a function.
pub(super) fn helper_name(helper: &[Token]) -> Option<&str> {
    let first = tokens::outermost(helper, 0).find(|&at| ["(", "=", "{"].contains(&&*helper[at].text))?;
    helper[..first].last().filter(|name| name.is_word()).map(|name| &*name.text)
}

/// Leaves out whatever has been found not to compile, and the variables that no clause mentions.
pub(super) fn write(draft: &Draft) -> String {
    let clauses: Vec<_> = draft.usable_clauses().collect();
    let variables = 0..draft.source.variables.len();
    let is_used = |variable: &usize| clauses.iter().any(|(_, clause)| clause.variables.contains(variable));
    let mut text = format!("static void *__surety_inputs[{}];\n\nnamespace specification {{\n", variables.len() + 1);
    text += &helpers(draft);
    text.extend(variables.clone().filter(is_used).map(|variable| maker(draft, variable)));
    text.extend(clauses.iter().map(|&(number, clause)| clause_functions(draft, number, clause)));

    let makers = variables.map(|variable| is_used(&variable).then(|| maker_symbol(variable)));
    let evaluators = draft.clauses.iter().enumerate().map(|(at, clause)| clause.is_ok().then(|| clause_symbol(at)));
    text += "\n#line 1 \"tables\"\n";
    for (flag, words) in FLAGS {
        let is_set = draft.all_tokens().flatten().any(|token| words.contains(&&*token.text));
        text += &format!("extern \"C\" const bool __surety_{flag} = {is_set};\n");
    }
    text += &format!(
        "extern \"C\" void (*const __surety_makers[])(::__surety::Tape) = {{{}}};\n\
         extern \"C\" int (*const __surety_clauses[])(int, int, int) = {{{}}};\n}}\n",
        table(makers),
        table(evaluators),
    );
    text
}

fn table(entries: impl Iterator<Item = Option<String>>) -> String {
    entries.chain([None]).map(|entry| entry.unwrap_or("nullptr".into())).collect::<Vec<_>>().join(", ")
}

/// A function that an earlier helper calls is declared first, which also allows mutual recursion.
fn helpers(draft: &Draft) -> String {
    let usable: Vec<(usize, &[Token])> =
        draft.helpers.iter().enumerate().filter_map(|(at, helper)| Some((at, helper.as_deref().ok()?))).collect();
    let mut text = String::new();
    for (position, &(number, helper)) in usable.iter().enumerate() {
        let is_called_early = |name| usable[..position].iter().any(|(_, earlier)| mentions(earlier, name));
        let body = tokens::outermost(helper, 0).find(|&at| helper[at].is("{"));
        let is_function = |body: &usize| helper[..*body].iter().any(|token| token.is("("));
        if let Some(body) = body.filter(is_function)
            && helper_name(helper).is_some_and(is_called_early)
            && !helper[..body].iter().any(|token| token.is("="))
        {
            text += &format!("{}{};\n", Origin::Helper(number), spell(&helper[..body]));
        }
    }
    // The semicolon keeps an unfinished helper from taking in what follows it.
    text.extend(usable.iter().map(|&(number, helper)| format!("{}{};\n", Origin::Helper(number), spell(helper))));
    text
}

fn maker(draft: &Draft, number: usize) -> String {
    let written = draft.types[number].as_deref().map(spell).unwrap_or_default();
    let wrapper =
        if draft.source.variables[number].drops_const { "::__surety::Plain" } else { "::std::remove_reference_t" };
    let plain = format!("::__surety::Plain<__surety_type_{number}>");
    format!(
        "{}using __surety_written_{number} = {written};\n\
         using __surety_type_{number} = {wrapper}<__surety_written_{number}>;\n\
         extern \"C\" const ::__surety::Text {} = ::__surety::Input<{plain}>::layout;\n\
         extern \"C\" void {}(::__surety::Tape tape) {{ __surety_inputs[{number}] = ::__surety::make<{plain}>(tape); }}\n",
        Origin::Type(number),
        layout_symbol(number),
        maker_symbol(number),
    )
}

/// The clause has a function of its own, whose parameters are the only variables that it can see.
fn clause_functions(draft: &Draft, number: usize, clause: &Usable) -> String {
    let mut bindings: Vec<(String, String)> = Vec::new();
    for &at in &clause.variables {
        let (variable, ty) = (&draft.source.variables[at], format!("__surety_type_{at}"));
        let value = format!("*static_cast<{ty} *>(__surety_inputs[{at}])");
        for name in variable.names.iter().filter(|name| mentions(&clause.tokens, name)) {
            let parameter = match clause.passing {
                Passing::Shared => format!("const {ty} &{name}"),
                Passing::Copied => format!("{ty} {name}"),
            };
            bindings.push((parameter, value.clone()));
        }
        let size_name = variable.size_name.iter().filter(|name| mentions(&clause.tokens, name));
        bindings.extend(size_name.map(|name| (format!("const ::std::size_t {name}"), format!("({value}).size()"))));
    }
    bindings.extend(clause.indices.iter().map(|index| (format!("const int {index}"), index.to_string())));
    let (parameters, arguments): (Vec<_>, Vec<_>) = bindings.into_iter().unzip();
    let body = match indices::rewrite(&clause.tokens, &clause.indices) {
        Ok(ranged) if !clause.indices.is_empty() => format!(
            "::__surety::has_subscripted = false; {}\n  \
             if (::__surety::truth(({}))) return true;\n  \
             if (!::__surety::has_subscripted) {{ {} }}\n  \
             return false;",
            ranged.tests, ranged.expression, ranged.late_tests
        ),
        _ => format!("return ::__surety::truth(({}));", spell(&clause.tokens)),
    };
    format!(
        "{}static bool __surety_holds_{number}({}) {{\n  {body}\n}}\n\
         extern \"C\" int {}({}) {{ return __surety_holds_{number}({}); }}\n",
        Origin::Clause(number),
        parameters.join(", "),
        clause_symbol(number),
        INDICES.map(|index| format!("int {index}")).join(", "),
        arguments.join(", "),
    )
}
