//! The little of LLVM's syntax that instrumenting needs. Clang prints one instruction on a line.

use std::ops::Range;

/// A call instruction.
pub(crate) struct Call<'t> {
    /// With its `%`.
    pub result: Option<&'t str>,
    /// What lies between `call` and the callee: attributes, and a type.
    pub returns: &'t str,
    /// Without its `@`.
    pub callee: &'t str,
    /// Each with its type and attributes.
    pub arguments: Vec<&'t str>,
}

/// The result of an instruction if it has one, its opcode, and what follows.
pub(crate) fn instruction(line: &str) -> (Option<&str>, &str, &str) {
    let line = line.trim_start();
    let (result, rest) = match line.split_once(" = ").filter(|_| line.starts_with('%')) {
        Some((result, rest)) => (Some(result), rest),
        None => (None, line),
    };
    let (opcode, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    (result, opcode, rest)
}

/// A direct call.
pub(crate) fn call(line: &str) -> Option<Call<'_>> {
    let (result, "call", rest) = instruction(line) else { return None };
    let name = names(rest, '@').next().filter(|name| rest[name.end..].starts_with('('))?;
    let arguments = split(&rest[name.end + 1..]);
    Some(Call { result, returns: rest[..name.start].trim(), callee: &rest[name.start + 1..name.end], arguments })
}

/// The parts between commas, up to the end or to a bracket that closes what was open before.
pub(crate) fn split(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut end, mut depth) = (Vec::new(), 0, text.len(), 0);
    for (at, byte) in unquoted(text) {
        depth += i32::from(b"([{<".contains(&byte)) - i32::from(b")]}>".contains(&byte));
        if depth < 0 {
            end = at;
            break;
        } else if depth == 0 && byte == b',' {
            parts.push(text[start..at].trim());
            start = at + 1;
        }
    }
    parts.extend(Some(text[start..end].trim()).filter(|last| !last.is_empty()));
    parts
}

/// The type that the text starts with, and the rest.
pub(super) fn leading_type(text: &str) -> (&str, &str) {
    let mut depth = 0;
    let end = unquoted(text).find(|&(_, byte)| {
        depth += i32::from(b"([{<".contains(&byte)) - i32::from(b")]}>".contains(&byte));
        depth == 0 && matches!(byte, b' ' | b',')
    });
    let (ty, rest) = text.split_at(end.map_or(text.len(), |end| end.0));
    (ty, rest.trim_start())
}

/// Drops the lower-case words, such as `volatile` and `noundef`, that come before a type.
pub(super) fn from_type(mut text: &str) -> &str {
    loop {
        let (word, rest) = leading_type(text);
        let is_type = scalar_bits(word).is_some()
            || matches!(word, "void" | "i128" | "x86_fp80" | "fp128" | "half")
            || word.starts_with(['%', '[', '{', '<'])
            || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
        if is_type || rest.is_empty() || word.is_empty() {
            return text;
        }
        text = rest;
    }
}

/// The value of an operand that has a type and attributes before it.
pub(super) fn value(operand: &str) -> &str {
    let expression = ["getelementptr ", "inttoptr ", "ptrtoint "].iter().filter_map(|word| operand.find(word)).min();
    &operand[expression.unwrap_or_else(|| operand.rfind(' ').map_or(0, |space| space + 1))..]
}

/// The type in an attribute such as `byval(T)`.
pub(super) fn attribute<'t>(operand: &'t str, name: &str) -> Option<&'t str> {
    split(operand.split_once(&format!(" {name}("))?.1).first().copied()
}

pub(super) fn scalar_bits(ty: &str) -> Option<u32> {
    match ty {
        "ptr" | "double" => Some(64),
        "float" => Some(32),
        _ => ty.strip_prefix('i')?.parse().ok().filter(|&bits| bits <= 64),
    }
}

/// The instruction's place, as a suffix for another.
pub(crate) fn location(line: &str) -> &str {
    let Some(start) = line.rfind(", !dbg !") else { return "" };
    let digits = line[start + 8..].bytes().take_while(u8::is_ascii_digit).count();
    &line[start..start + 8 + digits]
}

/// The node of an instruction's or a debug record's place.
pub(super) fn location_node(line: &str) -> Option<&str> {
    match line.trim_start().strip_prefix("#dbg_") {
        Some(record) => split(record.split_once('(')?.1).last().copied(),
        None => location(line).strip_prefix(", !dbg "),
    }
}

/// Where the names that start with `sigil` are, outside strings.
pub(crate) fn names(text: &str, sigil: char) -> impl Iterator<Item = Range<usize>> {
    unquoted(text).filter(move |&(_, byte)| char::from(byte) == sigil).map(move |(start, _)| {
        let rest = &text[start + 1..];
        let length = match rest.strip_prefix('"') {
            Some(quoted) => quoted.find('"').map_or(rest.len(), |end| end + 2),
            None => rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.$-".contains(byte)).count(),
        };
        start..start + 1 + length
    })
}

/// The line with each name of that sigil changed, if `new_name` has another.
pub(crate) fn rename(line: &str, sigil: char, new_name: impl Fn(&str) -> Option<String>) -> String {
    let (mut renamed, mut done) = (String::with_capacity(line.len()), 0);
    for name in names(line, sigil) {
        if let Some(new) = new_name(&line[name.start + 1..name.end]) {
            renamed.extend([&line[done..=name.start], &new]);
            done = name.end;
        }
    }
    renamed + &line[done..]
}

fn unquoted(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut is_quoted = false;
    text.bytes().enumerate().filter(move |&(_, byte)| {
        is_quoted ^= byte == b'"';
        !is_quoted
    })
}
