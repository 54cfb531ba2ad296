//! Lets a [`Cfg`] travel with its function from one phase to the next, which then need not compute it again.
//!
//! The phases trade their storage through the parcel, so this pays only for a [`Func`] that is reused.

use super::Cfg;
use crate::Func;

#[derive(Default)]
pub(crate) struct Parcel {
    cfg: Option<Box<Cfg>>,
    /// The version of the function's graph that it describes.
    version: Option<u32>,
}

impl Parcel {
    pub fn forget(&mut self) {
        self.version = None;
    }
}

/// A copy of a function goes without.
impl Clone for Parcel {
    fn clone(&self) -> Parcel {
        Parcel::default()
    }
}

impl std::fmt::Debug for Parcel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.version.fmt(f)
    }
}

impl Cfg {
    /// Gives what was computed for `func` as it is now to whoever calls `take_from`. Leaves `self` out of date.
    pub fn leave_with(&mut self, func: &mut Func) {
        std::mem::swap(self, func.parcel.cfg.get_or_insert_default());
        func.parcel.version = Some(func.version().graph);
    }

    /// Says whether `func` came with a graph that is still up to date, which `self` then is.
    pub fn take_from(&mut self, func: &mut Func) -> bool {
        let is_current = func.parcel.version.take() == Some(func.version().graph);
        func.parcel.cfg.as_mut().filter(|_| is_current).map(|cfg| std::mem::swap(self, cfg)).is_some()
    }
}
