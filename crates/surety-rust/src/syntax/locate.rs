//! Finds the line that an expanded function was written on.
//!
//! rustc's expansion has no positions. Each `fn name` in the sources, macro definitions included, is a candidate, and
//! the one whose words are most like the expanded function's is taken.

use super::SourceFile;
use super::tokens::{find_body, function_name, has_word, is_macro_input, is_punct, lex};
use proc_macro2::{TokenStream, TokenTree};
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use syn::ext::IdentExt;

#[derive(Default)]
pub(crate) struct Locator {
    functions: HashMap<String, Vec<Sighting>>,
    /// Where each word is passed to a macro outside any function, as the name of a function to generate would be.
    arguments: HashMap<String, Vec<Sighting>>,
}

struct Sighting {
    file: usize,
    line: u32,
    module: Vec<String>,
    header: Pairs,
    text: Pairs,
}

/// The hashes of the pairs of neighbouring words in some tokens.
type Pairs = HashSet<u64>;

#[derive(Clone)]
struct Scope {
    file: usize,
    module: Vec<String>,
    header: Pairs,
    is_in_macro: bool,
}

impl Locator {
    /// Searches those of the files that rustc used.
    pub(crate) fn new(files: &[SourceFile], used: &[std::path::PathBuf]) -> Locator {
        let mut locator = Locator::default();
        for (file, source) in files.iter().enumerate().filter(|(_, it)| used.contains(&super::normalise(&it.path))) {
            let scope = Scope { file, module: source.module.clone(), header: Pairs::new(), is_in_macro: false };
            locator.scan(lex(&source.text).unwrap_or_default(), &scope);
        }
        locator
    }

    /// The file and line of a function, given the header of its `impl` or trait and its own tokens.
    pub(crate) fn find(
        &self,
        name: &str,
        module: &[String],
        header: TokenStream,
        text: TokenStream,
    ) -> Option<(usize, u32)> {
        let [header, text] = [header, text].map(|tokens| pairs(&tokens.into_iter().collect::<Vec<_>>()));
        let functions = self.functions.get(name).into_iter().flatten();
        let fitting = functions.filter(|it| it.header.is_empty() || !header.is_empty());
        let likeness = |sighting: &&Sighting| {
            let shared = sighting.text.intersection(&text).count() as isize;
            let is_home = sighting.module == module;
            (
                is_home && sighting.header == header,
                std::cmp::Reverse(sighting.header.difference(&header).count()),
                2 * shared - sighting.text.len() as isize,
                is_home,
            )
        };
        let argument = || self.arguments.get(name)?.iter().rev().max_by_key(|it| it.module == module);
        fitting.rev().max_by_key(likeness).or_else(argument).map(|sighting| (sighting.file, sighting.line))
    }

    fn scan(&mut self, tokens: TokenStream, scope: &Scope) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let sighting = |word: &syn::Ident, text| Sighting {
            file: scope.file,
            line: word.span().start().line as u32,
            module: scope.module.clone(),
            header: scope.header.clone(),
            text,
        };
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            match token {
                TokenTree::Ident(word) if ["fn", "impl", "trait", "mod"].iter().any(|keyword| word == keyword) => {
                    if let Some(end) = find_body(&tokens, index)
                        && let TokenTree::Group(body) = &tokens[end]
                    {
                        if let Some(name) = function_name(&tokens[index..]) {
                            let found = sighting(name, pairs(&tokens[index..=end]));
                            self.functions.entry(name.unraw().to_string()).or_default().push(found);
                            if has_word(body.stream(), &["fn"]) {
                                self.scan(body.stream(), &Scope { header: Pairs::new(), ..scope.clone() });
                            }
                        } else if word == "mod" {
                            let mut inner = scope.clone();
                            inner.module.push(tokens[end - 1].to_string());
                            self.scan(body.stream(), &inner);
                        } else {
                            self.scan(body.stream(), &Scope { header: pairs(&tokens[index..end]), ..scope.clone() });
                        }
                        index = end;
                    }
                }
                TokenTree::Ident(word) if scope.is_in_macro => {
                    self.arguments.entry(word.unraw().to_string()).or_default().push(sighting(word, Pairs::new()));
                }
                TokenTree::Group(group) => {
                    let is_in_macro = scope.is_in_macro || is_macro_input(&tokens, index);
                    self.scan(group.stream(), &Scope { is_in_macro, ..scope.clone() });
                }
                _ => {}
            }
            index += 1;
        }
    }
}

fn pairs(tokens: &[TokenTree]) -> Pairs {
    let mut pairs = Pairs::new();
    add_pairs(tokens, &mut Some(String::new()), &mut pairs);
    pairs
}

/// Macro variables and macro calls read otherwise once expanded, so no pair spans one.
fn add_pairs(tokens: &[TokenTree], previous: &mut Option<String>, pairs: &mut Pairs) {
    for (index, token) in tokens.iter().enumerate() {
        let is_variable = index > 0 && is_punct(&tokens[index - 1], '$');
        let is_macro = index + 2 < tokens.len() && matches!(tokens[index + 2], TokenTree::Group(_));
        match token {
            TokenTree::Ident(_) if is_variable || is_macro && is_macro_input(tokens, index + 2) => *previous = None,
            TokenTree::Ident(word) => {
                if let Some(previous) = previous.replace(word.to_string()) {
                    let mut hasher = DefaultHasher::new();
                    (previous, word).hash(&mut hasher);
                    pairs.insert(hasher.finish());
                }
            }
            TokenTree::Group(group) if !is_macro_input(tokens, index) => {
                add_pairs(&group.stream().into_iter().collect::<Vec<_>>(), previous, pairs);
            }
            _ => {}
        }
    }
}
