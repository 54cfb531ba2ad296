//! Makes one object of a module's and its runtime's, which shows only the names of the header.

use std::collections::BTreeMap;

use ir::System;
use link::{Binding, Object, Section, Symbol, SymbolKind};

use crate::driver::join::processor::V3_MARK;

/// `names` keeps those of the local symbols.
pub fn combine<'a>(
    mut objects: Vec<Object<'a>>,
    runtime: Object<'a>,
    prefix: &str,
    names: bool,
) -> Result<Object<'a>, link::Error> {
    objects.push(runtime);
    let start = format!("{prefix}_");
    let is_public = |name: &[u8]| name.starts_with(start.as_bytes()) || name == V3_MARK.as_bytes();
    let mut combined = link::combine(&objects, &is_public, names)?;
    bind_locally(&mut combined);
    if combined.target.system() == System::Macos {
        macho::use_libsystem_directly(&mut combined);
        // Apple's linkers want a record to name a function that they can move by itself. Its frames are found
        // by their pointers anyway.
        combined.pieces.pop_if(|piece| piece.section == Section::Unwind);
    }
    Ok(combined)
}

/// Makes the object's own uses of its public names go to local twins. In a shared library another file could
/// take such a name's place, so linkers refuse the distances to them that the function table holds.
fn bind_locally(object: &mut Object) {
    let mut twins = BTreeMap::new();
    for reloc in &mut object.relocs {
        let symbol = object.symbols[reloc.symbol as usize];
        if symbol.is_defined() && symbol.binding != Binding::Local {
            reloc.symbol = *twins.entry(reloc.symbol).or_insert_with(|| {
                object.symbols.push(Symbol::new(b"", SymbolKind::Other, Binding::Local, symbol.place));
                object.symbols.len() as u32 - 1
            });
        }
    }
}
