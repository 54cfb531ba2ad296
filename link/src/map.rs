//! The map of an image: where each section, each piece and each named symbol lies, and which file it came from.

use rustc_hash::FxHashMap;

use crate::Section;
use crate::image::Linked;
use crate::resolve::Id;

/// A piece of the image.
#[derive(Debug)]
pub struct Mapped<'a> {
    pub section: Section,
    pub address: u64,
    pub size: u64,
    pub file: String,
    /// Each with its address, in the order of those.
    pub symbols: Vec<(u64, &'a [u8])>,
}

impl<'a> Linked<'_, 'a> {
    /// In the order of the addresses.
    pub(crate) fn map(&self) -> Vec<Mapped<'a>> {
        let mut symbols = FxHashMap::<Id, Vec<_>>::default();
        for id in self.named_symbols() {
            if let Some(piece) = self.program.piece_of(id) {
                symbols.entry(piece).or_default().push((self.address(id), self.program.symbol(id).name));
            }
        }
        let live = self.program.pieces().filter(|&(id, piece)| self.live.pieces[id] && piece.size > 0);
        let mut map = Vec::from_iter(live.map(|(id, piece)| Mapped {
            section: piece.section,
            address: self.placement.addresses[id],
            size: piece.size,
            file: self.program.file_of(id).into(),
            symbols: symbols.remove(&id).unwrap_or_default(),
        }));
        map.iter_mut().for_each(|piece| piece.symbols.sort_unstable());
        map.sort_by_key(|piece| piece.address);
        map
    }
}
