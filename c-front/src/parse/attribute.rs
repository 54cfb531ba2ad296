//! `__attribute__((...))` and `[[...]]`, with the arguments that each attribute takes.

use super::{Parsed, Parser};
use crate::check::{Attribute, Attributes, BIGGEST_ALIGNMENT, PrintFormat};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Name};
use crate::tree::Flags;

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn at_attributes(&mut self) -> bool {
        match self.token.kind {
            Kind::Keyword(Keyword::Attribute) => true,
            Kind::LBracket => self.peek().kind == Kind::LBracket,
            _ => false,
        }
    }

    /// Adds any attributes that come next to `into`.
    #[inline(always)]
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        let may_start = self.at(Kind::Keyword(Keyword::Attribute)) || self.at(Kind::LBracket);
        if may_start { self.attribute_lists(into) } else { Ok(()) }
    }

    #[inline(never)]
    fn attribute_lists(&mut self, into: &mut Attributes) -> Parsed<()> {
        while self.at_attributes() {
            self.attribute_list(into)?;
        }
        Ok(())
    }

    fn attribute_list(&mut self, into: &mut Attributes) -> Parsed<()> {
        let gnu = self.eat_keyword(Keyword::Attribute);
        let (open, close) = if gnu { (Kind::LParen, Kind::RParen) } else { (Kind::LBracket, Kind::RBracket) };
        if !gnu {
            self.check.extension(self.token.loc, Since::C23, "attributes in brackets");
        }
        self.expect(open)?;
        self.expect(open)?;
        while !self.at(close) {
            if !self.eat(Kind::Comma) {
                self.attribute(into)?;
            }
        }
        self.advance();
        self.expect(close).map(drop)
    }

    fn word(&mut self) -> Parsed<Name> {
        match self.token.kind {
            Kind::Ident | Kind::Keyword(_) => Ok(self.advance().name),
            _ => Err(self.unexpected("an attribute")),
        }
    }

    fn attribute(&mut self, into: &mut Attributes) -> Parsed<()> {
        let loc = self.token.loc;
        let mut name = self.word()?;
        if self.eat(Kind::Colon) {
            self.expect(Kind::Colon)?;
            name = self.word()?;
        }
        let depth = self.open_parentheses;
        let has_arguments = self.eat(Kind::LParen) && !self.at(Kind::RParen);
        match self.check.find_attribute(name, loc) {
            Attribute::Flag(flag) => into.flags |= flag,
            Attribute::Aligned if has_arguments => into.align = into.align.max(self.alignment()?),
            Attribute::Aligned => into.align = into.align.max(BIGGEST_ALIGNMENT),
            Attribute::Constructor => into.constructor = Some(self.priority(has_arguments)?),
            Attribute::Destructor => into.destructor = Some(self.priority(has_arguments)?),
            Attribute::Alias => into.alias = Some(self.string_as_name()?),
            Attribute::WeakReference => {
                into.flags |= Flags::WEAK_REFERENCE;
                if has_arguments {
                    into.alias = Some(self.string_as_name()?);
                }
            }
            Attribute::Indirect => {
                (into.alias, into.flags) = (Some(self.string_as_name()?), into.flags | Flags::INDIRECT)
            }
            Attribute::Section => into.section = Some(self.section()?),
            Attribute::Cleanup => {
                let function = self.name()?;
                into.cleanup = Some(self.check.cleanup_function(function)?);
            }
            Attribute::Format => into.format = self.format_arguments()?,
            Attribute::FormatArgument => into.format_argument = self.argument_position()?,
            Attribute::AllocSize => {
                let first = self.argument_position()?;
                into.allocation =
                    [first, if self.eat(Kind::Comma) { self.argument_position()? } else { None }];
            }
            Attribute::Error => into.objection = Some(self.string_as_name()?),
            Attribute::Target => self.target_features(into, loc)?,
            Attribute::TlsModel if self.string_text()?.ends_with("-exec") => into.flags |= Flags::STATIC_TLS,
            Attribute::TlsModel => {}
            Attribute::MayAlias => self.check.allow_aliasing(),
            Attribute::Optimize => {
                while matches!(self.token.kind, Kind::String | Kind::Number) && has_arguments {
                    let option = self.advance().name;
                    into.flags |= self.check.optimize_option(option, loc)?;
                    self.eat(Kind::Comma);
                }
            }
            Attribute::Mode => {
                let (loc, mode) = (self.token.loc, self.word()?);
                into.mode = Some(self.check.mode(mode, loc)?);
            }
            Attribute::VectorSize => {
                let bytes = self.integer_constant()?;
                into.vector_bytes = self.check.vector_size(bytes, loc)?;
            }
            Attribute::Visibility => {
                let hidden = matches!(self.string_text()?.as_str(), "hidden" | "internal");
                into.flags |= if hidden { Flags::HIDDEN } else { Flags::VISIBLE };
            }
        }
        self.skip_parentheses(depth)
    }

    /// The constant in `aligned(...)` or `_Alignas(...)`.
    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let (loc, value) = (self.token.loc, self.integer_constant()?);
        self.check.alignment(value, loc)
    }

    fn section(&mut self) -> Parsed<Name> {
        let (loc, name) = (self.token.loc, self.string_text()?);
        self.check.section(&name, loc)
    }

    fn priority(&mut self, is_given: bool) -> Parsed<u16> {
        let loc = self.token.loc;
        let given = if is_given { Some(self.integer_constant()?) } else { None };
        self.check.priority(given, loc)
    }

    /// Reads the number of an argument, and counts it from zero.
    fn argument_position(&mut self) -> Parsed<Option<u8>> {
        Ok(u8::try_from(self.integer_constant()?).ok().and_then(|number| number.checked_sub(1)))
    }

    fn target_features(&mut self, attributes: &mut Attributes, loc: Loc) -> Parsed<()> {
        while self.at(Kind::String) {
            let features = self.string_text()?;
            self.check.add_target(attributes, &features, loc)?;
            self.eat(Kind::Comma);
        }
        Ok(())
    }

    fn format_arguments(&mut self) -> Parsed<Option<PrintFormat>> {
        let style = self.word()?;
        let mut positions = [None; 2];
        for position in &mut positions {
            self.expect(Kind::Comma)?;
            *position = self.argument_position()?;
        }
        Ok(self.check.print_format(style, positions))
    }
}
