//! Lists the functions of Solidity source by its words alone. That catches an invented or forgotten one, and no more.

#[derive(Debug, PartialEq)]
pub struct Function {
    pub name: String,
    /// Whether it has a body, can be called from outside, and may change state.
    pub is_transaction: bool,
}

pub fn functions(source: &str) -> Vec<Function> {
    let tokens = tokens(source);
    let mut functions = Vec::new();
    for start in 0..tokens.len() {
        let (name, rest) = match &tokens[start..] {
            ["function", name, "(", rest @ ..] => (name, rest),
            [name @ ("receive" | "fallback"), "(", rest @ ..]
                if start > 0 && matches!(tokens[start - 1], "{" | "}" | ";") =>
            {
                (name, rest)
            }
            _ => continue,
        };
        let end = rest.iter().position(|token| matches!(*token, "{" | ";")).unwrap_or(rest.len());
        let says = |words: [&str; 2]| rest[..end].iter().any(|token| words.contains(token));
        let has_body = rest.get(end) == Some(&"{");
        if has_body {
            let is_transaction = says(["public", "external"]) && !says(["view", "pure"]);
            functions.push(Function { name: (*name).to_owned(), is_transaction });
        }
    }
    functions
}

/// Words and single marks, without comments and strings.
fn tokens(source: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$';
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        rest = if rest.starts_with("//") {
            rest.split_once(['\n', '\r']).map_or("", |(_, after)| after)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, after)| after)
        } else if first == '"' || first == '\'' {
            after_string(&rest[1..], first)
        } else {
            let word_length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
            let (token, after) = rest.split_at(word_length.max(first.len_utf8()));
            tokens.push(token);
            after
        }
        .trim_start();
    }
    tokens
}

fn after_string(inside: &str, quote: char) -> &str {
    let mut characters = inside.chars();
    while let Some(character) = characters.next().filter(|&character| character != quote) {
        if character == '\\' {
            characters.next();
        }
    }
    characters.as_str()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_functions_with_bodies_are_listed() {
        let source = r#"
            interface I { function elsewhere() external; }
            contract C { // function commented() external {}
                /* é function blocked() external {} */ string s = "\" function quoted() public {}";
                function pay(function (uint) returns (uint) f) external only(1) { other.receive(); }
                function total() public view returns (uint) {}
                function _burn() internal {}
                receive() external payable {}
            }"#;
        let found = super::functions(source);
        let found: Vec<_> = found.iter().map(|function| (function.name.as_str(), function.is_transaction)).collect();
        assert_eq!(found, [("pay", true), ("total", false), ("_burn", false), ("receive", true)]);
    }
}
