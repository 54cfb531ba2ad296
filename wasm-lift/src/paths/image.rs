//! The memory as it is before a module's own code runs.

use rustc_hash::FxHashSet;
use wasmparser::Operator;

use crate::constants::Initial;
use crate::sections::{Mode, Sections};

const POINTER_BYTES: u32 = 4;

/// Each segment with its address, in that order. What none covers is zero.
pub struct Image<'a>(Vec<(u32, &'a [u8])>);

impl<'a> Image<'a> {
    pub fn new(sections: &Sections<'a>) -> Image<'a> {
        let active = sections.data.iter().filter_map(|segment| match segment.mode {
            Mode::Active { index: 0, offset: Initial::Bits(address) } => {
                Some((address as u32, segment.contents))
            }
            _ => None,
        });
        let mut segments: Vec<_> = active.chain(copied_at_start(sections).unwrap_or_default()).collect();
        segments.retain(|segment| !segment.1.is_empty());
        segments.sort_by_key(|segment| segment.0);
        Image(segments)
    }

    fn byte(&self, address: u32) -> u8 {
        let before = self.0[..self.0.partition_point(|segment| segment.0 <= address)].last();
        before.and_then(|&(start, bytes)| bytes.get((address - start) as usize).copied()).unwrap_or(0)
    }

    pub fn word(&self, address: u32) -> u32 {
        u32::from_le_bytes([0, 1, 2, 3].map(|nth| self.byte(address.wrapping_add(nth))))
    }

    /// Whether the string `/` is at `address`.
    pub fn is_root(&self, address: u32) -> bool {
        self.byte(address) == b'/' && self.byte(address.wrapping_add(1)) == 0
    }

    /// The addresses of the aligned words that point to the string `/`.
    pub fn pointers_to_root(&self) -> FxHashSet<u32> {
        let mut roots = FxHashSet::default();
        for &(start, bytes) in &self.0 {
            let slashes = memchr::memchr_iter(b'/', bytes).map(|at| start.wrapping_add(at as u32));
            roots.extend(slashes.filter(|&address| self.is_root(address)));
        }
        let mut pointers = FxHashSet::default();
        for &(start, bytes) in self.0.iter().filter(|_| !roots.is_empty()) {
            // `wasm-opt` trims the zeros off a segment's ends, so a word there may be only partly in it.
            let word_at = |address: u32| {
                let whole = bytes.get(address.wrapping_sub(start) as usize..).and_then(<[u8]>::first_chunk);
                whole.map_or_else(|| self.word(address), |&word| u32::from_le_bytes(word))
            };
            let addresses = start - start % POINTER_BYTES..start.saturating_add(bytes.len() as u32);
            pointers
                .extend(addresses.step_by(POINTER_BYTES as usize).filter(|&at| roots.contains(&word_at(at))));
        }
        pointers
    }
}

/// For a shared memory, the linker leaves it to the start function to copy the segments.
fn copied_at_start<'a>(sections: &Sections<'a>) -> Option<Vec<(u32, &'a [u8])>> {
    let body = (sections.start? as usize).checked_sub(sections.imported_functions())?;
    let (mut constants, mut copied) = (Vec::new(), Vec::new());
    for operator in sections.bodies[body].get_operators_reader().ok()? {
        match operator.ok()? {
            Operator::I32Const { value } => constants.push(value as u32),
            Operator::MemoryInit { data_index, mem: 0 } => {
                let &[to, from, length] = constants.last_chunk()?;
                let contents = sections.data.get(data_index as usize)?.contents;
                copied.push((to, contents.get(from as usize..)?.get(..length as usize)?));
            }
            _ => {}
        }
    }
    Some(copied)
}
