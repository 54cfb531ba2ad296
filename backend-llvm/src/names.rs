//! The names that symbols have in LLVM.
//!
//! An internal symbol's own name could be anything: an intrinsic's, a private label's, another symbol's, or
//! that of a routine which LLVM calls unasked. So it gets a plain one that ends in a number, and its own is
//! put back in the object. Each part counts for itself, but for the symbols that parts share, so that a new string in
//! one renames nothing in another.

use ir::{Decls, Linkage, Module, Sym, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use crate::writer::quoted;

const MAX_STEM: usize = 120;

/// What the parts agree on.
#[derive(Default)]
pub struct Common<'a> {
    visible: FxHashSet<&'a str>,
    shared: FxHashMap<Sym, String>,
}

/// Those of one part.
#[derive(Default)]
pub struct Names {
    /// With their `@`.
    globals: FxHashMap<Sym, String>,
    internal: FxHashMap<String, Sym>,
    counts: Counts,
}

#[derive(Default)]
struct Counts(FxHashMap<String, u32>);

impl Counts {
    fn next(&mut self, start: String, taken: &FxHashSet<&str>) -> String {
        let count = self.0.entry(start.clone()).or_default();
        let names = std::iter::repeat_with(|| {
            *count += 1;
            format!("{start}{count}")
        });
        { names }.find(|name| !taken.contains(name.as_str())).expect("the numbers have no end")
    }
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

/// A variable without a name is known by its contents.
pub fn common<'a>(module: &'a Module, shared: &FxHashSet<Sym>) -> Common<'a> {
    let decls = &module.decls;
    let visible = decls.symbols.iter().filter(|symbol| symbol.linkage != Linkage::Internal);
    let visible: FxHashSet<&str> = visible.map(|symbol| symbol.name.as_str()).collect();
    let nameless =
        module.data.iter().filter(|data| shared.contains(&data.sym) && decls[data.sym].name.is_empty());
    let hashes: FxHashMap<_, _> =
        nameless.map(|data| (data.sym, format!("{:.12x}", Sha256::digest(&data.bytes)))).collect();
    let (mut symbols, mut counts) = (Vec::from_iter(shared.iter().copied()), Counts::default());
    symbols.sort_unstable();
    let name = |sym: Sym| {
        let stem = stem(hashes.get(&sym).unwrap_or(&decls[sym].name));
        (sym, counts.next(format!("{stem}.s"), &visible))
    };
    Common { shared: symbols.into_iter().map(name).collect(), visible }
}

impl Names {
    pub(crate) fn global(&mut self, decls: &Decls, common: &Common, sym: Sym) -> &str {
        self.globals.entry(sym).or_insert_with(|| {
            let Symbol { name, linkage, .. } = &decls[sym];
            if *linkage != Linkage::Internal {
                return format!(
                    "@{}",
                    if stem(name) == *name { name.clone() } else { quoted(name.as_bytes()) }
                );
            }
            let own = || self.counts.next(format!("{}.", stem(name)), &common.visible);
            let name = common.shared.get(&sym).cloned().unwrap_or_else(own);
            self.internal.insert(name.clone(), sym);
            format!("@{name}")
        })
    }

    /// The internal symbol that LLVM knows by `name`, or of which it made a copy with that name.
    pub fn internal(&self, name: &str) -> Option<Sym> {
        let end = name.match_indices('.').nth(1).map_or(name.len(), |(at, _)| at);
        self.internal.get(&name[..end]).copied()
    }
}
