//! C or C++ files as one side of a comparison.
//!
//! The files are compiled as they are, twice. The first pass gives their [`Interface`], from the debug information.
//! The second appends a *shim* for each function that is wanted, which takes the address of each argument, so that a
//! caller in another language needs to know neither a calling convention nor whether the function is `static`.

mod errno;
mod interface;
mod link;
mod shims;
mod stack;

pub use interface::{Field, Function, Global, Interface, Record, Type};
pub use shims::{address_symbol, shim_symbol};

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use surety_ir::Module;
use surety_process::Scratch;

use self::interface::TYPE_OF;
use crate::clang::{self, Clang};
use crate::cpp_program::side_runtime;
use crate::{Error, Options};

const HOST: &str = include_str!("../../runtime/host.c");
const CPP_EXTENSIONS: [&str; 5] = ["cc", "cpp", "cxx", "hpp", "C"];
const SANITIZERS: &str = "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,array-bounds,vla-bound,\
                          alignment,float-cast-overflow,builtin,bool";
/// No pass runs, so the checks and the lifetime markers stay. Floats are not fused, as in Rust.
const TO_TEXT: &str = "-O1 -Xclang -disable-llvm-passes -fno-strict-aliasing -fno-math-errno -ffp-contract=off \
                       -fno-sanitize-ignorelist -fno-stack-protector -U_FORTIFY_SOURCE -D__NO_CTYPE -D__NO_INLINE__";
/// The runtime checks what clang's own versions of these would not.
const NOT_BUILT_IN: [&str; 8] = ["memcpy", "memmove", "memset", "abs", "labs", "llabs", "ldexp", "ldexpf"];

/// The global in which the runtime keeps `errno`.
pub const ERRNO_VARIABLE: &str = "__errno_location.error_number";

/// One file of a side.
pub struct SideFile {
    pub path: PathBuf,
    pub interface: Interface,
    flags: Vec<String>,
}

/// The files of a side, with the functions and globals that are wanted of each.
pub struct Side<'a> {
    pub clang: &'a Clang,
    pub files: Vec<(&'a SideFile, Vec<&'a Function>, Vec<&'a Global>)>,
    /// The functions whose calls go to `__surety_seam`, with their number here and the addresses that a shim takes.
    pub seams: &'a [String],
}

/// A side built for the engine.
pub struct Modules {
    pub all: Vec<Arc<Module>>,
    /// If the side uses `errno`, something that it calls which may set that unseen.
    pub errno_setter: Option<String>,
}

/// A side built natively, as a program that loads its driver.
pub struct Host {
    pub program: PathBuf,
    _scratch: Scratch,
}

impl SideFile {
    pub fn has_extension_of_one(path: &Path) -> bool {
        is_cpp(path) || path.extension().is_some_and(|extension| extension == "c" || extension == "h")
    }

    /// `flags` are for clang's preprocessor, or choose a dialect. `seams` are described even if they are only declared.
    pub fn read(clang: &Clang, path: &Path, flags: Vec<String>, seams: &[String]) -> Result<SideFile, Error> {
        std::fs::File::open(path).map_err(Error::file(path))?;
        if is_cpp(path) && !seams.is_empty() {
            return Err(Error::File { path: path.to_owned(), problem: "a side in C++ cannot have seams".to_owned() });
        }
        let mut file = SideFile { path: path.to_owned(), interface: Interface::default(), flags };
        file.flags.extend(seams.iter().map(|name| format!("-fno-builtin-{name}")));
        let describe = |sources: &[&OsStr]| {
            let with = |flags: &[&str]| text(file.command(clang).args(["-g", "-O0"]).args(flags).args(sources), path);
            // This flag brings out unused `static` functions. Some headers do not compile under it.
            with(&["-femit-all-decls"]).or_else(|_| with(&[]))
        };
        let mut module = describe(&[file.argument().as_ref()])?;
        let declared = seams.iter().filter(|name| link::declaration(&module, name).is_some());
        let pointers: String = declared.map(|name| format!("__typeof__({name}) *{TYPE_OF}{name};\n")).collect();
        if !pointers.is_empty() {
            let scratch = Scratch::new()?;
            let pointers = clang::write(&scratch, "pointers", &pointers)?;
            module = describe(&["-include".as_ref(), file.argument().as_ref(), pointers.as_ref()])?;
        }
        file.interface = Interface::read(&module);
        Ok(file)
    }

    /// Whether the function is written in this file, and not in a header.
    pub fn holds(&self, function: &Function) -> bool {
        Path::new(&function.file).file_name() == self.path.file_name()
    }

    fn command(&self, clang: &Clang) -> Command {
        let mut command = clang.command();
        command.args(["-S", "-emit-llvm", "-o-", "-fdebug-compilation-dir=.", "-fno-caret-diagnostics"]);
        command.args(if is_cpp(&self.path) {
            &["-xc++", "-std=gnu++17", "-D_GLIBCXX_ASSERTIONS"][..]
        } else {
            &["-xc"]
        });
        command.args(&self.flags);
        command
    }

    /// A name that starts with a dash or an at sign would be taken for a flag or a file of flags.
    fn argument(&self) -> PathBuf {
        if self.path.to_string_lossy().starts_with(['-', '@']) {
            Path::new(".").join(&self.path)
        } else {
            self.path.clone()
        }
    }
}

impl Side<'_> {
    /// The models of the C library and of clang's checks, as LLVM text for [`Side::modules`].
    pub fn runtime(clang: &Clang) -> Result<String, Error> {
        Ok(link::without_surroundings(&Options::default().runtime(clang)?))
    }

    pub fn modules(&self, runtime: &str) -> Result<Modules, Error> {
        let texts = self.compile(&["-gline-tables-only", "-fno-sanitize-recover=all"])?;
        let obstacle = link::has_constructors(&texts).then_some("code that runs before `main`");
        let obstacle =
            obstacle.or(link::replaces_allocation(&texts).then_some("a side's own `operator new` or `delete`"));
        if let Some(obstacle) = obstacle {
            let problem = format!("{obstacle} has no model");
            return Err(Error::File { path: self.files[0].0.path.clone(), problem });
        }
        let cpp_runtime = self.has_cpp().then(|| side_runtime(self.clang)).transpose()?;
        let texts = link::for_engine(&texts);
        let errno_setter = errno::unmodelled_setter(&texts);
        let texts = texts.iter().map(|text| stack::with_variable_arrays(text));
        let texts = texts.chain([runtime.to_owned()]).chain(cpp_runtime.map(|text| link::cpp_for_engine(&text)));
        let all = texts.map(|text| Ok(Arc::new(Module::parse(text)?))).collect::<Result<_, Error>>()?;
        Ok(Modules { all, errno_setter })
    }

    /// It traps on what the checks for undefined behaviour find, and has AddressSanitizer if that is installed.
    pub fn host(&self) -> Result<Host, Error> {
        let scratch = Scratch::new()?;
        let program = scratch.path().join("host");
        let mut sources = vec![clang::write(&scratch, "host.c", HOST)?];
        let texts = self.compile(&["-fsanitize-trap=undefined", "-fsanitize=address"])?;
        for (index, text) in link::for_native(&texts).iter().enumerate() {
            sources.push(clang::write(&scratch, &format!("{index}.ll"), text)?);
        }
        let link = |sanitizer: Option<&str>| {
            let mut command = self.clang.command();
            command.args(&sources).arg("-o").arg(&program).args(sanitizer).args([
                "-rdynamic",
                "-no-pie",
                "-lm",
                "-ldl",
            ]);
            command.args(self.has_cpp().then_some("-lstdc++"));
            // What the project defines elsewhere may be missing. The engine has shown that no replay gets there.
            clang::run(command.arg("-Wl,--unresolved-symbols=ignore-all"), "the native build".as_ref())
        };
        link(Some("-fsanitize=address")).or_else(|_| link(None))?;
        Ok(Host { program, _scratch: scratch })
    }

    pub fn has_cpp(&self) -> bool {
        self.files.iter().any(|file| is_cpp(&file.0.path))
    }

    fn compile(&self, flags: &[&str]) -> Result<Vec<String>, Error> {
        let scratch = Scratch::new()?;
        // Clang would fold a call of the program's own `strlen` as if it were the library's.
        let own = self.files.iter().flat_map(|file| &file.0.interface.functions).map(|function| &*function.name);
        let not_built_in: Vec<String> = own.chain(NOT_BUILT_IN).map(|name| format!("-fno-builtin-{name}")).collect();
        let compile = |(file, functions, globals): &(&SideFile, Vec<&Function>, Vec<&Global>)| {
            let shims = shims::write(is_cpp(&file.path), &file.interface, functions, globals);
            let seams = self.seams.iter().enumerate();
            let seams = seams.filter_map(|(number, name)| Some((number, file.interface.callee(name)?)));
            let shims = shims + &shims::stand_ins(&file.interface, seams);
            let mut command = file.command(self.clang);
            command.args(TO_TEXT.split(' ')).arg(SANITIZERS).args(flags).args(&not_built_in);
            command.args(
                file.flags.iter().any(|flag| flag == "-fwrapv").then_some("-fno-sanitize=signed-integer-overflow"),
            );
            command.arg("-include").arg(file.argument()).arg(clang::write(&scratch, "shims", &shims)?);
            text(&mut command, &file.path).map(|module| link::cut_seams(module, self.seams))
        };
        self.files.iter().map(compile).collect()
    }
}

fn is_cpp(path: &Path) -> bool {
    path.extension().is_some_and(|extension| CPP_EXTENSIONS.iter().any(|known| extension == *known))
}

fn text(command: &mut Command, path: &Path) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&clang::run(command, path)?.stdout).into_owned())
}
