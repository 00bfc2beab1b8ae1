//! Lists a crate's functions and plans a harness for each instantiation of each.

mod forms;
mod instances;

use super::conditions::{Condition, Ensures, Wishes};
use super::index::Index;
use super::inputs::Planner;
use super::recipe::{Form, Recipes};
use super::{Refusals, Scope};
use crate::model::{Callable, Crate, ModuleId, Style, Substitution, Ty};
use crate::syntax::{Contract, contracts};
use crate::{Function, Harness, Plan};
use std::collections::HashMap;

pub(crate) struct Planned {
    pub(crate) functions: Vec<Function>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) recipes: Recipes,
    /// The twin of a harness that fills private fields freely, by that harness's symbol.
    pub(crate) any_state: HashMap<String, Harness>,
}

/// What one harness does.
#[derive(Clone)]
pub(crate) struct Entry {
    /// Also its key among the refusals.
    pub(crate) symbol: String,
    /// The function's name, and the instantiation.
    pub(crate) title: String,
    /// The function's module, or the nearest that code can be added to.
    pub(crate) site: ModuleId,
    pub(crate) call: Form,
    /// The parameter that each part of the call is for.
    pub(crate) names: Vec<String>,
    /// Each with its key among the refusals.
    pub(crate) preconditions: Vec<(String, Condition)>,
    pub(crate) postcondition: Option<(String, Condition)>,
    pub(crate) ensures: Vec<(String, Ensures)>,
    /// What `Self` and the type parameters stand for, since conditions may name them.
    pub(crate) aliases: Vec<(String, Ty)>,
    pub(crate) is_generic: bool,
    /// Whether another crate can make the call.
    pub(crate) is_public: bool,
}

impl Planned {
    /// `types` are those of the wishes, resolved. `file_names` has a name for each of the crate's files.
    pub(crate) fn new(
        krate: &Crate,
        scope: Scope,
        wishes: &Wishes,
        types: &[Ty],
        file_names: &[String],
        refusals: &Refusals,
    ) -> Planned {
        let (instantiations, supplied) = wishes.resolved(types);
        let index = Index::new(krate);
        let planner = Planner::new(krate, scope, &index, &supplied, refusals);
        let mut lister = Lister {
            planner,
            wishes,
            instantiations,
            contracts: krate.files.iter().map(|file| contracts(&file.text)).collect(),
            entries: Vec::new(),
            any_state: HashMap::new(),
            seen: HashMap::new(),
        };
        let mut functions = Vec::new();
        for callable in &krate.callables {
            let Some(callable) = &lister.planner.listed(callable) else { continue };
            let is_public = scope != Scope::Loose && krate.is_public(callable);
            let names = Names::of(krate, callable, is_public);
            if wishes.request.functions.is_empty() || wishes.request.functions.iter().any(|it| names.end_with(it)) {
                let plan = lister.plan(callable, &names, is_public, Purpose::Check);
                let is_open = matches!(plan, Plan::Unsupported(_)) && wishes.prove.is_none();
                let attempts = match is_open.then(|| lister.plan(callable, &names, is_public, Purpose::Attempt)) {
                    Some(Plan::Check(harnesses)) => harnesses,
                    _ => Vec::new(),
                };
                let function = Function {
                    plan,
                    attempts,
                    name: names.shown,
                    file: file_names[callable.file].clone(),
                    line: callable.line,
                    parameters: callable.parameters.iter().map(|parameter| parameter.name.clone()).collect(),
                    documentation: krate.documentation(callable),
                };
                functions.push((callable.file, function));
            }
        }
        functions.sort_by_key(|(file, function)| (*file, function.line));
        let functions = functions.into_iter().map(|(_, function)| function).collect();
        Planned { functions, entries: lister.entries, recipes: lister.planner.recipes, any_state: lister.any_state }
    }
}

/// What a function is called in results, and the other paths that a request may know it by.
struct Names {
    shown: String,
    others: Vec<String>,
}

impl Names {
    fn of(krate: &Crate, callable: &Callable, is_public: bool) -> Names {
        let mut others = vec![krate.display_name(callable, false)];
        if let Some(implementation) = krate.implementation(callable) {
            let owners = [implementation.self_type.referent().clone()]
                .into_iter()
                .chain(implementation.of.iter().map(|of| of.as_path()));
            for owner in owners {
                let bare = if let Ty::Named(name, _) = &owner { Ty::Named(name.clone(), Vec::new()) } else { owner };
                others.extend(
                    [Style::Short, Style::Dependent].map(|it| format!("{}::{}", krate.spell(&bare, it), callable.name)),
                );
            }
        }
        let shown = krate.display_name(callable, is_public);
        others.extend(["crate", &krate.name].map(|root| format!("{root}::{shown}")));
        Names { shown, others }
    }

    fn end_with(&self, segments: &str) -> bool {
        let segments = segments.replace("r#", "");
        let is_end =
            |name: &String| name.strip_suffix(&segments).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"));
        is_end(&self.shown) || self.others.iter().any(is_end)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Check,
    /// Only a proof will count, so private fields are filled freely and contracts are not kept.
    Attempt,
}

struct Lister<'a> {
    planner: Planner<'a>,
    wishes: &'a Wishes<'a>,
    /// One for each of the request's.
    instantiations: Vec<Substitution>,
    /// Those in each of the crate's files.
    contracts: Vec<Vec<Contract>>,
    entries: Vec<Entry>,
    any_state: HashMap<String, Harness>,
    /// How many functions have had each name so far.
    seen: HashMap<String, usize>,
}

impl Lister<'_> {
    fn plan(&mut self, callable: &Callable, names: &Names, is_public: bool, purpose: Purpose) -> Plan {
        let request = self.wishes.request;
        let own =
            request.preconditions.iter().zip(&self.wishes.preconditions).filter(|(it, _)| names.end_with(&it.function));
        let (requires, clauses) = self.contract(callable);
        let own: Vec<&Condition> = own.map(|(_, condition)| condition).chain(&requires).collect();
        let contract =
            || self.planner.unknown_contract(callable).filter(|_| purpose == Purpose::Check && own.is_empty());
        if let Some(reason) = self.planner.obstacle(callable, !own.is_empty()).or_else(contract) {
            return Plan::Unsupported(reason);
        }
        let twins = self.seen.entry(names.shown.clone()).or_default();
        *twins += 1;
        let identity = format!("{} {twins}", names.shown);
        let (krate, refusals) = (self.planner.krate, self.planner.refusals);
        let calls = match self.calls(callable, names, &identity, purpose) {
            Ok(calls) => calls,
            Err(reason) => return Plan::Unsupported(reason),
        };

        let (mut harnesses, mut problem) = (Vec::new(), None);
        for Call { symbol, label, form, names: parameters, any_state, aliases } in calls {
            let postcondition = self.wishes.prove.clone().map(|condition| (format!("{symbol} prove"), condition));
            if let Some(why) = postcondition.as_ref().and_then(|(key, _)| refusals.get(key)) {
                problem = problem.or(Some(Plan::Skipped(format!("the postcondition does not compile: {why}"))));
                continue;
            }
            let (mut preconditions, mut assumes, mut unapplied) = (Vec::new(), Vec::new(), Vec::new());
            let mut is_usable = true;
            for (index, &condition) in own.iter().chain(&self.wishes.assume.iter().collect::<Vec<_>>()).enumerate() {
                let key = format!("{symbol} assume {index}");
                let Some(why) = refusals.get(&key) else {
                    assumes.push(format!("`{}` holds on entry", condition.written));
                    preconditions.push((key, condition.clone()));
                    continue;
                };
                let why = format!("the precondition `{}` does not compile: {why}", condition.written);
                if index < own.len() || postcondition.is_some() {
                    is_usable = false;
                    problem =
                        problem.or(Some(if index < own.len() { Plan::Unsupported(why) } else { Plan::Skipped(why) }));
                } else {
                    unapplied.push(why);
                }
            }
            if !is_usable {
                continue;
            }
            let mut ensures = Vec::new();
            for (index, clause) in clauses.iter().enumerate().filter(|_| postcondition.is_none()) {
                let (key, written) = (format!("{symbol} ensures {index}"), &clause.closure.written);
                match refusals.get(&key) {
                    Some(why) => {
                        assumes.push(format!("`{written}` need not be checked, as it does not compile: {why}"))
                    }
                    None => ensures.push((key, clause.clone())),
                }
            }
            let title = label.as_ref().map_or(names.shown.clone(), |label| format!("{}, with {label}", names.shown));
            let (site, is_generic) = (krate.site(callable.module), label.is_some());
            let entry = Entry {
                symbol,
                title,
                site,
                call: form,
                names: parameters,
                preconditions,
                postcondition,
                ensures,
                aliases,
                is_generic,
                is_public,
            };
            let harness = |entry: &Entry| {
                let notes = self.planner.recipes.notes(&entry.call).into_iter().chain(self.note_on_result(callable));
                let assumes = assumes.iter().cloned().chain(notes).collect();
                Harness { symbol: entry.symbol.clone(), label: label.clone(), assumes, unapplied: unapplied.clone() }
            };
            harnesses.push(harness(&entry));
            let symbol = format!("{}_any_state", entry.symbol);
            if let Some(call) = any_state.filter(|_| !refusals.contains_key(&symbol)) {
                let twin = Entry { symbol, title: format!("{}, in any state", entry.title), call, ..entry.clone() };
                self.any_state.insert(entry.symbol.clone(), harness(&twin));
                self.entries.push(twin);
            }
            self.entries.push(entry);
        }
        problem.filter(|_| harnesses.is_empty()).unwrap_or(Plan::Check(harnesses))
    }

    /// The `kani::requires` and `kani::ensures` clauses on a function.
    fn contract(&self, callable: &Callable) -> (Vec<Condition>, Vec<Ensures>) {
        let mut contracts = self.contracts[callable.file].iter();
        let found = contracts.find(|contract| contract.line == callable.line && contract.name == callable.name);
        let Some(Contract { requires, ensures, .. }) = found else { return Default::default() };
        (requires.iter().cloned().map(Condition::of).collect(), ensures.iter().cloned().map(Ensures::of).collect())
    }
}

struct Call {
    symbol: String,
    label: Option<String>,
    form: Form,
    names: Vec<String>,
    any_state: Option<Form>,
    aliases: Vec<(String, Ty)>,
}
