//! Debug sections that are compressed with zlib or Zstandard, behind the header that says so.

use std::io::Read;

use object::read::elf::CompressionHeader;
use object::{LittleEndian as LE, elf};
use ruzstd::encoding::CompressionLevel;

const MAX_EXPANDED_GIB: u64 = 1;
const ZLIB_LEVEL: u8 = 6;
pub(crate) const HEADER_ALIGN: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Zlib,
    Zstd,
}

impl Compression {
    pub(crate) fn compress(self, bytes: &[u8]) -> Vec<u8> {
        let (kind, packed) = match self {
            Compression::Zlib => {
                (elf::ELFCOMPRESS_ZLIB, miniz_oxide::deflate::compress_to_vec_zlib(bytes, ZLIB_LEVEL))
            }
            Compression::Zstd => {
                (elf::ELFCOMPRESS_ZSTD, ruzstd::encoding::compress_to_vec(bytes, CompressionLevel::Fastest))
            }
        };
        let header = [kind.0.into(), bytes.len() as u64, 1].map(u64::to_le_bytes);
        [header.as_flattened(), &packed].concat()
    }
}

/// Expands the sections of one file, which may come to only so much.
#[derive(Default)]
pub(crate) struct Expander {
    total: u64,
}

impl Expander {
    pub fn expand(&mut self, section: &[u8]) -> Result<Vec<u8>, String> {
        const MALFORMED: &str = "a compressed section is malformed";
        let (header, packed) =
            object::from_bytes::<elf::CompressionHeader64<LE>>(section).map_err(|()| MALFORMED)?;
        let size = header.ch_size(LE);
        self.total = self.total.saturating_add(size);
        if self.total > MAX_EXPANDED_GIB << 30 {
            return Err(format!(
                "the compressed sections hold more than the limit of {MAX_EXPANDED_GIB} GiB"
            ));
        }
        let bytes = match header.ch_type(LE) {
            _ if !platform::IS_WHOLE => {
                return Err("a compressed section is not supported by the seed".into());
            }
            elf::ELFCOMPRESS_ZLIB => {
                miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, size as usize).ok()
            }
            elf::ELFCOMPRESS_ZSTD => expand_zstd(packed, size),
            other => return Err(format!("compression of type {} is not supported", other.0)),
        };
        Ok(bytes.filter(|bytes| bytes.len() as u64 == size).ok_or(MALFORMED)?)
    }
}

/// A section may have several frames.
fn expand_zstd(mut packed: &[u8], size: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while !packed.is_empty() && (bytes.len() as u64) < size {
        let frame = ruzstd::decoding::StreamingDecoder::new(&mut packed).ok()?;
        frame.take(size - bytes.len() as u64).read_to_end(&mut bytes).ok()?;
    }
    Some(bytes)
}
