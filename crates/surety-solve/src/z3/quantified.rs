//! A path with its arrays and quantifiers, as bit-vectors.
//!
//! An array is a function for each width of read, and an operation with no counterpart is a function of its operands.
//! Any real input gives those functions a meaning, so a refutation stands.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use surety_term::{BinaryOp, Node, Term, Terms, TestOp, UnaryOp};

use crate::path::Path;
use crate::solver::Solver;

const MOST_STEPS: u32 = 20_000_000;
const EFFORT_PER_STEP: u64 = 5;
const MOST_TERMS: usize = 20_000;

/// What a variable stands for, which the other layers know nothing of.
#[derive(Clone, Copy)]
pub enum Meaning {
    Read { array: u32, offset: Term },
    Forall { bound: Term, body: Term },
}

struct Writer<'a> {
    terms: &'a Terms,
    meaning: &'a dyn Fn(Term) -> Option<Meaning>,
    text: String,
    /// Each term is a function of the bound variables that are free in it.
    parameters: FxHashMap<Term, Vec<Term>>,
    functions: FxHashSet<String>,
}

impl Solver {
    /// Whether Z3 shows that no input takes the path. A bound variable may occur only under its quantifier.
    pub fn refute_quantified(&mut self, terms: &Terms, path: &Path, meaning: &dyn Fn(Term) -> Option<Meaning>) -> bool {
        let writer = Writer {
            terms,
            meaning,
            text: String::new(),
            parameters: Default::default(),
            functions: Default::default(),
        };
        let output = writer
            .commands(path)
            .and_then(|commands| self.search.thorough.z3.run(commands, MOST_STEPS, EFFORT_PER_STEP));
        let is_refuted = output.is_some_and(|output| output.lines().next().map(str::trim) == Some("unsat"));
        if is_refuted {
            self.record(|recorder| recorder.unchecked(surety_certify::Part::Quantifiers));
        }
        is_refuted
    }
}

impl Writer<'_> {
    fn commands(mut self, path: &Path) -> Option<String> {
        let parts = self.parts(path)?;
        for &part in &parts {
            if let Some(Meaning::Forall { bound, .. }) = (self.meaning)(part) {
                self.parameters.insert(bound, vec![bound]);
            }
        }
        parts.into_iter().try_for_each(|part| self.define(part))?;
        for condition in path.conditions() {
            let is_closed = self.parameters[&condition].is_empty();
            writeln!(self.text, "(assert (= {} #b1))", is_closed.then(|| self.mention(condition))?).ok()?;
        }
        Some(self.text + "(check-sat)\n(get-info :rlimit)\n")
    }

    /// Operands first.
    fn parts(&self, path: &Path) -> Option<Vec<Term>> {
        let (mut pending, mut seen): (Vec<Term>, _) = (path.conditions().collect(), FxHashSet::default());
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                pending.extend(self.operands(term));
            }
        }
        let mut parts: Vec<Term> = seen.into_iter().collect();
        parts.sort_unstable();
        (parts.len() <= MOST_TERMS).then_some(parts)
    }

    fn operands(&self, term: Term) -> Vec<Term> {
        match (self.meaning)(term) {
            Some(Meaning::Read { offset: operand, .. } | Meaning::Forall { body: operand, .. }) => vec![operand],
            None => self.terms.node(term).operands().collect(),
        }
    }

    fn define(&mut self, term: Term) -> Option<()> {
        if self.parameters.contains_key(&term) {
            return Some(());
        }
        let operands = self.operands(term);
        let mut free: Vec<Term> = operands.iter().flat_map(|operand| &self.parameters[operand]).copied().collect();
        free.sort_unstable();
        free.dedup();
        let texts: Vec<String> = operands.iter().map(|&operand| self.mention(operand)).collect();
        let value = match (self.meaning)(term) {
            Some(Meaning::Forall { bound, .. }) => {
                free.retain(|&other| other != bound);
                bit(&format!("(forall ({}) (= {} #b1))", self.declaration(bound), texts[0]))
            }
            Some(Meaning::Read { array, .. }) => {
                self.apply(format!("a{array}_{}", self.terms.bits(term)), term, &operands)
            }
            None => self
                .operation(term, &texts)
                .unwrap_or_else(|| self.apply(format!("f{}", term.index()), term, &operands)),
        };
        let declarations: String = free.iter().map(|&bound| self.declaration(bound)).collect();
        writeln!(self.text, "(define-fun t{} ({declarations}) {} {value})", term.index(), self.sort(term)).ok()?;
        if operands.is_empty() && self.terms.as_constant(term).is_none() {
            let range = self.terms.range(term);
            let [low, high] = [range.min(), range.max()].map(|end| format!("(_ bv{end} {})", range.bits()));
            writeln!(self.text, "(assert (and (bvule {low} {value}) (bvule {value} {high})))").ok()?;
        }
        self.parameters.insert(term, free);
        Some(())
    }

    fn operation(&self, term: Term, operands: &[String]) -> Option<String> {
        let (bits, all) = (self.terms.bits(term), operands.join(" "));
        let added = |inner| bits - self.terms.bits(inner);
        Some(match self.terms.node(term) {
            Node::Constant(_) => format!("(_ bv{} {bits})", self.terms.as_constant(term)?),
            Node::Unary(UnaryOp::Not, _) => format!("(bvnot {all})"),
            Node::Binary(op, ..) => format!("({} {all})", binary(op)),
            Node::Test(op, left, _) => bit(&test(op, self.terms.bits(left), &operands[0], &operands[1])),
            Node::Select(..) => format!("(ite (= {} #b1) {} {})", operands[0], operands[1], operands[2]),
            Node::Extract { low, .. } => format!("((_ extract {} {low}) {all})", low + (bits - 1)),
            Node::Concat(..) => format!("(concat {all})"),
            Node::ZeroExtend(inner) => format!("((_ zero_extend {}) {all})", added(inner)),
            Node::SignExtend(inner) => format!("((_ sign_extend {}) {all})", added(inner)),
            Node::Variable(_) | Node::Unary(..) | Node::Float(..) | Node::Convert(..) => return None,
        })
    }

    /// An application of an unknown function, which is declared on first use.
    fn apply(&mut self, function: String, result: Term, operands: &[Term]) -> String {
        if self.functions.insert(function.clone()) {
            let sorts: String = operands.iter().map(|&operand| self.sort(operand)).collect();
            self.text += &format!("(declare-fun {function} ({sorts}) {})\n", self.sort(result));
        }
        application(function, operands.iter().map(|&operand| self.mention(operand)))
    }

    fn mention(&self, term: Term) -> String {
        let others = self.parameters[&term].iter().filter(|&&bound| bound != term);
        application(format!("t{}", term.index()), others.map(|bound| format!("t{}", bound.index())))
    }

    fn declaration(&self, bound: Term) -> String {
        format!("(t{} {})", bound.index(), self.sort(bound))
    }

    fn sort(&self, term: Term) -> String {
        format!("(_ BitVec {})", self.terms.bits(term))
    }
}

fn application(function: String, arguments: impl Iterator<Item = String>) -> String {
    let arguments: String = arguments.map(|argument| format!(" {argument}")).collect();
    if arguments.is_empty() { function } else { format!("({function}{arguments})") }
}

fn bit(condition: &str) -> String {
    format!("(ite {condition} #b1 #b0)")
}

fn binary(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "bvadd",
        BinaryOp::Sub => "bvsub",
        BinaryOp::Mul => "bvmul",
        BinaryOp::UDiv => "bvudiv",
        BinaryOp::SDiv => "bvsdiv",
        BinaryOp::URem => "bvurem",
        BinaryOp::SRem => "bvsrem",
        BinaryOp::And => "bvand",
        BinaryOp::Or => "bvor",
        BinaryOp::Xor => "bvxor",
        BinaryOp::Shl => "bvshl",
        BinaryOp::LShr => "bvlshr",
        BinaryOp::AShr => "bvashr",
    }
}

/// An operation overflows if it gives another result in a width with room to spare.
fn test(op: TestOp, bits: u8, left: &str, right: &str) -> String {
    let (operation, extension, room) = match op {
        TestOp::Eq => return format!("(= {left} {right})"),
        TestOp::ULt => return format!("(bvult {left} {right})"),
        TestOp::SLt => return format!("(bvslt {left} {right})"),
        TestOp::UAddOverflows => ("bvadd", "zero_extend", 1),
        TestOp::SAddOverflows => ("bvadd", "sign_extend", 1),
        TestOp::SSubOverflows => ("bvsub", "sign_extend", 1),
        TestOp::UMulOverflows => ("bvmul", "zero_extend", bits),
        TestOp::SMulOverflows => ("bvmul", "sign_extend", bits),
    };
    let widen = format!("(_ {extension} {room})");
    format!("(distinct ({widen} ({operation} {left} {right})) ({operation} ({widen} {left}) ({widen} {right})))")
}
