//! Reads and writes `ar` archives, whose members may be objects of any format.

use link::{Allowance, Archive, Error, Linkable, Member, Reader};
use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::{ArchiveFile, ArchiveMember};

use crate::read::read_object;
use crate::versions::default_version;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&THIN_MAGIC)
}

/// Whether its members are files of their own, which it only names.
pub fn is_thin_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&THIN_MAGIC)
}

fn malformed(name: &str, error: object::Error) -> Error {
    Error::new(format!("{name}: malformed archive: {error}"))
}

/// Each member under its own name. Those of a thin archive have no bytes.
pub fn archive_members<'a>(name: &str, bytes: &'a [u8]) -> Result<Vec<Member<'a>>, Error> {
    let (file, allowance) =
        (ArchiveFile::parse(bytes).map_err(|it| malformed(name, it))?, Allowance::for_file(bytes));
    let read = |member: object::Result<ArchiveMember<'a>>| {
        let member = member.map_err(|error| malformed(name, error))?;
        let own = allowance
            .take(member.name())
            .and_then(|own| Ok(str::from_utf8(own).map_err(|_| "a member's name is not UTF-8")?));
        let own = own.map_err(|problem| Error::new(format!("{name}: {problem}")))?;
        Ok(Member { name: own.into(), bytes: member.data(bytes).map_err(|error| malformed(name, error))? })
    };
    file.members().map(read).collect()
}

/// Its index is empty if the file has none.
pub fn read_archive<'a, O>(
    name: &str,
    bytes: &'a [u8],
    read: Reader<'a, O>,
) -> Result<Archive<'a, O>, Error> {
    let malformed = |error| malformed(name, error);
    let file = ArchiveFile::parse(bytes).map_err(malformed)?;
    if file.is_thin() {
        return Err(Error::new(format!("{name}: the members of a thin archive are not in it")));
    }
    let mut archive = Archive { members: Vec::new(), index: Vec::new(), read };
    let (mut offsets, allowance) = (Vec::new(), Allowance::for_file(bytes));
    let take = |text| allowance.take(text).map_err(|problem| Error::new(format!("{name}: {problem}")));
    for member in file.members() {
        let member = member.map_err(malformed)?;
        let name = format!("{name}({})", String::from_utf8_lossy(take(member.name())?).escape_debug());
        archive.members.push(Member { name, bytes: member.data(bytes).map_err(malformed)? });
        offsets.push(member.file_range().0);
    }
    for symbol in file.symbols().map_err(malformed)?.into_iter().flatten() {
        let symbol = symbol.map_err(malformed)?;
        let offset = file.member(symbol.offset()).map_err(malformed)?.file_range().0;
        let member = offsets.binary_search(&offset).map_err(|_| {
            Error::new(format!("{name}: malformed archive: its index names a member at offset {offset}"))
        })?;
        let symbol = take(symbol.name())?;
        let names = [symbol].into_iter().chain(default_version(symbol).map(|(plain, _)| plain));
        archive.index.extend(names.map(|name| (name, member as u32)));
    }
    Ok(archive)
}

/// A member's header, less its name and size, says the same for every file: no date, no owner, and this mode.
const MEMBER_MODE: &str = "644";
const HEADER_BYTES: usize = 60;
/// With its final slash, a longer name does not fit the header.
const MAX_SHORT_NAME: usize = 15;

/// Writes an archive of objects, each with its file's name, and the index that `ranlib` would add.
pub fn write_archive(members: &[(&str, &[u8])]) -> Result<Vec<u8>, Error> {
    write_archive_of(members, read_object)
}

/// The same for objects of any format that `read` knows.
pub fn write_archive_of<'a, O: Linkable<'a>>(
    members: &[(&str, &'a [u8])],
    read: Reader<'a, O>,
) -> Result<Vec<u8>, Error> {
    let entry = |&(name, bytes): &(&str, &'a [u8])| {
        let symbols = read(name.into(), bytes)?.defined_names().collect();
        Ok(ArchiveEntry { name: name.replace(['/', '\n'], "_"), bytes, symbols })
    };
    write_entries(&members.iter().map(entry).collect::<Result<Vec<_>, Error>>()?, false)
}

/// A member, and the names that the index lists for it.
pub struct ArchiveEntry<'a> {
    /// It has no line break.
    pub name: String,
    pub bytes: &'a [u8],
    pub symbols: Vec<&'a [u8]>,
}

/// In a thin archive the names are paths from its own folder, and the bytes are left out.
pub fn write_entries(entries: &[ArchiveEntry<'_>], is_thin: bool) -> Result<Vec<u8>, Error> {
    let (mut body, mut long_names, mut offsets, mut symbols) =
        (Vec::new(), String::new(), Vec::new(), Vec::new());
    for ArchiveEntry { name, bytes, symbols: defined } in entries {
        for symbol in defined {
            offsets.push(body.len());
            symbols.extend(symbol.iter().chain(&[0]));
        }
        let is_short = name.len() <= MAX_SHORT_NAME && name.is_ascii() && !name.contains('/') && !is_thin;
        let field = if is_short { format!("{name}/") } else { format!("/{}", long_names.len()) };
        long_names.extend((!is_short).then(|| format!("{name}/\n")));
        if is_thin {
            add_header(&mut body, &field, bytes.len())
        } else {
            add_member(&mut body, &field, bytes)
        }
    }
    let mut names = Vec::new();
    if !long_names.is_empty() {
        add_member(&mut names, "//", long_names.as_bytes());
    }
    let index_bytes = (4 + 4 * offsets.len() + symbols.len()).next_multiple_of(2);
    let index_size = if entries.is_empty() { 0 } else { HEADER_BYTES + index_bytes };
    let start = MAGIC.len() + index_size + names.len();
    if start as u64 + body.len() as u64 > i32::MAX as u64 {
        return Err(Error::new("the archive would be larger than the limit of 2 GiB".into()));
    }
    let words = [offsets.len()].into_iter().chain(offsets.iter().map(|offset| start + offset));
    let mut index: Vec<u8> = words.flat_map(|word| (word as u32).to_be_bytes()).chain(symbols).collect();
    index.resize(index_bytes, 0);
    let mut file = if is_thin { THIN_MAGIC } else { MAGIC }.to_vec();
    if index_size > 0 {
        add_member(&mut file, "/", &index);
    }
    Ok([file, names, body].concat())
}

fn add_header(file: &mut Vec<u8>, name: &str, size: usize) {
    file.extend(format!("{name:<16}{:<12}{:<6}{:<6}{MEMBER_MODE:<8}{size:<10}`\n", 0, 0, 0).bytes());
}

fn add_member(file: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    add_header(file, name, bytes.len());
    file.extend_from_slice(bytes);
    file.resize(file.len().next_multiple_of(2), b'\n');
}
