//! Which files a crate root may include, found without building anything.
//!
//! This goes by tokens and ignores `cfg`, so it names too many. It only saves building a package to learn that a file
//! is no part of it; rustc has the last word.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The paths are canonical.
pub(super) fn files_reached(root: &Path) -> BTreeSet<PathBuf> {
    let mut reached = BTreeSet::new();
    visit(root, true, &mut reached);
    reached
}

/// The modules of a file that `owns_folder` lie beside it, and those of any other in a folder of its name.
fn visit(file: &Path, owns_folder: bool, reached: &mut BTreeSet<PathBuf>) {
    if !file.canonicalize().is_ok_and(|file| file.is_file() && reached.insert(file)) {
        return;
    }
    let Some(tokens) = std::fs::read_to_string(file).ok().and_then(|text| text.parse().ok()) else { return };
    let beside = file.parent().unwrap_or(file);
    let modules = if owns_folder { beside.to_owned() } else { file.with_extension("") };
    scan(tokens, beside, &modules, reached);
}

fn scan(tokens: TokenStream, beside: &Path, modules: &Path, reached: &mut BTreeSet<PathBuf>) {
    use TokenTree::{Group, Ident, Literal, Punct};
    let tokens: Vec<_> = tokens.into_iter().collect();
    let string = |tokens: TokenStream| syn::parse2::<syn::LitStr>(tokens).ok().map(|text| text.value());
    for end in 1..=tokens.len() {
        match &tokens[..end] {
            [.., Ident(word), Ident(name), last] if word == "mod" => {
                let folder = modules.join(name.to_string().trim_start_matches("r#"));
                if let Group(body) = last {
                    scan(body.stream(), beside, &folder, reached);
                } else {
                    visit(&folder.with_extension("rs"), false, reached);
                    visit(&folder.join("mod.rs"), true, reached);
                }
            }
            [.., Ident(word), Punct(_), last @ Literal(_)] if word == "path" => {
                for name in string(last.clone().into()).iter().filter(|name| !name.is_empty()) {
                    visit(&beside.join(name), true, reached);
                    visit(&modules.join(name), true, reached);
                }
            }
            [.., Ident(word), Punct(_), Group(name)] if word == "include" => {
                if let Some(name) = string(name.stream()) {
                    visit(&beside.join(name), true, reached);
                }
            }
            [.., Group(group)] => scan(group.stream(), beside, modules, reached),
            _ => {}
        }
    }
}
