//! `--c-lib`: C files that are linked with the harnesses.

use crate::verify::Arguments;
use anyhow::bail;
use surety_clang::{Clang, Guest, Host, Options, Replayer};
use surety_engine::c::{Event, Violation};
use surety_ir::{Definition, Program};
use surety_rust::kani::Build;

/// What the C in a build means for its results.
#[derive(Default)]
pub struct CLibrary {
    pub is_deductive: bool,
    /// Why nothing can be said of any harness.
    pub unsupported: Option<String>,
    pub assumptions: Vec<String>,
    is_present: bool,
}

/// Compiles the files once, adds them to each build, and gives what each has gained.
pub fn link(arguments: &Arguments, builds: &mut [Build]) -> anyhow::Result<Vec<CLibrary>> {
    let files = &arguments.kani.c_lib;
    if files.is_empty() {
        return Ok(builds.iter().map(|_| CLibrary::default()).collect());
    }
    // Nothing here proves a C function's contract, so none stands in for a body.
    let (clang, options) = (Clang::find()?, Options { runs_bodies: true, ..arguments.options() });
    let mut errors = Vec::new();
    let units = crate::verify::compile(&clang, files, arguments, &options, &mut errors)?;
    if !errors.is_empty() {
        bail!("{}", errors.join("\n"));
    }
    let runtime = options.runtime(&clang)?;
    let link_one = |build: &mut Build| {
        let rust = Program::unoptimised(build.modules.clone());
        let defines =
            |name: &str| rust.lookup(name).is_some_and(|it| !matches!(rust.definition(it), Definition::Missing));
        let host = Some(Host { defines: &defines });
        let c = surety_clang::Build::link_into(host, units.iter().collect(), &runtime, &options)?;
        let (guest, clang) = (Guest::of(&c), clang.clone());
        build.foreign_objects =
            Some(Box::new(move |folder| guest.objects(&clang, folder).map_err(|it| it.to_string())));
        build.modules.extend(c.modules.iter().cloned());
        Ok(CLibrary::of(c))
    };
    builds.iter_mut().map(link_one).collect()
}

impl CLibrary {
    fn of(c: surety_clang::Build) -> CLibrary {
        let remarks = c.remarks.iter().map(|it| format!("at {}, a constant is undefined: {}", it.place, it.message));
        let contracts = c.stubs.iter().map(|(name, _)| format!("`{name}` keeps its contract"));
        CLibrary {
            is_deductive: c.is_deductive,
            unsupported: c.unsupported.iter().cloned().chain(remarks).next(),
            assumptions: c.assumptions.iter().cloned().chain(contracts).collect(),
            is_present: true,
        }
    }

    pub fn is_user_file(&self) -> impl Fn(&str) -> bool + use<> {
        let is_present = self.is_present;
        move |file| is_present && is_c(file) && surety_clang::is_user_file(file)
    }
}

/// Whether the failure is one in C that a native run tests for.
pub fn is_tested(violation: &Violation) -> bool {
    let is_in_c = violation.calls.first().is_some_and(|(_, place)| is_c(&place.file));
    is_in_c && violation.check.kind != "alignment" && Replayer::tests_for(&violation.check.kind)
}

/// Whether the witness needs C's uninitialised memory to hold something other than zeros.
pub fn needs_memory(violation: &Violation) -> bool {
    let has_bytes = |event: &Event| matches!(event, Event::Memory { bytes, .. } if bytes.iter().any(|it| it.1 != 0));
    violation.events.iter().any(has_bytes)
}

fn is_c(file: &str) -> bool {
    [".c", ".h", ".i"].iter().any(|ending| file.ends_with(ending))
}
