//! Spells types as C declares them, for messages.

use super::{Integer, Kind, Length, Prototype, Qualifiers, Ty, Types};
use crate::token::Names;

/// A spelling stops growing at about this many bytes.
const MAX_SPELLING: usize = 200;

const BASIC_NAMES: [&str; 25] = [
    "void",
    "_Bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned int",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "__int128",
    "unsigned __int128",
    "_Float16",
    "float",
    "_Float32",
    "_Float32x",
    "double",
    "_Float64",
    "_Float64x",
    "long double",
    "_Float128",
    "nullptr_t",
];

impl Qualifiers {
    /// Each qualifier's keyword, followed by a space.
    pub fn spelling(self) -> String {
        let keywords = [
            (Qualifiers::CONST, "const "),
            (Qualifiers::VOLATILE, "volatile "),
            (Qualifiers::RESTRICT, "restrict "),
            (Qualifiers::ATOMIC, "_Atomic "),
        ];
        keywords
            .iter()
            .filter(|(qualifier, _)| self.contains(*qualifier))
            .map(|(_, keyword)| *keyword)
            .collect()
    }
}

impl Types {
    pub fn spell(&self, ty: Ty, names: &Names) -> String {
        self.spell_within(ty, names, MAX_SPELLING)
    }

    fn spell_within(&self, mut ty: Ty, names: &Names, room: usize) -> String {
        let mut declarator = String::new();
        let base = loop {
            if declarator.len() >= room {
                break "...".to_owned();
            }
            if declarator.starts_with('*') && (self.is_array(ty) || self.is_function(ty)) {
                declarator = format!("({})", declarator.trim_end());
            }
            let tagged = |keyword, tag: Option<_>| {
                let tag = tag.map_or(&b"<anonymous>"[..], |tag| names.bytes(tag));
                format!("{keyword} {}", String::from_utf8_lossy(&tag[..tag.len().min(MAX_SPELLING)]))
            };
            ty = match self.kind(ty) {
                Kind::Pointer(pointee) => {
                    declarator = format!("*{}{declarator}", ty.qualifiers().spelling());
                    pointee
                }
                Kind::Array(element, length) => {
                    declarator += &match length {
                        Length::Fixed(count) => format!("[{count}]"),
                        Length::Unknown => "[]".to_owned(),
                        Length::Variable(_) => "[*]".to_owned(),
                    };
                    element.with(ty.qualifiers())
                }
                Kind::Function(id) => {
                    let prototype = self.prototypes[id.index()];
                    declarator += &self.spell_parameters(prototype, names, room);
                    prototype.result
                }
                Kind::Record(id) => {
                    let record = &self.records[id.index()];
                    break tagged(if record.is_union { "union" } else { "struct" }, record.tag);
                }
                Kind::Enum(id) => break tagged("enum", self.enumerations[id.index()].tag),
                Kind::Complex(real) => {
                    break format!("_Complex {}", self.spell_within(self.field(real).ty, names, room));
                }
                Kind::BitInt(Integer { bits, signed }) => {
                    break format!("{}_BitInt({bits})", if signed { "" } else { "unsigned " });
                }
                Kind::Vector(lane) => {
                    let element = self.spell_within(self.field(lane).ty, names, room);
                    break format!("{element} __attribute__((vector_size({})))", self.size(ty).unwrap_or(0));
                }
                _ => break BASIC_NAMES[self.plain(ty).index()].to_owned(),
            };
        };
        format!("{}{base} {declarator}", ty.qualifiers().spelling()).trim_end().to_owned()
    }

    fn spell_parameters(&self, prototype: Prototype, names: &Names, room: usize) -> String {
        let (parameters, mut words, mut length) = (self.parameters(prototype), Vec::new(), 0);
        while let Some(&ty) = parameters.get(words.len()).filter(|_| length < room) {
            let word = self.spell_within(ty, names, room / 4);
            length += word.len();
            words.push(word);
        }
        if prototype.variadic || words.len() < parameters.len() {
            words.push("...".to_owned());
        } else if words.is_empty() && !prototype.unspecified {
            words.push("void".to_owned());
        }
        format!(
            "({}){}",
            words.join(", "),
            if prototype.is_microsoft { " __attribute__((ms_abi))" } else { "" }
        )
    }
}
