//! A name for each symbol that no other has, as an assembler reads it.

use std::ops::Index;

use link::{Binding, Object};
use rustc_hash::FxHashSet;

pub struct Names(Vec<String>);

impl Index<u32> for Names {
    type Output = str;

    fn index(&self, symbol: u32) -> &str {
        &self.0[symbol as usize]
    }
}

/// Bytes as a string of the assembler's, without its quotes.
pub fn escaped(bytes: &[u8]) -> String {
    let one = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b'\n' => "\\n".into(),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    bytes.iter().map(one).collect()
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$')
}

/// A name, in quotes if it needs them. GNU as knows no escapes in a symbol's but for the quotes' own.
pub fn written(name: &[u8]) -> String {
    match str::from_utf8(name) {
        Ok(name)
            if name.chars().all(is_plain)
                && !name.starts_with(|c: char| c.is_ascii_digit() || c == '$')
                && name != "." =>
        {
            name.into()
        }
        _ => format!("\"{}\"", escaped(name)),
    }
}

impl Names {
    pub fn of(object: &Object) -> Names {
        let is_macho = object.target.system() == ir::System::Macos;
        let visible =
            object.symbols.iter().filter(|symbol| symbol.binding != Binding::Local || !symbol.is_defined());
        let mut taken: FxHashSet<Vec<u8>> = visible.map(|symbol| symbol.name.into()).collect();
        let name = |(number, symbol): (usize, &link::Symbol)| {
            let mut name = symbol.name.to_vec();
            if symbol.binding == Binding::Local && symbol.is_defined() {
                if name.is_empty() || name.starts_with(b".L") {
                    return format!("{}sym{number}", if is_macho { "L" } else { ".L" });
                }
                // Nothing depends on a local name, which may be any text.
                name = String::from_utf8_lossy(&name).replace(|c| !is_plain(c), "_").into();
                while !taken.insert(name.clone()) {
                    name.extend(format!(".{number}").bytes());
                }
            }
            written(&[if is_macho { &b"_"[..] } else { b"" }, &name].concat())
        };
        Names(object.symbols.iter().enumerate().map(name).collect())
    }
}
