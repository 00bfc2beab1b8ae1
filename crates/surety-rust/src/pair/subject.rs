//! One side of a comparison: a crate, read and not yet compiled.

use super::{GLOBAL_ACCESSOR, Pairing};
use crate::build::Builder;
use crate::cargo::CompiledTarget;
use crate::model::{Callable, Crate, Owner, Role, Ty};
use crate::plan::{Scope, Wishes};
use crate::unit::{Unit, UnitKind};
use crate::{Error, Library, Request, Toolchain};
use std::collections::HashMap;
use std::path::Path;
use surety_process::Scratch;

pub struct Subject {
    pub(super) unit: Unit,
    pub(super) krate: Crate,
    pub(super) needs_neighbours: bool,
    /// Whether it may turn out to need a later edition.
    pub(super) is_edition_open: bool,
    /// The types of the inputs that are written out, by their tokens, as they resolve here.
    pub(super) types: HashMap<String, Ty>,
    /// For a crate of bindings, how each function is declared in its own language.
    pub(super) declarations: Option<HashMap<String, String>>,
}

/// A function that could be one side of a pair.
#[derive(Clone, Debug)]
pub struct Listed {
    /// The path within the file or crate.
    pub name: String,
    /// Whether it is outside every `impl` and trait.
    pub is_free: bool,
    /// Whether it is part of a library's API, or of something that is no library.
    pub is_public: bool,
    pub file: String,
    pub line: u32,
}

impl Subject {
    /// A file that stands alone. With no edition, 2021 is tried and then 2024.
    pub fn file(
        toolchain: &Toolchain,
        library: &Library,
        path: &Path,
        edition: Option<&str>,
        pairings: &[Pairing],
    ) -> Result<Subject, Error> {
        let unit = Unit::loose(toolchain, path, edition.unwrap_or("2021"))?;
        Ok(Subject { is_edition_open: edition.is_none(), ..Subject::read(library, unit, pairings)? })
    }

    pub fn target(
        toolchain: &Toolchain,
        library: &Library,
        target: &CompiledTarget,
        pairings: &[Pairing],
    ) -> Result<Subject, Error> {
        Subject::read(library, target.unit(toolchain), pairings)
    }

    /// Marks the crate as bindings to functions of another language, which are declared there as given.
    pub fn into_bindings(self, declarations: HashMap<String, String>) -> Subject {
        Subject { declarations: Some(declarations), ..self }
    }

    pub fn functions(&self) -> Vec<Listed> {
        let listed = |callable: &Callable| Listed {
            name: self.name_of(callable),
            is_free: matches!(callable.owner, Owner::Free(_)),
            is_public: self.unit.kind != UnitKind::Library || self.krate.is_public(callable) || callable.is_linkable,
            file: self.unit.show(&self.krate.files[callable.file].path),
            line: callable.line,
        };
        let mut functions: Vec<_> = self.callables().map(listed).collect();
        functions.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        functions
    }

    pub fn static_names(&self) -> impl Iterator<Item = &str> {
        self.krate.statics.iter().map(|it| self.krate[it.definition].name.as_str())
    }

    /// The function with this path, or else the only one whose path ends so.
    pub(super) fn find(&self, path: &str) -> Result<Option<&Callable>, String> {
        let roots = ["crate::".to_owned(), format!("{}::", self.krate.name)];
        let path = path.trim().replace("r#", "");
        let within = roots.iter().find_map(|root| path.strip_prefix(root)).unwrap_or(&path);
        let ending = format!("::{within}");
        let named = |test: &dyn Fn(&str) -> bool| -> Vec<&Callable> {
            let candidates = self.callables().filter(|callable| within.ends_with(&callable.name));
            candidates.filter(|it| test(&self.name_of(it)) || test(&self.krate.display_name(it, false))).collect()
        };
        let exact = named(&|name| name == path || name == within);
        match &(if exact.is_empty() { named(&|name| name.ends_with(&ending)) } else { exact })[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            [first, second, ..] => {
                Err(format!("`{path}` may be `{}` or `{}`", self.name_of(first), self.name_of(second)))
            }
        }
    }

    /// Adds text, within one line, to what is compiled of a file.
    pub(super) fn insert(&mut self, file: usize, offset: usize, text: &str) {
        let source = &mut self.krate.files[file];
        source.text.insert_str(offset, text);
        let anchors = self.krate.modules.iter_mut().filter_map(|module| module.anchor.as_mut());
        let anchors = anchors.filter(|anchor| anchor.file == file).map(|anchor| &mut anchor.offset);
        let clashes = source.clashes.iter_mut().flat_map(|clash| [&mut clash.start, &mut clash.end]);
        anchors.chain(clashes).filter(|place| **place >= offset).for_each(|place| *place += text.len());
    }

    pub(super) fn name_of(&self, callable: &Callable) -> String {
        self.krate.display_name(callable, self.unit.kind != UnitKind::LooseFile && self.krate.is_public(callable))
    }

    pub(super) fn is_foreign(&self) -> bool {
        self.declarations.is_some()
    }

    pub(super) fn scope(&self, is_private: bool) -> Scope {
        match self.unit.kind {
            UnitKind::LooseFile => Scope::Loose,
            UnitKind::Library if !is_private => Scope::Public,
            UnitKind::Library | UnitKind::Binary => Scope::Private,
        }
    }

    pub(super) fn callables(&self) -> impl Iterator<Item = &Callable> {
        self.krate.callables.iter().filter(|callable| {
            callable.role == Role::Function
                && !callable.name.starts_with(GLOBAL_ACCESSOR)
                && self.krate.enclosing_item(callable.module).is_none()
                && !self.krate.implementation(callable).is_some_and(|implementation| implementation.is_derived)
        })
    }

    fn read(library: &Library, unit: Unit, pairings: &[Pairing]) -> Result<Subject, Error> {
        let request = Request::default();
        let mut wishes = Wishes::new(&request)?;
        wishes.types = pairings.iter().flat_map(Pairing::types).collect();
        let builder = Builder { library, unit: &unit, request: &request, scratch: Scratch::new()? };
        let (krate, types, needs_neighbours) = builder.read(&wishes)?;
        let types = wishes.types.iter().map(super::request::tokens).zip(types).collect();
        Ok(Subject { unit, krate, needs_neighbours, is_edition_open: false, types, declarations: None })
    }
}
