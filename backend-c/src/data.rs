//! Variables. One that holds addresses is an array of pointers, and any other is an array of bytes.

use std::fmt::Write;

use ir::{Data, Linkage, Pointer, SymbolKind};

use crate::Printer;
use crate::piece::Piece;

const WORD: usize = 8;
const LINE_LENGTH: usize = 2000;
const WORDS_PER_LINE: usize = 8;

fn is_aligned(pointer: &Pointer) -> bool {
    (pointer.offset as usize).is_multiple_of(WORD)
}

impl Printer<'_> {
    /// The declaration of a variable, and its definition if that says more.
    pub(crate) fn variable(&self, data: &Data) -> (Piece, Option<Piece>) {
        let name = self.symbols.name(data.sym);
        let is_per_thread = self.decls[data.sym].kind == SymbolKind::ThreadLocal;
        let is_blank = data.pointers.is_empty() && data.bytes.iter().all(|&byte| byte == 0);
        let storage = if is_per_thread { "static BL_THREAD_LOCAL" } else { "static" };
        // A constant without an initializer would take room in the executable.
        let is_constant = !data.writable && !is_blank && data.pointers.iter().all(is_aligned);
        let constant = if is_constant { "const " } else { "" };
        let head = if data.pointers.is_empty() {
            format!("{storage} _Alignas({}) bl_u8 {constant}{name}[{}]", data.align.max(1), data.size.max(1))
        } else {
            let (align, words) = (data.align.max(WORD as u32), data.size.div_ceil(WORD as u64));
            format!("{storage} _Alignas({align}) void *{constant}{name}[{words}]")
        };
        let definition = (!is_blank).then(|| {
            let contents = if data.pointers.is_empty() { string(&data.bytes) } else { self.words(data) };
            Piece::new(name, format!("{head}={contents};\n"))
        });
        (Piece::new(name, format!("{head};\n")), definition)
    }

    fn pointer(&self, pointer: &Pointer) -> String {
        let name = self.symbols.name(pointer.sym);
        match pointer.addend {
            addend if self.decls[pointer.sym].linkage == Linkage::WeakImport => format!("(void*){addend}l"),
            0 => format!("(void*)&{name}"),
            addend => format!("(char*)&{name}{addend:+}"),
        }
    }

    fn words(&self, data: &Data) -> String {
        let mut pointers = data.pointers.iter().filter(|pointer| is_aligned(pointer)).peekable();
        let mut text = String::from("{");
        for (nth, bytes) in data.bytes.chunks(WORD).enumerate() {
            if nth % WORDS_PER_LINE == 0 {
                text.push('\n');
            }
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let _ = match pointers.next_if(|pointer| pointer.offset as usize == nth * WORD) {
                Some(pointer) => write!(text, "{},", self.pointer(pointer)),
                None if bits == 0 => write!(text, "0,"),
                None => write!(text, "(void*){bits:#x}ul,"),
            };
        }
        text + "}"
    }

    /// The statements that write the addresses for which an array of pointers has no place.
    pub(crate) fn unaligned_pointers(&self, data: &Data) -> Result<String, String> {
        let name = self.symbols.name(data.sym);
        let stores = data.pointers.iter().filter(|pointer| !is_aligned(pointer)).map(|pointer| {
            format!("bl_m64((bl_u64)&{name}+{})=(bl_u64)({});\n", pointer.offset, self.pointer(pointer))
        });
        match stores.collect::<String>() {
            text if text.is_empty() || self.decls[data.sym].kind != SymbolKind::ThreadLocal => Ok(text),
            _ => Err(self.refusal(data.sym, "an unaligned address in a thread-local variable")),
        }
    }
}

/// String literals for `bytes`, less the zeros at the end.
fn string(bytes: &[u8]) -> String {
    let bytes = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let (mut text, mut line_start) = (String::from('"'), 0);
    for (at, &byte) in bytes.iter().enumerate() {
        if text.len() - line_start > LINE_LENGTH {
            text += "\"\n\"";
            line_start = text.len();
        }
        let _ = match byte {
            // Two question marks may start a trigraph.
            b'"' | b'\\' | b'?' => write!(text, "\\{}", char::from(byte)),
            b' '..=b'~' => text.write_char(char::from(byte)),
            b'\n' => text.write_str("\\n"),
            _ if bytes.get(at + 1).is_some_and(u8::is_ascii_digit) => write!(text, "\\{byte:03o}"),
            _ => write!(text, "\\{byte:o}"),
        };
    }
    text + "\""
}
