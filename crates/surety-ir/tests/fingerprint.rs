//! A fingerprint changes with all that its entry can reach, and with nothing else.

use std::sync::Arc;
use surety_ir::{Module, Program};

const USER: &str = r#"
%Inner = type { i32, i8 }
%Outer = type { i8, %Inner }
@vtable.0 = private unnamed_addr constant <{ ptr }> <{ ptr @left }>, align 8
@vtable.1 = private unnamed_addr constant <{ ptr }> <{ ptr @right }>, align 8
@text = private unnamed_addr constant [6 x i8] c"a;#1!2"
@first = internal global i32 0
@second = internal global i32 0

define void @entry() #0 !dbg !4 {
start:
  %slot = alloca %Outer
  store ptr @text, ptr %slot ; a comment
  store i32 1, ptr @first
  store i32 1, ptr @second
  call void @left(), !dbg !7
  ret void
}
define void @left() {
start:
  call void @elsewhere(ptr @vtable.1, ptr @vtable.0)
  ret void
}
define void @right() {
start:
  call void @elsewhere(ptr @vtable.0, ptr @vtable.1)
  ret void
}
define i32 @unrelated() {
start:
  ret i32 11, !dbg !9
}
declare void @elsewhere(ptr, ptr)
attributes #0 = { nounwind }
!3 = !DIFile(filename: "src/lib.rs", directory: "/scratch", checksumkind: CSK_MD5, checksum: "00")
!4 = distinct !DISubprogram(name: "entry", file: !3, line: 20)
!7 = !DILocation(line: 21, column: 5, scope: !4, inlinedAt: !8)
!8 = !DILocation(line: 33, column: 9, scope: !4)
!9 = !DILocation(line: 44, column: 1, scope: !4)
"#;

const DEPENDENCY: &str = "
define void @elsewhere(ptr %a, ptr %b) {
start:
  store i8 77, ptr %a
  ret void
}
define i8 @unused() {
start:
  ret i8 88
}
";

fn program(edits: &[(&str, &str)]) -> Program {
    for (old, _) in edits {
        assert!(USER.contains(old) || DEPENDENCY.contains(old), "`{old}` is not in the text");
    }
    let edited = |text: &str| edits.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    let modules = [USER, DEPENDENCY].map(|text| Arc::new(Module::parse(edited(text)).unwrap()));
    Program::new(modules.into(), |_| false)
}

fn fingerprint(program: &Program, name: &str) -> [u8; 32] {
    program.fingerprint(program.lookup(name).unwrap())
}

#[test]
fn other_code_and_numbering_do_not_count() {
    let original = fingerprint(&program(&[]), "entry");
    for edit in [
        ("ret i32 11", "ret i32 12"),
        ("ret i8 88", "ret i8 89"),
        ("line: 44", "line: 45"),
        ("%Inner = type", "@added = global i8 0\n%Inner = type"),
        ("#0", "#5"),
        ("!7", "!70"),
        ("!4", "!14"),
        ("@vtable.0", "@vtable.9"),
        ("a comment", "another @unrelated"),
        ("\"00\"", "\"ff\""),
    ] {
        assert_eq!(fingerprint(&program(&[edit]), "entry"), original, "{edit:?}");
    }
}

#[test]
fn all_that_is_reached_counts() {
    let original = fingerprint(&program(&[]), "entry");
    for edit in [
        ("/scratch", "/other"),
        ("store i8 77", "store i8 78"),
        ("define void @elsewhere", "define void @renamed"),
        ("{ i32, i8 }", "{ i64, i8 }"),
        ("a;#1!2", "a;#1!3"),
        ("a;#1!2", "a;#2!2"),
        ("i32 1, ptr @second", "i32 1, ptr @first"),
        ("@second = internal global i32 0", "@second = internal global i32 1"),
        ("(ptr @vtable.0, ptr @vtable.1)", "(ptr @vtable.1, ptr @vtable.0)"),
        ("call void @left()", "call void @right()"),
        ("line: 21", "line: 22"),
        ("line: 33", "line: 34"),
        ("column: 5", "column: 6"),
        ("src/lib.rs", "src/main.rs"),
        ("nounwind", "noinline"),
    ] {
        assert_ne!(fingerprint(&program(&[edit]), "entry"), original, "{edit:?}");
    }
}

#[test]
fn the_order_of_asking_does_not_count() {
    let (forwards, backwards) = (program(&[]), program(&[]));
    let names = ["entry", "left", "right"];
    let expected = names.map(|name| fingerprint(&forwards, name));
    for (name, expected) in names.iter().zip(expected).rev() {
        assert_eq!(fingerprint(&backwards, name), expected);
    }
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let ends_with = |last: &str| {
        let link = |n| format!("define void @f{n}() {{\nstart:\n  call void @f{}()\n  ret void\n}}\n", n + 1);
        let text = (0..20_000).map(link).collect::<String>() + last;
        fingerprint(&Program::new(vec![Arc::new(Module::parse(text).unwrap())], |_| false), "f0")
    };
    let cycle = "define void @f20000() {\nstart:\n  call void @f0()\n  ret void\n}\n";
    assert_ne!(ends_with(cycle), ends_with("declare void @f20000()\n"));
}
