//! Sixteen bytes of text that are tested all at once.
//!
//! A test gives a mask, whose lowest bit stands for the first byte. So the length of a word or of an indentation is
//! counted without a branch on it, which could not be predicted.

pub use machine::Chunk;

pub const LENGTH: usize = 16;

impl Chunk {
    /// Nothing, near the end of the text.
    #[inline(always)]
    pub fn at(text: &[u8], position: usize) -> Option<Chunk> {
        Some(Chunk::new(text.get(position..)?.first_chunk()?))
    }

    #[inline(always)]
    pub fn any_of<const N: usize>(self, bytes: &[u8; N]) -> u32 {
        bytes[1..].iter().fold(self.equal(bytes[0]), |found, &byte| found.or(self.equal(byte))).mask()
    }

    /// How many letters, digits and underscores it starts with.
    #[inline(always)]
    pub fn word_length(self) -> usize {
        let letters = self.or(Chunk::new(&[0x20; LENGTH])).within(b'a', b'z');
        letters.or(self.within(b'0', b'9')).or(self.equal(b'_')).mask().trailing_ones() as usize
    }
}

/// The first of these bytes from `position` on. `memchr` would ask the processor for its features, which in a virtual
/// machine takes a percent of a small compile.
#[inline(always)]
pub fn find<const N: usize>(bytes: &[u8; N], text: &[u8], mut position: usize) -> Option<usize> {
    while let Some(chunk) = Chunk::at(text, position) {
        match chunk.any_of(bytes) {
            0 => position += LENGTH,
            found => return Some(position + found.trailing_zeros() as usize),
        }
    }
    (position..text.len()).find(|&at| bytes.contains(&text[at]))
}

/// Visits the position of each such byte. Where they lie close, this is quicker than a search for each.
pub fn for_each(byte: u8, text: &[u8], mut visit: impl FnMut(usize)) {
    let (chunks, rest) = text.as_chunks();
    for (index, chunk) in chunks.iter().enumerate() {
        let mut found = Chunk::new(chunk).any_of(&[byte]);
        while found != 0 {
            visit(index * LENGTH + found.trailing_zeros() as usize);
            found &= found - 1;
        }
    }
    (text.len() - rest.len()..text.len()).filter(|&position| text[position] == byte).for_each(visit);
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod machine {
    use std::arch::x86_64::*;

    #[derive(Clone, Copy)]
    pub struct Chunk(__m128i);

    impl Chunk {
        #[inline(always)]
        pub(super) fn new(bytes: &[u8; 16]) -> Chunk {
            // SAFETY: the target has SSE2, and the reference covers what is read.
            Chunk(unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) })
        }

        #[inline(always)]
        pub(super) fn or(self, other: Chunk) -> Chunk {
            // SAFETY: the target has SSE2.
            Chunk(unsafe { _mm_or_si128(self.0, other.0) })
        }

        #[inline(always)]
        pub(super) fn equal(self, byte: u8) -> Chunk {
            // SAFETY: the target has SSE2.
            Chunk(unsafe { _mm_cmpeq_epi8(self.0, _mm_set1_epi8(byte as i8)) })
        }

        #[inline(always)]
        pub(super) fn within(self, low: u8, high: u8) -> Chunk {
            // The sum moves the range to the top of the signed bytes.
            let (shift, below) = ((0x7f - high) as i8, (0x7e - (high - low)) as i8);
            // SAFETY: the target has SSE2.
            Chunk(unsafe { _mm_cmpgt_epi8(_mm_add_epi8(self.0, _mm_set1_epi8(shift)), _mm_set1_epi8(below)) })
        }

        #[inline(always)]
        pub(super) fn mask(self) -> u32 {
            // SAFETY: the target has SSE2.
            unsafe { _mm_movemask_epi8(self.0) as u32 }
        }
    }
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
use words as machine;

/// In two ordinary words. A test leaves its answer in the top bit of each byte.
#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
mod words {
    #[derive(Clone, Copy)]
    pub struct Chunk([u64; 2]);

    const fn each(byte: u8) -> u64 {
        u64::from_le_bytes([byte; 8])
    }

    impl Chunk {
        #[inline(always)]
        pub(super) fn new(bytes: &[u8; 16]) -> Chunk {
            let bytes = u128::from_le_bytes(*bytes);
            Chunk([bytes as u64, (bytes >> 64) as u64])
        }

        #[inline(always)]
        pub(super) fn or(self, other: Chunk) -> Chunk {
            Chunk([self.0[0] | other.0[0], self.0[1] | other.0[1]])
        }

        #[inline(always)]
        pub(super) fn equal(self, byte: u8) -> Chunk {
            self.within(byte, byte)
        }

        #[inline(always)]
        pub(super) fn within(self, low: u8, high: u8) -> Chunk {
            // Adding carries into a byte's top bit exactly when the byte is at least the bound.
            let at_least = |bytes: u64, bound: u8| (bytes & each(0x7f)) + each(0x80 - bound);
            let test = |bytes: u64| at_least(bytes, low) & !(at_least(bytes, high + 1) | bytes);
            Chunk([test(self.0[0]), test(self.0[1])])
        }

        #[inline(always)]
        pub(super) fn mask(self) -> u32 {
            // The product gathers the eight top bits in its highest byte.
            let gather = |bytes: u64| ((bytes & each(0x80)).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32;
            gather(self.0[0]) | gather(self.0[1]) << 8
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Chunk, LENGTH, words};

    #[test]
    fn both_kinds_of_chunk_find_every_byte_in_every_place() {
        for (byte, place) in (0..=u8::MAX).flat_map(|byte| (0..LENGTH).map(move |place| (byte, place))) {
            let mut bytes = [b'a'; LENGTH];
            bytes[place] = byte;
            let (chunk, portable) = (Chunk::new(&bytes), words::Chunk::new(&bytes));
            let is_word = byte.is_ascii_alphanumeric() || byte == b'_';
            assert_eq!(chunk.word_length(), if is_word { LENGTH } else { place });
            let expected = u32::from(byte.is_ascii_digit() || byte == b'\n') << place;
            assert_eq!(chunk.within(b'0', b'9').or(chunk.equal(b'\n')).mask(), expected);
            assert_eq!(portable.within(b'0', b'9').or(portable.equal(b'\n')).mask(), expected);
        }
    }

    #[test]
    fn a_search_covers_whole_chunks_and_the_rest() {
        for (length, place) in
            (0..3 * LENGTH).flat_map(|length| (0..length).map(move |place| (length, place)))
        {
            let mut text = vec![b'a'; length];
            text[place] = 0;
            for start in 0..length + 2 {
                assert_eq!(super::find(b"/\0", &text, start), (start <= place).then_some(place));
            }
        }
    }
}
