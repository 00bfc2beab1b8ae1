//! Picks types for generic parameters, by a small backtracking search over their bounds.
//!
//! The crate's own implementations are known exactly. Those of std are known roughly and those of other crates not
//! at all, so where the search cannot tell it says yes, and leaves the rest to the compiler.

mod candidates;
mod std_traits;

use crate::model::{Bound, Crate, GenericParameter, Generics, Implementation, Name, Substitution, Ty};

/// The most goals that one search may take up.
const FUEL: u32 = 600;
/// What it costs to offer an answer, since that may start searches of its own.
const OFFER_FUEL: u32 = 30;
/// The most parts of a type that is picked. Adapters that wrap one another could otherwise nest for ever.
const LARGEST_PICK: usize = 20;
/// Associated types that lead to one another more deeply than this are left as they are.
const MOST_PROJECTIONS: u32 = 16;

/// A search for types that meet some generics. Parts of the answer can be fixed first, with [`Search::unify`].
#[derive(Clone)]
pub(crate) struct Search<'a> {
    krate: &'a Crate,
    bound: Substitution,
    goals: Vec<(Ty, Bound)>,
    /// The parameters that are asked for, and then those that the search has brought in.
    parameters: Vec<GenericParameter>,
    asked: usize,
}

impl<'a> Search<'a> {
    pub(crate) fn new(krate: &'a Crate, generics: &Generics) -> Search<'a> {
        let (goals, parameters) = (generics.predicates.clone(), generics.parameters.clone());
        Search { krate, bound: Substitution::new(), goals, asked: parameters.len(), parameters }
    }

    /// The first answer that `accept` takes. Each `variation` starts further along every list of candidates.
    pub(crate) fn solve(
        &self,
        variation: usize,
        accept: &mut dyn FnMut(&Substitution) -> bool,
    ) -> Option<Substitution> {
        self.clone().step(&mut Effort { variation, fuel: FUEL, accept })
    }

    /// Binds parameters so that two types are the same, if that can be done.
    pub(crate) fn unify(&mut self, left: &Ty, right: &Ty) -> bool {
        match (self.resolve(left), self.resolve(right)) {
            (left, right) if left == right => true,
            (Ty::Parameter(name), other) | (other, Ty::Parameter(name)) => {
                let occurs = other.walk().any(|inner| matches!(inner, Ty::Parameter(inner) if *inner == name));
                // `T::Output = T` and the like are the compiler's to check.
                matches!(other, Ty::Projection { .. }) || !occurs && self.bound.insert(name, other).is_none()
            }
            (Ty::Projection { .. }, _) | (_, Ty::Projection { .. }) => true,
            (left, right) => same_head(&left, &right) && self.unify_all(left.children(), right.children()),
        }
    }

    /// Unifies a type with one that belongs to other generics, whose bounds must then hold too.
    pub(crate) fn adopt(&mut self, own: &Ty, other: &Ty, generics: &Generics) -> bool {
        let renaming = self.assume(generics);
        self.unify(own, &other.substitute(&renaming))
    }

    fn unify_all<'t>(
        &mut self,
        left: impl IntoIterator<Item = &'t Ty>,
        right: impl IntoIterator<Item = &'t Ty>,
    ) -> bool {
        left.into_iter().zip(right).all(|(left, right)| self.unify(left, right))
    }

    fn resolve(&self, ty: &Ty) -> Ty {
        fn expand(ty: &Ty, bound: &Substitution) -> Ty {
            match ty {
                Ty::Parameter(name) => bound.get(name).map_or_else(|| ty.clone(), |ty| expand(ty, bound)),
                _ => ty.map(&|child| expand(child, bound)),
            }
        }
        normalise(self.krate, &expand(ty, &self.bound))
    }

    fn step(mut self, effort: &mut Effort) -> Option<Substitution> {
        effort.fuel = effort.fuel.checked_sub(1)?;
        self.goals =
            self.goals.iter().map(|(ty, bound)| (self.resolve(ty), bound.map(&|ty| self.resolve(ty)))).collect();
        let is_huge =
            |(name, ty): (&String, &Ty)| name.starts_with('?') && self.resolve(ty).walk().nth(LARGEST_PICK).is_some();
        if self.bound.iter().any(is_huge) {
            return None;
        }
        let is_known = |(ty, _): &(Ty, Bound)| !matches!(ty.referent(), Ty::Parameter(_) | Ty::Projection { .. });
        let is_local =
            |(ty, bound): &(Ty, Bound)| matches!((ty.referent(), &bound.name), (Ty::Parameter(_), Name::Local(_)));
        if let Some(index) = self.goals.iter().position(is_known).or_else(|| self.goals.iter().position(is_local)) {
            let (ty, bound) = self.goals.remove(index);
            return self.prove(&ty, &bound, effort);
        }
        let open = self.parameters.iter().filter(|parameter| !self.bound.contains_key(&parameter.name));
        let open: Vec<GenericParameter> = open.cloned().collect();
        let Some((name, mut candidates)) = self.next_choice(&open) else {
            let asked = self.parameters[..self.asked].iter().map(|parameter| parameter.name.clone());
            let answer = asked.map(|name| (name.clone(), self.resolve(&Ty::Parameter(name)))).collect();
            effort.fuel = effort.fuel.saturating_sub(OFFER_FUEL);
            return (effort.accept)(&answer).then_some(answer);
        };
        effort.vary(&mut candidates);
        candidates.iter().find_map(|candidate| {
            let mut next = self.clone();
            next.unify(&Ty::Parameter(name.clone()), candidate).then(|| next.step(effort))?
        })
    }

    fn prove(mut self, ty: &Ty, bound: &Bound, effort: &mut Effort) -> Option<Substitution> {
        let is_open = matches!(ty.referent(), Ty::Parameter(_));
        let mut implementations: Vec<&Implementation> = self.krate.implementations_of(&bound.name).collect();
        if is_open {
            // `impl Trait for &mut T` would only lead back here.
            let forwards =
                |it: &Implementation| it.self_type != *it.self_type.referent() && is_parameter(it.self_type.referent());
            implementations.retain(|it| !(is_parameter(ty) && forwards(it)));
            let is_adapter = |it: &Implementation| it.generics.predicates.iter().any(|(_, own)| own.name == bound.name);
            implementations.sort_by_key(|it| (is_adapter(it), candidates::rank(&it.self_type)));
            // What an adapter wraps is not varied, or it would be the same adapter again.
            if self.parameters[..self.asked].iter().any(|asked| *ty.referent() == Ty::Parameter(asked.name.clone()))
                || !implementations.iter().any(|it| is_adapter(it))
            {
                effort.vary(&mut implementations);
            }
        }
        let by_implementation = implementations.into_iter().find_map(|implementation| {
            let fits = |it: &Ty| is_parameter(it) || is_parameter(ty) || same_head(it, ty);
            let mut next = fits(&implementation.self_type).then(|| self.clone())?;
            next.apply(implementation, ty, bound).then(|| next.step(effort))?
        });
        by_implementation.or_else(|| self.holds_otherwise(ty, bound).then(|| self.step(effort))?)
    }

    /// Takes an implementation as the reason why a goal holds, and its own bounds as new goals.
    fn apply(&mut self, implementation: &Implementation, ty: &Ty, bound: &Bound) -> bool {
        let renaming = self.assume(&implementation.generics);
        let rename = |ty: &Ty| ty.substitute(&renaming);
        let Some(of) = implementation.of.as_ref().map(|of| of.map(&rename)) else { return false };
        let arguments = |bound: &Bound| std_traits::arguments(ty, bound);
        self.unify(&rename(&implementation.self_type), ty)
            && self.unify_all(&arguments(&of), &arguments(bound))
            && bound
                .bindings
                .iter()
                .all(|(name, wanted)| of.binding(name).is_none_or(|actual| self.unify(wanted, actual)))
    }

    /// Brings in parameters like those of `generics`, under names that are not yet used, and their bounds as goals.
    fn assume(&mut self, generics: &Generics) -> Substitution {
        let renaming: Substitution =
            generics.parameters.iter().map(|it| (it.name.clone(), self.fresh(it.constant.clone()))).collect();
        let rename = |ty: &Ty| ty.substitute(&renaming);
        self.goals.extend(generics.predicates.iter().map(|(ty, bound)| (rename(ty), bound.map(&rename))));
        renaming
    }

    fn fresh(&mut self, constant: Option<Ty>) -> Ty {
        let name = format!("?{}", self.parameters.len());
        self.parameters.push(GenericParameter { name: name.clone(), constant });
        Ty::Parameter(name)
    }
}

/// Whether a type with no parameters in it may implement a trait of std.
pub(crate) fn implements(krate: &Crate, ty: &Ty, std_trait: &str) -> bool {
    let generics = Generics { parameters: Vec::new(), predicates: vec![(ty.clone(), Bound::std(std_trait, []))] };
    Search::new(krate, &generics).solve(0, &mut |_| true).is_some()
}

/// Replaces each associated type by what it is, where that is known.
pub(crate) fn normalise(krate: &Crate, ty: &Ty) -> Ty {
    fn within(krate: &Crate, ty: &Ty, depth: u32) -> Ty {
        let ty = ty.map(&|child| within(krate, child, depth));
        match &ty {
            Ty::Projection { of, through, name } if !is_parameter(of) && depth < MOST_PROJECTIONS => {
                let through = through.as_deref();
                let found = through.and_then(|_| associated(krate, of, through, name));
                let found =
                    found.or_else(|| std_traits::associated(of, name)).or_else(|| associated(krate, of, None, name));
                found.map_or(ty.clone(), |found| within(krate, &found, depth + 1))
            }
            _ => ty,
        }
    }
    within(krate, ty, 0)
}

struct Effort<'a> {
    variation: usize,
    fuel: u32,
    accept: &'a mut dyn FnMut(&Substitution) -> bool,
}

impl Effort<'_> {
    fn vary<T>(&self, candidates: &mut [T]) {
        candidates.rotate_left(self.variation.checked_rem(candidates.len()).unwrap_or(0));
    }
}

/// An associated type that one of the crate's implementations gives.
fn associated(krate: &Crate, of: &Ty, through: Option<&Bound>, name: &str) -> Option<Ty> {
    let find = |implementation: &Implementation| {
        let own = implementation.of.as_ref()?;
        let (found, mut substitution) = (own.binding(name)?, Substitution::new());
        let mut arguments = own.arguments.iter().zip(through.iter().flat_map(|through| &through.arguments));
        let fits = matches(&implementation.self_type, of, &mut substitution)
            && arguments.all(|(pattern, argument)| matches(pattern, argument, &mut substitution));
        fits.then(|| found.substitute(&substitution))
    };
    match through {
        Some(through) => krate.implementations_of(&through.name).find_map(find),
        None => krate.implementations.iter().find_map(find),
    }
}

/// Whether `ty` is an instance of `pattern`. Only the pattern's parameters are bound.
pub(crate) fn matches(pattern: &Ty, ty: &Ty, substitution: &mut Substitution) -> bool {
    match pattern {
        Ty::Parameter(name) => substitution.entry(name.clone()).or_insert_with(|| ty.clone()) == ty,
        _ => {
            let mut pairs = pattern.children().into_iter().zip(ty.children());
            same_head(pattern, ty) && pairs.all(|(pattern, ty)| matches(pattern, ty, substitution))
        }
    }
}

/// Whether two types are alike but for their children. A type of std may have defaults left out.
fn same_head(left: &Ty, right: &Ty) -> bool {
    match (left, right) {
        (Ty::Named(left, _), Ty::Named(right, _)) => left == right,
        (Ty::Reference { is_mutable: left, .. }, Ty::Reference { is_mutable: right, .. }) => left == right,
        (Ty::Pointer { is_mutable: left, .. }, Ty::Pointer { is_mutable: right, .. }) => left == right,
        (Ty::Slice(_), Ty::Slice(_)) | (Ty::Array(..), Ty::Array(..)) => true,
        (Ty::Tuple(left), Ty::Tuple(right)) => left.len() == right.len(),
        (Ty::Dynamic(left), Ty::Dynamic(right)) => left.iter().map(|it| &it.name).eq(right.iter().map(|it| &it.name)),
        _ => left == right,
    }
}

fn is_parameter(ty: &Ty) -> bool {
    matches!(ty, Ty::Parameter(_))
}
