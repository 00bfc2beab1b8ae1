//! Random expressions in the shapes that rewrites look for, and in near misses of them.

use surety_term::BinaryOp::{self, *};
use surety_term::TestOp::{self, *};
use surety_term::UnaryOp;

use crate::sampling::{BINARY, TESTS, UNARY, pick};
use crate::world::{Expression, World};

/// Each builds expressions of about the given width.
pub const IDIOMS: [fn(&mut World, u8); 12] =
    [plain, plain, repeated, mirrored, linear, division, logic, comparisons, choices, three_way, packing, bytes];

fn plain(world: &mut World, bits: u8) {
    let mut a = world.any(bits);
    for _ in 0..3 {
        a = step(world, a);
    }
    observe(world, a);
}

/// One operation twice over, with related operands.
fn repeated(world: &mut World, bits: u8) {
    let (x, op, k) = (world.any(bits), pick(world.rng, &BINARY), world.rng.u128(1..6));
    let [first, second] = match world.rng.u8(..3) {
        0 => [world.any(bits); 2],
        1 => [k * world.rng.u128(1..4), k].map(|constant| world.constant(bits, constant)),
        _ => [(); 2].map(|()| world.any_constant(bits)),
    };
    let once = world.binary(op, x, first);
    let twice = world.binary(op, once, second);
    observe(world, twice);
}

/// Compares two expressions that were made in the same way.
fn mirrored(world: &mut World, bits: u8) {
    let (x, y, shared, op) = (world.any(bits), world.any(bits), world.any(bits), pick(world.rng, &BINARY));
    let (kind, wider) = (world.rng.u8(..5), world.rng.u8(bits..=bits.saturating_add(8).min(128)));
    let [a, b] = [x, y].map(|side| match kind {
        0 if bits <= 64 => world.concat(shared, side),
        1 if bits <= 64 => world.concat(side, shared),
        2 | 3 => {
            let between = world.rng.u8(bits..=wider);
            let side = world.resize(side, between);
            world.resize(side, wider)
        }
        _ => world.binary(op, side, shared),
    });
    for op in TESTS {
        world.test(op, a, b);
    }
}

/// One random operation on `a`, of the same width.
fn step(world: &mut World, a: Expression) -> Expression {
    let bits = world.bits(a);
    match world.rng.u8(..8) {
        0 => {
            let op = if world.rng.bool() { UnaryOp::Not } else { pick(world.rng, &UNARY) };
            world.unary(op, a)
        }
        1 => {
            let (op, amount) = (pick(world.rng, &[Shl, LShr, AShr]), world.rng.u8(..=bits));
            world.binary_constant(op, a, amount.into())
        }
        2 => {
            let low = world.rng.u8(..bits) * world.rng.u8(..2);
            let width = world.rng.u8(1..=bits - low);
            let field = world.extract(a, low, width);
            world.resize(field, bits)
        }
        3..=5 => {
            let k = world.any_constant(bits);
            either_way(world, &BINARY, a, k)
        }
        _ => {
            let b = world.any(bits);
            either_way(world, &BINARY, a, b)
        }
    }
}

/// Tests `a` against a constant or another expression.
fn observe(world: &mut World, a: Expression) -> Expression {
    let bits = world.bits(a);
    let b = if world.rng.u8(..3) == 0 { world.any(bits) } else { world.any_constant(bits) };
    let ops: &[TestOp] = if world.rng.bool() { &TESTS } else { &[Eq, ULt, SLt] };
    compare(world, ops, a, b)
}

fn compare(world: &mut World, ops: &[TestOp], a: Expression, b: Expression) -> Expression {
    let (op, (a, b)) = (pick(world.rng, ops), if world.rng.bool() { (a, b) } else { (b, a) });
    world.test(op, a, b)
}

fn either_way(world: &mut World, ops: &[BinaryOp], a: Expression, b: Expression) -> Expression {
    let (op, (a, b)) = (pick(world.rng, ops), if world.rng.u8(..4) > 0 { (a, b) } else { (b, a) });
    world.binary(op, a, b)
}

fn maybe_not(world: &mut World, a: Expression) -> Expression {
    if world.rng.bool() { world.unary(UnaryOp::Not, a) } else { a }
}

fn linear(world: &mut World, bits: u8) {
    let (shared, scale) = (world.any(bits), world.rng.u128(1..5));
    let [a, b] = [(); 2].map(|()| {
        let mut side = world.any(bits);
        for _ in 0..world.rng.u8(..4) {
            let multiple = scale * world.rng.u128(1..3);
            side = match world.rng.u8(..5) {
                0 | 1 => world.binary_constant(Mul, side, multiple),
                2 => {
                    let offset =
                        if world.rng.bool() { world.constant(bits, multiple) } else { world.any_constant(bits) };
                    either_way(world, &[Add, Sub], side, offset)
                }
                3 => either_way(world, &[Add, Add, Sub, Xor], side, shared),
                _ => {
                    let other = world.any(bits);
                    let other = world.binary_constant(Mul, other, scale);
                    either_way(world, &[Add, Sub], side, other)
                }
            };
        }
        side
    });
    let combined = either_way(world, &[Add, Sub], a, b);
    for (x, y) in [(a, b), (a, b), (combined, a), (combined, b), (a, shared)] {
        compare(world, &[Eq, Eq, ULt, ULt, SLt, UAddOverflows], x, y);
    }
    for x in [a, combined] {
        let op = pick(world.rng, &[UDiv, URem, SDiv]);
        let quotient = world.binary_constant(op, x, scale);
        observe(world, quotient);
        observe(world, x);
    }
}

fn division(world: &mut World, bits: u8) {
    let x = world.any(bits);
    let y = if world.rng.bool() { world.any(bits) } else { world.any_constant(bits) };
    let [quotient, remainder] = [[UDiv, SDiv], [URem, SRem]].map(|ops| {
        let op = pick(world.rng, &ops);
        world.binary(op, x, y)
    });
    let rounded = either_way(world, &[Mul], quotient, y);
    either_way(world, &[Sub], x, rounded);
    either_way(world, &[Add], rounded, remainder);
    for result in [quotient, remainder] {
        compare(world, &[ULt, UMulOverflows, SMulOverflows], result, y);
        let divisor = if world.rng.bool() { y } else { world.any_constant(bits) };
        let again = either_way(world, &[UDiv, URem, SDiv, LShr], result, divisor);
        observe(world, result);
        observe(world, again);
    }
}

fn logic(world: &mut World, bits: u8) {
    let bits = if world.rng.u8(..4) == 0 { bits } else { 1 };
    let atoms = [(); 3].map(|()| world.any(bits));
    combine(world, atoms.to_vec());
}

fn comparisons(world: &mut World, bits: u8) {
    let (x, y, base) = (world.any(bits), world.any(bits), world.any_constant(bits));
    let against_constants = world.rng.bool();
    let atoms = [(); 3].map(|()| {
        let offset = world.rng.u128(..3);
        let other = match world.rng.bool() {
            _ if !against_constants => y,
            true => world.binary_constant(Add, base, offset),
            false => world.any_constant(bits),
        };
        compare(world, &[Eq, ULt, SLt], x, other)
    });
    let chosen = world.select(atoms[0], x, y);
    observe(world, chosen);
    combine(world, atoms.to_vec());
}

fn combine(world: &mut World, mut parts: Vec<Expression>) {
    for _ in 0..8 {
        let [a, b] = [(); 2].map(|()| {
            let part = pick(world.rng, &parts);
            maybe_not(world, part)
        });
        parts.push(either_way(world, &[And, And, And, Or, Or, Or, Xor], a, b));
    }
}

fn choices(world: &mut World, bits: u8) {
    let conditions = [(); 3].map(|()| world.any(1));
    let mut arms = vec![world.any_constant(bits), world.any_constant(bits), world.any_constant(bits)];
    if world.rng.bool() {
        arms.push(world.any(bits));
    }
    for _ in 0..5 {
        let (condition, a, b) = (pick(world.rng, &conditions), pick(world.rng, &arms), pick(world.rng, &arms));
        let condition = maybe_not(world, condition);
        let choice = world.select(condition, a, b);
        arms.push(choice);
        let other = pick(world.rng, &arms);
        compare(world, &[Eq, Eq, ULt, SLt], choice, other);
        either_way(world, &BINARY, choice, other);
        step(world, choice);
    }
}

fn three_way(world: &mut World, bits: u8) {
    let (x, y, less) = (world.any(bits), world.any(bits), pick(world.rng, &[ULt, SLt]));
    let (below, equal, above) = (world.test(less, x, y), world.test(Eq, x, y), world.test(less, y, x));
    let outcomes = [u128::MAX, 0, 1].map(|outcome| world.constant(8, outcome));
    let ordering = if world.rng.bool() {
        let rest = world.select(equal, outcomes[1], outcomes[2]);
        world.select(below, outcomes[0], rest)
    } else {
        let (above, below) = (world.zero_extend(above, 8), world.zero_extend(below, 8));
        world.binary(Sub, above, below)
    };
    for outcome in outcomes {
        compare(world, &[Eq, ULt, SLt], ordering, outcome);
    }
}

fn packing(world: &mut World, bits: u8) {
    let mut packed = world.constant(bits, 0);
    let mut fields = Vec::new();
    let mut low = 0;
    while low < bits && fields.len() < 3 {
        let width = world.rng.u8(1..=(bits - low).div_ceil(2));
        let field = world.any(width);
        let field = if world.rng.u8(..8) == 0 { world.resize(field, bits) } else { world.zero_extend(field, bits) };
        fields.push((world.binary_constant(Shl, field, low.into()), low, width));
        low += width - u8::from(world.rng.u8(..8) == 0);
    }
    world.rng.shuffle(&mut fields);
    for &(field, ..) in &fields {
        packed = either_way(world, &[Or, Or, Or, Add, Xor], packed, field);
    }
    for (_, low, width) in fields {
        let op = pick(world.rng, &[LShr, LShr, AShr]);
        let shifted = world.binary_constant(op, packed, low.into());
        world.extract(shifted, 0, width);
        world.binary_constant(And, shifted, (1 << width) - 1);
        let raised = world.binary_constant(Shl, packed, low.into());
        world.binary_constant(op, raised, low.into());
        world.binary_constant(Shl, shifted, low.into());
        step(world, packed);
    }
    observe(world, packed);
}

fn bytes(world: &mut World, bits: u8) {
    let (whole, other) = (world.any(bits), world.any(bits));
    let whole = step(world, whole);
    let mut parts = Vec::new();
    let mut low = 0;
    while low < bits {
        let width = world.rng.u8(1..=bits.div_ceil(2).min(bits - low));
        parts.push(match world.rng.u8(..12) {
            0 => world.any(width),
            1 => world.extract(other, low, width),
            2 => world.extract(whole, 0, width),
            _ => world.extract(whole, low, width),
        });
        low += width;
    }
    while parts.len() > 1 {
        let at = world.rng.usize(1..parts.len());
        let high = parts.remove(at);
        parts[at - 1] = world.concat(high, parts[at - 1]);
    }
    let changed = step(world, parts[0]);
    observe(world, parts[0]);
    observe(world, changed);
}
