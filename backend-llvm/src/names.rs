//! The names that symbols have in LLVM.
//!
//! An internal symbol's own name could be anything: an intrinsic's, a private label's, another symbol's, or
//! that of a routine which LLVM calls unasked. So it gets a plain one that ends in a number, and its own is
//! put back in the object.

use ir::{Decls, Linkage, Sym, Symbol};
use rustc_hash::FxHashMap;

use crate::writer::quoted;

const MAX_STEM: usize = 120;

pub struct Names {
    /// With their `@`.
    globals: Vec<String>,
    internal: FxHashMap<String, Sym>,
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn stem(name: &str) -> String {
    let plain: String = name.chars().take(MAX_STEM).map(|c| if is_plain(c) { c } else { '_' }).collect();
    let starts_well = plain.starts_with(|c: char| !c.is_ascii_digit()) && plain != "llvm";
    if starts_well { plain } else { format!("_{plain}") }
}

/// Refuses the name of a visible symbol that LLVM would take for something else.
pub(crate) fn check(symbol: &Symbol) -> Result<(), String> {
    let name = &symbol.name;
    let is_special = name.is_empty() || name.starts_with("llvm.") || name.contains(['\0', '\u{1}']);
    if is_special && symbol.linkage != Linkage::Internal {
        return Err(format!("LLVM cannot have a symbol named `{}`", name.escape_debug()));
    }
    Ok(())
}

impl Names {
    pub(crate) fn new(decls: &Decls) -> Names {
        let visible = decls.symbols.iter().filter(|symbol| symbol.linkage != Linkage::Internal);
        let taken: rustc_hash::FxHashSet<&str> = visible.map(|symbol| symbol.name.as_str()).collect();
        let (mut counts, mut internal) = (FxHashMap::<String, u32>::default(), FxHashMap::default());
        let name = |(index, symbol): (usize, &Symbol)| {
            if symbol.linkage != Linkage::Internal {
                let is_bare = stem(&symbol.name) == symbol.name;
                return format!(
                    "@{}",
                    if is_bare { symbol.name.clone() } else { quoted(symbol.name.as_bytes()) }
                );
            }
            let stem = stem(&symbol.name);
            let count = counts.entry(stem.clone()).or_default();
            loop {
                *count += 1;
                let name = format!("{stem}.{count}");
                if !taken.contains(name.as_str()) {
                    let global = format!("@{name}");
                    internal.insert(name, Sym::new(index));
                    return global;
                }
            }
        };
        Names { globals: decls.symbols.iter().enumerate().map(name).collect(), internal }
    }

    pub(crate) fn global(&self, sym: Sym) -> &str {
        &self.globals[sym.index()]
    }

    /// The internal symbol that LLVM knows by `name`, or of which it made a copy with that name.
    pub fn internal(&self, name: &str) -> Option<Sym> {
        let end = name.match_indices('.').nth(1).map_or(name.len(), |(at, _)| at);
        self.internal.get(&name[..end]).copied()
    }

    /// Gives the internal symbols of LLVM's object their own names again.
    pub fn restore<'a>(&self, decls: &'a Decls, object: &mut link::Object<'a>) {
        for symbol in object.symbols.iter_mut().filter(|symbol| symbol.binding == link::Binding::Local) {
            if let Some(sym) = str::from_utf8(symbol.name).ok().and_then(|name| self.internal(name)) {
                symbol.name = decls[sym].name.as_bytes();
            }
        }
    }
}
