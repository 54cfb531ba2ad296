//! An archive taken apart, with the files that a thin one names, and put together again with its index.

use elf::{ArchiveEntry, Verbatim};
use link::Linkable;

use crate::host::{self, Host};
use crate::options::folder;

pub struct Contents {
    pub members: Vec<Member>,
    pub is_thin: bool,
}

pub struct Member {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// The file that a thin archive means by a member's name.
pub fn member_path(archive: &str, name: &str) -> String {
    if name.starts_with('/') { name.into() } else { format!("{}{name}", folder(archive)) }
}

impl Contents {
    /// An empty file, as `mktemp` leaves, is an archive without members.
    pub fn read(path: &str, bytes: &[u8], host: &dyn Host) -> Result<Contents, String> {
        let is_thin = elf::is_thin_archive(bytes);
        let listed = match bytes {
            [] => Vec::new(),
            _ if !elf::is_archive(bytes) => return Err(format!("{path}: not an archive")),
            _ => elf::archive_members(path, bytes).map_err(|error| error.to_string())?,
        };
        let own = |link::Member { name, bytes }| {
            let file = member_path(path, &name);
            let read =
                || host.read(&file).map_err(|error| format!("{path}: {}", host::cannot_read(&file, &error)));
            Ok(Member { bytes: if is_thin { read()? } else { bytes.to_vec() }, name })
        };
        Ok(Contents { members: listed.into_iter().map(own).collect::<Result<_, String>>()?, is_thin })
    }

    /// In the form that the members' own system reads.
    pub fn write(&self) -> Result<Vec<u8>, String> {
        let is_apples = |member: &Member| macho::is_macho(&member.bytes);
        let written = if !self.is_thin && !self.members.is_empty() && self.members.iter().all(is_apples) {
            macho::write_archive(&Vec::from_iter(self.members.iter().map(|it| (&*it.name, &*it.bytes))))
        } else {
            let entries: Result<Vec<_>, _> = self.members.iter().map(Member::entry).collect();
            entries.and_then(|entries| elf::write_entries(&entries, self.is_thin))
        };
        written.map_err(|error| error.to_string())
    }
}

impl Member {
    fn entry(&self) -> Result<ArchiveEntry<'_>, link::Error> {
        let (name, bytes) = (self.name.clone(), &self.bytes[..]);
        let symbols = match bytes {
            _ if elf::is_elf(bytes) => Verbatim::read(name.clone(), bytes)?.defined_names().collect(),
            _ if backend_wasm::is_object(bytes) => {
                backend_wasm::Object::read(name.clone(), bytes)?.defined_names().collect()
            }
            _ if macho::is_macho(bytes) => {
                return Err(link::Error::new(format!(
                    "{name}: an archive of Mach-O objects can hold nothing else, and cannot be thin"
                )));
            }
            _ => Vec::new(),
        };
        Ok(ArchiveEntry { name, bytes, symbols })
    }
}
