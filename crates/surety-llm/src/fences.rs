//! Finds the code in an answer, fenced or bare.

/// The contents of the Markdown fences in `answer`, in order, or all of it if there is no fence. Lines end in LF.
pub fn code_blocks(answer: &str) -> Vec<String> {
    let answer = answer.trim_start_matches('\u{feff}');
    let mut blocks = Vec::new();
    let mut lines = answer.lines();
    while let Some(line) = lines.next() {
        let Some(fence) = opening_fence(line) else { continue };
        let indent = &line[..line.len() - line.trim_start().len()];
        let inside = lines.by_ref().take_while(|line| !closes(line, fence));
        blocks.push(joined(inside.map(|line| line.strip_prefix(indent).unwrap_or(line))));
    }
    if blocks.is_empty() {
        blocks.push(joined(answer.trim().lines()));
    }
    blocks
}

/// Local reasoning models begin with their thoughts, which hold drafts that are not the answer.
pub(crate) fn without_thoughts(answer: &str) -> &str {
    match answer.trim_start().strip_prefix("<think>") {
        Some(rest) => rest.split_once("</think>").map_or("", |(_, after)| after),
        None => answer,
    }
}

/// The run of backticks or tildes with which a line opens a block.
fn opening_fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let language = line.trim_start_matches(mark);
    let fence = &line[..line.len() - language.len()];
    (fence.len() >= 3 && !language.contains('`')).then_some(fence)
}

fn closes(line: &str, fence: &str) -> bool {
    let line = line.trim();
    line.starts_with(fence) && line.chars().all(|mark| fence.starts_with(mark))
}

fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_found_fenced_or_bare() {
        let cases: [(&str, &[&str]); 7] = [
            ("\u{feff}\n a\r\nb", &["a\nb\n"]),
            ("Here:\r\n```rust\r\na\r\n```\r\nDone.", &["a\n"]),
            ("```\na\n```\ntext\n~~~json\nb\n~~~", &["a\n", "b\n"]),
            ("````\n```\na\n```\n````", &["```\na\n```\n"]),
            ("1. So:\n   ```rust\n   a\n    b\n   ```", &["a\n b\n"]),
            ("```rust\nnever closed", &["never closed\n"]),
            ("```inline``` only", &["```inline``` only\n"]),
        ];
        for (answer, blocks) in cases {
            assert_eq!(code_blocks(answer), blocks, "{answer:?}");
        }
    }

    #[test]
    fn thoughts_are_not_the_answer() {
        assert_eq!(without_thoughts("\n<think>draft</think>final"), "final");
        assert_eq!(without_thoughts("<think>draft"), "");
        assert_eq!(without_thoughts("\"<think>\""), "\"<think>\"");
    }
}
