//! What each symbol of the module is in the C file.

use ir::{Linkage, Module, Sym};
use runtime::portable::{self, Definition};
use rustc_hash::FxHashMap;

use crate::interface::Interface;
use crate::library::Library;

/// How much of a symbol's own name its name in C shows.
const MAX_NAME: usize = 24;

#[derive(Clone)]
pub enum Binding {
    /// The module defines it, as this symbol.
    Own(Sym),
    Library(Definition),
    /// The host's libc has it, and this header declares it.
    Host(&'static str),
    /// A library's interface defines it, by the symbol's own name.
    Interface,
    /// It is null, or nothing may use it.
    Missing,
    /// The function that throws, which is only ever called.
    Unwind,
}

pub struct Symbols {
    bindings: Vec<Binding>,
    /// The number makes each one unique, and the rest is for the reader.
    names: Vec<String>,
}

impl Symbols {
    /// Only a program that `has_c` may use the host's libc.
    pub fn new(module: &Module, library: &Library, has_c: bool, interface: Option<&Interface>) -> Symbols {
        let host: FxHashMap<_, _> =
            if has_c { portable::host_names().collect() } else { FxHashMap::default() };
        let (mut bindings, mut names) = (Vec::new(), Vec::new());
        for (index, symbol) in module.decls.symbols.iter().enumerate() {
            bindings.push(match symbol.linkage {
                Linkage::WeakImport => Binding::Missing,
                Linkage::Import if symbol.name == ir::UNWIND => Binding::Unwind,
                Linkage::Import => match library.definition(&symbol.name) {
                    Some(definition) => Binding::Library(definition.clone()),
                    None if interface.is_some_and(|it| it.defines.contains(&symbol.name)) => {
                        Binding::Interface
                    }
                    None => host.get(symbol.name.as_str()).copied().map_or(Binding::Missing, Binding::Host),
                },
                _ => Binding::Own(Sym::new(index)),
            });
            let words =
                symbol.name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            let readable: String =
                words.flat_map(|word| ["_", word]).flat_map(str::chars).take(MAX_NAME).collect();
            names.push(match bindings[index] {
                Binding::Interface => symbol.name.clone(),
                _ => format!("bl{index}{readable}"),
            });
        }
        for &(alias, target) in &module.aliases {
            bindings[alias.index()] = Binding::Own(target);
        }
        // An alias may name another.
        for &(alias, mut target) in &module.aliases {
            for _ in &module.aliases {
                match bindings[target.index()] {
                    Binding::Own(next) if next != target => target = next,
                    _ => break,
                }
            }
            bindings[alias.index()] = Binding::Own(target);
        }
        Symbols { bindings, names }
    }

    pub fn binding(&self, sym: Sym) -> &Binding {
        &self.bindings[sym.index()]
    }

    /// For what the host has, this is a macro of the real name, so that using it brings in the header.
    pub fn name(&self, sym: Sym) -> &str {
        match self.binding(sym) {
            Binding::Own(own) => &self.names[own.index()],
            Binding::Library(definition) => definition.name,
            _ => &self.names[sym.index()],
        }
    }
}
