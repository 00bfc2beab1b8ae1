//! Where instructions came from. Debug metadata is parsed only when someone asks.

use crate::program::demangle;
use crate::reader::{Cursor, unescape};
use crate::{Module, Program, Symbol, bottom_up};

/// A place in a function, or in code that was inlined into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub(crate) function: Symbol,
    pub(crate) place: Place,
}

/// A function without debug information has an empty file and line 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFrame {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub function: String,
}

/// An index into a function's [`Places`].
pub(crate) type Place = u32;

/// Place 0 is the function as a whole. Its own debug locations follow, and then a range for each inlined call, so that
/// inlining only has to add a number to the callee's places.
#[derive(Clone, Default)]
pub(crate) struct Places {
    /// The metadata number of each of the function's own places, from 1.
    own: Vec<u32>,
    inlined: Vec<Inlined>,
    inlined_count: u32,
}

#[derive(Clone)]
struct Inlined {
    first: Place,
    callee: Symbol,
    call: Place,
}

/// Metadata may be wrong, so no chain in it is followed further than this.
const MAX_CHAIN: usize = 1000;

impl Program {
    /// Innermost first, through both the compiler's inlining and ours.
    pub fn frames(&self, location: Location) -> Vec<SourceFrame> {
        let Location { mut function, mut place } = location;
        let mut calls = Vec::new();
        while let Ok(finished) = bottom_up::finished(self, function) {
            let places = &finished.places;
            let inlined = places.inlined[..places.inlined.partition_point(|inlined| inlined.first <= place)].last();
            let own = inlined.map_or(place, |inlined| inlined.call);
            calls.push((function, own.checked_sub(1).and_then(|index| places.own.get(index as usize).copied())));
            let Some(inlined) = inlined else { break };
            (function, place) = (inlined.callee, place - inlined.first);
        }
        let mut frames = Vec::new();
        for (function, node) in calls.into_iter().rev() {
            let before = frames.len();
            push_frames(self.entry(function).0, node, &mut frames);
            if frames.len() == before {
                frames.push(SourceFrame { function: self.demangled(function), ..SourceFrame::default() });
            }
        }
        frames
    }
}

impl Places {
    /// Must come before any inlining.
    pub fn add_own(&mut self, metadata: u32) -> Place {
        self.own.push(metadata);
        self.own.len() as Place
    }

    /// Gives what to add to the callee's places, unless the numbers have run out.
    pub fn add_inlined(&mut self, callee: Symbol, places: &Places, call: Place) -> Option<Place> {
        let first = self.count();
        first.checked_add(places.count())?;
        self.inlined_count += places.count();
        self.inlined.push(Inlined { first, callee, call });
        Some(first)
    }

    fn count(&self) -> u32 {
        1 + self.own.len() as u32 + self.inlined_count
    }
}

fn push_frames(module: &Module, location: Option<u32>, frames: &mut Vec<SourceFrame>) {
    let first = location.and_then(|number| Node::find(module, number));
    for location in std::iter::successors(first, |node| node.child(b"inlinedAt")).take(MAX_CHAIN) {
        let scopes = || std::iter::successors(location.child(b"scope"), |node| node.child(b"scope")).take(MAX_CHAIN);
        let file = scopes().find_map(|scope| scope.child(b"file")).and_then(|file| file.path());
        let function = scopes().find(|scope| scope.kind == b"DISubprogram").and_then(|function| {
            function.string(b"linkageName").map(|name| demangle(&name)).or_else(|| function.string(b"name"))
        });
        frames.push(SourceFrame {
            file: file.unwrap_or_default(),
            line: location.number(b"line").unwrap_or(0),
            column: location.number(b"column").unwrap_or(0),
            function: function.unwrap_or_default(),
        });
    }
}

/// A node of the form `!Kind(name: value, ...)`.
#[derive(Clone, Copy)]
pub(crate) struct Node<'m> {
    module: &'m Module,
    pub kind: &'m [u8],
    fields: Cursor<'m>,
}

impl<'m> Node<'m> {
    pub fn find(module: &'m Module, number: u32) -> Option<Node<'m>> {
        let mut fields = Cursor::new(module.find_metadata(number)?);
        fields.eat_word(b"distinct");
        let kind = fields.name(b'!').ok()?;
        fields.eat(b'(').then_some(Node { module, kind, fields })
    }

    /// A file's name as the compiler shows it. rustc splits an absolute one at its working folder, and std's at a
    /// made-up one, so those are joined again.
    pub fn path(&self) -> Option<String> {
        let name = self.string(b"filename")?;
        Some(match self.string(b"directory") {
            Some(folder) if folder.starts_with('/') && !name.starts_with('/') => {
                format!("{}/{name}", folder.trim_end_matches('/'))
            }
            _ => name,
        })
    }

    pub fn child(&self, name: &[u8]) -> Option<Node<'m>> {
        Node::find(self.module, self.reference(name)?)
    }

    pub fn reference(&self, name: &[u8]) -> Option<u32> {
        let mut value = self.field(name)?;
        value.expect(b'!').ok()?;
        value.number().ok()?.try_into().ok()
    }

    pub fn number(&self, name: &[u8]) -> Option<u32> {
        self.field(name)?.number().ok()?.try_into().ok()
    }

    pub fn string(&self, name: &[u8]) -> Option<String> {
        let bytes = unescape(self.field(name)?.quoted().ok()?).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn field(&self, name: &[u8]) -> Option<Cursor<'m>> {
        let mut cursor = self.fields;
        loop {
            if cursor.word() == name && cursor.eat(b':') {
                return Some(cursor);
            }
            while !cursor.eat(b',') {
                match cursor.peek()? {
                    b'"' => drop(cursor.quoted().ok()?),
                    _ => cursor.at += 1,
                }
            }
        }
    }
}
