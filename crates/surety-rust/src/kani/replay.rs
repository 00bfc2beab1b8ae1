//! Runs a harness natively on a witness, with the stubs of its proof. `kani/replay.rs` is the other side.

use super::build::{Build, Compiler};
use super::dialect::REPLAY;
use super::{Harness, Links};
use crate::library::write;
use crate::replay::{death, tail};
use crate::rustc::{self, NATIVE_FLAGS, Outcome, Run};
use crate::unit::joined;
use crate::{Error, Replay, ReplayLimits};
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use surety_process::{Child, Scratch};

/// The function from which the places of the others are measured.
const ORIGIN: &str = "__surety_play";
const PROGRAM: &str = "replay";

/// How a native run of a harness ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// `location` is where the panic says that it is, which may be inside a library.
    Panicked { message: String, location: String },
    /// A check of this kind failed, as in a contract.
    Failed { kind: String },
    /// It returned, or broke an assumption.
    Passed,
    /// The process ended with no report, for this reason.
    Died(String),
    /// The witness could not be run, for this reason.
    Unable(String),
}

/// The program that holds all the harnesses of a build.
pub(super) struct Native {
    program: PathBuf,
    /// By each function's name, both as it is and demangled.
    addresses: HashMap<String, Vec<i64>>,
}

impl Build {
    /// Runs a harness on a tape in a fresh process. The first call builds the program.
    pub fn replay(&self, harness: &Harness, links: &Links, tape: &[u128], limits: ReplayLimits) -> Ending {
        let native = self.native.get_or_init(|| Native::build(self).map_err(|error| error.to_string()));
        match native {
            Ok(native) => {
                native.run(harness, links, tape, limits).unwrap_or_else(|error| Ending::Unable(error.to_string()))
            }
            Err(why) => Ending::Unable(why.clone()),
        }
    }
}

impl Native {
    fn build(build: &Build) -> Result<Native, Error> {
        // The store's key knows only the Rust code.
        let (compiler, is_kept) = (&build.compiler, build.foreign_objects.is_none());
        let program = compiler.scratch.path().join(PROGRAM);
        if let Some(stored) = compiler.store.get_bytes(PROGRAM).filter(|_| is_kept) {
            let written = fs::write(&program, stored)
                .and_then(|()| fs::set_permissions(&program, PermissionsExt::from_mode(0o700)));
            written.map_err(Error::io("write", &program))?;
        } else {
            link(build, &program)?;
            compiler.store.put_with(PROGRAM, || fs::read(&program).ok().filter(|_| is_kept));
        }
        let listing = surety_process::run(Command::new("nm").arg("-P").arg(&program))?;
        let mut addresses = HashMap::<_, Vec<_>>::new();
        for (name, address) in String::from_utf8_lossy(&listing.stdout).lines().filter_map(function) {
            addresses.entry(format!("{:#}", rustc_demangle::demangle(name))).or_default().push(address);
            addresses.entry(name.to_owned()).or_insert_with(|| vec![address]);
        }
        Ok(Native { program, addresses })
    }

    fn run(&self, harness: &Harness, links: &Links, tape: &[u128], limits: ReplayLimits) -> Result<Ending, Error> {
        let folder = Scratch::new()?;
        let [report, tape_file, errors] = ["report", "tape", "errors"].map(|name| folder.path().join(name));
        write(&tape_file, &tape.iter().map(u128::to_string).collect::<Vec<_>>().join(" "))?;
        let mut command = Command::new(&self.program);
        command.arg(&report).arg(&tape_file).arg(limits.time.as_secs_f64().ceil().max(1.0).to_string());
        command.arg(limits.memory_bytes.to_string()).args(self.distances(harness, links)?.iter().map(i64::to_string));
        command.current_dir(folder.path()).env_remove("RUST_BACKTRACE").stdout(Stdio::null());
        command.stderr(fs::File::create(&errors).map_err(Error::io("create", &errors))?);
        let status = Child::spawn(&mut command)?.wait()?.status;
        let report = fs::read_to_string(&report).unwrap_or_default();
        Ok(match report.splitn(4, '\n').collect::<Vec<_>>()[..] {
            ["panicked", _, location, message] => {
                Ending::Panicked { message: message.into(), location: location.into() }
            }
            ["failed", kind, ..] => Ending::Failed { kind: kind.into() },
            ["returned" | "rejected", ..] => Ending::Passed,
            ["unable", _, _, why] => Ending::Unable(why.into()),
            _ => match death(status, &tail(&errors)) {
                Replay::Aborted(how) => Ending::Died(how),
                Replay::Failed(why) => Ending::Unable(why),
                _ => Ending::Unable("the native run took too long".into()),
            },
        })
    }

    /// The harness, and then each copy of a function that has a stub, followed by that stub.
    fn distances(&self, harness: &Harness, links: &Links) -> Result<Vec<i64>, Error> {
        let find = |name: &str| {
            let missing = || Error::Toolchain(format!("`nm` does not find `{name}` in the native build"));
            self.addresses.get(name).ok_or_else(missing)
        };
        let mut addresses = vec![find(&harness.symbol)?[0]];
        for (from, to) in &links.names {
            // The linker drops what nothing calls, but a foreign function is called and still not there.
            let is_dropped = from.contains("::") && !self.addresses.contains_key(from);
            if !is_dropped {
                let to = find(to)?[0];
                addresses.extend(find(from)?.iter().flat_map(|&from| [from, to]));
            }
        }
        let origin = find(ORIGIN)?[0];
        Ok(addresses.into_iter().map(|address| address - origin).collect())
    }
}

/// The name and the address, if a line of `nm -P` is about a function that is defined.
fn function(line: &str) -> Option<(&str, i64)> {
    match line.split(' ').collect::<Vec<_>>()[..] {
        [name, "t" | "T" | "W", address, ..] => Some((name, i64::from_str_radix(address, 16).ok()?)),
        _ => None,
    }
}

/// Builds the program. A foreign function that nothing defines must not stop the other harnesses from being run, and
/// needs an address if it is to have a stub. So each gets a body, which no witness reaches.
fn link(build: &Build, program: &Path) -> Result<(), Error> {
    let (compiler, mut missing) = (&build.compiler, BTreeSet::new());
    loop {
        let mut command = compiler.harness_command(NATIVE_FLAGS);
        // A function that LLVM had inlined could not be given a stub.
        command.args(["-Cno-prepopulate-passes", "-Cpasses=name-anon-globals", "-Cstrip=debuginfo"]);
        command.arg(compiler.dialect.link("force:surety_replay", REPLAY)).arg(joined("--emit=link=", program));
        command.args(build.foreign_flags()?);
        if !missing.is_empty() {
            command
                .arg("-Zunstable-options")
                .arg(joined("--extern=force:surety_missing=", &placeholders(compiler, &missing)?));
        }
        let Outcome::Failure(errors) = Run::start(&mut command)?.finish()? else { return Ok(()) };
        // A linker lists only so many at once.
        let (errors, known) = (rustc::render(&errors), missing.len());
        missing.extend(errors.lines().filter_map(undefined_symbol).map(str::to_owned));
        if missing.len() == known {
            let cause = errors.lines().rfind(|line| line.contains("error")).unwrap_or_default().trim();
            return Err(Error::Toolchain(format!("the crate cannot be built natively: {cause}")));
        }
    }
}

/// A library that defines each of the names as a function that aborts.
fn placeholders(compiler: &Compiler, names: &BTreeSet<String>) -> Result<PathBuf, Error> {
    let [source, library] = ["missing.rs", "libmissing.rlib"].map(|name| compiler.scratch.path().join(name));
    let define =
        |(index, name)| format!("#[export_name = {name:?}] extern \"C\" fn f{index}() {{ std::process::abort() }}\n");
    write(&source, &names.iter().enumerate().map(define).collect::<String>())?;
    let mut command = Command::new(&compiler.unit.rustc);
    command.arg(&source).args(NATIVE_FLAGS).arg("--crate-type=rlib").arg("-o").arg(&library);
    match Run::start(&mut command)?.finish()? {
        Outcome::Success(_) => Ok(library),
        Outcome::Failure(errors) => Err(Error::Internal(rustc::render(&errors))),
    }
}

/// In the words of lld, or of GNU ld.
fn undefined_symbol(line: &str) -> Option<&str> {
    let quoted = || line.split_once("undefined reference to `")?.1.strip_suffix('\'');
    line.split_once("undefined symbol: ").map(|(_, name)| name).or_else(quoted)
}
