//! GNU's notes: the build ID, and the property that says which of x86-64's checks of control flow the code passes.

use std::borrow::Cow;

use link::{Extent, Piece, Section};
use object::elf;
use sha2::{Digest, Sha256};

pub(crate) const PROPERTIES: &str = ".note.gnu.property";
pub(crate) const BUILD_ID: &str = ".note.gnu.build-id";
/// The sizes of the name and the contents, the type, and the name.
const HEADER_BYTES: usize = 16;
const OWNER: &[u8; 4] = b"GNU\0";
const PROPERTY_ALIGN: usize = 8;

/// What identifies a build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildId {
    /// So many bytes of the file's SHA-256.
    Hash(usize),
    Given(Vec<u8>),
}

fn note(section: Section, kind: elf::NoteType, contents: &[u8], align: usize) -> Piece<'static> {
    let header = [OWNER.len() as u32, contents.len() as u32, kind.0].map(u32::to_le_bytes);
    let mut bytes = [header.as_flattened(), OWNER, contents].concat();
    bytes.resize(bytes.len().next_multiple_of(align), 0);
    let size = bytes.len() as u64;
    Piece::new(section, Cow::Owned(bytes), size, align as u32)
}

impl BuildId {
    pub(crate) fn piece(&self) -> Piece<'static> {
        let contents = match self {
            BuildId::Hash(length) => &vec![0; *length],
            BuildId::Given(bytes) => bytes,
        };
        note(Section::BuildId, elf::NT_GNU_BUILD_ID, contents, 4)
    }

    /// Completes the note at `extent` of a file that is otherwise finished.
    pub(crate) fn fill(&self, file: &mut [u8], extent: Extent) {
        if let BuildId::Hash(length) = *self {
            let hash = Sha256::digest(&*file);
            file[extent.offset as usize + HEADER_BYTES..][..length].copy_from_slice(&hash[..length]);
        }
    }
}

pub(crate) fn properties(checks: u32) -> Option<Piece<'static>> {
    let property = [elf::GNU_PROPERTY_X86_FEATURE_1_AND.0, 4, checks, 0].map(u32::to_le_bytes);
    (checks != 0).then(|| {
        note(Section::Properties, elf::NT_GNU_PROPERTY_TYPE_0, property.as_flattened(), PROPERTY_ALIGN)
    })
}

/// The checks that an x86-64 object's section of properties claims.
pub(crate) fn claimed_checks(section: &[u8]) -> object::Result<u32> {
    let endian = object::LittleEndian;
    let mut notes =
        object::read::elf::NoteIterator::<crate::read::Header>::new(endian, PROPERTY_ALIGN as u64, section)?;
    let mut checks = 0;
    while let Some(note) = notes.next()? {
        for property in note.gnu_properties(endian).into_iter().flatten() {
            let property = property?;
            if property.pr_type() == elf::GNU_PROPERTY_X86_FEATURE_1_AND {
                checks |= property.data_u32(endian)?;
            }
        }
    }
    Ok(checks & link::ALL_CHECKS)
}
