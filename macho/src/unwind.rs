//! Says whether an executable needs unwind tables: only libSystem's unwinder reads them.

use link::{Error, Object, Section, Unwinding};

const UNWINDER: [&[u8]; 2] = [b"libSystem$_Unwind_", b"libSystem$unw_"];

pub(crate) fn reader(objects: &[Object<'_>]) -> Result<Unwinding, Error> {
    let mut symbols = objects.iter().flat_map(|object| &object.symbols);
    if !symbols.any(|symbol| UNWINDER.iter().any(|start| symbol.name.starts_with(start))) {
        return Ok(Unwinding::Nobody);
    }
    let has = |object: &Object<'_>, section| object.pieces.iter().any(|piece| piece.section == section);
    match objects.iter().find(|object| has(object, Section::Text) && !has(object, Section::Unwind)) {
        None => Ok(Unwinding::Program),
        Some(Object { name, .. }) => Err(Error::new(format!(
            "{name}: the program uses libSystem's unwinder, which can pass only through code from C sources"
        ))),
    }
}
