//! Declaration specifiers: the base type, qualifiers, storage class and function specifiers.

use super::declarator::Naming;
use super::{Parsed, Parser, spelled};
use crate::check::{Attributes, Meaning, Specifiers, Storage};
use crate::preprocess::Since;
use crate::token::{Keyword, Kind, Token};
use crate::tree::Flags;
use crate::types::{Qualifiers, Ty};

/// The type specifiers and qualifiers read so far.
#[derive(Default)]
struct TypeWords {
    /// The word that names a type by itself, such as `int`, a struct or a typedef.
    base: Option<Ty>,
    /// The base is one that the other words may change.
    basic: bool,
    shorts: u8,
    longs: u8,
    signed: u8,
    unsigned: u8,
    repeated: bool,
    is_complex: bool,
    /// The width in `_BitInt(N)`, or zero.
    bits: u8,
    qualifiers: Qualifiers,
}

impl TypeWords {
    fn is_empty(&self) -> bool {
        self.base.is_none() && !self.is_modified()
    }

    fn is_modified(&self) -> bool {
        self.shorts | self.longs | self.signed | self.unsigned != 0
    }

    fn set(&mut self, ty: Ty, basic: bool) {
        self.repeated |= self.base.replace(ty).is_some();
        self.basic = basic;
    }

    /// Takes a keyword that is a type specifier or a qualifier all by itself.
    fn add(&mut self, keyword: Keyword) -> bool {
        match keyword {
            Keyword::Void => self.set(Ty::VOID, false),
            Keyword::Bool => self.set(Ty::BOOL, false),
            Keyword::Float => self.set(Ty::FLOAT, false),
            Keyword::Char => self.set(Ty::CHAR, true),
            Keyword::Int => self.set(Ty::INT, true),
            Keyword::Int128 => self.set(Ty::INT128, true),
            Keyword::Double => self.set(Ty::DOUBLE, true),
            Keyword::Complex => self.repeated |= std::mem::replace(&mut self.is_complex, true),
            Keyword::Short => self.shorts = self.shorts.saturating_add(1),
            Keyword::Long => self.longs = self.longs.saturating_add(1),
            Keyword::Signed => self.signed = self.signed.saturating_add(1),
            Keyword::Unsigned => self.unsigned = self.unsigned.saturating_add(1),
            _ => match qualifier(keyword) {
                Some(qualifier) => self.qualifiers = self.qualifiers | qualifier,
                None => return false,
            },
        }
        true
    }

    /// Leaves `_Complex` and `_BitInt` to the caller.
    fn ty(&self) -> Option<Ty> {
        let implied = if self.is_complex && self.is_empty() { Ty::DOUBLE } else { Ty::INT };
        let (base, signs) = (self.base.unwrap_or(implied), self.signed.saturating_add(self.unsigned));
        if self.repeated || signs > 1 || self.is_modified() && self.base.is_some() && !self.basic {
            return None;
        }
        let sized = match (base, self.shorts, self.longs) {
            _ if self.bits > 0 && self.shorts | self.longs != 0 => return None,
            (Ty::DOUBLE, ..) if signs > 0 => return None,
            (Ty::CHAR, 0, 0) if signs > 0 => Ty::SCHAR,
            (_, 0, 0) => base,
            (Ty::INT, 1, 0) => Ty::SHORT,
            (Ty::INT, 0, 1) => Ty::LONG,
            (Ty::INT, 0, 2) => Ty::LLONG,
            (Ty::DOUBLE, 0, 1) => Ty::LDOUBLE,
            _ => return None,
        };
        Some(if self.unsigned > 0 { sized.to_unsigned() } else { sized })
    }
}

pub fn qualifier(keyword: Keyword) -> Option<Qualifiers> {
    match keyword {
        Keyword::Const => Some(Qualifiers::CONST),
        Keyword::Volatile => Some(Qualifiers::VOLATILE),
        Keyword::Restrict => Some(Qualifiers::RESTRICT),
        Keyword::Atomic => Some(Qualifiers::ATOMIC),
        _ => None,
    }
}

fn storage_class(keyword: Keyword) -> Option<Storage> {
    match keyword {
        Keyword::Typedef => Some(Storage::Typedef),
        Keyword::Extern => Some(Storage::Extern),
        Keyword::Static => Some(Storage::Static),
        Keyword::Auto => Some(Storage::Auto),
        Keyword::Register => Some(Storage::Register),
        _ => None,
    }
}

fn specifier_flag(keyword: Keyword) -> Option<Flags> {
    match keyword {
        Keyword::Inline => Some(Flags::INLINE),
        Keyword::Noreturn => Some(Flags::NO_RETURN),
        Keyword::ThreadLocal => Some(Flags::THREAD_LOCAL),
        Keyword::Constexpr => Some(Flags::CONSTEXPR),
        Keyword::Extension => Some(Flags::NONE),
        _ => None,
    }
}

fn is_specifier(keyword: Keyword) -> bool {
    use Keyword::*;
    let starts_statement = matches!(
        keyword,
        Asm | Break
            | Case
            | Continue
            | Default
            | Do
            | Else
            | For
            | Goto
            | If
            | Label
            | Return
            | Switch
            | While
    );
    let starts_expression =
        matches!(keyword, Alignof | Extension | False | Generic | Imaginary | Nullptr | Real | Sizeof | True);
    !(starts_statement || starts_expression || keyword == StaticAssert)
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn starts_specifiers(&self, token: Token) -> bool {
        match token.kind {
            Kind::Keyword(keyword) => is_specifier(keyword),
            Kind::Ident => match self.check.meaning(token.name) {
                Some(meaning) => matches!(meaning, Meaning::Typedef(_)),
                None => token.name.keyword().is_some_and(is_specifier),
            },
            _ => false,
        }
    }

    /// Whether the current token is an undeclared name that stands where only a type could.
    pub(super) fn at_unknown_type(&mut self) -> bool {
        self.at(Kind::Ident)
            && self.check.meaning(self.token.name).is_none()
            && self.token.name.keyword().is_none()
            && matches!(self.peek().kind, Kind::Ident | Kind::Star)
    }

    /// `attributes` are those that came before.
    pub(super) fn specifiers(&mut self, attributes: Attributes) -> Parsed<Specifiers> {
        let loc = self.token.loc;
        let mut found = Specifiers {
            ty: Ty::INT,
            storage: Storage::None,
            attributes,
            inferred: false,
            is_parameter: false,
            loc,
        };
        let mut words = TypeWords::default();
        loop {
            self.attributes(&mut found.attributes)?;
            let is_name = self.at(Kind::Ident);
            if is_name && (found.inferred || !words.is_empty()) {
                break;
            }
            match self.keyword(self.token) {
                Some(keyword) if self.specifier(keyword, &mut found, &mut words)? => {}
                None if is_name && let Some(ty) = self.typedef_name() => words.set(ty, false),
                _ => break,
            }
        }
        if words.is_empty() && !words.is_complex && !found.inferred {
            found.inferred = found.storage == Storage::Auto && self.check.year() >= 2023;
            if !found.inferred && self.check.year() >= 1999 {
                self.check.warn(self.token.loc, "implicit-int", "the type is missing, and defaults to 'int'");
            }
        }
        let Some(mut ty) = words.ty() else {
            return self.check.fail(loc, "these type specifiers do not go together");
        };
        if words.bits > 0 {
            ty = self.check.bit_precise_type(words.bits, words.unsigned == 0, loc)?;
        }
        if words.is_complex {
            ty = self.check.complex_type(ty, loc)?;
        }
        found.ty = self.check.qualified(ty, words.qualifiers, loc)?;
        Ok(found)
    }

    /// Reads the specifier that begins with `keyword`, if there is one.
    fn specifier(&mut self, keyword: Keyword, found: &mut Specifiers, words: &mut TypeWords) -> Parsed<bool> {
        let loc = self.token.loc;
        self.check_keyword();
        if keyword == Keyword::Long && words.longs == 1 {
            self.check.named_extension(loc, Since::C99, "long-long", "'long long'");
        }
        if keyword == Keyword::Atomic && self.peek().kind == Kind::LParen {
            let ty = self.typeof_specifier()?;
            if ty != ty.unqualified() {
                return self.check.fail(loc, "the type in '_Atomic(...)' cannot be qualified");
            }
            words.set(self.check.qualified(ty, Qualifiers::ATOMIC, loc)?, false);
        } else if words.add(keyword) {
            self.advance();
        } else if let Some(storage) = storage_class(keyword) {
            if std::mem::replace(&mut found.storage, storage) != Storage::None {
                self.check.error(loc, "a declaration has at most one storage class");
            }
            self.advance();
        } else if let Some(flag) = specifier_flag(keyword) {
            found.attributes.flags |= flag;
            self.advance();
        } else {
            match keyword {
                Keyword::Struct | Keyword::Union => words.set(self.nested(Self::record_specifier)?, false),
                Keyword::Enum => words.set(self.nested(Self::enum_specifier)?, false),
                Keyword::Typeof => words.set(self.nested(Self::typeof_specifier)?, false),
                Keyword::TypeofUnqual => words.set(self.nested(Self::typeof_specifier)?.unqualified(), false),
                Keyword::Alignas => {
                    found.attributes.align = found.attributes.align.max(self.alignas()?);
                    found.attributes.flags |= Flags::ALIGNAS;
                }
                Keyword::AutoType => found.inferred = self.eat_keyword(keyword),
                Keyword::BitInt => {
                    words.bits = self.nested(Self::bit_precise_width)?;
                    words.set(Ty::INT, true);
                }
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Tells `-pedantic` of the current token, if it is a keyword that C89 lacks.
    #[inline]
    pub(super) fn check_keyword(&mut self) {
        if !self.check.is_watchful() {
            return;
        }
        let since = match self.check.names().bytes(self.token.name) {
            b"_Bool" | b"_Complex" => Since::C99,
            b"_BitInt" => Since::C23,
            b"_Alignas" | b"_Alignof" | b"_Atomic" | b"_Generic" | b"_Noreturn" | b"_Static_assert"
            | b"_Thread_local" => Since::C11,
            b"bool" | b"true" | b"false" | b"nullptr" | b"constexpr" | b"alignas" | b"alignof" => Since::C23,
            b"static_assert" | b"thread_local" | b"typeof_unqual" => Since::C23,
            b"__int128" => Since::Never,
            _ => return,
        };
        self.check.extension(self.token.loc, since, &self.check.quote(self.token.name));
    }

    /// Reads a typedef's name. An unknown name that must be a type is reported, and read as `int`.
    fn typedef_name(&mut self) -> Option<Ty> {
        let ty = match self.check.meaning(self.token.name) {
            Some(Meaning::Typedef(ty)) => ty,
            _ if self.at_unknown_type() => self.check.unknown_type(spelled(self.token)),
            _ => return None,
        };
        self.advance();
        Some(ty)
    }

    fn typeof_specifier(&mut self) -> Parsed<Ty> {
        self.advance();
        self.expect(Kind::LParen)?;
        let ty = if self.starts_specifiers(self.token) {
            self.type_name()?
        } else {
            let operand = self.unevaluated(Self::expression)?;
            self.check.type_of(operand)?
        };
        self.expect(Kind::RParen)?;
        Ok(ty)
    }

    fn bit_precise_width(&mut self) -> Parsed<u8> {
        let loc = self.advance().loc;
        self.expect(Kind::LParen)?;
        let width = self.integer_constant()?;
        self.expect(Kind::RParen)?;
        self.check.bit_precise_width(width, loc)
    }

    fn alignas(&mut self) -> Parsed<u32> {
        self.advance();
        self.expect(Kind::LParen)?;
        let align = if self.starts_specifiers(self.token) {
            let ty = self.type_name()?;
            self.check.types().align(ty)
        } else {
            self.alignment()?
        };
        self.expect(Kind::RParen)?;
        Ok(align)
    }

    /// The caller must deal with the array lengths that this pushes.
    pub(super) fn type_name(&mut self) -> Parsed<Ty> {
        if !self.starts_specifiers(self.token) {
            return Err(self.unexpected("a type name"));
        }
        let specifiers = self.nested(|parser| parser.specifiers(Attributes::default()))?;
        if specifiers.has_storage_but(Storage::None) {
            return self.check.fail(specifiers.loc, "a type name cannot have a storage class");
        }
        let declarator = self.nested(|parser| parser.declarator(&specifiers, Naming::Forbidden))?;
        Ok(self.check.aligned(declarator.ty, declarator.attributes.align))
    }
}
