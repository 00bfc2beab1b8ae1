//! A loop with a contract becomes one turn from an arbitrary head.

use super::clauses::{self, Clauses, Kind, reject_side_effects, sealed};
use super::error;
use crate::Error;
use crate::tokens::{Position, Tree, find, literal, quote, split};

/// `$0` to `$2` are the parts of a `for`, `$3` the body, and the rest as in [`Proof`].
const FOR: &str = "{ $0; $4 for (; ($1) && ({ $5 1; }); ({ $2; $6 })) $3 }";
const DO: &str = "{ $4 $5 do $3 while (($1) && ({ $6 0; })); }";

struct Loop<'t> {
    template: &'static str,
    start: &'t [Tree],
    guard: &'t [Tree],
    step: &'t [Tree],
    body: &'t [Tree],
    clauses: Vec<Tree>,
    length: usize,
}

/// The code that goes around a turn.
struct Proof {
    head: Vec<Tree>,
    /// Takes the measure.
    before: Vec<Tree>,
    after: Vec<Tree>,
}

pub(super) fn rewrite(trees: &[Tree]) -> Result<Vec<Tree>, Error> {
    let (mut done, mut rest) = (Vec::new(), trees);
    while let Some(first) = rest.first() {
        let Some(found) = read(rest).filter(|found| !found.clauses.is_empty()) else {
            let mut tree = first.clone();
            tree.inside = rewrite(&first.inside)?;
            done.push(tree);
            rest = &rest[1..];
            continue;
        };
        if found.body.is_empty() {
            return Err(error(first, "this loop has no body"));
        }
        let Proof { head, before, after } = prove(&first.at, &found)?;
        let guard = if found.guard.is_empty() { quote(&first.at, "1", &[]) } else { rewrite(found.guard)? };
        let [start, step, body] = [found.start, found.step, found.body].map(rewrite);
        done.extend(quote(&first.at, found.template, &[&start?, &guard, &step?, &body?, &head, &before, &after]));
        rest = &rest[found.length..];
    }
    Ok(done)
}

fn prove(at: &Position, found: &Loop) -> Result<Proof, Error> {
    let clauses = Clauses::read(&found.clauses, &[Kind::Assigns, Kind::Invariant, Kind::Decreases])?;
    let base = clauses.check(at, Kind::Invariant, "invariant-base", |text| format!("`{text}` is false on arrival"));
    let step = clauses.check(at, Kind::Invariant, "invariant-step", |text| format!("an iteration breaks `{text}`"));
    let (assumed, targets) = (sealed(at, true, &clauses.assume(Kind::Invariant)), clauses.targets()?);
    let Measure { declare, mut take, compare } = measure(&clauses);
    let (region, forget) = match clauses.of(Kind::Assigns).next() {
        Some(_) => ("__surety_loop", "$1 __surety_forget_frame(); $1 __surety_forget_more();"),
        None => ("__surety_inferred_loop", "__surety_infer();"),
    };
    let mut head = quote(
        at,
        &format!(
            "__attribute__((cleanup(__surety_close))) char __surety_scope = __surety_open({region});
             $0 {forget} $2 if (__surety_varies()) {{ $1 __surety_settle(); }} __surety_enter(); $3"
        ),
        &[&base, &targets, &assumed, &declare],
    );
    // The measure need be defined only if the turn goes on, so it waits for a guard that cannot change it.
    if may_call(found.guard) || reject_side_effects(found.guard).is_err() {
        head.append(&mut take);
    }
    let has_exit = find(found.body, &|tree| tree.is("break") || tree.is("return") || tree.is("goto")).is_some();
    let is_endless =
        !has_exit && matches!(found.guard, [] | [_]) && found.guard.iter().all(|tree| tree.is("1") || tree.is("true"));
    let after = format!(
        "__surety_finish(); $0 $1
         if (__surety_varies()) {{ $2 __surety_compare_frames(); $2 __surety_settle(); }}
         __surety_cut({});",
        u8::from(is_endless)
    );
    Ok(Proof { head, before: take, after: quote(at, &after, &[&step, &compare, &targets]) })
}

/// Whether anything but an operator comes before parentheses.
fn may_call(trees: &[Tree]) -> bool {
    let is_call = |pair: &[Tree]| pair[1].is("(") && (pair[0].is_word() || pair[0].is("(") || pair[0].is("["));
    trees.windows(2).any(is_call) || trees.iter().any(|tree| may_call(&tree.inside))
}

#[derive(Default)]
struct Measure {
    declare: Vec<Tree>,
    take: Vec<Tree>,
    compare: Vec<Tree>,
}

fn measure(clauses: &Clauses) -> Measure {
    let Some(clause) = clauses.of(Kind::Decreases).next() else { return Measure::default() };
    let (at, mut measure) = (&clause.name.at, Measure::default());
    let mut is_less = quote(at, "0", &[]);
    for (index, part) in split(&clause.content, ",").into_iter().enumerate().rev() {
        let name = quote(at, &format!("__surety_measure_{index}"), &[]);
        measure.declare.extend(quote(at, "__typeof__(($1) + 0) $0 = 0;", &[&name, part]));
        measure.take.extend(quote(at, "$0 = ($1);", &[&name, part]));
        is_less = quote(at, "(($1) < $0 || (($1) == $0 && $2))", &[&name, part, &is_less]);
    }
    let message = literal(at, &format!("`{}` does not decrease in an iteration", clause.text));
    let compare = quote(at, "__surety_check($0, \"decreases\", $1);", &[&is_less, &message]);
    Measure {
        declare: clauses::strict(at, &measure.declare),
        take: sealed(at, false, &measure.take),
        compare: sealed(at, false, &compare),
    }
}

/// The loop that the trees start with.
fn read(trees: &[Tree]) -> Option<Loop<'_>> {
    if trees[0].is("do") {
        let body = 1 + clauses::length(&trees[1..]);
        let end = body + statement_length(&trees[body..]);
        let [keyword, guard, rest @ ..] = &trees[end..] else { return None };
        let late = clauses::length(rest);
        let clauses = [&trees[1..body], &rest[..late]].concat();
        let (body, length) = (&trees[body..end], end + 3 + late);
        let is_whole = keyword.is("while") && rest.get(late)?.is(";");
        return is_whole.then(|| Loop {
            template: DO,
            start: &[],
            guard: &guard.inside,
            step: &[],
            body,
            clauses,
            length,
        });
    }
    let header = trees.get(1).filter(|header| header.is("("))?;
    let parts: Vec<_> = header.inside.split(|tree| tree.is(";")).collect();
    let (start, guard, step) = match (&*trees[0].text, &parts[..]) {
        ("while", &[guard]) if !guard.is_empty() => (&[][..], guard, &[][..]),
        ("for", &[start, guard, step]) => (start, guard, step),
        _ => return None,
    };
    let body = 2 + clauses::length(&trees[2..]);
    let length = body + statement_length(&trees[body..]);
    Some(Loop {
        template: FOR,
        start,
        guard,
        step,
        body: &trees[body..length],
        clauses: trees[2..body].to_vec(),
        length,
    })
}

fn statement_length(trees: &[Tree]) -> usize {
    let then = |start: usize| trees.get(start..).map_or(trees.len(), |rest| start + statement_length(rest));
    let after = |text: &str| trees.iter().position(|tree| tree.is(text)).map_or(trees.len(), |index| index + 1);
    let Some(first) = trees.first() else { return 0 };
    match &*first.text {
        "{" => 1,
        "if" => {
            let end = then(2);
            if trees.get(end).is_some_and(|tree| tree.is("else")) { then(end + 1) } else { end }
        }
        "switch" => then(2),
        "do" | "while" | "for" => read(trees).map_or(trees.len(), |found| found.length),
        "case" => then(after(":")),
        text if text.starts_with('#') => then(1),
        _ if trees.get(1).is_some_and(|tree| tree.is(":")) => then(2),
        _ => after(";"),
    }
}
