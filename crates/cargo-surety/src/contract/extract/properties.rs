//! Splits the English into properties. Surety numbers them, so that the model cannot drop one unseen.

/// A line is a property, unless it is a comment or goes on from the line before: it is indented further, or it follows
/// an item of a list.
pub fn split(text: &str) -> Vec<String> {
    let mut properties: Vec<String> = Vec::new();
    // The indentation of the open property, and whether it is an item.
    let mut open: Option<(usize, bool)> = None;
    for line in text.split(['\n']).flat_map(|line| line.trim_end().split('\r')) {
        let words = line.trim();
        let indent = line.len() - line.trim_start().len();
        let is_comment = words.starts_with("//") || words.split_whitespace().next().is_some_and(is_hashes);
        let item = without_marker(words);
        match (open, properties.last_mut()) {
            _ if is_comment || !words.contains(char::is_alphanumeric) => open = None,
            (Some((first_indent, is_item)), Some(last)) if item.is_none() && (is_item || indent > first_indent) => {
                *last += &format!(" {words}");
            }
            _ => {
                properties.push(item.unwrap_or(words).to_owned());
                open = Some((indent, item.is_some()));
            }
        }
    }
    properties
}

fn is_hashes(word: &str) -> bool {
    word.chars().all(|c| c == '#')
}

/// What follows `-`, `*`, `1.` or `1)`.
fn without_marker(line: &str) -> Option<&str> {
    let (marker, rest) = line.split_once(char::is_whitespace)?;
    let number = marker.strip_suffix(['.', ')']).filter(|number| number.parse::<u32>().is_ok());
    (number.is_some() || ["-", "*", "•"].contains(&marker)).then(|| rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn lines_and_lists_give_the_same_properties() {
        let forms = [
            "a b\nc",
            "a b\rc\r",
            "# Title\r\n\r\n  a b \r\n  c\r\n// note\r\n",
            "a\n  b\n---\nc\n",
            "1. a\nb\n2) c",
            "- a\n  b\n\nc",
            "* a b\n  * c",
        ];
        for form in forms {
            assert_eq!(split(form), ["a b", "c"], "{form:?}");
        }
        assert_eq!(
            split("#1 holds\n1.5 is the cap\n-1 is no balance"),
            ["#1 holds", "1.5 is the cap", "-1 is no balance"]
        );
    }
}
