//! Writes an archive in the BSD form that Apple's tools read.

use link::{Error, Linkable};
use object::archive::MAGIC;

use crate::read::read_object;

const HEADER_BYTES: usize = 60;
/// Apple's linker wants each object on such a boundary.
const ALIGN: usize = 8;
const INDEX: &str = "__.SYMDEF";

/// Writes objects, each with its file's name, behind the index that `ranlib` would add.
pub fn write_archive(members: &[(&str, &[u8])]) -> Result<Vec<u8>, Error> {
    let (mut body, mut entries, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for &(name, bytes) in members {
        for symbol in read_object(name.into(), bytes)?.defined_names() {
            entries.push((names.len(), body.len()));
            names.extend([b"_", symbol, b"\0"].concat());
        }
        add_member(&mut body, name, bytes);
    }
    names.resize(names.len().next_multiple_of(ALIGN), 0);

    let index = |start: usize| -> Vec<u8> {
        let pairs = entries.iter().flat_map(|&(name, member)| [name, start + member]);
        let words = [entries.len() * 2 * size_of::<u32>()].into_iter().chain(pairs).chain([names.len()]);
        let table: Vec<_> = words.flat_map(|word| (word as u32).to_le_bytes()).chain(names.clone()).collect();
        let mut file = MAGIC.to_vec();
        add_member(&mut file, INDEX, &table);
        file
    };
    // The index has the same size wherever the members start.
    let start = index(0).len();
    if start as u64 + body.len() as u64 > i32::MAX as u64 {
        return Err(Error::new("the archive would be larger than the limit of 2 GiB".into()));
    }
    Ok([index(start), body].concat())
}

/// The name follows the header, and the size counts it and all padding. There is no date and no owner.
fn add_member(file: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    let name_bytes = (HEADER_BYTES + name.len()).next_multiple_of(ALIGN) - HEADER_BYTES;
    let (start, size) = (file.len() + HEADER_BYTES, name_bytes + bytes.len().next_multiple_of(ALIGN));
    file.extend(format!("#1/{name_bytes:<13}{:<12}{:<6}{:<6}{:<8}{size:<10}`\n{name}", 0, 0, 0, 644).bytes());
    file.resize(start + name_bytes, 0);
    file.extend_from_slice(bytes);
    file.resize(start + size, b'\n');
}
