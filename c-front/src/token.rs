//! Tokens, and the table that turns every spelling into a small integer.
//!
//! Identifiers, numbers and literals are interned as they are scanned, so later stages compare and index by
//! [`Name`] and never look at text again. Keywords are interned first, in a fixed order.

use std::borrow::Cow;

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
    /// In a macro body: the parameter is an operand of `#` or `##`, so its argument is not expanded.
    pub const RAW: Flags = Flags(64);
    /// What lay between the token and the one before it.
    pub const SPACING: Flags = Flags(Flags::SPACE.0 | Flags::LINE_START.0);

    pub fn with(self, flags: Flags) -> Flags {
        Flags(self.0 | flags.0)
    }

    pub fn only(self, flags: Flags) -> Flags {
        Flags(self.0 & flags.0)
    }

    pub fn has(self, flag: Flags) -> bool {
        self.0 & flag.0 != 0
    }

    pub fn set(&mut self, flag: Flags, on: bool) {
        self.0 = self.0 & !flag.0 | if on { flag.0 } else { 0 };
    }
}

macro_rules! kinds {
    ($($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    name: u32,
}

const EMPTY: Slot = Slot { hash: 0, name: u32::MAX };
const FIRST_SLOTS: usize = 2048;

/// Spellings up to this long are hashed and compared as one number, with no branch on their length.
const MAX_PACKED: usize = 15;
const NOT_PACKED: u128 = u128::MAX;
static PREFIX_MASKS: [u128; MAX_PACKED + 1] = {
    let mut masks = [0; MAX_PACKED + 1];
    let mut length = 0;
    while length <= MAX_PACKED {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// The spellings met so far: an open-addressed hash table over one run of text.
pub struct Names {
    text: Vec<u8>,
    /// Where each name starts in `text`, and at last where the text ends.
    starts: Vec<usize>,
    packed: Vec<u128>,
    slots: Vec<Slot>,
}

impl Default for Names {
    fn default() -> Names {
        let mut names =
            Names { text: Vec::new(), starts: vec![0], packed: Vec::new(), slots: vec![EMPTY; FIRST_SLOTS] };
        for (text, ..) in KEYWORDS {
            names.intern(text);
        }
        names
    }
}

impl Names {
    /// How many names there are.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.intern_bytes(text.as_bytes())
    }

    pub fn intern_bytes(&mut self, text: &[u8]) -> Name {
        if let Some(last) = text.last_chunk() {
            let chunks = text.as_chunks().0.iter().chain([last]);
            let hash = chunks.fold(0, |state, &chunk| hash(u128::from_le_bytes(chunk) ^ u128::from(state)));
            return self.find(hash, text, NOT_PACKED, |names, name| names.bytes(name) == text);
        }
        self.intern_packed(text, pack(text))
    }

    /// Interns the first `length` bytes of `text`. It is quicker if more bytes follow them.
    #[inline(always)]
    pub(crate) fn intern_prefix(&mut self, text: &[u8], length: usize) -> Name {
        match text.first_chunk() {
            Some(&chunk) if length <= MAX_PACKED => {
                let bytes = u128::from_le_bytes(chunk) & PREFIX_MASKS[length];
                self.intern_packed(&text[..length], bytes | (length as u128) << (8 * MAX_PACKED))
            }
            _ => self.intern_bytes(&text[..length]),
        }
    }

    #[inline(always)]
    fn intern_packed(&mut self, text: &[u8], packed: u128) -> Name {
        self.find(hash(packed), text, packed, |names, name| names.packed[name.index()] == packed)
    }

    #[inline(always)]
    fn find(&mut self, hash: u32, text: &[u8], packed: u128, equal: impl Fn(&Names, Name) -> bool) -> Name {
        let mask = self.slots.len() - 1;
        let mut index = hash as usize & mask;
        loop {
            let slot = self.slots[index];
            if slot.name == EMPTY.name {
                return self.insert(index, hash, text, packed);
            }
            if slot.hash == hash && equal(self, Name(slot.name)) {
                return Name(slot.name);
            }
            index = (index + 1) & mask;
        }
    }

    #[inline(never)]
    fn insert(&mut self, index: usize, hash: u32, text: &[u8], packed: u128) -> Name {
        let name = self.count() as u32;
        self.slots[index] = Slot { hash, name };
        self.text.extend_from_slice(text);
        self.starts.push(self.text.len());
        self.packed.push(packed);
        if self.count() * 2 > self.slots.len() {
            self.grow();
        }
        Name(name)
    }

    fn grow(&mut self) {
        let mask = self.slots.len() * 2 - 1;
        let old = std::mem::replace(&mut self.slots, vec![EMPTY; mask + 1]);
        for slot in old.into_iter().filter(|slot| slot.name != EMPTY.name) {
            let mut index = slot.hash as usize & mask;
            while self.slots[index].name != EMPTY.name {
                index = (index + 1) & mask;
            }
            self.slots[index] = slot;
        }
    }

    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        &self.text[self.starts[name.index()]..self.starts[name.index() + 1]]
    }

    #[inline]
    pub(crate) fn length(&self, name: Name) -> usize {
        self.starts[name.index() + 1] - self.starts[name.index()]
    }

    /// The name as text. Identifiers are always UTF-8; only a literal can lose bytes here.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }

    /// A token as it was written.
    pub fn spelling(&self, token: Token) -> &[u8] {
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

/// A short spelling as one number: its bytes, and its length in the top byte.
#[inline]
fn pack(text: &[u8]) -> u128 {
    let mut bytes = [0; MAX_PACKED + 1];
    bytes[..text.len()].copy_from_slice(text);
    bytes[MAX_PACKED] = text.len() as u8;
    u128::from_le_bytes(bytes)
}

#[inline]
fn hash(packed: u128) -> u32 {
    let mix = |word: u64| (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(packed as u64) ^ (packed >> 64) as u64) >> 32) as u32
}
