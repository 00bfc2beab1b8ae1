//! What the user asks of the function beyond not panicking. It is parsed before anything is sent.

use super::arguments::Arguments;
use super::guard::words;
use anyhow::{anyhow, ensure};
use quote::{ToTokens, quote};
use std::collections::BTreeSet;
use syn::ext::IdentExt;
use syn::visit::Visit;
use syn::{BinOp, Expr};

/// The guard keeps the model from names that start in this way.
const EXAMPLE_PREFIX: &str = "__example_";

pub struct Demands {
    pub postconditions: Vec<Condition>,
    pub preconditions: Vec<Condition>,
    pub examples: Vec<Condition>,
}

pub struct Condition {
    /// As the user wrote it.
    pub text: String,
    expression: Expr,
}

impl Demands {
    pub fn parse(arguments: &Arguments) -> anyhow::Result<Demands> {
        let all =
            |flag, texts: &[String]| texts.iter().map(|text| Condition::parse(flag, text)).collect::<Result<_, _>>();
        Ok(Demands {
            postconditions: all("--prove", &arguments.prove)?,
            preconditions: all("--assume", &arguments.assume)?,
            examples: all("--example", &arguments.examples)?,
        })
    }

    /// An example that never calls the function says nothing about it.
    pub fn require_examples_of(&self, name: &str) -> anyhow::Result<()> {
        for example in &self.examples {
            ensure!(example.words().contains(name), "the example `{}` does not call `{name}`", example.text);
        }
        Ok(())
    }

    pub fn words(&self) -> BTreeSet<String> {
        [&self.postconditions, &self.preconditions, &self.examples]
            .into_iter()
            .flatten()
            .flat_map(Condition::words)
            .collect()
    }

    /// Whether a condition uses `name` as a function or a value, and not merely as a method or a field.
    pub fn calls(&self, name: &str) -> bool {
        let mut names = FreeNames::default();
        self.postconditions.iter().chain(&self.preconditions).for_each(|it| names.visit_expr(&it.expression));
        names.0.contains(name)
    }

    /// All postconditions as one expression.
    pub fn property(&self) -> Option<String> {
        let each: Vec<_> =
            self.postconditions.iter().map(|it| format!("({})", it.expression.to_token_stream())).collect();
        (!each.is_empty()).then(|| each.join(" && "))
    }

    /// The name of the function that asserts each example.
    pub fn example_names(&self) -> impl Iterator<Item = String> {
        (1..=self.examples.len()).map(|number| format!("{EXAMPLE_PREFIX}{number}"))
    }

    /// Those functions, a line each.
    pub fn example_functions(&self) -> String {
        let function =
            |(example, name): (&Condition, String)| format!("pub fn {name}() {{ {} }}\n", example.assertion());
        self.examples.iter().zip(self.example_names()).map(function).collect()
    }

    /// The demands as the model is told them.
    pub fn describe(&self) -> String {
        let lists = [
            ("You may assume of the parameters:", &self.preconditions),
            ("For every input this must hold, where `result` is the value returned:", &self.postconditions),
            ("These must compile and be true:", &self.examples),
        ];
        let mut text = String::new();
        for (heading, conditions) in lists.into_iter().filter(|(_, conditions)| !conditions.is_empty()) {
            text += &format!("\n\n{heading}");
            text.extend(conditions.iter().map(|condition| format!("\n- `{}`", condition.text)));
        }
        text
    }
}

impl Condition {
    fn parse(flag: &str, text: &str) -> anyhow::Result<Condition> {
        let expression =
            syn::parse_str(text).map_err(|error| anyhow!("{flag} `{text}` is not a Rust expression: {error}"))?;
        let hint = "an example is a condition, such as 'average(&[1, 3]) == 2'";
        ensure!(!matches!(expression, Expr::Assign(_)), "{flag} `{text}` assigns; {hint}");
        Ok(Condition { text: text.to_owned(), expression })
    }

    fn words(&self) -> BTreeSet<String> {
        words(self.expression.to_token_stream())
    }

    /// A failed comparison shows both of its sides.
    fn assertion(&self) -> proc_macro2::TokenStream {
        match &self.expression {
            Expr::Binary(syn::ExprBinary { left, op: BinOp::Eq(_), right, .. }) => {
                quote!(assert_eq!(#left, #right);)
            }
            other => quote!(assert!(#other, "it is false");),
        }
    }
}

#[derive(Default)]
struct FreeNames(BTreeSet<String>);

impl Visit<'_> for FreeNames {
    fn visit_path(&mut self, path: &syn::Path) {
        self.0.extend(path.segments.first().map(|first| first.ident.unraw().to_string()));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.0.extend(words(call.tokens.clone()));
    }
}
