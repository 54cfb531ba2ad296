//! Reads `ar` archives of ELF objects.

use link::{Archive, Error, Member};
use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::ArchiveFile;

use crate::read::read_object;

pub(crate) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&THIN_MAGIC)
}

pub(crate) fn read_archive<'a>(name: &str, bytes: &'a [u8]) -> Result<Archive<'a>, Error> {
    let malformed = |error: object::Error| Error::new(format!("{name}: malformed archive: {error}"));
    let file = ArchiveFile::parse(bytes).map_err(malformed)?;
    if file.is_thin() {
        return Err(Error::new(format!("{name}: thin archives are not supported")));
    }
    let mut archive = Archive { members: Vec::new(), index: Vec::new(), read: read_object };
    let mut offsets = Vec::new();
    for member in file.members() {
        let member = member.map_err(malformed)?;
        let name = format!("{name}({})", String::from_utf8_lossy(member.name()).escape_debug());
        archive.members.push(Member { name, bytes: member.data(bytes).map_err(malformed)? });
        offsets.push(member.file_range().0);
    }
    let Some(symbols) = file.symbols().map_err(malformed)? else { return index_members(archive) };
    for symbol in symbols {
        let symbol = symbol.map_err(malformed)?;
        let offset = file.member(symbol.offset()).map_err(malformed)?.file_range().0;
        let member = offsets.binary_search(&offset).map_err(|_| {
            Error::new(format!("{name}: malformed archive: its index names a member at offset {offset}"))
        })?;
        archive.index.push((symbol.name(), member as u32));
    }
    Ok(archive)
}

/// Does what `ranlib` would have done.
fn index_members(mut archive: Archive<'_>) -> Result<Archive<'_>, Error> {
    for (number, member) in archive.members.iter().enumerate() {
        if member.bytes.starts_with(&object::elf::ELFMAG) {
            let object = read_object(member.name.clone(), member.bytes)?;
            let defined = object.globals().filter(|symbol| symbol.is_defined());
            archive.index.extend(defined.map(|symbol| (symbol.name, number as u32)));
        }
    }
    Ok(archive)
}
