//! Names across modules, globals, and stored libraries.

use std::sync::Arc;

use surety_ir::{Definition, Error, Global, Module, Program, Relocation};

use crate::machine::Machine;
use crate::{module, optimised};

const LIBRARY: &str = "%pair = type { i8, i8 }
@text = private constant [6 x i8] c\"; , !x\", align 1, !dbg !0
@other_name = alias i8 (), ptr @hidden
define internal i8 @hidden() !dbg !0 {
; a comment
  %p = getelementptr %pair, ptr @text, i64 2, i32 1, !dbg !0
  %r = load i8, ptr %p, align 1, !dbg !0, !noundef !0
  ret i8 %r
}
define internal i8 @both() {
  ret i8 1
}
!0 = !{}
";

fn calling(name: &str) -> Arc<Module> {
    module(&format!("declare i8 @{name}()\ndefine i8 @f() {{\n%r = call i8 @{name}()\nret i8 %r\n}}"))
}

fn result(modules: Vec<Arc<Module>>) -> u128 {
    Machine::new(&Program::new(modules, |_| false)).run("f", &[]).unwrap()[0].value
}

#[test]
fn names_resolve_to_their_own_module_then_to_exports_then_to_libraries() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("library");
    Module::store(LIBRARY, &path).unwrap();
    let library = Arc::new(Module::open(&path).unwrap());
    let export = module("define i8 @both() {\nret i8 2\n}");
    let own = module("define internal i8 @both() {\nret i8 3\n}\ndefine i8 @f() {\n%r = call i8 @both()\nret i8 %r\n}");

    assert_eq!(result(vec![calling("hidden"), library.clone()]), b'x'.into());
    assert_eq!(result(vec![calling("other_name"), library.clone()]), b'x'.into());
    assert_eq!(result(vec![library.clone(), calling("both"), export.clone()]), 2);
    assert_eq!(result(vec![library, export, own]), 3);
}

#[test]
fn an_internal_definition_is_hidden_from_other_modules() {
    let private = module("define internal void @g() {\nunreachable\n}");
    let user = module("declare void @g()\ndefine void @f() {\ncall void @g()\nret void\n}");
    let program = Program::new(vec![private, user], |_| false);
    let mut machine = Machine::new(&program);
    assert_eq!(machine.run("f", &[]), Ok(Vec::new()));
    assert_eq!(machine.calls, [("g".into(), Vec::new())]);
}

#[test]
fn globals_have_their_bytes_and_addresses() {
    let program = optimised(
        "@weak = extern_weak global i8
         @g = internal thread_local(initialexec) global { i8, i32, ptr, <2 x i16>, [1000000 x i8] } { i8 -1, i32 undef, ptr getelementptr inbounds ([4 x i32], ptr @weak, i64 0, i64 3), <2 x i16> <i16 1, i16 258>, [1000000 x i8] zeroinitializer }, section \"a\", align 64",
    );
    let weak = program.lookup("weak").unwrap();
    let Definition::Global(global) = program.definition(program.lookup("g").unwrap()) else { panic!("not a global") };
    let expected = Global {
        size: 1_000_024,
        align: 64,
        constant: false,
        thread_local: true,
        bytes: [&[255][..], &[0; 15], &[1, 0, 2, 1]].concat(),
        undefined: std::iter::once(4..8).collect(),
        addresses: vec![Relocation { at: 8, bytes: 8, symbol: weak, relative_to: None, offset: 12 }],
    };
    assert_eq!(*global, expected);
    assert!(matches!(program.definition(weak), Definition::Missing));
    assert_eq!(program.lookup("absent"), None);
}

#[test]
fn a_damaged_library_does_not_open() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("library");
    assert!(matches!(Module::open(&path), Err(Error::Io { .. })));
    Module::store(LIBRARY, &path).unwrap();
    let whole = std::fs::read(&path).unwrap();
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 1 << (at % 8);
        for damaged in [&whole[..at], &changed] {
            std::fs::write(&path, damaged).unwrap();
            assert!(matches!(Module::open(&path), Err(Error::Damaged { .. })), "damage at byte {at} went unseen");
        }
    }
}
