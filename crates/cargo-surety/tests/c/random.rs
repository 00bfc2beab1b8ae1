//! Loops with random contracts and frames, most of them wrong, against native runs on every input.
//!
//! The native program knows nothing of the engine's rules. At each arrival at the head it tests what the contract
//! claims: the invariant holds, the measure has dropped, and memory outside the frame is as it was at first.

use crate::support::{Run, Sandbox, text};
use fastrand::Rng;
use surety_clang::Clang;

const LOOPS_IN_A_ROUND: usize = 80;

const VARIABLES: &str = "unsigned char i = 0, x = c, y = 1, a[6] = {1, 2, c, 3, 3, 0}, *p = a;";
const HELPER: &str = "static void put(unsigned char *place, unsigned char value) { *place = value; }\n";
const ENUMERATOR: &str = "
#include <stdio.h>
#include <string.h>
#define assert(holds) if (!(holds)) return 1
#define STATE {i, x, y, p - a, a[0], a[1], a[2], a[3], a[4], a[5]}
static void mark(char *framed, int start, int size, long offset, long length) {
  if (offset >= 0 && length >= 0 && offset + length <= size) memset(framed + start + offset, 1, length);
}
";

/// A statement, a target that covers it in each iteration, and a fact that it keeps if it is alone.
const STATEMENTS: [(&str, Target, &str); 16] = [
    ("a[i] = 8;", Target::Range("i", "1"), "y < 3"),
    ("a[i] = 6;", Target::Range("i", "6 - i"), "a[5] == 0"),
    ("a[i] = 7;", Target::Range("0", "i"), "ALL j < i IMPLIES a[j] == 7"),
    ("a[i] = i;", Target::Range("0", "n"), "ALL j < i IMPLIES a[j] == j"),
    ("put(a + i + 1, 5);", Target::Range("1", "i"), "i == 0 || a[i] == 5"),
    ("a[5 - i] = x;", Target::Range("6 - i", "i"), "a[0] == 1"),
    ("*p++ = 4;", Target::Range("0", "p - a"), "p == a + i"),
    ("a[2] = i;", Target::Range("2", "1"), "a[2] <= 4"),
    ("if (i == c) a[4] = 0;", Target::Range("4", "i > c"), "ANY j == 4 && a[j] <= 3"),
    ("if (a[0] < 5) a[a[0]++] = 0;", Target::Range("0", "a[0]"), "1 <= a[0] && a[0] <= 5"),
    ("if (x < 5) a[x++] = 9;", Target::Range("0", "x"), "x <= 5"),
    ("x += 2;", Target::Variable("x", "1"), "x == c + 2 * i"),
    ("if (i == 2) y = 0;", Target::Variable("y", "i > 2"), "y == (i <= 2)"),
    ("if (c) y = a[i];", Target::Variable("y", "c"), "c || y == 1"),
    ("y = 2;", Target::Variable("y", "y == 2"), "y > 0"),
    (
        "for (int k = 0; k < i; k++) INNER(__CPROVER_loop_invariant(0 <= k && k <= i)) y ^= 1;",
        Target::Variable("y", "1"),
        "y < 2",
    ),
];
const JUMPS: [&str; 4] =
    ["if (i == c) continue;", "if (i == c) break;", "if (a[i] == 3) break;", "if (x == 3) goto done;"];
const STRAY_TARGETS: [Target; 7] = [
    Target::Range("i", "1"),
    Target::Range("i", "6 - i"),
    Target::Range("0", "6"),
    Target::Range("0", "i + 1"),
    Target::Range("1", "2 * i"),
    Target::Range("y", "a[1]"),
    Target::Variable("x", "a[0] > 1"),
];
const MEASURES: [&str; 6] = ["n - i", "n - i", "n - i", "9 - i", "i", "x"];
const PLACES: [&str; 10] = ["i", "x", "y", "a[0]", "a[1]", "a[2]", "a[4]", "a[5]", "a[n]", "a[c]"];

#[derive(Clone, Copy)]
enum Target {
    /// With its condition.
    Variable(&'static str, &'static str),
    /// Of `a`, by its offset and length.
    Range(&'static str, &'static str),
}

struct Loop {
    body: String,
    /// With none, the frame is inferred.
    targets: Option<Vec<Target>>,
    invariants: Vec<&'static str>,
    measure: &'static str,
    claim: String,
}

#[test]
fn nothing_that_enumeration_refutes_is_proven() {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let mut rng = Rng::with_seed(setting("SURETY_TEST_SEED").unwrap_or(1));
    for round in 0..2 * setting("SURETY_TEST_SCALE").unwrap_or(1) {
        let loops: Vec<_> = (0..LOOPS_IN_A_ROUND).map(|_| Loop::random(&mut rng)).collect();
        let sandbox = Sandbox::new();
        let refuted = enumerate(&sandbox, &loops);
        let sources: Vec<_> = loops.iter().enumerate().map(|(index, one)| one.with_contract(index)).collect();
        sandbox.write("a.c", format!("#define INNER(clause) clause\n{HELPER}{}", sources.concat()));
        let merging = (round % 2 == 1).then_some("--no-merging");
        let run =
            sandbox.surety(&["verify", "--json", "--no-replay", "a.c"].into_iter().chain(merging).collect::<Vec<_>>());
        let results = run.results();
        assert_eq!(results.len(), loops.len(), "{}", run.stderr);
        for ((result, source), &is_refuted) in results.iter().zip(&sources).zip(&refuted) {
            let is_possible = match text(&result["verdict"]) {
                "PROVEN" => !is_refuted,
                "VIOLATED" => true,
                "UNSUPPORTED" => text(&result["reason"]).contains("assigns clause"),
                _ => false,
            };
            assert!(is_possible, "{source}\nrefuted by enumeration: {is_refuted}\n{result:#}");
        }
        // A generator that has stopped making both sorts tests nothing.
        let proven = results.iter().filter(|result| result["verdict"] == "PROVEN").count();
        let wrong = refuted.iter().filter(|&&is_refuted| is_refuted).count();
        assert!(16 * proven >= loops.len() && 3 * wrong >= loops.len(), "{proven} proven, {wrong} wrong");
    }
}

/// Whether each loop has an input on which its contract or its claim is false.
fn enumerate(sandbox: &Sandbox, loops: &[Loop]) -> Vec<bool> {
    let mut source = format!("#define INNER(clause)\n{ENUMERATOR}{HELPER}");
    source.extend(loops.iter().enumerate().map(|(index, one)| one.with_tests(index)));
    let names: Vec<_> = (0..loops.len()).map(|index| format!("loop_{index}")).collect();
    source += &format!(
        "int main(void) {{
           int (*loops[])(int, int) = {{{}}};
           for (int k = 0; k < sizeof loops / sizeof *loops; k++) {{
             int fails = 0;
             for (int n = 0; n <= 4; n++) for (int c = 0; c <= 3; c++) fails |= loops[k](n, c);
             printf(\"%d\", fails);
           }}
         }}",
        names.join(", ")
    );
    sandbox.write("native.c", source);
    let clang = Clang::find().unwrap().path;
    Run::from(sandbox.command(clang).args(["-w", "native.c", "-o", "native"]).output().unwrap()).exits(0);
    let run = Run::from(sandbox.command(sandbox.path("native")).output().unwrap());
    run.exits(0).stdout.chars().map(|digit| digit == '1').collect()
}

impl Loop {
    /// A contract that suits the body, with each part then spoilt or not by chance.
    fn random(rng: &mut Rng) -> Loop {
        let (mut body, mut invariants) = (String::new(), vec!["i <= n"]);
        let mut targets = vec![Target::Variable("i", "1")];
        let count = rng.usize(1..=2);
        for (statement, target, fact) in rng.choose_multiple(STATEMENTS, count) {
            body += statement;
            if rng.usize(..6) == 0 {
                body += rng.choice(JUMPS).unwrap();
            }
            targets.extend(
                [("p", "p++"), ("x", "x++")]
                    .iter()
                    .filter(|pair| statement.contains(pair.1))
                    .map(|pair| Target::Variable(pair.0, "1")),
            );
            match rng.usize(..8) {
                0 => {}
                1 => targets.extend(rng.choice(STRAY_TARGETS)),
                2 => targets.extend([target, rng.choice(STRAY_TARGETS).unwrap()]),
                _ => targets.push(target),
            }
            match rng.usize(..8) {
                0 => {}
                1 => invariants.push(rng.choice(STATEMENTS).unwrap().2),
                _ => invariants.push(fact),
            }
        }
        let place = rng.choice(PLACES).unwrap();
        let claim = match rng.usize(..4) {
            0 => "i <= n".to_owned(),
            1 => format!("{place} != {}", rng.usize(..10)),
            _ => format!("{place} == first"),
        };
        let (body, measure) = (format!("{{ {body} }}"), rng.choice(MEASURES).unwrap());
        let targets = (rng.usize(..4) != 0).then_some(targets);
        Loop {
            body,
            targets,
            invariants,
            measure,
            claim: format!("unsigned char first = {place}; @ done: assert({claim});"),
        }
    }

    fn with_contract(&self, index: usize) -> String {
        let target = |target: &Target| match target {
            Target::Variable(name, condition) => format!("{condition}: {name};"),
            Target::Range(offset, length) => format!("__CPROVER_object_upto(a + ({offset}), {length});"),
        };
        let assigns = self
            .targets
            .iter()
            .map(|all| format!("__CPROVER_assigns({})\n", all.iter().map(target).collect::<String>()));
        let invariant = |text: &&str| match text.split_once(' ') {
            Some(("ALL", rest)) => format!("__CPROVER_forall {{ unsigned j; {} }}", rest.replace("IMPLIES", "==>")),
            Some(("ANY", rest)) => format!("__CPROVER_exists {{ unsigned j; {rest} }}"),
            _ => (*text).to_owned(),
        };
        let invariants = self.invariants.iter().map(|text| format!("__CPROVER_loop_invariant({})\n", invariant(text)));
        let clauses: String = assigns.chain(invariants).collect();
        let the_loop = format!("\nfor (; i < n; i++)\n{clauses}__CPROVER_decreases({})\n{}\n", self.measure, self.body);
        format!(
            "void loop_{index}(int n, int c) __CPROVER_requires(0 <= n && n <= 4 && 0 <= c && c <= 3) {{\n\
             {VARIABLES}\n{} }}\n",
            self.claim.replace('@', &the_loop)
        )
    }

    fn with_tests(&self, index: usize) -> String {
        let target = |target: &Target| match target {
            Target::Variable(name, condition) => {
                format!("framed[{}] |= !!({condition});", "ixyp".find(name).unwrap())
            }
            Target::Range(offset, length) => format!("mark(framed, 4, 6, {offset}, {length});"),
        };
        let frame = self
            .targets
            .as_ref()
            .map_or("memset(framed, 1, 10);".into(), |all| all.iter().map(target).collect::<String>());
        let invariant = |text: &&str| match text.split_once(' ') {
            Some(("ALL", rest)) => {
                format!("for (int j = 0; j < 6; j++) assert(!({}));", rest.replace("IMPLIES", ") || ("))
            }
            Some(("ANY", rest)) => {
                format!("{{ int any = 0; for (int j = 0; j < 6; j++) any |= {rest}; assert(any); }}")
            }
            _ => format!("assert({text});"),
        };
        let the_loop = format!(
            "int arrival[] = STATE, measure = 1000;
             for (;; i++) {{
               char framed[10] = {{0}};
               int now[] = STATE;
               {frame}
               for (int k = 0; k < 10; k++) assert(framed[k] || now[k] == arrival[k]);
               {}
               assert(({measure}) < measure);
               measure = {measure};
               if (i >= n) break;
               {}
             }}",
            self.invariants.iter().map(invariant).collect::<String>(),
            self.body,
            measure = self.measure,
        );
        format!("int loop_{index}(int n, int c) {{ {VARIABLES} {} return 0; }}\n", self.claim.replace('@', &the_loop))
    }
}
