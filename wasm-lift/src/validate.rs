//! Checks bodies without lifting them, for a caller that will lift only some.

use std::ops::Range;

use crate::decode::{Decoder, Storage};
use crate::sections::Sections;

pub fn bodies(sections: &Sections, bodies: Range<usize>) -> wasmparser::Result<()> {
    let (mut storage, mut locals) = (Storage::default(), Vec::new());
    for body in bodies {
        let (mut decoder, mut reader) = Decoder::new(sections, body, storage, &mut locals)?;
        while decoder.next(&mut reader)?.is_some() {}
        storage = decoder.into_storage();
    }
    Ok(())
}
