//! The loader's tables, which lie behind the headers, and the headers that lead to them.

use link::{Extent, Fixup, FixupValue, Image, Loading, Marked, Section, SymbolKind, TlsWord};
use object::elf;
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, Sym};

use super::DynamicOptions;
use super::stand_ins::{REAL_SUFFIX, StandIns};
use super::symbols::Symbols;
use crate::declared::INTERPRETER_SECTION;
use crate::executable::{
    Linked, RELOCATED_PLAN, add_image_sections, note_count, placed_entry, program_header, program_headers,
    protect, write_headers,
};
use crate::machine::Machine;
use crate::tables::{Tables, encoder, symbol_entry};
use crate::unwind;

/// Four loads, and one each for the headers, the loader, the dynamic section, the thread-locals, the unwind
/// index, the stack, the properties and what becomes read-only. The notes come on top.
const MAX_PROGRAM_HEADERS: u64 = 12;
/// The most entries of the dynamic section, beside those for libraries.
const MAX_DYNAMIC_ENTRIES: u64 = 33;
const TABLE_ALIGN: u64 = 8;

/// In the order of their addresses. The first two are never empty, so their sections have known indices.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Table {
    Symbols,
    Strings,
    Interpreter,
    Hash,
    SysvHash,
    VersionIndices,
    DefinedVersions,
    NeededVersions,
    Relocations,
    LazyRelocations,
    UnwindIndex,
}

const TABLE_COUNT: usize = Table::UnwindIndex as usize + 1;
const SYMBOLS_SECTION: u32 = 1;
const STRINGS_SECTION: u32 = 2;

pub(super) fn dynamic_section_size(options: &DynamicOptions<'_>) -> u64 {
    (MAX_DYNAMIC_ENTRIES + options.libraries.list.len() as u64) * encoder(options.target).dyn_size()
}

pub(super) struct LoaderTables<'t> {
    symbols: Symbols<'t>,
    stand_ins: &'t StandIns<'t>,
    options: &'t DynamicOptions<'t>,
    base: u64,
    interpreter: Vec<u8>,
    /// The entries of the dynamic section that are strings.
    named: Vec<(elf::DynamicTag, u64)>,
    extents: [Extent; TABLE_COUNT],
    /// How much of the constructors' table runs before the libraries' constructors. A library has no such part.
    early_bytes: u64,
}

impl<'t> LoaderTables<'t> {
    pub fn plan(
        mut symbols: Symbols<'t>,
        marked: &Marked<'_>,
        stand_ins: &'t StandIns<'t>,
        options: &'t DynamicOptions<'t>,
        base: u64,
        interpreter: Vec<u8>,
    ) -> LoaderTables<'t> {
        let encoder = encoder(options.target);
        let mut named: Vec<_> = symbols.needed.iter().map(|&name| (elf::DT_NEEDED, name.into())).collect();
        let run_path = (!options.run_paths.is_empty()).then(|| options.run_paths.join(":"));
        let path_tag = if options.inherits_run_paths { elf::DT_RPATH } else { elf::DT_RUNPATH };
        for (tag, text) in [(elf::DT_SONAME, options.soname), (path_tag, run_path.as_deref())] {
            named.extend(text.map(|text| (tag, symbols.strings.add(text.as_bytes()).into())));
        }
        let late_count =
            marked.lazy_count() + if marked.lazy_count() > 0 { marked.resolved_count() } else { 0 };
        let sizes = [
            (1 + symbols.entries.len() as u64) * encoder.sym_size(),
            symbols.strings.0.len() as u64,
            interpreter.len() as u64,
            symbols.hash_table.len() as u64,
            symbols.sysv_hash_table.len() as u64,
            symbols.version_indices.len() as u64,
            symbols.defined_versions.bytes.len() as u64,
            symbols.needed_versions.bytes.len() as u64,
            (marked.fixup_count() + stand_ins.copies().len()) as u64 * encoder.rel_size(true),
            late_count as u64 * encoder.rel_size(true),
            unwind::index_size(marked.described_count()),
        ];
        let mut end = encoder.file_header_size()
            + (MAX_PROGRAM_HEADERS + note_count(marked)) * encoder.program_header_size();
        let extents = sizes.map(|size| {
            let offset = end.next_multiple_of(TABLE_ALIGN);
            end = offset + size;
            Extent { address: base + offset, size, offset, file_size: size, align: TABLE_ALIGN }
        });
        let early_bytes = if options.is_library() { 0 } else { marked.early_constructor_bytes() };
        LoaderTables { symbols, stand_ins, options, base, interpreter, named, extents, early_bytes }
    }

    /// The room that the headers and the tables take.
    pub fn size(&self) -> u64 {
        let last = self.extent(Table::UnwindIndex);
        last.offset + last.size
    }

    fn extent(&self, table: Table) -> Extent {
        self.extents[table as usize]
    }

    pub fn write(mut self, mut image: Image<'_>, stack: ProgramHeader) -> Linked {
        let (target, encoder) = (self.options.target, encoder(self.options.target));
        let mut file = std::mem::take(&mut image.bytes);
        let (mut relocations, mut late) = (self.relocations(&image), self.lazy_relocations(&image));
        // A resolver may use anything else, calls that are bound lazily included.
        if late.is_empty() { &mut relocations } else { &mut late }.extend(self.resolutions(&image));
        let [encoded, lazy] = [&relocations, &late].map(|entries| {
            let mut bytes = Vec::new();
            entries.iter().for_each(|entry| encoder.relocation(&mut bytes, true, entry));
            bytes
        });
        let index = unwind::index(
            &file,
            image.layout.section(Section::Unwind),
            self.extent(Table::UnwindIndex).address,
        );
        // These two may take less than their room.
        for (table, bytes) in [(Table::Relocations, &encoded), (Table::UnwindIndex, &index)] {
            let extent = &mut self.extents[table as usize];
            assert!(bytes.len() as u64 <= extent.size, "the room was counted");
            (extent.size, extent.file_size) = (bytes.len() as u64, bytes.len() as u64);
        }

        let mut tables = Tables::new(target);
        self.add_sections(&mut tables);
        let sections = add_image_sections(&mut tables, &image.layout, &RELOCATED_PLAN, STRINGS_SECTION);
        let mut put = |extent: Extent, bytes: &[u8]| {
            file[extent.offset as usize..][..bytes.len()].copy_from_slice(bytes)
        };
        put(image.layout.section(Section::Dynamic), &self.dynamic_section(&image, &relocations));
        let contents: [&[u8]; TABLE_COUNT] = [
            &self.symbol_table(&image, &sections),
            &self.symbols.strings.0,
            &self.interpreter,
            &self.symbols.hash_table,
            &self.symbols.sysv_hash_table,
            &self.symbols.version_indices,
            &self.symbols.defined_versions.bytes,
            &self.symbols.needed_versions.bytes,
            &encoded,
            &lazy,
            &index,
        ];
        self.extents.iter().zip(contents).for_each(|(&extent, bytes)| put(extent, bytes));

        if self.options.symbols {
            crate::executable::add_image_symbols(
                &mut tables,
                &mut file,
                &image,
                &sections,
                self.options.flags,
            );
        } else {
            tables.add_debug_sections(&mut file, &image.debug, None);
        }
        let layout = tables.finish(&mut file);
        let e_type = if self.options.loading == Loading::Fixed { elf::ET_EXEC } else { elf::ET_DYN };
        let header = FileHeader { e_type, e_entry: image.entry, ..FileHeader::default() };
        let (id_note, map) = (image.layout.section(Section::BuildId), crate::map::text(&image));
        write_headers(&mut file, target, header, layout, &self.program_headers(image, stack));
        self.options.flags.build_id.iter().for_each(|id| id.fill(&mut file, id_note));
        Linked { bytes: file, map }
    }

    fn add_sections(&self, tables: &mut Tables) {
        let (encoder, symbols) = (encoder(self.options.target), &self.symbols);
        let plain = || SectionHeader { sh_type: elf::SHT_PROGBITS, ..SectionHeader::default() };
        let relocations =
            || SectionHeader { sh_link: SYMBOLS_SECTION, ..encoder.relocation_section_header(true) };
        let headers: [_; TABLE_COUNT] = [
            (".dynsym", encoder.dynsym_section_header(STRINGS_SECTION, 1)),
            (".dynstr", encoder.dynstr_section_header()),
            (INTERPRETER_SECTION, plain()),
            (".gnu.hash", encoder.gnu_hash_section_header(SYMBOLS_SECTION)),
            (".hash", encoder.hash_section_header(SYMBOLS_SECTION)),
            (".gnu.version", encoder.gnu_versym_section_header(SYMBOLS_SECTION)),
            (
                ".gnu.version_d",
                encoder.gnu_verdef_section_header(STRINGS_SECTION, symbols.defined_versions.count),
            ),
            (
                ".gnu.version_r",
                encoder.gnu_verneed_section_header(STRINGS_SECTION, symbols.needed_versions.count),
            ),
            (".rela.dyn", relocations()),
            (".rela.plt", relocations()),
            (".eh_frame_hdr", plain()),
        ];
        for ((name, header), extent) in
            headers.into_iter().zip(self.extents).filter(|(_, extent)| extent.size > 0)
        {
            tables.add_loaded_section(name, SectionHeader { sh_flags: elf::SHF_ALLOC, ..header }, extent);
        }
    }

    fn symbol_table(&self, image: &Image<'_>, sections: &[(Section, u32)]) -> Vec<u8> {
        let (encoder, mut table) = (encoder(self.options.target), Vec::new());
        encoder.null_symbol(&mut table);
        for entry in &self.symbols.entries {
            let mut symbol = match entry.export {
                Some(export) => placed_entry(&image.exports[export], &image.layout, sections),
                None => symbol_entry(&entry.symbol),
            };
            if entry.is_undefined(self.stand_ins) {
                (symbol.section, symbol.st_shndx) = (None, elf::SHN_UNDEF);
            }
            encoder.symbol(&mut table, &Sym { st_name: entry.name, ..symbol });
        }
        table
    }

    /// Those without a symbol come first, which lets the loader do them in one go.
    fn relocations(&self, image: &Image<'_>) -> Vec<Rel> {
        let types = Machine::of(self.options.target).loader;
        let name = |import: u32| image.imports[import as usize].name;
        let index = |import: u32| self.symbols.index_of(name(import));
        let got = image.layout.section(Section::Got);
        let mut entries = Vec::with_capacity(image.fixups.len());
        for fixup in &image.fixups {
            let (r_type, r_sym, r_addend) = match fixup.value {
                FixupValue::Rebase(_) if self.options.loading == Loading::Fixed => continue,
                FixupValue::Lazy { .. } | FixupValue::Resolve(_) => continue,
                FixupValue::Rebase(address) => (types.relative, 0, address as i64),
                FixupValue::Bind { import, addend } => {
                    let is_in_table = (got.address..got.address + got.size).contains(&fixup.address);
                    let plain = if is_in_table { types.table_word } else { types.address };
                    (
                        if name(import).ends_with(REAL_SUFFIX) { types.jump } else { plain },
                        index(import),
                        addend,
                    )
                }
                FixupValue::BindThreadLocal { import } => (types.thread_offset, index(import), 0),
                FixupValue::ThreadLocal { word, import, addend } => {
                    let symbol = import.map_or(0, index);
                    match word {
                        TlsWord::Module => (types.module, symbol, 0),
                        TlsWord::OwnModule => (types.module, 0, 0),
                        // The loader ignores one without a symbol, and the word is right already.
                        TlsWord::BlockOffset if import.is_none() => continue,
                        TlsWord::BlockOffset => (types.block_offset, symbol, addend),
                        TlsWord::ThreadOffset => (types.thread_offset, symbol, addend),
                        TlsWord::Descriptor => (types.descriptor, symbol, addend),
                    }
                }
            };
            entries.push(Rel { r_offset: fixup.address, r_sym, r_type, r_addend });
        }
        for r_sym in self.stand_ins.copies().map(|name| self.symbols.index_of(name)) {
            let export = self.symbols.entries[r_sym as usize - 1].export.expect("a copy is exported");
            debug_assert_eq!(image.exports[export].symbol.kind, SymbolKind::Variable);
            entries.push(Rel {
                r_offset: image.exports[export].address,
                r_sym,
                r_type: types.copy,
                r_addend: 0,
            });
        }
        entries.sort_by_key(|entry| (entry.r_type != types.relative, entry.r_sym));
        entries
    }

    fn resolutions(&self, image: &Image<'_>) -> impl Iterator<Item = Rel> {
        let r_type = Machine::of(self.options.target).loader.resolved;
        image.fixups.iter().filter_map(move |fixup| {
            let FixupValue::Resolve(resolver) = fixup.value else { return None };
            Some(Rel { r_offset: fixup.address, r_sym: 0, r_type, r_addend: resolver as i64 })
        })
    }

    /// In the order of their stubs.
    fn lazy_relocations(&self, image: &Image<'_>) -> Vec<Rel> {
        let r_type = Machine::of(self.options.target).loader.jump;
        let entry = |fixup: &Fixup| {
            let FixupValue::Lazy { import } = fixup.value else { return None };
            let r_sym = self.symbols.index_of(image.imports[import as usize].name);
            Some(Rel { r_offset: fixup.address, r_sym, r_type, r_addend: 0 })
        };
        image.fixups.iter().filter_map(entry).collect()
    }

    fn dynamic_section(&self, image: &Image<'_>, relocations: &[Rel]) -> Vec<u8> {
        let (options, encoder) = (self.options, encoder(self.options.target));
        let types = Machine::of(options.target).loader;
        let count = |kind| relocations.iter().filter(|entry| entry.r_type == kind).count() as u64;
        let mut entries = self.named.clone();
        let mut add = |tag, extent: Extent, more: &[(elf::DynamicTag, u64)]| {
            if extent.size > 0 {
                entries.push((tag, extent.address));
                entries.extend(more);
            }
        };
        let (strings, table) = (self.extent(Table::Strings), self.extent(Table::Relocations));
        let (first, last) =
            (image.layout.section(Section::InitArray), image.layout.section(Section::FiniArray));
        let (defined, needed) = (self.symbols.defined_versions.count, self.symbols.needed_versions.count);
        add(elf::DT_SYMTAB, self.extent(Table::Symbols), &[(elf::DT_SYMENT, encoder.sym_size())]);
        add(elf::DT_STRTAB, strings, &[(elf::DT_STRSZ, strings.size)]);
        add(elf::DT_GNU_HASH, self.extent(Table::Hash), &[]);
        add(elf::DT_HASH, self.extent(Table::SysvHash), &[]);
        add(elf::DT_VERSYM, self.extent(Table::VersionIndices), &[]);
        add(elf::DT_VERDEF, self.extent(Table::DefinedVersions), &[(elf::DT_VERDEFNUM, defined.into())]);
        add(elf::DT_VERNEED, self.extent(Table::NeededVersions), &[(elf::DT_VERNEEDNUM, needed.into())]);
        let about_relocations = [
            (elf::DT_RELASZ, table.size),
            (elf::DT_RELAENT, encoder.rel_size(true)),
            (elf::DT_RELACOUNT, count(types.relative)),
        ];
        add(elf::DT_RELA, table, &about_relocations);
        let lazy = self.extent(Table::LazyRelocations);
        let about_lazy = [
            (elf::DT_PLTRELSZ, lazy.size),
            (elf::DT_PLTREL, elf::DT_RELA.0 as u64),
            (elf::DT_PLTGOT, image.lazy_words),
        ];
        add(elf::DT_JMPREL, lazy, &about_lazy);
        let early = Extent { size: self.early_bytes, ..first };
        let later = Extent { address: first.address + early.size, size: first.size - early.size, ..first };
        add(elf::DT_PREINIT_ARRAY, early, &[(elf::DT_PREINIT_ARRAYSZ, early.size)]);
        add(elf::DT_INIT_ARRAY, later, &[(elf::DT_INIT_ARRAYSZ, later.size)]);
        add(elf::DT_FINI_ARRAY, last, &[(elf::DT_FINI_ARRAYSZ, last.size)]);

        let flag = |holds: bool, flag: u64| if holds { flag } else { 0 };
        let static_tls = flag(options.is_library() && count(types.thread_offset) > 0, elf::DF_STATIC_TLS.0);
        let more_flags = flag(options.loading == Loading::Anywhere, elf::DF_1_PIE.0)
            | flag(options.stays_loaded, elf::DF_1_NODELETE.0)
            | options.flags.loader_requests;
        let (now, origin) = (!options.flags.binds_lazily, options.flags.needs_origin);
        entries.push((
            elf::DT_FLAGS,
            flag(now, elf::DF_BIND_NOW.0) | flag(origin, elf::DF_ORIGIN.0) | static_tls,
        ));
        entries.push((
            elf::DT_FLAGS_1,
            flag(now, elf::DF_1_NOW.0) | flag(origin, elf::DF_1_ORIGIN.0) | more_flags,
        ));
        entries.extend((!options.is_library()).then_some((elf::DT_DEBUG, 0)));
        assert!(
            (entries.len() as u64) * encoder.dyn_size() < dynamic_section_size(options),
            "a null ends it"
        );
        let mut bytes = Vec::new();
        for (tag, value) in entries {
            encoder.dynamic(&mut bytes, tag, value).expect("any entry fits a 64-bit file");
        }
        bytes
    }

    fn program_headers(&self, mut image: Image<'_>, stack: ProgramHeader) -> Vec<ProgramHeader> {
        let encoder = encoder(self.options.target);
        let protection = protect(&mut image.layout, self.options.flags);

        // The loader aligns the whole image as its most aligned segment asks. Only the first segment's offset
        // and address agree in all their bits, so that one asks for every section.
        if self.options.loading != Loading::Fixed {
            let first = &mut image.layout.segments[0].extent;
            first.align = image.layout.sections.iter().fold(first.align, |most, (_, it)| most.max(it.align));
        }

        let mut headers = program_headers(&image.layout, stack);
        headers.extend([
            program_header(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, image.layout.section(Section::Dynamic)),
            program_header(elf::PT_GNU_EH_FRAME, elf::PF_R, self.extent(Table::UnwindIndex)),
        ]);
        let properties = image.layout.section(Section::Properties);
        headers.extend(
            (properties.size > 0).then(|| program_header(elf::PT_GNU_PROPERTY, elf::PF_R, properties)),
        );
        headers.extend(protection);
        if !self.interpreter.is_empty() {
            let (offset, size) =
                (encoder.file_header_size(), (headers.len() as u64 + 2) * encoder.program_header_size());
            let own =
                Extent { address: self.base + offset, size, offset, file_size: size, align: TABLE_ALIGN };
            let first = [(elf::PT_PHDR, own), (elf::PT_INTERP, self.extent(Table::Interpreter))];
            headers.splice(..0, first.map(|(kind, extent)| program_header(kind, elf::PF_R, extent)));
        }
        headers
    }
}
