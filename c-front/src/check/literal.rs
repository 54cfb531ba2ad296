//! Gives numbers, character constants and string literals their types.

use ir::Span;

use super::{Checked, Checker, Spelled};
use crate::constant;
use crate::literal::{self, Encoding, Integer, Number};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{ExprId, ExprKind, StringId, StringLiteral};
use crate::types::{Length, Qualifiers, Ty};

const MAX_STRING_MIB: usize = 512;

/// What ends a constant, or the name of a builtin, of each floating type.
pub(super) const FLOAT_SUFFIXES: [(&str, Ty); 10] = [
    ("", Ty::DOUBLE),
    ("f", Ty::FLOAT),
    ("l", Ty::LDOUBLE),
    ("f16", Ty::FLOAT16),
    ("f32", Ty::FLOAT32),
    ("f64", Ty::FLOAT64),
    ("f128", Ty::FLOAT128),
    ("f32x", Ty::FLOAT32X),
    ("f64x", Ty::FLOAT64X),
    ("q", Ty::FLOAT128),
];

/// The `i` or `j` stands at the end, or before another suffix.
fn without_imaginary_suffix(text: &str) -> Option<String> {
    let (digits, suffix) = text.split_once(['i', 'j'])?;
    (suffix.is_empty() || suffix.starts_with(['f', 'l', 'q', 'u'])).then(|| [digits, suffix].concat())
}

fn element_type(encoding: Encoding, target: ir::Target) -> Ty {
    match encoding {
        Encoding::Plain | Encoding::Utf8 => Ty::CHAR,
        Encoding::Utf16 => Ty::USHORT,
        Encoding::Wide if target.wchar_is_signed() => Ty::INT,
        Encoding::Utf32 | Encoding::Wide => Ty::UINT,
    }
}

impl Checker<'_, '_> {
    pub fn number(&mut self, Spelled { name, loc }: Spelled) -> Checked<ExprId> {
        let (value, ty) = match self.pp.names.bytes(name) {
            &[digit @ b'0'..=b'9'] => ((digit - b'0').into(), Ty::INT),
            spelling => match literal::number(spelling, self.types.target) {
                Ok(Number::Integer(integer)) => (integer.value.into(), self.integer_type(integer)),
                Ok(Number::Float(bits)) => (bits.into(), Ty::FLOAT),
                Ok(Number::Double(bits)) => (bits.into(), Ty::DOUBLE),
                Ok(Number::LongDouble(bits)) => (bits as i128, Ty::LDOUBLE),
                Err(message) => return self.extended_number(name, message, loc),
            },
        };
        if self.pp.is_watchful() {
            self.check_spelling(name, self.types.is_float(ty), loc);
        }
        Ok(self.literal(value, ty, loc))
    }

    /// A number that is imaginary, or has the suffix of a type that C17 lacks. `complaint` is for any other.
    #[cold]
    fn extended_number(&mut self, name: Name, complaint: String, loc: Loc) -> Checked<ExprId> {
        let text = self.pp.names.text(name).to_ascii_lowercase().replace('\'', "");
        if text.matches(['i', 'j']).count() == 1
            && !text.contains("wb")
            && let Some(digits) = without_imaginary_suffix(&text)
        {
            self.extension(loc, Since::Never, "imaginary constants");
            let name = self.pp.names.intern(&digits);
            let part = self.number(Spelled { name, loc })?;
            return self.imaginary(part, loc);
        }
        let (value, ty) = match self.bit_precise_number(&text).or_else(|| self.named_float(&text)) {
            Some(number) => number,
            None => return self.fail(loc, complaint),
        };
        self.extension(loc, Since::C23, "this suffix");
        Ok(self.literal(value, ty, loc))
    }

    /// A number with the suffix `wb`, which takes the fewest bits that hold it.
    fn bit_precise_number(&mut self, text: &str) -> Option<(i128, Ty)> {
        let (digits, suffix) = text.split_once("wb")?;
        let Ok(Number::Integer(Integer { value, unsigned, longs: 0, .. })) =
            literal::number([digits, suffix].concat().as_bytes(), self.types.target)
        else {
            return None;
        };
        let bits = value.max(1).ilog2() as u8 + 1 + u8::from(!unsigned);
        matches!(suffix, "" | "u").then(|| (value.into(), self.types.bit_precise(bits, !unsigned)))
    }

    /// A number with a suffix such as `f128`.
    fn named_float(&self, text: &str) -> Option<(i128, Ty)> {
        let mut suffixes = FLOAT_SUFFIXES.iter().filter(|(_, ty)| self.types.exists(*ty));
        suffixes.find_map(|&(suffix, ty)| {
            let digits = text.strip_suffix(suffix)?;
            let is_float =
                matches!(literal::number(digits.as_bytes(), self.types.target), Ok(Number::Double(_)));
            Some((constant::parse_float(self.types.class(ty), is_float.then_some(digits)?)?, ty))
        })
    }

    /// Tells `-pedantic` of the forms of numbers that C89 lacks.
    fn check_spelling(&mut self, name: Name, is_float: bool, loc: Loc) {
        let spelling = self.pp.names.text(name).to_ascii_lowercase();
        if spelling.starts_with("0b") {
            self.extension(loc, Since::C23, "binary constants");
        } else if is_float && spelling.starts_with("0x") {
            self.extension(loc, Since::C99, "hexadecimal floats");
        } else if spelling.contains("ll") {
            self.named_extension(loc, Since::C99, "long-long", "'long long'");
        }
    }

    /// The first type that the suffix and the base allow, and that holds the value.
    fn integer_type(&self, integer: Integer) -> Ty {
        for &signed in &[Ty::INT, Ty::LONG, Ty::LLONG][integer.longs.into()..] {
            if !integer.unsigned && self.holds(signed, integer.value.into()) {
                return signed;
            }
            if (integer.unsigned || !integer.decimal)
                && self.holds(signed.to_unsigned(), integer.value.into())
            {
                return signed.to_unsigned();
            }
        }
        Ty::ULLONG
    }

    pub fn character(&mut self, Spelled { name, loc }: Spelled) -> Checked<ExprId> {
        match literal::character(self.pp.names.bytes(name), self.types.target, self.types.is_signed(Ty::CHAR))
        {
            Ok((value, Encoding::Plain)) => Ok(self.literal(value.into(), Ty::INT, loc)),
            Ok((value, Encoding::Utf8)) => Ok(self.literal(value.into(), Ty::UCHAR, loc)),
            Ok((value, encoding)) => {
                Ok(self.literal(value.into(), element_type(encoding, self.types.target), loc))
            }
            Err(message) => self.fail(loc, message),
        }
    }

    /// Joins adjacent string literals at the end of the unit's string bytes, without a final zero.
    fn join_strings(&mut self, pieces: &[Spelled]) -> Checked<Encoding> {
        let mut encoding = Encoding::Plain;
        for piece in pieces {
            let joined = encoding.join(Encoding::of(self.pp.names.bytes(piece.name)));
            encoding = joined.map_err(|message| self.error(piece.loc, message))?;
        }
        for piece in pieces {
            let decoded =
                literal::string(self.pp.names.bytes(piece.name), encoding, &mut self.unit.string_bytes);
            decoded.map_err(|message| self.error(piece.loc, message))?;
            self.check_string_bytes(piece.loc)?;
        }
        Ok(encoding)
    }

    fn check_string_bytes(&mut self, loc: Loc) -> Checked<()> {
        if self.unit.string_bytes.len() <= MAX_STRING_MIB << 20 {
            return Ok(());
        }
        Err(self.fatal(loc, format!("this file's strings are larger than the limit of {MAX_STRING_MIB} MiB")))
    }

    pub fn string(&mut self, pieces: &[Spelled]) -> Checked<ExprId> {
        let start = self.unit.string_bytes.len();
        let encoding = self.join_strings(pieces)?;
        Ok(self.finish_string(start, element_type(encoding, self.types.target), pieces[0].loc))
    }

    /// Makes a literal of the string bytes from `start` on.
    fn finish_string(&mut self, start: usize, element: Ty, loc: Loc) -> ExprId {
        let unit_size = self.types.align(element) as usize;
        let end = self.unit.string_bytes.len() + unit_size;
        self.unit.string_bytes.resize(end, 0);
        self.unit.strings.push(StringLiteral { bytes: Span::new(start, end), unit_size: unit_size as u8 });
        let ty = self.types.array_of(element, Length::Fixed(((end - start) / unit_size) as u64));
        self.node(ExprKind::String(StringId::new(self.unit.strings.len() - 1)), ty, loc)
    }

    /// What an undeclared name gives if it is `__func__` or one of its like.
    pub fn function_name(&mut self, Spelled { name, loc }: Spelled) -> Checked<Option<ExprId>> {
        let since = match self.pp.names.bytes(name) {
            b"__func__" => Since::C99,
            b"__FUNCTION__" | b"__PRETTY_FUNCTION__" => Since::Never,
            _ => return Ok(None),
        };
        self.extension(loc, since, "this name for the function");
        self.name_of_function(loc).map(Some)
    }

    pub(super) fn name_of_function(&mut self, loc: Loc) -> Checked<ExprId> {
        let name = self
            .flow
            .function
            .and_then(|id| self.unit[id].name)
            .map(|name| self.pp.names.bytes(name).to_vec());
        self.constant_text(&name.unwrap_or_default(), loc)
    }

    pub(super) fn constant_text(&mut self, text: &[u8], loc: Loc) -> Checked<ExprId> {
        let start = self.unit.string_bytes.len();
        self.unit.string_bytes.extend_from_slice(text);
        self.check_string_bytes(loc)?;
        Ok(self.finish_string(start, Ty::CHAR.with(Qualifiers::CONST), loc))
    }

    /// A string that is meant for the compiler, not for the program.
    pub fn string_text(&mut self, pieces: &[Spelled]) -> Checked<String> {
        let start = self.unit.string_bytes.len();
        self.join_strings(pieces)?;
        let text = String::from_utf8_lossy(&self.unit.string_bytes[start..]).into_owned();
        self.unit.string_bytes.truncate(start);
        Ok(text)
    }
}
