//! ELF for x86-64 and AArch64: reads objects and archives, and writes objects and static executables.

mod archive;
mod executable;
mod machine;
mod read;
mod relocatable;
mod tables;

use link::{Error, Input};

pub use executable::{Options, write_executable};
pub use relocatable::write_object;

/// Whether a file starts as an ELF file or an archive does.
pub fn is_linkable(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::elf::ELFMAG) || archive::is_archive(bytes)
}

/// Reads an object or an archive. `name` is the file as messages should name it.
pub fn read(name: String, bytes: &[u8]) -> Result<Input<'_>, Error> {
    if archive::is_archive(bytes) {
        archive::read_archive(&name, bytes).map(Input::Archive)
    } else {
        read::read_object(name, bytes).map(Input::Object)
    }
}
