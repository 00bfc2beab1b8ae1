//! Stored verdicts are used while they hold, and no longer.

use crate::support::{Run, Sandbox, files_under, text};
use crate::{MIXED, MIXED_VERDICTS, SAFE, SLOW};

fn run(sandbox: &Sandbox, flags: &[&str]) -> Run {
    sandbox.surety(&[&["a.rs", "--json"], flags].concat())
}

fn cached(run: &Run) -> Vec<String> {
    let results = run.results();
    results.iter().filter(|result| result["cached"] == true).map(|result| text(&result["name"]).to_owned()).collect()
}

#[test]
fn only_what_changed_is_checked_again() {
    let code = |divisor| format!("fn inner() -> u8 {{ {divisor} }}\nfn outer(x: u8) -> u8 {{ x / inner() }}\n{SAFE}");
    let sandbox = Sandbox::with(code(1)).with_empty_cache();
    assert_eq!(cached(&run(&sandbox, &[])), [""; 0]);
    assert_eq!(cached(&run(&sandbox, &[])), ["inner", "outer", "half"]);
    assert_eq!(cached(&run(&sandbox, &["--timeout=50"])), ["inner", "outer", "half"]);
    for flag in ["--no-cache", "--bound=2", "--prove=result < 200"] {
        assert_eq!(cached(&run(&sandbox, &[flag])), [""; 0], "{flag}");
    }
    assert_eq!(cached(&run(&sandbox, &["--assume=x > 3"])), [""; 0]);

    sandbox.write("a.rs", code(0));
    assert_eq!(cached(run(&sandbox, &[]).has_verdicts(&["inner VERIFIED", "outer BUG", "half VERIFIED"])), ["half"]);

    // Neither a comment nor documentation is in the IR.
    sandbox.write("a.rs", format!("// Moved.\n{}", code(0)));
    let moved = run(&sandbox, &[]);
    assert_eq!(moved.result("outer")["panics"][0]["location"], "a.rs:3");
    assert_eq!(moved.result("half")["line"], 4);
    sandbox.write("a.rs", code(0).replace("fn outer", "#[doc = \"Panics.\"] fn outer"));
    run(&sandbox, &[]).has_verdicts(&["inner VERIFIED", "outer DOCUMENTED", "half VERIFIED"]);

    sandbox.write("a.rs", SLOW);
    run(&sandbox, &["--timeout=0.2"]).has_verdicts(&["slow INCONCLUSIVE"]);
    assert_eq!(cached(&run(&sandbox, &["--timeout=0.2"])), ["slow"]);
    assert_eq!(cached(&run(&sandbox, &["--timeout=0.3"])), [""; 0]);
}

#[test]
fn a_proof_for_any_state_ends_when_there_are_more_states() {
    let code = "#[repr(u8)] enum Mode { Off, On }
        pub struct Lamp(Mode, Vec<u8>);
        impl Lamp {
            pub fn new() -> Lamp { Lamp(Mode::Off, Vec::new()) }
            pub fn level(&self) -> u8 { [1, 2][usize::from(unsafe { *(&raw const self.0).cast::<u8>() })] }
        }";
    let sandbox = Sandbox::with(code).with_empty_cache();
    run(&sandbox, &[]);
    assert_eq!(cached(&run(&sandbox, &[])), ["Lamp::new", "Lamp::level"]);
    sandbox.write("a.rs", code.replace("Off, On", "Off, On, Dim"));
    assert_eq!(cached(&run(&sandbox, &[])), ["Lamp::new"]);
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let sandbox = Sandbox::with(MIXED).with_empty_cache();
    run(&sandbox, &[]).has_verdicts(MIXED_VERDICTS);
    for path in files_under(&sandbox.path(".cache/verdicts")) {
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("BUG", "VERIFIED")).unwrap();
    }
    assert_eq!(cached(run(&sandbox, &[]).has_verdicts(MIXED_VERDICTS)), ["sum", "first", "demand"]);

    for path in files_under(&sandbox.path(".cache")) {
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    }
    assert_eq!(cached(run(&sandbox, &[]).has_verdicts(MIXED_VERDICTS)), [""; 0]);
    assert_eq!(cached(&run(&sandbox, &[])).len(), 4);
}
