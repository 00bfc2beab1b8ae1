//! Reading the clauses of a contract, and the code that evaluates them.

use super::error;
use super::expressions::{is_assignment, is_quantifier};
use crate::Error;
use crate::tokens::{Position, Tree, find, literal, quote, spell, split};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Assigns,
    Invariant,
    Decreases,
    Requires,
    Ensures,
    Frees,
}

pub(super) struct Clause {
    pub kind: Kind,
    pub name: Tree,
    /// As the user wrote it.
    pub text: String,
    pub content: Vec<Tree>,
}

#[derive(Default)]
pub(super) struct Clauses(pub Vec<Clause>);

/// A condition, and the target or pointer that it governs.
pub(super) type Entry<'c> = (Vec<Tree>, &'c [Tree]);

/// Each word that belongs in a contract, with where.
const PLACES: [(&str, &str); 7] = [
    ("__CPROVER_old", "in an ensures clause"),
    ("__CPROVER_return_value", "in an ensures clause"),
    ("__CPROVER_loop_entry", "in a loop's clauses"),
    ("__CPROVER_object_upto", "in an assigns clause"),
    ("__CPROVER_object_slice", "in an assigns clause"),
    ("__CPROVER_object_from", "in an assigns clause"),
    ("__CPROVER_object_whole", "in an assigns clause"),
];
/// What `__CPROVER_return_value` becomes where it is allowed.
pub(super) const RESULT: &str = "__surety_result";

/// A name that no declaration gives is an error within a contract, though C lets a call declare one.
const STRICT: &str = "\n#pragma clang diagnostic push\n\
                      #pragma clang diagnostic error \"-Wimplicit-function-declaration\"\n\
                      $0\n#pragma clang diagnostic pop\n";

fn kind_of(tree: &Tree) -> Option<Kind> {
    Some(match tree.text.strip_prefix("__CPROVER_")? {
        "assigns" | "loop_assigns" => Kind::Assigns,
        "loop_invariant" => Kind::Invariant,
        "decreases" | "loop_decreases" => Kind::Decreases,
        "requires" => Kind::Requires,
        "ensures" => Kind::Ensures,
        "frees" => Kind::Frees,
        _ => return None,
    })
}

pub(super) fn is_clause(tree: &Tree) -> bool {
    kind_of(tree).is_some()
}

/// How many of the trees, from the first, are clauses.
pub(super) fn length(trees: &[Tree]) -> usize {
    2 * trees.chunks_exact(2).take_while(|pair| is_clause(&pair[0]) && pair[1].is("(")).count()
}

pub(super) fn reject_leftovers(trees: &[Tree]) -> Result<(), Error> {
    let place = |tree: &Tree| match kind_of(tree) {
        Some(Kind::Invariant | Kind::Decreases) => Some("after the header of a loop"),
        Some(Kind::Assigns) => Some("after the header of a loop or the parameters of a function"),
        Some(_) => Some("after the parameters of a function"),
        None => PLACES.iter().find(|entry| tree.is(entry.0)).map(|entry| entry.1),
    };
    match find(trees, &|tree| place(tree).is_some()).and_then(|tree| Some((tree, place(tree)?))) {
        Some((tree, place)) => Err(error(tree, format!("`{}` is misplaced: it belongs {place}", tree.text))),
        None => Ok(()),
    }
}

pub(super) fn reject_side_effects(trees: &[Tree]) -> Result<(), Error> {
    for (index, tree) in trees.iter().enumerate() {
        if is_assignment(trees, index) || tree.is("++") || tree.is("--") {
            return Err(error(tree, format!("a contract may have no side effect, and `{}` is one", tree.text)));
        }
        reject_side_effects(&tree.inside)?;
    }
    Ok(())
}

/// Evaluates `code` where it may write nothing. If it `is_assumed`, paths on which it is undefined are dropped.
pub(super) fn sealed(at: &Position, is_assumed: bool, code: &[Tree]) -> Vec<Tree> {
    let region = if is_assumed { "__surety_assumed_clause" } else { "__surety_clause" };
    quote(at, &format!("__surety_open({region}); $0 __surety_close(0);"), &[&strict(at, code)])
}

pub(super) fn strict(at: &Position, code: &[Tree]) -> Vec<Tree> {
    quote(at, STRICT, &[code])
}

impl Clauses {
    /// `trees` are clauses, of the `allowed` kinds.
    pub fn read(trees: &[Tree], allowed: &[Kind]) -> Result<Clauses, Error> {
        let mut clauses = Clauses::default();
        for pair in trees.chunks_exact(2) {
            let (name, content) = (&pair[0], &pair[1].inside);
            let Some(kind) = kind_of(name).filter(|kind| allowed.contains(kind)) else {
                return reject_leftovers(pair).map(|()| clauses);
            };
            reject_side_effects(content)?;
            if content.is_empty() && !matches!(kind, Kind::Assigns | Kind::Frees) {
                return Err(error(name, format!("`{}` is empty", name.text)));
            }
            if kind == Kind::Decreases && clauses.of(kind).next().is_some() {
                return Err(error(name, "a loop may have only one decreases clause"));
            }
            let history = match kind {
                _ if allowed.contains(&Kind::Invariant) => Some("__CPROVER_loop_entry"),
                Kind::Ensures => Some("__CPROVER_old"),
                _ => None,
            };
            let (text, content) = (spell(content), resolve(content, kind, history));
            clauses.0.push(Clause { kind, name: name.clone(), text, content });
        }
        Ok(clauses)
    }

    pub fn of(&self, kind: Kind) -> impl Iterator<Item = &Clause> {
        self.0.iter().filter(move |clause| clause.kind == kind)
    }

    /// Checks each clause of the kind, as far as those before it hold.
    pub fn check(&self, at: &Position, kind: Kind, failure: &str, describe: impl Fn(&str) -> String) -> Vec<Tree> {
        let mut all = quote(at, "1", &[]);
        for Clause { name, text, content, .. } in self.of(kind) {
            let (failure, message) = (literal(&name.at, failure), literal(&name.at, &describe(text)));
            all = quote(&name.at, "$0 && __surety_check(($1), $2, $3)", &[&all, content, &failure, &message]);
        }
        sealed(at, false, &quote(at, "(void)($0);", &[&all]))
    }

    pub fn assume(&self, kind: Kind) -> Vec<Tree> {
        self.of(kind).flat_map(|clause| quote(&clause.name.at, "__surety_assume(($0));", &[&clause.content])).collect()
    }

    /// Gives the engine the range of each target, as it is now.
    pub fn targets(&self) -> Result<Vec<Tree>, Error> {
        let entries = self.entries(Kind::Assigns)?;
        let texts: Vec<_> = entries.iter().map(|entry| spell(entry.1)).collect();
        let mut code = Vec::new();
        for (index, (condition, target)) in entries.iter().enumerate() {
            let (at, range) = (&target[0].at, range_of(target)?);
            let mut better = texts.clone();
            better[index] = widened(target, &range);
            let advice = format!(
                "the frame must only grow, and `{}` loses bytes in an iteration; try __CPROVER_assigns({})",
                texts[index],
                better.join(", ")
            );
            let parts = [&literal(at, &advice), &range.start, &condition[..], &range.size];
            let template = format!("if (__surety_target($0)) __surety_range(($1), ($2) ? ($3) : 0, {});", range.extent);
            code.extend(strict(at, &quote(at, &template, &parts)));
        }
        Ok(code)
    }

    /// Each entry of the assigns or frees clauses.
    pub fn entries(&self, kind: Kind) -> Result<Vec<Entry<'_>>, Error> {
        let mut entries = Vec::new();
        for clause in self.of(kind) {
            if let Some(quantifier) = find(&clause.content, &is_quantifier) {
                return Err(error(quantifier, format!("`{}` may hold no quantifier", clause.name.text)));
            }
            for group in split(&clause.content, ";") {
                let (condition, list) = match condition_end(group) {
                    Some(colon) => (group[..colon].to_vec(), &group[colon + 1..]),
                    None => (quote(&group[0].at, "1", &[]), group),
                };
                entries.extend(split(list, ",").into_iter().map(|entry| (condition.clone(), entry)));
            }
        }
        Ok(entries)
    }
}

struct Range {
    start: Vec<Tree>,
    size: Vec<Tree>,
    extent: &'static str,
}

fn range_of(target: &[Tree]) -> Result<Range, Error> {
    let at = &target[0].at;
    let (form, arguments) = match target {
        [name, list] if list.is("(") => (name.text.strip_prefix("__CPROVER_"), split(&list.inside, ",")),
        _ => (None, Vec::new()),
    };
    let lvalue = |lvalue: &[Tree]| (quote(at, "&($0)", &[lvalue]), quote(at, "sizeof($0)", &[lvalue]), "__surety_upto");
    let (start, size, extent) = match (form, &arguments[..]) {
        (Some("object_upto" | "object_slice"), [start, size]) => (start.to_vec(), size.to_vec(), "__surety_upto"),
        (Some("object_from"), [start]) => (start.to_vec(), quote(at, "1", &[]), "__surety_from"),
        (Some("object_whole" | "POINTER_OBJECT"), [start]) => (start.to_vec(), quote(at, "1", &[]), "__surety_whole"),
        (Some("typed_target"), [inner]) => lvalue(inner),
        (Some(_), _) => return Err(error(&target[0], format!("`{}` is not a form of target", spell(target)))),
        (None, _) => lvalue(target),
    };
    match call_in(&start).or(call_in(&size)) {
        Some(call) => Err(error(call, format!("a target may call no function, and this one calls `{}`", call.text))),
        None => Ok(Range { start, size, extent }),
    }
}

/// The name of a function that the trees seem to call.
fn call_in(trees: &[Tree]) -> Option<&Tree> {
    let is_call = |pair: &&[Tree]| {
        pair[0].is_word() && pair[1].is("(") && !pair[0].is("sizeof") && !pair[0].text.starts_with("__")
    };
    trees.windows(2).find(is_call).map(|pair| &pair[0]).or_else(|| trees.iter().find_map(|tree| call_in(&tree.inside)))
}

/// A target that is likely to hold all that this one has held.
fn widened(target: &[Tree], range: &Range) -> String {
    match target {
        [array @ .., index] if index.is("[") && !array.is_empty() => {
            let (array, index) = (spell(array), spell(&index.inside));
            let index = if index.contains([' ', '+', '-']) { format!("({index})") } else { index };
            format!("__CPROVER_object_upto({array}, {index} * sizeof(*{array}))")
        }
        [name, _] if name.text.starts_with("__CPROVER_object") => {
            format!("__CPROVER_object_whole({})", spell(&range.start))
        }
        _ => format!("__CPROVER_object_whole(&{})", spell(target)).replace("&*", ""),
    }
}

/// The colon that belongs to no `?`.
fn condition_end(group: &[Tree]) -> Option<usize> {
    let mut open = 0;
    group.iter().position(|tree| {
        open += i32::from(tree.is("?")) - i32::from(tree.is(":"));
        open < 0
    })
}

/// Renames the words that are allowed in this clause, so that those left over are the misplaced ones.
fn resolve(trees: &[Tree], kind: Kind, history: Option<&str>) -> Vec<Tree> {
    let resolve_one = |tree: &Tree| {
        let mut tree = tree.clone();
        let is_history = history.is_some_and(|word| tree.is(word));
        match &*tree.text {
            _ if is_history => tree.text = "__surety_history".into(),
            "__CPROVER_return_value" if kind == Kind::Ensures => tree.text = RESULT.into(),
            "__CPROVER_is_fresh" if matches!(kind, Kind::Requires | Kind::Ensures) => {
                tree.text = "__surety_fresh".into()
            }
            _ => tree.inside = resolve(&tree.inside, kind, history),
        }
        tree
    };
    trees.iter().map(resolve_one).collect()
}
