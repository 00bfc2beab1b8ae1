//! The two settings of cargo that a build overrides, and must therefore carry out itself: the compiler and its wrapper.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Includes that go deeper are taken for a cycle, which cargo reports.
const MAX_INCLUDE_DEPTH: u32 = 16;

pub(super) fn cargo_home() -> Option<PathBuf> {
    let named = env::var_os("CARGO_HOME").filter(|home| !home.is_empty());
    std::path::absolute(named.map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cargo")))?).ok()
}

/// The program that `build.KEY` names for a cargo that runs in `folder`, unless the environment names another.
pub(super) fn program(key: &str, folder: &Path) -> Option<PathBuf> {
    let variable = key.to_uppercase().replace('-', "_");
    if let Some(named) = env::var_os(&variable).or_else(|| env::var_os(format!("CARGO_BUILD_{variable}"))) {
        return resolve(named.into(), &env::current_dir().ok()?);
    }
    let folders = folder.ancestors().map(|folder| folder.join(".cargo")).chain(cargo_home());
    let mut files = folders.filter_map(|at| ["config", "config.toml"].iter().map(|n| at.join(n)).find(|f| f.is_file()));
    let (named, file) = files.find_map(|file| find(key, &file, 0))?;
    resolve(named.into(), file.parent()?.parent()?)
}

/// The value, and the file that gives it.
fn find(key: &str, file: &Path, depth: u32) -> Option<(String, PathBuf)> {
    let table: toml::Table = fs::read_to_string(file).ok()?.parse().ok()?;
    if let Some(value) = table.get("build").and_then(|build| build.get(key)?.as_str()) {
        return Some((value.to_owned(), file.to_owned()));
    }
    let includes = table.get("include")?.as_array().filter(|_| depth < MAX_INCLUDE_DEPTH)?;
    let names = includes.iter().rev().filter_map(|include| include.get("path").unwrap_or(include).as_str());
    names.map(|name| file.with_file_name(name)).find_map(|included| find(key, &included, depth + 1))
}

/// A bare name is looked for in `PATH`, and an empty one switches the setting off.
fn resolve(named: PathBuf, base: &Path) -> Option<PathBuf> {
    match named.components().count() {
        0 => None,
        1 => Some(named),
        _ => Some(base.join(named)),
    }
}
