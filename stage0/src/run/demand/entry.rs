//! What the cache keeps of a run: the regions of its [`Image`].
//!
//! An entry is a header and then each region from the start of a page, so that the next run maps them and reads only
//! what it touches.

use link::Access;

use super::image::Image;
use super::layout::CODE;
use crate::host::guest::{Contents, PAGE, Region};
use crate::host::{Host, cache_folder};
use crate::run::fields::{put, put_number, take, take_number};
use crate::run::recorder::still_holds;

const ACCESSES: [Access; 4] = [Access::Read, Access::Execute, Access::Relocate, Access::Write];

/// Of the compile that made the executable.
pub struct Origin {
    /// What it asked of the host.
    pub record: Vec<u8>,
    pub messages: String,
}

/// The entry is of no use without the module's copy, so the cache must have room for both.
pub fn save(key: &[u8], origin: &Origin, image: &Image, module_size: usize) {
    let mut header = Vec::new();
    put(&mut header, &origin.record);
    put(&mut header, origin.messages.as_bytes());
    let mut parts = Vec::new();
    for (Region { address, size, access }, bytes) in image.contents() {
        let access = ACCESSES.iter().position(|&it| it == access).expect("all are listed");
        [bytes.len(), address, size, access].into_iter().for_each(|number| put_number(&mut header, number));
        parts.push(bytes);
    }
    let mut first = Vec::new();
    put(&mut first, &header);
    let zeros = vec![0; PAGE];
    let padded = [&first[..]]
        .into_iter()
        .chain(parts)
        .flat_map(|part| [part, &zeros[..part.len().next_multiple_of(PAGE) - part.len()]]);
    let parts: Vec<_> = padded.collect();
    if (module_size + parts.iter().map(|part| part.len()).sum::<usize>()) as u64 <= cache_folder::limit() {
        cache_folder::write(key, &parts);
    }
}

pub fn load(key: &[u8], host: &dyn Host) -> Option<(Origin, Image)> {
    let (file, map) = cache_folder::map(key)?;
    let mut rest = &map[..];
    let header = &mut take(&mut rest)?;
    let record = take(header).filter(|record| still_holds(record, host))?.into();
    let messages = str::from_utf8(take(header)?).ok()?.into();
    let (mut image, mut start) = (Image::default(), (map.len() - rest.len()).next_multiple_of(PAGE));
    while !header.is_empty() {
        let end = (start + take_number(header)?).next_multiple_of(PAGE);
        let (address, size) = (take_number(header)?, take_number(header)?);
        let region = Region { address, size, access: *ACCESSES.get(take_number(header)?)? };
        map.get(start..end)?;
        image.add(region, Contents::Mapped(&file, start..end)).ok()?;
        start = end;
    }
    // A system that will not let code change must say so before the program starts.
    image.memory.write(CODE, &[]).ok()?;
    Some((Origin { record, messages }, image))
}
