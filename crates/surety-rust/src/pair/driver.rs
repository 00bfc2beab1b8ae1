//! Writes one side's drivers as Rust.

use super::globals::Global;
use super::plan::{Plan, SidePlan};
use super::{SIDES, observers, outs, types};
use crate::generate::{Generated, MODULE, RUNTIME, generate_at, maker};
use crate::model::{Crate, DefinitionId, ModuleId, Style, identifier};
use crate::plan::{RecipeId, Recipes};
use std::collections::{BTreeMap, BTreeSet};

/// What a side's generated code holds.
pub(super) struct Drivers<'a> {
    pub side: usize,
    pub krate: &'a Crate,
    /// Whether the other side is C.
    pub faces_c: bool,
    pub recipes: &'a Recipes,
    pub drivers: Vec<Driver<'a>>,
    /// Each with its number and its generator.
    pub globals: Vec<(usize, &'a Global, RecipeId)>,
    pub observed: BTreeSet<DefinitionId>,
}

pub(super) struct Driver<'a> {
    pub number: usize,
    pub plan: &'a Plan,
    /// The generators of the inputs, and then of the out-parameters.
    pub recipes: &'a [RecipeId],
    /// Each with its key among the refusals.
    pub preconditions: &'a [(String, String)],
}

/// The function that prepares a side of a pair. It is also that driver's key among the refusals.
pub(super) fn symbol(side: usize, number: usize) -> String {
    format!("__surety_{}_{number}", SIDES[side])
}

pub(super) fn native_symbol(number: usize) -> String {
    format!("__surety_native_{number}")
}

pub(super) fn global_key(number: usize) -> String {
    format!("global {number}")
}

pub(super) fn observer_key(definition: DefinitionId) -> String {
    format!("observer {definition:?}")
}

/// The statement that keeps hold of an input. The call may free a `Vec` or a string, so its elements are copied.
fn watch(side: &SidePlan, index: usize, name: &str) -> String {
    let ty = &side.types[index];
    let is_moved = !types::is_reference(ty) && !side.pointed_to.contains(&index);
    let value = match () {
        () if is_moved && types::is_text(ty) => format!("&*rt::sides::exact({name}.as_bytes())"),
        () if is_moved && types::elements(ty).is_some() => format!("&*rt::sides::exact(&{name}[..])"),
        () => name.to_owned(),
    };
    format!("let __watch{index} = rt::sides::alias(&{value});")
}

impl Drivers<'_> {
    pub fn generate(&self, weak_symbols: &[String]) -> BTreeMap<ModuleId, Generated> {
        let mut pieces: Vec<(ModuleId, Generated)> = Vec::new();
        let piece = |key: Option<String>, text: String| {
            let mut generated = Generated::default();
            generated.push(key.as_ref(), &text);
            generated
        };
        for driver in &self.drivers {
            pieces.push((driver.plan.sides[self.side].site, self.driver(driver)));
        }
        for &definition in &self.observed {
            let (site, text) = observers::implementation(self.krate, definition, self.faces_c);
            pieces.push((site, piece(Some(observer_key(definition)), text)));
        }
        for &(number, global, recipe) in &self.globals {
            pieces.push((global.site, piece(Some(global_key(number)), self.global(number, global, recipe))));
        }
        pieces.push((ModuleId::ROOT, piece(None, self.all_globals())));

        let roots = self.drivers.iter().flat_map(|driver| driver.recipes.iter().copied());
        let roots = roots.chain(self.globals.iter().map(|entry| entry.2));
        let sites = pieces.iter().map(|piece| piece.0).collect();
        let mut modules = generate_at(self.krate, self.recipes, &[], roots.collect(), sites, weak_symbols);
        for (site, piece) in pieces {
            let module = modules.entry(site).or_default();
            module.text += &piece.text;
            module.keys.extend(piece.keys);
        }
        modules
    }

    fn driver(&self, driver: &Driver) -> Generated {
        let (plan, symbol) = (driver.plan, symbol(self.side, driver.number));
        let own = &plan.sides[self.side];
        let mut out = Generated::default();
        let (inputs, outs) = driver.recipes.split_at(plan.names.len());

        let mut lines = vec![
            format!("\n#[unsafe(no_mangle)]\npub fn {symbol}(__trial: &rt::sides::Trial) -> rt::sides::Prepared {{"),
            // The user's expressions see the names of the function's module, and these are kept from being hidden.
            format!("use super::*; use crate as {};", identifier(&self.krate.name)),
            format!("use crate::{RUNTIME}::prelude::{{rt, std, Some, None, Ok, Err}}; use crate::{MODULE}::Make;"),
        ];
        let made = plan.names.iter().zip(inputs);
        lines.extend(
            made.map(|(name, &id)| format!("let mut {name} = {}(__trial.source, 0);", maker(self.recipes, id))),
        );
        // A precondition may speak of the globals.
        lines.push("let (__compared, __filled) = __trial.globals();".to_owned());
        lines.push("Make::fill_globals(__trial.source, __filled);".to_owned());
        let holds = |condition: &String| format!("if !rt::sides::holds(|| {condition}) {{ return None; }}");
        if self.side == plan.leader {
            lines.extend(plan.requires.iter().map(holds));
        }
        out.push(Some(&symbol), &lines.join("\n    "));
        for (key, condition) in driver.preconditions.iter().filter(|_| self.side == plan.leader) {
            out.push(Some(key), &format!("    {}", holds(condition)));
        }

        let mut lines = vec![String::new()];
        let made = own.outs.iter().zip(outs);
        lines.extend(made.map(|(it, &id)| {
            format!("let mut {} = {}(rt::Source::FRESH, 0);", outs::variable(&it.name), maker(self.recipes, id))
        }));
        lines.extend(own.setup.iter().cloned());
        lines.extend(plan.watched.iter().map(|&at| watch(own, at, &plan.names[at])));
        if own.output.needs_spans {
            let spans = plan.watched.iter().filter(|&&at| types::is_reference(&own.types[at]));
            let spans = spans.map(|&at| format!("rt::sides::span({0:?}, &*{0}), ", plan.names[at]));
            lines.push(format!("let __spans = [{}];", spans.collect::<String>()));
        }
        let has_seams = !plan.seams.is_empty();
        lines.extend(has_seams.then(|| "let __seams = rt::seams::Seams::new(__trial);".to_owned()));
        lines.extend(plan.seams.iter().map(|seam| format!("__seams.add({}, {});", seam.input, seam.calls)));
        lines.push("rt::sides::stage(move || unsafe {".to_owned());
        lines.extend(has_seams.then(|| "    __seams.enter();".to_owned()));
        lines.push(format!("    let result = {};", own.call));
        lines.extend(own.output.steps.iter().map(|step| format!("    let result = {step};")));
        lines.push("    result\n    }, move |__result, __observer| {".to_owned());
        lines.extend(self.observations(plan).into_iter().map(|line| format!("    {line}")));
        lines.push("})\n}".to_owned());
        out.push(Some(&symbol), &lines.join("\n    "));

        let native = native_symbol(driver.number);
        let attributes = "#[cfg(surety_native)]\n#[unsafe(no_mangle)]";
        out.push(
            Some(&symbol),
            &format!("{attributes}\nextern \"C\" fn {native}() {{ rt::sides::run_batch({symbol}) }}"),
        );
        out
    }

    fn observations(&self, plan: &Plan) -> Vec<String> {
        let mut lines = Vec::from_iter(plan.seams.first().map(|_| "__seams.observe(__observer);".to_owned()));
        let method = if plan.sides[self.side].output.lends { "lending_part" } else { "part" };
        lines.push(format!("__observer.{method}(\"result\", __result);"));
        for &index in &plan.watched {
            let name = &plan.names[index];
            lines.push(format!("__observer.part({name:?}, &*__watch{index});"));
            if plan.sides.iter().any(|side| side.terminated.contains(&index)) {
                let own = &plan.sides[self.side];
                let byte = match types::optional(&own.types[index]) {
                    _ if !own.terminated.contains(&index) => "0u8".to_owned(),
                    Some(_) => {
                        format!("__watch{index}.as_deref().map_or(0, |it| unsafe {{ rt::sides::terminator(it) }})")
                    }
                    None => format!("unsafe {{ rt::sides::terminator(&__watch{index}) }}"),
                };
                lines.push(format!("__observer.part(\"the byte after {name}\", &{byte});"));
            }
        }
        lines.push("Make::observe_globals(__compared, __observer);".to_owned());
        lines
    }

    fn global(&self, number: usize, global: &Global, recipe: RecipeId) -> String {
        let ty = self.krate.spell(&global.ty, Style::Generated(global.site));
        let (address, maker) = (format!("({} as *mut {ty})", global.address), maker(self.recipes, recipe));
        format!(
            "impl Make {{\n    \
             pub fn fill_global{number}(source: rt::Source<'static>) {{ unsafe {{ {address}.write({maker}(source, 0)) }} }}\n    \
             pub fn observe_global{number}(it: &mut rt::sides::Observer) {{ it.part({:?}, unsafe {{ &*{address} }}) }}\n}}",
            global.name
        )
    }

    fn all_globals(&self) -> String {
        let calls = |function: &str, argument: &str| -> String {
            let numbers = self.globals.iter().map(|entry| entry.0);
            numbers.map(|it| format!("if mask >> {it} & 1 == 1 {{ Make::{function}{it}({argument}) }} ")).collect()
        };
        format!(
            "impl Make {{\n    \
             pub fn fill_globals(source: rt::Source<'static>, mask: u64) {{ {} }}\n    \
             pub fn observe_globals(mask: u64, observer: &mut rt::sides::Observer) {{ {} }}\n}}",
            calls("fill_global", "source"),
            calls("observe_global", "observer"),
        )
    }
}
