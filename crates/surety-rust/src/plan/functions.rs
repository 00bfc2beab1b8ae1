//! Lists a crate's functions and plans a harness for each instantiation of each.

use super::call::Argument;
use super::conditions::{Condition, Ensures, Wishes};
use super::index::Index;
use super::inputs::{Planner, Setting, Viewer};
use super::recipe::{Form, Part, Position, Recipe, Recipes, Way};
use super::{Refusals, Scope, short_hash};
use crate::generics::{Search, matches};
use crate::model::{Bound, Callable, Crate, Kind, ModuleId, Name, Owner, Style, Substitution, Ty};
use crate::syntax::{Contract, contracts};
use crate::{Function, Harness, Plan};
use std::collections::HashMap;

const MOST_INSTANTIATIONS: usize = 4;

/// The formatting traits, and the letter that picks each in a format string.
const FORMAT_TRAITS: [(&str, &str); 8] = [
    ("fmt::Display", ""),
    ("fmt::Debug", "?"),
    ("fmt::LowerHex", "x"),
    ("fmt::UpperHex", "X"),
    ("fmt::Octal", "o"),
    ("fmt::Binary", "b"),
    ("fmt::LowerExp", "e"),
    ("fmt::UpperExp", "E"),
];

/// The styles of the runtime's `format`, in its order.
const FORMAT_STYLES: [&str; 5] = ["", "#", "1.0", "*^12.3", "+08"];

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

    /// At least one call, each at other types.
    fn calls(
        &mut self,
        callable: &Callable,
        names: &Names,
        identity: &str,
        purpose: Purpose,
    ) -> Result<Vec<Call>, String> {
        let krate = self.planner.krate;
        let (starts, is_final) = self.starts(callable, names);
        let variations = if is_final || callable.generics.parameters.is_empty() { 0 } else { 2 * MOST_INSTANTIATIONS };
        let general = Search::new(krate, &callable.generics);
        let returned = if is_final { Vec::new() } else { self.as_returned(callable) };
        let searches = starts.iter().map(|start| (start, 0, false));
        let searches =
            searches.chain((0..variations).map(|variation| (&general, variation, variation == MOST_INSTANTIATIONS)));
        let searches = searches.chain(returned.iter().enumerate().map(|(index, search)| (search, 0, index == 0)));
        let (mut calls, mut tried, mut problem) = (Vec::new(), Vec::new(), None);
        for (search, variation, starts_reserve) in searches {
            // A reserve is drawn on only when all before it have come to nothing.
            if !is_final && calls.len() >= MOST_INSTANTIATIONS || starts_reserve && !calls.is_empty() {
                break;
            }
            search.solve(variation, &mut |substitution| {
                if tried.contains(substitution) {
                    return true;
                }
                match self.call(callable, substitution, identity, purpose) {
                    Ok(call) => match self.planner.refusals.get(&call.symbol) {
                        Some(why) if why.starts_with("the trait bound") && callable.generics.parameters.is_empty() => {
                            problem = Some(format!("it cannot be called, since {why}"));
                        }
                        Some(why) => problem = Some(format!("its harness does not compile: {why}")),
                        None => calls.push(call),
                    },
                    Err(why) => {
                        problem.get_or_insert(why);
                        return false;
                    }
                }
                tried.push(substitution.clone());
                true
            });
        }
        if !calls.is_empty() {
            return Ok(calls);
        }
        let bounds = callable.generics.predicates.iter().filter(|(_, bound)| bound.name != Name::std("marker::Sized"));
        let bounds = bounds.map(|(ty, bound)| {
            format!("`{}: {}`", krate.spell(ty, Style::Short), krate.spell_bound(bound, Style::Short))
        });
        Err(problem
            .unwrap_or_else(|| format!("no type is known that meets {}", bounds.collect::<Vec<_>>().join(" and "))))
    }

    /// Searches in which a generic parameter type is as some function returns it. That finds the states of a
    /// builder, say, which no bound names.
    fn as_returned<'k>(&self, callable: &Callable) -> Vec<Search<'k>>
    where
        Self: 'k,
    {
        let (krate, index) = (self.planner.krate, self.planner.index);
        let mut types = callable.parameters.iter().flat_map(|parameter| parameter.ty.walk());
        let is_open = |ty: &&Ty| ty.as_local().is_some() && ty.walk().any(|it| matches!(it, Ty::Parameter(_)));
        let Some((own, (definition, _))) = types.find(is_open).and_then(|own| Some((own, own.as_local()?))) else {
            return Vec::new();
        };
        let makers = self.planner.mentioning(&index.returning, definition);
        let mut seen = Vec::new();
        let searches = makers.filter_map(|maker| {
            let other = maker
                .output
                .walk()
                .find(|ty| ty.as_local().is_some_and(|it| it.0 == definition) && !seen.contains(ty))?;
            seen.push(other);
            let mut search = Search::new(krate, &callable.generics);
            search.adopt(own, other, &maker.generics).then_some(search)
        });
        searches.take(2 * MOST_INSTANTIATIONS).collect()
    }

    /// Searches with some types fixed, by the request or by the crate's aliases, and whether to try no others.
    fn starts<'k>(&self, callable: &Callable, names: &Names) -> (Vec<Search<'k>>, bool)
    where
        Self: 'k,
    {
        let krate = self.planner.krate;
        let general = Search::new(krate, &callable.generics);
        if callable.generics.parameters.is_empty() {
            return (vec![general], true);
        }
        let asked = self
            .wishes
            .request
            .instantiations
            .iter()
            .zip(&self.instantiations)
            .filter(|(it, _)| names.end_with(&it.function));
        let asked: Vec<Search> = asked
            .map(|(_, types)| {
                let mut search = general.clone();
                for (name, ty) in types {
                    search.unify(&Ty::Parameter(name.clone()), ty);
                }
                search
            })
            .collect();
        let own = krate
            .implementation(callable)
            .filter(|it| it.self_type.as_local().is_some() && !it.generics.parameters.is_empty());
        let Some(own) = own.filter(|_| asked.is_empty()) else {
            let is_final = !asked.is_empty();
            return (asked, is_final);
        };
        let aliased = krate.definitions.iter().filter_map(|definition| match &definition.kind {
            Kind::Alias(ty) if definition.generics.parameters.is_empty() && self.planner.may_use(ty) => {
                let mut search = general.clone();
                search.unify(&own.self_type, ty).then_some(search)
            }
            _ => None,
        });
        let aliased: Vec<Search> = aliased.take(MOST_INSTANTIATIONS).collect();
        let is_final =
            !aliased.is_empty() && callable.generics.parameters.iter().all(|parameter| parameter.constant.is_some());
        (aliased, is_final)
    }

    fn call(
        &mut self,
        callable: &Callable,
        substitution: &Substitution,
        identity: &str,
        purpose: Purpose,
    ) -> Result<Call, String> {
        let krate = self.planner.krate;
        if let Some(hidden) = substitution
            .values()
            .find(|ty| !self.planner.may_use(ty) || !krate.can_name(krate.site(callable.module), ty))
        {
            return Err(format!("the type that meets its bounds, `{}`, is private", self.planner.short(hidden)));
        } else if is_overridden(krate, callable, substitution) {
            return Err("every implementation that can be made overrides it".into());
        }
        let named = callable.generics.parameters.iter().map(|it| (it.short_name(), &substitution[&it.name]));
        let label = |style| {
            named
                .clone()
                .map(|(name, ty)| format!("{name} = {}", krate.spell(ty, style)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let symbol = format!("__surety_harness_{}", short_hash(&format!("{identity} {}", label(Style::Dependent))));

        let label = Some(label(Style::Short)).filter(|label| !label.is_empty());
        let own_type = krate.implementation(callable).map(|it| it.self_type.substitute(substitution));
        let types = substitution.iter().filter(|(_, ty)| !matches!(ty, Ty::Constant(..)));
        let aliases = types.map(|(name, ty)| (name.replace("Self", Condition::SELF_TYPE), ty.clone()));
        let aliases = aliases.chain(own_type.map(|ty| (Condition::SELF_TYPE.to_owned(), ty))).collect();
        if purpose == Purpose::Attempt {
            let (form, names) = self.any_state_call(callable, substitution)?;
            return Ok(Call { symbol, label, form, names, any_state: None, aliases });
        }
        let is_free = matches!(callable.owner, Owner::Free(_)) && self.planner.scope == Scope::Loose;
        let (form, names) = self.call_as(
            if is_free { Viewer::Module(callable.module) } else { Viewer::Caller },
            callable,
            substitution,
        )?;
        let is_built = self.reaches(&form, Recipe::is_built);
        let any_state = is_built.then(|| Some(self.any_state_call(callable, substitution).ok()?.0)).flatten();
        Ok(Call { symbol, label, form, names, any_state, aliases })
    }

    fn reaches(&self, form: &Form, test: fn(&Recipe) -> bool) -> bool {
        let recipes = &self.planner.recipes;
        recipes.reachable(form.parts.iter().map(|part| part.recipe)).into_iter().any(|id| test(&recipes[id]))
    }

    /// The call with private fields filled freely, if that covers every value that they can have.
    fn any_state_call(
        &mut self,
        callable: &Callable,
        substitution: &Substitution,
    ) -> Result<(Form, Vec<String>), String> {
        let (form, names) = self.call_as(Viewer::AllSeeing, callable, substitution)?;
        // Filled fields never share a value, as those of a real one may.
        let can_share = |recipe: &Recipe| {
            recipe
                .ty
                .as_std()
                .is_some_and(|(path, _)| ["rc::", "sync::", "cell::"].iter().any(|it| path.starts_with(it)))
        };
        if self.reaches(&form, can_share) { Err("its private fields may be shared".into()) } else { Ok((form, names)) }
    }

    /// The call, and the parameter that each of its parts is for.
    fn call_as(
        &mut self,
        viewer: Viewer,
        callable: &Callable,
        substitution: &Substitution,
    ) -> Result<(Form, Vec<String>), String> {
        let krate = self.planner.krate;
        let mut setting = Setting { level: 0, viewer };
        let (mut arguments, mut names) = (Vec::new(), Vec::new());
        let mut has_formatter = false;
        for parameter in &callable.parameters {
            let ty = parameter.ty.substitute(substitution);
            if ty == Ty::std("fmt::Formatter", []).mutable() && !std::mem::replace(&mut has_formatter, true) {
                arguments.push(Argument::Given("f", "f"));
                continue;
            }
            let ty = if krate.std_trait(callable) == Some("ops::Drop") { ty.referent().clone() } else { ty };
            let recipe = self.planner.input(&ty, setting)?;
            if krate.std_trait(callable) == Some("ops::Drop") {
                let form =
                    Form::new("std::mem::drop($0)", [Part { recipe, position: Position::Exact, is_static: false }]);
                return Ok((form, vec!["self".into()]));
            }
            arguments.push(Argument::Made(setting));
            names.push(parameter.name.clone());
            // The ways to build several values multiply, so only the first gets them all.
            setting.level |= u8::from(self.planner.holds_built(&ty, setting.viewer));
        }
        let mut form = self.planner.call(callable, substitution, &arguments)?;
        if has_formatter {
            form = self.formatting(callable, form)?;
            names.push("format".into());
        } else if self.runs_result(callable) {
            let taking = format!(".into_iter().take(${}).for_each(std::mem::forget)", form.parts.len());
            let recipe = self.planner.size(&Ty::Primitive("usize"), None)?;
            self.planner.recipes.settle();
            form.parts.push(Part { recipe, position: Position::Coerced, is_static: false });
            form.code += &taking;
            form.text += &taking;
            names.push("items taken".into());
        }
        Ok((form, names))
    }

    /// Whether items are taken from the result. An iterator of a hidden type has no `next` to check by itself.
    fn runs_result(&self, callable: &Callable) -> bool {
        let result = match callable.output.as_std() {
            Some(("boxed::Box", [inner])) => inner,
            _ => &callable.output,
        };
        let is_iterator = |bound: &Bound| bound.name.in_std().is_some_and(|path| path.ends_with("Iterator"));
        self.wishes.prove.is_none()
            && !callable.is_unsafe
            && matches!(result, Ty::Dynamic(bounds) if bounds.iter().any(is_iterator))
    }

    fn note_on_result(&self, callable: &Callable) -> Option<String> {
        let is_idle = callable.output.dynamic_bounds().next().is_some() && !self.runs_result(callable);
        is_idle.then(|| "the `impl Trait` or `dyn Trait` that it returns is not used".to_owned())
    }

    /// Wraps a call that needs a `Formatter`, which only formatting something can give.
    fn formatting(&mut self, callable: &Callable, mut call: Form) -> Result<Form, String> {
        let krate = self.planner.krate;
        let letter =
            FORMAT_TRAITS.iter().find(|(path, _)| Some(*path) == krate.std_trait(callable)).map(|(_, letter)| *letter);
        let is_telling = [true, krate.reads_alternate, krate.reads_width, krate.reads_width, krate.reads_sign];
        let styles = FORMAT_STYLES.iter().enumerate().filter(|(index, _)| is_telling[*index]).map(|(index, style)| {
            let style = format!("{style}{}", letter.unwrap_or_default());
            let text = if style.is_empty() { "\"{}\"".to_owned() } else { format!("\"{{:{style}}}\"") };
            Form::new(text, []).with_code(index.to_string())
        });
        let styles: Vec<Form> = styles.collect();
        let note =
            if styles.len() > 1 { "formatting options are a few samples" } else { "no formatting option is set" };
        let note = Some(format!("{note}, and writing never fails"));
        let purpose = format!("format {}", letter.unwrap_or_default());
        let recipe = self
            .planner
            .variant(&Ty::Primitive("u32"), &purpose, Setting::default(), |_| Ok((Way::each_of(styles), note)))?;
        self.planner.recipes.settle();
        let style = call.parts.len();
        call.parts.push(Part { recipe, position: Position::Coerced, is_static: false });
        call.code = format!("rt::format(${style}, &rt::Formatted::new(move |f| std::mem::forget({})))", call.code);
        call.text = if letter.is_some() {
            call.parts[0].position = Position::Receiver;
            format!("format!(${style}, $0)")
        } else {
            format!(
                "format!(${style}, std::fmt::from_fn(|f| {{ let _ = {}; std::result::Result::Ok(()) }}))",
                call.text
            )
        };
        Ok(call)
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

/// Whether a trait's provided method is replaced for the type that `Self` stands for.
fn is_overridden(krate: &Crate, callable: &Callable, substitution: &Substitution) -> bool {
    let Owner::Trait(definition) = callable.owner else { return false };
    krate.implementations_of(&Name::Local(definition)).any(|implementation| {
        implementation.methods.contains(&callable.name)
            && matches(&implementation.self_type, &substitution["Self"], &mut Substitution::new())
    })
}
