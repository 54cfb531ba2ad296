//! What a [survey](crate::survey) is told of the declarations at file scope. A compile notes nothing.

use super::global::Linking;
use super::{Checker, Declared};
use crate::source::Loc;
use crate::survey::Entity;
use crate::token::Name;
use crate::tree::Flags;

pub enum Note {
    /// The last token of a declaration.
    End,
    /// The name of a member, where it is declared or `offsetof` names it.
    Member,
    Declares(Name, Entity),
}

impl Checker<'_, '_> {
    pub fn start_notes(&mut self) {
        self.notes = Some(Vec::new());
    }

    pub fn take_notes(&mut self) -> Vec<(Loc, Note)> {
        self.notes.take().unwrap_or_default()
    }

    #[inline]
    pub fn note(&mut self, loc: Loc, note: Note) {
        if let Some(notes) = &mut self.notes {
            notes.push((loc, note));
        }
    }

    #[inline]
    pub(super) fn note_name(&mut self, name: Name, loc: Loc, entity: Entity) {
        if self.notes.is_some() && self.scopes.depth() == 0 {
            self.note(loc, Note::Declares(name, entity));
        }
    }

    /// For a function or a variable. It `has_contents` if a body or an initializer follows.
    #[inline]
    pub(super) fn note_symbol(&mut self, declared: &Declared, has_contents: bool) {
        if self.notes.is_some() {
            self.note_name(declared.name, declared.loc, self.symbol_entity(declared, has_contents));
        }
    }

    #[cold]
    fn symbol_entity(&self, declared: &Declared, has_contents: bool) -> Entity {
        let is_static =
            self.linked.get(&declared.name).is_some_and(|&id| self.unit[id].flags.has(Flags::INTERNAL));
        let Some(prototype) = self.types.prototype(declared.ty) else {
            return Entity::Variable {
                is_static,
                is_definition: has_contents || declared.linking != Linking::Extern,
            };
        };
        let pointers = self.types.parameters(prototype).iter().map(|&ty| self.types.is_pointer(ty)).collect();
        Entity::Function { is_static, is_definition: has_contents, pointers }
    }
}
