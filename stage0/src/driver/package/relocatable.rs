//! `-r`: one object of the objects, and of what they need from the archives.

use elf::{Removal, Verbatim};

use crate::driver::context::Error;
use crate::driver::load::Loaded;
use crate::options::Options;

pub fn combine(options: &Options, files: &[Loaded]) -> Result<Vec<u8>, Error> {
    let (flags, mut objects, mut archives) = (&options.linking.flags, Vec::new(), Vec::new());
    for file in files {
        if !elf::is_archive(&file.bytes) {
            objects.push(Verbatim::read(file.name.clone(), &file.bytes)?);
            continue;
        }
        let archive = elf::read_archive(&file.name, &file.bytes, Verbatim::read)?.indexed(elf::is_elf)?;
        if file.mode.whole_archive { objects.extend(archive.into_objects()?) } else { archives.push(archive) }
    }
    link::load_members(&mut objects, &archives, flags.claims())?;
    let removal = match () {
        () if options.strip || flags.strips_locals => Removal::Locals,
        () if flags.strips_debug => Removal::Debug,
        () => Removal::Nothing,
    };
    Ok(elf::combine(objects, options.target, removal, flags.executable_stack)?)
}
