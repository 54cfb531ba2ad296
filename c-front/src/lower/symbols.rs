//! The module's symbols and data, made as they are first referenced.

use ir::{Hook, Linkage, Pointer, Sym, SymbolKind};

use super::Lowerer;
use crate::token::Name;
use crate::tree::{Base, Data, Definition, Flags, Global, GlobalId, StringId};
use crate::types::{Qualifiers, Ty};

/// The ABI aligns a global array of at least this many bytes to as many.
const ARRAY_ALIGNMENT: u32 = 16;

impl Lowerer<'_, '_> {
    pub(super) fn define_all(&mut self) {
        let unit = self.unit;
        for (id, global) in (0..).map(GlobalId).zip(&unit.globals) {
            let is_hook = global.constructor.or(global.destructor).is_some();
            let is_visible = !global.flags.has(Flags::INTERNAL | Flags::INLINE_ONLY);
            if !matches!(global.definition, Definition::None)
                && (is_visible || is_hook || global.flags.has(Flags::KEEP))
            {
                let sym = self.symbol(id);
                self.module.constructors.extend(global.constructor.map(|priority| Hook { sym, priority }));
                self.module.destructors.extend(global.destructor.map(|priority| Hook { sym, priority }));
            }
        }
        let mut done = 0;
        while let Some(&(id, sym)) = self.pending.get(done) {
            done += 1;
            match &unit[id].definition {
                Definition::Function(body) => self.define_function(id, sym, body),
                Definition::Data(data) => self.define_data(&unit[id], sym, data),
                Definition::Tentative => self.define_data(&unit[id], sym, &Data::default()),
                Definition::Alias(target) => {
                    let target = self.symbol(*target);
                    self.module.aliases.push((sym, target));
                }
                Definition::None => {}
            }
        }
    }

    #[inline]
    pub(super) fn symbol(&mut self, id: GlobalId) -> Sym {
        if self.symbols[id.index()] == Sym::NONE {
            self.symbols[id.index()] = self.declare(id);
        }
        self.symbols[id.index()]
    }

    fn linkage(&self, global: &Global) -> Linkage {
        let may_be_common =
            global.flags.has(Flags::COMMON) || self.options.common && !global.flags.has(Flags::NO_COMMON);
        let is_common = may_be_common && matches!(global.definition, Definition::Tentative);
        let is_import = matches!(global.definition, Definition::None) || global.flags.has(Flags::INLINE_ONLY);
        match (is_import, global.flags.has(Flags::WEAK)) {
            (true, true) => Linkage::WeakImport,
            (true, false) => Linkage::Import,
            (false, _) if global.flags.has(Flags::INTERNAL) => Linkage::Internal,
            (false, weak) if weak || is_common => Linkage::Weak,
            (false, _) => Linkage::Export,
        }
    }

    fn declare(&mut self, id: GlobalId) -> Sym {
        let global = &self.unit[id];
        let kind = if self.types.is_function(global.ty) {
            SymbolKind::Func
        } else if global.flags.has(Flags::THREAD_LOCAL) {
            SymbolKind::ThreadLocal
        } else {
            SymbolKind::Data
        };
        let (name, linkage) = (global.label.or(global.name), self.linkage(global));
        let sym = match name.filter(|_| linkage != Linkage::Internal) {
            // Definitions are declared before any reference, so this is a second one.
            Some(name) if linkage.is_defined() && self.external.contains_key(&name) => {
                self.error(global.loc, format!("the symbol '{}' is defined twice", self.pp.names.text(name)));
                return self.external[&name];
            }
            Some(name) => self.external_symbol(name, kind, linkage),
            None => self.module.decls.declare(
                name.map_or("".into(), |name| self.pp.names.text(name)),
                kind,
                linkage,
            ),
        };
        let hidden_by_default =
            self.options.hidden && linkage.is_defined() && !global.flags.has(Flags::VISIBLE);
        self.module.decls[sym].hidden |=
            linkage != Linkage::Internal && (global.flags.has(Flags::HIDDEN) || hidden_by_default);
        self.module.decls[sym].is_indirect |= global.flags.has(Flags::INDIRECT);
        if linkage.is_defined() {
            self.pending.push((id, sym));
            let section = global.section.filter(|_| !matches!(global.definition, Definition::Alias(_)));
            self.module.sections.extend(section.map(|name| (sym, self.pp.names.text(name).to_string())));
        }
        sym
    }

    /// Asm labels can give several declarations one symbol.
    fn external_symbol(&mut self, name: Name, kind: SymbolKind, linkage: Linkage) -> Sym {
        let decls = &mut self.module.decls;
        let sym = *self
            .external
            .entry(name)
            .or_insert_with(|| decls.declare(self.pp.names.text(name), kind, linkage));
        if (decls[sym].linkage, linkage) == (Linkage::WeakImport, Linkage::Import) {
            decls[sym].linkage = linkage;
        }
        sym
    }

    /// A routine of the compiler's support library.
    pub(super) fn support_symbol(&mut self, name: &str) -> Sym {
        let name = self.pp.names.intern(name);
        self.external_symbol(name, SymbolKind::Func, Linkage::Import)
    }

    /// Whether a call of `id` stands in its inline definition, and so means the function that this one wraps.
    pub(super) fn calls_own_definition_elsewhere(&self, id: GlobalId) -> bool {
        id == self.function.id && self.unit[id].flags.has(Flags::GNU_INLINE)
    }

    /// What a direct call of the function calls.
    pub(super) fn callee_symbol(&mut self, id: GlobalId) -> Sym {
        let global = &self.unit[id];
        if !global.flags.has(Flags::INLINE_ONLY) || self.calls_own_definition_elsewhere(id) {
            return self.symbol(id);
        }
        self.inline_copy(id, Vec::new())
    }

    pub(super) fn inline_copy(&mut self, id: GlobalId, forwarded: Vec<Ty>) -> Sym {
        *self.inline_copies.entry((id, forwarded)).or_insert_with(|| {
            let name = format!("{}.inline", self.pp.names.text(self.unit[id].name.unwrap_or_default()));
            let sym = self.module.decls.declare(name, SymbolKind::Func, Linkage::Internal);
            self.pending.push((id, sym));
            sym
        })
    }

    /// Equal literals share their bytes.
    pub(super) fn string_symbol(&mut self, id: StringId) -> Sym {
        let key = (self.unit.string(id), self.unit.strings[id.index()].unit_size);
        if let Some(&sym) = self.strings.get(&key) {
            return sym;
        }
        let sym = self.constant_data(key.0.to_vec(), key.1.into());
        self.strings.insert(key, sym);
        sym
    }

    pub(super) fn constant_data(&mut self, bytes: Vec<u8>, align: u32) -> Sym {
        let sym = self.module.decls.declare("", SymbolKind::Data, Linkage::Internal);
        let size = bytes.len() as u64;
        self.module.data.push(ir::Data { sym, size, align, bytes, ..ir::Data::default() });
        sym
    }

    fn define_data(&mut self, global: &Global, sym: Sym, data: &Data) {
        let size = self.types.size(global.ty).unwrap_or(0).max(data.extent);
        let is_large_array = self.types.is_array(global.ty) && size >= ARRAY_ALIGNMENT.into();
        let least = if global.align == 0 && global.section.is_none() && is_large_array {
            ARRAY_ALIGNMENT
        } else {
            global.align
        };
        let mut pointers = Vec::with_capacity(data.addresses.len());
        for (&offset, address) in &data.addresses {
            let sym = match address.base {
                Base::Global(id) => self.symbol(id),
                Base::String(id) => self.string_symbol(id),
                Base::Zero => unreachable!("a plain number is written as bytes"),
            };
            pointers.push(Pointer { offset: offset as u32, sym, addend: address.offset as i32 });
        }
        let after_pointers =
            pointers.last().map_or(0, |pointer| (pointer.offset + self.pointer.bytes()) as usize);
        let after_numbers = data.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let is_constant = global.ty.is(Qualifiers::CONST) && !global.ty.is(Qualifiers::VOLATILE);
        self.module.data.push(ir::Data {
            sym,
            size,
            align: self.types.align(global.ty).max(least),
            writable: !is_constant || global.flags.has(Flags::THREAD_LOCAL),
            bytes: data.bytes[..after_pointers.max(after_numbers)].to_vec(),
            pointers,
            code: None,
        });
    }
}
