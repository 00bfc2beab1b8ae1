//! Instructions and intrinsics give what LLVM's language reference says, with and without the optimiser.

use surety_ir::Program;

use crate::machine::{Machine, Stop};
use crate::{optimised, unoptimised};

/// A module whose function `@f` is under test.
struct Case([Program; 2]);

impl Case {
    fn module(text: &str) -> Case {
        Case([unoptimised(text), optimised(text)])
    }

    /// The instructions leave their result in `%r`.
    fn new(result: &str, parameters: &str, instructions: &str) -> Case {
        Case::module(&format!("define {result} @f({parameters}) {{\n{instructions}\nret {result} %r\n}}"))
    }

    fn intrinsic(name: &str, result: &str, parameters: &str) -> Case {
        Case::new(result, parameters, &format!("%r = tail call {result} @llvm.{name}({parameters}) #1, !dbg !3"))
    }

    fn run(&self, arguments: &[u128]) -> Result<Vec<u128>, Stop> {
        let [reference, optimised] = self.0.each_ref().map(|program| {
            Machine::new(program).run("f", arguments).map(|words| words.iter().map(|word| word.value).collect())
        });
        assert_eq!(reference, optimised);
        reference
    }

    #[track_caller]
    fn gives(&self, arguments: &[u128], expected: &[u128]) -> &Case {
        assert_eq!(self.run(arguments).as_deref(), Ok(expected), "for {arguments:?}");
        self
    }
}

const BYTES: [u8; 12] = [0, 1, 2, 7, 8, 15, 100, 127, 128, 129, 200, 255];
const FLOATS: [f64; 11] =
    [0.0, -0.0, 1.0, -2.5, 0.5, 1e300, 5e-324, -5e-324, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

fn pairs<T: Copy, const N: usize>(values: [T; N]) -> impl Iterator<Item = (T, T)> {
    values.into_iter().flat_map(move |x| values.map(|y| (x, y)))
}

fn bits(value: f64) -> u128 {
    value.to_bits().into()
}

#[test]
fn integer_intrinsics_match_rust() {
    let check = |name: &str, expected: fn(u8, u8) -> u8| {
        let case = Case::intrinsic(name, "i8", "i8 %x, i8 %y");
        pairs(BYTES).for_each(|(x, y)| _ = case.gives(&[x.into(), y.into()], &[expected(x, y).into()]));
    };
    check("umin.i8", u8::min);
    check("umax.i8", u8::max);
    check("smin.i8", |x, y| (x as i8).min(y as i8) as u8);
    check("smax.i8", |x, y| (x as i8).max(y as i8) as u8);
    check("uadd.sat.i8", u8::saturating_add);
    check("usub.sat.i8", u8::saturating_sub);
    check("sadd.sat.i8", |x, y| (x as i8).saturating_add(y as i8) as u8);
    check("ssub.sat.i8", |x, y| (x as i8).saturating_sub(y as i8) as u8);
    check("ucmp.i8.i8", |x, y| x.cmp(&y) as u8);
    check("scmp.i8.i8", |x, y| (x as i8).cmp(&(y as i8)) as u8);
    check("abs.i8", |x, _| (x as i8).unsigned_abs());
    check("ctlz.i8", |x, _| x.leading_zeros() as u8);
    check("cttz.i8", |x, _| x.trailing_zeros() as u8);
    check("expect.i8", |x, _| x);
    Case::intrinsic("bswap.i32", "i32", "i32 %x").gives(&[0x0102_0304], &[0x0403_0201]);
    Case::intrinsic("is.constant.i32", "i1", "i32 %x").gives(&[1], &[0]);
    Case::intrinsic("ptrmask.p0.i64", "ptr", "ptr %p, i64 %m").gives(&[0x1237, 0xfff8], &[0x1230]);
    Case::intrinsic("sshl.sat.i8", "i8", "i8 %x, i8 %y")
        .gives(&[3, 5], &[96])
        .gives(&[3, 6], &[127])
        .gives(&[253, 6], &[128]);
}

#[test]
fn overflow_intrinsics_match_rust() {
    let check = |name: &str, expected: fn(u8, u8) -> (u8, bool)| {
        let case = Case::intrinsic(&format!("{name}.with.overflow.i8"), "{ i8, i1 }", "i8 %x, i8 %y");
        for (x, y) in pairs(BYTES) {
            case.gives(&[x.into(), y.into()], &[expected(x, y).0.into(), expected(x, y).1.into()]);
        }
    };
    check("uadd", u8::overflowing_add);
    check("usub", u8::overflowing_sub);
    check("umul", u8::overflowing_mul);
    check("sadd", |x, y| (x.wrapping_add(y), (x as i8).checked_add(y as i8).is_none()));
    check("ssub", |x, y| (x.wrapping_sub(y), (x as i8).checked_sub(y as i8).is_none()));
    check("smul", |x, y| (x.wrapping_mul(y), (x as i8).checked_mul(y as i8).is_none()));
}

#[test]
fn funnel_shifts_wrap_their_amount() {
    let [left, right] = ["fshl.i8", "fshr.i8"].map(|name| Case::intrinsic(name, "i8", "i8 %x, i8 %y, i8 %n"));
    for amount in 0..20 {
        left.gives(&[0xa7, 0x3d, amount], &[0xa73d << (amount % 8) >> 8 & 0xff]);
        right.gives(&[0xa7, 0x3d, amount], &[0xa73d >> (amount % 8) & 0xff]);
    }
    Case::intrinsic("fshl.i24", "i24", "i24 %x, i24 %y, i24 %n").gives(&[0x010203, 0x040506, 32], &[0x020304]);
}

#[test]
fn float_predicates_follow_their_truth_table() {
    let names = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
    // In this order, the bits of a predicate's number say whether it holds for equal, greater, less and unordered.
    for (number, name) in (0..).zip(names.split(' ')) {
        let case = Case::new("i1", "double %x, double %y", &format!("%r = fcmp nsz {name} double %x, %y"));
        for (x, y) in pairs(FLOATS) {
            let outcome = [x == y, x > y, x < y, true].iter().position(|&holds| holds).unwrap();
            case.gives(&[bits(x), bits(y)], &[number >> outcome & 1]);
        }
    }
}

#[test]
fn float_extremes_treat_nan_and_zero_as_specified() {
    for (prefix, sign) in [("min", 1.0), ("max", -1.0)] {
        for suffix in ["num", "imum", "imumnum"] {
            let case = Case::intrinsic(&format!("{prefix}{suffix}.f64"), "double", "double %x, double %y");
            for (x, y) in pairs(FLOATS) {
                let actual = f64::from_bits(case.run(&[bits(x), bits(y)]).unwrap()[0] as u64);
                let expected = match (x.is_nan(), y.is_nan()) {
                    (false, false) if (x * sign).total_cmp(&(y * sign)).is_lt() => x,
                    (false, true) if suffix != "imum" => x,
                    (true, _) if suffix == "imum" => x,
                    _ => y,
                };
                assert!(
                    bits(actual) == bits(expected) || suffix == "num" && actual == expected,
                    "{prefix}{suffix} {x} {y}"
                );
            }
        }
    }
}

#[test]
fn float_classes_are_told_apart() {
    let signalling = f32::from_bits(0x7f80_0001);
    let members = [signalling, -f32::NAN, f32::NEG_INFINITY, -1.0, -1e-40, -0.0, 0.0, 1e-40, f32::MAX, f32::INFINITY];
    for class in 0..members.len() {
        let case =
            Case::new("i1", "float %x", &format!("%r = call i1 @llvm.is.fpclass.f32(float %x, i32 {})", 1 << class));
        for (index, member) in members.iter().enumerate() {
            case.gives(&[member.to_bits().into()], &[(index == class).into()]);
        }
    }
}

#[test]
fn float_operations_and_literals() {
    for (name, expected) in [("fabs", 2.5), ("floor", -3.0), ("ceil", -2.0), ("round", -3.0), ("roundeven", -2.0)] {
        Case::intrinsic(&format!("{name}.f64"), "double", "double %x").gives(&[bits(-2.5)], &[bits(expected)]);
    }
    Case::intrinsic("copysign.f64", "double", "double %x, double %y").gives(&[bits(3.0), bits(-0.0)], &[bits(-3.0)]);
    Case::intrinsic("fptosi.sat.i8.f64", "i8", "double %x").gives(&[bits(-1e9)], &[128]);
    Case::new("double", "double %x", "%n = fneg double %x\n%r = fsub double %n, 1.500000e+00")
        .gives(&[bits(1.0)], &[bits(-2.5)]);
    for (ty, literal, expected) in [
        ("float", "0x3FB99999A0000000", 0.1f32.to_bits().into()),
        ("float", "0xFFF4000020000000", 0xffa0_0001),
        ("float", "f0x3F800000", 0x3f80_0000),
        ("double", "-inf", bits(f64::NEG_INFINITY)),
        ("half", "0xH3C00", 0x3c00),
        ("fp128", "0xL00000000000000013FFF000000000000", 0x3fff << 112 | 1),
    ] {
        Case::new(ty, "", &format!("%r = freeze {ty} {literal}")).gives(&[], &[expected]);
    }
}

#[test]
fn vectors_go_lane_by_lane() {
    let group_match = "%bytes = bitcast i64 %group to <8 x i8>
        %one = insertelement <8 x i8> poison, i8 %tag, i64 0
        %all = shufflevector <8 x i8> %one, <8 x i8> poison, <8 x i32> zeroinitializer
        %same = icmp eq <8 x i8> %bytes, %all
        %r = bitcast <8 x i1> %same to i8";
    Case::new("i8", "i64 %group, i8 %tag", group_match).gives(&[0x0700_0000_0707_0007, 7], &[0b1000_1101]);
    let pick = "%w = add <3 x i8> %v, splat (i8 10)\n%r = extractelement <3 x i8> %w, i32 %i";
    Case::new("i8", "<3 x i8> %v, i32 %i", pick).gives(&[1, 2, 3, 0], &[11]).gives(&[1, 2, 3, 2], &[13]);
    let mix = "%r = shufflevector <2 x i8> %v, <2 x i8> <i8 8, i8 9>, <3 x i32> <i32 3, i32 0, i32 2>";
    Case::new("<3 x i8>", "<2 x i8> %v", mix).gives(&[1, 2], &[9, 1, 8]);
    Case::intrinsic("vector.reduce.add.v3i8", "i8", "<3 x i8> %v").gives(&[200, 50, 7], &[1]);
    Case::intrinsic("vector.reduce.smax.v3i8", "i8", "<3 x i8> %v").gives(&[200, 50, 7], &[50]);
    let packed = "%p = alloca i8\nstore <4 x i1> %v, ptr %p\n%r = load i4, ptr %p";
    Case::new("i4", "<4 x i1> %v", packed).gives(&[1, 0, 1, 1], &[0b1101]);
}

#[test]
fn wide_integers_work_in_limbs() {
    let divide = "%w = zext i128 %x to i256
        %p = mul nuw nsw i256 %w, 76624777043294442917917351357515459181
        %q = lshr i256 %p, 179
        %r = trunc i256 %q to i128";
    let case = Case::new("i128", "i128 %x", divide);
    for x in [0, 10u128.pow(16) - 1, 10u128.pow(16), 10u128.pow(33) + 5, u128::MAX] {
        case.gives(&[x], &[x / 10u128.pow(16)]);
    }
    let signed = "%w = sext i128 %x to i200
        %s = shl i200 %w, 70
        %d = sub i200 %s, -1
        %p = alloca i200
        store i200 %d, ptr %p
        %l = load i200, ptr %p
        %a = ashr i200 %l, 70
        %same = icmp eq i200 %a, %w
        %less = icmp slt i200 %l, 0
        %one = insertvalue { i1, i1 } undef, i1 %same, 0
        %r = insertvalue { i1, i1 } %one, i1 %less, 1";
    Case::new("{ i1, i1 }", "i128 %x", signed).gives(&[5 << 100], &[1, 0]).gives(&[u128::MAX - 9], &[1, 1]);
}

#[test]
fn addresses_follow_the_layout() {
    let text = "%inner = type <{ i8, i32 }>
        %\"an outer\" = type { i8, [3 x %inner], i128, i16 }
        define { ptr, ptr } @f(ptr %p, i32 %i) {
          %a = getelementptr inbounds nuw %\"an outer\", ptr %p, i64 1, i32 1, i32 %i, i32 1
          %b = getelementptr { i8, i128 }, ptr %p, i64 0, i32 1
          %c = insertvalue { ptr, ptr } poison, ptr %a, 0
          %r = insertvalue { ptr, ptr } %c, ptr %b, 1
          ret { ptr, ptr } %r
        }";
    Case::module(text).gives(&[1000, 2], &[1060, 1016]).gives(&[1000, u32::MAX.into()], &[1045, 1016]);
    Case::module(&format!("target datalayout = \"e-m:e-i64:64\"\n{text}")).gives(&[1000, 2], &[1052, 1008]);
}

#[test]
fn atomics_are_plain_accesses() {
    let instructions = "%p = alloca i8
        store atomic i8 5, ptr %p release, align 1
        %x = cmpxchg weak ptr %p, i8 %a, i8 9 syncscope(\"singlethread\") acq_rel monotonic, align 1
        fence seq_cst
        %old = atomicrmw volatile umax ptr %p, i8 7 seq_cst, align 1
        %new = load atomic i8, ptr %p acquire, align 1
        %r = insertvalue { i8, i1 } %x, i8 %new, 0";
    Case::new("{ i8, i1 }", "i8 %a", instructions).gives(&[5], &[9, 1]).gives(&[6], &[7, 0]);
}

#[test]
fn phis_are_simultaneous_and_invoke_jumps() {
    let text = "define i8 @id(i8 %x) {
          ret i8 %x
        }
        define { i8, i8 } @f(i8 %0) personality ptr @id {
          %2 = invoke fastcc noundef range(i8 0, 9) i8 @id(i8 noundef zeroext 1) #3
                  to label %3 unwind label %pad
        3:                      ; preds = %3, %1
          %a = phi i8 [ %2, %1 ], [ %b, %3 ], [ %b, %3 ]
          %b = phi i8 [ 2, %1 ], [ %a, %3 ], [ %a, %3 ]
          %n = phi i8 [ %0, %1 ], [ %m, %3 ], [ %m, %3 ]
            #dbg_value(i8 %n, !1, !DIExpression(), !2)
          %m = add i8 %n, -1
          switch i8 %n, label %3 [
            i8 0, label %\"the end\"
            i8 2, label %3
          ], !dbg !4
        pad:
          %e = landingpad { ptr, i32 }
                  cleanup
          resume { ptr, i32 } %e
        \"the end\":
          %c = insertvalue { i8, i8 } poison, i8 %a, 0
          %r = insertvalue { i8, i8 } %c, i8 %b, 1
          ret { i8, i8 } %r
        }";
    Case::module(text).gives(&[0], &[1, 2]).gives(&[3], &[2, 1]).gives(&[4], &[1, 2]);
}

#[test]
fn byval_arguments_are_copied() {
    let text = "define i32 @bump(ptr byval({ i32, i32 }) align 8 %p) {
          %old = atomicrmw add ptr %p, i32 1 monotonic
          ret i32 %old
        }
        define i32 @f(i32 %x) {
          %p = alloca { i32, i32 }, align 8
          store i32 %x, ptr %p
          %a = call i32 @bump(ptr byval({ i32, i32 }) align 8 %p)
          %b = call i32 @bump(ptr byval({ i32, i32 }) align 8 %p)
          ret i32 %b
        }";
    Case::module(text).gives(&[7], &[7]);
}

#[test]
fn relative_tables_lead_to_their_targets() {
    let text = "@a = constant [2 x i8] c\"ab\"
        @t = constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @a, i64 1) to i64), i64 ptrtoint (ptr @t to i64)) to i32)]
        define i8 @f(i64 %offset) {
          %p = call ptr @llvm.load.relative.i64(ptr @t, i64 %offset)
          %r = load i8, ptr %p
          ret i8 %r
        }";
    Case::module(text).gives(&[4], &[b'b'.into()]);
}

#[test]
fn what_has_no_translation_is_named_and_matters_only_when_reached() {
    for (instruction, name) in [
        ("%v = va_arg ptr null, i32", "va_arg"),
        ("call void asm sideeffect \"cpuid\", \"\"()", "cpuid"),
        ("%v = call i8 asm \"\", \"=r,0\"(i8 1)", "inline assembly"),
        ("%v = alloca i8, i1 %c", "dynamically"),
        ("%v = fadd half 0xH0000, 0xH0000", "half"),
        ("%v = udiv i256 1, 1", "128 bits"),
        ("%v = load i8, i8* null", "typed pointers"),
        ("%v = add i8 1, 2 extra", "extra"),
        ("call void @nowhere()", "nowhere"),
    ] {
        let body =
            format!("br i1 %c, label %odd, label %end\nodd:\n{instruction}\nbr label %end\nend:\n%r = freeze i8 3");
        let case = Case::new("i8", "i1 %c", &body);
        case.gives(&[0], &[3]);
        assert!(matches!(case.run(&[1]), Err(Stop::Unsupported(why)) if why.contains(name)), "{instruction}");
    }
}

#[test]
fn unknown_intrinsics_stay_calls() {
    let program = optimised(
        "declare void @llvm.ubsantrap(i8)\ndefine void @f() {\ncall void @llvm.ubsantrap(i8 3)\nunreachable\n}",
    );
    let mut machine = Machine::new(&program);
    assert_eq!(machine.run("f", &[]), Err(Stop::Unreachable));
    assert_eq!((machine.calls[0].0.as_str(), machine.calls[0].1[0].value), ("llvm.ubsantrap", 3));
}
