//! Roughly how long instructions take when many run side by side, counted in additions.

use ir::{Arch, Func, Inst, Lanes, Op, Type, VectorOp};

pub const BRANCH: u32 = 3;
const DIVISION: u32 = 6;

pub fn of_scalar(inst: &Inst) -> u32 {
    match inst.op {
        Op::Zext | Op::Wrap | Op::Jump => 0,
        Op::FDiv | Op::Sqrt => DIVISION,
        Op::FMin | Op::FMax | Op::FloatToSSat | Op::FloatToUSat => 4,
        Op::SToFloat | Op::UToFloat | Op::FloatToS | Op::FloatToU | Op::FConvert => 2,
        Op::Branch => BRANCH,
        _ => 1,
    }
}

/// `is_short` says that x86-64 has only its instructions of two operands.
pub fn of_vector(func: &Func, inst: &Inst, arch: Arch, is_short: bool) -> u32 {
    let is_x86 = arch == Arch::X86_64;
    match inst.op {
        Op::Half => inst.lane(),
        Op::GetLane if inst.lane() == 0 && inst.lanes().is_float() => 0,
        // The load that it follows does the work.
        Op::SetLane if inst.lane() == 0 && func[inst.args[1]].op == Op::Load => 0,
        Op::SetLane | Op::GetLane | Op::Splat if !inst.lanes().is_float() => 2,
        Op::LoadWhere => 2,
        Op::StoreWhere => 4,
        Op::Shuffle if inst.args[0] != inst.args[1] && !is_plain_shuffle(func, inst, is_x86) => 3,
        Op::Vector1 | Op::Vector2 | Op::Vector3 => match (inst.vector_op(), inst.lanes()) {
            (VectorOp::Div | VectorOp::Sqrt, _) => DIVISION * if inst.ty == Type::V256 { 3 } else { 2 } / 2,
            (VectorOp::Mul, Lanes::I64) => 7,
            (op, lanes) if is_x86 => on_x86(op, lanes, is_short),
            (VectorOp::NarrowS | VectorOp::NarrowU | VectorOp::PseudoMin | VectorOp::PseudoMax, _) => 2,
            (VectorOp::Dot, _) => 3,
            _ => 1,
        },
        _ => of_scalar(inst),
    }
}

fn on_x86(op: VectorOp, lanes: Lanes, is_short: bool) -> u32 {
    use VectorOp::*;
    match (op, lanes) {
        (Min | Max | FromF32U | FromF64U, _) => 8,
        (FromIntU | FromF32S | FromF64S, _) => 5,
        (ShrS, Lanes::I8 | Lanes::I64) | (Abs, Lanes::I64) | (LtU, _) => 3,
        (BitSelect, _) if is_short => 3,
        (Shl | ShrU, Lanes::I8) | (Mul, Lanes::I32) | (BitSelect | ExtendHighS, _) => 2,
        _ => 1,
    }
}

/// Whether one instruction does a shuffle of two vectors: it zips, takes a window, or takes two words of each.
fn is_plain_shuffle(func: &Func, inst: &Inst, is_x86: bool) -> bool {
    let bytes = func.as_wide(inst.args[2]).unwrap_or(0).to_le_bytes().map(usize::from);
    let follows = |source: &dyn Fn(usize) -> usize| (0..16).all(|at| bytes[at] == source(at));
    let zips =
        |size: usize| follows(&|at| bytes[0] + at / size % 2 * 16 + at / (2 * size) * size + at % size);
    let unzips = |size: usize| follows(&|at| bytes[0] + at / size * 2 * size + at % size);
    let takes_words = follows(&|at| at / 8 * 16 + bytes[at / 4 * 4] % 16 / 4 * 4 + at % 4);
    [1, 2, 4, 8].into_iter().any(|size| zips(size) || !is_x86 && unzips(size))
        || follows(&|at| bytes[0] + at)
        || is_x86 && takes_words
}
