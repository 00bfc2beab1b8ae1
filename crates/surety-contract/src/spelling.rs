//! Suggestions for misspelt names.

/// The name that is fewest edits away, ignoring case.
pub fn nearest<'n>(word: &str, names: impl IntoIterator<Item = &'n str>) -> Option<String> {
    names.into_iter().min_by_key(|name| distance(word, name)).map(str::to_owned)
}

/// The nearest name, if it is so near that `word` is likely a slip of the hand.
pub fn meant<'n>(word: &str, names: impl IntoIterator<Item = &'n str>) -> Option<String> {
    nearest(word, names).filter(|name| distance(word, name) <= (name.len() / 4).clamp(1, 2))
}

fn distance(word: &str, name: &str) -> usize {
    strsim::osa_distance(&word.trim().to_lowercase(), &name.to_lowercase())
}
