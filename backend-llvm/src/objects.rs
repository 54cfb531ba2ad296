//! Makes one object of those that LLVM has made of a program's parts.

use ir::Decls;
use link::{Binding, Object};

use crate::{Names, unwind};

/// One part, as LLVM wrote it.
pub struct Compiled {
    pub bytes: Vec<u8>,
    pub names: Names,
}

/// `objects` were read from `parts`. Internal symbols get their own names again, and are all local.
pub fn join<'a>(
    decls: &'a Decls,
    parts: &[Compiled],
    objects: Vec<Object<'a>>,
) -> Result<Object<'a>, String> {
    let mut frames = Vec::new();
    for (part, object) in parts.iter().zip(&objects).filter(|_| decls.unwinds) {
        frames.push(unwind::functions(&part.bytes, object)?);
    }
    let mut internal = Vec::new();
    for (nth, (part, object)) in parts.iter().zip(&objects).enumerate() {
        for (index, symbol) in object.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_defined()) {
            let sym = str::from_utf8(symbol.name).ok().and_then(|name| part.names.internal(name));
            internal.extend(sym.map(|sym| (nth, index, sym)));
        }
    }
    let (mut whole, numbers) = link::concatenate(objects);
    for (nth, index, sym) in internal {
        let symbol = &mut whole.symbols[numbers[nth][index] as usize];
        (symbol.name, symbol.binding, symbol.hidden) = (decls[sym].name.as_bytes(), Binding::Local, false);
    }
    if decls.unwinds {
        let renumbered = frames.into_iter().zip(&numbers).flat_map(|(functions, numbers)| {
            functions.into_iter().map(|it| unwind::Function { symbol: numbers[it.symbol as usize], ..it })
        });
        unwind::add_table(renumbered.collect(), &mut whole);
    }
    Ok(whole)
}
