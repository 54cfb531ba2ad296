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

    /// Empties it, and lets it trade storage from now on.
    pub fn open(&mut self) {
        self.cfg.get_or_insert_default();
        self.forget();
    }
}

impl Func {
    /// Whether it is reused, so that it pays to leave a [`Cfg`] with it.
    pub fn carries_cfg(&self) -> bool {
        self.parcel.cfg.is_some()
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

#[cfg(test)]
mod tests {
    use crate::{Block, Builder, Cfg, Decls, Func, Linkage, Signature, SymbolKind};

    fn build(builder: &mut Builder, blocks: usize) {
        let mut decls = Decls::default();
        let sym = decls.declare("f", SymbolKind::Func, Linkage::Export);
        let sig = decls.intern_sig(&Signature::default());
        builder.start(&decls, sym, sig);
        for _ in 1..blocks {
            let next = builder.new_block();
            builder.switch_to(next);
        }
        builder.ret(&[]);
        builder.finish();
    }

    #[test]
    fn a_graph_is_taken_once_and_only_while_it_holds() {
        let (mut builder, mut cfg) = (Builder::default(), Cfg::default());
        build(&mut builder, 3);
        builder.leave_cfg();
        assert!(!cfg.take_from(&mut builder.func.clone()));
        assert!(cfg.take_from(&mut builder.func));
        assert_eq!(cfg.order.len(), 3);
        assert!(!cfg.take_from(&mut builder.func));

        cfg.leave_with(&mut builder.func);
        let edge = builder.func.edge(Block::ENTRY, 0);
        builder.func.edit().split_edge(edge);
        assert!(!cfg.take_from(&mut builder.func));

        cfg.leave_with(&mut builder.func);
        build(&mut builder, 1);
        assert!(!cfg.take_from(&mut builder.func));
    }

    #[test]
    fn a_loaded_function_has_no_graph_of_the_one_before() {
        let (mut builder, mut cfg, mut storage) = (Builder::default(), Cfg::default(), Func::default());
        for blocks in [3, 1] {
            build(&mut builder, blocks);
            storage.load(&builder.func);
            assert_eq!(storage.blocks.len(), blocks);
            assert!(!cfg.take_from(&mut storage));
            cfg.compute(&storage);
            cfg.leave_with(&mut storage);
        }
    }
}
