//! Random loops over slices, each with a claim that may fail only on long inputs. None that a native run refutes may
//! be proved without bounds.

mod support;

use fastrand::Rng;
use support::{Run, Sandbox};

const FUNCTIONS_PER_BATCH: usize = 80;

/// Prints whether the function panics on some slice of up to 700 bytes, among constant, periodic and rising ones.
const NATIVE: &str = "
fn judge(f: fn(&[u8], u8)) {
    let patterns: [fn(usize) -> usize; 7] = [|_| 0, |_| 1, |_| 255, |i| i, |i| i % 2, |i| i % 3 * 127, |i| i / 100];
    let refuted = patterns.iter().any(|pattern| {
        let xs: Vec<u8> = (0..700).map(|i| pattern(i) as u8).collect();
        let fails = |length, k| std::panic::catch_unwind(|| f(&xs[..length], k)).is_err();
        (0..=700).any(|length| [0, 1, 200, 255].iter().any(|&k| fails(length, k)))
    });
    println!(\"{refuted}\");
}
";

#[test]
fn no_refuted_loop_is_proved_for_every_length() {
    let setting = |name, default| std::env::var(name).map_or(default, |value: String| value.parse::<u64>().unwrap());
    let mut random = Rng::with_seed(setting("SURETY_TEST_SEED", 1));
    let (mut all, mut proved, mut refuted_beyond_bounds) = (0, 0, 0);
    for _ in 0..setting("SURETY_TEST_SCALE", 1) {
        let functions: Vec<String> = (0..FUNCTIONS_PER_BATCH).map(|index| function(index, &mut random)).collect();
        let source = functions.concat();
        let sandbox = Sandbox::with(&source);
        let calls: String = (0..functions.len()).map(|index| format!("judge(f{index}); ")).collect();
        let main = format!("fn main() {{ std::panic::set_hook(Box::new(|_| {{}})); {calls}}}");
        let program = sandbox.rustc(&format!("{source}{NATIVE}{main}"), &["-Copt-level=1"]);
        let native = Run::from(sandbox.command(program).output().unwrap());
        let results = sandbox.check(&["a.rs", "--bound=2"]).results();
        assert_eq!((native.stdout.lines().count(), results.len()), (functions.len(), functions.len()));
        for ((function, refuted), result) in functions.iter().zip(native.stdout.lines()).zip(results) {
            let is_verified = result["verdict"] == "VERIFIED";
            let is_proved = is_verified && result["bounds"].is_null();
            assert!(!(is_proved && refuted == "true"), "a false proof of\n{function}");
            all += 1;
            proved += usize::from(is_proved);
            refuted_beyond_bounds += usize::from(is_verified && refuted == "true");
        }
    }
    println!(
        "{all} loops ran: {proved} were proved for every length, and {refuted_beyond_bounds} fail only beyond the bounds"
    );
    assert!(proved.min(refuted_beyond_bounds) >= all / 10, "the generator has stopped giving a good mix");
}

#[test]
fn an_invariant_is_shown_only_when_asked_for() {
    let sandbox = Sandbox::with(
        "fn climb(top: u32) -> u32 {\n let mut step = 0;\n while step < top { step += 1; }\n top - step\n}",
    );
    assert!(sandbox.check(&["a.rs"]).result("climb")["invariants"].is_null());
    let invariant = &sandbox.check(&["a.rs", "-v"]).result("climb")["invariants"][0];
    assert_eq!(invariant["location"], "a.rs:3");
    assert!(invariant["claims"].as_array().unwrap().contains(&"step <= top".into()), "{invariant}");
}

fn function(index: usize, random: &mut Rng) -> String {
    let mut pick = |options: &[&str]| options[random.usize(..options.len())].to_owned();
    let (head, tail) = match pick(&["index", "iterator", "backward", "pairs"]).as_str() {
        "index" => ("while i < xs.len() { let x = xs[i];", "i += 1; }"),
        "iterator" => ("for &x in xs {", "i += 1; }"),
        "backward" => ("for &x in xs.iter().rev() {", "i += 1; }"),
        _ => ("while i + 1 < xs.len() { let x = xs[i + 1];", "i += 2; }"),
    };
    let mut statement = || {
        let update = pick(&[
            "a += 1;",
            "a = i;",
            "a = a.saturating_sub(1);",
            "a = (a + 1) % 40;",
            "b = b.wrapping_add(1);",
            "b = b.wrapping_add(x);",
            "b = b.max(x);",
            "*cell = cell.wrapping_add(3);",
            "table[i % 8] = b;",
            "b = table[a % 8];",
            "late = i > 50;",
            "last = Some(i);",
            "break;",
        ]);
        let guard = pick(&["true", "true", "x == 0", "x > k", "i % 2 == 1", "late", "a < 30", "i == 77"]);
        format!("if {guard} {{ {update} }} ")
    };
    let body: String = (0..3).map(|_| statement()).collect();
    let claim = pick(&[
        "a <= xs.len()",
        "a <= i",
        "a < 40",
        "a < 25",
        "i <= xs.len()",
        "i != 600",
        "b != 99 || xs.len() < 3",
        "*cell != 201",
        "!late",
        "table[5] == 0",
        "last.is_none_or(|at| at < xs.len())",
        "last.is_none_or(|at| at < 90)",
    ]);
    let (inside, after) = if random.bool() { (claim.as_str(), "true") } else { ("true", claim.as_str()) };
    format!(
        "fn f{index}(xs: &[u8], k: u8) {{
    let (mut i, mut a, mut b, mut late, mut last) = (0usize, 0usize, 0u8, false, None::<usize>);
    let (mut table, mut cell) = ([0u8; 8], Box::new(0u8));
    {head} assert!({inside}); {body}{tail}
    assert!({after});
}}\n"
    )
}
