//! Source locations, through the compiler's inlining and ours.

use surety_ir::Instruction;

use crate::{body, optimised};

pub const TEXT: &str = r#"declare void @fail()
define void @inner() !dbg !1 {
  call void @fail(), !dbg !5
  ret void
}
define void @bare() {
  call void @inner()
  ret void
}
define void @f(ptr %p) !dbg !7 {
  store i8 0, ptr %p
  call void @bare(), !dbg !8
  ret void, !dbg !9
}
!0 = !DIFile(filename: "src/caf\C3\A9, line: 9.rs", directory: "/home")
!1 = distinct !DISubprogram(name: "inner", linkageName: "_ZN4demo5inner17h0123456789abcdefE", file: !0, line: 1)
!2 = !DIFile(filename: "library/core/src/num.rs", directory: "/rustc/abc")
!3 = distinct !DISubprogram(name: "add<u8, u8>", scope: null, file: !2, line: 50)
!4 = distinct !DILexicalBlock(scope: !3, file: !2, line: 51, column: 1)
!5 = !DILocation(line: 52, column: 7, scope: !4, inlinedAt: !6)
!6 = distinct !DILocation(line: 2, column: 5, scope: !1)
!7 = distinct !DISubprogram(name: "f", file: !0, line: 10)
!8 = !DILocation(line: 11, column: 3, scope: !7)
!9 = !DILocation(line: 12, scope: !7)
"#;

fn frames(is_wanted: fn(&Instruction) -> bool) -> Vec<String> {
    let program = optimised(TEXT);
    let body = body(&program, "f");
    let frames = program.frames(body.locations[body.instructions.iter().position(is_wanted).unwrap()].unwrap());
    frames.iter().map(|frame| format!("{} at {}:{}:{}", frame.function, frame.file, frame.line, frame.column)).collect()
}

#[test]
fn a_chain_passes_through_a_function_without_debug_information() {
    let expected = [
        "add<u8, u8> at /rustc/abc/library/core/src/num.rs:52:7",
        "demo::inner at /home/src/café, line: 9.rs:2:5",
        "bare at :0:0",
        "f at /home/src/café, line: 9.rs:11:3",
    ];
    assert_eq!(frames(|instruction| matches!(instruction, Instruction::Call { .. })), expected);
}

#[test]
fn an_instruction_without_a_location_borrows_one() {
    assert_eq!(
        frames(|instruction| matches!(instruction, Instruction::Store { .. })),
        ["f at /home/src/café, line: 9.rs:11:3"]
    );
}
