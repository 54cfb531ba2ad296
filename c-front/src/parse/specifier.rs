//! Declaration specifiers: the base type, qualifiers, storage class and function specifiers.

use super::declarator::Naming;
use super::{Attributes, Parsed, Parser};
use crate::check::Meaning;
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Token};
use crate::tree::Flags;
use crate::types::{Qualifiers, Ty};

/// How the names of other compilers' built-in types begin.
const UNSUPPORTED_TYPES: [&str; 5] = ["_Float", "__float", "_Decimal", "__m128", "__m256"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    None,
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

#[derive(Clone, Copy)]
pub struct Specifiers {
    pub ty: Ty,
    pub storage: Storage,
    pub attributes: Attributes,
    /// The type is to be that of the initializer.
    pub inferred: bool,
    pub loc: Loc,
}

impl Specifiers {
    /// A storage class too, but kept apart because it goes with `static` and `extern`.
    pub fn is_thread_local(&self) -> bool {
        self.attributes.flags.has(Flags::THREAD_LOCAL)
    }

    /// Whether it has a word that only the declaration of a name may have, other than the one `allowed`.
    pub fn has_storage_but(&self, allowed: Storage) -> bool {
        self.storage != Storage::None && self.storage != allowed || self.inferred || self.is_thread_local()
    }
}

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

    fn ty(&self) -> Option<Ty> {
        let (base, signs) = (self.base.unwrap_or(Ty::INT), self.signed.saturating_add(self.unsigned));
        if self.repeated || signs > 1 || self.is_modified() && self.base.is_some() && !self.basic {
            return None;
        }
        let sized = match (base, self.shorts, self.longs) {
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
        matches!(keyword, Alignof | Extension | False | Generic | Nullptr | Sizeof | True);
    !(starts_statement || starts_expression || keyword == StaticAssert)
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn starts_specifiers(&self, token: Token) -> bool {
        match token.kind {
            Kind::Keyword(keyword) => is_specifier(keyword),
            Kind::Ident => match self.scopes.ordinary(token.name) {
                Some(meaning) => matches!(meaning, Meaning::Typedef(_)),
                None => token.name.keyword().is_some_and(is_specifier),
            },
            _ => false,
        }
    }

    /// Whether the current token is an undeclared name that stands where only a type could.
    pub(super) fn at_unknown_type(&mut self) -> bool {
        self.at(Kind::Ident)
            && self.scopes.ordinary(self.token.name).is_none()
            && self.token.name.keyword().is_none()
            && matches!(self.peek().kind, Kind::Ident | Kind::Star)
    }

    /// `attributes` are those that came before.
    pub(super) fn specifiers(&mut self, attributes: Attributes) -> Parsed<Specifiers> {
        let loc = self.token.loc;
        let mut found = Specifiers { ty: Ty::INT, storage: Storage::None, attributes, inferred: false, loc };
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
        if words.is_empty() && !found.inferred {
            found.inferred = found.storage == Storage::Auto && self.pp.options().standard.year >= 2023;
            if !found.inferred && self.pp.options().standard.year >= 1999 {
                self.warn(self.token.loc, "implicit-int", "the type is missing, and defaults to 'int'");
            }
        }
        let Some(ty) = words.ty() else { return self.fail(loc, "these type specifiers do not go together") };
        if words.qualifiers.contains(Qualifiers::ATOMIC) {
            self.check_atomic_base(ty, loc)?;
        }
        found.ty = if self.types.is_function(ty) { ty } else { ty.with(words.qualifiers) };
        Ok(found)
    }

    /// Reads the specifier that begins with `keyword`, if there is one.
    fn specifier(&mut self, keyword: Keyword, found: &mut Specifiers, words: &mut TypeWords) -> Parsed<bool> {
        let loc = self.token.loc;
        self.check_keyword();
        if keyword == Keyword::Long && words.longs == 1 {
            self.named_extension(loc, Since::C99, "long-long", "'long long'");
        }
        if keyword == Keyword::Atomic && self.peek().kind == Kind::LParen {
            let ty = self.typeof_specifier()?;
            self.check_atomic_base(ty, loc)?;
            words.set(ty.with(Qualifiers::ATOMIC), false);
        } else if words.add(keyword) {
            self.advance();
        } else if let Some(storage) = storage_class(keyword) {
            if std::mem::replace(&mut found.storage, storage) != Storage::None {
                self.error(loc, "a declaration has at most one storage class");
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
                Keyword::Alignas => found.attributes.align = found.attributes.align.max(self.alignas()?),
                Keyword::AutoType => found.inferred = self.eat_keyword(keyword),
                Keyword::Complex => return self.fail(loc, "'_Complex' types are not supported"),
                Keyword::BitInt => return self.fail(loc, "'_BitInt' types are not supported"),
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Tells `-pedantic` of the current token, if it is a keyword that C89 lacks.
    #[inline]
    pub(super) fn check_keyword(&mut self) {
        if !self.pp.is_watchful() {
            return;
        }
        let since = match self.pp.names.bytes(self.token.name) {
            b"_Bool" => Since::C99,
            b"_Alignas" | b"_Alignof" | b"_Atomic" | b"_Generic" | b"_Noreturn" | b"_Static_assert"
            | b"_Thread_local" => Since::C11,
            b"bool" | b"true" | b"false" | b"nullptr" | b"constexpr" | b"alignas" | b"alignof" => Since::C23,
            b"static_assert" | b"thread_local" | b"typeof_unqual" => Since::C23,
            b"__int128" => Since::Never,
            _ => return,
        };
        self.extension(self.token.loc, since, &self.quote(self.token.name));
    }

    /// Reads a typedef's name. An unknown name that must be a type is reported, and read as `int`.
    fn typedef_name(&mut self) -> Option<Ty> {
        let Token { name, loc, .. } = self.token;
        if let Some(Meaning::Typedef(ty)) = self.scopes.ordinary(name) {
            self.advance();
            return Some(ty);
        }
        if !self.at_unknown_type() {
            return None;
        }
        let text = self.pp.names.text(name);
        let message = if UNSUPPORTED_TYPES.iter().any(|prefix| text.starts_with(prefix)) {
            format!("type '{text}' is not supported")
        } else {
            format!("unknown type name '{text}'")
        };
        self.error(loc, message);
        self.advance();
        self.scopes.bind(name, loc, Meaning::Typedef(Ty::INT));
        Some(Ty::INT)
    }

    fn check_atomic_base(&mut self, ty: Ty, loc: Loc) -> Parsed<()> {
        if self.types.is_array(ty) || self.types.is_function(ty) {
            return self.fail(loc, format!("{} cannot be atomic", self.spell(ty)));
        }
        Ok(())
    }

    fn typeof_specifier(&mut self) -> Parsed<Ty> {
        self.advance();
        self.expect(Kind::LParen)?;
        let ty = if self.starts_specifiers(self.token) {
            self.type_name()?
        } else {
            let operand = self.unevaluated(Self::expression)?;
            if self.types.is_variably_modified(self.ty(operand)) {
                let evaluated = self.value(operand)?;
                self.lengths.push(evaluated);
            }
            self.ty(operand)
        };
        self.expect(Kind::RParen)?;
        Ok(ty)
    }

    fn alignas(&mut self) -> Parsed<u32> {
        self.advance();
        self.expect(Kind::LParen)?;
        let align = if self.starts_specifiers(self.token) {
            let ty = self.type_name()?;
            self.types.align(ty)
        } else {
            self.alignment()?
        };
        self.expect(Kind::RParen)?;
        Ok(align)
    }

    /// The caller must deal with the `lengths` that this pushes.
    pub(super) fn type_name(&mut self) -> Parsed<Ty> {
        if !self.starts_specifiers(self.token) {
            return Err(self.unexpected("a type name"));
        }
        let specifiers = self.nested(|parser| parser.specifiers(Attributes::default()))?;
        if specifiers.has_storage_but(Storage::None) {
            return self.fail(specifiers.loc, "a type name cannot have a storage class");
        }
        let declarator = self.nested(|parser| parser.declarator(&specifiers, Naming::Forbidden))?;
        Ok(match declarator.attributes.align {
            0 => declarator.ty,
            align => self.types.realigned(declarator.ty, align),
        })
    }
}
