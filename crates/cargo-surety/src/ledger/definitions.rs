//! Cuts C, as it is written and before any preprocessing, into its top-level definitions.

use std::ops::Range;

/// Words that take parentheses before a declaration's name, without being it.
const SPECIFIERS: [&str; 5] = ["__attribute__", "__declspec", "_Alignas", "alignas", "__typeof__"];

#[derive(Debug, PartialEq)]
pub struct Definition {
    /// What it defines, or for an `#include` the header. Empty for other directives.
    pub name: String,
    /// From 0. Every line that has code lies in some definition.
    pub lines: Range<usize>,
}

pub fn definitions(source: &str) -> Vec<Definition> {
    let code = without_comments_and_literals(source);
    let mut found = Vec::new();
    let (mut start, mut text, mut depth, mut in_directive) = (0, String::new(), 0, false);
    for (at, (line, written)) in code.lines().zip(source.lines()).enumerate() {
        let is_directive = in_directive || line.trim_start().starts_with('#');
        in_directive = is_directive && line.trim_end().ends_with('\\');
        if text.trim().is_empty() {
            (start, text) = (at, String::new());
        }
        let stands_alone = text.is_empty() || text.trim_start().starts_with('#');
        if is_directive && !stands_alone {
            continue;
        }
        text += if is_directive && line.contains("include") { written } else { line };
        text.push('\n');
        let has_ended = if is_directive {
            !in_directive
        } else {
            depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
            // Both arms of an `#if` may open the same block, so a brace in the margin ends whatever is open.
            let closes_all = line.starts_with('}') && !line.contains('{') && !line.contains(',');
            depth = if closes_all { 0 } else { depth.max(0) };
            depth == 0 && line.trim_end().ends_with([';', '}'])
        };
        if has_ended {
            found.push(Definition { name: name(&std::mem::take(&mut text)), lines: start..at + 1 });
        }
    }
    if !text.trim().is_empty() {
        found.push(Definition { name: name(&text), lines: start..source.lines().count() });
    }
    found
}

fn name(text: &str) -> String {
    if let Some(directive) = text.trim_start().strip_prefix('#') {
        let mut words = directive.split(|c: char| c.is_whitespace() || c == '(').filter(|word| !word.is_empty());
        return words
            .next()
            .filter(|&word| word == "define" || word == "include")
            .and(words.next())
            .unwrap_or("")
            .into();
    }
    let (mut name, mut depth) = ("", 0);
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        if depth == 0 && !word.is_empty() {
            name = word;
        }
        match &piece[word.len()..] {
            "(" if depth == 0 && !SPECIFIERS.contains(&name) => break,
            "=" | "[" | ";" if depth == 0 => break,
            "(" | "{" => depth += 1,
            ")" | "}" => depth -= 1,
            _ => {}
        }
    }
    name.to_owned()
}

/// The same lines, with nothing left of comments and only the quote marks of literals.
fn without_comments_and_literals(source: &str) -> String {
    let mut code = String::new();
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        let hidden = match c {
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => {
                code.push(c);
                literal_length(rest, c)
            }
            _ => {
                code.push(c);
                rest = &rest[c.len_utf8()..];
                continue;
            }
        };
        code.push(' ');
        code.extend(rest[..hidden].matches('\n').map(|_| "\n "));
        rest = &rest[hidden..];
    }
    code
}

/// A literal that is never closed ends with its line.
fn literal_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '\n' => return at,
            _ if c == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_line_of_code_lies_in_a_named_definition() {
        let source = r#"/* A { in a comment.
 */
#include "a.h"
#define TWICE(x) \
    ((x) * 2)
#if 0
static const char table[2] = {
    '}', '"'
};
typedef struct { int a; } Pair;
__attribute__((cold)) static int
first(int a) // }
{
#ifdef X
    if (a) {
#else
    if (!a) {
#endif
        puts("}");
    }
}
int unfinished(void) {"#;
        let show = |found: &super::Definition| format!("{} {:?}", found.name, found.lines);
        let found: Vec<_> = super::definitions(source).iter().map(show).collect();
        let expected =
            ["\"a.h\" 2..3", "TWICE 3..5", " 5..6", "table 6..9", "Pair 9..10", "first 10..21", "unfinished 21..22"];
        assert_eq!(found, expected);
    }
}
