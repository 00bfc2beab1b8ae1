//! Recipes, which say how to make a value of a type.
//!
//! One recipe is read twice: to generate the code that makes any such value from the hooks, and to write one value
//! as source from what the hooks gave. So the user's program has no code in it that prints.

use crate::model::{Crate, ModuleId, Style, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RecipeId(pub(super) usize);

#[derive(Default)]
pub(crate) struct Recipes {
    pub(super) all: Vec<Recipe>,
    /// How many have been through [`Recipes::settle`].
    pub(super) settled: usize,
}

pub(crate) struct Recipe {
    pub(crate) ty: Ty,
    /// Names its generator, alike from one run to the next.
    pub(crate) name: String,
    /// The module that its generator is added to.
    pub(crate) site: ModuleId,
    pub(crate) way: Way,
    /// How the values that it makes fall short of all that there are.
    pub(crate) note: Option<String>,
    /// The least nesting that a value needs. A type with no values has none.
    pub(crate) height: Option<u32>,
    /// Recipes that lead to one another share this.
    pub(crate) cycle: Option<RecipeId>,
}

pub(crate) enum Way {
    /// A number, `bool` or `char`.
    Scalar,
    /// A type that only the compiler can see through, and that may be a scalar.
    Opaque,
    /// An integer that is bounded as the length of a collection is.
    Size,
    /// `String`, `&str` or `&mut str`.
    Text,
    /// A `Vec`, or a reference to a slice.
    Sequence(RecipeId),
    Array(RecipeId),
    Reference(RecipeId),
    /// One of the forms. The first `shallow` of them do not nest more deeply than they must.
    Forms {
        forms: Vec<Form>,
        shallow: usize,
        is_apart: bool,
    },
    /// One of the origins, and then a few of the steps. The first step counts as nesting at `first_depth`.
    ///
    /// It always bounds a result, since signatures cannot show that a caller has no other way to a value.
    Built {
        origins: Vec<Form>,
        steps: Vec<Form>,
        first_depth: u32,
    },
    /// A call of the user's closure. The run notes whether its result had to be unwrapped.
    Supplied(Form),
}

/// An expression with holes, as generated code and as a witness has it.
///
/// `$0` is a part and `$v` the value that a step works on. `#0` is a type, and `@0` a type before `::`. In a
/// witness, `~` is the turbofish of the type being made, where nothing else tells the compiler that type.
#[derive(Clone, Default)]
pub(crate) struct Form {
    pub(crate) code: String,
    pub(crate) text: String,
    pub(crate) types: Vec<Ty>,
    pub(crate) parts: Vec<Part>,
    /// What to leave out if this does not compile. By default that is the whole recipe.
    pub(crate) key: Option<String>,
    /// It has the recipe's type only after a coercion.
    pub(crate) is_coerced: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) recipe: RecipeId,
    pub(crate) position: Position,
    /// It must not borrow from a temporary.
    pub(crate) is_static: bool,
}

/// What the place of an expression in a witness tells the compiler of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    /// The type is known, and `&[1, 2]` is coerced to it.
    Coerced,
    /// The type is known, but may not be coerced to.
    Inferred,
    /// Nothing, so literals need suffixes.
    Exact,
    /// As much as the place of the whole form does.
    Inherited,
    /// It comes before `.method()`, which borrows it.
    Receiver,
    /// A sequence, to be written as an array.
    Elements,
    /// A boxed closure, where a bare one will do.
    Closure,
}

impl std::ops::Index<RecipeId> for Recipes {
    type Output = Recipe;

    fn index(&self, id: RecipeId) -> &Recipe {
        &self.all[id.0]
    }
}

impl Recipe {
    pub(super) fn is_built(&self) -> bool {
        matches!(self.way, Way::Built { .. })
    }
}

impl Recipes {
    /// The recipes that some lead to, themselves included, in order.
    pub(crate) fn reachable(&self, roots: impl IntoIterator<Item = RecipeId>) -> std::collections::BTreeSet<RecipeId> {
        let (mut pending, mut seen) = (Vec::from_iter(roots), std::collections::BTreeSet::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(self[id].way.parts());
            }
        }
        seen
    }

    /// How the inputs of a call fall short of all that there are.
    pub(super) fn notes(&self, call: &Form) -> Vec<String> {
        let reached = self.reachable(call.parts.iter().map(|part| part.recipe));
        let mut notes: Vec<&Recipe> = Vec::new();
        for recipe in reached.into_iter().map(|id| &self[id]).filter(|recipe| recipe.note.is_some()) {
            // A type may be made in more than one way, and the fullest comes first.
            if !notes.iter().any(|said| said.note == recipe.note || said.ty == recipe.ty && said.is_built()) {
                notes.push(recipe);
            }
        }
        notes.into_iter().filter_map(|recipe| recipe.note.clone()).collect()
    }

    /// Whether making a value runs the user's code, which may give none.
    pub(crate) fn may_refuse(&self, id: RecipeId) -> bool {
        self.reachable([id]).into_iter().any(|id| matches!(self[id].way, Way::Built { .. } | Way::Supplied(_)))
    }

    /// Whether `part` leads back to `whole`.
    pub(crate) fn recurses(&self, whole: RecipeId, part: RecipeId) -> bool {
        self[whole].cycle.is_some() && self[whole].cycle == self[part].cycle
    }

    /// Finds the heights and cycles of the new recipes, and drops the forms that have no values.
    pub(super) fn settle(&mut self) {
        let new = (self.settled..self.all.len()).map(RecipeId);
        self.settled = self.all.len();
        while new.clone().rev().filter(|&id| self.lower_height(id)).count() > 0 {}
        let below: Vec<_> = new.clone().map(|id| self.reachable(self[id].way.parts())).collect();
        for (id, own) in new.clone().zip(&below) {
            let is_mutual = |(other, theirs): &(RecipeId, &std::collections::BTreeSet<_>)| {
                own.contains(other) && theirs.contains(&id)
            };
            self.all[id.0].cycle = new.clone().zip(&below).find(is_mutual).map(|(first, _)| first);
        }
        for id in new {
            let mut way = std::mem::replace(&mut self.all[id.0].way, Way::Scalar);
            let has_values = |form: &Form| self.form_height(form).is_some();
            match &mut way {
                Way::Forms { forms, shallow, .. } => {
                    let is_deep = |form: &Form| {
                        form.parts
                            .iter()
                            .any(|it| self.recurses(id, it.recipe) && self[it.recipe].height >= self[id].height)
                    };
                    forms.retain(has_values);
                    forms.sort_by_key(is_deep);
                    *shallow = forms.iter().filter(|form| !is_deep(form)).count();
                }
                Way::Built { origins, steps, .. } => {
                    origins.retain(has_values);
                    steps.retain(has_values);
                }
                _ => {}
            }
            self.all[id.0].way = way;
        }
    }

    /// Works a height out afresh, and says whether it changed.
    fn lower_height(&mut self, id: RecipeId) -> bool {
        let height = match &self[id].way {
            Way::Scalar | Way::Size | Way::Opaque | Way::Text | Way::Sequence(_) => Some(0),
            Way::Array(inner) | Way::Reference(inner) => self[*inner].height.map(|height| height + 1),
            Way::Supplied(form) => self.form_height(form),
            Way::Forms { forms, .. } | Way::Built { origins: forms, .. } => {
                forms.iter().filter_map(|form| self.form_height(form)).min()
            }
        };
        std::mem::replace(&mut self.all[id.0].height, height) != height
    }

    fn form_height(&self, form: &Form) -> Option<u32> {
        form.parts.iter().try_fold(0, |height, part| Some(height.max(self[part.recipe].height? + 1)))
    }
}

impl Way {
    pub(super) fn one_of(forms: impl IntoIterator<Item = Form>) -> Way {
        Way::Forms { forms: forms.into_iter().collect(), shallow: 0, is_apart: false }
    }

    /// For alternatives so unlike that merging them would only make harder queries.
    pub(super) fn each_of(forms: impl IntoIterator<Item = Form>) -> Way {
        Way::Forms { forms: forms.into_iter().collect(), shallow: 0, is_apart: true }
    }

    fn parts(&self) -> Vec<RecipeId> {
        let of = |forms: &[Form]| forms.iter().flat_map(|form| &form.parts).map(|part| part.recipe).collect::<Vec<_>>();
        match self {
            Way::Scalar | Way::Size | Way::Opaque | Way::Text => Vec::new(),
            Way::Sequence(inner) | Way::Array(inner) | Way::Reference(inner) => vec![*inner],
            Way::Forms { forms, .. } => of(forms),
            Way::Supplied(form) => of(std::slice::from_ref(form)),
            Way::Built { origins, steps, .. } => [of(origins), of(steps)].concat(),
        }
    }
}

impl Form {
    /// A form whose code is its text.
    pub(super) fn new(text: impl Into<String>, parts: impl IntoIterator<Item = Part>) -> Form {
        let text = text.into();
        Form { code: text.replace('~', ""), text, parts: parts.into_iter().collect(), ..Form::default() }
    }

    pub(super) fn with_code(self, code: impl Into<String>) -> Form {
        Form { code: code.into(), ..self }
    }

    pub(super) fn with_types(self, types: impl IntoIterator<Item = Ty>) -> Form {
        Form { types: types.into_iter().collect(), ..self }
    }

    /// Fills the holes of the form's code or text.
    pub(crate) fn fill(&self, template: &str, krate: &Crate, style: Style, holes: &Holes) -> String {
        let template = krate.shorten(template, style);
        let (mut filled, mut rest) = (String::new(), template.as_str());
        while let Some(start) = rest.find(['$', '#', '@', '~']) {
            filled += &rest[..start];
            let (sign, after) = rest[start..].split_at(1);
            let digits = after.find(|character: char| !character.is_ascii_digit()).unwrap_or(after.len());
            rest = &after[digits..];
            match (sign, after[..digits].parse::<usize>()) {
                ("$", Ok(index)) => filled += &holes.parts[index],
                ("#", Ok(index)) => filled += &krate.spell(&self.types[index], style),
                ("@", Ok(index)) => filled += &krate.spell_as_expression(&self.types[index], style),
                ("~", _) => filled += holes.turbofish,
                ("$", _) => {
                    filled += holes.value;
                    rest = &rest[1..];
                }
                _ => filled += sign,
            }
        }
        filled + rest
    }
}

/// What goes in the holes of a [`Form`], other than its types.
pub(crate) struct Holes<'a> {
    pub(crate) parts: &'a [String],
    pub(crate) value: &'a str,
    pub(crate) turbofish: &'a str,
}
