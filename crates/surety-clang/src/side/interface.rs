//! The functions, globals and types of a file, from its debug information.

use std::collections::HashMap;

use crate::instrument::text;
use crate::is_user_file;

#[derive(Default)]
pub struct Interface {
    pub functions: Vec<Function>,
    /// Those that are only declared, and were asked for.
    pub declared: Vec<Function>,
    /// Those that are not constant.
    pub globals: Vec<Global>,
    pub records: Vec<Record>,
}

pub struct Function {
    /// With its namespaces.
    pub name: String,
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
    /// As a person would declare it.
    pub declaration: String,
    pub is_variadic: bool,
    pub file: String,
    pub line: u32,
}

pub struct Global {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Bool,
    /// Plain `char`.
    Char {
        is_signed: bool,
    },
    Size,
    /// An enum is one too.
    Integer {
        bits: u64,
        is_signed: bool,
    },
    Float {
        bits: u64,
    },
    Pointer {
        is_const: bool,
        is_reference: bool,
        to: Box<Type>,
    },
    Array(Box<Type>, u64),
    /// An index into [`Interface::records`].
    Record(usize),
    /// Something with no counterpart, such as `long double` or a function.
    Other,
}

/// A struct or union.
#[derive(Default)]
pub struct Record {
    /// Its tag, or else the first name that a `typedef` gives it.
    pub name: String,
    /// How C spells it, if it can.
    pub spelling: Option<String>,
    pub bytes: u64,
    /// There are none unless it is a struct of plain members.
    pub fields: Option<Vec<Field>>,
}

pub struct Field {
    pub name: String,
    pub ty: Type,
    pub offset: u64,
}

/// How the names start of the pointers that bring the type of a declared function into the debug information.
pub(super) const TYPE_OF: &str = "__surety_type_of_";

struct Reader<'t> {
    nodes: HashMap<&'t str, &'t str>,
    records: Vec<Record>,
    record_numbers: HashMap<&'t str, usize>,
}

impl Interface {
    /// The function of this name, whether it is defined or only declared.
    pub fn callee(&self, name: &str) -> Option<&Function> {
        self.functions.iter().chain(&self.declared).find(|function| function.name == name)
    }

    pub(super) fn read(module: &str) -> Interface {
        let nodes: Vec<_> =
            module.lines().filter(|line| line.starts_with('!')).filter_map(|line| line.split_once(" = ")).collect();
        // Most nodes are locations, which are of no use here.
        let nodes: Vec<_> = nodes.into_iter().filter(|node| !node.1.starts_with("!DILocation")).collect();
        let mut reader =
            Reader { nodes: nodes.iter().copied().collect(), records: Vec::new(), record_numbers: HashMap::new() };
        let mut names = HashMap::new();
        for &(node, _) in
            nodes.iter().filter(|node| node.1.starts_with("!DILocalVariable") && node.1.contains(" arg: "))
        {
            names.insert((reader.field(node, "scope"), reader.number(node, "arg")), reader.name(node));
        }
        let (mut functions, mut declared, mut globals) = (Vec::new(), Vec::new(), Vec::new());
        for &(node, text) in &nodes {
            if text.starts_with("distinct !DISubprogram") {
                functions
                    .extend(reader.function(node, &|place| names.get(&(Some(node), Some(place))).copied().flatten()));
            } else if text.starts_with("distinct !DIGlobalVariable(") {
                match reader.name(node).and_then(|name| name.strip_prefix(TYPE_OF)) {
                    Some(name) => declared.extend(reader.declared(node, name)),
                    None => globals.extend(reader.global(node)),
                }
            }
        }
        functions.sort_by(|a: &Function, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        Interface { functions, declared, globals, records: reader.records }
    }
}

impl<'t> Reader<'t> {
    /// `name_of` gives the name of a parameter, counting from 1.
    fn function(&mut self, node: &'t str, name_of: &dyn Fn(u64) -> Option<&'t str>) -> Option<Function> {
        let (name, file) = (self.qualified_name(node)?, self.user_file(node)?);
        let (line, signature) = (self.number(node, "line")? as u32, self.field(node, "type")?);
        Some(Function { file, line, ..self.signature(name, signature, name_of)? })
    }

    /// `node` is a variable that points to such a function.
    fn declared(&mut self, node: &'t str, name: &str) -> Option<Function> {
        self.signature(name.to_owned(), self.field(self.field(node, "type")?, "baseType")?, &|_| None)
    }

    fn signature(&mut self, name: String, node: &str, name_of: &dyn Fn(u64) -> Option<&'t str>) -> Option<Function> {
        let mut types = self.list(self.field(node, "types")?);
        let is_variadic = types.len() > 1 && types.pop_if(|last| *last == "null").is_some();
        let (&result, types) = types.split_first()?;
        let (mut parameters, mut declared) = (Vec::new(), Vec::new());
        for (place, &ty) in (1..).zip(types) {
            let name = name_of(place).map_or_else(|| format!("argument{place}"), str::to_owned);
            declared.push(self.declare(ty, &name));
            parameters.push((name, self.ty(ty, None)));
        }
        Some(Function {
            declaration: self.declare(result, &format!("{name}({})", declared.join(", "))),
            result: self.ty(result, None),
            is_variadic: is_variadic && !parameters.is_empty(),
            line: 0,
            name,
            parameters,
            file: String::new(),
        })
    }

    fn global(&mut self, node: &'t str) -> Option<Global> {
        let (name, ty) = (self.qualified_name(node)?, self.field(node, "type")?);
        (self.user_file(node).is_some() && !self.is_const(ty)).then(|| Global { name, ty: self.ty(ty, None) })
    }

    /// `alias` is the `typedef` that led here.
    fn ty(&mut self, node: &'t str, alias: Option<&'t str>) -> Type {
        let (base, bits) = (self.field(node, "baseType").unwrap_or("null"), self.number(node, "size").unwrap_or(0));
        match self.field(node, "encoding").or(self.field(node, "tag")).unwrap_or_default() {
            _ if node == "null" => Type::Void,
            "DW_ATE_boolean" => Type::Bool,
            encoding if self.name(node) == Some("char") => Type::Char { is_signed: encoding == "DW_ATE_signed_char" },
            "DW_ATE_signed" | "DW_ATE_signed_char" => Type::Integer { bits, is_signed: true },
            "DW_ATE_unsigned" | "DW_ATE_unsigned_char" | "DW_ATE_UTF" => Type::Integer { bits, is_signed: false },
            "DW_ATE_float" if bits == 32 || bits == 64 => Type::Float { bits },
            "DW_TAG_typedef" if self.name(node) == Some("size_t") => Type::Size,
            "DW_TAG_typedef" => self.ty(base, self.name(node)),
            "DW_TAG_const_type" | "DW_TAG_volatile_type" | "DW_TAG_restrict_type" | "DW_TAG_enumeration_type" => {
                self.ty(base, alias)
            }
            tag @ ("DW_TAG_pointer_type" | "DW_TAG_reference_type") => Type::Pointer {
                is_const: self.is_const(base),
                is_reference: tag == "DW_TAG_reference_type",
                to: Box::new(self.ty(base, None)),
            },
            "DW_TAG_array_type" if !self.nodes[node].contains("DIFlagVector") => {
                let (element, ranges) =
                    (self.ty(base, None), self.list(self.field(node, "elements").unwrap_or_default()));
                let array = |element, range: &&str| Some(Type::Array(Box::new(element), self.number(range, "count")?));
                ranges.iter().rev().try_fold(element, array).unwrap_or(Type::Other)
            }
            "DW_TAG_structure_type" | "DW_TAG_class_type" | "DW_TAG_union_type" => {
                Type::Record(self.record(node, alias))
            }
            _ => Type::Other,
        }
    }

    fn record(&mut self, node: &'t str, alias: Option<&'t str>) -> usize {
        if let Some(&number) = self.record_numbers.get(node) {
            return number;
        }
        let (number, tag) = (self.records.len(), self.name(node));
        self.record_numbers.insert(node, number);
        self.records.push(Record {
            name: tag.or(alias).unwrap_or("anonymous").to_owned(),
            spelling: tag.map(|_| self.declare(node, "")).or(alias.map(str::to_owned)),
            bytes: self.number(node, "size").unwrap_or(0) / 8,
            fields: None,
        });
        let is_plain = !["DW_TAG_union_type", "DIFlagNonTrivial"].iter().any(|word| self.nodes[node].contains(word));
        if let Some(elements) = self.field(node, "elements").filter(|_| is_plain) {
            let mut members = self.list(elements);
            members.retain(|member| {
                !["!DISubprogram", "DIFlagStaticMember"].iter().any(|it| self.nodes[member].contains(it))
            });
            self.records[number].fields = members.into_iter().map(|member| self.member(member)).collect();
        }
        number
    }

    fn member(&mut self, node: &'t str) -> Option<Field> {
        let name = self.name(node).filter(|_| !self.nodes[node].contains("DIFlagBitField"))?.to_owned();
        Some(Field {
            name,
            ty: self.ty(self.field(node, "baseType")?, None),
            offset: self.number(node, "offset").unwrap_or(0) / 8,
        })
    }

    fn declare(&self, node: &str, declarator: &str) -> String {
        let (base, name) = (self.field(node, "baseType").unwrap_or("null"), self.name(node).unwrap_or("..."));
        match self.field(node, "tag").unwrap_or_default() {
            _ if node == "null" => format!("void {declarator}"),
            "DW_TAG_pointer_type" => self.declare(base, &format!("*{declarator}")),
            "DW_TAG_reference_type" => self.declare(base, &format!("&{declarator}")),
            "DW_TAG_array_type" => self.declare(base, &format!("({declarator})[]")),
            "DW_TAG_const_type" if self.field(base, "tag") != Some("DW_TAG_pointer_type") => {
                format!("const {}", self.declare(base, declarator))
            }
            "DW_TAG_const_type" | "DW_TAG_volatile_type" | "DW_TAG_restrict_type" => self.declare(base, declarator),
            "DW_TAG_structure_type" => format!("struct {name} {declarator}"),
            "DW_TAG_union_type" => format!("union {name} {declarator}"),
            "DW_TAG_enumeration_type" => format!("enum {name} {declarator}"),
            _ => format!("{name} {declarator}"),
        }
    }

    fn is_const(&self, node: &str) -> bool {
        match self.field(node, "tag") {
            Some("DW_TAG_const_type") => true,
            Some("DW_TAG_typedef" | "DW_TAG_volatile_type" | "DW_TAG_array_type") => {
                self.field(node, "baseType").is_some_and(|base| self.is_const(base))
            }
            _ => false,
        }
    }

    /// There is none for what is within a function, a class or a template, or for an operator.
    fn qualified_name(&self, node: &str) -> Option<String> {
        let mut name =
            self.name(node).filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))?.to_owned();
        let mut scope = self.field(node, "scope");
        while let Some(text) = scope.and_then(|scope| self.nodes.get(scope)) {
            if !text.contains("!DINamespace(") {
                return (text.contains("!DIFile(") || text.contains("!DICompileUnit(")).then_some(name);
            }
            name = self.name(scope?).map_or(name.clone(), |namespace| format!("{namespace}::{name}"));
            scope = self.field(scope?, "scope");
        }
        Some(name)
    }

    fn user_file(&self, node: &str) -> Option<String> {
        let file = self.field(self.field(node, "file")?, "filename")?.trim_matches('"');
        let is_system = !is_user_file(file) || file.contains("/include/c++/") || file.contains("/lib/clang/");
        (!is_system).then(|| file.to_owned())
    }

    fn list(&self, node: &str) -> Vec<&'t str> {
        self.nodes.get(node).and_then(|text| text.split_once('{')).map_or(Vec::new(), |(_, items)| text::split(items))
    }

    fn name(&self, node: &str) -> Option<&'t str> {
        self.field(node, "name").map(|name| name.trim_matches('"'))
    }

    fn number(&self, node: &str, name: &str) -> Option<u64> {
        self.field(node, name)?.parse().ok()
    }

    fn field(&self, node: &str, name: &str) -> Option<&'t str> {
        let fields = text::split(self.nodes.get(node)?.split_once('(')?.1);
        fields.into_iter().find_map(|field| field.strip_prefix(name)?.strip_prefix(": "))
    }
}
