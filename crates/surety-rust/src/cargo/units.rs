//! From what cargo built to the crates that can be checked, each with the IR of its dependencies.

use super::driver::BuildFolder;
use super::file_names::name_files_from;
use super::metadata::Artifact;
use super::mirror::Mirror;
use super::record::{DERIVED, RECORD, Record, STORED_IR, TEXT_IR, read_json};
use super::stored::Store;
use crate::build::build_unit;
use crate::library::unreadable;
use crate::unit::{Unit, UnitKind};
use crate::{Build, Error, Library, Request, Toolchain};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use surety_ir::Module;

/// The selected targets. Other runs on the same workspace wait until this is dropped.
pub struct Compiled {
    /// Ordered by package, with the library first.
    pub targets: Vec<CompiledTarget>,
    /// The names of the selected procedural macros, which run in the compiler and are not checked.
    pub macros: Vec<String>,
    /// Generated code may name files by their paths in the mirror.
    _mirror: Option<Mirror>,
    _folder: BuildFolder,
}

pub struct CompiledTarget {
    record: Record,
    /// The IR of all that it depends on, directly or not.
    dependencies: Vec<Arc<Module>>,
    /// The sources of its own package's library, if it uses that.
    companions: Vec<PathBuf>,
    store: Store,
}

/// Modules by their files, so that the targets share them.
type Loaded = BTreeMap<PathBuf, Arc<Module>>;

impl Compiled {
    pub(super) fn gather(
        artifacts: Vec<Artifact>,
        folder: BuildFolder,
        mirror: Option<Mirror>,
    ) -> Result<Compiled, Error> {
        let (mut targets, mut macros, mut loaded) = (Vec::new(), BTreeSet::new(), Loaded::new());
        for artifact in artifacts {
            let metadata = artifact.filenames.iter().find(|file| file.extension() == Some("rmeta".as_ref()));
            if artifact.target.is("proc-macro") {
                macros.insert(artifact.target.name);
            } else if let Some(metadata) = metadata.filter(|file| !folder.is_for_host(file)) {
                targets.push(CompiledTarget::read(metadata, &mut loaded)?);
            }
        }
        targets.sort_by_key(|CompiledTarget { record, .. }| {
            (record.package_folder.clone(), !record.is_library, record.root.clone(), record.crate_name.clone())
        });
        Ok(Compiled { targets, macros: macros.into_iter().collect(), _mirror: mirror, _folder: folder })
    }
}

impl CompiledTarget {
    pub fn name(&self) -> &str {
        &self.record.crate_name
    }

    pub fn root(&self) -> &Path {
        &self.record.root
    }

    /// Every file that rustc reads for it.
    pub fn sources(&self) -> &[PathBuf] {
        &self.record.sources
    }

    /// Compiles the target with its harnesses, unless an earlier run has.
    pub fn build(&self, toolchain: &Toolchain, library: &Library, request: &Request) -> Result<Build, Error> {
        build_unit(library, &self.unit(toolchain), request)
    }

    pub fn is_library(&self) -> bool {
        self.record.is_library
    }

    pub(crate) fn unit(&self, toolchain: &Toolchain) -> Unit {
        let record = &self.record;
        Unit {
            kind: if record.is_library { UnitKind::Library } else { UnitKind::Binary },
            name: record.crate_name.clone(),
            root: record.root.clone(),
            base: record.package_folder.clone(),
            shown_base: PathBuf::new(),
            edition: record.edition.clone(),
            rustc: toolchain.rustc().to_owned(),
            arguments: record.arguments.iter().map(Into::into).collect(),
            environment: record.environment.iter().map(|(name, value)| (name.into(), value.into())).collect(),
            folder: record.working_folder.clone(),
            dependencies: self.dependencies.clone(),
            companions: self.companions.clone(),
            store: self.store.clone(),
        }
    }

    fn read(metadata: &Path, loaded: &mut Loaded) -> Result<CompiledTarget, Error> {
        let record: Record = read_json(&metadata.with_extension(RECORD))?;
        let (mut dependencies, mut companions) = (Vec::new(), Vec::new());
        let (mut seen, mut waiting) = (BTreeSet::new(), record.dependencies.clone());
        while let Some(metadata) = waiting.pop() {
            if !seen.insert(metadata.clone()) {
                continue;
            }
            let dependency: Record = read_json(&metadata.with_extension(RECORD))?;
            let text = metadata.with_extension(TEXT_IR);
            let is_own = dependency.package_folder == record.package_folder && text.exists();
            let file = if is_own { text } else { metadata.with_extension(STORED_IR) };
            if !loaded.contains_key(&file) {
                let module =
                    if is_own { with_lines(&file, &dependency)? } else { Module::open(&file).map_err(unreadable)? };
                loaded.insert(file.clone(), Arc::new(module));
            }
            dependencies.push(loaded[&file].clone());
            companions.extend(dependency.sources.into_iter().filter(|_| is_own));
            waiting.extend(dependency.dependencies);
        }
        let store = Store::new(metadata.with_extension(DERIVED), record.time);
        Ok(CompiledTarget { record, dependencies, companions, store })
    }
}

fn with_lines(file: &Path, record: &Record) -> Result<Module, Error> {
    let ir = fs::read_to_string(file).map_err(Error::io("read", file))?;
    Module::parse(name_files_from(&record.package_folder, &ir)).map_err(unreadable)
}
