//! The file that holds the function under repair, and how a new version of the function is put into it.

use crate::agent::guard::{Precedent, words};
use anyhow::{Context, anyhow};
use proc_macro2::Span;
use quote::ToTokens;
use std::collections::BTreeSet;
use std::ops::Range;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Item, Signature};

pub struct Original {
    /// Byte for byte, with any byte order mark and carriage returns.
    text: String,
    file: syn::File,
    function: Found,
}

struct Found {
    signature: Signature,
    body: Block,
    /// With its attributes.
    whole: Range<usize>,
    /// The `impl` or `trait` around it, up to the brace.
    owner: Option<Range<usize>>,
}

impl Original {
    /// `name` is the function's own, and `line` any line of it.
    pub fn parse(text: String, name: &str, line: usize) -> anyhow::Result<Original> {
        let file: syn::File = syn::parse_str(&with_blank_preamble(&text)).map_err(|error| anyhow!("{error}"))?;
        let mut finder = Finder { name, line, owner: None, found: None };
        finder.visit_file(&file);
        let function = finder.found.with_context(|| format!("`{name}` is not written out at line {line}"))?;
        Ok(Original { text, file, function })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn signature(&self) -> &Signature {
        &self.function.signature
    }

    pub fn precedent(&self) -> Precedent {
        Precedent::of(self.tokens())
    }

    /// The function, with its documentation.
    pub fn source(&self) -> String {
        self.excerpt(self.function.whole.clone())
    }

    /// Such as `impl<T> Stack<T>`.
    pub fn owner(&self) -> Option<String> {
        self.function.owner.clone().map(|range| self.excerpt(range))
    }

    /// The types, constants and signatures in this file that the function names.
    pub fn context(&self) -> Vec<String> {
        let mut named = words(self.tokens());
        named.extend(self.owner().and_then(|owner| owner.parse().ok()).map(words).unwrap_or_default());
        let mut collector = Collector { named, ranges: Vec::new() };
        collector.visit_file(&self.file);
        let others = collector.ranges.into_iter().filter(|range| !self.function.whole.contains(&range.start));
        others.map(|range| self.excerpt(range)).collect()
    }

    /// The file with the signature and body of `function`, which was parsed from `code`. All else stays as it is.
    pub fn with_replacement(&self, code: &str, function: &syn::ItemFn) -> String {
        let old = extent(&self.function.signature, &self.function.body);
        let new = extent(&function.sig, &function.block);
        let (old_indent, new_indent) = (indent_at(&self.text, old.start), indent_at(code, new.start));
        let is_crlf = self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        let line_end = if is_crlf { "\r\n" } else { "\n" };

        let written = &code[new];
        let mut lines = written.lines();
        let mut indented = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            let indent = if line.is_empty() { "" } else { old_indent };
            indented += &format!("{line_end}{indent}{}", line.strip_prefix(new_indent).unwrap_or(line));
        }
        // Indenting would change a string that spans lines.
        let tokens =
            |text: &str| text.replace('\r', "").parse().map(|it: proc_macro2::TokenStream| it.to_string()).ok();
        let replacement = if tokens(&indented) == tokens(written) { indented } else { written.replace('\n', line_end) };
        format!("{}{replacement}{}", &self.text[..old.start], &self.text[old.end..])
    }

    fn tokens(&self) -> proc_macro2::TokenStream {
        let Found { signature, body, .. } = &self.function;
        quote::quote!(#signature #body)
    }

    /// Without the indentation of its first line.
    fn excerpt(&self, range: Range<usize>) -> String {
        let indent = indent_at(&self.text, range.start);
        let lines = self.text[range].lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
        lines.collect::<Vec<_>>().join("\n").trim_end().to_owned()
    }
}

/// Puts spaces for a byte order mark or a `#!` line, so that the offsets of what follows stay true.
fn with_blank_preamble(text: &str) -> String {
    let unmarked = text.trim_start_matches('\u{feff}');
    let is_shebang = unmarked.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    let code = if is_shebang { unmarked.trim_start_matches(|c| c != '\n') } else { unmarked };
    " ".repeat(text.len() - code.len()) + code
}

fn extent(signature: &Signature, body: &Block) -> Range<usize> {
    signature.span().byte_range().start..body.span().byte_range().end
}

/// The white space with which the line of `offset` starts.
fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..offset];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

struct Finder<'a> {
    name: &'a str,
    line: usize,
    owner: Option<Range<usize>>,
    found: Option<Found>,
}

impl Finder<'_> {
    fn consider(&mut self, whole: Span, signature: &Signature, body: &Block) {
        if signature.ident.unraw() == self.name && (whole.start().line..=whole.end().line).contains(&self.line) {
            let (signature, body) = (signature.clone(), body.clone());
            self.found = Some(Found { signature, body, whole: whole.byte_range(), owner: self.owner.clone() });
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item(&mut self, item: &Item) {
        let header = |keyword: Span, brace: Span| Some(keyword.byte_range().start..brace.byte_range().start);
        let owner = match item {
            Item::Impl(block) => header(block.impl_token.span, block.brace_token.span.open()),
            Item::Trait(block) => header(block.trait_token.span, block.brace_token.span.open()),
            _ => None,
        };
        let outer = std::mem::replace(&mut self.owner, owner);
        if let Item::Fn(function) = item {
            self.consider(function.span(), &function.sig, &function.block);
        }
        visit::visit_item(self, item);
        self.owner = outer;
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.consider(method.span(), &method.sig, &method.block);
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        if let Some(body) = &method.default {
            self.consider(method.span(), &method.sig, body);
        }
    }
}

struct Collector {
    named: BTreeSet<String>,
    ranges: Vec<Range<usize>>,
}

impl Collector {
    fn consider(&mut self, name: &syn::Ident, shown: &dyn ToTokens) {
        if self.named.contains(&name.unraw().to_string()) {
            self.ranges.push(shown.span().byte_range());
        }
    }
}

impl Visit<'_> for Collector {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Struct(declared) => self.consider(&declared.ident, item),
            Item::Enum(declared) => self.consider(&declared.ident, item),
            Item::Type(declared) => self.consider(&declared.ident, item),
            Item::Const(declared) => self.consider(&declared.ident, item),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_signature(&mut self, signature: &Signature) {
        self.consider(&signature.ident, signature);
    }

    /// What a body declares is not in scope elsewhere.
    fn visit_block(&mut self, _: &Block) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(text: &str, line: usize, code: &str) -> String {
        Original::parse(text.to_owned(), "f", line).unwrap().with_replacement(code, &syn::parse_str(code).unwrap())
    }

    #[test]
    fn only_the_function_changes_and_the_files_habits_are_kept() {
        let text = "\u{feff}// é\r\nfn f() {}\r\nimpl A {\r\n\t/// Old.\r\n\tpub fn f() { 1 } // end\r\n}";
        let expected =
            "\u{feff}// é\r\nfn f() {}\r\nimpl A {\r\n\t/// Old.\r\n\tpub fn f() {\r\n\t  2\r\n\r\n\t} // end\r\n}";
        assert_eq!(replaced(text, 5, "  /// New.\n  fn f() {\n    2\n\n  }\n"), expected);
        assert_eq!(replaced("#!/bin/run\nfn f() {}", 2, "fn f() { 2 }"), "#!/bin/run\nfn f() { 2 }");
    }

    #[test]
    fn a_string_that_spans_lines_is_not_indented() {
        assert_eq!(replaced("mod a {\n  fn f() {}\n}", 2, "fn f() { \"a\nb\" }"), "mod a {\n  fn f() { \"a\nb\" }\n}");
    }

    #[test]
    fn the_context_is_what_the_function_names() {
        let text = "struct A(u8); struct B; const N: u8 = 1; const SECRET: u8 = 2; fn g() -> u8 { SECRET }\n\
                    impl A { fn f(&self) -> u8 { g() / N } }";
        let original = Original::parse(text.to_owned(), "f", 2).unwrap();
        assert_eq!(original.context(), ["struct A(u8);", "const N: u8 = 1;", "fn g() -> u8"]);
        assert_eq!(original.owner().as_deref(), Some("impl A"));
    }
}
