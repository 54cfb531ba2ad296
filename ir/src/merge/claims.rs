//! Shows a module's symbols to the rules that all linkers share.

use symbols::{Claim, Linkable};

use crate::{Linkage, Module};

impl Linkage {
    /// An internal symbol claims nothing.
    pub(super) fn claim(self) -> Option<Claim> {
        match self {
            Linkage::Internal => None,
            Linkage::WeakImport => Some(Claim::WeakReference),
            Linkage::Import => Some(Claim::Reference),
            Linkage::Weak => Some(Claim::Weak),
            Linkage::Export => Some(Claim::Strong),
        }
    }
}

impl<'a> Linkable<'a> for &'a Module {
    fn symbol_count(&self) -> usize {
        self.decls.symbols.len()
    }

    fn claim(&self, symbol: u32) -> Option<(&'a [u8], Claim)> {
        let symbol = &self.decls.symbols[symbol as usize];
        Some((symbol.name.as_bytes(), symbol.linkage.claim()?))
    }

    fn file_of(&self, _: u32) -> &str {
        &self.name
    }
}
