//! Struct, union and enum specifiers.

use super::declarator::Naming;
use super::{Parsed, Parser, spelled};
use crate::check::{Attributes, Note, Specifiers, Storage, TagKind, Tagged};
use crate::preprocess::Since;
use crate::token::{Keyword, Kind, Name};
use crate::types::{Member, Ty};

impl Parser<'_, '_> {
    /// Reads the keyword, any attributes and the tag.
    fn tagged(&mut self, attributes: &mut Attributes) -> Parsed<Tagged> {
        let keyword = self.advance();
        let kind = match keyword.kind {
            Kind::Keyword(Keyword::Struct) => TagKind::Struct,
            Kind::Keyword(Keyword::Union) => TagKind::Union,
            _ => TagKind::Enum,
        };
        self.attributes(attributes)?;
        Ok(Tagged { kind, loc: keyword.loc, tag: self.at(Kind::Ident).then(|| spelled(self.advance())) })
    }

    fn tagged_type(&mut self, head: Tagged) -> Parsed<Ty> {
        if head.tag.is_none() && !self.at(Kind::LBrace) {
            return Err(self.unexpected("a tag or '{'"));
        }
        self.check.tagged_type(head, matches!(self.token.kind, Kind::LBrace | Kind::Semicolon))
    }

    pub(super) fn record_specifier(&mut self) -> Parsed<Ty> {
        let mut attributes = Attributes::default();
        let head = self.tagged(&mut attributes)?;
        let ty = self.tagged_type(head)?;
        if !self.eat(Kind::LBrace) {
            return Ok(ty);
        }
        let mut members = Vec::new();
        while !self.at(Kind::RBrace) && !self.at(Kind::Eof) {
            self.recovering(|parser| parser.excusing(|parser| parser.member_declaration(&mut members)));
        }
        let pack = self.expect(Kind::RBrace)?.pack;
        self.attributes(&mut attributes)?;
        self.check.define_record(ty, head, &members, &attributes, pack)?;
        Ok(ty)
    }

    fn member_declaration(&mut self, members: &mut Vec<Member>) -> Parsed<()> {
        if self.eat(Kind::Semicolon) {
            self.check.extension(self.previous_loc, Since::Never, "a stray ';'");
            return Ok(());
        }
        if self.keyword(self.token) == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        if !self.starts_specifiers(self.token) && !self.at_unknown_type() && !self.at_attributes() {
            return Err(self.unexpected("a member's type"));
        }
        let first_new_type = self.check.type_mark();
        let specifiers = self.specifiers(Attributes::default())?;
        if specifiers.has_storage_but(Storage::None) {
            return self.check.fail(specifiers.loc, "a member cannot have a storage class");
        }
        if self.eat(Kind::Semicolon) {
            members.extend(self.check.anonymous_member(&specifiers, first_new_type));
            return Ok(());
        }
        loop {
            members.push(self.member_declarator(&specifiers)?);
            if !self.eat(Kind::Comma) {
                if !self.at(Kind::RBrace) {
                    return self.expect_semicolon();
                }
                self.check.extension(self.token.loc, Since::Never, "members without a ';'");
                return Ok(());
            }
        }
    }

    fn member_declarator(&mut self, specifiers: &Specifiers) -> Parsed<Member> {
        let naming = if self.at(Kind::Colon) { Naming::Forbidden } else { Naming::Required };
        let mut declarator = self.declarator(specifiers, naming)?;
        self.check.check_member_type(declarator.ty, declarator.loc)?;
        self.check.note(declarator.loc, Note::Member);
        let mut width = None;
        if self.eat(Kind::Colon) {
            let (loc, bits) = (self.token.loc, self.integer_constant()?);
            width = Some(self.check.bit_width(&declarator, bits, loc)?);
        }
        self.attributes(&mut declarator.attributes)?;
        Ok(declarator.member(width))
    }

    pub(super) fn enum_specifier(&mut self) -> Parsed<Ty> {
        let mut attributes = Attributes::default();
        let head = self.tagged(&mut attributes)?;
        let fixed = self.fixed_enum_type()?;
        let ty = self.tagged_type(head)?;
        if let Some(underlying) = fixed {
            self.check.fix_enum_type(ty, head, underlying)?;
        }
        if !self.eat(Kind::LBrace) {
            self.check.check_enum_use(ty, head.loc);
            return Ok(ty);
        }
        let enumerators = self.enumerators(fixed.map(|_| ty))?;
        self.attributes(&mut attributes)?;
        self.check.define_enum(ty, head, enumerators, &attributes, fixed.is_some())?;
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
        self.check.enum_base(ty, loc).map(Some)
    }

    fn enumerators(&mut self, fixed: Option<Ty>) -> Parsed<Vec<(Name, i128)>> {
        let mut enumerators = Vec::new();
        let mut value = 0;
        loop {
            let enumerator = self.name()?;
            self.attributes(&mut Attributes::default())?;
            if self.eat(Kind::Eq) {
                value = self.integer_constant()?;
            }
            self.check.declare_enumerator(enumerator, value, fixed)?;
            enumerators.push((enumerator.name, value));
            value += 1;
            let has_comma = self.eat(Kind::Comma);
            if !has_comma || self.at(Kind::RBrace) {
                if has_comma {
                    self.check.extension(self.previous_loc, Since::C99, "a ',' after the last enumerator");
                }
                self.expect(Kind::RBrace)?;
                return Ok(enumerators);
            }
        }
    }
}
