//! Undoes the extensions of clang that would take a check away.

use crate::tokens::Tree;

/// Without its debug information, a variable would pass for one of the compiler's own.
const ATTRIBUTES: [&str; 3] = ["nodebug", "no_sanitize", "disable_sanitizer_instrumentation"];
/// Each built-in function that checks nothing, with what takes its place.
const BUILT_IN: [(&str, &str); 5] = [
    ("__builtin_memcpy", "__surety_copy"),
    ("__builtin_memcpy_inline", "__surety_copy"),
    ("__builtin_abs", "__surety_model_abs"),
    ("__builtin_labs", "__surety_model_labs"),
    ("__builtin_llabs", "__surety_model_llabs"),
];

/// Whether the tree takes a check away, and cannot be undone.
pub(super) fn is_unsupported(tree: &Tree) -> bool {
    let is_pragma = tree.text.split_whitespace().take(2).eq(["#pragma", "clang"]);
    is_pragma && ATTRIBUTES.iter().any(|name| tree.text.contains(name))
        || ["__builtin_mempcpy", "__builtin___memcpy_chk"].contains(&&*tree.text)
}

pub(super) fn undo(trees: &mut [Tree], is_in_attribute: bool) {
    let mut follows_keyword = false;
    for tree in trees {
        if let Some((_, checked)) = BUILT_IN.iter().find(|entry| tree.is(entry.0)) {
            tree.text = (*checked).into();
        } else if is_in_attribute && ATTRIBUTES.contains(&tree.text.trim_matches('_')) {
            tree.text = "__surety_ignored".into();
        }
        let is_bracketed = tree.is("[") && matches!(&tree.inside[..], [only] if only.is("["));
        undo(&mut tree.inside, is_in_attribute || follows_keyword || is_bracketed);
        follows_keyword = tree.is("__attribute__") || tree.is("__attribute");
    }
}
