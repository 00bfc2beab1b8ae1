//! Writes the runtime's `Observe` for a crate's own structs and enums.

use super::types::{contents, plain_variants};
use crate::model::{Crate, DefinitionId, Kind, ModuleId, Name, Style, Ty, Variant, identifier};
use std::collections::BTreeSet;

/// The structs and enums that values of these types hold, and those that an adapter with these words may give.
pub(super) fn needed(krate: &Crate, types: &[&Ty], words: &BTreeSet<String>) -> BTreeSet<DefinitionId> {
    let outputs = krate.callables.iter().filter(|it| words.contains(&it.name)).map(|callable| callable.output.clone());
    let named = krate.definition_ids().filter(|&definition| words.contains(&krate[definition].name)).map(Ty::path_of);
    let roots = types.iter().map(|&ty| ty.clone()).chain(outputs).chain(named);
    let held = roots.flat_map(|ty| contents(krate, &ty)).filter_map(|ty| Some(ty.as_local()?.0));
    held.filter(|&definition| matches!(krate[definition].kind, Kind::Struct(_) | Kind::Enum(_))).collect()
}

/// The implementation, and the module that it goes in, from which the fields are seen. Against C, an enum without
/// fields is its discriminant.
pub(super) fn implementation(krate: &Crate, id: DefinitionId, faces_c: bool) -> (ModuleId, String) {
    let definition = &krate[id];
    let site = krate.site(definition.module);
    let style = Style::Generated(site);
    let path = krate.spell(&Ty::path_of(id), style);

    let (mut declared, mut arguments) = (Vec::new(), vec!["'_".to_owned(); definition.lifetimes]);
    for parameter in &definition.generics.parameters {
        let name = &parameter.name;
        declared.push(match &parameter.constant {
            Some(ty) => format!("const {name}: {}", krate.spell(ty, style)),
            None => format!("{name}: rt::sides::Observe"),
        });
        arguments.push(name.clone());
    }
    let predicates =
        definition.generics.predicates.iter().filter(|(_, bound)| bound.name != Name::std("marker::Sized"));
    let predicates =
        predicates.map(|(ty, bound)| format!("{}: {}, ", krate.spell(ty, style), krate.spell_bound(bound, style)));

    let is_number = faces_c && plain_variants(krate, &Ty::path_of(id)).is_some();
    let arm = |variant: &Variant| match definition.kind {
        _ if is_number => {
            let path = format!("{path}::{}", identifier(&variant.name));
            format!("            {path} {{}} => __observer.discriminant(self, {:?}, {path} as i64),\n", variant.name)
        }
        Kind::Enum(_) => arm(&format!("{path}::{}", identifier(&variant.name)), "variant", variant),
        _ => arm(&path, "record", variant),
    };
    let text = format!(
        "impl<{}> rt::sides::Observe for {path}<{}> where {} {{\n    \
         fn observe(&self, __observer: &mut rt::sides::Observer) {{\n        match *self {{\n{}        }}\n    }}\n}}",
        declared.join(", "),
        arguments.join(", "),
        predicates.collect::<String>(),
        definition.variants().iter().map(arm).collect::<String>(),
    );
    (site, text)
}

fn arm(path: &str, method: &str, variant: &Variant) -> String {
    let fields = || variant.fields.iter().enumerate();
    let bindings = fields().map(|(index, field)| format!("{}: ref __field{index}, ", identifier(&field.name)));
    let entries = fields().map(|(index, field)| format!("({:?}, __field{index}), ", field.name));
    format!(
        "            {path} {{ {} }} => __observer.{method}({:?}, &[{}]),\n",
        bindings.collect::<String>(),
        variant.name,
        entries.collect::<String>()
    )
}
