//! Keeps the float operations of a strict function where the source has them.
//!
//! There an operation reads the rounding mode and raises flags. While the passes run it is an effect that
//! they know nothing else about, so none folds, shares, moves or drops it.

use ir::{Editor, Op};

pub fn pin(func: &mut Editor) {
    if func.attributes.strict_float {
        func.change_all(|inst| inst.uses_float_environment().then(|| inst.pinned()));
    }
}

pub fn unpin(func: &mut Editor) {
    if func.attributes.strict_float {
        func.change_all(|inst| (inst.op == Op::Pinned).then(|| inst.unpinned()));
    }
}
