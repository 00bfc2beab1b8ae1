//! Random modules that look like unoptimised code: slots, copies, small calls, flags that are tested later, and loops.

use fastrand::Rng;

pub const FUNCTIONS: usize = 4;
const SLOT_BYTES: u32 = 24;
const WIDTHS: [u32; 7] = [1, 8, 16, 32, 64, 64, 128];

const HEADER: &str = "\
declare void @observe(i128)
@fuel = global i32 24
@shared = global [24 x i8] zeroinitializer
@table = constant [24 x i8] c\"\\01\\00\\00\\00\\00\\00\\00\\00abcdefgh\\FF\\FE\\02\\03\\00\\00\\00\\80\", align 8
";

/// `@f0` to `@f3` each take `(i64, i8, ptr)` and call only earlier ones. `@main` calls the last.
pub fn module(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), text: HEADER.into(), next: 0, values: Vec::new() };
    (0..FUNCTIONS).for_each(|number| generator.function(number));
    let last = FUNCTIONS - 1;
    generator.text
        + &format!(
            "define {{ i8, i64 }} @main(i64 %a, i8 %b) {{
               %r = call {{ i8, i64 }} @f{last}(i64 %a, i8 %b, ptr @shared)
               %s = load i128, ptr @shared, align 1
               call void @observe(i128 %s)
               ret {{ i8, i64 }} %r
             }}\n"
        )
}

struct Generator {
    rng: Rng,
    text: String,
    next: u32,
    /// The values that may be used here, with their widths.
    values: Vec<(String, u32)>,
}

impl Generator {
    fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    fn assign(&mut self, expression: String) -> String {
        self.next += 1;
        self.line(format!("  %v{} = {expression}", self.next));
        format!("%v{}", self.next)
    }

    fn define(&mut self, bits: u32, expression: String) -> String {
        let name = self.assign(expression);
        self.values.push((name.clone(), bits));
        name
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn constant(&mut self, bits: u32) -> String {
        let any = self.rng.u128(..);
        (self.pick(&[0, 0, 1, 1, 2, 8, u128::MAX, 1 << (bits - 1), any]) & u128::MAX >> (128 - bits)).to_string()
    }

    /// Recent values are the most likely, so that chains form.
    fn value(&mut self, bits: u32) -> String {
        let mut fitting = self.values.iter().rev().filter(|value| value.1 == bits);
        match fitting.find(|_| self.rng.u8(..3) > 0) {
            Some((name, _)) if self.rng.u8(..5) > 0 => name.clone(),
            _ => self.constant(bits),
        }
    }

    fn address(&mut self, bytes: u32, is_written: bool) -> String {
        let base = match self.rng.u8(..12) {
            0 if !is_written => "@table".into(),
            0 => "@shared".into(),
            1 | 2 => "%p".into(),
            3 => self.assign("load ptr, ptr %cell, align 8".into()),
            _ => format!("%s{}", self.rng.u8(..3)),
        };
        let step = if self.rng.u8(..6) == 0 { 1 } else { bytes.min(8) };
        let offset = self.rng.u32(..=(SLOT_BYTES - bytes) / step) * step;
        self.assign(format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"))
    }

    fn function(&mut self, number: usize) {
        let count = self.rng.usize(1..9);
        let mut successors = Vec::new();
        for from in 0..count {
            let exits = if from + 1 == count { 0 } else { self.pick(&[0, 1, 1, 2, 2, 2, 2, 3]) };
            successors.push((0..exits).map(|_| self.rng.usize(from + 1..count.min(from + 4))).collect::<Vec<_>>());
        }
        // A backward edge burns fuel, so that every run ends. It may make the graph irreducible.
        for (from, targets) in successors.iter_mut().enumerate().skip(1) {
            if targets.len() == 2 && self.rng.u8(..3) == 0 {
                targets[0] = self.rng.usize(1..=from);
            }
        }
        self.line(format!("define internal {{ i8, i64 }} @f{number}(i64 %a, i8 %b, ptr %p) {{\nb0:"));
        self.values = vec![("%a".into(), 64), ("%b".into(), 8)];
        for slot in 0..3 {
            self.line(format!("  %s{slot} = alloca [{SLOT_BYTES} x i8], align 8"));
            if self.rng.u8(..8) > 0 {
                self.fill(&format!("%s{slot}"), SLOT_BYTES);
            }
        }
        self.line("  %cell = alloca ptr, align 8\n  store ptr %s0, ptr %cell, align 8".into());
        let dominators = dominators(&successors);
        let mut defined = Vec::<Vec<(String, u32)>>::new();
        for block in 0..count {
            if block > 0 {
                let above = (0..block).filter(|&above| dominators[block] >> above & 1 == 1);
                self.values = above.flat_map(|above| defined[above].clone()).collect();
                self.line(format!("b{block}:"));
            }
            let inherited = if block == 0 { 0 } else { self.values.len() };
            self.phis(block, &successors);
            for _ in 0..self.pick(&[0, 0, 1, 3, 6, 12]) {
                self.statement(number);
            }
            self.exit(block, &successors[block]);
            defined.push(self.values.split_off(inherited));
        }
        self.line("}".into());
    }

    fn phis(&mut self, block: usize, successors: &[Vec<usize>]) {
        let sources: Vec<_> = (0..successors.len()).filter(|&from| successors[from].contains(&block)).collect();
        for (name, bits) in [("x", 64), ("y", 64), ("t", 8)].into_iter().filter(|_| !sources.is_empty()) {
            let inputs: Vec<_> = sources.iter().map(|from| format!("[ %{name}{from}, %b{from} ]")).collect();
            self.define(bits, format!("phi i{bits} {}", inputs.join(", ")));
        }
    }

    fn exit(&mut self, block: usize, targets: &[usize]) {
        for (name, bits) in [("x", 64), ("y", 64), ("t", 8)] {
            let value = match self.rng.u8(..30) {
                0 => "undef".into(),
                1..15 if bits == 8 => self.rng.u8(..3).to_string(),
                _ => self.value(bits),
            };
            self.line(format!("  %{name}{block} = bitcast i{bits} {value} to i{bits}"));
        }
        let (tag, case) = (self.value(8), self.rng.u8(..3));
        let exit = match *targets {
            [] => {
                let pair = self.assign(format!("insertvalue {{ i8, i64 }} poison, i8 %t{block}, 0"));
                let pair = self.assign(format!("insertvalue {{ i8, i64 }} {pair}, i64 %x{block}, 1"));
                format!("ret {{ i8, i64 }} {pair}")
            }
            [to] => format!("br label %b{to}"),
            [then, otherwise] => {
                let mut condition =
                    if self.rng.bool() { self.value(1) } else { self.define(1, format!("icmp ne i8 {tag}, {case}")) };
                if then <= block {
                    let fuel = self.assign("atomicrmw sub ptr @fuel, i32 1 monotonic, align 4".into());
                    let has_fuel = self.assign(format!("icmp sgt i32 {fuel}, 0"));
                    condition = self.assign(format!("and i1 {condition}, {has_fuel}"));
                }
                format!("br i1 {condition}, label %b{then}, label %b{otherwise}")
            }
            _ => format!(
                "switch i8 {tag}, label %b{} [\n    i8 1, label %b{}\n    i8 0, label %b{}\n  ]",
                targets[0], targets[1], targets[2]
            ),
        };
        self.line(format!("  {exit}"));
    }

    fn fill(&mut self, address: &str, length: u32) {
        let byte = if self.rng.u8(..12) == 0 { self.value(8) } else { self.constant(8) };
        self.line(format!("  call void @llvm.memset.p0.i64(ptr {address}, i8 {byte}, i64 {length}, i1 false)"));
    }

    fn statement(&mut self, callable: usize) {
        let bits = self.pick(&WIDTHS);
        let (slot, length) = (self.rng.u8(..3), self.pick(&[3, 4, 8, 16, SLOT_BYTES]));
        match self.rng.u8(..32) {
            0..5 => {
                let address = self.address(bits.div_ceil(8), false);
                self.define(bits, format!("load i{bits}, ptr {address}, align 1"));
            }
            5..10 => {
                let (address, value) = (self.address(bits.div_ceil(8), true), self.value(bits));
                self.line(format!("  store i{bits} {value}, ptr {address}, align 1"));
            }
            10..12 => {
                let (to, from) = (self.address(length, true), self.address(length, false));
                self.line(format!("  call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {length}, i1 false)"));
            }
            12 => {
                if self.rng.u8(..3) == 0 {
                    self.line(format!("  call void @llvm.lifetime.start.p0(ptr %s{slot})"));
                }
                let address = self.address(length, true);
                self.fill(&address, length);
            }
            13 => self.line(format!("  store ptr %s{slot}, ptr %cell, align 8")),
            14 => {
                let address = self.address(8, false);
                let pointer = self.assign(format!("load ptr, ptr {address}, align 1"));
                self.define(64, format!("ptrtoint ptr {pointer} to i64"));
            }
            15..18 if callable > 0 => {
                let (a, b, pointer) = (self.value(64), self.value(8), self.address(SLOT_BYTES, true));
                let callee = self.rng.usize(..callable);
                let pair = self.assign(format!("call {{ i8, i64 }} @f{callee}(i64 {a}, i8 {b}, ptr {pointer})"));
                self.define(8, format!("extractvalue {{ i8, i64 }} {pair}, 0"));
                self.define(64, format!("extractvalue {{ i8, i64 }} {pair}, 1"));
            }
            _ => (0..self.rng.u8(1..4)).for_each(|_| self.computation(bits)),
        }
        if self.rng.u8(..3) == 0 {
            let (name, bits) = self.values[self.values.len() - 1].clone();
            let wide = if bits == 128 { name } else { self.assign(format!("zext i{bits} {name} to i128")) };
            self.line(format!("  call void @observe(i128 {wide})"));
        }
    }

    fn computation(&mut self, bits: u32) {
        let (x, y, other) = (self.value(bits), self.value(bits), self.pick(&WIDTHS));
        let (bits, expression) = match self.rng.u8(..12) {
            0..3 => {
                let op =
                    self.pick(&["add", "add", "sub", "mul", "and", "or", "xor", "xor", "udiv", "urem", "sdiv", "srem"]);
                // A divisor of zero has no meaning to keep.
                let y = if op.len() == 4 { self.assign(format!("or i{bits} {y}, 1")) } else { y };
                (bits, format!("{op} i{bits} {x}, {y}"))
            }
            3 => (bits, format!("{} i{bits} {x}, {}", self.pick(&["shl", "lshr", "ashr"]), self.rng.u32(..bits))),
            4 | 5 => {
                let predicate = self.pick(&["eq", "ne", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt"]);
                (1, format!("icmp {predicate} i{bits} {x}, {y}"))
            }
            6 => (bits, format!("select i1 {}, i{bits} {x}, i{bits} {y}", self.value(1))),
            7 => {
                let (condition, then, otherwise) = (self.value(1), self.constant(bits), self.constant(bits));
                (bits, format!("select i1 {condition}, i{bits} {then}, i{bits} {otherwise}"))
            }
            8 | 9 if other > bits => (other, format!("{} i{bits} {x} to i{other}", self.pick(&["zext", "sext"]))),
            8 | 9 if other < bits => (other, format!("trunc i{bits} {x} to i{other}")),
            10 => {
                let op = self.pick(&["uadd", "sadd", "usub", "ssub", "umul", "smul"]);
                let call = format!("call {{ i{bits}, i1 }} @llvm.{op}.with.overflow.i{bits}(i{bits} {x}, i{bits} {y})");
                (1, format!("extractvalue {{ i{bits}, i1 }} {}, 1", self.assign(call)))
            }
            _ if bits > 8 && self.rng.bool() => {
                let name = self.pick(&["ctpop", "ctlz", "cttz", "bswap", "bitreverse"]);
                (bits, format!("call i{bits} @llvm.{name}.i{bits}(i{bits} {x})"))
            }
            _ => (8, format!("call i8 @llvm.scmp.i8.i{bits}(i{bits} {x}, i{bits} {y})")),
        };
        self.define(bits, expression);
    }
}

/// For each block, the set of blocks that dominate it.
fn dominators(successors: &[Vec<usize>]) -> Vec<u32> {
    let mut sets = vec![u32::MAX; successors.len()];
    sets[0] = 1;
    for _ in 0..successors.len() {
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| sets[to] &= sets[from] | 1 << to);
        }
    }
    sets
}
