//! Mach-O for x86-64 and AArch64: reads objects, and writes objects, archives and signed executables.
//!
//! In a file each name of C has an underscore in front. It is dropped on reading and added on writing, so
//! the rest of bootlift never sees it.

mod alignment;
mod archive;
mod commands;
mod executable;
mod fixups;
mod read;
mod relocatable;
mod relocations;
mod signature;
mod symbols;
mod thread_local;
mod unwind;

pub use archive::write_archive;
pub use commands::OsVersion;
pub use executable::{Options, use_libsystem_directly, write_executable};
pub use read::{adopt_archive, is_macho, read_object};
pub use relocatable::write_object;
