//! Symbol resolution: decides which definition each symbol stands for.
//!
//! A strong definition beats a common one, which beats a weak one. Among equals the first wins, but two
//! strong definitions are an error, and common symbols merge into the largest.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::quoted;
use crate::{Binding, Error, Object, Piece, Place, Section, Symbol, SymbolKind};

/// A symbol or a piece of one of the program's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id {
    pub object: u32,
    pub index: u32,
}

impl Id {
    pub fn new(object: usize, index: usize) -> Id {
        Id { object: object as u32, index: index as u32 }
    }

    /// Another symbol or piece of the same object.
    pub fn sibling(self, index: u32) -> Id {
        Id { object: self.object, index }
    }
}

/// One value for each piece, or for each symbol, of a program.
pub(crate) struct Table<T>(Vec<Vec<T>>);

impl<T: Clone> Table<T> {
    pub fn for_pieces(objects: &[Object<'_>], value: T) -> Table<T> {
        Table(objects.iter().map(|object| vec![value.clone(); object.pieces.len()]).collect())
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

    /// Points references at the symbols that the linker's own object has come to define.
    pub fn rebind_undefined(&mut self) {
        let own = self.objects.len() - 1;
        self.definitions.0[own] =
            (0..self.objects[own].symbols.len()).map(|index| Id::new(own, index)).collect();
        for (object, definitions) in self.objects.iter().zip(&mut self.definitions.0) {
            for (symbol, definition) in object.symbols.iter().zip(definitions) {
                if !symbol.is_defined() && symbol.binding != Binding::Local {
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
    let mut resolver = Resolver { objects, names: FxHashMap::default(), problems: Vec::new() };
    for object in 0..resolver.objects.len() {
        for index in 0..resolver.objects[object].symbols.len() {
            resolver.offer(Id::new(object, index));
        }
    }
    let Resolver { mut objects, names, problems } = resolver;
    Error::unless_empty(problems)?;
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Undefined,
    Weak,
    Common,
    Strong,
}

fn strength(symbol: &Symbol<'_>) -> Strength {
    match (symbol.place, symbol.binding) {
        (Place::Undefined, _) => Strength::Undefined,
        (Place::Common { .. }, _) => Strength::Common,
        (_, Binding::Weak) => Strength::Weak,
        _ => Strength::Strong,
    }
}

struct Resolver<'a> {
    objects: Vec<Object<'a>>,
    names: FxHashMap<&'a [u8], Id>,
    problems: Vec<String>,
}

impl Resolver<'_> {
    fn offer(&mut self, id: Id) {
        let new = self.objects[id.object as usize].symbols[id.index as usize];
        if new.binding == Binding::Local {
            return;
        }
        let mut entry = match self.names.entry(new.name) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(entry) => {
                entry.insert(id);
                return;
            }
        };
        let old_id = *entry.get();
        let old = &mut self.objects[old_id.object as usize].symbols[old_id.index as usize];
        if strength(&new) > strength(old) {
            entry.insert(id);
        } else if let (Place::Common { align }, Place::Common { align: other }) = (&mut old.place, new.place)
        {
            *align = other.max(*align);
            old.size = old.size.max(new.size);
        } else if strength(&new) == Strength::Strong {
            let (first, second) = (self.file_of(old_id), self.file_of(id));
            self.problems
                .push(format!("duplicate symbol {}, defined in {first} and {second}", quoted(new.name)));
        }
    }

    fn file_of(&self, symbol: Id) -> &str {
        let object = &self.objects[symbol.object as usize];
        match object.symbols[symbol.index as usize].place {
            Place::Piece { piece, .. } => object.pieces[piece as usize].source.unwrap_or(&object.name),
            _ => &object.name,
        }
    }
}

/// Finds what each symbol of an object stands for, and makes room for the common symbols that won.
fn bind(number: usize, object: &mut Object<'_>, names: &FxHashMap<&[u8], Id>) -> Vec<Id> {
    let mut definitions = Vec::with_capacity(object.symbols.len());
    for index in 0..object.symbols.len() {
        let (id, symbol) = (Id::new(number, index), object.symbols[index]);
        let definition = if symbol.binding == Binding::Local { id } else { names[symbol.name] };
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
