//! The files in which rustc resolves the functions that harnesses' attributes name.
//!
//! The macro writes one for each harness, with a line for each function, and the harness includes it. Kani may name a
//! function that is private, or generic with no arguments, and rustc refuses such a line. It is then replaced by one
//! whose error reveals the function's full path, and at last by a note of that path.

use crate::Error;
use crate::library::{read, write};
use crate::rustc::Diagnostic;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Errors that say that a function was found, but is a destructor, generic, private or unstable.
const FOUND: [&str; 7] = ["E0040", "E0282", "E0283", "E0284", "E0603", "E0624", "E0658"];
/// Errors that say that a name was not found.
const MISSING: [&str; 7] = ["", "E0405", "E0412", "E0425", "E0432", "E0433", "E0531"];
/// What rustc says of the unnamed constant beside a harness in an `impl`. It has no code.
const IN_IMPL: &str = "`const` items in this context need a name";
const MISMATCH: &str = "E0308";
const PRIVATE: [&str; 2] = ["E0603", "E0624"];
/// Each such function has a result type of its own, which its callers were compiled for.
const OPAQUE: &str = "a function that is `async` or returns `impl Trait` can have no stub";

/// In a note, these come between the label and rustc's path for the function, or its complaint.
pub(super) const PATH: &str = "\npath ";
pub(super) const PROBLEM: &str = "\nproblem ";

pub(super) struct Mentions {
    folder: PathBuf,
}

impl Mentions {
    /// Starts from the files of an earlier build, if there are any.
    pub fn new(folder: PathBuf, files: &BTreeMap<String, String>) -> Result<Mentions, Error> {
        std::fs::create_dir(&folder).map_err(Error::io("create", &folder))?;
        files.iter().try_for_each(|(name, text)| write(&folder.join(name), text))?;
        Ok(Mentions { folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn files(&self) -> Result<BTreeMap<String, String>, Error> {
        let entries = std::fs::read_dir(&self.folder).map_err(Error::io("read", &self.folder))?.flatten();
        entries.map(|entry| Ok((entry.file_name().to_string_lossy().into_owned(), read(&entry.path())?))).collect()
    }

    /// Has the harness with this key also compile the function that `code` names.
    pub fn add(&self, key: &str, label: &str, code: &str) -> Result<(), Error> {
        let path = self.folder.join(format!("{key}.rs"));
        let text = read(&path)?;
        let open = text.strip_suffix("]\n").unwrap_or(&text);
        write(&path, &format!("{open}__kani::__surety_mention!({label:?}, {code}),\n]\n"))
    }

    /// Deals with the errors that are in these files, or that come of a part of the dialect that we lack. Gives
    /// whether anything changed.
    pub fn mend(&self, diagnostics: &[Diagnostic]) -> Result<bool, Error> {
        let files = self.files()?;
        let mut errors_by_line = BTreeMap::<_, Vec<_>>::new();
        let mut has_changed = false;
        // A harness in an `impl` causes other errors too, which the next round does not have.
        let is_in_impl = |error: &Diagnostic| error.summary().contains(IN_IMPL);
        let has_any_in_impl = diagnostics.iter().any(is_in_impl);
        for error in diagnostics.iter().filter(|it| it.is_error() && is_in_impl(it) == has_any_in_impl) {
            let ours = |(file, line): (&str, usize)| Some((files.get_key_value(file.rsplit('/').next()?)?.0, line));
            match error.places().into_iter().find_map(ours) {
                Some(place) => errors_by_line.entry(place).or_default().push(error),
                None => has_changed |= self.refuse_harnesses(error, &files)?,
            }
        }
        for ((name, number), errors) in errors_by_line {
            let text = read(&self.folder.join(name))?;
            let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
            if let Some(mended) = lines.get(number - 1).and_then(|line| mended(line, &errors)) {
                lines[number - 1] = mended;
                write(&self.folder.join(name), &(lines.join("\n") + "\n"))?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// If the error is about an item that our `kani` crate lacks, has the macro leave out the harnesses that hold it.
    /// If it shows that they are in an `impl`, tells the macro so.
    fn refuse_harnesses(&self, error: &Diagnostic, files: &BTreeMap<String, String>) -> Result<bool, Error> {
        let summary = error.summary();
        let is_about_kani = summary.contains("`kani") || summary.contains("kani`");
        let extension = if summary.contains(IN_IMPL) {
            "associated"
        } else if is_about_kani && MISSING.contains(&error.code()) {
            "refused"
        } else {
            return Ok(false);
        };
        let mut has_changed = false;
        for (name, text) in files {
            let marker = self.folder.join(name).with_extension(extension);
            if !marker.exists() && error.places().into_iter().any(|place| holds(text, place) == Some(true)) {
                write(&marker, &summary)?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }
}

/// Whether a place is within the harness whose file has this text.
fn holds(text: &str, (file, line): (&str, usize)) -> Option<bool> {
    let mut fields = text.lines().next()?.strip_prefix("// ")?.splitn(3, ' ');
    let (first, last) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    Some(fields.next()? == file && (first..=last).contains(&line))
}

/// What to try in place of a line that has these errors.
fn mended(line: &str, errors: &[&Diagnostic]) -> Option<String> {
    let (form, rest) = line.strip_prefix("__kani::__surety_")?.split_once("!(\"")?;
    let (label, _) = rest.split_once("\", ")?;
    let note = |mark: &str, text: &str| {
        format!("__kani::__surety_note!(\"{label}{}\"),", [mark, text].concat().escape_default())
    };
    let mismatch = errors.iter().find(|error| error.code() == MISMATCH).and_then(|error| error.rendered.as_deref());
    let is_instance = label.split(' ').nth(1) == Some("instance");
    let is_fully_typed = errors.iter().all(|error| error.code() == MISMATCH || PRIVATE.contains(&error.code()))
        && mismatch.and_then(signatures).is_some_and(|both| !has_blank(&both.concat()));
    Some(match form {
        "mention" if !is_instance && errors.iter().all(|error| FOUND.contains(&error.code())) => {
            line.replacen("mention", "reveal", 1)
        }
        "reveal" => match mismatch.and_then(revealed_path) {
            Some(path) => note(PATH, path),
            None => note(PROBLEM, &errors[0].summary()),
        },
        // Only the types must agree. Whether the functions are unsafe or foreign need not, nor their lifetimes.
        "alike" => match mismatch.and_then(signatures) {
            Some(both) if both.iter().any(|signature| signature.contains("impl ")) => note(PROBLEM, OPAQUE),
            Some([original, stub]) if original != stub && is_fully_typed => {
                note(PROBLEM, &format!("`fn{stub}` is not `fn{original}`"))
            }
            _ => note("", ""),
        },
        _ => note(PROBLEM, &errors[0].summary()),
    })
}

/// rustc writes `_` for each type that it could not infer.
pub(super) fn has_blank(text: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '\'';
    text.split(|c| !is_in_word(c)).any(|word| word == "_")
}

/// From "found fn item `fn(_) -> u8 {a::f::<_>}`".
fn revealed_path(message: &str) -> Option<&str> {
    let ty = message.split_once("found fn item `")?.1.split_once("}`")?.0;
    Some(ty.split_once(" {")?.1)
}

/// The parameters and results of the expected and the found function, without lifetimes.
fn signatures(message: &str) -> Option<[String; 2]> {
    let signature = |lead: &str| {
        let line = message.lines().find(|line| line.contains(&format!("{lead} fn ")) && line.contains("fn("))?;
        let text = line.split_once("fn(")?.1.split(['{', '`']).next()?;
        let mut pieces = text.trim_end().split('\'');
        let before = pieces.next()?.to_owned();
        let after_lifetime =
            |piece: &str| piece.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').trim_start().to_owned();
        Some(format!("({before}{}", pieces.map(after_lifetime).collect::<String>()))
    };
    Some([signature("expected")?, signature("found")?])
}
