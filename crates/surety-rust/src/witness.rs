//! Writes a harness's inputs as Rust source, from the journal of a native run.
//!
//! This reads the journal in the order that the code of [`generate`](crate::generate) draws from the hooks.

use crate::literal;
use crate::model::{Crate, SCALARS, Style, Ty};
use crate::plan::{Entry, Form, Holes, Part, Position, RecipeId, Recipes, Way};

/// The variable that holds a value while steps are applied to it.
const VALUE: &str = "value";

/// The call, as source to be read in the given style. None if the journal does not fit the harness.
pub(crate) fn call(krate: &Crate, recipes: &Recipes, entry: &Entry, journal: &[u128], style: Style) -> Option<String> {
    let mut reader = Reader { krate, recipes, style, journal: journal.iter() };
    reader.form(&entry.call, &Ty::UNIT, Place { position: Position::Coerced, is_static: false })
}

/// Each parameter and its value, for a person to read.
pub(crate) fn arguments(
    krate: &Crate,
    recipes: &Recipes,
    entry: &Entry,
    journal: &[u128],
) -> Option<Vec<(String, String)>> {
    let mut reader = Reader { krate, recipes, style: Style::Short, journal: journal.iter() };
    let argument = |(name, part): (&String, &Part)| {
        let position = if part.position == Position::Closure { Position::Closure } else { Position::Coerced };
        Some((name.clone(), reader.value(part.recipe, Place { position, is_static: false })?.text))
    };
    entry.names.iter().zip(&entry.call.parts).map(argument).collect()
}

/// The values that generators made one after another, for a person to read.
pub(crate) fn values(krate: &Crate, recipes: &Recipes, made: &[RecipeId], journal: &[u128]) -> Option<Vec<String>> {
    let mut reader = Reader { krate, recipes, style: Style::Short, journal: journal.iter() };
    let place = Place { position: Position::Coerced, is_static: false };
    made.iter().map(|&recipe| Some(reader.value(recipe, place)?.text)).collect()
}

struct Reader<'a> {
    krate: &'a Crate,
    recipes: &'a Recipes,
    style: Style,
    journal: std::slice::Iter<'a, u128>,
}

#[derive(Clone, Copy)]
struct Place {
    position: Position,
    /// The value outlives the statement, so it must not borrow from a temporary.
    is_static: bool,
}

struct Value {
    text: String,
    /// It is made of literals alone, so a shared reference to it is `'static`.
    is_constant: bool,
    /// Its value, if it is a byte.
    byte: Option<u8>,
}

impl Place {
    fn is_exact(self) -> bool {
        matches!(self.position, Position::Exact | Position::Receiver | Position::Closure)
    }

    /// The place of something directly within a value here.
    fn inner(self) -> Place {
        Place { position: if self.is_exact() { Position::Exact } else { Position::Inferred }, ..self }
    }
}

impl Value {
    fn computed(text: String) -> Value {
        Value { text, is_constant: false, byte: None }
    }

    fn constant(text: String) -> Value {
        Value { text, is_constant: true, byte: None }
    }
}

impl Reader<'_> {
    fn next(&mut self) -> Option<u128> {
        self.journal.next().copied()
    }

    fn count(&mut self) -> Option<usize> {
        self.next()?.try_into().ok()
    }

    fn value(&mut self, id: RecipeId, place: Place) -> Option<Value> {
        let mut value = self.bare_value(id, place)?;
        if place.position == Position::Receiver && value.text.starts_with(['{', '-', '&', '*']) {
            value.text = format!("({})", value.text);
        }
        Some(value)
    }

    fn bare_value(&mut self, id: RecipeId, place: Place) -> Option<Value> {
        let (recipes, recipe) = (self.recipes, &self.recipes[id]);
        match &recipe.way {
            Way::Scalar => self.scalar(if let Ty::Primitive(name) = recipe.ty { name } else { return None }, place),
            Way::Size => {
                let length = self.scalar(&self.krate.spell(&recipe.ty, Style::Short), place);
                self.next().and(length)
            }
            Way::Opaque => {
                let name = SCALARS.get(self.count()?)?;
                self.scalar(name, place)
            }
            Way::Text => self.text(&recipe.ty, place),
            Way::Sequence(element) => {
                let is_empty =
                    recipes.recurses(id, *element) && self.next()? == 0 || recipes[*element].height.is_none();
                let (length, room) = if is_empty { (0, 0) } else { (self.count()?, self.count()?) };
                let mut elements =
                    self.elements(*element, if recipes.may_refuse(*element) { length } else { room }, place)?;
                elements.truncate(length);
                Some(self.sequence(&recipe.ty, &recipes[*element].ty, &elements, place))
            }
            Way::Array(element) => {
                let length = self.count()?;
                let elements = self.elements(*element, length, place)?;
                Some(self.array(&recipes[*element].ty, &elements, place))
            }
            Way::Reference(inner) if place.position == Position::Receiver && !place.is_static => {
                self.bare_value(*inner, place)
            }
            Way::Reference(inner) => {
                let inner = self.value(*inner, place.inner())?;
                Some(self.borrowed(&recipe.ty, inner, place))
            }
            Way::Supplied(form) => {
                let call = self.form(form, &recipe.ty, place)?;
                Some(Value::computed(call + ["", ".unwrap()", ".ok().unwrap()"].get(self.count()?)?))
            }
            Way::Forms { forms, shallow, .. } => {
                if *shallow < forms.len() {
                    self.next()?;
                }
                let form = self.pick(forms)?;
                let text = self.form(form, &recipe.ty, place)?;
                let closure = text.split_once("Box::new(").and_then(|(_, rest)| rest.strip_suffix(')'));
                Some(Value::computed(match (form.is_coerced, place.position, closure) {
                    (true, Position::Closure, Some(closure)) if form.text.contains("new(|") => closure.to_owned(),
                    (false, ..) | (_, Position::Coerced, _) => text,
                    _ => format!("({text} as {})", self.krate.spell(&recipe.ty, self.style)),
                }))
            }
            Way::Built { origins, steps, .. } => self.built(&recipe.ty, origins, steps, place),
        }
    }

    fn built(&mut self, ty: &Ty, origins: &[Form], steps: &[Form], place: Place) -> Option<Value> {
        let mut count = 0;
        // With no steps, the one entry is the refusal that marks the result as bounded.
        while self.next()? == 1 && !steps.is_empty() && self.next()? == 1 {
            count += 1;
        }
        let borrows = ty
            .walk()
            .any(|it| it.as_local().map_or(matches!(it, Ty::Reference { .. }), |(it, _)| self.krate[it].lifetimes > 0));
        let place = Place { is_static: place.is_static || borrows && count > 0, ..place };
        let origin = self.pick(origins)?;
        let origin = self.form(origin, ty, place)?;
        let mut statements = Vec::new();
        for _ in 0..count {
            let step = self.pick(steps)?;
            statements.push(self.form(step, ty, place)?);
        }
        let chained = format!("{VALUE} = {VALUE}");
        let chain = statements.iter().map(|it| it.strip_prefix(&chained).filter(|rest| rest.starts_with('.')));
        Some(Value::computed(match chain.collect::<Option<String>>() {
            Some(chain) => origin + &chain,
            None => format!("{{ let mut {VALUE} = {origin}; {}; {VALUE} }}", statements.join("; ")),
        }))
    }

    fn pick<'f>(&mut self, forms: &'f [Form]) -> Option<&'f Form> {
        forms.get(if forms.len() == 1 { 0 } else { self.count()? })
    }

    fn form(&mut self, form: &Form, ty: &Ty, place: Place) -> Option<String> {
        let mut parts = Vec::new();
        for part in &form.parts {
            let position = match part.position {
                Position::Inherited if form.text == "$0" => place.position,
                Position::Inherited if form.text.contains('~') => Position::Inferred,
                Position::Inherited => place.inner().position,
                position => position,
            };
            parts.push(self.value(part.recipe, Place { position, is_static: place.is_static || part.is_static })?.text);
        }
        let turbofish = match ty {
            Ty::Named(_, arguments) if place.is_exact() && !arguments.is_empty() => {
                format!("::<{}>", self.krate.spell_all(arguments, self.style))
            }
            _ => String::new(),
        };
        Some(form.fill(
            &form.text,
            self.krate,
            self.style,
            &Holes { parts: &parts, value: VALUE, turbofish: &turbofish },
        ))
    }

    fn scalar(&mut self, name: &str, place: Place) -> Option<Value> {
        let bits = self.next()?;
        let text = literal::scalar(name, bits, place.is_exact());
        Some(Value { is_constant: !text.contains('('), text, byte: (name == "u8").then_some(bits as u8) })
    }

    fn text(&mut self, ty: &Ty, place: Place) -> Option<Value> {
        let (length, room) = (self.count()?, self.count()?);
        let bytes = (0..room).map(|_| Some(self.next()? as u8)).collect::<Option<Vec<u8>>>()?;
        let text = format!("{:?}", std::str::from_utf8(bytes.get(..length)?).ok()?);
        let string = self.std("std::string::String");
        Some(match ty {
            Ty::Reference { is_mutable: false, .. } => Value::constant(text),
            Ty::Reference { .. } if place.is_static => Value::computed(format!("{string}::from({text}).leak()")),
            Ty::Reference { .. } => Value::computed(format!("{string}::from({text}).as_mut_str()")),
            _ if length == 0 => Value::computed(format!("{string}::new()")),
            _ => Value::computed(format!("{string}::from({text})")),
        })
    }

    fn elements(&mut self, element: RecipeId, count: usize, place: Place) -> Option<Vec<Value>> {
        // The first element settles the type of the others.
        let later = Place { position: Position::Inferred, ..place };
        (0..count).map(|index| self.value(element, if index == 0 { place.inner() } else { later })).collect()
    }

    fn array(&self, element: &Ty, elements: &[Value], place: Place) -> Value {
        let is_constant = elements.iter().all(|element| element.is_constant);
        let text = match elements {
            [] if place.is_exact() => format!("([] as [{}; 0])", self.krate.spell(element, self.style)),
            [first, _, _, _, _, ..] if is_constant && elements.iter().all(|it| it.text == first.text) => {
                format!("[{}; {}]", first.text, elements.len())
            }
            _ => format!("[{}]", elements.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(", ")),
        };
        Value { text, is_constant, byte: None }
    }

    fn sequence(&self, ty: &Ty, element: &Ty, elements: &[Value], place: Place) -> Value {
        let array = self.array(element, elements, place);
        let Ty::Reference { is_mutable, .. } = ty else {
            return Value::computed(match elements {
                _ if place.position == Position::Elements => array.text,
                [] if place.is_exact() => format!("{}::new()", self.krate.spell_as_expression(ty, self.style)),
                _ => format!("vec!{}", array.text),
            });
        };
        let bytes = elements.iter().map(|element| element.byte).collect::<Option<Vec<u8>>>();
        let is_text =
            |bytes: &Vec<u8>| !is_mutable && 2 * bytes.iter().filter(|it| it.is_ascii_graphic()).count() > bytes.len();
        let reference = match bytes.filter(is_text) {
            Some(bytes) => Value::constant(literal::byte_string(&bytes)),
            None => self.borrowed(ty, array, place),
        };
        if place.position == Position::Coerced {
            return reference;
        }
        if elements.is_empty() {
            return Value::constant(format!(
                "({}[] as {})",
                if *is_mutable { "&mut " } else { "&" },
                self.krate.spell(ty, self.style)
            ));
        }
        let method = if *is_mutable { "as_mut_slice" } else { "as_slice" };
        Value::computed(match reference.text.strip_prefix("&mut ").or(reference.text.strip_prefix('&')) {
            Some(array) if !array.starts_with('*') => format!("{array}.{method}()"),
            Some(_) => format!("({}).{method}()", reference.text),
            None => format!("{}.{method}()", reference.text),
        })
    }

    /// A reference of the given type to a value.
    fn borrowed(&self, ty: &Ty, value: Value, place: Place) -> Value {
        let is_mutable = matches!(ty, Ty::Reference { is_mutable: true, .. });
        let (text, boxed) = (&value.text, self.std("std::boxed::Box"));
        match (is_mutable, place.is_static) {
            (false, _) if value.is_constant => Value::constant(format!("&{text}")),
            (false, false) => Value::computed(format!("&{text}")),
            (true, false) => Value::computed(format!("&mut {text}")),
            (false, true) => Value::computed(format!("&*{boxed}::leak({boxed}::new({text}))")),
            (true, true) => Value::computed(format!("{boxed}::leak({boxed}::new({text}))")),
        }
    }

    fn std(&self, path: &str) -> String {
        self.krate.shorten(path, self.style)
    }
}
