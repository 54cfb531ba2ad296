//! The `__atomic` and `__sync` builtins. Every access is sequentially consistent, whatever order is asked for.

use super::{Checked, Checker};
use crate::source::Loc;
use crate::tree::{BinaryOp, ExprId, Intrinsic};
use crate::types::Ty;

/// The value of `__ATOMIC_SEQ_CST`.
const SEQUENTIALLY_CONSISTENT: i128 = 5;

/// The forms that are `indirect` take and give their values through pointers.
#[derive(Clone, Copy)]
pub enum Atomic {
    Load { indirect: bool },
    Store { indirect: bool },
    Exchange { indirect: bool },
    CompareExchange { indirect: bool },
    CompareAndSwap { gives_old: bool },
    Modify { op: BinaryOp, inverted: bool, gives_old: bool },
    TestAndSet,
    Clear,
    Release,
    ThreadFence,
    SignalFence,
    LockFree,
}

pub fn lookup(name: &str) -> Option<Atomic> {
    if let Some(name) = name.strip_prefix("__sync_") {
        return match name {
            "bool_compare_and_swap" => Some(Atomic::CompareAndSwap { gives_old: false }),
            "val_compare_and_swap" => Some(Atomic::CompareAndSwap { gives_old: true }),
            "lock_test_and_set" => Some(Atomic::Exchange { indirect: false }),
            "lock_release" => Some(Atomic::Release),
            "synchronize" => Some(Atomic::ThreadFence),
            _ => modification(name.strip_prefix("fetch_and_"), name.strip_suffix("_and_fetch")),
        };
    }
    let name = name.strip_prefix("__atomic_")?;
    let indirect = !name.ends_with("_n");
    match name {
        "load" | "load_n" => Some(Atomic::Load { indirect }),
        "store" | "store_n" => Some(Atomic::Store { indirect }),
        "exchange" | "exchange_n" => Some(Atomic::Exchange { indirect }),
        "compare_exchange" | "compare_exchange_n" => Some(Atomic::CompareExchange { indirect }),
        "test_and_set" => Some(Atomic::TestAndSet),
        "clear" => Some(Atomic::Clear),
        "thread_fence" => Some(Atomic::ThreadFence),
        "signal_fence" => Some(Atomic::SignalFence),
        "always_lock_free" | "is_lock_free" => Some(Atomic::LockFree),
        _ => modification(name.strip_prefix("fetch_"), name.strip_suffix("_fetch")),
    }
}

/// The operation's name, as it appears after "fetch" or before it.
fn modification(after: Option<&str>, before: Option<&str>) -> Option<Atomic> {
    let (op, inverted) = match after.or(before)? {
        "add" => (BinaryOp::Add, false),
        "sub" => (BinaryOp::Sub, false),
        "and" => (BinaryOp::And, false),
        "nand" => (BinaryOp::And, true),
        "or" => (BinaryOp::Or, false),
        "xor" => (BinaryOp::Xor, false),
        _ => return None,
    };
    Some(Atomic::Modify { op, inverted, gives_old: after.is_some() })
}

impl Checker<'_, '_> {
    /// `None` for the wrong number of arguments.
    pub(super) fn atomic_builtin(
        &mut self,
        atomic: Atomic,
        arguments: &[ExprId],
        loc: Loc,
    ) -> Checked<Option<ExprId>> {
        Ok(Some(match (atomic, arguments) {
            // Under total store order, only a sequentially consistent fence is an instruction.
            (Atomic::ThreadFence, &[order])
                if self.constant(order).is_some_and(|order| order < SEQUENTIALLY_CONSISTENT)
                    && self.types.target.orders_stores() =>
            {
                self.intrinsic(Intrinsic::CompilerFence, &[], Ty::VOID, loc)
            }
            (Atomic::ThreadFence, [] | [_]) => {
                self.ignore(arguments);
                self.intrinsic(Intrinsic::Fence, &[], Ty::VOID, loc)
            }
            (Atomic::SignalFence, [_]) => self.intrinsic(Intrinsic::CompilerFence, &[], Ty::VOID, loc),
            (Atomic::LockFree, &[size, _]) => {
                let is_lock_free = matches!(self.constant(size), Some(1 | 2 | 4 | 8));
                self.literal(is_lock_free.into(), Ty::BOOL, loc)
            }
            (Atomic::TestAndSet | Atomic::Clear, &[object, order]) => {
                self.ignore(&[order]);
                let sets = matches!(atomic, Atomic::TestAndSet);
                let operands =
                    [self.cast(object, Ty::VOID_POINTER, loc)?, self.literal(sets.into(), Ty::UCHAR, loc)];
                let old = self.intrinsic(Intrinsic::AtomicExchange, &operands, Ty::UCHAR, loc);
                self.convert(old, if sets { Ty::BOOL } else { Ty::VOID })
            }
            (_, &[object, ..]) => return self.atomic_access(atomic, object, &arguments[1..], loc),
            _ => return Ok(None),
        }))
    }

    /// Keeps every later access behind an update of the `__sync` family, which an exclusive loop alone does not.
    pub(super) fn full_barrier(&mut self, update: ExprId, loc: Loc) -> ExprId {
        if self.types.target.orders_stores() || self.types.is_void(self.ty(update)) {
            return update;
        }
        let (result, fence) = (self.once(update), self.intrinsic(Intrinsic::Fence, &[], Ty::VOID, loc));
        self.operands.push(fence);
        result
    }

    fn atomic_access(
        &mut self,
        atomic: Atomic,
        object: ExprId,
        rest: &[ExprId],
        loc: Loc,
    ) -> Checked<Option<ExprId>> {
        let pointee = self
            .types
            .pointee(self.ty(object))
            .filter(|&ty| self.types.size(ty).is_some() && !self.types.is_array(ty));
        let Some(ty) = pointee.map(Ty::unqualified) else {
            return self.fail(
                self.loc(object),
                format!("an atomic operation cannot work through {}", self.spell(self.ty(object))),
            );
        };
        let (result, used) = match (atomic, rest) {
            (Atomic::Load { indirect: false }, [_]) => {
                (self.intrinsic(Intrinsic::AtomicLoad, &[object], ty, loc), 0)
            }
            (Atomic::Load { indirect: true }, &[out, _]) => {
                let value = self.intrinsic(Intrinsic::AtomicLoad, &[object], ty, loc);
                (self.store_through(out, value, loc)?, 1)
            }
            (Atomic::Store { indirect }, &[value, _]) => {
                let value = self.atomic_operand(value, indirect, ty)?;
                (self.intrinsic(Intrinsic::AtomicStore, &[object, value], Ty::VOID, loc), 1)
            }
            (Atomic::Release, _) if self.types.is_scalar(ty) => {
                let zero = self.literal(0, ty, loc);
                (self.intrinsic(Intrinsic::AtomicStore, &[object, zero], Ty::VOID, loc), 0)
            }
            (Atomic::Exchange { indirect: false }, &[value, ..]) => {
                let value = self.atomic_operand(value, false, ty)?;
                (self.intrinsic(Intrinsic::AtomicExchange, &[object, value], ty, loc), 1)
            }
            (Atomic::Exchange { indirect: true }, &[value, out, _]) => {
                let value = self.atomic_operand(value, true, ty)?;
                let old = self.intrinsic(Intrinsic::AtomicExchange, &[object, value], ty, loc);
                (self.store_through(out, old, loc)?, 2)
            }
            (Atomic::CompareExchange { indirect }, &[expected, desired, _, _, _]) => {
                let operands = [
                    object,
                    self.cast(expected, Ty::VOID_POINTER, loc)?,
                    self.atomic_operand(desired, indirect, ty)?,
                ];
                (self.intrinsic(Intrinsic::AtomicCompareExchange, &operands, Ty::BOOL, loc), 2)
            }
            (Atomic::CompareAndSwap { gives_old }, &[expected, desired, ..]) => {
                (self.compare_and_swap(object, [expected, desired], ty, gives_old, loc)?, 2)
            }
            (Atomic::Modify { op, inverted, gives_old }, &[operand, ..]) => {
                let Some(number) = self.arithmetic_twin(ty) else {
                    return self.fail(loc, format!("atomic arithmetic does not apply to {}", self.spell(ty)));
                };
                let operand = self.cast(operand, number, loc).map(|operand| self.once(operand))?;
                let mut value =
                    self.intrinsic(Intrinsic::AtomicFetch { op, inverted }, &[object, operand], number, loc);
                if !gives_old {
                    value = self.binary(op, value, operand, loc)?;
                    value = if inverted { self.complement(value, loc)? } else { value };
                }
                (self.convert(value, ty), 1)
            }
            _ => return Ok(None),
        };
        self.ignore(&rest[used..]);
        Ok(Some(result))
    }

    /// The unsigned type in which an integer or a pointer is changed: atomic arithmetic wraps, and counts bytes.
    fn arithmetic_twin(&self, ty: Ty) -> Option<Ty> {
        self.types.integer(ty).filter(|integer| integer.bits > 1)?;
        self.types.integer_of_size(self.types.size(ty)?, false)
    }

    fn atomic_operand(&mut self, value: ExprId, indirect: bool, ty: Ty) -> Checked<ExprId> {
        let value = if indirect { self.dereference(value, self.loc(value))? } else { value };
        if self.types.is_scalar(ty) {
            self.cast(value, ty, self.loc(value))
        } else {
            self.argument(value, ty)
        }
    }

    fn store_through(&mut self, pointer: ExprId, value: ExprId, loc: Loc) -> Checked<ExprId> {
        let target = self.dereference(pointer, loc)?;
        self.assign(target, value, loc).map(|store| self.convert(store, Ty::VOID))
    }

    fn compare_and_swap(
        &mut self,
        object: ExprId,
        values: [ExprId; 2],
        ty: Ty,
        gives_old: bool,
        loc: Loc,
    ) -> Checked<ExprId> {
        let expected = self.atomic_operand(values[0], false, ty)?;
        let (assignment, seen) = self.variable_holding(expected);
        self.operands.push(assignment);
        let operands = [object, self.address_of(seen, loc)?, self.atomic_operand(values[1], false, ty)?];
        let stored = self.intrinsic(Intrinsic::AtomicCompareExchange, &operands, Ty::BOOL, loc);
        if !gives_old {
            return Ok(stored);
        }
        self.operands.push(stored);
        Ok(seen)
    }
}
