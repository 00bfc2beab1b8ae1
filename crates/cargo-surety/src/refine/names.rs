//! What the names in clauses denote.

use super::pair::{Declaration, Function};
use surety_clang::cpp::Variable;

/// The first is how a counterexample names the return value.
const RESULT_NAMES: [&str; 3] = ["__ret", "__result", "result"];
const OLD: &str = "old_";
const OLD_SIZE: &str = "old_size";
const PREDEFINED: [&str; 2] = ["M_PI", "EPSILON"];

pub struct Names {
    /// The parameters, the return value if there is one, and the local variables.
    pub variables: Vec<Variable>,
    parameters: usize,
}

impl Names {
    pub fn new(function: &Function) -> Names {
        let mut names = Names { variables: Vec::new(), parameters: function.params.len() };
        names.variables.extend(function.params.iter().map(|parameter| variable(parameter, false)));
        let return_type = function.return_type.trim();
        if return_type != "void" {
            let free = RESULT_NAMES.into_iter().filter(|name| !names.has(name)).map(str::to_owned).collect();
            let type_text = if return_type.is_empty() { "int" } else { return_type }.to_owned();
            let result = Variable { names: free, size_name: None, type_text, drops_const: true };
            names.variables.extend((!result.names.is_empty()).then_some(result));
        }
        for local in &function.local_vars {
            if !names.has(local.name.trim()) {
                names.variables.push(variable(local, true));
            }
        }
        // There is only one state, so an old value is the value.
        let first_vector = function.params.iter().position(|parameter| parameter.type_text.contains("vector"));
        for at in 0..names.parameters {
            let old = format!("{OLD}{}", names.variables[at].names[0]);
            if !names.has(&old) {
                names.variables[at].names.push(old);
            }
        }
        if let Some(at) = first_vector.filter(|_| !names.has(OLD_SIZE)) {
            names.variables[at].size_name = Some(OLD_SIZE.to_owned());
        }
        names
    }

    /// For each variable, whether it is the return value or a local one.
    pub fn outputs(&self) -> Vec<bool> {
        (0..self.variables.len()).map(|at| at >= self.parameters).collect()
    }

    /// The known name that is most like `unknown`. `helpers` are the names of the helper functions.
    pub fn nearest<'n>(&'n self, unknown: &str, helpers: &'n [String]) -> Option<&'n str> {
        let is_old = |name: &&str| name.starts_with(OLD) && !unknown.starts_with("old");
        let known = self.all().chain(helpers.iter().map(String::as_str)).filter(|name| !is_old(name));
        let constants = PREDEFINED.into_iter().filter(|name| strsim::damerau_levenshtein(name, unknown) <= 2);
        let likeness = |name: &str| (1e6 * strsim::normalized_damerau_levenshtein(name, unknown)) as i64;
        known.chain(constants).min_by_key(|name| -likeness(name))
    }

    /// The names of old values that occur in the text as whole words.
    pub fn old_values_in<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let parameters = &self.variables[..self.parameters];
        let is_old = |word: &&str| {
            parameters.iter().flat_map(|it| it.names[1..].iter().chain(&it.size_name)).any(|it| it == word)
        };
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_old).collect()
    }

    fn all(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().flat_map(|variable| variable.names.iter().chain(&variable.size_name)).map(String::as_str)
    }

    fn has(&self, name: &str) -> bool {
        self.all().any(|known| known == name)
    }
}

fn variable(declaration: &Declaration, drops_const: bool) -> Variable {
    let (names, type_text) = (vec![declaration.name.trim().to_owned()], declaration.type_text.clone());
    Variable { names, size_name: None, type_text, drops_const }
}
