//! Quantifiers, `==>`, `<==>`, and the built-in names that are not functions.

use super::clauses::reject_side_effects;
use super::error;
use crate::Error;
use crate::tokens::{Tree, literal, quote, spell, split};

/// `$0` declares `$1`, and `$2` is the body.
const FORALL: &str = "({ int __surety_truth = __surety_forall(8 * sizeof(({ $0; (void)($1 % 1); $1; })));
                         if (__surety_truth == 2) { $0 = __surety_bound(); __surety_body($2); }
                         __surety_truth; })";
/// An array would decay to a pointer, through which the present would be read. A bit-field has no type that can be
/// named, so only a pointer's (class 5) is looked at, and an integer (class 1) is promoted.
const HISTORY: &str =
    "({ typedef __typeof__(__builtin_choose_expr(__builtin_classify_type($0) == 5, ($0), 0)) __surety_type;
                          if (!__builtin_types_compatible_p(__surety_type, __typeof__((void)0, *(__surety_type *)0)))
                            __surety_unsupported(\"the earlier value of a whole array; ask for that of an element\");
                          enum { __surety_is_integer = __builtin_classify_type($0) == 1 };
                          __surety_open(__surety_past);
                          __auto_type __surety_earlier = __builtin_choose_expr(
                            __surety_is_integer, +__builtin_choose_expr(__surety_is_integer, ($0), 0), ((void)0, ($0)));
                          __surety_close(0);
                          __surety_earlier; })";

pub(super) fn is_quantifier(tree: &Tree) -> bool {
    tree.is("__CPROVER_forall") || tree.is("__CPROVER_exists")
}

pub(super) fn is_assignment(trees: &[Tree], index: usize) -> bool {
    let text = &*trees[index].text;
    let is_in_equivalence = index > 0 && is_equivalence(&trees[index - 1..]);
    matches!(text, "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=") && !is_in_equivalence
}

/// `declares_assert` is whether the file has a function of that name. If not, CBMC's is meant.
pub(super) fn rewrite(trees: &[Tree], declares_assert: bool) -> Result<Vec<Tree>, Error> {
    let (mut done, mut rest) = (Vec::new(), trees);
    while let [tree, after @ ..] = rest {
        let is_member = done.last().is_some_and(|before: &Tree| before.is(".") || before.is("->"));
        match after.first().filter(|_| !is_member).map(|group| expand(tree, group, declares_assert)).transpose()? {
            Some(Some(expanded)) => {
                done.extend(rewrite(&expanded, declares_assert)?);
                rest = &after[1..];
            }
            _ => {
                let mut tree = tree.clone();
                tree.inside = rewrite(&tree.inside, declares_assert)?;
                done.push(tree);
                rest = after;
            }
        }
    }
    connectives(done)
}

fn expand(name: &Tree, group: &Tree, declares_assert: bool) -> Result<Option<Vec<Tree>>, Error> {
    let (at, inside) = (&name.at, &group.inside[..]);
    if is_quantifier(name) {
        return quantifier(name, group).map(Some);
    }
    if !group.is("(") || !name.is_word() {
        return Ok(None);
    }
    Ok(Some(match (&*name.text, &split(inside, ",")[..]) {
        ("__CPROVER_assume", _) => quote(at, "__surety_restrict($0)", &[inside]),
        ("__CPROVER_assert" | "__CPROVER_precondition" | "__CPROVER_postcondition", _) => {
            quote(at, "__surety_assert($0)", &[inside])
        }
        ("assert", [_]) if !declares_assert => {
            quote(at, "__surety_assert($0, $1)", &[inside, &literal(at, &format!("`{}` is false", spell(inside)))])
        }
        ("__CPROVER_r_ok" | "__CPROVER_w_ok" | "__CPROVER_rw_ok", [pointer]) => {
            quote(at, "$0($1, sizeof *($1))", &[std::slice::from_ref(name), pointer])
        }
        ("__surety_history", _) => quote(at, HISTORY, &[inside]),
        ("__surety_fresh", [pointer, size]) => {
            quote(at, "__surety_is_fresh(&__surety_objects, (void **)&($0), $1)", &[pointer, size])
        }
        ("__surety_fresh", _) => return Err(error(name, "`__CPROVER_is_fresh` takes a pointer and a size")),
        _ => return Ok(None),
    }))
}

fn quantifier(name: &Tree, group: &Tree) -> Result<Vec<Tree>, Error> {
    let malformed = || error(name, format!("expected `{} {{ TYPE NAME; CONDITION }}`", name.text));
    let parts = split(&group.inside, ";");
    let (body, declarations) = parts.split_last().filter(|_| group.is("{") && parts.len() > 1).ok_or_else(malformed)?;
    reject_side_effects(&group.inside)?;
    let negation = if name.is("__CPROVER_exists") { "!($0)" } else { "($0)" };
    let mut code = quote(&name.at, negation, &[body]);
    for declaration in declarations.iter().rev() {
        let is_plain = declaration.len() > 1 && declaration.iter().all(|tree| !tree.is(",") && !tree.is("*"));
        let variable = declaration.last().filter(|last| is_plain && last.is_word()).ok_or_else(malformed)?;
        code = quote(&name.at, FORALL, &[declaration, std::slice::from_ref(variable), &code]);
    }
    Ok(quote(&name.at, &format!("({negation})"), &[&code]))
}

/// Both bind more loosely than `||`, and more tightly than `?:`.
fn connectives(trees: Vec<Tree>) -> Result<Vec<Tree>, Error> {
    if !(0..trees.len()).any(|index| is_connective(&trees[index..])) {
        return Ok(trees);
    }
    let ends_operand = |index: usize| {
        matches!(&*trees[index].text, "," | ";" | "?" | ":" | "{" | "return" | "else" | "do")
            || is_assignment(&trees, index)
    };
    let (mut done, mut start) = (Vec::new(), 0);
    for end in (0..=trees.len()).filter(|&end| end == trees.len() || ends_operand(end)) {
        done.extend(connect(&trees[start..end])?);
        done.extend(trees.get(end).cloned());
        start = end + 1;
    }
    Ok(done)
}

fn connect(trees: &[Tree]) -> Result<Vec<Tree>, Error> {
    let equivalence = (0..trees.len()).rfind(|&index| is_equivalence(&trees[index..]));
    let implication = || (0..trees.len()).find(|&index| is_implication(&trees[index..]));
    let (index, length, template) = match (equivalence, implication()) {
        (Some(index), _) => (index, 3, "(!($0) == !($1))"),
        (None, Some(index)) => (index, 2, "(!($0) || ($1))"),
        (None, None) => return Ok(trees.to_vec()),
    };
    let (left, right) = (&trees[..index], &trees[index + length..]);
    if left.is_empty() || right.is_empty() {
        return Err(error(&trees[index], format!("`{}` needs two operands", spell(&trees[index..index + length]))));
    }
    Ok(quote(&trees[index].at, template, &[&connect(left)?, &connect(right)?]))
}

pub(super) fn is_connective(trees: &[Tree]) -> bool {
    is_implication(trees) || is_equivalence(trees)
}

fn is_implication(trees: &[Tree]) -> bool {
    matches!(trees, [a, b, ..] if a.is("==") && b.is(">"))
}

fn is_equivalence(trees: &[Tree]) -> bool {
    matches!(trees, [a, b, c, ..] if a.is("<=") && b.is("=") && c.is(">"))
}
