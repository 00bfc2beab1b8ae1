//! Runs the built `surety` in a folder of its own.

// Each test target uses a part of this.
#![allow(dead_code)]

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};
use std::time::Duration;

pub const SURETY: &str = env!("CARGO_BIN_EXE_surety");

pub struct Sandbox {
    folder: tempfile::TempDir,
    cache: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// It shares the IR of std with the other tests.
    pub fn new() -> Sandbox {
        Sandbox { folder: tempfile::tempdir().unwrap(), cache: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache") }
    }

    /// A sandbox that holds `code` as `a.rs`.
    pub fn with(code: impl AsRef<[u8]>) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("a.rs", code);
        sandbox
    }

    pub fn with_empty_cache(self) -> Sandbox {
        Sandbox { cache: self.path(".cache"), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("SURETY_CACHE_DIR", &self.cache);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env_remove("RUST_BACKTRACE");
        command
    }

    pub fn surety(&self, arguments: &[&str]) -> Run {
        self.command(SURETY).args(arguments).output().unwrap().into()
    }

    /// Runs `check` with no stored verdicts, for text.
    pub fn text(&self, arguments: &[&str]) -> Run {
        self.surety(&[&["check", "--no-cache"], arguments].concat())
    }

    /// Runs `check` with no stored verdicts, for JSON.
    pub fn check(&self, arguments: &[&str]) -> Run {
        self.text(&[&["--json"], arguments].concat())
    }

    /// Builds a program with plain rustc, with the checks of a debug build.
    pub fn rustc(&self, source: &str, flags: &[&str]) -> PathBuf {
        self.write("native.rs", source);
        let mut rustc = self.command("rustc");
        rustc.args(["--edition=2021", "--cap-lints=allow", "-Cdebug-assertions=on", "native.rs"]).args(flags);
        let built = Run::from(rustc.output().unwrap());
        assert_eq!(built.status, 0, "rustc failed:\n{}", built.stderr);
        self.path("native")
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Run { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }

    #[track_caller]
    pub fn results(&self) -> Vec<Value> {
        self.json()["results"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn result(&self, name: &str) -> Value {
        self.results()
            .into_iter()
            .find(|result| result["name"] == name)
            .unwrap_or_else(|| panic!("no {name}: {self:#?}"))
    }

    /// Asserts the whole list of results, each as `name VERDICT`.
    #[track_caller]
    pub fn has_verdicts(&self, expected: &[&str]) -> &Run {
        let brief = |result: &Value| format!("{} {}", text(&result["name"]), text(&result["verdict"]));
        assert_eq!(self.results().iter().map(brief).collect::<Vec<_>>(), expected, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Run {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(&self, parts: &[&str]) -> &Run {
        assert_mentions(&self.stdout, parts);
        self
    }

    #[track_caller]
    pub fn complains(&self, parts: &[&str]) -> &Run {
        assert_mentions(&self.stderr, parts);
        self
    }
}

/// The string that a value is, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[track_caller]
pub fn assert_mentions(whole: &str, parts: &[&str]) {
    for part in parts {
        assert!(whole.contains(part), "no `{part}` in:\n{whole}");
    }
}

/// Sends Ctrl-C, and waits for the end.
pub fn interrupt(child: Child) -> Run {
    // SAFETY: the child has not been waited for, so its id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);
    child.wait_with_output().unwrap().into()
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let met = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        condition()
    });
    assert!(met, "waited in vain");
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

/// The files under `tests/cases`, each with the flags that it is checked with.
pub fn cases() -> Vec<(PathBuf, Vec<String>)> {
    let with_flags = |path: PathBuf| {
        let source = std::fs::read_to_string(&path).unwrap();
        let flags =
            source.lines().find_map(|line| line.strip_prefix("//@ flags:")).unwrap_or("--bound 4 --str-bound 4");
        (path, flags.split_whitespace().map(str::to_owned).collect())
    };
    files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).into_iter().map(with_flags).collect()
}

/// The generator of a random test, and how many times its usual rounds it is to run.
pub fn randomness() -> (fastrand::Rng, usize) {
    let setting = |name| std::env::var(name).map_or(1, |value| value.parse::<u64>().unwrap());
    (fastrand::Rng::with_seed(setting("SURETY_TEST_SEED")), setting("SURETY_TEST_SCALE") as usize)
}
