//! Keeps the cost of reading a file in proportion to its size.
//!
//! Every format lets many sections or names lie on the same bytes, so a small file could ask for the square of
//! its size in time and memory. A reader counts each part that it takes.

use std::cell::Cell;

/// Compilers share little more than the ends of names.
const MAX_SHARING: u64 = 64;

#[derive(Debug, Default)]
pub struct Allowance(Cell<u64>);

impl Allowance {
    pub fn for_file(file: &[u8]) -> Allowance {
        Allowance(Cell::new(MAX_SHARING * file.len() as u64))
    }

    /// Gives `part` back, or says what is wrong with the file.
    #[inline]
    pub fn take<'p, T>(&self, part: &'p [T]) -> Result<&'p [T], String> {
        self.0.set(self.0.get().checked_sub(size_of_val(part) as u64).ok_or_else(exhausted)?);
        Ok(part)
    }
}

#[cold]
fn exhausted() -> String {
    format!("the file's parts overlap, and add up to more than the limit of {MAX_SHARING} times its size")
}
