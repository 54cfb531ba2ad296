//! The IR as text, for dumps and tests. The form is described in `docs/optimizer.md`.
//!
//! Printing and parsing share the rules here, which say what goes without saying: a type is written
//! only where it differs from the one that its place implies.

mod lex;
mod parse;
mod parse_func;
mod print;

pub use lex::Error;
pub use parse::parse;
pub(crate) use print::print_inst;
pub use print::{print_func, print_func_by_index, print_module};

use crate::{
    AT_LEAST, AT_RUN_TIME, Attributes, CATCHES, EXCLUSIVE, Func, Holds, Inlining, Inst, Linkage,
    NO_SIGNED_WRAP, NONZERO, OF_MEMBER, Op, POINTER, Protector, STATIC_BLOCK, SymbolKind, Type,
    WHOLE_FUNCTION, WITHIN_FIRST, WITHIN_SECOND,
};

const LINKAGES: [(Linkage, &str); 5] = [
    (Linkage::Import, "import"),
    (Linkage::WeakImport, "weak_import"),
    (Linkage::Internal, "internal"),
    (Linkage::Export, "export"),
    (Linkage::Weak, "weak"),
];

const KINDS: [(SymbolKind, &str); 3] =
    [(SymbolKind::Func, "func"), (SymbolKind::Data, "data"), (SymbolKind::ThreadLocal, "tls")];

const INLININGS: [(Inlining, &str); 3] =
    [(Inlining::Wanted, "inline"), (Inlining::Always, "always_inline"), (Inlining::Never, "noinline")];

const PROTECTORS: [(Protector, &str); 3] = [
    (Protector::Buffers, "protect_buffers"),
    (Protector::Strong, "protect_strong"),
    (Protector::All, "protect_all"),
];

const HOLDS: [(Holds, &str); 2] = [(Holds::Array, "array"), (Holds::Buffer, "buffer")];

type Switch = fn(&mut Attributes) -> &mut bool;

/// The attributes that a function either has or has not.
const SWITCHES: [(Switch, &str); 13] = [
    (|attributes| &mut attributes.calls_setjmp, "calls_setjmp"),
    (|attributes| &mut attributes.naked, "naked"),
    (|attributes| &mut attributes.marks_branches, "marks_branches"),
    (|attributes| &mut attributes.strict_float, "strict_float"),
    (|attributes| &mut attributes.no_tail_calls, "no_tail_calls"),
    (|attributes| &mut attributes.has_scopes, "has_scopes"),
    (|attributes| &mut attributes.arrives_optimized, "arrives_optimized"),
    (|attributes| &mut attributes.exact, "exact"),
    (|attributes| &mut attributes.keeps_frame, "keeps_frame"),
    (|attributes| &mut attributes.compares_quietly, "compares_quietly"),
    (|attributes| &mut attributes.stays_compact, "stays_compact"),
    (|attributes| &mut attributes.may_fork, "may_fork"),
    (|attributes| &mut attributes.is_wide_twin, "wide_twin"),
];

/// The words for the flags that an operation may have in `aux`.
fn flags_of(op: Op) -> &'static [(u16, &'static str)] {
    match op {
        Op::Add => &[(NO_SIGNED_WRAP, "nsw"), (WITHIN_FIRST, "in_first"), (WITHIN_SECOND, "in_second")],
        Op::Sub => &[(NO_SIGNED_WRAP, "nsw"), (WITHIN_FIRST, "in_first")],
        Op::Mul | Op::Shl => &[(NO_SIGNED_WRAP, "nsw")],
        Op::Clz | Op::Ctz => &[(NONZERO, "nonzero")],
        Op::ObjectSize => &[(OF_MEMBER, "member"), (AT_LEAST, "least"), (AT_RUN_TIME, "dynamic")],
        Op::Bounded => &[(OF_MEMBER, "member")],
        Op::Scope => &[(WHOLE_FUNCTION, "whole")],
        Op::Call => &[(CATCHES, "catches"), (POINTER, "pointer")],
        Op::Param => &[(POINTER, "pointer"), (EXCLUSIVE, "exclusive")],
        Op::TlsAddr => &[(STATIC_BLOCK, "static")],
        Op::Scoped => &[(EXCLUSIVE, "exclusive")],
        _ => &[],
    }
}

fn word_for<T: PartialEq>(table: &[(T, &'static str)], item: T) -> Option<&'static str> {
    table.iter().find(|entry| entry.0 == item).map(|entry| entry.1)
}

fn item_for<T: Copy>(table: &[(T, &str)], word: &str) -> Option<T> {
    table.iter().find(|entry| entry.1 == word).map(|entry| entry.0)
}

/// Whether `aux` is a `Mem` and the first operand an address.
fn accesses_memory(op: Op) -> bool {
    matches!(op, Op::Load | Op::Store | Op::AtomicLoad | Op::AtomicStore | Op::AtomicRmw | Op::AtomicCas)
}

/// The type of a bare number as operand `nth`. Looks only at earlier operands.
fn implied_operand_type(func: &Func, pointer: Type, inst: &Inst, nth: usize) -> Type {
    match (inst.op, nth) {
        (op, 0) if accesses_memory(op) && !inst.mem().is_heap() => pointer,
        (op, 1) if accesses_memory(op) || op == Op::Select => Type::I32,
        (Op::Splat, 0) | (Op::SetLane, 1) => inst.lanes().scalar(),
        (Op::Vector2, 1) if inst.vector_op().is_shift() => Type::I32,
        (Op::Shuffle, 2) => Type::V128,
        (_, 0) => Type::I32,
        _ => func.ty(inst.args[nth - 1]),
    }
}

/// The type of a result that is written without one.
fn implied_result_type(func: &Func, pointer: Type, inst: &Inst) -> Type {
    match inst.op {
        Op::Cmp | Op::FCmp | Op::Wrap | Op::Load | Op::AtomicLoad | Op::Result | Op::Asm => Type::I32,
        Op::Threw | Op::IsConstant => Type::I32,
        Op::Splat | Op::Half => Type::V128,
        Op::Join => Type::V256,
        Op::GetLane => inst.lanes().scalar(),
        Op::Vector1 if inst.vector_op().result() == Type::I32 => Type::I32,
        Op::Sext | Op::Zext => Type::I64,
        Op::Select | Op::AtomicRmw | Op::AtomicCas | Op::LoadWhere => func.ty(inst.args[1]),
        op if op.arity() == 0 => pointer,
        _ => func.ty(inst.args[0]),
    }
}
