//! Filters, conditions, instantiations and generators.

mod common;

use common::{Built, Project, harnesses, replay};
use surety_rust::{Error, Generator, Instantiation, PanicKind, Plan, Precondition, Replay, Request};

#[test]
fn functions_are_picked_by_the_end_of_their_path() {
    let source =
        "struct A; impl Clone for A { fn clone(&self) -> A { A } } fn clone() {} mod m { fn f() {} } fn ff() {}";
    let picked = |filter: &str| {
        let build = build(source, Request { functions: vec![filter.into()], ..Request::default() }).unwrap();
        build.functions.iter().map(|function| function.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!(picked("f"), ["m::f"]);
    assert_eq!(picked("clone"), ["<A as Clone>::clone", "clone"]);
    assert_eq!(picked("A::clone"), ["<A as Clone>::clone"]);
    assert!(picked("lone").is_empty());
}

#[test]
fn documentation_comes_from_the_function_its_trait_and_its_type() {
    let source = "/// Type.\nstruct A; trait T { /** Trait. */ fn f(&self, n: u8); } impl T for A { /// Own.\nfn f(&self, n: u8) {} }";
    let function = &build(source, Request::default()).unwrap().functions[0];
    assert_eq!(function.documentation.iter().map(|text| text.trim()).collect::<Vec<_>>(), ["Own.", "Trait.", "Type."]);
    assert_eq!(function.parameters, ["self", "n"]);
}

#[test]
fn a_postcondition_sees_parameters_as_they_were_on_entry() {
    let source = "struct Bag { items: Vec<u8> } const ONE: usize = 1;
                  fn grow(bag: &mut Bag) -> usize { bag.items.push(1); bag.items.len() }
                  fn consume(bag: Bag) -> usize { bag.items.len() }
                  fn fail(bag: Bag) -> usize { panic!() }
                  fn other(n: u8) -> u8 { n }";
    let prove = Some("result == bag.items.len() + ONE / usize::from(bag.items[0]) // A comment.".into());
    let build = build(source, Request { prove, ..Request::default() }).unwrap();
    let kind = |index: usize, tape: &[u128]| match replay(&build, &harnesses(&build.functions[index])[0], tape) {
        Replay::Panicked(panic) => Some((panic.kind, panic.call)),
        run => (run != Replay::Returned).then(|| panic!("{run:?}")),
    };
    assert_eq!(kind(0, &[1, 2, 1, 9]), None);
    assert_eq!(kind(0, &[]), Some((PanicKind::InPostcondition, "grow(&mut Bag { items: vec![] })".into())));
    assert_eq!(kind(1, &[1, 1, 1]), Some((PanicKind::PostconditionFalse, "consume(Bag { items: vec![1] })".into())));
    assert_eq!(kind(2, &[]).unwrap().0, PanicKind::Function);
    assert!(matches!(&build.functions[3].plan, Plan::Skipped(why) if why.contains("cannot find value `bag`")));
}

#[test]
fn a_precondition_applies_where_it_compiles() {
    let source = "fn pair((a, b): (u8, u8)) -> u8 { a / b } fn other(c: u8) {}";
    let build = build(source, Request { assume: vec!["b != 0".into()], ..Request::default() }).unwrap();
    let [pair, other] = [0, 1].map(|index| &harnesses(&build.functions[index])[0]);
    assert_eq!([replay(&build, pair, &[1, 0]), replay(&build, pair, &[1, 1])], [Replay::Rejected, Replay::Returned]);
    assert!(pair.unapplied.is_empty() && pair.assumes == ["`b != 0` holds on entry"]);
    assert!(other.assumes.is_empty() && other.unapplied[0].contains("cannot find value `b`"));
}

#[test]
fn a_stated_precondition_lets_an_unsafe_function_be_checked() {
    let source = "struct A(u8); impl A { unsafe fn at(&self, i: u8) -> u8 { self.0 / i } } fn typo(i: u8) {}";
    let precondition =
        |function: &str, expression: &str| Precondition { function: function.into(), expression: expression.into() };
    let preconditions = vec![precondition("A::at", "i < self.0"), precondition("typo", "j > 0")];
    let build = build(source, Request { preconditions, ..Request::default() }).unwrap();
    let harness = &harnesses(&build.functions[0])[0];
    assert_eq!(replay(&build, harness, &[0, 0]), Replay::Rejected);
    assert!(
        matches!(replay(&build, harness, &[1, 0]), Replay::Panicked(panic) if panic.call == "unsafe { A(1).at(0) }")
    );
    assert!(matches!(&build.functions[1].plan, Plan::Unsupported(why) if why.contains("`j > 0` does not compile")));
}

#[test]
fn instantiations_and_generators_can_be_supplied() {
    let source = "struct Even(u8); fn even(n: u8) -> Option<Even> { (n % 2 == 0).then_some(Even(n)) }
                  fn f<T: Copy, const N: usize>(a: [T; N], b: Even, c: std::time::Duration) { panic!() }";
    let generator = |name: &str, expression: &str| Generator { type_name: name.into(), expression: expression.into() };
    let request = Request {
        functions: vec!["f".into()],
        instantiations: vec![Instantiation {
            function: "f".into(),
            arguments: vec![("T".into(), "i16".into()), ("N".into(), "1".into())],
        }],
        generators: vec![
            generator("Even", "|n: u8| even(n)"),
            generator("std::time::Duration", "|| std::time::Duration::MAX"),
        ],
        ..Request::default()
    };
    let build = build(source, request).unwrap();
    let [harness] = harnesses(&build.functions[0]) else { panic!("there is more than one instantiation") };
    assert_eq!(harness.label.as_deref(), Some("T = i16, N = 1"));
    assert_eq!(replay(&build, harness, &[5, 3]), Replay::Rejected);
    let Replay::Panicked(panic) = replay(&build, harness, &[5, 4]) else { panic!("it does not panic") };
    assert_eq!(panic.call, "f([5i16], (|n: u8| even(n))(4).unwrap(), (|| std::time::Duration::MAX)())");
}

#[test]
fn a_built_value_has_a_twin_that_fills_its_fields() {
    let source =
        "struct Odd(u8); impl Odd { fn new(n: u8) -> Odd { Odd(n | 1) } fn inverse(&self) -> u8 { 1 / self.0 } }";
    let build = build(source, Request::default()).unwrap();
    let [new, inverse] = [0, 1].map(|index| &harnesses(&build.functions[index])[0]);
    assert!(build.any_state(new).is_none());
    assert_eq!(replay(&build, inverse, &[0]), Replay::Returned);
    assert!(matches!(replay(&build, build.any_state(inverse).unwrap(), &[0]), Replay::Panicked(_)));
}

#[test]
fn only_whole_expressions_are_taken() {
    for text in ["result >", "true); } fn more() { (true", ""] {
        let outcome = build("fn f() {}", Request { prove: Some(text.into()), ..Request::default() });
        assert!(matches!(outcome, Err(Error::Request { role, .. }) if role == "--prove"), "{text}");
    }
}

fn build(source: &str, request: Request) -> Result<Built, Error> {
    Project::new(&[("a.rs", source)]).build("a.rs", &request)
}
