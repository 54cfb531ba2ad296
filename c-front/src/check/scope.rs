//! What each name means. A name indexes straight to its innermost binding, which remembers the one it hides.

use super::Checker;
use crate::roomy;
use crate::source::Loc;
use crate::token::{NAMES_AT_ONCE, Name};
use crate::tree::{GlobalId, LocalId};
use crate::types::Ty;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Ordinary,
    Tag,
    /// Only the labels that `__label__` declares.
    Label,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Local(LocalId),
    Global(GlobalId),
    Typedef(Ty),
    Enumerator(u64, Ty),
    /// Its first use has been reported.
    Undeclared,
    Tag(Ty),
    /// An index among the function's named labels.
    Label(usize),
}

impl Meaning {
    fn space(self) -> Space {
        match self {
            Meaning::Tag(_) => Space::Tag,
            Meaning::Label(_) => Space::Label,
            _ => Space::Ordinary,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub name: Name,
    pub loc: Loc,
    pub meaning: Meaning,
    depth: u32,
    hidden: u32,
}

const UNBOUND: u32 = u32::MAX;

pub struct Scopes {
    /// For each name and space, an index into `bindings`.
    innermost: Vec<[u32; 3]>,
    bindings: Vec<Binding>,
    /// Where the bindings of each open scope start. File scope is not among them.
    starts: Vec<usize>,
}

impl Scopes {
    pub fn new() -> Scopes {
        Scopes { innermost: roomy(), bindings: roomy(), starts: Vec::new() }
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub fn open(&mut self) {
        self.starts.push(self.bindings.len());
    }

    #[inline]
    pub fn close(&mut self) {
        let start = self.starts.pop().unwrap_or(0);
        for binding in self.bindings[start..].iter().rev() {
            self.innermost[binding.name.index()][binding.meaning.space() as usize] = binding.hidden;
        }
        self.bindings.truncate(start);
    }

    pub fn bind(&mut self, name: Name, loc: Loc, meaning: Meaning) {
        if name.index() >= self.innermost.len() {
            self.innermost.resize((name.index() + 1).next_multiple_of(NAMES_AT_ONCE), [UNBOUND; 3]);
        }
        let slot = &mut self.innermost[name.index()][meaning.space() as usize];
        let hidden = std::mem::replace(slot, self.bindings.len() as u32);
        self.bindings.push(Binding { name, loc, meaning, depth: self.starts.len() as u32, hidden });
    }

    #[inline]
    pub fn find(&self, space: Space, name: Name) -> Option<Binding> {
        self.bindings.get(self.innermost.get(name.index())?[space as usize] as usize).copied()
    }

    #[inline]
    pub fn ordinary(&self, name: Name) -> Option<Meaning> {
        self.find(Space::Ordinary, name).map(|binding| binding.meaning)
    }

    pub fn is_innermost(&self, binding: Binding) -> bool {
        binding.depth as usize == self.depth()
    }

    /// The bindings of the innermost scope.
    pub fn innermost(&self) -> &[Binding] {
        &self.bindings[self.starts.last().copied().unwrap_or(0)..]
    }
}

impl Checker<'_, '_> {
    /// What an ordinary name means here.
    #[inline]
    pub fn meaning(&self, name: Name) -> Option<Meaning> {
        self.scopes.ordinary(name)
    }

    #[inline]
    pub fn open_scope(&mut self) {
        self.scopes.open();
    }

    #[inline]
    pub fn close_scope(&mut self) {
        self.scopes.close();
    }

    /// Binds an ordinary name. Within a scope, only a name with linkage may be declared again.
    pub(super) fn declare_name(&mut self, name: Name, loc: Loc, meaning: Meaning) {
        if let Some(earlier) = self.scopes.find(Space::Ordinary, name)
            && self.scopes.is_innermost(earlier)
        {
            match (earlier.meaning, meaning) {
                (Meaning::Global(old), Meaning::Global(new)) if old == new => return,
                (Meaning::Undeclared, _) => {}
                _ => {
                    self.conflict(
                        loc,
                        format!("{} is already declared in this scope", self.quote(name)),
                        earlier.loc,
                    );
                }
            }
        }
        self.scopes.bind(name, loc, meaning);
    }
}
