//! The symbolic values of variables, as the tapes from which the harness makes them.

use std::collections::HashMap;
use surety_clang::cpp::{Layout, Scalar};
use surety_term::{Range, Term, Terms};

/// A variable with more shapes than this is not tried.
const MOST_TAPES: usize = 20_000;
/// Nor is a set, map or list that is longer than this: each element of a set is compared with others as it is made.
const LONGEST_COLLECTION: u32 = 64;

#[derive(Clone, Debug, Default)]
pub struct Tape {
    /// Each is 64 bits wide.
    pub words: Vec<Term>,
    /// The terms that a solver may choose, lengths before what they govern.
    pub choices: Vec<(Choice, Term)>,
    /// The sum of the lengths that are fixed.
    pub size: u32,
    /// The greatest length that any container may have.
    pub longest: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Length { is_outer: bool },
    Scalar(Scalar),
}

/// The lengths that containers take.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lengths {
    /// Those of the outermost, with a tape for each.
    pub outer: Vec<u32>,
    /// The most of the others. A vector or string among them has a symbolic length, since each tape costs a run.
    pub inner: u32,
    /// If there is one, an outermost vector or string has a symbolic length up to this, and `inner` elements that are
    /// initialised. Such a tape is no value, and serves only for advice.
    pub loose_outer: Option<u32>,
}

/// Gives each place in a variable one term, whatever the lengths, so that cases share the solver's work.
#[derive(Default)]
pub struct Places(HashMap<Vec<u32>, u64>);

struct Builder<'b> {
    terms: &'b mut Terms,
    places: &'b mut Places,
    lengths: &'b Lengths,
}

impl Lengths {
    pub fn new(outer: impl IntoIterator<Item = u32>, inner: u32) -> Lengths {
        Lengths { outer: outer.into_iter().collect(), inner, loose_outer: None }
    }
}

impl Places {
    /// There are none if there would be too many.
    pub fn tapes(
        &mut self,
        terms: &mut Terms,
        variable: usize,
        layout: &Layout,
        lengths: &Lengths,
    ) -> Option<Vec<Tape>> {
        Builder { terms, places: self, lengths }.tapes(layout, &[variable as u32], Depth::Outer)
    }

    /// A term that is no part of any variable.
    pub fn spare(&mut self, terms: &mut Terms, name: [u32; 2], domain: Range) -> Term {
        self.term(terms, vec![u32::MAX, name[0], name[1]], domain)
    }

    fn term(&mut self, terms: &mut Terms, place: Vec<u32>, domain: Range) -> Term {
        let next = self.0.len() as u64;
        terms.variable(*self.0.entry(place).or_insert(next), domain)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Outer,
    Inner,
}

impl Builder<'_> {
    fn tapes(&mut self, layout: &Layout, place: &[u32], depth: Depth) -> Option<Vec<Tape>> {
        const CHARACTER: Layout = Layout::Scalar(Scalar::Character);
        let (element, has_length) = match layout {
            Layout::Scalar(scalar) => return Some(vec![self.scalar(*scalar, place)]),
            Layout::Product(parts) => return self.followed_by(Tape::default(), parts.iter(), place, depth),
            Layout::Optional(value) => {
                let [absent, present] = [0, 1].map(|count| Tape { longest: 0, ..self.header(&[count]) });
                return Some([vec![absent], self.followed_by(present, [&**value].into_iter(), place, depth)?].concat());
            }
            Layout::String => (&CHARACTER, true),
            Layout::Vector(element) => (&**element, true),
            Layout::Collection(element) => (&**element, false),
        };
        let headers: Vec<Tape> = match (depth, has_length) {
            (Depth::Outer, true) => match self.lengths.loose_outer {
                Some(most) => vec![self.loose_header(place, most, depth)],
                None => self.lengths.outer.iter().map(|&count| self.header(&[count, count])).collect(),
            },
            (Depth::Outer, false) => self.lengths.outer.iter().map(|&count| self.header(&[count])).collect(),
            (Depth::Inner, true) => vec![self.loose_header(place, self.lengths.inner, depth)],
            (Depth::Inner, false) => (0..=self.lengths.inner).map(|count| self.header(&[count])).collect(),
        };
        if !has_length && headers.iter().any(|header| header.longest > LONGEST_COLLECTION) {
            return None;
        }
        let mut all = Vec::new();
        for header in headers {
            let elements = std::iter::repeat_n(element, header.longest as usize);
            all.extend(self.followed_by(header, elements, place, Depth::Inner)?);
        }
        Some(all)
    }

    fn followed_by<'l>(
        &mut self,
        start: Tape,
        parts: impl Iterator<Item = &'l Layout>,
        place: &[u32],
        depth: Depth,
    ) -> Option<Vec<Tape>> {
        let mut tapes = vec![start];
        for (position, part) in (0..).zip(parts) {
            let endings = self.tapes(part, &[place, &[position]].concat(), depth)?;
            match &endings[..] {
                [only] => tapes.iter_mut().for_each(|tape| tape.append(only)),
                _ if tapes.len() * endings.len() > MOST_TAPES => return None,
                _ => tapes = tapes.iter().flat_map(|tape| endings.iter().map(|ending| tape.with(ending))).collect(),
            }
        }
        Some(tapes)
    }

    fn scalar(&mut self, scalar: Scalar, place: &[u32]) -> Tape {
        let term = self.places.term(self.terms, place.to_vec(), Range::full(scalar.bits()));
        let words = vec![self.terms.resize(term, 64)];
        Tape { words, choices: vec![(Choice::Scalar(scalar), term)], ..Tape::default() }
    }

    /// The first word is the count.
    fn header(&mut self, words: &[u32]) -> Tape {
        let constants = words.iter().map(|&word| self.terms.constant(64, word.into())).collect();
        Tape { words: constants, choices: Vec::new(), size: words[0], longest: words[0] }
    }

    fn loose_header(&mut self, place: &[u32], most: u32, depth: Depth) -> Tape {
        let count = self.lengths.inner.max(1).min(most);
        let length =
            self.places.term(self.terms, [place, &[u32::MAX, most]].concat(), Range::unsigned(64, 0, most.into()));
        let words = vec![self.terms.constant(64, count.into()), length];
        Tape {
            words,
            choices: vec![(Choice::Length { is_outer: depth == Depth::Outer }, length)],
            size: 0,
            longest: count,
        }
    }
}

impl Tape {
    fn append(&mut self, more: &Tape) {
        self.words.extend(&more.words);
        self.choices.extend(&more.choices);
        self.size += more.size;
        self.longest = self.longest.max(more.longest);
    }

    fn with(&self, more: &Tape) -> Tape {
        let mut both = self.clone();
        both.append(more);
        both
    }
}

/// How many containers a value has that are not within another.
pub fn outer_containers(layout: &Layout) -> u32 {
    match layout {
        Layout::Scalar(_) => 0,
        Layout::Optional(value) => outer_containers(value),
        Layout::Product(parts) => parts.iter().map(outer_containers).sum(),
        Layout::String | Layout::Vector(_) | Layout::Collection(_) => 1,
    }
}
