//! Writes a plan's generators and harnesses as Rust, in a file for each module that they are added to.

use crate::model::{Crate, ModuleId, Style, Ty};
use crate::plan::{Condition, Ensures, Entry, Form, Holes, Planned, RecipeId, Recipes, Way};
use std::collections::BTreeMap;

/// The name that the runtime has at the root of the user's crate.
pub(crate) const RUNTIME: &str = "__surety";
/// The name of the generated child of each module.
pub(crate) const MODULE: &str = "__surety_generated";

/// The body of a generated module.
#[derive(Default)]
pub(crate) struct Generated {
    pub(crate) text: String,
    /// For each line, the key of what must be left out if the line does not compile.
    pub(crate) keys: Vec<Option<String>>,
}

impl Generated {
    pub(crate) fn push(&mut self, key: Option<&String>, lines: &str) {
        self.text.extend([lines, "\n"]);
        self.keys.extend(lines.split('\n').map(|_| key.cloned()));
    }
}

/// Every generator is a function of one type at the root. That is visible from everywhere, wherever it is written.
///
/// `weak_symbols` are declared by the crate and may be defined nowhere, which must not stop its other functions from
/// being replayed.
pub(crate) fn generate(krate: &Crate, planned: &Planned, weak_symbols: &[String]) -> BTreeMap<ModuleId, Generated> {
    let roots = planned.entries.iter().flat_map(|entry| &entry.call.parts).map(|part| part.recipe);
    let sites = planned.entries.iter().map(|entry| entry.site);
    generate_at(krate, &planned.recipes, &planned.entries, roots.collect(), sites.collect(), weak_symbols)
}

/// Writes the harnesses, the generators that `roots` lead to, and a module at each of `sites` at least.
pub(crate) fn generate_at(
    krate: &Crate,
    recipes: &Recipes,
    entries: &[Entry],
    roots: Vec<RecipeId>,
    sites: Vec<ModuleId>,
    weak_symbols: &[String],
) -> BTreeMap<ModuleId, Generated> {
    let mut generators: BTreeMap<_, _> =
        sites.into_iter().chain([ModuleId::ROOT]).map(|site| (site, Vec::new())).collect();
    for id in
        recipes.reachable(roots).into_iter().filter(|&id| leaf(recipes, id).is_none() && recipes[id].height.is_some())
    {
        generators.entry(recipes[id].site).or_default().push(id);
    }
    let write = |(site, generators): (ModuleId, Vec<RecipeId>)| {
        let mut writer = Writer { krate, recipes, style: Style::Generated(site), out: Generated::default(), key: None };
        writer.line(0, format!("use crate::{RUNTIME}::prelude::*;"));
        if site == ModuleId::ROOT {
            writer.line(0, "pub struct Make;");
            for symbol in weak_symbols.iter().filter(|symbol| symbol.is_ascii() && cfg!(target_os = "linux")) {
                writer.line(0, format!("#[cfg(surety_native)] std::arch::global_asm!(\".weak {symbol}\");"));
            }
        } else {
            writer.line(0, format!("use crate::{MODULE}::Make;"));
        }
        entries.iter().filter(|entry| entry.site == site).for_each(|entry| writer.harness(entry));
        if !generators.is_empty() {
            writer.key = None;
            writer.line(0, "\nimpl Make {");
            generators.into_iter().for_each(|id| writer.generator(id));
            writer.line(0, "}");
        }
        (site, writer.out)
    };
    generators.into_iter().map(write).collect()
}

struct Writer<'a> {
    krate: &'a Crate,
    recipes: &'a Recipes,
    style: Style,
    out: Generated,
    key: Option<String>,
}

impl Writer<'_> {
    fn line(&mut self, indent: usize, text: impl AsRef<str>) {
        self.out.push(self.key.as_ref(), &format!("{}{}", "    ".repeat(indent), text.as_ref()));
    }

    /// Writes lines that are left out under a key of their own.
    fn keyed(&mut self, key: Option<&String>, indent: usize, text: String) {
        let outer = self.key.clone();
        self.key = key.cloned().or(outer.clone());
        self.line(indent, text);
        self.key = outer;
    }

    fn harness(&mut self, entry: &Entry) {
        self.key = Some(entry.symbol.clone());
        self.line(0, format!("\n// {}\n#[unsafe(no_mangle)]\npub extern \"C\" fn {}() {{", entry.title, entry.symbol));
        let clauses = || entry.ensures.iter().flat_map(|(_, clause)| clause.old_values.iter().chain([&clause.closure]));
        let conditions = || entry.preconditions.iter().chain(&entry.postcondition).map(|it| &it.1).chain(clauses());
        let mut inputs = Vec::new();
        for (index, (part, name)) in entry.call.parts.iter().zip(&entry.names).enumerate() {
            let maker = self.maker(part.recipe);
            let is_copied = is_plainly_copied(&self.recipes[part.recipe].ty);
            if !is_copied && conditions().any(|condition| condition.mentions(name)) {
                self.line(1, format!("let __log{index} = rt::Source::logging();"));
                self.line(1, format!("let __input{index} = {maker}(__log{index}, 0);"));
            } else {
                self.line(1, format!("let __input{index} = {maker}(rt::Source::FRESH, 0);"));
            }
            for (number, _) in conditions().enumerate().filter(|(_, condition)| condition.mentions(name)) {
                let twin =
                    if is_copied { format!("__input{index}") } else { format!("{maker}(__log{index}.rewound(), 0)") };
                self.line(1, format!("let __entry{number}_{index} = {twin};"));
            }
            inputs.push(format!("__input{index}"));
        }
        for (number, (key, condition)) in entry.preconditions.iter().enumerate() {
            self.keyed(Some(key), 1, format!("rt::assume({});", self.evaluation(entry, number, condition, "")));
        }
        self.line(1, "rt::begin();");
        let call = entry.call.fill(
            &entry.call.code,
            self.krate,
            self.style,
            &Holes { parts: &inputs, value: "", turbofish: "" },
        );
        if let Some((key, condition)) = &entry.postcondition {
            self.line(1, format!("let __result = {call};"));
            self.line(1, "rt::returned();");
            let holds = self.evaluation(entry, entry.preconditions.len(), condition, "let mut result = __result; ");
            self.keyed(Some(key), 1, format!("rt::postcondition({holds});"));
        } else if entry.ensures.is_empty() {
            self.line(1, format!("std::mem::ManuallyDrop::new({call});"));
        } else {
            self.line(1, format!("let __result = std::mem::ManuallyDrop::new({call});"));
            let mut number = entry.preconditions.len();
            for (key, clause) in &entry.ensures {
                self.keyed(Some(key), 1, self.ensures(entry, number, clause));
                number += clause.old_values.len() + 1;
            }
        }
        self.line(0, "}");
    }

    /// A block that evaluates a condition among the names of the function's module and its parameters.
    fn evaluation(&self, entry: &Entry, number: usize, condition: &Condition, result: &str) -> String {
        let scope = self.scope(entry, condition, |index| format!("__entry{number}_{index}"));
        format!("{{ {scope}{result}let __holds: bool = {}; __holds }}", condition.code)
    }

    /// A statement that checks a clause, whose conditions are numbered from `first`. Outside `old`, a reference
    /// shows what the function has made of its referent.
    fn ensures(&self, entry: &Entry, first: usize, Ensures { closure, old_values }: &Ensures) -> String {
        let old_value = |(index, value): (usize, &Condition)| {
            let scope = self.scope(entry, value, |part| format!("__entry{}_{part}", first + index));
            format!("let __old{index} = {{ {scope}{} }}; ", value.code)
        };
        let scope = self.scope(entry, closure, |index| match self.recipes[entry.call.parts[index].recipe].ty {
            Ty::Reference { .. } => format!("&*__input{index}"),
            _ => format!("__entry{}_{index}", first + old_values.len()),
        });
        let old_values: String = old_values.iter().enumerate().map(old_value).collect();
        format!("{{ {old_values}{{ {scope}rt::ensures(&*__result, {}, {:?}); }} }}", closure.code, closure.written)
    }

    /// Statements that give a condition the names that it uses. `value` gives that of a parameter, by its index.
    fn scope(&self, entry: &Entry, condition: &Condition, value: impl Fn(usize) -> String) -> String {
        let aliases = entry.aliases.iter().filter(|(name, _)| condition.mentions(name.trim_start_matches("__")));
        let aliases = aliases.map(|(name, ty)| format!("type {name} = {}; ", self.krate.spell(ty, self.style)));
        let mentioned = entry.names.iter().enumerate().filter(|(_, name)| condition.mentions(name));
        let bindings = mentioned.map(|(index, name)| match name.as_str() {
            "self" => format!("let mut {} = {}; ", Condition::SELF, value(index)),
            name if syn::parse_str::<syn::Ident>(name).is_ok() => format!("let mut {name} = {}; ", value(index)),
            pattern => format!("let {pattern} = {}; ", value(index)),
        });
        format!("use super::*; {}", aliases.chain(bindings).collect::<String>())
    }

    fn generator(&mut self, id: RecipeId) {
        let recipe = &self.recipes[id];
        self.key = Some(recipe.name.clone());
        let ty = self.krate.spell(&recipe.ty, self.style);
        self.line(1, format!("pub fn {}(__source: rt::Source<'static>, __depth: u32) -> {ty} {{", recipe.name));
        match &recipe.way {
            Way::Scalar | Way::Text => unreachable!("the runtime makes these"),
            Way::Size => self.line(2, "__source.slice(0, |_, _| (), false).len() as _"),
            Way::Opaque => self.line(2, "__source.primitive(0)"),
            Way::Sequence(element) => {
                let (method, empty) =
                    if recipe.ty.as_std().is_some() { ("vec", "Vec::new()") } else { ("slice", "&mut []") };
                if self.recipes.recurses(id, *element) {
                    self.line(2, format!("if !__source.descend(__depth) {{ return {empty}; }}"));
                }
                let (depth, maker) = (self.depth(id, *element), self.maker(*element));
                let whole = format!("__source.{method}({depth}, {maker}, {})", self.recipes.may_refuse(*element));
                self.line(2, if self.recipes[*element].height.is_some() { &whole } else { empty });
            }
            Way::Array(element) => {
                self.line(2, format!("__source.array({}, {})", self.depth(id, *element), self.maker(*element)))
            }
            Way::Reference(inner) => self.line(2, format!("rt::leak({})", self.make(id, *inner))),
            Way::Supplied(form) => self.alternatives(id, std::slice::from_ref(form), "", 2),
            Way::Forms { forms, shallow, is_apart } => {
                let count = match forms.len() {
                    count if count == *shallow => count.to_string(),
                    count => format!("if __source.descend(__depth) {{ {count} }} else {{ {shallow} }}"),
                };
                self.alternatives(
                    id,
                    forms,
                    &format!("__source.{}({count})", if *is_apart { "fork" } else { "choice" }),
                    2,
                );
            }
            Way::Built { origins, steps, first_depth } => {
                if steps.is_empty() {
                    self.line(2, "__source.narrow();");
                } else {
                    self.line(2, format!("let mut __steps = __source.steps({first_depth});"));
                }
                self.line(2, format!("let mut __value: {ty} ="));
                self.alternatives(id, origins, &format!("__source.fork({})", origins.len()), 3);
                self.line(2, ";");
                if !steps.is_empty() {
                    self.line(2, "while __steps > 0 {");
                    self.line(3, "__steps -= 1;");
                    self.alternatives(id, steps, &format!("__source.fork({})", steps.len()), 3);
                    self.line(2, "}");
                }
                self.line(2, "__value");
            }
        }
        self.line(1, "}");
    }

    /// One of the forms, as `pick` says. A single form needs no picking.
    fn alternatives(&mut self, id: RecipeId, forms: &[Form], pick: &str, indent: usize) {
        if let [form] = forms {
            return self.keyed(form.key.as_ref(), indent, self.block(id, form));
        }
        self.line(indent, format!("match {pick} {{"));
        for (index, form) in forms.iter().enumerate() {
            let pattern = if index + 1 == forms.len() { "_".to_owned() } else { index.to_string() };
            self.keyed(form.key.as_ref(), indent + 1, format!("{pattern} => {}", self.block(id, form)));
        }
        self.line(indent, "}");
    }

    /// The parts are made first and in order, which is the order that a witness reads them in.
    fn block(&self, id: RecipeId, form: &Form) -> String {
        let parts: Vec<String> = (0..form.parts.len()).map(|index| format!("__part{index}")).collect();
        let made =
            parts.iter().zip(&form.parts).map(|(name, part)| format!("let {name} = {}; ", self.make(id, part.recipe)));
        let code =
            form.fill(&form.code, self.krate, self.style, &Holes { parts: &parts, value: "__value", turbofish: "" });
        format!("{{ {}{code}{} }}", made.collect::<String>(), if form.code.contains("$v") { ";" } else { "" })
    }

    fn make(&self, whole: RecipeId, part: RecipeId) -> String {
        format!("{}(__source, {})", self.maker(part), self.depth(whole, part))
    }

    fn maker(&self, id: RecipeId) -> String {
        maker(self.recipes, id)
    }

    /// Depth counts the structs and enums that a value is within, and that it could have been.
    fn depth(&self, whole: RecipeId, part: RecipeId) -> &'static str {
        match (self.recipes.recurses(whole, part), self.recipes[part].ty.as_local()) {
            (false, _) => "0",
            (true, None) => "__depth",
            (true, Some(_)) => "__depth + 1",
        }
    }
}

/// The path of a recipe's generator.
pub(crate) fn maker(recipes: &Recipes, id: RecipeId) -> String {
    leaf(recipes, id).map_or_else(|| format!("Make::{}", recipes[id].name), |method| format!("rt::Source::{method}"))
}

/// The runtime's own generator for a recipe, if it has one.
fn leaf(recipes: &Recipes, id: RecipeId) -> Option<&'static str> {
    match (&recipes[id].way, &recipes[id].ty) {
        (Way::Scalar, Ty::Primitive(name)) => Some(name),
        (Way::Text, Ty::Reference { is_mutable, .. }) => Some(if *is_mutable { "mut_str" } else { "str" }),
        (Way::Text, _) => Some("string"),
        _ => None,
    }
}

/// Whether a copy of the value keeps what it was, whatever is done with the original.
fn is_plainly_copied(ty: &Ty) -> bool {
    let is_plain = |ty: &Ty, owners: &[&str]| {
        ty.walk().all(|inner| match inner {
            Ty::Named(..) => inner.as_std().is_some_and(|(path, _)| owners.contains(&path)),
            _ => !matches!(inner, Ty::Reference { is_mutable: true, .. } | Ty::Dynamic(_)),
        })
    };
    is_plain(ty, &["option::Option"])
        || matches!(ty, Ty::Reference { .. }) && is_plain(ty, &["option::Option", "vec::Vec", "string::String"])
}
