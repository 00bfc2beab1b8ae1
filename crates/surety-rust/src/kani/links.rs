//! Which functions take the place of which for one harness: its stubs, and the modes of its contracts.

use super::instances;
use super::mentions::has_blank;
use super::names::{Functions, instances_of, is_standard, segments, without_closures};
use super::registry::{Found, Harness, Mention, Role};
use std::collections::BTreeMap;
use surety_ir::{Definition, Program, Redirect, Symbol};

/// The items of `kani/library` that calls are sent from and to.
const MODE: &str = "kani::contract::mode::<";
const USUAL_MODE: &str = "kani::contract::usual_mode";
const IGNORE: &str = "kani::contract::ignore";
const PROVE: &str = "kani::contract::prove";
const REPLACE: &str = "kani::contract::replace";
const UNSTUBBED: &str = "kani::internal::unstubbed";

/// One harness's view of its build.
#[derive(Default)]
pub struct Links {
    /// For [`Program::redirecting`].
    pub redirects: Vec<(Symbol, Redirect)>,
    /// What a proof then takes for granted.
    pub assumptions: Vec<String>,
    /// Why some instances of a generic function have no stub. A path that reaches one ends as unsupported.
    pub unstubbed: Vec<String>,
    /// The redirects by their demangled names, for a native run.
    pub(super) names: BTreeMap<String, String>,
}

pub(super) struct Linker<'b> {
    pub program: &'b Program,
    pub functions: &'b Functions,
    pub krate: &'b str,
    pub dependencies: Vec<String>,
}

impl<'b> Linker<'b> {
    /// The error says why the harness is unsupported. `all` are the crate's harnesses.
    pub fn link(&self, harness: &Harness, all: &[Harness], asserts_contracts: bool) -> Result<Links, String> {
        let mut links = Links::default();
        if !asserts_contracts {
            links.names.insert(USUAL_MODE.into(), IGNORE.into());
        }
        for mention in harness.in_role(Role::Replace) {
            let questions = self.questions(mention)?;
            let proves_it = |other: &&Harness| {
                let is_same =
                    |proved| self.questions(proved).is_ok_and(|its| its.iter().any(|it| questions.contains(it)));
                other.in_role(Role::Prove).any(is_same)
            };
            let checker = all.iter().find(proves_it).map_or("no harness".to_owned(), |it| format!("`{}`", it.name));
            let scope = if questions.len() > 1 && checker != "no harness" { " at the types that it uses" } else { "" };
            links.assumptions.push(format!("`{}` meets its contract, which {checker} checks{scope}", mention.subject));
            links.assumptions.push(format!("`{}` frees nothing that is used afterwards", mention.subject));
            links.names.extend(questions.iter().map(|question| (question.to_string(), REPLACE.into())));
        }
        for mention in harness.in_role(Role::Prove) {
            links.names.extend(self.questions(mention)?.iter().map(|question| (question.to_string(), PROVE.into())));
        }
        for (original, stub) in stubs(harness) {
            self.stub(harness, original, stub, &mut links)?;
        }
        for (from, to) in &links.names {
            let redirect = self.redirect(to)?;
            self.check_arity(from, to, redirect)?;
            links.redirects.extend(self.functions.named(from).iter().map(|&symbol| (symbol, redirect)));
        }
        links.names.retain(|_, to| to != UNSTUBBED);
        Ok(links)
    }

    /// The label and the code of each line that a generic stub of the harness still needs.
    pub fn missing_instances(&self, harness: &Harness) -> Vec<(String, String)> {
        let mut lines = Vec::new();
        for (original, stub) in stubs(harness).filter(|(_, stub)| is_generic(stub)) {
            for instance in self.resolve(original).unwrap_or_default() {
                let tried: Vec<_> = attempts(harness, stub, instance).collect();
                let spell = |again| instances::spellings(&stub.subject, instance, self.krate, self.functions, again);
                let has_compiled = tried.iter().any(|attempt| matches!(attempt.found, Found::Function(_)));
                if tried.is_empty() || !has_compiled && tried.len() == spell(false).len() {
                    let label = format!("{} instance {instance}", stub.index);
                    lines.extend(spell(!tried.is_empty()).into_iter().map(|code| (label.clone(), code)));
                }
            }
        }
        lines
    }

    fn stub(&self, harness: &Harness, original: &Mention, stub: &Mention, links: &mut Links) -> Result<(), String> {
        let (written, stub_written) = (&original.subject, &stub.subject);
        let instances = self.resolve(original)?;
        let alike = harness.in_role(Role::Alike).find(|alike| alike.index == stub.index);
        if let Some(Found::Problem(problem)) = alike.map(|alike| &alike.found) {
            return Err(format!("the stub `{stub_written}` does not fit `{written}`: {problem}"));
        }
        let plain = if is_generic(stub) {
            None
        } else {
            let hidden = || format!("the stub `{stub_written}` is private and unused; make it visible to the harness");
            Some(*self.resolve(stub)?.first().ok_or_else(hidden)?)
        };
        for &instance in &instances {
            let compiled = attempts(harness, stub, instance).find_map(|attempt| match &attempt.found {
                Found::Function(name) => self.connect(instance, name, links).then_some(name.as_str()),
                _ => None,
            });
            let to = plain.or(compiled).unwrap_or_else(|| {
                links.unstubbed.push(format!("`{stub_written}` cannot be written at the types of `{instance}`"));
                UNSTUBBED
            });
            if links.names.insert(instance.to_owned(), to.to_owned()).is_some_and(|earlier| earlier != to) {
                return Err(format!("`{written}` has two stubs"));
            }
        }
        links.assumptions.push(if instances.is_empty() {
            format!("the stub of `{written}` is not needed, since no compiled function has that path")
        } else if instances.iter().any(|instance| is_standard(instance)) {
            format!("`{stub_written}` stands for `{written}`, except where std has inlined that into its own code")
        } else if let Some(found) = guessed(original, &instances) {
            format!("`{stub_written}` stands for `{written}`, which is taken to be `{found}`")
        } else {
            format!("`{stub_written}` stands for `{written}`")
        });
        Ok(())
    }

    /// Whether an instance of a generic stub fits one of its original. If so, its stand-ins are sent to their closures.
    ///
    /// A stand-in holds nothing, so the closure must capture nothing. What it captured would show as a parameter.
    fn connect(&self, original: &str, stub: &str, links: &mut Links) -> bool {
        let Some(stand_ins) = instances::stand_ins(original, stub) else { return false };
        let take_as_much = |a, b| self.parameters_of(a).is_some() && self.parameters_of(a) == self.parameters_of(b);
        let mut calls = Vec::new();
        for &(stand_in, closure) in &stand_ins {
            let start = format!("<{stand_in} as core::ops::function::Fn");
            calls.extend(self.functions.names().filter(|name| name.starts_with(&start)).map(|call| (call, closure)));
        }
        let fits = (stand_ins.is_empty() || take_as_much(original, stub))
            && calls.iter().all(|&(call, closure)| take_as_much(call, closure));
        if fits {
            links.names.extend(calls.into_iter().map(|(call, closure)| (call.to_owned(), closure.to_owned())));
        }
        fits
    }

    /// The instances of `mode` through which the function asks how its contract is to be used.
    fn questions(&self, mention: &Mention) -> Result<Vec<&'b str>, String> {
        let asker = |name: &'b str| Some(without_closures(name.strip_prefix(MODE)?.strip_suffix('>')?));
        let questions: Vec<_> = self.functions.names().filter_map(|name| Some((name, asker(name)?))).collect();
        // A path within a type has no `::` before its arguments.
        let plain = |name: &str| name.replace("::<", "<");
        let functions: Vec<_> = self.resolve(mention)?.into_iter().map(plain).collect();
        let asked = questions.iter().filter(|(_, asker)| functions.contains(&plain(asker)));
        let asked: Vec<_> = asked.map(|(question, _)| *question).collect();
        if asked.is_empty() && !functions.is_empty() {
            return Err(format!("`{}` has no contract", mention.subject));
        }
        Ok(asked)
    }

    /// The names of the functions that the mention stands for.
    fn resolve(&self, mention: &Mention) -> Result<Vec<&'b str>, String> {
        let (written, names) = (&mention.subject, self.functions.names());
        match &mention.found {
            Found::Function(function) => Ok(names.filter(|name| name == function).collect()),
            Found::Path(path) => instances_of(path, self.krate, &self.dependencies, names)
                .map_err(|functions| format!("`{written}` may be any of `{}`", functions.join("`, `"))),
            Found::Problem(problem) => Err(format!("`{written}` cannot be used as a function: {problem}")),
            Found::Nothing => Err(format!("`{written}` was not resolved")),
        }
    }

    fn redirect(&self, to: &str) -> Result<Redirect, String> {
        let first = self.functions.named(to).first().and_then(|&symbol| self.program.lookup(self.program.name(symbol)));
        let to = first.ok_or_else(|| format!("`{to}` was not compiled"))?;
        Ok(Redirect { to, arguments: self.parameter_count(to).unwrap_or(usize::MAX) })
    }

    /// The original may take a caller's location beyond what its stub takes, and nothing else.
    fn check_arity(&self, from: &str, to: &str, redirect: Redirect) -> Result<(), String> {
        let count = self.parameters_of(from);
        if to != UNSTUBBED && count.is_some_and(|count| count > redirect.arguments.saturating_add(1)) {
            return Err(format!("the stub `{}` takes less than `{from}` does", segments(to).join("::")));
        }
        Ok(())
    }

    fn parameters_of(&self, name: &str) -> Option<usize> {
        self.functions.named(name).iter().find_map(|&symbol| self.parameter_count(symbol))
    }

    fn parameter_count(&self, function: Symbol) -> Option<usize> {
        match self.program.definition(function) {
            Definition::Function(body) => Some(body.parameters.len()),
            _ => None,
        }
    }
}

fn stubs(harness: &Harness) -> impl Iterator<Item = (&Mention, &Mention)> {
    harness.in_role(Role::Original).zip(harness.in_role(Role::Stub))
}

/// The path of the function that was found, if it is only the likeliest for a path that may be a re-export.
fn guessed(mention: &Mention, instances: &[&str]) -> Option<String> {
    let Found::Path(path) = &mention.found else { return None };
    let found = segments(instances.first()?);
    (!found.ends_with(&segments(path))).then(|| found.join("::"))
}

fn is_generic(mention: &Mention) -> bool {
    matches!(&mention.found, Found::Path(path) if has_blank(path))
}

fn attempts<'h>(harness: &'h Harness, stub: &'h Mention, instance: &'h str) -> impl Iterator<Item = &'h Mention> {
    harness.in_role(Role::Instance).filter(move |attempt| attempt.index == stub.index && attempt.subject == instance)
}
