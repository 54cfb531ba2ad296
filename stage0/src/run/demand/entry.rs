//! What the cache keeps of a run: the regions of its [`Image`].
//!
//! An entry is a header and then each region from the start of a page, so that the next run maps them and reads only
//! what it touches.

use std::fs::File;
use std::io;
use std::ops::Range;

use link::Access;
use memmap2::Mmap;

use super::image::Image;
use crate::host::cache_folder;
use crate::host::guest::{Contents, PAGE, Region};
use crate::run::fields::{put, put_number, take, take_number};

const ACCESSES: [Access; 3] = [Access::Read, Access::Execute, Access::Write];

/// Of the compile that made the executable.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// What it asked of the host.
    pub record: &'a [u8],
    pub messages: &'a str,
}

pub struct Entry {
    file: File,
    map: Mmap,
}

pub fn save(key: &[u8], origin: Origin, image: &Image) {
    let mut header = Vec::new();
    put(&mut header, origin.record);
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
    cache_folder::write(key, &padded.collect::<Vec<_>>());
}

impl Entry {
    pub fn find(key: &[u8]) -> Option<Entry> {
        cache_folder::map(key).map(|(file, map)| Entry { file, map })
    }

    pub fn origin(&self) -> Option<Origin<'_>> {
        Some(self.read()?.0)
    }

    pub fn image(&self) -> io::Result<Image> {
        let mut image = Image::default();
        for (region, range) in self.read().ok_or(io::ErrorKind::InvalidData)?.1 {
            image.add(region, Contents::Mapped(&self.file, range))?;
        }
        Ok(image)
    }

    fn read(&self) -> Option<(Origin<'_>, Vec<(Region, Range<usize>)>)> {
        let mut rest = &self.map[..];
        let header = &mut take(&mut rest)?;
        let mut end = (self.map.len() - rest.len()).next_multiple_of(PAGE);
        let mut next_part = |length: usize| {
            let start = end;
            end = start.checked_add(length.checked_next_multiple_of(PAGE)?)?;
            (end <= self.map.len()).then_some(start..end)
        };
        let (record, messages) = (take(header)?, str::from_utf8(take(header)?).ok()?);
        let mut regions = Vec::new();
        while !header.is_empty() {
            let range = next_part(take_number(header)?)?;
            let (address, size) = (take_number(header)?, take_number(header)?);
            regions.push((Region { address, size, access: *ACCESSES.get(take_number(header)?)? }, range));
        }
        Some((Origin { record, messages }, regions))
    }
}
