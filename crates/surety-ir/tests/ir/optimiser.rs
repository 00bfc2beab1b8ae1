//! What the optimiser removes, and what it has to leave.

use crate::{body, optimised};

/// Compares the listing of `@f`, without its liveness, to the expected lines.
#[track_caller]
fn check(text: &str, expected: &str) {
    let program = optimised(text);
    let listing = body(&program, "f").display(&program).to_string();
    let lines = |text: &str| -> Vec<String> {
        text.lines().map(|line| line.split("; live").next().unwrap().trim().to_owned()).collect()
    };
    assert_eq!(lines(&listing), lines(expected), "\n{listing}");
}

#[test]
fn an_iterator_becomes_a_plain_loop() {
    let text = "declare void @use(i32)
        define void @next(ptr sret([8 x i8]) %out, ptr %range) {
          %start = load i32, ptr %range
          %end.p = getelementptr i8, ptr %range, i64 4
          %end = load i32, ptr %end.p
          %more = icmp ult i32 %start, %end
          br i1 %more, label %some, label %none
        some:
          %next = add i32 %start, 1
          store i32 %next, ptr %range
          %item = getelementptr i8, ptr %out, i64 4
          store i32 %start, ptr %item
          store i32 1, ptr %out
          br label %done
        none:
          store i32 0, ptr %out
          br label %done
        done:
          ret void
        }
        define void @f(i32 %n) {
          %made = alloca [8 x i8], align 4
          %range = alloca [8 x i8], align 4
          %option = alloca [8 x i8], align 4
          store i32 0, ptr %made
          %end = getelementptr i8, ptr %made, i64 4
          store i32 %n, ptr %end
          call void @llvm.memcpy.p0.p0.i64(ptr %range, ptr %made, i64 8, i1 false)
          br label %head
        head:
          call void @llvm.lifetime.start.p0(i64 8, ptr %option)
          call void @next(ptr %option, ptr %range)
          %tag = load i32, ptr %option
          %wide = zext i32 %tag to i64
          %is.some = trunc nuw i64 %wide to i1
          br i1 %is.some, label %turn, label %exit
        exit:
          ret void
        turn:
          %item.p = getelementptr i8, ptr %option, i64 4
          %item = load i32, ptr %item.p
          call void @use(i32 %item)
          br label %head
        }";
    check(
        text,
        "parameters (r0)
         loop 1..=5
         0  Jump 1 [r1 = 0]
         1  r2 = ULt.32 r1, r0
         2  Branch r2 ? 3 : 6
         3  r3 = Add.32 r1, 1
         4  () = Call @use(r1)
         5  Jump 1 [r1 = r3]
         6  Return ()",
    );
}

#[test]
fn packed_fields_come_apart_and_padding_swallows_nothing() {
    let text = "define i64 @pack(i8 %tag) {
          %s = alloca [8 x i8], align 8
          %field = getelementptr i8, ptr %s, i64 4
          store i8 %tag, ptr %field
          %r = load i64, ptr %s
          ret i64 %r
        }
        define i8 @f(i8 %tag) {
          %s = alloca [8 x i8], align 8
          %packed = call i64 @pack(i8 %tag)
          store i64 %packed, ptr %s
          %field = getelementptr i8, ptr %s, i64 4
          %r = load i8, ptr %field
          ret i8 %r
        }";
    check(text, "parameters (r0)\n0  Return (r0)");
}

#[test]
fn a_lifetime_marker_makes_a_slot_undefined_again() {
    let text = "define i8 @f() {
          %s = alloca i8
          store i8 1, ptr %s
          call void @llvm.lifetime.end.p0(ptr %s)
          %r = load i8, ptr %s
          ret i8 %r
        }";
    check(text, "parameters ()\n0  Return (undefined)");
}

#[test]
fn a_call_through_a_constant_table_becomes_direct() {
    let text = "declare void @method()
        @vtable = constant { i64, ptr } { i64 8, ptr @method }
        @hook = global ptr @method
        define void @f() {
          %a = load ptr, ptr getelementptr inbounds (i8, ptr @vtable, i64 8)
          call void %a()
          %b = load ptr, ptr @hook
          call void %b()
          ret void
        }";
    check(text, "parameters ()\n0  () = Call @method()\n1  r0 = Load.64 [@hook]\n2  () = Call r0()\n3  Return ()");
}

#[test]
fn accesses_that_may_be_invalid_stay() {
    let text = "define void @f(ptr %p) {
          %short = alloca i16
          %loose = alloca [4 x i8], align 1
          %unused = load i8, ptr %p
          store i32 0, ptr %short, align 2
          store i32 0, ptr %loose, align 4
          ret void
        }";
    check(
        text,
        "parameters (r0)
         slot0: 2 bytes, align 2
         slot1: 4 bytes, align 1
         0  r1 = Load.8 [r0]
         1  Store.32 [slot0], 0
         2  Store.32 [slot1], 0
         3  Return ()",
    );
}

#[test]
fn kept_cold_and_recursive_calls_stay_and_so_does_an_empty_loop() {
    let text = "define void @kept() {\nret void\n}
        define void @rare() #0 {\nret void\n}
        define void @again() {\ncall void @f()\nret void\n}
        define void @f() {
          call void @kept()
          call void @rare()
          call void @again()
          br label %spin
        spin:
          br label %spin
        }
        attributes #0 = { cold nounwind }";
    let calls = "0  () = Call @kept()\n1  () = Call @rare()\n2  () = Call @again()";
    check(text, &format!("parameters ()\nloop 4..=4\n{calls}\n3  Jump 4\n4  Jump 4"));
}

#[test]
fn an_inlined_slot_that_escapes_is_cleared_afterwards() {
    let text = "define void @black_box(i8 %x) {
          %s = alloca i8
          store i8 %x, ptr %s
          call void asm sideeffect \"\", \"r,~{memory}\"(ptr %s)
          ret void
        }
        define void @f() {
          call void @black_box(i8 4)
          ret void
        }";
    check(text, "parameters ()\nslot0: 1 bytes, align 1\n0  Store.8 [slot0], 4\n1  ClearSlot slot0\n2  Return ()");
}

#[test]
fn a_weak_symbol_may_be_null() {
    let text = "declare extern_weak void @maybe()\ndefine i1 @f() {\n%r = icmp eq ptr @maybe, null\nret i1 %r\n}";
    check(text, "parameters ()\n0  r0 = Eq.64 @maybe, 0\n1  Return (r0)");
}

#[test]
fn a_long_chain_of_calls_needs_no_deep_stack_and_cannot_explode() {
    let link = |n| format!("define void @g{n}() {{\ncall void @g{0}()\ncall void @g{0}()\nret void\n}}\n", n + 1);
    let chain: String = (0..20_000).map(link).collect();
    let program = optimised(&(chain + "define void @g20000() {\nret void\n}"));
    assert!(body(&program, "g0").instructions.len() < 1000);
}
