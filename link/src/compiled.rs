//! Makes an object of a module's data and compiled functions, without copying their bytes.

use std::borrow::Cow;

use codegen::{Code, dwarf};
use ir::merge::Origins;
use ir::{Data, Hook, Linkage, Module, Sym, Target};
use rustc_hash::FxHashMap;

use crate::aarch64::{Field, Subject};
use crate::{ALL_CHECKS, Binding, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind};

const NULL_POINTER: &[u8] = &[0; 8];

impl<'a> Object<'a> {
    /// The object's symbols have the indices of the module's. `functions` are laid out in the order given.
    pub fn from_module<'c: 'a>(
        module: &'a Module,
        functions: impl IntoIterator<Item = (Sym, &'c Code)> + Clone,
        origins: &'a Origins,
    ) -> Object<'a> {
        let symbols = module.decls.symbols.iter().map(declaration).collect();
        let uses = origins.import_uses().map(|(sym, file)| (sym.0, file)).collect();
        let mut object = Object {
            name: module.name.clone(),
            target: module.decls.target,
            symbols,
            uses,
            ..Object::default()
        };
        let tls_finder = object.symbols.len() as u32;
        let with_call = |reloc: Reloc| {
            let call =
                Reloc { offset: reloc.offset + 8, symbol: tls_finder, kind: RelocKind::Call32, ..reloc };
            [reloc].into_iter().chain((reloc.kind == RelocKind::TlsGeneralDynamic).then_some(call))
        };
        let finds_tls = |(_, code): (Sym, &Code)| {
            code.relocs.iter().any(|reloc| reloc.kind == codegen::RelocKind::TlsGeneralDynamic)
        };
        if module.decls.symbols.iter().any(|symbol| symbol.kind == ir::SymbolKind::ThreadLocal)
            && functions.clone().into_iter().any(finds_tls)
        {
            object.symbols.push(Symbol::new(
                b"__tls_get_addr",
                SymbolKind::Function,
                Binding::Global,
                Place::Undefined,
            ));
        }
        for (sym, code) in functions.clone() {
            let piece =
                Piece::new(Section::Text, Cow::Borrowed(&code.bytes), code.bytes.len() as u64, code.align);
            let piece = Piece { source: origins.file(sym), ..piece };
            let piece = object.add_relocated(
                piece,
                code.relocs.iter().flat_map(|reloc| with_call(code_reloc(code, reloc))),
            );
            object.define(sym, piece, code.text_size.into());
        }
        for data in &module.data {
            let piece =
                Piece { source: origins.file(data.sym), ..data_piece(data, module.decls[data.sym].kind) };
            let pointers = data.pointers.iter().map(|field| pointer(field.offset, field.sym, field.addend));
            let piece = object.add_relocated(piece, pointers);
            object.define(data.sym, piece, data.size);
        }
        module.sections.iter().for_each(|(sym, name)| object.move_to_section(*sym, name));
        object.add_hooks(Section::InitArray, &module.constructors);
        object.add_hooks(Section::FiniArray, &module.destructors);
        object.define_aliases(&module.aliases);
        let rules =
            |(sym, code): (Sym, &'c Code)| Some((sym.0, code.text_size, code.frame_rules.as_deref()?));
        object.add_unwind_table(functions.clone().into_iter().filter_map(rules));
        if object.target == Target::X86_64Linux && functions.clone().into_iter().all(|it| it.1.marks_branches)
        {
            object.passed_checks = ALL_CHECKS;
        }
        object.add_debug_sections(dwarf::sections(&module.decls, functions));
        object
    }

    fn add_debug_sections(&mut self, sections: Vec<dwarf::Section>) {
        let starts: FxHashMap<_, _> =
            sections.iter().map(|section| section.name).zip(self.symbols.len() as u32..).collect();
        let reloc = |field: &dwarf::Field| Reloc {
            offset: field.offset,
            symbol: match field.base {
                dwarf::Base::Symbol(sym) => sym.0,
                dwarf::Base::Section(name) => starts[name],
            },
            kind: if field.bytes == 8 { RelocKind::Abs64 } else { RelocKind::Abs32 },
            addend: field.addend,
        };
        for dwarf::Section { name, bytes, fields } in sections {
            let size = bytes.len() as u64;
            let piece = Piece::new(Section::Debug, Cow::Owned(bytes), size, 1);
            let piece = Piece { named_section: Some(name.as_bytes()), ..piece };
            let piece = self.add_relocated(piece, fields.iter().map(reloc));
            self.add_label(Place::Piece { piece, offset: 0 });
        }
    }

    /// Adds a piece with its relocations, and returns its index.
    pub fn add_relocated(&mut self, piece: Piece<'a>, relocs: impl Iterator<Item = Reloc>) -> u32 {
        let start = self.relocs.len() as u32;
        self.relocs.extend(relocs);
        self.add_piece(Piece { relocs: start..self.relocs.len() as u32, align: piece.align.max(1), ..piece })
    }

    fn define(&mut self, sym: Sym, piece: u32, size: u64) {
        let symbol = &mut self.symbols[sym.index()];
        (symbol.place, symbol.size) = (Place::Piece { piece, offset: 0 }, size);
    }

    fn move_to_section(&mut self, sym: Sym, name: &'a str) {
        let Place::Piece { piece, .. } = self.symbols[sym.index()].place else { return };
        let piece = &mut self.pieces[piece as usize];
        let (base, priority) = name
            .rsplit_once('.')
            .and_then(|(base, end)| Some((base, Piece::rank_of(end.parse().ok()?))))
            .unwrap_or((name, Piece::DEFAULT_RANK));
        (piece.section, piece.rank) = match base {
            ".preinit_array" => (Section::InitArray, Piece::EARLY_RANK),
            ".init_array" => (Section::InitArray, priority),
            ".fini_array" => (Section::FiniArray, priority),
            _ if piece.section.is_thread_local() => return,
            _ => {
                piece.named_section = Some(name.as_bytes());
                (piece.section.min(Section::Data), piece.rank)
            }
        };
        piece.retain = piece.named_section.is_none();
    }

    fn add_hooks(&mut self, section: Section, hooks: &[Hook]) {
        let size = NULL_POINTER.len();
        for hook in hooks {
            let rank = Piece::rank_of(hook.priority);
            let piece = Piece::new(section, Cow::Borrowed(NULL_POINTER), size as u64, size as u32);
            self.add_relocated(Piece { rank, ..piece }, [pointer(0, hook.sym, 0)].into_iter());
        }
    }

    fn define_aliases(&mut self, aliases: &[(Sym, Sym)]) {
        let targets: FxHashMap<Sym, Sym> = aliases.iter().copied().collect();
        for &(alias, target) in aliases {
            // The bound ends a cycle, whose symbols then stay undefined.
            let chain =
                std::iter::successors(Some(target), |sym| targets.get(sym).copied()).take(aliases.len());
            let target = self.symbols[chain.last().unwrap_or(target).index()];
            let alias = &mut self.symbols[alias.index()];
            *alias = match target.is_defined() {
                true => Symbol { place: target.place, size: target.size, ..*alias },
                false => target,
            };
        }
    }
}

fn declaration(symbol: &ir::Symbol) -> Symbol<'_> {
    let kind = match symbol.kind {
        ir::SymbolKind::Func => SymbolKind::Function,
        ir::SymbolKind::Data => SymbolKind::Variable,
        ir::SymbolKind::ThreadLocal => SymbolKind::ThreadLocal,
    };
    let binding = match symbol.linkage {
        Linkage::Internal => Binding::Local,
        Linkage::Import | Linkage::Export => Binding::Global,
        Linkage::WeakImport | Linkage::Weak => Binding::Weak,
    };
    Symbol { hidden: symbol.hidden, ..Symbol::new(symbol.name.as_bytes(), kind, binding, Place::Undefined) }
}

fn data_piece(data: &Data, kind: ir::SymbolKind) -> Piece<'_> {
    let has_pointers = !data.pointers.is_empty();
    let is_zero = !has_pointers && data.bytes.iter().all(|&byte| byte == 0);
    let section = match kind {
        ir::SymbolKind::ThreadLocal if is_zero => Section::TlsZero,
        ir::SymbolKind::ThreadLocal => Section::TlsData,
        _ if data.writable && is_zero => Section::Zero,
        _ if data.writable => Section::Data,
        _ if has_pointers => Section::Relocated,
        _ => Section::ReadOnly,
    };
    Piece::new(section, Cow::Borrowed(&data.bytes), data.size, data.align)
}

fn pointer(offset: u32, sym: Sym, addend: i32) -> Reloc {
    Reloc { offset, symbol: sym.0, kind: RelocKind::Abs64, addend: addend.into() }
}

fn code_reloc(code: &Code, reloc: &codegen::Reloc) -> Reloc {
    // A 64-bit `mov` to a register: a REX prefix, the opcode, and the byte that names the register.
    let is_load = || matches!(code.bytes[..reloc.offset as usize], [.., 0x48 | 0x4c, 0x8b, _]);
    let kind = match reloc.kind {
        codegen::RelocKind::Abs64 => RelocKind::Abs64,
        codegen::RelocKind::Abs32 => RelocKind::Abs32Signed,
        codegen::RelocKind::Rel32 => RelocKind::Rel32,
        codegen::RelocKind::Call32 => RelocKind::Call32,
        codegen::RelocKind::GotRel32 if is_load() => RelocKind::GotLoad32,
        codegen::RelocKind::GotRel32 => RelocKind::GotRel32,
        codegen::RelocKind::TlsOffset32 => RelocKind::TlsOffset32,
        codegen::RelocKind::TlsGotRel32 => RelocKind::TlsGotRel32,
        codegen::RelocKind::TlsGeneralDynamic => RelocKind::TlsGeneralDynamic,
        codegen::RelocKind::TlsDescriptorPage21 => RelocKind::Aarch64(Subject::TlsDescriptor, Field::Page21),
        codegen::RelocKind::TlsDescriptorLow12 { scale } => {
            RelocKind::Aarch64(Subject::TlsDescriptor, Field::Low12 { scale })
        }
        codegen::RelocKind::TlsDescriptorCall => RelocKind::Aarch64(Subject::TlsDescriptor, Field::Call),
        codegen::RelocKind::Call26 => RelocKind::Aarch64(Subject::Address, Field::Call),
        codegen::RelocKind::Jump26 => RelocKind::Aarch64(Subject::Address, Field::Jump),
        codegen::RelocKind::Page21 => RelocKind::Aarch64(Subject::Address, Field::Page21),
        codegen::RelocKind::Low12 { scale } => RelocKind::Aarch64(Subject::Address, Field::Low12 { scale }),
        codegen::RelocKind::GotPage21 => RelocKind::Aarch64(Subject::GotEntry, Field::Page21),
        codegen::RelocKind::GotLow12 => RelocKind::Aarch64(Subject::GotEntry, Field::Low12 { scale: 3 }),
        codegen::RelocKind::TlsHigh12 => RelocKind::Aarch64(Subject::TlsOffset, Field::High12),
        codegen::RelocKind::TlsLow12 => RelocKind::Aarch64(Subject::TlsOffset, Field::Low12 { scale: 0 }),
        codegen::RelocKind::TlsGotPage21 => RelocKind::Aarch64(Subject::TlsGotEntry, Field::Page21),
        codegen::RelocKind::TlsGotLow12 => {
            RelocKind::Aarch64(Subject::TlsGotEntry, Field::Low12 { scale: 3 })
        }
    };
    Reloc { offset: reloc.offset, symbol: reloc.sym.0, kind, addend: reloc.addend.into() }
}
