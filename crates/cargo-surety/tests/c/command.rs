//! The command line: files, flags, errors and what is printed.

use crate::support::{Run, SURETY, Sandbox, assert_mentions};

fn verify(source: &str, flags: &[&str]) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", source);
    sandbox.surety(&[&["verify", "a.c"], flags].concat())
}

#[test]
fn a_violation_shows_its_line_inputs_and_callers() {
    let source = "int share(int total, int parts) {\n  return total / parts;\n}\n\
                  int main(void) {\n  int parts = nondet_int();\n  return share(9, parts);\n}\n";
    let shown =
        ["division by zero", "return total / parts;", "a.c:5: parts = 0", "main at a.c:6", "native run confirms"];
    verify(source, &[]).exits(1).prints(&shown);
    let result = verify(source, &["--json"]).result("main");
    assert_eq!(result["witness"], serde_json::json!(["parts = 0"]));
    assert_eq!(result["violations"][0]["location"], "a.c:2");
    assert_eq!(verify(source, &["--json", "--no-replay"]).result("main")["replayed"], false);
}

#[test]
fn an_inferred_invariant_is_shown_in_the_programs_own_names() {
    let source = "#include <stdlib.h>\nint main(void) {\n  int count = nondet_int(); __CPROVER_assume(count > 0);\n\
                  int *cells = malloc(count * sizeof *cells); { int at = 0; }\n\
                  for (int at = 0; at < count; at++) cells[at] = 42;\n  assert(cells[count / 2] == 42);\n}\n";
    let shown = ["invariant of the loop at a.c:5:", "at <= count", "for all t < turns: cells[t + 2] == 42"];
    verify(source, &["-v"]).exits(0).prints(&shown);
    assert_eq!(verify(source, &["-v", "--json"]).result("main")["invariants"][0]["location"], "a.c:5");
}

#[test]
fn a_moving_target_is_shown_with_both_ranges_and_a_clause_that_works() {
    let source = |clause: &str| {
        format!(
            "int main(void) {{ int a[1000], i = 0;\n\
             while (i < 1000) {clause} __CPROVER_loop_invariant(0 <= i && i <= 1000) {{ a[i] = 0; i++; }} }}"
        )
    };
    let advice = "__CPROVER_assigns(i, __CPROVER_object_upto(a, i * sizeof(*a)))";
    let run = verify(&source("__CPROVER_assigns(i, a[i])"), &[]);
    run.exits(1).prints(&["frame-inclusion", "before the iteration: bytes", "after the iteration: bytes", advice]);
    verify(&source(advice), &[]).exits(0);
}

#[test]
fn a_statement_that_nests_too_deeply_is_refused() {
    for statement in ["x ==> ".repeat(100_000) + "x;", "while (x) __CPROVER_loop_invariant(1) ".repeat(20_000) + ";"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.c", format!("int main(void) {{ int x;\n{statement} }}"));
        sandbox.surety(&["verify", "a.c"]).exits(2).complains(&["a.c:2", "nests more than 256 deep"]);
    }
}

#[test]
fn a_faulty_contract_is_an_error_at_its_line() {
    let in_loop = |clause: &str| format!("int main(void) {{ int i = 0, a[2];\nwhile (i < 2)\n{clause}\ni++; }}");
    let in_function = |clause: &str| format!("\nint f(int x)\n{clause}\n{{ return x; }}");
    for (source, complaint) in [
        (in_loop("__CPROVER_loop_invariant(i++ < 9)"), "side effect"),
        (in_loop("__CPROVER_decreases(i = 0)"), "side effect"),
        (in_loop("__CPROVER_assigns(a[--i])"), "side effect"),
        (in_loop("__CPROVER_assigns(a[main()])"), "may call no function"),
        (in_loop("__CPROVER_assigns(__CPROVER_object_upto(a))"), "not a form of target"),
        (in_loop("__CPROVER_loop_invariant(missing > 0)"), "missing"),
        (in_loop("__CPROVER_loop_invariant(missing(i))"), "missing"),
        (in_loop("__CPROVER_assigns(missing)"), "missing"),
        (in_loop("__CPROVER_loop_invariant()"), "is empty"),
        (in_loop("__CPROVER_loop_invariant(i ==>)"), "two operands"),
        (in_loop("__CPROVER_loop_invariant(__CPROVER_forall { i > 0 })"), "TYPE NAME"),
        (in_loop("__CPROVER_loop_invariant(__CPROVER_old(i) == 0)"), "misplaced"),
        (in_loop("__CPROVER_requires(i > 0)"), "misplaced"),
        (in_loop("{ __CPROVER_loop_invariant(i >= 0); }"), "misplaced"),
        (in_function("__CPROVER_loop_invariant(x > 0)"), "misplaced"),
        (in_function("__CPROVER_requires(__CPROVER_return_value > 0)"), "misplaced"),
        (in_function("__CPROVER_ensures(__CPROVER_loop_entry(x) > 0)"), "misplaced"),
        (in_function("__CPROVER_ensures(missing > 0)"), "missing"),
    ] {
        verify(&source, &[]).exits(2).complains(&["a.c:3", complaint]);
    }
}

#[test]
fn what_has_no_model_is_named() {
    for (source, name) in [
        ("int sensor(void); int main(void) { return sensor(); }", "`sensor`, called at a.c:1"),
        ("int main(void) { int a[2]; __CPROVER_array_set(a, 0); }", "__CPROVER_array_set"),
        ("int main(int count, char **words) { return **words; }", "argv"),
        ("__attribute__((constructor)) void early(void) {} int main(void) {}", "constructor"),
        ("#pragma CPROVER check push\nint main(void) {}", "#pragma CPROVER"),
    ] {
        verify(source, &[]).exits(2).prints(&["UNSUPPORTED", name]);
    }
}

#[test]
fn a_capped_loop_is_undecided() {
    let source = "int main(void) { unsigned n;\nwhile (n) n--; }";
    verify(source, &["--unwind", "3"]).exits(2).prints(&["INCONCLUSIVE", "loop at a.c:2", "cap of 3"]);
}

#[test]
fn only_the_contracts_that_can_be_called_are_assumed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.c",
        "int called(void) __CPROVER_ensures(1);\nint pointed_to(void) __CPROVER_ensures(1);\n\
         int unused(void) __CPROVER_ensures(1);\nint (*const table[])(void) = {pointed_to};\n\
         static int helper(int at) { return table[at](); }\nint main(void) { called(); helper(0); }",
    );
    let assumes = sandbox.surety(&["verify", "--json", "a.c"]).exits(0).result("main")["assumes"].to_string();
    assert_mentions(&assumes, &["`called` meets", "`pointed_to` meets"]);
    assert!(!assumes.contains("unused"), "{assumes}");
}

#[test]
fn files_are_linked_and_take_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("my headers/half.h", "int half(int x) __CPROVER_ensures(__CPROVER_return_value == x / PARTS);");
    sandbox.write("half.c", "#include <half.h>\nint half(int x) { return x / 2; }");
    sandbox.write("use.c", "#include <assert.h>\n#include <half.h>\nint main(void) { assert(half(12) == 6); }");
    let verify = |flags: &[&str]| sandbox.surety(&[&["verify", "--json", "half.c", "use.c"], flags].concat());
    verify(&[]).exits(2).complains(&["half.c does not compile", "half.h"]);
    let run = verify(&["-I", "my headers", "-DPARTS=2"]);
    run.exits(0).has_verdicts(&["half PROVEN", "main PROVEN"]);
    assert_mentions(&run.result("main")["assumes"].to_string(), &["`half` meets its contract"]);
    verify(&["-Imy headers", "-DPARTS=2", "--function", "main"]).has_verdicts(&["main PROVEN"]);
    verify(&["-Imy headers", "-DPARTS=2", "--function", "third"]).exits(2).complains(&["`third`"]);

    let (command, arguments) = ("cc '-I../my headers' -DPARTS=3", ["cc", "-I", "my headers", "-DPARTS=3", "-DNDEBUG"]);
    let commands = serde_json::json!([
        {"directory": sandbox.path("build"), "file": "../half.c", "command": command},
        {"directory": sandbox.path(""), "file": "use.c", "arguments": arguments},
    ]);
    sandbox.write("build/compile_commands.json", commands.to_string());
    verify(&[]).exits(1).has_verdicts(&["half VIOLATED", "main VIOLATED"]);
    sandbox.write("build/compile_commands.json", "[{");
    verify(&[]).exits(2).complains(&["compile_commands.json"]);
}

#[test]
fn each_main_of_a_folder_is_a_program() {
    let sandbox = Sandbox::new();
    sandbox.write("shared.c", "int one(void) { return 1; }");
    sandbox.write("a.c", "int one(void); int main(void) { assert(one() == 1); }");
    sandbox.write("b.c", "int one(void); int main(void) { assert(one() == 2); }");
    sandbox.surety(&["verify", "--json"]).exits(1).has_verdicts(&["main PROVEN", "main VIOLATED"]);
    sandbox.write("again.c", "int one(void) { return 2; }");
    sandbox.surety(&["verify"]).exits(2).complains(&["`one` is defined in both again.c and shared.c"]);
}

#[test]
fn a_name_with_several_definitions_means_one_thing() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "weak.c",
        "__attribute__((weak)) int limit = 1;\n__attribute__((weak)) int hook(int x) { return x; }\n\
         int main(void) { assert(limit != 2 || hook(1) != 3); }",
    );
    sandbox.write("strong.c", "int limit = 2; int hook(int x) { return 3 * x; }");
    sandbox.surety(&["verify", "weak.c"]).exits(0);
    sandbox.surety(&["verify", "weak.c", "strong.c"]).exits(1).prints(&["native run confirms"]);

    let shared = "inline int next() { static int count; return ++count; }\n";
    sandbox.write(
        "a.cpp",
        format!("{shared}int other(); int main() {{ __CPROVER_assume(other()); return 1 / (next() - 2); }}"),
    );
    sandbox.write("b.cpp", format!("{shared}int other() {{ return next(); }}"));
    sandbox.surety(&["verify", "a.cpp", "b.cpp"]).exits(1).prints(&["division by zero", "native run confirms"]);
}

#[test]
fn bad_input_is_named() {
    verify("", &[]).exits(2).complains(&["no `main`"]);
    verify("int main(void) { return (1; }", &[]).exits(2).complains(&["a.c does not compile", "a.c:1"]);
    let sandbox = Sandbox::with("fn main() {}");
    sandbox.surety(&["verify", "absent.c"]).exits(2).complains(&["cannot read absent.c"]);
    sandbox.write("a.txt", "");
    sandbox.surety(&["verify", "a.txt"]).exits(2).complains(&["a.txt is not one"]);
    sandbox.surety(&["verify"]).exits(2).complains(&["no C file"]);
}

#[test]
fn the_programs_text_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "-a \"b\".c",
        b"int main(void) { assert(\"\xe9 @main $0\"[0] == (char)0xe9); __CPROVER_assert(0, \"\\033[2J\"); }",
    );
    let run = sandbox.surety(&["verify", "--", "-a \"b\".c"]);
    run.exits(1).prints(&["\\u{1b}[2J", "native run confirms"]);
    assert!(!run.stdout.contains('\u{1b}') && run.stdout.matches("native run").count() == 1, "{}", run.stdout);
}

#[test]
fn a_missing_clang_comes_with_advice() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "int main(void) {}");
    let without_tools = |arguments: &[&str]| {
        let mut command = sandbox.command(SURETY);
        command.env("PATH", sandbox.path("nothing")).env_remove("SURETY_CLANG").env_remove("RUSTC");
        Run::from(command.args(arguments).output().unwrap())
    };
    without_tools(&["verify", "a.c"]).exits(2).complains(&["clang 14 or newer", "apt-get install clang"]);
    without_tools(&["doctor"]).exits(2).prints(&["missing  rustc", "missing  clang", "apt-get install z3"]);
    sandbox.surety(&["doctor"]).exits(0).prints(&["ok       rustc", "ok       clang"]);
}

#[test]
fn a_damaged_or_unwritable_cache_changes_no_verdict() {
    let sandbox = Sandbox::new().with_empty_cache();
    sandbox.write("a.c", "int main(void) { int x; return 1 / x > 0; }");
    let is_replayed = || sandbox.surety(&["verify", "--json", "a.c"]).exits(1).result("main")["replayed"] == true;
    assert!(is_replayed());
    let kept = crate::support::files_under(&sandbox.path(".cache"));
    assert!(kept.len() >= 2, "{kept:?}");
    for path in kept {
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
    }
    assert!(is_replayed());
    std::fs::remove_dir_all(sandbox.path(".cache")).unwrap();
    sandbox.write(".cache", "a file in the folder's place");
    assert!(is_replayed());
}
