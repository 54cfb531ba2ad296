//! Checks bodies without lifting them.

use std::ops::Range;

use crate::decode::{Decoder, Storage};
use crate::sections::Sections;
use crate::stack::{Returns, StackOp};

/// Also tells whether any has a tail call.
pub fn bodies(sections: &Sections, bodies: Range<usize>) -> wasmparser::Result<bool> {
    let (mut storage, mut locals, mut has_tail_call) = (Storage::default(), Vec::new(), false);
    for body in bodies {
        let (mut decoder, mut reader) = Decoder::new(sections, body, storage, &mut locals)?;
        while let Some(op) = decoder.next(&mut reader)? {
            use StackOp::{Call, CallIndirect, CallRef};
            let (Call(_, returns) | CallRef(_, returns) | CallIndirect(_, _, returns)) = op else { continue };
            has_tail_call |= returns == Returns::ToCaller;
        }
        storage = decoder.into_storage();
    }
    Ok(has_tail_call)
}
