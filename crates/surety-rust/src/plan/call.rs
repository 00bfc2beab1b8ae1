//! Writes a call of one of the crate's functions as a form.

use super::inputs::{Planner, Setting};
use super::recipe::{Form, Part, Position, RecipeId, Way};
use crate::model::{Callable, ModuleId, Name, Owner, Parameter, Role, Substitution, Ty, identifier};

/// A method of the prelude's traits that takes `self` by value is picked before an inherent one that borrows it.
const TAKEN_BY_VALUE: &str = "into try_into into_iter min max clamp count last sum product map filter take skip zip \
    chain rev fold collect enumerate flatten peekable cycle step_by partition reduce scan fuse inspect cloned copied \
    cmp partial_cmp eq ne lt le gt ge clone to_owned to_string as_ref";

const SIZE_NAMES: &str = "n len length size count cap capacity additional width height w h rows cols columns bits";

/// What is passed for one parameter.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Made(Setting),
    /// It is made for an origin or a step, where a size is bounded, since any size at all could not be allocated.
    Auxiliary(Setting),
    /// An expression that the surrounding form supplies, and the same where it is a receiver.
    Given(&'static str, &'static str),
}

impl Planner<'_> {
    /// The call, with a part for each argument that is made.
    pub(super) fn call(
        &mut self,
        callable: &Callable,
        substitution: &Substitution,
        arguments: &[Argument],
    ) -> Result<Form, String> {
        let mut form = Form::default();
        let mut slot = |ty: Ty| {
            form.types.push(crate::generics::normalise(self.krate, &ty.substitute(substitution)));
            form.types.len() - 1
        };
        let name = identifier(&callable.name);
        let implementation = self.krate.implementation(callable);
        let path = match (callable.owner, implementation) {
            (Owner::Free(definition), _) => format!("#{}", slot(Ty::path_of(definition))),
            (Owner::Trait(definition), _) => {
                let of = Ty::Named(Name::Local(definition), self.krate[definition].generics.as_arguments());
                format!("<#{} as #{}>::{name}", slot(Ty::Parameter("Self".into())), slot(of))
            }
            (_, Some(implementation)) => match &implementation.of {
                Some(of) => format!("<#{} as #{}>::{name}", slot(implementation.self_type.clone()), slot(of.as_path())),
                None => format!("@{}::{name}", slot(implementation.self_type.clone())),
            },
            (Owner::Implementation(_), None) => unreachable!("a method has its implementation"),
        };
        if callable.role != Role::Function {
            form.code = if callable.role == Role::Static { format!("(&{path})") } else { path };
            return Ok(Form { text: form.code.clone(), ..form });
        }
        let own = callable.own_generics.iter().map(|name| format!("#{}", slot(Ty::Parameter(name.clone()))));
        let turbofish = Some(own.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty());
        let turbofish = turbofish.map(|list| format!("::<{list}>")).unwrap_or_default();
        let is_inferred = callable.own_generics.iter().all(|name| is_inferred(callable, name));
        let is_method = implementation.is_some_and(|it| it.of.is_none() && is_plain_method(callable, &it.self_type));

        let (mut codes, mut texts) = (Vec::new(), Vec::new());
        for (index, (parameter, argument)) in callable.parameters.iter().zip(arguments).enumerate() {
            let is_receiver = is_method && index == 0;
            let setting = match *argument {
                Argument::Made(setting) | Argument::Auxiliary(setting) => setting,
                Argument::Given(plain, receiver) => {
                    codes.push(plain.to_owned());
                    texts.push(if is_receiver { receiver } else { plain }.to_owned());
                    continue;
                }
            };
            let is_open = |ty: &Ty| match ty {
                Ty::Parameter(name) => name.starts_with("impl ") || is_inferred && callable.own_generics.contains(name),
                _ => false,
            };
            let position = match () {
                () if is_receiver => Position::Receiver,
                () if is_open(&parameter.ty) => Position::Closure,
                () if parameter.ty.walk().any(is_open) => Position::Exact,
                () => Position::Coerced,
            };
            let part = if matches!(argument, Argument::Auxiliary(_)) && callable.allocates && is_size(parameter) {
                let note = "sizes given to constructors and earlier calls are within the bound on elements";
                Part { recipe: self.size(&parameter.ty, Some(note))?, position, is_static: false }
            } else {
                self.part(&parameter.ty.substitute(substitution), setting, position)?
            };
            codes.push(format!("${}", form.parts.len()));
            texts.push(format!("${}", form.parts.len()));
            form.parts.push(Part { is_static: parameter.is_static, ..part });
        }

        let shown = if is_inferred { "" } else { &turbofish };
        form.code = format!("{path}{turbofish}({})", codes.join(", "));
        form.text = match texts.split_first() {
            Some((receiver, rest)) if is_method => format!("{receiver}.{name}{shown}({})", rest.join(", ")),
            _ => format!("{path}{shown}({})", texts.join(", ")),
        };
        if callable.is_unsafe {
            (form.code, form.text) = (format!("unsafe {{ {} }}", form.code), format!("unsafe {{ {} }}", form.text));
        }
        Ok(form)
    }

    /// An integer that is bounded as the length of a collection is.
    pub(super) fn size(&mut self, ty: &Ty, note: Option<&str>) -> Result<RecipeId, String> {
        let purpose = format!("size {}", note.is_some());
        self.variant(ty, &purpose, Setting::default(), |_| Ok((Way::Size, note.map(str::to_owned))))
    }

    /// Whether code at `site` can write a call.
    pub(super) fn can_write(&self, callable: &Callable, form: &Form, site: ModuleId) -> bool {
        let is_visible = matches!(callable.owner, Owner::Free(_)) || self.krate.sees(site, callable.visibility);
        is_visible && form.types.iter().all(|ty| self.krate.can_name(site, ty))
    }
}

fn is_size(parameter: &Parameter) -> bool {
    parameter.ty == Ty::Primitive("usize")
        || parameter.ty.is_integer() && SIZE_NAMES.split(' ').any(|name| name == parameter.name)
}

/// Whether `receiver.method(..)` is sure to mean this inherent method.
fn is_plain_method(callable: &Callable, self_type: &Ty) -> bool {
    callable.has_receiver()
        && (callable.parameters[0].ty == *self_type
            || callable.parameters[0].ty.referent() == self_type
                && !TAKEN_BY_VALUE.split(' ').any(|name| name == callable.name))
}

/// Whether the arguments of a call settle one of its generic parameters.
fn is_inferred(callable: &Callable, name: &str) -> bool {
    fn shows(ty: &Ty, name: &str) -> bool {
        match ty {
            Ty::Parameter(own) => own == name,
            Ty::Projection { .. } => false,
            _ => ty.children().into_iter().any(|child| shows(child, name)),
        }
    }
    let bounds = callable.generics.predicates.iter().map(|(_, bound)| bound);
    let implied =
        bounds.flat_map(|it| it.bindings.iter().map(|(_, ty)| ty).chain(it.as_function().unwrap_or_default()));
    callable.parameters.iter().map(|parameter| &parameter.ty).chain(implied).any(|ty| shows(ty, name))
}
