//! Checks bodies without lifting them.

use std::ops::Range;

use wasmparser::FuncValidatorAllocations;

use crate::decode::body_validator;
use crate::sections::Sections;

pub fn bodies(sections: &Sections, bodies: Range<usize>) -> wasmparser::Result<()> {
    let mut storage = FuncValidatorAllocations::default();
    for body in bodies {
        let mut validator = body_validator(sections, body, storage);
        validator.validate(&sections.bodies[body])?;
        storage = validator.into_allocations();
    }
    Ok(())
}
