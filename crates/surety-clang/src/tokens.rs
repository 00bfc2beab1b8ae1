//! Preprocessed C as trees of tokens, each of which remembers its source line.

use std::fmt::Write;
use std::rc::Rc;

const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=",
];
const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];
/// Clang's own limit is 256.
const DEEPEST: usize = 512;

/// A token, or a pair of brackets with what they hold.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    /// For brackets, the opening one.
    pub text: Rc<str>,
    pub at: Position,
    pub inside: Vec<Tree>,
    end: Option<Position>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Position {
    /// As a line marker spells it, with its quotes.
    file: Rc<str>,
    pub line: u32,
    column: usize,
}

impl Position {
    pub fn file(&self) -> String {
        self.file.trim_matches('"').replace("\\\\", "\\")
    }
}

impl Tree {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| is_in_word(first) && !first.is_ascii_digit())
    }
}

/// There is no answer if the brackets do not pair up, which clang is better at explaining.
pub(crate) fn parse(text: &str) -> Option<Vec<Tree>> {
    let (mut open, mut trees) = (Vec::<(Tree, Vec<Tree>)>::new(), Vec::new());
    let mut at = Position::default();
    for line in text.lines() {
        let marker = line.strip_prefix("# ").and_then(|rest| rest.split_once(' '));
        if let Some((Ok(number), rest)) = marker.map(|(number, rest)| (number.parse(), rest)) {
            at = Position { file: rest[..token_length(rest)].into(), line: number, column: 0 };
            continue;
        }
        let mut rest = line.trim_start();
        while !rest.is_empty() {
            let (token, after) = rest.split_at(if rest.starts_with('#') { rest.len() } else { token_length(rest) });
            let at = Position { column: line.len() - rest.len(), ..at.clone() };
            let tree = Tree { text: token.into(), at, inside: Vec::new(), end: None };
            if BRACKETS.iter().any(|pair| pair.0 == token) {
                open.push((tree, std::mem::take(&mut trees)));
            } else if let Some(pair) = BRACKETS.iter().find(|pair| pair.1 == token) {
                let (group, before) = open.pop().filter(|(group, _)| group.is(pair.0) && open.len() < DEEPEST)?;
                let inside = std::mem::replace(&mut trees, before);
                trees.push(Tree { inside, end: Some(tree.at), ..group });
            } else {
                trees.push(tree);
            }
            rest = after.trim_start();
        }
        at.line += 1;
    }
    open.is_empty().then_some(trees)
}

/// The C in `template`, placed at `at`, with the nth of `parts` for each `$n`.
pub(crate) fn quote(at: &Position, template: &str, parts: &[&[Tree]]) -> Vec<Tree> {
    fn fill(trees: Vec<Tree>, at: &Position, parts: &[&[Tree]]) -> Vec<Tree> {
        let fill_one = |tree: Tree| match tree.text.strip_prefix('$').and_then(|number| number.parse::<usize>().ok()) {
            Some(number) => parts[number].to_vec(),
            None => {
                let (inside, end) = (fill(tree.inside, at, parts), tree.end.map(|_| at.clone()));
                vec![Tree { text: tree.text, at: at.clone(), inside, end }]
            }
        };
        trees.into_iter().flat_map(fill_one).collect()
    }
    fill(parse(template).expect("a template's brackets pair up"), at, parts)
}

/// A string literal that holds `text`.
pub(crate) fn literal(at: &Position, text: &str) -> Vec<Tree> {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' | ..b' ' | 127.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    let text = format!("\"{}\"", text.bytes().map(escape).collect::<String>());
    vec![Tree { text: text.into(), at: at.clone(), inside: Vec::new(), end: None }]
}

/// The source of the trees for a message, on one line.
pub(crate) fn spell(trees: &[Tree]) -> String {
    let (mut text, mut next) = (String::new(), None);
    visit(trees, &mut |token, at| {
        if next.is_some_and(|next| next != (at.line, at.column)) {
            text.push(' ');
        }
        text.push_str(token);
        next = Some((at.line, at.column + token.len()));
    });
    text
}

/// The source of the trees for clang, with line markers.
pub(crate) fn print(trees: &[Tree]) -> String {
    let (mut text, mut here) = (String::new(), Position::default());
    visit(trees, &mut |token, at| {
        let is_directive = token.starts_with('#');
        if at.file == here.file && at.line == here.line + 1 {
            text.push('\n');
            here = Position { column: 0, ..at.clone() };
        } else if at.file != here.file || at.line != here.line || is_directive {
            write!(text, "\n# {} {}\n", at.line, at.file).expect("a string has room");
            here = Position { column: 0, ..at.clone() };
        }
        let follows_bracket = here.column == 0 || text.ends_with(['(', ')', '[', ']', ',']);
        let may_touch = follows_bracket || matches!(token, "(" | ")" | "[" | "]" | "," | ";");
        let spaces = if is_directive { 0 } else { at.column.saturating_sub(here.column).max((!may_touch).into()) };
        text.extend(std::iter::repeat_n(' ', spaces));
        text.push_str(token);
        here.column += spaces + token.len();
        if is_directive {
            here = Position::default();
        }
    });
    text + "\n"
}

/// The first tree, at any depth, that passes the test.
pub(crate) fn find<'t>(trees: &'t [Tree], test: &impl Fn(&Tree) -> bool) -> Option<&'t Tree> {
    trees.iter().find_map(|tree| if test(tree) { Some(tree) } else { find(&tree.inside, test) })
}

/// The parts between separators, without empty ones.
pub(crate) fn split<'t>(trees: &'t [Tree], separator: &str) -> Vec<&'t [Tree]> {
    trees.split(|tree| tree.is(separator)).filter(|part| !part.is_empty()).collect()
}

fn visit(trees: &[Tree], action: &mut impl FnMut(&str, &Position)) {
    for tree in trees {
        action(&tree.text, &tree.at);
        visit(&tree.inside, action);
        if let (Some(end), Some(pair)) = (&tree.end, BRACKETS.iter().find(|pair| tree.is(pair.0))) {
            action(pair.1, end);
        }
    }
}

fn token_length(text: &str) -> usize {
    let prefix = ["u8", "u", "U", "L", ""]
        .into_iter()
        .find(|prefix| text.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(['"', '\''])));
    if let Some(start) = prefix.map(str::len) {
        let (bytes, mut at) = (text.as_bytes(), start + 1);
        while at < bytes.len() && bytes[at] != bytes[start] {
            at += 1 + usize::from(bytes[at] == b'\\');
        }
        return bytes.len().min(at + 1);
    }
    let is_number = text.strip_prefix('.').unwrap_or(text).starts_with(|first: char| first.is_ascii_digit());
    let goes_on = |at: usize, c: char| {
        is_in_word(c) || is_number && (c == '.' || matches!(c, '+' | '-') && text[..at].ends_with(['e', 'E', 'p', 'P']))
    };
    match text.char_indices().find(|&(at, c)| !goes_on(at, c)).map_or(text.len(), |found| found.0) {
        0 => OPERATORS.iter().find(|operator| text.starts_with(**operator)).map_or(1, |operator| operator.len()),
        length => length,
    }
    .min(text.len())
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '\\') || !c.is_ascii()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_and_operators_stay_whole() {
        let trees = parse(r#"x<<=1e+5-L'\''+"a(\"b" ->.5f"#).unwrap();
        let texts: Vec<_> = trees.iter().map(|tree| &*tree.text).collect();
        assert_eq!(texts, ["x", "<<=", "1e+5", "-", r"L'\''", "+", r#""a(\"b""#, "->", ".5f"]);
    }

    #[test]
    fn moved_code_keeps_its_line() {
        let trees = parse("# 7 \"a.c\"\nf(x);\ng;").unwrap();
        let moved = quote(&trees[3].at, "{ $1 $0 }", &[&trees[..3], &trees[3..]]);
        assert_eq!(print(&moved), "\n# 8 \"a.c\"\n{ g;\n# 7 \"a.c\"\nf(x);\n}\n");
        assert!(parse("f(x]").is_none());
    }
}
