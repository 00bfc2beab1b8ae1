//! Plans for libraries, which need no compiler to check.

use super::{Planned, Refusals, Scope, Way, Wishes};
use crate::model::{Crate, Origin};
use crate::syntax::{Configuration, Tree};
use crate::{Plan, Request};

const LIBRARY: &str = "
    mod inner {
        pub struct Shown(u8);
        pub struct Returned(u8);
        pub struct Internal;
        impl Shown {
            pub fn new() -> Shown { Shown(1) }
            pub fn parse(text: &str) -> Option<Shown> { None }
            #[doc(hidden)] pub fn raw(n: u8) -> Shown { Shown(n) }
            pub unsafe fn unchecked(n: u8) -> Shown { Shown(n) }
            pub(crate) fn private(n: u8) -> Shown { Shown(n) }
            pub fn load() -> Shown { std::fs::read(\"a\"); Shown(2) }
            pub fn view(&self) -> Returned { Returned(0) }
        }
        impl Default for Shown { fn default() -> Shown { Shown::new() } }
        impl Returned { pub fn get(&self) {} }
        impl Internal { pub fn get(&self) {} }
        impl Clone for Internal { fn clone(&self) -> Internal { Internal } }
        pub trait Sealed { fn sealed(&self); }
        impl Sealed for u8 { fn sealed(&self) {} }
        pub fn renamed() {}
        pub fn unexported() {}
        pub mod globbed { pub fn all() {} fn not_all() {} }
    }
    pub use inner::{Shown, renamed as other, globbed::*};
    pub mod open { pub(crate) fn within() {} pub fn free() {} }
    pub trait Codec { #[doc(hidden)] fn hook(&self); fn provided(&self) {} }
    impl Codec for u8 { fn hook(&self) {} }
    #[derive(Clone, Debug)] pub struct Unmade(u8);
    pub fn take(value: Unmade) {}
";

#[test]
fn a_library_offers_what_other_crates_can_call() {
    let planned = plan(LIBRARY, Scope::Public);
    let names: Vec<&str> = planned.functions.iter().map(|function| function.name.as_str()).collect();
    let expected = "Shown::new, Shown::parse, Shown::raw, Shown::unchecked, Shown::load, Shown::view, \
        <Shown as Default>::default, inner::Returned::get, other, all, open::free, Codec::provided, \
        <u8 as Codec>::hook, take";
    assert_eq!(names.join(", "), expected);
    assert!(reason(&planned, "<u8 as Codec>::hook").is_some_and(|why| why.contains("its trait hides it")));
    assert!(reason(&planned, "take").is_some_and(|why| why.contains("no public function or constant gives one")));
}

#[test]
fn private_code_is_listed_on_request_and_its_plain_structs_are_filled() {
    let planned = plan(LIBRARY, Scope::Private);
    assert_eq!(planned.functions.len(), 21);
    for name in ["inner::Shown::private", "inner::globbed::not_all", "<u8 as Codec>::hook", "take"] {
        assert_eq!(reason(&planned, name), None);
    }
}

#[test]
fn values_come_only_from_what_callers_are_meant_to_use() {
    let planned = plan(LIBRARY, Scope::Public);
    let entry = planned.entries.iter().find(|entry| entry.title == "Shown::view").unwrap();
    let Way::Reference(shown) = planned.recipes[entry.call.parts[0].recipe].way else { panic!("it is not borrowed") };
    let Way::Built { origins, .. } = &planned.recipes[shown].way else { panic!("it is not built") };
    assert_eq!(origins.iter().map(|form| &form.text).collect::<Vec<_>>(), ["@0::new()", "@0::parse($0).unwrap()"]);
}

fn plan(source: &str, scope: Scope) -> Planned {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let (configuration, request) = (Configuration::new([]), Request::default());
    let tree = Tree::read(file.path(), &configuration, false).unwrap();
    let origin = Origin {
        name: "a",
        is_2015: false,
        dependencies: &[],
        configuration: &configuration,
        locator: None,
        types: &[],
    };
    let (krate, types) = Crate::new(&tree, &origin);
    Planned::new(&krate, scope, &Wishes::new(&request).unwrap(), &types, &["a.rs".into()], &Refusals::new())
}

fn reason<'a>(planned: &'a Planned, name: &str) -> Option<&'a str> {
    match &planned.functions.iter().find(|function| function.name == name).unwrap().plan {
        Plan::Check(_) => None,
        Plan::Unsupported(why) | Plan::Skipped(why) => Some(why),
    }
}
