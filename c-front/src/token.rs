//! Tokens, and the table that turns every spelling into a small integer.
//!
//! Identifiers are interned as they are scanned, so later stages compare and index by [`Name`] and never look at
//! text again. Keywords are interned first, in a fixed order. A literal has a name too, but only to find its text by.

use std::borrow::Cow;
use std::ops::Range;

use crate::roomy;
use crate::source::Loc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub(crate) flags: Flags,
    /// The `#pragma pack` in force at the token, in bytes, or 0 for none.
    pub pack: u8,
    /// The spelling of an identifier, keyword, number or literal (with its prefix and quotes).
    pub name: Name,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    /// White space or a line end came before the token.
    pub const SPACE: Flags = Flags(1);
    /// The token names a macro that was being expanded when it was met, so it never expands.
    pub const PAINTED: Flags = Flags(2);
    /// In a macro body: `##` follows.
    pub const PASTE: Flags = Flags(4);
    /// In a macro body: `#` came before.
    pub const STRINGIZE: Flags = Flags(8);
    /// The punctuator was written as a digraph.
    pub const DIGRAPH: Flags = Flags(16);
    /// The token is the first on its line.
    pub const LINE_START: Flags = Flags(32);
    /// In a macro body: the token is an operand of `#` or `##`, so a parameter's argument is not expanded.
    pub const RAW: Flags = Flags(64);
    /// What lay between the token and the one before it.
    pub const SPACING: Flags = Flags(Flags::SPACE.0 | Flags::LINE_START.0);

    #[inline]
    pub fn with(self, flags: Flags) -> Flags {
        Flags(self.0 | flags.0)
    }

    #[inline]
    pub fn only(self, flags: Flags) -> Flags {
        Flags(self.0 & flags.0)
    }

    #[inline]
    pub fn has(self, flag: Flags) -> bool {
        self.0 & flag.0 != 0
    }

    #[inline]
    pub fn set(&mut self, flag: Flags, on: bool) {
        self.0 = self.0 & !flag.0 | if on { flag.0 } else { 0 };
    }
}

macro_rules! kinds {
    ($($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, Default, Eq)]
        pub enum Kind {
            #[default]
            Eof,
            Ident,
            Keyword(Keyword),
            /// A preprocessing number; see [`crate::literal::number`].
            Number,
            Char,
            String,
            /// A stray character or an unclosed quote. The parser never sees this kind or the next three.
            Other,
            /// Follows the expansion of the macro with the token's name.
            EndOfMacro,
            /// In a macro body: the parameter whose position is the token's name.
            Parameter,
            /// In a macro body: `__VA_OPT__(`, with the number of tokens inside as the token's name.
            VaOpt,
            $($variant,)*
        }

        impl Kind {
            /// The text of a punctuator.
            pub fn punctuator(self) -> Option<&'static str> {
                match self {
                    $(Kind::$variant => Some($text),)*
                    _ => None,
                }
            }
        }
    };
}

/// The derived comparison would first take each side apart, into its variant and its keyword.
impl PartialEq for Kind {
    #[inline(always)]
    fn eq(&self, other: &Kind) -> bool {
        // SAFETY: `transmute` checks that a kind is one byte. That tells all kinds apart, so it is never padding.
        let byte = |kind: Kind| unsafe { std::mem::transmute::<Kind, u8>(kind) };
        byte(*self) == byte(*other)
    }
}

kinds! {
    LParen "("  RParen ")"  LBracket "["  RBracket "]"  LBrace "{"  RBrace "}"
    Dot "."  Arrow "->"  Ellipsis "..."  Comma ","  Semicolon ";"  Colon ":"  Question "?"
    Plus "+"  Minus "-"  Star "*"  Slash "/"  Percent "%"  PlusPlus "++"  MinusMinus "--"
    Amp "&"  Pipe "|"  Caret "^"  Tilde "~"  Bang "!"  AmpAmp "&&"  PipePipe "||"  Shl "<<"  Shr ">>"
    Less "<"  Greater ">"  LessEq "<="  GreaterEq ">="  EqEq "=="  BangEq "!="
    Eq "="  PlusEq "+="  MinusEq "-="  StarEq "*="  SlashEq "/="  PercentEq "%="
    AmpEq "&="  PipeEq "|="  CaretEq "^="  ShlEq "<<="  ShrEq ">>="
    Hash "#"  HashHash "##"
}

/// The dialects in which a spelling is a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reserved {
    Always,
    C99,
    C99OrGnu,
    C23,
    C23OrGnu,
    Gnu,
}

macro_rules! keywords {
    ($($variant:ident: $($text:literal $($reserved:ident)?),+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword {
            $($variant,)*
        }

        /// Every spelling of every keyword. A spelling's position is its [`Name`].
        pub(crate) const KEYWORDS: &[(&str, Keyword, Reserved)] =
            &[$($(($text, Keyword::$variant, keywords!(@ $($reserved)?)),)+)*];
    };
    (@) => { Reserved::Always };
    (@ $reserved:ident) => { Reserved::$reserved };
}

keywords! {
    Auto: "auto"; Break: "break"; Case: "case"; Char: "char"; Continue: "continue"; Default: "default";
    Do: "do"; Double: "double"; Else: "else"; Enum: "enum"; Extern: "extern"; Float: "float"; For: "for";
    Goto: "goto"; If: "if"; Int: "int"; Long: "long"; Register: "register"; Return: "return";
    Short: "short"; Sizeof: "sizeof"; Static: "static"; Struct: "struct"; Switch: "switch";
    Typedef: "typedef"; Union: "union"; Unsigned: "unsigned"; Void: "void"; While: "while";
    Const: "const", "__const", "__const__";
    Signed: "signed", "__signed", "__signed__";
    Volatile: "volatile", "__volatile", "__volatile__";
    Inline: "inline" C99OrGnu, "__inline", "__inline__";
    Restrict: "restrict" C99, "__restrict", "__restrict__";
    Alignas: "_Alignas", "alignas" C23;
    Alignof: "_Alignof", "alignof" C23, "__alignof", "__alignof__";
    Atomic: "_Atomic";
    BitInt: "_BitInt";
    Bool: "_Bool", "bool" C23;
    Complex: "_Complex", "__complex", "__complex__";
    Generic: "_Generic";
    Noreturn: "_Noreturn";
    StaticAssert: "_Static_assert", "static_assert" C23;
    ThreadLocal: "_Thread_local", "thread_local" C23, "__thread";
    Constexpr: "constexpr" C23; False: "false" C23; True: "true" C23; Nullptr: "nullptr" C23;
    Typeof: "typeof" C23OrGnu, "__typeof", "__typeof__";
    TypeofUnqual: "typeof_unqual" C23, "__typeof_unqual", "__typeof_unqual__";
    Asm: "asm" Gnu, "__asm", "__asm__";
    Attribute: "__attribute__", "__attribute";
    AutoType: "__auto_type";
    Extension: "__extension__";
    Imaginary: "__imag", "__imag__";
    Int128: "__int128";
    Real: "__real", "__real__";
    Label: "__label__";
}

/// By how many entries a table by name grows.
pub(crate) const NAMES_AT_ONCE: usize = 256;

/// An interned spelling. Names are dense from zero, so a table by name is a vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(pub u32);

impl Name {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The keyword with this spelling in any dialect. Before C23, `bool` arrives as an identifier.
    pub fn keyword(self) -> Option<Keyword> {
        KEYWORDS.get(self.index()).map(|&(_, keyword, _)| keyword)
    }
}

/// The most bytes that a spelling may have to lie in its entry, where it is hashed and compared as one number.
const MAX_SHORT: usize = 15;
/// From this length on a literal is seldom met twice, so it is not looked for.
const LEAST_UNLISTED: usize = 8;
const FIRST_SLOTS: usize = 4096;

/// A short spelling, or the start and the length of a long one in [`Names::text`]. The last byte is the short one's
/// length, with the marks below.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry([u8; MAX_SHORT + 1]);

const LONG: u8 = 0x80;
const UNLISTED: u8 = 0x40;

static PREFIX_MASKS: [u128; MAX_SHORT + 1] = {
    let mut masks = [0; MAX_SHORT + 1];
    let mut length = 0;
    while length <= MAX_SHORT {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

impl Entry {
    /// Of the first `length` bytes of `text`. It is quicker if more bytes follow them.
    #[inline(always)]
    fn short(text: &[u8], length: usize) -> Entry {
        let bytes = match text.first_chunk() {
            Some(&chunk) => u128::from_le_bytes(chunk) & PREFIX_MASKS[length],
            None => text[..length].iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte)),
        };
        Entry((bytes | (length as u128) << (8 * MAX_SHORT)).to_le_bytes())
    }

    fn long(start: usize, length: usize) -> Entry {
        Entry((start as u128 | (length as u128) << 64 | u128::from(LONG) << (8 * MAX_SHORT)).to_le_bytes())
    }

    #[inline(always)]
    fn number(self) -> u128 {
        u128::from_le_bytes(self.0)
    }

    #[inline(always)]
    fn has(&self, mark: u8) -> bool {
        self.0[MAX_SHORT] & mark != 0
    }

    /// Of a long one.
    #[inline(always)]
    fn range(self) -> Range<usize> {
        let (start, length) = (self.number() as u64 as usize, ((self.number() >> 64) as u64) << 8 >> 8);
        start..start + length as usize
    }
}

/// The spellings met so far, in an open-addressed hash table.
pub struct Names {
    entries: Vec<Entry>,
    /// The long spellings.
    text: Vec<u8>,
    /// A name plus one, or zero.
    slots: Vec<u32>,
    /// How many names the slots hold.
    listed: usize,
}

impl Default for Names {
    fn default() -> Names {
        let mut names = Names { entries: roomy(), text: roomy(), slots: vec![0; FIRST_SLOTS], listed: 0 };
        for (text, ..) in KEYWORDS {
            names.intern(text);
        }
        names
    }
}

impl Names {
    /// How many names there are.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.intern_bytes(text.as_bytes())
    }

    pub fn intern_bytes(&mut self, text: &[u8]) -> Name {
        if text.len() <= MAX_SHORT {
            return self.intern_short(Entry::short(text, text.len()));
        }
        let is_equal = |entry: &Entry| entry.has(LONG) && self.text[entry.range()] == *text;
        self.find(hash_long(text), is_equal).unwrap_or_else(|slot| {
            let entry = self.keep_long(text);
            self.insert(slot, entry)
        })
    }

    /// The name of a token that the first `length` bytes of `text` spell. Equal literals may get different names.
    #[inline(always)]
    pub(crate) fn of_token(&mut self, kind: Kind, text: &[u8], length: usize) -> Name {
        if length < LEAST_UNLISTED || kind == Kind::Ident && length <= MAX_SHORT {
            self.intern_short(Entry::short(text, length))
        } else if kind == Kind::Ident {
            self.intern_bytes(&text[..length])
        } else {
            self.add_unlisted(text, length)
        }
    }

    #[inline(always)]
    fn intern_short(&mut self, entry: Entry) -> Name {
        let number = entry.number();
        self.find(hash(number), |other| other.number() == number)
            .unwrap_or_else(|slot| self.insert(slot, entry))
    }

    /// The name, or else the free slot for it.
    #[inline(always)]
    fn find(&self, hash: u32, is_equal: impl Fn(&Entry) -> bool) -> Result<Name, usize> {
        let mut index = hash as usize;
        loop {
            index &= self.slots.len() - 1;
            let name = self.slots[index].wrapping_sub(1);
            match self.entries.get(name as usize) {
                None => return Err(index),
                Some(entry) if is_equal(entry) => return Ok(Name(name)),
                Some(_) => index += 1,
            }
        }
    }

    fn keep_long(&mut self, text: &[u8]) -> Entry {
        self.text.extend_from_slice(text);
        Entry::long(self.text.len() - text.len(), text.len())
    }

    #[inline(never)]
    fn add_unlisted(&mut self, text: &[u8], length: usize) -> Name {
        let mut entry =
            if length <= MAX_SHORT { Entry::short(text, length) } else { self.keep_long(&text[..length]) };
        entry.0[MAX_SHORT] |= UNLISTED;
        self.entries.push(entry);
        Name(self.count() as u32 - 1)
    }

    #[inline(never)]
    fn insert(&mut self, slot: usize, entry: Entry) -> Name {
        self.entries.push(entry);
        self.slots[slot] = self.count() as u32;
        self.listed += 1;
        if self.listed * 2 > self.slots.len() {
            self.grow();
        }
        Name(self.count() as u32 - 1)
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![0; self.slots.len() * 4];
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| !entry.has(UNLISTED)) {
            let hash =
                if entry.has(LONG) { hash_long(&self.text[entry.range()]) } else { hash(entry.number()) };
            if let Err(slot) = self.find(hash, |_| false) {
                self.slots[slot] = index as u32 + 1;
            }
        }
    }

    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        let entry = &self.entries[name.index()];
        if entry.has(LONG) {
            &self.text[entry.range()]
        } else {
            &entry.0[..usize::from(entry.0[MAX_SHORT]) & MAX_SHORT]
        }
    }

    /// Its length, or zero if that is below sixteen.
    #[inline]
    pub(crate) fn long_length(&self, name: Name) -> usize {
        let entry = &self.entries[name.index()];
        if entry.has(LONG) { entry.range().len() } else { 0 }
    }

    /// The name as text. Identifiers are always UTF-8; only a literal can lose bytes here.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        let bytes = self.bytes(name);
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
    }

    /// A token as it was written.
    #[inline(always)]
    pub fn spelling(&self, token: Token) -> &[u8] {
        if token.kind == Kind::Ident { self.bytes(token.name) } else { self.any_spelling(token) }
    }

    fn any_spelling(&self, token: Token) -> &[u8] {
        let digraph = token.flags.has(Flags::DIGRAPH);
        match token.kind {
            Kind::Eof => b"",
            Kind::LBracket if digraph => b"<:",
            Kind::RBracket if digraph => b":>",
            Kind::LBrace if digraph => b"<%",
            Kind::RBrace if digraph => b"%>",
            Kind::Hash if digraph => b"%:",
            Kind::HashHash if digraph => b"%:%:",
            kind => kind.punctuator().map_or_else(|| self.bytes(token.name), str::as_bytes),
        }
    }

    /// A token as a message shows it: `'while'`, or `end of file`.
    pub fn describe(&self, token: Token) -> String {
        let spelling = self.spelling(token);
        match (token.kind, str::from_utf8(spelling).map(|text| text.chars().next())) {
            (Kind::Eof, _) => "end of file".to_string(),
            // A stray character may be invisible, or look like one that is allowed.
            (Kind::Other, Ok(Some(stray))) if !stray.is_ascii_graphic() => {
                format!("U+{:04X}", u32::from(stray))
            }
            (Kind::Other, Err(_)) => format!("'{}'", spelling.escape_ascii()),
            _ => format!("'{}'", String::from_utf8_lossy(spelling)),
        }
    }
}

#[inline]
fn hash_long(text: &[u8]) -> u32 {
    let chunks = text.as_chunks().0.iter().chain(text.last_chunk());
    chunks.fold(0, |state, &chunk| hash(u128::from_le_bytes(chunk) ^ u128::from(state)))
}

#[inline]
fn hash(packed: u128) -> u32 {
    let mix = |word: u64| (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(packed as u64) ^ (packed >> 64) as u64) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_keep_their_text_as_the_table_grows() {
        let (mut names, mut known) = (Names::default(), Vec::new());
        for number in 0..3 * FIRST_SLOTS {
            let text = format!("{number}{}", "_".repeat(number % 40));
            let literal = names.of_token(Kind::Number, text.as_bytes(), text.len());
            known.push((names.intern(&text), literal, text));
        }
        for (name, literal, text) in known {
            let padded = format!("{text}{}", "x".repeat(16));
            assert_eq!(names.of_token(Kind::Ident, padded.as_bytes(), text.len()), name);
            assert_eq!([names.text(name), names.text(literal)], [&*text; 2]);
        }
    }
}
