//! Writes C structures as IR data.

use ir::{Data, Pointer, Sym, Target};
use runtime::layout::{Member, Object};

/// The value of a member.
#[derive(Clone, Copy)]
pub enum Field {
    Number(u64),
    /// Of a symbol, and so many bytes on.
    Address(Sym, usize),
}

impl Field {
    pub const NULL: Field = Field::Number(0);

    pub fn pointer(target: Option<Sym>) -> Field {
        target.map_or(Field::NULL, |sym| Field::Address(sym, 0))
    }

    pub fn maximum(limit: Option<u64>) -> Field {
        Field::Number(limit.unwrap_or(u64::MAX))
    }
}

/// One object, or an array of them.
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
        self.bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
        self
    }

    pub fn vector(&mut self, bytes: [u8; 16]) -> &mut Record {
        self.bytes.extend(bytes);
        self
    }

    pub fn word(&mut self, bits: u64) -> &mut Record {
        self.integer(self.word, bits)
    }

    pub fn object(&mut self, object: impl Object<Field>) -> &mut Record {
        let start = self.bytes.len();
        self.bytes.resize(start + object.size() as usize, 0);
        for (Member { offset, size }, field) in object.members() {
            let (at, size) = (start + offset as usize, size as usize);
            match field {
                Field::Number(bits) => self.bytes[at..at + size].copy_from_slice(&bits.to_le_bytes()[..size]),
                Field::Address(sym, addend) => {
                    self.pointers.push(Pointer { offset: at as u32, sym, addend: addend as i32 })
                }
            }
        }
        self
    }

    pub fn finish(self, sym: Sym, writable: bool) -> Data {
        Data { pointers: self.pointers, align: 8, ..bytes(sym, self.bytes, writable) }
    }
}

pub fn bytes(sym: Sym, bytes: Vec<u8>, writable: bool) -> Data {
    Data { sym, size: bytes.len() as u64, align: 1, writable, bytes, ..Data::default() }
}
