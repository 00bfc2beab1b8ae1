//! Pairs the globals of two crates.

use super::alike::Alike;
use super::types::{self, primitive};
use super::{SIDES, Subject};
use crate::model::{ModuleId, SCALARS, Style, Ty};

/// How the functions start through which bindings give the address of a global.
pub const GLOBAL_ACCESSOR: &str = "__surety_global_";

/// Each has a bit of a word.
const MOST_PAIRED: usize = 64;

/// Two globals that must hold the same.
#[derive(Clone, Debug)]
pub struct PairedGlobal {
    pub name: String,
    /// For each side, the demangled symbols that it may have.
    pub symbols: [[String; 2]; 2],
}

/// A global that can be written.
#[derive(Clone)]
pub(super) struct Global {
    pub name: String,
    pub symbol: String,
    pub site: ModuleId,
    /// For an atomic, the integer within.
    pub ty: Ty,
    /// An expression for a raw pointer to it.
    pub address: String,
}

/// Those that are named, and then those whose names differ at most in case.
pub(super) fn pair(subjects: [&Subject; 2], named: &[[String; 2]]) -> Result<Vec<[Global; 2]>, String> {
    let all = subjects.map(globals);
    let only = |side: usize, test: &dyn Fn(&Global) -> bool| {
        let mut found = all[side].iter().filter(|global| test(global));
        found.next().filter(|_| found.next().is_none()).cloned()
    };
    let crates = subjects.map(|subject| &subject.krate);
    let are_alike = |[left, right]: &[Global; 2]| Alike::new(crates, &mut Vec::new()).values(&left.ty, &right.ty);

    let mut pairs = Vec::new();
    for names in named {
        let find = |side: usize| {
            let name = &names[side];
            only(side, &|global| global.name == *name || global.symbol.ends_with(&format!("::{name}")))
                .ok_or_else(|| format!("the {} does not have exactly one mutable global `{name}`", SIDES[side]))
        };
        let different = || format!("the globals `{}` and `{}` have different types", names[0], names[1]);
        pairs.push(Some([find(0)?, find(1)?]).filter(are_alike).ok_or_else(different)?);
    }
    for global in &all[0] {
        let [left, right] = [0, 1].map(|side| only(side, &|other| other.name.eq_ignore_ascii_case(&global.name)));
        let is_free =
            |new: &[Global; 2]| pairs.iter().all(|old| (0..2).all(|side| old[side].symbol != new[side].symbol));
        pairs.extend(left.zip(right).map(Into::into).filter(is_free).filter(are_alike));
    }
    pairs.truncate(MOST_PAIRED);
    Ok(pairs)
}

impl PairedGlobal {
    pub(super) fn of(globals: &[Global; 2]) -> PairedGlobal {
        let symbols = globals.each_ref().map(|global| [global.symbol.clone(), global.name.clone()]);
        PairedGlobal { name: globals[0].name.clone(), symbols }
    }
}

fn globals(subject: &Subject) -> Vec<Global> {
    let krate = &subject.krate;
    let bound = krate.callables.iter().filter_map(|callable| {
        let name = callable.name.strip_prefix(GLOBAL_ACCESSOR)?.to_owned();
        let Ty::Pointer { to, .. } = &callable.output else { return None };
        let address = format!("crate::{}()", callable.name);
        Some(Global { symbol: name.clone(), name, site: ModuleId::ROOT, ty: (**to).clone(), address })
    });
    let own = krate.statics.iter().filter(|it| it.is_mutable || types::is_cell(&it.ty)).filter_map(|it| {
        let definition = &krate[it.definition];
        let (site, path) = (krate.site(definition.module), Ty::path_of(it.definition));
        let segments = [&krate.name].into_iter().chain(&krate[definition.module].path).chain([&definition.name]);
        krate.can_name(site, &path).then(|| Global {
            name: definition.name.clone(),
            symbol: segments.map(String::as_str).collect::<Vec<_>>().join("::"),
            site,
            ty: within_atomic(&it.ty).or(primitive(&it.ty)).map_or_else(|| it.ty.clone(), Ty::Primitive),
            address: format!("&raw const {}", krate.spell(&path, Style::Generated(site))),
        })
    });
    bound.chain(own).collect()
}

fn within_atomic(ty: &Ty) -> Option<&'static str> {
    let name = ty.as_std()?.0.strip_prefix("sync::atomic::Atomic")?;
    SCALARS.into_iter().find(|scalar| scalar.eq_ignore_ascii_case(name))
}
