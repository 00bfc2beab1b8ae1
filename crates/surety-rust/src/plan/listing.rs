//! Says which functions are listed, and which of those no harness may call.

use super::Scope;
use super::inputs::Planner;
use crate::model::{Callable, Name, Owner, Parameter, Role, Ty};
use std::borrow::Cow;

impl<'a> Planner<'a> {
    /// The function as it is to be checked, if it is listed.
    pub(super) fn listed(&self, callable: &'a Callable) -> Option<Cow<'a, Callable>> {
        let krate = self.krate;
        if callable.role != Role::Function || krate.implementation(callable).is_some_and(|it| it.is_derived) {
            None
        } else if self.scope != Scope::Public
            || krate.is_public(callable)
            || callable.is_linkable
            || krate.is_veiled(callable)
        {
            Some(Cow::Borrowed(callable))
        } else {
            self.drop_of_owner(callable).map(Cow::Owned)
        }
    }

    /// Why a function is not to be called, whatever its parameters are.
    pub(super) fn obstacle(&self, callable: &Callable, has_precondition: bool) -> Option<String> {
        let krate = self.krate;
        let is_nameable = |ty: &Ty| krate.can_name(krate.site(callable.module), ty);
        let is_outside = match (callable.owner, krate.implementation(callable)) {
            (Owner::Implementation(_), Some(it)) => {
                is_nameable(&it.self_type) && it.of.iter().all(|of| is_nameable(&of.as_path()))
            }
            _ => false,
        };
        Some(match krate.enclosing_item(callable.module) {
            Some(item) if !is_outside => format!("it is defined inside `{item}`, and is checked only as that calls it"),
            _ if callable.is_async => "it is an `async fn`".into(),
            _ if callable.is_unsafe && !has_precondition => "it is an `unsafe fn` with no stated precondition".into(),
            _ => return None,
        })
    }

    /// Why a panic for just any inputs would be no fault of this function's.
    pub(super) fn unknown_contract(&self, callable: &Callable) -> Option<String> {
        let reason = match () {
            () if self.scope != Scope::Public => return None,
            () if self.krate.is_hook(callable) => "its trait hides it, so it is checked only as other methods call it",
            () if self.krate.is_veiled(callable) => "callers hold its type only as an `impl Trait` or `dyn Trait`",
            () => return None,
        };
        Some(format!("{reason}; try --private"))
    }

    /// A private type's `drop` runs when a public type that owns one is dropped, so it is checked by dropping that.
    fn drop_of_owner(&self, callable: &Callable) -> Option<Callable> {
        let krate = self.krate;
        krate.std_trait(callable).filter(|&name| name == "ops::Drop")?;
        let owner = *krate.owners(krate.implementation(callable)?.self_type.as_local()?.0).first()?;
        let generics = krate[owner].generics.clone();
        let ty = Ty::Named(Name::Local(owner), generics.as_arguments()).mutable();
        let parameters = vec![Parameter { name: "self".into(), ty, is_static: false }];
        Some(Callable { generics, parameters, ..callable.clone() })
    }
}
