//! The attributes of a loop's contract.

use crate::function::Attribute;
use crate::tokens::{Tokens, code, code_at, flatten, inside, is_punct, is_word, regroup, stream, string, text, trees};
use proc_macro::{Delimiter, TokenStream, TokenTree};

const NAMES: [&str; 3] = ["loop_invariant", "loop_modifies", "loop_decreases"];

/// `#0` comes first, `#1` makes what drives the loop, `#2` is its label, `#3` its head and `#4` a turn.
const LOOP: &str = "{
    __kani::loops::mark();
    #0
    let mut __kani_loop = __kani::loops::Loop::new(#1);
    #2 loop {
        if __kani::contract::is_running() {
            #3
        }
        #4
    }
}";
/// `#0` is the shape, and `#1` the closure that holds the clauses.
const HEAD: &str = "__kani_loop.head(#0, &mut #1); __kani_loop.resume(&mut #1); __kani_loop.resume(&mut #1);";
const CLAUSES: &str = "|__kani_ask, __kani_turns| {
    match __kani_ask {
        __kani::loops::Ask::Invariants(__kani_duty) => { #0 }
        __kani::loops::Ask::Targets => { #1 }
        __kani::loops::Ask::Measure => return #2,
    }
    ::core::option::Option::None
}";
/// Temporaries in the iterator's expression must outlive the loop.
const FOR: &str = "{ match ::core::iter::IntoIterator::into_iter(#0) { __kani_iterator => #1 } }";
const UPCOMING: &str = "{ if let ::core::option::Option::Some(#0) = __kani_turns.upcoming() { #1 } else { #2 } }";
const CURSOR: &str = "__kani::iteration::Cursor::new(
    { use __kani::iteration::Otherwise as _; __kani::iteration::Kind::of(&__kani_iterator).beyond() },
    __kani_iterator,
)";

struct Loop {
    /// With the attributes that are not ours.
    label: TokenStream,
    form: Form,
    body: TokenStream,
}

enum Form {
    Endless,
    /// Its condition, which may have a `let`.
    While(TokenStream),
    For {
        pattern: Tokens,
        iterator: Tokens,
    },
}

/// The expressions whose earlier values the clauses ask for.
#[derive(Default)]
struct History {
    on_entry: Vec<TokenStream>,
    previous: Vec<TokenStream>,
}

pub fn expand(first: Attribute, item: TokenStream) -> Result<TokenStream, String> {
    let tokens = flatten(item);
    let (attributes, rest) = Attribute::split(&tokens);
    let (mut clauses, others): (Vec<_>, Vec<_>) = attributes.into_iter().partition(|it| NAMES.contains(&it.name()));
    clauses.insert(0, first);
    let found = Loop::read(&others, rest).ok_or("belongs on a `while`, `loop` or `for`")?;
    let mut history = History::default();
    let written: Vec<String> = clauses.iter().map(|clause| text(&clause.arguments)).collect();
    clauses.iter_mut().for_each(|clause| clause.arguments = history.rewrite(clause.arguments.clone()));

    let head = head(&found, &clauses, &written, &history);
    let looks_back = code(if history.previous.is_empty() { ", false" } else { ", true" }, &[]);
    let body = code("{ #0 #1 }", &[history.remember(), found.body]);
    let whole = |turns: &str, turn| {
        code(LOOP, &[history.declare(), code(&format!("{turns} #0"), &[looks_back]), found.label, head, turn])
    };
    Ok(match found.form {
        Form::Endless => whole("()", code("#0;", &[body])),
        Form::While(condition) => whole("()", code("if #0 #1 else { break }", &[condition, body])),
        Form::For { pattern, iterator } => {
            let template = "if let ::core::option::Option::Some(#0) = __kani_loop.next_item() #1 else { break }";
            code(FOR, &[stream(&iterator), whole(CURSOR, code(template, &[stream(&pattern), body]))])
        }
    })
}

fn head(found: &Loop, clauses: &[Attribute], written: &[String], history: &History) -> TokenStream {
    let named = |name: &'static str| clauses.iter().zip(written).filter(move |(clause, _)| clause.name() == name);
    let invariants = named("loop_invariant").map(|(clause, written)| {
        let apply = code_at(clause.span, "__kani_duty.apply(#0, #1);", &[clause.arguments.clone(), string(written)]);
        found.bind(clause.arguments.clone(), apply, "")
    });
    let listed = |name| named(name).flat_map(|(clause, _)| split_expressions(clause.arguments.clone()));
    let (has_frame, has_measure) = (named("loop_modifies").next().is_some(), named("loop_decreases").next().is_some());
    let remembered = (0..history.previous.len()).map(|index| code(&format!("&__kani_previous_{index}"), &[]));
    // A target with no item to go by is empty, and so is seen to shrink.
    let targets = listed("loop_modifies").chain(remembered).map(|target| {
        let give = code("__kani::loops::give_target(&(#0))", std::slice::from_ref(&target));
        let note = code(if found.drives(&target) { "__kani::loops::target_moves();" } else { "" }, &[]);
        let give = found.bind(target, give, "__kani::loops::give_target(&&())");
        code("if __kani::loops::next_target() #0 #1", &[give, note])
    });
    let measure = match has_measure {
        true => {
            let parts: TokenStream = listed("loop_decreases").map(|part| code("#0,", &[part])).collect();
            let measure = code("::core::option::Option::Some((#0))", std::slice::from_ref(&parts));
            found.bind(parts, measure, "::core::option::Option::None")
        }
        false => code("::core::option::Option::None::<()>", &[]),
    };
    let shape = code(&format!("__kani::loops::Shape {{ has_frame: {has_frame}, has_measure: {has_measure} }}"), &[]);
    let closure = code_at(clauses[0].span, CLAUSES, &[invariants.collect(), targets.collect(), measure]);
    code_at(clauses[0].span, HEAD, &[shape, closure])
}

impl Loop {
    fn read(attributes: &[Attribute], tokens: &[TokenTree]) -> Option<Loop> {
        let tokens = tokens.split_last().filter(|(last, _)| is_punct(last, ';')).map_or(tokens, |(_, rest)| rest);
        let (label, rest) = tokens.split_at_checked(if is_punct(tokens.first()?, '\'') { 3 } else { 0 })?;
        let [keyword, header @ .., body] = rest else { return None };
        inside(body, Delimiter::Brace)?;
        let form = match &*keyword.to_string() {
            "loop" if header.is_empty() => Form::Endless,
            "while" => Form::While(stream(header)),
            "for" => {
                let middle = header.iter().position(|token| is_word(token, "in"))?;
                Form::For { pattern: header[..middle].to_vec(), iterator: header[middle + 1..].to_vec() }
            }
            _ => return None,
        };
        let label = attributes.iter().map(|attribute| attribute.tokens.clone()).chain([stream(label)]).collect();
        Some(Loop { label, form, body: body.clone().into() })
    }

    /// Whether the clause depends on how far a `for` loop's iterator has come.
    fn drives(&self, clause: &TokenStream) -> bool {
        let counts = || names(clause.clone()).iter().any(|name| name == "__kani_turns");
        matches!(&self.form, Form::For { pattern, .. } if uses_names(clause, pattern) || counts())
    }

    /// A block that evaluates `action`. If the clause uses the names in a `for` loop's pattern, they have the values of
    /// the coming turn, and where there are none the block evaluates `otherwise`.
    fn bind(&self, clause: TokenStream, action: TokenStream, otherwise: &str) -> TokenStream {
        let is_used = |part: &[TokenTree]| uses_names(&clause, part);
        let (pattern, iterator) = match &self.form {
            Form::For { pattern, iterator } if is_used(pattern) => (pattern, iterator),
            _ => return code("{ #0 }", &[action]),
        };
        let is_enumerated = matches!(&iterator[..], [.., method, _] if is_word(method, "enumerate"));
        let fields = inside(&pattern[0], Delimiter::Parenthesis).map(flatten).unwrap_or_default();
        match &fields[..] {
            // A count goes on where there is no item.
            [count, comma, item @ ..] if is_enumerated && is_punct(comma, ',') && !is_used(item) => {
                code("{ let #0 = __kani_turns.index; #1 }", &[count.clone().into(), action])
            }
            _ => code(UPCOMING, &[stream(pattern), action, code(otherwise, &[])]),
        }
    }
}

impl History {
    /// Replaces each `on_entry(…)`, `prev(…)` and `kani::index` with a variable.
    fn rewrite(&mut self, clause: TokenStream) -> TokenStream {
        let mut done: Tokens = Vec::new();
        for token in trees(clause) {
            let is_call = |name| match &done[..] {
                [.., first, second, _] if is_punct(second, '.') && !is_punct(first, '.') => false,
                [.., first, second, _] if is_punct(second, ':') && is_punct(first, ':') => false,
                [.., last] => is_word(last, name),
                [] => false,
            };
            let follows_crate =
                matches!(&done[..], [.., name, _, colon] if is_word(name, "kani") && is_punct(colon, ':'));
            let (length, variable) = match (inside(&token, Delimiter::Parenthesis), token) {
                (Some(value), _) if is_call("on_entry") => (1, add(&mut self.on_entry, "entry", value)),
                (Some(value), _) if is_call("prev") => (1, add(&mut self.previous, "previous", value)),
                (_, TokenTree::Group(group)) => (0, regroup(&group, self.rewrite(group.stream())).into()),
                (_, token) if follows_crate && is_word(&token, "index") => (3, code("(__kani_turns.index)", &[])),
                (_, token) => (0, token.into()),
            };
            done.truncate(done.len() - length);
            done.extend(variable);
        }
        stream(&done)
    }

    fn declare(&self) -> TokenStream {
        let declarations = |stem: &str, values| copies(&format!("let mut __kani_{stem}"), values);
        [declarations("entry", &self.on_entry), declarations("previous", &self.previous)].into_iter().collect()
    }

    fn remember(&self) -> TokenStream {
        copies("__kani_previous", &self.previous)
    }
}

/// Adds the value to a list, and gives the variable that holds it.
fn add(list: &mut Vec<TokenStream>, stem: &str, value: TokenStream) -> TokenStream {
    list.push(value);
    code(&format!("__kani_{stem}_{}", list.len() - 1), &[])
}

/// For each value, `start` and its number, and then an assignment of its clone.
fn copies(start: &str, values: &[TokenStream]) -> TokenStream {
    let copy = |(index, value): (usize, &TokenStream)| {
        let template = format!("{start}_{index} = __kani::contract::call(|| (#0).clone());");
        code(&template, std::slice::from_ref(value))
    };
    values.iter().enumerate().map(copy).collect()
}

/// Splits at the commas outside brackets and outside `::<…>`.
fn split_expressions(list: TokenStream) -> Vec<TokenStream> {
    let (mut parts, mut depth): (Vec<Tokens>, usize) = (vec![Vec::new()], 0);
    for token in trees(list) {
        let part = parts.last_mut().expect("there is always a part");
        if is_punct(&token, '<') && (depth > 0 || part.last().is_some_and(|last| is_punct(last, ':'))) {
            depth += 1;
        } else if is_punct(&token, '>') {
            depth = depth.saturating_sub(1);
        }
        if is_punct(&token, ',') && depth == 0 { parts.push(Vec::new()) } else { part.push(token) }
    }
    parts.iter().filter(|part| !part.is_empty()).map(|part| stream(part)).collect()
}

fn uses_names(clause: &TokenStream, pattern: &[TokenTree]) -> bool {
    let used = names(clause.clone());
    names(stream(pattern)).iter().any(|name| name != "_" && used.contains(name))
}

fn names(tokens: TokenStream) -> Vec<String> {
    let names_in = |token| match token {
        TokenTree::Group(group) => names(group.stream()),
        TokenTree::Ident(name) if !["mut", "ref"].contains(&&*name.to_string()) => vec![name.to_string()],
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(names_in).collect()
}
