//! Random clauses against native enumeration. Replay vouches for each `refuted`; this looks for a false `proved`.

use crate::main_checks;
use crate::support::{Run, Sandbox, randomness};
use fastrand::Rng;
use serde_json::{Value, json};

const CLAUSES: usize = 30;
const PAIRS: usize = 4;

/// In these `#` stands for a number, `?` for a condition and `@` for a vector. All that can go wrong is an exception.
const NUMBERS: [&str; 16] = [
    "n",
    "1",
    "(int)@.size()",
    "int(@.at(#))",
    "(# + #)",
    "(# % 2)",
    "std::max(#, #)",
    "[](V v, int x) { return (int)std::count(v.begin(), v.end(), x); }(@, #)",
    "[](V v) { return std::accumulate(v.begin(), v.end(), 0); }(@)",
    "[](V v) { return int(std::min_element(v.begin(), v.end()) - v.begin()); }(@)",
    "[](V v) { return (int)std::unordered_set<int>(v.begin(), v.end()).size(); }(@)",
    "[](V v, int x) { std::map<int, int> m; for (int e : v) m[e] += 2; return m.at(x); }(@, #)",
    "[](V v, int x) { std::set<int> t(v.begin(), v.end()); return (int)std::distance(t.begin(), t.lower_bound(x)); }(@, #)",
    "[](V v) { std::string s; for (int e : v) s += &\"ab\"[e > 0]; return (int)s.rfind(\"bb\"); }(@)",
    "[](V v) { std::optional<int> o; for (int e : v) if (e < 1) o = e; return o.value(); }(@)",
    "[](V v) { std::vector<bool> t; for (int e : v) t.push_back(e & 1); return (int)std::count(t.begin(), t.end(), true); }(@)",
];
const VECTORS: [&str; 9] = [
    "a",
    "b",
    "[](V v) { std::sort(v.begin(), v.end()); return v; }(@)",
    "[](V v) { return V(v.rbegin(), v.rend()); }(@)",
    "[](V v) { v.erase(std::unique(v.begin(), v.end()), v.end()); return v; }(@)",
    "[](V v, int x) { std::erase(v, x); return v; }(@, #)",
    "[](V v, int x) { v.insert(v.begin(), x); return v; }(@, #)",
    "[](V v) { std::next_permutation(v.begin(), v.end()); return v; }(@)",
    "[](V v) { std::list<int> l(v.begin(), v.end()); l.sort(); l.unique(); return V(l.begin(), l.end()); }(@)",
];
const CONDITIONS: [&str; 9] = [
    "(# == #)",
    "(# < #)",
    "(# != #)",
    "(@ == @)",
    "(@ <= @)",
    "(? || ?)",
    "!?",
    "[](V v) { return std::is_sorted(v.begin(), v.end()); }(@)",
    "[](V v, V w) { return std::is_permutation(v.begin(), v.end(), w.begin(), w.end()); }(@, @)",
];
const HELPER: &str = "using V = std::vector<int>;";

/// Prints a line for each clause, with a digit for each input.
const ENUMERATOR: &str = r#"
int main() {
  std::vector<V> all{{}};
  for (size_t at = 0; all[at].size() < 3; at++)
    for (int e : {0, 1, 2}) all.push_back(all[at]), all.back().push_back(e);
  for (auto clause : CLAUSES) {
    for (const V &a : all) for (const V &b : all) for (int n : {0, 1, 2})
      try { putchar('0' + clause(a, b, n)); } catch (const std::exception &) { putchar('0'); }
    puts("");
  }
}"#;

#[test]
fn no_proof_has_a_small_counterexample() {
    let (mut random, scale) = randomness();
    (0..scale).for_each(|_| round(&mut random));
}

fn round(random: &mut Rng) {
    let sandbox = Sandbox::new();
    let clauses: Vec<String> = (0..CLAUSES).map(|_| expand(random, "?", 3)).collect();
    let truths = enumerate(&sandbox, &clauses);
    let counterexamples =
        |from: usize, to: usize| truths[from].bytes().zip(truths[to].bytes()).filter(|(from, to)| from > to).count();
    // The rarer the counterexamples, the likelier that a fault hides them all.
    let rarest =
        |from| (0..CLAUSES).filter(|&to| counterexamples(from, to) > 0).min_by_key(|&to| counterexamples(from, to));
    let pairs: Vec<_> = (0..CLAUSES).filter_map(|from| Some((from, rarest(from)?))).take(PAIRS).collect();
    assert_eq!(pairs.len(), PAIRS);
    for (left, right) in pairs {
        let parameters = [("a", "V"), ("b", "V"), ("n", "int")].map(|(name, ty)| json!({"name": name, "type": ty}));
        let [left_side, right_side] = [left, right].map(|at| json!({"preconditions": [clauses[at]]}));
        let pair =
            json!({"function": {"params": parameters}, "helpers": [HELPER], "left": left_side, "right": right_side});
        sandbox.write("pair.json", pair.to_string());
        let report: Value = sandbox.surety(&["refine", "compare", "pair.json", "--vec-size=3", "--timeout=600"]).json();
        for (check, (from, to)) in main_checks(&report).into_iter().zip([(left, right), (right, left)]) {
            let is_refuted = check["verdict"] == "refuted" && check["replayed"] == true;
            let holds = check["verdict"] == "proved" || check["verdict"] == "vacuous" && !truths[from].contains('1');
            assert!(is_refuted || holds && counterexamples(from, to) == 0, "{pair:#}\n{check:#}");
        }
    }
}

fn expand(random: &mut Rng, form: &str, depth: u32) -> String {
    let fill = |symbol: char| {
        let forms: &[&str] = match symbol {
            '#' => &NUMBERS,
            '@' => &VECTORS,
            '?' => &CONDITIONS,
            other => return other.to_string(),
        };
        // The first two forms of each list lead to no others of their sort.
        let usable = if depth == 0 || random.u8(..4) == 0 { 2 } else { forms.len() };
        let chosen = forms[random.usize(..usable)];
        expand(random, chosen, depth.saturating_sub(1))
    };
    form.chars().map(fill).collect()
}

fn enumerate(sandbox: &Sandbox, clauses: &[String]) -> Vec<String> {
    let headers = "algorithm cstdio list map numeric optional set string unordered_set vector".split(' ');
    let includes: String = headers.map(|name| format!("#include <{name}>\n")).collect();
    let functions: String =
        clauses.iter().map(|it| format!("[](const V &a, const V &b, int n) {{ return {it}; }},\n")).collect();
    let table = format!("bool (*const CLAUSES[])(const V &, const V &, int) = {{{functions}}};");
    sandbox.write("native.cpp", [&includes, HELPER, &table, ENUMERATOR].concat());
    Run::from(sandbox.command("g++").args(["-std=c++20", "native.cpp", "-o", "native"]).output().unwrap()).exits(0);
    let run = Run::from(sandbox.command(sandbox.path("native")).output().unwrap());
    run.exits(0).stdout.lines().map(str::to_owned).collect()
}
