//! Users' C++ as tokens. Text that gets through has paired brackets and no directive, so it stays where it is put.

/// Words with which text could reach outside its place, or switch a check off.
const FORBIDDEN: [&str; 9] =
    ["asm", "__asm", "__asm__", "extern", "_Pragma", "__pragma", "__attribute", "__attribute__", "__declspec"];
const RESERVED_PREFIX: &str = "__surety";
const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];

/// A word, a literal, or one character of punctuation.
#[derive(Clone, Debug)]
pub(super) struct Token {
    pub text: String,
    /// Whether white space or a comment comes before it.
    pub is_spaced: bool,
    /// For a bracket, the position of the other.
    pub partner: Option<usize>,
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_in_word)
}

/// Gives the reason if the text cannot be used.
pub(super) fn read(text: &str) -> Result<Vec<Token>, String> {
    let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::new());
    let mut rest = text;
    loop {
        let next = skip_space(rest)?;
        let is_spaced = next.len() < rest.len();
        if next.is_empty() {
            break;
        }
        let text;
        (text, rest) = next.split_at(token_length(next)?);
        check_allowed(text)?;
        let mut partner = None;
        if BRACKETS.iter().any(|pair| pair.0 == text) {
            open.push(tokens.len());
        } else if let Some((opener, _)) = BRACKETS.iter().find(|pair| pair.1 == text) {
            let start = open.pop().filter(|&start| tokens[start].is(opener));
            let start = start.ok_or_else(|| format!("a `{text}` has no `{opener}` to close"))?;
            (tokens[start].partner, partner) = (Some(tokens.len()), Some(start));
        }
        tokens.push(Token { text: text.to_owned(), is_spaced, partner });
    }
    if let Some(start) = open.pop() {
        return Err(format!("a `{}` is never closed", tokens[start].text));
    }
    check_attributes(&tokens)?;
    Ok(tokens)
}

/// The tokens on one line, without their comments.
pub(super) fn spell(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|token| [if token.is_spaced { " " } else { "" }, &token.text]).collect()
}

/// Whether the token at `at` is a name that is looked up in the surrounding scopes, and so no member.
pub(super) fn is_free_name(tokens: &[Token], at: usize) -> bool {
    tokens[at].is_word() && connector_before(tokens, at).is_none()
}

pub(super) fn mentions(tokens: &[Token], name: &str) -> bool {
    (0..tokens.len()).any(|at| tokens[at].is(name) && is_free_name(tokens, at))
}

/// Whether the token at `at` lies between braces, as in the body of a lambda.
pub(super) fn is_in_braces(tokens: &[Token], at: usize) -> bool {
    tokens[..at].iter().any(|token| token.is("{") && token.partner > Some(at))
}

/// Where the `.`, `->` or `::` starts that comes just before `at`.
pub(super) fn connector_before(tokens: &[Token], at: usize) -> Option<usize> {
    match &tokens[..at] {
        [.., dot] if dot.is(".") => Some(at - 1),
        // `n-->x` is a decrement and a comparison.
        [.., a, b, c] if a.is("-") && b.is("-") && c.is(">") && !b.is_spaced => None,
        [.., a, b] if !b.is_spaced && (a.is("-") && b.is(">") || a.is(":") && b.is(":")) => Some(at - 2),
        _ => None,
    }
}

/// The positions from `start` on of the tokens that no later brackets enclose, opening brackets among them.
pub(super) fn outermost(tokens: &[Token], start: usize) -> impl Iterator<Item = usize> {
    let next = |&at: &usize| Some(tokens.get(at)?.partner.unwrap_or(at) + 1);
    std::iter::successors(Some(start), next).take_while(|&at| at < tokens.len())
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_word(&self) -> bool {
        is_identifier(&self.text)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn skip_space(mut text: &str) -> Result<&str, String> {
    loop {
        text = text.trim_start();
        if let Some(comment) = text.strip_prefix("//") {
            text = comment.trim_start_matches(|c| c != '\n' && c != '\r');
        } else if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/").ok_or("a comment is never closed")?.1;
        } else {
            return Ok(text);
        }
    }
}

fn token_length(text: &str) -> Result<usize, String> {
    let word = text.len() - text.trim_start_matches(is_in_word).len();
    let is_digit = |c: char| c.is_ascii_digit();
    if text.starts_with(is_digit) || text.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_digit)) {
        return Ok(number_length(text));
    }
    match (&text[..word], text[word..].chars().next()) {
        ("R" | "LR" | "uR" | "UR" | "u8R", Some('"')) => Ok(word + raw_string_length(&text[word..])?),
        ("", Some(quote @ ('"' | '\''))) => literal_length(text, quote),
        ("", Some(other)) => Ok(other.len_utf8()),
        _ => Ok(word),
    }
}

/// A quote within a number separates digits, and a sign may follow an exponent's letter.
fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let continues = |at: usize| match bytes[at] {
        b'.' => true,
        b'\'' => bytes.get(at + 1).is_some_and(is_plain),
        b'+' | b'-' => b"eEpP".contains(&bytes[at - 1]),
        byte => is_plain(&byte),
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn literal_length(text: &str, quote: char) -> Result<usize, String> {
    let mut is_escaped = false;
    for (at, c) in text.char_indices().skip(1).take_while(|&(_, c)| c != '\n' && c != '\r') {
        if c == quote && !is_escaped {
            return Ok(at + 1);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    Err("a literal is not closed on its line".into())
}

fn raw_string_length(text: &str) -> Result<usize, String> {
    let delimiter = text[1..].split_once('(').map(|parts| parts.0);
    let delimiter = delimiter.filter(|delimiter| delimiter.len() <= 16 && delimiter.chars().all(is_in_word));
    let end = format!("){}\"", delimiter.ok_or("a raw string's delimiter is not a short word")?);
    Ok(text.find(&end).ok_or("a raw string is never closed")? + end.len())
}

fn check_allowed(token: &str) -> Result<(), String> {
    match token {
        "#" => Err("a preprocessor directive is not allowed".into()),
        "\\" => Err("a backslash is not allowed outside a literal".into()),
        _ if token.starts_with(char::is_control) => Err("a control character is not allowed".into()),
        _ if FORBIDDEN.contains(&token) => Err(format!("`{token}` is not allowed")),
        _ if token.starts_with(RESERVED_PREFIX) => Err(format!("the name `{token}` is reserved")),
        _ => Ok(()),
    }
}

/// The standard's attributes have no namespace, and change no result.
fn check_attributes(tokens: &[Token]) -> Result<(), String> {
    let is_vendors = |(at, pair): (usize, &[Token])| {
        let is_attribute = pair[0].is("[") && pair[1].is("[");
        is_attribute && tokens[at..pair[0].partner.unwrap_or(at)].iter().any(|token| token.is(":"))
    };
    match tokens.windows(2).enumerate().any(is_vendors) {
        true => Err("a compiler's own attribute is not allowed".into()),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_literals_stay() {
        let text = "a/**/b // ) \\\n== \")//\\\"\" + '}' + 1'000 + 1e-9 + R\"x()\")x\"";
        assert_eq!(spell(&read(text).unwrap()), "a b == \")//\\\"\" + '}' + 1'000 + 1e-9 + R\"x()\")x\"");
    }

    #[test]
    fn text_that_would_leave_its_place_is_refused() {
        let texts = ["a) || (true", "(a]", "{", "a /* b", "\"a", "a\n#define b", "a \\\n b", "_Pragma(\"x\")"];
        for text in texts.into_iter().chain(["__surety_assume(0)", "[[clang::no_sanitize(\"all\")]] int f() {}"]) {
            assert!(read(text).is_err(), "{text}");
        }
    }

    #[test]
    fn members_are_not_mentions() {
        let tokens = read("a.first + p->second + std::size(b) + n-->m").unwrap();
        let found = ["a", "first", "second", "size", "b", "m"].map(|name| mentions(&tokens, name));
        assert_eq!(found, [true, false, false, false, true, true]);
    }
}
