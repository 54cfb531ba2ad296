//! The symbols of a text: those with names, the numbered labels, and those that stand for a part of an expression.

use std::ops::{Index, IndexMut};

use link::{Binding, SymbolKind};
use rustc_hash::FxHashMap;

use crate::expression::{Expr, Operator};
use crate::scan::{Parsed, shown};
use crate::sections::Position;
use crate::source::Location;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u32);

#[derive(Clone, Copy, Default)]
pub enum Meaning {
    #[default]
    Undefined,
    Label(Position),
    Equal(Expr),
    Operation(Operator, Expr, Expr),
    Common {
        align: u32,
    },
}

/// What directives have said of a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub binding: Option<Binding>,
    pub kind: Option<SymbolKind>,
    pub hidden: bool,
    pub protected: bool,
}

impl Attributes {
    pub fn is_visible(self) -> bool {
        matches!(self.binding, Some(Binding::Global | Binding::Weak))
    }
}

#[derive(Default)]
pub struct Symbol {
    pub name: Box<[u8]>,
    pub meaning: Meaning,
    pub attributes: Attributes,
    pub size: Option<Expr>,
    /// Where it was last defined or sized, for errors that show only in the end.
    pub location: Location,
}

/// The labels of one number: the last, and the next if something has named it.
#[derive(Clone, Copy, Default)]
struct Numbered {
    last: Option<SymbolId>,
    next: Option<SymbolId>,
}

#[derive(Default)]
pub struct Symbols {
    pub all: Vec<Symbol>,
    by_name: FxHashMap<Box<[u8]>, SymbolId>,
    numbered: FxHashMap<u64, Numbered>,
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.all[id.0 as usize]
    }
}

impl Symbols {
    pub fn ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.all.len() as u32).map(SymbolId)
    }

    pub fn unnamed(&mut self, meaning: Meaning) -> SymbolId {
        self.all.push(Symbol { meaning, ..Symbol::default() });
        SymbolId(self.all.len() as u32 - 1)
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.by_name.get(name).copied()
    }

    pub fn named(&mut self, name: &[u8]) -> SymbolId {
        self.find(name).unwrap_or_else(|| {
            let id = self.unnamed(Meaning::Undefined);
            self[id].name = name.into();
            self.by_name.insert(name.into(), id);
            id
        })
    }

    pub fn is_defined(&self, id: SymbolId) -> bool {
        !matches!(self[id].meaning, Meaning::Undefined)
    }

    pub fn define(&mut self, name: &[u8], meaning: Meaning) -> Parsed<SymbolId> {
        let id = self.named(name);
        if self.is_defined(id) {
            return Err(format!("the symbol {} is defined twice", shown(name)));
        }
        self[id].meaning = meaning;
        Ok(id)
    }

    /// Gives a name a value, or a new one. What has used the old value keeps it.
    pub fn assign(&mut self, name: &[u8], value: Expr) -> Parsed<SymbolId> {
        let old = self.named(name);
        match self[old].meaning {
            Meaning::Equal(_) => {
                let new = self.unnamed(Meaning::Equal(value));
                (self[new].name, self[new].attributes) =
                    (std::mem::take(&mut self[old].name), std::mem::take(&mut self[old].attributes));
                self.by_name.get_mut(name).into_iter().for_each(|id| *id = new);
                Ok(new)
            }
            _ => self.define(name, Meaning::Equal(value)),
        }
    }

    pub fn define_numbered(&mut self, number: u64, position: Position) {
        let id = self.next_numbered(number);
        self[id].meaning = Meaning::Label(position);
        self.numbered.insert(number, Numbered { last: Some(id), next: None });
    }

    pub fn next_numbered(&mut self, number: u64) -> SymbolId {
        let known = self.numbered.get(&number).and_then(|it| it.next);
        let id = known.unwrap_or_else(|| self.unnamed(Meaning::Undefined));
        self.numbered.entry(number).or_default().next = Some(id);
        id
    }

    pub fn last_numbered(&self, number: u64) -> Option<SymbolId> {
        self.numbered.get(&number)?.last
    }

    /// The numbers that are named as `1f` behind their last label.
    pub fn missing_numbered(&self) -> Vec<(u64, SymbolId)> {
        let mut missing: Vec<_> =
            self.numbered.iter().filter_map(|(&number, it)| Some((number, it.next?))).collect();
        missing.sort_by_key(|it| it.0);
        missing
    }
}
