//! The symbols that `--defsym` or a script defines: a name for another symbol's address, or for zero, plus an offset.

use link::{Binding, Error, Linkable, Object, Place, Symbol, SymbolKind, quoted};

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub symbol: Option<String>,
    pub offset: u64,
}

/// In decimal, or in hexadecimal behind `0x`.
pub fn parse_number(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16)).ok()
}

/// The object that has the first of the strongest definitions of a name, and that symbol.
pub(crate) fn holder<'a>(objects: &[Object<'a>], name: &str) -> Option<(usize, Symbol<'a>)> {
    let claims = objects.iter().enumerate().flat_map(|(number, object)| {
        let named =
            (0..).zip(&object.symbols).filter(|(_, it)| it.name == name.as_bytes() && it.is_defined());
        named.filter_map(move |(index, symbol)| Some((object.claim(index)?.1, number, *symbol)))
    });
    claims.min_by_key(|&(claim, ..)| std::cmp::Reverse(claim)).map(|(_, number, symbol)| (number, symbol))
}

impl Definition {
    pub const FORMS: &str = "expected NAME=NUMBER, NAME=SYMBOL or NAME=SYMBOL+NUMBER";

    /// `value` is a number, or a symbol with or without `+NUMBER` or `-NUMBER`.
    pub fn parse(name: &str, value: &str) -> Option<Definition> {
        let (name, value) = (Some(name.trim()).filter(|name| !name.is_empty())?.into(), value.trim());
        if let Some(offset) = parse_number(value) {
            return Some(Definition { name, symbol: None, offset });
        }
        let end = value.find(|c: char| !c.is_alphanumeric() && !"_.$".contains(c));
        let (other, rest) = value.split_at(end.unwrap_or(value.len()));
        let offset = match rest.trim().split_at_checked(1) {
            None if rest.is_empty() && !other.is_empty() => 0,
            Some(("+", digits)) => parse_number(digits.trim())?,
            Some(("-", digits)) => parse_number(digits.trim())?.wrapping_neg(),
            _ => return None,
        };
        Some(Definition { name, symbol: (!other.is_empty()).then(|| other.into()), offset })
    }

    /// It takes the place of the objects' own definitions.
    pub(crate) fn add_to<'a>(&'a self, objects: &mut [Object<'a>]) -> Result<(), Error> {
        let (name, other) = (self.name.as_bytes(), self.symbol.as_deref());
        let found = other.map_or(Some((0, SymbolKind::Other, Place::Absolute(0))), |other| {
            holder(objects, other).map(|(object, symbol)| (object, symbol.kind, symbol.place))
        });
        let (object, kind, place) = match found {
            Some((object, kind, Place::Piece { piece, offset })) => {
                (object, kind, Place::Piece { piece, offset: offset.wrapping_add(self.offset) })
            }
            Some((object, kind, Place::Absolute(value))) => {
                (object, kind, Place::Absolute(value.wrapping_add(self.offset)))
            }
            _ => {
                let (name, other) = (quoted(name), quoted(other.unwrap_or_default().as_bytes()));
                return Err(Error::new(format!(
                    "{name} is defined as {other}, which no object has in a section"
                )));
            }
        };
        let symbols = objects.iter_mut().flat_map(|object| &mut object.symbols);
        symbols
            .filter(|it| it.name == name && it.binding != Binding::Local)
            .for_each(|it| it.place = Place::Undefined);
        objects[object].symbols.push(Symbol::new(name, kind, Binding::Global, place));
        Ok(())
    }
}
