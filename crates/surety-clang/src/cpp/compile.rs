//! From a [`Source`] to a program. What does not compile is set aside with its error, and the rest is tried again.

use std::sync::Arc;

use surety_ir::{Definition, Module, Program};

use super::diagnostics::{self, Diagnostic, Origin};
use super::indices::{self, INDICES};
use super::tokens::{self, Token, mentions};
use super::{Layout, Source, Toolchain, guards, harness, lengths, startup};
use crate::Error;

/// Methods that tell how a container is stored. Equal values differ in that, and the inputs do not cover every way.
const STORAGE_METHODS: [&str; 5] = ["capacity", "bucket", "bucket_count", "bucket_size", "load_factor"];

pub struct Compiled {
    pub program: Program,
    pub clauses: Vec<Result<Clause, Problem>>,
    /// For each variable that a clause mentions, unless values of its type cannot be made.
    pub layouts: Vec<Option<Layout>>,
    pub helper_names: Vec<String>,
    /// The C++ that was compiled, which includes the prelude.
    pub harness: String,
    pub(super) module: String,
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// Those that it mentions, in order.
    pub variables: Vec<usize>,
    /// Its bare indices.
    pub indices: Vec<&'static str>,
    /// The integers written in it and in the helpers, any of which may be a length that matters.
    pub literals: Vec<u64>,
    /// The lengths of the strings and braced lists in them.
    pub written_out: Vec<u64>,
    /// The integers that are compared with a size, or are subscripts.
    pub lengths: Vec<u64>,
    /// Whether it compares a size with a variable.
    pub is_bounded_by_size: bool,
    /// Whether it or a helper names a type of hash table, and so may build one.
    pub names_hash_table: bool,
    /// A method that it or a helper calls, and that tells how a container is stored.
    pub storage_method: Option<&'static str>,
}

/// Why a clause does not compile.
#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    pub unknown_name: Option<String>,
}

/// A source on its way to compiling.
pub(super) struct Draft<'s> {
    pub source: &'s Source,
    pub types: Vec<Result<Vec<Token>, String>>,
    pub helpers: Vec<Result<Vec<Token>, String>>,
    pub clauses: Vec<Result<Usable, Problem>>,
}

pub(super) struct Usable {
    pub tokens: Vec<Token>,
    pub variables: Vec<usize>,
    pub indices: Vec<&'static str>,
    pub passing: Passing,
}

/// How a clause gets its variables.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passing {
    Shared,
    /// For a clause that needs them mutable, as `counts[x]` does of a map.
    Copied,
}

pub fn compile(toolchain: &Toolchain, source: &Source) -> Result<Compiled, Error> {
    let mut draft = Draft::new(toolchain, source);
    loop {
        let text = harness::write(&draft);
        match toolchain.translate(&text) {
            Ok(module) => return draft.finish(toolchain, text, startup::complete(&guards::insert(&module))),
            Err(Error::Compile { path, diagnostics }) => {
                let found = diagnostics::read(&diagnostics);
                if found.is_empty() {
                    return Err(Error::Compile { path, diagnostics });
                }
                draft.learn(&found);
            }
            Err(error) => return Err(error),
        }
    }
}

impl<'s> Draft<'s> {
    fn new(toolchain: &Toolchain, source: &'s Source) -> Draft<'s> {
        let read = |text| read(toolchain, text);
        let mut draft = Draft {
            source,
            types: source.variables.iter().map(|variable| read(&variable.type_text).and_then(as_type)).collect(),
            helpers: source.helpers.iter().map(|helper| read(helper)).collect(),
            clauses: source
                .clauses
                .iter()
                .map(|clause| read(clause).and_then(|it| as_clause(source, it)).map_err(Problem::new))
                .collect(),
        };
        for number in 0..source.helpers.len() {
            if let Err(message) = draft.helpers[number].clone() {
                draft.drop_helper(number, &format!("helper {} cannot be used: {message}", number + 1));
            }
        }
        draft.drop_unusable_clauses();
        draft
    }

    pub fn usable_clauses(&self) -> impl Iterator<Item = (usize, &Usable)> {
        self.clauses.iter().enumerate().filter_map(|(number, clause)| Some((number, clause.as_ref().ok()?)))
    }

    pub fn all_tokens(&self) -> impl Iterator<Item = &Vec<Token>> {
        self.helpers.iter().flatten().chain(self.clauses.iter().flatten().map(|clause| &clause.tokens))
    }

    /// Always drops or changes something, so compiling comes to an end. A bad helper or type makes clang complain of
    /// good text too, so the first of those is dealt with alone.
    fn learn(&mut self, found: &[Diagnostic]) {
        match found.iter().find(|diagnostic| !matches!(diagnostic.origin, Origin::Clause(_))) {
            Some(Diagnostic { origin: Origin::Helper(number), message }) => {
                self.drop_helper(*number, &format!("helper {} does not compile: {message}", number + 1));
            }
            Some(Diagnostic { origin: Origin::Type(number), message }) => self.types[*number] = Err(message.clone()),
            _ => (0..self.clauses.len()).for_each(|number| self.learn_of_clause(number, found)),
        }
        self.drop_unusable_clauses();
    }

    fn learn_of_clause(&mut self, number: usize, found: &[Diagnostic]) {
        let own: Vec<&Diagnostic> = found.iter().filter(|found| found.origin == Origin::Clause(number)).collect();
        let (Ok(clause), Some(first)) = (&mut self.clauses[number], own.first()) else { return };
        let is_unknown = |name: &&str| own.iter().any(|diagnostic| diagnostic.unknown_name() == Some(name));
        let bare: Vec<_> =
            INDICES.into_iter().filter(|name| is_unknown(name) && !clause.indices.contains(name)).collect();
        let unknown = own.iter().find(|diagnostic| diagnostic.unknown_name().is_some());
        if !bare.is_empty() {
            clause.indices.extend(bare);
            clause.indices.sort_unstable();
        } else if unknown.is_none() && clause.passing == Passing::Shared && !assigns(&clause.tokens) {
            clause.passing = Passing::Copied;
        } else {
            let cause = unknown.unwrap_or(first);
            let unknown_name = cause.unknown_name().map(str::to_owned);
            self.clauses[number] = Err(Problem { message: cause.message.clone(), unknown_name });
        }
    }

    /// Whatever mentions it goes too, since its name might otherwise mean a library function.
    fn drop_helper(&mut self, number: usize, message: &str) {
        let text = &self.source.helpers[number];
        let head = text.split_once('(').and_then(|(head, _)| tokens::read(&format!("{head}()")).ok());
        let name = head.as_deref().and_then(harness::helper_name).filter(|_| !text.contains("operator"));
        let may_use = |tokens: &[Token]| name.is_none_or(|name| mentions(tokens, name));
        self.helpers[number] = Err(message.to_owned());
        for clause in self.clauses.iter_mut().filter(|clause| clause.as_ref().is_ok_and(|it| may_use(&it.tokens))) {
            *clause = Err(Problem::new(message));
        }
        while let Some(user) = self.helpers.iter().position(|helper| helper.as_deref().is_ok_and(may_use)) {
            self.drop_helper(user, message);
        }
    }

    fn drop_unusable_clauses(&mut self) {
        for entry in &mut self.clauses {
            let Ok(clause) = entry else { continue };
            let bad_type = clause.variables.iter().find_map(|&at| {
                let (message, variable) = (self.types[at].as_ref().err()?, &self.source.variables[at]);
                Some(format!("the type `{}` of `{}` cannot be used: {message}", variable.type_text, variable.names[0]))
            });
            if let Some(message) = bad_type.or(indices::rewrite(&clause.tokens, &clause.indices).err()) {
                *entry = Err(Problem::new(message));
            }
        }
    }

    fn finish(&self, toolchain: &Toolchain, harness: String, module: String) -> Result<Compiled, Error> {
        let mut modules = vec![Arc::new(Module::parse(module.clone())?)];
        modules.extend(toolchain.runtime());
        let program = Program::checked(modules, |_| false);
        let layout = |variable| match program.definition(program.lookup(&harness::layout_symbol(variable))?) {
            Definition::Global(global) => Layout::parse(&String::from_utf8_lossy(&global.bytes)),
            _ => None,
        };
        let layouts = (0..self.types.len()).map(layout).collect();
        let clauses = self.clauses.iter().map(|clause| Ok(self.describe(clause.as_ref().map_err(Problem::clone)?)));
        let helper_names =
            self.helpers.iter().flatten().filter_map(|it| harness::helper_name(it)).map(str::to_owned).collect();
        let harness = Toolchain::standalone(&harness);
        Ok(Compiled { clauses: clauses.collect(), layouts, program, helper_names, harness, module })
    }

    fn describe(&self, clause: &Usable) -> Clause {
        let texts = || self.helpers.iter().flatten().chain([&clause.tokens]);
        let is_variable = |token: &Token| self.source.variables.iter().any(|it| it.names.contains(&token.text));
        Clause {
            variables: clause.variables.clone(),
            indices: clause.indices.clone(),
            literals: texts().flatten().filter_map(lengths::integer).collect(),
            written_out: texts().flat_map(|tokens| lengths::written_out(tokens)).collect(),
            lengths: texts().flat_map(|tokens| lengths::named(tokens)).collect(),
            is_bounded_by_size: texts().flat_map(|tokens| lengths::compared_with_sizes(tokens)).any(is_variable),
            names_hash_table: texts().flatten().any(|token| token.text.starts_with("unordered_")),
            storage_method: STORAGE_METHODS.into_iter().find(|name| texts().any(|tokens| calls_method(tokens, name))),
        }
    }
}

impl Problem {
    fn new(message: impl Into<String>) -> Problem {
        Problem { message: message.into(), unknown_name: None }
    }
}

fn read(toolchain: &Toolchain, text: &str) -> Result<Vec<Token>, String> {
    let tokens = tokens::read(text)?;
    match tokens.iter().find(|token| toolchain.is_private_macro(&token.text)) {
        Some(token) => Err(format!("`{}` is a macro that the standard library keeps for itself", token.text)),
        None => Ok(tokens),
    }
}

fn as_type(tokens: Vec<Token>) -> Result<Vec<Token>, String> {
    if tokens.iter().any(|token| token.is(";") || token.is("{")) { Err("it is not a type".into()) } else { Ok(tokens) }
}

fn as_clause(source: &Source, tokens: Vec<Token>) -> Result<Usable, String> {
    if tokens.is_empty() {
        return Err("the clause is empty".into());
    }
    let names_of = |at: usize| source.variables[at].names.iter().chain(&source.variables[at].size_name);
    let all = 0..source.variables.len();
    let variables: Vec<usize> = all.filter(|&at| names_of(at).any(|name| mentions(&tokens, name))).collect();
    let is_declared = |name: &str| variables.iter().any(|&at| names_of(at).any(|known| known == name));
    // A lambda may declare an index of its own, which is left for clang to tell.
    let may_declare = tokens.iter().any(|token| token.is("{"));
    let indices = INDICES.into_iter().filter(|name| !may_declare && mentions(&tokens, name) && !is_declared(name));
    Ok(Usable { indices: indices.collect(), tokens, variables, passing: Passing::Shared })
}

fn calls_method(tokens: &[Token], name: &str) -> bool {
    let is_call = |at: usize| tokens[at - 1].is(name) && tokens[at].is("(") && !tokens::is_free_name(tokens, at - 1);
    (1..tokens.len()).any(is_call)
}

/// Whether there is an `=` outside any lambda, which is a slip for `==` and must stay an error.
fn assigns(tokens: &[Token]) -> bool {
    let is_operator = |token: &Token| ["=", "<", ">", "!", "["].contains(&&*token.text);
    let is_assignment = |run: &[Token]| run[1].is("=") && !is_operator(&run[0]) && !run[2].is("=");
    tokens.windows(3).enumerate().any(|(at, run)| is_assignment(run) && !tokens::is_in_braces(tokens, at + 1))
}
