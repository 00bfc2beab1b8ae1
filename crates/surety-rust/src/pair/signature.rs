//! What one side of a pair calls.

use super::request::tokens;
use super::{Subject, types};
use crate::generics::{Search, normalise};
use crate::model::{Callable, ModuleId, Name, Owner, Parameter, Style, Substitution, Ty, identifier};

pub(super) enum Callee {
    /// It is given the inputs in order.
    Function(Signature),
    /// It is given these arguments, of which those that name an input are passed by convention.
    Call(Signature, Vec<String>),
    Expression(String),
}

pub(super) struct Signature {
    /// What generated code calls.
    pub path: String,
    /// Each name is an identifier.
    pub parameters: Vec<(String, Ty)>,
    pub output: Ty,
    /// Where its driver goes.
    pub site: ModuleId,
    /// For a free function, the module whose private fields it sees.
    pub viewer: Option<ModuleId>,
    /// As its own language declares it.
    pub shown: String,
    /// The instantiation of a generic function.
    pub note: Option<String>,
}

impl Callee {
    pub fn resolve(subject: &Subject, text: &str) -> Result<Callee, String> {
        if let Some(callable) = subject.find(text)? {
            return Signature::of(subject, callable).map(Callee::Function);
        }
        let expression = syn::parse_str(text).map_err(|error| format!("`{text}` is not Rust: {error}"))?;
        match &expression {
            syn::Expr::Path(_) => return Err(format!("there is no function `{text}`")),
            syn::Expr::Call(call) => {
                let callable = subject.find(&tokens(&call.func).replace(' ', ""))?;
                // The arguments of a generic function settle its types.
                if let Some(callable) = callable.filter(|callable| callable.generics.parameters.is_empty()) {
                    return Ok(Callee::Call(Signature::of(subject, callable)?, call.args.iter().map(tokens).collect()));
                }
            }
            _ => {}
        }
        Ok(Callee::Expression(tokens(expression)))
    }

    pub fn signature(&self) -> Option<&Signature> {
        match self {
            Callee::Function(signature) | Callee::Call(signature, _) => Some(signature),
            Callee::Expression(_) => None,
        }
    }
}

impl Signature {
    pub fn takes_pointers(&self) -> bool {
        self.parameters.iter().any(|(_, ty)| matches!(ty, Ty::Pointer { .. }))
    }

    fn of(subject: &Subject, callable: &Callable) -> Result<Signature, String> {
        let (krate, name) = (&subject.krate, subject.name_of(callable));
        if callable.is_async {
            return Err(format!("`{name}` is an `async fn`"));
        }
        let mut substitution = Search::new(krate, &callable.generics)
            .solve(0, &mut |_| true)
            .or_else(|| callable.generics.parameters.is_empty().then(Substitution::new))
            .ok_or_else(|| format!("no types are known at which to call `{name}`"))?;
        lend_sinks(callable, &mut substitution);
        let concrete = |ty: &Ty| normalise(krate, &ty.substitute(&substitution));
        let short = |ty: &Ty| krate.spell(&concrete(ty), Style::Short);

        let picks = callable.generics.parameters.iter();
        let picks = picks.map(|it| format!("{} = {}", it.short_name(), short(&Ty::Parameter(it.name.clone()))));
        let picks = Some(picks.collect::<Vec<_>>().join(", ")).filter(|picks| !picks.is_empty());
        let declared = callable.parameters.iter().map(|it| format!("{}: {}", it.name, short(&it.ty)));
        let returned =
            if callable.output == Ty::UNIT { String::new() } else { format!(" -> {}", short(&callable.output)) };
        let in_rust = format!("fn {name}({}){returned}", declared.collect::<Vec<_>>().join(", "));
        let declaration = subject.declarations.as_ref().and_then(|declarations| declarations.get(&name));

        let mut parameters: Vec<(String, Ty)> = Vec::new();
        for (index, parameter) in callable.parameters.iter().enumerate() {
            // A name that is made up may be taken, and one input would then hide the other.
            let mut input = input_name(&parameter.name, index);
            while parameters.iter().any(|earlier| earlier.0 == input) {
                input.push('_');
            }
            parameters.push((input, concrete(&parameter.ty)));
        }
        let signature = Signature {
            path: path(subject, callable, &concrete),
            parameters,
            output: concrete(&callable.output),
            site: krate.site(callable.module),
            viewer: matches!(callable.owner, Owner::Free(_)).then_some(callable.module),
            shown: declaration.cloned().unwrap_or(in_rust),
            note: picks.map(|picks| format!("one instantiation: {picks}")),
        };
        Ok(signature.giving_its_text())
    }

    /// Turns a method like `Display::fmt` into a function that gives what it writes.
    fn giving_its_text(mut self) -> Signature {
        if let [(_, this), (_, formatter)] = &self.parameters[..]
            && matches!(this, Ty::Reference { is_mutable: false, .. })
            && types::is_std(formatter.referent(), &["fmt::Formatter"])
        {
            self.parameters.pop();
            self.path = format!("rt::sides::formatted({})", self.path);
            self.output = Ty::Tuple(vec![Ty::string(), Ty::Primitive("bool")]);
            let note = "the format is `{}` or `{:#}`".to_owned();
            self.note = Some(self.note.map_or(note.clone(), |other| format!("{other}; {note}")));
            self.parameters.push(("alternate".to_owned(), Ty::Primitive("bool")));
        }
        self
    }
}

/// A writer that is taken by value would be dropped with all that was written, so it becomes a reference to one.
fn lend_sinks(callable: &Callable, substitution: &mut Substitution) {
    let sinks = callable.generics.predicates.iter().filter(|(_, bound)| types::is_sink(bound));
    for (sink, _) in sinks {
        let is_moved = |it: &Parameter| !types::is_reference(&it.ty) && it.ty.walk().any(|ty| ty == sink);
        if let Ty::Parameter(name) = sink
            && callable.parameters.iter().any(is_moved)
            && let Some(ty) = substitution.get_mut(name).filter(|ty| !types::is_reference(ty))
        {
            *ty = ty.clone().mutable();
        }
    }
}

fn path(subject: &Subject, callable: &Callable, concrete: &dyn Fn(&Ty) -> Ty) -> String {
    let krate = &subject.krate;
    let style = Style::Generated(krate.site(callable.module));
    let spell = |ty: &Ty| krate.spell(&concrete(ty), style);
    let name = identifier(&callable.name);
    let path = match callable.owner {
        Owner::Free(definition) => spell(&Ty::path_of(definition)),
        Owner::Trait(definition) => {
            let of = Ty::Named(Name::Local(definition), krate[definition].generics.as_arguments());
            format!("<{} as {}>::{name}", spell(&Ty::Parameter("Self".into())), spell(&of))
        }
        Owner::Implementation(index) => {
            let implementation = &krate.implementations[index];
            let of = implementation.of.as_ref().map(|of| format!(" as {}", spell(&of.as_path())));
            format!("<{}{}>::{name}", spell(&implementation.self_type), of.unwrap_or_default())
        }
    };
    let own: Vec<String> = callable.own_generics.iter().map(|name| spell(&Ty::Parameter(name.clone()))).collect();
    if own.is_empty() { path } else { format!("{path}::<{}>", own.join(", ")) }
}

fn input_name(parameter: &str, index: usize) -> String {
    match parameter {
        "self" => "this".to_owned(),
        name if syn::parse_str::<syn::Ident>(&identifier(name)).is_ok() => identifier(name),
        _ => format!("argument{}", index + 1),
    }
}
