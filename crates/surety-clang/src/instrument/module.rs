//! The outline of one module's text: its symbols, and what its debug information says of variables.

use std::collections::{BTreeMap, HashMap};

use super::text;
use super::{Format, Source};

pub(super) struct Module<'t> {
    pub lines: Vec<&'t str>,
    pub symbols: BTreeMap<&'t str, Symbol<'t>>,
    metadata: HashMap<&'t str, &'t str>,
}

#[derive(Clone, Copy)]
pub(super) struct Symbol<'t> {
    pub line: &'t str,
    pub is_defined: bool,
    pub is_internal: bool,
    /// Whether another definition may take its place.
    pub is_weak: bool,
    /// For a variable, its type and whether it is constant.
    pub variable: Option<(&'t str, bool)>,
}

impl<'t> Module<'t> {
    pub fn new(source: &'t str) -> Module<'t> {
        let lines: Vec<_> = source.lines().collect();
        let metadata = lines.iter().filter(|line| line.starts_with('!')).filter_map(|line| line.split_once(" = "));
        let symbols = lines.iter().filter_map(|line| symbol(line)).collect();
        Module { metadata: metadata.collect(), symbols, lines }
    }

    /// The text of a constant string, with LLVM's escapes left in.
    pub fn string(&self, operand: &str) -> Option<&'t str> {
        let name = text::names(operand, '@').next()?;
        let is_start = !operand.contains("getelementptr") || operand.ends_with("i64 0, i64 0)");
        let symbol = self.symbols.get(&operand[name.start + 1..name.end]).filter(|_| is_start)?;
        symbol.variable.filter(|variable| variable.1)?;
        symbol.line.split_once(" c\"")?.1.split('"').next()
    }

    /// The functions that run before `main`.
    pub fn constructors(&self) -> Vec<&'t str> {
        let list = self.symbols.get(super::CONSTRUCTORS).map_or("", |symbol| symbol.line);
        let function = |entry: &'t str| Some(&entry[text::names(entry, '@').next()?][1..]);
        list.split("{ i32 ").skip(1).filter_map(function).collect()
    }

    /// The variable that a `DILocalVariable` or `DIGlobalVariableExpression` describes.
    pub fn variable(&self, node: &str) -> Option<Source> {
        let node = self.field(node, "var").unwrap_or(node);
        let name = self.field(node, "name")?.trim_matches('"').to_owned();
        let mut source = Source { name, ..Source::default() };
        let mut ty = self.field(node, "type");
        while let Some(node) = ty {
            let size = self.field(node, "size").and_then(|bits| bits.parse::<u64>().ok()).map(|bits| bits / 8);
            source.format = match self.field(node, "encoding").or(self.field(node, "tag")).unwrap_or_default() {
                "DW_ATE_signed" | "DW_ATE_signed_char" => Format::Signed,
                "DW_ATE_unsigned" | "DW_ATE_unsigned_char" => Format::Unsigned,
                "DW_ATE_boolean" => Format::Boolean,
                "DW_ATE_float" => Format::Float,
                "DW_TAG_pointer_type" => Format::Pointer,
                "DW_TAG_structure_type" | "DW_TAG_union_type" => Format::Bytes,
                tag => {
                    source.is_array |= tag == "DW_TAG_array_type";
                    ty = self.field(node, "baseType");
                    continue;
                }
            };
            source.element_bytes = size.unwrap_or(1);
            break;
        }
        Some(source)
    }

    /// Whether a `DILocalVariable` has its value before its declaration is reached.
    pub fn is_given(&self, node: &str) -> bool {
        self.field(node, "arg").is_some() || self.field(node, "flags").is_some_and(|flags| flags.contains("Artificial"))
    }

    /// Whether a local variable or a member is itself `const`, and not just a pointer to something that is.
    pub fn has_constant_local(&self) -> bool {
        let is_constant = |ty: Option<&'t str>| {
            let tags = std::iter::successors(ty, |node| self.field(node, "baseType")).map(|ty| self.field(ty, "tag"));
            tags.take_while(|tag| *tag != Some("DW_TAG_pointer_type")).any(|tag| tag == Some("DW_TAG_const_type"))
        };
        self.metadata.iter().any(|(node, text)| {
            text.contains("DILocalVariable(") && is_constant(self.field(node, "type"))
                || text.contains("tag: DW_TAG_member") && is_constant(self.field(node, "baseType"))
        })
    }

    /// The blocks around a location or a variable, innermost first.
    pub fn scopes_around(&self, node: Option<&str>) -> Vec<&'t str> {
        let placed = node.filter(|node| self.line_of(node) != Some(0));
        let innermost = placed.and_then(|node| self.field(node, "scope"));
        let scopes = std::iter::successors(innermost, |scope| self.field(scope, "scope"));
        // An `#include` or a `#line` within a block starts no new one.
        scopes
            .filter(|scope| self.metadata.get(scope).is_some_and(|text| !text.contains("DILexicalBlockFile(")))
            .collect()
    }

    pub fn line_of(&self, node: &str) -> Option<u32> {
        self.field(node, "line")?.parse().ok()
    }

    fn field(&self, node: &str, name: &str) -> Option<&'t str> {
        let fields = text::split(self.metadata.get(node)?.split_once('(')?.1);
        fields.into_iter().find_map(|field| field.strip_prefix(name)?.strip_prefix(": "))
    }
}

impl<'t> Symbol<'t> {
    /// Its node of debug information.
    pub fn node(&self) -> Option<&'t str> {
        self.line.rsplit_once("!dbg ")?.1.split([' ', ',']).next()
    }

    /// For a function, each parameter with its type.
    pub fn parameters(&self) -> Vec<&'t str> {
        text::names(self.line, '@').next().map_or(Vec::new(), |name| text::split(&self.line[name.end + 1..]))
    }
}

fn symbol(line: &str) -> Option<(&str, Symbol<'_>)> {
    let is_function = line.starts_with("define ") || line.starts_with("declare ");
    let name = text::names(line, '@').next().filter(|name| is_function || name.start == 0)?;
    let (words, variable) = if is_function {
        (&line[..name.start], None)
    } else {
        let rest = &line[name.end..];
        let keywords = [(" global ", false), (" constant ", true)].into_iter();
        let found = keywords.filter_map(|(word, is_constant)| Some((rest.find(word)?, word.len(), is_constant))).min();
        match found {
            Some((at, length, is_constant)) => {
                (&rest[..at], Some((text::leading_type(&rest[at + length..]).0, is_constant)))
            }
            None => (rest, None),
        }
    };
    let has = |wanted: &[&str]| words.split(' ').any(|word| wanted.contains(&word));
    let symbol = Symbol {
        line,
        is_defined: !has(&["declare", "external", "extern_weak"]),
        is_internal: has(&["internal", "private"]),
        is_weak: has(&["weak", "common", "linkonce", "linkonce_odr", "weak_odr", "available_externally"]),
        variable,
    };
    Some((&line[name.start + 1..name.end], symbol))
}
