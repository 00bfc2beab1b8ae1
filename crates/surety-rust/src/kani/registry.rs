//! Reads the statics that describe harnesses out of a crate's IR. `kani/library/internal.rs` has their layout.

use super::mentions::{PATH, PROBLEM};
use super::names::{segments, without_shim};
use crate::Error;
use std::sync::Arc;
use surety_ir::{Definition, Module, Program, Symbol};

const STATIC: &str = "__SURETY_HARNESS";
const WORD: u64 = 8;

#[derive(Clone, Debug)]
pub struct Harness {
    /// Its path in the crate.
    pub name: String,
    pub file: String,
    pub line: u32,
    /// The line and the column just past its body, unless a macro wrote it.
    pub end: Option<(usize, usize)>,
    pub is_async: bool,
    /// The name of the function that runs it.
    pub symbol: String,
    /// The argument of `#[kani::unwind]`.
    pub unwind: Option<u32>,
    pub should_panic: bool,
    /// What rustc says of a part of the dialect that the harness uses and we lack.
    pub refusal: Option<String>,
    /// Names its file of mentions.
    pub(super) key: String,
    pub(super) mentions: Vec<Mention>,
    /// How many closures it is written in.
    closures: usize,
}

/// A function that an attribute names.
#[derive(Clone, Debug)]
pub(super) struct Mention {
    /// A stub's is one more than its original's, and is shared by the lines that are about it.
    pub index: usize,
    pub role: Role,
    /// The path as it is written, or for an instance the name of the original's.
    pub subject: String,
    pub found: Found,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// `proof_for_contract`.
    Prove,
    /// `stub_verified`.
    Replace,
    Original,
    Stub,
    /// The check that a stub has its original's signature.
    Alike,
    /// A generic stub, at the arguments of one instance of its original.
    Instance,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Found {
    /// By its demangled name.
    Function(String),
    /// By rustc's path for it, since it is generic or private.
    Path(String),
    /// With rustc's complaint.
    Problem(String),
    Nothing,
}

impl Harness {
    /// The functions whose contracts it checks, as they are written.
    pub fn contracts(&self) -> impl Iterator<Item = &str> {
        self.in_role(Role::Prove).map(|mention| mention.subject.as_str())
    }

    pub fn has_stubs(&self) -> bool {
        self.in_role(Role::Stub).next().is_some()
    }

    /// What copies of one text share.
    fn digest(&self) -> Option<&str> {
        self.key.split('-').next()
    }

    /// The body of a `const fn` with a contract is compiled again within closures, with any harnesses in it. Those
    /// that a macro stamps into unnamed scopes also share a name and a text, and are no copies.
    fn is_copy_of(&self, other: &Harness) -> bool {
        self.closures > other.closures && self.name == other.name && self.digest() == other.digest()
    }

    pub(super) fn in_role(&self, role: Role) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(move |mention| mention.role == role)
    }
}

/// In the order of their files and lines.
pub(super) fn harnesses(module: &Arc<Module>) -> Result<Vec<Harness>, Error> {
    // Linked with nothing, a name cannot lead on to another through an alias.
    let program = Program::unoptimised(vec![module.clone()]);
    let statics = (0..program.symbol_count()).map(Symbol).filter(|&symbol| program.name(symbol).ends_with(STATIC));
    let read = |symbol| {
        let harness = Address { program: &program, symbol, offset: 0 }.harness();
        harness.ok_or_else(|| Error::Internal(format!("cannot read the harness at {}", program.demangled(symbol))))
    };
    let mut harnesses = statics.map(read).collect::<Result<Vec<_>, _>>()?;
    harnesses.sort_by(|a, b| (&a.file, a.line, &a.name, &a.symbol).cmp(&(&b.file, b.line, &b.name, &b.symbol)));
    Ok(harnesses.iter().filter(|it| !harnesses.iter().any(|other| it.is_copy_of(other))).cloned().collect())
}

#[derive(Clone, Copy)]
struct Address<'p> {
    program: &'p Program,
    symbol: Symbol,
    offset: u64,
}

impl<'p> Address<'p> {
    fn harness(self) -> Option<Harness> {
        let description = self.text(2)?;
        let field = |key: &str| description.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' '));
        let mention = |index| self.pointer(4)?.after(3 * index).mention();
        let path = self.program.demangled(self.symbol);
        let path = segments(&path);
        // The static lies in an unnamed constant beside the function.
        let modules = path.get(1..path.len().checked_sub(2)?)?.iter().filter(|segment| !segment.starts_with('{'));
        Some(Harness {
            name: modules.copied().chain([field("name")?]).collect::<Vec<_>>().join("::"),
            file: field("file")?.to_owned(),
            line: field("line")?.parse().ok()?,
            end: field("end")?.split_once(' ').and_then(|(line, column)| line.parse().ok().zip(column.parse().ok())),
            is_async: field("is_async")? == "true",
            symbol: self.program.name(self.pointer(0)?.symbol).to_owned(),
            unwind: self.word(1)?.checked_sub(1).map(|bound| bound.try_into().unwrap_or(u32::MAX)),
            should_panic: field("should_panic")? == "true",
            refusal: field("refusal").filter(|text| !text.is_empty()).map(str::to_owned),
            key: field("key")?.to_owned(),
            mentions: (0..self.word(5)?).map(mention).collect::<Option<_>>()?,
            closures: path.iter().filter(|segment| segment.starts_with("{closure")).count(),
        })
    }

    fn mention(self) -> Option<Mention> {
        let text = self.text(0)?;
        let (label, found) = match (self.pointer(2), text.split_once(PATH), text.split_once(PROBLEM)) {
            (Some(function), ..) => (&text[..], Found::Function(self.program.demangled(function.symbol))),
            (_, Some((label, path)), _) => (label, Found::Path(path.to_owned())),
            (_, _, Some((label, problem))) => (label, Found::Problem(problem.to_owned())),
            _ => (&text[..], Found::Nothing),
        };
        let mut fields = label.splitn(3, ' ');
        let index = fields.next()?.parse().ok()?;
        let role = match fields.next()? {
            "prove" => Role::Prove,
            "replace" => Role::Replace,
            "original" => Role::Original,
            "stub" => Role::Stub,
            "alike" => Role::Alike,
            "instance" => Role::Instance,
            _ => return None,
        };
        // A stub is called through its shim, which gives it a caller's location.
        let found = match found {
            Found::Function(name) if !matches!(role, Role::Stub | Role::Instance) => {
                Found::Function(without_shim(&name).to_owned())
            }
            found => found,
        };
        Some(Mention { index, role, subject: fields.next()?.to_owned(), found })
    }

    fn after(self, words: u64) -> Address<'p> {
        Address { offset: self.offset + words * WORD, ..self }
    }

    fn bytes(self, count: u64) -> Option<Vec<u8>> {
        let Definition::Global(global) = self.program.definition(self.symbol) else { return None };
        let byte = |at| global.bytes.get(at as usize).copied().unwrap_or(0);
        (self.offset + count <= global.size).then(|| (self.offset..self.offset + count).map(byte).collect())
    }

    fn word(self, index: u64) -> Option<u64> {
        Some(u64::from_le_bytes(self.after(index).bytes(WORD)?.try_into().ok()?))
    }

    fn pointer(self, index: u64) -> Option<Address<'p>> {
        let Definition::Global(global) = self.program.definition(self.symbol) else { return None };
        let target = global.addresses.iter().find(|address| address.at == self.after(index).offset)?;
        Some(Address { symbol: target.symbol, offset: target.offset.try_into().ok()?, ..self })
    }

    fn text(self, index: u64) -> Option<String> {
        String::from_utf8(self.pointer(index)?.bytes(self.word(index + 1)?)?).ok()
    }
}
