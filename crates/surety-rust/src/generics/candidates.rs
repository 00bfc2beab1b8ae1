//! The types that are worth trying for a parameter.

use super::{Search, std_traits};
use crate::model::{Bound, GenericParameter, Ty};

/// Code that knows only these of a type treats all its values alike, so one type stands for every other.
const UNTELLING: &str = "marker::Sized marker::Copy marker::Send marker::Sync marker::Unpin clone::Clone fmt::Debug \
    default::Default cmp::Eq cmp::Ord hash::Hash borrow::ToOwned any::Any panic::UnwindSafe panic::RefUnwindSafe";

impl Search<'_> {
    /// The parameter to bind next, and its candidates. One whose bounds suggest a shape goes first, since that
    /// shape often settles others.
    pub(super) fn next_choice(&mut self, open: &[GenericParameter]) -> Option<(String, Vec<Ty>)> {
        for parameter in open {
            let own = Ty::Parameter(parameter.name.clone());
            let goals: Vec<(Ty, Bound)> = self.goals.iter().filter(|(ty, _)| *ty.referent() == own).cloned().collect();
            let is_sized = goals.iter().any(|(_, bound)| bound.name.in_std() == Some("marker::Sized"));
            let mut candidates = Vec::new();
            for (ty, bound) in &goals {
                let suggested = if *ty == own { self.suggest(bound, is_sized) } else { self.suggest_referent(bound) };
                candidates.extend(suggested.into_iter().filter(|ty| !candidates.contains(ty)).collect::<Vec<_>>());
            }
            if !candidates.is_empty() {
                return Some((parameter.name.clone(), candidates));
            }
        }
        let parameter = open.first()?;
        let candidates = match &parameter.constant {
            Some(ty) => constants(ty, open.len()),
            None => self.plain_candidates(&Ty::Parameter(parameter.name.clone())),
        };
        Some((parameter.name.clone(), candidates))
    }

    fn suggest(&mut self, bound: &Bound, is_sized: bool) -> Vec<Ty> {
        let bytes = Ty::U8.slice();
        let Some(path) = bound.name.in_std() else { return Vec::new() };
        let mut item = || bound.binding("Item").cloned().unwrap_or_else(|| self.fresh(None));
        match (path, &bound.arguments[..]) {
            ("convert::AsRef", [target]) if matches!(target.as_std(), Some(("path::Path" | "ffi::OsStr", _))) => {
                vec![Ty::STR.shared()]
            }
            ("convert::AsRef" | "convert::AsMut", [target]) if !target.is_unsized() => {
                vec![Ty::std("boxed::Box", [target.clone()])]
            }
            ("convert::AsRef" | "convert::AsMut" | "borrow::Borrow" | "borrow::BorrowMut", [target]) => match path {
                _ if !is_sized || !target.is_unsized() => vec![target.clone()],
                "convert::AsRef" | "borrow::Borrow" => vec![target.clone().shared()],
                _ => vec![target.clone().mutable()],
            },
            ("convert::Into", [target]) if !matches!(target, Ty::Parameter(_)) => vec![target.clone()],
            ("ops::Deref" | "ops::DerefMut", _) => {
                vec![Ty::std("boxed::Box", [bound.binding("Target").cloned().unwrap_or_else(|| self.fresh(None))])]
            }
            ("iter::IntoIterator", _) => vec![item().vec()],
            ("iter::Iterator" | "iter::DoubleEndedIterator" | "iter::ExactSizeIterator", _) => {
                vec![Ty::std("vec::IntoIter", [item()])]
            }
            ("iter::Extend" | "iter::FromIterator", [element]) => vec![element.clone().vec()],
            ("ops::Index" | "ops::IndexMut", [_]) => {
                vec![bound.binding("Output").cloned().unwrap_or_else(|| self.fresh(None)).vec()]
            }
            ("slice::SliceIndex", _) => vec![Ty::Primitive("usize"), Ty::std("ops::Range", [Ty::Primitive("usize")])],
            ("ops::RangeBounds", [index]) => {
                let end = Ty::std("ops::Bound", [index.clone()]);
                vec![Ty::Tuple(vec![end.clone(), end])]
            }
            ("io::Read" | "io::BufRead", _) => vec![bytes.shared()],
            ("io::Seek", _) => vec![Ty::std("io::Cursor", [Ty::U8.vec()])],
            // A slice fills up, so writing to it can fail.
            ("io::Write", _) => vec![Ty::U8.vec(), bytes.mutable()],
            ("fmt::Write", _) => vec![Ty::string()],
            ("hash::Hasher", _) => vec![Ty::std("hash::DefaultHasher", [])],
            ("hash::BuildHasher", _) => vec![Ty::std("hash::RandomState", [])],
            ("error::Error", _) => vec![Ty::std("fmt::Error", [])],
            ("net::ToSocketAddrs", _) => vec![Ty::std("net::SocketAddr", [])],
            ("ops::Fn" | "ops::FnMut" | "ops::FnOnce", _) => {
                vec![Ty::std("boxed::Box", [Ty::Dynamic(vec![bound.clone()])])]
            }
            _ => Vec::new(),
        }
    }

    /// For `T`, where `&T` has the bound.
    fn suggest_referent(&mut self, bound: &Bound) -> Vec<Ty> {
        if bound.name.in_std() == Some("iter::IntoIterator") { vec![self.fresh(None).vec()] } else { Vec::new() }
    }

    /// The smallest integer, a signed one, a float and a string, as far as the bounds can tell them apart.
    fn plain_candidates(&mut self, parameter: &Ty) -> Vec<Ty> {
        let mentions = |(ty, bound): &&(Ty, Bound)| ty.referent() == parameter || bound.arguments.contains(parameter);
        let bounds: Vec<Bound> = self.goals.iter().filter(mentions).map(|(_, bound)| bound.clone()).collect();
        let (signed, float) = (Ty::Primitive("i32"), Ty::Primitive("f64"));
        let mut candidates = vec![Ty::U8];
        for bound in &bounds {
            candidates.extend(match bound.name.in_std() {
                Some(path) if UNTELLING.split(' ').any(|untelling| untelling == path) => Vec::new(),
                Some("cmp::PartialEq" | "cmp::PartialOrd") => vec![float.clone()],
                Some("fmt::Display" | "string::ToString" | "str::FromStr") => vec![signed.clone(), Ty::string()],
                Some(path) if std_traits::operator(path).is_some() => vec![signed.clone(), float.clone()],
                Some("convert::From") => {
                    [signed.clone(), float.clone()].into_iter().chain(bound.arguments.clone()).collect()
                }
                _ => vec![signed.clone(), float.clone(), Ty::string()],
            });
        }
        candidates.sort_by_key(rank);
        candidates.dedup();
        // For a trait of another crate, the implementations that this crate has are the only ones known.
        for bound in bounds.iter().filter(|bound| bound.name.in_std().is_none()) {
            for implementation in self.krate.implementations_of(&bound.name) {
                if implementation.generics.parameters.is_empty() {
                    candidates.push(implementation.self_type.clone());
                }
            }
        }
        candidates
    }
}

/// Sorts the types that are most worth trying to the front.
pub(super) fn rank(ty: &Ty) -> usize {
    let best = [Ty::U8, Ty::Primitive("i32"), Ty::Primitive("f64"), Ty::STR, Ty::string(), Ty::Primitive("u64")];
    best.iter().position(|best| best == ty.referent()).unwrap_or(best.len())
}

/// Values for a constant parameter. `distinct` differs between the parameters of one search.
fn constants(ty: &Ty, distinct: usize) -> Vec<Ty> {
    let values = match ty {
        Ty::Primitive("bool") => vec!["false".to_owned(), "true".to_owned()],
        Ty::Primitive("char") => vec![format!("{:?}", char::from(b'a' + (distinct % 26) as u8))],
        _ => vec!["3".to_owned(), "0".to_owned()],
    };
    values.into_iter().map(|value| Ty::Constant(value, Vec::new())).collect()
}
