//! Turns `Extract` and `Concat`, which a body does not have, into shifts and casts.

use crate::body::{BinaryOp, CastOp};
use crate::ssa::{Action, Builder, Expression, Function, Op, Origin, Value};

pub(super) fn expand(function: &mut Function) {
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut out = Builder::new(function);
    for block in &mut blocks {
        for statement in block.statements.drain(..) {
            out.place = statement.place;
            if let Action::Compute(value) = statement.action
                && let Some(last_step) = expand_one(&mut out, value)
            {
                out.function.set_origin(value, Origin::Computed(last_step));
            }
            out.statements.push(statement);
        }
        block.statements.append(&mut out.statements);
    }
    function.blocks = blocks;
}

fn expand_one(out: &mut Builder, value: Value) -> Option<Expression> {
    let Expression { op, operands: [first, second, _] } = out.function.expression(value)?;
    let bits = out.bits(value);
    let known =
        |out: &Builder, part| if out.function.is_replaceable(part) { Some(0) } else { out.function.as_integer(part) };
    match op {
        Op::Extract(low @ 1..) => {
            Some(Expression::unary(Op::Extract(0), out.binary_with(BinaryOp::LShr, first, low.into())))
        }
        Op::Concat if known(out, first) == Some(0) && !out.function.is_undefined(second) => {
            Some(Expression::unary(Op::Cast(CastOp::ZeroExtend), second))
        }
        Op::Concat => {
            let [high, low] = [(first, out.bits(second)), (second, 0)].map(|(part, shift)| match known(out, part) {
                Some(known) => out.integer(bits, known << shift),
                None if shift == 0 => out.cast(CastOp::ZeroExtend, part, bits),
                None => {
                    let wide = out.cast(CastOp::ZeroExtend, part, bits);
                    out.binary_with(BinaryOp::Shl, wide, shift.into())
                }
            });
            Some(Expression::binary(Op::Binary(BinaryOp::Or), high, low))
        }
        _ => None,
    }
}
