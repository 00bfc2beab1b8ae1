//! Finds a recipe for a type, or the reason why there is none.

use super::index::Index;
use super::recipe::{Form, Part, Position, Recipe, RecipeId, Recipes, Way};
use super::{Refusals, Scope, short_hash};
use crate::generics::{Search, normalise};
use crate::model::{
    Bound, Crate, DefinitionId, GenericParameter, Generics, Kind, ModuleId, Shape, Style, Ty, identifier,
};
use std::collections::{HashMap, HashSet};

/// A type with more parts than this is taken to grow without end, as `struct Nest<T>(Box<Nest<(T, T)>>)` does.
const LARGEST_TYPE: usize = 64;
const MOST_IMPLEMENTORS: usize = 4;

/// A generator that the user gave.
pub(crate) struct Supplied {
    pub(crate) ty: Ty,
    pub(crate) closure: String,
    pub(crate) inputs: Vec<Ty>,
}

pub(super) struct Planner<'a> {
    pub(super) krate: &'a Crate,
    pub(super) scope: Scope,
    pub(super) refusals: &'a Refusals,
    pub(super) index: &'a Index,
    pub(super) recipes: Recipes,
    supplied: &'a [Supplied],
    known: HashMap<(Ty, Setting), Result<RecipeId, String>>,
    /// What each recipe is known by.
    keys: Vec<(Ty, Setting)>,
    relevant: HashMap<(Ty, Viewer), (bool, bool)>,
}

/// What bears on a recipe besides its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Setting {
    /// How far the value is from being the main input. The ways to build it thin out with that.
    pub(super) level: u8,
    pub(super) viewer: Viewer,
}

/// Who makes a value. The structs whose fields it sees are filled freely.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Viewer {
    #[default]
    Caller,
    /// A free function of a loose file, in this module.
    Module(ModuleId),
    /// No real code. It makes every value that a caller can, and others besides.
    AllSeeing,
}

impl Setting {
    pub(super) fn at_least(self, level: u8) -> Setting {
        Setting { level: self.level.max(level), ..self }
    }
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        krate: &'a Crate,
        scope: Scope,
        index: &'a Index,
        supplied: &'a [Supplied],
        refusals: &'a Refusals,
    ) -> Planner<'a> {
        let (recipes, known, keys, relevant) = Default::default();
        Planner { krate, scope, refusals, index, recipes, supplied, known, keys, relevant }
    }

    /// The recipe for a parameter.
    pub(super) fn input(&mut self, ty: &Ty, setting: Setting) -> Result<RecipeId, String> {
        let recipe = self.recipe(ty, setting);
        self.recipes.settle();
        recipe.and_then(|recipe| match self.recipes[recipe].height {
            Some(_) => Ok(recipe),
            None => Err(format!("`{}` has no values, so nothing can call this", self.short(ty))),
        })
    }

    pub(super) fn recipe(&mut self, ty: &Ty, setting: Setting) -> Result<RecipeId, String> {
        let ty = normalise(self.krate, ty);
        if ty.walk().count() > LARGEST_TYPE {
            return Err("a type that nests itself with ever larger arguments has no generator".into());
        }
        let (has_private, has_built) = self.relevance(&ty, setting.viewer);
        let setting = Setting {
            level: if has_built { setting.level } else { 0 },
            viewer: if has_private { setting.viewer } else { Viewer::Caller },
        };
        self.memoised(ty, setting, |planner, ty| planner.way(ty, setting))
    }

    /// A recipe for a type other than its usual one, known by `purpose`.
    pub(super) fn variant(
        &mut self,
        ty: &Ty,
        purpose: &str,
        setting: Setting,
        plan: impl FnOnce(&mut Self) -> Result<(Way, Option<String>), String>,
    ) -> Result<RecipeId, String> {
        let id =
            self.memoised(Ty::Tuple(vec![ty.clone(), Ty::Other(purpose.into())]), setting, |planner, _| plan(planner))?;
        self.recipes.all[id.0].ty = ty.clone();
        Ok(id)
    }

    /// Adds a recipe once. While `plan` runs, the recipe is taken to exist, so that a type can hold itself.
    fn memoised(
        &mut self,
        ty: Ty,
        setting: Setting,
        plan: impl FnOnce(&mut Self, &Ty) -> Result<(Way, Option<String>), String>,
    ) -> Result<RecipeId, String> {
        let key = (ty, setting);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let (ty, id) = (&key.0, RecipeId(self.recipes.all.len()));
        let viewer = match setting.viewer {
            Viewer::Module(module) => self.krate[module].path.join("::"),
            other => format!("<{other:?}>"),
        };
        let spelt = self.krate.spell(ty, Style::Generated(ModuleId::ROOT));
        let name = format!("input_{}", short_hash(&format!("{spelt} {} {viewer}", setting.level)));
        let refusal = self.refusals.get(&name).map(|why| format!("no generator for `{}` ({why})", self.short(ty)));
        let (site, way) = (self.site(ty), Way::Scalar);
        self.recipes.all.push(Recipe { ty: ty.clone(), name, site, way, note: None, height: None, cycle: None });
        self.keys.push(key.clone());
        self.known.insert(key.clone(), Ok(id));
        match refusal.map_or_else(|| plan(self, ty), Err) {
            Ok((way, note)) => {
                (self.recipes.all[id.0].way, self.recipes.all[id.0].note) = (way, note);
                Ok(id)
            }
            Err(reason) => {
                // Those added since may rest on this one.
                for dropped in self.keys.split_off(id.0) {
                    self.known.remove(&dropped);
                }
                self.recipes.all.truncate(id.0);
                self.known.insert(key, Err(reason.clone()));
                Err(reason)
            }
        }
    }

    pub(super) fn part(&mut self, ty: &Ty, setting: Setting, position: Position) -> Result<Part, String> {
        Ok(Part { recipe: self.recipe(ty, setting)?, position, is_static: false })
    }

    pub(super) fn short(&self, ty: &Ty) -> String {
        self.krate.spell(ty, Style::Short)
    }

    pub(super) fn no_generator(&self, ty: &Ty) -> String {
        format!("no generator for `{}`", self.short(ty))
    }

    /// Whether a value of this type holds one that is built through its methods.
    pub(super) fn holds_built(&mut self, ty: &Ty, viewer: Viewer) -> bool {
        self.relevance(&normalise(self.krate, ty), viewer).1
    }

    /// Where to put a type's generator: in its own module if it can be, where its fields are seen.
    pub(super) fn site(&self, ty: &Ty) -> ModuleId {
        let mut homes = ty.definitions().map(|definition| self.krate.site(self.krate[definition].module));
        homes.find(|&home| self.krate.can_name(home, ty)).unwrap_or(ModuleId::ROOT)
    }

    /// A trait object behind a pointer. `pointer` gives the pointer to a type that implements the traits.
    pub(super) fn dynamic(
        &mut self,
        bounds: &[Bound],
        setting: Setting,
        pointer: &dyn Fn(Ty) -> Ty,
    ) -> Result<(Way, Option<String>), String> {
        let subject = Ty::Parameter("dyn".into());
        let sized = Bound::std("marker::Sized", []);
        let generics = Generics {
            parameters: vec![GenericParameter { name: "dyn".into(), constant: None }],
            predicates: bounds.iter().chain([&sized]).map(|bound| (subject.clone(), bound.clone())).collect(),
        };
        let (krate, whole) = (self.krate, pointer(Ty::Dynamic(bounds.to_vec())));
        let mut chosen: Vec<Ty> = Vec::new();
        for variation in 0..MOST_IMPLEMENTORS {
            let found = Search::new(krate, &generics).solve(variation, &mut |answer| {
                self.may_use(&answer["dyn"])
                    && self.recipe(&pointer(answer["dyn"].clone()), setting.at_least(1)).is_ok()
            });
            chosen.extend(found.and_then(|mut answer| answer.remove("dyn")).filter(|ty| !chosen.contains(ty)));
        }
        if chosen.is_empty() {
            return Err(format!("{}: no type that implements it can be made", self.no_generator(&whole)));
        }
        let mut forms = Vec::new();
        for ty in &chosen {
            let part = self.part(&pointer(ty.clone()), setting.at_least(1), Position::Exact)?;
            forms.push(Form { is_coerced: true, ..Form::new("$0", [part]) });
        }
        let names: Vec<String> = chosen.iter().map(|ty| format!("`{}`", self.short(ty))).collect();
        let note = format!("`{}` is {}", self.short(&Ty::Dynamic(bounds.to_vec())), names.join(" or "));
        Ok((Way::each_of(forms), Some(note)))
    }

    /// Whether a type may be picked for a generic parameter: in a public API, only one that callers can have.
    pub(super) fn may_use(&self, ty: &Ty) -> bool {
        self.scope != Scope::Public || self.krate.is_held(ty)
    }

    fn way(&mut self, ty: &Ty, setting: Setting) -> Result<(Way, Option<String>), String> {
        if let Some(supplied) = self.supplied.iter().find(|supplied| supplied.ty == *ty) {
            return self.supplied_way(supplied, setting);
        }
        let way = match ty {
            Ty::Primitive("!") => Way::one_of([]),
            Ty::Primitive(_) if *ty != Ty::STR => Way::Scalar,
            // It has a value even if its elements have none.
            Ty::Array(_, length) if **length == Ty::Constant("0".into(), Vec::new()) => {
                Way::one_of([Form::new("([] as #0)", []).with_types([ty.clone()])])
            }
            Ty::Array(element, _) => Way::Array(self.recipe(element, setting.at_least(2))?),
            Ty::Tuple(types) => {
                let parts = types.iter().map(|ty| self.part(ty, setting, Position::Inherited));
                let text = format!("({}{})", holes(types.len()), if types.len() == 1 { "," } else { "" });
                Way::one_of([Form::new(text, parts.collect::<Result<Vec<_>, _>>()?)])
            }
            Ty::Reference { is_mutable, to } => match &**to {
                Ty::Primitive("str") => Way::Text,
                Ty::Slice(element) => Way::Sequence(self.recipe(element, setting.at_least(2))?),
                Ty::Dynamic(bounds) => {
                    return self
                        .dynamic(bounds, setting, &|ty| Ty::Reference { is_mutable: *is_mutable, to: Box::new(ty) });
                }
                _ if to.is_unsized() => return self.std_way(ty, setting),
                _ if self.is_lent(ty, setting) => return self.built(ty, setting),
                _ => Way::Reference(self.recipe(to, setting)?),
            },
            Ty::Named(name, _) => match name.as_local() {
                Some(definition) if self.is_built(definition, setting.viewer) => return self.built(ty, setting),
                Some(definition) => return self.filled(ty, definition, setting),
                None if name.in_std().is_some() => return self.std_way(ty, setting),
                None => return self.foreign(ty),
            },
            Ty::Projection { through: Some(_), .. } => Way::Opaque,
            _ => return Err(self.no_generator(ty)),
        };
        let may_overlap = self.krate.reads_addresses && matches!(ty, Ty::Reference { is_mutable: false, .. });
        Ok((way, may_overlap.then(|| "no two references overlap".to_owned())))
    }

    /// A type of another crate. Its functions are not known, so the usual traits are tried on the compiler.
    fn foreign(&mut self, ty: &Ty) -> Result<(Way, Option<String>), String> {
        let name = self.short(ty);
        // By custom, only an alias of a primitive has a name in lower case.
        if name.starts_with(char::is_lowercase) {
            return Ok((Way::Opaque, None));
        }
        let converted = |from: Ty| {
            (
                format!("<#0 as std::convert::From<{}>>::from($0)", self.krate.spell(&from, Style::Dependent)),
                "From",
                Some(from),
            )
        };
        let guesses = [
            ("<#0 as std::default::Default>::default()".to_owned(), "Default", None),
            ("<#0 as std::str::FromStr>::from_str($0).ok().unwrap()".to_owned(), "FromStr", Some(Ty::STR.shared())),
            converted(Ty::Primitive("i64")),
            converted(Ty::Primitive("u64")),
            converted(Ty::U8.vec()),
            converted(Ty::string()),
        ];
        let (mut origins, mut traits) = (Vec::new(), Vec::new());
        for (text, by, input) in guesses {
            let key = format!("{text} {}", self.krate.spell(ty, Style::Generated(ModuleId::ROOT)));
            if !self.refusals.contains_key(&key) {
                let part = input.map(|input| self.part(&input, Setting::default(), Position::Coerced)).transpose()?;
                origins.push(Form { key: Some(key), ..Form::new(text, part).with_types([ty.clone()]) });
                traits.push(by);
            }
        }
        traits.dedup();
        if origins.is_empty() {
            return Err(format!(
                "{}, a type of another crate; one can be supplied in surety.toml",
                self.no_generator(ty)
            ));
        }
        let note = format!("`{name}` comes only from its {}", traits.join(" and "));
        Ok((Way::Built { origins, steps: Vec::new(), first_depth: 0 }, Some(note)))
    }

    /// A struct or enum with any values in its fields.
    fn filled(&mut self, ty: &Ty, definition: DefinitionId, setting: Setting) -> Result<(Way, Option<String>), String> {
        let own = &self.krate[definition];
        if !matches!(own.kind, Kind::Struct(_) | Kind::Enum(_)) {
            return Err(self.no_generator(ty));
        }
        let substitution = own.generics.bind(ty.as_local().map_or(&[], |(_, arguments)| arguments));
        let mut forms = Vec::new();
        let takes_hidden = self.scope != Scope::Public || setting.viewer == Viewer::AllSeeing;
        for variant in own.variants().iter().filter(|variant| !variant.is_hidden || takes_hidden) {
            let mut parts = Vec::new();
            for field in &variant.fields {
                let position = if field.ty.walk().any(|ty| matches!(ty, Ty::Parameter(_))) {
                    Position::Inferred
                } else {
                    Position::Coerced
                };
                let part = self.part(&field.ty.substitute(&substitution), setting, position);
                let part =
                    part.map_err(|why| if why.contains(", in `") { why } else { format!("{why}, in `{}`", own.name) })?;
                parts.push(Part { is_static: field.is_static, ..part });
            }
            let head =
                if let Kind::Enum(_) = own.kind { format!("#0~::{}", identifier(&variant.name)) } else { "#0~".into() };
            let named =
                variant.fields.iter().enumerate().map(|(index, it)| format!("{}: ${index}", identifier(&it.name)));
            let text = match variant.shape {
                Shape::Named if parts.is_empty() => format!("{head} {{}}"),
                Shape::Named => format!("{head} {{ {} }}", named.collect::<Vec<_>>().join(", ")),
                Shape::Tuple => format!("{head}({})", holes(parts.len())),
                Shape::Unit => head,
            };
            forms.push(Form::new(text, parts).with_types([Ty::path_of(definition)]));
        }
        let note =
            (forms.len() < own.variants().len()).then(|| format!("`{}` is none of its hidden variants", own.name));
        Ok((Way::one_of(forms), note))
    }

    fn supplied_way(&mut self, supplied: &Supplied, setting: Setting) -> Result<(Way, Option<String>), String> {
        let parts = supplied.inputs.iter().map(|ty| self.part(ty, setting, Position::Coerced));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let arguments = holes(parts.len());
        let form = Form::new(format!("(#0)({arguments})"), parts)
            .with_code(format!("rt::Supplied::<#1, _>::supplied({{ use crate::*; #0 }}({arguments}), __source)"))
            .with_types([Ty::Other(supplied.closure.clone()), supplied.ty.clone()]);
        let note = format!("`{}` is made by the generator that was supplied", self.short(&supplied.ty));
        Ok((Way::Supplied(form), Some(note)))
    }

    /// Whether a value of this type can hold a struct with private fields, and whether one that is built.
    fn relevance(&mut self, ty: &Ty, viewer: Viewer) -> (bool, bool) {
        if let Some(known) = self.relevant.get(&(ty.clone(), viewer)) {
            return *known;
        }
        let (mut has_private, mut has_built) = (false, false);
        let (mut pending, mut seen) = (vec![ty.clone()], HashSet::new());
        while let Some(ty) = pending.pop() {
            for inner in ty.walk() {
                let is_open = matches!(inner, Ty::Dynamic(_) | Ty::Projection { .. });
                (has_private, has_built) = (has_private || is_open, has_built || is_open);
                if let Some((definition, _)) = inner.as_local().filter(|(definition, _)| seen.insert(*definition)) {
                    let own = &self.krate[definition];
                    has_private |= own.hides_fields() || own.variants().iter().any(|variant| variant.is_hidden);
                    has_built |= self.is_built(definition, viewer);
                    pending.extend(self.krate.field_types(inner));
                }
            }
        }
        self.relevant.insert((ty.clone(), viewer), (has_private, has_built));
        (has_private, has_built)
    }
}

/// `$0, $1` and so on.
pub(super) fn holes(count: usize) -> String {
    (0..count).map(|index| format!("${index}")).collect::<Vec<_>>().join(", ")
}
