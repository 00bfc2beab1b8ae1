//! Hashes of all that a symbol can reach, for caching what was worked out about it.
//!
//! A definition is hashed as text, without the numbers that shift when other code changes. Its references are then
//! replaced by their targets' fingerprints, callees first. A cycle is hashed whole, as a graph.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::{Kind, line_end};
use crate::program::demangle;
use crate::reader::Cursor;
use crate::source::Node;
use crate::{Module, Program, Symbol};

type Digest = [u8; 32];

/// Types and scopes are hashed by recursion. Deeper ones are wrong, and no reader follows them this far.
const MAX_DEPTH: u32 = 1000;

#[derive(Default)]
pub(crate) struct Fingerprints(Mutex<Memo>);

#[derive(Default)]
struct Memo {
    finished: FxHashMap<Symbol, Digest>,
    /// By module and metadata number.
    places: FxHashMap<(usize, u32), Digest>,
    /// By module and the address of the type's text.
    types: FxHashMap<(usize, usize), Digest>,
}

/// A definition apart from what it refers to.
struct Outline {
    digest: Digest,
    /// In the order of the text, with repeats.
    references: Vec<Symbol>,
}

impl Program {
    /// A hash of every function and global that `entry` can reach, with their source lines.
    ///
    /// It does not depend on other code, nor on the numbering of symbols, metadata, attributes or unnamed constants.
    pub fn fingerprint(&self, entry: Symbol) -> [u8; 32] {
        let mut memo = self.fingerprints.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !memo.finished.contains_key(&entry) {
            memo.search(self, entry);
        }
        memo.finished[&entry]
    }

    /// The symbols that the fingerprint of `entry` covers. It goes by the text, so inlining hides none.
    pub fn reachable(&self, entry: Symbol) -> Vec<Symbol> {
        let mut memo = self.fingerprints.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut pending, mut seen) = (vec![entry], FxHashSet::default());
        while let Some(symbol) = pending.pop() {
            if seen.insert(symbol) {
                pending.extend(memo.outline(self, symbol).references);
            }
        }
        seen.into_iter().collect()
    }
}

impl Memo {
    /// Tarjan's search for strongly connected components, with an explicit stack.
    fn search(&mut self, program: &Program, root: Symbol) {
        struct Visit {
            position: usize,
            next_reference: usize,
            lowest: usize,
        }
        let visit = |position| Visit { position, next_reference: 0, lowest: position };
        let mut open = vec![(root, self.outline(program, root))];
        let mut positions = FxHashMap::from_iter([(root, 0)]);
        let mut visits = vec![visit(0)];
        while let Some(current) = visits.last_mut() {
            if let Some(&target) = open[current.position].1.references.get(current.next_reference) {
                current.next_reference += 1;
                if self.finished.contains_key(&target) {
                    continue;
                } else if let Some(&position) = positions.get(&target) {
                    current.lowest = current.lowest.min(position);
                } else {
                    positions.insert(target, open.len());
                    visits.push(visit(open.len()));
                    open.push((target, self.outline(program, target)));
                }
                continue;
            }
            let Visit { position, lowest, .. } = *current;
            visits.pop();
            if lowest == position {
                self.finish_cycle(&open.drain(position..).collect());
            } else if let Some(caller) = visits.last_mut() {
                caller.lowest = caller.lowest.min(lowest);
            }
        }
    }

    /// Members are numbered as they are met from the one with the least digest, wherever the search came in.
    fn finish_cycle(&mut self, cycle: &FxHashMap<Symbol, Outline>) {
        let first = cycle.iter().map(|(&symbol, outline)| (outline.digest, symbol)).min();
        let mut order = Vec::from_iter(first.map(|(_, symbol)| symbol));
        let mut numbers = FxHashMap::from_iter(order.iter().map(|&symbol| (symbol, 0)));
        let mut graph = blake3::Hasher::new();
        for next in 0..cycle.len() {
            let outline = &cycle[&order[next]];
            graph.update(&outline.digest);
            for target in &outline.references {
                if let Some(fingerprint) = self.finished.get(target) {
                    graph.update(b"outside").update(fingerprint);
                    continue;
                }
                let number = *numbers.entry(*target).or_insert_with(|| {
                    order.push(*target);
                    order.len() - 1
                });
                graph.update(b"inside").update(&number.to_le_bytes());
            }
        }
        let graph = graph.finalize();
        for (number, symbol) in order.into_iter().enumerate() {
            self.finished.insert(symbol, blake3::keyed_hash(graph.as_bytes(), &number.to_le_bytes()).into());
        }
    }

    fn outline(&mut self, program: &Program, symbol: Symbol) -> Outline {
        let (module, entry) = program.entry(symbol);
        let text = module.text_of(entry);
        let name = match entry.kind {
            // The mangled name holds counters, which tell apart only what the text does too.
            Kind::Function => program.demangled(symbol),
            Kind::Global if is_unnamed_constant(text) => String::new(),
            _ => program.name(symbol).to_owned(),
        };
        let mut normal = Normal { program, module, module_number: program.module_number(symbol), memo: self };
        let mut bytes = vec![entry.kind as u8, entry.is_out_of_line.into(), module.index.wide_align as u8];
        bytes.extend(name.bytes().chain([0]));
        let mut references = Vec::new();
        if entry.kind.is_definition() {
            normal.write(text, &mut bytes, &mut references, 0);
        }
        Outline { digest: blake3::hash(&bytes).into(), references }
    }
}

/// Only the contents of such a global have meaning, and its name is a counter.
fn is_unnamed_constant(text: &[u8]) -> bool {
    let mut cursor = Cursor::new(text);
    cursor.eat_word(b"private") && cursor.eat_word(b"unnamed_addr") && cursor.eat_word(b"constant")
}

/// Rewrites the text of one module into a form that has no shifting number.
struct Normal<'a> {
    program: &'a Program,
    module: &'a Module,
    module_number: usize,
    memo: &'a mut Memo,
}

impl Normal<'_> {
    fn write(&mut self, text: &[u8], out: &mut Vec<u8>, references: &mut Vec<Symbol>, depth: u32) {
        let mut cursor = Cursor::new(text);
        while let Some(length) = cursor.rest().iter().position(|byte| b"\"@%!#;".contains(byte)) {
            out.extend(&cursor.rest()[..=length]);
            let start = cursor.at + length + 1;
            cursor.at = start;
            match text[start - 1] {
                b'"' => {
                    cursor.at = memchr::memchr(b'"', cursor.rest()).map_or(text.len(), |length| start + length + 1);
                    out.extend(&text[start..cursor.at]);
                }
                b'@' => {
                    match cursor.bare_name().ok().and_then(|name| self.program.resolve_in(self.module_number, name)) {
                        Some(symbol) => references.push(symbol),
                        None => out.extend(b"?".iter().chain(&text[start..cursor.at])),
                    }
                }
                b'%' => {
                    let definition = cursor.bare_name().ok().and_then(|name| self.module.find_type(name));
                    out.extend(&text[start..cursor.at]);
                    out.extend(definition.map(|definition| self.named_type(definition, depth)).iter().flatten());
                }
                b'!' => match cursor.number().ok().and_then(|number| number.try_into().ok()) {
                    Some(number) => out.extend(self.place(number, 0)),
                    None => cursor.at = start,
                },
                // An attribute group counts through the index.
                b'#' if cursor.number().is_ok() => {}
                // Comments and debug records are not read.
                _ => cursor.at = line_end(text, start),
            }
        }
        out.extend(cursor.rest());
    }

    fn named_type(&mut self, definition: &[u8], depth: u32) -> Digest {
        let key = (self.module_number, definition.as_ptr() as usize);
        if depth < MAX_DEPTH && !self.memo.types.contains_key(&key) {
            // This ends the search of a type that holds itself.
            self.memo.types.insert(key, Digest::default());
            let mut bytes = Vec::new();
            self.write(definition, &mut bytes, &mut Vec::new(), depth + 1);
            self.memo.types.insert(key, blake3::hash(&bytes).into());
        }
        self.memo.types.get(&key).copied().unwrap_or_default()
    }

    /// What [`Program::frames`] can learn from a location or scope. No other metadata is read.
    fn place(&mut self, number: u32, depth: u32) -> Digest {
        let key = (self.module_number, number);
        if let Some(&digest) = self.memo.places.get(&key) {
            return digest;
        }
        let Some(node) = Node::find(self.module, number).filter(|_| depth < MAX_DEPTH) else {
            return Digest::default();
        };
        self.memo.places.insert(key, Digest::default());
        let mut bytes = Vec::new();
        if node.kind == b"DILocation" {
            let position = [node.number(b"line"), node.number(b"column")];
            bytes.extend(position.into_iter().flat_map(|number| number.unwrap_or(0).to_le_bytes()));
        } else {
            bytes.extend(node.child(b"file").and_then(|file| file.path()).unwrap_or_default().bytes().chain([0]));
        }
        if node.kind == b"DISubprogram" {
            let name = node.string(b"linkageName").map(|name| demangle(&name)).or_else(|| node.string(b"name"));
            bytes.extend(name.unwrap_or_default().bytes());
        } else {
            for outer in [node.reference(b"scope"), node.reference(b"inlinedAt")] {
                bytes.extend(outer.map(|outer| self.place(outer, depth + 1)).unwrap_or_default());
            }
        }
        let digest = blake3::hash(&bytes).into();
        self.memo.places.insert(key, digest);
        digest
    }
}
