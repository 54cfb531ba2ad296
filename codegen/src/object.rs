//! Makes an object of a module's data and compiled functions, without copying their bytes.

use std::borrow::Cow;

use asm::{Assembly, Home, Placer};
use ir::merge::Origins;
use ir::{Data, Hook, Linkage, Module, Sym, Target};
use link::{ALL_CHECKS, Binding, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind};
use rustc_hash::FxHashMap;

use crate::code::{TLS_FINDER, TLS_FINDER_NAME};
use crate::{Code, dwarf, finished};

const NULL_POINTER: &[u8] = &[0; 8];

/// The object's symbols have the indices of the module's. `functions` are laid out in the order given.
/// `assembly` is what the `asm` outside them has become.
pub fn object<'a>(
    module: &'a Module,
    functions: &'a [(Sym, Code)],
    assembly: Option<&'a Assembly>,
    origins: &'a Origins,
) -> Result<Object<'a>, String> {
    let arrived_finished = || module.data.iter().filter_map(|data| Some((data.sym, data.code.as_deref()?)));
    let is_checked = module.decls.target == Target::X86_64Linux
        && functions.iter().all(|(_, code)| code.marks_branches)
        && arrived_finished().next().is_none();
    let object = Object {
        name: module.name.clone(),
        target: module.decls.target,
        symbols: module.decls.symbols.iter().map(declaration).collect(),
        uses: origins.import_uses().map(|(sym, file)| (sym.0, file)).collect(),
        passed_checks: if is_checked { ALL_CHECKS } else { 0 },
        ..Object::default()
    };
    let mut builder = Builder { object, origins, tls_finder: None };
    functions.iter().for_each(|(sym, code)| builder.add_function(*sym, code));
    module.data.iter().for_each(|data| builder.add_data(data, module.decls[data.sym].kind));
    module.sections.iter().for_each(|(sym, name)| builder.move_to_section(*sym, name));
    builder.add_hooks(Section::InitArray, &module.constructors);
    builder.add_hooks(Section::FiniArray, &module.destructors);
    builder.define_aliases(&module.aliases);
    let rules = |(sym, code): &'a (Sym, Code)| Some((sym.0, code.text_size, code.frame_rules.as_deref()?));
    let more = arrived_finished()
        .filter_map(|(sym, code)| Some((sym.0, code.text_size, code.frame_rules.as_deref()?)));
    builder.object.add_unwind_table(functions.iter().filter_map(rules).chain(more));
    if ir::IS_WHOLE {
        let functions = functions.iter().map(|(sym, code)| (*sym, code));
        builder.add_debug_sections(dwarf::sections(&module.decls, functions));
    }
    if assembly.is_some() || functions.iter().any(|(_, code)| !code.statements.is_empty()) {
        add_assembly(&mut builder.object, functions, assembly)?;
    }
    Ok(builder.object)
}

/// The functions are the object's first pieces.
fn add_assembly<'a>(
    object: &mut Object<'a>,
    functions: &'a [(Sym, Code)],
    own: Option<&'a Assembly>,
) -> Result<(), String> {
    let statements =
        (0..).zip(functions).flat_map(|(piece, (_, code))| code.statements.iter().map(move |it| (piece, it)));
    let mut placer =
        Placer::new(object, own.into_iter().chain(statements.clone().map(|(_, (_, it))| &it.assembly)));
    own.into_iter().try_for_each(|own| placer.place(own, None, |_| None).map(|_| ()))?;
    let mut added: Vec<(u32, Reloc)> = Vec::new();
    for (piece, &(offset, ref statement)) in statements {
        let bound = |name: &[u8]| statement.names.iter().find(|it| it.0.as_bytes() == name).map(|it| it.1.0);
        added.extend(
            placer
                .place(&statement.assembly, Some(Home { piece, offset }), bound)?
                .into_iter()
                .map(|it| (piece, it)),
        );
    }
    for more in added.chunk_by(|a, b| a.0 == b.0) {
        let (piece, start) = (&mut object.pieces[more[0].0 as usize], object.relocs.len());
        object.relocs.extend_from_within(piece.relocs.start as usize..piece.relocs.end as usize);
        object.relocs.extend(more.iter().map(|it| it.1));
        object.relocs[start..].sort_by_key(|reloc| reloc.offset);
        piece.relocs = start as u32..object.relocs.len() as u32;
    }
    Ok(())
}

struct Builder<'a> {
    object: Object<'a>,
    origins: &'a Origins,
    /// The symbol for [`TLS_FINDER`], once code has called it.
    tls_finder: Option<u32>,
}

impl<'a> Builder<'a> {
    fn add_function(&mut self, sym: Sym, code: &'a Code) {
        if self.tls_finder.is_none() && code.relocs.iter().any(|reloc| reloc.sym == TLS_FINDER) {
            let name = TLS_FINDER_NAME.as_bytes();
            self.tls_finder = Some(self.object.symbols.len() as u32);
            self.object.symbols.push(Symbol::new(
                name,
                SymbolKind::Function,
                Binding::Global,
                Place::Undefined,
            ));
        }
        let relocs = code.relocs.iter().map(|&crate::Reloc { offset, kind, sym, addend }| {
            let symbol = self.tls_finder.filter(|_| sym == TLS_FINDER).unwrap_or(sym.0);
            Reloc { offset, symbol, kind, addend: addend.into() }
        });
        let piece =
            Piece::new(Section::Text, Cow::Borrowed(&code.bytes), code.bytes.len() as u64, code.align);
        let piece = self.object.add_relocated(Piece { source: self.origins.file(sym), ..piece }, relocs);
        self.define(sym, piece, code.text_size.into());
    }

    fn add_data(&mut self, data: &'a Data, kind: ir::SymbolKind) {
        let piece = Piece { source: self.origins.file(data.sym), ..data_piece(data, kind) };
        if let Some(code) = &data.code {
            let piece = Piece { section: Section::Text, ..piece };
            let piece = self.object.add_relocated(piece, finished::relocs(data, code));
            return self.define(data.sym, piece, code.text_size.into());
        }
        let pointers = data.pointers.iter().map(|field| pointer(field.offset, field.sym, field.addend));
        let piece = self.object.add_relocated(piece, pointers);
        self.define(data.sym, piece, data.size);
    }

    fn add_debug_sections(&mut self, sections: Vec<dwarf::Section>) {
        let starts: FxHashMap<_, _> =
            sections.iter().map(|section| section.name).zip(self.object.symbols.len() as u32..).collect();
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
            let piece = self.object.add_relocated(piece, fields.iter().map(reloc));
            self.object.add_label(Place::Piece { piece, offset: 0 });
        }
    }

    fn define(&mut self, sym: Sym, piece: u32, size: u64) {
        let symbol = &mut self.object.symbols[sym.index()];
        (symbol.place, symbol.size) = (Place::Piece { piece, offset: 0 }, size);
    }

    fn move_to_section(&mut self, sym: Sym, name: &'a str) {
        let Place::Piece { piece, .. } = self.object.symbols[sym.index()].place else { return };
        let piece = &mut self.object.pieces[piece as usize];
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
            self.object.add_relocated(Piece { rank, ..piece }, [pointer(0, hook.sym, 0)].into_iter());
        }
    }

    fn define_aliases(&mut self, aliases: &[(Sym, Sym)]) {
        let targets: FxHashMap<Sym, Sym> = aliases.iter().copied().collect();
        for &(alias, target) in aliases {
            // The bound ends a cycle, whose symbols then stay undefined.
            let chain =
                std::iter::successors(Some(target), |sym| targets.get(sym).copied()).take(aliases.len());
            let target = self.object.symbols[chain.last().unwrap_or(target).index()];
            let alias = &mut self.object.symbols[alias.index()];
            *alias = match target.is_defined() {
                true => Symbol { place: target.place, size: target.size, ..*alias },
                false => target,
            };
        }
    }
}

fn declaration(symbol: &ir::Symbol) -> Symbol<'_> {
    let kind = match symbol.kind {
        ir::SymbolKind::Func if symbol.is_indirect => SymbolKind::Indirect,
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
