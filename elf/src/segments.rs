//! Reads a static executable as the kernel would, for a caller that puts it into its own process.

use link::Access;
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{LittleEndian as LE, elf};

/// It starts on a page, and what `bytes` do not cover is zero.
pub struct Loadable<'a> {
    pub address: u64,
    pub size: u64,
    pub access: Access,
    pub bytes: &'a [u8],
}

/// The entry point and the segments, unless the file is damaged.
pub fn loadables(bytes: &[u8]) -> Option<(u64, Vec<Loadable<'_>>)> {
    let file = ElfFile64::<LE>::parse(bytes).ok()?;
    let segment = |header: &elf::ProgramHeader64<LE>| {
        let before = header.p_vaddr(LE).checked_rem(header.p_align(LE))?;
        let (offset, flags) = (header.p_offset(LE), header.p_flags(LE));
        Some(Loadable {
            address: header.p_vaddr(LE) - before,
            size: before + header.p_memsz(LE),
            access: match flags {
                _ if flags.contains(elf::PF_X) => Access::Execute,
                _ if flags.contains(elf::PF_W) => Access::Write,
                _ => Access::Read,
            },
            bytes: bytes
                .get(offset.checked_sub(before)? as usize..(offset + header.p_filesz(LE)) as usize)?,
        })
    };
    let loaded = file.elf_program_headers().iter().filter(|header| header.p_type(LE) == elf::PT_LOAD);
    Some((file.elf_header().e_entry(LE), loaded.map(segment).collect::<Option<_>>()?))
}
