//! The call that a harness makes, with what it takes to format or to run the result.

use super::Lister;
use crate::model::{Bound, Callable, Substitution, Ty};
use crate::plan::call::Argument;
use crate::plan::inputs::{Setting, Viewer};
use crate::plan::recipe::{Form, Part, Position, Recipe, Way};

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

impl Lister<'_> {
    pub(super) fn reaches(&self, form: &Form, test: fn(&Recipe) -> bool) -> bool {
        let recipes = &self.planner.recipes;
        recipes.reachable(form.parts.iter().map(|part| part.recipe)).into_iter().any(|id| test(&recipes[id]))
    }

    /// The call with private fields filled freely, if that covers every value that they can have.
    pub(super) fn any_state_call(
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
    pub(super) fn call_as(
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

    pub(super) fn note_on_result(&self, callable: &Callable) -> Option<String> {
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
