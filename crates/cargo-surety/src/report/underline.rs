//! How much of a line to underline. Debug information gives only the column at which an expression starts.

/// The line in three parts: before the expression at `column`, the expression, and after it.
pub fn split(line: &str, column: u32) -> [&str; 3] {
    let indent = line.len() - line.trim_start().len();
    let start = line.char_indices().nth(column.saturating_sub(1) as usize).map_or(indent, |(at, _)| at.max(indent));
    let (before, rest) = line.split_at(start);
    let is_postfix = rest.starts_with('[') && !before.ends_with(' ') || before.ends_with('.');
    let first = rest.chars().next().map_or(0, char::len_utf8);
    let (expression, after) = rest.split_at(rest[..end(rest, is_postfix)].trim_end().len().max(first));
    [before, expression, after]
}

/// An index or a method call ends with its brackets. Anything else runs on to the end of what holds it.
fn end(text: &str, is_postfix: bool) -> usize {
    let (mut depth, mut in_string) = (0, false);
    let mut characters = text.char_indices();
    while let Some((at, c)) = characters.next() {
        match c {
            '\\' => _ = characters.next(),
            '"' => in_string = !in_string,
            _ if in_string => {}
            '/' if text[at..].starts_with("//") => return at,
            ')' | ']' | '}' | '{' | ',' | ';' if depth == 0 => return at,
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 1 && is_postfix => return at + 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_expression_at_the_column_is_underlined() {
        let cases = [
            ["fn é() -> u8 { ", "a / (b + 1)", " }"],
            ["    f(", "a * b", ", c);"],
            ["    xs", "[i + 1]", " + 2"],
            ["    x.", "expect(\"a \\\" )\")", ".len()"],
            ["    if ", "a - b > 0", " {"],
            ["    ", "a + b", " // sum"],
            ["    ", "assert!(", ""],
            ["    ", "}", ""],
            ["", "", ""],
        ];
        for parts in cases {
            assert_eq!(super::split(&parts.concat(), parts[0].chars().count() as u32 + 1), parts);
        }
        assert_eq!(super::split("  a + b", 99), ["  ", "a + b", ""]);
    }
}
