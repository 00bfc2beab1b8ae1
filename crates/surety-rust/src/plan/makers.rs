//! Generators for types that are asked for directly, and not as the parameters of a function to check.

use super::index::Index;
use super::inputs::{Planner, Setting, Viewer};
use super::recipe::{Form, Part, Position, RecipeId, Recipes, Way};
use super::{Refusals, Scope};
use crate::model::{Crate, ModuleId, Ty, Variant, identifier};

pub(crate) struct Makers<'a>(Planner<'a>);

/// Gives what `work` gives, and the recipes that it asked for.
pub(crate) fn with_makers<T>(
    krate: &Crate,
    scope: Scope,
    refusals: &Refusals,
    work: impl FnOnce(&mut Makers) -> T,
) -> (T, Recipes) {
    let index = Index::new(krate);
    let mut makers = Makers(Planner::new(krate, scope, &index, &[], refusals));
    (work(&mut makers), makers.0.recipes)
}

impl Makers<'_> {
    /// `viewer` is the module of the free function that takes the value, if that is what it is for.
    pub(crate) fn recipe(&mut self, ty: &Ty, viewer: Option<ModuleId>) -> Result<RecipeId, String> {
        let viewer = viewer.filter(|_| self.0.scope == Scope::Loose).map_or(Viewer::Caller, Viewer::Module);
        self.0.input(ty, Setting { level: 0, viewer })
    }

    /// Has the generators so far of an enum without fields draw an `integer`, and refuse one that is no discriminant.
    pub(crate) fn draw_discriminant(&mut self, ty: &Ty, variants: &[Variant], integer: &Ty) {
        let Ok(recipe) = self.recipe(integer, None) else { return };
        let test = |variant: &Variant| {
            let variant = format!("@0::{}", identifier(&variant.name));
            let has_its_bits =
                format!("(::core::mem::size_of::<#0>() == ::core::mem::size_of::<#1>()) & ($0 == {variant} as #1)");
            format!("if ($0 as i128 == ({variant} as i128)) | {has_its_bits} {{ {variant} }} else ")
        };
        let code = variants.iter().map(test).collect::<String>() + "{ rt::reject() }";
        let part = Part { recipe, position: Position::Coerced, is_static: false };
        let form = Form::new("$0", [part]).with_code(code).with_types([ty.clone(), integer.clone()]);
        for recipe in self.0.recipes.all.iter_mut().filter(|it| it.ty == *ty && matches!(it.way, Way::Forms { .. })) {
            recipe.way = Way::Forms { forms: vec![form.clone()], shallow: 1, is_apart: false };
        }
    }
}

impl Recipes {
    /// How the values of some generators fall short of all that there are.
    pub(crate) fn notes_of(&self, recipes: &[RecipeId]) -> Vec<String> {
        let part = |&recipe| Part { recipe, position: Position::Coerced, is_static: false };
        self.notes(&Form::new("", recipes.iter().map(part)))
    }
}
