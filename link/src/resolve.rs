//! Binds each symbol of native objects to the definition that it stands for.
//!
//! The crate `symbols` says who holds each name. What only these objects have is here: groups, and the room
//! for common symbols.

use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use symbols::Id;

use crate::{Binding, Error, Object, Piece, Place, Section, Symbol, SymbolKind};

/// One value for each piece, or for each symbol, of a program.
pub(crate) struct Table<T>(Vec<Vec<T>>);

impl<T: Clone> Table<T> {
    pub fn for_pieces(objects: &[Object<'_>], value: T) -> Table<T> {
        Table(objects.iter().map(|object| vec![value.clone(); object.pieces.len()]).collect())
    }
}

impl<T> Table<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Table<U> {
        Table(self.0.iter().map(|own| own.iter().map(&convert).collect()).collect())
    }
}

impl<T> std::ops::Index<Id> for Table<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.0[id.object as usize][id.index as usize]
    }
}

impl<T> std::ops::IndexMut<Id> for Table<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.0[id.object as usize][id.index as usize]
    }
}

/// Objects whose symbols are resolved. The last object is the linker's own.
pub(crate) struct Program<'a> {
    pub objects: Vec<Object<'a>>,
    /// The symbol that each one stands for. All references to a missing name share one undefined symbol.
    pub definitions: Table<Id>,
    pub globals: FxHashMap<&'a [u8], Id>,
}

impl<'a> Program<'a> {
    pub fn symbol(&self, id: Id) -> &Symbol<'a> {
        &self.objects[id.object as usize].symbols[id.index as usize]
    }

    pub fn piece(&self, id: Id) -> &Piece<'a> {
        &self.objects[id.object as usize].pieces[id.index as usize]
    }

    pub fn piece_mut(&mut self, id: Id) -> &mut Piece<'a> {
        &mut self.objects[id.object as usize].pieces[id.index as usize]
    }

    pub fn symbols(&self) -> impl Iterator<Item = (Id, &Symbol<'a>)> {
        self.objects.iter().enumerate().flat_map(|(number, object)| {
            object.symbols.iter().enumerate().map(move |(index, symbol)| (Id::new(number, index), symbol))
        })
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Id, &Piece<'a>)> {
        self.objects.iter().enumerate().flat_map(|(number, object)| {
            object.pieces.iter().enumerate().map(move |(index, piece)| (Id::new(number, index), piece))
        })
    }

    /// The piece in which a symbol is defined.
    pub fn piece_of(&self, symbol: Id) -> Option<Id> {
        match self.symbol(symbol).place {
            Place::Piece { piece, .. } => Some(symbol.sibling(piece)),
            _ => None,
        }
    }

    /// The file that a piece came from.
    pub fn file_of(&self, piece: Id) -> &str {
        self.piece(piece).source.unwrap_or(&self.objects[piece.object as usize].name)
    }

    /// Points references at the symbols that the linker's own object has come to define, in place of the `missing` ones.
    pub fn rebind(&mut self, mut missing: Vec<Id>) {
        let own = self.objects.len() - 1;
        self.definitions.0[own] =
            (0..self.objects[own].symbols.len()).map(|index| Id::new(own, index)).collect();
        missing.sort_unstable_by_key(|id| (id.object, id.index));
        for (object, definitions) in self.objects.iter().zip(&mut self.definitions.0) {
            for (symbol, definition) in object.symbols.iter().zip(definitions) {
                let key = (definition.object, definition.index);
                if missing.binary_search_by_key(&key, |id| (id.object, id.index)).is_ok() {
                    *definition = self.globals[symbol.name];
                }
            }
        }
    }

    pub fn entry(&self, name: &str) -> Result<Id, Error> {
        let entry = self.globals.get(name.as_bytes()).filter(|&&id| self.symbol(id).is_defined());
        let &entry = entry.ok_or_else(|| Error::new(format!("the entry point `{name}` is not defined")))?;
        let is_code = |piece: &Piece<'_>, offset| piece.section == Section::Text && offset <= piece.size;
        match self.symbol(entry).place {
            Place::Piece { piece, offset } if is_code(self.piece(entry.sibling(piece)), offset) => Ok(entry),
            _ => {
                let file = &self.objects[entry.object as usize].name;
                Err(Error::new(format!("{file}: the entry point `{name}` is not code")))
            }
        }
    }
}

pub(crate) fn resolve(mut objects: Vec<Object<'_>>) -> Result<Program<'_>, Error> {
    discard_repeated_groups(&mut objects);
    objects.push(Object { name: "the linker".into(), ..Object::default() });
    let symbols::Resolution { holders: names, merged } = symbols::resolve(&objects)?;
    merged.into_iter().for_each(|(holder, other)| merge_common(&mut objects, holder, other));
    let definitions = objects.iter_mut().enumerate().map(|(number, object)| bind(number, object, &names));
    let definitions = Table(definitions.collect());
    Ok(Program { objects, definitions, globals: names })
}

/// Turns the definitions in each group that has been seen before into references.
fn discard_repeated_groups(objects: &mut [Object<'_>]) {
    let mut seen = FxHashSet::default();
    for object in objects.iter_mut().filter(|object| !object.groups.is_empty()) {
        let repeated: Vec<bool> = object.groups.iter().map(|&name| !seen.insert(name)).collect();
        let is_discarded = |piece: &Piece<'_>| piece.group.is_some_and(|group| repeated[group as usize]);
        for symbol in &mut object.symbols {
            if let Place::Piece { piece, .. } = symbol.place
                && is_discarded(&object.pieces[piece as usize])
            {
                symbol.place = Place::Undefined;
            }
        }
        for piece in object.pieces.iter_mut().filter(|piece| is_discarded(piece)) {
            piece.retain = false;
            piece.named_section = None;
        }
    }
}

fn merge_common(objects: &mut [Object<'_>], holder: Id, other: Id) {
    let other = objects[other.object as usize].symbols[other.index as usize];
    let holder = &mut objects[holder.object as usize].symbols[holder.index as usize];
    if let (Place::Common { align }, Place::Common { align: wanted }) = (&mut holder.place, other.place) {
        *align = wanted.max(*align);
        holder.size = holder.size.max(other.size);
    }
}

/// Finds what each symbol of an object stands for, and makes room for the common symbols that won.
fn bind(number: usize, object: &mut Object<'_>, names: &FxHashMap<&[u8], Id>) -> Vec<Id> {
    let mut definitions = Vec::with_capacity(object.symbols.len());
    for index in 0..object.symbols.len() {
        let (id, symbol) = (Id::new(number, index), object.symbols[index]);
        // A strong definition that did not hold its name was an error.
        let holds_name = symbol.binding == Binding::Global && matches!(symbol.place, Place::Piece { .. });
        let definition = if symbol.binding == Binding::Local || holds_name { id } else { names[symbol.name] };
        if let Place::Common { align } = symbol.place
            && definition == id
        {
            let section =
                if symbol.kind == SymbolKind::ThreadLocal { Section::TlsZero } else { Section::Zero };
            let piece = object.add_piece(Piece::zeros(section, symbol.size, align));
            object.symbols[index].place = Place::Piece { piece, offset: 0 };
        }
        definitions.push(definition);
    }
    definitions
}
