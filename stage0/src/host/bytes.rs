//! The bytes of a file, which a host has either copied or mapped.

use std::ops::Deref;

pub enum Bytes {
    Copied(Vec<u8>),
    Mapped(Box<dyn Deref<Target = [u8]> + Send + Sync>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Copied(bytes) => bytes,
            Bytes::Mapped(mapping) => mapping,
        }
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Bytes {
        Bytes::Copied(bytes)
    }
}

impl From<Bytes> for Vec<u8> {
    fn from(bytes: Bytes) -> Vec<u8> {
        match bytes {
            Bytes::Copied(bytes) => bytes,
            Bytes::Mapped(mapping) => mapping.to_vec(),
        }
    }
}
