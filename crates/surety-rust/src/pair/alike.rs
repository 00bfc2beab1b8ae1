//! Whether types of two crates have the same shape: as values to compare, and as inputs to make from one tape.

use super::types::{Scalar, is_std, plain_variants, primitive};
use crate::model::{Crate, Kind, Style, Ty, Variant};
use crate::plan::{Form, Holes, RecipeId, Recipes, Way};
use std::collections::HashSet;

/// A type that still leads to new ones after this many is taken to grow without end.
const MOST_TYPES: usize = 2000;

/// The types of std that are observed as what they hold.
const HOLDERS: [&str; 10] = [
    "boxed::Box",
    "rc::Rc",
    "sync::Arc",
    "borrow::Cow",
    "cell::Cell",
    "cell::RefCell",
    "num::Wrapping",
    "num::Saturating",
    "num::NonZero",
    "mem::ManuallyDrop",
];
const SEQUENCES: [&str; 3] = ["vec::Vec", "collections::VecDeque", "collections::LinkedList"];
const TEXTS: [&str; 3] = ["string::String", "ffi::CStr", "ffi::CString"];

type Fields = Vec<(String, Ty)>;

/// A type as the runtime's `Observe` flattens it.
enum Shape {
    Scalar(Scalar),
    Sequence(Ty),
    Record(Fields),
    Variants(Vec<(String, Fields)>),
    /// With its name and arguments.
    Other(String, Vec<Ty>),
}

pub(super) struct Alike<'a> {
    crates: [&'a Crate; 2],
    notes: &'a mut Vec<String>,
    /// The pairs that are being compared, or have been. Meeting one again ends a recursion.
    met: HashSet<(Ty, Ty)>,
    /// Whether an enum without fields is observed as its discriminant.
    has_c: bool,
}

impl<'a> Alike<'a> {
    pub fn new(crates: [&'a Crate; 2], notes: &'a mut Vec<String>) -> Alike<'a> {
        Alike { crates, notes, met: HashSet::new(), has_c: false }
    }

    pub fn with_c(self, has_c: bool) -> Alike<'a> {
        Alike { has_c, ..self }
    }

    pub fn values(&mut self, left: &Ty, right: &Ty) -> bool {
        if !self.met.insert((left.clone(), right.clone())) || self.met.len() > MOST_TYPES {
            return self.met.len() <= MOST_TYPES;
        }
        match (shape(self.crates[0], left), shape(self.crates[1], right)) {
            (Shape::Scalar(left), Shape::Scalar(right)) => self.scalars(left, right),
            (Shape::Sequence(left), Shape::Sequence(right)) => self.values(&left, &right),
            (Shape::Record(left), Shape::Record(right)) => self.fields(&left, &right),
            (Shape::Record(own), Shape::Scalar(_)) if own.len() == 1 => self.values(&own[0].1, right),
            (Shape::Scalar(_), Shape::Record(other)) if other.len() == 1 => self.values(left, &other[0].1),
            (Shape::Variants(left), Shape::Variants(right)) => {
                let namesake = |name: &String| right.iter().find(|variant| variant.0 == *name);
                let shared: Vec<_> = left.iter().filter_map(|(name, own)| Some((own, &namesake(name)?.1))).collect();
                // One side may have more variants. If each has some of its own, they were likely renamed.
                shared.len() == left.len().min(right.len()) && shared.iter().all(|(own, other)| self.fields(own, other))
            }
            (Shape::Variants(all), Shape::Scalar(Scalar::Integer { bits: ..=64, .. }))
            | (Shape::Scalar(Scalar::Integer { bits: ..=64, .. }), Shape::Variants(all)) => {
                self.notes.push("an enum is compared by its discriminant".to_owned());
                self.has_c && all.iter().all(|variant| variant.1.is_empty())
            }
            (Shape::Other(left, own), Shape::Other(right, other)) => {
                left == right && own.len() == other.len() && own.iter().zip(&other).all(|(a, b)| self.values(a, b))
            }
            _ => false,
        }
    }

    fn scalars(&mut self, left: Scalar, right: Scalar) -> bool {
        match (left, right) {
            _ if left == right => true,
            _ if left.has_bits_of(right) => {
                self.notes.push("signed and unsigned integers of one width are compared by their bits".to_owned());
                true
            }
            (
                Scalar::Integer { bits: ..=64, .. },
                Scalar::Integer { bits: ..=64, .. } | Scalar::Bool | Scalar::Char,
            ) => true,
            (Scalar::Bool | Scalar::Char, Scalar::Integer { bits: ..=64, .. }) => true,
            _ => false,
        }
    }

    fn fields(&mut self, left: &Fields, right: &Fields) -> bool {
        are_in_step(left, right) && left.iter().zip(right).all(|(own, other)| self.values(&own.1, &other.1))
    }
}

/// Whether two generators draw the same things in the same order, and make values that correspond.
pub(super) struct Twins<'a> {
    crates: [&'a Crate; 2],
    recipes: [&'a Recipes; 2],
    met: HashSet<(RecipeId, RecipeId)>,
    /// For each side, the keys of the ways to build a value that the other side lacks.
    pub surplus: [Vec<String>; 2],
    /// For each side, the enums that face an integer and are not yet drawn as one, each with that integer.
    pub unnumbered: [Vec<(Ty, Ty)>; 2],
    /// How the enums that are drawn as integers narrow those.
    pub notes: Vec<String>,
    /// Whether some value is built by the two sides' own functions.
    pub builds: bool,
}

impl<'a> Twins<'a> {
    pub fn new(crates: [&'a Crate; 2], recipes: [&'a Recipes; 2]) -> Twins<'a> {
        let (surplus, unnumbered) = Default::default();
        Twins { crates, recipes, met: HashSet::new(), surplus, unnumbered, notes: Vec::new(), builds: false }
    }

    pub fn recipes(&mut self, left_id: RecipeId, right_id: RecipeId) -> bool {
        if !self.met.insert((left_id, right_id)) {
            return true;
        }
        let (left, right) = (&self.recipes[0][left_id], &self.recipes[1][right_id]);
        match (&left.way, &right.way) {
            (Way::Reference(inner), _) => self.recipes(*inner, right_id),
            (_, Way::Reference(inner)) => self.recipes(left_id, *inner),
            (Way::Scalar | Way::Opaque, Way::Scalar | Way::Opaque) | (Way::Size, Way::Size) => {
                Scalar::of(&left.ty).zip(Scalar::of(&right.ty)).is_some_and(|(own, other)| own.has_bits_of(other))
            }
            (Way::Forms { .. }, Way::Scalar) => {
                self.number(0, left_id, &right.ty).is_some_and(|own| self.recipes(own, right_id))
            }
            (Way::Scalar, Way::Forms { .. }) => {
                self.number(1, right_id, &left.ty).is_some_and(|it| self.recipes(left_id, it))
            }
            (Way::Text, Way::Text) => true,
            (Way::Sequence(own), Way::Sequence(other)) => self.recipes(*own, *other),
            (Way::Array(own), Way::Array(other)) => {
                let length = |side: usize, ty: &Ty| self.crates[side].spell(ty.children()[1], Style::Short);
                length(0, &left.ty) == length(1, &right.ty) && self.recipes(*own, *other)
            }
            (Way::Forms { forms: own, shallow, .. }, Way::Forms { forms: other, shallow: others, .. }) => {
                let are_records = match (record(self.crates[0], &left.ty), record(self.crates[1], &right.ty)) {
                    (Some(own), Some(other)) => are_in_step(&own, &other),
                    _ => false,
                };
                let label = |side: usize, form: &Form| match form.is_coerced {
                    true => self.crates[side].spell(&self.recipes[side][form.parts[0].recipe].ty, Style::Short),
                    false => form.text.clone(),
                };
                let are_named_alike = own.iter().zip(other).all(|(own, other)| label(0, own) == label(1, other));
                shallow == others && (are_records || are_named_alike) && self.forms(own, other)
            }
            (
                Way::Built { origins, steps, first_depth },
                Way::Built { origins: other_origins, steps: other_steps, first_depth: other_depth },
            ) => {
                self.builds = true;
                let (origins, steps) = (self.calls([origins, other_origins]), self.calls([steps, other_steps]));
                origins && steps && first_depth == other_depth
            }
            _ => false,
        }
    }

    /// The one thing that a newtype or an enum draws, where the other side has the scalar `faced`.
    fn number(&mut self, side: usize, id: RecipeId, faced: &Ty) -> Option<RecipeId> {
        let (krate, recipe) = (self.crates[side], &self.recipes[side][id]);
        let part = match &recipe.way {
            Way::Forms { forms, shallow: 1, .. } if forms.len() == 1 && forms[0].parts.len() == 1 => {
                Some(forms[0].parts[0].recipe)
            }
            _ => None,
        };
        if plain_variants(krate, &recipe.ty).is_none() {
            return part.filter(|_| record(krate, &recipe.ty).is_some_and(|fields| fields.len() == 1));
        }
        if let Some(part) = part {
            let [own, integer] = [&recipe.ty, &self.recipes[side][part].ty].map(|ty| krate.spell(ty, Style::Short));
            self.notes.push(format!(
                "each `{integer}` that stands for `{own}` is one of its discriminants, and each of those fits it"
            ));
        } else if let Some(Scalar::Integer { bits: ..=64, .. }) = Scalar::of(faced) {
            self.unnumbered[side].push((recipe.ty.clone(), Ty::Primitive(primitive(faced)?)));
        }
        part
    }

    fn forms(&mut self, left: &[Form], right: &[Form]) -> bool {
        left.len() == right.len() && left.iter().zip(right).all(|(own, other)| self.parts(own, other))
    }

    fn parts(&mut self, left: &Form, right: &Form) -> bool {
        let mut parts = left.parts.iter().zip(&right.parts);
        left.parts.len() == right.parts.len() && parts.all(|(own, other)| self.recipes(own.recipe, other.recipe))
    }

    /// Whether two lists of constructors or methods are the same.
    fn calls(&mut self, forms: [&[Form]; 2]) -> bool {
        let labels = [0, 1].map(|side| Vec::from_iter(forms[side].iter().map(|form| self.call_label(side, form))));
        for side in 0..2 {
            let lacking = forms[side].iter().zip(&labels[side]).filter(|(_, label)| !labels[1 - side].contains(label));
            self.surplus[side].extend(lacking.filter_map(|(form, _)| form.key.clone()));
        }
        labels[0] == labels[1] && self.forms(forms[0], forms[1])
    }

    fn call_label(&self, side: usize, form: &Form) -> String {
        let krate = self.crates[side];
        let types = form.parts.iter().map(|part| krate.spell(&self.recipes[side][part.recipe].ty, Style::Short));
        let holes = Holes { parts: &types.collect::<Vec<_>>(), value: "value", turbofish: "" };
        form.fill(&form.text, krate, Style::Short, &holes)
    }
}

/// Fields correspond by position, unless a name shows that they have been reordered.
fn are_in_step(left: &Fields, right: &Fields) -> bool {
    let place = |name: &String| right.iter().position(|field| field.0.eq_ignore_ascii_case(name));
    left.len() == right.len() && left.iter().enumerate().all(|(index, own)| place(&own.0).is_none_or(|at| at == index))
}

fn record(krate: &Crate, ty: &Ty) -> Option<Fields> {
    match (ty, ty.as_local().map(|(definition, _)| &krate[definition].kind)) {
        (Ty::Tuple(types), _) => Some(types.iter().enumerate().map(|(at, ty)| (at.to_string(), ty.clone())).collect()),
        (_, Some(Kind::Struct(variant))) => Some(fields(krate, ty, variant)),
        _ => None,
    }
}

fn fields(krate: &Crate, ty: &Ty, variant: &Variant) -> Fields {
    let substitution = ty.as_local().map(|(definition, arguments)| krate[definition].generics.bind(arguments));
    let substitution = substitution.unwrap_or_default();
    variant.fields.iter().map(|field| (field.name.clone(), field.ty.substitute(&substitution))).collect()
}

fn shape(krate: &Crate, ty: &Ty) -> Shape {
    let ty = &crate::generics::normalise(krate, ty.referent());
    let arguments = || ty.children().into_iter().cloned().collect::<Vec<_>>();
    match (Scalar::of(ty), record(krate, ty), ty) {
        (Some(scalar), ..) => Shape::Scalar(scalar),
        (_, Some(fields), _) => Shape::Record(fields),
        (.., Ty::Slice(element) | Ty::Array(element, _)) => Shape::Sequence((**element).clone()),
        _ if *ty == Ty::STR || is_std(ty, &TEXTS) => Shape::Sequence(Ty::U8),
        (.., Ty::Named(_, held)) if is_std(ty, &SEQUENCES) && !held.is_empty() => Shape::Sequence(held[0].clone()),
        (.., Ty::Named(_, held)) if is_std(ty, &HOLDERS) && !held.is_empty() => shape(krate, &held[0]),
        (.., Ty::Named(name, _)) => match name.as_local().map(|definition| &krate[definition].kind) {
            Some(Kind::Enum(all)) => {
                Shape::Variants(all.iter().map(|it| (it.name.clone(), fields(krate, ty, it))).collect())
            }
            _ => Shape::Other(krate.spell(&Ty::Named(name.clone(), Vec::new()), Style::Short), arguments()),
        },
        _ => Shape::Other(krate.spell(ty, Style::Short), Vec::new()),
    }
}
