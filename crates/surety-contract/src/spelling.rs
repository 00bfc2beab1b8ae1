//! Suggestions for misspelt names.

/// So many characters of a word count, since comparing takes quadratic time.
const MAX_COMPARED: usize = 100;

/// The name that is fewest edits away, ignoring case.
pub fn nearest<'n>(word: &str, names: impl IntoIterator<Item = &'n str>) -> Option<String> {
    names.into_iter().min_by_key(|name| distance(word, name)).map(str::to_owned)
}

/// The nearest name, if it is so near that `word` is likely a slip of the hand.
pub fn meant<'n>(word: &str, names: impl IntoIterator<Item = &'n str>) -> Option<String> {
    nearest(word, names).filter(|name| distance(word, name) <= (name.len() / 4).clamp(1, 2))
}

fn distance(word: &str, name: &str) -> usize {
    let start = |text: &str| String::from_iter(text.trim().chars().take(MAX_COMPARED)).to_lowercase();
    strsim::osa_distance(&start(word), &start(name))
}
