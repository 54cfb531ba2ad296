//! Keeps the float operations of a strict function where the source has them.
//!
//! There an operation reads the rounding mode and raises flags. While the passes run it is an effect that
//! they know nothing else about, so none folds, shares, moves or drops it.

use ir::{Func, Op};

pub fn pin(func: &mut Func) {
    if func.attributes.strict_float {
        let operations = func.insts.iter_mut().filter(|inst| inst.uses_float_environment());
        operations.for_each(|inst| *inst = inst.pinned());
    }
}

pub fn unpin(func: &mut Func) {
    if func.attributes.strict_float {
        let pinned = func.insts.iter_mut().filter(|inst| inst.op == Op::Pinned);
        pinned.for_each(|inst| *inst = inst.unpinned());
    }
}
