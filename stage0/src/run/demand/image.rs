//! A program in memory: the executable's segments, and the three regions of the [layout](super::layout).
//!
//! All that is known of what has been compiled lies in that memory, so to keep a run's work is to keep its regions.

use std::io;

use link::Access;

use super::layout::{self, BOOKS, BOOKS_BYTES, BOOKS_END, CODE, CODE_BYTES, CODE_END, Layout, SWITCH, WORD};
use super::stubs;
use crate::driver::on_demand::WORD_BYTES;
use crate::host::guest::{Contents, Memory, PAGE, Region};

#[derive(Default)]
pub struct Image {
    pub memory: Memory,
    /// For each region that the guest may write, what it held at first.
    variables: Vec<(usize, Vec<u8>)>,
}

impl Image {
    /// With no body compiled yet.
    pub fn new(executable: &[u8], layout: Layout) -> io::Result<Image> {
        let (directory, segments) = elf::loadables(executable).expect("the linker has just written it");
        let mut image = Image::default();
        for elf::Loadable { address, size, access, bytes } in segments {
            let region = Region { address: address as usize, size: size as usize, access };
            image.add(region, Contents::Bytes(bytes))?;
        }
        let stubs = stubs::all(layout);
        let region = |address, size, access| Region { address, size, access };
        image.add(region(SWITCH, PAGE, Access::Write), Contents::Bytes(&[]))?;
        image.add(region(CODE, CODE_BYTES, Access::Execute), Contents::Bytes(&stubs))?;
        image.add(region(BOOKS, BOOKS_BYTES, Access::Write), Contents::Bytes(&[]))?;
        image.set(layout::BODY_COUNT, layout.bodies);
        image.set(layout::DIRECTORY, directory as usize);
        image.set(CODE_END, CODE + stubs.len());
        image.set(BOOKS_END, layout.function_entry(layout.bodies));
        Ok(image)
    }

    pub fn add(&mut self, region: Region, contents: Contents) -> io::Result<()> {
        let length = match &contents {
            Contents::Bytes(bytes) => bytes.len(),
            Contents::Mapped(_, range) => range.len(),
        };
        self.memory.add(region, contents)?;
        if region.access == Access::Write && region.address != BOOKS {
            let first = self.memory.bytes(region.address..region.address + length);
            self.variables.push((region.address, first.to_vec()));
        }
        Ok(())
    }

    /// Each region with what another run should find in it.
    pub fn contents(&self) -> impl Iterator<Item = (Region, &[u8])> {
        self.memory.regions().iter().map(|&region| {
            let end = match region.address {
                CODE => self.get(CODE_END),
                BOOKS => self.get(BOOKS_END),
                _ => region.address + region.size,
            };
            let first = self.variables.iter().find(|(address, _)| *address == region.address);
            (region, first.map_or_else(|| self.memory.bytes(region.address..end), |(_, bytes)| bytes))
        })
    }

    pub fn layout(&self) -> Layout {
        Layout { bodies: self.get(layout::BODY_COUNT) }
    }

    /// The address in a word of the executable's directory.
    pub fn listed(&self, word: usize) -> usize {
        self.get(self.get(layout::DIRECTORY) + WORD_BYTES * word)
    }

    /// The 32 bits at an address.
    pub fn get(&self, address: usize) -> usize {
        u32::from_le_bytes(self.memory.bytes(address..address + WORD).try_into().expect("it is a word"))
            as usize
    }

    pub fn set(&mut self, address: usize, value: usize) {
        self.put(address, &(value as u32).to_le_bytes());
    }

    /// Only where the memory is writable as it is.
    pub fn put(&mut self, address: usize, bytes: &[u8]) {
        self.memory.write(address, bytes).expect("no protection has to change");
    }
}
