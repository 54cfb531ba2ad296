//! Writes C structures as IR data.

use ir::{Data, Pointer, Sym, Target};

/// Every field is aligned to its size.
pub struct Record {
    bytes: Vec<u8>,
    pointers: Vec<Pointer>,
    word: usize,
}

impl Record {
    pub fn new(target: Target) -> Record {
        Record { bytes: Vec::new(), pointers: Vec::new(), word: target.pointer().bytes() as usize }
    }

    pub fn integer(&mut self, size: usize, bits: u64) -> &mut Record {
        self.align(size).bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
        self
    }

    pub fn vector(&mut self, bytes: [u8; 16]) -> &mut Record {
        self.bytes.extend(bytes);
        self
    }

    pub fn word(&mut self, bits: u64) -> &mut Record {
        self.integer(self.word, bits)
    }

    pub fn pointer(&mut self, target: Option<Sym>) -> &mut Record {
        match target {
            Some(sym) => self.pointer_into(sym, 0),
            None => self.word(0),
        }
    }

    pub fn pointer_into(&mut self, sym: Sym, offset: usize) -> &mut Record {
        self.word(0);
        let at = self.bytes.len() - self.word;
        self.pointers.push(Pointer { offset: at as u32, sym, addend: offset as i32 });
        self
    }

    /// A `struct bootlift_limits`.
    pub fn limits(&mut self, size: u64, maximum: Option<u64>) -> &mut Record {
        self.integer(8, size).integer(8, maximum.unwrap_or(u64::MAX))
    }

    pub fn align(&mut self, size: usize) -> &mut Record {
        self.bytes.resize(self.bytes.len().next_multiple_of(size), 0);
        self
    }

    pub fn finish(self, sym: Sym, writable: bool) -> Data {
        Data { pointers: self.pointers, align: 8, ..bytes(sym, self.bytes, writable) }
    }
}

pub fn bytes(sym: Sym, bytes: Vec<u8>, writable: bool) -> Data {
    Data { sym, size: bytes.len() as u64, align: 1, writable, bytes, pointers: Vec::new() }
}
