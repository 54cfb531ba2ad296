//! Struct, union and enum specifiers.

use super::declarator::Naming;
use super::specifier::{Specifiers, Storage};
use super::{Attributes, Parsed, Parser};
use crate::check::{Meaning, Space};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Name, Token};
use crate::tree::Flags;
use crate::types::{self, LayoutError, Length, Member, Packing, Ty};

impl Parser<'_, '_> {
    /// The type that `keyword tag` names, which is declared here if it is new.
    fn tagged_type(&mut self, keyword: Token, tag: Option<Token>) -> Parsed<Ty> {
        let is_enum = keyword.kind == Kind::Keyword(Keyword::Enum);
        let is_union = keyword.kind == Kind::Keyword(Keyword::Union);
        let defines = self.at(Kind::LBrace);
        if let Some(tag) = tag
            && let Some(earlier) = self.scopes.find(Space::Tag, tag.name)
            && let Meaning::Tag(ty) = earlier.meaning
            && (self.scopes.is_innermost(earlier) || !(defines || self.at(Kind::Semicolon)))
        {
            if self.types.record(ty).map_or(!is_enum, |record| is_enum || record.is_union != is_union) {
                let message = format!("{} is already a different kind of tag", self.quote(tag.name));
                return Err(self.conflict(tag.loc, message, earlier.loc));
            }
            return Ok(ty);
        }
        if tag.is_none() && !defines {
            return Err(self.unexpected("a tag or '{'"));
        }
        let name = tag.map(|tag| tag.name);
        let ty =
            if is_enum { self.types.new_enumeration(name) } else { self.types.new_record(name, is_union) };
        if let Some(tag) = tag {
            self.scopes.bind(tag.name, tag.loc, Meaning::Tag(ty));
        }
        Ok(ty)
    }

    fn redefined_tag<T>(&mut self, ty: Ty, tag: Token) -> Parsed<T> {
        let earlier = self.scopes.find(Space::Tag, tag.name).map_or(Loc::NONE, |binding| binding.loc);
        Err(self.conflict(tag.loc, format!("{} is defined twice", self.spell(ty)), earlier))
    }

    pub(super) fn record_specifier(&mut self) -> Parsed<Ty> {
        let keyword = self.advance();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.at(Kind::Ident).then(|| self.advance());
        let ty = self.tagged_type(keyword, tag)?;
        if !self.eat(Kind::LBrace) {
            return Ok(ty);
        }
        let mut members = Vec::new();
        while !self.at(Kind::RBrace) && !self.at(Kind::Eof) {
            self.recovering(|parser| parser.excusing(|parser| parser.member_declaration(&mut members)));
        }
        let pack = self.expect(Kind::RBrace)?.pack;
        self.attributes(&mut attributes)?;
        if let Some(tag) = tag.filter(|_| self.types.size(ty).is_some()) {
            return self.redefined_tag(ty, tag);
        }
        let is_union = keyword.kind == Kind::Keyword(Keyword::Union);
        for member in members.iter().rev().skip(1).filter(|_| !is_union) {
            if self.types.size(member.ty).is_none() {
                self.error(member.loc, "a flexible array member must come last");
            }
        }
        match members.last() {
            None => self.extension(keyword.loc, Since::Never, "structs and unions without members"),
            Some(last) if self.types.size(last.ty).is_none() => {
                self.extension(last.loc, Since::C99, "flexible array members")
            }
            Some(_) => {}
        }
        let packed = attributes.flags.has(Flags::PACKED);
        let packing = Packing { packed, align: attributes.align, limit: (pack != 0).then_some(pack.into()) };
        match self.types.complete_record(ty, &members, packing) {
            Err(LayoutError::TooLarge) => {
                let (name, limit) = (self.spell(ty), self.types.max_object_bytes());
                return self.fail(keyword.loc, format!("{name} is too large: the limit is {limit} bytes"));
            }
            Err(LayoutError::Duplicate(name, loc)) => {
                self.error(loc, format!("duplicate member {}", self.quote(name)));
            }
            Ok(()) => {}
        }
        if attributes.flags.has(Flags::TRANSPARENT) {
            self.types.make_transparent(ty);
        }
        Ok(ty)
    }

    fn member_declaration(&mut self, members: &mut Vec<Member>) -> Parsed<()> {
        if self.eat(Kind::Semicolon) {
            self.extension(self.previous_loc, Since::Never, "a stray ';'");
            return Ok(());
        }
        if self.keyword(self.token) == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        if !self.starts_specifiers(self.token) && !self.at_unknown_type() && !self.at_attributes() {
            return Err(self.unexpected("a member's type"));
        }
        let first_new_type = self.types.count();
        let specifiers = self.specifiers(Attributes::default())?;
        if specifiers.has_storage_but(Storage::None) {
            return self.fail(specifiers.loc, "a member cannot have a storage class");
        }
        if self.eat(Kind::Semicolon) {
            // A typedef's name makes no anonymous member, even if its struct has no tag.
            let is_defined_here = specifiers.ty.index() >= first_new_type;
            if is_defined_here && self.types.record(specifiers.ty).is_some_and(|record| record.tag.is_none())
            {
                self.extension(specifiers.loc, Since::C11, "anonymous structs and unions");
                members.push(new_member(None, specifiers.loc, specifiers.ty, specifiers.attributes));
            } else {
                self.warn(specifiers.loc, "missing-declarations", "this declaration declares no member");
            }
            return Ok(());
        }
        loop {
            members.push(self.member_declarator(&specifiers)?);
            if !self.eat(Kind::Comma) {
                if !self.at(Kind::RBrace) {
                    return self.expect_semicolon();
                }
                self.extension(self.token.loc, Since::Never, "members without a ';'");
                return Ok(());
            }
        }
    }

    fn member_declarator(&mut self, specifiers: &Specifiers) -> Parsed<Member> {
        let naming = if self.at(Kind::Colon) { Naming::Forbidden } else { Naming::Required };
        let mut declarator = self.declarator(specifiers, naming)?;
        let (name, loc, ty) = (declarator.name, declarator.loc, declarator.ty);
        if self.types.is_variably_modified(ty) {
            return self.fail(loc, "a member of variable-length array type is not supported");
        }
        if self.types.size(ty).is_none() && !matches!(self.types.array(ty), Some((_, Length::Unknown))) {
            let kind = if self.types.is_function(ty) { "function" } else { "incomplete" };
            return self.fail(loc, format!("a member cannot have the {kind} type {}", self.spell(ty)));
        }
        let width = if self.eat(Kind::Colon) { Some(self.bit_width(ty, name.is_some())?) } else { None };
        self.attributes(&mut declarator.attributes)?;
        Ok(Member { width, ..new_member(name, loc, ty, declarator.attributes) })
    }

    fn bit_width(&mut self, ty: Ty, named: bool) -> Parsed<u8> {
        let loc = self.token.loc;
        let width = self.integer_constant()?;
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

    pub(super) fn enum_specifier(&mut self) -> Parsed<Ty> {
        let keyword = self.advance();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.at(Kind::Ident).then(|| self.advance());
        let fixed = self.fixed_enum_type()?;
        let ty = self.tagged_type(keyword, tag)?;
        if let Some(underlying) = fixed {
            if let Some(tag) =
                tag.filter(|_| self.types.size(ty).is_some() && self.types.underlying(ty) != underlying)
            {
                return self.redefined_tag(ty, tag);
            }
            self.types.complete_enumeration(ty, underlying);
        }
        if fixed.is_some() {
            self.extension(keyword.loc, Since::C23, "enumerations with a fixed type");
        }
        if !self.eat(Kind::LBrace) {
            if self.types.size(ty).is_none() {
                self.extension(
                    keyword.loc,
                    Since::Never,
                    "enumerations that are used before their definition",
                );
            }
            return Ok(ty);
        }
        let enumerators = self.enumerators(fixed.map(|_| ty))?;
        self.attributes(&mut attributes)?;
        if fixed.is_none() {
            if let Some(tag) = tag.filter(|_| self.types.size(ty).is_some()) {
                return self.redefined_tag(ty, tag);
            }
            self.choose_enum_type(ty, &enumerators, attributes, keyword.loc)?;
        }
        if self.options.describes {
            self.unit.enumerators.insert(ty, enumerators);
        }
        Ok(ty)
    }

    /// The type in `enum tag : type`. A colon that no type follows starts a bit-field's width.
    fn fixed_enum_type(&mut self) -> Parsed<Option<Ty>> {
        if !self.at(Kind::Colon) {
            return Ok(None);
        }
        let next = self.peek();
        if !self.starts_specifiers(next) {
            return Ok(None);
        }
        self.advance();
        let Specifiers { ty, loc, .. } = self.specifiers(Attributes::default())?;
        if self.types.kind(ty) != types::Kind::Integer || self.types.size(ty) > Some(8) {
            return self.fail(loc, format!("an enumeration cannot be based on {}", self.spell(ty)));
        }
        Ok(Some(self.types.plain(ty)))
    }

    fn enumerators(&mut self, fixed: Option<Ty>) -> Parsed<Vec<(Name, i128)>> {
        let mut enumerators = Vec::new();
        let mut value = 0;
        loop {
            let Token { name, loc, .. } = self.expect(Kind::Ident)?;
            self.attributes(&mut Attributes::default())?;
            if self.eat(Kind::Eq) {
                value = self.integer_constant()?;
            }
            let candidates = fixed.map_or([Ty::INT, Ty::UINT, Ty::LLONG, Ty::ULLONG], |ty| [ty; 4]);
            let Some(ty) = candidates.into_iter().find(|&ty| self.holds(ty, value)) else {
                return self
                    .fail(loc, format!("the value of {} does not fit its enumeration", self.quote(name)));
            };
            if ty != Ty::INT && fixed.is_none() {
                self.extension(loc, Since::C23, "enumerators beyond the range of 'int'");
            }
            self.declare_name(name, loc, Meaning::Enumerator(value as u64, ty));
            enumerators.push((name, value));
            value += 1;
            let has_comma = self.eat(Kind::Comma);
            if !has_comma || self.at(Kind::RBrace) {
                if has_comma {
                    self.extension(self.previous_loc, Since::C99, "a ',' after the last enumerator");
                }
                self.expect(Kind::RBrace)?;
                return Ok(enumerators);
            }
        }
    }

    /// As gcc does: unsigned unless a value is negative, and no narrower than `int` unless packed.
    fn choose_enum_type(
        &mut self,
        ty: Ty,
        values: &[(Name, i128)],
        attributes: Attributes,
        loc: Loc,
    ) -> Parsed<()> {
        let signed = values.iter().any(|&(_, value)| value < 0);
        let least = match attributes.mode {
            0 if attributes.flags.has(Flags::PACKED) => 1,
            0 => 4,
            mode => mode.into(),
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

fn new_member(name: Option<Name>, loc: Loc, ty: Ty, attributes: Attributes) -> Member {
    Member {
        name,
        loc,
        ty,
        width: None,
        align: attributes.align,
        packed: attributes.flags.has(Flags::PACKED),
    }
}
