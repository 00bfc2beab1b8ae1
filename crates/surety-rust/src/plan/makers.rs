//! Generators for types that are asked for directly, and not as the parameters of a function to check.

use super::index::Index;
use super::inputs::{Planner, Setting, Viewer};
use super::recipe::{Form, Part, Position, RecipeId, Recipes};
use super::{Refusals, Scope};
use crate::model::{Crate, ModuleId, Ty};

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
}

impl Recipes {
    /// How the values of some generators fall short of all that there are.
    pub(crate) fn notes_of(&self, recipes: &[RecipeId]) -> Vec<String> {
        let part = |&recipe| Part { recipe, position: Position::Coerced, is_static: false };
        self.notes(&Form::new("", recipes.iter().map(part)))
    }
}
