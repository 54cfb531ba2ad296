//! Reads and writes `ar` archives, whose members may be objects of any format.

use link::{Allowance, Archive, Error, Linkable, Member, Reader};
use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::ArchiveFile;

use crate::read::read_object;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&THIN_MAGIC)
}

/// Its index is empty if the file has none.
pub fn read_archive<'a, O>(
    name: &str,
    bytes: &'a [u8],
    read: Reader<'a, O>,
) -> Result<Archive<'a, O>, Error> {
    let malformed = |error: object::Error| Error::new(format!("{name}: malformed archive: {error}"));
    let file = ArchiveFile::parse(bytes).map_err(malformed)?;
    if file.is_thin() {
        return Err(Error::new(format!("{name}: thin archives are not supported")));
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
        archive.index.push((take(symbol.name())?, member as u32));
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
    let (mut body, mut long_names, mut offsets, mut symbols) =
        (Vec::new(), String::new(), Vec::new(), Vec::new());
    for &(name, bytes) in members {
        let object = read(name.into(), bytes)?;
        for symbol in object.defined_names() {
            offsets.push(body.len());
            symbols.extend(symbol.iter().chain(&[0]));
        }
        let name = name.replace(['/', '\n'], "_");
        if name.len() <= MAX_SHORT_NAME && name.is_ascii() {
            add_member(&mut body, &format!("{name}/"), bytes);
        } else {
            add_member(&mut body, &format!("/{}", long_names.len()), bytes);
            long_names += &format!("{name}/\n");
        }
    }
    let mut names = Vec::new();
    if !long_names.is_empty() {
        add_member(&mut names, "//", long_names.as_bytes());
    }
    let index_bytes = (4 + 4 * offsets.len() + symbols.len()).next_multiple_of(2);
    let start = MAGIC.len() + HEADER_BYTES + index_bytes + names.len();
    if start as u64 + body.len() as u64 > i32::MAX as u64 {
        return Err(Error::new("the archive would be larger than the limit of 2 GiB".into()));
    }
    let words = [offsets.len()].into_iter().chain(offsets.iter().map(|offset| start + offset));
    let mut index: Vec<u8> = words.flat_map(|word| (word as u32).to_be_bytes()).chain(symbols).collect();
    index.resize(index_bytes, 0);
    let mut file = MAGIC.to_vec();
    add_member(&mut file, "/", &index);
    Ok([file, names, body].concat())
}

fn add_member(file: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    file.extend(format!("{name:<16}{:<12}{:<6}{:<6}{MEMBER_MODE:<8}{:<10}`\n", 0, 0, 0, bytes.len()).bytes());
    file.extend_from_slice(bytes);
    file.resize(file.len().next_multiple_of(2), b'\n');
}
