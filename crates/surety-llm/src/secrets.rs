//! Keeps keys out of text. A server or a command may well repeat the one that it was given.

use crate::{Environment, Provider};

const HIDDEN: &str = "[key]";
/// A shorter key is a placeholder for a local server, and hiding it would spoil ordinary code and prose.
const SHORTEST_REAL_KEY: usize = 12;
const LONGEST_QUOTE: usize = 600;

/// The keys of all providers, the longest first, since one may hold another.
pub(crate) struct Secrets(Vec<String>);

/// The variables that hold keys, which no other child process needs.
pub fn key_variables() -> impl Iterator<Item = &'static str> {
    Provider::ALL.into_iter().map(Provider::key_variable)
}

impl Secrets {
    pub(crate) fn read(environment: Environment) -> Secrets {
        let mut keys: Vec<String> = key_variables().filter_map(environment).filter(|key| !key.is_empty()).collect();
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        Secrets(keys)
    }

    /// For a prompt or an answer.
    pub(crate) fn hide_in_text(&self, text: &str) -> String {
        let real = self.0.iter().filter(|key| key.len() >= SHORTEST_REAL_KEY);
        real.fold(text.to_owned(), |text, key| text.replace(key, HIDDEN))
    }

    /// Outside text as one short line for an error. It is cut last, so that no part of a key survives.
    pub(crate) fn quote(&self, text: &str) -> String {
        let hidden = self.0.iter().fold(text.to_owned(), |text, key| text.replace(key, HIDDEN));
        // OpenAI shows both ends of a wrong key, with stars between them.
        let words = hidden.split_whitespace().map(|word| if word.contains("****") { HIDDEN } else { word });
        let line = words.collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(LONGEST_QUOTE) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_key_is_quoted() {
        let secrets = Secrets(vec!["sk-0123456789".into(), "none".into()]);
        assert_eq!(secrets.quote("bad:\n sk-0123456789, none, sk-0*****89."), "bad: [key], [key], [key]");
        let at_the_cut = secrets.quote(&format!("{}sk-0123456789 and more", "é".repeat(LONGEST_QUOTE - 8)));
        assert!(at_the_cut.ends_with("[key] an…"), "{at_the_cut}");
        assert_eq!(secrets.hide_in_text("x.is_none() sk-0123456789"), "x.is_none() [key]");
    }
}
