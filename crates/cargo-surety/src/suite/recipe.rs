//! The `flags` cell, brought to a form in which rows that need the same build are equal.

use super::manifest::Caps;
use crate::check::Seconds;
use std::path::Path;

const PLACEHOLDER: &str = "<FAMILY>";
/// These choose how Kani works or prints, or what the runner decides for itself. None changes what is proved.
const IGNORED: [&str; 5] = ["--no-assertion-reach-checks", "--json", "--quiet", "--fail-fast", "--verbose"];
const IGNORED_WITH_VALUE: [&str; 7] =
    ["-Z", "--unstable", "--solver", "--concrete-playback", "--output-format", "--jobs", "-j"];

#[derive(Default)]
pub struct Recipe {
    /// Whether the arguments are for `equiv`, and not for `verify`.
    pub is_pair: bool,
    pub arguments: Vec<String>,
    /// Whether the row names its harness by its whole path.
    pub is_exact: bool,
    pub caps: Caps,
}

impl Recipe {
    /// `folder` is the family's.
    pub fn parse(flags: &str, folder: &Path) -> Result<Recipe, String> {
        let words = shlex::split(without_remark(flags)).ok_or("the flags have a quote mark that is never closed")?;
        let (is_pair, words) = (words.first().is_some_and(|first| first == "equiv"), after_command(&words)?);
        let mut recipe = Recipe { is_pair, ..Recipe::default() };
        let mut libraries = Vec::new();
        let mut words = words.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            let (flag, mut attached) = split_flag(word);
            let mut value = || attached.take().or_else(|| words.next()).ok_or(format!("`{flag}` lacks its value"));
            match flag {
                "--exact" => recipe.is_exact = true,
                "--timeout" | "--harness-timeout" => recipe.caps.time = Some(duration(value()?)?),
                "--memory" => recipe.caps.memory_mib = Some(mebibytes(value()?)?),
                "--c-lib" => {
                    libraries.extend(c_files(value()?, folder)?);
                    while let Some(file) = words.next_if(|word| !word.starts_with('-')) {
                        libraries.extend(c_files(file, folder)?);
                    }
                }
                _ if IGNORED_WITH_VALUE.contains(&flag) => _ = value()?,
                _ if IGNORED.contains(&flag) => {}
                _ => recipe.arguments.push(word.replace(PLACEHOLDER, &family_name(folder))),
            }
        }
        libraries.sort();
        libraries.dedup();
        recipe.arguments.extend(libraries.into_iter().map(|file| format!("--c-lib={file}")));
        Ok(recipe)
    }

    pub fn is_differential(&self) -> bool {
        self.arguments.iter().any(|argument| argument.starts_with("--differential"))
    }

    /// The arguments from the first flag on which `twins` differ. Empty if they do not.
    pub fn variant(&self, twins: &[&Recipe]) -> String {
        let differs = |&at: &usize| twins.iter().any(|twin| twin.arguments.get(at) != self.arguments.get(at));
        match (0..=self.arguments.len()).find(differs) {
            None => String::new(),
            Some(at) if at == self.arguments.len() => "plain".to_owned(),
            Some(at) => {
                let flag = self.arguments[..=at].iter().rposition(|argument| argument.starts_with('-'));
                self.arguments[flag.unwrap_or(at)..].join(" ")
            }
        }
    }

    /// Whether a result of this name answers for `harness`. A name that merely contains it does not.
    pub fn matches(&self, harness: &str, name: &str) -> bool {
        name.strip_suffix(harness)
            .is_some_and(|modules| modules.is_empty() || modules.ends_with("::") && !self.is_exact)
    }
}

/// A remark in parentheses may follow the flags. It is for people, even where it mentions a flag.
fn without_remark(flags: &str) -> &str {
    let opens_remark = |&at: &usize| {
        let before = &flags[..at];
        (before.is_empty() || before.ends_with(char::is_whitespace)) && shlex::split(before).is_some()
    };
    let start = flags.match_indices('(').map(|(at, _)| at).find(opens_remark);
    start.filter(|_| flags.ends_with(')')).map_or(flags, |start| &flags[..start])
}

fn after_command(words: &[String]) -> Result<&[String], String> {
    match words.first().map(String::as_str) {
        Some("equiv" | "verify") => Ok(&words[1..]),
        Some(first) if !first.starts_with('-') => Err(format!(
            "the flags begin with `{first}`, and the suite runs no other program; give flags, `verify …` or `equiv …`"
        )),
        _ => Ok(words),
    }
}

/// A flag, and the value that is written in the same word.
fn split_flag(word: &str) -> (&str, Option<&str>) {
    match word.split_once('=') {
        Some((flag, value)) if word.starts_with("--") => (flag, Some(value)),
        _ if word.len() > 2 && (word.starts_with("-Z") || word.starts_with("-j")) => (&word[..2], Some(&word[2..])),
        _ => (word, None),
    }
}

/// The placeholder is the family's name if there is such a file, and otherwise stands for any name.
fn c_files(written: &str, folder: &Path) -> Result<Vec<String>, String> {
    let named = written.replace(PLACEHOLDER, &family_name(folder));
    if folder.join(&named).is_file() {
        return Ok(vec![named]);
    }
    let (directory, pattern) = written.split_at(written.rfind('/').map_or(0, |slash| slash + 1));
    let fits = |name: &String| {
        pattern.split_once(PLACEHOLDER).is_some_and(|(start, end)| name.starts_with(start) && name.ends_with(end))
    };
    let entries = std::fs::read_dir(folder.join(directory)).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let files: Vec<_> = names.filter(fits).map(|name| format!("{directory}{name}")).collect();
    if files.is_empty() { Err(format!("the family has no C file `{written}`")) } else { Ok(files) }
}

fn family_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Seconds, or Kani's `30s`, `5m` and `1h`.
fn duration(text: &str) -> Result<std::time::Duration, String> {
    let with_unit = |(unit, seconds)| Some((text.strip_suffix(unit)?, seconds));
    let (number, unit) = [('s', 1), ('m', 60), ('h', 3600)].into_iter().find_map(with_unit).unwrap_or((text, 1));
    let seconds = Seconds::try_from(number.parse().unwrap_or(f64::NAN) * f64::from(unit));
    seconds.map(|seconds| seconds.0).map_err(|_| format!("`{text}` is not a time limit"))
}

fn mebibytes(text: &str) -> Result<u32, String> {
    text.parse().ok().filter(|&mib| mib > 0).ok_or(format!("`{text}` is not a number of MiB"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The command and its arguments, or the error.
    fn parse(flags: &str) -> String {
        let root = tempfile::tempdir().unwrap();
        for file in ["conv/c/one.c", "conv/c/two.c", "conv/c/two.h", "conv/own/conv.c", "conv/own/x.c", "sibling/s.c"] {
            crate::files::write(&root.path().join(file), "").unwrap();
        }
        let show = |recipe: Recipe| {
            format!("{} {}", if recipe.is_pair { "equiv" } else { "verify" }, recipe.arguments.join("|"))
        };
        Recipe::parse(flags, &root.path().join("conv")).map_or_else(|error| error, show)
    }

    #[test]
    fn rows_that_differ_only_in_how_kani_works_share_a_build() {
        for flags in [
            "-Z c-ffi --c-lib c/one.c c/two.c",
            "-Z c-ffi -Zstubbing --c-lib c/two.c --c-lib=c/one.c --solver kissat --exact --no-assertion-reach-checks",
            "--c-lib c/one.c --c-lib c/<FAMILY>.c -Z concrete-playback --concrete-playback=print",
            "--c-lib c/one.c c/two.c --timeout 5 (didn't need --unwindset f.0:3 (yet) or --no-unwinding-checks)",
        ] {
            assert_eq!(parse(flags), "verify --c-lib=c/one.c|--c-lib=c/two.c", "{flags}");
        }
    }

    #[test]
    fn what_changes_a_proof_is_kept() {
        assert_eq!(parse("--no-overflow-checks --default-unwind 3"), "verify --no-overflow-checks|--default-unwind|3");
        assert_eq!(parse("--c-lib own/<FAMILY>.c ../sibling/s.c"), "verify --c-lib=../sibling/s.c|--c-lib=own/conv.c");
        assert_eq!(parse("equiv a.c b.rs --assume 'x < (y)' (slow)"), "equiv a.c|b.rs|--assume|x < (y)");
        assert_eq!(parse("verify a.c -DN=3"), "verify a.c|-DN=3");
        assert_eq!(parse(""), "verify ");
    }

    #[test]
    fn what_cannot_run_is_explained() {
        assert!(parse("cargo run --release --bin sweep").starts_with("the flags begin with `cargo`"));
        assert!(parse("run-all.sh").contains("runs no other program"));
        assert_eq!(parse("--c-lib c/gone.c"), "the family has no C file `c/gone.c`");
        assert_eq!(parse("--c-lib"), "`--c-lib` lacks its value");
        assert_eq!(parse("--timeout soon"), "`soon` is not a time limit");
    }
}
