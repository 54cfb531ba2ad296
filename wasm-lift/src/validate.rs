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
        let code = sections.bodies[body].as_bytes();
        loop {
            // None of the common operators is a tail call.
            let rest = &code[code.len() - reader.bytes_remaining()..];
            if decoder.next_if_common(&mut reader, rest)?.is_some() {
                continue;
            }
            let Some(op) = decoder.next(&mut reader)? else { break };
            use StackOp::{Call, CallIndirect, CallRef};
            let (Call(_, returns) | CallRef(_, returns) | CallIndirect(_, _, returns)) = op else { continue };
            has_tail_call |= returns == Returns::ToCaller;
        }
        storage = decoder.into_storage();
    }
    Ok(has_tail_call)
}
