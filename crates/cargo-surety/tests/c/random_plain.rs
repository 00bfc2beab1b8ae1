//! Random loops with no contract against native runs. None that a run refutes may be proved by induction.

use crate::inference::Programs;
use crate::support::{Run, Sandbox, randomness};
use fastrand::Rng;
use surety_clang::Clang;

const LOOPS_IN_A_ROUND: usize = 40;
const EFFORT: u64 = 4_000_000;

const FOR_THE_ENGINE: &str = "
#include <assert.h>
int nondet_int(void);
static int below(int limit) { int value = nondet_int(); __CPROVER_assume(0 <= value && value < limit); return value; }
#define LENGTH (1 + below(1000000))
";
/// A run that fails only sets a flag, and no statement leaves the arrays.
const NATIVE: &str = "
#include <stdio.h>
static int fails, bias;
#define assert(holds) (fails |= !(holds))
#define below(limit) (rand() % (limit))
#define nondet_int() (rand() % 8 < bias)
#define LENGTH (1 + rand() % 40)
static void *filled(size_t size) {
  unsigned *memory = malloc(size);
  for (size_t at = 0; at < size / 4; at++) memory[at] = rand() % (bias + 1);
  return memory;
}
#define malloc filled
static void judge(void (*program)(void)) {
  fails = 0;
  for (int run = 0; run < 4000; run++) bias = run % 9, program();
  printf(\"%d\", fails);
}
";
const SHARED: &str = "unsigned g;\nstatic void bump(unsigned *place) { ++*place; }\n";

const HEADS: [&str; 4] = [
    "for (i = 0; i < n; i++)",
    "for (i = 0; i < n && nondet_int(); i++)",
    "for (i = 0; i < n && b[i] != 3; i++)",
    "for (i = 0; i + 1 < n; i += 2)",
];
/// Each with a claim that it keeps if it is alone and unguarded, under the first head.
const STATEMENTS: [(&str, &str); 14] = [
    ("x++;", "x == i"),
    ("if (nondet_int()) x++; else y++;", "x + y == i"),
    ("x += nondet_int() ? 2 : 4;", "x % 2 == 0"),
    ("y = y == 11 ? 0 : y + 1;", "y <= 11"),
    ("{ unsigned own = g; bump(&own); g = own; }", "g <= i"),
    ("{ unsigned old = x; x = y; y = z; z = old; }", "x + y + z == 1"),
    ("for (unsigned j = 0; j < i; j++) y = j;", "y <= i"),
    ("a[i] = 7;", "k >= i || a[k] == 7"),
    ("a[i] = b[i];", "k >= i || a[k] == b[k]"),
    ("a[n - 1 - i] = i;", "k + i >= n || a[k] == first"),
    ("a[i + 1] = 0;", "k <= i || a[k] == first"),
    ("if (b[i] > y) y = b[i];", "k >= i || b[k] <= y"),
    ("if (b[i] == 2) z = 0;", "k >= i || !z || b[k] != 2"),
    ("{ unsigned *cell = malloc(4); *cell = x; x = *cell + 1; free(cell); }", "x <= n + 1"),
];
const GUARDS: [&str; 5] = ["if (i != 9)", "if (i == 12)", "if (i > 20)", "if (i % 16 == 15)", "if (x == 10)"];

#[test]
fn nothing_that_a_run_refutes_is_proved_by_induction() {
    let (mut rng, scale) = randomness();
    let (mut all, mut proved, mut refuted) = (0, 0, 0);
    for _ in 0..scale {
        let names: Vec<_> = (0..LOOPS_IN_A_ROUND).map(|index| format!("loop_{index}")).collect();
        let sources: Vec<_> = names.iter().map(|name| program(name, &mut rng)).collect();
        let whole = |prelude| format!("#include <stdlib.h>\n{prelude}{SHARED}{}", sources.concat());
        let programs = Programs::compile(&whole(FOR_THE_ENGINE), &names);
        let failures = run_natively(&whole(NATIVE), &names);
        assert_eq!(failures.len(), names.len());
        for ((name, source), fails) in names.iter().zip(&sources).zip(failures) {
            let is_proved = programs.induct(name, EFFORT).gaps.is_empty();
            assert!(!(is_proved && fails), "a false proof of\n{source}");
            (all, proved, refuted) = (all + 1, proved + usize::from(is_proved), refuted + usize::from(fails));
        }
    }
    println!("of {all} loops, {proved} were proved and {refuted} refuted");
    assert!(proved.min(refuted) >= all / 8, "the generator has stopped giving a good mix");
}

fn run_natively(source: &str, names: &[String]) -> Vec<bool> {
    let sandbox = Sandbox::new();
    let calls: String = names.iter().map(|name| format!("judge({name});")).collect();
    sandbox.write("native.c", format!("{source}int main(void) {{ {calls} }}"));
    let clang = Clang::find().unwrap().path;
    Run::from(sandbox.command(clang).args(["-w", "native.c", "-o", "native"]).output().unwrap()).exits(0);
    let run = Run::from(sandbox.command(sandbox.path("native")).output().unwrap());
    run.exits(0).stdout.chars().map(|digit| digit == '1').collect()
}

/// A statement with its claim, and by chance something that disturbs it in a late turn.
fn program(name: &str, rng: &mut Rng) -> String {
    let (statement, claim) = rng.choice(STATEMENTS).unwrap();
    let (head, guard, other) =
        (rng.choice(HEADS).unwrap(), rng.choice(GUARDS).unwrap(), rng.choice(STATEMENTS).unwrap().0);
    let body = match rng.usize(..4) {
        0 => statement.to_owned(),
        1 => format!("{guard} {{ {other} }} {statement}"),
        2 => format!("{statement} {guard} {{ {other} }}"),
        _ => format!("if (i != 11) {{ {statement} }}"),
    };
    let (inside, after) = if rng.bool() { (claim, "1") } else { ("1", claim) };
    format!(
        "void {name}(void) {{
  unsigned n = LENGTH, k = below(n), i, x = 0, y = 0, z = 1;
  unsigned *a = malloc(4L * n + 4), *b = malloc(4L * n), first = a[k];
  g = 0;
  {head} {{ assert({inside}); {body} }}
  assert({after});
  free(a), free(b);
}}\n"
    )
}
