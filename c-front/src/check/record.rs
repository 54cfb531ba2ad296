//! Tags, the members of structs and unions, and enumerators.

use super::scope::Space;
use super::{Attributes, Checked, Checker, Declarator, Meaning, Specifiers, Spelled};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::survey::Entity;
use crate::token::Name;
use crate::tree::Flags;
use crate::types::{self, LayoutError, Length, Member, Packing, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

/// The start of a struct, union or enum specifier.
#[derive(Clone, Copy)]
pub struct Tagged {
    pub kind: TagKind,
    /// The keyword's.
    pub loc: Loc,
    pub tag: Option<Spelled>,
}

impl Checker<'_, '_> {
    /// The type that a tag names, which is declared here if it is new. One that `hides` is new in each scope.
    pub fn tagged_type(&mut self, Tagged { kind, tag, .. }: Tagged, hides: bool) -> Checked<Ty> {
        self.note_tag(tag.filter(|_| hides), false);
        let (is_enum, is_union) = (kind == TagKind::Enum, kind == TagKind::Union);
        if let Some(tag) = tag
            && let Some(earlier) = self.scopes.find(Space::Tag, tag.name)
            && let Meaning::Tag(ty) = earlier.meaning
            && (self.scopes.is_innermost(earlier) || !hides)
        {
            if self.types.record(ty).map_or(!is_enum, |record| is_enum || record.is_union != is_union) {
                let message = format!("{} is already a different kind of tag", self.quote(tag.name));
                return Err(self.conflict(tag.loc, message, earlier.loc));
            }
            return Ok(ty);
        }
        let name = tag.map(|tag| tag.name);
        let ty =
            if is_enum { self.types.new_enumeration(name) } else { self.types.new_record(name, is_union) };
        if let Some(tag) = tag {
            self.scopes.bind(tag.name, tag.loc, Meaning::Tag(ty));
        }
        Ok(ty)
    }

    fn note_tag(&mut self, tag: Option<Spelled>, is_definition: bool) {
        if let Some(Spelled { name, loc }) = tag {
            self.note_name(name, loc, Entity::Tag { is_definition });
        }
    }

    fn redefined_tag<T>(&mut self, ty: Ty, tag: Spelled) -> Checked<T> {
        let earlier = self.scopes.find(Space::Tag, tag.name).map_or(Loc::NONE, |binding| binding.loc);
        Err(self.conflict(tag.loc, format!("{} is defined twice", self.spell(ty)), earlier))
    }

    /// Lays out a struct or a union. `pack` is the limit that `#pragma pack` sets, or zero.
    pub fn define_record(
        &mut self,
        ty: Ty,
        head: Tagged,
        members: &[Member],
        attributes: &Attributes,
        pack: u8,
    ) -> Checked<()> {
        if let Some(tag) = head.tag.filter(|_| self.types.size(ty).is_some()) {
            return self.redefined_tag(ty, tag);
        }
        self.note_tag(head.tag, true);
        let is_union = head.kind == TagKind::Union;
        for member in members.iter().rev().skip(1).filter(|_| !is_union) {
            if self.types.size(member.ty).is_none() {
                self.error(member.loc, "a flexible array member must come last");
            }
        }
        match members.last() {
            None => self.extension(head.loc, Since::Never, "structs and unions without members"),
            Some(last) if self.types.size(last.ty).is_none() => {
                self.extension(last.loc, Since::C99, "flexible array members")
            }
            Some(_) => {}
        }
        let packed = attributes.flags.has(Flags::PACKED);
        let packing = Packing { packed, align: attributes.align, limit: (pack != 0).then_some(pack.into()) };
        match self.types.complete_record(ty, members, packing) {
            Err(LayoutError::TooLarge) => {
                let (name, limit) = (self.spell(ty), self.types.max_object_bytes());
                return self.fail(head.loc, format!("{name} is too large: the limit is {limit} bytes"));
            }
            Err(LayoutError::Duplicate(name, loc)) => {
                self.error(loc, format!("duplicate member {}", self.quote(name)));
            }
            Ok(()) => {}
        }
        if attributes.flags.has(Flags::TRANSPARENT) {
            self.types.make_transparent(ty);
        }
        Ok(())
    }

    /// Tells the types that [`Self::anonymous_member`] finds new from those that were there before.
    pub fn type_mark(&self) -> usize {
        self.types.count()
    }

    /// What a member's declaration without a declarator declares.
    pub fn anonymous_member(&mut self, specifiers: &Specifiers, first_new_type: usize) -> Option<Member> {
        // A typedef's name makes no anonymous member, even if its struct has no tag.
        let is_defined_here = specifiers.ty.index() >= first_new_type;
        if is_defined_here && self.types.record(specifiers.ty).is_some_and(|record| record.tag.is_none()) {
            self.extension(specifiers.loc, Since::C11, "anonymous structs and unions");
            return Some(new_member(None, specifiers.loc, specifiers.ty, &specifiers.attributes));
        }
        self.warn(specifiers.loc, "missing-declarations", "this declaration declares no member");
        None
    }

    pub fn check_member_type(&mut self, ty: Ty, loc: Loc) -> Checked<()> {
        if self.types.is_variably_modified(ty) {
            return self.fail(loc, "a member of variable-length array type is not supported");
        }
        if self.types.size(ty).is_none() && !matches!(self.types.array(ty), Some((_, Length::Unknown))) {
            let kind = if self.types.is_function(ty) { "function" } else { "incomplete" };
            return self.fail(loc, format!("a member cannot have the {kind} type {}", self.spell(ty)));
        }
        Ok(())
    }

    pub fn bit_width(&mut self, member: &Declarator, width: i128, loc: Loc) -> Checked<u8> {
        let (ty, named) = (member.ty, member.name.is_some());
        self.forbid_alignas(&member.attributes, "a bit-field", loc)?;
        let integer = self.types.integer(ty).filter(|_| self.types.is_integer(ty));
        let Some(integer) = integer.filter(|_| !ty.is(types::Qualifiers::ATOMIC)) else {
            return self.fail(loc, format!("a bit-field cannot have the type {}", self.spell(ty)));
        };
        if !(i128::from(named)..=integer.bits.into()).contains(&width) {
            return self
                .fail(loc, format!("a bit-field of type {} cannot be {width} bits wide", self.spell(ty)));
        }
        Ok(width as u8)
    }

    /// Takes the type in `enum tag : type`.
    pub fn enum_base(&mut self, ty: Ty, loc: Loc) -> Checked<Ty> {
        if self.types.kind(ty) != types::Kind::Integer || self.types.size(ty) > Some(8) {
            return self.fail(loc, format!("an enumeration cannot be based on {}", self.spell(ty)));
        }
        Ok(self.types.plain(ty))
    }

    pub fn fix_enum_type(&mut self, ty: Ty, head: Tagged, underlying: Ty) -> Checked<()> {
        let differs = self.types.size(ty).is_some() && self.types.underlying(ty) != underlying;
        if let Some(tag) = head.tag.filter(|_| differs) {
            return self.redefined_tag(ty, tag);
        }
        self.types.complete_enumeration(ty, underlying);
        self.extension(head.loc, Since::C23, "enumerations with a fixed type");
        Ok(())
    }

    /// For a specifier without a list of enumerators.
    pub fn check_enum_use(&mut self, ty: Ty, loc: Loc) {
        if self.types.size(ty).is_none() {
            self.extension(loc, Since::Never, "enumerations that are used before their definition");
        }
    }

    /// `fixed` is the enumeration, if it has a fixed type.
    pub fn declare_enumerator(
        &mut self,
        Spelled { name, loc }: Spelled,
        value: i128,
        fixed: Option<Ty>,
    ) -> Checked<()> {
        let candidates = fixed.map_or([Ty::INT, Ty::UINT, Ty::LLONG, Ty::ULLONG], |ty| [ty; 4]);
        let Some(ty) = candidates.into_iter().find(|&ty| self.holds(ty, value)) else {
            return self.fail(loc, format!("the value of {} does not fit its enumeration", self.quote(name)));
        };
        if ty != Ty::INT && fixed.is_none() {
            self.extension(loc, Since::C23, "enumerators beyond the range of 'int'");
        }
        self.note_name(name, loc, Entity::Enumerator);
        self.declare_name(name, loc, Meaning::Enumerator(value as u64, ty));
        Ok(())
    }

    pub fn define_enum(
        &mut self,
        ty: Ty,
        head: Tagged,
        enumerators: Vec<(Name, i128)>,
        attributes: &Attributes,
        is_fixed: bool,
    ) -> Checked<()> {
        self.note_tag(head.tag, true);
        if !is_fixed {
            if let Some(tag) = head.tag.filter(|_| self.types.size(ty).is_some()) {
                return self.redefined_tag(ty, tag);
            }
            self.choose_enum_type(ty, &enumerators, attributes, head.loc)?;
        }
        if self.options.describes() {
            self.unit.enumerators.insert(ty, enumerators);
        }
        Ok(())
    }

    /// As gcc does: unsigned unless a value is negative, and no narrower than `int` unless packed.
    fn choose_enum_type(
        &mut self,
        ty: Ty,
        values: &[(Name, i128)],
        attributes: &Attributes,
        loc: Loc,
    ) -> Checked<()> {
        let signed = values.iter().any(|&(_, value)| value < 0);
        let least = match attributes.mode {
            None if attributes.flags.has(Flags::PACKED) => 1,
            None => 4,
            Some(mode) => self.types.size(mode).unwrap_or(0),
        };
        let sizes = [1, 2, 4, 8].into_iter().filter(|&size| size >= least);
        let mut candidates = sizes.filter_map(|size| self.types.integer_of_size(size, signed));
        let Some(underlying) = candidates.find(|&ty| values.iter().all(|&(_, value)| self.holds(ty, value)))
        else {
            return self.fail(loc, "no integer type holds all the values of this enumeration");
        };
        self.types.complete_enumeration(ty, underlying);
        for &(name, value) in values {
            if !self.holds(Ty::INT, value) {
                self.scopes.bind(name, loc, Meaning::Enumerator(value as u64, ty));
            }
        }
        Ok(())
    }
}

impl Declarator {
    pub fn member(&self, width: Option<u8>) -> Member {
        Member { width, ..new_member(self.name, self.loc, self.ty, &self.attributes) }
    }
}

fn new_member(name: Option<Name>, loc: Loc, ty: Ty, attributes: &Attributes) -> Member {
    Member {
        name,
        loc,
        ty,
        width: None,
        align: attributes.align,
        packed: attributes.flags.has(Flags::PACKED),
    }
}
