//! ELF for x86-64 and AArch64: reads and writes objects, archives and shared libraries, and writes executables.

mod archive;
mod compression;
mod declared;
mod definition;
mod dynamic;
mod executable;
mod flags;
mod indirect;
mod init;
mod machine;
mod map;
mod notes;
mod read;
mod relocatable;
mod script;
mod segments;
mod shared;
mod tables;
mod unwind;
mod verbatim;
mod versions;

use link::{Error, Input};

pub use archive::{
    ArchiveEntry, archive_members, is_archive, is_thin_archive, read_archive, write_archive,
    write_archive_of, write_entries,
};
pub use compression::Compression;
pub use declared::{declared_piece, is_named};
pub use definition::{Definition, parse_number};
pub use dynamic::{DynamicOptions, Symbolic, write_dynamic};
pub use executable::{Linked, Options, write_executable};
pub use flags::Flags;
pub use notes::BuildId;
pub use relocatable::{OutputSection, closing_directives, output_sections, write_object};
pub use script::{Script, ScriptInput, VersionScript, read_script};
pub use segments::{Loadable, loadables};
pub use shared::{SharedLibraries, is_shared_library};
pub use verbatim::{Listed, Removal, Stripping, Verbatim, combine, list_symbols, strip};

/// Whether a file starts as an ELF file or an archive does.
pub fn is_linkable(bytes: &[u8]) -> bool {
    is_elf(bytes) || is_archive(bytes)
}

/// Whether it is an executable or a shared library.
pub fn is_linked(bytes: &[u8]) -> bool {
    is_elf(bytes) && bytes.get(16..18) != Some(&object::elf::ET_REL.0.to_le_bytes())
}

pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::elf::ELFMAG)
}

/// Reads an object or an archive. `name` is the file as messages should name it.
pub fn read(name: String, bytes: &[u8]) -> Result<Input<'_>, Error> {
    if is_archive(bytes) {
        read_archive(&name, bytes, read::read_object)?.indexed(is_elf).map(Input::Archive)
    } else {
        read::read_object(name, bytes).map(Input::Object)
    }
}
