//! Decodes the atomic operators.

/// The part of the decoder's opcode table that the threads proposal adds. With one thread a fence does nothing.
#[rustfmt::skip]
macro_rules! atomic_op {
    (AtomicFence $ordering:ident) => { Nop };
    (MemoryAtomicNotify $at:ident) => { Atomic(AtomicOp::Notify, I32, Width::Full, $at.into()) };
    (MemoryAtomicWait32 $at:ident) => { Atomic(AtomicOp::Wait, I32, Width::Full, $at.into()) };
    (MemoryAtomicWait64 $at:ident) => { Atomic(AtomicOp::Wait, I64, Width::Full, $at.into()) };
    (I32AtomicLoad $at:ident) => { Atomic(AtomicOp::Load, I32, Width::Full, $at.into()) };
    (I32AtomicStore $at:ident) => { Atomic(AtomicOp::Store, I32, Width::Full, $at.into()) };
    (I32AtomicRmwAdd $at:ident) => { Atomic(AtomicOp::Add, I32, Width::Full, $at.into()) };
    (I32AtomicRmwSub $at:ident) => { Atomic(AtomicOp::Sub, I32, Width::Full, $at.into()) };
    (I32AtomicRmwAnd $at:ident) => { Atomic(AtomicOp::And, I32, Width::Full, $at.into()) };
    (I32AtomicRmwOr $at:ident) => { Atomic(AtomicOp::Or, I32, Width::Full, $at.into()) };
    (I32AtomicRmwXor $at:ident) => { Atomic(AtomicOp::Xor, I32, Width::Full, $at.into()) };
    (I32AtomicRmwXchg $at:ident) => { Atomic(AtomicOp::Exchange, I32, Width::Full, $at.into()) };
    (I32AtomicRmwCmpxchg $at:ident) => { Atomic(AtomicOp::CompareExchange, I32, Width::Full, $at.into()) };
    (I32AtomicLoad8U $at:ident) => { Atomic(AtomicOp::Load, I32, Width::U8, $at.into()) };
    (I32AtomicStore8 $at:ident) => { Atomic(AtomicOp::Store, I32, Width::U8, $at.into()) };
    (I32AtomicRmw8AddU $at:ident) => { Atomic(AtomicOp::Add, I32, Width::U8, $at.into()) };
    (I32AtomicRmw8SubU $at:ident) => { Atomic(AtomicOp::Sub, I32, Width::U8, $at.into()) };
    (I32AtomicRmw8AndU $at:ident) => { Atomic(AtomicOp::And, I32, Width::U8, $at.into()) };
    (I32AtomicRmw8OrU $at:ident) => { Atomic(AtomicOp::Or, I32, Width::U8, $at.into()) };
    (I32AtomicRmw8XorU $at:ident) => { Atomic(AtomicOp::Xor, I32, Width::U8, $at.into()) };
    (I32AtomicRmw8XchgU $at:ident) => { Atomic(AtomicOp::Exchange, I32, Width::U8, $at.into()) };
    (I32AtomicRmw8CmpxchgU $at:ident) => { Atomic(AtomicOp::CompareExchange, I32, Width::U8, $at.into()) };
    (I32AtomicLoad16U $at:ident) => { Atomic(AtomicOp::Load, I32, Width::U16, $at.into()) };
    (I32AtomicStore16 $at:ident) => { Atomic(AtomicOp::Store, I32, Width::U16, $at.into()) };
    (I32AtomicRmw16AddU $at:ident) => { Atomic(AtomicOp::Add, I32, Width::U16, $at.into()) };
    (I32AtomicRmw16SubU $at:ident) => { Atomic(AtomicOp::Sub, I32, Width::U16, $at.into()) };
    (I32AtomicRmw16AndU $at:ident) => { Atomic(AtomicOp::And, I32, Width::U16, $at.into()) };
    (I32AtomicRmw16OrU $at:ident) => { Atomic(AtomicOp::Or, I32, Width::U16, $at.into()) };
    (I32AtomicRmw16XorU $at:ident) => { Atomic(AtomicOp::Xor, I32, Width::U16, $at.into()) };
    (I32AtomicRmw16XchgU $at:ident) => { Atomic(AtomicOp::Exchange, I32, Width::U16, $at.into()) };
    (I32AtomicRmw16CmpxchgU $at:ident) => { Atomic(AtomicOp::CompareExchange, I32, Width::U16, $at.into()) };
    (I64AtomicLoad $at:ident) => { Atomic(AtomicOp::Load, I64, Width::Full, $at.into()) };
    (I64AtomicStore $at:ident) => { Atomic(AtomicOp::Store, I64, Width::Full, $at.into()) };
    (I64AtomicRmwAdd $at:ident) => { Atomic(AtomicOp::Add, I64, Width::Full, $at.into()) };
    (I64AtomicRmwSub $at:ident) => { Atomic(AtomicOp::Sub, I64, Width::Full, $at.into()) };
    (I64AtomicRmwAnd $at:ident) => { Atomic(AtomicOp::And, I64, Width::Full, $at.into()) };
    (I64AtomicRmwOr $at:ident) => { Atomic(AtomicOp::Or, I64, Width::Full, $at.into()) };
    (I64AtomicRmwXor $at:ident) => { Atomic(AtomicOp::Xor, I64, Width::Full, $at.into()) };
    (I64AtomicRmwXchg $at:ident) => { Atomic(AtomicOp::Exchange, I64, Width::Full, $at.into()) };
    (I64AtomicRmwCmpxchg $at:ident) => { Atomic(AtomicOp::CompareExchange, I64, Width::Full, $at.into()) };
    (I64AtomicLoad8U $at:ident) => { Atomic(AtomicOp::Load, I64, Width::U8, $at.into()) };
    (I64AtomicStore8 $at:ident) => { Atomic(AtomicOp::Store, I64, Width::U8, $at.into()) };
    (I64AtomicRmw8AddU $at:ident) => { Atomic(AtomicOp::Add, I64, Width::U8, $at.into()) };
    (I64AtomicRmw8SubU $at:ident) => { Atomic(AtomicOp::Sub, I64, Width::U8, $at.into()) };
    (I64AtomicRmw8AndU $at:ident) => { Atomic(AtomicOp::And, I64, Width::U8, $at.into()) };
    (I64AtomicRmw8OrU $at:ident) => { Atomic(AtomicOp::Or, I64, Width::U8, $at.into()) };
    (I64AtomicRmw8XorU $at:ident) => { Atomic(AtomicOp::Xor, I64, Width::U8, $at.into()) };
    (I64AtomicRmw8XchgU $at:ident) => { Atomic(AtomicOp::Exchange, I64, Width::U8, $at.into()) };
    (I64AtomicRmw8CmpxchgU $at:ident) => { Atomic(AtomicOp::CompareExchange, I64, Width::U8, $at.into()) };
    (I64AtomicLoad16U $at:ident) => { Atomic(AtomicOp::Load, I64, Width::U16, $at.into()) };
    (I64AtomicStore16 $at:ident) => { Atomic(AtomicOp::Store, I64, Width::U16, $at.into()) };
    (I64AtomicRmw16AddU $at:ident) => { Atomic(AtomicOp::Add, I64, Width::U16, $at.into()) };
    (I64AtomicRmw16SubU $at:ident) => { Atomic(AtomicOp::Sub, I64, Width::U16, $at.into()) };
    (I64AtomicRmw16AndU $at:ident) => { Atomic(AtomicOp::And, I64, Width::U16, $at.into()) };
    (I64AtomicRmw16OrU $at:ident) => { Atomic(AtomicOp::Or, I64, Width::U16, $at.into()) };
    (I64AtomicRmw16XorU $at:ident) => { Atomic(AtomicOp::Xor, I64, Width::U16, $at.into()) };
    (I64AtomicRmw16XchgU $at:ident) => { Atomic(AtomicOp::Exchange, I64, Width::U16, $at.into()) };
    (I64AtomicRmw16CmpxchgU $at:ident) => { Atomic(AtomicOp::CompareExchange, I64, Width::U16, $at.into()) };
    (I64AtomicLoad32U $at:ident) => { Atomic(AtomicOp::Load, I64, Width::U32, $at.into()) };
    (I64AtomicStore32 $at:ident) => { Atomic(AtomicOp::Store, I64, Width::U32, $at.into()) };
    (I64AtomicRmw32AddU $at:ident) => { Atomic(AtomicOp::Add, I64, Width::U32, $at.into()) };
    (I64AtomicRmw32SubU $at:ident) => { Atomic(AtomicOp::Sub, I64, Width::U32, $at.into()) };
    (I64AtomicRmw32AndU $at:ident) => { Atomic(AtomicOp::And, I64, Width::U32, $at.into()) };
    (I64AtomicRmw32OrU $at:ident) => { Atomic(AtomicOp::Or, I64, Width::U32, $at.into()) };
    (I64AtomicRmw32XorU $at:ident) => { Atomic(AtomicOp::Xor, I64, Width::U32, $at.into()) };
    (I64AtomicRmw32XchgU $at:ident) => { Atomic(AtomicOp::Exchange, I64, Width::U32, $at.into()) };
    (I64AtomicRmw32CmpxchgU $at:ident) => { Atomic(AtomicOp::CompareExchange, I64, Width::U32, $at.into()) };
    ($other:ident $($immediate:ident)*) => { unsupported() };
}

pub(super) use atomic_op;
