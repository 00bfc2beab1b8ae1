//! Bare indices: `r[i] == a[i]` with no `i` declared speaks of every `i` that keeps its subscripts in range.
//!
//! Each such subscript becomes a call that ends the evaluation, as out of range, if it must. Those that the clause
//! does not guard by itself are also tested ahead of it, so that short-circuiting cannot widen the range.

use std::ops::Range;

use super::tokens::{Token, connector_before, is_free_name, is_in_braces, mentions, spell};

/// The names that may be bare, in the order in which a clause's function takes them.
pub const INDICES: [&str; 3] = ["i", "j", "k"];
const KEYWORDS_BEFORE_EXPRESSIONS: [&str; 7] = ["return", "else", "do", "and", "or", "not", "case"];

/// A clause with bare indices.
pub(super) struct Ranged {
    /// Statements to run first.
    pub tests: String,
    pub expression: String,
    /// Statements that tell whether the indices are in range, if the clause fails before any subscript with one.
    pub late_tests: String,
}

/// `container[index]` or `container.at(index)`, as ranges of tokens.
struct Subscript {
    container: Range<usize>,
    index: Range<usize>,
}

/// Gives the reason if the indices have no range.
pub(super) fn rewrite(tokens: &[Token], indices: &[&str]) -> Result<Ranged, String> {
    if let Some(index) = indices.iter().find(|name| declares(tokens, name)) {
        return Err(format!("`{index}` is both a bare index and a variable of a lambda; rename the variable"));
    }
    let has_index = |range: &Range<usize>| indices.iter().any(|name| mentions(&tokens[range.clone()], name));
    let all: Vec<Subscript> = (0..tokens.len()).filter_map(|at| subscript_closed_at(tokens, at)).collect();
    let (indexed, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|subscript| has_index(&subscript.index));
    let is_bounded = |name: &str| indexed.iter().any(|subscript| mentions(&tokens[subscript.index.clone()], name));
    if let Some(index) = indices.iter().find(|name| !is_bounded(name)) {
        return Err(format!(
            "no subscript gives `{index}` a range; write its loop as a lambda, or list it in local_vars"
        ));
    }
    let is_compared = |at: usize| {
        let is_index = indices.contains(&&*tokens[at].text) && is_free_name(tokens, at);
        is_index && !indexed.iter().any(|subscript| subscript.index.contains(&at))
    };
    let is_guard = |at: usize| tokens[at].is("?") || tokens[at].is("{") || is_compared(at);
    let first_guard = (0..tokens.len()).find(|&at| is_guard(at)).unwrap_or(tokens.len());
    // An earlier operand may be what keeps `a[0][i]` or `a[i % n]` defined.
    let may_be_undefined = |subscript: &Subscript| {
        let whole = subscript.container.start..subscript.index.end;
        others.iter().any(|other| whole.contains(&other.index.start))
            || tokens[whole].iter().any(|token| ["%", "/", "front", "back", "value"].contains(&&*token.text))
    };
    let test = |subscript: &Subscript| {
        let [container, index] = subscript.render(tokens, &indexed);
        format!("::__surety::keep_within({container}, ({index})); ")
    };
    let is_unguarded = |subscript: &&Subscript| subscript.index.end < first_guard && !may_be_undefined(subscript);
    // Within a lambda a subscript may speak of the lambda's own variables.
    let is_outside_lambdas = |subscript: &&Subscript| !is_in_braces(tokens, subscript.index.start);
    let late_tests = match indexed.iter().find(is_outside_lambdas) {
        Some(first) => test(first),
        None if (0..tokens.len()).any(is_compared) => "::__surety_outside();".to_owned(),
        None => String::new(),
    };
    let expression = render(tokens, &(0..tokens.len()), &indexed);
    Ok(Ranged { tests: indexed.iter().filter(is_unguarded).map(test).collect(), expression, late_tests })
}

impl Subscript {
    /// The container and the index. A sum or product is worked out in a `long`, since an index that makes `a[2 * i]`
    /// overflow is out of range, and does not make the clause undefined.
    fn render(&self, tokens: &[Token], indexed: &[Subscript]) -> [String; 2] {
        let widen = |at: usize| match INDICES.contains(&&*tokens[at].text) && is_free_name(tokens, at) {
            true => format!(" (0L + {})", tokens[at].text),
            false => spell(&tokens[at..=at]),
        };
        let index = match is_arithmetic(&tokens[self.index.clone()]) {
            true => self.index.clone().map(widen).collect(),
            false => render(tokens, &self.index, indexed),
        };
        [render(tokens, &self.container, indexed), index]
    }
}

/// Whether it only adds, subtracts and multiplies, and passes no argument.
fn is_arithmetic(index: &[Token]) -> bool {
    let is_plain = |token: &Token| token.text.starts_with(|c: char| c.is_alphanumeric() || "_+-*.()".contains(c));
    let passes = |run: &[Token]| run[0].is_word() && run[1].is("(") && !run[2].is(")");
    index.len() > 1 && index.iter().all(is_plain) && !index.windows(3).any(passes)
}

/// Whether the name follows a type, or is given a value.
fn declares(tokens: &[Token], name: &str) -> bool {
    let is_type = |token: &Token| token.is_word() && !KEYWORDS_BEFORE_EXPRESSIONS.contains(&&*token.text);
    let is_declared = |at: usize| match (&tokens[..at], &tokens[at + 1..]) {
        ([.., last], _) if is_type(last) => true,
        (_, [first, second, ..]) if first.is("=") && !second.is("=") => true,
        (before, _) => {
            let mut rest = before.iter().rev().skip_while(|token| ["&", "[", ","].contains(&&*token.text));
            rest.next().is_some_and(|token| ["auto", "int", "size_t", "long", "unsigned"].contains(&&*token.text))
        }
    };
    (0..tokens.len()).any(|at| tokens[at].is(name) && is_free_name(tokens, at) && is_declared(at))
}

fn render(tokens: &[Token], range: &Range<usize>, indexed: &[Subscript]) -> String {
    let (mut text, mut at) = (String::new(), range.start);
    while at < range.end {
        let starts_here = |subscript: &&Subscript| subscript.container.start == at && subscript.index.end < range.end;
        match indexed.iter().rfind(starts_here) {
            Some(subscript) => {
                let [inner, position] = subscript.render(tokens, indexed);
                text += &format!(" ::__surety::element({inner}, ({position}))");
                at = subscript.index.end + 1;
            }
            None => {
                text += &spell(&tokens[at..=at]);
                at += 1;
            }
        }
    }
    text
}

fn subscript_closed_at(tokens: &[Token], close: usize) -> Option<Subscript> {
    let open = tokens[close].partner.filter(|&open| open < close)?;
    let end = match &tokens[..=open] {
        [.., bracket] if bracket.is("[") => open,
        [.., dot, name, bracket] if dot.is(".") && name.is("at") && bracket.is("(") => open - 2,
        _ => return None,
    };
    Some(Subscript { container: operand_start(tokens, end)?..end, index: open + 1..close })
}

/// Where the postfix expression starts that ends just before `end`. There is none before a lambda's captures.
fn operand_start(tokens: &[Token], end: usize) -> Option<usize> {
    let last = end.checked_sub(1)?;
    let token = &tokens[last];
    if token.is(")") || token.is("]") {
        let open = token.partner?;
        let callee_end = template_arguments_start(tokens, open).unwrap_or(open);
        return operand_start(tokens, callee_end).or(token.is(")").then_some(open));
    }
    let is_name = token.is_word() && !KEYWORDS_BEFORE_EXPRESSIONS.contains(&&*token.text);
    if !is_name && !token.text.starts_with('"') {
        return None;
    }
    Some(connector_before(tokens, last).map_or(last, |connector| operand_start(tokens, connector).unwrap_or(connector)))
}

/// The `<` of a `get<0>` that ends just before `end`.
fn template_arguments_start(tokens: &[Token], end: usize) -> Option<usize> {
    match &tokens[..end] {
        [.., name, open, _, close] if name.is("get") && open.is("<") && close.is(">") => Some(end - 3),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tests and the expression, in short.
    fn rewritten(text: &str) -> [String; 2] {
        let tokens = crate::cpp::tokens::read(text).unwrap();
        let indices: Vec<_> = INDICES.into_iter().filter(|name| mentions(&tokens, name)).collect();
        let Ranged { tests, expression, .. } = rewrite(&tokens, &indices).unwrap();
        [tests, expression].map(|text| text.replace("::__surety::", "").replace(' ', ""))
    }

    #[test]
    fn inner_subscripts_are_tested_first() {
        let [tests, expression] = rewritten("std::get<0>(r).at(i)[j] > b[0]");
        assert_eq!(tests, "keep_within(std::get<0>(r),(i));keep_within(element(std::get<0>(r),(i)),(j));");
        assert_eq!(expression, "element(element(std::get<0>(r),(i)),(j))>b[0]");
    }

    #[test]
    fn a_guarded_subscript_is_not_tested_ahead() {
        assert_eq!(rewritten("r[i] == (i < n ? a[i] : b[i - n])")[0], "keep_within(r,(i));");
        assert_eq!(rewritten("a.empty() || a[0][i] > 0")[0], "");
    }
}
