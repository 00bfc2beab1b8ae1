//! Tapes for native testing: every one if they are few, and otherwise random ones that favour edges.
//!
//! A tape is written in the order that the code of [`generate`](crate::generate) draws from the hooks.

use super::Pairs;
use super::types::{Scalar, array_length};
use crate::plan::{Form, RecipeId, Recipes, Way};

const EDGE_CHARACTERS: [char; 10] =
    ['\0', '\n', '\u{7f}', '\u{80}', 'é', '\u{7ff}', '\u{800}', '\u{ffff}', '\u{10000}', char::MAX];
const EDGE_FLOATS: [f64; 10] =
    [0.0, -0.0, 1.0, -1.0, 0.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, f64::MAX, 5e-324];
const SURROGATES: u128 = 0x800;

#[derive(Clone, Copy)]
pub struct CaseBounds {
    pub elements: u32,
    pub string_bytes: u32,
    pub depth: u32,
}

/// The inputs of one pair, one tape after another. The same bounds give the same tapes.
pub struct Cases<'a> {
    inputs: Vec<(&'a Recipes, RecipeId)>,
    bounds: CaseBounds,
    picker: Picker,
    tape: Vec<u128>,
    remaining: u64,
}

enum Picker {
    /// Each pick of the current tape with its number of alternatives, and how many of them have been made.
    Every { picks: Vec<(u128, u128)>, made: usize },
    /// The state of a SplitMix64 generator.
    Random(u64),
}

impl<'a> Cases<'a> {
    /// At most `most` tapes. There are none if the front end cannot tell what some input draws.
    pub fn new(pairs: &'a Pairs, number: usize, bounds: CaseBounds, most: u64) -> Option<Cases<'a>> {
        let made = &pairs.round.pairs[number].as_ref().ok()?.recipes;
        // Only one side has out-parameters, and they come last.
        let side = usize::from(made[1].len() > made[0].len());
        let inputs: Vec<_> = made[side].iter().map(|&recipe| (&pairs.round.recipes[side], recipe)).collect();
        let with = |picker| Cases { inputs: inputs.clone(), bounds, picker, tape: Vec::new(), remaining: most };
        let every = || with(Picker::Every { picks: Vec::new(), made: 0 });
        let is_drawable = |&(recipes, root): &(&Recipes, RecipeId)| {
            recipes.reachable([root]).into_iter().all(|id| match recipes[id].way {
                Way::Array(_) => array_length(&recipes[id].ty).is_some(),
                Way::Opaque => Scalar::of(&recipes[id].ty).is_some(),
                _ => true,
            })
        };
        inputs.iter().all(is_drawable).then(|| if every().are_few() { every() } else { with(Picker::Random(0)) })
    }

    /// Whether these are all the inputs within the bounds.
    pub fn are_exhaustive(&self) -> bool {
        matches!(self.picker, Picker::Every { .. })
    }

    fn are_few(mut self) -> bool {
        let most = self.remaining;
        self.remaining = u64::MAX;
        let is_small = |picker: &Picker| {
            let Picker::Every { picks, .. } = picker else { return false };
            picks.iter().all(|pick| pick.1 <= most.into())
        };
        (0..=most).any(|_| self.next().is_none() || !is_small(&self.picker)) && is_small(&self.picker)
    }

    fn value(&mut self, recipes: &Recipes, id: RecipeId, depth: u32) {
        let recipe = &recipes[id];
        match &recipe.way {
            Way::Scalar | Way::Opaque => Scalar::of(&recipe.ty).into_iter().for_each(|scalar| self.scalar(scalar)),
            Way::Size => drop(self.length()),
            Way::Text => self.text(),
            Way::Sequence(element) => {
                let is_empty =
                    recipes.recurses(id, *element) && !self.descend(depth) || recipes[*element].height.is_none();
                for _ in 0..if is_empty { 0 } else { self.length() } {
                    self.part(recipes, id, *element, depth);
                }
            }
            Way::Array(element) => {
                (0..array_length(&recipe.ty).unwrap_or(0)).for_each(|_| self.part(recipes, id, *element, depth));
            }
            Way::Reference(inner) => self.part(recipes, id, *inner, depth),
            Way::Supplied(form) => self.one_of(recipes, id, std::slice::from_ref(form), 1, depth),
            Way::Forms { forms, shallow, .. } => {
                let count = if *shallow < forms.len() && !self.descend(depth) { *shallow } else { forms.len() };
                self.one_of(recipes, id, forms, count, depth);
            }
            Way::Built { origins, steps, first_depth } => {
                let mut count = 0;
                if steps.is_empty() {
                    self.descend(u32::MAX);
                }
                while !steps.is_empty() && self.descend(first_depth + count) && self.choice(2) == 1 {
                    count += 1;
                }
                self.one_of(recipes, id, origins, origins.len(), depth);
                (0..count).for_each(|_| self.one_of(recipes, id, steps, steps.len(), depth));
            }
        }
    }

    fn one_of(&mut self, recipes: &Recipes, whole: RecipeId, forms: &[Form], count: usize, depth: u32) {
        let picked = if forms.len() == 1 { 0 } else { self.choice(count as u128) as usize };
        forms[picked].parts.iter().for_each(|part| self.part(recipes, whole, part.recipe, depth));
    }

    fn part(&mut self, recipes: &Recipes, whole: RecipeId, part: RecipeId, depth: u32) {
        let deeper = depth + u32::from(recipes[part].ty.as_local().is_some());
        self.value(recipes, part, if recipes.recurses(whole, part) { deeper } else { 0 });
    }

    fn scalar(&mut self, scalar: Scalar) {
        let value = match scalar {
            Scalar::Bool => self.picker.below(2),
            Scalar::Char => self.picker.character().into(),
            Scalar::Integer { bits, .. } => self.picker.integer(bits),
            Scalar::Float { bits } => self.picker.float(bits),
        };
        self.tape.push(value);
    }

    fn text(&mut self) {
        let mut text = String::new();
        for _ in 0..self.picker.below(u128::from(self.bounds.string_bytes) + 1) {
            let character = self.picker.character();
            text.extend(Some(character).filter(|it| text.len() + it.len_utf8() <= self.bounds.string_bytes as usize));
        }
        self.tape.extend([text.len() as u128; 2].into_iter().chain(text.bytes().map(u128::from)));
    }

    fn length(&mut self) -> u128 {
        let length = self.choice(u128::from(self.bounds.elements) + 1);
        self.tape.push(length);
        length
    }

    fn choice(&mut self, count: u128) -> u128 {
        let picked = self.picker.below(count);
        self.tape.push(picked);
        picked
    }

    fn descend(&mut self, depth: u32) -> bool {
        self.tape.push((depth < self.bounds.depth).into());
        depth < self.bounds.depth
    }
}

impl Iterator for Cases<'_> {
    type Item = Vec<u128>;

    fn next(&mut self) -> Option<Vec<u128>> {
        self.remaining = self.remaining.checked_sub(1)?;
        for index in 0..self.inputs.len() {
            let (recipes, id) = self.inputs[index];
            self.value(recipes, id, 0);
        }
        if !self.picker.advance() {
            self.remaining = 0;
        }
        Some(std::mem::take(&mut self.tape))
    }
}

impl Picker {
    /// Moves on to the next tape, as an odometer does. Gives whether there is one.
    fn advance(&mut self) -> bool {
        let Picker::Every { picks, made } = self else { return true };
        *made = 0;
        while picks.pop_if(|(picked, count)| *picked + 1 == *count).is_some() {}
        picks.last_mut().map(|pick| pick.0 += 1).is_some()
    }

    fn below(&mut self, count: u128) -> u128 {
        match self {
            Picker::Every { picks, made } => {
                picks.extend((*made == picks.len()).then_some((0, count)));
                *made += 1;
                picks[*made - 1].0
            }
            Picker::Random(state) => {
                *state = state.wrapping_add(0x9e3779b97f4a7c15);
                let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58476d1ce4e5b9);
                let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d049bb133111eb);
                u128::from(mixed ^ mixed >> 31) % count
            }
        }
    }

    fn integer(&mut self, bits: u32) -> u128 {
        if matches!(self, Picker::Every { .. }) {
            return self.below(1u128.checked_shl(bits).unwrap_or(u128::MAX));
        }
        let uniform = self.below(1 << 64) << 64 | self.below(1 << 64);
        let shift = self.below(bits.into());
        let value = match self.below(8) {
            0 => self.below(33).wrapping_sub(16),
            1 => (1u128 << shift).wrapping_add(self.below(5)).wrapping_sub(2),
            2 | 3 => uniform & ((1 << shift) - 1),
            4 => !(uniform & ((1 << shift) - 1)),
            _ => uniform,
        };
        value & u128::MAX >> (128 - bits)
    }

    fn float(&mut self, bits: u32) -> u128 {
        let float = match self {
            Picker::Every { .. } => return self.integer(bits),
            Picker::Random(_) => match self.below(8) {
                0 => EDGE_FLOATS[self.below(EDGE_FLOATS.len() as u128) as usize],
                1..=4 => f64::from(self.integer(32) as i32) / f64::from(1 << self.below(24)),
                _ => return self.integer(bits),
            },
        };
        if bits == 32 { (float as f32).to_bits().into() } else { float.to_bits().into() }
    }

    fn character(&mut self) -> char {
        let style = if matches!(self, Picker::Random(_)) { self.below(8) } else { 0 };
        let code = match style {
            0 => {
                let code = self.below(0x110000 - SURROGATES);
                if code < 0xd800 { code } else { code + SURROGATES }
            }
            1 => EDGE_CHARACTERS[self.below(EDGE_CHARACTERS.len() as u128) as usize].into(),
            2 | 3 => u128::from(b'0') + self.below(10),
            _ => self.below(128),
        };
        char::from_u32(code as u32).unwrap_or_default()
    }
}
