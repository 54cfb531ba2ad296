//! The ad-hoc signature, without which arm64 runs nothing, and the UUID. Both are hashes of the file.

use object::macho;
use object::write::macho::{CodeDirectory, CodeSignatureEncoder};
use sha2::{Digest, Sha256};

/// The bytes under each hash, whatever the size of the machine's pages.
const BLOCK: usize = 4096;
const HASH_BYTES: u32 = 32;
/// The output does not depend on its file's name.
const IDENTIFIER: &[u8] = b"a.out\0";
const VERSION: macho::CsVersion = macho::CS_SUPPORTSEXECSEG;
pub(crate) const UUID_BYTES: usize = 16;

fn directory_offset() -> u32 {
    CodeSignatureEncoder.super_blob_size() + CodeSignatureEncoder.blob_index_size()
}

fn hash_offset() -> u32 {
    CodeSignatureEncoder.code_directory_size(VERSION) + IDENTIFIER.len() as u32
}

/// The size of the signature of a file that has `signed` bytes before it.
pub(crate) fn size(signed: u32) -> u32 {
    directory_offset() + hash_offset() + HASH_BYTES * signed.div_ceil(BLOCK as u32)
}

/// Fills in the UUID at `uuid_at`, which lies in the first block, and appends the signature.
pub(crate) fn sign(file: &mut Vec<u8>, uuid_at: usize, text_size: u64) {
    let mut hashes: Vec<[u8; HASH_BYTES as usize]> =
        file.chunks(BLOCK).map(|block| Sha256::digest(block).into()).collect();
    let uuid = &mut file[uuid_at..][..UUID_BYTES];
    uuid.copy_from_slice(&Sha256::digest(hashes.as_flattened())[..UUID_BYTES]);
    // The version and variant of a UUID that is made by hashing.
    uuid[6] = uuid[6] & 0x0f | 0x30;
    uuid[8] = uuid[8] & 0x3f | 0x80;
    hashes[0] = Sha256::digest(&file[..BLOCK]).into();

    let (encoder, signed) = (CodeSignatureEncoder, file.len() as u32);
    let directory = CodeDirectory {
        length: size(signed) - directory_offset(),
        version: VERSION,
        flags: macho::CS_ADHOC | macho::CS_LINKER_SIGNED,
        hash_offset: hash_offset(),
        ident_offset: encoder.code_directory_size(VERSION),
        n_special_slots: 0,
        n_code_slots: hashes.len() as u32,
        code_limit: signed.into(),
        hash_size: HASH_BYTES as u8,
        hash_type: macho::CS_HASHTYPE_SHA256,
        platform: 0,
        page_size: BLOCK.ilog2() as u8,
        scatter_offset: 0,
        team_offset: 0,
        exec_seg_base: 0,
        exec_seg_limit: text_size,
        exec_seg_flags: macho::CS_EXECSEG_MAIN_BINARY,
    };
    encoder.signature_super_blob(file, size(signed), 1);
    encoder.blob_index(file, macho::CSSLOT_CODEDIRECTORY, directory_offset());
    encoder.code_directory(file, &directory);
    file.extend_from_slice(IDENTIFIER);
    file.extend_from_slice(hashes.as_flattened());
}
