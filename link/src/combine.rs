//! Joins objects of bootlift's own into one that shows only a few names, for any linker to take.
//!
//! What those names do not reach is dropped. The pieces of each section become one, so that no linker can
//! part them, and the object can have a function table of its own.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use symbols::Id;

use crate::frame_table::FrameTable;
use crate::synthetic::{FUNCTION_ENTRY, FUNCTION_TABLE, FUNCTION_TABLE_HEADER};
use crate::{Binding, Error, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind};

/// An object's number, and that of a symbol in it.
type Source = (usize, u32);

#[derive(Default)]
struct Joined {
    bytes: Vec<u8>,
    size: u64,
    align: u32,
    relocs: Vec<Reloc>,
}

impl Joined {
    /// Gives the offset of the new part.
    fn append(&mut self, piece: &Piece<'_>) -> u64 {
        let offset = self.size.next_multiple_of(piece.align.into());
        (self.size, self.align) = (offset + piece.size, self.align.max(piece.align));
        if !piece.section.is_zero() {
            self.bytes.resize(offset as usize, 0);
            self.bytes.extend_from_slice(&piece.bytes);
        }
        offset
    }
}

struct Combiner<'o, 'a> {
    objects: &'o [Object<'a>],
    holders: FxHashMap<&'a [u8], Id>,
    /// The symbols that are reached, and for each symbol of each object its place among them.
    reached: Vec<Source>,
    numbers: Vec<Vec<Option<u32>>>,
}

impl<'a> Combiner<'_, 'a> {
    fn symbol(&self, (object, index): Source) -> &Symbol<'a> {
        &self.objects[object].symbols[index as usize]
    }

    fn meaning(&self, source: Source) -> Source {
        let symbol = self.symbol(source);
        if symbol.binding == Binding::Local {
            return source;
        }
        let Id { object, index } = self.holders[symbol.name];
        (object as usize, index)
    }

    /// The definitions that hold `public` names.
    fn roots(&self, public: &dyn Fn(&[u8]) -> bool) -> Vec<Source> {
        let objects = self.objects.iter().enumerate();
        let all =
            objects.flat_map(|(number, it)| (0..it.symbols.len() as u32).map(move |index| (number, index)));
        let is_root = |&source: &Source| {
            let symbol = self.symbol(source);
            symbol.binding != Binding::Local && symbol.is_defined() && public(symbol.name)
        };
        all.filter(is_root).filter(|&source| self.meaning(source) == source).collect()
    }

    fn reach(&mut self, source: Source) -> u32 {
        let (object, index) = self.meaning(source);
        *self.numbers[object][index as usize].get_or_insert_with(|| {
            self.reached.push((object, index));
            self.reached.len() as u32 - 1
        })
    }

    /// Follows relocations from the symbols reached so far. Gives a flag for each piece of each object.
    fn mark(&mut self) -> Vec<Vec<bool>> {
        let objects = self.objects;
        let mut live: Vec<_> = objects.iter().map(|object| vec![false; object.pieces.len()]).collect();
        let mut next = 0;
        while let Some(&source @ (number, _)) = self.reached.get(next) {
            if let Place::Piece { piece, .. } = self.symbol(source).place
                && !std::mem::replace(&mut live[number][piece as usize], true)
            {
                for reloc in objects[number].relocs_of(&objects[number].pieces[piece as usize]) {
                    self.reach((number, reloc.symbol));
                }
            }
            next += 1;
        }
        live
    }

    /// Also gives the offset of each piece of each object within its section.
    fn join(&mut self, live: &[Vec<bool>]) -> (BTreeMap<Section, Joined>, Vec<Vec<u64>>) {
        let mut sections =
            BTreeMap::from([Section::ReadOnly, Section::Text].map(|it| (it, Joined::default())));
        let mut offsets: Vec<_> = live.iter().map(|pieces| vec![0; pieces.len()]).collect();
        for (number, object) in self.objects.iter().enumerate() {
            for (index, piece) in object.pieces.iter().enumerate().filter(|&(index, _)| live[number][index]) {
                let joined = sections.entry(piece.section).or_default();
                let start = joined.append(piece);
                offsets[number][index] = start;
                joined.relocs.extend(object.relocs_of(piece).iter().map(|reloc| Reloc {
                    offset: reloc.offset + start as u32,
                    symbol: self.reach((number, reloc.symbol)),
                    ..*reloc
                }));
            }
        }
        (sections, offsets)
    }

    /// One table with the records of the live functions, whose addresses count from the symbol `code`.
    fn unwind_table(&self, live: &[Vec<bool>], offsets: &[Vec<u64>], code: u32) -> FrameTable {
        let mut table = FrameTable::new(self.objects[0].target);
        for (number, object) in self.objects.iter().enumerate() {
            let Some(own) = object.pieces.iter().find(|piece| piece.section == Section::Unwind) else {
                continue;
            };
            for reloc in object.relocs_of(own) {
                if let Place::Piece { piece, .. } = object.symbols[reloc.symbol as usize].place
                    && live[number][piece as usize]
                {
                    table.copy(code, offsets[number][piece as usize] as i64, &own.bytes, reloc.offset);
                }
            }
        }
        table
    }
}

/// None of the objects may have constructors or common symbols. Every definition but those that
/// are `public` becomes local, and without `names` nameless too.
pub fn combine<'a>(
    objects: &[Object<'a>],
    public: &dyn Fn(&[u8]) -> bool,
    names: bool,
) -> Result<Object<'a>, Error> {
    let numbers = objects.iter().map(|object| vec![None; object.symbols.len()]).collect();
    let holders = symbols::resolve(objects)?.holders;
    let mut combiner = Combiner { objects, holders, reached: Vec::new(), numbers };
    let roots = combiner.roots(public);
    roots.iter().for_each(|&root| _ = combiner.reach(root));
    let live = combiner.mark();
    let (mut sections, offsets) = combiner.join(&live);

    let order: Vec<Section> = sections.keys().copied().collect();
    let place_in =
        |section, offset| Place::Piece { piece: order.partition_point(|&it| it < section) as u32, offset };
    let placed = |(nth, &source @ (number, _)): (usize, &Source)| {
        let mut symbol = *combiner.symbol(source);
        if let Place::Piece { piece, offset } = symbol.place {
            let section = objects[number].pieces[piece as usize].section;
            symbol.place = place_in(section, offsets[number][piece as usize] + offset);
            if nth >= roots.len() {
                symbol =
                    Symbol { name: if names { symbol.name } else { b"" }, binding: Binding::Local, ..symbol };
            }
        }
        symbol
    };
    let mut symbols: Vec<_> = combiner.reached.iter().enumerate().map(placed).collect();
    if let Some(table) =
        symbols.iter().position(|it| it.name == FUNCTION_TABLE.as_bytes() && !it.is_defined())
    {
        let offset = add_function_table(sections.entry(Section::ReadOnly).or_default(), &symbols);
        symbols[table] =
            Symbol { binding: Binding::Local, place: place_in(Section::ReadOnly, offset), ..symbols[table] };
    }

    let mut combined =
        Object { name: objects[0].name.clone(), target: objects[0].target, symbols, ..Object::default() };
    for (section, Joined { bytes, size, align, relocs }) in sections {
        combined.add_relocated(Piece::new(section, Cow::Owned(bytes), size, align), relocs.into_iter());
    }
    let code = combined.add_label(place_in(Section::Text, 0));
    let frames = combiner.unwind_table(&live, &offsets, code).into_piece(&mut combined);
    combined.add_piece(frames);
    Ok(combined)
}

/// Appends the runtime's `struct __function_table`, and gives its offset.
fn add_function_table(constants: &mut Joined, symbols: &[Symbol<'_>]) -> u64 {
    let locate = |(symbol, index): (&Symbol<'_>, u32)| match symbol.place {
        Place::Piece { offset, .. } if symbol.kind == SymbolKind::Function => Some((offset, index)),
        _ => None,
    };
    let mut functions: Vec<_> = symbols.iter().zip(0..).filter_map(locate).collect();
    functions.sort_unstable();
    let names_start = FUNCTION_TABLE_HEADER + FUNCTION_ENTRY * functions.len();
    let (mut bytes, mut names) = ((functions.len() as u32).to_le_bytes().to_vec(), Vec::new());
    let mut starts = Vec::new();
    for (_, index) in functions {
        let symbol = &symbols[index as usize];
        starts.push((bytes.len() as u32, index));
        bytes.extend(
            [0, symbol.size as u32, (names_start + names.len()) as u32].map(u32::to_le_bytes).as_flattened(),
        );
        names.extend(symbol.name.iter().chain(&[0]));
    }
    bytes.append(&mut names);
    let size = bytes.len() as u64;
    let table = constants.append(&Piece::new(Section::ReadOnly, Cow::Owned(bytes), size, 4));
    // The addend makes each distance count from the table, and not from its own field.
    constants.relocs.extend(starts.into_iter().map(|(field, symbol)| Reloc {
        offset: table as u32 + field,
        symbol,
        kind: RelocKind::Rel32,
        addend: field.into(),
    }));
    table
}
