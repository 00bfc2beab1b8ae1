//! A digest of what a run's results depend on, which decides whether two partial runs may be joined.

use super::manifest::Entry;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const SOURCE_EXTENSIONS: [&str; 13] =
    ["rs", "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "i", "inc", "def", "toml", "lock"];
const DIGEST_DIGITS: usize = 16;

/// Covers the rows, and the sources in the manifest's repository, in what the rows name and in path dependencies.
/// Where the tree is makes no difference, so shards on other machines agree.
pub fn digest(folder: &Path, entries: &[&Entry]) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
    let mut roots = vec![folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder).to_owned()];
    for entry in entries {
        let Entry { line, family, harness, flags, expected, tier, notes, seconds, .. } = entry;
        hasher.update(format!("{:?}", (line, family, harness, flags, expected, tier, notes, seconds)).as_bytes());
        if let Ok(row) = &entry.row {
            roots.push(row.folder.clone());
            roots.extend(row.recipe.arguments.iter().filter_map(|argument| named_folder(&row.folder, argument)));
        }
    }
    roots.reverse();
    let mut seen = HashSet::new();
    while let Some(root) = roots.pop() {
        let Some(root) = root.canonicalize().ok().filter(|root| !seen.contains(root)) else { continue };
        let is_new = |entry: &DirEntry| is_searched(entry) && seen.insert(entry.path().to_owned());
        for entry in WalkDir::new(&root).sort_by_file_name().into_iter().filter_entry(is_new).flatten() {
            let path = entry.path();
            if entry.path_is_symlink() && path.is_dir() {
                roots.extend(path.read_link().ok().map(|target| path.with_file_name(target)));
            }
            let Some(contents) = is_source(path).then(|| std::fs::read(path).ok()).flatten() else { continue };
            hasher.update(path.strip_prefix(&root).unwrap_or(path).as_os_str().as_encoded_bytes());
            hasher.update(blake3::hash(&contents).as_bytes());
            if path.extension().is_some_and(|extension| extension == "toml") {
                let table = String::from_utf8_lossy(&contents).parse().map(toml::Value::Table);
                table.iter().for_each(|table| follow_paths(table, path, &mut roots));
            }
        }
    }
    hasher.finalize().to_hex()[..DIGEST_DIGITS].to_owned()
}

/// The folder that an argument names, or that of the file that it names, since its headers or modules are there.
fn named_folder(family: &Path, argument: &str) -> Option<PathBuf> {
    let value = argument.strip_prefix("-I").or_else(|| argument.rsplit('=').next())?;
    let path = family.join(value);
    if path.is_file() { path.parent().map(Path::to_owned) } else { path.is_dir().then_some(path) }
}

/// Adds what each `path` key of a TOML file names.
fn follow_paths(value: &toml::Value, file: &Path, roots: &mut Vec<PathBuf>) {
    for (key, value) in value.as_table().into_iter().flatten() {
        match value.as_str() {
            Some(path) if key == "path" => roots.push(file.with_file_name(path)),
            _ => follow_paths(value, file, roots),
        }
    }
}

fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || name == ".cargo" || !(name.starts_with('.') || name == "target" || name == "node_modules")
}

fn is_source(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    SOURCE_EXTENSIONS.contains(&extension) && path.is_file()
}

#[cfg(test)]
mod tests {
    use crate::files;

    #[test]
    fn a_path_dependency_counts_and_a_log_does_not() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            files::write(&root.path().join(name), text).unwrap();
            super::digest(&root.path().join("proofs"), &[])
        };
        write("port/src/lib.rs", "fn f() {}");
        let first = write("proofs/a/Cargo.toml", "[dependencies]\nport = { path = \"../../port\" }");
        assert_eq!(write("proofs/run.log", "pass"), first);
        assert_eq!(write("proofs/a/target/out.rs", "fn g() {}"), first);
        assert_ne!(write("port/src/lib.rs", "fn g() {}"), first);
    }
}
