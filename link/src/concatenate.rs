//! Makes one object of the parts of a program that were compiled apart. Every piece stays as it is.

use rustc_hash::FxHashMap;

use crate::{Binding, Linkable, Object, Piece, Place, Reloc, Symbol};

/// The symbols of a name become one, by the strongest claim. Also gives the new number of each symbol of each object.
pub fn concatenate<'a>(objects: Vec<Object<'a>>) -> (Object<'a>, Vec<Vec<u32>>) {
    let Object { name, target, passed_checks, .. } = &objects[0];
    let mut whole =
        Object { name: name.clone(), target: *target, passed_checks: *passed_checks, ..Object::default() };
    let mut holders = FxHashMap::default();
    let append = |object: Object<'a>| {
        let first_piece = whole.pieces.len() as u32;
        let mut add = |(&symbol, index): (&Symbol<'a>, u32)| {
            let place = match symbol.place {
                Place::Piece { piece, offset } => Place::Piece { piece: first_piece + piece, offset },
                other => other,
            };
            let (symbol, next) = (Symbol { place, ..symbol }, whole.symbols.len() as u32);
            let claim = object.claim(index).map(|(_, claim)| claim);
            match holders.get_mut(symbol.name).filter(|_| symbol.binding != Binding::Local) {
                Some((number, held)) => {
                    if claim > *held {
                        (whole.symbols[*number as usize], *held) = (symbol, claim);
                    }
                    *number
                }
                None => {
                    holders.extend(claim.map(|_| (symbol.name, (next, claim))));
                    whole.symbols.push(symbol);
                    next
                }
            }
        };
        let numbers: Vec<u32> = object.symbols.iter().zip(0..).map(&mut add).collect();
        append_contents(&mut whole, object, &numbers);
        numbers
    };
    let numbers = objects.into_iter().map(append).collect();
    (whole, numbers)
}

fn append_contents<'a>(whole: &mut Object<'a>, object: Object<'a>, numbers: &[u32]) {
    let [pieces, relocs, groups] =
        [whole.pieces.len(), whole.relocs.len(), whole.groups.len()].map(|it| it as u32);
    whole.relocs.extend(object.relocs.iter().map(|&it| Reloc { symbol: numbers[it.symbol as usize], ..it }));
    whole.pieces.extend(object.pieces.into_iter().map(|mut piece| {
        piece.declared.iter_mut().flat_map(|it| &mut it.follows).for_each(|follows| *follows += pieces);
        Piece {
            relocs: piece.relocs.start + relocs..piece.relocs.end + relocs,
            companion: piece.companion.map(|it| it + pieces),
            group: piece.group.map(|it| it + groups),
            ..piece
        }
    }));
    whole.groups.extend(object.groups);
    whole.passed_checks &= object.passed_checks;
    whole.wants_executable_stack |= object.wants_executable_stack;
}
