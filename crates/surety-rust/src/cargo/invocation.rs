//! A rustc command line, taken apart so that only what cannot weaken a proof is kept.

use std::path::PathBuf;

/// Every other `-C` option is dropped: it changes the checks, the IR, or whether a replay can be linked.
const KEPT_CODEGEN: &[&str] = &[
    "code-model",
    "default-linker-libraries",
    "link-arg",
    "link-args",
    "link-self-contained",
    "linker",
    "linker-features",
    "linker-flavor",
    "metadata",
    "target-cpu",
    "target-feature",
];

/// The `-Z` options that bear only on which programs are accepted.
const KEPT_UNSTABLE: &[&str] = &[
    "allow-features",
    "crate-attr",
    "force-unstable-if-unmarked",
    "macro-backtrace",
    "next-solver",
    "polonius",
    "unstable-options",
];

const WITHOUT_VALUE: &[&str] = &["-O", "-g", "-v", "-V", "-h", "--test", "--verbose", "--version", "--help"];

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Invocation {
    pub crate_name: String,
    pub root: PathBuf,
    pub edition: String,
    pub crate_types: Vec<String>,
    pub is_test: bool,
    pub has_target: bool,
    pub out_dir: Option<PathBuf>,
    pub extra_filename: String,
    /// Each `--extern`'s name, and its file if it has one.
    pub externs: Vec<(String, Option<PathBuf>)>,
    /// How cargo wants its diagnostics.
    pub reporting: Vec<String>,
    /// What says how to read the source and what to link.
    pub kept: Vec<String>,
}

impl Invocation {
    pub fn parse(arguments: &[String]) -> Invocation {
        let mut invocation = Invocation { edition: "2015".into(), ..Invocation::default() };
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            if argument == "-" || !argument.starts_with('-') {
                invocation.root = argument.into();
            } else if WITHOUT_VALUE.contains(&argument) {
                invocation.is_test |= argument == "--test";
            } else {
                let joined = if argument.starts_with("--") {
                    argument.split_once('=')
                } else {
                    argument.split_at_checked(2).filter(|(_, value)| !value.is_empty())
                };
                let (option, value) = joined.unwrap_or_else(|| (argument, arguments.next().unwrap_or_default()));
                invocation.take(option, value);
            }
        }
        invocation
    }

    /// Whether other crates can depend on this one.
    pub fn is_library(&self) -> bool {
        !self.is_test && self.crate_types.iter().any(|kind| kind != "bin")
    }

    fn take(&mut self, option: &str, value: &str) {
        let (name, setting) = value.split_once('=').unwrap_or((value, ""));
        let normal_name = name.replace('_', "-");
        match (option, normal_name.as_str()) {
            ("--crate-name", _) => self.crate_name = value.into(),
            ("--edition", _) => self.edition = value.into(),
            ("--crate-type", _) => self.crate_types.extend(value.split(',').map(String::from)),
            ("--out-dir", _) => self.out_dir = Some(value.into()),
            ("--extern", _) => self.externs.push((name.into(), (!setting.is_empty()).then(|| setting.into()))),
            ("--error-format" | "--diagnostic-width", _) => self.reporting.push(format!("{option}={value}")),
            // Cargo must not hear of a file before the wrapper has finished with the crate.
            ("--json", _) => self.reporting.push(format!("--json={}", without(value, "artifacts"))),
            // The host is the default, and naming it again would clash with the flags of later compiles.
            ("--target", _) => self.has_target = true,
            ("--cfg" | "--sysroot" | "-L" | "-l", _) => self.kept.extend([option.into(), value.into()]),
            ("-C" | "--codegen", "extra-filename") => self.extra_filename = setting.into(),
            // A replay is a dynamic library, which cannot hold a static C runtime.
            ("-C" | "--codegen", "target-feature") => {
                self.kept.push(format!("-Ctarget-feature={}", without(setting, "+crt-static")));
            }
            ("-C" | "--codegen", name) if KEPT_CODEGEN.contains(&name) => self.kept.push(format!("-C{value}")),
            ("-Z", name) if KEPT_UNSTABLE.contains(&name) => self.kept.push(format!("-Z{value}")),
            _ => {}
        }
    }
}

fn without(list: &str, item: &str) -> String {
    list.split(',').filter(|other| *other != item).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Invocation {
        Invocation::parse(&line.split_whitespace().map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn reads_what_cargo_writes() {
        let invocation = parse(
            "--crate-name a --edition=2018 src/lib.rs --json=artifacts,future-incompat --crate-type cdylib \
             --warn=unused -D warnings --cfg feature=\"x\" -C metadata=12 -C extra-filename=-34 --out-dir /t \
             --target x -L dependency=/t --extern b=/t/libb.rmeta --extern proc_macro --cap-lints allow",
        );
        let expected = Invocation {
            crate_name: "a".into(),
            root: "src/lib.rs".into(),
            edition: "2018".into(),
            crate_types: vec!["cdylib".into()],
            is_test: false,
            has_target: true,
            out_dir: Some("/t".into()),
            extra_filename: "-34".into(),
            externs: vec![("b".into(), Some("/t/libb.rmeta".into())), ("proc_macro".into(), None)],
            reporting: vec!["--json=future-incompat".into()],
            kept: ["--cfg", "feature=\"x\"", "-Cmetadata=12", "-L", "dependency=/t"].map(String::from).into(),
        };
        assert_eq!(invocation, expected);
    }

    #[test]
    fn drops_every_spelling_of_what_weakens_a_proof() {
        let invocation = parse(
            "-O -g -Copt-level=3 -C overflow-checks=off --codegen debug_assertions=no --codegen=panic=unwind -Clto \
             -C incremental=/i -Zub-checks=no -Z mir-opt-level=4 -Cpasses=sroa --remap-path-prefix a=b lib.rs \
             -C target_cpu=native -Ctarget-feature=+avx2,+crt-static",
        );
        assert_eq!(invocation.kept, ["-Ctarget_cpu=native", "-Ctarget-feature=+avx2"]);
        assert_eq!(invocation.root, PathBuf::from("lib.rs"));
    }
}
