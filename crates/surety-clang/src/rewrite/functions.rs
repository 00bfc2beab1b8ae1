//! A function's contract becomes two functions: one checks the body against it, and one stands in for a call.

use super::clauses::{self, Clauses, Entry, Kind, RESULT, is_clause, sealed};
use super::error;
use crate::Error;
use crate::tokens::{Tree, find, literal, quote, spell, split};

/// What the names of those two functions start with.
pub(crate) const CHECKER: &str = "__surety_checker_";
pub(crate) const STUB: &str = "__surety_stub_";

const SPECIFIERS: [&str; 8] =
    ["static", "extern", "inline", "__inline", "__inline__", "_Noreturn", "register", "__extension__"];

#[derive(Clone)]
pub(crate) struct Contract {
    pub function: String,
    pub file: String,
    pub line: u32,
    pub text: String,
}

struct Signature<'t> {
    result: Vec<Tree>,
    name: &'t Tree,
    parameters: &'t Tree,
}

/// `trees` are a whole file.
pub(super) fn rewrite(trees: &[Tree]) -> Result<(Vec<Tree>, Vec<Contract>), Error> {
    let (mut done, mut contracts, mut rest) = (Vec::new(), Vec::<Contract>::new(), trees);
    while let Some(start) = rest.iter().position(is_clause) {
        let end = start + clauses::length(&rest[start..]);
        let signature = Signature::ending(&rest[..start]).filter(|_| end > start);
        let (Some(signature), Some(last)) = (signature, rest.get(end).filter(|last| last.is("{") || last.is(";")))
        else {
            clauses::reject_leftovers(&rest[start..])?;
            break;
        };
        done.extend(rest[..start].iter().chain([last]).cloned());
        let Tree { text: function, at, .. } = signature.name;
        let text = spell(&rest[start..end]);
        match contracts.iter().find(|earlier| *earlier.function == **function) {
            Some(earlier) if earlier.text == text => {}
            Some(earlier) => {
                let problem = format!("`{function}` already has a contract, at {}:{}", earlier.file, earlier.line);
                return Err(error(signature.name, problem));
            }
            None => {
                let clauses =
                    Clauses::read(&rest[start..end], &[Kind::Requires, Kind::Ensures, Kind::Assigns, Kind::Frees])?;
                done.extend(signature.checker(&clauses)?);
                done.extend(signature.stub(&clauses)?);
                contracts.push(Contract { function: function.to_string(), file: at.file(), line: at.line, text });
            }
        }
        rest = &rest[end + 1..];
    }
    done.extend_from_slice(rest);
    Ok((done, contracts))
}

/// The functions to which the file gives a body or a contract, and perhaps some other words.
pub(super) fn own_names(trees: &[Tree]) -> Vec<String> {
    let mut names = Vec::new();
    for (index, _) in trees.iter().enumerate().filter(|(_, tree)| tree.is("{") || is_clause(tree)) {
        // A definition in the old style declares its parameters between their list and its body.
        let is_old = index > 0 && trees[index - 1].is(";");
        let header = trees[..index].iter().rev().take_while(|tree| !tree.is("{") && (is_old || !tree.is(";")));
        let start = index - header.count();
        let calls = trees[start..index].windows(2).rev().filter(|pair| pair[1].is("(") || pair[0].is("("));
        for pair in calls.take(if is_old { 1 } else { usize::MAX }) {
            let words = [&pair[0]].into_iter().chain(pair[0].inside.last()).filter(|tree| tree.is_word());
            names.extend(words.map(|word| word.text.to_string()));
        }
    }
    names
}

impl<'t> Signature<'t> {
    /// The declaration that the trees end in.
    fn ending(mut trees: &'t [Tree]) -> Option<Signature<'t>> {
        while let [before @ .., word, _] = trees
            && word.is("__attribute__")
        {
            trees = before;
        }
        let [before @ .., name, parameters] = trees else { return None };
        let ends_item =
            |index: usize| before[index].is(";") || before[index].is("{") || before[index].text.starts_with('#');
        let start = (0..before.len()).rfind(|&index| ends_item(index)).map_or(0, |index| index + 1);
        (name.is_word() && parameters.is("(")).then(|| Signature {
            result: plain_type(&before[start..]),
            name,
            parameters,
        })
    }

    /// Runs the body from any state that the contract allows.
    fn checker(&self, clauses: &Clauses) -> Result<Vec<Tree>, Error> {
        let at = &self.name.at;
        let (mut variables, mut arguments) = (Vec::new(), Vec::new());
        for (index, parameter) in split(&self.parameters.inside, ",").into_iter().enumerate() {
            if matches!(parameter, [only] if only.is("void") || only.is("...")) {
                continue;
            }
            let (declaration, name) = as_variable(&plain_type(parameter), index, self.name);
            variables.extend(quote(at, "$0;", &[&declaration]));
            arguments.extend(quote(at, if arguments.is_empty() { "$0" } else { ", $0" }, &[&name]));
        }
        let mut requires = clauses.assume(Kind::Requires);
        if has_fresh(clauses) {
            // Making a pointer fresh may undo what an earlier condition said of it.
            requires =
                quote(at, "$0 $1 $2 $1", &[&mode(self, clauses, "make"), &requires, &mode(self, clauses, "made")]);
        }
        let mut frees = Vec::new();
        for (condition, pointer) in freed(clauses)? {
            frees.extend(quote(&pointer[0].at, "if ($0) __surety_may_free($1);", &[&condition, pointer]));
        }
        let mut call = quote(at, "$0($1);", &[std::slice::from_ref(self.name), &arguments]);
        if !self.is_void() {
            call = quote(at, &format!("$0 {RESULT} = $1"), &[&self.result, &call]);
        }
        let name = &self.name.text;
        let ensures =
            clauses.check(at, Kind::Ensures, "postcondition", |text| format!("`{name}` does not ensure `{text}`"));
        let template = format!(
            "__attribute__((used)) static void {CHECKER}{name}(void) {{
               $0 $1 $2 __surety_open(__surety_function); $3 $4 __surety_enter(); $5 __surety_finish(); $6 $7 }}"
        );
        let (objects, returned) = (objects(self, clauses), mode(self, clauses, "returned"));
        let requires = sealed(at, false, &requires);
        Ok(quote(
            at,
            &template,
            &[&variables, &objects, &requires, &clauses.targets()?, &frees, &call, &returned, &ensures],
        ))
    }

    /// Does anything that the contract allows.
    fn stub(&self, clauses: &Clauses) -> Result<Vec<Tree>, Error> {
        let (at, name) = (&self.name.at, &self.name.text);
        let requires = clauses.check(at, Kind::Requires, "precondition", |text| format!("`{name}` requires `{text}`"));
        let (mut listed, mut frees) = (Vec::new(), Vec::new());
        for (index, (condition, pointer)) in freed(clauses)?.into_iter().enumerate() {
            let variable = quote(at, &format!("__surety_freed_{index}"), &[]);
            listed.extend(quote(at, "void *$0 = ($1) ? (void *)($2) : 0;", &[&variable, &condition, pointer]));
            let message = literal(at, &format!("`{name}` may free `{}`, which cannot be freed", spell(pointer)));
            listed.extend(quote(at, "__surety_require_freeable($0, $1);", &[&variable, &message]));
            frees.extend(quote(at, "__surety_maybe_free($0);", &[&variable]));
        }
        let (declare, give) = if self.is_void() { (String::new(), "") } else { (format!("$0 {RESULT};"), RESULT) };
        let template = format!(
            "__attribute__((used)) static $0 {STUB}{name} $1 {{
               $2 $3 $4 $5 __surety_open(__surety_call); $6 __surety_enter(); $7
               {declare} $8 __surety_close(0); return {give}; }}"
        );
        let ensures = sealed(at, false, &clauses.assume(Kind::Ensures));
        let ensures = [mode(self, clauses, "make"), ensures].concat();
        let (objects, given) = (objects(self, clauses), mode(self, clauses, "given"));
        let parameters = std::slice::from_ref(self.parameters);
        let targets = clauses.targets()?;
        Ok(quote(
            at,
            &template,
            &[&self.result, parameters, &objects, &given, &requires, &listed, &targets, &frees, &ensures],
        ))
    }

    fn is_void(&self) -> bool {
        matches!(&self.result[..], [only] if only.is("void"))
    }
}

fn has_fresh(clauses: &Clauses) -> bool {
    clauses.0.iter().any(|clause| find(&clause.content, &|tree| tree.is("__surety_fresh")).is_some())
}

/// Declares the record of the contract's fresh pointers.
fn objects(signature: &Signature, clauses: &Clauses) -> Vec<Tree> {
    let Tree { text: name, at, .. } = signature.name;
    let code = format!("struct __surety_fresh __surety_objects = {{0}}; __surety_objects.__checker = {CHECKER}{name};");
    quote(at, if has_fresh(clauses) { &code } else { "" }, &[])
}

fn mode(signature: &Signature, clauses: &Clauses, mode: &str) -> Vec<Tree> {
    let code = format!("__surety_objects.__mode = __surety_{mode};");
    quote(&signature.name.at, if has_fresh(clauses) { &code } else { "" }, &[])
}

fn freed(clauses: &Clauses) -> Result<Vec<Entry<'_>>, Error> {
    let mut entries = clauses.entries(Kind::Frees)?;
    for (_, pointer) in &mut entries {
        if let [name, argument] = pointer
            && name.is("__CPROVER_freeable")
            && !argument.inside.is_empty()
        {
            *pointer = &argument.inside;
        }
    }
    Ok(entries)
}

/// Without storage classes and attributes.
fn plain_type(trees: &[Tree]) -> Vec<Tree> {
    let is_dropped = |index: usize| {
        SPECIFIERS.contains(&&*trees[index].text)
            || trees[index].is("__attribute__")
            || index > 0 && trees[index - 1].is("__attribute__")
    };
    (0..trees.len()).filter(|&index| !is_dropped(index)).map(|index| trees[index].clone()).collect()
}

/// The declaration of a variable with a parameter's type and name, and that name.
fn as_variable(parameter: &[Tree], index: usize, function: &Tree) -> (Vec<Tree>, Vec<Tree>) {
    const TYPE_WORDS: [&str; 13] = [
        "char",
        "short",
        "int",
        "long",
        "float",
        "double",
        "signed",
        "unsigned",
        "_Bool",
        "const",
        "volatile",
        "restrict",
        "__restrict",
    ];
    let at = &function.at;
    let suffix = parameter.iter().position(|tree| tree.is("[") || tree.is("(")).unwrap_or(parameter.len());
    let (front, suffixes) = parameter.split_at(suffix);
    if let Some(inner) = suffixes.first().filter(|tree| tree.is("(") && tree.inside.first().is_some_and(|t| t.is("*")))
        && let Some(name) = inner.inside.iter().rfind(|tree| tree.is_word())
    {
        return (parameter.to_vec(), vec![name.clone()]);
    }
    let names_type = |tree: &Tree| !["const", "volatile", "struct", "union", "enum"].contains(&&*tree.text);
    let (ty, name) = match front {
        [ty @ .., name] if name.is_word() && !TYPE_WORDS.contains(&&*name.text) && ty.iter().any(names_type) => {
            (ty, vec![name.clone()])
        }
        _ => (front, quote(at, &format!("argument_{}", index + 1), &[])),
    };
    let declaration = match suffixes {
        [] => quote(at, "__typeof__(((void)0, *($0 *)0)) $1", &[ty, &name]),
        [array, rest @ ..] if array.is("[") => quote(at, "$0 (*$1) $2", &[ty, &name, rest]),
        _ => quote(at, "$0 (*$1) $2", &[ty, &name, suffixes]),
    };
    (declaration, name)
}
