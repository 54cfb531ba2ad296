//! A seed's start function, which puts the constant data in place that `pack-seed/main.rs` has packed.

mod packed;

use std::io::Read;
use std::{ptr, slice};

// SAFETY: nothing else defines the name.
#[unsafe(no_mangle)]
extern "C" fn unpack() {
    let header = ptr::with_exposed_provenance::<packed::Header>(packed::ADDRESS);
    // SAFETY: the packer has put the header and the stream there, and nothing refers to the data yet.
    let (stream, data) = unsafe {
        let [address, length, stream_length] = header.read().map(|word| word as usize);
        let data = slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(address), length);
        (slice::from_raw_parts(header.add(1).cast::<u8>(), stream_length), data)
    };
    let reader = lzma_rust2::LzmaReader::new_mem_limit(stream, u32::MAX, None);
    reader.and_then(|mut reader| reader.read_exact(data)).expect("the packer wrote the stream");
}
