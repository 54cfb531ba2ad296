//! What callers need to know of a function that has been optimized.

use ir::{Block, Func, Inlining, Op, Value};

use crate::pipeline::Context;

/// The default is that of a function about which nothing is known.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub can_inline: bool,
    /// About the number of machine instructions.
    pub size: u32,
    /// The bytes in its slots.
    pub frame: u32,
    pub calls_indirectly: bool,
    pub computes_floats: bool,
    /// A bit for each parameter through which a constant would let something fold.
    pub deciding: u32,
}

/// About how many machine instructions `value` becomes.
pub fn size_of(func: &Func, value: Value) -> u32 {
    match func[value].op {
        Op::Jump
        | Op::Return
        | Op::Unreachable
        | Op::Zext
        | Op::Wrap
        | Op::Bitcast
        | Op::Result
        | Op::Threw
        | Op::Bounded
        | Op::Scope
        | Op::Scoped => 0,
        // These pack and unpack a small struct, and go once it is no longer passed.
        Op::Shl | Op::ShrU if func.as_const(func[value].args[1]) == Some(32) => 0,
        Op::Call | Op::TailCall => 2 + func.operands(value).len() as u32,
        Op::Switch => 4 + func.table(&func[value]).len() as u32 / 4,
        Op::MemCopy | Op::MemZero | Op::Asm => 4,
        _ => 1,
    }
}

/// The parameters that `value` computes with, tests or calls, where it does not just pass them on.
fn deciding(func: &Func, value: Value) -> u32 {
    let operands = func.operands(value);
    let deciding = match func[value].op {
        Op::Return => &[],
        Op::Call | Op::TailCall | Op::Store => &operands[..1],
        _ => operands,
    };
    let params = deciding.iter().filter(|&&it| func[it].op == Op::Param && func[it].block() == Block::ENTRY);
    let numbers =
        params.filter_map(|param| func.params(Block::ENTRY).iter().take(32).position(|it| it == param));
    numbers.fold(0, |bits, nth| bits | 1 << nth)
}

impl Summary {
    /// Needs a function without garbage.
    pub fn of(func: &Func, context: &Context) -> Summary {
        let attributes = func.attributes;
        let is_final = context.decls[func.sym].linkage.is_final() || attributes.inlining == Inlining::Always;
        let is_builtin = context.facts.of(func.sym).is_some_and(|facts| facts.builtin.is_some());
        let is_forbidden =
            attributes.calls_setjmp || attributes.naked || attributes.inlining == Inlining::Never;
        let mut summary = Summary {
            can_inline: is_final && !is_builtin && !is_forbidden,
            frame: func.slots.iter().fold(0, |sum: u32, slot| sum.saturating_add(slot.size)),
            ..Summary::default()
        };
        for &value in &func.order {
            let inst = &func[value];
            summary.size += size_of(func, value);
            summary.can_inline &=
                !matches!(inst.op, Op::Alloca | Op::VaStart | Op::FrameAddress | Op::TailCall);
            summary.deciding |= deciding(func, value);
            summary.computes_floats |= inst.uses_float_environment();
            summary.calls_indirectly |= inst.op == Op::Call && func.callee(value).is_none();
        }
        summary
    }
}
