//! Writes types and paths as Rust source, for generated code and for people.

use super::{Bound, Crate, DefinitionId, ModuleId, Name, Ty, last_segment};

/// The paths that the prelude lets be shortened to their last segment.
const SHORTENED: [&str; 9] = [
    "std::option::Option::Some",
    "std::option::Option::None",
    "std::result::Result::Ok",
    "std::result::Result::Err",
    "std::option::Option",
    "std::result::Result",
    "std::vec::Vec",
    "std::string::String",
    "std::boxed::Box",
];

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";

/// Where a piece of source is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// In a generated child of this module.
    Generated(ModuleId),
    /// In this module itself, or at the crate's root.
    Pasted(ModuleId),
    /// In another crate.
    Dependent,
    /// By a person, so names are bare.
    Short,
}

/// A name as it must be written, which for a keyword is raw.
pub fn identifier(name: &str) -> String {
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { format!("r#{name}") } else { name.to_owned() }
}

impl Crate {
    /// Lifetimes are left for the compiler to infer.
    pub(crate) fn spell(&self, ty: &Ty, style: Style) -> String {
        let spell = |ty: &Ty| self.spell(ty, style);
        match ty {
            Ty::Primitive(name) => (*name).to_owned(),
            Ty::Named(name, arguments) => self.spell_named(name, arguments, "", style),
            Ty::Reference { is_mutable, to } => {
                let prefix = if *is_mutable { "&mut " } else { "&" };
                let is_sum = matches!(&**to, Ty::Dynamic(bounds) if bounds.len() > 1);
                if is_sum { format!("{prefix}({})", spell(to)) } else { format!("{prefix}{}", spell(to)) }
            }
            Ty::Pointer { is_mutable, to } => format!("*{} {}", if *is_mutable { "mut" } else { "const" }, spell(to)),
            Ty::Slice(element) => format!("[{}]", spell(element)),
            Ty::Array(element, length) => format!("[{}; {}]", spell(element), spell(length)),
            Ty::Tuple(types) if types.len() == 1 => format!("({},)", spell(&types[0])),
            Ty::Tuple(types) => format!("({})", self.spell_all(types, style)),
            Ty::Parameter(name) => name.trim_end().to_owned(),
            Ty::Constant(text, paths) if paths.is_empty() => text.clone(),
            Ty::Constant(text, paths) => {
                let places = paths.iter().enumerate().rev();
                let text = places.fold(text.clone(), |text, (index, path)| {
                    text.replace(&format!("#{index}"), &self.spell_as_expression(path, style))
                });
                if style == Style::Short || text.starts_with('{') { text } else { format!("{{ {text} }}") }
            }
            Ty::Dynamic(bounds) => {
                let bounds: Vec<String> = bounds.iter().map(|bound| self.spell_bound(bound, style)).collect();
                format!("dyn {}", bounds.join(" + "))
            }
            Ty::Projection { of, through: Some(bound), name } if style != Style::Short => {
                format!("<{} as {}>::{name}", spell(of), spell(&bound.as_path()))
            }
            Ty::Projection { of, name, .. } => format!("{}::{name}", spell(of)),
            Ty::Other(text) => text.clone(),
        }
    }

    /// A type as it is written before `::method`.
    pub(crate) fn spell_as_expression(&self, ty: &Ty, style: Style) -> String {
        match ty {
            Ty::Named(name, arguments) => self.spell_named(name, arguments, "::", style),
            Ty::Primitive(_) | Ty::Parameter(_) | Ty::Constant(..) => self.spell(ty, style),
            _ => format!("<{}>", self.spell(ty, style)),
        }
    }

    pub(crate) fn spell_all(&self, types: &[Ty], style: Style) -> String {
        types.iter().map(|ty| self.spell(ty, style)).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn spell_bound(&self, bound: &Bound, style: Style) -> String {
        let name = self.spell_named(&bound.name, &[], "", style);
        if let Some(inputs) = bound.as_function() {
            let output = bound.binding("Output").filter(|output| **output != Ty::UNIT);
            let output = output.map(|output| format!(" -> {}", self.spell(output, style))).unwrap_or_default();
            return format!("{name}({}){output}", self.spell_all(inputs, style));
        }
        let bindings = bound.bindings.iter().map(|(name, ty)| format!("{name} = {}", self.spell(ty, style)));
        let all: Vec<String> = bound.arguments.iter().map(|ty| self.spell(ty, style)).chain(bindings).collect();
        if all.is_empty() { name } else { format!("{name}<{}>", all.join(", ")) }
    }

    /// Shortens the paths of std in some source, as far as the place where it will be read allows.
    pub(crate) fn shorten(&self, text: &str, style: Style) -> String {
        let is_path = |character: char| character.is_alphanumeric() || character == '_' || character == ':';
        let (mut shortened, mut rest) = (String::new(), text);
        while let Some(start) = rest.find("std::") {
            shortened += &rest[..start];
            rest = &rest[start..];
            let path = &rest[..rest.find(|character| !is_path(character)).unwrap_or(rest.len())];
            let is_whole =
                |prefix: &&&str| path.strip_prefix(**prefix).is_some_and(|it| it.is_empty() || it.starts_with(':'));
            let prelude = SHORTENED.iter().find(is_whole).map(|prefix| (prefix.len(), last_segment(prefix)));
            let skipped = match (style, prelude) {
                (Style::Pasted(module), Some((_, name)))
                    if self.shadows(module, name) || self.shadows(ModuleId::ROOT, name) =>
                {
                    0
                }
                (_, Some((length, name))) => length - name.len(),
                (Style::Short, None) => path.find(char::is_uppercase).unwrap_or(0),
                (_, None) => 0,
            };
            shortened += &path[skipped..];
            rest = &rest[path.len()..];
        }
        shortened + rest
    }

    /// Whether code in `module` can write this type.
    pub(crate) fn can_name(&self, module: ModuleId, ty: &Ty) -> bool {
        ty.definitions().all(|definition| self.path_from(module, definition).is_some())
    }

    fn spell_named(&self, name: &Name, arguments: &[Ty], turbofish: &str, style: Style) -> String {
        let path = match name {
            Name::Local(definition) => self.spell_definition(*definition, style),
            Name::External(path) if style == Style::Short => last_segment(path).to_owned(),
            Name::External(path) if path.starts_with("std::") => self.shorten(path, style),
            Name::External(path) => format!("::{}", path.split("::").map(identifier).collect::<Vec<_>>().join("::")),
        };
        if arguments.is_empty() { path } else { format!("{path}{turbofish}<{}>", self.spell_all(arguments, style)) }
    }

    fn spell_definition(&self, definition: DefinitionId, style: Style) -> String {
        let (module, prefix) = match style {
            Style::Short => return identifier(&self[definition].name),
            Style::Pasted(ModuleId::ROOT) => (ModuleId::ROOT, None),
            Style::Pasted(module) | Style::Generated(module) => (module, Some("crate")),
            Style::Dependent => (ModuleId::ROOT, Some(self.name.as_str())),
        };
        let path = self.path_from(module, definition).map_or_else(|| self.defining_path(definition), <[_]>::to_vec);
        prefix.into_iter().chain(path.iter().map(String::as_str)).map(identifier).collect::<Vec<_>>().join("::")
    }
}
