//! What the assembler makes, and how that goes into an object: alone, or beside the compiled code of a C file.

use std::borrow::Cow;

use link::{Binding, Declaration, Object, Reloc, SymbolKind};
use platform::{System, Target};
use rustc_hash::FxHashMap;

use crate::scan::shown;
use crate::sections::{Identity, Traits};
use crate::symbols::Attributes;
use crate::{Definitions, Role};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assembly {
    pub(crate) name: String,
    pub(crate) target: Target,
    pub(crate) role: Role,
    /// The first is the one that the text starts in.
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<Symbol>,
    pub definitions: Definitions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub identity: Identity,
    pub traits: Traits,
    pub follows: Option<u32>,
    pub bytes: Vec<u8>,
    pub size: u64,
    pub align: u32,
    pub relocs: Vec<Reloc>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symbol {
    pub name: Vec<u8>,
    pub attributes: Attributes,
    pub place: Place,
    pub size: Option<u64>,
    /// The object needs it only if something refers to it.
    pub is_temporary: bool,
    pub is_used: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Place {
    #[default]
    Undefined,
    Section(u32, u64),
    Absolute(i64),
    Common(u32),
    /// At a distance from an earlier symbol, which the text does not define.
    Alias(u32, i64),
    /// An earlier symbol, whose name with a version this is.
    Version(u32),
}

/// The place in a function's piece that holds a statement's code.
#[derive(Clone, Copy)]
pub struct Home {
    pub piece: u32,
    pub offset: u32,
}

impl Assembly {
    /// The bytes of the section that the text starts in, and their alignment.
    pub fn code(&self) -> (&[u8], u32) {
        (&self.sections[0].bytes, self.sections[0].align)
    }

    /// The relocations of those bytes.
    pub fn relocs(&self) -> &[Reloc] {
        &self.sections[0].relocs
    }

    /// Whether those bytes are all that there is.
    pub fn is_plain(&self) -> bool {
        self.symbols.len() == 1 && self.relocs().is_empty()
    }

    /// The names that it uses and does not define, as C knows them.
    pub fn imports(&self) -> impl Iterator<Item = &[u8]> {
        self.symbols.iter().filter(|it| it.place == Place::Undefined).map(|it| self.c_name(&it.name))
    }

    fn c_name<'n>(&self, name: &'n [u8]) -> &'n [u8] {
        name.strip_prefix(b"_").filter(|_| self.target.system() == System::Macos).unwrap_or(name)
    }

    /// An object of a whole file.
    pub fn object(&self) -> Result<Object<'_>, String> {
        let mut object = Object { name: self.name.clone(), target: self.target, ..Object::default() };
        Placer::new(&mut object, [self].into_iter()).place(self, None, |_| None)?;
        Ok(object)
    }
}

/// Puts assemblies into an object. They share the names of its symbols, and each other's.
pub struct Placer<'o, 'a> {
    object: &'o mut Object<'a>,
    names: FxHashMap<&'a [u8], u32>,
    groups: FxHashMap<&'a [u8], u32>,
}

impl<'o, 'a> Placer<'o, 'a> {
    /// `all` are those that will be placed.
    pub fn new(object: &'o mut Object<'a>, all: impl Iterator<Item = &'a Assembly>) -> Placer<'o, 'a> {
        let named = object.symbols.iter().zip(0..).filter(|(symbol, _)| !symbol.name.is_empty());
        let mut names: FxHashMap<_, _> = named.map(|(symbol, number)| (symbol.name, number)).collect();
        for name in all.flat_map(Assembly::imports) {
            names.entry(name).or_insert_with(|| {
                object.symbols.push(link::Symbol::new(
                    name,
                    SymbolKind::Other,
                    Binding::Global,
                    link::Place::Undefined,
                ));
                object.symbols.len() as u32 - 1
            });
        }
        Placer { object, names, groups: FxHashMap::default() }
    }

    /// `bound` gives the symbol that a name stands for in this assembly, if that is settled. Gives the relocations that
    /// belong to the piece of `home`.
    pub fn place(
        &mut self,
        assembly: &'a Assembly,
        home: Option<Home>,
        bound: impl Fn(&[u8]) -> Option<u32>,
    ) -> Result<Vec<Reloc>, String> {
        let starts = self.add_pieces(assembly, home);
        let mut numbers: Vec<Option<u32>> = Vec::with_capacity(assembly.symbols.len());
        for symbol in &assembly.symbols {
            let number = self.add_symbol(assembly, symbol, (&starts, &numbers), &bound);
            numbers.push(number.map_err(|problem| format!("{}: {problem}", assembly.name))?);
        }
        let mut at_home = Vec::new();
        for (nth, (section, start)) in assembly.sections.iter().zip(&starts).enumerate() {
            let Some(Home { piece, offset }) = *start else { continue };
            let place = |it: &Reloc| {
                Some(Reloc { offset: it.offset + offset, symbol: numbers[it.symbol as usize]?, ..*it })
            };
            let relocs = section.relocs.iter().map(place).collect::<Option<Vec<_>>>();
            let relocs = relocs
                .ok_or_else(|| format!("{}: code refers to a section that is not loaded", assembly.name))?;
            if nth == 0 && home.is_some() {
                at_home = relocs;
                continue;
            }
            let first = self.object.relocs.len() as u32;
            self.object.relocs.extend(relocs);
            let own = &mut self.object.pieces[piece as usize];
            own.relocs = first..self.object.relocs.len() as u32;
            if let Some(declared) = &mut own.declared {
                declared.follows = section.follows.and_then(|it| starts[it as usize]).map(|it| it.piece);
            }
        }
        Ok(at_home)
    }

    /// Gives where each section starts, unless it is left out.
    fn add_pieces(&mut self, assembly: &'a Assembly, home: Option<Home>) -> Vec<Option<Home>> {
        let mut is_named = vec![false; assembly.sections.len()];
        for symbol in assembly.symbols.iter().filter(|it| it.is_used || !it.name.is_empty()) {
            if let Place::Section(section, _) = symbol.place {
                is_named[section as usize] = true;
            }
        }
        let is_macho = assembly.target.system() == System::Macos;
        let add = |(nth, section): (usize, &'a Section)| {
            if nth == 0 && home.is_some() {
                return home;
            }
            let Traits { kind, flags, entry_size } = section.traits;
            let declared = Declaration {
                name: &section.identity.name,
                kind: kind.0,
                flags: flags.0,
                entry_size,
                follows: None,
            };
            let mut piece =
                elf::declared_piece(declared, Cow::Borrowed(&section.bytes), section.size, section.align);
            // An empty section may say something by its name, but not a second time.
            let is_needed = section.size > 0 || is_named[nth] || assembly.role == Role::File && !is_macho;
            if !is_needed || is_macho && piece.section == link::Section::Debug {
                return None;
            }
            piece.group = section.identity.group.as_deref().map(|name| self.group(name));
            Some(Home { piece: self.object.add_piece(piece), offset: 0 })
        };
        assembly.sections.iter().enumerate().map(add).collect()
    }

    fn group(&mut self, name: &'a [u8]) -> u32 {
        *self.groups.entry(name).or_insert_with(|| {
            self.object.groups.push(name);
            self.object.groups.len() as u32 - 1
        })
    }

    /// Gives its number in the object, unless it is left out.
    fn add_symbol(
        &mut self,
        assembly: &Assembly,
        symbol: &'a Symbol,
        (starts, numbers): (&[Option<Home>], &[Option<u32>]),
        bound: impl Fn(&[u8]) -> Option<u32>,
    ) -> Result<Option<u32>, String> {
        let name = assembly.c_name(&symbol.name);
        let known = bound(name).or_else(|| self.names.get(name).copied());
        let mut new = link::Symbol::new(name, SymbolKind::Other, Binding::Local, link::Place::Undefined);
        new.place = match symbol.place {
            Place::Undefined => {
                return Ok(
                    known.inspect(|&number| describe(&mut self.object.symbols[number as usize], symbol))
                );
            }
            Place::Section(section, offset) => match starts[section as usize] {
                Some(start) => link::Place::Piece {
                    piece: start.piece,
                    offset: offset.wrapping_add(start.offset.into()),
                },
                None => return Ok(None),
            },
            Place::Absolute(_)
                if assembly.target.system() == System::Macos && symbol.attributes.is_visible() =>
            {
                return Err(format!("{} is a number, which a Mach-O object cannot export", shown(name)));
            }
            Place::Absolute(number) => link::Place::Absolute(number as u64),
            Place::Common(align) => link::Place::Common { align },
            Place::Version(of) => return Ok(numbers[of as usize].map(|of| self.add_version(of, name))),
            Place::Alias(of, distance) => {
                let target = numbers[of as usize].map(|of| self.object.symbols[of as usize]);
                let Some(link::Symbol { place: link::Place::Piece { piece, offset }, kind, size, .. }) =
                    target
                else {
                    return self.rename(known, numbers[of as usize].filter(|_| distance == 0), symbol);
                };
                (new.kind, new.size) = (kind, size);
                link::Place::Piece { piece, offset: offset.wrapping_add_signed(distance) }
            }
        };
        describe(&mut new, symbol);
        self.define(known, new, symbol, assembly.role)
    }

    fn define(
        &mut self,
        known: Option<u32>,
        mut new: link::Symbol<'a>,
        symbol: &Symbol,
        role: Role,
    ) -> Result<Option<u32>, String> {
        match known.map(|number| (number, self.object.symbols[number as usize])) {
            Some((number, old)) if !old.is_defined() => {
                let kind = if new.kind == SymbolKind::Other { old.kind } else { new.kind };
                self.object.symbols[number as usize] =
                    link::Symbol { kind, hidden: new.hidden || old.hidden, ..new };
                return Ok(known);
            }
            // A statement may have been copied with its function, so its labels are its own first.
            Some(_) if role == Role::Statement && new.binding == Binding::Weak => return Ok(known),
            Some(_) if role == Role::Statement && new.binding == Binding::Local => {}
            Some(_) => return Err(format!("the symbol {} is defined twice", shown(new.name))),
            None => {}
        }
        if symbol.is_temporary && !symbol.is_used {
            return Ok(None);
        }
        if symbol.is_temporary && self.object.target.system() == System::Macos {
            new.name = b"";
        }
        let number = self.object.symbols.len() as u32;
        self.object.symbols.push(new);
        if role != Role::File && !new.name.is_empty() {
            self.names.entry(new.name).or_insert(number);
        }
        Ok(Some(number))
    }

    /// A second name for what another file defines is only a way to refer to that.
    fn rename(
        &mut self,
        known: Option<u32>,
        target: Option<u32>,
        symbol: &Symbol,
    ) -> Result<Option<u32>, String> {
        match (known, target) {
            (None, _) if !symbol.attributes.is_visible() => Ok(None),
            (Some(known), Some(target)) if !self.object.symbols[known as usize].is_defined() => {
                self.object.symbols[known as usize] = self.object.symbols[target as usize];
                Ok(Some(known))
            }
            _ => Err(format!("{} is another name for what this file does not define", shown(&symbol.name))),
        }
    }

    /// A reference gets the version, and a definition a second name.
    fn add_version(&mut self, of: u32, name: &'a [u8]) -> u32 {
        let symbol = &mut self.object.symbols[of as usize];
        if !symbol.is_defined() {
            symbol.name = name;
            return of;
        }
        let versioned = link::Symbol { name, hidden: false, ..*symbol };
        self.object.symbols.push(versioned);
        self.object.symbols.len() as u32 - 1
    }
}

/// Adds what the text has said of a symbol.
fn describe(symbol: &mut link::Symbol, said: &Symbol) {
    let Attributes { binding, kind, hidden, protected } = said.attributes;
    let binding = binding.filter(|&it| (it, symbol.binding) != (Binding::Global, Binding::Weak));
    symbol.binding =
        binding.filter(|&it| it != Binding::Local || symbol.is_defined()).unwrap_or(symbol.binding);
    (symbol.kind, symbol.size) = (kind.unwrap_or(symbol.kind), said.size.unwrap_or(symbol.size));
    (symbol.hidden, symbol.protected) = (symbol.hidden || hidden, symbol.protected || protected);
}
