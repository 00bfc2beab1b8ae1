//! Induction on C loops with no contract, called directly, so that no search finds a failure for it.

use crate::support::Sandbox;
use std::sync::Arc;
use surety_clang::{Build, Clang, Options};
use surety_engine::c::Rules;
use surety_engine::{Exploration, Induction, Settings};
use surety_ir::Program;

const LOOPS: &str = include_str!("loops.c");
const LATE: &str = include_str!("late.c");
const EFFORT: u64 = 40_000_000;

/// A C file in which some functions with no parameters serve as programs.
pub struct Programs(Program);

#[test]
fn safe_loops_are_proved() {
    let programs = Programs::compile(&format!("#define SPOILT 0\n{LOOPS}"), &case_names(LOOPS));
    let mut unproved = case_names(LOOPS);
    unproved.retain(|name| {
        let proof = programs.induct(name, EFFORT);
        println!("{name}: effort {}, {:?}", proof.statistics.effort, proof.invariants);
        !(proof.gaps.is_empty() && proof.started)
    });
    assert_eq!(unproved, [""; 0]);
}

#[test]
fn spoilt_loops_are_not() {
    let programs = Programs::compile(&format!("#define SPOILT 1\n{LOOPS}"), &case_names(LOOPS));
    for name in case_names(LOOPS) {
        assert!(!programs.induct(name, EFFORT / 4).gaps.is_empty(), "a false proof of {name}");
        assert!(programs.fails(name), "{name} is not shown to be spoilt");
    }
}

#[test]
fn late_failures_are_not_proved_away() {
    let programs = Programs::compile(LATE, &case_names(LATE));
    for name in case_names(LATE) {
        let proof = programs.induct(name, EFFORT / 4);
        assert!(!proof.gaps.is_empty(), "a false proof of {name}: {:?}", proof.invariants);
        assert!(programs.fails(name), "{name} is not shown to fail");
    }
}

/// `SURETY_CASE=NAME` leaves those whose name holds NAME.
fn case_names(source: &str) -> Vec<&str> {
    let only = std::env::var("SURETY_CASE").unwrap_or_default();
    let names = source.lines().filter_map(|line| Some(line.strip_prefix("CASE(")?.split_once(')')?.0));
    names.filter(|name| name.contains(&only)).collect()
}

fn settings(effort: u64) -> Settings {
    Settings {
        rules: Some(Rules::default()),
        effort,
        is_user_file: Arc::new(surety_clang::is_user_file),
        ..Settings::default()
    }
}

impl Programs {
    pub fn compile(source: &str, names: &[impl AsRef<str>]) -> Programs {
        let entry = |name: &str| format!("void run_{name}(void) {{ __surety_begin(); {name}(); __surety_exit(); }}\n");
        let entries: String = names.iter().map(|name| entry(name.as_ref())).collect();
        let sandbox = Sandbox::new();
        sandbox.write("a.c", format!("{source}\nvoid __surety_begin(void);\n{entries}"));
        let (clang, options) = (Clang::find().unwrap(), Options::default());
        let prepared = [surety_clang::prepare(&clang, &sandbox.path("a.c"), &[]).unwrap()];
        let unit = surety_clang::compile(&clang, &prepared[0], &prepared, &options).unwrap();
        let runtime = options.runtime(&clang).unwrap();
        Programs(Program::new(Build::link(vec![&unit], &runtime, &options).unwrap().modules, |_| false))
    }

    pub fn induct(&self, name: &str, effort: u64) -> Exploration {
        let way = Induction { any_length: false, unrolled: 1, may_be_weak: false };
        surety_engine::prove_by_induction(&self.0, self.entry(name), &settings(effort), way)
    }

    /// Whether a search finds a failure.
    fn fails(&self, name: &str) -> bool {
        let settings = Settings { effort_after_failure: 0, ..settings(10 * EFFORT) };
        !surety_engine::explore(&self.0, self.entry(name), &settings).failures.is_empty()
    }

    fn entry(&self, name: &str) -> surety_ir::Symbol {
        self.0.lookup(&format!("run_{name}")).unwrap()
    }
}
