//! Searches undecoded code for a rare instruction, by its first two bytes.
//!
//! Any one byte is common among operands, so a search for that would stop all the time.

/// So many places are tested without a branch, which the compiler does with vectors.
const BLOCK: usize = 32;

/// Whether `confirms` holds for the code from some place on at which `may_start` holds for two bytes.
#[inline(always)]
pub fn any(code: &[u8], may_start: impl Fn(u8, u8) -> bool, confirms: impl Fn(&[u8]) -> bool) -> bool {
    let is_at = |at: usize| may_start(code[at], code[at + 1]) && confirms(&code[at..]);
    let mut start = 0;
    while let Some(block) = code[start..].first_chunk::<{ BLOCK + 1 }>() {
        let has_any =
            (0..BLOCK).fold(0, |found, at| found | u8::from(may_start(block[at], block[at + 1]))) != 0;
        if has_any && (start..start + BLOCK).any(is_at) {
            return true;
        }
        start += BLOCK;
    }
    (start..code.len().saturating_sub(1)).any(is_at)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pair_is_found_at_every_place() {
        for length in 0..100usize {
            let finds = |code: &[u8]| super::any(code, |first, second| (first, second) == (1, 2), |_| true);
            assert!(!finds(&vec![1; length]));
            for at in 1..length {
                let mut code = vec![1; length];
                code[at] = 2;
                assert!(finds(&code), "{at} of {length}");
            }
        }
    }
}
